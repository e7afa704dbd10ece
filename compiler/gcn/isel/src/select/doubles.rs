//! Arithmetic on doubles. Each takes two registers, and only the vector unit has instructions for
//! them.

use aco::Opcode::{self, *};
use aco::{Operand, RegClass};
use gcn_isa::{Fields, Type, Valu};
use nir::AluOp::{self, *};
use nir::{Instr, Src};
use smallvec::SmallVec;

use super::{Selector, one};
use crate::emit::Dwords;

/// In the high dword.
const SIGN: u32 = 1 << 31;

/// The instruction that does an operation alone, or with modifiers.
fn opcode(op: AluOp) -> Option<Opcode> {
    Some(match op {
        Fadd | Fsub => v_add_f64,
        Fmul => v_mul_f64,
        Ffma => v_fma_f64,
        Fmin => v_min_f64,
        Fmax => v_max_f64,
        Ffloor => v_floor_f64,
        Fceil => v_ceil_f64,
        Ftrunc => v_trunc_f64,
        FroundEven => v_rndne_f64,
        Ffract => v_fract_f64,
        Ldexp => v_ldexp_f64,
        FrexpSig => v_frexp_mant_f64,
        FrexpExp => v_frexp_exp_i32_f64,
        Flt => v_cmp_lt_f64,
        Fge => v_cmp_ge_f64,
        Feq => v_cmp_eq_f64,
        Fneu => v_cmp_neq_f64,
        F2f32 => v_cvt_f32_f64,
        F2i32 => v_cvt_i32_f64,
        F2u32 => v_cvt_u32_f64,
        F2f64 => v_cvt_f64_f32,
        I2f64 => v_cvt_f64_i32,
        U2f64 => v_cvt_f64_u32,
        _ => return None,
    })
}

/// An operand with its source modifiers. The absolute value is taken first.
#[derive(Clone, Copy)]
struct Term {
    operand: Operand,
    neg: bool,
    abs: bool,
}

impl Term {
    fn plain(operand: Operand) -> Self {
        Self { operand, neg: false, abs: false }
    }
}

impl Selector<'_> {
    pub(super) fn double_alu(&mut self, op: AluOp, instr: &Instr) -> Option<Dwords> {
        if matches!(op, Fneg | Fabs) && !self.flushes(64) {
            return Some(self.change_sign(op, instr.srcs[0]));
        }
        let mut terms: SmallVec<[Term; 3]> = instr.srcs.iter().map(|&src| self.term(src)).collect();
        match op {
            Fsub | Fneg => {
                let last = terms.last_mut()?;
                last.neg = !last.neg;
            }
            Fabs => terms[0] = Term { abs: true, ..Term::plain(terms[0].operand) },
            _ => {}
        }
        // Modifiers need an instruction to sit on, and a product with 1 also flushes.
        if matches!(op, Fneg | Fabs | Fsat) {
            terms.insert(0, Term::plain(Operand::inline_double(1f64.to_bits())?));
            return Some(self.emit_double(v_mul_f64, &terms, op == Fsat));
        }
        Some(self.emit_double(opcode(op)?, &terms, false))
    }

    /// Where every reader takes the sign as a modifier, this is left dead.
    fn change_sign(&mut self, op: AluOp, src: Src) -> Dwords {
        let mut dwords = self.operands(src);
        dwords[1] = match op {
            Fneg => self.e.alu(Ixor, &[SIGN.into(), dwords[1]]),
            _ => self.e.and(dwords[1], !SIGN),
        };
        dwords
    }

    /// A source, with the negations and absolute values that lead to a double as its modifiers.
    fn term(&mut self, src: Src) -> Term {
        let function = self.function;
        if function.bits(src) != 64 {
            return Term::plain(self.operand(src));
        }
        let mut src = function.chase(src);
        let mut neg = false;
        let mut abs = false;
        while let Some(op @ (Fneg | Fabs)) = function[src.value].alu() {
            // Inside an absolute value, a sign counts for nothing.
            neg ^= op == Fneg && !abs;
            abs |= op == Fabs;
            src = function.chase(function[src.value].srcs[0]);
        }
        let operand =
            function.constant(src).and_then(Operand::inline_double).unwrap_or_else(|| {
                let dwords = self.operands(src);
                self.e.join(&dwords)
            });
        Term { operand, neg, abs }
    }

    fn emit_double(&mut self, opcode: Opcode, terms: &[Term], clamp: bool) -> Dwords {
        let mut modifiers = Valu { clamp, ..Valu::default() };
        for (index, term) in terms.iter().enumerate() {
            modifiers.neg |= u8::from(term.neg) << index;
            modifiers.abs |= u8::from(term.abs) << index;
        }
        let operands: Dwords = terms.iter().map(|term| term.operand).collect();
        let result_type = opcode.info().defs[0];
        let class = match result_type {
            Type::Mask => self.e.lane_mask(),
            Type::F64 => RegClass::V2,
            _ => RegClass::V1,
        };
        let result = self.e.op_with(opcode, class, &operands, Fields::Valu(modifiers));
        if result_type == Type::Mask {
            one(self.e.note_mask(result))
        } else {
            self.e.dwords(result)
        }
    }
}
