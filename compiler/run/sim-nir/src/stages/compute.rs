//! Workgroups, whose waves take turns from barrier to barrier: those of the compute stage, and for
//! `mesh` those of its two.

use core_source::Diagnostic;
use nir::Intrinsic;
use sim::{Context, Draw, Result, Watch, Workgroups, cell, volume};

use super::{Executor, Setup, scalar};
use crate::bytecode::Stop;
use crate::evidence::Invocation;
use crate::execute::{Environment, Wave};
use crate::interface::Word;

const MAX_INVOCATIONS: u64 = 2048;

/// A workgroup that is about to run.
pub(super) struct Group<'a> {
    pub id: [u32; 3],
    /// The size of its grid.
    pub counts: [u32; 3],
    pub meshing: Option<Meshing<'a>>,
}

/// What a task or mesh workgroup has beyond a compute one.
pub(super) struct Meshing<'a> {
    pub draw: &'a Draw,
    /// Among all that the draw runs of its stage.
    pub number: u32,
    pub payload: &'a mut [Word],
    pub outputs: &'a mut [Word],
}

impl Executor {
    pub(super) fn run_workgroups(
        &mut self,
        setup: &Setup,
        workgroups: &Workgroups,
        context: &mut Context,
    ) -> Result<()> {
        for id in workgroups.ids() {
            self.run_group(setup, Group { id, counts: workgroups.counts, meshing: None }, context)?;
        }
        Ok(())
    }

    /// Gives what the first invocation has said about the size of its meshlet or its launch.
    pub(super) fn run_group(
        &mut self,
        setup: &Setup,
        Group { id: group, counts, meshing }: Group,
        context: &mut Context,
    ) -> Result<[Word; 3]> {
        let size = self.info.workgroup_size.unwrap_or([1; 3]);
        if volume(size) > MAX_INVOCATIONS {
            return Err(Diagnostic::error(format!(
                "a workgroup may have at most {MAX_INVOCATIONS} invocations"
            )));
        }
        let invocations = volume(size) as usize;
        let wave_count = invocations.div_ceil(setup.wave_size);
        let global_id = |index: usize| {
            let local = cell(index as u64, size);
            [0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]))
        };
        let in_draw = meshing.as_ref().map(|meshing| (meshing.draw, meshing.number));
        let launch = |wave: &mut Wave, number: usize| {
            let first = number * setup.wave_size;
            wave.launch(&self.code, (invocations - first).min(setup.wave_size), |value, lane| {
                let [x, y, z] = match (value.intrinsic, in_draw) {
                    (Intrinsic::LoadLocalInvocationId, _) => cell((first + lane) as u64, size),
                    (Intrinsic::LoadGlobalInvocationId, _) => global_id(first + lane),
                    (Intrinsic::LoadWorkgroupId, _) => group,
                    (Intrinsic::LoadNumWorkgroups, _) => counts,
                    (Intrinsic::LoadWorkgroupSize, _) => size,
                    (Intrinsic::LoadLocalInvocationIndex, _) => [(first + lane) as u32, 0, 0],
                    (Intrinsic::LoadWorkgroupIndex, _) => {
                        return scalar((group[2] * counts[1] + group[1]) * counts[0] + group[0]);
                    }
                    (Intrinsic::LoadSubgroupId, _) => return scalar(number as u32),
                    (Intrinsic::LoadNumSubgroups, _) => return scalar(wave_count as u32),
                    (other, Some((draw, _))) => return setup.draw_value(draw, other, lane),
                    (other, None) => return setup.system_value(other, lane),
                };
                Some([x, y, z, 0])
            });
            wave.identify(&self.code, |lane| {
                let Some((_, earlier_groups)) = in_draw else {
                    return Some(Watch::Invocation(global_id(first + lane)));
                };
                let index = earlier_groups * invocations as u32 + (first + lane) as u32;
                Some(Watch::Vertex { stage: self.info.stage, index })
            });
        };
        // Without a barrier each wave runs to its end, so one set of registers serves them all.
        let together = if self.code.has_barrier { wave_count.max(1) } else { 1 };
        self.more_waves.resize_with(together - 1, || Wave::new(&self.code));
        let mut waves: Vec<_> =
            std::iter::once(&mut self.wave).chain(&mut self.more_waves).collect();
        let mut shared = vec![None; self.code.shared_words as usize];
        let mut environment =
            Environment { shared: &mut shared, ..setup.environment(&self.trace, &[], context) };
        if let Some(meshing) = meshing {
            environment.payload = meshing.payload;
            environment.meshlet = meshing.outputs;
        }
        let mut said = [None; 3];
        for first in (0..wave_count).step_by(together) {
            for (wave, number) in waves.iter_mut().zip(first..) {
                launch(wave, number);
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
                        search.writer = Some(global_id(number * setup.wave_size + lane));
                    }
                }
            }
            if let (0, Some(word)) = (first, self.code.counts_word) {
                said = std::array::from_fn(|at| waves[0].private[word as usize + at].get(0));
            }
            environment.context.budget.start_wave();
        }
        Ok(said)
    }
}
