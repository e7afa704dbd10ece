//! Records where a value's live range was split, for those who want it explained.

use core_listing::InstrId;
use core_listing::decision::Action;

use crate::{Instruction, Program, Temp};

/// `copy` moves values out of the way of the `results` of the instruction `at`.
pub fn note_moves(program: &mut Program, copy: &Instruction, at: InstrId, results: &[Temp]) {
    for temp in copy.results() {
        let rivals = results.iter().filter(|result| result.is_vgpr() == temp.is_vgpr());
        let result_size = rivals.map(|result| result.size() as u32).max().unwrap_or(0);
        program.note_decision(temp, at, copy.id, Action::Split { result_size });
    }
}

/// `phi` joins the places in which a block's predecessors have left one value.
pub fn note_join(program: &mut Program, phi: &Instruction) {
    for temp in phi.results() {
        program.note_decision(temp, phi.id, phi.id, Action::Rejoin);
    }
}
