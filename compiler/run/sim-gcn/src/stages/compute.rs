//! Dispatches compute workgroups.

use core_pipeline::executable::gcn::{Arg, HwStage};
use itertools::iproduct;
use sim::{Result, Watch};

use crate::launch::{Gpu, Launch, one};
use crate::program::Program;

pub fn run_compute(mut gpu: Gpu, workgroups: [u32; 3]) -> Result<()> {
    let program = gpu.require(HwStage::Compute)?;
    let size = program.config.workgroup_size;
    let threads = size.iter().product::<u32>() as usize;
    // For the programs that load the size of the dispatch from memory.
    let counts = workgroups.map(u32::to_le_bytes);
    gpu.memory.driver[gpu.tables.num_workgroups as usize..][..12]
        .copy_from_slice(counts.as_flattened());

    let [columns, rows, layers] = workgroups;
    for (z, y, x) in iproduct!(0..layers, 0..rows, 0..columns) {
        let group = [x, y, z];
        let arguments = |arg, thread: usize| match arg {
            Arg::LocalId(axis) => one(*local_id(thread, size).get(usize::from(axis))?),
            Arg::PackedLocalIds => {
                let [x, y, z] = local_id(thread, size);
                one(x | y << 10 | z << 20)
            }
            Arg::WorkgroupId(axis) => one(*group.get(usize::from(axis))?),
            Arg::NumWorkgroups => Some(workgroups),
            Arg::WorkgroupInfo => one(workgroup_info(program, thread, threads)),
            _ => None,
        };
        let watched = match gpu.context.watch {
            Some(Watch::Invocation(id)) => thread_of(id, group, size),
            _ => None,
        };
        gpu.allocate_lds(program.config.lds_bytes)?;
        gpu.launch(Launch::new(program, threads, &arguments, watched))?;
    }
    Ok(())
}

/// Threads are numbered along x, then y, then z.
fn local_id(thread: usize, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let thread = thread as u32;
    [thread % width, thread / width % height, thread / (width * height)]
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
