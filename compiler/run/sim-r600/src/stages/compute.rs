//! Compute shaders. The waves of a work group take turns from one barrier to the next.

use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use sim::{Context, Result, Watch};

use super::waves;
use crate::Emulator;
use crate::memory::Memory;
use crate::shader::Shader;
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
        let mut env = self.environment(context);
        for index in 0..volume(self.draw.workgroups) {
            let group = point(index, self.draw.workgroups);
            let mut running = launch_workgroup(shader, group, env.context.watch)?;
            env.lds = Memory::new(shader.config.lds_bytes.div_ceil(4) as usize);
            env.context.budget.start_wave();
            while !running.is_empty() {
                for mut wave in std::mem::take(&mut running) {
                    match wave.resume(&mut env)? {
                        Status::AtBarrier => running.push(wave),
                        Status::Finished => env.context.budget.start_stretch(),
                    }
                }
            }
        }
        Ok(())
    }
}

fn launch_workgroup(
    shader: &Shader,
    group: [u32; 3],
    watch: Option<Watch>,
) -> Result<Vec<Wave<'_>>> {
    let size = shader.config.workgroup_size;
    let mut launched = Vec::new();
    for range in waves(volume(size) as usize) {
        let local_id = |lane: usize| point((range.start + lane) as u64, size);
        let global_id = |lane: usize| {
            let local = local_id(lane);
            [0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]))
        };
        let watched = watch.and_then(|watch| {
            (0..range.len()).find(|&lane| watch == Watch::Invocation(global_id(lane)))
        });
        let preload = |value, lane| match value {
            SystemValue::LocalId(axis) => local_id(lane).get(usize::from(axis)).copied(),
            SystemValue::WorkgroupId(axis) => group.get(usize::from(axis)).copied(),
            _ => None,
        };
        launched.push(Wave::launch(shader, range.len(), watched, preload)?);
    }
    Ok(launched)
}
