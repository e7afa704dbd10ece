//! Hostile and half-typed input gets a diagnostic, and large honest input gets a module.

use base::Stage;
use shaderscope_glsl::limits::MAX_NESTING;

use crate::{SHADERS, compile, messages};

fn in_main(body: &str) -> String {
    format!("#version 130\nuniform float u;\nvoid main() {{ float x = u; {body} gl_Position = vec4(x); }}")
}

/// Unoptimised frames are several times the size of those in a release.
fn errors(text: String) -> String {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || messages(&compile(&[(Stage::Vertex, &text)]).diagnostics)).unwrap().join().unwrap()
}

fn nestings(depth: usize) -> [String; 5] {
    let around = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(depth), close.repeat(depth));
    [
        format!("x = {};", around("(", "u", ")")),
        format!("x = {};", around("sin(", "u", ")")),
        format!("x = {};", around("u > x ? x++ : ", "u", "")),
        around("if (u > x) {", "x++;", "}"),
        around("while (u > x) {", "x++;", "}"),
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
}

#[test]
fn explosions_are_refused() {
    let levels = |line: fn(usize) -> String| (1..40).map(line).collect::<String>();
    let cases = [
        format!("#define M0 x\n{}M39", levels(|n| format!("#define M{n} M{0} M{0}\n", n - 1))),
        format!("#define F(x) x\n{}{}", "F(".repeat(500), ")".repeat(500)),
        format!("struct S0 {{ int a; }};{}", levels(|n| format!("struct S{n} {{ S{} a, b; }};", n - 1))),
        "#include \"0.vert\"".to_owned(),
        "float a[2000000000];".to_owned(),
    ];
    for text in cases {
        assert!(errors(text.clone()).contains("the limit of"), "{text}");
    }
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
