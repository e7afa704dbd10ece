//! Tests past the limits on a run.

use crate::Case;

const PASSTHROUGH: &str = "[vertex shader passthrough]";
const ONE_POSITION: &str = "[vertex shader]\nvoid main() { gl_Position = vec4(0); }";

fn test(size: u32, stages: &str, commands: &str) -> String {
    format!("[require]\nGLSL >= 4.30\nSIZE {size} {size}\n{stages}\n[test]\n{commands}\n")
}

/// Every pixel of the window repeats `step`, and never stops if `turns` is negative.
fn looping_pixels(size: u32, turns: i32, step: &str) -> String {
    let stages = format!(
        "{PASSTHROUGH}\n[fragment shader]\nuniform int n; uniform sampler2D s; out vec4 v;\n\
         void main() {{ v = gl_FragCoord; for (int i = 0; i != n; i++) {step}; }}"
    );
    test(size, &stages, &format!("texture miptree 0\nuniform int n {turns}\ndraw rect -1 -1 2 2"))
}

/// The same for every invocation of a dispatch.
fn looping_invocations(invocations: u32, workgroups: u32, turns: i32, step: &str) -> String {
    let stage = format!(
        "[compute shader]\nlayout(local_size_x = {invocations}) in; uniform int n; \
         shared uint near[1024];\n\
         layout(binding = 0) buffer B {{ uint far[]; }};\n\
         void main() {{ uint id = gl_LocalInvocationIndex, x = id; near[id] = 0u;\n\
         for (int i = 0; i != n; i++) {{ {step}; }} far[id] = x; }}"
    );
    test(1, &stage, &format!("ssbo 0 8192\nuniform int n {turns}\ncompute {workgroups} 1 1"))
}

pub fn all() -> Vec<Case<String>> {
    let geometry = format!(
        "{ONE_POSITION}\n[geometry shader]\nlayout(points) in; \
         layout(points, max_vertices = 128) out;\n\
         void main() {{ for (int i = 0; i < 128; i++) {{ gl_Position = vec4(i); EmitVertex(); }} }}"
    );
    let sparse_geometry = geometry.replace("i < 128", "i < 3");
    let tessellation = format!(
        "{ONE_POSITION}\n[tessellation evaluation shader]\nlayout(quads) in;\n\
         void main() {{ gl_Position = gl_TessCoord.xyzz; }}"
    );
    let patches = "patch parameter vertices 1\npatch parameter default level outer 64 64 64 64\n\
                   patch parameter default level inner 64 64\ndraw arrays GL_PATCHES 0 10000";
    let endless = "is a loop endless?";
    vec![
        ("endless arithmetic", endless, looping_pixels(8, -1, "v = fract(v * v.yzwx + 0.5)")),
        (
            "endless sines and powers",
            endless,
            looping_pixels(8, -1, "v = pow(abs(sin(v)), v.yzwx)"),
        ),
        ("endless derivatives", endless, looping_pixels(8, -1, "v = fract(v + fwidth(v))")),
        ("endless texture reads", endless, looping_pixels(8, -1, "v += texture(s, v.xy)")),
        ("endless division", endless, looping_invocations(64, 1, -1, "x = uint(i) / (x | 1u)")),
        ("endless loads", endless, looping_invocations(64, 1, -1, "x = far[x + id & 1023u]")),
        ("endless atomics", endless, looping_invocations(64, 1, -1, "x += atomicAdd(far[id], 1u)")),
        (
            "endless barriers",
            endless,
            looping_invocations(256, 1, -1, "near[id] = x; barrier(); x += near[0]"),
        ),
        ("window", "the limit is 4096", test(100_000, PASSTHROUGH, "")),
        (
            "vertices of a draw",
            "at most",
            test(4, ONE_POSITION, "draw arrays GL_POINTS 0 1000000000"),
        ),
        (
            "geometry's vertices",
            "more than the limit",
            test(4, &geometry, "draw arrays GL_POINTS 0 100000"),
        ),
        (
            "sparse geometry",
            "more than the limit",
            test(4, &sparse_geometry, "draw arrays GL_POINTS 0 1000000"),
        ),
        ("tessellation's vertices", "more than the limit", test(4, &tessellation, patches)),
    ]
}
