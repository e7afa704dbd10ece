//! Runs what copies and packs of halves become, for every arrangement of three registers. The
//! allocator seldom asks for the hard ones, so shaders would not show them.

use core_listing::Trace;
use core_pipeline::Target;
use gcn_isa::{Opcode, Reg};
use itertools::{Itertools, iproduct};

use super::halves::in_half;
use super::{Lowering, Spare};
use crate::writer::Writer;
use crate::{Builder, Definition, Half, Instruction, Operand, Pseudo, legality};

const TARGETS: [Target; 4] = [Target::Gfx803, Target::Gfx900, Target::Gfx1030, Target::Gfx1100];
const BEFORE: [u32; 3] = [0xa1b1_c1d1, 0xa2b2_c2d2, 0xa3b3_c3d3];

fn vgpr(number: usize) -> Operand {
    Operand::register(Reg::vgpr(number as u16), 1)
}

fn half_of(dword: u32, half: Half) -> u32 {
    dword >> (16 * half as u32) & 0xffff
}

/// The three registers after the instructions that `lower` writes.
fn run(target: Target, lower: impl FnOnce(&mut Lowering)) -> [u32; 3] {
    let mut program = Builder::new(target, 64, Vec::new(), Trace::default()).finish(true);
    // The spare register follows those that the program names.
    let occupied = Definition::from(program.temps.make(crate::RegClass::vgprs(3)));
    program[crate::BlockId::ENTRY].instructions[0].definitions.push(occupied.fixed(Reg::vgpr(0)));
    let mut lowering = Lowering {
        chip: program.chip,
        writer: Writer::new(&program),
        spare: Spare::above_allocation(&program),
        first_spill_vgpr: 0,
        copies: 0,
    };
    lower(&mut lowering);
    let mut registers = [BEFORE[0], BEFORE[1], BEFORE[2], 0];
    for instr in &lowering.writer.instructions {
        assert!(legality::is_legal(program.chip, instr), "{target}: {instr:?}");
        execute(instr, &mut registers);
    }
    [registers[0], registers[1], registers[2]]
}

fn execute(instr: &Instruction, registers: &mut [u32; 4]) {
    let read = |operand: &Operand| {
        let dword = operand.constant().unwrap_or_else(|| registers[operand.reg.unwrap().index()]);
        u64::from(if operand.has_extract() { dword >> 16 } else { dword })
    };
    let sources: Vec<u64> = instr.operands.iter().map(read).collect();
    let value = match instr.opcode().unwrap() {
        Opcode::v_mov_b32 | Opcode::v_mov_b16 | Opcode::v_swap_b32 => sources[0] as u32,
        Opcode::v_xor_b32 | Opcode::v_xor_b16 => (sources[0] ^ sources[1]) as u32,
        Opcode::v_alignbit_b32 => ((sources[0] << 32 | sources[1]) >> sources[2]) as u32,
        Opcode::v_perm_b32 => {
            let bytes = (sources[0] << 32 | sources[1]).to_le_bytes();
            u32::from_le_bytes((sources[2] as u32).to_le_bytes().map(|at| bytes[usize::from(at)]))
        }
        other => panic!("{other} is no move"),
    };
    let result = &mut registers[instr.definitions[0].reg.unwrap().index()];
    *result = match instr.definitions[0].class().half() {
        None => value,
        Some(Half::Low) => *result & 0xffff_0000 | value & 0xffff,
        Some(Half::High) => *result & 0xffff | value << 16,
    };
    if let Some(other) = instr.definitions.get(1) {
        registers[other.reg.unwrap().index()] = sources[1] as u32;
    }
}

#[test]
fn any_parallel_copy_of_halves_is_done() {
    let sources = || std::iter::repeat_n(0..3, 3).multi_cartesian_product();
    for (target, lows, highs) in iproduct!(TARGETS, sources(), sources()) {
        let mut results = Vec::new();
        let mut values = Vec::new();
        for to in 0..3 {
            let reg = Reg::vgpr(to as u16);
            if lows[to] == highs[to] && to > 0 {
                results.push(Definition::register(reg, 1));
                values.push(vgpr(lows[to]));
            } else {
                results.extend(Half::BOTH.map(|half| Definition::half(reg, half)));
                values.extend([vgpr(lows[to]), vgpr(highs[to])]);
            }
        }
        let after = run(target, |lowering| lowering.parallel_copy(&results, &values));
        let wanted = [0, 1, 2].map(|to| BEFORE[lows[to]] & 0xffff | BEFORE[highs[to]] & !0xffff);
        assert_eq!(after, wanted, "{target}: {lows:?} {highs:?}");
    }
}

#[test]
fn any_two_halves_are_packed() {
    let places = || iproduct!(0..3, Half::BOTH);
    for (target, low, high) in iproduct!(TARGETS, places(), places()) {
        let operands = [low, high].map(|(number, half)| in_half(vgpr(number), half));
        let result = Definition::register(Reg::vgpr(0), 1);
        let pack = Instruction::new(Pseudo::Pack, &operands).defining(result);
        let after = run(target, |lowering| lowering.pack(&pack));
        let [low, high] = [low, high].map(|(number, half)| half_of(BEFORE[number], half));
        assert_eq!(after, [high << 16 | low, BEFORE[1], BEFORE[2]], "{target}: {operands:?}");
    }
}
