//! Makes well-defined `.shader_test` programs from a seed, to test the compiler with.
//!
//! Each is evaluated here, apart from the compiler, and probes for every result. So it judges the
//! front end too, and piglit's own runner can judge the generator.
//!
//! `grow` makes a `program` out of `operators`, `print` writes it as GLSL, and `evaluate` runs it.
//! This file puts a `main` and the test's commands around it.

mod doubles;
mod evaluate;
mod grow;
mod narrow;
mod operators;
mod print;
mod program;

use evaluate::run;
use program::Program;

const WINDOW: [u32; 2] = [8, 6];
const WORKGROUPS: u32 = 2;
/// What a discarded pixel keeps.
const CLEARED: u32 = 0xffff_0000;

/// The test for this seed. One in four is a compute shader, and half of those have doubles; the
/// others are fragment shaders that every chip can run.
pub fn generate(seed: u64) -> String {
    test_of(&grow::grow(seed, false), seed)
}

/// A compute shader that also has types of 8 and 16 bits, which only the GCN and RDNA chips run.
pub fn generate_narrow(seed: u64) -> String {
    test_of(&grow::grow(seed, true), seed)
}

fn test_of(program: &Program, seed: u64) -> String {
    let (sections, commands) = match program.workgroup_size {
        Some(size) => (compute_sections(program, size), compute_commands(program, size)),
        None => (fragment_sections(program), fragment_commands(program)),
    };
    let mut lines = vec![format!("# Generated from seed {seed}."), sections, "[test]".to_owned()];
    for (index, value) in program.uniforms.iter().enumerate() {
        lines.push(format!("uniform uint u{index} {value}"));
    }
    lines.extend(commands);
    lines.join("\n") + "\n"
}

/// Each pixel shows the four bytes of its result as its colour.
fn fragment_sections(program: &Program) -> String {
    let [width, height] = WINDOW;
    let last = program.functions.len() - 1;
    format!(
        "[require]
GLSL >= 1.30
SIZE {width} {height}

[vertex shader passthrough]

[fragment shader]
#version 130
{program}
void main()
{{
  lane = uint(gl_FragCoord.x) + {width}u * uint(gl_FragCoord.y);
  uint state = u0;
  uint result = f{last}(lane, state) + u0 + u1 + u2 + u3;
  gl_FragColor = vec4(uvec4(result ^ state) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
}}\n"
    )
}

fn colour(word: u32) -> String {
    word.to_le_bytes().map(|byte| format!("{:.4}", f32::from(byte) / 255.0)).join(" ")
}

fn fragment_commands(program: &Program) -> Vec<String> {
    let [width, height] = WINDOW;
    let mut commands = vec![
        // About half of one step of a byte.
        "tolerance 0.002 0.002 0.002 0.002".to_owned(),
        format!("clear color {}", colour(CLEARED)),
        "clear".to_owned(),
        "draw rect -1 -1 2 2".to_owned(),
    ];
    for y in 0..height {
        for x in 0..width {
            let expected = run(program, x + width * y).unwrap_or(CLEARED);
            commands.push(format!("probe rgba {x} {y} {}", colour(expected)));
        }
    }
    commands
}

/// Each invocation stores its neighbour's result, which it gets through shared memory.
fn compute_sections(program: &Program, size: u32) -> String {
    let last = program.functions.len() - 1;
    let version = if program.has_narrow_types {
        "450\n#extension GL_EXT_shader_explicit_arithmetic_types : require"
    } else {
        "430"
    };
    format!(
        "[require]
GLSL >= 4.30

[compute shader]
#version {version}
layout(local_size_x = {size}) in;
layout(std430, binding = 0) buffer Results {{ uint total; uint results[]; }};
shared uint exchange[{size}];
{program}
void main()
{{
  lane = gl_GlobalInvocationID.x;
  uint state = u0;
  uint result = f{last}(lane, state) + u0 + u1 + u2 + u3;
  exchange[gl_LocalInvocationIndex] = result ^ state;
  barrier();
  results[lane] = exchange[(gl_LocalInvocationIndex + 1u) % {size}u];
  atomicAdd(total, result ^ state);
}}\n"
    )
}

fn compute_commands(program: &Program, size: u32) -> Vec<String> {
    let mut words: Vec<u32> =
        (0..size * WORKGROUPS).filter_map(|lane| run(program, lane)).collect();
    for workgroup in words.chunks_mut(size as usize) {
        workgroup.rotate_left(1);
    }
    let total = words.iter().copied().fold(0, u32::wrapping_add);
    words.insert(0, total);

    let mut commands = vec![
        format!("ssbo 0 {}", 4 * words.len()),
        "ssbo 0 subdata int 0 0".to_owned(),
        format!("compute {WORKGROUPS} 1 1"),
    ];
    for (index, value) in words.iter().enumerate() {
        commands.push(format!("probe ssbo uint 0 {} == {value}", 4 * index));
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_always_gives_the_same_test() {
        assert_eq!(generate(7), generate(7));
        assert_ne!(generate(7), generate(8));
    }

    #[test]
    fn the_first_seeds_use_every_kind_of_statement() {
        let text: String = (0..40).map(generate).collect();
        let control = ["for (", "while (true)", "do {", "switch (", "break;", "continue;"];
        // `v90` shows a function with very many variables.
        for word in
            control.into_iter().chain(["discard;", "barrier()", "float v", "double v", "v90"])
        {
            assert!(text.contains(word), "no `{word}`");
        }
    }
}
