//! The hardware ABI of GCN and RDNA: how stages are grouped, `export_end`, epilogs, and the faults that break them.

use run_data::{Outcome, RunRequest};
use shaderscope::{
    DumpRequest, Executable, Fault, IrKind, Listing, Options, Part, Request, Severity, Source,
    Stage, Target,
};

const CHIPS: [Target; 6] = [
    Target::Gfx803,
    Target::Gfx900,
    Target::Gfx1030,
    Target::Gfx1100,
    Target::Gfx1150,
    Target::Gfx1201,
];

const VERTICES: &str =
    include_str!("../../../tests/shaders/isel/primitive-id-without-geometry.shader_test");
const GEOMETRY: &str =
    include_str!("../../../tests/shaders/isel/strips-of-varying-length.shader_test");
const FEW_LANES: &str = include_str!("../../../tests/shaders/isel/fewer-control-lanes.shader_test");
const READ_BACK: &str =
    include_str!("../../../tests/shaders/isel/control-reads-its-outputs.shader_test");

/// Features that R600 lacks, so that they cannot be among the tests for every target.
const FEATURES: [&str; 5] = [
    include_str!("isel/barycentrics.shader_test"),
    include_str!("isel/subgroups.shader_test"),
    include_str!("isel/sized-types.shader_test"),
    include_str!("isel/uniform-narrow-values.shader_test"),
    include_str!("isel/waterfall.shader_test"),
];

fn sources(test: &str) -> Vec<Source> {
    vec![Source::text("test.shader_test", test)]
}

fn run(test: &str, target: Target, options: &Options) -> Outcome {
    let (sources, options) = (sources(test), options.clone());
    shaderscope::run::run_test(&RunRequest { sources, options, target, ..RunRequest::default() })
}

fn compile(test: &str, target: Target, options: &Options) -> Vec<Executable> {
    shaderscope::compile(&sources(test), target, options).unwrap()
}

/// Each program as it leaves instruction selection, and whether a validator objected to any.
fn select(
    sources: Vec<Source>,
    target: Target,
    options: &Options,
) -> (Vec<(Vec<Part>, Listing)>, bool) {
    let after = Some("instruction_selection".parse().unwrap());
    let dumps = vec![DumpRequest { after, ..DumpRequest::new(target, IrKind::Aco) }];
    let request = Request {
        sources,
        targets: vec![target],
        options: options.clone(),
        dumps,
        ..Request::default()
    };
    let mut report = shaderscope::explore(&request);
    let objected = report.targets[0]
        .diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity == Severity::Invalid);
    (report.dumps.remove(0).into_iter().map(|dump| (dump.parts, dump.listing)).collect(), objected)
}

fn export_end_blocks(listing: &Listing) -> Vec<u32> {
    let blocks =
        listing.blocks.iter().filter(|block| block.kinds.iter().any(|kind| kind == "export_end"));
    blocks.map(|block| block.id).collect()
}

fn assembly(executables: &[Executable], part: impl Into<Part>) -> String {
    let part = part.into();
    aco::assembly_text(
        executables.iter().find(|executable| executable.parts.contains(&part)).unwrap(),
    )
}

fn lines_with<'a>(assembly: &'a str, start: &str) -> Vec<&'a str> {
    assembly.lines().map(str::trim).filter(|line| line.starts_with(start)).collect()
}

fn validated() -> Options {
    Options { validate: true, ..Options::default() }
}

fn with_epilogs() -> Options {
    Options { epilogs: true, ..validated() }
}

#[test]
fn every_pipeline_runs_with_every_switch() {
    let switches = [
        validated(),
        with_epilogs(),
        Options { ngg: Some(false), ..validated() },
        Options { wave: Some(32), ..validated() },
    ];
    for test in [VERTICES, GEOMETRY, FEW_LANES, READ_BACK].into_iter().chain(FEATURES) {
        for (target, options) in CHIPS
            .into_iter()
            .flat_map(|target| switches.iter().map(move |options| (target, options)))
        {
            assert_eq!(run(test, target, options), Outcome::Pass, "{target} {options:?}\n{test}");
        }
    }
}

#[test]
fn vulkan_features_give_the_results_of_the_interpreter() {
    let vertex = Source::text("features.vert", include_str!("isel/features.vert"));
    let pipelines = [
        vec![vertex.clone(), Source::text("textures.frag", include_str!("isel/textures.frag"))],
        vec![vertex, Source::text("interpolation.frag", include_str!("isel/interpolation.frag"))],
        vec![Source::text("memory.comp", include_str!("isel/memory.comp"))],
        vec![Source::text("addresses.comp", include_str!("isel/addresses.comp"))],
    ];
    for (sources, target) in
        pipelines.iter().flat_map(|sources| CHIPS.map(|target| (sources, target)))
    {
        let request = RunRequest { sources: sources.clone(), target, ..RunRequest::default() };
        let verdict = shaderscope::run::bisect(&request).unwrap().verdict;
        assert_eq!(
            verdict.finding().map(|finding| &finding.message),
            None,
            "{target} {}",
            sources[sources.len() - 1].name
        );
    }
}

#[test]
fn stages_merge_from_gfx9() {
    let parts = |test, target| -> Vec<String> {
        let names = |executable: &Executable| {
            executable.parts.iter().map(Part::to_string).collect::<Vec<_>>().join("+")
        };
        compile(test, target, &Options::default()).iter().map(names).collect()
    };
    assert_eq!(parts(FEW_LANES, Target::Gfx803), ["vert", "tesc", "tese", "frag"]);
    assert_eq!(parts(FEW_LANES, Target::Gfx900), ["vert+tesc", "tese", "frag"]);
    assert_eq!(parts(GEOMETRY, Target::Gfx803), ["vert", "geom", "gs_copy", "frag"]);
    assert_eq!(parts(GEOMETRY, Target::Gfx900), ["vert+geom", "gs_copy", "frag"]);
    assert_eq!(parts(GEOMETRY, Target::Gfx1030), ["vert+geom", "frag"]);
}

/// The five paths: a pipeline, a chip, the program that exports, and the export that must be `done`.
const EXPORT_PATHS: [(&str, Target, Part, &str); 5] = [
    (VERTICES, Target::Gfx900, Part::Stage(Stage::Vertex), "exp pos"),
    (VERTICES, Target::Gfx1030, Part::Stage(Stage::Vertex), "exp pos"),
    (GEOMETRY, Target::Gfx1030, Part::Stage(Stage::Geometry), "exp pos"),
    (GEOMETRY, Target::Gfx900, Part::GsCopy, "exp pos"),
    (VERTICES, Target::Gfx1030, Part::Stage(Stage::Fragment), "exp mrt"),
];

#[test]
fn each_path_marks_the_block_of_its_last_export() {
    for (test, target, part, export) in EXPORT_PATHS {
        let (programs, _) = select(sources(test), target, &validated());
        let (_, listing) = programs.iter().find(|(parts, _)| parts.contains(&part)).unwrap();
        let last_export =
            listing.lines.iter().rfind(|line| line.text.trim_start().starts_with("exp ")).unwrap();
        assert_eq!(export_end_blocks(listing), [last_export.block.unwrap()], "{target} {part}");

        let assembly = assembly(&compile(test, target, &validated()), part);
        assert!(lines_with(&assembly, export).last().unwrap().contains(" done"), "{assembly}");
    }
}

#[test]
fn without_export_end_the_validator_and_the_emulator_object() {
    let faulty = Options { faults: vec![Fault::NoExportEnd], ..Options::default() };
    for (test, target, part, export) in EXPORT_PATHS {
        let (programs, objected) = select(sources(test), target, &faulty);
        assert!(
            objected && programs.iter().all(|(_, listing)| export_end_blocks(listing).is_empty()),
            "{target} {part}"
        );
        let assembly = assembly(&compile(test, target, &faulty), part);
        assert!(
            !lines_with(&assembly, export).iter().any(|line| line.contains(" done")),
            "{assembly}"
        );
        assert!(
            matches!(run(test, target, &faulty), Outcome::Fail(why) if why.contains("done")),
            "{target} {part}"
        );
    }
}

#[test]
fn a_fragment_shader_without_outputs_exports_null() {
    let source = [Source::text("empty.frag", "#version 450\nvoid main() {}")];
    let executables = shaderscope::compile(&source, Target::Gfx900, &validated()).unwrap();
    assert_eq!(
        lines_with(&assembly(&executables, Stage::Fragment), "exp"),
        ["exp null off, off, off, off done vm"]
    );
}

#[test]
fn a_colour_epilog_takes_over_the_exports() {
    let (programs, _) = select(sources(VERTICES), Target::Gfx1030, &with_epilogs());
    let marked: Vec<bool> =
        programs.iter().map(|(_, listing)| !export_end_blocks(listing).is_empty()).collect();
    assert_eq!(marked, [true, false, true]);
    let main = assembly(&compile(VERTICES, Target::Gfx1030, &with_epilogs()), Stage::Fragment);
    assert!(
        lines_with(&main, "exp").is_empty() && lines_with(&main, "s_endpgm").is_empty(),
        "{main}"
    );
    assert_eq!(lines_with(&main, "s_setpc_b64").len(), 1, "{main}");
}

#[test]
fn only_a_merged_hull_shader_goes_on_after_its_jump() {
    for target in CHIPS {
        let hull = assembly(&compile(FEW_LANES, target, &with_epilogs()), Stage::TessControl);
        let (before, after) = hull.split_once("s_setpc_b64").unwrap();
        assert_eq!(after.contains("s_endpgm"), target != Target::Gfx803, "{hull}");
        if target != Target::Gfx803 {
            let skip = lines_with(before, "s_cbranch_execz")
                .last()
                .unwrap()
                .split_whitespace()
                .nth(1)
                .unwrap();
            assert!(after.contains(&format!("{skip}:")), "{hull}");
        }
    }
}

#[test]
fn a_jump_after_the_merged_if_is_caught() {
    let faulty =
        Options { epilogs: true, faults: vec![Fault::TcsEpilogAfterEndif], ..Options::default() };
    for target in CHIPS {
        let is_merged = target != Target::Gfx803;
        assert_eq!(select(sources(FEW_LANES), target, &faulty).1, is_merged, "{target}");
        assert_eq!(run(FEW_LANES, target, &faulty) != Outcome::Pass, is_merged, "{target}");
    }
}

#[test]
fn a_stale_interpolation_flag_costs_instructions() {
    let text = "#version 450
        layout(location = 0) in float value;
        layout(location = 0) out float result;
        void main() { float unused = interpolateAtOffset(value, vec2(0.25)); result = 1.0; }";
    let derivatives = |faults| {
        let executables = shaderscope::compile(
            &[Source::text("a.frag", text)],
            Target::Gfx1030,
            &Options { faults, ..validated() },
        );
        let assembly = assembly(&executables.unwrap(), Stage::Fragment);
        (assembly.contains("s_wqm"), assembly.contains("quad_perm"))
    };
    assert_eq!(derivatives(Vec::new()), (false, false));
    assert_eq!(derivatives(vec![Fault::StaleInterpFlag]), (true, true));
}

#[test]
fn newer_chips_keep_more_on_the_scalar_unit() {
    let test = include_str!("isel/uniform-narrow-values.shader_test");
    let has = |target, mnemonic: &str| {
        let executable = &compile(test, target, &Options::default())[0];
        let listing = shaderscope::disassemble(&executable.code, target, executable.wave_size);
        listing.unwrap().to_string().contains(mnemonic)
    };
    let chips = [Target::Gfx1100, Target::Gfx1150, Target::Gfx1201];
    assert_eq!(chips.map(|chip| has(chip, "s_cmp_eq_f16 s")), [false, true, true]);
    assert_eq!(chips.map(|chip| has(chip, "s_fmac_f16 s")), [false, true, true]);
    assert_eq!(chips.map(|chip| has(chip, "v_s_sqrt_f16 s")), [false, false, true]);
    assert_eq!(chips.map(|chip| has(chip, "s_buffer_load_u8 s")), [false, false, true]);
}
