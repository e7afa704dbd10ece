//! Running things through the driver: tests, previews, the debugger, bisection, reduction and export.

use shaderscope::run::*;
use shaderscope::{Content, Fault, IrKind, Options, Part, Source, Stage, Target};

fn request(name: &str, text: &str) -> RunRequest {
    let inputs = Inputs { size: [32, 32], ..Inputs::default() };
    RunRequest { sources: vec![Source::text(name, text)], inputs, ..RunRequest::default() }
}

fn faulty(request: RunRequest, fault: Fault, target: Target) -> RunRequest {
    RunRequest {
        options: Options { faults: vec![fault], epilogs: fault == Fault::TcsEpilogAfterEndif, ..Options::default() },
        target,
        ..request
    }
}

fn fragment_test(body: &str, commands: &str) -> RunRequest {
    let text = format!(
        "[require]\nGLSL >= 1.30\nSIZE 16 16\n[vertex shader passthrough]\n[fragment shader]\n\
         uniform int n;\nvoid main() {{ {body} }}\n[test]\n{commands}\n"
    );
    RunRequest { interpret: true, ..request("a.shader_test", &text) }
}

fn finished(previewer: &mut Previewer) -> Preview {
    std::iter::repeat_with(|| previewer.advance()).find(|preview| preview.progress == 1.0).unwrap()
}

fn failure(request: &RunRequest) -> String {
    let Outcome::Fail(why) = run_test(request) else { panic!("the test did not fail") };
    why
}

#[test]
fn a_failure_names_its_line_and_its_pixel() {
    let green = "gl_FragColor = vec4(0, gl_FragCoord.x != 9.5 || gl_FragCoord.y != 4.5, 0, 1);";
    let why = failure(&fragment_test(green, "draw rect -1 -1 2 2\nprobe all rgb 0 1 0"));
    assert_eq!(why, "line 10: pixel (9, 4) is 0 0 0, not 0 1 0");
    assert!(failure(&fragment_test(green, "uniform int m 1\ndraw rect -1 -1 2 2")).contains("no uniform `m`"));
    assert!(failure(&fragment_test(green, "link error")).contains("must not"));
    assert_eq!(run_test(&fragment_test("oops;", "link error")), Outcome::Pass);
}

#[test]
fn an_endless_loop_is_a_message() {
    let endless =
        fragment_test("float x = 0.0; while (n == 0) x += 1.0; gl_FragColor = vec4(x);", "draw rect -1 -1 1 1");
    assert!(failure(&endless).contains("is a loop endless?"));
}

#[test]
fn only_what_the_chip_lacks_is_skipped() {
    let text = "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in;\nvoid main() {}\n[test]\ncompute 1 1 1";
    assert!(matches!(
        run_test(&RunRequest { target: Target::Rv770, ..request("a.shader_test", text) }),
        Outcome::Skip(_)
    ));
    assert_eq!(run_test(&RunRequest { target: Target::Cayman, ..request("a.shader_test", text) }), Outcome::Pass);
}

const GRADIENT: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(push_constant) uniform Frame { float time; float gain; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv * gain, time, 1.0); }";

#[test]
fn a_lone_fragment_shader_gets_inputs_and_follows_the_user() {
    for target in [Target::Gfx1030, Target::Cypress] {
        let request = RunRequest { target, ..request("a.frag", GRADIENT) };
        let mut previewer = Previewer::new(&request).unwrap();
        let preview = finished(&mut previewer);
        assert_eq!((preview.uses_time, &preview.diagnostics[..]), (true, &[][..]));
        assert_eq!(preview.picture.unwrap().rgba[4 * (32 * 8 + 31)..][..4], [251, 68, 0, 255]);
        previewer.restart(Inputs { time: 0.2, uniforms: [("gain".to_owned(), vec![0.5])].into(), ..request.inputs });
        assert_eq!(finished(&mut previewer).picture.unwrap().rgba[4 * (32 * 8 + 31)..][..4], [126, 34, 51, 255]);
    }
}

#[test]
fn a_slow_picture_comes_coarse_first() {
    let text = "void mainImage(out vec4 colour, in vec2 at) {
        float x = at.y / iResolution.y;
        for (int i = 0; i < int(iResolution.x) * 40; i++) x = min(x + iTime, 1.0);
        colour = vec4(x, 1.0, 0.0, 1.0);
    }";
    let mut request = RunRequest { interpret: true, ..request("toy.frag", text) };
    request.inputs.size = [64, 64];
    let mut previewer = Previewer::new(&request).unwrap();
    let first = previewer.advance();
    let (coarse, fine) = (first.picture.unwrap().rgba, finished(&mut previewer).picture.unwrap().rgba);
    assert!(first.progress < 0.5 && coarse != fine && coarse.chunks(4).all(|pixel| pixel[1] == 255));
    assert_eq!((fine[0], fine[4 * 64 * 63]), (253, 2));
}

const DOUBLING: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }";

#[test]
fn a_dispatch_shows_its_buffers() {
    let preview = finished(&mut Previewer::new(&request("a.comp", DOUBLING)).unwrap());
    let row = |at: usize| &preview.buffers[0].rows[at];
    assert_eq!([&row(2).name, &row(2).before, &row(2).after], ["values[2]", "8", "16"]);
    assert_eq!(row(4).before, row(4).after);
}

#[test]
fn the_debugger_records_the_watched_wave() {
    for target in [Target::Gfx900, Target::Cypress] {
        let debugged = debug(&RunRequest { target, ..request("a.comp", DOUBLING) }, Watch::Invocation([2, 0, 0]));
        let trace = debugged.trace.unwrap();
        let holds_result = |write: &&Write| write.values.get(usize::from(trace.lane)) == Some(&16);
        assert!(trace.registers_after(trace.steps.len()).iter().flatten().any(holds_result), "{target}");
        let pixel = debug(&RunRequest { target, ..request("a.frag", GRADIENT) }, Watch::Pixel([5, 7]));
        assert_eq!(pixel.trace.unwrap().steps[0].part, Part::Stage(Stage::Fragment));
    }
    assert!(debug(&request("a.frag", GRADIENT), Watch::Pixel([99, 99])).trace.is_none());
}

#[test]
fn rounding_and_undefined_values_raise_no_alarm() {
    let noise = "vec2 p = gl_FragCoord.xy / 7.0; float unset; if (p.x > 1.0) unset = 0.5;
        gl_FragColor = vec4(fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5), unset, floor(p.y * 14.0) / 32.0, 7 / n);";
    for target in [Target::Gfx1100, Target::Rv770] {
        let bisection =
            bisect(&RunRequest { interpret: false, target, ..fragment_test(noise, "draw rect -1 -1 2 2") }).unwrap();
        assert_eq!(bisection.finding, None);
        assert!(bisection.runs > 10 && bisection.notes[0].contains("undefined"));
    }
}

#[test]
fn a_colour_channel_that_is_never_written_raises_no_alarm() {
    let commands = "clear color 0.5 0.5 0.5 0.5\nclear\ndraw rect -1 -1 2 2";
    assert_eq!(bisect(&fragment_test("gl_FragColor.rgb = vec3(n);", commands)).unwrap().finding, None);
}

#[test]
fn a_lookup_after_a_discard_raises_no_alarm_and_is_named() {
    let text = "#version 450\nlayout(binding = 0) uniform sampler2D image;\nlayout(location = 0) in vec2 uv;\n\
        layout(location = 0) out vec4 c;\nvoid main() { c = texture(image, uv); if (int(gl_FragCoord.x) == 9) discard;\n\
        c *= texture(image, uv * 9.0 + c.xy); }";
    let Bisection { finding, notes, .. } = bisect(&request("a.frag", text)).unwrap();
    assert_eq!(finding, None);
    assert!(notes[0].contains("line 6") && !notes[0].contains("100%") && !notes[0].contains(" 0%"), "{notes:?}");
}

#[test]
fn a_sampled_picture_is_the_same_whether_it_is_filled_or_shaded() {
    // Until the branch is folded away, the shader seems to depend on its pixel.
    let body = "gl_FragColor = vec4(1.0); if (false) gl_FragColor = gl_FragCoord;";
    let mut request = fragment_test(body, &"draw rect -1 -1 2 2\n".repeat(40));
    let Content::Text(text) = &mut request.sources[0].content else { panic!("the source is no text") };
    *text = text.replace("SIZE 16 16", "SIZE 128 128");
    assert_eq!(bisect(&request).unwrap().finding, None);
}

/// Lines of arithmetic with branches and loops, all of which reach `sum`.
fn padding(groups: usize) -> String {
    let group = |n| {
        format!(
            "float t{n} = sum * 0.25 + {n}.0;\nif (t{n} > limit) {{\n  sum += fract(t{n}) * 0.01;\n}}\n\
             for (int i = 0; i < int(limit); i++) {{\n  sum += t{n} * 0.001;\n}}\n"
        )
    };
    (0..groups).map(group).collect()
}

fn long_fragment_shader(core: &str) -> RunRequest {
    let text = format!(
        "#version 450\nlayout(binding = 0) uniform sampler2D image;\nlayout(binding = 1) uniform Block {{ float limit; }};\n\
         layout(location = 0) out vec4 colour;\nvoid main() {{\nfloat sum = gl_FragCoord.y * 0.01;\n{}{core}\n{}\
         colour = vec4(sum, 0.0, 0.0, 1.0);\n}}\n",
        padding(10),
        padding(21).split_inclusive('\n').skip(70).collect::<String>()
    );
    request("long.frag", &text)
}

fn long_tessellation_test() -> RunRequest {
    let text = format!(
        "[require]\nGLSL >= 4.00\n[vertex shader passthrough]\n[tessellation control shader]\nlayout(vertices = 1) out;\n\
         uniform float limit;\nvoid main() {{\nfloat sum = 1.0;\n{}gl_TessLevelOuter = float[](sum, 1.0, 1.0, 1.0);\n\
         gl_TessLevelInner = float[](1.0, 1.0);\n}}\n[tessellation evaluation shader]\nlayout(quads) in;\n\
         void main() {{ gl_Position = vec4(gl_TessCoord, 1.0); }}\n[fragment shader]\nvoid main() {{ gl_FragColor = vec4(1.0); }}\n\
         [test]\ndraw rect patch -1 -1 2 2\n",
        padding(20)
    );
    request("long.shader_test", &text)
}

fn reduced(request: RunRequest, predicate: Predicate) -> (Reduction, String) {
    let mut reducer = Reducer::new(request, predicate).unwrap();
    let reduction = std::iter::repeat_with(|| reducer.advance()).find(|reduction| reduction.done).unwrap();
    let Content::Text(text) = reduction.sources[0].content.clone() else { panic!("the source is no text") };
    (reduction, text)
}

/// Verifying is quiet without the fault and blames `pass` with it, and reducing leaves at most 20 lines.
fn is_triaged(clean: RunRequest, fault: Fault, target: Target, pass: &str) -> Finding {
    let request = faulty(clean, fault, target);
    let without = RunRequest { options: Options { faults: Vec::new(), ..request.options.clone() }, ..request.clone() };
    assert_eq!(bisect(&without).unwrap().finding, None);
    let finding = bisect(&request).unwrap().finding.unwrap();
    assert_eq!(finding.pass.name, pass, "{}", finding.message);
    let (reduction, text) = reduced(request, Predicate::Mismatch);
    assert!(
        reduction.original_lines >= 150 && reduction.lines <= 20,
        "{} lines became\n{text}",
        reduction.original_lines
    );
    finding
}

#[test]
fn a_wrong_rule_is_found_by_its_pixels() {
    let shader = long_fragment_shader("sum += float((int(gl_FragCoord.x) - 19) / 4) * -0.1;");
    let finding = is_triaged(shader, Fault::WrongAlgebraicRule, Target::Gfx1030, "opt_algebraic");
    assert_eq!(finding.symptom, Symptom::Mismatch);
    assert!(finding.differences[0].pixel.is_some() && finding.expected != finding.found);
}

#[test]
fn a_fault_is_reduced_out_of_helpers_and_structures() {
    let helpers: String = (1..8)
        .map(|n| {
            format!("Cell step{n}(Cell c)\n{{\n  Cell d = step{}(c);\n  d.shade += 0.01;\n  return d;\n}}\n", n - 1)
        })
        .collect();
    let text = format!(
        "#version 330\nout vec4 colour;\nstruct Cell {{\n  float shade;\n  int index;\n}};\n\
         Cell step0(Cell c)\n{{\n  c.index /= 4;\n  return c;\n}}\n{helpers}\
         void main()\n{{\n  Cell c;\n  c.shade = 0.5;\n  c.index = int(gl_FragCoord.x) - 19;\n\
         c = step7(c);\n  colour = vec4(c.shade - 0.1 * float(c.index));\n}}\n"
    );
    let request = faulty(request("a.frag", &text), Fault::WrongAlgebraicRule, Target::Gfx1030);
    let (reduction, text) = reduced(request, Predicate::Mismatch);
    assert!(reduction.lines <= 14 && !text.contains("step"), "{text}");
}

#[test]
fn stale_block_ids_are_found() {
    let shader = long_fragment_shader("if (sum > 0.1) {\nsum += texture(image, vec2(sum * 2.0)).x;\n}");
    assert_eq!(is_triaged(shader, Fault::StaleBlockIds, Target::Cypress, "schedule_clauses").symptom, Symptom::Invalid);
}

#[test]
fn a_missing_export_end_is_found() {
    let finding = is_triaged(long_fragment_shader(""), Fault::NoExportEnd, Target::Gfx900, "instruction_selection");
    assert!(finding.message.contains("on the chip"), "{}", finding.message);
}

#[test]
fn a_misplaced_epilog_jump_is_found() {
    is_triaged(long_tessellation_test(), Fault::TcsEpilogAfterEndif, Target::Gfx1030, "instruction_selection");
}

#[test]
fn errors_and_patterns_can_be_kept() {
    let (_, text) = reduced(long_fragment_shader("sum += missing * 2.0;"), Predicate::Error(String::new()));
    assert!(text.contains("missing") && text.lines().count() <= 6, "{text}");
    let pattern = || Predicate::Pattern(IrKind::Nir, "fsqrt".to_owned());
    let (reduction, text) = reduced(long_fragment_shader("sum = sqrt(sum);"), pattern());
    assert!(text.contains("sqrt") && reduction.lines <= 10, "{text}");
    assert!(Reducer::new(request("a.frag", GRADIENT), pattern()).is_err());
}

#[test]
fn an_exported_test_passes_and_shows_a_fault() {
    let text = "#version 130\nuniform sampler2D image;\nuniform mat2 turn;\nuniform float unread;\nvoid main() { // Kept.\n\
                gl_FragColor = texture(image, turn * vec2(0.2)) * float((int(gl_FragCoord.x) - 251) / 64) * -0.2;\n}";
    let test = export_shader_test(&request("a.frag", text)).unwrap();
    assert!(
        test.contains("// Kept.") && test.contains("uniform mat2 turn ") && !test.contains("float unread 0"),
        "{test}"
    );
    let exported = request("a.shader_test", &test);
    assert_eq!(run_test(&exported), Outcome::Pass);
    assert!(failure(&faulty(exported, Fault::WrongAlgebraicRule, Target::Gfx803)).contains("pixel"));
}

#[test]
fn vulkan_glsl_is_exported_in_the_words_of_opengl() {
    let vertex = "#version 450\n#include \"place.h\"\nlayout(location = 1) in vec3 unread;\n\
        layout(set = 1, binding = 0) uniform Settings { float scale; } own;\n\
        void main() { gl_Position = vec4(position * own.scale, gl_VertexIndex / 8, 1); }";
    let fragment = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n\
        layout(binding = 1) uniform Settings { float red; } own;\nlayout(push_constant) uniform Pushed { float green; };\n\
        layout(constant_id = 3) const int STEPS = 1;\nlayout(location = 0) out vec4 colour;\n\
        void main() { colour = vec4(own.red, green, 0, 1); [[unroll]] for (int i = 0; i < STEPS; i++) colour.b += BLUE; }";
    let mut request = request("a.vert", vertex);
    request.sources.push(Source::text("a.frag", fragment));
    request.sources.push(Source::text("place.h", "layout(location = 0) in vec2 position;"));
    request.options.defines.push(("BLUE".to_owned(), "0.25".to_owned()));
    request.options.spec_constants.insert(3, "3".to_owned());
    let edits = [("Settings.scale", 1.0), ("Settings.red", 0.2), ("green", 0.4)];
    request.inputs.uniforms.extend(edits.map(|(name, value)| (name.to_owned(), vec![value])));
    let test = export_shader_test(&request).unwrap();
    assert!(test.contains("\nposition/float/vec2\n") && test.ends_with(" 0.200 0.400 0.749\n"), "{test}");
    for word in ["set =", "push_constant", "constant_id", "[[", "#include", "gl_VertexIndex"] {
        assert!(!test.contains(word), "`{word}` is in {test}");
    }
}

#[test]
fn what_opengl_cannot_run_is_not_exported() {
    let text = "#version 450\nlayout(binding = 0) uniform texture2D image;\nlayout(binding = 1) uniform sampler filtering;\n\
                layout(location = 0) out vec4 c;\nvoid main() { c = texture(sampler2D(image, filtering), vec2(0)); }";
    assert!(export_shader_test(&request("a.frag", text)).unwrap_err().message.contains("`texture2D`"));
}

#[test]
fn a_test_that_leaves_a_stage_out_is_exported_as_written() {
    let text = include_str!("../../../tests/shaders/sim/no-vertex-shader.shader_test");
    assert_eq!(export_shader_test(&request("a.shader_test", text)).unwrap(), text);
}
