//! Votes, ballots, shuffles and reductions.

use aco::{Combine, Opcode, Operand, Reduction, RegClass, ScanKind};
use nir::AluOp;
use nir::Intrinsic::*;

use super::{Call, Selector, one};
use crate::emit::Dwords;

/// `ds_swizzle_b32` works within groups of so many lanes.
const SWIZZLE_LANES: u16 = 32;

impl Selector<'_> {
    /// `None` if the intrinsic is no subgroup operation.
    pub(super) fn subgroup_operation(&mut self, call: Call) -> Option<Dwords> {
        let operands: Dwords = call.instr.srcs.iter().flat_map(|&src| self.operands(src)).collect();
        let flipped_bits = self.flipped_lane_bits(call);
        let e = &mut *self.e;
        Some(one(match (call.intrinsic, &operands[..]) {
            (LoadSubgroupInvocation, _) => e.lane_id(),
            (FirstInvocation, _) => self.first_active_lane(),
            (Elect, _) => {
                let first = self.first_active_lane();
                let mask = self.e.mask_op(Opcode::s_lshl_b64, &[1.into(), first]);
                self.e.note_mask(mask)
            }
            (VoteAny, &[condition]) => e.any(condition),
            // It holds in all lanes if it fails in none.
            (VoteAll, &[condition]) => {
                let fails = e.not(condition);
                let fails_anywhere = e.any(fails);
                e.not(fails_anywhere)
            }
            (Ballot, &[condition]) => {
                // A mask's bits for inactive lanes may be anything.
                let mask = e.mask_of(condition);
                let exec = e.exec();
                let ballot = e.mask_op(Opcode::s_and_b64, &[mask, exec]);
                return Some(e.dwords(ballot));
            }
            (QuadVoteAny, &[condition]) => {
                let mask = e.mask_of(condition);
                let exec = e.exec();
                let votes = e.mask_op(Opcode::s_and_b64, &[mask, exec]);
                let quads = e.mask_op(Opcode::s_wqm_b64, &[votes.into()]);
                e.note_mask(quads)
            }
            (QuadSwizzle, &[value, mask]) => e.swizzle_quad(value, mask.constant()? as u8),
            (MaskedSwizzle, &[value, mask]) => e.swizzle(value, mask.constant()? as u16),
            (BallotBitCountExclusive, ballot) => e.count_lanes_below(ballot, Operand::ZERO),
            (Reduce | InclusiveScan | ExclusiveScan, _) => return self.reduce(call, &operands),
            // A scalar value is the same whichever lane it is read from.
            (
                ReadInvocation | ReadFirstInvocation | Shuffle | QuadBroadcast | QuadSwapHorizontal
                | QuadSwapVertical | QuadSwapDiagonal,
                &[value, ..],
            ) if !value.is_vgpr() => value,
            (ReadFirstInvocation, &[value]) => e.as_uniform(value),
            // `v_readlane` serves when all lanes read the same one.
            (ReadInvocation | Shuffle, &[value, lane])
                if call.intrinsic == ReadInvocation || !lane.is_vgpr() =>
            {
                let lane = e.as_uniform(lane);
                e.op(Opcode::v_readlane_b32, RegClass::S1, &[value, lane]).into()
            }
            (Shuffle, &[value, lane]) => match flipped_bits {
                Some(bits) => e.swap_lanes(value, bits),
                None => e.shuffle(value, lane).into(),
            },
            (QuadBroadcast, &[value, lane]) => self.quad_broadcast(value, lane),
            (QuadSwapHorizontal, &[value]) => e.quad_permute(value, [1, 0, 3, 2]),
            (QuadSwapVertical, &[value]) => e.quad_permute(value, [2, 3, 0, 1]),
            (QuadSwapDiagonal, &[value]) => e.quad_permute(value, [3, 2, 1, 0]),
            _ => return None,
        }))
    }

    /// If each lane reads the lane with its own number but for some low bits, those bits.
    fn flipped_lane_bits(&self, call: Call) -> Option<u16> {
        let function = self.function;
        let lane = &function[function.chase(*call.instr.srcs.get(1)?).value];
        if call.intrinsic != Shuffle || lane.alu() != Some(AluOp::Ixor) {
            return None;
        }
        let is_own_lane = |&src: &nir::Src| {
            let intrinsic = function[function.chase(src).value].intrinsic();
            matches!(intrinsic, Some((LoadSubgroupInvocation, _)))
        };
        let bits = lane.srcs.iter().find_map(|&src| function.constant(src))?;
        (lane.srcs.iter().any(is_own_lane) && bits < SWIZZLE_LANES.into()).then_some(bits as u16)
    }

    fn first_active_lane(&mut self) -> Operand {
        let find_first_one = self.e.program.wave.op(Opcode::s_ff1_i32_b64);
        let exec = self.e.exec();
        self.e.salu(find_first_one, &[exec])
    }

    fn quad_broadcast(&mut self, value: Operand, lane: Operand) -> Operand {
        if let Some(lane) = lane.constant() {
            return self.e.quad_permute(value, [lane as u16 & 3; 4]);
        }
        // The instruction has the lane in its encoding, so all four are read and one is chosen.
        let mut chosen = self.e.quad_permute(value, [0; 4]);
        for candidate in 1..4 {
            let theirs = self.e.quad_permute(value, [candidate; 4]);
            let is_wanted = self.e.alu(AluOp::Ieq, &[lane, u32::from(candidate).into()]);
            chosen = self.e.select(is_wanted, theirs, chosen);
        }
        chosen
    }

    fn reduce(&mut self, call: Call, value: &[Operand]) -> Option<Dwords> {
        let combine = match call.indices.reduction? {
            AluOp::Iadd => Combine::IAdd,
            AluOp::Imul => Combine::IMul,
            AluOp::Imin => Combine::IMin,
            AluOp::Imax => Combine::IMax,
            AluOp::Umin => Combine::UMin,
            AluOp::Umax => Combine::UMax,
            AluOp::Iand => Combine::IAnd,
            AluOp::Ior => Combine::IOr,
            AluOp::Ixor => Combine::IXor,
            AluOp::Fadd => Combine::FAdd,
            AluOp::Fmul => Combine::FMul,
            AluOp::Fmin => Combine::FMin,
            AluOp::Fmax => Combine::FMax,
            _ => return None,
        };
        let kind = match call.intrinsic {
            InclusiveScan => ScanKind::Inclusive,
            ExclusiveScan => ScanKind::Exclusive,
            _ if call.indices.cluster_size == 1 => return Some(value.into()),
            _ => ScanKind::Cluster(call.indices.cluster_size),
        };
        let value = self.e.join(value);
        let total = self.e.reduce(Reduction { combine, bits: call.instr.shape.bits, kind }, value);
        Some(self.e.dwords(total))
    }
}
