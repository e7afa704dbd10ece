//! Operations on two 16-bit components, which share a register and an instruction.
//!
//! A packed instruction picks a half of each source for its low result (`opsel`) and one for its high
//! result (`opsel_hi`), and can negate either. So a swizzle within one dword costs nothing.

use aco::{Opcode, Operand};
use gcn_isa::Valu;
use nir::AluOp::{self, *};
use nir::{Instr, Src};

use super::Selector;
use super::alu::HALF_ONE;
use crate::emit::Dwords;

/// One source of a packed instruction. The arrays are for the low and the high result.
#[derive(Clone, Copy)]
struct Source {
    dword: Operand,
    reads_high: [bool; 2],
    is_negated: [bool; 2],
}

impl Source {
    /// The same constant for both results. As one half, it has a chance to be inline.
    fn splat(bits: u32) -> Source {
        let short = bits as i16;
        let bits = if (-16..0).contains(&short) { short as u32 } else { bits & 0xffff };
        Source { dword: bits.into(), reads_high: [false; 2], is_negated: [false; 2] }
    }

    fn negated(self) -> Source {
        Source { is_negated: self.is_negated.map(|is_negated| !is_negated), ..self }
    }
}

impl Selector<'_> {
    pub(super) fn packed_alu(&mut self, op: AluOp, instr: &Instr) -> Option<Dwords> {
        use Opcode::*;
        if op == Vec2 {
            return Some(self.gather_pair(instr));
        }
        let mut sources: Vec<Source> = instr.srcs.iter().map(|&src| self.source(src, op)).collect();
        let x = sources[0];
        let zero = Source::splat(0);
        let one = Source::splat(HALF_ONE);
        let dword = match op {
            Fneg => self.packed(v_pk_mul_f16, &[one, x.negated()], false),
            Fabs => self.packed(v_pk_max_f16, &[x, x.negated()], false),
            Fsat => self.packed(v_pk_mul_f16, &[one, x], true),
            Fsub => {
                sources[1] = sources[1].negated();
                self.packed(v_pk_add_f16, &sources, false)
            }
            Ineg => self.packed(v_pk_sub_u16, &[zero, x], false),
            Iabs => {
                let dword = self.packed(v_pk_sub_u16, &[zero, x], false);
                let negated = Source { dword, reads_high: [false, true], ..x };
                self.packed(v_pk_max_i16, &[x, negated], false)
            }
            _ => self.packed(packed_opcode(op)?, &sources, false),
        };
        Some(self.halves(dword))
    }

    pub(super) fn halves(&mut self, dword: Operand) -> Dwords {
        Dwords::from_slice(&[dword, self.high_half(dword)])
    }

    /// Two values are packed where the `vec2` is, which may be before the loop that reads them.
    fn gather_pair(&mut self, vec: &Instr) -> Dwords {
        let [low, high] = [0, 1].map(|index| self.operands_or_undefined(vec.srcs[index])[0]);
        if low.is_undefined() || high.is_undefined() || self.in_one_dword([low, high]).is_some() {
            return Dwords::from_slice(&[low, high]);
        }
        let dword = self.pack(low, high);
        self.halves(dword)
    }

    fn packed(&mut self, opcode: Opcode, sources: &[Source], clamp: bool) -> Operand {
        let mut valu = Valu { clamp, ..Valu::default() };
        for (index, source) in sources.iter().enumerate() {
            valu.opsel |= u8::from(source.reads_high[0]) << index;
            valu.opsel_hi |= u8::from(source.reads_high[1]) << index;
            valu.neg |= u8::from(source.is_negated[0]) << index;
            valu.neg_hi |= u8::from(source.is_negated[1]) << index;
        }
        let operands: Dwords = sources.iter().map(|source| source.dword).collect();
        self.e.valu_with(opcode, &operands, valu)
    }

    /// A source of `op`, with any negation before it as a modifier.
    fn source(&mut self, src: Src, op: AluOp) -> Source {
        // The maximum of a zero and its negation may be either, so `fabs` keeps to one order.
        if op.info().inputs[0].base == nir::BaseType::Float && op != Fabs {
            let halves = [0, 1].map(|channel| self.without_negation(src.channel(channel)));
            if let Some(source) = self.in_one_dword(halves.map(|(value, _)| value)) {
                return Source { is_negated: halves.map(|(_, is_negated)| is_negated), ..source };
            }
        }
        let [low, high] = [0, 1].map(|channel| self.operand(src.channel(channel)));
        self.in_one_dword([low, high]).unwrap_or_else(|| Source {
            dword: self.pack(low, high),
            reads_high: [false, true],
            is_negated: [false; 2],
        })
    }

    fn without_negation(&self, scalar: Src) -> (Operand, bool) {
        let scalar = self.function.chase(scalar);
        let instr = &self.function[scalar.value];
        match instr.alu() {
            Some(Fneg) => (self.operand(instr.srcs[0].channel(scalar.swizzle[0])), true),
            _ => (self.operand(scalar), false),
        }
    }

    /// Two values as a source, if that takes no instruction.
    fn in_one_dword(&self, halves: [Operand; 2]) -> Option<Source> {
        let is_negated = [false; 2];
        if let [Some(low), Some(high)] = halves.map(|half| Some(half.constant()? & 0xffff)) {
            let both =
                Source { dword: (high << 16 | low).into(), reads_high: [false, true], is_negated };
            return Some(if low == high { Source::splat(low) } else { both });
        }
        let [(dword, low), (other, high)] = halves.map(|half| self.locate(half));
        (dword == other).then_some(Source { dword, reads_high: [low != 0, high != 0], is_negated })
    }
}

fn packed_opcode(op: AluOp) -> Option<Opcode> {
    use Opcode::*;
    Some(match op {
        Fadd => v_pk_add_f16,
        Fmul => v_pk_mul_f16,
        Ffma => v_pk_fma_f16,
        Fmin => v_pk_min_f16,
        Fmax => v_pk_max_f16,
        Iadd => v_pk_add_u16,
        Isub => v_pk_sub_u16,
        Imul => v_pk_mul_lo_u16,
        Imin => v_pk_min_i16,
        Imax => v_pk_max_i16,
        Umin => v_pk_min_u16,
        Umax => v_pk_max_u16,
        _ => return None,
    })
}
