//! Bisection's verdicts where a shader magnifies rounding, and where there is little to compare.

use super::*;

/// Bodies of `float hash(vec2 p)` that turn the last bits of a float into another picture.
const HASHES: [&str; 7] = [
    "return fract(sin(dot(p, vec2(27.1, 61.7))) * 51234.7);",
    "return step(0.99, fract(cos(p.x * 3.1 + p.y * 57.3) * 9871.3));",
    "vec3 q = fract(p.xyx / 9.7); q += dot(q, q.yzx + 31.3); return fract((q.x + q.y) * q.z * 41.0);",
    "return mod(mod(p.x * 17.3, 2.9) * 8191.1 + mod(p.y / 0.37, 1.3) * 4093.3, 1.0);",
    "return float(floatBitsToUint(p.x / 7.0 + p.y * 0.3 + 11.0) * 2654435761u >> 24) / 255.0;",
    "float x = 0.1 + 0.8 * fract(p.x * 0.137 + p.y * 0.011);
     for (int i = 0; i < 30; i++) x = 3.9 * x * (1.0 - x);
     return x;",
    "return fract(pow(abs(p.x) + 2.0, 2.5) * mix(311.0, 977.0, p.y / 64.0) * 3.0);",
];

/// The cell's column is a signed quotient, which the wrong algebraic rule changes.
fn hashed(hash: &str, target: Target) -> RunRequest {
    let text = format!(
        "#version 450\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 colour;\n\
         float hash(vec2 p) {{ {hash} }}\n\
         void main() {{ colour = vec4(hash(vec2((int(gl_FragCoord.x) - 19) / 4, uv.y * 31.0 + uv.x))); }}\n"
    );
    RunRequest { target, ..request("a.frag", &text) }
}

fn why_it_cannot_tell(name: &str, text: &str) -> String {
    match bisect(&request(name, text)).unwrap().verdict {
        Verdict::CannotTell(reason) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_hash_raises_no_alarm_and_is_compared() {
    for hash in HASHES {
        for target in [Target::Gfx803, Target::Gfx1100, Target::Cypress] {
            assert_eq!(
                bisect(&hashed(hash, target)).unwrap().verdict,
                Verdict::NoFault,
                "{target}: {hash}"
            );
        }
    }
}

#[test]
fn a_change_behind_a_hash_is_laid_at_its_pass() {
    for hash in HASHES {
        let request =
            faulty(hashed(hash, Target::Gfx1030), Fault::WrongAlgebraicRule, Target::Gfx1030);
        let verdict = bisect(&request).unwrap().verdict;
        assert_eq!(
            verdict.finding().map(|it| it.pass.name.as_str()),
            Some("opt_algebraic"),
            "{hash}"
        );
    }
}

#[test]
fn a_hash_in_a_buffer_is_compared_too() {
    let text = "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer B { float values[]; };\n\
        void main() { int cell = (int(gl_LocalInvocationIndex) - 9) / 2;\n\
        values[gl_LocalInvocationIndex] = fract(sin(float(cell) * 91.7) * 43758.5); }";
    assert_eq!(bisect(&request("a.comp", text)).unwrap().verdict, Verdict::NoFault);
    let request = faulty(request("a.comp", text), Fault::WrongAlgebraicRule, Target::Gfx900);
    assert_eq!(bisect(&request).unwrap().verdict.finding().unwrap().pass.name, "opt_algebraic");
}

#[test]
fn a_small_fault_in_a_costly_picture_is_found_between_the_samples() {
    let text = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() {\nfloat x = gl_FragCoord.y;\n\
        for (int i = 0; i < 200; i++) x = 0.5 * x + 0.1;\nivec2 at = ivec2(gl_FragCoord.xy);\n\
        colour = vec4(at == ivec2(35, 35) ? float((at.x - 36) / 2 + 1) : x); }";
    let mut request = faulty(request("a.frag", text), Fault::WrongAlgebraicRule, Target::Gfx1030);
    request.inputs.size = [128, 128];
    let verdict = bisect(&request).unwrap().verdict;
    let finding = verdict.finding().unwrap();
    assert_eq!(finding.pass.name, "opt_algebraic");
    assert_eq!(finding.differences[0].pixel, Some([35, 35]));
}

#[test]
fn with_no_results_it_cannot_tell() {
    let discards = "#version 450\nlayout(location = 0) out vec4 c;\n\
        void main() { c = gl_FragCoord; if (gl_FragCoord.x > 0.0) discard; }";
    let clipped = "#version 450\nvoid main() { gl_Position = vec4(9, 9, 0, 1); }";
    let idle = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { uint n; };\n\
        void main() { if (n == 12345u) n = 1u; }";
    for (name, text) in [("a.frag", discards), ("a.vert", clipped), ("a.comp", idle)] {
        assert!(why_it_cannot_tell(name, text).contains("nothing to compare"), "{name}");
    }
}

#[test]
fn with_undefined_results_it_cannot_tell() {
    let text = "#version 450\nlayout(location = 0) out vec4 c;\n\
        void main() { float unset; if (gl_FragCoord.x < 2.0) unset = 1.0; c = vec4(vec3(unset), 1.0); }";
    assert!(why_it_cannot_tell("a.frag", text).contains("undefined values keep 94%"));
    let text = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = sqrt(-gl_FragCoord.xxyy); }";
    assert!(why_it_cannot_tell("a.frag", text).contains("NaN"));
}

#[test]
fn with_a_shader_that_never_ends_it_cannot_tell() {
    let text = "#version 450\nlayout(location = 0) out vec4 c;\n\
        void main() { c = gl_FragCoord; while (c.x > 0.0) c.y += 1.0; }";
    assert!(why_it_cannot_tell("a.frag", text).contains("limit"));
}

#[test]
fn depth_and_colours_beyond_one_are_compared() {
    let quotient = "float((int(gl_FragCoord.x) - 19) / 4)";
    for body in [
        format!("gl_FragDepth = {quotient} / 16.0 + 0.5;"),
        format!("colour = vec4({quotient} + 20.0);"),
    ] {
        let sound = request(
            "a.frag",
            &format!(
                "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() {{ {body} }}"
            ),
        );
        assert_eq!(bisect(&sound).unwrap().verdict, Verdict::NoFault, "{body}");
        let verdict =
            bisect(&faulty(sound, Fault::WrongAlgebraicRule, Target::Gfx1030)).unwrap().verdict;
        assert_eq!(
            verdict.finding().map(|finding| &finding.pass.name[..]),
            Some("opt_algebraic"),
            "{body}"
        );
    }
}
