//! What textures and images have in common, with no sampler: reading one texel, and asking for
//! sizes.

use core_pipeline::executable::r600::{DriverValue, Resource};
use nir::Dim;
use r600_isa::{AluOp, Fetch, Format, Tex, TexOp, Vtx};

use super::bindings::{Chosen, index_space};
use super::buffers::word_fetch;
use super::emit::{Emitter, Selected, Vector, has_component, per_component, results, vector};
use crate::ir::{Op, Spaces, Src};

pub const IN_ORDER: [usize; 4] = [0, 1, 2, 3];
/// For the queries whose one result is in w.
pub const FROM_W: [usize; 4] = [3, 0, 1, 2];

/// The modifier with which `LD` reads a multisampled texel's FMASK.
const READ_FMASK: u8 = 1;
const FMASK_BITS_PER_SAMPLE: u32 = 4;

/// A texture or image, and what kind it is.
#[derive(Clone, Copy)]
pub struct Image {
    pub chosen: Chosen,
    pub dim: Dim,
    pub arrayed: bool,
}

impl Image {
    pub fn is_multisampled(self) -> bool {
        matches!(self.dim, Dim::Ms | Dim::SubpassMs)
    }

    /// Integer coordinates, with the layer moved to z.
    pub fn texel_coordinates(self, coord: Vector) -> Vector {
        let layered = self.arrayed || matches!(self.dim, Dim::Cube | Dim::D3);
        match self.dim {
            Dim::D1 | Dim::Buffer => {
                [coord[0], Src::UNUSED, if layered { coord[1] } else { Src::UNUSED }, Src::UNUSED]
            }
            _ => [coord[0], coord[1], if layered { coord[2] } else { Src::UNUSED }, Src::UNUSED],
        }
    }
}

impl Emitter {
    /// A fetch from the image, still without its opcode and sampler.
    pub fn texture_fetch(&mut self, image: Image) -> Selected<Tex> {
        let resource = self.resource_id(Resource::Image(image.chosen.first), image.chosen.count)?;
        // A rectangle's coordinates count texels, and a layer or a face is counted too.
        let in_texels = image.dim == Dim::Rect;
        let layered = image.arrayed || image.dim == Dim::Cube;
        Ok(Tex {
            resource,
            resource_index: image.chosen.index,
            normalized: [!in_texels, !in_texels, !layered, true],
            ..Tex::default()
        })
    }

    /// Emits `tex`. Component `c` of what it gives, if `mask` has it, is the hardware's component
    /// `order[c]`.
    pub fn sample(
        &mut self,
        tex: Tex,
        operands: &[Vector],
        mask: u8,
        order: [usize; 4],
    ) -> Selected<Vector> {
        if tex.op.encoding(self.chip()).is_none() {
            return self.lacks("texture gathers");
        }
        let hardware_bits = per_component(mask, |component| 1u8 << order[component]);
        let dsts = self.fetch_results(hardware_bits.into_iter().flatten().sum());
        self.emit(Op::Fetch(Fetch::Tex(tex)), &dsts, operands.as_flattened()).reads =
            index_space(&[tex.resource_index, tex.sampler_index]);
        Ok(order.map(|at| results(dsts)[at]))
    }

    /// Reads a texel; `level` is the sample of a multisampled image.
    pub fn load_texel(
        &mut self,
        image: Image,
        coord: Vector,
        mut level: Src,
        mask: u8,
    ) -> Selected<Vector> {
        if image.dim == Dim::Buffer {
            return self.load_from_texel_buffer(image.chosen, coord[0], mask);
        }
        let load = Tex { op: TexOp::Ld, ..self.texture_fetch(image)? };
        let [x, y, z, _] = image.texel_coordinates(coord);
        if image.is_multisampled() && self.chip().fmask {
            level = self.fragment_of_sample(load, [x, y, z, level])?;
        }
        self.sample(load, &[[x, y, z, level]], mask, IN_ORDER)
    }

    /// A compressed texel keeps each distinct colour once. Its FMASK says which of those the sample
    /// in w has.
    fn fragment_of_sample(&mut self, load: Tex, operand: Vector) -> Selected<Src> {
        let read_fmask = Tex { modifier: READ_FMASK, normalized: [false; 4], ..load };
        let fmask = self.sample(read_fmask, &[operand], 0b1, IN_ORDER)?[0];
        let first_bit = self.multiply_add(operand[3], FMASK_BITS_PER_SAMPLE, Src::ZERO);
        Ok(self.alu(AluOp::BfeUint, &[fmask, first_bit, Src::int(FMASK_BITS_PER_SAMPLE)]))
    }

    fn load_from_texel_buffer(&mut self, chosen: Chosen, index: Src, mask: u8) -> Selected<Vector> {
        let resource = self.resource_id(Resource::Image(chosen.first), chosen.count)?;
        let format = Format::of_resource();
        let fetch = Vtx { format, resource_index: chosen.index, ..word_fetch(resource, 0, 4) };
        let mut texel = self.fetch_buffer(fetch, index, mask, Spaces::empty());
        if self.chip().fills_texel_buffer_channels {
            return Ok(texel);
        }
        // Only the driver knows the format. Every format has red.
        for channel in (1..4).filter(|&channel| has_component(mask, channel)) {
            let present = self.driver_value_of(chosen, |buffer| {
                DriverValue::ChannelMask(buffer, channel as u8)
            })?;
            texel[channel] = self.alu(AluOp::AndInt, &[texel[channel], present]);
        }
        if texel[3].is_used() {
            let opaque = self.driver_value_of(chosen, DriverValue::MissingAlpha)?;
            texel[3] = self.alu(AluOp::OrInt, &[texel[3], opaque]);
        }
        Ok(texel)
    }

    /// Asks for a size or a count. The components in `mask` are the hardware's in `order`.
    pub fn query(
        &mut self,
        image: Image,
        op: TexOp,
        level: Src,
        mask: u8,
        order: [usize; 4],
    ) -> Selected<Vector> {
        let tex = Tex { op, ..self.texture_fetch(image)? };
        self.sample(tex, &[[level; 4]], mask, order)
    }

    /// The components in `mask` of a level's size, as the API gives it.
    pub fn image_size(&mut self, image: Image, level: Src, mask: u8) -> Selected<Vector> {
        const CUBES: u8 = 0b100;
        match image.dim {
            Dim::Buffer if self.chip().has_buffer_size_query => {
                self.buffer_size(Resource::Image(image.chosen.first), image.chosen)
            }
            Dim::Buffer => {
                Ok(vector([self.driver_value_of(image.chosen, DriverValue::TexelCount)?]))
            }
            // The hardware's count of cubes is not to be relied on, so the driver passes its own.
            Dim::Cube if mask & CUBES != 0 => {
                let mut size = if mask == CUBES {
                    Vector::default()
                } else {
                    self.image_size(image, level, mask & !CUBES)?
                };
                size[2] = self.driver_value_of(image.chosen, DriverValue::CubeCount)?;
                Ok(size)
            }
            _ => self.query(image, TexOp::GetTextureResinfo, level, mask, IN_ORDER),
        }
    }
}
