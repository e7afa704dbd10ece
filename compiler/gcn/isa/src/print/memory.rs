//! Memory instructions and exports.

use core_listing::TokenKind;

use super::Printer;
use crate::descriptor::BufferFormat;
use crate::names::{self, DIMS};
use crate::{Buffer, Ds, Export, Flags, Flat, Format, Image, Opcode, Operand, Smem, Type};

impl Printer<'_> {
    pub(super) fn smem(&mut self, smem: Smem) {
        let instruction = self.instruction;
        if instruction.opcode.info().srcs.is_empty() {
            return self.plain_operands();
        }
        self.operand(instruction.def(0));
        self.operand(instruction.src(0));
        let offset = smem.offset_in(instruction);
        let text = format!("{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs());
        if instruction.src(1).reg().is_none() {
            self.next().token(TokenKind::Constant, text);
        } else {
            self.operand(instruction.src(1));
            self.flag(offset != 0, &format!("offset:{text}"));
        }
        self.cache(smem.cache);
    }

    pub(super) fn lds(&mut self, ds: Ds) {
        self.plain_operands();
        let is_pair = self.instruction.opcode.has(Flags::PAIR);
        self.number(if is_pair { "offset0" } else { "offset" }, ds.offset0);
        self.number("offset1", ds.offset1);
        self.flag(ds.gds, "gds");
    }

    /// The one operand that is both the stored data and the result.
    fn data_or_result(&mut self, data: Operand) {
        self.reads_results = data != Operand::Off;
        self.operand(if data == Operand::Off { self.instruction.def(0) } else { data });
    }

    pub(super) fn buffer(&mut self, buffer: Buffer) {
        let instruction = self.instruction;
        if instruction.opcode.info().srcs.is_empty() {
            return;
        }
        self.data_or_result(instruction.src(3));
        // Assembly has the vector address before the descriptor.
        for index in [1, 0, 2] {
            self.operand(instruction.src(index));
        }
        if instruction.opcode.info().format == Format::Mtbuf {
            match BufferFormat::from_code(buffer.format, self.chip) {
                Some(format) => {
                    self.modifier(format_args!("format:[{}]", format.assembly_name(self.chip)))
                }
                None => self.modifier(format_args!("format:{}", buffer.format)),
            }
        }
        self.flag(buffer.idxen, "idxen");
        self.flag(buffer.offen, "offen");
        self.number("offset", buffer.offset as i32);
        self.cache(buffer.cache);
        self.flag(buffer.tfe, "tfe");
    }

    pub(super) fn image(&mut self, image: Image) {
        let instruction = self.instruction;
        let has_dim = self.chip.image_instructions_have_dim;
        self.data_or_result(instruction.src(2));
        match instruction.srcs.get(3..).unwrap_or_default() {
            &[address] => self.operand(address),
            addresses => {
                self.next().plain("[");
                for (index, &address) in addresses.iter().enumerate() {
                    self.line.plain(if index == 0 { "" } else { ", " });
                    self.value(address, Type::B32);
                }
                self.line.plain("]");
            }
        }
        self.operand(instruction.src(0));
        if instruction.src(1) != Operand::Off {
            self.operand(instruction.src(1));
        }
        if instruction.opcode == Opcode::image_bvh64_intersect_ray {
            return self.flag(image.a16, "a16");
        }
        self.modifier(format_args!("dmask:{:#x}", image.dmask));
        if has_dim {
            self.modifier(format_args!("dim:SQ_RSRC_IMG_{}", DIMS[image.dim as usize]));
        }
        self.flag(image.unorm, "unorm");
        self.cache(image.cache);
        self.flag(image.a16, "a16");
        self.flag(image.tfe, "tfe");
        self.flag(image.lwe, "lwe");
        self.flag(!has_dim && image.dim.is_layered(), "da");
        self.flag(image.d16, "d16");
    }

    pub(super) fn flat(&mut self, flat: Flat) {
        let instruction = self.instruction;
        if instruction.opcode.info().srcs.is_empty() {
            return self.cache(flat.cache);
        }
        if let Some(&result) = instruction.defs.first() {
            self.operand(result);
        }
        self.operand(instruction.src(0));
        if instruction.opcode.info().srcs.len() == 3 {
            self.operand(instruction.src(2));
        }
        if instruction.opcode.info().format != Format::Flat {
            self.operand(instruction.src(1));
        }
        self.number("offset", flat.offset);
        self.cache(flat.cache);
    }

    pub(super) fn export(&mut self, export: Export) {
        let name = names::export_target(export.target)
            .unwrap_or_else(|| format!("invalid_target_{}", export.target));
        self.line.plain(" ").token(TokenKind::Name, name);
        for channel in 0..4 {
            let source =
                self.instruction.src(if export.compressed { channel / 2 } else { channel });
            self.operand(if export.enabled >> channel & 1 != 0 { source } else { Operand::Off });
        }
        self.flag(export.done, "done");
        self.flag(export.compressed, "compr");
        self.flag(export.valid_mask, "vm");
        self.flag(export.by_row, "row_en");
    }
}
