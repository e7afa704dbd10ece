//! Operations across the lanes of a wave.

use nir::{AluOp, BaseType, Indices, Intrinsic, Scope, Shape, Src};
use rspirv::spirv::{GroupOperation, Op};

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::Inst;

/// No wave has more lanes.
const MAX_WAVE_SIZE: u32 = 64;

/// The instructions that are one intrinsic, with the same operands.
fn direct(op: Op) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match op {
        Op::GroupNonUniformElect => Elect,
        Op::GroupNonUniformAll | Op::GroupAll | Op::SubgroupAllKHR => VoteAll,
        Op::GroupNonUniformAny | Op::GroupAny | Op::SubgroupAnyKHR => VoteAny,
        Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => VoteIeq,
        Op::GroupNonUniformBroadcast | Op::GroupBroadcast | Op::SubgroupReadInvocationKHR => {
            ReadInvocation
        }
        Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => ReadFirstInvocation,
        Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => Ballot,
        Op::GroupNonUniformInverseBallot => InverseBallot,
        Op::GroupNonUniformBallotBitExtract => BallotBitfieldExtract,
        Op::GroupNonUniformBallotFindLSB => BallotFindLsb,
        Op::GroupNonUniformBallotFindMSB => BallotFindMsb,
        Op::GroupNonUniformShuffle => Shuffle,
        Op::GroupNonUniformShuffleXor => ShuffleXor,
        Op::GroupNonUniformShuffleUp => ShuffleUp,
        Op::GroupNonUniformShuffleDown => ShuffleDown,
        Op::GroupNonUniformQuadBroadcast => QuadBroadcast,
        _ => return None,
    })
}

/// What a reduction or a scan combines the lanes' values with.
fn reduction(op: Op) -> Option<AluOp> {
    use AluOp::*;
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupIAdd | Op::GroupIAddNonUniformAMD => Iadd,
        Op::GroupNonUniformFAdd | Op::GroupFAdd | Op::GroupFAddNonUniformAMD => Fadd,
        Op::GroupNonUniformIMul => Imul,
        Op::GroupNonUniformFMul => Fmul,
        Op::GroupNonUniformSMin | Op::GroupSMin | Op::GroupSMinNonUniformAMD => Imin,
        Op::GroupNonUniformUMin | Op::GroupUMin | Op::GroupUMinNonUniformAMD => Umin,
        Op::GroupNonUniformFMin | Op::GroupFMin | Op::GroupFMinNonUniformAMD => Fmin,
        Op::GroupNonUniformSMax | Op::GroupSMax | Op::GroupSMaxNonUniformAMD => Imax,
        Op::GroupNonUniformUMax | Op::GroupUMax | Op::GroupUMaxNonUniformAMD => Umax,
        Op::GroupNonUniformFMax | Op::GroupFMax | Op::GroupFMaxNonUniformAMD => Fmax,
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Iand,
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Ior,
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Ixor,
        _ => return None,
    })
}

/// Picks from the intrinsics for a reduction, an inclusive scan and an exclusive one.
fn by_operation(inst: &Inst, [whole, inclusive, exclusive]: [Intrinsic; 3]) -> Result<Intrinsic> {
    match GroupOperation::from_u32(inst.arg(1)) {
        Some(GroupOperation::Reduce | GroupOperation::ClusteredReduce) => Ok(whole),
        Some(GroupOperation::InclusiveScan) => Ok(inclusive),
        Some(GroupOperation::ExclusiveScan) => Ok(exclusive),
        _ => Err(inst.error(format!("this group operation of {} is not supported", inst.name()))),
    }
}

impl Translator<'_, '_> {
    fn check_subgroup_scope(&self, inst: &Inst) -> Result<()> {
        match self.scope_of(inst.arg(0))? {
            Scope::Subgroup => Ok(()),
            scope => {
                Err(inst.error(format!("the scope {scope:?} is not supported on {}", inst.name())))
            }
        }
    }

    /// Each lane reads the one so many lanes above it, going round within its cluster or wave.
    fn rotate(&mut self, inst: &Inst) -> Result<Src> {
        self.check_subgroup_scope(inst)?;
        let value = self.vector(inst.arg(1))?;
        let delta = self.word(inst.arg(2))?;
        let size = match inst.args.get(3) {
            Some(&cluster_size) => self.word(cluster_size)?,
            None => self.b.simple(Intrinsic::LoadSubgroupSize, &[], Shape::WORD),
        };
        let b = &mut self.b;
        let lane = b.simple(Intrinsic::LoadSubgroupInvocation, &[], Shape::WORD);
        // The size is a power of two, so the low bits of a lane are its place in its cluster.
        let low_bits = b.alu_imm(AluOp::Iadd, size, -1);
        let high_bits = b.inot(low_bits);
        let first = b.iand(lane, high_bits);
        let moved = b.iadd(lane, delta);
        let place = b.iand(moved, low_bits);
        let source = b.ior(first, place);
        Ok(b.simple(Intrinsic::Shuffle, &[value, source], b.shape(value)))
    }

    /// `None` if the instruction is not of this group.
    pub(super) fn subgroup(&mut self, inst: &Inst) -> Result<Option<Val>> {
        use Intrinsic::*;
        if inst.op == Op::GroupNonUniformRotateKHR {
            return Ok(Some(Val::Vector(self.rotate(inst)?)));
        }
        // The older instructions have no scope operand.
        let has_scope = inst.grammar.opname.starts_with("Group");
        let mut indices = Indices { reduction: reduction(inst.op), ..Indices::default() };
        let (mut intrinsic, operands) = if let Some(intrinsic) = direct(inst.op) {
            (intrinsic, inst.args_from(has_scope.into()))
        } else if indices.reduction.is_some() {
            // The operands are a scope, the kind of scan, the value, and perhaps a cluster's size.
            let cluster_size = inst.args.get(3).map_or(Ok(0), |&id| self.integer(id))?;
            // In NIR, a size of 0 means the whole wave.
            indices.cluster_size =
                if cluster_size < MAX_WAVE_SIZE { cluster_size as u8 } else { 0 };
            (by_operation(inst, [Reduce, InclusiveScan, ExclusiveScan])?, &inst.args[2..3])
        } else if inst.op == Op::GroupNonUniformBallotBitCount {
            let counts = [BallotBitCountReduce, BallotBitCountInclusive, BallotBitCountExclusive];
            (by_operation(inst, counts)?, inst.args_from(2))
        } else if inst.op == Op::GroupNonUniformQuadSwap {
            let swaps = [QuadSwapHorizontal, QuadSwapVertical, QuadSwapDiagonal];
            let direction = self.integer(inst.arg(2))?.min(2);
            (swaps[direction as usize], &inst.args[1..2])
        } else {
            return Ok(None);
        };
        if has_scope {
            self.check_subgroup_scope(inst)?;
        }
        // The value keeps its size. What follows it picks a lane, and has 32 bits in NIR.
        let mut srcs = Vec::new();
        for &id in operands {
            srcs.push(if srcs.is_empty() { self.vector(id)? } else { self.word(id)? });
        }
        // Floats may be equal with different bits, as 0 and -0 are.
        if intrinsic == VoteIeq && self.scalar_type_of(operands[0])?.base == BaseType::Float {
            intrinsic = VoteFeq;
        }
        let shape = self.shape(inst.ty)?;
        Ok(Some(Val::Vector(self.b.intrinsic(intrinsic, &srcs, indices, shape))))
    }
}
