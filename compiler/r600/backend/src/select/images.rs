//! Storage images and input attachments.
//!
//! Writes go through RATs, and do not update the texture cache. So an image is read as a texture
//! only if nothing can write it while the shader runs; any other is read through its RAT too.

use core_pipeline::executable::r600::Rat;
use nir::{Dim, Indices, Intrinsic};
use r600_isa::{AluOp, RatOp, TexOp};

use super::Selector;
use super::buffers::may_change;
use super::emit::{Emitter, Selected, Vector, per_component, vector};
use super::rats::RatTarget;
use super::texels::{FROM_W, Image};
use crate::ir::{End, Src};

const CUBE_FACES: u32 = 6;

impl Emitter {
    /// Whether coordinates, as NIR has them, name a texel of the image.
    fn is_inside(&mut self, image: Image, coord: Vector) -> Selected<Src> {
        let is_cube = image.dim == Dim::Cube;
        let sizes = if is_cube { 2 } else { image.dim.coordinates() } + u8::from(image.arrayed);
        let mut size = self.image_size(image, Src::ZERO, (1 << sizes) - 1)?;
        if is_cube {
            let cubes = if image.arrayed { size[2] } else { Src::int(1) };
            size[2] = self.multiply_add(cubes, CUBE_FACES, Src::ZERO);
        }
        // As unsigned numbers, negative coordinates are too large as well.
        let mut inside = self.alu(AluOp::SetgtUint, &[size[0], coord[0]]);
        for axis in (1..3).filter(|&axis| size[axis].is_used()) {
            let fits = self.alu(AluOp::SetgtUint, &[size[axis], coord[axis]]);
            inside = self.alu(AluOp::AndInt, &[inside, fits]);
        }
        Ok(inside)
    }
}

impl Selector<'_> {
    /// Where there are no RATs, nothing that the shader could wait for writes an image.
    pub(super) fn loads_through_rat(&self, indices: &Indices) -> bool {
        let is_writable = !matches!(indices.dim, Dim::Ms | Dim::Subpass | Dim::SubpassMs);
        is_writable && may_change(indices.access) && self.out.has_rats()
    }

    pub(super) fn image(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let image = Image {
            chosen: self.descriptor_of(indices, srcs[0])?,
            dim: indices.dim,
            arrayed: indices.arrayed,
        };
        let level = intrinsic.src_position("sample").filter(|_| !image.is_multisampled());
        if level.is_some_and(|level| self.function.constant(srcs[level]) != Some(0)) {
            return self.out.lacks("mip levels of storage images");
        }
        match intrinsic {
            Intrinsic::ImageSize => self.out.image_size(image, Src::ZERO, self.needed(value)),
            Intrinsic::ImageSamples => {
                self.out.query(image, TexOp::GetNumberOfSamples, Src::ZERO, 1, FROM_W)
            }
            Intrinsic::ImageLoad if !self.loads_through_rat(indices) => {
                let sample = if image.is_multisampled() { self.src(srcs[2]) } else { Src::ZERO };
                self.out.load_texel(image, self.vector(srcs[1]), sample, self.needed(value))
            }
            _ if image.is_multisampled() => self.out.lacks("writes to multisampled images"),
            _ if self.out.chip().needs_image_bounds_checks => {
                self.access_within_bounds(image, intrinsic, indices, value)
            }
            _ => self.access_through_rat(image, intrinsic, indices, value),
        }
    }

    /// Lanes whose coordinates are outside the image do nothing, and get zeros.
    fn access_within_bounds(
        &mut self,
        image: Image,
        intrinsic: Intrinsic,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let inside = self.out.is_inside(image, self.vector(self.function[value].srcs[1]))?;
        let mask = self.needed(value);
        let variables = per_component(mask, |_| self.out.reg());
        for &variable in variables.iter().flatten() {
            self.out.assign(variable, Src::ZERO);
        }
        self.out.begin_if(inside, false);
        let results = self.access_through_rat(image, intrinsic, indices, value)?;
        for (variable, result) in variables.into_iter().zip(results) {
            if let Some(variable) = variable {
                self.out.assign(variable, result);
            }
        }
        self.out.end_block(End::Merge);
        Ok(variables.map(|variable| {
            variable.map_or(Src::UNUSED, |variable| self.out.copy(variable.into()))
        }))
    }

    fn access_through_rat(
        &mut self,
        image: Image,
        intrinsic: Intrinsic,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        // A RAT takes three coordinates whatever its image's kind, and has no swizzle that could
        // leave one out.
        let [x, y, z, _] = image.texel_coordinates(self.vector(srcs[1])).map(Src::or_zero);
        let target = RatTarget {
            rat: Rat::Image(image.chosen.first),
            chosen: image.chosen,
            coordinates: vector([x, y, z]),
        };
        match intrinsic {
            Intrinsic::ImageLoad => self.read_rat(target, self.needed(value)),
            Intrinsic::ImageStore => {
                self.out.write_rat(
                    RatOp::StoreTyped,
                    target,
                    self.vector(srcs[3]).map(Src::or_zero),
                )?;
                Ok(Vector::default())
            }
            _ => self.atomic(target, indices.atomic_op, &srcs[3..], value),
        }
    }
}
