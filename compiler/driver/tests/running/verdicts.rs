//! What `run_test` says of a test.

use super::*;

#[test]
fn a_failure_names_its_line_and_its_pixel() {
    let green = "gl_FragColor = vec4(0, gl_FragCoord.x != 9.5 || gl_FragCoord.y != 4.5, 0, 1);";
    let why = failure(&fragment_test(green, "draw rect -1 -1 2 2\nprobe all rgb 0 1 0"));
    assert_eq!(why, "line 10: pixel (9, 4) is 0 0 0, not 0 1 0");
    assert!(failure(&fragment_test(green, "uniform int m 1\ndraw rect -1 -1 2 2")).contains("no uniform `m`"));
    assert!(failure(&fragment_test(green, "link error")).contains("must not"));
    assert_eq!(run_test(&fragment_test("oops;", "link error")), Outcome::Pass);
}

#[test]
fn a_hopeless_draw_or_dispatch_is_refused_by_the_pace_of_its_first_waves() {
    let slow = "float x = float(start); for (int i = 0; i < n; i++) x = sin(x);";
    let draw = |size: u32, instances: u32| {
        format!(
            "[require]\nGLSL >= 1.30\nSIZE {size} {size}\n[vertex shader passthrough]\n[fragment shader]\nuniform int n;\n\
             void main() {{ float start = gl_FragCoord.x; {slow} gl_FragColor = vec4(x); }}\n\
             [test]\nuniform int n 20000\ndraw instanced rect {instances} -1 -1 2 2\n"
        )
    };
    let dispatch = |workgroups: u32| {
        format!(
            "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in; uniform int n;\n\
             layout(binding = 0) buffer B {{ float start; }};\nvoid main() {{ {slow} start = x; }}\n\
             [test]\nssbo 0 4\nuniform int n 20000\ncompute {workgroups} 1 1\n"
        )
    };
    for (small, large) in
        [(draw(32, 1), draw(2048, 1)), (draw(8, 2), draw(8, 60_000)), (dispatch(16), dispatch(60_000))]
    {
        assert_eq!(run_test(&request("a.shader_test", &small)), Outcome::Pass);
        assert!(failure(&request("a.shader_test", &large)).contains("the run would take about"));
    }
}

#[test]
fn a_dispatch_whose_work_is_all_in_its_first_workgroups_runs() {
    let text = "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in; uniform int n;\n\
                layout(binding = 0) buffer B { float x; };\n\
                void main() { if (gl_WorkGroupID.x < 16u) for (int i = 0; i < n; i++) x = sin(x); }\n\
                [test]\nssbo 0 4\nuniform int n 10000\ncompute 20000 1 1\n";
    assert_eq!(run_test(&request("a.shader_test", text)), Outcome::Pass);
}

#[test]
fn a_draw_needs_a_vertex_shader_before_a_geometry_shader() {
    let text = "[require]\nGLSL >= 1.50\n[geometry shader]\n\
                layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }\n\
                [test]\ndraw arrays GL_POINTS 0 3\n";
    for target in Target::ALL {
        let why = failure(&RunRequest { target, ..request("a.shader_test", text) });
        assert_eq!(why, "a geometry shader needs a vertex shader to run");
    }
}

#[test]
fn an_endless_loop_is_a_message() {
    let endless =
        fragment_test("float x = 0.0; while (n == 0) x += 1.0; gl_FragColor = vec4(x);", "draw rect -1 -1 1 1");
    assert!(failure(&endless).contains("is a loop endless?"));
}

#[test]
fn a_loop_of_texture_reads_meets_the_limit_sooner_than_one_of_arithmetic() {
    let looping = |value: &str, turns: u32| {
        let text = format!(
            "[require]\nGLSL >= 1.30\nSIZE 8 8\n[vertex shader passthrough]\n\
             [fragment shader]\nuniform int n; uniform sampler2D s;\n\
             void main() {{ vec4 v = gl_FragCoord; for (int i = 0; i < n; i++) v.x = {value}; gl_FragColor = v; }}\n\
             [test]\ntexture rgbw 0 (2, 2)\nuniform int n {turns}\ndraw rect -1 -1 2 2\n"
        );
        request("a.shader_test", &text)
    };
    for (target, interpret) in [(Target::Gfx1030, true), (Target::Gfx900, false), (Target::Cypress, false)] {
        let on_engine = |request| RunRequest { target, interpret, ..request };
        assert_eq!(run_test(&on_engine(looping("v.x * v.y", 100_000))), Outcome::Pass);
        assert_eq!(run_test(&on_engine(looping("texture(s, v.xy).x", 1000))), Outcome::Pass);
        assert!(failure(&on_engine(looping("texture(s, v.xy).x", 100_000))).contains("a wave was stopped"));
    }
}

#[test]
fn only_what_the_chip_lacks_is_skipped() {
    let text = "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in;\nvoid main() {}\n[test]\ncompute 1 1 1";
    assert!(matches!(
        run_test(&RunRequest { target: Target::Rv770, ..request("a.shader_test", text) }),
        Outcome::Skip(_)
    ));
    assert_eq!(run_test(&RunRequest { target: Target::Cayman, ..request("a.shader_test", text) }), Outcome::Pass);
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
    let test = fragment_test(&body, "uniform int n 3\ndraw rect -1 -1 0.5 0.5\nprobe rgba 1 1 1 1 1 1");
    let test = RunRequest { interpret: false, options: Options { validate: true, ..Options::default() }, ..test };
    assert_eq!(run_test(&test), Outcome::Pass);

    let asked = Request { sources: test.sources, targets: vec![test.target], timeline: true, ..Request::default() };
    let steps = shaderscope::explore(&asked).targets.remove(0).timeline;
    assert!(steps.iter().any(|step| step.pass.name == "index_ssa_defs" && step.pass.run > 2));
}
