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
use gcn_isa::immediate::{export_target, message};
use gcn_isa::{Export, Fields, Opcode, Reg};

use crate::properties::BRANCHING;
use crate::{
    Barrier, Block, BlockId, BlockKind, Instruction, Op, Operand, Phase, Program, Pseudo, Scope,
    Storage,
};

pub const PASS: PassInfo = pass!(
    "lower_branches",
    "Picks the machine's branch instructions, and adds the block that ends a discarded wave."
)
.makes(&[BRANCHING]);

pub fn run(program: &mut Program) -> bool {
    // The blocks for early exits will follow the others. For each, whether it is taken from within
    // the ordered section of a fragment interlock.
    let first_exit = program.end();
    let mut exits = Vec::new();
    let mut is_ordered = false;
    for (id, block) in &mut program.blocks {
        for instr in &mut block.instructions {
            if instr.is(Opcode::s_wait_event) || instr.reads(Reg::POPS_EXITING_WAVE_ID) {
                is_ordered = true;
            } else if ends_ordered_section(instr) {
                is_ordered = false;
            } else if instr.is(Pseudo::ExitEarly) {
                if !exits.contains(&is_ordered) {
                    exits.push(is_ordered);
                }
                let exit = if exits[0] == is_ordered { first_exit } else { first_exit.next() };
                branch_if_zero(instr, exit);
            }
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
    for is_ordered in exits {
        add_early_exit(program, is_ordered);
    }
    program.phase = Phase::Machine;
    program.rebuild_linear_cfg();
    true
}

fn ends_ordered_section(instr: &Instruction) -> bool {
    instr.is(Opcode::s_sendmsg) && instr.fields.imm() == message::ORDERED_PS_DONE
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
fn add_early_exit(program: &mut Program, is_ordered: bool) {
    let chip = program.chip;
    let target = if chip.has_null_export { export_target::NULL } else { export_target::MRT0 };
    let valid_mask = chip.has_export_valid_mask;
    let export = Fields::Export(Export { target, done: true, valid_mask, ..Export::default() });
    let wave = program.wave;
    let mut instructions = Vec::new();
    if is_ordered {
        // The next wave must see this one's stores, and must not be left waiting.
        let storage = Storage::BUFFER | Storage::IMAGE;
        let barrier = Barrier { storage, scope: Scope::Device, ..Barrier::default() };
        instructions.push(Instruction::new(Pseudo::Barrier(barrier), &[]));
        if chip.polls_for_interlock() {
            instructions.push(Instruction::immediate(Opcode::s_sendmsg, message::ORDERED_PS_DONE));
        }
    }
    instructions.extend([
        Instruction::new(wave.op(Opcode::s_mov_b64), &[wave.constant(false)])
            .defining(wave.set_exec()),
        Instruction::new(Opcode::exp, &[Operand::OFF; 4]).with_fields(export),
        Instruction::new(Opcode::s_endpgm, &[]),
    ]);
    let instructions = instructions
        .into_iter()
        .map(|instr| instr.with_id(program.trace.abi("early exit after discard")))
        .collect();
    program.blocks.push(Block {
        kind: BlockKind::DISCARD_EARLY_EXIT,
        instructions,
        ..Block::default()
    });
}
