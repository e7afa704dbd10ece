//! The operands of one texture instruction, and the look-ups in the shared sampler that they make.

use core_pipeline::ImageDim;
use r600_isa::{Tex, TexOp};
use sim::{Lookups, Sampler, Texture, channels_of, cube_direction, mask};

use crate::lanes::{LANES, Lanes, Taint, Word};

/// What earlier instructions of the clause set for a later one.
#[derive(Default)]
pub struct Prepared {
    pub gradients: [Option<[Lanes; 4]>; 2],
    pub offsets: Option<[Lanes; 4]>,
}

/// Where the level of detail comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Zero,
    Explicit,
    FromQuad,
    Biased,
    FromGradients,
}

/// The level's source, and the component that holds the value to compare with.
pub fn operands_of(op: TexOp) -> (Level, Option<usize>) {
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

/// Gives every one of eight samples the fragment that it is multiplied by.
const FMASK_ALL_SAMPLES: u32 = 0x1111_1111;
/// Gives each sample a fragment of its own, as for a texture that is not compressed.
const FMASK_UNCOMPRESSED: u32 = 0x7654_3210;

pub struct Sampling<'a> {
    pub tex: &'a Tex,
    pub texture: &'a Texture,
    pub src: &'a [Lanes; 4],
    pub prepared: &'a Prepared,
}

impl Sampling<'_> {
    pub fn is_cube(&self) -> bool {
        self.texture.dim == ImageDim::Cube
    }

    /// The components of the source that hold coordinates.
    fn coordinates(&self) -> impl Iterator<Item = usize> {
        (0..self.texture.axes()).chain((self.texture.arrayed || self.is_cube()).then_some(2))
    }

    /// On a cube's face, the hardware's coordinates run from 1 to 2.
    fn origin(&self) -> f32 {
        if self.is_cube() { 1.0 } else { 0.0 }
    }

    fn coord(&self, lane: usize) -> [f32; 3] {
        let origin = self.origin();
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

    fn find_lods(&self, level: Level, lookups: &mut Lookups) {
        match (level, &self.prepared.gradients) {
            (Level::Explicit, _) => lookups.lods = self.src[3].bits.map(f32::from_bits),
            (Level::FromQuad | Level::Biased, _) => {
                lookups.take_derivatives(self.texture, |from, to| self.change(from, to));
            }
            (Level::FromGradients, [Some(x), Some(y)]) => {
                for lane in mask::lanes(lookups.lanes) {
                    let [x, y] =
                        [x, y].map(|gradient| [0, 1, 2].map(|axis| gradient[axis].float(lane)));
                    lookups.lods[lane] = self.texture.lod(x, y, lookups.unnormalized);
                }
            }
            _ => {}
        }
        if level == Level::Biased {
            for (lane, lod) in lookups.lods.iter_mut().enumerate() {
                *lod += self.src[3].float(lane);
            }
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

    /// A lane's coordinates and its level, for an access without a sampler.
    pub fn texel(&self, lane: usize) -> ([i32; 3], u32) {
        let mut at = [0; 3];
        for axis in self.coordinates() {
            at[axis] = (self.src[axis].bits[lane] as i32).wrapping_add(self.offset(lane)[axis]);
        }
        (at, if self.texture.samples > 1 { 0 } else { self.src[3].bits[lane] })
    }

    pub fn load(&self, lane: usize, has_fmask: bool) -> [Word; 4] {
        let (at, level) = self.texel(lane);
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
        self.texture.fetch(at, level).map(Word::Known)
    }

    pub fn gathers(&self) -> bool {
        matches!(self.tex.op, TexOp::Gather4 | TexOp::Gather4O | TexOp::Gather4C | TexOp::Gather4CO)
    }

    pub fn place(&self, sampler: &Sampler, lookups: &mut Lookups) {
        let (level, reference) = operands_of(self.tex.op);
        let floats = |component: usize| self.src[component].bits.map(f32::from_bits);
        for axis in 0..self.texture.axes() {
            lookups.coords[axis] = floats(axis).map(|coordinate| coordinate - self.origin());
        }
        if self.texture.arrayed || self.is_cube() {
            lookups.layers = std::array::from_fn(|lane| self.layer(lane));
        }
        if self.tex.offsets != [0; 3] || self.prepared.offsets.is_some() {
            lookups.offsets = [0, 1, 2].map(|axis| std::array::from_fn(|it| self.offset(it)[axis]));
        }
        lookups.references = reference.map(floats);
        if self.tex.op == TexOp::GetLod || self.texture.depends_on_lod(sampler) {
            self.find_lods(level, lookups);
        }
        // The hardware finds integers as for nearest filtering, which puts a gather's four texels
        // half a texel on.
        if self.gathers() && self.texture.format.is_integer() {
            for (coords, size) in lookups.coords[..2].iter_mut().zip(self.texture.size(0)) {
                let half = if lookups.unnormalized { 0.5 } else { 0.5 / size as f32 };
                *coords = coords.map(|coordinate| coordinate + half);
            }
        }
    }

    pub fn sample(
        &self,
        sampler: &Sampler,
        lookups: &Lookups,
        gather_order: [usize; 4],
    ) -> [[u32; LANES]; 4] {
        if self.tex.op == TexOp::GetLod {
            return channels_of(lookups.lanes, |lane| {
                let [clamped, unclamped] = self.texture.query_lod(sampler, lookups.lods[lane]);
                [unclamped.to_bits(), clamped.to_bits(), 0, 0]
            });
        }
        if !self.gathers() {
            return self.texture.sample_wave(sampler, lookups);
        }
        channels_of(lookups.lanes, |lane| {
            let texels =
                self.texture.gather(sampler, &lookups.of_lane(lane), self.tex.modifier.into());
            let mut placed = [0; 4];
            for (chan, texel) in gather_order.into_iter().zip(texels) {
                placed[chan] = texel;
            }
            placed
        })
    }

    /// The taint of the operands that a lane reads from its own registers; `None` if some
    /// were never set.
    pub fn taint(&self) -> Option<Taint> {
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
