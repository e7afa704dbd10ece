//! The blocks of an `if`.
//!
//! The wave takes one side of a uniform `if`. It runs both sides of a divergent one in turn, each
//! with its own lanes active, and skips a side only if that has none.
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
use super::blocks::{Cursor, Incoming, PhiType};
use super::regions::{Construct, Escapes};
use crate::{Attributes, BlockId, BlockKind, Operand, Temp};

/// An `if` that is open.
pub(super) struct If {
    pub divergent: bool,
    branch: BlockId,
    /// The block whose condition skips the side that is being built.
    fork: BlockId,
    in_else: bool,
    merge: Incoming,
    /// The ways in which lanes have left the finished sides.
    escapes: Escapes,
}

impl Builder {
    /// Opens an `if` on a lane mask if `divergent`, and otherwise on a uniform boolean.
    pub fn begin_if(&mut self, condition: impl Into<Operand>, divergent: bool) {
        let condition = match condition.into() {
            condition if condition.is_undefined() && divergent => self.program.wave.constant(false),
            condition if condition.is_undefined() => Operand::ZERO,
            condition => self.as_uniform(condition),
        };
        // A uniform condition may mean nothing if it was computed with no lane active.
        if !divergent {
            self.skip_if_no_lane_is_active();
        }
        let Cursor::Logical(branch) = self.cursor else {
            self.open(Construct::Dropped);
            return;
        };
        if divergent {
            self.end_block(BlockKind::BRANCH, Some(condition));
        } else {
            self.end_block(BlockKind::UNIFORM, Some(condition.fixed(Reg::SCC)));
        }
        self.open(Construct::If(If {
            divergent,
            branch,
            fork: branch,
            in_else: false,
            merge: Incoming::default(),
            escapes: Escapes::empty(),
        }));
        self.start_block(BlockKind::empty(), &[branch], &[branch]);
    }

    /// Makes the `if` that has just been opened jump over a side that no lane takes, however short
    /// that is.
    pub fn keep_branches(&mut self) {
        if let Some(open) = self.innermost_if() {
            self.keep_branch_of(open.branch);
        }
    }

    fn keep_branch_of(&mut self, block: BlockId) {
        if let Some(branch) = self.program[block].instructions.last_mut() {
            branch.attributes |= Attributes::VOLATILE;
        }
    }

    /// Ends the then side, which brings `values` to the phis, and starts the else side.
    pub fn begin_else(&mut self, values: &[Operand]) {
        let Some(mut open) = self.end_side(values) else { return };
        if open.divergent {
            // The wave goes from the then side to the invert block, and only lanes go to the merge.
            let preds = std::mem::take(&mut open.merge.linear);
            open.fork = self.start_block(BlockKind::empty(), &preds, &[]);
            self.end_block(BlockKind::INVERT, Some(self.exec()));
            let first_branch = self.program[open.branch].instructions.last();
            if first_branch.is_some_and(|branch| branch.has(Attributes::VOLATILE)) {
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
        if self.innermost_if().is_some_and(|open| !open.in_else) {
            self.begin_else(&[]);
        }
        let open = self.end_side(values);
        self.close();
        let Some(open) = open else { return self.phi_results(types) };
        let kind = if open.divergent { BlockKind::MERGE } else { BlockKind::empty() };
        let phis = self.start_join(kind, &open.merge, types);
        self.note_escapes(open.escapes);
        phis
    }

    /// Ends one side of the innermost `if`, and takes that from its frame.
    fn end_side(&mut self, values: &[Operand]) -> Option<If> {
        let Construct::If(mut open) = self.take_construct() else { return None };
        let values = self.close_skips(values);
        let side = std::mem::take(&mut self.region);
        open.escapes |= side.escapes;
        self.leave_for(&mut open.merge, BlockKind::UNIFORM, values);
        if open.divergent {
            let skip = self.edge_block(open.fork);
            open.merge.linear.push(skip);
        }
        Some(open)
    }

    /// The innermost construct, if it is an `if`.
    fn innermost_if(&self) -> Option<&If> {
        match &self.frames.last()?.construct {
            Construct::If(open) => Some(open),
            _ => None,
        }
    }
}
