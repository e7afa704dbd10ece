//! Built-in functions that SPIR-V has for 32 bits only, on operands of other widths.

use rspirv::spirv::{GlslStd450Op as Ext, Op, Word};

use super::Emitter;
use super::arithmetic::Shaped;
use super::intrinsic::{core_for_class, math_for_class};
use crate::builtin::intrinsic::Intrinsic;
use crate::hir::ExprId;
use crate::scalar::{Class, Scalar};
use crate::types::{Numeric, Type};

pub fn needs_32_bits(intrinsic: Intrinsic) -> bool {
    use Op::*;
    match intrinsic {
        Intrinsic::Math(op) => matches!(op, Ext::FindILsb | Ext::FindSMsb),
        Intrinsic::Core(op) => {
            matches!(op, BitCount | BitReverse | BitFieldInsert | BitFieldSExtract)
                || matches!(op, DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine)
                || matches!(op, DPdxCoarse | DPdyCoarse | FwidthCoarse)
        }
        _ => false,
    }
}

impl Emitter<'_> {
    pub(super) fn through_32_bits(
        &mut self,
        intrinsic: Intrinsic,
        result: Numeric,
        arguments: &[ExprId],
    ) -> Word {
        let operands: Vec<Shaped> =
            arguments.iter().map(|&argument| self.shaped(argument)).collect();
        let (value, shape) = operands[0];
        if shape.scalar.bits() == 64 {
            let counts = self.count_in_halves(intrinsic, value, shape);
            return self.convert(counts, shape.with_scalar(Scalar::Int), result.scalar);
        }
        let mut narrow = shape;
        let mut values: Vec<Word> = operands.iter().map(|operand| operand.0).collect();
        if intrinsic == Intrinsic::Core(Op::BitCount) {
            // The copies of a sign must not be counted.
            narrow.scalar = shape.scalar.with_class(Class::Unsigned);
            values[0] = self.convert(value, shape, narrow.scalar);
        }
        let wide = narrow.with_scalar(Scalar::Int.with_class(narrow.scalar.class()));
        let widened = if intrinsic == Intrinsic::Core(Op::BitFieldInsert) { 2 } else { 1 };
        for value in &mut values[..widened] {
            *value = self.convert(*value, narrow, wide.scalar);
        }
        let mut answer = self.apply(intrinsic, wide, &values);
        if intrinsic == Intrinsic::Core(Op::BitReverse) {
            let unused = self.filled(wide, (32 - shape.scalar.bits()).into());
            answer = self.op(Op::ShiftRightLogical, &wide.into(), &[answer, unused]);
        }
        self.convert(answer, wide, result.scalar)
    }

    fn apply(&mut self, intrinsic: Intrinsic, shape: Numeric, values: &[Word]) -> Word {
        let class = shape.scalar.class();
        match intrinsic {
            Intrinsic::Math(op) => {
                let ty = self.type_id(&shape.into());
                self.math(math_for_class(op, class), ty, values)
            }
            Intrinsic::Core(op) => {
                self.require_for(op);
                self.op(core_for_class(op, class), &shape.into(), values)
            }
            _ => unreachable!("{intrinsic:?} has a form for every width"),
        }
    }

    /// `bitCount`, `findLSB` or `findMSB` of 64-bit integers, as 32-bit ones.
    fn count_in_halves(&mut self, intrinsic: Intrinsic, mut value: Word, shape: Numeric) -> Word {
        let long = Type::from(shape);
        if intrinsic == Intrinsic::Math(Ext::FindSMsb) && shape.scalar.class() == Class::Signed {
            // In a negative number, it is the highest 0 that is sought.
            let last_bit = self.filled(shape, 63);
            let sign = self.op(Op::ShiftRightArithmetic, &long, &[value, last_bit]);
            value = self.op(Op::BitwiseXor, &long, &[value, sign]);
        }
        let word = shape.with_scalar(Scalar::Uint);
        let half_width = self.filled(word, 32);
        let upper = self.op(Op::ShiftRightLogical, &long, &[value, half_width]);
        let [low, high] = [value, upper].map(|half| {
            let half = self.convert(half, shape, Scalar::Uint);
            self.apply(intrinsic, word, &[half])
        });
        let int = shape.with_scalar(Scalar::Int);
        if intrinsic == Intrinsic::Core(Op::BitCount) {
            return self.op(Op::IAdd, &int.into(), &[low, high]);
        }
        // A half with no such bit gives -1, which this leaves alone, and which loses either comparison.
        let high = self.op(Op::BitwiseOr, &word.into(), &[high, half_width]);
        let choice =
            if intrinsic == Intrinsic::Math(Ext::FindILsb) { Ext::UMin } else { Ext::SMax };
        let ty = self.type_id(&int.into());
        self.math(choice, ty, &[low, high])
    }
}
