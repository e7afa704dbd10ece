//! Stores, atomics and coherent image reads, all of which go through a *random access target*
//! (RAT).
//!
//! A RAT operation is an export: it sends a GPR of data and a GPR of coordinates, and writes no
//! register. One that has a result leaves it in the RAT's return buffer, from which a fetch then
//! takes it:
//!
//! ```text
//! MEM_RAT   RAT0 ADD_RTN R1, R2     R1.x is added at R2.x; R1.y is the lane's place for the result
//! WAIT_ACK
//! VFETCH    R0.x, R1.y
//! ```

use core_pipeline::executable::r600::{self, Resource};
use nir::{AtomicOp, Indices, Intrinsic};
use r600_isa::{CfOp, Chan, Format, MemoryWrite, Rat, RatOp, Special, Vtx};

use super::Selector;
use super::bindings::{Chosen, index_space};
use super::buffers::word_fetch;
use super::emit::{Emitter, Selected, Vector, vector};
use crate::ir::{Op, Spaces, Src, Value, WAVE_SIZE};

/// Each atomic's opcode without a result, and with one.
pub type AtomicTable<T> = &'static [(AtomicOp, T, T)];

const ATOMICS: AtomicTable<RatOp> = &[
    (AtomicOp::Iadd, RatOp::Add, RatOp::AddRtn),
    (AtomicOp::Imin, RatOp::MinInt, RatOp::MinIntRtn),
    (AtomicOp::Umin, RatOp::MinUint, RatOp::MinUintRtn),
    (AtomicOp::Imax, RatOp::MaxInt, RatOp::MaxIntRtn),
    (AtomicOp::Umax, RatOp::MaxUint, RatOp::MaxUintRtn),
    (AtomicOp::Iand, RatOp::And, RatOp::AndRtn),
    (AtomicOp::Ior, RatOp::Or, RatOp::OrRtn),
    (AtomicOp::Ixor, RatOp::Xor, RatOp::XorRtn),
    (AtomicOp::Xchg, RatOp::XchgRtn, RatOp::XchgRtn),
    (AtomicOp::Cmpxchg, RatOp::CmpxchgInt, RatOp::CmpxchgIntRtn),
];

/// How many waves of each shader engine a return buffer has room for.
const WAVES_PER_ENGINE: u32 = 256;

#[derive(Default)]
pub struct State {
    /// The lane's element of a return buffer.
    return_address: Src,
    has_buffer_atomics: bool,
}

/// A RAT, and the element of it to work on.
#[derive(Clone, Copy)]
pub struct RatTarget {
    pub rat: r600::Rat,
    pub chosen: Chosen,
    pub coordinates: Vector,
}

pub fn is_atomic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::{ImageAtomic, ImageAtomicSwap, SsboAtomic, SsboAtomicSwap};
    matches!(intrinsic, SsboAtomic | SsboAtomicSwap | ImageAtomic | ImageAtomicSwap)
}

impl Emitter {
    pub fn write_rat(&mut self, op: RatOp, target: RatTarget, data: Vector) -> Selected {
        let id = self.rat_id(target.rat, target.chosen.count)?;
        let cf_op = if op == RatOp::StoreRaw { CfOp::MemRatNocache } else { CfOp::MemRat };
        let write =
            MemoryWrite { op: cf_op, indexed: true, acknowledge: true, ..MemoryWrite::default() };
        let rat = Rat { op, id, id_index: target.chosen.index, write };
        let instr = self.emit(Op::Rat(rat), &[], [data, target.coordinates].as_flattened());
        instr.reads = index_space(&[target.chosen.index]);
        instr.writes = Spaces::MEMORY;
        Ok(())
    }
}

impl Selector<'_> {
    /// Looks at what the shader does with RATs. A return buffer has an element for every lane that
    /// can be running.
    pub(super) fn prepare_rats(&mut self) {
        let mut returns = false;
        for (value, intrinsic, indices) in self.function.intrinsics_in(&self.function.body) {
            self.rats.has_buffer_atomics |=
                matches!(intrinsic, Intrinsic::SsboAtomic | Intrinsic::SsboAtomicSwap);
            // An exchange has no opcode without a result.
            returns |= is_atomic(intrinsic)
                && (self.needed(value) != 0 || indices.atomic_op == AtomicOp::Xchg);
            returns |= intrinsic == Intrinsic::ImageLoad && self.loads_through_rat(indices);
        }
        if !returns || !self.out.has_rats() {
            return;
        }
        self.out.because("the lane's place in the buffers to which RATs return");
        let lane = self.out.program.regs.add(Some(Chan::X));
        self.out.emit(Op::LaneId, &[Some(lane)], &[]);
        let [engine, wave] =
            [Special::ShaderEngineId, Special::WaveId].map(|id| Src::from(Value::Special(id)));
        let wave = self.out.multiply_add(engine, WAVES_PER_ENGINE, wave);
        self.rats.return_address = self.out.multiply_add(wave, WAVE_SIZE.into(), lane.into());
    }

    pub(super) fn storage_target(
        &mut self,
        indices: &Indices,
        element: nir::Src,
        offset: nir::Src,
    ) -> Selected<RatTarget> {
        let chosen = self.descriptor_of(indices, element)?;
        let (varying, constant) = self.split_offset(offset, indices.base);
        let words = varying.map_or(Src::ZERO, |varying| self.quotient(varying, 2));
        let word = self.out.add_constant(words, (constant as i32 >> 2) as u32);
        Ok(RatTarget { rat: r600::Rat::Buffer(chosen.first), chosen, coordinates: vector([word]) })
    }

    pub(super) fn store_to_buffer(&mut self, indices: &Indices, srcs: &[nir::Src]) -> Selected {
        let data = self.vector(srcs[0]);
        // `STORE_RAW` goes past the cache in which atomics work, so the two would miss each other's
        // writes.
        if self.out.chip().raw_stores && !self.rats.has_buffer_atomics {
            let target = self.storage_target(indices, srcs[1], srcs[2])?;
            return self.out.write_rat(RatOp::StoreRaw, target, data);
        }
        for word in 0..srcs[0].components {
            let target =
                self.storage_target(&indices.advanced_by(4 * u32::from(word)), srcs[1], srcs[2])?;
            self.out.write_rat(RatOp::StoreTyped, target, vector([data[usize::from(word)]]))?;
        }
        Ok(())
    }

    /// `operands` are the data, after the value to compare with if there is one.
    pub(super) fn atomic(
        &mut self,
        target: RatTarget,
        op: AtomicOp,
        operands: &[nir::Src],
        value: nir::Value,
    ) -> Selected<Vector> {
        let op = self.atomic_opcode(ATOMICS, op, operands.len(), value)?;
        // The data goes in x, the place for the result in y, and the value to compare with where
        // the chip wants it.
        let mut data = vector([self.src(operands[operands.len() - 1])]);
        if let [compare, _] = operands {
            data[self.out.chip().compare_channel] = self.src(*compare);
        }
        if op.returns() {
            data[1] = self.rats.return_address;
        }
        self.out.write_rat(op, target, data)?;
        if self.needed(value) == 0 {
            return Ok(Vector::default());
        }
        self.fetch_returned(target, 1)
    }

    /// The opcode for an atomic with so many operands. It has a result only if `value` is read.
    pub(super) fn atomic_opcode<T: Copy>(
        &self,
        table: AtomicTable<T>,
        op: AtomicOp,
        operands: usize,
        value: nir::Value,
    ) -> Selected<T> {
        let op = if operands == 2 { AtomicOp::Cmpxchg } else { op };
        let Some(&(_, silent, returning)) = table.iter().find(|row| row.0 == op) else {
            return self.out.lacks("floating-point atomics");
        };
        Ok(if self.needed(value) == 0 { silent } else { returning })
    }

    /// The components in `mask` of an element, by an operation that changes nothing and returns the
    /// old value.
    pub(super) fn read_rat(&mut self, target: RatTarget, mask: u8) -> Selected<Vector> {
        let data = vector([Src::UNUSED, self.rats.return_address]);
        self.out.write_rat(RatOp::NopRtn, target, data)?;
        self.fetch_returned(target, mask)
    }

    fn fetch_returned(&mut self, target: RatTarget, mask: u8) -> Selected<Vector> {
        let resource = self.out.resource_id(Resource::Returned(target.rat), target.chosen.count)?;
        let format = Format::of_resource();
        let fetch =
            Vtx { format, resource_index: target.chosen.index, ..word_fetch(resource, 0, 4) };
        Ok(self.out.fetch_buffer(fetch, self.rats.return_address, mask, Spaces::MEMORY))
    }
}
