//! What the atomic instructions of buffers, images, global memory and LDS have in common.

use aco::{Instruction, Opcode, Operand};
use gcn_isa::{AtomicOp, Cache, Format};

use super::{Call, Selected, Selector};
use crate::emit::{Address, BufferAccess, Dwords, atomic_opcode};

pub struct Atomic {
    pub opcode: Opcode,
    value: Dwords,
    /// What a compare-and-swap expects to find.
    compare: Option<Dwords>,
    /// The old value is wanted.
    returns: bool,
    pub cache: Cache,
}

impl Atomic {
    /// The data operand of any instruction but LDS's.
    pub fn data(&self) -> Dwords {
        self.value.iter().chain(self.compare.iter().flatten()).copied().collect()
    }
}

fn hardware_operation(op: nir::AtomicOp) -> AtomicOp {
    match op {
        nir::AtomicOp::Iadd => AtomicOp::Add,
        nir::AtomicOp::Imin => AtomicOp::SMin,
        nir::AtomicOp::Umin => AtomicOp::UMin,
        nir::AtomicOp::Imax => AtomicOp::SMax,
        nir::AtomicOp::Umax => AtomicOp::UMax,
        nir::AtomicOp::Iand => AtomicOp::And,
        nir::AtomicOp::Ior => AtomicOp::Or,
        nir::AtomicOp::Ixor => AtomicOp::Xor,
        nir::AtomicOp::Xchg => AtomicOp::Swap,
        nir::AtomicOp::Cmpxchg => AtomicOp::CompareSwap,
        nir::AtomicOp::Fadd => AtomicOp::FAdd,
        nir::AtomicOp::Fmin => AtomicOp::FMin,
        nir::AtomicOp::Fmax => AtomicOp::FMax,
    }
}

impl Selector<'_> {
    /// Finds the instruction of `format` that does an atomic intrinsic.
    pub(super) fn atomic(&self, call: Call, format: Format) -> Selected<Atomic> {
        let value = self.operands(call.src("data"));
        let compare = call.find("compare").map(|src| self.operands(src));
        let op = if compare.is_some() {
            AtomicOp::CompareSwap
        } else {
            hardware_operation(call.indices.atomic_op)
        };
        // LDS has no exchange that returns nothing.
        let returns = call.read != 0 || (format == Format::Ds && op == AtomicOp::Swap);
        let is_wide = value.len() == 2;
        let Some(opcode) = atomic_opcode(self.e.chip(), format, op, is_wide, returns) else {
            let name: &str = call.indices.atomic_op.into();
            let what =
                format!("{}-bit {name} for {}", call.instr.shape.bits, call.intrinsic.name());
            return Err(self.chip_lacks(call.instr.id, &what));
        };
        let cache = Cache::atomic(returns, self.e.chip());
        Ok(Atomic { opcode, value, compare, returns, cache })
    }

    /// Emits an atomic whose result, if it is wanted, takes `registers` VGPRs and begins with the
    /// old value.
    pub(super) fn finish_atomic(
        &mut self,
        atomic: &Atomic,
        instr: Instruction,
        registers: usize,
    ) -> Dwords {
        if !atomic.returns {
            self.e.emit(instr);
            return Dwords::new();
        }
        self.e.results_of(instr, registers)[..atomic.value.len()].into()
    }

    pub(super) fn buffer_atomic(&mut self, call: Call, access: BufferAccess) -> Selected {
        let atomic = self.atomic(call, Format::Mubuf)?;
        let data = self.e.join_in_vgprs(&atomic.data());
        let access = BufferAccess { cache: atomic.cache, ..access };
        let instr = self.e.buffer_instruction(atomic.opcode, access, Some(data));
        Ok(self.finish_atomic(&atomic, instr, data.size()))
    }

    pub(super) fn shared_atomic(&mut self, atomic: Atomic, address: Address) -> Dwords {
        let parts = atomic.compare.iter().chain([&atomic.value]);
        let mut data: Vec<Operand> = parts.map(|part| self.e.join_in_vgprs(part)).collect();
        if self.e.chip().lds_compare_swap_data_first {
            data.reverse();
        }
        let instr = self.e.lds_instruction(atomic.opcode, address, &data);
        self.finish_atomic(&atomic, instr, atomic.value.len())
    }
}
