//! The commands that check a test's results against the interpreter's.

use core_pipeline::{Binding, BufferRole, DescriptorKind, Pipeline, ScalarKind};
use runner::Subject;
use shader_test::ShaderTest;
use sim::gl::Runner;
use sim::{Result, Selection, Watch};

/// In tenths of the window. None is on the diagonal, where the square's two triangles meet.
const PROBED_PIXELS: [[u32; 2]; 3] = [[5, 4], [2, 7], [7, 2]];
/// How much of an array is probed.
const PROBED_ELEMENTS: u32 = 4;

/// Runs `test` on the subject's shaders, and writes probes that expect what came out.
pub fn commands(
    subject: &Subject,
    test: &ShaderTest,
    pipeline: &Pipeline,
    [width, height]: [u32; 2],
) -> Result<String> {
    let mut probes = String::new();
    if subject.is_compute() {
        let runner = run(subject, test, Selection::ALL)?;
        for binding in &pipeline.layout.bindings {
            if binding.kind == DescriptorKind::StorageBuffer && binding.role == BufferRole::Block {
                probes += &probe_integers(&runner, binding);
            }
        }
    } else if pipeline.color_targets.iter().any(|target| target.location == 0) {
        for [across, up] in PROBED_PIXELS {
            probes += &probe_pixel(subject, test, [width * across / 10, height * up / 10])?;
        }
    }
    Ok(probes)
}

fn run<'a>(subject: &'a Subject, test: &ShaderTest, selection: Selection) -> Result<Runner<'a>> {
    let mut runner = Runner::new(test.clone(), Box::new(|state| subject.program(state)));
    runner.select(selection);
    runner.run()?;
    Ok(runner)
}

fn probe_pixel(subject: &Subject, test: &ShaderTest, [x, y]: [u32; 2]) -> Result<String> {
    let runner = run(subject, test, Selection::around(Watch::Pixel([x, y])))?;
    let row = runner.framebuffer().colors[0].row(&runner.context.resources, y);
    let [red, green, blue, _] = row[x as usize].map(f32::from_bits);
    Ok(format!("probe rgb {x} {y} {red:.3} {green:.3} {blue:.3}\n"))
}

/// piglit compares a buffer's words exactly, which floats would not survive.
fn probe_integers(runner: &Runner, binding: &Binding) -> String {
    let point = binding.elements.first().map_or(0, |element| element.gl_binding);
    let bytes = runner.storage_buffer(point).unwrap_or_default();
    let mut probes = String::new();
    for member in &binding.buffer.members {
        if member.kind == ScalarKind::Float || member.bit_size != 32 {
            continue;
        }
        let elements = match member.array_length {
            None => 1,
            // An array that runs to the end of the buffer.
            Some(0) => PROBED_ELEMENTS,
            Some(length) => length.min(PROBED_ELEMENTS),
        };
        for element in 0..elements {
            let offset = member.offset + element * member.array_stride;
            if let Some(word) = bytes.get(offset as usize..).and_then(|rest| rest.first_chunk()) {
                let value = i32::from_le_bytes(*word);
                probes += &format!("probe ssbo int {point} {offset} == {value}\n");
            }
        }
    }
    probes
}
