//! Makes up for a fault of GFX8: a gather from an integer texture looks half a texel too far along
//! both axes.
//!
//! The cure is to step back half a texel first. On a cube that step can leave the face, so there
//! the descriptor is changed to read the texels as *scaled* floats, which are gathered rightly, and
//! the results are converted back. Floats hold only small integers exactly, so as in RADV that is
//! done for cubes of four 8-bit channels alone.

use aco::Operand;
use gcn_isa::descriptor::{image, sampler};
use nir::{AluOp, BaseType, Dim};

use super::images::View;
use super::{Selected, Selector};
use crate::emit::Dwords;

/// A gather's descriptor and address, as the workaround leaves them.
pub struct IntegerGather {
    pub image: Operand,
    /// True if the descriptor now gives floats.
    is_scaled: Option<Operand>,
    is_signed: bool,
}

impl Selector<'_> {
    /// `place` is the address's first two coordinates.
    pub(super) fn prepare_integer_gather(
        &mut self,
        view: View,
        [image, sampler]: [Operand; 2],
        texel_type: BaseType,
        place: &mut [Operand],
    ) -> Selected<IntegerGather> {
        let is_signed = texel_type == BaseType::Int;
        let mut gather = IntegerGather { image, is_scaled: None, is_signed };
        if view.dim == Dim::Cube {
            self.read_bytes_as_floats(&mut gather);
        }
        // Only the sampler knows whether the coordinates of a plain 2D texture count texels.
        let counts_texels = (view.dim == Dim::D2 && !view.arrayed).then(|| {
            let flag = self.descriptor_field(sampler, sampler::UNNORMALIZED);
            self.e.alu(AluOp::Ine, &[flag, Operand::ZERO])
        });
        // A texel measures 1 / size in coordinates that run from 0 to 1.
        let size = self.resource_info(view, Operand::ZERO, 0b11)?;
        for (coordinate, extent) in place.iter_mut().zip(size) {
            let extent = self.e.alu(AluOp::U2f32, &[extent]);
            let mut texel = self.e.alu(AluOp::Frcp, &[extent]);
            if let Some(counts_texels) = counts_texels {
                texel = self.e.select(counts_texels, Operand::f32(1.0), texel);
            }
            if let Some(is_scaled) = gather.is_scaled {
                texel = self.e.select(is_scaled, Operand::ZERO, texel);
            }
            *coordinate = self.e.multiply_add([texel, Operand::f32(-0.5), *coordinate]);
        }
        Ok(gather)
    }

    /// Changes the descriptor's number format to a scaled one, if its texels are four bytes.
    fn read_bytes_as_floats(&mut self, gather: &mut IntegerGather) {
        let data_format = self.descriptor_field(gather.image, image::DATA_FORMAT);
        let has_bytes = self.e.alu(AluOp::Ieq, &[data_format, image::FOUR_BYTES.into()]);
        let field = image::NUMBER_FORMAT;
        let scaled = if gather.is_signed { image::SIGNED_SCALED } else { image::UNSIGNED_SCALED };
        let mut words = self.e.split(gather.image);
        let word = &mut words[usize::from(field.dword)];
        let cleared = self.e.and(*word, !(((1 << field.width) - 1) << field.first));
        let changed = self.e.or(cleared, scaled << field.first);
        *word = self.e.select(has_bytes, changed, *word);
        gather.image = self.e.join(&words);
        gather.is_scaled = Some(has_bytes);
    }

    /// Makes integers of the four texels again. A residency code after them stays as it is.
    pub(super) fn finish_integer_gather(
        &mut self,
        gather: &IntegerGather,
        mut result: Dwords,
    ) -> Dwords {
        let Some(is_scaled) = gather.is_scaled else { return result };
        let convert = if gather.is_signed { AluOp::F2i32 } else { AluOp::F2u32 };
        for texel in &mut result[..4] {
            let integer = self.e.alu(convert, &[*texel]);
            *texel = self.e.select(is_scaled, integer, *texel);
        }
        result
    }
}
