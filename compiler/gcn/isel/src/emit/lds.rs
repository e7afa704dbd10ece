//! Loads and stores in LDS, the on-chip memory that a workgroup shares.
//!
//! A wide LDS instruction needs an aligned address, so an access is cut into the widest pieces that
//! its alignment allows.

use aco::{Attributes, Barrier, Instruction, Opcode, Operand, Scope, Storage};
use gcn_isa::{Action, Ds, Fields, Format};

use super::{Address, Dwords, Emitter, Size};

impl Emitter {
    /// An LDS instruction that has one offset, without its result.
    pub fn lds_instruction(
        &mut self,
        opcode: Opcode,
        address: Address,
        data: &[Operand],
    ) -> Instruction {
        let address = self.fit_address(address, u16::MAX.into());
        let fields = Ds { offset0: address.constant as u16, ..Ds::default() };
        lds_access(opcode, address.variable, data, fields)
    }

    /// The instruction for the next piece of an access that has `left` to go, and the number of its
    /// registers. It is a store if there are `stored` values.
    fn lds_piece(
        &mut self,
        address: Address,
        left: Size,
        alignment: u32,
        stored: Option<&[Operand]>,
    ) -> (Instruction, usize) {
        let size = match left {
            Size::Dwords(count @ 3..) if alignment >= 16 => Size::Dwords(count.min(4)),
            Size::Dwords(2..) => Size::Dwords(2),
            _ => left,
        };
        let stored = stored.map(|values| &values[..size.registers()]);
        let instr = if size == Size::Dwords(2) && alignment < 8 {
            self.lds_dword_pair(address, stored)
        } else {
            let action = if stored.is_some() { Action::Store } else { Action::Load };
            let data = stored.map(|values| self.join_in_vgprs(values));
            self.lds_instruction(size.opcode(Format::Ds, action), address, data.as_slice())
        };
        (instr, size.registers())
    }

    /// Moves two neighbouring dwords as separate ones, each of which needs only its own alignment.
    fn lds_dword_pair(&mut self, mut address: Address, stored: Option<&[Operand]>) -> Instruction {
        // The two offsets count dwords, in eight bits each.
        if address.constant / 4 >= u8::MAX.into() {
            address = self.fit_address(address, 511);
        }
        let first = address.constant / 4;
        let fields = Ds { offset0: first as u16, offset1: first as u8 + 1, gds: false };
        let opcode = if stored.is_some() { Opcode::ds_write2_b32 } else { Opcode::ds_read2_b32 };
        let variable = self.add(address.variable, address.constant % 4);
        lds_access(opcode, variable, stored.unwrap_or_default(), fields)
    }

    pub fn lds_load(&mut self, address: Address, size: Size, alignment: u32) -> Dwords {
        self.marked_lds_load(address, size, alignment, Attributes::empty())
    }

    /// Each of its instructions gets `attributes`.
    pub fn marked_lds_load(
        &mut self,
        address: Address,
        size: Size,
        alignment: u32,
        attributes: Attributes,
    ) -> Dwords {
        let mut loaded = Dwords::new();
        while loaded.len() < size.registers() {
            let done = loaded.len();
            let left = if done == 0 { size } else { Size::Dwords(size.registers() - done) };
            let (instr, count) =
                self.lds_piece(address.plus(4 * done as u32), left, alignment, None);
            loaded.extend(self.results_of(instr.with(attributes), count));
        }
        loaded
    }

    pub fn lds_store(&mut self, address: Address, size: Size, alignment: u32, values: &[Operand]) {
        let mut done = 0;
        while done < values.len() {
            let left = if done == 0 { size } else { Size::Dwords(values.len() - done) };
            let next = address.plus(4 * done as u32);
            let (instr, count) = self.lds_piece(next, left, alignment, Some(&values[done..]));
            self.emit(instr);
            done += count;
        }
    }

    /// Loads from one of the ABI's records, which are aligned to a dword.
    pub fn lds_load_dwords(&mut self, address: Address, count: usize) -> Dwords {
        self.lds_load(address, Size::Dwords(count), 4)
    }

    /// Stores to one of the ABI's records.
    pub fn lds_store_dwords(&mut self, address: Address, values: &[Operand]) {
        self.lds_store(address, Size::Dwords(values.len()), 4, values);
    }

    /// Waits until every wave of the workgroup has come here and its LDS stores are done.
    pub fn lds_barrier(&mut self) {
        self.barrier(Barrier {
            storage: Storage::SHARED,
            scope: Scope::Workgroup,
            exec_scope: Scope::Workgroup,
        });
    }
}

fn lds_access(opcode: Opcode, address: Operand, data: &[Operand], fields: Ds) -> Instruction {
    let mut instr = Instruction::new(opcode, &[address]);
    instr.operands.extend(data.iter().copied());
    instr.with_fields(Fields::Ds(fields)).with_storage(Storage::SHARED)
}
