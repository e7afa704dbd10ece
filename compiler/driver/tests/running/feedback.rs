//! Transform feedback. `tests/shaders/feedback` has the cases that every chip runs.

use super::*;

/// A test that captures two points, and draws nothing.
fn capturing(vertex_shader: &str, probes: &str, target: Target) -> RunRequest {
    let text = format!(
        "[require]\nGLSL >= 4.50\n[vertex shader]\n#version 450\n{vertex_shader}\n[test]\n\
         xfb buffer object 0 64\nxfb draw arrays GL_POINTS 0 2\n{probes}\n"
    );
    RunRequest { target, ..request("a.shader_test", &text) }
}

#[test]
fn arrays_of_16_bit_numbers_are_captured_without_gaps() {
    let shader = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        struct Inner { uint16_t words[2]; };
        layout(location = 0, xfb_offset = 0) out f16vec2 halves[2];
        layout(location = 2, xfb_offset = 8) out Inner inner;
        void main() {
            halves[gl_VertexID] = unpackFloat2x16(floatBitsToUint(1.1));
            halves[1 - gl_VertexID] = unpackFloat2x16(floatBitsToUint(2.2));
            u16vec2 parts = unpackUint2x16(floatBitsToUint(3.3));
            inner.words = uint16_t[](parts.x, parts.y);
        }";
    let mut probes = String::new();
    for (index, value) in [1.1, 2.2, 3.3, 2.2, 1.1, 3.3].into_iter().enumerate() {
        probes += &format!("probe xfb buffer float 0 {index} {value}\n");
    }
    for target in [Target::Gfx900, Target::Gfx1100] {
        for interpret in [false, true] {
            let request = RunRequest { interpret, ..capturing(shader, &probes, target) };
            assert_eq!(run_test(&request), Outcome::Pass, "{target}");
        }
    }
}

#[test]
fn bisection_judges_what_is_captured() {
    let shader = "layout(xfb_offset = 0) out float quotient;
        void main() { quotient = float((gl_VertexID - 41) / 8); }";
    let request = capturing(shader, "", Target::Gfx1100);
    assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault);
    let request = faulty(request, Fault::WrongAlgebraicRule, Target::Gfx1100);
    let verdict = format!("{:?}", bisect(&request).unwrap().verdict);
    assert!(verdict.contains("opt_algebraic"), "{verdict}");
}

#[test]
fn bisection_blames_no_pass_for_a_capture_that_it_cannot_know() {
    let unwritten = "layout(xfb_offset = 0) out float x;
        void main() { if (gl_VertexID == 1) x = 3.0; }";
    // The output that holds its bits is not there before `assign_layout`.
    let narrow = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(xfb_offset = 0) out f16vec2 x;
        void main() { x = f16vec2(1, 2); }";
    for shader in [unwritten, narrow] {
        let verdict = bisect(&capturing(shader, "", Target::Gfx1100)).unwrap().verdict;
        assert!(!matches!(verdict, Verdict::Fault(_)), "{shader}: {verdict:?}");
    }
}
