//! Copies operands that an instruction cannot be encoded with into registers that it can.

use gcn_isa::{Action, Data, Fields, Flags, Flat, Format, Opcode, Reg, Smem, Type};

use super::Builder;
use crate::legality::{self, Slot};
use crate::{Instruction, Operand, Pseudo, RegClass};

/// An image instruction's addresses follow its resource, its sampler and its data.
const FIRST_IMAGE_ADDRESS: usize = 3;

impl Builder {
    pub(super) fn legalize(&mut self, instr: &mut Instruction, opcode: Opcode) {
        let chip = self.program.chip;
        let opcode = legality::with_carry_if_needed(chip, opcode);
        instr.op = opcode.into();
        self.fix_hidden_operands(instr, opcode);
        match opcode.info().format {
            Format::Smem if instr.operands.len() == 2 => self.place_scalar_offset(instr),
            // A ray test comes in the parts that its encoding names.
            _ if opcode == Opcode::image_bvh64_intersect_ray => {}
            Format::Mimg => self.pack_image_addresses(instr),
            _ => {}
        }
        for index in 0..instr.operands.len() {
            self.fit_slot(instr, opcode, index);
        }
        while !legality::shares_legally(chip, instr, opcode) {
            if !self.relieve_constant_bus(instr, opcode) {
                break;
            }
        }
    }

    /// Ties the operand that follows the opcode's own to SCC or m0.
    fn fix_hidden_operands(&mut self, instr: &mut Instruction, opcode: Opcode) {
        let info = opcode.info();
        let touches_lds = info.format == Format::Ds && info.action != Action::Other;
        if touches_lds && self.program.chip.lds_needs_m0 {
            // m0 is the bound that addresses are checked against.
            instr.operands.push(Operand::c32(u32::MAX).fixed(Reg::M0));
        } else if let Some(hidden) = instr.operands.get_mut(info.srcs.len()) {
            if opcode.has(Flags::READS_SCC) {
                hidden.reg = Some(Reg::SCC);
            } else if opcode.has(Flags::READS_M0) || opcode == Opcode::s_sendmsg {
                hidden.reg = Some(Reg::M0);
            }
        }
    }

    /// A scalar load has an offset in its fields and one in an operand. Makes them one where the
    /// chip cannot have both.
    fn place_scalar_offset(&mut self, instr: &mut Instruction) {
        let chip = self.program.chip;
        let mut smem = if let Fields::Smem(smem) = instr.fields { smem } else { Smem::default() };
        let fits_field = |offset: u32| offset <= chip.smem_offset_max;
        let operand = instr.operands[1];
        let constant = if operand.is_undefined() { Some(0) } else { operand.constant() };
        let may_keep_both = chip.smem_has_two_offsets && fits_field(smem.offset as u32);

        if let Some(constant) = constant {
            let total = constant.wrapping_add_signed(smem.offset);
            if fits_field(total) {
                instr.operands[1] = Operand::undefined(RegClass::S1);
                smem.offset = total as i32;
            } else {
                instr.operands[1] = total.into();
                smem.offset = 0;
            }
        } else if smem.offset != 0 && !may_keep_both {
            let terms = [operand, Operand::signed(smem.offset, 1)];
            instr.operands[1] = self.op(Opcode::s_add_u32, RegClass::S1, &terms).into();
            smem.offset = 0;
        }
        instr.fields = Fields::Smem(smem);
    }

    /// Joins the addresses that the encoding cannot name one by one.
    fn pack_image_addresses(&mut self, instr: &mut Instruction) {
        let chip = self.program.chip;
        let most_operands = FIRST_IMAGE_ADDRESS + usize::from(chip.max_image_addresses);
        if instr.operands.len() <= most_operands {
            return;
        }
        let first_joined =
            if chip.last_image_address_is_range { most_operands - 1 } else { FIRST_IMAGE_ADDRESS };
        let vector = self.create_vector_in(true, &instr.operands[first_joined..]);
        instr.operands.truncate(first_joined);
        instr.operands.push(vector.into());
    }

    /// Makes operand `index` legal on its own.
    fn fit_slot(&mut self, instr: &mut Instruction, opcode: Opcode, index: usize) {
        let chip = self.program.chip;
        let ty = legality::source_type(opcode, index);
        let size = if ty == Type::Any || opcode.info().format == Format::Mimg {
            instr.operands[index].size()
        } else {
            ty.dwords(self.program.wave.lanes()).into()
        };
        // A constant of one dword serves for two where its sign leaves no doubt.
        if size == 2
            && let Some(bits) = instr.operands[index].constant()
            && let Ok(value) = i32::try_from(bits)
        {
            instr.operands[index] = Operand::c64(value);
        }
        if legality::fits_slot(chip, instr, opcode, index) {
            return;
        }

        let operand = instr.operands[index];
        let value = operand.unfixed();
        let replacement = match legality::slot(chip, instr, opcode, index) {
            Slot::Vgpr if value.is_undefined() => self.copy(RegClass::vgprs(size), value).into(),
            Slot::Vgpr if value.is_constant() => self.as_vgpr(value).into(),
            Slot::Vgpr => self.as_vgpr(operand).into(),
            _ if value.is_vgpr() => self.as_uniform(value),
            Slot::Sgpr if value.is_undefined() => self.copy(RegClass::sgprs(size), value).into(),
            _ if value.is_undefined() => Operand::signed(0, size),
            _ => self.copy(RegClass::sgprs(value.size()), value).into(),
        };
        let hidden = operand.reg.filter(|&reg| reg == Reg::SCC || reg == Reg::M0);
        instr.operands[index] = Operand { reg: hidden, ..replacement };
    }

    /// Moves one literal or SGPR out of the way. False if there is none to move.
    fn relieve_constant_bus(&mut self, instr: &mut Instruction, opcode: Opcode) -> bool {
        let chip = self.program.chip;
        // Neither of its scalars can be a VGPR, but the lane's number may come through m0.
        if opcode == Opcode::v_writelane_b32 {
            instr.operands[1].reg = Some(Reg::M0);
            return true;
        }
        let takes_vgpr = |index| {
            matches!(legality::slot(chip, instr, opcode, index), Slot::Any | Slot::NoLiteral)
        };
        let is_literal = |&index: &usize| legality::literal(instr, opcode, index).is_some();
        let is_movable_sgpr = |&index: &usize| instr.operands[index].is_sgpr() && takes_vgpr(index);

        let count = instr.operands.len();
        let (index, to_vgpr) = if let Some(index) = (0..count).rfind(is_literal) {
            // A scalar copy is the cheaper one, where it is enough. vcc stands in for it here.
            let mut trial = instr.clone();
            trial.operands[index] = Operand::register(Reg::VCC, instr.operands[index].size());
            (index, takes_vgpr(index) && !legality::shares_legally(chip, &trial, opcode))
        } else if let Some(index) = (0..count).rfind(is_movable_sgpr) {
            (index, true)
        } else {
            return false;
        };
        let operand = instr.operands[index];
        instr.operands[index] = self.copy(RegClass::new(to_vgpr, operand.size()), operand).into();
        true
    }

    /// GFX8 interleaves the lanes' scratch memory dword by dword, so a wider access becomes one for
    /// each dword.
    pub(super) fn split_scratch_access(&mut self, instr: &Instruction, dwords: u8) {
        let flat = instr.flat();
        let fields_for =
            |dword: usize| Fields::Flat(Flat { offset: flat.offset + 4 * dword as i32, ..flat });
        let address = &instr.operands[..2];
        if let Some(&data) = instr.operands.get(2) {
            let parts = self.split(data);
            for (dword, &part) in parts[..dwords.into()].iter().enumerate() {
                let operands = [address[0], address[1], part];
                let store = Instruction::new(Opcode::scratch_store_dword, &operands);
                self.emit(store.with_fields(fields_for(dword)));
            }
        } else if let Some(result) = instr.result() {
            let mut vector = Instruction::new(Pseudo::CreateVector, &[]).defining(result);
            for dword in 0..dwords.into() {
                let load = Instruction::new(Opcode::scratch_load_dword, address);
                let part = self.value(load.with_fields(fields_for(dword)), RegClass::V1);
                vector.operands.push(part.into());
            }
            self.emit(vector);
        }
    }
}

/// The dwords that a load or a store moves, if they are more than one.
pub(super) fn vector_size(instr: &Instruction) -> Option<u8> {
    match instr.action() {
        Action::Load(Data::Dwords(size @ 2..)) | Action::Store(Data::Dwords(size @ 2..)) => {
            Some(size)
        }
        _ => None,
    }
}
