//! Sources past the compiler's limits.

use shaderscope::Source;

use crate::Case;

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn nested(depth: usize, open: &str, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn glsl(globals: &str, body: &str) -> Source {
    let head =
        "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 colour;";
    let main = format!(
        "void main() {{ float x = v.x, y = v.y; int k = int(v.z); {body} colour = vec4(x); }}"
    );
    Source::text("a.frag", format!("{head}\n{globals}\n{main}"))
}

/// Each function does `body`, with `f` standing for the one before.
fn calls(depth: usize, body: &str) -> Source {
    let function =
        |n| format!("float f{}(float a) {{ {} }}\n", n + 1, body.replace("f(", &format!("f{n}(")));
    glsl(
        &format!("float f0(float a) {{ return a * v.x; }}\n{}", each(depth, function)),
        &format!("x = f{depth}(x);"),
    )
}

fn spirv(id_bound: u32, nops: usize) -> Source {
    const MAGIC: u32 = 0x0723_0203;
    const VERSION_1_0: u32 = 0x1_0000;
    const OP_NOP: u32 = 1 << 16;
    let header = [MAGIC, VERSION_1_0, 0, id_bound, 0];
    let words = header.into_iter().chain(std::iter::repeat_n(OP_NOP, nops));
    Source::binary("a.spv", words.flat_map(u32::to_le_bytes).collect())
}

fn nir(declarations: &str, body: &str) -> Source {
    let head = "shader: MESA_SHADER_VERTEX\ndecl_function main () (entrypoint)";
    Source::text("a.nir", format!("{head}\n{declarations}\nimpl main {{\n{body}}}\n"))
}

fn wgsl(body: &str) -> Source {
    let head = "@fragment fn main(@location(0) u: f32) -> @location(0) vec4f";
    Source::text("a.wgsl", format!("{head} {{ var x = u; {body} return vec4f(x); }}"))
}

const HALVES: &str = "\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

pub fn all() -> Vec<Case<Source>> {
    let macros =
        format!("#define M0 x +\n{}", each(40, |n| format!("#define M{} M{n} M{n}\n", n + 1)));
    let structures = format!(
        "struct S0 {{ int a; }};{}",
        each(40, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1))
    );
    let copies = format!(
        "float a[60000], b[60000]; a[k] = x; {} x = a[k + 1];",
        "b = a; a = b;".repeat(500)
    );
    let exits = format!(
        "{} while (x < y) {{ {} }} {}",
        each(2000, |n| format!("float16_t t{n} = float16_t(x);")),
        each(2000, |n| format!("t{n} += float16_t(y); if (t{n} > x) break;")),
        each(2000, |n| format!("x *= t{n};")),
    );
    let kernels = each(1900, |n| format!("@compute @workgroup_size(q) fn k{n}() {{}}\n"));
    vec![
        ("file of 64 MiB", "limit of 8 MiB", Source::text("a.frag", " ".repeat(64 << 20))),
        ("GLSL of 7 MiB", "limit of 4 MiB", glsl("", &"x += y;".repeat(1 << 20))),
        ("GLSL tokens", "tokens", glsl("", &"x += y;".repeat(300_000))),
        ("one long token", "one token", glsl(&format!("float {};", "a".repeat(1 << 20)), "")),
        ("include of itself", "`#include` nests", Source::text("a.frag", "#include \"a.frag\"\n")),
        ("macros that double", "macros expand", glsl(&macros, "x = M40 y;")),
        ("nested macro calls", "limit", glsl("#define F(a) a", &nested(5000, "F(", "", ")"))),
        (
            "nested brackets",
            "nests deeper",
            glsl("", &format!("x = {};", nested(100_000, "(", "y", ")"))),
        ),
        ("nested blocks", "nests deeper", glsl("", &nested(100_000, "{", "", "}"))),
        (
            "nested branches",
            "control flow",
            glsl("", &nested(130, "if (x > y) { x = sin(x);", "", "}")),
        ),
        ("structures that double", "members", glsl(&structures, "")),
        (
            "labels",
            "more labels",
            glsl("", &format!("switch (k) {{ {} }}", each(20_000, |n| format!("case {n}: x++;")))),
        ),
        ("array type", "scalars", glsl("float a[2000000000];", "")),
        ("local array", "local arrays", glsl("", "float a[1000000]; a[k] = x; x = a[k + 1];")),
        ("copies of an array", "1000000 instructions", glsl("", &copies)),
        ("calls that double", "1000000 instructions", calls(40, "return f(f(a));")),
        ("depth of calls", "64", calls(5000, "return f(a) + 1.0;")),
        ("exits times variables", "branches hand on", glsl(HALVES, &exits)),
        ("SPIR-V id bound", "id bound", spirv(u32::MAX, 0)),
        ("SPIR-V instructions", "instructions", spirv(1, 2_000_000)),
        ("SPIR-V text", "instructions", Source::text("a.spvasm", "OpNop\n".repeat(1_000_000))),
        ("NIR nesting", "nested deeper", nir("", &nested(100_000, "loop {\n", "", "break\n}\n"))),
        ("NIR type", "a type", nir("decl_var function_temp vec4[65536][65536] a", "")),
        ("WGSL chain", "levels", wgsl(&format!("x = u{};", " + u".repeat(50_000)))),
        (
            "WGSL entry points",
            "entry points",
            Source::text("a.wgsl", format!("override q = 1u;\n{kernels}")),
        ),
        ("WGSL tokens", "tokens", wgsl(&"x += u;".repeat(100_000))),
    ]
}
