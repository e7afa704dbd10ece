//! The local data share, which holds compute shaders' shared variables and tessellation's patches.

use nir::{AtomicOp, Indices};
use r600_isa::{AluOp, Chip, DsOp, Special};

use super::Selector;
use super::emit::{Emitter, Selected, Vector, masked_vector, vector};
use super::rats::AtomicTable;
use crate::ir::{Op, Spaces, Src, Value};

/// The two data shares have the same operations.
pub const ATOMICS: AtomicTable<DsOp> = &[
    (AtomicOp::Iadd, DsOp::Add, DsOp::AddRet),
    (AtomicOp::Imin, DsOp::MinInt, DsOp::MinIntRet),
    (AtomicOp::Umin, DsOp::MinUint, DsOp::MinUintRet),
    (AtomicOp::Imax, DsOp::MaxInt, DsOp::MaxIntRet),
    (AtomicOp::Umax, DsOp::MaxUint, DsOp::MaxUintRet),
    (AtomicOp::Iand, DsOp::And, DsOp::AndRet),
    (AtomicOp::Ior, DsOp::Or, DsOp::OrRet),
    (AtomicOp::Ixor, DsOp::Xor, DsOp::XorRet),
    (AtomicOp::Xchg, DsOp::Write, DsOp::XchgRet),
    (AtomicOp::Cmpxchg, DsOp::CmpStore, DsOp::CmpXchgRet),
];

/// The furthest, in words, that `LDS_WRITE_REL`'s second word can lie from its first.
const MAX_OFFSET: u32 = 63;
const MAX_WORKGROUP_SIZE: u64 = 1024;

/// A byte address, with its constant part kept apart so that each word's address takes one
/// addition.
#[derive(Clone, Copy)]
pub struct LdsAddress {
    pub varying: Src,
    pub constant: u32,
}

impl Emitter {
    /// One operation, `word` words after `address`. Gives its result, if it has one.
    fn lds(&mut self, op: DsOp, address: LdsAddress, word: usize, data: &[Src]) -> Src {
        let address =
            self.add_constant(address.varying, address.constant.wrapping_add(4 * word as u32));
        self.lone_lds_write = None;
        self.emit(Op::Lds(op, 0), &[], &[&[address], data].concat()).writes = Spaces::LDS;
        if !op.returns() {
            return Src::UNUSED;
        }
        let dst = self.reg();
        let oldest_result = Value::Special(Special::LdsPopA).into();
        self.emit(Op::Alu(AluOp::Mov), &[Some(dst)], &[oldest_result]).writes = Spaces::LDS_QUEUE;
        dst.into()
    }

    /// Reads the words in `mask`.
    pub fn read_lds(&mut self, address: LdsAddress, mask: u8) -> Vector {
        masked_vector(mask, |word| self.lds(DsOp::ReadRet, address, word, &[]))
    }

    /// Writes the words that `data` has. Each joins the write just before, if that has room and is
    /// near enough.
    pub fn write_lds(&mut self, address: LdsAddress, data: Vector) {
        for (word, value) in data.into_iter().enumerate().filter(|(_, value)| value.is_used()) {
            let here =
                LdsAddress { constant: address.constant.wrapping_add(4 * word as u32), ..address };
            let distance = |earlier: LdsAddress| here.constant.wrapping_sub(earlier.constant) / 4;
            match self.lone_lds_write.take() {
                Some((earlier, at))
                    if earlier.varying == here.varying
                        && (1..=MAX_OFFSET).contains(&distance(earlier)) =>
                {
                    // The pair takes the later place, where both values are known.
                    let mut write = self.current.remove(at);
                    write.op = Op::Lds(DsOp::WriteRel, distance(earlier) as u8);
                    write.srcs.push(value);
                    self.trace.merge(write.id, self.origin);
                    self.push(write);
                }
                _ => {
                    self.lds(DsOp::Write, here, 0, &[value]);
                    self.lone_lds_write = Some((here, self.current.len() - 1));
                }
            }
        }
    }
}

impl Selector<'_> {
    pub(super) fn begin_compute(&mut self) -> Selected {
        let size = self.shader.info.workgroup_size.unwrap_or([1; 3]);
        let invocations = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        if invocations > MAX_WORKGROUP_SIZE {
            let what = format!("work groups of more than {MAX_WORKGROUP_SIZE} invocations");
            return self.out.lacks(what);
        }
        if self.shader.info.shared_size > Chip::LDS_BYTES {
            let what = format!("more than {} bytes of shared memory", Chip::LDS_BYTES);
            return self.out.lacks(what);
        }
        let config = &mut self.out.program.config;
        config.workgroup_size = size;
        config.lds_bytes = self.shader.info.shared_size;
        Ok(())
    }

    pub(super) fn shared_address(&self, indices: &Indices, offset: nir::Src) -> LdsAddress {
        let (varying, constant) = self.split_offset(offset, indices.base);
        LdsAddress { varying: varying.map_or(Src::ZERO, |varying| self.src(varying)), constant }
    }

    pub(super) fn shared_atomic(
        &mut self,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let data: Vec<Src> = srcs[1..].iter().map(|&src| self.src(src)).collect();
        let op = self.atomic_opcode(ATOMICS, indices.atomic_op, data.len(), value)?;
        Ok(vector([self.out.lds(op, self.shared_address(indices, srcs[0]), 0, &data)]))
    }
}
