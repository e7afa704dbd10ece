//! The R600 back end, seen through the listings and figures that users get.

use std::fmt::Write;

use shaderscope::run::{Inputs, Outcome, Previewer, RunRequest, run_test};
use shaderscope::{
    DumpRequest, Executable, Fault, IrKind, Listing, Options, Part, Report, Request, Severity,
    Source, Stage, Target,
};

const CHIPS: [Target; 3] = [Target::Rv770, Target::Cypress, Target::Cayman];
const ACROSS_CLAUSES: &str =
    include_str!("../../../tests/shaders/r600/value-across-clauses.shader_test");

struct Compiled(Report);

impl Compiled {
    fn with(sources: Vec<Source>, target: Target, options: Options) -> Compiled {
        let dumps =
            [IrKind::Clauses, IrKind::Isa].map(|kind| DumpRequest::new(target, kind)).to_vec();
        let options = Options { validate: true, ..options };
        let report = shaderscope::explore(&Request {
            sources,
            targets: vec![target],
            options,
            dumps,
            ..Request::default()
        });
        assert!(!report.is_refused(), "{:?}", report.diagnostics);
        Compiled(report)
    }

    fn new(name: &str, text: &str, target: Target) -> Compiled {
        Compiled::with(vec![Source::text(name, text)], target, Options::default())
    }

    fn last(&self) -> &Executable {
        let report = &self.0.targets[0];
        report.executables.last().unwrap_or_else(|| panic!("{:?}", report.diagnostics))
    }

    fn stat(&self, name: &str) -> u32 {
        self.last().stats.get(name).unwrap()
    }

    fn clauses(&self) -> &Listing {
        &self.0.dumps[0].last().unwrap().listing
    }

    fn isa(&self) -> String {
        self.0.dumps[1].last().unwrap().listing.to_string()
    }

    fn notes_of(&self, opcode: &str) -> String {
        self.clauses()
            .lines
            .iter()
            .filter(|line| line.text.contains(opcode))
            .filter_map(|line| line.note.clone())
            .collect()
    }
}

fn fragment_text(declarations: &str, body: &str) -> String {
    let interface = "layout(location = 0) flat in vec4 a;\nlayout(location = 1) flat in vec4 b;\nlayout(location = 0) out vec4 o;";
    format!("#version 450\n{interface}\n{declarations}\nvoid main() {{\n{body}\n}}\n")
}

fn fragment(declarations: &str, body: &str, target: Target) -> Compiled {
    Compiled::new("test.frag", &fragment_text(declarations, body), target)
}

#[test]
fn block_ids_count_up_from_one_and_remember_the_old_ones() {
    for target in CHIPS {
        let compiled = Compiled::new("test.shader_test", ACROSS_CLAUSES, target);
        let blocks = &compiled.clauses().blocks;
        assert!(blocks.iter().map(|block| block.id).eq(1..=blocks.len() as u32));
        let from_block_1 =
            blocks.iter().filter(|block| block.old_id == Some(1)).map(|block| &*block.kinds[0]);
        assert_eq!(from_block_1.collect::<Vec<_>>(), ["ALU", "TEX", "ALU"]);
    }
}

#[test]
fn the_validator_catches_stale_block_ids() {
    let options = Options { faults: vec![Fault::StaleBlockIds], ..Options::default() };
    let faulty = Compiled::with(
        vec![Source::text("test.shader_test", ACROSS_CLAUSES)],
        Target::Cypress,
        options,
    );
    let objection = &faulty.0.targets[0].diagnostics[0];
    assert_eq!(objection.severity, Severity::Invalid);
    assert!(objection.message.contains("block ids must be unique"), "{objection}");
}

#[test]
fn the_emulator_catches_the_clause_temporary_that_stale_block_ids_misplace() {
    for target in CHIPS {
        let run = |faults| {
            let (sources, options) = (
                vec![Source::text("test.shader_test", ACROSS_CLAUSES)],
                Options { faults, ..Options::default() },
            );
            run_test(&RunRequest { sources, options, target, ..RunRequest::default() })
        };
        assert!(matches!(run(Vec::new()), Outcome::Pass));
        assert!(
            matches!(run(vec![Fault::StaleBlockIds]), Outcome::Fail(why) if why.contains("read in another clause"))
        );
    }
}

#[test]
fn a_long_clause_is_split_but_never_inside_an_lds_group() {
    let mut text = String::from(
        "#version 450\nlayout(local_size_x = 8) in;\nshared uint cells[256];\nvoid main() {\n",
    );
    text += "uint at = gl_LocalInvocationID.x;\n";
    (0..80).for_each(|step| writeln!(text, "at = cells[(at * at + {step}u) & 255u];").unwrap());
    let compiled = Compiled::new("test.comp", &(text + "cells[0] = at;\n}\n"), Target::Cypress);
    let clauses = compiled.clauses();
    assert!(clauses.blocks.iter().filter(|block| block.kinds[0] == "ALU").count() > 2);
    for block in &clauses.blocks {
        let count = |text: &str| {
            clauses
                .lines
                .iter()
                .filter(|line| line.block == Some(block.id) && line.text.contains(text))
                .count()
        };
        assert_eq!(count("LDS_READ_RET"), count("LDS_OQ_A_POP"));
    }
}

#[test]
fn five_instructions_share_a_group_except_on_cayman() {
    let groups = |target| {
        fragment("", "o = a * b + vec4(0.0, 0.0, 0.0, sqrt(a.x));", target).stat("alu_groups")
    };
    assert_eq!(groups(Target::Rv770), 2);
    assert!(groups(Target::Cayman) > groups(Target::Cypress));
}

#[test]
fn values_within_a_clause_cost_no_gprs() {
    let compiled = fragment("", "vec4 t = a * b; o = fract(floor(t) * t) * t;", Target::Cypress);
    assert!(
        compiled.clauses().to_string().contains("{local}")
            && compiled.isa().contains("T0.")
            && compiled.isa().contains("PV.")
    );
    assert_eq!(compiled.stat("gprs"), 1);
}

#[test]
fn an_instruction_says_why_it_missed_the_group_before() {
    let uniforms = "layout(binding = 0) uniform U { vec4 u[4]; };";
    for (body, opcode, reason) in [
        ("o = vec4(fract(a.x * b.x));", "FRACT", "depends"),
        ("o = vec4(sqrt(a.x), sqrt(a.y), 0, 0);", "SQRT", "no slot"),
        ("o = a * vec4(3, 5, 6, 7) + vec4(9, 10, 11, 12);", "MULADD", "literal"),
        ("o = a * vec4(u[0].x, u[1].x, u[2].x, u[3].x);", "MUL", "constant ports"),
    ] {
        let notes = fragment(uniforms, body, Target::Rv770).notes_of(opcode);
        assert!(notes.contains(reason), "{body}: {notes}");
    }
}

#[test]
fn each_optional_pass_saves_something() {
    let body =
        "o = a;\nfor (int i = 0; i < int(b.x); i++) o = clamp(floor(-o * abs(b)), 0.0, 1.0) + b;";
    let best = fragment("", body, Target::Cypress).stat("alu_instructions");
    for pass in
        shaderscope::passes().iter().filter(|pass| pass.kind == IrKind::Clauses && pass.optional)
    {
        let options = Options { skip: vec![pass.name.to_string()], ..Options::default() };
        let without = Compiled::with(
            vec![Source::text("test.frag", fragment_text("", body))],
            Target::Cypress,
            options,
        );
        assert!(without.stat("alu_instructions") > best, "{}", pass.name);
    }
}

#[test]
fn more_live_values_than_gprs_are_spilled() {
    let mut body = String::from("vec4 v0 = a;\n");
    (1..150).for_each(|at| writeln!(body, "vec4 v{at} = fract(v{} * b);", at - 1).unwrap());
    body += "o = v149;\n";
    (0..149).rev().for_each(|at| writeln!(body, "o = fract(o * v{at});").unwrap());
    let compiled = fragment("", &body, Target::Cypress);
    assert!(compiled.stat("spills") > 0 && compiled.stat("gprs") <= 124);
    assert!(compiled.isa().contains("MEM_SCRATCH") && compiled.isa().contains("READ_SCRATCH"));
}

#[test]
fn a_stale_interpolation_flag_costs_gradients() {
    let text = fragment_text(
        "layout(location = 2) in vec4 c;",
        "vec4 unused = interpolateAtOffset(c, a.xy); o = b;",
    );
    let pays = |faults| {
        let compiled = Compiled::with(
            vec![Source::text("test.frag", &text)],
            Target::Cypress,
            Options { faults, ..Options::default() },
        );
        compiled.isa().contains("GET_GRADIENTS_H")
    };
    assert!(!pays(Vec::new()) && pays(vec![Fault::StaleInterpFlag]));
}

#[test]
fn a_geometry_pipeline_has_a_fetch_shader_and_a_copy_shader() {
    let vertex = "#version 450\nlayout(location = 0) in vec4 p;\nvoid main() { gl_Position = p; }";
    let geometry = "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\n\
                    void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }";
    for target in CHIPS {
        let sources = vec![Source::text("test.vert", vertex), Source::text("test.geom", geometry)];
        let compiled = Compiled::with(sources, target, Options::default());
        let parts = compiled.0.targets[0]
            .executables
            .iter()
            .map(|it| (it.parts[0], &*it.stats.hardware_stage));
        let expected = [
            (Part::Fetch, "FS"),
            (Stage::Vertex.into(), "ES"),
            (Stage::Geometry.into(), "GS"),
            (Part::GsCopy, "VS"),
        ];
        assert_eq!(parts.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn what_the_chip_lacks_is_refused_by_name() {
    let compute = Compiled::new(
        "test.comp",
        "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}",
        Target::Rv770,
    );
    let gather = fragment(
        "layout(binding = 0) uniform sampler2D t;",
        "o = textureGather(t, a.xy);",
        Target::Rv770,
    );
    let fine = fragment("", "o = dFdxFine(gl_FragCoord);", Target::Rv770);
    let storing = "#version 450\nlayout(binding = 0) buffer B { int last; };\nvoid main() { last = gl_VertexIndex; }";
    let store = Compiled::new("test.vert", storing, Target::Cypress);
    for (compiled, name) in [
        (&compute, "compute shaders"),
        (&gather, "texture gathers"),
        (&fine, "fine derivatives"),
        (&store, "outside fragment and compute shaders"),
    ] {
        let refusal = &compiled.0.targets[0].diagnostics[0];
        assert!(
            refusal.severity == Severity::ChipLimit && refusal.message.contains(name),
            "{refusal}"
        );
    }
    assert!(gather.0.targets[0].diagnostics[0].span.is_some());
}

/// The emulator keeps a texel's colour in a fragment that only its FMASK names.
#[test]
fn multisampled_texels_are_found_on_every_chip() {
    let body = "o = texelFetch(picture, ivec2(gl_FragCoord.xy), int(gl_FragCoord.x) & 3);";
    let text = fragment_text("layout(binding = 0) uniform sampler2DMS picture;", body);
    let draw = |target, interpret| {
        let sources = vec![Source::text("test.frag", &text)];
        let inputs = Inputs { size: [16, 16], ..Inputs::default() };
        let request = RunRequest { sources, target, interpret, inputs, ..RunRequest::default() };
        let mut previewer = Previewer::new(&request).unwrap();
        let preview = std::iter::repeat_with(|| previewer.advance())
            .find(|preview| preview.progress >= 1.0)
            .unwrap();
        assert_eq!(preview.diagnostics, []);
        preview.picture.unwrap().rgba
    };
    let expected = draw(Target::Cypress, true);
    for target in CHIPS {
        assert_eq!(draw(target, false), expected, "{target}");
    }
}

#[test]
fn only_what_cannot_change_is_read_through_a_cache() {
    let image = |qualifier| {
        let declaration =
            format!("layout(binding = 0, rgba8) {qualifier} uniform image2D picture;");
        fragment(&declaration, "o = imageLoad(picture, ivec2(a));", Target::Cypress).isa()
    };
    assert!(image("readonly").contains(" LD "));
    for qualifier in ["coherent", "volatile"] {
        // The colour target has id 0.
        assert!(image(qualifier).contains("RAT1 NOP_RTN") && !image(qualifier).contains(" LD "));
    }

    let buffer = |qualifier| {
        let declaration = format!("layout(binding = 0) {qualifier} buffer B {{ vec4 value; }};");
        fragment(&declaration, "o = value;", Target::Cypress).isa()
    };
    assert!(buffer("readonly").contains("VTX") && !buffer("coherent").contains("VTX"));
}

#[test]
fn a_precise_multiplication_does_not_become_a_modifier() {
    let isa = |qualifier| {
        fragment("", &format!("{qualifier} vec4 t = (a + b) * 0.5; o = t;"), Target::Cypress).isa()
    };
    assert!(isa("").contains("/2") && !isa("precise").contains("/2"));
}

#[test]
fn rv770_fills_in_a_texel_buffers_missing_channels() {
    let declaration = "layout(binding = 0) uniform samplerBuffer texels;";
    let isa = |target| fragment(declaration, "o = texelFetch(texels, int(a.x));", target).isa();
    assert_eq!(
        [
            isa(Target::Rv770).matches("AND_INT").count(),
            isa(Target::Rv770).matches("OR_INT").count()
        ],
        [3, 1]
    );
    assert!(!isa(Target::Cypress).contains("AND_INT"));
}

#[test]
fn a_shader_that_writes_only_depth_still_exports_a_colour() {
    for target in CHIPS {
        let isa = Compiled::new(
            "test.frag",
            "#version 450\nvoid main() { gl_FragDepth = 0.25; }",
            target,
        )
        .isa();
        assert!(isa.contains("PIXEL 61") && isa.contains("PIXEL 0"), "{isa}");
    }
}

/// The validator refuses a buffer fetch in one of RV770's texture clauses.
#[test]
fn every_chip_finds_its_helper_lanes() {
    for target in CHIPS {
        assert!(fragment("", "o = vec4(gl_HelperInvocation);", target).isa().contains("VPM"));
    }
}

/// A helper's atomics return nothing, so it would wait here for ever. The language allows that; Mesa avoids it.
#[test]
fn helper_lanes_stay_out_of_a_loop_that_waits_for_an_atomic() {
    let text = "[require]
GLSL >= 4.30
SIZE 8 8

[vertex shader passthrough]

[fragment shader]
#version 430
layout(binding = 0, std430) coherent buffer Tickets { uint next; };
out vec4 result;
void main() {
    uint ticket = 0u;
    while (atomicCompSwap(next, ticket + 1u, ticket + 2u) != ticket + 1u)
        ticket++;
    bool right = ticket < 64u;
    result = vec4(!right, right, 0.0, 1.0);
}

[test]
ssbo 0 4
ssbo 0 subdata int 0 1
draw rect -1 -1 2 2
probe all rgba 0.0 1.0 0.0 1.0
";
    for target in [Target::Cypress, Target::Cayman] {
        let sources = vec![Source::text("test.shader_test", text)];
        assert_eq!(
            run_test(&RunRequest { sources, target, ..RunRequest::default() }),
            Outcome::Pass
        );
    }
}
