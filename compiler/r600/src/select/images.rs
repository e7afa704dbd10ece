//! Storage images and input attachments: read as textures, and written through RATs.

use base::executable::r600::Rat;
use nir::{Dim, Indices, Intrinsic};
use r600_isa::{RatOp, TexOp};

use super::Selector;
use super::buffers::{RatTarget, memory_space};
use super::emit::{Selected, Vector};
use super::exports::or_zero;
use super::texture::{FROM_W, Image};
use crate::ir::Src;

impl Selector<'_> {
    pub(super) fn image(&mut self, intrinsic: Intrinsic, indices: &Indices, value: nir::Value) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let image = Image { chosen: self.descriptor_of(indices, srcs[0])?, dim: indices.dim, arrayed: indices.arrayed };
        let is_multisampled = matches!(indices.dim, Dim::Ms | Dim::SubpassMs);
        match intrinsic {
            Intrinsic::ImageSize => self.out.image_size(image, Src::ZERO, self.needed(value)),
            Intrinsic::ImageSamples => self.out.query(image, TexOp::GetNumberOfSamples, Src::ZERO, 1, FROM_W),
            Intrinsic::ImageLoad => {
                let sample = if is_multisampled { self.src(srcs[2]) } else { Src::ZERO };
                self.out.load_texel(
                    image,
                    self.vector(srcs[1]),
                    sample,
                    self.needed(value),
                    memory_space(indices.access),
                )
            }
            _ if is_multisampled => self.out.lacks("writes to multisampled images"),
            _ => {
                let id = self.out.rat_id(Rat::Image(image.chosen.first), image.chosen.count)?;
                let target = RatTarget {
                    id,
                    id_index: image.chosen.index,
                    coordinates: image.texel_coordinates(self.vector(srcs[1])),
                };
                if intrinsic != Intrinsic::ImageStore {
                    return self.atomic(target, indices.atomic_op, &srcs[3..], value);
                }
                self.out.write_rat(RatOp::StoreTyped, target, self.vector(srcs[3]).map(or_zero));
                Ok(Vector::default())
            }
        }
    }
}
