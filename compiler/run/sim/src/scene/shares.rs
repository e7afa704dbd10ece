//! Shares a scene among workers that have no memory in common.
//!
//! Every worker makes the same scene. The work is cut into `count` parts: bands of rows, or runs of
//! workgroups. The helpers run parts, each its own in rising order, and the leader accepts their
//! shares from the first part on. Once it has refused one, it steps through the rest itself.

use std::ops::Range;

use run_data::{Share, Storage};

use super::Scene;
use crate::sharing::{Footprint, finish_share};
use crate::{Dispatch, Result, Selection, TEXEL_BYTES, Workgroups};

impl Scene {
    /// On a helper.
    pub fn run_part(&mut self, index: usize, count: usize) -> Share {
        let budget = self.context.budget;
        self.context.budget = budget.for_share();
        self.context.footprint = Some(Footprint::default());
        let outcome = if self.is_compute {
            self.dispatch_part(index, count)
        } else {
            self.draw_part(self.rows_of(index, count))
        };
        let share = finish_share(&mut self.context, outcome.is_err());
        self.context.budget = budget;
        share
    }

    fn dispatch_part(&mut self, index: usize, count: usize) -> Result<()> {
        let part = Workgroups::all(self.inputs.workgroups).part(index, count);
        self.program.engine.prepare(&mut self.context)?;
        self.program.engine.dispatch(&part, &mut self.context)
    }

    /// No quad lies in two bands.
    fn rows_of(&self, index: usize, count: usize) -> Range<u32> {
        let pairs = self.inputs.size[1].div_ceil(2) as usize;
        let edge = |at: usize| 2 * (pairs * at / count) as u32;
        edge(index)..edge(index + 1)
    }

    fn draw_part(&mut self, rows: Range<u32>) -> Result<()> {
        let [width, height] = self.inputs.size;
        let byte = |row: u32| row.min(height) * width * TEXEL_BYTES;
        if let Some(footprint) = &mut self.context.footprint {
            for target in self.framebuffer.colors.iter().chain(&self.framebuffer.depth) {
                footprint.add_write(
                    Storage::Texture(target.texture as u32),
                    byte(rows.start)..byte(rows.end),
                );
            }
        }
        self.draw(Selection { rows, ..Selection::ALL })
    }

    /// On the leader, which has not stepped yet. False if the part depended on an earlier one.
    pub fn accept_part(&mut self, index: usize, count: usize, share: &Share) -> Result<bool> {
        if !(self.ledger.allows(share) && self.context.adopt(share)) {
            return Ok(false);
        }
        self.ledger.enter(&share.writes);
        let rows = self.rows_of(index + 1, count).start..Selection::ALL.rows.end;
        self.select(Selection { rows, ..Selection::ALL });
        if self.is_compute {
            if self.dispatch.is_none() {
                self.program.engine.prepare(&mut self.context)?;
            }
            let all = Workgroups::all(self.inputs.workgroups);
            let first = all.part(index, count).numbers.end;
            self.dispatch = Some(Dispatch::of(all.only(first..all.numbers.end)));
        }
        if index + 1 == count {
            self.next = None;
        }
        Ok(true)
    }
}
