//! The encoder. Whatever the words cannot hold is an error, never dropped. Unused bits are as LLVM has them.

use super::layout::{self, Field, Layout};
use super::*;
use crate::{Action, Cache, Extension, Fields, Flags, Instruction, Operand, Valu, check_operands};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{opcode} cannot be encoded: {reason}")]
pub struct EncodeError {
    pub opcode: Opcode,
    pub reason: String,
}

/// Appends the words of `instruction` to `code`.
pub fn encode(instruction: &Instruction, level: GfxLevel, code: &mut Vec<u32>) -> Result<(), EncodeError> {
    let opcode = instruction.opcode;
    let error = |reason| EncodeError { opcode, reason };
    if opcode.has(Flags::TRUE_16) {
        return Err(error("the encoder has no operands that are halves".to_owned()));
    }
    let encoding = opcode.encoding(level).ok_or_else(|| error(format!("{} lacks it", level.chip().name)))?;
    check_operands(instruction, level).map_err(|reason| error(reason.to_owned()))?;
    let promoted = encoding.format.is_short_valu() && instruction.valu().vop3;
    let format = if promoted { Format::Vop3 } else { encoding.format };
    let layout = if format == Format::Vop3 && has_carry_out(opcode) { &layout::VOP3B } else { Layout::of(format) };
    let start = code.len();
    let mut writer = Writer { instruction, level, layout, code, start, literal: None, problem: None };
    writer.begin(layout);
    writer.put(Field::Encoding, layout.marks[level as usize].unwrap_or(0));
    writer.put(Field::Op, encoding.number + if promoted { vop3_base(encoding.format, level) } else { 0 });
    writer.operands(format);
    let Writer { literal, problem, .. } = writer;
    code.extend(literal);
    problem.map_or(Ok(()), |reason| {
        code.truncate(start);
        Err(error(reason))
    })
}

struct Writer<'a> {
    instruction: &'a Instruction,
    level: GfxLevel,
    /// The layout being filled, and the index of its first word in `code`.
    layout: &'static Layout,
    start: usize,
    code: &'a mut Vec<u32>,
    literal: Option<u32>,
    problem: Option<String>,
}

/// The instruction's fields if they are of this kind, or else the defaults.
macro_rules! fields {
    ($writer:ident, $kind:ident) => {
        match $writer.instruction.fields {
            Fields::$kind(fields) => fields,
            other => {
                $writer.require(other == Fields::None, "its fields are of another format");
                Default::default()
            }
        }
    };
}

impl Writer<'_> {
    fn begin(&mut self, layout: &'static Layout) {
        (self.layout, self.start) = (layout, self.code.len());
        self.code.resize(self.start + usize::from(layout.words), 0);
    }

    fn require(&mut self, holds: bool, otherwise: &str) {
        if !holds {
            self.problem.get_or_insert_with(|| otherwise.to_owned());
        }
    }

    fn put(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        if value == 0 {
            return;
        }
        match self.layout.place(field, self.level) {
            Some((first, bits)) if value >> bits == 0 => {
                self.code[self.start + usize::from(first / 32)] |= value << (first % 32);
            }
            _ => self.require(false, &format!("this form has no room for {} = {value}", <&str>::from(field))),
        }
    }

    fn put_signed(&mut self, field: Field, value: i32) {
        let bits = self.layout.place(field, self.level).map_or(1, |place| place.1);
        self.require(matches!(value >> (bits - 1), 0 | -1), "the offset is out of range");
        self.put(field, value as u32 & ((1 << bits) - 1));
    }

    /// The code of a register or constant; 0 for `Off`.
    fn code_of(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Off => 0,
            Operand::Reg(reg, _) => renumber(reg.0.into(), self.level),
            Operand::Inline(code) => code.into(),
            Operand::Literal(word) => {
                let first = *self.literal.get_or_insert(word);
                self.require(first == word, "it has two literals");
                SRC_LITERAL
            }
        }
    }

    fn any(&mut self, field: Field, operand: Operand) {
        let code = self.code_of(operand);
        self.put(field, code);
    }

    fn vgpr(&mut self, field: Field, operand: Operand) {
        self.require(operand.is_vgpr() || operand == Operand::Off, "an operand must be a VGPR");
        self.put(field, operand.range().start as u32 & 255);
    }

    /// A field that counts SGPRs in steps of `step`.
    fn sgprs(&mut self, field: Field, operand: Operand, step: u32) {
        let code = self.code_of(operand);
        self.require(code.is_multiple_of(step), "a descriptor or address is not aligned");
        self.put(field, code / step);
    }

    fn cache(&mut self, cache: Cache) {
        self.put(Field::Glc, cache.glc);
        self.put(Field::Slc, cache.slc);
        self.put(Field::Dlc, cache.dlc);
        self.require(
            !cache.dlc || !matches!(self.instruction.opcode.info().action, Action::Atomic(_)),
            "an atomic takes no dlc",
        );
    }

    /// A source that the opcode's row lists, so not SCC or m0 after them.
    fn src(&self, index: usize) -> Operand {
        if index < self.instruction.opcode.info().srcs.len() { self.instruction.src(index) } else { Operand::Off }
    }

    fn def(&self, index: usize) -> Operand {
        if index < self.instruction.opcode.info().defs.len() { self.instruction.def(index) } else { Operand::Off }
    }

    /// One field holds both the result and the data.
    fn shared_data(&mut self, data: Operand) {
        let result = self.def(0);
        let agree = result == Operand::Off || data == Operand::Off || result.reg() == data.reg();
        self.require(agree, "its result and its data must be the same register");
        self.vgpr(Field::Data, if result == Operand::Off { data } else { result });
    }

    fn operands(&mut self, format: Format) {
        match format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp => self.scalar(),
            Format::Sopk => self.sopk(),
            Format::Vop1 | Format::Vop2 | Format::Vopc => self.short_vector(format),
            Format::Vop3 | Format::Vop3p | Format::Vinterp => self.long_vector(format),
            Format::Vintrp | Format::Ldsdir => self.interpolation(format),
            Format::Smem => self.smem(),
            Format::Ds => self.lds(),
            Format::Mubuf | Format::Mtbuf => self.buffer(),
            Format::Mimg => self.image(),
            Format::Flat | Format::Global | Format::Scratch => self.flat(format),
            Format::Exp => self.export(),
        }
    }

    fn scalar(&mut self) {
        let imm: u16 = fields!(self, Imm);
        self.put(if self.instruction.opcode == Opcode::s_sendmsg_rtn_b64 { Field::Src0 } else { Field::Imm }, imm);
        self.any(Field::Sdst, self.def(0));
        self.any(Field::Src0, self.src(0));
        self.any(Field::Src1, self.src(1));
    }

    fn sopk(&mut self) {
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
        match info.format == Format::Vopc || info.flags.contains(Flags::SCALAR_RESULT) {
            true => self.any(Field::Vdst, self.def(0)),
            false => self.vgpr(Field::Vdst, self.def(0)),
        }
    }

    fn short_vector(&mut self, format: Format) {
        let (opcode, valu): (_, Valu) = (self.instruction.opcode, fields!(self, Valu));
        if format != Format::Vopc {
            self.vector_result();
        }
        for (flag, index) in [(Flags::LITERAL_1, 1), (Flags::LITERAL_2, 2)] {
            if opcode.has(flag) {
                let value = self.src(index).value(opcode.info().srcs[index]);
                self.require(value.is_some(), "an operand must be a constant");
                let mask = u64::MAX >> (64 - opcode.info().srcs[index].bits());
                self.literal = value.map(|value| (value & mask) as u32);
            }
        }
        let second = self.src(if opcode.has(Flags::LITERAL_1) { 2 } else { 1 });
        match valu.extension {
            _ if format == Format::Vop1 => {}
            Extension::Sdwa(_) => {
                let code = self.code_of(second);
                self.put(Field::Vsrc1, code & 255);
            }
            _ => self.vgpr(Field::Vsrc1, second),
        }
        self.first_source(valu.extension);
        for (index, neg, abs) in [(0, Field::Neg0, Field::Abs0), (1, Field::Neg1, Field::Abs1)] {
            self.put(neg, valu.neg >> index & 1);
            self.put(abs, valu.abs >> index & 1);
        }
        self.require((valu.neg | valu.abs) >> 2 == 0 && valu.opsel == 0, "its modifiers need the VOP3 form");
        self.put(Field::Clamp, valu.clamp);
        self.put(Field::Omod, valu.omod);
    }

    /// Writes source 0 or, in its place, the code of an extension word; then begins that word.
    fn first_source(&mut self, extension: Extension) {
        let (code, layout) = match extension {
            Extension::None => return self.any(Field::Src0, self.src(0)),
            Extension::Dpp16(_) => (SRC_DPP16, &layout::DPP16),
            Extension::Dpp8 { fetch_inactive: false, .. } => (SRC_DPP8, &layout::DPP8),
            Extension::Dpp8 { .. } => (SRC_DPP8_FETCH_INACTIVE, &layout::DPP8),
            Extension::Sdwa(_) if self.layout.format == Some(Format::Vopc) => (SRC_SDWA, &layout::SDWA_COMPARE),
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
        self.vgpr(Field::Src0, self.src(0));
    }

    fn sdwa(&mut self, sdwa: crate::Sdwa) {
        let code = self.code_of(self.src(0));
        self.put(Field::Src0, code & 255);
        let fields = [(Field::Sel0, Field::Sext0, Field::Scalar0), (Field::Sel1, Field::Sext1, Field::Scalar1)];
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
        } else if self.def(0).reg() != Some(Reg::VCC) && !self.instruction.writes_only_exec(self.level) {
            self.put(Field::HasSdst, true);
            self.any(Field::Sdst, self.def(0));
        }
    }

    fn long_vector(&mut self, format: Format) {
        let (opcode, valu): (_, Valu) = (self.instruction.opcode, fields!(self, Valu));
        match self.instruction.writes_only_exec(self.level) {
            true => self.put(Field::Vdst, Reg::EXEC.0),
            false => self.vector_result(),
        }
        self.any(Field::Sdst, self.def(1));
        self.any(Field::Src1, self.src(1));
        if !opcode.has(Flags::TIED) {
            self.any(Field::Src2, self.src(2));
        }
        self.put(Field::Neg, valu.neg);
        self.require(valu.opsel == 0 || opcode.takes_opsel_field(self.level), "it takes no op_sel");
        self.put(Field::Opsel, valu.opsel);
        self.put(Field::Clamp, valu.clamp);
        self.put(Field::Omod, valu.omod);
        match format {
            Format::Vop3p => {
                let has_third = opcode.info().srcs.len() == 3;
                self.put(Field::OpselHi, valu.opsel_hi & 3);
                self.put(Field::OpselHi2, valu.opsel_hi & 4 != 0 || !has_third);
                let (in_field, unusable) =
                    if opcode.has(Flags::MIX) { (valu.abs, valu.neg_hi) } else { (valu.neg_hi, valu.abs) };
                self.put(Field::NegHi, in_field);
                self.put(Field::Abs, unusable);
            }
            Format::Vinterp => {
                self.put(Field::Wait, valu.wait_exp);
                self.put(Field::Abs, valu.abs);
            }
            _ => self.put(Field::Abs, valu.abs),
        }
        self.first_source(valu.extension);
    }

    fn interpolation(&mut self, format: Format) {
        let interp: crate::Interp = fields!(self, Interp);
        self.vgpr(Field::Vdst, self.def(0));
        self.put(Field::Attribute, interp.attribute);
        self.put(Field::Channel, interp.channel);
        match self.src(0) {
            _ if format == Format::Ldsdir => self.put(Field::Wait, interp.wait_vdst),
            Operand::Off => self.put(Field::Src0, interp.parameter),
            weight => self.vgpr(Field::Src0, weight),
        }
    }

    fn smem(&mut self) {
        let smem: crate::Smem = fields!(self, Smem);
        if self.def(0) == Operand::Off || self.src(0) == Operand::Off {
            return self.any(Field::Data, self.def(0));
        }
        self.any(Field::Data, self.def(0));
        self.sgprs(Field::Base, self.src(0), 2);
        self.cache(smem.cache);
        let offset = smem.offset.wrapping_add(self.src(1).value(crate::Type::B32).unwrap_or(0) as i32);
        let register = self.src(1).reg().map(|reg| Operand::Reg(reg, 1));
        let may_be_negative = self.level >= GfxLevel::Gfx9 && self.instruction.opcode.info().srcs[0].bits() == 64;
        self.require(offset >= 0 || may_be_negative, "the offset is negative");
        match register {
            _ if self.level.is_rdna() => self.any(Field::Soffset, register.unwrap_or(Operand::Reg(Reg::NULL, 1))),
            Some(register) if offset == 0 => return self.any(Field::Offset, register),
            _ => {
                self.put(Field::HasImm, true);
                self.put(Field::HasSoffset, register.is_some());
                self.any(Field::Soffset, register.unwrap_or_default());
            }
        }
        self.put_signed(Field::Offset, offset);
    }

    fn lds(&mut self) {
        let ds: crate::Ds = fields!(self, Ds);
        if self.instruction.opcode.has(Flags::PAIR) {
            self.put(Field::Offset, ds.offset0);
            self.put(Field::Offset1, ds.offset1);
        } else {
            self.require(ds.offset1 == 0, "it has only one offset");
            self.put(Field::Offset, ds.offset0 & 255);
            self.put(Field::Offset1, ds.offset0 >> 8);
        }
        self.put(Field::Gds, ds.gds);
        self.vgpr(Field::Vdst, self.def(0));
        for (index, field) in [Field::Addr, Field::Data, Field::Data1].into_iter().enumerate() {
            self.vgpr(field, self.src(index));
        }
    }

    fn buffer(&mut self) {
        let buffer: crate::Buffer = fields!(self, Buffer);
        if self.instruction.opcode.info().srcs.is_empty() {
            return;
        }
        let addresses = usize::from(buffer.offen) + usize::from(buffer.idxen);
        self.require(self.src(1).range().len() == addresses, "its address does not match offen and idxen");
        self.sgprs(Field::Resource, self.src(0), 4);
        self.vgpr(Field::Addr, self.src(1));
        self.any(Field::Soffset, if self.src(2) == Operand::Off { Operand::ZERO } else { self.src(2) });
        self.shared_data(self.src(3));
        self.put(Field::Offset, buffer.offset);
        self.put(Field::Offen, buffer.offen);
        self.put(Field::Idxen, buffer.idxen);
        self.put(Field::Tfe, buffer.tfe);
        self.put(Field::DataFormat, buffer.format);
        self.cache(buffer.cache);
    }

    fn image(&mut self) {
        let image: crate::Image = fields!(self, Image);
        self.sgprs(Field::Resource, self.src(0), 4);
        self.sgprs(Field::Sampler, self.src(1), 4);
        self.shared_data(self.src(2));
        self.put(Field::Dmask, image.dmask);
        match self.level.is_rdna() {
            true => self.put(Field::Dim, image.dim as u8),
            false => self.put(Field::Layered, image.dim.is_layered()),
        }
        self.put(Field::Unorm, image.unorm);
        self.put(Field::Tfe, image.tfe);
        self.put(Field::Lwe, image.lwe);
        self.put(Field::A16, image.a16);
        self.put(Field::D16, image.d16);
        self.cache(image.cache);
        self.image_addresses(self.instruction.srcs.get(3..).unwrap_or_default());
    }

    /// Addresses that are not one range take extra words, a byte each.
    fn image_addresses(&mut self, addresses: &[Operand]) {
        self.vgpr(Field::Addr, self.src(3));
        self.require(addresses.iter().all(|address| address.is_vgpr()), "an address must be a VGPR");
        if addresses.is_sorted_by(|first, next| first.range().end == next.range().start) {
            return;
        }
        let mut registers: Vec<usize> = addresses.iter().flat_map(|address| address.range()).collect();
        let limit = usize::from(self.level.chip().max_image_addresses);
        if self.level >= GfxLevel::Gfx11 && registers.iter().skip(limit - 1).is_sorted_by(|a, b| **a + 1 == **b) {
            registers.truncate(limit);
        }
        self.require(registers.len() <= limit, "it has too many separate addresses");
        self.put(Field::Nsa, (registers.len() - 1).div_ceil(4) as u32);
        let word = |four: &[usize]| four.iter().rev().fold(0, |word, register| word << 8 | *register as u32 & 255);
        self.code.extend(registers[1..].chunks(4).map(word));
    }

    fn flat(&mut self, format: Format) {
        let flat: crate::Flat = fields!(self, Flat);
        let (vector, scalar) = (self.src(0), self.src(1));
        self.put(Field::Segment, u8::from(format == Format::Scratch) | u8::from(format == Format::Global) << 1);
        self.put_signed(Field::Offset, flat.offset.into());
        self.cache(flat.cache);
        self.vgpr(Field::Vdst, self.def(0));
        self.vgpr(Field::Addr, vector);
        self.vgpr(Field::Data, self.src(2));
        if format == Format::Scratch && self.level >= GfxLevel::Gfx11 {
            self.put(Field::HasAddr, vector != Operand::Off);
        } else if format == Format::Scratch {
            self.require(vector == Operand::Off || scalar == Operand::Off, "it has two addresses");
            self.require(vector != scalar || self.level.is_rdna(), "it has no address");
        }
        match self.level {
            _ if scalar != Operand::Off => self.any(Field::Saddr, scalar),
            GfxLevel::Gfx8 | GfxLevel::Gfx9 if format == Format::Flat => {}
            GfxLevel::Gfx8 | GfxLevel::Gfx9 => self.put(Field::Saddr, NO_SCALAR_ADDRESS),
            GfxLevel::Gfx10_3 if vector == Operand::Off => self.put(Field::Saddr, NO_SCALAR_ADDRESS),
            _ => self.any(Field::Saddr, Operand::Reg(Reg::NULL, 1)),
        }
    }

    fn export(&mut self) {
        let export: crate::Export = fields!(self, Export);
        self.put(Field::Target, export.target);
        self.put(Field::Enabled, export.enabled);
        self.put(Field::Compressed, export.compressed);
        self.put(Field::Done, export.done);
        self.put(Field::ValidMask, export.valid_mask);
        for (index, field) in [Field::Src0, Field::Src1, Field::Src2, Field::Src3].into_iter().enumerate() {
            if export.uses_source(index) {
                self.require(self.src(index) != Operand::Off, "an enabled channel has no source");
                self.vgpr(field, self.src(index));
            }
        }
    }
}
