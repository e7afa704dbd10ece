//! Texture instructions: from the hardware's operands to look-ups in the shared sampler.

use core_pipeline::ImageDim;
use core_pipeline::executable::r600::Resource;
use r600_isa::{Tex, TexOp};
use sim::mask::whole_quads;
use sim::{Context, Lookup, Result, Sampler, Texel, Texture};

use super::Wave;
use super::buffers::{gather_lanes, resolve};
use super::rats::nth;
use crate::lanes::{Lanes, Taint, Word};

/// What earlier instructions of the clause set for a later one.
#[derive(Default)]
pub struct Prepared {
    gradients: [Option<[Lanes; 4]>; 2],
    offsets: Option<[Lanes; 4]>,
}

/// Where the level of detail comes from.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Zero,
    Explicit,
    FromQuad,
    Biased,
    FromGradients,
}

/// The level's source, and the component that holds the value to compare with.
fn operands_of(op: TexOp) -> (Level, Option<usize>) {
    match op {
        TexOp::Sample | TexOp::GetLod => (Level::FromQuad, None),
        TexOp::SampleL | TexOp::Ld => (Level::Explicit, None),
        TexOp::SampleLb => (Level::Biased, None),
        TexOp::SampleG => (Level::FromGradients, None),
        TexOp::SampleC => (Level::FromQuad, Some(3)),
        TexOp::SampleCL => (Level::Explicit, Some(2)),
        TexOp::SampleCLb => (Level::Biased, Some(2)),
        TexOp::SampleCG => (Level::FromGradients, Some(3)),
        TexOp::SampleCLz | TexOp::Gather4C | TexOp::Gather4CO => (Level::Zero, Some(3)),
        _ => (Level::Zero, None),
    }
}

/// The direction that points at s and t, from 0 to 1, on a face.
fn cube_direction(face: u32, s: f32, t: f32) -> [f32; 3] {
    let s = 2.0 * s - 1.0;
    let t = 2.0 * t - 1.0;
    [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]]
        [face.min(5) as usize]
}

/// Gives every one of eight samples the fragment that it is multiplied by.
const FMASK_ALL_SAMPLES: u32 = 0x1111_1111;
/// Gives each sample a fragment of its own, as for a texture that is not compressed.
const FMASK_UNCOMPRESSED: u32 = 0x7654_3210;

struct Sampling<'a> {
    tex: &'a Tex,
    texture: &'a Texture,
    src: &'a [Lanes; 4],
    prepared: &'a Prepared,
}

impl Sampling<'_> {
    fn is_cube(&self) -> bool {
        self.texture.dim == ImageDim::Cube
    }

    /// The components of the source that hold coordinates.
    fn coordinates(&self) -> impl Iterator<Item = usize> {
        (0..self.texture.axes()).chain((self.texture.arrayed || self.is_cube()).then_some(2))
    }

    fn coord(&self, lane: usize) -> [f32; 3] {
        // On a cube's face, the hardware's coordinates run from 1 to 2.
        let origin = if self.is_cube() { 1.0 } else { 0.0 };
        [0, 1, 2].map(|axis| {
            if axis < self.texture.axes() { self.src[axis].float(lane) - origin } else { 0.0 }
        })
    }

    /// On a cube, z holds the face plus 8 times the layer, but a texture keeps 6 faces a layer.
    fn layer(&self, lane: usize) -> i32 {
        match self.src[2].float(lane).round_ties_even() as i32 {
            layer if self.is_cube() => {
                (layer >> 3).saturating_mul(6).saturating_add(layer.rem_euclid(8))
            }
            layer if self.texture.arrayed => layer,
            _ => 0,
        }
    }

    /// How the coordinates change from one lane to another, which on a cube may be on another face.
    fn change(&self, from: usize, to: usize) -> [f32; 3] {
        let minus = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|axis| a[axis] - b[axis]);
        let face = |lane| self.layer(lane).rem_euclid(6) as u32;
        if !self.is_cube() || face(from) == face(to) {
            return minus(self.coord(to), self.coord(from));
        }
        let [from, to] = [from, to]
            .map(|lane| cube_direction(face(lane), self.coord(lane)[0], self.coord(lane)[1]));
        sim::cube_gradient(from, minus(to, from))
    }

    fn lod(&self, lane: usize, level: Level) -> f32 {
        let corner = lane & !3;
        let unnormalized = !self.tex.normalized[0];
        let from_quad = || {
            self.texture.lod(
                self.change(corner, corner + 1),
                self.change(corner, corner + 2),
                unnormalized,
            )
        };
        match (level, &self.prepared.gradients) {
            (Level::Explicit, _) => self.src[3].float(lane),
            (Level::FromQuad, _) => from_quad(),
            (Level::Biased, _) => from_quad() + self.src[3].float(lane),
            (Level::FromGradients, [Some(x), Some(y)]) => {
                let [x, y] =
                    [x, y].map(|gradient| [0, 1, 2].map(|axis| gradient[axis].float(lane)));
                self.texture.lod(x, y, unnormalized)
            }
            _ => 0.0,
        }
    }

    fn offset(&self, lane: usize) -> [i32; 3] {
        match (self.tex.op, &self.prepared.offsets) {
            (TexOp::Gather4O | TexOp::Gather4CO, Some(offsets)) => {
                [offsets[0].bits[lane] as i32, offsets[1].bits[lane] as i32, 0]
            }
            _ => self.tex.offsets.map(|halves| i32::from(halves) >> 1),
        }
    }

    fn load(&self, lane: usize, has_fmask: bool) -> [Word; 4] {
        let mut at = [0; 3];
        for axis in self.coordinates() {
            at[axis] = (self.src[axis].bits[lane] as i32).wrapping_add(self.offset(lane)[axis]);
        }
        let w = self.src[3].bits[lane];
        let is_multisampled = self.texture.samples > 1;
        // All the samples of a texel have one colour here, so they share one fragment: its place
        // varies by texel.
        let fragment = (has_fmask && is_multisampled)
            .then(|| (at[0] ^ at[1]) as u32 % self.texture.samples.min(8));
        if has_fmask && self.tex.modifier == 1 {
            let fmask =
                fragment.map_or(FMASK_UNCOMPRESSED, |fragment| fragment * FMASK_ALL_SAMPLES);
            return [fmask, 0, 0, 0].map(Word::Known);
        }
        if fragment.is_some_and(|fragment| fragment != w) {
            return [Word::Undefined; 4];
        }
        self.texture.fetch(at, if is_multisampled { 0 } else { w }).map(Word::Known)
    }

    /// The hardware finds integers as for nearest filtering, which puts a gather's four texels half
    /// a texel on.
    fn gather(&self, sampler: &Sampler, mut lookup: Lookup) -> Texel {
        if self.texture.format.is_integer() {
            for (coordinate, size) in lookup.coord[..2].iter_mut().zip(self.texture.size(0)) {
                *coordinate += if lookup.unnormalized { 0.5 } else { 0.5 / size as f32 };
            }
        }
        self.texture.gather(sampler, &lookup, self.tex.modifier.into())
    }

    fn sample(&self, sampler: &Sampler, lane: usize, gather_order: [usize; 4]) -> Texel {
        let (level, reference) = operands_of(self.tex.op);
        let lookup = Lookup {
            coord: self.coord(lane),
            unnormalized: !self.tex.normalized[0],
            layer: self.layer(lane),
            lod: self.lod(lane, level),
            offset: self.offset(lane),
            reference: reference.map(|component| self.src[component].float(lane)),
        };
        match self.tex.op {
            TexOp::GetLod => {
                let [clamped, unclamped] = self.texture.query_lod(sampler, lookup.lod);
                [unclamped.to_bits(), clamped.to_bits(), 0, 0]
            }
            TexOp::Gather4 | TexOp::Gather4O | TexOp::Gather4C | TexOp::Gather4CO => {
                let mut placed = [0; 4];
                for (chan, texel) in gather_order.into_iter().zip(self.gather(sampler, lookup)) {
                    placed[chan] = texel;
                }
                placed
            }
            _ => self.texture.sample(sampler, &lookup),
        }
    }

    /// The taint of the operands that a lane reads from its own registers; `None` if some
    /// were never set.
    fn taint(&self) -> Option<Taint> {
        let (level, reference) = operands_of(self.tex.op);
        let in_w = matches!(level, Level::Explicit | Level::Biased).then_some(3);
        let coordinates = self
            .coordinates()
            .filter(|&axis| axis < self.texture.axes() || self.tex.op != TexOp::GetLod);
        let mut read: Vec<&Lanes> = coordinates
            .chain(in_w)
            .chain(reference)
            .map(|component| &self.src[component])
            .collect();
        for gradient in self.prepared.gradients.iter().filter(|_| level == Level::FromGradients) {
            read.extend(&gradient.as_ref()?[..self.texture.axes()]);
        }
        if matches!(self.tex.op, TexOp::Gather4O | TexOp::Gather4CO) {
            read.extend(&self.prepared.offsets.as_ref()?[..2]);
        }
        Some(read.into_iter().fold(Taint::default(), |taint, values| taint | values.taint))
    }
}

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
            select.chan().is_some_and(|chan| self.in_flight.contains(&(tex.src_gpr, chan)))
        };
        let [x, y, z, w] = tex.src_swizzle.map(|it| {
            if is_in_flight(it) { Ok(Lanes::POISON) } else { self.select(tex.src_gpr, it) }
        });
        let src = [x?, y?, z?, w?];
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
        let texture = &resources.textures[resolve(resources, &image, element).texture];
        let sampling = Sampling { tex, texture, src, prepared };
        let read = |texel: &dyn Fn(usize) -> Texel| {
            gather_lanes(lanes, |lane| texel(lane).map(Word::Known))
        };
        let mut result = match tex.op {
            TexOp::GetNumberOfSamples => return Ok([0, 0, 0, texture.samples].map(Lanes::splat)),
            TexOp::GetTextureResinfo => {
                let mut result = read(&|lane| {
                    let [width, height, depth] = texture.api_size(src[0].bits[lane]);
                    [width, height, depth, texture.visible_levels().len() as u32]
                });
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
                gather_lanes(lanes, |lane| sampling.load(lane, self.shader.chip.fmask))
            }
            _ => {
                let (sampler, element) =
                    self.bound(&config.samplers, "sampler", tex.sampler, tex.sampler_index)?;
                let sampler = &resources.samplers[resolve(resources, &sampler, element).sampler];
                read(&|lane| sampling.sample(sampler, lane, self.shader.chip.gather_order))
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
        self.require(taint.poison_only(), lanes, "a texture's address", context)?;
        for component in &mut result {
            component.taint |= taint;
        }
        Ok(result)
    }
}
