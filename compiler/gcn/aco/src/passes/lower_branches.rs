//! Turns the branch pseudo-instructions into jumps to labels. From here on, a block without one
//! falls through.
//!
//! The register of the condition picks the opcode. A jump to the very next block is left out.
//!
//! ```example lower_branches
//! p_cbranch_z %0:exec BB2, BB1
//! BB1
//! ...
//! p_branch BB3
//! BB2
//! p_branch BB3
//! BB3
//! =>
//! s_cbranch_execz BB2, %0:exec
//! BB1
//! ...
//! s_branch BB3
//! BB2
//! BB3
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::immediate::export_target;
use gcn_isa::{Export, Fields, Opcode, Reg};

use crate::{Block, BlockId, BlockKind, Instruction, Op, Operand, Phase, Program, Pseudo};

pub const PASS: PassInfo = pass!(
    "lower_branches",
    "Picks the machine's branch instructions, and adds the block that ends a discarded wave."
);

pub fn run(program: &mut Program) -> bool {
    // The id that the block for early exits will get.
    let early_exit = program.end();
    let mut exits_early = false;
    for (id, block) in &mut program.blocks {
        for instr in block.instructions.iter_mut().filter(|instr| instr.is(Pseudo::ExitEarly)) {
            branch_if_zero(instr, early_exit);
            exits_early = true;
        }
        let Some(mut branch) = block.instructions.pop_if(|last| last.is_pseudo_branch()) else {
            continue;
        };
        let origin = branch.id;
        if branch.is(Pseudo::BranchIfZero) {
            branch_if_zero(&mut branch, block.linear_succs[1]);
            block.instructions.push(branch);
        }
        let onward = block.linear_succs[0];
        if onward != id.next() {
            let jump = Instruction::new(Opcode::s_branch, &[Operand::label(onward)]);
            block.instructions.push(jump.with_id(program.trace.derive(origin)));
        }
    }
    if exits_early {
        add_early_exit(program);
    }
    program.phase = Phase::Machine;
    program.rebuild_linear_cfg();
    true
}

/// The condition stays as an operand, so that liveness sees it.
fn branch_if_zero(instr: &mut Instruction, target: BlockId) {
    instr.op = Op::Machine(match instr.operands[0].reg {
        Some(Reg::EXEC) => Opcode::s_cbranch_execz,
        Some(Reg::VCC) => Opcode::s_cbranch_vccz,
        _ => Opcode::s_cbranch_scc0,
    });
    instr.operands.insert(0, Operand::label(target));
}

/// Even a wave without pixels must tell the hardware that it is done.
fn add_early_exit(program: &mut Program) {
    let chip = program.chip;
    let target = if chip.has_null_export { export_target::NULL } else { export_target::MRT0 };
    let valid_mask = chip.has_export_valid_mask;
    let export = Fields::Export(Export { target, done: true, valid_mask, ..Export::default() });
    let wave = program.wave;
    let instructions = [
        Instruction::new(wave.op(Opcode::s_mov_b64), &[wave.constant(false)])
            .defining(wave.set_exec()),
        Instruction::new(Opcode::exp, &[Operand::OFF; 4]).with_fields(export),
        Instruction::new(Opcode::s_endpgm, &[]),
    ];
    let instructions = instructions
        .map(|instr| instr.with_id(program.trace.abi("early exit after discard")))
        .into();
    program.blocks.push(Block {
        kind: BlockKind::DISCARD_EARLY_EXIT,
        instructions,
        ..Block::default()
    });
}
