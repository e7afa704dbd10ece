//! Keeps track of the open branches and loops, and of where no lane may be active.
//!
//! After some lanes have left by `break`, `continue` or a discard, the wave may go on with exec
//! empty. Vector instructions then do nothing, but scalar ones still run: a load would use an
//! address that no lane has computed. So before the first such instruction, the builder adds a
//! branch that skips the rest of the region when exec is empty.

use super::Builder;
use super::blocks::{Cursor, Incoming};
use super::branches::If;
use super::loops::Loop;
use crate::{BlockId, BlockKind, Instruction, Operand, Pseudo};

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

pub(super) enum Construct {
    If(If),
    Loop(Loop),
    /// One that no lane reaches.
    Dropped,
}

/// An entry of the stack of open constructs.
pub(super) struct Frame {
    pub construct: Construct,
    /// The region around it, which goes on when it closes.
    outer: Region,
    /// The number of loops that are open, this one included.
    loop_depth: u32,
    /// This or an outer construct is a loop or a divergent `if`.
    may_diverge: bool,
}

impl Builder {
    /// Whether this is inside a loop or a divergent `if`, where part of a quad may be inactive.
    pub fn is_in_divergent_flow(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.may_diverge)
    }

    pub(super) fn loop_depth(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.loop_depth)
    }

    pub(super) fn open(&mut self, construct: Construct) {
        let is_loop = matches!(construct, Construct::Loop(_));
        let is_divergent_if = matches!(construct, Construct::If(If { divergent: true, .. }));
        let may_diverge = is_loop || is_divergent_if || self.is_in_divergent_flow();
        let loop_depth = self.loop_depth() + u32::from(is_loop);
        let outer = std::mem::take(&mut self.region);
        self.frames.push(Frame { construct, outer, loop_depth, may_diverge });
    }

    pub(super) fn close(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.region = frame.outer;
        }
    }

    /// Takes the innermost construct out of its frame, so that it can change while blocks are
    /// built.
    pub(super) fn take_construct(&mut self) -> Construct {
        match self.frames.last_mut() {
            Some(frame) => std::mem::replace(&mut frame.construct, Construct::Dropped),
            None => Construct::Dropped,
        }
    }

    pub(super) fn put_back(&mut self, construct: Construct) {
        if let Some(frame) = self.frames.last_mut() {
            frame.construct = construct;
        }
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
        if self.region.may_be_empty
            && let Cursor::Logical(block) = self.cursor
        {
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
                let result = self.temp(value.class());
                let missing = Operand::undefined(value.class());
                let phi = Instruction::new(Pseudo::LinearPhi, &[*value, missing]).defining(result);
                let id = self.program.trace.derive(self.origin);
                self.program[block].instructions.insert(0, phi.with_id(id));
                *value = result.into();
            }
        }
        values
    }
}
