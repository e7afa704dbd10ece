//! Dispatches compute workgroups.

use std::ops::Range;

use core_pipeline::executable::gcn::{Arg, HwStage};
use sim::mask::first_lanes;
use sim::{Result, Watch, Workgroups, cell};

use crate::launch::{Arguments, Gpu, Launch, one};
use crate::program::Program;
use crate::registers::Vector;

/// The arguments of one workgroup.
pub(super) struct Workgroup<'a> {
    pub program: &'a Program,
    pub id: [u32; 3],
    pub counts: [u32; 3],
    pub local_ids: &'a LocalIds,
    /// For a task shader, the entry of the task rings at which its dispatch starts.
    pub first_entry: Option<u32>,
}

/// Of each thread. They are the same in every workgroup.
pub(super) struct LocalIds {
    by_axis: [Vec<u32>; 3],
    packed: Vec<u32>,
}

impl LocalIds {
    pub fn new(size: [u32; 3]) -> Self {
        let ids: Vec<[u32; 3]> = (0..sim::volume(size)).map(|thread| cell(thread, size)).collect();
        LocalIds {
            by_axis: [0, 1, 2].map(|axis| ids.iter().map(|id| id[axis]).collect()),
            packed: ids.iter().map(|[x, y, z]| x | y << 10 | z << 20).collect(),
        }
    }
}

impl Arguments for Workgroup<'_> {
    fn of_thread(&self, arg: Arg, thread: usize) -> Option<[u32; 3]> {
        let threads = self.local_ids.packed.len();
        match arg {
            Arg::WorkgroupId(axis) => one(*self.id.get(usize::from(axis))?),
            Arg::PackedWorkgroupIds => one(self.id[1] | self.id[2] << 16),
            Arg::ComputeWaveInfo => one((thread / self.program.wave_size) << 25),
            Arg::NumWorkgroups => Some(self.counts),
            Arg::TaskRingEntry => one(self.first_entry?),
            Arg::WorkgroupInfo => one(workgroup_info(self.program, thread, threads)),
            _ => None,
        }
    }

    fn of_wave(&self, arg: Arg, threads: Range<usize>, vgprs: &mut [Vector]) {
        let ids = match arg {
            Arg::LocalId(axis) => self.local_ids.by_axis.get(usize::from(axis)),
            Arg::PackedLocalIds => Some(&self.local_ids.packed),
            _ => None,
        };
        if let (Some(ids), [vgpr, ..]) = (ids, vgprs) {
            vgpr.poison = !first_lanes(threads.len());
            vgpr.values[..threads.len()].copy_from_slice(&ids[threads]);
        }
    }
}

pub fn run_compute(mut gpu: Gpu, workgroups: &Workgroups) -> Result<()> {
    let program = gpu.require(HwStage::Compute)?;
    let size = program.config.workgroup_size;
    let threads = size.iter().product::<u32>() as usize;
    // For the programs that load the size of the dispatch from memory.
    let counts = workgroups.counts.map(u32::to_le_bytes);
    gpu.memory.driver[gpu.tables.num_workgroups as usize..][..12]
        .copy_from_slice(counts.as_flattened());

    let local_ids = &LocalIds::new(size);
    for (group, number) in workgroups.ids().zip(workgroups.numbers.clone()) {
        let arguments = Workgroup {
            program,
            id: group,
            counts: workgroups.counts,
            local_ids,
            first_entry: None,
        };
        let watched = match gpu.context.watch {
            Some(Watch::Invocation(id)) => thread_of(id, group, size),
            _ => None,
        };
        gpu.allocate_lds(program.config.lds_bytes)?;
        gpu.launch(Launch::new(program, threads, &arguments, watched))?;
        if let Some(meter) = &mut gpu.context.meter {
            meter.finish_workgroup(number);
        }
    }
    Ok(())
}

/// The thread of `group` that has this global invocation id, if any has.
fn thread_of(id: [u32; 3], group: [u32; 3], size: [u32; 3]) -> Option<usize> {
    if (0..3).any(|axis| id[axis].checked_div(size[axis]) != Some(group[axis])) {
        return None;
    }
    let [x, y, z] = [0, 1, 2].map(|axis| id[axis] % size[axis]);
    Some(((z * size[1] + y) * size[0] + x) as usize)
}

/// The value of [`Arg::WorkgroupInfo`] for the wave of `thread`.
fn workgroup_info(program: &Program, thread: usize, threads: usize) -> usize {
    let waves = threads.div_ceil(program.wave_size);
    let wave = thread / program.wave_size;
    let wave_id = if program.chip.has_wave_id_field { wave } else { 0 };
    waves | wave << 6 | wave_id << 20
}
