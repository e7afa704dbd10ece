//! The fixed-function hardware around the waves: it starts them, and carries what they write to the
//! next stage.

mod compute;
mod geometry;
mod pixel;
mod tessellation;
mod vertex;

use std::ops::Range;

use core_pipeline::Part;
use core_pipeline::executable::r600::HardwareStage;
use sim::{Context, Watch};

use crate::Emulator;
use crate::lanes::LANES;
use crate::memory::Memory;
use crate::shader::Shader;
use crate::wave::Environment;

impl Emulator {
    fn environment<'a>(&'a self, context: &'a mut Context) -> Environment<'a> {
        Environment {
            context,
            draw: self.draw,
            fetch_shader: self.find(HardwareStage::Fetch),
            lds: Memory::default(),
            input_ring: Memory::default(),
            tess_factors: Memory::default(),
            pixels: None,
            workspace: None,
        }
    }
}

/// Splits `count` invocations into waves.
fn waves(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(LANES).map(move |first| first..count.min(first + LANES))
}

/// The lane that the debugger watches, in a wave that runs these invocations of its stage.
fn watched_lane(context: &Context, shader: &Shader, invocations: Range<usize>) -> Option<usize> {
    let Some(Watch::Vertex { stage, index }) = context.watch else { return None };
    let index = index as usize;
    (shader.part == Part::Stage(stage) && invocations.contains(&index))
        .then(|| index - invocations.start)
}
