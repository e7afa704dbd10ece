//! Built-in functions that SPIR-V has for 32 bits only, on operands of other widths.
//!
//! A narrower operand is widened, and the result narrowed again. A 64-bit one is split into halves.

use rspirv::spirv::{GlslStd450Op as Ext, Op, Word};

use super::Lowering;
use super::arithmetic::Shaped;
use super::opcode::{core_for_class, math_for_class};
use crate::{Class, ExprId, Intrinsic, Numeric, Scalar, Type};

const BIT_COUNT: Intrinsic = Intrinsic::Core(Op::BitCount);
const BIT_REVERSE: Intrinsic = Intrinsic::Core(Op::BitReverse);
const INSERT_FIELD: Intrinsic = Intrinsic::Core(Op::BitFieldInsert);
const LOWEST_BIT: Intrinsic = Intrinsic::Math(Ext::FindILsb);
const HIGHEST_BIT: Intrinsic = Intrinsic::Math(Ext::FindSMsb);

pub fn needs_32_bits(intrinsic: Intrinsic) -> bool {
    use Op::*;
    matches!(
        intrinsic,
        Intrinsic::Math(Ext::FindILsb | Ext::FindSMsb)
            | Intrinsic::Core(BitCount | BitReverse | BitFieldInsert | BitFieldSExtract)
            | Intrinsic::Core(DPdx | DPdxFine | DPdxCoarse | DPdy | DPdyFine | DPdyCoarse)
            | Intrinsic::Core(Fwidth | FwidthFine | FwidthCoarse)
    )
}

impl Lowering<'_> {
    pub(super) fn through_32_bits(
        &mut self,
        intrinsic: Intrinsic,
        result: Numeric,
        arguments: &[ExprId],
    ) -> Word {
        let Shaped { id: first, shape } = self.shaped(arguments[0]);
        if shape.scalar.bits() == 64 {
            let counts = self.count_in_halves(intrinsic, first, shape);
            return self.convert(counts, shape.with_scalar(Scalar::Int), result.scalar);
        }
        let mut values = vec![first];
        values.extend(self.values(&arguments[1..]));
        let mut narrow = shape;
        if intrinsic == BIT_COUNT {
            // Widening must not add copies of a sign, which would be counted.
            narrow.scalar = shape.scalar.with_class(Class::Unsigned);
            values[0] = self.convert(first, shape, narrow.scalar);
        }
        let wide = narrow.with_scalar(Scalar::Int.with_class(narrow.scalar.class()));
        // Any later operands are a field's offset and width, which have 32 bits already.
        let narrow_operands = if intrinsic == INSERT_FIELD { 2 } else { 1 };
        for value in &mut values[..narrow_operands] {
            *value = self.convert(*value, narrow, wide.scalar);
        }
        let mut answer = self.apply_to_32_bits(intrinsic, wide, &values);
        if intrinsic == BIT_REVERSE {
            // The bits have landed at the top of the word.
            let unused = self.filled(wide, (32 - shape.scalar.bits()).into());
            answer = self.op(Op::ShiftRightLogical, &wide.into(), &[answer, unused]);
        }
        self.convert(answer, wide, result.scalar)
    }

    fn apply_to_32_bits(&mut self, intrinsic: Intrinsic, shape: Numeric, values: &[Word]) -> Word {
        let class = shape.scalar.class();
        match intrinsic {
            Intrinsic::Math(op) => self.math(math_for_class(op, class), &shape.into(), values),
            Intrinsic::Core(op) => {
                self.require_for(op);
                self.op(core_for_class(op, class), &shape.into(), values)
            }
            _ => unreachable!("{intrinsic:?} has a form for every width"),
        }
    }

    /// The number of set bits in 64-bit integers, or the index of the lowest or the highest. The
    /// result has 32 bits.
    fn count_in_halves(&mut self, intrinsic: Intrinsic, mut value: Word, shape: Numeric) -> Word {
        let long = Type::from(shape);
        if intrinsic == HIGHEST_BIT && shape.scalar.class() == Class::Signed {
            // In a negative number it is the highest 0 that is sought, so its bits are flipped.
            let last_bit = self.filled(shape, 63);
            let sign = self.op(Op::ShiftRightArithmetic, &long, &[value, last_bit]);
            value = self.op(Op::BitwiseXor, &long, &[value, sign]);
        }
        let word = shape.with_scalar(Scalar::Uint);
        let half_width = self.filled(word, 32);
        let upper = self.op(Op::ShiftRightLogical, &long, &[value, half_width]);
        let [low, high] = [value, upper].map(|half| {
            let half = self.convert(half, shape, Scalar::Uint);
            self.apply_to_32_bits(intrinsic, word, &[half])
        });
        let int = Type::from(shape.with_scalar(Scalar::Int));
        if intrinsic == BIT_COUNT {
            return self.op(Op::IAdd, &int, &[low, high]);
        }
        // This adds 32 to an index in the upper half. A half with no such bit gives -1, which it
        // leaves alone, and which loses both the unsigned minimum and the signed maximum.
        let high = self.op(Op::BitwiseOr, &word.into(), &[high, half_width]);
        let choice = if intrinsic == LOWEST_BIT { Ext::UMin } else { Ext::SMax };
        self.math(choice, &int, &[low, high])
    }
}
