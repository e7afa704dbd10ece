//! Questions about an image: its size, its levels and its samples.

use aco::{Opcode, Operand};
use gcn_isa::Image;
use gcn_isa::descriptor::{Bits, buffer, image};
use nir::AluOp;

use super::images::{Channels, View, image_instruction};
use super::{Selected, Selector, one};

impl Selector<'_> {
    pub(super) fn descriptor_field(&mut self, descriptor: Operand, bits: Bits) -> Operand {
        let word = self.e.extract(descriptor, bits.dword.into(), 1);
        self.e.field(word, bits.first.into(), bits.width.into())
    }

    /// Some of a level's width, height, depth or layers, and the number of levels.
    pub(super) fn resource_info(&mut self, view: View, level: Operand, mask: u8) -> Selected {
        let fields = Image { dmask: mask, dim: self.hardware_dim(view), ..Image::default() };
        let resources = [self.view_descriptor(view)?, Operand::OFF, Operand::OFF];
        let instr = image_instruction(Opcode::image_get_resinfo, resources, &[level], fields);
        Ok(self.receive_texel(instr, Channels::only(mask)))
    }

    pub(super) fn image_size(&mut self, view: View, level: Operand, read: u16) -> Selected {
        if view.dim == nir::Dim::Buffer {
            return self.texel_buffer_size(view).map(one);
        }
        // A 1D array that is stored as 2D has a height between its width and its layers.
        let has_row = view.dim == nir::Dim::D1 && self.e.chip().stores_1d_as_2d;
        let read = (read as u8).max(1);
        let mask = if has_row { read & 0b01 | (read & 0b10) << 1 } else { read };
        let mut size = self.resource_info(view, level, mask)?;
        if has_row {
            size.remove(1);
        }
        // The hardware counts faces, where the shader asks for cubes.
        if view.dim == nir::Dim::Cube && !size[2].is_undefined() {
            size[2] = self.e.divide(size[2], 6);
        }
        Ok(size)
    }

    fn texel_buffer_size(&mut self, view: View) -> Selected<Operand> {
        let descriptor = self.view_descriptor(view)?;
        let records = self.descriptor_field(descriptor, buffer::NUM_RECORDS);
        if !self.e.chip().buffer_records_are_bytes {
            return Ok(records);
        }
        // GFX8 counts bytes. A texel's size is a power of two, or three times one.
        let stride = self.descriptor_field(descriptor, buffer::STRIDE);
        let twos = self.e.alu(AluOp::FindLsb, &[stride]);
        let [count, odd_factor] =
            [records, stride].map(|value| self.e.alu(AluOp::Ushr, &[value, twos]));
        let third = self.e.divide(count, 3);
        let has_three = self.e.alu(AluOp::Ieq, &[odd_factor, 3.into()]);
        Ok(self.e.select(has_three, third, count))
    }

    pub(super) fn sample_count(&mut self, view: View) -> Selected {
        let descriptor = self.view_descriptor(view)?;
        let logarithm = self.descriptor_field(descriptor, image::last_level(self.e.chip()));
        Ok(one(self.e.alu(AluOp::Ishl, &[1.into(), logarithm])))
    }
}
