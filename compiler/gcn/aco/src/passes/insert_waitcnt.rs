//! Waits for memory, as late and as little as possible.
//!
//! The hardware only counts the operations in flight. Where they finish in order, an access is done
//! once its counter is no higher than the number issued after it. Where they don't, as with scalar
//! loads, only zero tells. [`gcn_isa::hazard::RULES`] says which are which, and `guards.rs` applies
//! them.
//!
//! ```example insert_waitcnt
//! v1: %10:v[1] = buffer_load_dword
//! v1: %13:v[2] = buffer_load_dword
//! v1: %14:v[1] = v_sqrt_f32 %10:v[1]
//! v1: %15:v[1] = v_add_f32 %14:v[1], %13:v[2]
//! =>
//! v1: %10:v[1] = buffer_load_dword
//! v1: %13:v[2] = buffer_load_dword
//! s_waitcnt imm:0x3f71  // vmcnt(1): the second load may still be in flight
//! v1: %14:v[1] = v_sqrt_f32 %10:v[1]
//! s_waitcnt imm:0x3f70  // vmcnt(0)
//! v1: %15:v[1] = v_add_f32 %14:v[1], %13:v[2]
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::Opcode;
use gcn_isa::hazard::{Kind, Rule, RuleSet};
use gcn_isa::immediate::message;

use super::guards;
use crate::properties::ENCODED;
use crate::{BlockKind, Instruction, Program};

pub const PASS: PassInfo = pass!(
    "insert_waitcnt",
    "Inserts the weakest s_waitcnt that makes each load finish before its result is used."
)
.ends(&[ENCODED]);

pub fn run(program: &mut Program) -> bool {
    if gains_by_releasing_vgprs(program) {
        release_vgprs(program);
    }
    let rules = RuleSet::new(program.chip, program.wave.lanes(), Kind::all(), Rule::is_wait);
    guards::insert(program, &rules);
    // A barrier has now become its waits.
    for block in program.blocks.values_mut() {
        block.instructions.retain(|instr| instr.opcode().is_some());
    }
    true
}

fn gains_by_releasing_vgprs(program: &Program) -> bool {
    let chip = program.chip;
    // The message would free scratch memory too, so its stores would have to finish first. So would
    // exports, on a chip that pauses after them.
    let exports = || program.instructions().any(|instr| instr.is(Opcode::exp));
    chip.deallocates_vgprs
        && program.config.scratch_bytes == 0
        && !(chip.needs_export_priority && exports())
}

/// Hands the wave's VGPRs back before its last stores and exports have finished.
fn release_vgprs(program: &mut Program) {
    for block in program.blocks.values_mut() {
        if !block.is(BlockKind::DISCARD_EARLY_EXIT)
            && let Some(end) = block.instructions.iter().rposition(|it| it.is(Opcode::s_endpgm))
        {
            let release = Instruction::immediate(Opcode::s_sendmsg, message::DEALLOC_VGPRS);
            let id = program.trace.derive(block.instructions[end].id);
            block.instructions.insert(end, release.with_id(id));
        }
    }
}
