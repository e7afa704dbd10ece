//! The blocks of a loop, and of the jumps out of it.
//!
//! A jump that all of the loop's lanes take is an edge of both graphs. One that only some take is a
//! logical edge: those lanes fall asleep, and the wave goes on with the others. It follows a
//! `break` only when no lane is left.

use gcn_isa::Reg;

use super::Builder;
use super::blocks::{Cursor, Incoming, PhiType};
use super::regions::{Construct, Escapes};
use crate::{BlockId, BlockKind, Cfg, Operand, Temp};

/// A loop that is open.
#[derive(Default)]
pub(super) struct Loop {
    header: BlockId,
    /// The results of the header's phis, which are added once all back edges are known.
    phis: Vec<Temp>,
    types: Vec<PhiType>,
    /// The first logical edge is the preheader's; the linear ones are back edges.
    repeat: Incoming,
    exit: Incoming,
    /// Some lanes wait for the next iteration.
    has_divergent_continue: bool,
    has_discard: bool,
}

impl Builder {
    /// Opens a loop and returns the phis of its header, which start as `initial`.
    pub fn begin_loop(&mut self, initial: &[Operand], types: &[PhiType]) -> Vec<Temp> {
        self.skip_if_no_lane_is_active();
        let phis = self.phi_results(types);
        let Cursor::Logical(preheader) = self.cursor else {
            self.open(Construct::Dropped);
            return phis;
        };
        self.end_block(BlockKind::LOOP_PREHEADER | BlockKind::UNIFORM, None);
        let header = self.program.end();
        let repeat = Incoming { linear: Vec::new(), logical: vec![(preheader, initial.to_vec())] };
        self.open(Construct::Loop(Loop {
            header,
            phis: phis.clone(),
            types: types.to_vec(),
            repeat,
            ..Loop::default()
        }));
        self.start_block(BlockKind::LOOP_HEADER, &[preheader], &[preheader]);
        phis
    }

    /// Ends the current region with a `break` that brings `values` to the phis of the loop's exit.
    pub fn emit_break(&mut self, values: &[Operand]) {
        if !self.is_reachable() {
            return;
        }
        let values = self.close_skips(values);
        let Some(open) = self.innermost_loop() else { return };
        let mut exit = std::mem::take(&mut open.exit);
        match self.cursor {
            Cursor::Logical(block) if self.jumps_diverge() => {
                exit.logical.push((block, values));
                self.end_block(BlockKind::BREAK, Some(self.exec()));
                exit.linear.push(self.edge_block(block));
                self.start_block(BlockKind::empty(), &[block], &[]);
                // The branch takes its second successor when no lane is left, so that is the exit.
                self.program[block].linear_succs.swap(0, 1);
                self.region.escapes |= Escapes::BREAK;
            }
            _ => self.leave_for(&mut exit, BlockKind::BREAK | BlockKind::UNIFORM, values),
        }
        if let Some(open) = self.innermost_loop() {
            open.exit = exit;
        }
    }

    /// Ends the current region with a `continue` that brings `values` to the phis of the loop's
    /// header.
    pub fn emit_continue(&mut self, values: &[Operand]) {
        if !self.is_reachable() {
            return;
        }
        let values = self.close_skips(values);
        let Cursor::Logical(block) = self.cursor else { return };
        let diverges = self.jumps_diverge();
        let Some(open) = self.innermost_loop() else { return };
        open.repeat.logical.push((block, values));
        // After a discard, only the latch knows whether any lane is left to go round again.
        if diverges || open.has_discard {
            open.has_divergent_continue = true;
            self.end_block(BlockKind::CONTINUE, None);
            self.start_block(BlockKind::empty(), &[block], &[]);
            self.region.escapes |= Escapes::CONTINUE;
        } else {
            open.repeat.linear.push(block);
            self.end_block(BlockKind::CONTINUE | BlockKind::UNIFORM, None);
        }
    }

    /// Ends the body, which brings `values` to the header's phis, and returns the phis of the
    /// loop's exit.
    pub fn end_loop(&mut self, values: &[Operand], exit_types: &[PhiType]) -> Vec<Temp> {
        let values = self.close_skips(values);
        let Construct::Loop(mut open) = self.take_construct() else {
            self.close();
            return self.phi_results(exit_types);
        };
        if open.exit.logical.is_empty() {
            self.add_exit_to_endless_loop(&mut open);
        }
        self.end_body(&mut open, values);
        for &pred in &open.repeat.linear {
            self.program.add_edge(Cfg::Linear, pred, open.header);
        }
        // The preheader's edge came with the header.
        for &(pred, _) in &open.repeat.logical[1..] {
            self.program.add_edge(Cfg::Logical, pred, open.header);
        }
        self.add_phis(open.header, &open.phis, &open.types, &open.repeat.logical);
        self.close();
        let phis = self.start_join(BlockKind::LOOP_EXIT, &open.exit, exit_types);
        if open.has_discard {
            self.note_escapes(Escapes::DISCARD);
        }
        phis
    }

    /// Makes the last block of the body the latch, which goes back to the header.
    fn end_body(&mut self, open: &mut Loop, values: Vec<Operand>) {
        let Some(latch) = self.cursor.block() else { return };
        if !open.has_discard {
            let kind = BlockKind::CONTINUE | BlockKind::UNIFORM | BlockKind::LOOP_LATCH;
            self.leave_for(&mut open.repeat, kind, values);
            return;
        }
        // Discarded lanes never reach a `break`, so the latch must notice when none is left.
        if self.is_reachable() {
            open.repeat.logical.push((latch, values));
        }
        self.end_block(BlockKind::CONTINUE_OR_BREAK | BlockKind::LOOP_LATCH, Some(self.exec()));
        open.repeat.linear.push(self.edge_block(latch));
        open.exit.linear.push(self.edge_block(latch));
    }

    /// Gives a loop without `break` a way out that is never taken, so that the rest of the program
    /// stays whole.
    fn add_exit_to_endless_loop(&mut self, open: &mut Loop) {
        let Cursor::Logical(fork) = self.cursor else { return };
        self.end_block(BlockKind::UNIFORM, Some(Operand::c32(1).fixed(Reg::SCC)));
        self.start_block(BlockKind::empty(), &[fork], &[fork]);
        self.leave_for(&mut open.exit, BlockKind::BREAK | BlockKind::UNIFORM, Vec::new());
        self.start_block(BlockKind::empty(), &[fork], &[fork]);
        self.program[fork].linear_succs.swap(0, 1);
    }

    /// Whether other lanes of the innermost loop may be asleep, so that a jump here is not the
    /// whole wave's.
    pub(super) fn jumps_diverge(&self) -> bool {
        for frame in self.frames.iter().rev() {
            match &frame.construct {
                Construct::If(open) if open.divergent => return true,
                Construct::Loop(open) => return open.has_divergent_continue,
                _ => {}
            }
        }
        false
    }

    pub(super) fn note_discard_in_loop(&mut self) {
        if let Some(open) = self.innermost_loop() {
            open.has_discard = true;
        }
    }

    fn innermost_loop(&mut self) -> Option<&mut Loop> {
        self.frames.iter_mut().rev().find_map(|frame| match &mut frame.construct {
            Construct::Loop(open) => Some(open),
            _ => None,
        })
    }
}
