//! Copies operands that an instruction cannot be encoded with into registers that it can.

use gcn_isa::{Action, Data, Fields, Flags, Flat, Format, Opcode, Reg, Smem, Type};

use super::Builder;
use crate::legality::{self, Slot};
use crate::{Instruction, Operand, RegClass};

impl Builder {
    pub(super) fn legalize(&mut self, instr: &mut Instruction, opcode: Opcode) {
        let chip = self.program.chip;
        let opcode = match opcode {
            _ if opcode.exists_on(chip) => opcode,
            Opcode::v_add_u32 => Opcode::v_add_co_u32,
            Opcode::v_sub_u32 => Opcode::v_sub_co_u32,
            Opcode::v_subrev_u32 => Opcode::v_subrev_co_u32,
            _ => opcode,
        };
        instr.op = opcode.into();
        self.fix_hidden_operands(instr, opcode);
        match opcode.info().format {
            Format::Smem if instr.operands.len() == 2 => self.place_scalar_offset(instr),
            Format::Mimg => self.pack_image_addresses(instr),
            _ => {}
        }
        for index in 0..instr.operands.len() {
            self.fit_slot(instr, opcode, index);
        }
        while !legality::shares_legally(chip, instr, opcode)
            && self.relieve_constant_bus(instr, opcode)
        {}
    }

    fn fix_hidden_operands(&mut self, instr: &mut Instruction, opcode: Opcode) {
        let info = opcode.info();
        let touches_lds = info.format == Format::Ds && info.action != Action::Other;
        if touches_lds && self.program.chip.lds_needs_m0 {
            instr.operands.push(Operand::c32(u32::MAX).fixed(Reg::M0));
        } else if let Some(hidden) = instr.operands.get_mut(info.srcs.len()) {
            if opcode.has(Flags::READS_SCC) {
                hidden.reg = Some(Reg::SCC);
            } else if opcode.has(Flags::READS_M0) || opcode == Opcode::s_sendmsg {
                hidden.reg = Some(Reg::M0);
            }
        }
    }

    fn place_scalar_offset(&mut self, instr: &mut Instruction) {
        let chip = self.program.chip;
        let mut smem = if let Fields::Smem(smem) = instr.fields { smem } else { Smem::default() };
        let fits = |offset: u32| offset <= chip.smem_offset_max;
        let given = instr.operands[1];
        let constant = if given.is_undefined() { Some(0) } else { given.constant() };
        (instr.operands[1], smem.offset) = match constant
            .map(|bits| bits.wrapping_add_signed(smem.offset))
        {
            Some(total) if fits(total) => (Operand::undefined(RegClass::S1), total as i32),
            Some(total) => (total.into(), 0),
            None if smem.offset == 0 || (chip.smem_has_two_offsets && fits(smem.offset as u32)) => {
                (given, smem.offset)
            }
            None => (
                self.op(Opcode::s_add_u32, RegClass::S1, &[given, Operand::signed(smem.offset, 1)])
                    .into(),
                0,
            ),
        };
        instr.fields = Fields::Smem(smem);
    }

    /// Joins the addresses that the encoding cannot name one by one.
    fn pack_image_addresses(&mut self, instr: &mut Instruction) {
        const FIRST: usize = 3;
        let separate = usize::from(self.program.chip.max_image_addresses);
        if instr.operands.len() > FIRST + separate {
            let joined_from =
                if self.chip().last_image_address_is_range { FIRST + separate - 1 } else { FIRST };
            let vector = self.create_vector_in(true, &instr.operands[joined_from..]);
            instr.operands.truncate(joined_from);
            instr.operands.push(vector.into());
        }
    }

    fn fit_slot(&mut self, instr: &mut Instruction, opcode: Opcode, index: usize) {
        let chip = self.program.chip;
        let (ty, operand) = (legality::source_type(opcode, index), instr.operands[index]);
        let size = match ty {
            Type::Any => operand.size(),
            _ if opcode.info().format == Format::Mimg => operand.size(),
            _ => ty.dwords(self.program.wave.lanes()).into(),
        };
        if operand.constant().is_some_and(|bits| bits as i32 >= 0) && size == 2 {
            instr.operands[index] = Operand::c64(operand.signed_constant().unwrap_or_default());
        }
        if legality::fits_slot(chip, instr, opcode, index) {
            return;
        }
        let operand = Operand { reg: None, ..instr.operands[index] };
        let replacement = match legality::slot(chip, instr, opcode, index) {
            Slot::Vgpr if operand.is_undefined() => {
                self.copy(RegClass::vgprs(size), operand).into()
            }
            Slot::Vgpr => self
                .as_vgpr(if operand.is_constant() { operand } else { instr.operands[index] })
                .into(),
            _ if operand.is_vgpr() => self.as_uniform(operand),
            Slot::Sgpr if operand.is_undefined() => {
                self.copy(RegClass::sgprs(size), operand).into()
            }
            _ if operand.is_undefined() => Operand::signed(0, size),
            _ => self.copy(RegClass::sgprs(operand.size()), operand).into(),
        };
        let hidden = instr.operands[index].reg.filter(|&reg| reg == Reg::SCC || reg == Reg::M0);
        instr.operands[index] = Operand { reg: hidden, ..replacement };
    }

    /// Moves one literal or SGPR out of the way. False if there is none to move.
    fn relieve_constant_bus(&mut self, instr: &mut Instruction, opcode: Opcode) -> bool {
        let chip = self.program.chip;
        if opcode == Opcode::v_writelane_b32 {
            instr.operands[1].reg = Some(Reg::M0);
            return true;
        }
        let last_first = || (0..instr.operands.len()).rev();
        let takes_vgpr = |&index: &usize| {
            matches!(legality::slot(chip, instr, opcode, index), Slot::Any | Slot::NoLiteral)
        };
        let literal = last_first().find(|&index| legality::literal(instr, opcode, index).is_some());
        let sgpr = last_first().filter(takes_vgpr).find(|&index| instr.operands[index].is_sgpr());
        let Some(index) = literal.or(sgpr) else { return false };
        let operand = instr.operands[index];
        // A scalar copy is the cheaper one, where it is enough.
        let mut with_sgpr = instr.clone();
        with_sgpr.operands[index] = Operand::register(Reg::VCC, operand.size());
        let to_sgpr = literal.is_some()
            && (!takes_vgpr(&index) || legality::shares_legally(chip, &with_sgpr, opcode));
        instr.operands[index] = self.copy(RegClass::new(!to_sgpr, operand.size()), operand).into();
        true
    }

    /// GFX8 interleaves the lanes' scratch memory dword by dword, so wider accesses are split. False if it is narrow.
    pub(super) fn split_scratch_access(&mut self, instr: &Instruction) -> bool {
        let (Action::Load(Data::Dwords(size @ 2..)) | Action::Store(Data::Dwords(size @ 2..))) =
            instr.action()
        else {
            return false;
        };
        let flat = if let Fields::Flat(flat) = instr.fields { flat } else { Flat::default() };
        let mut loaded = Vec::new();
        let stored = instr.operands.get(2).map(|&data| self.split(data));
        for dword in 0..size {
            let fields = Fields::Flat(Flat { offset: flat.offset + 4 * i16::from(dword), ..flat });
            let address = &instr.operands[..2];
            if let Some(stored) = &stored {
                let operands = [address[0], address[1], stored[usize::from(dword)]];
                self.emit(
                    Instruction::new(Opcode::scratch_store_dword, &operands).with_fields(fields),
                );
            } else {
                loaded.push(
                    self.op_with(Opcode::scratch_load_dword, RegClass::V1, address, fields).into(),
                );
            }
        }
        if let Some(result) = instr.result() {
            self.emit(Instruction::new(crate::Pseudo::CreateVector, &loaded).defining(result));
        }
        true
    }
}
