//! The blocks of an `if`, and the bookkeeping that loops share with it.
//!
//! ```text
//!  uniform:    branch          divergent, linear graph:    branch
//!             /      \                                    /      \
//!          then      else                              then     (skip)
//!             \      /                                    \      /
//!              merge                                       invert
//!                                                         /      \
//!  The logical graph of a divergent `if`               else     (skip)
//!  is that of a uniform one.                              \      /
//!                                                          merge
//! ```

use gcn_isa::Reg;

use super::Builder;
use super::loops::Loop;
use crate::{
    Attributes, Block, BlockId, BlockKind, Cfg, Instruction, Operand, Pseudo, RegClass, Temp,
};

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

bitflags::bitflags! {
    /// The ways in which some lanes, but not the wave, have left a stretch of code.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Escapes: u8 {
        const BREAK = 1;
        const CONTINUE = 1 << 1;
        const DISCARD = 1 << 2;
    }
}

/// A side of an `if`, a loop's body or the whole program.
#[derive(Default)]
pub(super) struct Region {
    pub escapes: Escapes,
    /// It may be that no lane is active here.
    may_be_empty: bool,
    /// The blocks that jump over the rest of the region when no lane is.
    skips: Vec<BlockId>,
}

/// The edges into a block that is yet to be made, with the phi operands that the logical ones bring.
#[derive(Default)]
pub(super) struct Incoming {
    pub linear: Vec<BlockId>,
    pub logical: Vec<(BlockId, Vec<Operand>)>,
}

pub(super) struct If {
    pub divergent: bool,
    branch: BlockId,
    /// The block whose condition skips the side that is being built.
    fork: BlockId,
    in_else: bool,
    merge: Incoming,
    escapes: Escapes,
}

pub(super) enum Construct {
    If(If),
    Loop(Loop),
    /// One that no lane reaches.
    Dropped,
}

pub(super) struct Frame {
    pub construct: Construct,
    pub outer: Region,
    /// The number of loops that are open, this one included.
    pub loop_depth: u32,
    /// This or an outer construct is a loop or a divergent `if`.
    pub may_diverge: bool,
}

impl Builder {
    /// Whether any lane can come here. If not, what is emitted is dropped.
    pub fn is_reachable(&self) -> bool {
        matches!(self.cursor, Cursor::Logical(_))
    }

    /// Whether this is inside a loop or a divergent `if`, where part of a quad may be inactive.
    pub fn is_in_divergent_flow(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.may_diverge)
    }

    /// Opens an `if` on a lane mask if `divergent`, and otherwise on a uniform boolean.
    pub fn begin_if(&mut self, condition: impl Into<Operand>, divergent: bool) {
        let condition = match condition.into() {
            condition if condition.is_undefined() && divergent => self.program.wave.constant(false),
            condition if condition.is_undefined() => Operand::ZERO,
            condition => self.as_uniform(condition),
        };
        if !divergent {
            self.skip_if_no_lane_is_active();
        }
        let Cursor::Logical(branch) = self.cursor else { return self.open(Construct::Dropped) };
        if divergent {
            self.end_block(BlockKind::BRANCH, Some(condition));
        } else {
            self.end_block(BlockKind::UNIFORM, Some(condition.fixed(Reg::SCC)));
        }
        let (merge, escapes) = Default::default();
        self.open(Construct::If(If {
            divergent,
            branch,
            fork: branch,
            in_else: false,
            merge,
            escapes,
        }));
        self.start_block(BlockKind::empty(), &[branch], &[branch]);
    }

    /// Makes the `if` that has just been opened jump over a side that no lane takes, however short that is.
    pub fn keep_branches(&mut self) {
        if let Some(Frame { construct: Construct::If(open), .. }) = self.frames.last() {
            self.keep_branch_of(open.branch);
        }
    }

    fn keep_branch_of(&mut self, block: BlockId) {
        self.program[block]
            .instructions
            .last_mut()
            .into_iter()
            .for_each(|branch| branch.attributes |= Attributes::VOLATILE);
    }

    /// Ends the then side, which brings `values` to the phis, and starts the else side.
    pub fn begin_else(&mut self, values: &[Operand]) {
        let Some(mut open) = self.end_side(values) else { return };
        if open.divergent {
            let preds = std::mem::take(&mut open.merge.linear);
            open.fork = self.start_block(BlockKind::empty(), &preds, &[]);
            self.end_block(BlockKind::INVERT, Some(self.exec()));
            if self.program[open.branch]
                .instructions
                .last()
                .is_some_and(|branch| branch.has(Attributes::VOLATILE))
            {
                self.keep_branch_of(open.fork);
            }
        }
        open.in_else = true;
        self.start_block(BlockKind::empty(), &[open.fork], &[open.branch]);
        self.put_back(Construct::If(open));
    }

    /// Ends the else side, which brings `values` to the phis, and returns the phis.
    ///
    /// An `if` without phis needs no [`begin_else`](Self::begin_else).
    pub fn end_if(&mut self, values: &[Operand], types: &[PhiType]) -> Vec<Temp> {
        if matches!(
            self.frames.last(),
            Some(Frame { construct: Construct::If(If { in_else: false, .. }), .. })
        ) {
            self.begin_else(&[]);
        }
        let open = self.end_side(values);
        self.close();
        let Some(open) = open else { return self.undefined_phis(types) };
        let kind = if open.divergent { BlockKind::MERGE } else { BlockKind::empty() };
        let phis = self.start_join(kind, &open.merge, types);
        self.note_escapes(open.escapes);
        phis
    }

    /// Ends one side of the innermost `if`, and takes that from its frame.
    fn end_side(&mut self, values: &[Operand]) -> Option<If> {
        let Construct::If(mut open) = self.take_construct() else { return None };
        let values = self.close_skips(values);
        open.escapes |= std::mem::take(&mut self.region).escapes;
        self.leave_for(&mut open.merge, BlockKind::UNIFORM, values);
        if open.divergent {
            open.merge.linear.push(self.edge_block(open.fork));
        }
        Some(open)
    }

    pub(super) fn take_construct(&mut self) -> Construct {
        let innermost = self.frames.last_mut();
        innermost.map_or(Construct::Dropped, |frame| {
            std::mem::replace(&mut frame.construct, Construct::Dropped)
        })
    }

    fn put_back(&mut self, construct: Construct) {
        if let Some(frame) = self.frames.last_mut() {
            frame.construct = construct;
        }
    }

    pub(super) fn open(&mut self, construct: Construct) {
        let is_loop = matches!(construct, Construct::Loop(_));
        let may_diverge = self.is_in_divergent_flow()
            || is_loop
            || matches!(construct, Construct::If(If { divergent: true, .. }));
        let (outer, loop_depth) =
            (std::mem::take(&mut self.region), self.loop_depth() + u32::from(is_loop));
        self.frames.push(Frame { construct, outer, loop_depth, may_diverge });
    }

    pub(super) fn close(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.region = frame.outer;
        }
    }

    fn loop_depth(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.loop_depth)
    }

    /// Records that lanes have left the current region, which may have been the last ones in it.
    pub(super) fn note_escapes(&mut self, escapes: Escapes) {
        self.region.escapes |= escapes;
        // Elsewhere the wave itself leaves the loop, or ends, with its last lane.
        self.region.may_be_empty |= escapes.contains(Escapes::CONTINUE)
            || (escapes.contains(Escapes::BREAK) && self.jumps_diverge())
            || (escapes.contains(Escapes::DISCARD) && self.is_in_divergent_flow());
        if escapes.contains(Escapes::DISCARD) {
            self.note_discard_in_loop();
        }
    }

    /// Makes sure that what follows in this region runs only with an active lane.
    pub(super) fn skip_if_no_lane_is_active(&mut self) {
        if let (true, Cursor::Logical(block)) = (self.region.may_be_empty, self.cursor) {
            self.end_block(BlockKind::UNIFORM, Some(self.exec()));
            self.start_block(BlockKind::empty(), &[block], &[block]);
            self.region.skips.push(block);
            self.region.may_be_empty = false;
        }
    }

    /// Lets the skips of the region land here, and returns `values` as they are known after that.
    pub(super) fn close_skips(&mut self, values: &[Operand]) -> Vec<Operand> {
        let mut values = values.to_vec();
        while let Some(fork) = self.region.skips.pop() {
            let mut join = Incoming::default();
            self.leave_for(&mut join, BlockKind::UNIFORM, Vec::new());
            join.linear.push(self.edge_block(fork));
            self.start_join(BlockKind::empty(), &join, &[]);
            let Cursor::Logical(block) = self.cursor else { continue };
            // A scalar made after the fork is missing on the path that skipped.
            for value in values.iter_mut().filter(|value| value.is_sgpr()) {
                let phi = Instruction::new(
                    Pseudo::LinearPhi,
                    &[*value, Operand::undefined(value.class())],
                );
                let (result, id) =
                    (self.temp(value.class()), self.program.trace.derive(self.origin));
                self.program[block].instructions.insert(0, phi.defining(result).with_id(id));
                *value = result.into();
            }
        }
        values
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
        self.push(match condition {
            Some(condition) => Instruction::new(Pseudo::BranchIfZero, &[condition]),
            None => Instruction::new(Pseudo::Branch, &[]),
        });
        self.cursor = Cursor::Unreachable;
    }

    /// Ends the current block, if there is one, as a predecessor of `join`.
    pub(super) fn leave_for(&mut self, join: &mut Incoming, kind: BlockKind, values: Vec<Operand>) {
        if let Cursor::Logical(block) = self.cursor {
            join.logical.push((block, values));
        }
        join.linear.extend(self.cursor.block());
        self.end_block(kind, None);
    }

    /// An empty block after `fork`, so that the edge that it stands for is not critical.
    pub(super) fn edge_block(&mut self, fork: BlockId) -> BlockId {
        let block = self.start_block(BlockKind::empty(), &[fork], &[]);
        self.end_block(BlockKind::UNIFORM, None);
        block
    }

    pub(super) fn start_block(
        &mut self,
        mut kind: BlockKind,
        linear: &[BlockId],
        logical: &[BlockId],
    ) -> BlockId {
        let block = BlockId::new(self.program.blocks.len());
        kind.set(BlockKind::TOP_LEVEL, self.frames.is_empty());
        let mut instructions = Vec::with_capacity(if logical.is_empty() { 1 } else { 4 });
        instructions
            .extend((!logical.is_empty()).then(|| Instruction::new(Pseudo::LogicalStart, &[])));
        self.program.blocks.push(Block {
            kind,
            loop_depth: self.loop_depth(),
            instructions,
            ..Block::default()
        });
        linear.iter().for_each(|&pred| self.program.add_edge(Cfg::Linear, pred, block));
        logical.iter().for_each(|&pred| self.program.add_edge(Cfg::Logical, pred, block));
        self.cursor =
            if logical.is_empty() { Cursor::Linear(block) } else { Cursor::Logical(block) };
        block
    }

    /// Starts the block that the edges lead to, unless there are none, and returns its phis.
    pub(super) fn start_join(
        &mut self,
        kind: BlockKind,
        incoming: &Incoming,
        types: &[PhiType],
    ) -> Vec<Temp> {
        let phis = self.undefined_phis(types);
        if !incoming.linear.is_empty() {
            let logical: Vec<BlockId> = incoming.logical.iter().map(|&(pred, _)| pred).collect();
            let block = self.start_block(kind, &incoming.linear, &logical);
            self.add_phis(block, &phis, types, &incoming.logical);
        }
        phis
    }

    pub(super) fn undefined_phis(&mut self, types: &[PhiType]) -> Vec<Temp> {
        let mask = self.lane_mask();
        types
            .iter()
            .map(|&ty| self.temp(if let PhiType::Value(class) = ty { class } else { mask }))
            .collect()
    }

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
        let phis = results.iter().zip(types).enumerate().map(|(index, (&result, &ty))| {
            let mut phi = Instruction::new(
                if ty == PhiType::LaneMask { Pseudo::BooleanPhi } else { Pseudo::Phi },
                &[],
            );
            let given = |values: &[Operand]| {
                values.get(index).copied().filter(|value| !value.is_undefined())
            };
            let operand = |(_, values): &(_, Vec<_>)| {
                given(values).unwrap_or(Operand::undefined(result.class()))
            };
            phi.operands.extend(edges.iter().map(operand));
            phi.defining(result).with_id(self.program.trace.derive(self.origin))
        });
        let phis: Vec<Instruction> = phis.collect();
        self.program[block].instructions.splice(0..0, phis);
    }
}
