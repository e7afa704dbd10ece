//! The task shader: a compute shader whose workgroups each fill one entry of two rings.
//!
//! The *payload ring* takes what the mesh workgroups are to know. The *draw ring* takes how many of
//! them are to run. The command processor watches that ring, and launches each entry once it is
//! marked as ready.

use aco::{Barrier, Operand, Scope, Storage};
use core_pipeline::executable::gcn::{Arg, MeshShading, Ring};
use gcn_isa::{Cache, CacheScope};
use nir::Intrinsic::*;
use nir::{AluOp, Instr};

use super::ComputeAbi;
use super::kept::{Kept, Key};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size};
use crate::select::{Call, Selector, StageAbi, one};

pub struct TaskAbi {
    compute: ComputeAbi,
    grid: Kept,
}

impl TaskAbi {
    pub fn new(selector: &mut Selector, compute: ComputeAbi) -> Self {
        let e = &mut *selector.e;
        e.because("entry in the task rings");
        // Every workgroup of a dispatch is given the same entry, and adds its own number.
        let id = ComputeAbi::workgroup_id(e);
        let counts = e.wide_arg(Arg::NumWorkgroups);
        let mut number = id[2];
        for axis in [1, 0] {
            let outer = e.alu(AluOp::Imul, &[number, counts[axis]]);
            number = e.add(outer, id[axis]);
        }
        let entry = e.add(e.arg(Arg::TaskRingEntry), number);
        e.replace_arg(Arg::TaskRingEntry, entry);
        Self { compute, grid: Kept::new(selector, (0..3).map(Key::Count).collect()) }
    }

    /// When the shader has ended, its first invocation fills the entry of the draw ring.
    pub fn launch(&self, selector: &mut Selector) {
        let grid: Vec<Operand> = self.grid.values(selector).into_values().collect();
        let e = &mut *selector.e;
        e.because("launch of the mesh workgroups");
        // They may start as soon as the entry is ready, and must find all that was stored for them.
        let has_other_waves = e.program.workgroup_size > e.wave_size();
        let exec_scope = if has_other_waves { Scope::Workgroup } else { Scope::Subgroup };
        let storage = Storage::BUFFER | Storage::IMAGE;
        e.barrier(Barrier { storage, scope: Scope::Device, exec_scope });

        let is_first = self.compute.is_first_invocation(e);
        e.when(is_first, |e| {
            let descriptor = e.ring_descriptor(Ring::TaskDraw);
            let place = e.task_ring_offset(MeshShading::DRAW_ENTRY_BYTES);
            let cache = Cache::ring_store(CacheScope::System, e.chip());
            let entry = BufferAccess::new(descriptor, Address::fixed(0)).to_ring(place, cache);
            e.buffer_store_dwords(entry, &grid);
            // Nothing clears an entry. Instead "ready" is 1 on one lap of the ring, and 0 on the
            // next.
            let lap_bit = e.chip().task_ring_entries.ilog2();
            let ready = e.field(e.arg(Arg::TaskRingEntry), lap_bit, 1);
            let (scope, exec_scope) = (Scope::Invocation, Scope::Invocation);
            e.barrier(Barrier { storage: Storage::VMEM_OUTPUT, scope, exec_scope });
            e.buffer_store(entry.plus(MeshShading::READY_BYTE), Size::Byte, &[ready]);
        });
    }
}

impl StageAbi for TaskAbi {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        match call.intrinsic {
            LoadNumWorkgroups => Some(selector.e.wide_arg(Arg::NumWorkgroups)),
            LoadDrawId => Some(one(selector.e.arg(Arg::DrawId))),
            LaunchMeshWorkgroups => {
                for (axis, extent) in selector.operands(call.src("grid")).into_iter().enumerate() {
                    self.grid.set(selector, Key::Count(axis), extent);
                }
                Some(Dwords::new())
            }
            _ => self.compute.intrinsic(selector, call),
        }
    }

    fn changes_carried(&self, instr: &Instr) -> bool {
        self.grid.needs_phi_after(instr)
    }
}

impl Emitter {
    /// Where this workgroup's entry starts, in a task ring whose entries have this size.
    pub fn task_ring_offset(&mut self, entry_bytes: u32) -> Operand {
        let entry = self.and(self.arg(Arg::TaskRingEntry), self.chip().task_ring_entries - 1);
        self.shl(entry, entry_bytes.ilog2())
    }
}
