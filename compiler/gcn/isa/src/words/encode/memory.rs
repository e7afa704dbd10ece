//! The fields of loads, stores, image instructions and exports.

use super::*;
use crate::descriptor::bvh;

impl Writer<'_> {
    pub(super) fn smem(&mut self) {
        let smem: crate::Smem = fields!(self, Smem);
        self.any(Field::Data, self.def(0));
        if self.def(0) == Operand::Off || self.src(0) == Operand::Off {
            return;
        }
        self.sgprs(Field::Base, self.src(0), 2);
        self.cache(smem.cache);
        let offset = smem.offset_in(self.instruction);
        let register = self.src(1).reg().map(|reg| Operand::Reg(reg, 1));
        // Only from an address, and never into a buffer.
        let may_be_negative =
            self.chip.smem_offset_is_signed && self.instruction.opcode.info().srcs[0].bits() == 64;
        self.require(offset >= 0 || may_be_negative, "the offset is negative");
        match register {
            _ if !self.chip.smem_flags_its_offsets => {
                self.any(Field::Soffset, register.unwrap_or(Operand::Reg(Reg::NULL, 1)))
            }
            // Without `HasImm`, the constant's field names an SGPR.
            Some(register) if offset == 0 => return self.any(Field::Offset, register),
            _ => {
                self.put(Field::HasImm, true);
                self.put(Field::HasSoffset, register.is_some());
                self.any(Field::Soffset, register.unwrap_or_default());
            }
        }
        self.put_signed(Field::Offset, offset);
    }

    pub(super) fn lds(&mut self) {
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
        let source_fields = crate::words::lds_source_fields(self.instruction.opcode);
        for (index, field) in source_fields.into_iter().enumerate() {
            self.vgpr(field, self.src(index));
        }
    }

    pub(super) fn buffer(&mut self, format: Format) {
        let buffer: crate::Buffer = fields!(self, Buffer);
        if self.instruction.opcode.info().srcs.is_empty() {
            return;
        }
        let addresses = usize::from(buffer.offen) + usize::from(buffer.idxen);
        let address_fits = self.src(1).range().len() == addresses;
        self.require(address_fits, "its address does not match offen and idxen");
        self.sgprs(Field::Resource, self.src(0), 4);
        self.vgpr(Field::Addr, self.src(1));
        let scalar_offset = match self.src(2) {
            Operand::Off | Operand::ZERO if self.chip.buffer_soffset_takes_constants => {
                Operand::ZERO
            }
            Operand::Off | Operand::ZERO => Operand::Reg(Reg::NULL, 1),
            other => other,
        };
        self.any(Field::Soffset, scalar_offset);
        self.shared_data(self.src(3));
        self.put(Field::Offset, buffer.offset);
        self.put(Field::Offen, buffer.offen);
        self.put(Field::Idxen, buffer.idxen);
        self.put(Field::Tfe, buffer.tfe);
        let shares_layout = self.layout.place(Field::Typed, self.chip).is_some();
        self.put(Field::Typed, shares_layout && format == Format::Mtbuf);
        // LLVM gives an untyped access the format 1.
        let is_untyped = shares_layout && format == Format::Mubuf;
        self.put(Field::DataFormat, if is_untyped { 1 } else { buffer.format });
        self.cache(buffer.cache);
    }

    pub(super) fn image(&mut self) {
        let image: crate::Image = fields!(self, Image);
        // A ray test's descriptor has 128 bits, where an image's has 256.
        self.put(Field::R128, self.is_ray_test());
        self.sgprs(Field::Resource, self.src(0), 4);
        self.sgprs(Field::Sampler, self.src(1), 4);
        self.shared_data(self.src(2));
        self.put(Field::Dmask, image.dmask);
        if self.chip.image_instructions_have_dim {
            self.put(Field::Dim, image.dim as u8);
        } else {
            self.put(Field::Layered, image.dim.is_layered());
        }
        // A layout without the bit is for instructions whose coordinates always count texels.
        self.put(Field::Unorm, image.unorm && self.layout.place(Field::Unorm, self.chip).is_some());
        self.put(Field::Tfe, image.tfe);
        self.put(Field::Lwe, image.lwe);
        self.put(Field::A16, image.a16);
        self.put(Field::D16, image.d16);
        self.cache(image.cache);
        self.image_addresses(self.instruction.srcs.get(3..).unwrap_or_default());
    }

    fn is_ray_test(&self) -> bool {
        self.instruction.opcode == Opcode::image_bvh64_intersect_ray
    }

    /// Before RDNA 4, addresses that are not one range take extra words, a byte each.
    fn image_addresses(&mut self, addresses: &[Operand]) {
        self.vgpr(Field::Addr, self.src(3));
        let are_vgprs = addresses.iter().all(|address| address.is_vgpr());
        self.require(are_vgprs, "an address must be a VGPR");
        let fields = self.layout.address_fields(self.chip);
        let is_one_range =
            addresses.windows(2).all(|pair| pair[0].range().end == pair[1].range().start);
        let stays_a_list = self.keeps_lists && addresses.len() > 1;
        if is_one_range && !stays_a_list && fields.is_empty() {
            return;
        }
        let registers = self.named_addresses(addresses);
        if !fields.is_empty() {
            for (&field, register) in fields.iter().zip(registers) {
                self.put(field, register as u8);
            }
            return;
        }
        self.put(Field::Nsa, (registers.len() - 1).div_ceil(4) as u32);
        for four in registers[1..].chunks(4) {
            let bytes = std::array::from_fn(|index| four.get(index).map_or(0, |&vgpr| vgpr as u8));
            self.code.push(u32::from_le_bytes(bytes));
        }
    }

    /// The registers that the words name, of an address that is not one range.
    fn named_addresses(&mut self, addresses: &[Operand]) -> Vec<usize> {
        if self.is_ray_test() && !bvh::names_dwords_apart(self.chip) {
            let sizes = addresses.iter().map(|part| part.range().len() as u8);
            self.require(sizes.eq(bvh::ADDRESS_PARTS), "its address must be in five parts");
            return addresses.iter().map(|part| part.range().start).collect();
        }
        let mut registers: Vec<usize> =
            addresses.iter().flat_map(|address| address.range()).collect();
        let limit = usize::from(self.chip.max_image_addresses);
        // Where the last part may be a range, only its first register is named.
        let last_part = registers.get(limit - 1..).unwrap_or_default();
        let is_range = last_part.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        if self.chip.last_image_address_is_range && is_range {
            registers.truncate(limit);
        }
        self.require(registers.len() <= limit, "it has too many separate addresses");
        registers
    }

    pub(super) fn flat(&mut self, format: Format) {
        let flat: crate::Flat = fields!(self, Flat);
        let vector = self.src(0);
        let scalar = self.src(1);
        let segment = match format {
            Format::Scratch => SEGMENT_SCRATCH,
            Format::Global => SEGMENT_GLOBAL,
            _ => SEGMENT_FLAT,
        };
        self.put(Field::Segment, segment);
        self.put_signed(Field::Offset, flat.offset);
        self.cache(flat.cache);
        self.vgpr(Field::Vdst, self.def(0));
        self.vgpr(Field::Addr, vector);
        self.vgpr(Field::Data, self.src(2));
        if format == Format::Scratch && self.chip.scratch_takes_two_addresses {
            self.put(Field::HasAddr, vector != Operand::Off);
        } else if format == Format::Scratch {
            self.require(vector == Operand::Off || scalar == Operand::Off, "it has two addresses");
            let has_address = vector != scalar;
            self.require(has_address || self.chip.has_addressless_scratch, "it has no address");
        }
        // Each generation has its own way to say that there is no scalar address.
        match self.chip.generation {
            _ if scalar != Operand::Off => self.any(Field::Saddr, scalar),
            Generation::Gfx8 | Generation::Gfx9 if format == Format::Flat => {}
            Generation::Gfx8 | Generation::Gfx9 => self.put(Field::Saddr, NO_SCALAR_ADDRESS),
            Generation::Gfx10_3 if vector == Operand::Off => {
                self.put(Field::Saddr, NO_SCALAR_ADDRESS)
            }
            Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx12 => {
                self.any(Field::Saddr, Operand::Reg(Reg::NULL, 1))
            }
        }
    }

    pub(super) fn export(&mut self) {
        let export: crate::Export = fields!(self, Export);
        self.put(Field::Target, export.target);
        self.put(Field::Enabled, export.enabled);
        self.put(Field::Compressed, export.compressed);
        self.put(Field::Done, export.done);
        self.put(Field::ValidMask, export.valid_mask);
        self.put(Field::Row, export.by_row);
        let sources = [Field::Src0, Field::Src1, Field::Src2, Field::Src3];
        for (index, field) in sources.into_iter().enumerate() {
            if export.uses_source(index) {
                self.require(self.src(index) != Operand::Off, "an enabled channel has no source");
                self.vgpr(field, self.src(index));
            }
        }
    }
}
