//! NIR's texture instructions: finds each one's texture, sampler and sources, and hands it to
//! [`sampling`](super::sampling) or, if it needs no sampler, to [`texels`](super::texels).

use nir::{TexOp as Nir, TexSrc};
use r600_isa::{IndexMode, Tex, TexOp};

use super::Selector;
use super::emit::{Selected, Vector};
use super::sampling::{Level, Lookup};
use super::texels::{FROM_W, Image};
use crate::ir::Src;

impl Selector<'_> {
    pub(super) fn texture(&mut self, tex: &nir::Tex, value: nir::Value) -> Selected<Vector> {
        if tex.sparse {
            return self.out.lacks("sparse textures");
        }
        if tex.has(TexSrc::MinLod) && !matches!(tex.op, Nir::Tex | Nir::Txb) {
            let what = "a clamp on the level of detail together with explicit gradients";
            return self.out.lacks(what);
        }
        let instr = &self.function[value];
        let Some(element) = tex.src(instr, TexSrc::TextureIndex) else {
            let message = "a texture reached the R600 back end without a binding";
            return Err(self.out.internal_error(message));
        };
        let non_uniform = tex.texture_non_uniform;
        let chosen =
            self.choose_descriptor(tex.texture, element, non_uniform, IndexMode::Index0)?;
        let image = Image { chosen, dim: tex.dim, arrayed: tex.arrayed };
        let lookup = self.lookup(tex, value, image);

        // Without a sampler, a level is an integer. A multisampled image has a sample in its place.
        let level = tex.src(instr, TexSrc::Lod).or(tex.src(instr, TexSrc::MsIndex));
        let level = level.map_or(Src::ZERO, |level| self.src(level));
        match tex.op {
            Nir::Txs => self.out.image_size(image, level, lookup.mask),
            Nir::QueryLevels => {
                self.out.query(image, TexOp::GetTextureResinfo, Src::ZERO, 1, FROM_W)
            }
            Nir::TextureSamples => {
                self.out.query(image, TexOp::GetNumberOfSamples, Src::ZERO, 1, FROM_W)
            }
            Nir::Txf | Nir::TxfMs => self.out.load_texel(image, lookup.coord, level, lookup.mask),
            _ => {
                let fetch = self.with_sampler(tex, instr, image, element)?;
                self.out.through_sampler(&lookup, fetch)
            }
        }
    }

    fn lookup<'t>(&self, tex: &'t nir::Tex, value: nir::Value, image: Image) -> Lookup<'t> {
        let vector = |role| tex.src(&self.function[value], role).map(|src| self.vector(src));
        let scalar = |role| vector(role).map(|[first, ..]| first);
        // The validator sees to it that each operation has its own sources.
        let required = |role| vector(role).unwrap_or_default();
        let level = match tex.op {
            Nir::Txl if scalar(TexSrc::Lod) == Some(Src::ZERO) => Level::Zero,
            Nir::Txl => Level::Explicit(required(TexSrc::Lod)[0]),
            Nir::Txb => Level::Biased(required(TexSrc::Bias)[0]),
            Nir::Txd => Level::Gradients([TexSrc::Ddx, TexSrc::Ddy].map(required)),
            _ => Level::Implicit,
        };
        Lookup {
            tex,
            image,
            coord: required(TexSrc::Coord),
            level,
            min_lod: scalar(TexSrc::MinLod),
            reference: scalar(TexSrc::Comparator),
            offsets: vector(TexSrc::Offset),
            mask: self.needed(value),
        }
    }

    /// A fetch from the image through the instruction's sampler, still without its opcode.
    fn with_sampler(
        &mut self,
        tex: &nir::Tex,
        instr: &nir::Instr,
        image: Image,
        texture_element: nir::Src,
    ) -> Selected<Tex> {
        let element = tex.src(instr, TexSrc::SamplerIndex).unwrap_or(texture_element);
        // A combined image and sampler needs only one index register.
        let is_combined = tex.sampler == tex.texture && element == texture_element;
        let register = if is_combined { IndexMode::Index0 } else { IndexMode::Index1 };
        let chosen =
            self.choose_descriptor(tex.sampler, element, tex.sampler_non_uniform, register)?;
        Ok(Tex {
            sampler: self.out.sampler_id(chosen)?,
            sampler_index: chosen.index,
            ..self.out.texture_fetch(image)?
        })
    }
}
