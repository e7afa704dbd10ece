//! Separates the sequences that the hardware gets wrong. [`gcn_isa::hazard::RULES`] lists them.
//!
//! ```text
//! v_sqrt_f32 v1, v0               v_sqrt_f32 v1, v0
//! v_add_f32 v2, v1, v1     =>     s_waitcnt_depctr 0xfff
//!                                 v_add_f32 v2, v1, v1
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::hazard::{Kind, RuleSet};

use super::guards;
use crate::Program;

pub const PASS: PassInfo = pass!(
    "insert_nops",
    "Inserts s_nop or s_waitcnt_depctr where the hardware does not notice a dependency itself."
);

pub fn run(program: &mut Program) -> bool {
    let kinds = program
        .instructions()
        .filter_map(|instr| Some(Kind::of(instr.opcode()?, &instr.fields, program.chip)));
    let rules =
        RuleSet::new(program.chip, program.wave.lanes(), kinds.collect(), |rule| !rule.is_wait());
    !rules.is_empty() && guards::insert(program, &rules)
}
