//! Basic blocks, which belong to two control-flow graphs at once.
//!
//! The *logical* graph is the source's: the paths that one lane can take. VGPRs flow along it. The
//! *linear* graph is the wave's, which runs both sides of a divergent branch in turn. SGPRs flow
//! along that. Neither has critical edges until registers are allocated.

use cranelift_entity::{SecondaryMap, entity_impl};
use gcn_isa::Opcode;
use smallvec::SmallVec;

use super::{Instruction, Operand, Pseudo, Temp};

/// A block's place in the program. Only a loop's back edges lead to an earlier block.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "BB");

/// A table with a row for each block.
pub type BlockMap<V> = SecondaryMap<BlockId, V>;

impl BlockId {
    /// Where the wave starts.
    pub const ENTRY: Self = Self(0);

    /// The block that is laid out after this one. After the last block, the end of the program.
    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub const fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

bitflags::bitflags! {
    /// A block's roles; [`BlockKind::DESCRIPTIONS`] explains them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BlockKind: u16 {
        const UNIFORM = 1;
        const TOP_LEVEL = 1 << 1;
        const LOOP_PREHEADER = 1 << 2;
        const LOOP_HEADER = 1 << 3;
        const LOOP_EXIT = 1 << 4;
        const CONTINUE = 1 << 5;
        const BREAK = 1 << 6;
        const CONTINUE_OR_BREAK = 1 << 7;
        const BRANCH = 1 << 8;
        const MERGE = 1 << 9;
        const INVERT = 1 << 10;
        const DISCARD_EARLY_EXIT = 1 << 11;
        const USES_DISCARD = 1 << 12;
        const EXPORT_END = 1 << 13;
        const LOOP_LATCH = 1 << 14;
    }
}

impl BlockKind {
    /// Each kind with its name in dumps and its tooltip.
    pub const DESCRIPTIONS: [(Self, &str, &str); 15] = [
        (
            Self::UNIFORM,
            "uniform",
            "All active lanes leave this block the same way, so exec stays as it is.",
        ),
        (Self::TOP_LEVEL, "top-level", "Outside every branch and loop."),
        (
            Self::LOOP_PREHEADER,
            "loop-preheader",
            "Runs once before a loop, and saves exec if lanes may leave early.",
        ),
        (Self::LOOP_HEADER, "loop-header", "Where each iteration starts."),
        (Self::LOOP_EXIT, "loop-exit", "Where the lanes that left a loop meet again."),
        (Self::CONTINUE, "continue", "Its lanes go on with the next iteration."),
        (
            Self::BREAK,
            "break",
            "Its lanes leave the loop; the wave follows once no lane is left in it.",
        ),
        (
            Self::CONTINUE_OR_BREAK,
            "continue_or_break",
            "Repeats the loop unless no lane is left in it.",
        ),
        (
            Self::BRANCH,
            "branch",
            "Starts a divergent if: saves exec and keeps the lanes whose condition holds.",
        ),
        (Self::MERGE, "merge", "Ends a divergent if by restoring exec."),
        (
            Self::INVERT,
            "invert",
            "Between then and else: switches to the lanes that have not run yet.",
        ),
        (
            Self::DISCARD_EARLY_EXIT,
            "discard_early_exit",
            "Ends a wave whose pixels have all been discarded.",
        ),
        (Self::USES_DISCARD, "discard", "Holds a discard or a demotion to helper."),
        (
            Self::EXPORT_END,
            "export_end",
            "Holds the last exports. The assembler sets their done bit.",
        ),
        (
            Self::LOOP_LATCH,
            "loop-latch",
            "Ends an iteration, and wakes the lanes that skipped to it with continue.",
        ),
    ];
}

/// One of the two control-flow graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfg {
    Logical,
    Linear,
}

impl Cfg {
    pub const BOTH: [Cfg; 2] = [Cfg::Logical, Cfg::Linear];

    /// The graph that `temp` flows along.
    pub fn of(temp: Temp) -> Self {
        if temp.is_vgpr() { Self::Logical } else { Self::Linear }
    }

    /// The graph whose predecessors a phi's operands belong to.
    pub fn of_phi(phi: &Instruction) -> Self {
        if phi.is(Pseudo::LinearPhi) { Self::Linear } else { Self::Logical }
    }

    /// The phi that joins values along this graph.
    pub fn phi(self) -> Pseudo {
        match self {
            Self::Logical => Pseudo::Phi,
            Self::Linear => Pseudo::LinearPhi,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub kind: BlockKind,
    /// The number of loops around it. A header is inside its loop; a preheader and an exit are not.
    pub loop_depth: u32,
    /// Phis come first, and a branch last.
    pub instructions: Vec<Instruction>,
    pub logical_preds: SmallVec<[BlockId; 2]>,
    pub linear_preds: SmallVec<[BlockId; 2]>,
    pub logical_succs: SmallVec<[BlockId; 2]>,
    /// Of two, `p_cbranch_z` goes to the second when its operand is zero.
    pub linear_succs: SmallVec<[BlockId; 2]>,
}

impl Block {
    /// What the machine issues at once: an instruction, or the two halves of a pair.
    pub fn issue_groups(&self) -> impl Iterator<Item = &[Instruction]> {
        self.instructions.chunk_by(|first, _| first.has(super::Attributes::PAIRED))
    }

    /// Whether it has any of the roles in `kind`.
    pub fn is(&self, kind: BlockKind) -> bool {
        self.kind.intersects(kind)
    }

    /// Whether it ends in a `break` or `continue`, as `jump` asks, that only some of the loop's
    /// lanes take.
    pub fn is_divergent(&self, jump: BlockKind) -> bool {
        self.is(jump) && !self.is(BlockKind::UNIFORM)
    }

    pub fn preds(&self, cfg: Cfg) -> &[BlockId] {
        match cfg {
            Cfg::Logical => &self.logical_preds,
            Cfg::Linear => &self.linear_preds,
        }
    }

    pub fn succs(&self, cfg: Cfg) -> &[BlockId] {
        match cfg {
            Cfg::Logical => &self.logical_succs,
            Cfg::Linear => &self.linear_succs,
        }
    }

    pub fn phi_count(&self) -> usize {
        self.instructions.iter().take_while(|instr| instr.is_phi()).count()
    }

    pub fn phis(&self) -> &[Instruction] {
        &self.instructions[..self.phi_count()]
    }

    pub fn phis_mut(&mut self) -> &mut [Instruction] {
        let count = self.phi_count();
        &mut self.instructions[..count]
    }

    pub fn take_phis(&mut self) -> Vec<Instruction> {
        let count = self.phi_count();
        self.instructions.drain(..count).collect()
    }

    /// Each operand of one of the block's phis, with the predecessor that it comes from.
    pub fn phi_edges(
        &self,
        phi: &Instruction,
    ) -> impl DoubleEndedIterator<Item = (Operand, BlockId)> {
        let preds = self.preds(Cfg::of_phi(phi));
        phi.operands.iter().copied().zip(preds.iter().copied())
    }

    /// Adds code that belongs to the block's outgoing edges in `cfg`: before `p_logical_end`, or
    /// before the branch.
    pub fn insert_at_end(&mut self, cfg: Cfg, instructions: impl IntoIterator<Item = Instruction>) {
        let is_end = |instr: &Instruction| match cfg {
            Cfg::Logical => instr.is(Pseudo::LogicalEnd),
            Cfg::Linear => instr.is_pseudo_branch(),
        };
        let end = self.instructions.iter().rposition(is_end).unwrap_or(self.instructions.len());
        self.instructions.splice(end..end, instructions);
    }

    /// Whether its last instruction is `opcode`.
    pub fn ends_in(&self, opcode: Opcode) -> bool {
        self.instructions.last().is_some_and(|last| last.is(opcode))
    }

    /// In machine code: whether the wave can run on into the next block.
    pub fn falls_through(&self) -> bool {
        let last = self.instructions.last().and_then(Instruction::opcode);
        !matches!(last, Some(Opcode::s_branch | Opcode::s_endpgm | Opcode::s_setpc_b64))
    }
}
