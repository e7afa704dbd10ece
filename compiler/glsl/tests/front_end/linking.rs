//! Linking of units and of stages.

use base::Stage::{Fragment, Vertex};
use base::{Api, SourceFile, SpirvModule};
use rspirv::dr::Operand;
use rspirv::spirv::Decoration;
use shaderscope_glsl::Options;

use crate::{compile, inputs, messages};

fn location(module: &SpirvModule, name: &str) -> u32 {
    let module = rspirv::dr::load_words(&module.words).unwrap();
    let id = &module.debug_names.iter().find(|it| it.operands[1] == Operand::from(name)).unwrap().operands[0];
    let decoration = module.annotations.iter().find(|it| it.operands[..2] == [id.clone(), Decoration::Location.into()]);
    decoration.unwrap().operands[2].unwrap_literal_bit32()
}

#[test]
fn varyings_match_by_name_whatever_their_order() {
    let vertex = "varying mat3 a; varying float b; void main() { a = mat3(1); b = 1.0; gl_Position = vec4(0); }";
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
    assert!(messages(&compile(&[main]).diagnostics).contains("`set()` is declared, but never defined"));
}

#[test]
fn stages_that_disagree_do_not_link() {
    let cases = [
        ("varying vec3 v;", "varying vec4 v;", "`v` is a `vec4` here, but a `vec3`"),
        ("uniform int v;", "uniform vec4 v;", "`v` is a `vec4` here, but an `int`"),
        ("varying vec4 w;", "varying vec4 v;", "`v` is not an output of the vertex shader"),
    ];
    for (vertex, fragment, expected) in cases {
        let (vertex, fragment) =
            (format!("{vertex} void main() {{}}"), format!("{fragment} void main() {{ gl_FragColor = v; }}"));
        let found = messages(&compile(&[(Vertex, &vertex), (Fragment, &fragment)]).diagnostics);
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn declarations_whose_meaning_would_differ_do_not_link() {
    let block = |member| format!("layout(std140) uniform B {{ {member} mat2 m; }};");
    let (offset, row_major, plain) = (block("layout(offset = 16)"), block("layout(row_major)"), block(""));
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
        (130, (Vertex, "out float v[]; float g = v[2];"), "in float v[2];", "a `float[2]` here, but a `float[3]`"),
        (130, (Vertex, "flat out vec4 gl_BackColor; vec4 g = gl_BackColor;"), "vec4 g = gl_Color;", "interpolation"),
    ];
    for (version, (stage, other), fragment, expected) in cases {
        let other = format!("#version {version}\n{other} {}", if stage == Vertex { "void main() {}" } else { "" });
        let fragment = format!("#version {version}\n{fragment} void main() {{}}");
        let found = messages(&compile(&[(stage, &other), (Fragment, &fragment)]).diagnostics);
        assert!(found.contains(expected) && found.is_empty() == expected.is_empty(), "{other}: {found}");
    }
}

#[test]
fn the_dialect_is_vulkan_only_where_the_text_allows() {
    let api = |declaration| compile(&[(Vertex, &format!("#version 450\n{declaration} void main() {{}}"))]).dialect.api;
    assert_eq!(api("layout(location = 0) in vec4 v;"), Api::Vulkan);
    assert_eq!(api("uniform vec4 v;"), Api::OpenGl);
    assert_eq!(api("layout(location = 0) in vecc4 v;"), Api::Vulkan);
}

#[test]
fn includes_and_defines_reach_the_shader() {
    let (mut files, units) = inputs(&[(Vertex, "#include \"lib/a.glsl\"\nvoid main() { gl_Position = f(); }")]);
    files.push(SourceFile::new("lib/a.glsl", "#pragma once\n#include \"../lib/a.glsl\"\nvec4 f() { return vec4(N); }"));
    let options = Options { defines: vec![("N".into(), "2".into())], ..Options::default() };
    assert_eq!(messages(&shaderscope_glsl::compile(&files, &units, &options).diagnostics), "");
}

#[test]
fn two_declarations_cannot_claim_one_place() {
    let cases = [
        ("layout(location = 0) in mat2 a; layout(location = 1) in vec2 b;", "location 1 is already taken"),
        ("layout(constant_id = 3) const int a = 1; layout(constant_id = 3) const int b = 2;", "3 is already taken"),
        ("layout(push_constant) uniform A { int a; }; layout(push_constant) uniform B { int b; };", "only one block"),
    ];
    let errors = |declarations| {
        messages(&compile(&[(Fragment, &format!("#version 450\n{declarations} void main() {{}}"))]).diagnostics)
    };
    for (declarations, expected) in cases {
        assert!(errors(declarations).contains(expected), "{declarations}");
    }
    assert_eq!(errors("layout(location = 0) in vec2 a; layout(location = 0, component = 2) in vec2 b;"), "");
}

#[test]
fn vulkan_stages_that_disagree_on_a_location_get_a_warning() {
    let vertex = "#version 450\nlayout(location = 0) out vec4 v; void main() {}";
    let output =
        compile(&[(Vertex, vertex), (Fragment, "#version 450\nlayout(location = 0) flat in ivec4 v; void main() {}")]);
    assert_eq!(output.modules.len(), 2);
    assert!(messages(&output.diagnostics).contains("`v` is an `ivec4`, but the stage before writes a `vec4`"));
}
