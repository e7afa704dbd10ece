//! Takes machine code that the user has written back into the IR's last form.
//!
//! No pass runs on it. But the statistics, the register counts and the register pressure are all
//! worked out from the IR, and this way they follow the edited code.

use std::collections::{BTreeMap, BTreeSet};

use core_listing::InstrId;
use cranelift_entity::{EntityRef, PrimaryMap};
use gcn_isa::{Decoded, Flags, Opcode, Operand as MachineOperand, Reg, Type};

use crate::assembler::{Assembly, count_with_launch};
use crate::{Attributes, Block, BlockId, Definition, Instruction, Operand, Program, Wave};

/// The figures that tell what the passes did, which the code alone does not show.
pub const FIGURES_OF_PASSES: [&str; 8] = [
    "spills",
    "copies",
    "pre_sched_vgprs",
    "pre_sched_sgprs",
    "post_sched_vgprs",
    "post_sched_sgprs",
    "spilled_vgprs",
    "spilled_sgprs",
];

/// A program with the launch of `original` and the instructions of `code`.
pub fn lift(
    original: &Program,
    code: &[u8],
    code_bytes: usize,
    id_at: impl Fn(usize) -> InstrId,
) -> (Program, Assembly) {
    let mut program = Program { blocks: PrimaryMap::new(), ..original.clone() };
    let mut decoded = gcn_isa::disassemble(code, code_bytes, program.chip, program.wave.lanes());
    let code_words = code_bytes / 4;
    decoded.items.retain(|item| item.words.start < code_words);
    let block_at = find_blocks(&decoded.items);

    let mut starts = Vec::new();
    let mut block_starts = PrimaryMap::new();
    let mut block = BlockId::ENTRY;
    for item in &decoded.items {
        let start = item.words.start;
        if block_at.contains_key(&start) {
            block = program.blocks.push(Block::default());
            block_starts.push(start);
        }
        let id = id_at(4 * start);
        starts.push((start, id));
        let target = item.target().and_then(|word| block_at.get(&word)).copied();
        for instr in instructions_of(item, target, program.wave) {
            program[block].instructions.push(instr.with_id(id));
        }
    }
    program.rebuild_linear_cfg();
    set_loop_depths(&mut program);

    // Edited code may read a register that it never writes, and the wave must have that too.
    let ends = program.instructions().flat_map(|instr| {
        let written = instr.definitions.iter().map(|definition| definition.range().end);
        written.chain(instr.operands.iter().map(|operand| operand.range().end))
    });
    let (sgprs, vgprs) = count_with_launch(&program, ends);
    let words = decoded.words;
    (program, Assembly { words, code_words, starts, block_starts, sgprs, vgprs })
}

/// The blocks by their first words. One starts where a branch goes, and one after each branch.
fn find_blocks(items: &[Decoded]) -> BTreeMap<usize, BlockId> {
    let mut leaders = BTreeSet::from([0]);
    for item in items {
        let opcode = item.instruction.as_ref().map(|instruction| instruction.opcode);
        let leaves = matches!(opcode, Some(Opcode::s_endpgm | Opcode::s_setpc_b64));
        if leaves || item.target().is_some() {
            leaders.insert(item.words.end);
        }
        leaders.extend(item.target());
    }
    let starts = items.iter().map(|item| item.words.start).filter(|word| leaders.contains(word));
    starts.enumerate().map(|(index, word)| (word, BlockId::new(index))).collect()
}

fn instructions_of(item: &Decoded, target: Option<BlockId>, wave: Wave) -> Vec<Instruction> {
    if let Some([first, second]) = item.dual.as_deref() {
        return vec![
            from_machine(first, wave).with(Attributes::PAIRED),
            from_machine(second, wave),
        ];
    }
    // A word of data among the code still needs an instruction, since its line must have one.
    let Some(machine) = &item.instruction else {
        return vec![Instruction::immediate(Opcode::s_nop, 0)];
    };
    let mut instr = from_machine(machine, wave);
    if let Some(target) = target {
        instr.operands.insert(0, Operand::label(target));
    }
    vec![instr]
}

/// Also names the registers that the encoding leaves out.
fn from_machine(machine: &gcn_isa::Instruction, wave: Wave) -> Instruction {
    let mut instr = Instruction::new(machine.opcode, &[]).with_fields(machine.fields);
    for &source in &machine.srcs {
        instr.operands.push(match (source, source.value(Type::B32)) {
            (MachineOperand::Reg(reg, dwords), _) => Operand::register(reg, dwords.into()),
            (_, Some(bits)) => Operand::c32(bits as u32),
            (_, None) => Operand::OFF,
        });
    }
    for &result in &machine.defs {
        if let MachineOperand::Reg(reg, dwords) = result {
            instr.definitions.push(Definition::register(reg, dwords.into()));
        }
    }

    for (flag, reg) in [(Flags::READS_SCC, Reg::SCC), (Flags::READS_M0, Reg::M0)] {
        if instr.has_flag(flag) {
            instr.operands.push(Operand::register(reg, 1));
        }
    }
    match machine.opcode {
        Opcode::s_cbranch_execz | Opcode::s_cbranch_execnz => instr.operands.push(wave.exec()),
        Opcode::s_cbranch_vccz | Opcode::s_cbranch_vccnz => {
            instr.operands.push(Operand::register(Reg::VCC, wave.mask().size()));
        }
        _ => {}
    }
    if instr.has_flag(Flags::WRITES_SCC) {
        instr.definitions.push(Definition::register(Reg::SCC, 1));
    }
    if instr.has_flag(Flags::WRITES_EXEC) {
        instr.definitions.push(wave.set_exec());
    }
    instr
}

/// A loop runs from a block to the last one that branches back to it.
fn set_loop_depths(program: &mut Program) {
    let mut open_loops: Vec<BlockId> = Vec::new();
    for (id, block) in program.blocks.iter_mut() {
        open_loops.retain(|&last| last >= id);
        open_loops.extend(block.linear_preds.iter().copied().filter(|&pred| pred >= id).max());
        block.loop_depth = open_loops.len() as u32;
    }
}
