//! Pseudo-instructions that pass values through a reserved VGPR, whose inactive lanes belong to
//! nobody else.

use gcn_isa::{Fields, Opcode, Valu};

use super::{Lowering, into};
use crate::builder::{NO_EXPORT_WAIT, quad_broadcast};
use crate::{Instruction, Operand, Pseudo};

impl Lowering {
    /// `size` reserved VGPRs. Their numbers count downwards, so `index` is the highest of them.
    pub(super) fn reserved(&self, index: u16, size: usize) -> Operand {
        Operand::register(self.spare.reserved_vgpr(index), size)
    }

    pub(super) fn activate_all_lanes(&mut self, saved: Operand) {
        let wave = self.writer.wave;
        self.emit(wave.op(Opcode::s_or_saveexec_b64), saved, &[wave.constant(true)]);
    }

    /// Permutes the value as it is and with its halves exchanged, and lets each lane pick.
    pub(super) fn bpermute(&mut self, instr: &Instruction) {
        let address = instr.operands[0];
        let value = instr.operands[1];
        let same_half = instr.operands[2];
        let result = instr.definitions[0].read();
        let saved = instr.definitions[1].read();
        let other_half = self.reserved(0, 1);

        self.emit(Opcode::ds_bpermute_b32, result, &[address, value]);
        self.activate_all_lanes(saved);
        self.emit(Opcode::v_permlane64_b32, other_half, &[value]);
        self.emit(Opcode::ds_bpermute_b32, other_half, &[address, other_half]);
        self.set_exec(saved);
        self.emit(Opcode::v_cndmask_b32, result, &[other_half, result, same_half]);
    }

    /// The operands are the two barycentrics or the number of a vertex, and then m0.
    pub(super) fn interpolate(&mut self, instr: &Instruction) {
        let result = instr.definitions[0].read();
        let values = self.reserved(0, 1);
        let m0 = instr.operands[instr.operands.len() - 1];
        let load = Instruction::new(Opcode::lds_param_load, &[m0]).with_fields(instr.fields);
        self.writer.add(load.defining(into(values)));

        let mut step = |opcode, operands: &[Operand], valu| {
            let step = Instruction::new(opcode, operands).with_fields(Fields::Valu(valu));
            self.writer.add(step.defining(into(result)));
        };
        if let Some(vertex) = instr.operands[0].constant() {
            step(Opcode::v_mov_b32, &[values], quad_broadcast(vertex as u8));
            return;
        }
        let no_wait = Valu { wait_exp: NO_EXPORT_WAIT, ..Valu::default() };
        step(Opcode::v_interp_p10_f32_inreg, &[values, instr.operands[0], values], no_wait);
        step(Opcode::v_interp_p2_f32_inreg, &[values, instr.operands[1], result], no_wait);
    }

    /// Each spill slot is one lane of a reserved VGPR.
    pub(super) fn move_through_lanes(&mut self, instr: &Instruction) {
        let is_spill = instr.is(Pseudo::Spill);
        let scalars = if is_spill { instr.operands[1] } else { instr.definitions[0].read() };
        let first_slot = instr.operands[0].constant().unwrap_or(0);
        let lanes = self.writer.wave.lanes();
        for (slot, scalar) in (first_slot..).zip(scalars.dwords()) {
            let vgpr = self.reserved(self.first_spill_vgpr + (slot / lanes) as u16, 1);
            let lane = Operand::c32(slot % lanes);
            if is_spill {
                self.emit(Opcode::v_writelane_b32, vgpr, &[scalar, lane, vgpr]);
            } else {
                self.emit(Opcode::v_readlane_b32, scalar, &[vgpr, lane]);
            }
        }
    }
}
