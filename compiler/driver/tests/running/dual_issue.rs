//! Pairs for dual issue: that they form, what is said when they don't, and that they run.

use shaderscope::explore;

use super::*;

/// Chains of arithmetic that read and overwrite each other's values in every iteration.
const CHAINS: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    vec4 a = vec4(uv, uv.yx * 0.75);
    vec4 b = a.wzyx - 0.25;
    for (int i = 0; i < 40; i++) {
        vec4 c = min(a * b.yzwx + 0.125, b + a.wxyz);
        b = max(a * vec4(0.3, 0.4, 0.6, 0.7) - c.zwxy, a - b);
        a = fract(c.yxwz + b * 0.5);
    }
    colour = a;
}";

/// Two results, and what is said of them.
const CASES: [(&str, &str, &str); 6] = [
    ("p.x * 0.3", "p.y * 0.3", "is paired with"),
    ("p.x * 0.3", "p.y * 0.7", "different literals"),
    ("p.x * p.y", "p.z * 2.0", "same parity"),
    ("p.x + p.y", "p.x * p.x", "same bank"),
    ("max(p.x * 3.0, p.y)", "p.y", "dependence"),
    ("fract(p.x)", "p.y * 2.0", "v_fract_f32 has no dual form"),
];

fn wave32(skip: &[&str]) -> Options {
    let skip = skip.iter().map(|&pass| pass.to_owned()).collect();
    Options { wave: Some(32), validate: true, skip, ..Options::default() }
}

#[test]
fn pairs_change_no_pixel_and_take_fewer_issues() {
    for target in [Target::Gfx1100, Target::Gfx1201] {
        let run = |options| {
            let request = RunRequest { target, options, ..request("a.frag", CHAINS) };
            let mut previewer = Previewer::profiled(&request, Thoroughness::Sample).unwrap();
            let preview = finished(&mut previewer);
            assert_eq!(preview.diagnostics, []);
            (preview.picture.unwrap(), previewer.profile().unwrap().total.counts.issued)
        };
        let (paired_image, paired_issues) = run(wave32(&[]));
        let (single_image, single_issues) = run(wave32(&["schedule_vopd"]));
        assert!(paired_image == single_image, "{target}");
        assert!(paired_issues < single_issues, "{target}");
    }
}

/// The pass's remarks on a shader that stores two results.
fn remarks_on(first: &str, second: &str) -> String {
    let text = format!(
        "#version 450\nlayout(location = 0) out vec4 colour;\n\
         void main() {{ vec4 p = gl_FragCoord; colour.x = {first}; colour.y = {second}; }}"
    );
    let report = explore(&Request {
        sources: vec![Source::text("a.frag", text)],
        targets: vec![Target::Gfx1100],
        options: wave32(&[]),
        timeline: true,
        remarks: true,
        ..Request::default()
    });
    let steps = report.targets[0].timeline.iter().filter(|step| step.pass.name == "schedule_vopd");
    steps.flat_map(|step| &step.remarks).map(|remark| format!("{}\n", remark.message)).collect()
}

#[test]
fn remarks_name_the_obstacle() {
    for (first, second, reason) in CASES {
        let remarks = remarks_on(first, second);
        assert!(remarks.contains(reason), "{first} and {second}: {remarks}");
    }
}
