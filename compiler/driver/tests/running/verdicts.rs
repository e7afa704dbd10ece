//! What `run_test` says of a test.

use super::*;

#[test]
fn a_failure_names_its_line_and_its_pixel() {
    let green = "gl_FragColor = vec4(0, gl_FragCoord.x != 9.5 || gl_FragCoord.y != 4.5, 0, 1);";
    let why = failure(&fragment_test(green, "draw rect -1 -1 2 2\nprobe all rgb 0 1 0"));
    assert_eq!(why, "line 10: pixel (9, 4) is 0 0 0, not 0 1 0");
    assert!(
        failure(&fragment_test(green, "uniform int m 1\ndraw rect -1 -1 2 2"))
            .contains("no uniform `m`")
    );
    assert!(failure(&fragment_test(green, "link error")).contains("must not"));
    assert_eq!(run_test(&fragment_test("oops;", "link error")), Outcome::Pass);
}

#[test]
fn a_draw_needs_a_vertex_shader_before_a_geometry_shader() {
    let text = "[require]\nGLSL >= 1.50\n[geometry shader]\n\
                layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }\n\
                [test]\ndraw arrays GL_POINTS 0 3\n";
    for target in Target::ALL {
        let why = failure(&RunRequest { target, ..request("a.shader_test", text) });
        assert_eq!(why, "line 4, column 1: a geometry shader must be linked with a vertex shader");
    }
}

#[test]
fn only_what_the_chip_lacks_is_skipped() {
    let text = "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in;\nvoid main() {}\n[test]\ncompute 1 1 1";
    assert!(matches!(
        run_test(&RunRequest { target: Target::Rv770, ..request("a.shader_test", text) }),
        Outcome::Skip(_)
    ));
    assert_eq!(
        run_test(&RunRequest { target: Target::Cayman, ..request("a.shader_test", text) }),
        Outcome::Pass
    );
}

#[test]
fn a_large_shader_is_renumbered_on_the_way_and_keeps_its_result() {
    let (mut body, mut sum) = ("int sum = n;".to_owned(), 3);
    for step in 0..300 {
        let count = if step % 2 == 0 { "3" } else { "n" };
        body += &format!("for (int i = 0; i < {count}; i++) sum = (sum * 5 + i + {step}) & 1023;");
        (0..3).for_each(|i| sum = (sum * 5 + i + step) & 1023);
    }
    body += &format!("gl_FragColor = vec4(sum == {sum});");
    let test =
        fragment_test(&body, "uniform int n 3\ndraw rect -1 -1 0.5 0.5\nprobe rgba 1 1 1 1 1 1");
    let test = RunRequest {
        interpret: false,
        options: Options { validate: true, ..Options::default() },
        ..test
    };
    assert_eq!(run_test(&test), Outcome::Pass);

    let asked = Request {
        sources: test.sources,
        targets: vec![test.target],
        timeline: true,
        ..Request::default()
    };
    let steps = shaderscope::explore(&asked).targets.remove(0).timeline;
    assert!(steps.iter().any(|step| step.pass.name == "index_ssa_defs" && step.pass.run > 2));
}
