//! Memory instructions and exports.

use core_listing::TokenKind;

use super::Printer;
use crate::descriptor::BufferFormat;
use crate::immediate::export_target as target;
use crate::{Buffer, Ds, Export, Flags, Flat, Format, Image, Opcode, Operand, Smem, Type};

impl Printer<'_> {
    pub(super) fn smem(&mut self, smem: Smem) {
        let instruction = self.instruction;
        if instruction.opcode.info().srcs.is_empty() {
            return self.plain_operands();
        }
        self.operand(instruction.def(0));
        self.operand(instruction.src(0));
        let offset =
            smem.offset.wrapping_add(instruction.src(1).value(Type::B32).unwrap_or(0) as i32);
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
        self.number(
            if self.instruction.opcode.has(Flags::PAIR) { "offset0" } else { "offset" },
            ds.offset0,
        );
        self.number("offset1", ds.offset1);
        self.flag(ds.gds, "gds");
    }

    /// The one operand that is both the stored data and the result.
    fn data_or_result(&mut self, data: Operand) {
        self.operand(if data == Operand::Off { self.instruction.def(0) } else { data });
    }

    pub(super) fn buffer(&mut self, buffer: Buffer) {
        let instruction = self.instruction;
        if instruction.opcode.info().srcs.is_empty() {
            return;
        }
        self.data_or_result(instruction.src(3));
        [1, 0, 2].into_iter().for_each(|index| self.operand(instruction.src(index)));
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
        self.number("offset", buffer.offset);
        self.cache(buffer.cache);
        self.flag(buffer.tfe, "tfe");
    }

    pub(super) fn image(&mut self, image: Image) {
        const DIMS: [&str; 8] =
            ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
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
        instruction.defs.iter().take(1).for_each(|&result| self.operand(result));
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
        let name = match export.target {
            index @ ..target::MRTZ => format!("mrt{index}"),
            target::MRTZ => "mrtz".to_owned(),
            target::NULL => "null".to_owned(),
            index @ target::POS0..=16 => format!("pos{}", index - target::POS0),
            target::PRIM => "prim".to_owned(),
            index @ (21 | 22) => format!("dual_src_blend{}", index - target::DUAL_SRC_BLEND0),
            index @ target::PARAM0.. => format!("param{}", index - target::PARAM0),
            index => format!("invalid_target_{index}"),
        };
        self.line.plain(" ").token(TokenKind::Name, name);
        for channel in 0..4 {
            let source =
                self.instruction.src(if export.compressed { channel / 2 } else { channel });
            self.operand(if export.enabled >> channel & 1 != 0 { source } else { Operand::Off });
        }
        self.flag(export.done, "done");
        self.flag(export.compressed, "compr");
        self.flag(export.valid_mask, "vm");
    }
}
