//! Reduces subgroup operations and derivatives to scalar 32-bit ones, and ballots to one bit per
//! lane.
//!
//! The hardware moves one dword at a time between lanes, and has only a few ways to do it. The many
//! built-ins of the source are spelt in those.
//!
//! ```example lower_subgroups
//! %6 = @shuffle_xor (%4, %5 (0x1))
//! =>
//! %12 = @load_subgroup_invocation
//! %13 = ixor %12, %5 (0x1)
//! %14 = @shuffle (%4, %13)
//! ```

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Function, Indices, Instr, Intrinsic, ScalarType, Shader, Shape, Src,
    eval,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_subgroups",
        "Rewrites operations across lanes as the few scalar ones that the hardware has."
    ),
    run,
);

/// The table has the derivatives and the subgroup operations last.
fn crosses_lanes(instr: &Instr) -> Option<(Intrinsic, &Indices)> {
    let masks = Intrinsic::LoadSubgroupEqMask..=Intrinsic::LoadSubgroupLtMask;
    let (intrinsic, indices) = instr.intrinsic()?;
    (intrinsic >= Intrinsic::Ddx || masks.contains(&intrinsic)).then_some((intrinsic, indices))
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let lanes = context.options.subgroup_size;
    let is_candidate = |_: &Function, instr: &Instr| crosses_lanes(instr).is_some();
    rewrite_matching(shader, is_candidate, |b, shader, value| {
        let Some((intrinsic, &indices)) = crosses_lanes(&b.func[value]) else {
            return Change::Keep;
        };
        let instr = b.func[value].clone();
        let lowered = if let Some(position) = intrinsic.src_position("ballot") {
            lower_ballot_reader(b, intrinsic, &instr, instr.srcs[position], lanes)
        } else if let Some(position) = intrinsic.src_position("value") {
            lower_exchange(b, intrinsic, indices, &instr, instr.srcs[position], shader.stage())
        } else {
            make_ballot(b, intrinsic, &instr, lanes).map(|ballot| widen(b, ballot, instr.shape))
        };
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

/// A ballot of one bit per lane in the shape that the source asked for, padded with zeros.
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

/// Builds the result of an intrinsic that gives a ballot, as one integer of `lanes` bits. `None` if
/// there is nothing to lower.
fn make_ballot(b: &mut Builder, intrinsic: Intrinsic, instr: &Instr, lanes: u8) -> Option<Src> {
    use Intrinsic::*;
    let native = Shape::new(1, lanes);
    // Each mask is lane 0's, shifted up to this lane.
    let of_first_lane = match intrinsic {
        LoadSubgroupEqMask => 1,
        LoadSubgroupGeMask | LoadSubgroupLtMask => !0,
        LoadSubgroupGtMask | LoadSubgroupLeMask => !1,
        Ballot if instr.shape != native => return Some(b.simple(Ballot, &instr.srcs, native)),
        _ => return None,
    };
    let of_first_lane = b.int(of_first_lane, lanes);
    let lane = lane(b);
    let mask = b.ishl(of_first_lane, lane);
    // "Less" is the opposite of "greater or equal", and "less or equal" of "greater".
    let is_inverted = matches!(intrinsic, LoadSubgroupLtMask | LoadSubgroupLeMask);
    Some(if is_inverted { b.inot(mask) } else { mask })
}

/// Lowers an intrinsic that takes a ballot, mostly to plain arithmetic on its bits.
fn lower_ballot_reader(
    b: &mut Builder,
    intrinsic: Intrinsic,
    instr: &Instr,
    ballot: Src,
    lanes: u8,
) -> Option<Src> {
    use Intrinsic::*;
    if intrinsic == BallotBitCountExclusive && b.shape(ballot) == Shape::new(1, lanes) {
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
            let below = b.simple(BallotBitCountExclusive, &[ballot], Shape::WORD);
            let lane = lane(b);
            let is_set = bit_of(b, ballot, lane);
            let own = b.alu(AluOp::B2i32, &[is_set]);
            b.iadd(below, own)
        }
        _ => b.simple(intrinsic, &[ballot], Shape::WORD),
    })
}

/// Lowers an intrinsic that looks at `value` in other lanes. `None` if back ends take it as it is.
fn lower_exchange(
    b: &mut Builder,
    intrinsic: Intrinsic,
    indices: Indices,
    instr: &Instr,
    value: Src,
    stage: Stage,
) -> Option<Src> {
    use Intrinsic::*;
    let shape = instr.shape;
    if intrinsic.is_derivative() {
        // Other stages have no quads.
        if stage != Stage::Fragment && !stage.has_workgroups() {
            return Some(b.int(0, shape.bits).splat(shape.components));
        }
        let derive = |b: &mut Builder, index| {
            b.simple(intrinsic, &[value.channel(index)], Shape::new(1, shape.bits))
        };
        return (value.components > 1).then(|| b.vec_from(value.components, derive));
    }
    if let Some(op) = indices.reduction {
        let is_native = value.components == 1 && matches!(shape.bits, 32 | 64);
        let combine = |b: &mut Builder, index| {
            combine_scalar(b, intrinsic, indices, op, value.channel(index))
        };
        return (!is_native).then(|| b.vec_from(value.components, combine));
    }
    Some(match intrinsic {
        VoteIeq => all_equal(b, AluOp::Ieq, value),
        VoteFeq => all_equal(b, AluOp::Feq, value),
        ShuffleXor => shuffle_relative(b, value, AluOp::Ixor, instr.srcs[1]),
        ShuffleUp => shuffle_relative(b, value, AluOp::Isub, instr.srcs[1]),
        ShuffleDown => shuffle_relative(b, value, AluOp::Iadd, instr.srcs[1]),
        _ if shape == Shape::WORD => return None,
        _ => move_vector(b, intrinsic, value, &instr.srcs[1..]),
    })
}

/// A value is the same in all lanes if each has what the first has.
fn all_equal(b: &mut Builder, compare: AluOp, value: Src) -> Src {
    let first = move_vector(b, Intrinsic::ReadFirstInvocation, value, &[]);
    let components_equal = b.alu(compare, &[value, first]);
    let is_equal = b.reduce(AluOp::Iand, components_equal);
    b.simple(Intrinsic::VoteAll, &[is_equal], Shape::BOOL)
}

/// Fetches `value` from the lane whose number is `op` of this lane's and `operand`.
fn shuffle_relative(b: &mut Builder, value: Src, op: AluOp, operand: Src) -> Src {
    let own_lane = lane(b);
    let other_lane = b.alu(op, &[own_lane, operand]);
    move_vector(b, Intrinsic::Shuffle, value, &[other_lane])
}

/// `rest` are the intrinsic's sources after the value.
fn move_vector(b: &mut Builder, intrinsic: Intrinsic, value: Src, rest: &[Src]) -> Src {
    b.vec_from(value.components, |b, index| move_scalar(b, intrinsic, value.channel(index), rest))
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

/// Reduces or scans a scalar with `op`, in at least 32 bits.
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
