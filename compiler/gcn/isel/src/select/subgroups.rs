//! Votes, ballots, shuffles and reductions.

use aco::{Attributes, Combine, Opcode, Operand, Reduction, RegClass, ScanKind};
use nir::AluOp;
use nir::Intrinsic::*;

use super::{Call, Selector, one};
use crate::emit::Dwords;

impl Selector<'_> {
    /// `None` if the intrinsic is no subgroup operation.
    pub(super) fn subgroup_operation(&mut self, call: Call) -> Option<Dwords> {
        let operands: Dwords = call.instr.srcs.iter().flat_map(|&src| self.all(src)).collect();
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
            (VoteAll, &[condition]) => {
                let fails = e.not(condition);
                let fails_anywhere = e.any(fails);
                e.not(fails_anywhere)
            }
            (Ballot, &[condition]) => {
                let (mask, exec) = (e.mask_of(condition), e.exec());
                let ballot = e.mask_op(Opcode::s_and_b64, &[mask, exec]);
                return Some(e.dwords(ballot));
            }
            (BallotBitCountExclusive, ballot) => e.count_lanes_below(ballot, Operand::ZERO),
            (Reduce | InclusiveScan | ExclusiveScan, _) => return self.reduce(call, &operands),
            (
                ReadInvocation | ReadFirstInvocation | Shuffle | QuadBroadcast | QuadSwapHorizontal
                | QuadSwapVertical | QuadSwapDiagonal,
                &[value, ..],
            ) if !value.is_vgpr() => value,
            (ReadFirstInvocation, &[value]) => e.as_uniform(value),
            (ReadInvocation | Shuffle, &[value, lane])
                if call.intrinsic == ReadInvocation || !lane.is_vgpr() =>
            {
                let lane = e.as_uniform(lane);
                e.op(Opcode::v_readlane_b32, RegClass::S1, &[value, lane]).into()
            }
            (Shuffle, &[value, lane]) => e.shuffle(value, lane).into(),
            (QuadBroadcast, &[value, lane]) => self.quad_broadcast(value, lane),
            (QuadSwapHorizontal, &[value]) => self.quad_permute(value, [1, 0, 3, 2]),
            (QuadSwapVertical, &[value]) => self.quad_permute(value, [2, 3, 0, 1]),
            (QuadSwapDiagonal, &[value]) => self.quad_permute(value, [3, 2, 1, 0]),
            _ => return None,
        }))
    }

    fn first_active_lane(&mut self) -> Operand {
        let (opcode, exec) = (self.e.program.wave.op(Opcode::s_ff1_i32_b64), self.e.exec());
        self.e.salu(opcode, &[exec])
    }

    fn quad_permute(&mut self, value: Operand, lanes: [u16; 4]) -> Operand {
        self.e.across_quad(Opcode::v_mov_b32, &[value], lanes, Attributes::empty())
    }

    fn quad_broadcast(&mut self, value: Operand, lane: Operand) -> Operand {
        if let Some(lane) = lane.constant() {
            return self.quad_permute(value, [lane as u16 & 3; 4]);
        }
        (1..4).fold(self.quad_permute(value, [0; 4]), |result, candidate| {
            let theirs = self.quad_permute(value, [candidate; 4]);
            let wanted = self.e.alu(AluOp::Ieq, &[lane, u32::from(candidate).into()]);
            self.e.select(wanted, theirs, result)
        })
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
