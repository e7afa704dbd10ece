//! The compute stage: the waves of a workgroup take turns from barrier to barrier.

use core_source::Diagnostic;
use nir::Intrinsic;
use sim::{Context, Result, Watch, Workgroups, cell, volume};

use super::{Executor, Setup, scalar};
use crate::bytecode::Stop;
use crate::evidence::Invocation;
use crate::execute::{Environment, Wave};

const MAX_INVOCATIONS: u64 = 2048;

impl Executor {
    pub(super) fn run_workgroups(
        &mut self,
        setup: &Setup,
        workgroups: &Workgroups,
        context: &mut Context,
    ) -> Result<()> {
        let size = self.info.workgroup_size.unwrap_or([1; 3]);
        if volume(size) > MAX_INVOCATIONS {
            return Err(Diagnostic::error(format!(
                "a workgroup may have at most {MAX_INVOCATIONS} invocations"
            )));
        }
        let invocations = volume(size) as usize;
        let wave_count = invocations.div_ceil(setup.wave_size);
        let global_id = |group: [u32; 3], index: usize| {
            let local = cell(index as u64, size);
            [0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis])
        };
        let launch = |wave: &mut Wave, group: [u32; 3], number: usize| {
            let first = number * setup.wave_size;
            wave.launch(&self.code, (invocations - first).min(setup.wave_size), |value, lane| {
                let [x, y, z] = match value.intrinsic {
                    Intrinsic::LoadLocalInvocationId => cell((first + lane) as u64, size),
                    Intrinsic::LoadGlobalInvocationId => global_id(group, first + lane),
                    Intrinsic::LoadWorkgroupId => group,
                    Intrinsic::LoadNumWorkgroups => workgroups.counts,
                    Intrinsic::LoadWorkgroupSize => size,
                    Intrinsic::LoadLocalInvocationIndex => return scalar((first + lane) as u32),
                    Intrinsic::LoadSubgroupId => return scalar(number as u32),
                    Intrinsic::LoadNumSubgroups => return scalar(wave_count as u32),
                    other => return setup.system_value(other, lane),
                };
                Some([x, y, z, 0])
            });
            wave.identify(&self.code, |lane| {
                Some(Watch::Invocation(global_id(group, first + lane)))
            });
        };
        // Without a barrier each wave runs to its end, so one set of registers serves them all.
        let together = if self.code.has_barrier { wave_count.max(1) } else { 1 };
        let mut others: Vec<_> = (1..together).map(|_| Wave::new(&self.code)).collect();
        let mut waves: Vec<_> = std::iter::once(&mut self.wave).chain(&mut others).collect();
        let mut shared = vec![None; self.code.shared_words as usize];
        for group in workgroups.ids() {
            shared.fill(None);
            let mut environment =
                Environment { shared: &mut shared, ..setup.environment(&self.trace, &[], context) };
            for first in (0..wave_count).step_by(together) {
                for (wave, number) in waves.iter_mut().zip(first..) {
                    launch(wave, group, number);
                }
                // Each round takes every wave to its next barrier.
                let mut is_waiting = true;
                while is_waiting {
                    is_waiting = false;
                    for (wave, number) in waves.iter_mut().zip(first..) {
                        let local_index = (number * setup.wave_size) as u32;
                        environment.first_invocation =
                            Invocation::Compute { workgroup: group, local_index };
                        is_waiting |= wave.run(&self.code, &mut environment)? != Stop::Done;
                        if let Some(search) = &mut environment.context.search
                            && let Some(lane) = search.lane.take()
                        {
                            search.writer = Some(global_id(group, number * setup.wave_size + lane));
                        }
                    }
                }
                environment.context.budget.start_wave();
            }
        }
        Ok(())
    }
}
