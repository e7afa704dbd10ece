//! Texture instructions: finds their operands and their resources, and delivers their results.

use core_pipeline::executable::r600::Resource;
use r600_isa::{Tex, TexOp};
use sim::mask::whole_quads;
use sim::{AccessKind, Context, Lookups, Result, channels_of};

use super::Wave;
use super::buffers::{gather_lanes, resolve};
use super::rats::nth;
use super::sampling::{Level, Prepared, Sampling, operands_of};
use crate::lanes::{LANES, Lanes, Taint};

impl Wave<'_> {
    pub(super) fn texture(
        &mut self,
        tex: &Tex,
        lanes: u64,
        prepared: &mut Prepared,
        context: &mut Context,
    ) -> Result<()> {
        if tex.src_relative
            || tex.dst_relative
            || tex.lod_bias != 0
            || tex.op == TexOp::KeepGradients
        {
            return Err(self.error(
                "relative texture operands, a constant bias and KEEP_GRADIENTS are not emulated",
            ));
        }
        // Compilers leave whatever they like in the components that a fetch does not need.
        let is_in_flight = |select: r600_isa::Select| {
            select.chan().is_some_and(|chan| self.is_in_flight(tex.src_gpr.into(), chan))
        };
        let mut src = [Lanes::POISON; 4];
        for (component, select) in src.iter_mut().zip(tex.src_swizzle) {
            if !is_in_flight(select) {
                *component = self.select(tex.src_gpr, select)?;
            }
        }
        let result = match tex.op {
            TexOp::SetGradientsH | TexOp::SetGradientsV | TexOp::SetTextureOffsets => {
                match tex.op {
                    TexOp::SetGradientsH => prepared.gradients[0] = Some(src),
                    TexOp::SetGradientsV => prepared.gradients[1] = Some(src),
                    _ => prepared.offsets = Some(src),
                }
                return Ok(());
            }
            TexOp::GetGradientsH => src.map(|values| self.gradient(&values, 1, tex.modifier == 1)),
            TexOp::GetGradientsV => src.map(|values| self.gradient(&values, 2, tex.modifier == 1)),
            _ => self.read_texture(tex, &src, lanes, prepared, context)?,
        };
        self.deliver(tex.dst_gpr, tex.dst_swizzle, &result, lanes)
    }

    /// A neighbour that is not running makes a derivative undefined, as the source language says.
    /// So does one that lacks the value because a loop left it out.
    fn quad_taint(&self, taint: Taint) -> Taint {
        let mut running = taint.within(self.active);
        running.undefined |= running.poison & self.left_out;
        running.poison &= !self.left_out;
        Taint {
            poison: whole_quads(running.poison),
            undefined: whole_quads(running.undefined | !self.active),
        }
    }

    /// The change to the lane `step` further on in the quad: 1 is the right neighbour, and 2 the
    /// next row.
    fn gradient(&self, values: &Lanes, step: usize, fine: bool) -> Lanes {
        let change = |lane: usize| {
            let from = if fine { lane & !step } else { lane & !3 };
            (values.float(from + step) - values.float(from)).to_bits()
        };
        let taint = self.quad_taint(values.taint);
        Lanes {
            taint: taint.within(!taint.undefined) | Taint { poison: 0, ..taint },
            ..Lanes::from_fn(change)
        }
    }

    fn read_texture(
        &self,
        tex: &Tex,
        src: &[Lanes; 4],
        lanes: u64,
        prepared: &Prepared,
        context: &mut Context,
    ) -> Result<[Lanes; 4]> {
        let config = &self.running.config;
        let resources = &context.resources;
        let (Resource::Image(image), element) =
            self.bound(&config.resources, "resource", tex.resource, tex.resource_index)?
        else {
            return Err(self.error(format!("resource {} is a buffer, not a texture", tex.resource)));
        };
        let bound = resolve(resources, &image, element).texture;
        let texture = &resources.textures[bound];
        let sampling = Sampling { tex, texture, src, prepared };
        let mut lookups = Lookups::new(lanes, !tex.normalized[0]);
        let mut used_sampler = None;
        let mut texels = [([0; 3], 0); LANES];
        let mut result = match tex.op {
            TexOp::GetNumberOfSamples => return Ok([0, 0, 0, texture.samples].map(Lanes::splat)),
            TexOp::GetTextureResinfo => {
                let sizes = channels_of(lanes, |lane| {
                    let [width, height, depth] = texture.api_size(src[0].bits[lane]);
                    [width, height, depth, texture.visible_levels().len() as u32]
                });
                let mut result = sizes.map(Lanes::of);
                for size in &mut result[..3] {
                    size.taint |= src[0].taint;
                }
                // The hardware's count of cubes is not to be relied on.
                if sampling.is_cube() {
                    result[2] = Lanes::POISON;
                }
                return Ok(result);
            }
            TexOp::Ld => {
                self.check_read(nth(image, element), true)?;
                texels = std::array::from_fn(|lane| sampling.texel(lane));
                gather_lanes(lanes, |lane| sampling.load(lane, self.shader.chip.fmask))
            }
            _ => {
                let (sampler, element) =
                    self.bound(&config.samplers, "sampler", tex.sampler, tex.sampler_index)?;
                let index = resolve(resources, &sampler, element).sampler;
                let sampler = &resources.samplers[index];
                used_sampler = Some(index).filter(|_| tex.op != TexOp::GetLod);
                sampling.place(sampler, &mut lookups);
                sampling.sample(sampler, &lookups, self.shader.chip.gather_order).map(Lanes::of)
            }
        };
        let mut taint = sampling.taint().ok_or_else(|| {
            self.error(format!("{} lacks what it needs set in its clause", tex.op.name()))
        })?;
        if matches!(operands_of(tex.op).0, Level::FromQuad | Level::Biased)
            && texture.visible_levels().len() > 1
        {
            taint.undefined |= self.quad_taint(taint).any();
        }
        if let Some(sampler) = used_sampler {
            context.note_samples(bound, sampler, &lookups, sampling.gathers());
        } else if tex.op == TexOp::Ld {
            context.note_texels(bound, AccessKind::Load, lanes, |lane| texels[lane]);
        }
        self.require(taint.poison_only(), lanes, "a texture's address", context)?;
        for component in &mut result {
            component.taint |= taint;
        }
        Ok(result)
    }
}
