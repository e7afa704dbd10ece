//! Turns the branch pseudo-instructions into jumps to labels. From here on, a block without one falls through.

use core_session::{PassInfo, pass};
use gcn_isa::immediate::export_target;
use gcn_isa::{Export, Fields, Opcode, Reg};

use crate::{Block, BlockId, BlockKind, Cfg, Instruction, Op, Operand, Phase, Program, Pseudo};

pub const PASS: PassInfo = pass!(
    "lower_branches",
    "Picks the machine's branch instructions, and adds the block that ends a discarded wave."
);

pub fn run(program: &mut Program) -> bool {
    let early_exit = BlockId::new(program.blocks.len());
    let mut exits_early = false;
    for id in program.block_ids() {
        let block = &mut program[id];
        for instr in block.instructions.iter_mut().filter(|instr| instr.is(Pseudo::ExitEarly)) {
            branch_if_zero(instr, early_exit);
            exits_early = true;
        }
        let is_branch = |instr: &mut Instruction| {
            matches!(instr.op, Op::Pseudo(Pseudo::Branch | Pseudo::BranchIfZero))
        };
        let Some(mut branch) = block.instructions.pop_if(is_branch) else { continue };
        let (origin, onward) = (branch.id, block.linear_succs[0]);
        if branch.is(Pseudo::BranchIfZero) {
            branch_if_zero(&mut branch, block.linear_succs[1]);
            block.instructions.push(branch);
        }
        if onward.0 != id.0 + 1 {
            let jump = Instruction::new(Opcode::s_branch, &[Operand::label(onward)])
                .with_id(program.trace.derive(origin));
            program[id].instructions.push(jump);
        }
    }
    if exits_early {
        add_early_exit(program);
    }
    program.phase = Phase::Machine;
    find_edges(program);
    true
}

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

pub fn falls_through(block: &Block) -> bool {
    let last = block.instructions.last().and_then(Instruction::opcode);
    !matches!(last, Some(Opcode::s_branch | Opcode::s_endpgm | Opcode::s_setpc_b64))
}

/// Rebuilds the linear graph from the branches. The logical one stays, for listings to show.
pub fn find_edges(program: &mut Program) {
    for block in &mut program.blocks {
        block.linear_preds.clear();
        block.linear_succs.clear();
    }
    let mut succs = Vec::new();
    for block in program.block_ids() {
        if block != BlockId(0)
            && program[block].linear_preds.is_empty()
            && program[block].instructions.is_empty()
        {
            continue;
        }
        let next = BlockId(block.0 + 1);
        succs.extend(
            (falls_through(&program[block]) && next.index() < program.blocks.len()).then_some(next),
        );
        succs.extend(program[block].instructions.iter().filter_map(Instruction::target));
        succs.dedup();
        succs.drain(..).for_each(|succ| program.add_edge(Cfg::Linear, block, succ));
    }
}
