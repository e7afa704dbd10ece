//! The instructions that move a spilled value to its home and back.

use gcn_isa::{Fields, Flat, Opcode};

use super::rewrite::{Home, Rewriter};
use crate::{Instruction, Operand, Pseudo, RegClass, Storage, Temp};

/// The offsets below this fit a scratch access on every chip.
const OFFSET_REACH: u32 = 2048;

/// By the number of dwords, from 1.
const LOADS: [Opcode; 4] = [
    Opcode::scratch_load_dword,
    Opcode::scratch_load_dwordx2,
    Opcode::scratch_load_dwordx3,
    Opcode::scratch_load_dwordx4,
];
const STORES: [Opcode; 4] = [
    Opcode::scratch_store_dword,
    Opcode::scratch_store_dwordx2,
    Opcode::scratch_store_dwordx3,
    Opcode::scratch_store_dwordx4,
];

impl Rewriter<'_> {
    pub(super) fn load(&mut self, result: Temp, home: Home) {
        match home {
            Home::Constant(constant) => self.writer.add(Instruction::copy(result, constant)),
            Home::Vgpr(copy) => {
                self.writer.read_first_lane(&mut self.program.temps, result, copy.into())
            }
            Home::Slot(slot) if !result.is_vgpr() => {
                self.writer.add(Instruction::new(Pseudo::Reload, &[slot.into()]).defining(result))
            }
            Home::Slot(slot) if self.is_one_access(result.size()) => {
                let load = self.access(LOADS[result.size() - 1], slot);
                self.writer.add(load.defining(result));
            }
            Home::Slot(slot) => {
                let mut vector = Instruction::new(Pseudo::CreateVector, &[]).defining(result);
                for slot in (slot..).take(result.size()) {
                    let part = self.program.temps.make(RegClass::V1);
                    self.load(part, Home::Slot(slot));
                    vector.operands.push(part.into());
                }
                self.writer.add(vector);
            }
        }
    }

    pub(super) fn store(&mut self, value: Operand, slot: u32) {
        if !value.is_vgpr() {
            self.writer.add(Instruction::new(Pseudo::Spill, &[slot.into(), value]));
        } else if self.is_one_access(value.size()) {
            let mut store = self.access(STORES[value.size() - 1], slot);
            store.operands.push(value);
            self.writer.add(store);
        } else {
            let parts = self.writer.split(&mut self.program.temps, value);
            for (slot, part) in (slot..).zip(parts) {
                self.store(part.into(), slot);
            }
        }
    }

    fn is_one_access(&self, dwords: usize) -> bool {
        dwords == 1 || LOADS.get(dwords - 1).is_some_and(|load| load.exists_on(self.program.chip))
    }

    /// An offset that the instruction cannot hold needs a register, and GFX9 needs one in any case.
    fn access(&mut self, opcode: Opcode, slot: u32) -> Instruction {
        let chip = self.program.chip;
        let byte = self.first_byte + 4 * slot;
        let needs_address = chip.has_scratch_instructions && !chip.has_addressless_scratch;
        let mut operands = [Operand::OFF, Operand::undefined(RegClass::S1)];
        let offset = byte % OFFSET_REACH;
        if byte >= OFFSET_REACH || needs_address {
            // On GFX8 the access becomes one to a buffer, whose address is in a VGPR.
            let (class, index) =
                if chip.has_scratch_instructions { (RegClass::S1, 1) } else { (RegClass::V1, 0) };
            let base = self.program.temps.make(class);
            operands[index] = self.writer.copy(base, (byte - offset).into());
        }
        let fields = Fields::Flat(Flat { offset: offset as i32, ..Flat::default() });
        Instruction::new(opcode, &operands).with_fields(fields).with_storage(Storage::SPILL)
    }
}
