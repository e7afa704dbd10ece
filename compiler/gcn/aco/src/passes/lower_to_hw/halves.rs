//! Moves halves of VGPRs: for `p_pack`, and for the copies of values that share a register.

use gcn_isa::{Opcode, Reg};

use super::Lowering;
use crate::{Definition, Extract, Half, Instruction, Operand};

/// Reads that half of a register.
pub(super) fn in_half(register: Operand, half: Half) -> Operand {
    register.extracting(Extract::of(half))
}

/// The register or the constant of a 16-bit operand, without its class or its extract.
fn whole(operand: Operand) -> Operand {
    operand.reg.map_or(operand, |reg| Operand::register(reg, 1))
}

impl Lowering {
    /// Joins two halves, of which any may be in place already.
    pub(super) fn pack(&mut self, instr: &Instruction) {
        let Some(to) = instr.definitions[0].reg else { return };
        let length_before = self.writer.instructions.len();
        let [low, high] = [0, 1].map(|index| {
            let operand = instr.operands[index];
            whole(operand).extracting(operand.extract)
        });
        let target = Operand::register(to, 1);
        match (low == in_half(target, Half::Low), high == in_half(target, Half::High)) {
            (true, true) => {}
            (true, false) => self.move_half(to, Half::High, high),
            (false, true) => self.move_half(to, Half::Low, low),
            (false, false) => self.move_both_halves(to, low, high),
        }
        self.copies += (self.writer.instructions.len() - length_before) as u32;
    }

    fn move_both_halves(&mut self, to: Reg, low: Operand, high: Operand) {
        let target = Operand::register(to, 1);
        if high == in_half(low, Half::High) && !low.has_extract() {
            self.emit(Opcode::v_mov_b32, target, &[low]);
        } else if low.has_extract() && !high.has_extract() {
            // The middle 32 of the 64 bits that the two registers make.
            self.emit(Opcode::v_alignbit_b32, target, &[high, whole(low), 16.into()]);
        } else if self.chip.vop3_takes_literal {
            // Each byte of the selector picks a byte: 0 to 3 of `low`, 4 to 7 of `high`.
            let from_low = if low.has_extract() { 0x0302 } else { 0x0100 };
            let from_high = if high.has_extract() { 0x0706 } else { 0x0504 };
            let selector = Operand::c32(from_high << 16 | from_low);
            self.emit(Opcode::v_perm_b32, target, &[whole(high), whole(low), selector]);
        } else if high == target {
            // It is in the low half, which the other move overwrites.
            self.move_half(to, Half::High, high);
            self.move_half(to, Half::Low, low);
        } else {
            self.move_half(to, Half::Low, low);
            self.move_half(to, Half::High, high);
        }
    }

    /// Writes one half of a VGPR and keeps the other. A chip without SDWA has 16-bit moves.
    pub(super) fn move_half(&mut self, to: Reg, half: Half, from: Operand) {
        let opcode = if self.chip.has_sdwa { Opcode::v_mov_b32 } else { Opcode::v_mov_b16 };
        self.writer.machine(opcode, Definition::half(to, half), &[from]);
    }

    /// Exchanges the same half of two VGPRs, by three exclusive ors.
    pub(super) fn swap_halves(&mut self, a: Operand, b: Operand, half: Half) {
        let opcode = if self.chip.has_sdwa { Opcode::v_xor_b32 } else { Opcode::v_xor_b16 };
        for result in [a, b, a].into_iter().filter_map(|register| register.reg) {
            let operands = [in_half(a, half), in_half(b, half)];
            self.writer.machine(opcode, Definition::half(result, half), &operands);
        }
    }
}
