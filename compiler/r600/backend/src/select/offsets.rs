//! Takes byte offsets apart, since most of the hardware counts in words or vec4s and adds a
//! constant for free.

use nir::AluOp as Nir;
use r600_isa::AluOp;

use super::Selector;
use crate::ir::Src;

/// How many additions deep an offset is searched for its factors.
const DEPTH: u32 = 3;

impl Selector<'_> {
    /// The constant one of a commutative instruction's sources, and the other.
    fn constant_operand(&self, instr: &nir::Instr) -> Option<(u32, nir::Src)> {
        match self.src(instr.srcs[0]).constant() {
            Some(constant) => Some((constant, instr.srcs[1])),
            None => Some((self.src(instr.srcs[1]).constant()?, instr.srcs[0])),
        }
    }

    /// The part of `offset + base` that varies, if any, and the constant part.
    pub(super) fn split_offset(&self, offset: nir::Src, base: u32) -> (Option<nir::Src>, u32) {
        if let Some(constant) = self.src(offset).constant() {
            return (None, constant.wrapping_add(base));
        }
        let instr = &self.function[self.function.chase(offset).value];
        // The instructions' offset fields have no sign.
        if instr.alu() == Some(Nir::Iadd)
            && let Some((constant, rest)) = self.constant_operand(instr)
            && constant as i32 >= 0
        {
            return (Some(rest), constant.wrapping_add(base));
        }
        (Some(offset), base)
    }

    /// `offset >> shift`, if the offset was made by multiplying, so that no shift is needed.
    pub(super) fn exact_quotient(&mut self, offset: nir::Src, shift: u32) -> Option<Src> {
        self.quotient_within(offset, shift, DEPTH)
    }

    fn quotient_within(&mut self, offset: nir::Src, shift: u32, depth: u32) -> Option<Src> {
        let divide =
            |bits: u32| (bits.trailing_zeros() >= shift).then_some(((bits as i32) >> shift) as u32);
        if let Some(bits) = self.src(offset).constant() {
            return divide(bits).map(Src::int);
        }
        let instr = &self.function[self.function.chase(offset).value];
        let (factor, index) = match instr.alu()? {
            Nir::Ishl => (1 << (self.src(instr.srcs[1]).constant()? % 32), instr.srcs[0]),
            Nir::Imul => self.constant_operand(instr)?,
            Nir::Iadd if depth > 0 => {
                let first = self.quotient_within(instr.srcs[0], shift, depth - 1)?;
                let second = self.quotient_within(instr.srcs[1], shift, depth - 1)?;
                return Some(self.out.alu(AluOp::AddInt, &[first, second]));
            }
            _ => return None,
        };
        let index = self.src(index);
        Some(match divide(factor)? {
            1 => index,
            factor if factor.is_power_of_two() => {
                self.out.alu(AluOp::LshlInt, &[index, Src::int(factor.ilog2())])
            }
            factor => self.out.alu(AluOp::MulloInt, &[index, Src::int(factor)]),
        })
    }

    /// `offset >> shift`, with the sign kept: a negative offset may be made up for by the base.
    pub(super) fn quotient(&mut self, offset: nir::Src, shift: u32) -> Src {
        self.exact_quotient(offset, shift)
            .unwrap_or_else(|| self.out.alu(AluOp::AshrInt, &[self.src(offset), Src::int(shift)]))
    }
}
