//! Separates the sequences that the hardware gets wrong, which are called hazards.
//!
//! The chip notices most dependencies between instructions and stalls, but not all.
//! [`gcn_isa::hazard::RULES`] lists the others with their remedies, and `guards.rs` applies them.
//!
//! ```example insert_nops gfx1100
//! v1: %9:v[2] = v_sqrt_f32 %8:v[2]
//! v1: %10:v[2] = v_fract_f32 %9:v[2]  // might read v2 before the root is there
//! =>
//! v1: %9:v[2] = v_sqrt_f32 %8:v[2]
//! s_waitcnt_depctr imm:0xfff  // until no vector instruction is unfinished
//! v1: %10:v[2] = v_fract_f32 %9:v[2]
//! ```

use core_pipeline::executable::gcn::HwStage;
use core_session::{PassInfo, pass};
use gcn_isa::Opcode;
use gcn_isa::hazard::{Kind, RuleSet};

use super::guards;
use crate::{BlockId, Instruction, Program};

pub const PASS: PassInfo = pass!(
    "insert_nops",
    "Inserts s_nop or s_waitcnt_depctr where the hardware does not notice a dependency itself."
);

pub fn run(program: &mut Program) -> bool {
    // The other waves that export start at the top priority anyway.
    let raises_priority =
        program.chip.needs_export_priority && program.config.stage == HwStage::Pixel;
    if raises_priority {
        let raise = Instruction::immediate(Opcode::s_setprio, guards::EXPORT_PRIORITY);
        let id = program.trace.abi("priority for exports");
        program[BlockId::ENTRY].instructions.insert(0, raise.with_id(id));
    }
    // Only the rules about kinds of instruction that the program has can apply.
    let kinds = program
        .instructions()
        .filter_map(|instr| Some(Kind::of(instr.opcode()?, &instr.fields, program.chip)));
    let rules =
        RuleSet::new(program.chip, program.wave.lanes(), kinds.collect(), |rule| !rule.is_wait());
    let is_guarded = !rules.is_empty() && guards::insert(program, &rules);
    raises_priority || is_guarded
}
