//! NIR's ALU instructions.

use nir::AluOp as Nir;
use r600_isa::{AluOp, Unit};
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Selected, Vector, vector};
use crate::ir::{Op, Src};

/// The opcodes that are one instruction with the same sources.
const DIRECT: &[(Nir, AluOp)] = &[
    (Nir::Fadd, AluOp::Add),
    (Nir::Fmul, AluOp::MulIeee),
    (Nir::Fmulz, AluOp::Mul),
    (Nir::Ffma, AluOp::MuladdIeee),
    (Nir::Fmin, AluOp::MinDx10),
    (Nir::Fmax, AluOp::MaxDx10),
    (Nir::Frcp, AluOp::RecipIeee),
    (Nir::Frsq, AluOp::RecipsqrtIeee),
    (Nir::Fsqrt, AluOp::SqrtIeee),
    (Nir::Fexp2, AluOp::ExpIeee),
    (Nir::Flog2, AluOp::LogIeee),
    (Nir::FsinAmd, AluOp::Sin),
    (Nir::FcosAmd, AluOp::Cos),
    (Nir::Ffloor, AluOp::Floor),
    (Nir::Fceil, AluOp::Ceil),
    (Nir::Ftrunc, AluOp::Trunc),
    (Nir::FroundEven, AluOp::Rndne),
    (Nir::Ffract, AluOp::Fract),
    (Nir::Fge, AluOp::SetgeDx10),
    (Nir::Feq, AluOp::SeteDx10),
    (Nir::Fneu, AluOp::SetneDx10),
    (Nir::Ige, AluOp::SetgeInt),
    (Nir::Uge, AluOp::SetgeUint),
    (Nir::Ieq, AluOp::SeteInt),
    (Nir::Ine, AluOp::SetneInt),
    (Nir::Iadd, AluOp::AddInt),
    (Nir::Isub, AluOp::SubInt),
    (Nir::Imul, AluOp::MulloInt),
    (Nir::Umul24, AluOp::MulUint24),
    (Nir::ImulHigh, AluOp::MulhiInt),
    (Nir::UmulHigh, AluOp::MulhiUint),
    (Nir::UaddCarry, AluOp::AddcUint),
    (Nir::UsubBorrow, AluOp::SubbUint),
    (Nir::Imin, AluOp::MinInt),
    (Nir::Imax, AluOp::MaxInt),
    (Nir::Umin, AluOp::MinUint),
    (Nir::Umax, AluOp::MaxUint),
    (Nir::Inot, AluOp::NotInt),
    (Nir::Iand, AluOp::AndInt),
    (Nir::Ior, AluOp::OrInt),
    (Nir::Ixor, AluOp::XorInt),
    (Nir::Ishl, AluOp::LshlInt),
    (Nir::Ishr, AluOp::AshrInt),
    (Nir::Ushr, AluOp::LshrInt),
    (Nir::Ubfe, AluOp::BfeUint),
    (Nir::Ibfe, AluOp::BfeInt),
    (Nir::Bfm, AluOp::BfmInt),
    (Nir::BitfieldSelect, AluOp::BfiInt),
    (Nir::BitfieldReverse, AluOp::BfrevInt),
    (Nir::BitCount, AluOp::BcntInt),
    (Nir::FindLsb, AluOp::FfblInt),
    (Nir::UfindMsbRev, AluOp::FfbhUint),
    (Nir::IfindMsbRev, AluOp::FfbhInt),
    (Nir::I2f32, AluOp::IntToFlt),
    (Nir::U2f32, AluOp::UintToFlt),
];

/// The hardware has "greater" but not "less".
const SWAPPED: &[(Nir, AluOp)] =
    &[(Nir::Flt, AluOp::SetgtDx10), (Nir::Ilt, AluOp::SetgtInt), (Nir::Ult, AluOp::SetgtUint)];

impl Selector<'_> {
    pub(super) fn alu(&mut self, op: Nir, instr: &nir::Instr) -> Selected<Vector> {
        if op == Nir::Mov {
            return Ok(self.vector(instr.srcs[0]));
        }
        let srcs: SmallVec<[Src; 4]> = instr.srcs.iter().map(|&src| self.src(src)).collect();
        if op.is_vec() {
            return Ok(vector(srcs));
        }
        let chip = self.out.chip();
        let find = |table: &[(Nir, AluOp)]| {
            let &(_, hardware) = table.iter().find(|&&(known, _)| known == op)?;
            (hardware.unit(chip) != Unit::Absent).then_some(hardware)
        };
        let result = match (find(DIRECT), find(SWAPPED)) {
            (Some(direct), _) => {
                let is_exact = instr.exact || !instr.preserve.is_empty();
                let dst = self.out.reg();
                self.out.emit(Op::Alu(direct), &[Some(dst)], &srcs).exact = is_exact;
                dst.into()
            }
            (_, Some(swapped)) => self.out.compute(Op::Alu(swapped), &[srcs[1], srcs[0]]),
            _ => self.composite(op, instr, &srcs)?,
        };
        Ok(vector([result]))
    }

    /// The opcodes that need a modifier, other sources, or several instructions.
    fn composite(&mut self, op: Nir, instr: &nir::Instr, srcs: &[Src]) -> Selected<Src> {
        let must_flush = self.shader.info.float_controls.single.flushes();
        Ok(match op {
            // A copy would keep a denormal.
            Nir::Fneg if must_flush => self.out.alu(AluOp::MulIeee, &[srcs[0].negated(), Src::ONE]),
            Nir::Fabs if must_flush => {
                self.out.alu(AluOp::MulIeee, &[srcs[0].absolute(), Src::ONE])
            }
            Nir::Fneg => self.out.copy(srcs[0].negated()),
            Nir::Fabs => self.out.copy(srcs[0].absolute()),
            Nir::Fsat => {
                let dst = self.out.reg();
                self.out.emit(Op::Alu(AluOp::Mov), &[Some(dst)], srcs).clamp = true;
                dst.into()
            }
            Nir::Fdot2 | Nir::Fdot3 | Nir::Fdot4 => {
                let pairs = instr.srcs[0].scalars().zip(instr.srcs[1].scalars());
                let factors: Vec<Src> =
                    pairs.flat_map(|(a, b)| [self.src(a), self.src(b)]).collect();
                self.out.compute(Op::Dot, &factors)
            }
            Nir::Ineg => self.out.alu(AluOp::SubInt, &[Src::ZERO, srcs[0]]),
            Nir::Bcsel => self.choose(instr.srcs[0], srcs[1], srcs[2]),
            Nir::B2f32 => self.choose(instr.srcs[0], Src::ONE, Src::ZERO),
            Nir::B2i32 => self.choose(instr.srcs[0], Src::int(1), Src::ZERO),
            Nir::F2i32 => self.float_to_integer(AluOp::FltToInt, instr.srcs[0]),
            Nir::F2u32 => self.float_to_integer(AluOp::FltToUint, instr.srcs[0]),
            Nir::PackHalf2x16Split => {
                let [low, high] = [srcs[0], srcs[1]].map(|float| self.out.float_to_half(float));
                let high = self.out.alu(AluOp::LshlInt, &[high, Src::int(16)]);
                self.out.alu(AluOp::OrInt, &[low, high])
            }
            Nir::UnpackHalf2x16SplitX => self.out.half_to_float(srcs[0]),
            Nir::UnpackHalf2x16SplitY => {
                let high = self.out.alu(AluOp::LshrInt, &[srcs[0], Src::int(16)]);
                self.out.half_to_float(high)
            }
            _ => return self.out.lacks(format_args!("the operation `{}`", op.name())),
        })
    }

    fn choose(&mut self, condition: nir::Src, if_true: Src, if_false: Src) -> Src {
        let (condition, inverted) = self.condition(condition);
        if inverted {
            self.out.select(condition, if_false, if_true)
        } else {
            self.out.select(condition, if_true, if_false)
        }
    }

    /// A conversion that drops the fraction. Like Mesa, this truncates even what is whole already.
    fn float_to_integer(&mut self, conversion: AluOp, src: nir::Src) -> Src {
        let mut float = self.src(src);
        if self.out.chip().truncate_before_conversion {
            float = self.out.alu(AluOp::Trunc, &[float]);
        }
        self.out.alu(conversion, &[float])
    }
}
