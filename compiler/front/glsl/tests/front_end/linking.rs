//! Linking of units and of stages.

use core_pipeline::Api;
use core_pipeline::Stage::{self, Fragment, Geometry, Vertex};
use core_source::{SourceFile, SpirvModule};
use rspirv::dr::Operand;
use rspirv::spirv::Decoration;
use shaderscope_glsl::Options;

use crate::{compile, inputs, messages};

fn location(module: &SpirvModule, name: &str) -> u32 {
    let module = rspirv::dr::load_words(&module.words).unwrap();
    let id = &module
        .debug_names
        .iter()
        .find(|it| it.operands[1] == Operand::from(name))
        .unwrap()
        .operands[0];
    let decoration = module
        .annotations
        .iter()
        .find(|it| it.operands[..2] == [id.clone(), Decoration::Location.into()]);
    decoration.unwrap().operands[2].unwrap_literal_bit32()
}

#[test]
fn varyings_match_by_name_whatever_their_order() {
    let vertex = "varying mat3 a; varying float b; void main() { a = mat3(1); b = 1.0;
        gl_Position = vec4(0); }";
    let fragment = "varying float b; varying mat3 a; void main() { gl_FragColor = vec4(a[0], b); }";
    let locations: Vec<_> = compile(&[(Vertex, vertex), (Fragment, fragment)])
        .modules
        .iter()
        .map(|it| [location(it, "a"), location(it, "b")])
        .collect();
    assert_eq!(locations, [[0, 3], [0, 3]]);
}

#[test]
fn units_of_one_stage_share_functions_and_globals() {
    let main = (Vertex, "float g; void set(); void main() { set(); gl_Position = vec4(g); }");
    assert_eq!(compile(&[main, (Vertex, "float g; void set() { g = 1.0; }")]).modules.len(), 1);
    assert!(
        messages(&compile(&[main]).diagnostics).contains("`set()` is declared, but never defined")
    );
}

#[test]
fn stages_that_disagree_do_not_link() {
    let cases = [
        ("varying vec3 v;", "varying vec4 v;", "`v` is a `vec4` here, but a `vec3`"),
        ("uniform int v;", "uniform vec4 v;", "`v` is a `vec4` here, but an `int`"),
        ("varying vec4 w;", "varying vec4 v;", "`v` is not an output of the vertex shader"),
    ];
    for (vertex, fragment, expected) in cases {
        let vertex = format!("{vertex} void main() {{}}");
        let fragment = format!("{fragment} void main() {{ gl_FragColor = v; }}");
        let found = messages(&compile(&[(Vertex, &vertex), (Fragment, &fragment)]).diagnostics);
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn declarations_whose_meaning_would_differ_do_not_link() {
    let block = |member| format!("layout(std140) uniform B {{ {member} mat2 m; }};");
    let offset = block("layout(offset = 16)");
    let row_major = block("layout(row_major)");
    let plain = block("");
    let cases = [
        (440, (Vertex, &offset[..]), &plain[..], "`m` has another layout"),
        (330, (Vertex, &row_major), &plain, "`m` has another layout"),
        (330, (Fragment, "float g = 1.0;"), "float g = 2.0;", "`g` has another initialiser"),
        (330, (Fragment, "float g = 1.0;"), "float g = 1.0;", ""),
        (330, (Vertex, "out B { float a[2], b; };"), "in B { float a[], b; };", ""),
        (
            330,
            (Fragment, "layout(origin_upper_left) in vec4 gl_FragCoord;"),
            "vec4 g = gl_FragCoord;",
            "another layout",
        ),
        (
            130,
            (Vertex, "out float v[]; float g = v[2];"),
            "in float v[2];",
            "a `float[2]` here, but a `float[3]`",
        ),
        (
            130,
            (Vertex, "flat out vec4 gl_BackColor; vec4 g = gl_BackColor;"),
            "vec4 g = gl_Color;",
            "interpolation",
        ),
    ];
    for (version, (stage, other), fragment, expected) in cases {
        let other = format!(
            "#version {version}\n{other} {}",
            if stage == Vertex { "void main() {}" } else { "" }
        );
        let fragment = format!("#version {version}\n{fragment} void main() {{}}");
        let found = messages(&compile(&[(stage, &other), (Fragment, &fragment)]).diagnostics);
        assert!(
            found.contains(expected) && found.is_empty() == expected.is_empty(),
            "{other}: {found}"
        );
    }
}

#[test]
fn the_dialect_is_vulkan_only_where_the_text_allows() {
    let api = |declaration| {
        compile(&[(Vertex, &format!("#version 450\n{declaration} void main() {{}}"))]).dialect.api
    };
    assert_eq!(api("layout(location = 0) in vec4 v;"), Api::Vulkan);
    assert_eq!(api("uniform vec4 v;"), Api::OpenGl);
    assert_eq!(api("layout(location = 0) in vecc4 v;"), Api::Vulkan);
}

#[test]
fn includes_and_defines_reach_the_shader() {
    let (mut files, units) =
        inputs(&[(Vertex, "#include \"lib/a.glsl\"\nvoid main() { gl_Position = f(); }")]);
    files.push(SourceFile::new(
        "lib/a.glsl",
        "#pragma once\n#include \"../lib/a.glsl\"\nvec4 f() { return vec4(N); }",
    ));
    let options = Options { defines: vec![("N".into(), "2".into())], ..Options::default() };
    assert_eq!(messages(&shaderscope_glsl::compile(&files, &units, &options).diagnostics), "");
}

#[test]
fn two_declarations_cannot_claim_one_place() {
    let cases = [
        (
            "layout(location = 0) in mat2 a; layout(location = 1) in vec2 b;",
            "location 1 is already taken",
        ),
        (
            "layout(constant_id = 3) const int a = 1; layout(constant_id = 3) const int b = 2;",
            "3 is already taken",
        ),
        (
            "layout(push_constant) uniform A { int a; };
            layout(push_constant) uniform B { int b; };",
            "only one block",
        ),
    ];
    let errors = |declarations| {
        messages(
            &compile(&[(Fragment, &format!("#version 450\n{declarations} void main() {{}}"))])
                .diagnostics,
        )
    };
    for (declarations, expected) in cases {
        assert!(errors(declarations).contains(expected), "{declarations}");
    }
    assert_eq!(
        errors("layout(location = 0) in vec2 a; layout(location = 0, component = 2) in vec2 b;"),
        ""
    );
}

#[test]
fn vulkan_stages_that_disagree_on_a_location_get_a_warning() {
    let vertex = "#version 450\nlayout(location = 0) out vec4 v; void main() {}";
    let output = compile(&[
        (Vertex, vertex),
        (Fragment, "#version 450\nlayout(location = 0) flat in ivec4 v; void main() {}"),
    ]);
    assert_eq!(output.modules.len(), 2);
    assert!(
        messages(&output.diagnostics)
            .contains("`v` is an `ivec4`, but the stage before writes a `vec4`")
    );
}

/// The diagnostics for the stages of one `.shader_test`, all in this version.
fn link_test(version: &str, sources: &[(Stage, &str)]) -> String {
    let texts: Vec<_> =
        sources.iter().map(|(_, text)| format!("#version {version}\n{text}")).collect();
    let sources: Vec<_> =
        sources.iter().zip(&texts).map(|(source, text)| (source.0, &text[..])).collect();
    let (files, units) = inputs(&sources);
    messages(
        &shaderscope_glsl::compile(
            &files,
            &units,
            &Options { shader_test: true, ..Options::default() },
        )
        .diagnostics,
    )
}

#[test]
fn what_two_stages_must_agree_on_depends_on_the_version() {
    // The declarations of each stage, a version that refuses them with these words, and one that
    // links them.
    let cases = [
        ("invariant out float v;", "in float v;", "410", "agree on `invariant`", "420"),
        ("flat out float v;", "in float v;", "430", "agree on the interpolation", "440"),
        (
            "out B { float v; };",
            "in B { noperspective float v; };",
            "150",
            "agree on the interpolation",
            "440",
        ),
        ("sample out float v;", "in float v;", "400", "agree on `sample`", "430"),
        ("uniform float v;", "uniform lowp float v;", "300 es", "another precision", "330"),
    ];
    for (output, input, refusing, expected, linking) in cases {
        let write = if output.contains("out") { "v = 1.0;" } else { "" };
        let vertex = format!("{output} void main() {{ {write} gl_Position = vec4(v); }}");
        let fragment =
            format!("precision highp float; {input} out vec4 c; void main() {{ c = vec4(v); }}");
        let stages = [(Vertex, &vertex[..]), (Fragment, &fragment[..])];
        assert!(link_test(refusing, &stages).contains(expected), "{output}");
        assert_eq!(link_test(linking, &stages), "", "{output}");
    }
}

#[test]
fn an_unwritten_varying_is_an_error_only_where_it_is_needed() {
    let link = |version, body: &str| {
        let fragment =
            format!("varying vec4 v; vec4 idle() {{ return v; }} void main() {{ {body} }}");
        link_test(
            version,
            &[
                (Vertex, "varying vec4 v; void main() { gl_Position = gl_Vertex; }"),
                (Fragment, &fragment),
            ],
        )
    };
    assert_eq!(
        link("120", "vec4 a = v, b = a; gl_FragColor = b;"),
        "the vertex shader never writes `v`; "
    );
    assert!(link("130", "gl_FragColor = v;").contains("its value is undefined"));
    assert_eq!(link("120", "vec4 unused = v; if (false) gl_FragColor = v;"), "");
}

#[test]
fn only_a_call_that_can_run_needs_a_definition() {
    let link = |body: &str| {
        link_test(
            "150",
            &[(Fragment, &format!("uniform bool u; bool f(); void main() {{ {body} }}"))],
        )
    };
    for dead in [
        "if (false) f();",
        "if (u && false) f();",
        "bool b = true || f();",
        "while (false) f();",
        "return; f();",
    ] {
        assert_eq!(link(dead), "", "{dead}");
    }
    for live in
        ["if (u) f();", "if (false) {} else f();", "bool b = u || f();", "do f(); while (false);"]
    {
        assert!(link(live).contains("never defined"), "{live}");
    }
}

#[test]
fn a_program_must_be_whole_and_consistent() {
    let geometry = "layout(points) in; layout(line_strip, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position;";
    let passes_on = format!("{geometry} }}");
    let other_stream = format!("{geometry} EmitStreamVertex(1); }}");
    let vertex = "void main() { gl_Position = vec4(0); }";
    let redeclared = format!("out gl_PerVertex {{ vec4 gl_Position; }}; {vertex}");
    let mixed = "layout(location = 0) out float a;
        layout(location = 0, component = 1) out int b; void main() {}";
    let counters = "layout(binding = 0) uniform atomic_uint a[2];
        layout(binding = 0, offset = 4) uniform atomic_uint b; void main() {}";
    type Bodies<'a> = &'a [(Stage, &'a str)];
    let cases: [(&str, Bodies, &str); 8] = [
        ("130", &[(Vertex, "void main() {}")], "must write `gl_Position`"),
        ("150", &[(Geometry, &passes_on)], "must be linked with a vertex shader"),
        (
            "150",
            &[(Vertex, &redeclared), (Geometry, &passes_on)],
            "`gl_PerVertex` must be redeclared",
        ),
        ("400", &[(Vertex, vertex), (Geometry, &other_stream)], "need `layout(points) out;`"),
        ("440", &[(Fragment, mixed)], "one scalar type"),
        ("440", &[(Fragment, counters)], "overlaps another"),
        (
            "150",
            &[(Vertex, "const int N = 1; void main() {}"), (Vertex, "const int N = 2;")],
            "another value",
        ),
        (
            "130",
            &[(
                Vertex,
                "void main() { gl_Position = gl_ClipVertex = vec4(0); gl_ClipDistance[0] = 1.0; }",
            )],
            "both",
        ),
    ];
    for (version, stages, expected) in cases {
        assert!(link_test(version, stages).contains(expected), "{expected}");
    }
}

#[test]
fn captured_outputs_must_fit_their_buffer() {
    let cases = [
        (
            "layout(xfb_offset = 0) out vec3 a; layout(xfb_offset = 8) out float b;",
            "overlaps another",
        ),
        ("layout(xfb_offset = 4, xfb_stride = 16) out vec4 a;", "take 20 bytes"),
        (
            "layout(xfb_stride = 16) out; layout(xfb_offset = 0, xfb_stride = 32) out vec4 a;",
            "contradicts",
        ),
    ];
    for (declarations, expected) in cases {
        assert!(
            link_test("440", &[(Vertex, &format!("{declarations} void main() {{}}"))])
                .contains(expected)
        );
    }
}
