//! A rough model of how long instructions take.

use gcn_isa::{Class, Opcode};

use crate::{Instruction, Program};

/// Cycles from issue until the result can be used.
pub fn latency(program: &Program, instr: &Instruction) -> u32 {
    instr.class().map_or(0, |class| class.latency(program.chip))
}

/// Cycles for which the instruction keeps the wave from issuing another.
pub fn issue_cycles(program: &Program, instr: &Instruction) -> u32 {
    use Opcode::*;
    let chip = program.chip;

    let uses_second_alu = chip.has_second_alu
        && matches!(
            instr.opcode(),
            Some(
                v_add_f32
                    | v_sub_f32
                    | v_subrev_f32
                    | v_mul_f32
                    | v_fma_f32
                    | v_fmac_f32
                    | v_fmaak_f32
                    | v_fmamk_f32
            ) | Some(v_min_f32 | v_max_f32 | v_mov_b32 | v_and_b32 | v_add_u32 | v_lshlrev_b32)
        );
    let passes = if !chip.has_simd32 {
        4
    } else if uses_second_alu || !instr.is_valu() {
        1
    } else {
        program.wave.lanes() / 32
    };
    passes
        * match instr.class() {
            Some(Class::Transcendental) if chip.overlaps_transcendentals => 1,
            Some(Class::Transcendental | Class::QuarterRate) => 4,
            Some(Class::Valu64) => 2,
            Some(Class::Double) => 16,
            _ => 1,
        }
}

/// Cycles for one wave alone, and the cycles for which it occupies its busiest unit.
///
/// A loop is taken to run eight times, and both sides of every branch count.
pub fn estimate(program: &Program) -> (u32, u32) {
    let (mut ready, mut clock) = ([0; 512], 0_u32);
    let (mut cycles, mut vector, mut scalar) = (0_u32, 0_u32, 0_u32);
    for block in &program.blocks {
        let weight = 8_u32.saturating_pow(block.loop_depth.min(4));
        for instr in &block.instructions {
            let inputs = instr.operands.iter().flat_map(|operand| &ready[operand.range()]);
            let (start, busy) =
                (inputs.copied().fold(clock, u32::max), issue_cycles(program, instr));
            instr
                .definitions
                .iter()
                .for_each(|result| ready[result.range()].fill(start + latency(program, instr)));
            cycles = cycles.saturating_add((start + busy - clock).saturating_mul(weight));
            let unit = if instr.is_valu() { &mut vector } else { &mut scalar };
            *unit = unit.saturating_add(busy * weight);
            clock = start + busy;
        }
    }
    (cycles, vector.max(scalar))
}
