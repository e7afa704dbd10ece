//! What is refused, and in which words.

use core_pipeline::Stage;
use shaderscope_glsl::guess_stage;

use crate::{SHADERS, check, messages};

#[test]
fn each_mistake_gets_one_error_with_its_reason() {
    for case in include_str!("refused.txt").split("=== ").skip(1) {
        let (header, text) = case.split_once('\n').unwrap();
        let (stage, expected) = header.split_once(": ").unwrap();
        let found = messages(&check(stage.parse().unwrap(), text));
        assert!(found.contains(expected) && found.lines().count() == 1, "{case}gave: {found}");
    }
}

#[test]
fn several_errors_come_at_once_each_on_its_own_text() {
    let text = "void main() {\n  float a = one;\n  int b = ) 2;\n  a = float(b) + two;\n}";
    let blamed: Vec<&str> =
        check(Stage::Vertex, text).iter().map(|it| &text[it.span.unwrap().range()]).collect();
    assert_eq!(blamed, ["one", ")", "two"]);
}

#[test]
fn constant_expressions_have_their_values() {
    let truths = [
        "-7 / 2 == -3 && 0xffffffff == -1 && 1u << 31 >> 30 == 2u",
        "inverse(mat2(1, 2, 3, 4)) * vec2(1, 2) == vec2(1, 0)",
        "mat3(mat2(5))[2] == vec3(0, 0, 1) && transpose(mat2x3(1, 2, 3, 4, 5, 6))[1] == vec2(2, 5)",
        "packUnorm4x8(vec4(1, 0, 2, 0.5)) == 0x80ff00ffu && unpackHalf2x16(0x3c00u).x == 1",
        "bitfieldExtract(0xf0, 4, 4) == -1 && findMSB(-2) == 0 && mod(-1.0, 3.0) == 2",
        "int[](3, 4)[1] == ivec3(2.9, true, 4).z && smoothstep(0, 2, vec2(1)).y == 0.5",
        "SQUARE(SQUARE(1 + 1)) == 16 && __LINE__ == 3",
    ];
    for truth in truths {
        let errors = |test| {
            check(
                Stage::Vertex,
                &format!("#version 450\n#define SQUARE(x) ((x) * (x))\nint a[int({test})];"),
            )
            .len()
        };
        assert_eq!((errors(truth.to_owned()), errors(format!("!({truth})"))), (0, 1), "{truth}");
    }
}

#[test]
fn a_stage_is_guessed_only_when_the_text_shows_it() {
    for (stage, text) in SHADERS {
        assert_eq!(guess_stage(text), Some(stage));
    }
    assert_eq!(guess_stage("float twice(float x) { return x + x; }"), None);
}
