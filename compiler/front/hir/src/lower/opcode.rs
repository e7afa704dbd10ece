//! Picks opcodes. Where the tree has one operator, SPIR-V has one for each class of operand.

use rspirv::spirv::{GlslStd450Op as Ext, Op};

use crate::BinaryOp::{self, *};
use crate::{Class, Scalar, UnaryOp};

pub fn unary_opcode(op: UnaryOp, scalar: Scalar) -> Op {
    match op {
        UnaryOp::Plus => Op::CopyObject,
        UnaryOp::Negate if scalar.is_float() => Op::FNegate,
        UnaryOp::Negate => Op::SNegate,
        UnaryOp::Not => Op::LogicalNot,
        UnaryOp::BitNot => Op::Not,
    }
}

pub fn binary_opcode(op: BinaryOp, scalar: Scalar) -> Op {
    let [signed, unsigned, float] = match op {
        Equal if scalar == Scalar::Bool => [Op::LogicalEqual; 3],
        NotEqual | Xor if scalar == Scalar::Bool => [Op::LogicalNotEqual; 3],
        Or => [Op::LogicalOr; 3],
        And => [Op::LogicalAnd; 3],
        BitOr => [Op::BitwiseOr; 3],
        BitXor | Xor => [Op::BitwiseXor; 3],
        BitAnd => [Op::BitwiseAnd; 3],
        Shl => [Op::ShiftLeftLogical; 3],
        Shr => [Op::ShiftRightArithmetic, Op::ShiftRightLogical, Op::ShiftRightLogical],
        Equal => [Op::IEqual, Op::IEqual, Op::FOrdEqual],
        // A NaN is unequal to everything, so this alone of the comparisons is unordered.
        NotEqual => [Op::INotEqual, Op::INotEqual, Op::FUnordNotEqual],
        Less => [Op::SLessThan, Op::ULessThan, Op::FOrdLessThan],
        Greater => [Op::SGreaterThan, Op::UGreaterThan, Op::FOrdGreaterThan],
        LessEqual => [Op::SLessThanEqual, Op::ULessThanEqual, Op::FOrdLessThanEqual],
        GreaterEqual => [Op::SGreaterThanEqual, Op::UGreaterThanEqual, Op::FOrdGreaterThanEqual],
        Add => [Op::IAdd, Op::IAdd, Op::FAdd],
        Sub => [Op::ISub, Op::ISub, Op::FSub],
        Mul => [Op::IMul, Op::IMul, Op::FMul],
        Div => [Op::SDiv, Op::UDiv, Op::FDiv],
        Rem => [Op::SRem, Op::UMod, Op::FMod],
    };
    match scalar.class() {
        Class::Signed => signed,
        Class::Float => float,
        Class::Unsigned | Class::Bool => unsigned,
    }
}

/// The first step of a conversion between two types of number, and the type that it gives.
pub fn conversion_opcode(from: Scalar, to: Scalar) -> (Op, Scalar) {
    match (from.class(), to.class()) {
        (Class::Float, Class::Float) => (Op::FConvert, to),
        (Class::Float, Class::Signed) => (Op::ConvertFToS, to),
        (Class::Float, _) => (Op::ConvertFToU, to),
        (Class::Signed, Class::Float) => (Op::ConvertSToF, to),
        (_, Class::Float) => (Op::ConvertUToF, to),
        _ if from.bits() == to.bits() => (Op::Bitcast, to),
        // The width changes by the source's sign; only then does the sign change.
        (Class::Signed, _) => (Op::SConvert, to.with_class(Class::Signed)),
        _ => (Op::UConvert, to.with_class(Class::Unsigned)),
    }
}

/// The member of `op`'s family that works on operands of this class.
pub fn math_for_class(op: Ext, class: Class) -> Ext {
    let (signed, unsigned) = match op {
        Ext::FAbs => (Ext::SAbs, op),
        Ext::FSign => (Ext::SSign, op),
        Ext::FMin => (Ext::SMin, Ext::UMin),
        Ext::FMax => (Ext::SMax, Ext::UMax),
        Ext::FClamp => (Ext::SClamp, Ext::UClamp),
        Ext::FindSMsb => (op, Ext::FindUMsb),
        _ => return op,
    };
    match class {
        Class::Signed => signed,
        Class::Unsigned => unsigned,
        _ => op,
    }
}

/// As [`math_for_class`], for core instructions.
pub fn core_for_class(op: Op, class: Class) -> Op {
    use Op::*;
    match (op, class) {
        (BitFieldSExtract, Class::Unsigned) => BitFieldUExtract,
        (AtomicIAdd, Class::Float) => AtomicFAddEXT,
        (AtomicSMin, Class::Float) => AtomicFMinEXT,
        (AtomicSMax, Class::Float) => AtomicFMaxEXT,
        (AtomicSMin, Class::Unsigned) => AtomicUMin,
        (AtomicSMax, Class::Unsigned) => AtomicUMax,
        (GroupNonUniformFAdd, Class::Signed | Class::Unsigned) => GroupNonUniformIAdd,
        (GroupNonUniformFMul, Class::Signed | Class::Unsigned) => GroupNonUniformIMul,
        (GroupNonUniformFMin, Class::Signed) => GroupNonUniformSMin,
        (GroupNonUniformFMin, Class::Unsigned) => GroupNonUniformUMin,
        (GroupNonUniformFMax, Class::Signed) => GroupNonUniformSMax,
        (GroupNonUniformFMax, Class::Unsigned) => GroupNonUniformUMax,
        (GroupNonUniformBitwiseAnd, Class::Bool) => GroupNonUniformLogicalAnd,
        (GroupNonUniformBitwiseOr, Class::Bool) => GroupNonUniformLogicalOr,
        (GroupNonUniformBitwiseXor, Class::Bool) => GroupNonUniformLogicalXor,
        _ => op,
    }
}
