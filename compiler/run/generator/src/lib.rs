//! Makes well-defined `.shader_test` programs from a seed, to test the compiler with.
//!
//! Each is evaluated here, apart from the compiler, and probes for every result. So it judges the front end too,
//! and piglit's own runner can judge the generator.

mod evaluate;
mod grow;
mod operators;
mod print;
mod program;

use evaluate::run;
use program::Program;

const WINDOW: [u32; 2] = [8, 6];
const WORKGROUPS: u32 = 2;
/// What a discarded pixel keeps.
const CLEARED: u32 = 0xffff_0000;

/// The test for this seed. One in four is a compute shader; the others are fragment shaders that every chip can run.
pub fn generate(seed: u64) -> String {
    let program = grow::grow(seed);
    let mut lines = vec![format!("# Generated from seed {seed}.\n[require]")];
    lines.push(match program.workgroup_size {
        Some(size) => compute_sections(&program, size),
        None => fragment_sections(&program),
    });
    lines.push("[test]".to_owned());
    lines.extend(
        program
            .uniforms
            .iter()
            .enumerate()
            .map(|(index, value)| format!("uniform uint u{index} {value}")),
    );
    lines.extend(match program.workgroup_size {
        Some(size) => compute_commands(&program, size),
        None => fragment_commands(&program),
    });
    lines.join("\n") + "\n"
}

fn fragment_sections(program: &Program) -> String {
    let [width, height] = WINDOW;
    format!(
        "GLSL >= 1.30\nSIZE {width} {height}\n\n[vertex shader passthrough]\n\n[fragment shader]\n#version 130\n{program}
void main()
{{
  lane = uint(gl_FragCoord.x) + {width}u * uint(gl_FragCoord.y);
  uint state = u0;
  uint result = f{last}(lane, state) + u0 + u1 + u2 + u3;
  gl_FragColor = vec4(uvec4(result ^ state) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
}}\n",
        last = program.functions.len() - 1,
    )
}

fn fragment_commands(program: &Program) -> Vec<String> {
    let [width, height] = WINDOW;
    let colour = |word: u32| {
        word.to_le_bytes().map(|byte| format!("{:.4}", f32::from(byte) / 255.0)).join(" ")
    };
    let probe = |lane| {
        format!(
            "probe rgba {} {} {}",
            lane % width,
            lane / width,
            colour(run(program, lane).unwrap_or(CLEARED))
        )
    };
    let draw = format!(
        "tolerance 0.002 0.002 0.002 0.002\nclear color {}\nclear\ndraw rect -1 -1 2 2",
        colour(CLEARED)
    );
    [draw].into_iter().chain((0..width * height).map(probe)).collect()
}

/// Each invocation stores its neighbour's result, which it gets through shared memory.
fn compute_sections(program: &Program, size: u32) -> String {
    format!(
        "GLSL >= 4.30\n\n[compute shader]\n#version 430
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
}}\n",
        last = program.functions.len() - 1,
    )
}

fn compute_commands(program: &Program, size: u32) -> Vec<String> {
    let mut results: Vec<u32> =
        (0..size * WORKGROUPS).filter_map(|lane| run(program, lane)).collect();
    results.chunks_mut(size as usize).for_each(|workgroup| workgroup.rotate_left(1));
    results.insert(0, results.iter().fold(0, |total, result| result.wrapping_add(total)));
    let dispatch =
        format!("ssbo 0 {}\nssbo 0 subdata int 0 0\ncompute {WORKGROUPS} 1 1", 4 * results.len());
    let probes = results
        .iter()
        .enumerate()
        .map(|(index, value)| format!("probe ssbo uint 0 {} == {value}", 4 * index));
    [dispatch].into_iter().chain(probes).collect()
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
        for word in [
            "for (",
            "while (true)",
            "do {",
            "switch (",
            "break;",
            "continue;",
            "discard;",
            "barrier()",
            "float v",
            "v90",
        ] {
            assert!(text.contains(word), "no `{word}`");
        }
    }
}
