//! Waits for memory, as late and as little as possible.
//!
//! The hardware only counts the operations in flight. Where they finish in order, an access is done once its counter
//! is no higher than the number issued after it. Where they don't, as with scalar loads, only zero tells.
//! [`gcn_isa::hazard::RULES`] says which are which.
//!
//! ```text
//! buffer_load_dword v1, ...        buffer_load_dword v1, ...
//! buffer_load_dword v2, ...   =>   buffer_load_dword v2, ...
//! v_not_b32 v3, v1                 s_waitcnt vmcnt(1)
//!                                  v_not_b32 v3, v1
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::Opcode;
use gcn_isa::hazard::{Kind, Rule, RuleSet};
use gcn_isa::immediate::message;

use super::guards;
use crate::{BlockKind, Instruction, Program};

pub const PASS: PassInfo = pass!(
    "insert_waitcnt",
    "Inserts the weakest s_waitcnt that makes each load finish before its result is used."
);

pub fn run(program: &mut Program) -> bool {
    // The message would free scratch memory too, and waiting for its stores first would gain nothing.
    if program.chip.deallocates_vgprs && program.config.scratch_bytes == 0 {
        release_vgprs(program);
    }
    let rules = RuleSet::new(program.chip, program.wave.lanes(), Kind::all(), Rule::is_wait);
    guards::insert(program, &rules);
    // A barrier has now become its waits.
    for block in &mut program.blocks {
        block.instructions.retain(|instr| instr.opcode().is_some());
    }
    true
}

/// Hands the wave's VGPRs back before its last stores and exports have finished.
fn release_vgprs(program: &mut Program) {
    for block in program.blocks.iter_mut().filter(|block| !block.is(BlockKind::DISCARD_EARLY_EXIT))
    {
        let Some(end) = block.instructions.iter().rposition(|instr| instr.is(Opcode::s_endpgm))
        else {
            continue;
        };
        let id = program.trace.derive(block.instructions[end].id);
        block.instructions.insert(
            end,
            Instruction::immediate(Opcode::s_sendmsg, message::DEALLOC_VGPRS).with_id(id),
        );
    }
}
