//! Reduces subgroup operations and derivatives to scalar 32-bit ones, and ballots to one bit per lane.

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, rewrite_rarely};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Function, Indices, Instr, Intrinsic, ScalarType, Shader, Shape, Src,
    eval,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_subgroups",
        "Rewrites operations across lanes as the few scalar ones that the hardware has."
    ),
    run,
};

/// The table has the derivatives and the subgroup operations last.
fn crosses_lanes(instr: &Instr) -> Option<(Intrinsic, &Indices)> {
    let masks = Intrinsic::LoadSubgroupEqMask..=Intrinsic::LoadSubgroupLtMask;
    instr
        .intrinsic()
        .filter(|(intrinsic, _)| *intrinsic >= Intrinsic::Ddx || masks.contains(intrinsic))
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let lanes = context.options.subgroup_size;
    let is_candidate = |_: &Function, instr: &Instr| crosses_lanes(instr).is_some();
    rewrite_rarely(shader, is_candidate, |b, shader, value| {
        let Some((intrinsic, &indices)) = crosses_lanes(&b.func[value]) else {
            return Change::Keep;
        };
        let instr = b.func[value].clone();
        let lowered = lower_ballot(b, intrinsic, &instr, lanes);
        let lowered =
            lowered.or_else(|| lower_exchange(b, intrinsic, indices, &instr, shader.stage()));
        lowered.map_or(Change::Keep, Change::Replace)
    })
}

fn lane(b: &mut Builder) -> Src {
    b.simple(Intrinsic::LoadSubgroupInvocation, &[], Shape::WORD)
}

/// A ballot of any form as one integer of `lanes` bits.
fn narrow(b: &mut Builder, ballot: Src, lanes: u8) -> Src {
    let scalars: Vec<Src> = ballot.scalars().collect();
    if lanes == 64 && b.shape(ballot) == Shape::WORD {
        b.resize(ballot, BaseType::Uint, 64)
    } else {
        b.regroup(&scalars, lanes)[0]
    }
}

fn widen(b: &mut Builder, ballot: Src, shape: Shape) -> Src {
    let ballot = b.resize(ballot, BaseType::Uint, b.bits(ballot).max(shape.bits));
    let scalars = b.regroup(&[ballot], shape.bits);
    b.vec_from(shape.components, |b, index| {
        scalars.get(usize::from(index)).copied().unwrap_or_else(|| b.int(0, shape.bits))
    })
}

fn bit_of(b: &mut Builder, ballot: Src, lane: Src) -> Src {
    let shifted = b.ushr(ballot, lane);
    let low = b.resize(shifted, BaseType::Uint, 32);
    let bit = b.alu_imm(AluOp::Iand, low, 1);
    b.alu_imm(AluOp::Ine, bit, 0)
}

fn lower_ballot(b: &mut Builder, intrinsic: Intrinsic, instr: &Instr, lanes: u8) -> Option<Src> {
    use Intrinsic::*;
    let native = Shape::new(1, lanes);
    let mask = match intrinsic {
        LoadSubgroupEqMask => Some((1, false)),
        LoadSubgroupGeMask | LoadSubgroupLtMask => Some((-1, intrinsic == LoadSubgroupLtMask)),
        LoadSubgroupGtMask | LoadSubgroupLeMask => Some((-2, intrinsic == LoadSubgroupLeMask)),
        _ => None,
    };
    if let Some((pattern, inverted)) = mask {
        let (pattern, lane) = (b.int(pattern, lanes), lane(b));
        let mask = b.ishl(pattern, lane);
        let mask = if inverted { b.inot(mask) } else { mask };
        return Some(widen(b, mask, instr.shape));
    }
    if intrinsic == Ballot && instr.shape != native {
        let ballot = b.simple(Ballot, &instr.srcs, native);
        return Some(widen(b, ballot, instr.shape));
    }
    let ballot = instr.srcs[intrinsic.src_position("ballot")?];
    if intrinsic == BallotBitCountExclusive && b.shape(ballot) == native {
        return None;
    }
    let ballot = narrow(b, ballot, lanes);
    Some(match intrinsic {
        InverseBallot => {
            let lane = lane(b);
            bit_of(b, ballot, lane)
        }
        BallotBitfieldExtract => bit_of(b, ballot, instr.srcs[1]),
        BallotBitCountReduce => b.alu(AluOp::BitCount, &[ballot]),
        BallotFindLsb => b.alu(AluOp::FindLsb, &[ballot]),
        BallotFindMsb => b.alu(AluOp::UfindMsb, &[ballot]),
        BallotBitCountInclusive => {
            let (below, lane) =
                (b.simple(BallotBitCountExclusive, &[ballot], Shape::WORD), lane(b));
            let own = bit_of(b, ballot, lane);
            let own = b.alu(AluOp::B2i32, &[own]);
            b.iadd(below, own)
        }
        _ => b.simple(intrinsic, &[ballot], Shape::WORD),
    })
}

fn lower_exchange(
    b: &mut Builder,
    intrinsic: Intrinsic,
    indices: Indices,
    instr: &Instr,
    stage: Stage,
) -> Option<Src> {
    use Intrinsic::*;
    let value = instr.srcs[intrinsic.src_position("value")?];
    let is_derivative = (Ddx..=DdyCoarse).contains(&intrinsic);
    let (intrinsic, rest) = match intrinsic {
        _ if is_derivative && !matches!(stage, Stage::Fragment | Stage::Compute) => {
            return Some(b.int(0, instr.shape.bits).splat(instr.shape.components));
        }
        VoteIeq | VoteFeq => {
            let first = b.vec_from(value.components, |b, index| {
                move_scalar(b, ReadFirstInvocation, value.channel(index), &[])
            });
            let same =
                b.alu(if intrinsic == VoteIeq { AluOp::Ieq } else { AluOp::Feq }, &[value, first]);
            let same = b.reduce(AluOp::Iand, same);
            return Some(b.simple(VoteAll, &[same], Shape::BOOL));
        }
        ShuffleXor | ShuffleUp | ShuffleDown => {
            let op = [(ShuffleXor, AluOp::Ixor), (ShuffleUp, AluOp::Isub)]
                .into_iter()
                .find(|(own, _)| *own == intrinsic);
            let lane = lane(b);
            (Shuffle, vec![b.alu(op.map_or(AluOp::Iadd, |(_, op)| op), &[lane, instr.srcs[1]])])
        }
        _ if instr.shape == Shape::WORD => return None,
        _ if value.components == 1
            && (is_derivative || (indices.reduction.is_some() && instr.shape.bits == 64)) =>
        {
            return None;
        }
        _ => (intrinsic, instr.srcs[1..].to_vec()),
    };
    Some(b.vec_from(value.components, |b, index| match indices.reduction {
        Some(op) => combine_scalar(b, intrinsic, indices, op, value.channel(index)),
        None if is_derivative => {
            b.simple(intrinsic, &[value.channel(index)], Shape::new(1, instr.shape.bits))
        }
        None => move_scalar(b, intrinsic, value.channel(index), &rest),
    }))
}

/// Fetches a scalar of any size from another lane, a dword at a time.
fn move_scalar(b: &mut Builder, intrinsic: Intrinsic, scalar: Src, rest: &[Src]) -> Src {
    let bits = b.bits(scalar);
    let own = ScalarType::new(if bits == 1 { BaseType::Bool } else { BaseType::Uint }, bits);
    let wide = b.convert(scalar, own.base, ScalarType::new(BaseType::Uint, bits.max(32)));
    let dwords = b.regroup(&[wide], 32);
    let moved: Vec<Src> = dwords
        .into_iter()
        .map(|dword| b.simple(intrinsic, &[&[dword], rest].concat(), Shape::WORD))
        .collect();
    let wide = b.regroup(&moved, bits.max(32))[0];
    b.convert(wide, BaseType::Uint, own)
}

fn combine_scalar(
    b: &mut Builder,
    intrinsic: Intrinsic,
    indices: Indices,
    op: AluOp,
    scalar: Src,
) -> Src {
    let bits = b.bits(scalar);
    let base = op.info().output.base;
    let own = ScalarType::new(if bits == 1 { BaseType::Bool } else { base }, bits);
    let wide = b.convert(scalar, own.base, ScalarType::new(base, bits.max(32)));
    let mut result = b.intrinsic(intrinsic, &[wide], indices, b.shape(wide));
    if bits < 32 && intrinsic == Intrinsic::ExclusiveScan && matches!(op, AluOp::Imin | AluOp::Imax)
    {
        // The first lane gets the identity, which must be that of the narrow type.
        let largest = (eval::mask(bits) >> 1) as i64;
        result = b.alu_imm(op, result, if op == AluOp::Imin { largest } else { !largest });
    }
    b.convert(result, base, own)
}
