//! Replaces each block's phis with one parallel copy on each edge into it.
//!
//! The copy for a logical edge goes inside the predecessor's logical part, where exactly the lanes that take the edge
//! are active.

use core_session::{PassInfo, pass};

use crate::{Cfg, Instruction, Phase, Program, Pseudo};

pub const PASS: PassInfo = pass!(
    "ssa_elimination",
    "Replaces phis with copies in their predecessors, except where the registers agree."
);

pub fn run(program: &mut Program) -> bool {
    for block in program.block_ids() {
        let count = program[block].phi_count();
        let phis: Vec<Instruction> = program[block].instructions.drain(..count).collect();
        for cfg in Cfg::BOTH {
            for edge in 0..program[block].preds(cfg).len() {
                let mut copy = Instruction::new(Pseudo::Copy, &[]);
                let mut parents = Vec::new();
                for phi in phis.iter().filter(|phi| Cfg::of_phi(phi) == cfg) {
                    let (operand, result) = (phi.operands[edge], phi.definitions[0]);
                    if !operand.is_undefined() && operand.reg != result.reg {
                        copy.operands.push(operand);
                        copy.definitions.push(result);
                        parents.push(phi.id);
                    }
                }
                if !parents.is_empty() {
                    let (pred, id) =
                        (program[block].preds(cfg)[edge], program.trace.derive_from(&parents));
                    program[pred].insert_at_end(cfg, [copy.with_id(id)]);
                }
            }
        }
    }
    program.phase = Phase::OutOfSsa;
    true
}
