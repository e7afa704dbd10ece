//! Dispatches compute workgroups.

use core_pipeline::executable::gcn::{Arg, HwStage};
use sim::{Result, Watch};

use crate::launch::{Gpu, Launch, one};

pub fn run_compute(mut gpu: Gpu, workgroups: [u32; 3]) -> Result<()> {
    let program = gpu.require(HwStage::Compute)?;
    let size = program.config.workgroup_size;
    let threads = size.iter().product::<u32>() as usize;
    let counts = workgroups.map(u32::to_le_bytes);
    gpu.memory.driver[gpu.tables.num_workgroups as usize..][..12]
        .copy_from_slice(counts.as_flattened());
    let [columns, rows, layers] = workgroups;
    for group in
        (0..layers).flat_map(|z| (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y, z])))
    {
        let local_id = |thread: usize| {
            [
                thread as u32 % size[0],
                thread as u32 / size[0] % size[1],
                thread as u32 / (size[0] * size[1]),
            ]
        };
        let arguments = |arg, thread: usize| match arg {
            Arg::LocalId(axis) => one(*local_id(thread).get(usize::from(axis))?),
            Arg::PackedLocalIds => {
                one(local_id(thread).iter().rev().fold(0, |packed, id| packed << 10 | id))
            }
            Arg::WorkgroupId(axis) => one(*group.get(usize::from(axis))?),
            Arg::NumWorkgroups => Some(workgroups),
            Arg::WorkgroupInfo => {
                let wave = thread / program.wave_size;
                one(threads.div_ceil(program.wave_size)
                    | wave << 6
                    | if program.chip.has_wave_id_field { wave << 20 } else { 0 })
            }
            _ => None,
        };
        let watched = match gpu.context.watch {
            Some(Watch::Invocation(id))
                if (0..3).all(|axis| id[axis] / size[axis].max(1) == group[axis]) =>
            {
                (0..threads).find(|&thread| {
                    (0..3).all(|axis| local_id(thread)[axis] == id[axis] % size[axis])
                })
            }
            _ => None,
        };
        gpu.allocate_lds(program.config.lds_bytes)?;
        gpu.launch(Launch { program, threads, arguments: &arguments, coverage: None, watched })?;
    }
    Ok(())
}
