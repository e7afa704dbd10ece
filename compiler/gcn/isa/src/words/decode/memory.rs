//! The operands of loads, stores, image instructions and exports.

use super::*;
use crate::{AtomicOp, Buffer, Dim, Ds, Export, Flags, Flat, Image, Smem};

impl Reader<'_> {
    pub(super) fn smem(&self) -> Instruction {
        let info = self.opcode.info();
        let (register, offset) = if !self.chip.smem_flags_its_offsets {
            (Some(self.get(Field::Soffset)), self.signed(Field::Offset))
        } else if self.flag(Field::HasImm) {
            let register = self.flag(Field::HasSoffset).then(|| self.get(Field::Soffset));
            (register, self.signed(Field::Offset))
        } else {
            // The constant's field names an SGPR instead.
            (Some(self.get(Field::Offset) & 127), 0)
        };
        let register = register
            .map(|code| self.operand(code, Type::B32))
            .filter(|it| it.reg() != Some(Reg::NULL));
        // The base is counted in pairs of SGPRs.
        let [base] = self.typed(info.srcs, [2 * self.get(Field::Base)]);
        let fields = Fields::Smem(Smem { offset, cache: self.cache() });
        let defs = self.typed(info.defs, [self.get(Field::Data)]);
        self.build(&defs, &[base, register.unwrap_or_default()], fields)
    }

    pub(super) fn lds(&self) -> Instruction {
        // The two bytes are two offsets, or the halves of one.
        let low = self.get(Field::Offset) as u16;
        let high = self.get(Field::Offset1) as u8;
        let (offset0, offset1) = if self.opcode.has(Flags::PAIR) {
            (low, high)
        } else {
            (low | u16::from(high) << 8, 0)
        };
        let fields = crate::words::lds_source_fields(self.opcode);
        self.build(
            &[self.vgprs(Field::Vdst, self.def_dwords())],
            &[0, 1, 2].map(|index| self.vgprs(fields[index], self.src_dwords(index))),
            Fields::Ds(Ds { offset0, offset1, gds: self.flag(Field::Gds) }),
        )
    }

    /// A descriptor's SGPRs, which its field counts in fours.
    fn descriptor(&self, field: Field, dwords: u8) -> Operand {
        Operand::sgprs(4 * self.get(field) as u16, dwords)
    }

    pub(super) fn buffer(&self) -> Instruction {
        let buffer = Buffer {
            offset: self.get(Field::Offset),
            offen: self.flag(Field::Offen),
            idxen: self.flag(Field::Idxen),
            cache: self.cache(),
            tfe: self.flag(Field::Tfe),
            format: if self.format == Format::Mtbuf {
                self.get(Field::DataFormat) as u8
            } else {
                0
            },
        };
        let srcs = [
            self.descriptor(Field::Resource, 4),
            self.vgprs(Field::Addr, u8::from(buffer.offen) + u8::from(buffer.idxen)),
            self.operand(self.get(Field::Soffset), Type::B32),
            self.vgprs(Field::Data, self.src_dwords(3)),
        ];
        let result = self.vgprs(Field::Data, self.def_dwords() + u8::from(buffer.tfe));
        self.build(&[result], &srcs, Fields::Buffer(buffer))
    }

    fn image_fields(&self) -> Image {
        let dim = if self.chip.image_instructions_have_dim {
            Dim::ALL[self.get(Field::Dim) as usize]
        } else if self.flag(Field::Layered) {
            Dim::D2Array
        } else {
            Dim::D2
        };
        Image {
            dmask: self.get(Field::Dmask) as u8,
            dim,
            unorm: self.flag(Field::Unorm),
            cache: self.cache(),
            tfe: self.flag(Field::Tfe),
            lwe: self.flag(Field::Lwe),
            a16: self.flag(Field::A16),
            d16: self.flag(Field::D16),
        }
    }

    pub(super) fn image(&self) -> Instruction {
        let image = self.image_fields();
        if self.opcode == Opcode::image_bvh64_intersect_ray {
            return self.ray_test(image);
        }
        let data = self.vgprs(Field::Data, image.data_dwords(self.opcode, self.chip));
        let action = self.opcode.info().action;
        let (result, stored) = match action {
            Action::Store(_) => (Operand::Off, data),
            Action::Atomic(_) if !image.cache.glc => (Operand::Off, data),
            // Its data is the new value and the expected one, and only the old value comes back.
            Action::Atomic(AtomicOp::CompareSwap) => {
                (self.vgprs(Field::Data, data.range().len() as u8 / 2), data)
            }
            Action::Atomic(_) => (data, data),
            _ => (data, Operand::Off),
        };
        let sampler =
            if self.opcode.samples() { self.descriptor(Field::Sampler, 4) } else { Operand::Off };
        let mut srcs = vec![self.descriptor(Field::Resource, 8), sampler, stored];
        srcs.extend(self.image_addresses(image));
        let defs = if result == Operand::Off { &[][..] } else { &[result] };
        Instruction::new(self.opcode, defs, &srcs, Fields::Image(image))
    }

    /// Part `index` of an address that is not one range. Before RDNA 4, those after the first have
    /// a byte each, from the third word on.
    fn address_part(&self, index: u8, dwords: u8) -> Operand {
        if let Some(&field) = self.layout.address_fields(self.chip).get(usize::from(index)) {
            return self.vgprs(field, dwords);
        }
        if index == 0 {
            return self.vgprs(Field::Addr, dwords);
        }
        Operand::vgprs(layout::extract(self.words, 64 + 8 * (index - 1), 8) as u16, dwords)
    }

    /// How many parts of an address the words have room for.
    fn room_for_addresses(&self) -> u8 {
        let extra_words = self.get(Field::Nsa) as u8;
        self.trailing_words.set(extra_words.into());
        self.layout.address_fields(self.chip).len().max(1) as u8 + 4 * extra_words
    }

    /// Its address is a node's, the ray's length, and the ray's origin, direction and inverse
    /// direction.
    fn ray_test(&self, image: Image) -> Instruction {
        let parts: &[u8] =
            if image.a16 { &[2, 1, 3, 3] } else { &crate::descriptor::bvh::ADDRESS_PARTS };
        let dwords: u8 = parts.iter().sum();
        let sizes = match self.room_for_addresses() {
            1 => vec![dwords],
            _ if self.chip.max_image_addresses < dwords => parts.to_vec(),
            _ => vec![1; dwords.into()],
        };
        let mut srcs = vec![self.descriptor(Field::Resource, 4), Operand::Off, Operand::Off];
        for (size, index) in sizes.into_iter().zip(0..) {
            srcs.push(self.address_part(index, size));
        }
        Instruction::new(self.opcode, &[self.vgprs(Field::Data, 4)], &srcs, Fields::Image(image))
    }

    fn image_addresses(&self, image: Image) -> Vec<Operand> {
        // GCN's words don't say how many coordinates there are, so take the fewest possible.
        let fewest = if image.dim.is_layered() { Dim::D1Array } else { Dim::D1 };
        let dim = if self.chip.image_instructions_have_dim { image.dim } else { fewest };
        let dwords = Image { dim, ..image }.address_dwords(self.opcode);
        // Each part is one register, except that the last takes all that are left.
        let parts = dwords.min(self.room_for_addresses());
        let size = |index| if index + 1 == parts { dwords - index } else { 1 };
        (0..parts).map(|index| self.address_part(index, size(index))).collect()
    }

    pub(super) fn flat(&self) -> Instruction {
        let code = self.get(Field::Saddr);
        let is_null =
            self.chip.has_null_register && renumber(code, self.chip) == Reg::NULL.0.into();
        let has_scalar = self.format != Format::Flat && code != NO_SCALAR_ADDRESS && !is_null;
        let vector_dwords = if self.format == Format::Scratch {
            match self.chip.generation {
                Generation::Gfx8 | Generation::Gfx9 => u8::from(!has_scalar),
                Generation::Gfx10_3 => u8::from(is_null),
                Generation::Gfx11 | Generation::Gfx12 => u8::from(self.flag(Field::HasAddr)),
            }
        } else {
            // A 32-bit offset from a scalar base, or else the whole address.
            if has_scalar { 1 } else { 2 }
        };
        let scalar_type = if self.format == Format::Scratch { Type::B32 } else { Type::B64 };
        let srcs = [
            self.vgprs(Field::Addr, vector_dwords),
            if has_scalar { self.operand(code, scalar_type) } else { Operand::Off },
            self.vgprs(Field::Data, self.src_dwords(2)),
        ];
        let flat = Flat { offset: self.signed(Field::Offset), cache: self.cache() };
        self.build(&[self.vgprs(Field::Vdst, self.def_dwords())], &srcs, Fields::Flat(flat))
    }

    pub(super) fn export(&self) -> Instruction {
        let export = Export {
            target: self.get(Field::Target) as u8,
            enabled: self.get(Field::Enabled) as u8,
            compressed: self.flag(Field::Compressed),
            done: self.flag(Field::Done),
            valid_mask: self.flag(Field::ValidMask),
            by_row: self.flag(Field::Row),
        };
        let fields = [Field::Src0, Field::Src1, Field::Src2, Field::Src3];
        let srcs: [_; 4] = std::array::from_fn(|index| {
            self.vgprs(fields[index], export.uses_source(index).into())
        });
        self.build(&[], &srcs, Fields::Export(export))
    }
}
