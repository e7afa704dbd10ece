//! Fragment shaders of any length, each hard on a compiler in its own way.
//!
//! Every statement feeds the output and depends on an input, so none can be folded or dropped.

/// A name, and what makes a shader of about so many statements.
pub type Shape = (&'static str, fn(usize) -> String);

pub const SHAPES: [Shape; 4] =
    [("straight", straight), ("branches", branches), ("loops", loops), ("live", live_values)];

fn shader(body: impl Iterator<Item = String>) -> String {
    let body: String = body.map(|line| format!("    {line}\n")).collect();
    format!(
        "#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Block {{ vec4 u[16]; int n; }};
layout(binding = 1) uniform sampler2D image;
void main() {{
    float x0 = v.x, x1 = v.y, x2 = v.z, x3 = v.w;
{body}    colour = vec4(x0, x1, x2, x3);
}}
"
    )
}

/// The four running values, in an order that turns with `step`.
fn running(step: usize) -> [String; 4] {
    std::array::from_fn(|place| format!("x{}", (step + place) % 4))
}

/// One block of arithmetic, uniform loads and texture reads.
fn straight(statements: usize) -> String {
    shader((0..statements).map(|i| {
        let [a, b, c, d] = running(i);
        match i % 25 {
            24 => format!("{a} += texture(image, vec2({b}, {d})).x;"),
            step if step % 3 == 0 => format!("{a} = {a} * {b} + u[{}].y;", i % 16),
            step if step % 3 == 1 => format!("{a} = max({a} - {c}, {d} * {i}.5);"),
            _ => format!("{a} = fract({a} + {d}) * {c};"),
        }
    }))
}

/// Divergent and uniform `if`s. A texture read keeps three in four from becoming selects.
fn branches(statements: usize) -> String {
    shader((0..statements / 4).map(|i| {
        let [a, b, c, d] = running(i);
        let condition = if i % 3 == 0 { format!("n > {i}") } else { format!("{a} > {b}") };
        let value = if i % 4 == 0 {
            format!("{c} * {d}")
        } else {
            format!("textureLod(image, vec2({c}, {d}), 0.0).x")
        };
        format!(
            "if ({condition}) {{ float t{i} = {value}; {a} += t{i}; }} \
             else {{ {b} = {b} * {c} + {i}.5; }}"
        )
    }))
}

/// Loops with a uniform count, with a divergent `break`, and short enough to unroll.
fn loops(statements: usize) -> String {
    shader((0..statements / 4).map(|i| {
        let [a, b, c, d] = running(i);
        let count = if i % 3 == 2 { "3" } else { "n" };
        let last =
            if i % 3 == 1 { format!("if ({a} > {d}) break;") } else { format!("{c} -= {a};") };
        format!(
            "for (int i = 0; i < {count}; i++) {{ {a} = {a} * {b} + {i}.5; \
             {b} += u[i & 15].x; {last} }}"
        )
    }))
}

/// A chain of values that is then read backwards, so that all of them are live at once whatever the
/// schedule.
fn live_values(statements: usize) -> String {
    let values = statements / 2;
    let first = std::iter::once("float t0 = x0 * x1;".to_owned());
    let chain = (1..values).map(|i| format!("float t{i} = t{} * x2 + {i}.5;", i - 1));
    let reads = (0..values).rev().map(|i| format!("x0 = x0 * x3 + t{i};"));
    shader(first.chain(chain).chain(reads))
}
