//! Leaves SSA form: replaces each block's phis with one parallel copy on each edge into it.
//!
//! An operand that the allocator has put in the result's register needs no copy. The copy for a
//! logical edge goes inside the predecessor's logical part, where exactly the lanes that take the
//! edge are active.
//!
//! ```example ssa_elimination
//! BB4  // the else side
//! p_logical_start
//! p_logical_end
//! ...
//! v1: %12:v[1] = p_phi %11:v[1], 7  // the then side's value is already in v1
//! =>
//! BB4
//! p_logical_start
//! v1: %12:v[1] = p_parallelcopy 7
//! p_logical_end
//! ```

use core_session::{PassInfo, pass};

use crate::{BlockId, Cfg, Instruction, Phase, Program, Pseudo};

pub const PASS: PassInfo = pass!(
    "ssa_elimination",
    "Replaces phis with copies in their predecessors, except where the registers agree."
);

pub fn run(program: &mut Program) -> bool {
    for block in program.block_ids() {
        let phis = program[block].take_phis();
        for cfg in Cfg::BOTH {
            for edge in 0..program[block].preds(cfg).len() {
                copy_on_edge(program, block, &phis, cfg, edge);
            }
        }
    }
    program.phase = Phase::OutOfSsa;
    true
}

/// The copy is parallel because one phi may read a register that another writes.
fn copy_on_edge(
    program: &mut Program,
    block: BlockId,
    phis: &[Instruction],
    cfg: Cfg,
    edge: usize,
) {
    let mut copy = Instruction::new(Pseudo::Copy, &[]);
    let mut phi_ids = Vec::new();
    for phi in phis.iter().filter(|phi| Cfg::of_phi(phi) == cfg) {
        let operand = phi.operands[edge];
        let result = phi.definitions[0];
        if !operand.is_undefined() && operand.reg != result.reg {
            copy.operands.push(operand);
            copy.definitions.push(result);
            phi_ids.push(phi.id);
        }
    }
    if !phi_ids.is_empty() {
        copy.id = program.trace.derive_from(&phi_ids);
        let pred = program[block].preds(cfg)[edge];
        program[pred].insert_at_end(cfg, [copy]);
    }
}
