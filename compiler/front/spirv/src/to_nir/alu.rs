//! Arithmetic, comparisons, conversions and derivatives.

use nir::{AluOp, BaseType, Intrinsic, ScalarType, Shape, Src};
use rspirv::spirv::{Decoration, FPRoundingMode, Op};
use smallvec::SmallVec;

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

/// An instruction that is one NIR opcode, perhaps with its sources swapped or its result inverted.
pub struct Simple {
    pub op: AluOp,
    pub swapped: bool,
    pub inverted: bool,
}

impl Simple {
    pub fn plain(op: AluOp) -> Self {
        Self { op, swapped: false, inverted: false }
    }

    fn swap(self) -> Self {
        Self { swapped: true, ..self }
    }

    fn invert(self) -> Self {
        Self { inverted: true, ..self }
    }
}

pub fn simple_op(op: Op) -> Option<Simple> {
    use AluOp::*;
    let plain = Simple::plain;
    Some(match op {
        // NIR has only `<` and `>=`: `a > b` is `b < a`.
        Op::UGreaterThan => plain(Ult).swap(),
        Op::SGreaterThan => plain(Ilt).swap(),
        Op::ULessThanEqual => plain(Uge).swap(),
        Op::SLessThanEqual => plain(Ige).swap(),
        Op::FOrdGreaterThan => plain(Flt).swap(),
        Op::FOrdLessThanEqual => plain(Fge).swap(),
        // An unordered comparison is true for a NaN, so it negates the opposite ordered one.
        Op::FUnordLessThan => plain(Fge).invert(),
        Op::FUnordGreaterThanEqual => plain(Flt).invert(),
        Op::FUnordGreaterThan => plain(Fge).swap().invert(),
        Op::FUnordLessThanEqual => plain(Flt).swap().invert(),
        _ => plain(same_in_nir(op)?),
    })
}

fn same_in_nir(op: Op) -> Option<AluOp> {
    use AluOp::*;
    Some(match op {
        Op::ULessThan => Ult,
        Op::SLessThan => Ilt,
        Op::UGreaterThanEqual => Uge,
        Op::SGreaterThanEqual => Ige,
        Op::IEqual | Op::LogicalEqual => Ieq,
        Op::INotEqual | Op::LogicalNotEqual => Ine,
        Op::FOrdLessThan => Flt,
        Op::FOrdGreaterThanEqual => Fge,
        Op::FOrdEqual => Feq,
        Op::FUnordNotEqual => Fneu,
        Op::FNegate => Fneg,
        Op::FAdd => Fadd,
        Op::FSub => Fsub,
        Op::FMul | Op::VectorTimesScalar => Fmul,
        Op::FDiv => Fdiv,
        Op::FMod => Fmod,
        Op::FRem => Frem,
        Op::QuantizeToF16 => Fquantize2f16,
        Op::SNegate => Ineg,
        Op::IAdd => Iadd,
        Op::ISub => Isub,
        Op::IMul => Imul,
        Op::UDiv => Udiv,
        Op::SDiv => Idiv,
        Op::UMod => Umod,
        Op::SRem => Irem,
        Op::SMod => Imod,
        Op::Not | Op::LogicalNot => Inot,
        Op::BitwiseAnd | Op::LogicalAnd => Iand,
        Op::BitwiseOr | Op::LogicalOr => Ior,
        Op::BitwiseXor => Ixor,
        Op::ShiftLeftLogical => Ishl,
        Op::ShiftRightLogical => Ushr,
        Op::ShiftRightArithmetic => Ishr,
        Op::BitFieldInsert => BitfieldInsert,
        Op::BitFieldUExtract => UbitfieldExtract,
        Op::BitFieldSExtract => IbitfieldExtract,
        Op::BitReverse => BitfieldReverse,
        Op::BitCount => BitCount,
        Op::Select => Bcsel,
        _ => return None,
    })
}

/// How a conversion reads its operand and its result.
pub fn conversion(op: Op) -> Option<(BaseType, BaseType)> {
    use BaseType::*;
    Some(match op {
        Op::ConvertFToU => (Float, Uint),
        Op::ConvertFToS => (Float, Int),
        Op::ConvertSToF => (Int, Float),
        Op::ConvertUToF => (Uint, Float),
        Op::FConvert => (Float, Float),
        Op::SConvert => (Int, Int),
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => (Uint, Uint),
        _ => return None,
    })
}

/// The derivative that an instruction takes, or the two whose magnitudes it adds.
fn derivative(op: Op) -> Option<&'static [Intrinsic]> {
    use Intrinsic::*;
    Some(match op {
        Op::DPdx => &[Ddx],
        Op::DPdy => &[Ddy],
        Op::DPdxFine => &[DdxFine],
        Op::DPdyFine => &[DdyFine],
        Op::DPdxCoarse => &[DdxCoarse],
        Op::DPdyCoarse => &[DdyCoarse],
        Op::Fwidth => &[Ddx, Ddy],
        Op::FwidthFine => &[DdxFine, DdyFine],
        Op::FwidthCoarse => &[DdxCoarse, DdyCoarse],
        _ => return None,
    })
}

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
    pub(super) fn alu(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let result = if let Some(simple) = simple_op(inst.op) {
            self.simple(inst, inst.args, &simple)?
        } else if let Some((from, to)) = conversion(inst.op) {
            self.convert(inst, from, to)?
        } else if let Some(intrinsics) = derivative(inst.op) {
            self.differentiate(inst, intrinsics)?
        } else {
            return self.expanded(inst);
        };
        Ok(Some(Val::Vector(result)))
    }

    fn convert(&mut self, inst: &Inst, from: BaseType, to: BaseType) -> Result<Src> {
        let operand = self.vector(inst.arg(0))?;
        let bits = self.number_bits(inst)?;
        let mode = self.module.decoration((inst.result, None), Decoration::FPRoundingMode);
        let is_narrowing = inst.op == Op::FConvert && bits < self.b.bits(operand);
        match mode.and_then(FPRoundingMode::from_u32) {
            Some(mode) if is_narrowing && bits >= 16 => Ok(self.narrow(operand, bits, mode)),
            _ => Ok(self.b.convert(operand, from, ScalarType::new(to, bits))),
        }
    }

    /// The bit size of a result that must not be a boolean.
    pub(super) fn number_bits(&self, inst: &Inst) -> Result<u8> {
        let bits = self.shape(inst.ty)?.bits;
        if bits == 1 {
            return Err(inst.error("the result must be a number"));
        }
        Ok(bits)
    }

    pub(super) fn simple(&mut self, inst: &Inst, operands: &[Id], simple: &Simple) -> Result<Src> {
        let info = simple.op.info();
        if operands.len() != info.inputs.len() {
            return Err(inst.error(format!("{} has the wrong number of operands", inst.name())));
        }
        let mut srcs = SmallVec::<[Src; 4]>::new();
        for (&id, input) in operands.iter().zip(info.inputs) {
            let mut src = self.vector(id)?;
            // A shift count or a bit position may have any size in SPIR-V, but has one in NIR.
            if input.bits > 1 {
                src = self.b.resize(src, input.base, input.bits);
            }
            srcs.push(src);
        }
        if simple.swapped {
            srcs.reverse();
        }
        // What a comparison gives for NaN is specified, with or without `precise`.
        self.b.exact |= matches!(simple.op, AluOp::Flt | AluOp::Fge | AluOp::Feq | AluOp::Fneu);
        let result = self.b.alu(simple.op, &srcs);
        if simple.inverted {
            return Ok(self.b.inot(result));
        }
        // A result such as a count of bits has one size in NIR, and any in SPIR-V.
        if info.output.bits > 1 {
            let bits = self.number_bits(inst)?;
            return Ok(self.b.resize(result, info.output.base, bits));
        }
        Ok(result)
    }

    fn differentiate(&mut self, inst: &Inst, intrinsics: &[Intrinsic]) -> Result<Src> {
        let value = self.vector(inst.arg(0))?;
        if self.b.bits(value) == 64 {
            return Err(inst.error("derivatives of doubles are not supported"));
        }
        let b = &mut self.b;
        let first = b.simple(intrinsics[0], &[value], b.shape(value));
        let Some(&second) = intrinsics.get(1) else { return Ok(first) };
        let second = b.simple(second, &[value], b.shape(value));
        let [first, second] = [first, second].map(|change| b.fabs(change));
        Ok(b.fadd(first, second))
    }

    /// The instructions that take several NIR opcodes.
    fn expanded(&mut self, inst: &Inst) -> Result<Option<Val>> {
        use AluOp::*;
        // These give a struct: the low half of the result, and the high half.
        let pair = match inst.op {
            Op::IAddCarry => [Iadd, UaddCarry],
            Op::ISubBorrow => [Isub, UsubBorrow],
            Op::UMulExtended => [Imul, UmulHigh],
            Op::SMulExtended => [Imul, ImulHigh],
            _ => return Ok(self.expanded_vector(inst)?.map(Val::Vector)),
        };
        let operands: [Src; 2] = self.vectors(inst.args)?;
        let halves = pair.map(|op| self.b.alu(op, &operands));
        Ok(Some(Val::of_vectors(halves)))
    }

    fn expanded_vector(&mut self, inst: &Inst) -> Result<Option<Src>> {
        Ok(Some(match inst.op {
            Op::Dot => {
                let [x, y] = self.vectors(inst.args)?;
                self.b.fdot(x, y)
            }
            Op::Any | Op::All => {
                let vector = self.vector(inst.arg(0))?;
                self.b.reduce(if inst.op == Op::Any { AluOp::Ior } else { AluOp::Iand }, vector)
            }
            Op::IsNan | Op::IsInf => {
                let x = self.vector(inst.arg(0))?;
                self.b.exact = true;
                if inst.op == Op::IsNan {
                    self.b.fneu(x, x)
                } else {
                    let size = self.b.fabs(x);
                    self.b.alu_float(AluOp::Feq, size, f32::INFINITY)
                }
            }
            Op::FOrdNotEqual | Op::FUnordEqual => {
                let [x, y] = self.vectors(inst.args)?;
                self.b.exact = true;
                // Unlike `fneu`, "less or greater" is false for a NaN.
                let below = self.b.flt(x, y);
                let above = self.b.flt(y, x);
                let differs = self.b.ior(below, above);
                if inst.op == Op::FOrdNotEqual { differs } else { self.b.inot(differs) }
            }
            Op::Bitcast => self.bitcast(inst)?,
            Op::IsHelperInvocationEXT => {
                self.b.simple(Intrinsic::IsHelperInvocation, &[], Shape::BOOL)
            }
            _ => return Ok(None),
        }))
    }

    fn bitcast(&mut self, inst: &Inst) -> Result<Src> {
        let value = self.vector(inst.arg(0))?;
        let from = self.b.shape(value);
        let to = self.shape(inst.ty)?;
        if from.bits == 1 || to.bits == 1 || from.bytes() != to.bytes() {
            return Err(inst.error("OpBitcast needs numbers of the same total size"));
        }
        Ok(self.b.bitcast(value, to.bits))
    }
}
