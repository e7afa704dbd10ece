//! The limits on what a run may take.

use super::*;

/// The interpreter, a chip with NGG and one without, and R600.
fn on_each_engine(request: &RunRequest, check: impl Fn(&RunRequest)) {
    let chips = [Target::Gfx1030, Target::Gfx900, Target::Cypress].map(|target| (target, false));
    for (target, interpret) in chips.into_iter().chain([(Target::Gfx1030, true)]) {
        check(&RunRequest { target, interpret, ..request.clone() });
    }
}

/// One workgroup that loads from a buffer in a loop.
fn long_workgroup(invocations: u32, turns: u32) -> RunRequest {
    let text = format!(
        "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = {invocations}) in; uniform int n;\n\
         layout(binding = 0) buffer B {{ uint next[]; }};\n\
         void main() {{ uint at = gl_LocalInvocationIndex; for (int i = 0; i < n; i++) at = next[at + gl_LocalInvocationIndex]; next[at] = 0u; }}\n\
         [test]\nssbo 0 8192\nuniform int n {turns}\ncompute 1 1 1\n"
    );
    request("a.shader_test", &text)
}

#[test]
fn a_chip_that_needs_more_steps_than_the_limit_is_not_blamed() {
    let request = RunRequest { target: Target::Cypress, ..long_workgroup(64, 170_000) };
    assert!(failure(&request).contains("a wave was stopped"));
    assert_eq!(bisect(&request).unwrap().verdict, Verdict::NoFault);
}

#[test]
fn a_pass_that_makes_a_long_shader_endless_is_blamed() {
    let body = "float x = gl_FragCoord.x; for (int i = 0; i < 3000; i++) x = sin(x) + 0.5;
        for (int j = n; j != 0; j /= 2) x *= 0.5; gl_FragColor = vec4(x);";
    let request = fragment_test(body, "uniform int n -5\ndraw rect -1 -1 0.25 0.25");
    let finding = bisect(&faulty(request, Fault::WrongAlgebraicRule, Target::Gfx1030))
        .unwrap()
        .verdict
        .finding()
        .unwrap()
        .clone();
    assert_eq!((finding.pass.name.as_str(), finding.symptom), ("opt_algebraic", Symptom::Trapped));
}

#[test]
fn bisect_says_when_lowering_alone_may_have_passed_the_limit() {
    let text = "[require]\nGLSL >= 4.50\n[compute shader]\n#extension GL_ARB_gpu_shader_int64 : enable\n\
                layout(local_size_x = 1) in; uniform int n; layout(binding = 0) buffer B { uint result; };\n\
                void main() { uint64_t x = 1ul; for (int i = 1; i < n; i++) x = x * x % uint64_t(i + n) + 7ul;\n\
                result = uint(x); }\n[test]\nssbo 0 4\nuniform int n 100000\ncompute 1 1 1\n";
    let bisection = bisect(&request("a.shader_test", text)).unwrap();
    let Verdict::CannotTell(reason) = bisection.verdict else { panic!("{:?}", bisection.verdict) };
    assert!(reason.contains("may only be slower"), "{reason}");
}

#[test]
fn uniform_blocks_count_against_the_buffers_of_a_test() {
    let text = "[require]\nGLSL >= 1.50\n[vertex shader passthrough]\n[fragment shader]\n\
                layout(std140) uniform B { float a[3000000]; } b[8];\n\
                out vec4 colour; void main() { colour = vec4(b[7].a[3]); }\n[test]\ndraw rect -1 -1 2 2\n";
    let outcome = failure(&request("a.shader_test", text));
    assert!(outcome.contains("buffers may hold at most"), "{outcome}");
}

#[test]
fn vertices_that_a_geometry_shader_does_not_emit_take_no_memory() {
    let text = "[require]\nGLSL >= 1.50\nSIZE 4 4\n[vertex shader]\nvoid main() { gl_Position = vec4(0); }\n\
                [geometry shader]\nlayout(points) in; layout(points, max_vertices = 128) out;\n\
                void main() { gl_Position = vec4(9, 9, 0, 1); EmitVertex(); }\n[test]\ndraw arrays GL_POINTS 0 15000\n";
    on_each_engine(&request("a.shader_test", text), |request| {
        assert_eq!(run_test(request), Outcome::Pass)
    });
}

#[test]
fn a_chips_copies_of_vertices_count_as_memory_and_not_as_vertices() {
    let patches = |count: u32| {
        let text = format!(
            "[require]\nGLSL >= 4.00\nSIZE 4 4\n[vertex shader]\nvoid main() {{ gl_Position = vec4(0); }}\n\
             [tessellation evaluation shader]\nlayout(quads) in; void main() {{ gl_Position = vec4(9, 9, 0, 1); }}\n\
             [fragment shader]\nvoid main() {{ gl_FragColor = vec4(gl_PrimitiveID); }}\n\
             [test]\npatch parameter vertices 1\npatch parameter default level outer 64 64 64 64\n\
             patch parameter default level inner 64 64\ndraw arrays GL_PATCHES 0 {count}\n"
        );
        RunRequest { target: Target::Gfx900, ..request("a.shader_test", &text) }
    };
    assert_eq!(run_test(&patches(45)), Outcome::Pass);
    assert!(failure(&patches(100)).contains("the limit of 192 MiB"));
}

#[test]
fn a_dispatch_whose_work_is_all_in_its_first_workgroups_runs() {
    let text = "[require]\nGLSL >= 4.30\n[compute shader]\nlayout(local_size_x = 1) in; uniform int n;\n\
                layout(binding = 0) buffer B { float x; };\n\
                void main() { if (gl_WorkGroupID.x < 16u) for (int i = 0; i < n; i++) x = sin(x); }\n\
                [test]\nssbo 0 4\nuniform int n 100000\ncompute 60000 1 1\n";
    assert_eq!(run_test(&request("a.shader_test", text)), Outcome::Pass);
}

#[test]
fn an_endless_loop_is_a_message() {
    let endless = fragment_test(
        "float x = 0.0; while (n == 0) x += 1.0; gl_FragColor = vec4(x);",
        "draw rect -1 -1 1 1",
    );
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
    for short in [looping("v.x * v.y", 150_000), looping("texture(s, v.xy).x", 1000)] {
        on_each_engine(&short, |request| assert_eq!(run_test(request), Outcome::Pass));
    }
    let long = looping("texture(s, v.xy).x", 150_000);
    on_each_engine(&long, |request| assert!(failure(request).contains("a wave was stopped")));
}

#[test]
fn each_wave_of_a_workgroup_may_take_long() {
    on_each_engine(&long_workgroup(1024, 40_000), |request| {
        assert_eq!(run_test(request), Outcome::Pass)
    });
}

#[test]
fn tessellation_and_geometry_shaders_cannot_fill_the_memory() {
    let draw = |stage: &str, commands: &str| {
        let vertex = "[vertex shader]\nvoid main() { gl_Position = vec4(0); }";
        request(
            "a.shader_test",
            &format!("[require]\nGLSL >= 4.00\n{vertex}\n{stage}\n[test]\n{commands}\n"),
        )
    };
    let geometry = |invocations: u32, points: u32| {
        let stage = format!(
            "[geometry shader]\nlayout(points, invocations = {invocations}) in; layout(points, max_vertices = 128) out;\n\
             void main() {{ for (int i = 0; i < 128; i++) {{ gl_Position = vec4(i); EmitVertex(); }} }}"
        );
        draw(&stage, &format!("draw arrays GL_POINTS 0 {points}"))
    };
    let tessellation = draw(
        "[tessellation evaluation shader]\nlayout(quads, point_mode) in; void main() { gl_Position = gl_TessCoord.xyzz; }",
        "patch parameter vertices 1\npatch parameter default level outer 64 64 64 64\n\
         patch parameter default level inner 64 64\ndraw arrays GL_PATCHES 0 10000",
    );
    on_each_engine(&geometry(4, 10), |request| assert_eq!(run_test(request), Outcome::Pass));
    for excessive in [geometry(1, 100_000), geometry(32, 100_000), tessellation] {
        on_each_engine(&excessive, |request| {
            assert!(failure(request).contains("more than the limit of"))
        });
    }
}

#[test]
fn textures_may_fill_their_limit_exactly() {
    let two =
        "texture storage 0 2D GL_R8 (1 4096 4096)\ntexture storage 1 2D GL_R8 (1 4096 4096)\n";
    assert_eq!(run_test(&fragment_test("", two)), Outcome::Pass);
    let one_more = fragment_test("", &format!("{two}texture rgbw 2 (1, 1)"));
    assert!(failure(&one_more).contains("at most 33554432 texels"));
}
