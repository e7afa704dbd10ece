//! The fields of scalar and vector ALU instructions.

use super::*;

/// The bit of [`Valu::opsel`] that is for the result.
const OPSEL_RESULT_BIT: u8 = 3;

impl Writer<'_> {
    pub(super) fn scalar(&mut self) {
        let imm: u16 = fields!(self, Imm);
        // This one is a SOP1 instruction, with its message where a source would be.
        let is_message = self.instruction.opcode == Opcode::s_sendmsg_rtn_b64;
        self.put(if is_message { Field::Src0 } else { Field::Imm }, imm);
        self.any(Field::Sdst, self.def(0));
        let second = self.take_fixed_literal();
        self.any(Field::Src0, self.src(0));
        self.any(Field::Src1, second);
    }

    /// Notes the literal that some multiply-adds always have. Returns the source for the second
    /// field, which is the third where that literal is the second.
    fn take_fixed_literal(&mut self) -> Operand {
        let opcode = self.instruction.opcode;
        for (flag, index) in [(Flags::LITERAL_1, 1), (Flags::LITERAL_2, 2)] {
            if opcode.has(flag) {
                let value = self.src(index).value(opcode.info().srcs[index]);
                self.require(value.is_some(), "an operand must be a constant");
                let mask = u64::MAX >> (64 - opcode.info().srcs[index].bits());
                self.literal = value.map(|value| (value & mask) as u32);
            }
        }
        self.src(if opcode.has(Flags::LITERAL_1) { 2 } else { 1 })
    }

    /// SOPK has one register field, for its result or else its source.
    pub(super) fn sopk(&mut self) {
        let imm: u16 = fields!(self, Imm);
        self.put(Field::Imm, imm);
        match (self.def(0), self.src(0)) {
            (Operand::Off, constant) if self.instruction.opcode == Opcode::s_setreg_imm32_b32 => {
                self.literal = constant.value(crate::Type::B32).map(|value| value as u32);
            }
            (Operand::Off, Operand::Off) => self.any(Field::Sdst, Operand::Reg(Reg::NULL, 1)),
            (Operand::Off, register) | (register, _) => self.any(Field::Sdst, register),
        }
    }

    fn vector_result(&mut self) {
        let info = self.instruction.opcode.info();
        if info.format == Format::Vopc || info.flags.contains(Flags::SCALAR_RESULT) {
            self.any(Field::Vdst, self.def(0));
        } else {
            self.vgpr(Field::Vdst, self.def(0));
        }
    }

    pub(super) fn short_vector(&mut self, format: Format) {
        let valu: Valu = fields!(self, Valu);
        let second = self.take_fixed_literal();
        let second_index = if self.instruction.opcode.has(Flags::LITERAL_1) { 2 } else { 1 };
        let second = self.naming_half(second, second_index);
        if valu.opsel >> OPSEL_RESULT_BIT & 1 != 0 {
            let result = self.naming_half(self.def(0), OPSEL_RESULT_BIT);
            self.vgpr(Field::Vdst, result);
        } else if format != Format::Vopc {
            self.vector_result();
        }
        match valu.extension {
            _ if format == Format::Vop1 => {}
            // SDWA's word has the ninth bit of the code, so this may be a scalar.
            Extension::Sdwa(_) => {
                let code = self.code_of(second);
                self.put(Field::Vsrc1, code & 255);
            }
            _ => self.vgpr(Field::Vsrc1, second),
        }
        let first = self.naming_half(self.src(0), 0);
        self.first_source(first, valu.extension);
        // The modifiers go into the extension word. Without one there is no room for any.
        for (index, neg, abs) in [(0, Field::Neg0, Field::Abs0), (1, Field::Neg1, Field::Abs1)] {
            self.put(neg, valu.neg >> index & 1);
            self.put(abs, valu.abs >> index & 1);
        }
        self.require((valu.neg | valu.abs) >> 2 == 0, "its modifiers need the VOP3 form");
        self.put(Field::Clamp, valu.clamp);
        self.put(Field::Omod, valu.omod);
    }

    /// A short form has no `op_sel`. Where it names halves, v128 stands for the high half of v0.
    fn naming_half(&mut self, operand: Operand, opsel_bit: u8) -> Operand {
        if self.instruction.valu().opsel >> opsel_bit & 1 == 0 {
            return operand;
        }
        let can_name = self.chip.short_forms_name_halves
            && self.instruction.opcode.picks_halves(self.chip)
            && operand.is_vgpr();
        self.require(can_name, "its modifiers need the VOP3 form");
        operand.reg().map_or(operand, |reg| Operand::Reg(Reg(reg.0 | 128), 1))
    }

    /// Writes source 0 or, in its place, the code of an extension word; then begins that word.
    fn first_source(&mut self, source: Operand, extension: Extension) {
        let (code, layout) = match extension {
            Extension::None => return self.any(Field::Src0, source),
            Extension::Dpp16(_) => (SRC_DPP16, &layout::DPP16),
            Extension::Dpp8 { fetch_inactive: false, .. } => (SRC_DPP8, &layout::DPP8),
            Extension::Dpp8 { .. } => (SRC_DPP8_FETCH_INACTIVE, &layout::DPP8),
            Extension::Sdwa(_) if self.layout.format == Some(Format::Vopc) => {
                (SRC_SDWA, &layout::SDWA_COMPARE)
            }
            Extension::Sdwa(_) => (SRC_SDWA, &layout::SDWA),
        };
        self.put(Field::Src0, code);
        self.begin(layout);
        match extension {
            Extension::Sdwa(sdwa) => return self.sdwa(sdwa),
            Extension::Dpp16(dpp) => {
                self.put(Field::Control, dpp.control);
                self.put(Field::RowMask, dpp.row_mask);
                self.put(Field::BankMask, dpp.bank_mask);
                self.put(Field::BoundCtrl, dpp.bound_ctrl);
                self.put(Field::FetchInactive, dpp.fetch_inactive);
            }
            Extension::Dpp8 { lanes, .. } => self.put(Field::Lanes, lanes),
            Extension::None => {}
        }
        self.vgpr(Field::Src0, source);
    }

    fn sdwa(&mut self, sdwa: crate::Sdwa) {
        let code = self.code_of(self.src(0));
        self.put(Field::Src0, code & 255);
        let fields = [
            (Field::Sel0, Field::Sext0, Field::Scalar0),
            (Field::Sel1, Field::Sext1, Field::Scalar1),
        ];
        for (index, (select, sign_extend, scalar)) in fields.into_iter().enumerate() {
            if self.src(index) != Operand::Off {
                self.put(select, sdwa.src[index] as u8);
                self.put(sign_extend, sdwa.sign_extend[index]);
                self.put(scalar, !self.src(index).is_vgpr());
            }
        }
        if self.instruction.opcode.info().format != Format::Vopc {
            self.put(Field::DstSel, sdwa.dst as u8);
            self.put(Field::DstUnused, sdwa.dst_unused as u8);
        } else if self.def(0).reg() != Some(Reg::VCC)
            && !self.instruction.writes_only_exec(self.chip)
        {
            self.put(Field::HasSdst, true);
            self.any(Field::Sdst, self.def(0));
        }
    }

    pub(super) fn long_vector(&mut self, format: Format) {
        let opcode = self.instruction.opcode;
        let valu: Valu = fields!(self, Valu);
        if self.instruction.writes_only_exec(self.chip) {
            self.put(Field::Vdst, Reg::EXEC.0);
        } else {
            self.vector_result();
        }
        self.any(Field::Sdst, self.def(1));
        self.any(Field::Src1, self.src(1));
        if !opcode.has(Flags::TIED) {
            self.any(Field::Src2, self.src(2));
        }
        self.put(Field::Neg, valu.neg);
        let takes_opsel = opcode.takes_opsel_field(self.chip) || opcode.picks_halves(self.chip);
        self.require(valu.opsel == 0 || takes_opsel, "it takes no op_sel");
        self.put(Field::Opsel, valu.opsel);
        self.put(Field::Clamp, valu.clamp);
        self.put(Field::Omod, valu.omod);
        match format {
            Format::Vop3p => {
                let has_third = opcode.info().srcs.len() == 3;
                self.put(Field::OpselHi, valu.opsel_hi & 3);
                // LLVM sets the bit of a third source that is not there.
                self.put(Field::OpselHi2, valu.opsel_hi & 4 != 0 || !has_third);
                // One field holds either modifier. Putting the other one is an error unless it is
                // 0.
                let (in_field, unusable) = if opcode.has(Flags::MIX) {
                    (valu.abs, valu.neg_hi)
                } else {
                    (valu.neg_hi, valu.abs)
                };
                self.put(Field::NegHi, in_field);
                self.put(Field::Abs, unusable);
            }
            Format::Vinterp => {
                self.put(Field::Wait, valu.wait_exp);
                self.put(Field::Abs, valu.abs);
            }
            _ => self.put(Field::Abs, valu.abs),
        }
        self.first_source(self.src(0), valu.extension);
    }

    pub(super) fn interpolation(&mut self, format: Format) {
        let interp: crate::Interp = fields!(self, Interp);
        self.vgpr(Field::Vdst, self.def(0));
        self.put(Field::Attribute, interp.attribute);
        self.put(Field::Channel, interp.channel);
        match self.src(0) {
            _ if format == Format::Ldsdir => {
                self.put(Field::Wait, interp.wait_vdst);
                // The bit is a count, so it is clear to wait.
                let can_wait = self.chip.parameter_loads_wait_for_vmem;
                self.put(Field::WaitVmem, can_wait != interp.waits_for_vmem);
            }
            Operand::Off => self.put(Field::Src0, interp.parameter),
            weight => self.vgpr(Field::Src0, weight),
        }
    }
}
