//! Spoils one instruction of a log's disassembly, in its words and in its text alike.

use core_listing::Line;
use gcn_isa::Opcode::*;
use gcn_isa::{Chip, Instruction, Opcode, Operand, Reg};

const S_NOP: u32 = 0xbf80_0000;

/// Each is turned into the other.
const SIBLINGS: [(Opcode, Opcode); 8] = [
    (v_add_f32, v_sub_f32),
    (v_mul_f32, v_add_f32),
    (v_max_f32, v_min_f32),
    (v_rsq_f32, v_sqrt_f32),
    (v_and_b32, v_or_b32),
    (v_lshlrev_b32, v_lshrrev_b32),
    (v_cmp_lt_f32, v_cmp_gt_f32),
    (s_lshl_b32, s_lshr_b32),
];

#[derive(Clone, Copy, Debug)]
pub enum Spoil {
    /// It becomes `s_nop`.
    Drop,
    /// It gets a similar opcode.
    Opcode,
    /// One of its operands becomes the register beside it.
    Register,
}

/// The lines of the disassembly of a shader, by their numbers in the whole text, with their words.
pub fn code_lines(text: &str, shader: usize) -> Vec<(usize, Vec<u32>)> {
    let log = mesa_log::read(text, &|_| None).unwrap();
    let shader = &log.shaders[shader];
    let Some(first) = shader.code.first() else { return Vec::new() };
    let step = &shader.steps[first.step];
    let lines_before = text[..step.range.start].lines().count();
    let line = |at: usize| (lines_before + at, step.listing.lines[at].words.clone());
    shader.code.iter().map(|instruction| line(instruction.line)).collect()
}

fn changed(mut instruction: Instruction, spoil: Spoil) -> Option<Instruction> {
    if let Spoil::Opcode = spoil {
        let mut pairs = SIBLINGS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        instruction.opcode = pairs.find(|&(own, _)| own == instruction.opcode)?.1;
    } else {
        let is_single = |src: &&mut Operand| matches!(**src, Operand::Reg(_, 1)) && src.is_vgpr();
        let Operand::Reg(reg, _) = instruction.srcs.iter_mut().find(is_single)? else {
            return None;
        };
        *reg = Reg(reg.0 ^ 1);
    }
    Some(instruction)
}

/// The log with this line spoilt, if it can be spoilt in that way.
pub fn spoil(
    text: &str,
    (number, words): &(usize, Vec<u32>),
    spoil: Spoil,
    chip: &'static Chip,
    wave_size: u32,
) -> Option<String> {
    let mut replacement = Vec::new();
    if let Spoil::Drop = spoil {
        replacement = vec![format!("\ts_nop 0 ; {S_NOP:08x}"); words.len()];
    } else {
        let instruction = changed(gcn_isa::decode(words, chip, wave_size).ok()?.0, spoil)?;
        let mut encoded = Vec::new();
        gcn_isa::encode(&instruction, chip, &mut encoded).ok()?;
        if encoded.len() != words.len() || encoded == *words {
            return None;
        }
        let mut line = Line::default();
        gcn_isa::print(&instruction, chip, None, &mut line);
        let encoded: Vec<String> = encoded.iter().map(|word| format!("{word:08x}")).collect();
        replacement.push(format!("\t{} ; {}", line.text, encoded.join(" ")));
    }
    let mut lines: Vec<&str> = text.lines().collect();
    lines.splice(*number..=*number, replacement.iter().map(String::as_str));
    Some(lines.join("\n") + "\n")
}
