//! Runs the before and after with which each pass's file opens.
//!
//! The example of `compiler/AREA/…` is an excerpt of what the shaders `tests/passes/AREA/PASS.*`
//! compile to. Each of its lines must be part of a line of the listing, in order. A line `...` and
//! whatever follows `  // ` are for the reader alone.

use std::fs;
use std::path::{Path, PathBuf};

use request::PassExample;
use shaderscope::{
    DumpRequest, IrKind, Options, PassDescription, Request, Source, Step, Target, explore,
};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn shaders_of(area: &str, pass: &str) -> Vec<Source> {
    let folder = root().join("tests/passes").join(area);
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.file_stem().unwrap() == pass {
            let name = path.file_name().unwrap().to_str().unwrap();
            sources.push(Source::text(name, fs::read_to_string(&path).unwrap()));
        }
    }
    sources
}

fn request_for(area: &str, pass: &str, example: &PassExample) -> Request {
    let mut target = if area == "r600" { Target::Cypress } else { Target::Gfx1030 };
    let mut options = Options { validate: true, ..Options::default() };
    for setting in &example.settings {
        match setting.as_str() {
            "wave32" => options.wave = Some(32),
            "legacy" => options.ngg = Some(false),
            "epilogs" => options.epilogs = true,
            "two-sided" => options.state.two_sided_color = true,
            "flat-shading" => options.state.flat_shading = true,
            "clip-plane" => options.state.clip_planes = 1,
            "depth-luminance" => {
                let mode = shaderscope::DepthTextureMode::Luminance;
                options.state.depth_texture_modes = vec![("depth".to_owned(), mode)];
            }
            chip => target = chip.parse().unwrap(),
        }
    }
    let sources = shaders_of(area, pass);
    Request { sources, targets: vec![target], options, timeline: true, ..Request::default() }
}

/// The listing of the step's program after that step.
fn listing_after(request: &Request, step: &Step) -> String {
    let after = Some(step.pass.clone());
    let dump = DumpRequest { after, ..DumpRequest::new(request.targets[0], step.kind) };
    let report = explore(&Request { dumps: vec![dump], ..request.clone() });
    let dump = report.dumps[0].iter().find(|dump| dump.parts == step.parts).unwrap();
    dump.listing.to_string()
}

/// What the last of `steps` started from. A pass that makes a new form starts from the form before.
fn listing_before(request: &Request, steps: &[Step]) -> String {
    let (step, earlier) = steps.split_last().unwrap();
    let is_same_program = |other: &&Step| other.kind == step.kind && other.parts == step.parts;
    if let Some(previous) = earlier.iter().rfind(is_same_program) {
        return listing_after(request, previous);
    }
    let earlier_forms = earlier.iter().map(|other| other.kind).filter(|&kind| kind < step.kind);
    let form = earlier_forms.max().unwrap_or(IrKind::Spirv);
    let dumps = vec![DumpRequest::new(request.targets[0], form)];
    let report = explore(&Request { dumps, ..request.clone() });
    let listings: String = report.dumps[0].iter().map(|dump| dump.listing.to_string()).collect();
    // NIR's text is read from no listing.
    if listings.is_empty() { request.sources[0].content.text().to_owned() } else { listings }
}

fn without_padding(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_excerpt(excerpt: &[String], listing: &str) -> bool {
    let mut lines = listing.lines().map(without_padding);
    excerpt
        .iter()
        .map(|line| without_padding(line.split("  // ").next().unwrap()))
        .filter(|wanted| !wanted.is_empty() && wanted != "...")
        .all(|wanted| lines.any(|line| line.contains(&wanted)))
}

fn check(area: &str, pass: &PassDescription) -> Result<(), String> {
    let rust_source = fs::read_to_string(root().join(&*pass.source)).unwrap();
    let example = PassExample::find(&rust_source, &pass.name).ok_or("it has no example")?;
    let request = request_for(area, &pass.name, &example);
    let report = explore(&request);
    let Some(compiled) = report.targets.first().filter(|it| !it.executables.is_empty()) else {
        return Err(format!("its shaders are refused: {:?}", (report.diagnostics, report.targets)));
    };

    let mut complaint = "it changes nothing in its shaders".to_owned();
    for (index, step) in compiled.timeline.iter().enumerate() {
        if step.pass.name != pass.name || step.kind != pass.kind || !step.changed {
            continue;
        }
        let before = listing_before(&request, &compiled.timeline[..=index]);
        let after = listing_after(&request, step);
        let is_true = is_excerpt(&example.before, &before) && is_excerpt(&example.after, &after);
        let shows_no_change =
            is_excerpt(&example.before, &after) && is_excerpt(&example.after, &before);
        if is_true && !shows_no_change {
            return Ok(());
        }
        complaint = format!("its example does not show this change:\n{before}=>\n{after}");
    }
    Err(complaint)
}

fn check_area(area: &str) {
    let mut passes = shaderscope::passes();
    passes.retain(|pass| pass.source.starts_with(&format!("compiler/{area}/")));
    assert!(!passes.is_empty());

    let mut failures = Vec::new();
    for pass in &passes {
        if let Err(why) = check(area, pass) {
            failures.push(format!("{}: {why}", pass.name));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn front_end_examples_are_true() {
    check_area("front");
}

#[test]
fn nir_examples_are_true() {
    check_area("nir");
}

#[test]
fn gcn_examples_are_true() {
    check_area("gcn");
}

#[test]
fn r600_examples_are_true() {
    check_area("r600");
}
