//! Whole programs, and how they lie in memory.
//!
//! The control-flow instructions come first, and the clauses follow the last of them. Addresses in
//! instructions count 64-bit *slots*.

use crate::{Cf, CfKind, Chip, Group};

/// A control-flow instruction, an ALU instruction and a pair of literals each take one slot.
pub(crate) const SLOT_WORDS: usize = 2;
pub(crate) const FETCH_WORDS: usize = 4;
const FETCH_SLOTS: u32 = (FETCH_WORDS / SLOT_WORDS) as u32;

/// Control-flow instructions, each holding its clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub chip: &'static Chip,
    pub cf: Vec<Cf>,
}

/// Words that are no program, or a program that the words can't hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends before word {0}")]
    Truncated(usize),
    #[error("the instruction at word {word} has no valid {field}")]
    Invalid { word: usize, field: &'static str },
    #[error(
        "the ALU group at word {0} has too many instructions, or runs past the end of its clause"
    )]
    OpenGroup(usize),
    #[error("the clauses up to word {0} overlap")]
    Overlap(usize),
}

impl Program {
    /// Gives every clause an address after the control flow, in order.
    pub fn lay_out(&mut self) {
        let mut next = self.cf.len() as u32;
        for cf in &mut self.cf {
            match &mut cf.kind {
                CfKind::Alu(clause) => {
                    clause.address = next;
                    next += clause.size() as u32;
                }
                CfKind::Fetch(clause) => {
                    // Fetches are aligned to their own size.
                    clause.address = next.next_multiple_of(FETCH_SLOTS);
                    next = clause.address + FETCH_SLOTS * clause.fetches.len() as u32;
                }
                _ => {}
            }
        }
    }

    pub fn alu_groups(&self) -> impl Iterator<Item = &Group> {
        self.cf.iter().flat_map(|cf| match &cf.kind {
            CfKind::Alu(clause) => &clause.groups[..],
            _ => &[],
        })
    }
}
