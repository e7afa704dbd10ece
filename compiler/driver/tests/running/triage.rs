//! Bisection and reduction.

use super::*;

#[test]
fn rounding_and_undefined_values_raise_no_alarm() {
    let noise = "vec2 p = gl_FragCoord.xy / 7.0; float unset; if (p.x > 1.0) unset = 0.5;
        gl_FragColor = vec4(fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5), unset, floor(p.y * 14.0) / 32.0, 7 / n);";
    for target in [Target::Gfx1100, Target::Rv770] {
        let bisection = bisect(&RunRequest {
            interpret: false,
            target,
            ..fragment_test(noise, "draw rect -1 -1 2 2")
        })
        .unwrap();
        assert_eq!(bisection.verdict, Verdict::NoFault);
        assert!(bisection.runs > 10 && bisection.notes[0].contains("undefined"));
    }
}

#[test]
fn a_colour_channel_that_is_never_written_raises_no_alarm() {
    let commands = "clear color 0.5 0.5 0.5 0.5\nclear\ndraw rect -1 -1 2 2";
    assert_eq!(
        bisect(&fragment_test("gl_FragColor.rgb = vec3(n);", commands)).unwrap().verdict,
        Verdict::NoFault
    );
}

#[test]
fn a_lookup_after_a_discard_raises_no_alarm_and_is_named() {
    let text = "#version 450\nlayout(binding = 0) uniform sampler2D image;\nlayout(location = 0) in vec2 uv;\n\
        layout(location = 0) out vec4 c;\nvoid main() { c = texture(image, uv); if (int(gl_FragCoord.x) == 9) discard;\n\
        c *= texture(image, uv * 9.0 + c.xy); }";
    let Bisection { verdict, notes, .. } = bisect(&request("a.frag", text)).unwrap();
    assert_eq!(verdict, Verdict::NoFault);
    assert!(
        notes[0].contains("line 6") && !notes[0].contains("100%") && !notes[0].contains(" 0%"),
        "{notes:?}"
    );
}

#[test]
fn a_sampled_picture_is_the_same_whether_it_is_filled_or_shaded() {
    // Until the branch is folded away, the shader seems to depend on its pixel.
    let body = "gl_FragColor = vec4(1.0); if (false) gl_FragColor = gl_FragCoord;";
    let mut request = fragment_test(body, &"draw rect -1 -1 2 2\n".repeat(40));
    let Content::Text(text) = &mut request.sources[0].content else {
        panic!("the source is no text")
    };
    *text = text.replace("SIZE 16 16", "SIZE 128 128");
    assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault);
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
    let reduction =
        std::iter::repeat_with(|| reducer.advance()).find(|reduction| reduction.done).unwrap();
    let Content::Text(text) = reduction.sources[0].content.clone() else {
        panic!("the source is no text")
    };
    (reduction, text)
}

/// Verifying is quiet without the fault and blames `pass` with it, and reducing leaves at most 20 lines.
fn is_triaged(clean: RunRequest, fault: Fault, target: Target, pass: &str) -> Finding {
    let request = faulty(clean, fault, target);
    let without = RunRequest {
        options: Options { faults: Vec::new(), ..request.options.clone() },
        ..request.clone()
    };
    assert_eq!(bisect(&without).unwrap().verdict, Verdict::NoFault);
    let finding = bisect(&request).unwrap().verdict.finding().unwrap().clone();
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
    let shader =
        long_fragment_shader("if (sum > 0.1) {\nsum += texture(image, vec2(sum * 2.0)).x;\n}");
    assert_eq!(
        is_triaged(shader, Fault::StaleBlockIds, Target::Cypress, "schedule_clauses").symptom,
        Symptom::Invalid
    );
}

#[test]
fn a_missing_export_end_is_found() {
    let finding = is_triaged(
        long_fragment_shader(""),
        Fault::NoExportEnd,
        Target::Gfx900,
        "instruction_selection",
    );
    assert!(finding.message.contains("on the chip"), "{}", finding.message);
}

#[test]
fn a_misplaced_epilog_jump_is_found() {
    is_triaged(
        long_tessellation_test(),
        Fault::TcsEpilogAfterEndif,
        Target::Gfx1030,
        "instruction_selection",
    );
}

#[test]
fn errors_and_patterns_can_be_kept() {
    let (_, text) =
        reduced(long_fragment_shader("sum += missing * 2.0;"), Predicate::Error(String::new()));
    assert!(text.contains("missing") && text.lines().count() <= 6, "{text}");
    let pattern = || Predicate::Pattern(IrKind::Nir, "fsqrt".to_owned());
    let (reduction, text) = reduced(long_fragment_shader("sum = sqrt(sum);"), pattern());
    assert!(text.contains("sqrt") && reduction.lines <= 10, "{text}");
    assert!(Reducer::new(request("a.frag", GRADIENT), pattern()).is_err());
}

#[test]
fn inputs_and_outputs_of_16_bits_raise_no_alarm() {
    let head = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    let vertex = "layout(location = 0) in vec2 position; layout(location = 1) in f16vec3 colour;
        layout(location = 0) out f16vec3 tint; layout(location = 1) flat out int16_t steps;
        void main() { gl_Position = vec4(position, 0, 1); tint = colour * 0.5hf; steps = -3s; }";
    let fragment =
        "layout(location = 0) in f16vec3 tint; layout(location = 1) flat in int16_t steps;
        layout(location = 0) out f16vec4 colour; layout(location = 1) out int16_t count;
        void main() { colour = f16vec4(tint + float16_t(steps) * -0.125hf, 1); count = steps; }";
    let sources = [("a.vert", vertex), ("a.frag", fragment)]
        .map(|(name, text)| Source::text(name, format!("{head}{text}")));
    for target in [Target::Gfx900, Target::Gfx1201] {
        let request = RunRequest { sources: sources.to_vec(), target, ..request("a.frag", "") };
        assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault, "{target}");
    }
}

#[test]
fn a_lone_fragment_shader_reads_each_vertex_on_a_chip_that_compares_positions() {
    let text = "#version 460\n#extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 0) pervertexEXT in vec4 corners[]; layout(location = 0) out vec4 colour;
        void main() { colour = corners[1]; }";
    let request = RunRequest { target: Target::Gfx900, ..request("a.frag", text) };
    assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault);
}
