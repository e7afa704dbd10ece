//! Compute shaders. The waves of a work group take turns from one barrier to the next.

use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use sim::{Context, Result, Watch};

use super::waves;
use crate::Emulator;
use crate::memory::Memory;
use crate::wave::{Status, Wave};

/// The `index`th point of a grid, x fastest.
fn point(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height]
        .map(|coordinate| coordinate as u32)
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().fold(1, |volume: u64, side| volume.saturating_mul(side.into()))
}

impl Emulator {
    pub(crate) fn run_workgroups(&self, context: &mut Context) -> Result<()> {
        let shader = self.shader(HardwareStage::Cs)?;
        let (size, mut around) = (shader.config.workgroup_size, self.surroundings(context));
        for group in
            (0..volume(self.draw.workgroups)).map(|index| point(index, self.draw.workgroups))
        {
            let mut running = Vec::new();
            for range in waves(volume(size) as usize) {
                let local = |lane: usize| point((range.start + lane) as u64, size);
                let global = |lane| {
                    [0, 1, 2].map(|axis| {
                        group[axis].wrapping_mul(size[axis]).wrapping_add(local(lane)[axis])
                    })
                };
                let watched = around.context.watch.and_then(|it| {
                    (0..range.len()).find(|&lane| it == Watch::Invocation(global(lane)))
                });
                running.push(Wave::launch(
                    shader,
                    range.len(),
                    watched,
                    |value, lane| match value {
                        SystemValue::LocalId(axis) => local(lane).get(usize::from(axis)).copied(),
                        SystemValue::WorkgroupId(axis) => group.get(usize::from(axis)).copied(),
                        _ => None,
                    },
                )?);
            }
            around.lds = Memory::new(shader.config.lds_bytes.div_ceil(4) as usize);
            around.context.budget.start_wave();
            while !running.is_empty() {
                for mut wave in std::mem::take(&mut running) {
                    if wave.resume(&mut around)? == Status::AtBarrier {
                        running.push(wave);
                    } else {
                        around.context.budget.start_stretch();
                    }
                }
            }
        }
        Ok(())
    }
}
