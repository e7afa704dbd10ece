//! Compute shaders. The waves of a work group take turns from one barrier to the next.

use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use sim::{Context, Result, Watch, Workgroups, cell, volume};

use super::waves;
use crate::Emulator;
use crate::memory::Memory;
use crate::shader::Shader;
use crate::wave::{Status, Wave};

impl Emulator {
    pub(crate) fn run_workgroups(
        &self,
        workgroups: &Workgroups,
        context: &mut Context,
    ) -> Result<()> {
        let shader = self.shader(HardwareStage::Cs)?;
        let mut env = self.environment(context);
        let size = shader.config.workgroup_size;
        let local_ids: Vec<_> = (0..volume(size)).map(|index| cell(index, size)).collect();
        for (group, number) in workgroups.ids().zip(workgroups.numbers.clone()) {
            let mut running = launch_workgroup(shader, group, &local_ids, env.context.watch)?;
            env.lds = Memory::new(shader.config.lds_bytes.div_ceil(4) as usize);
            env.context.budget.start_wave();
            while !running.is_empty() {
                for mut wave in std::mem::take(&mut running) {
                    match wave.resume(&mut env)? {
                        Status::AtBarrier => running.push(wave),
                        Status::Finished => env.context.budget.start_wave(),
                    }
                }
            }
            if let Some(meter) = &mut env.context.meter {
                meter.finish_workgroup(number);
            }
        }
        Ok(())
    }
}

fn launch_workgroup<'a>(
    shader: &'a Shader,
    group: [u32; 3],
    local_ids: &[[u32; 3]],
    watch: Option<Watch>,
) -> Result<Vec<Wave<'a>>> {
    let size = shader.config.workgroup_size;
    let mut launched = Vec::new();
    for range in waves(local_ids.len()) {
        let local_id = |lane: usize| local_ids[range.start + lane];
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
