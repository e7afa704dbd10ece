//! Derivatives and subgroup operations, all built from ballots, shuffles and scans.

use nir::{AluOp, Indices, Instr, Intrinsic, Shape, Src};

use super::Translator;
use crate::bytecode::*;
use crate::execute::MAX_LANES;

// Within a quad, these bits of a lane's number say where its pixel is.
const RIGHT: u32 = 1;
const SECOND_ROW: u32 = 2;
const WITHIN_QUAD: u32 = RIGHT | SECOND_ROW;

/// A derivative is the difference of two lanes: the lane's own number with some bits cleared, and
/// that with a bit set. A coarse one is the same for the whole quad.
fn derivative_lanes(intrinsic: Intrinsic) -> Option<(u32, u32)> {
    match intrinsic {
        Intrinsic::Ddx | Intrinsic::DdxCoarse => Some((WITHIN_QUAD, RIGHT)),
        Intrinsic::Ddy | Intrinsic::DdyCoarse => Some((WITHIN_QUAD, SECOND_ROW)),
        Intrinsic::DdxFine => Some((RIGHT, RIGHT)),
        Intrinsic::DdyFine => Some((SECOND_ROW, SECOND_ROW)),
        _ => None,
    }
}

impl Translator<'_> {
    /// `None` if the intrinsic is of another kind.
    pub(super) fn cross_lane(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        instr: &Instr,
    ) -> Option<Vec<Scalar>> {
        if let Some(mask) = self.lane_mask(intrinsic) {
            return Some(ballot_components(mask, instr.shape));
        }
        if let Some(result) = self.vote(intrinsic, instr) {
            return Some(vec![result.into()]);
        }
        if let Some(result) = self.inspect_ballot(intrinsic, instr) {
            return Some(vec![result.into()]);
        }
        let first = *instr.srcs.first()?;
        let values = self.scalars(first);
        let bits = self.function.bits(first);
        if intrinsic == Intrinsic::Ballot {
            return Some(ballot_components(self.ballot(values[0].low), instr.shape));
        }
        if let Some((cleared, set)) = derivative_lanes(intrinsic) {
            let near = self.alu_with(AluOp::Iand, LANE, !cleared);
            let far = self.alu_with(AluOp::Ior, near, set);
            let difference = |value| {
                let ends = [far, near].map(|lane| self.shuffle(value, lane));
                self.sized_alu(AluOp::Fsub, bits, &ends)
            };
            return Some(values.into_iter().map(difference).collect());
        }
        let operand = instr.srcs.get(1).map_or(ZERO, |&src| self.word(src));
        if let Some(lane) = self.swizzled_lane(intrinsic, operand) {
            let always = self.constant(1);
            let is_active = self.holds_in(always, lane, 1);
            let fetch = |value| {
                let theirs = self.shuffle(value, lane);
                let [low, high] = [theirs.low, theirs.high]
                    .map(|half| self.alu(AluOp::Bcsel, &[is_active, half, ZERO]));
                Scalar { low, high }
            };
            return Some(values.into_iter().map(fetch).collect());
        }
        if let Some(lane) = self.source_lane(intrinsic, operand) {
            return Some(values.into_iter().map(|value| self.shuffle(value, lane)).collect());
        }
        let reach = match intrinsic {
            Intrinsic::Reduce if indices.cluster_size == 0 => ScanRange::Cluster(MAX_LANES as u8),
            Intrinsic::Reduce => ScanRange::Cluster(indices.cluster_size),
            Intrinsic::InclusiveScan => ScanRange::Inclusive,
            Intrinsic::ExclusiveScan => ScanRange::Exclusive,
            _ => return None,
        };
        let op = indices.reduction?;
        let scan = |src| {
            let dst = self.new_scalar(bits);
            self.emit(Step::Scan { op, bits, reach, dst, src });
            dst
        };
        Some(values.into_iter().map(scan).collect())
    }

    fn ballot(&mut self, condition: Reg) -> Scalar {
        let dst = self.new_scalar(64);
        self.emit(Step::Ballot { dst, condition });
        dst
    }

    fn shuffle(&mut self, value: Scalar, lane: Reg) -> Scalar {
        let mut half = |src| {
            if src == ZERO { ZERO } else { self.compute(|dst| Step::Shuffle { dst, src, lane }) }
        };
        Scalar { low: half(value.low), high: half(value.high) }
    }

    /// The number of the lowest active lane.
    fn first_lane(&mut self) -> Reg {
        let always = self.constant(1);
        let active = self.ballot(always);
        self.sized_alu(AluOp::FindLsb, 64, &[active]).low
    }

    /// The lane that an intrinsic which moves values reads from.
    fn source_lane(&mut self, intrinsic: Intrinsic, operand: Reg) -> Option<Reg> {
        use Intrinsic::*;
        Some(match intrinsic {
            ReadInvocation | Shuffle => operand,
            ReadFirstInvocation => self.first_lane(),
            ShuffleXor => self.alu(AluOp::Ixor, &[LANE, operand]),
            ShuffleUp => self.alu(AluOp::Isub, &[LANE, operand]),
            ShuffleDown => self.alu(AluOp::Iadd, &[LANE, operand]),
            QuadSwapHorizontal => self.alu_with(AluOp::Ixor, LANE, RIGHT),
            QuadSwapVertical => self.alu_with(AluOp::Ixor, LANE, SECOND_ROW),
            QuadSwapDiagonal => self.alu_with(AluOp::Ixor, LANE, WITHIN_QUAD),
            QuadBroadcast => {
                let quad = self.alu_with(AluOp::Iand, LANE, !WITHIN_QUAD);
                self.alu(AluOp::Ior, &[quad, operand])
            }
            _ => return None,
        })
    }

    /// The lane that one of AMD's swizzles reads from.
    fn swizzled_lane(&mut self, intrinsic: Intrinsic, pattern: Reg) -> Option<Reg> {
        const FIELD_BITS: u32 = 5;
        const FIELD_MASK: u32 = (1 << FIELD_BITS) - 1;
        match intrinsic {
            Intrinsic::QuadSwizzle => {
                let own = self.alu_with(AluOp::Iand, LANE, WITHIN_QUAD);
                let position = self.alu_with(AluOp::Ishl, own, 1);
                let shifted = self.alu(AluOp::Ushr, &[pattern, position]);
                let other = self.alu_with(AluOp::Iand, shifted, WITHIN_QUAD);
                self.source_lane(Intrinsic::QuadBroadcast, other)
            }
            Intrinsic::MaskedSwizzle => {
                let [keep, set, flip] = [0, 1, 2].map(|field| {
                    let shifted = self.alu_with(AluOp::Ushr, pattern, field * FIELD_BITS);
                    self.alu_with(AluOp::Iand, shifted, FIELD_MASK)
                });
                // Each half of a wave of 64 keeps to itself.
                let keep = self.alu_with(AluOp::Ior, keep, !FIELD_MASK);
                let kept = self.alu(AluOp::Iand, &[LANE, keep]);
                let with_set = self.alu(AluOp::Ior, &[kept, set]);
                Some(self.alu(AluOp::Ixor, &[with_set, flip]))
            }
            _ => None,
        }
    }

    /// Whether the condition holds in some active one of `count` lanes, from `first` on.
    fn holds_in(&mut self, condition: Reg, first: Reg, count: u32) -> Reg {
        let votes = self.ballot(condition);
        let shifted = self.sized_alu(AluOp::Ushr, 64, &[votes, first.into()]);
        let chosen = self.alu_with(AluOp::Iand, shifted.low, (1 << count) - 1);
        self.alu(AluOp::Ine, &[chosen, ZERO])
    }

    fn all(&mut self, condition: Reg) -> Reg {
        let fails = self.alu_with(AluOp::Ixor, condition, 1);
        let failures = self.ballot(fails);
        self.sized_alu(AluOp::Ieq, 64, &[failures, ZERO.into()]).low
    }

    fn vote(&mut self, intrinsic: Intrinsic, instr: &Instr) -> Option<Reg> {
        Some(match intrinsic {
            Intrinsic::FirstInvocation => self.first_lane(),
            Intrinsic::Elect => {
                let first = self.first_lane();
                self.alu(AluOp::Ieq, &[LANE, first])
            }
            Intrinsic::VoteAll => self.all(self.word(instr.srcs[0])),
            Intrinsic::VoteAny => {
                let votes = self.ballot(self.word(instr.srcs[0]));
                self.sized_alu(AluOp::Ine, 64, &[votes, ZERO.into()]).low
            }
            Intrinsic::QuadVoteAny => {
                let quad = self.alu_with(AluOp::Iand, LANE, !WITHIN_QUAD);
                self.holds_in(self.word(instr.srcs[0]), quad, 4)
            }
            Intrinsic::VoteIeq => self.all_equal(AluOp::Ieq, instr.srcs[0]),
            Intrinsic::VoteFeq => self.all_equal(AluOp::Feq, instr.srcs[0]),
            _ => return None,
        })
    }

    fn all_equal(&mut self, equal: AluOp, src: Src) -> Reg {
        let first = self.first_lane();
        let bits = self.function.bits(src);
        let values = self.scalars(src);
        let matches_first = |value| {
            let expected = self.shuffle(value, first);
            self.sized_alu(equal, bits, &[value, expected])
        };
        let matches: Vec<_> = values.into_iter().map(matches_first).collect();
        let condition = self.fold(AluOp::Iand, 1, &matches);
        self.all(condition.low)
    }

    /// `pattern` shifted up to the lane, perhaps inverted, within the wave's lanes.
    fn shifted_mask(&mut self, pattern: u64, inverted: bool) -> Scalar {
        let pattern = self.wide_constant(pattern);
        let shifted = self.sized_alu(AluOp::Ishl, 64, &[pattern, LANE.into()]);
        let mask = if inverted { self.sized_alu(AluOp::Inot, 64, &[shifted]) } else { shifted };
        self.within_wave(mask)
    }

    /// Clears the high half of a ballot, unless the wave has 64 lanes.
    fn within_wave(&mut self, ballot: Scalar) -> Scalar {
        let size = self.system_value(Intrinsic::LoadSubgroupSize, nir::Interpolation::default())[0];
        let is_wide = self.alu_with(AluOp::Ieq, size, 64);
        Scalar { high: self.alu(AluOp::Bcsel, &[is_wide, ballot.high, ZERO]), ..ballot }
    }

    /// The lanes whose number compares in some way with the lane's own.
    fn lane_mask(&mut self, intrinsic: Intrinsic) -> Option<Scalar> {
        let (pattern, inverted) = match intrinsic {
            Intrinsic::LoadSubgroupEqMask => (1, false),
            Intrinsic::LoadSubgroupGeMask => (!0, false),
            Intrinsic::LoadSubgroupGtMask => (!1, false),
            Intrinsic::LoadSubgroupLeMask => (!1, true),
            Intrinsic::LoadSubgroupLtMask => (!0, true),
            _ => return None,
        };
        Some(self.shifted_mask(pattern, inverted))
    }

    /// The intrinsics that take a ballot, which is four dwords or one 64-bit integer.
    fn inspect_ballot(&mut self, intrinsic: Intrinsic, instr: &Instr) -> Option<Reg> {
        use Intrinsic::*;
        let ballot = match self.scalars(instr.srcs[intrinsic.src_position("ballot")?])[..] {
            [low, high, ..] => Scalar { low: low.low, high: high.low },
            ref whole => whole[0],
        };
        let ballot = self.within_wave(ballot);
        let (op, operand) = match intrinsic {
            InverseBallot | BallotBitfieldExtract => {
                let lane = instr.srcs.get(1).map_or(LANE, |&src| self.word(src));
                let shifted = self.sized_alu(AluOp::Ushr, 64, &[ballot, lane.into()]);
                return Some(self.alu_with(AluOp::Iand, shifted.low, 1));
            }
            BallotBitCountInclusive | BallotBitCountExclusive => {
                let pattern = if intrinsic == BallotBitCountInclusive { !1 } else { !0 };
                let below = self.shifted_mask(pattern, true);
                (AluOp::BitCount, self.sized_alu(AluOp::Iand, 64, &[ballot, below]))
            }
            BallotFindLsb => (AluOp::FindLsb, ballot),
            BallotFindMsb => (AluOp::UfindMsb, ballot),
            _ => (AluOp::BitCount, ballot),
        };
        Some(self.sized_alu(op, 64, &[operand]).low)
    }
}

/// A ballot as one 64-bit integer or as dwords.
fn ballot_components(ballot: Scalar, shape: Shape) -> Vec<Scalar> {
    if shape.bits == 64 {
        vec![ballot]
    } else {
        [ballot.low, ballot.high, ZERO, ZERO].map(Scalar::from).to_vec()
    }
}
