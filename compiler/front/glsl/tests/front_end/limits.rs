//! Hostile and half-typed input gets a diagnostic, and large honest input gets a module.

use core_pipeline::Stage;
use shaderscope_glsl::limits::{MAX_NESTING, MAX_TOKENS, MAX_UNITS};

use crate::{SHADERS, compile, messages};

fn in_main(body: &str) -> String {
    format!(
        "#version 130\nuniform float u;\nvoid main() {{ float x = u;
        {body} gl_Position = vec4(x); }}"
    )
}

/// On the test's own thread, with its 2 MB of stack.
fn errors(text: String) -> String {
    messages(&compile(&[(Stage::Vertex, &text)]).diagnostics)
}

fn nestings(depth: usize) -> [String; 10] {
    let around = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    [
        format!("x = {};", around("(", "u", ")")),
        format!("x = {};", around("sin(", "u", ")")),
        format!("x = {};", around("u > x ? ", "u", " : x++")),
        around("if (u > x) {", "x++;", "}"),
        around("for (; u > x;) {", "x++;", "}"),
        around("switch (int(x)) { default: ", "x++;", "}"),
        around("x = ", "u;", ""),
        format!("x = {};", around("vec2(", "u", ")") + ".x"),
        format!("x = {};", around("- ", "u", "")),
        format!("int a[1]; x = a{};", around("[a", "[0]", "]")),
    ]
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    for (within, beyond) in nestings(MAX_NESTING - 8).iter().zip(nestings(10_000)) {
        assert_eq!(errors(in_main(within)), "");
        assert!(errors(in_main(&beyond)).contains("nests deeper than the limit"));
    }
}

#[test]
fn long_chains_are_not_nesting() {
    assert_eq!(errors(in_main(&format!("x = u{};", " + u".repeat(20_000)))), "");
    assert_eq!(errors(in_main(&format!("{} x = 0.0;", "if (u > x) x++; else ".repeat(2_000)))), "");
    assert_eq!(errors(in_main(&format!("x = {} u;", "u > x ? x++ : ".repeat(2_000)))), "");
}

#[test]
fn explosions_are_refused() {
    let levels = |line: fn(usize) -> String| (1..40).map(line).collect::<String>();
    let cases = [
        format!("#define M0 x\n{}M39", levels(|n| format!("#define M{n} M{0} M{0}\n", n - 1))),
        format!("#define F(x) x\n{}{}", "F(".repeat(500), ")".repeat(500)),
        format!(
            "struct S0 {{ int a; }};{}",
            levels(|n| format!("struct S{n} {{ S{} a, b; }};", n - 1))
        ),
        "#include \"0.vert\"".to_owned(),
        "float a[2000000000];".to_owned(),
        // Each pair of brackets is within the limit, but its suffixes push all inside it further
        // down.
        in_main(&format!(
            "x = {}u{};",
            "(".repeat(100),
            format!("){}", "[0]".repeat(100)).repeat(100)
        )),
        format!("float {};", "a".repeat(2000)),
        ";".repeat(MAX_TOKENS + 1),
    ];
    for text in cases {
        assert!(errors(text.clone()).contains("the limit of"), "{text:.200}");
    }
}

/// The items for each number below `count`, in a row.
fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_limit_is_reached_without_error_and_named_once_passed() {
    type Shader = fn(usize) -> String;
    let cases: [(usize, Shader); 13] = [
        (1024, |n| format!("float {};", "a".repeat(n))),
        (64, |n| format!("#define F(x) x\nint a = {}1{};", "F(".repeat(n), ")".repeat(n))),
        (192, |n| format!("int a = {}1{};", "(".repeat(n), ")".repeat(n))),
        (32, |n| format!("int a{};", "[1]".repeat(n))),
        (1 << 26, |n| format!("layout(binding = 0) buffer B {{ float a[{n}]; }};")),
        (65_000, |n| format!("float a[{n}], b[{n}]; void f() {{ a = b; }}")),
        (16_384, |n| format!("struct S {{ int {}; }};", each(n, ", ", |i| format!("m{i}")))),
        (255, |n| format!("void f({}) {{}}", each(n, ", ", |i| format!("int p{i}")))),
        (256, |n| format!("#define F({}) 1\n", each(n, ", ", |i| format!("p{i}")))),
        (256, |n| each(n, "", |i| format!("void f(int a[{}]) {{}}", i + 1))),
        (16_000, |n| {
            format!(
                "void f(int a) {{ switch (a) {{ {} break; }} }}",
                each(n, "", |i| format!("case {i}:"))
            )
        }),
        (128, |n| format!("layout(location = 0) out vec4 a[{n}];")),
        (32, |n| format!("layout(location = 0) in vec4 a[{n}];")),
    ];
    for (limit, shader) in cases {
        let errors = |size| errors(format!("#version 450\n{}\nvoid main() {{}}", shader(size)));
        assert_eq!(errors(limit), "", "{}", shader(2));
        assert!(
            errors(limit + 1).contains(&format!("the limit of {limit}")),
            "{}: {}",
            shader(2),
            errors(limit + 1)
        );
    }
    let set = |set| {
        errors(format!(
            "#version 450\nlayout(set = {set}, binding = 0) uniform sampler s; void main() {{}}"
        ))
    };
    assert_eq!([set(31), set(32)], ["", "`set` must be from 0 to 31, not 32; "]);
}

#[test]
fn the_units_of_a_pipeline_share_their_limits() {
    let errors = |text, count| messages(&compile(&vec![(Stage::Vertex, text); count]).diagnostics);
    assert!(errors("", MAX_UNITS + 1).contains("the limit of 256 GLSL units"));
    let megabyte = format!("//{}", "-".repeat(1 << 20));
    assert!(errors(&megabyte, 4).contains("the limit of 4 MiB"));
}

#[test]
fn every_prefix_gives_a_module_or_an_error() {
    for (stage, text) in SHADERS {
        for (end, _) in text.char_indices().filter(|(_, next)| !next.is_alphabetic()) {
            let output = compile(&[(stage, &text[..end])]);
            assert_eq!(
                output.modules.is_empty(),
                output.diagnostics.iter().any(|it| it.is_error()),
                "{}",
                &text[..end]
            );
        }
    }
}
