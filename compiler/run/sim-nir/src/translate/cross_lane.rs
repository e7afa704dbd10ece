//! Derivatives and subgroup operations, all built from ballots, shuffles and scans.

use nir::{AluOp, Indices, Instr, Intrinsic, Shape, Src};

use super::Translator;
use crate::tape::*;

/// A derivative is the difference of two lanes: the lane's own number with some bits cleared, and that with a bit set.
fn derivative_lanes(intrinsic: Intrinsic) -> Option<(u32, u32)> {
    match intrinsic {
        Intrinsic::Ddx | Intrinsic::DdxCoarse => Some((3, 1)),
        Intrinsic::Ddy | Intrinsic::DdyCoarse => Some((3, 2)),
        Intrinsic::DdxFine => Some((1, 1)),
        Intrinsic::DdyFine => Some((2, 2)),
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
        if let Some(result) =
            self.vote(intrinsic, instr).or_else(|| self.inspect_ballot(intrinsic, instr))
        {
            return Some(vec![result.into()]);
        }
        let (values, bits) =
            instr.srcs.first().map(|&src| (self.scalars(src), self.function.bits(src)))?;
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
        if let Some(lane) =
            self.source_lane(intrinsic, instr.srcs.get(1).map_or(ZERO, |&src| self.word(src)))
        {
            return Some(values.into_iter().map(|value| self.shuffle(value, lane)).collect());
        }
        let reach = match intrinsic {
            Intrinsic::Reduce => {
                Reach::Cluster(if indices.cluster_size == 0 { 64 } else { indices.cluster_size })
            }
            Intrinsic::InclusiveScan => Reach::Inclusive,
            Intrinsic::ExclusiveScan => Reach::Exclusive,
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
            QuadSwapHorizontal => self.alu_with(AluOp::Ixor, LANE, 1),
            QuadSwapVertical => self.alu_with(AluOp::Ixor, LANE, 2),
            QuadSwapDiagonal => self.alu_with(AluOp::Ixor, LANE, 3),
            QuadBroadcast => {
                let quad = self.alu_with(AluOp::Iand, LANE, !3);
                self.alu(AluOp::Ior, &[quad, operand])
            }
            _ => return None,
        })
    }

    fn all(&mut self, condition: Reg) -> Reg {
        let fails = self.alu_with(AluOp::Ixor, condition, 1);
        let failures = self.ballot(fails);
        self.sized_alu(AluOp::Ieq, 64, &[failures]).low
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
                self.sized_alu(AluOp::Ine, 64, &[votes]).low
            }
            Intrinsic::VoteIeq => self.all_equal(AluOp::Ieq, instr.srcs[0]),
            Intrinsic::VoteFeq => self.all_equal(AluOp::Feq, instr.srcs[0]),
            _ => return None,
        })
    }

    fn all_equal(&mut self, equal: AluOp, src: Src) -> Reg {
        let (first, bits, values) = (self.first_lane(), self.function.bits(src), self.scalars(src));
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

    fn within_wave(&mut self, ballot: Scalar) -> Scalar {
        let size = self.system_value(Intrinsic::LoadSubgroupSize, nir::Interpolation::default())[0];
        let is_wide = self.alu_with(AluOp::Ieq, size, 64);
        Scalar { high: self.alu(AluOp::Bcsel, &[is_wide, ballot.high, ZERO]), ..ballot }
    }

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
                let below = self
                    .shifted_mask(if intrinsic == BallotBitCountInclusive { !1 } else { !0 }, true);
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
