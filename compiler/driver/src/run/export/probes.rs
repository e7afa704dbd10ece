//! The commands that check a test's results against the interpreter's.

use core_pipeline::{Binding, BufferRole, DescriptorKind, Pipeline, ScalarKind};
use sim::gl::Runner;
use sim::{Result, Selection, Watch};

use crate::run::subject::Subject;

/// In tenths of the window. None is on the diagonal, where the square's two triangles meet.
const PROBED_PIXELS: [[u32; 2]; 3] = [[5, 4], [2, 7], [7, 2]];
const PROBED_ELEMENTS: u32 = 4;

pub fn probes(
    subject: &Subject,
    pipeline: &Pipeline,
    size: [u32; 2],
    is_compute: bool,
) -> Result<String> {
    if is_compute {
        let runner = run(subject, Selection::ALL)?;
        let is_storage = |it: &&Binding| {
            it.kind == DescriptorKind::StorageBuffer && it.role == BufferRole::Block
        };
        return Ok(pipeline
            .layout
            .bindings
            .iter()
            .filter(is_storage)
            .map(|it| integers(&runner, it))
            .collect());
    }
    let has_colours = pipeline.color_targets.iter().any(|target| target.location == 0);
    let place = |tenths: [u32; 2]| [0, 1].map(|axis| size[axis] * tenths[axis] / 10);
    PROBED_PIXELS
        .into_iter()
        .filter(|_| has_colours)
        .map(|tenths| pixel(subject, place(tenths)))
        .collect()
}

fn run(subject: &Subject, selection: Selection) -> Result<Runner<'_>> {
    let test = subject.front.test.clone().unwrap_or_default();
    let mut runner = Runner::new(test, Box::new(|state| subject.program(state)));
    runner.select(selection);
    runner.run()?;
    Ok(runner)
}

fn pixel(subject: &Subject, [x, y]: [u32; 2]) -> Result<String> {
    let runner = run(subject, Selection::around(Watch::Pixel([x, y])))?;
    let row = runner.framebuffer().colors[0].row(&runner.context.resources, y);
    let [red, green, blue, _] = row[x as usize].map(f32::from_bits);
    Ok(format!("probe rgb {x} {y} {red:.3} {green:.3} {blue:.3}\n"))
}

/// piglit compares a buffer's words exactly, which floats would not survive.
fn integers(runner: &Runner, binding: &Binding) -> String {
    let point = binding.elements.first().map_or(0, |element| element.gl_binding);
    let members = binding
        .buffer
        .members
        .iter()
        .filter(|it| it.kind != ScalarKind::Float && it.bit_size == 32);
    let offsets = members.flat_map(|member| {
        let length =
            member.array_length.map_or(1, |length| if length == 0 { u32::MAX } else { length });
        (0..length.min(PROBED_ELEMENTS))
            .map(|element| member.offset + element * member.array_stride)
    });
    let word =
        |offset: u32| runner.storage_buffer(point)?.get(offset as usize..)?.first_chunk().copied();
    let probe = |offset| {
        Some(format!("probe ssbo int {point} {offset} == {}\n", i32::from_le_bytes(word(offset)?)))
    };
    offsets.filter_map(probe).collect()
}
