//! Starts and ends blocks, and joins paths with phis. Branches and loops are made of these steps.

use super::Builder;
use crate::{Block, BlockId, BlockKind, Cfg, Instruction, Operand, Pseudo, RegClass, Temp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhiType {
    /// An ordinary value, or a uniform boolean. Its operands may be in either file.
    Value(RegClass),
    /// A divergent boolean. Its operands must be lane masks too.
    LaneMask,
}

/// Where the next instruction goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cursor {
    /// Lanes can reach this block.
    Logical(BlockId),
    /// The wave passes through this block, but no lane does.
    Linear(BlockId),
    Unreachable,
}

impl Cursor {
    pub fn block(self) -> Option<BlockId> {
        match self {
            Self::Logical(block) | Self::Linear(block) => Some(block),
            Self::Unreachable => None,
        }
    }
}

/// The edges into a block that is yet to be made, with the phi operands that the logical ones
/// bring.
#[derive(Default)]
pub(super) struct Incoming {
    pub linear: Vec<BlockId>,
    pub logical: Vec<(BlockId, Vec<Operand>)>,
}

impl Builder {
    /// Whether any lane can come here. If not, what is emitted is dropped.
    pub fn is_reachable(&self) -> bool {
        matches!(self.cursor, Cursor::Logical(_))
    }

    pub(super) fn start_block(
        &mut self,
        mut kind: BlockKind,
        linear_preds: &[BlockId],
        logical_preds: &[BlockId],
    ) -> BlockId {
        kind.set(BlockKind::TOP_LEVEL, self.frames.is_empty());
        let loop_depth = self.loop_depth();
        let block = self.program.blocks.push(Block { kind, loop_depth, ..Block::default() });
        for &pred in linear_preds {
            self.program.add_edge(Cfg::Linear, pred, block);
        }
        for &pred in logical_preds {
            self.program.add_edge(Cfg::Logical, pred, block);
        }

        let instructions = &mut self.program[block].instructions;
        if logical_preds.is_empty() {
            // Most such blocks never hold more than their branch.
            instructions.reserve_exact(1);
            self.cursor = Cursor::Linear(block);
        } else {
            instructions.push(Instruction::new(Pseudo::LogicalStart, &[]));
            self.cursor = Cursor::Logical(block);
        }
        block
    }

    pub(super) fn end_logical_part(&mut self) {
        if let Cursor::Logical(block) = self.cursor {
            self.program[block].instructions.push(Instruction::new(Pseudo::LogicalEnd, &[]));
        }
    }

    /// Ends the current block in a branch. The edges are added with the blocks that they lead to.
    pub(super) fn end_block(&mut self, kind: BlockKind, condition: Option<Operand>) {
        self.end_logical_part();
        self.mark(kind);
        let branch = match condition {
            Some(condition) => Instruction::new(Pseudo::BranchIfZero, &[condition]),
            None => Instruction::new(Pseudo::Branch, &[]),
        };
        self.push(branch);
        self.cursor = Cursor::Unreachable;
    }

    /// Ends the current block, if there is one, as a predecessor of `join`.
    pub(super) fn leave_for(&mut self, join: &mut Incoming, kind: BlockKind, values: Vec<Operand>) {
        if let Cursor::Logical(block) = self.cursor {
            join.logical.push((block, values));
        }
        if let Some(block) = self.cursor.block() {
            join.linear.push(block);
        }
        self.end_block(kind, None);
    }

    /// An empty block after `fork`, so that the edge that it stands for is not critical.
    pub(super) fn edge_block(&mut self, fork: BlockId) -> BlockId {
        let block = self.start_block(BlockKind::empty(), &[fork], &[]);
        self.end_block(BlockKind::UNIFORM, None);
        block
    }

    /// Starts the block that the edges lead to, unless there are none, and returns its phis.
    pub(super) fn start_join(
        &mut self,
        kind: BlockKind,
        incoming: &Incoming,
        types: &[PhiType],
    ) -> Vec<Temp> {
        let results = self.phi_results(types);
        if !incoming.linear.is_empty() {
            let logical: Vec<BlockId> = incoming.logical.iter().map(|&(pred, _)| pred).collect();
            let block = self.start_block(kind, &incoming.linear, &logical);
            self.add_phis(block, &results, types, &incoming.logical);
        }
        results
    }

    /// New temporaries for phis. Where no lane arrives they are never defined, nor read.
    pub(super) fn phi_results(&mut self, types: &[PhiType]) -> Vec<Temp> {
        let mut results = Vec::with_capacity(types.len());
        for &ty in types {
            let class = match ty {
                PhiType::Value(class) => class,
                PhiType::LaneMask => self.lane_mask(),
            };
            results.push(self.temp(class));
        }
        results
    }

    /// An edge that brings too few values leaves the rest undefined.
    pub(super) fn add_phis(
        &mut self,
        block: BlockId,
        results: &[Temp],
        types: &[PhiType],
        edges: &[(BlockId, Vec<Operand>)],
    ) {
        if edges.is_empty() {
            return;
        }
        let mut phis = Vec::with_capacity(results.len());
        for (index, (&result, &ty)) in results.iter().zip(types).enumerate() {
            let op = if ty == PhiType::LaneMask { Pseudo::BooleanPhi } else { Pseudo::Phi };
            let mut phi = Instruction::new(op, &[]).defining(result);
            for (_, values) in edges {
                let given = values.get(index).copied().filter(|value| !value.is_undefined());
                phi.operands.push(given.unwrap_or(Operand::undefined(result.class())));
            }
            phis.push(phi.with_id(self.program.trace.derive(self.origin)));
        }
        self.program[block].instructions.splice(0..0, phis);
    }
}
