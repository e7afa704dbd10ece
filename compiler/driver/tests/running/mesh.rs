//! Task and mesh shaders. The pictures in `tests/mesh` are lavapipe's, of 2 × 2 × 2 workgroups.

use std::fs;
use std::path::{Path, PathBuf};

use shaderscope::{FileId, explore};

use super::*;

const SIDE: u32 = 64;
const CHIPS: [(Target, u32); 4] =
    [(Target::Gfx1030, 64), (Target::Gfx1033, 32), (Target::Gfx1100, 64), (Target::Gfx1201, 32)];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/mesh")
}

fn pipeline(name: &str) -> RunRequest {
    let mut sources = Vec::new();
    for ending in ["task", "mesh", "frag", "hlsl"] {
        let file = format!("{name}.{ending}");
        if let Ok(text) = fs::read_to_string(folder().join(&file)) {
            sources.push(Source::text(file, text));
        }
    }
    let inputs = Inputs { size: [SIDE; 2], workgroups: [2; 3], ..Inputs::default() };
    let options = Options { validate: true, ..Options::default() };
    RunRequest { sources, inputs, options, ..RunRequest::default() }
}

fn edited(mut request: RunRequest, old: &str, new: &str) -> RunRequest {
    let source = request.sources.iter_mut().find(|it| it.content.text().contains(old)).unwrap();
    *source = Source::text(&source.name, source.content.text().replace(old, new));
    request
}

fn picture(request: &RunRequest) -> Vec<u8> {
    let preview = finished(&mut Previewer::new(request).unwrap());
    assert_eq!(preview.diagnostics, []);
    preview.picture.unwrap().rgba
}

fn assert_draws(name: &str, request: &RunRequest) {
    let bytes = fs::read(folder().join(format!("{name}.png"))).unwrap();
    let file = formats::picture::read("expected.png", bytes).unwrap();
    let expected = formats::picture::decode(&file).unwrap();
    for (pixel, index) in picture(request).chunks(4).zip(0..) {
        let (x, y) = (index % SIDE, index / SIDE);
        let wanted = expected.at(x, y).map(|channel| (255.0 * channel).round() as u8);
        let is_close = (0..3).all(|channel| pixel[channel].abs_diff(wanted[channel]) <= 2);
        assert!(is_close, "{name} on {}: {pixel:?} at {x}, {y}, not {wanted:?}", request.target);
    }
}

fn assert_draws_everywhere(name: &str, mut request: RunRequest) {
    assert_draws(name, &RunRequest { interpret: true, ..request.clone() });
    for (target, wave) in CHIPS {
        request.target = target;
        request.options.wave = Some(wave as _);
        assert_draws(name, &request);
    }
}

#[test]
fn every_way_out_of_a_mesh_shader_draws_what_lavapipe_does() {
    for name in ["crossing", "idle", "payload", "crowded"] {
        assert_draws_everywhere(name, pipeline(name));
    }
    if cfg!(feature = "hlsl") {
        assert_draws_everywhere("amplified", pipeline("amplified"));
    }
}

#[test]
fn outputs_can_be_read_back() {
    for name in ["crossing", "crowded"] {
        assert_draws_everywhere(name, edited(pipeline(name), "#ifdef", "#ifndef"));
    }
}

#[test]
fn each_meshlet_can_have_a_colour_of_its_own() {
    let mut request = pipeline("idle");
    request.inputs.shows_meshlets = true;
    let colours: std::collections::BTreeSet<_> =
        picture(&request).chunks(4).map(<[u8]>::to_vec).collect();
    // One for each workgroup, and the background.
    assert_eq!(colours.len(), 8 + 1);
}

#[test]
fn a_chip_without_mesh_shaders_says_so_at_a_line() {
    let targets = vec![Target::Gfx900, Target::Cayman];
    let report =
        explore(&Request { sources: pipeline("idle").sources, targets, ..Request::default() });
    assert_eq!(report.targets.len(), 2);
    for chip in &report.targets {
        let error = &chip.diagnostics[0];
        assert!(error.message.contains("has no mesh shaders") && error.span.is_some(), "{error:?}");
    }
}

#[test]
fn a_file_that_is_merely_called_mesh_keeps_its_stage() {
    let vertex = "#version 450\nvoid main() { gl_Position = vec4(1.0); }";
    let mesh = pipeline("idle").sources[0].content.text().to_owned();
    for (text, stage) in [(vertex, Stage::Vertex), (&mesh, Stage::Mesh)] {
        let sources = vec![Source::text("mesh.glsl", text)];
        assert_eq!(explore(&Request { sources, ..Request::default() }).inputs[0].stages, [stage]);
    }
}

#[test]
fn bisection_finds_a_fault_in_a_mesh_shader_and_none_without() {
    let signed = "float((int(me) - 41) / 8) / -6.0";
    let request = edited(pipeline("payload"), "payload.sum / 1200.0", signed);
    assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault);
    let request = faulty(request, Fault::WrongAlgebraicRule, Target::Gfx1100);
    let verdict = format!("{:?}", bisect(&request).unwrap().verdict);
    assert!(verdict.contains("opt_algebraic") && verdict.contains("Mesh"), "{verdict}");
}

#[test]
fn same_sees_an_edit_to_the_payload() {
    let judge = |old, new| {
        let requests = [pipeline("payload"), edited(pipeline("payload"), old, new)];
        let variants = requests.map(|it| Variant { sources: it.sources, ..Variant::default() });
        let mut comparer =
            Comparer::new(&SameRequest { variants, ..SameRequest::default() }).unwrap();
        std::iter::repeat_with(|| comparer.advance()).flatten().next().unwrap().verdict
    };
    assert_eq!(judge("[79 - me]", "[80 - (me + 1)]"), Likeness::Same);
    assert!(matches!(judge("[79 - me]", "[me]"), Likeness::Differs(_)));
}

#[test]
fn the_debugger_follows_an_invocation_of_either_stage() {
    // Invocation 70 of the second task workgroup, and 13 of the second mesh workgroup.
    let cases =
        [(Stage::Task, 0, 80 + 70, "atomicAdd", "70"), (Stage::Mesh, 1, 80 + 13, "tint[me]", "13")];
    for target in [Target::Gfx1030, Target::Gfx1100] {
        for (stage, file, index, text, me) in cases {
            let request = RunRequest { target, ..pipeline("payload") };
            let source = request.sources[file].content.text();
            let line = source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
            let place = FileLine { file: FileId(file as _), line };
            let moves = vec![Move::Run(Direction::Forwards)];
            let seek = Seek { moves, line_breakpoints: vec![place], ..Seek::default() };
            let mut debugger = debug(&request, Watch::Vertex { stage, index }).unwrap();
            let moment = debugger.seek(&seek).moment.unwrap();
            assert_eq!(moment.line, Some(place), "{:?}", moment.remark);
            let value = |path| {
                let variable = moment.variables.iter().find(|variable| variable.path == path);
                variable.and_then(|variable| variable.value.as_deref())
            };
            assert_eq!([value("me"), value("group")], [Some(me), Some("(1, 0, 0)")], "{stage}");
        }
    }
}
