//! Makes `discard` demote. In WGSL the invocation runs on as a helper, so that its quad's
//! derivatives stay defined.
//!
//! naga writes `OpKill`, which ends the invocation, and drops the statements after it. So it is
//! given a memory barrier in place of each `discard`. WGSL has no way to write one, so each in the
//! SPIR-V is then made a demotion.

use naga::{Barrier, Module, Statement};

use crate::walk::each_statement;
use crate::words::{HEADER_WORDS, instructions, push_instruction, string_operands};

const OP_EXTENSION: u32 = 10;
const OP_CAPABILITY: u32 = 17;
const OP_MEMORY_BARRIER: u32 = 225;
const OP_DEMOTE_TO_HELPER_INVOCATION: u32 = 5380;
const CAPABILITY_DEMOTE_TO_HELPER_INVOCATION: u32 = 5379;
const EXTENSION: &str = "SPV_EXT_demote_to_helper_invocation";

/// Puts a barrier in place of each `discard`, in a module that has been validated for the last
/// time.
pub fn mark(module: &mut Module) {
    each_statement(module, &mut |statement, _| {
        if matches!(statement, Statement::Kill) {
            *statement = Statement::MemoryBarrier(Barrier::empty());
        }
    });
}

/// Puts a demotion in place of each barrier, and declares what that needs.
pub fn demote_at_marks(words: Vec<u32>) -> Vec<u32> {
    if instructions(&words).all(|(opcode, _)| opcode != OP_MEMORY_BARRIER) {
        return words;
    }
    let mut edited = words[..HEADER_WORDS].to_vec();
    let mut is_declared = false;
    for (opcode, instruction) in instructions(&words) {
        // A module starts with its capabilities, and its extensions come next.
        if opcode != OP_CAPABILITY && !is_declared {
            push_instruction(&mut edited, OP_CAPABILITY, &[CAPABILITY_DEMOTE_TO_HELPER_INVOCATION]);
            push_instruction(&mut edited, OP_EXTENSION, &string_operands(EXTENSION));
            is_declared = true;
        }
        match opcode {
            OP_MEMORY_BARRIER => push_instruction(&mut edited, OP_DEMOTE_TO_HELPER_INVOCATION, &[]),
            _ => edited.extend(instruction),
        }
    }
    edited
}
