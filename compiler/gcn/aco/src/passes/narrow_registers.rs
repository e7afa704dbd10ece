//! Gives 16-bit values half a register each, so that they can be computed right where they are
//! packed.
//!
//! Until here every value has whole registers, and joining two halves takes an instruction. A value
//! gets the class `v2b` if its instruction can write that half alone, and all its readers can find
//! it there. The allocator then puts the two in one VGPR, and the `p_pack` costs nothing.
//!
//! ```example narrow_registers
//! v1: %11 = v_rcp_f16 %10
//! v1: %13 = v_rcp_f16 hi(%10)
//! v1: %14 = p_pack %11, %13
//! =>
//! v2b: %11 = v_rcp_f16 %10
//! v2b: %13 = v_rcp_f16 hi(%10)
//! v1: %14 = p_pack %11, hi(%13)
//! ```
//!
//! Values that are never packed keep a register of their own, as they do in RADV. This pass follows
//! the spiller, so a value that goes to memory is always a whole dword.

use core_session::{PassInfo, pass};
use gcn_isa::Chip;

use crate::{
    Definition, Extract, Half, Instruction, Operand, Program, Pseudo, RegClass, Temp, TempMap,
    Value, sub_dword,
};

pub const PASS: PassInfo = pass!(
    optional "narrow_registers",
    "Gives 16-bit values that are packed in pairs half a register each."
);

/// For the low and the high half, whether a value could live there.
type Choices = [bool; 2];

pub fn run(program: &mut Program) -> bool {
    let pairs: Vec<[Temp; 2]> = program.instructions().filter_map(packed_pair).collect();
    if pairs.is_empty() {
        return false;
    }
    let mut choices = program.temps.map([false; 2]);
    for temp in pairs.iter().flatten() {
        choices[temp.id()] = [true; 2];
    }
    for instr in program.instructions() {
        rule_out(program.chip, instr, &mut choices);
    }

    // One half alone would still leave a move to do, and so gain nothing.
    let mut halves = program.temps.map(None);
    let mut changed = false;
    for [low, high] in pairs {
        if choices[low.id()][Half::Low as usize] && choices[high.id()][Half::High as usize] {
            halves[low.id()] = Some(Half::Low);
            halves[high.id()] = Some(Half::High);
            choices[low.id()] = [false; 2];
            choices[high.id()] = [false; 2];
            changed = true;
        }
    }
    for instr in program.instructions_mut() {
        apply(instr, &halves);
    }
    changed
}

/// The two values that a `p_pack` joins, if each has a VGPR to itself.
fn packed_pair(instr: &Instruction) -> Option<[Temp; 2]> {
    if !instr.is(Pseudo::Pack) {
        return None;
    }
    let own_vgpr = |operand: Operand| operand.temp().filter(|temp| temp.class() == RegClass::V1);
    let pair = [own_vgpr(instr.operands[0])?, own_vgpr(instr.operands[1])?];
    (pair[0] != pair[1]).then_some(pair)
}

fn in_half(temp: Temp, half: Half) -> Temp {
    Temp::new(temp.id(), RegClass::of_half(half))
}

/// Takes away the halves in which `instr` could not write its result or read an operand.
fn rule_out(chip: &Chip, instr: &Instruction, choices: &mut TempMap<Choices>) {
    for half in Half::BOTH {
        for (index, result) in instr.results().enumerate() {
            let choice = &mut choices[result.id()][half as usize];
            *choice = *choice && index == 0 && can_write(chip, instr, result, half);
        }
        for (index, operand) in instr.operands.iter().enumerate() {
            let Some(source) = operand.temp() else { continue };
            let choice = &mut choices[source.id()][half as usize];
            *choice = *choice && can_read(chip, instr, index, half);
        }
    }
}

fn can_write(chip: &Chip, instr: &Instruction, result: Temp, half: Half) -> bool {
    let is_placed = instr.definitions[0].reg.is_some() || instr.tied_operand().is_some();
    if instr.opcode().is_none() || is_placed {
        return false;
    }
    let mut trial = instr.clone();
    trial.definitions[0] = in_half(result, half).into();
    sub_dword::is_legal(chip, &trial)
}

fn can_read(chip: &Chip, instr: &Instruction, index: usize, half: Half) -> bool {
    let is_plain = !instr.operands[index].has_extract() && instr.tied_operand() != Some(index);
    if !is_plain || !sub_dword::reads_16_bits(instr, index) {
        return false;
    }
    let mut trial = instr.clone();
    trial.operands[index].extract = Extract::of(half);
    sub_dword::is_legal(chip, &trial)
}

fn apply(instr: &mut Instruction, halves: &TempMap<Option<Half>>) {
    for operand in &mut instr.operands {
        if let Some(source) = operand.temp()
            && let Some(half) = halves[source.id()]
        {
            operand.value = Value::Temp(in_half(source, half));
            operand.extract = Extract::of(half);
        }
    }
    if let Some(result) = instr.result()
        && let Some(half) = halves[result.id()]
    {
        instr.definitions[0] = Definition::from(in_half(result, half));
    }
}
