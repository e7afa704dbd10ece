//! Samples a texture for a whole wave at once.
//!
//! The results are those of [`Texture::sample`], bit for bit. The common look-up, in two dimensions
//! with no comparison and no border, takes two steps: vectorised loops find every lane's texels and
//! weights, and then each lane mixes its own. Any other goes a lane at a time.

use crate::mask::lanes;
use crate::sampler::{floor, mix, split, wrap};
use crate::simd::{self, Lanes, MAX_LANES, for_each_half};
use crate::{Filter, Lookup, Sampler, Texel, Texture, Wrap};

/// The operands of every lane; see [`Lookup`].
pub struct Lookups {
    pub lanes: u64,
    pub coords: [[f32; MAX_LANES]; 3],
    pub unnormalized: bool,
    pub layers: [i32; MAX_LANES],
    pub lods: [f32; MAX_LANES],
    pub offsets: [[i32; MAX_LANES]; 3],
    pub references: Option<[f32; MAX_LANES]>,
}

/// For each lane, the two texels along one axis that it lies between, and the weight of the second.
pub(crate) struct Neighbours {
    pub texels: [Lanes; 2],
    weights: [f32; MAX_LANES],
}

/// Lanes that read one level with one filter.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub lanes: u64,
    pub level: usize,
    pub is_linear: bool,
    /// This is the second of their two levels, to be mixed with the first.
    is_second: bool,
}

impl Pass {
    /// A gather reads the four texels that linear filtering of the first level would.
    pub fn of_gather(lanes: u64) -> Self {
        Self { lanes, level: 0, is_linear: true, is_second: false }
    }
}

impl Lookups {
    /// With all operands zero.
    pub fn new(lanes: u64, unnormalized: bool) -> Self {
        Self {
            lanes,
            coords: [[0.0; MAX_LANES]; 3],
            unnormalized,
            layers: [0; MAX_LANES],
            lods: [0.0; MAX_LANES],
            offsets: [[0; MAX_LANES]; 3],
            references: None,
        }
    }

    pub fn of_lane(&self, lane: usize) -> Lookup {
        Lookup {
            coord: [0, 1, 2].map(|axis| self.coords[axis][lane]),
            unnormalized: self.unnormalized,
            layer: self.layers[lane],
            lod: self.lods[lane],
            offset: [0, 1, 2].map(|axis| self.offsets[axis][lane]),
            reference: self.references.as_ref().map(|references| references[lane]),
        }
    }

    /// Gives each quad the level of detail for the changes across it. `change` gives that of the
    /// coordinates from one lane to another.
    pub fn take_derivatives(
        &mut self,
        texture: &Texture,
        change: impl Fn(usize, usize) -> [f32; 3],
    ) {
        for (first, lods) in (0..).step_by(4).zip(self.lods.as_chunks_mut::<4>().0) {
            if self.lanes >> first & 0xf != 0 {
                // Lane 1 is to the right of lane 0, and lane 2 below it.
                let (across, down) = (change(first, first + 1), change(first, first + 2));
                *lods = [texture.lod(across, down, self.unnormalized); 4];
            }
        }
    }

    pub(crate) fn neighbours(&self, axis: usize, size: u32, mode: Wrap, pass: Pass) -> Neighbours {
        let mut found = Neighbours { texels: [[0; MAX_LANES]; 2], weights: [0.0; MAX_LANES] };
        let Neighbours { texels: [firsts, seconds], weights } = &mut found;
        let scale = if self.unnormalized { 1.0 } else { size as f32 };
        let (coords, offsets) = (&self.coords[axis], &self.offsets[axis]);
        simd::vectorised(
            #[inline(always)]
            || {
                for_each_half(
                    pass.lanes,
                    #[inline(always)]
                    |half| {
                        for lane in half {
                            let position = coords[lane] * scale + offsets[lane] as f32;
                            let (first, weight) = if pass.is_linear {
                                split(position - 0.5)
                            } else {
                                (floor(position), 0.0)
                            };
                            firsts[lane] = first as u32;
                            seconds[lane] = first.saturating_add(1) as u32;
                            weights[lane] = weight;
                        }
                    },
                );
            },
        );
        for texels in &mut found.texels {
            let last = size as i32 - 1;
            match mode {
                Wrap::Repeat if size.is_power_of_two() => {
                    simd::update(texels, pass.lanes, move |index| index & last as u32);
                }
                Wrap::ClampToEdge => {
                    simd::update(texels, pass.lanes, move |at| (at as i32).min(last).max(0) as u32);
                }
                _ => simd::update(texels, pass.lanes, |at| wrap(mode, at as i32, size) as u32),
            }
        }
        found
    }
}

/// The four channels of each lane's `texel`.
#[inline]
pub fn channels_of(mask: u64, mut texel: impl FnMut(usize) -> Texel) -> [Lanes; 4] {
    let mut channels = [[0; MAX_LANES]; 4];
    for lane in lanes(mask) {
        for (channel, bits) in channels.iter_mut().zip(texel(lane)) {
            channel[lane] = bits;
        }
    }
    channels
}

impl Texture {
    /// False if every level of detail gives the same, so that it need not be worked out.
    pub fn depends_on_lod(&self, sampler: &Sampler) -> bool {
        sampler.min != sampler.mag || sampler.mip.is_some() && self.visible_levels().len() > 1
    }

    /// The four channels, for the lanes of `lookups`.
    pub fn sample_wave(&self, sampler: &Sampler, lookups: &Lookups) -> [Lanes; 4] {
        let has_border = sampler.wrap[..2].contains(&Wrap::ClampToBorder);
        if self.axes() != 2 || has_border || lookups.references.is_some() {
            return channels_of(lookups.lanes, |lane| self.sample(sampler, &lookups.of_lane(lane)));
        }
        let mut texels = [[0; 4]; MAX_LANES];
        self.for_each_pass(sampler, lookups, |pass, level_weights| {
            if !pass.is_second {
                return self.filter_level(sampler, lookups, pass, &mut texels);
            }
            let mut seconds = [[0; 4]; MAX_LANES];
            self.filter_level(sampler, lookups, pass, &mut seconds);
            simd::for_each_lane(
                pass.lanes,
                #[inline(always)]
                |lane| {
                    texels[lane] = mix(texels[lane], level_weights[lane], || seconds[lane]);
                },
            );
        });
        if self.swizzle != Self::IDENTITY {
            for lane in lanes(lookups.lanes) {
                texels[lane] = self.swizzled(texels[lane]);
            }
        }
        let mut channels = [[0; MAX_LANES]; 4];
        simd::transpose(&texels, &mut channels);
        channels
    }

    /// Sets the texels of one pass's lanes.
    fn filter_level(
        &self,
        sampler: &Sampler,
        lookups: &Lookups,
        pass: Pass,
        texels: &mut [Texel; MAX_LANES],
    ) {
        let level = &self.visible_levels()[pass.level];
        let [width, height, layers] = level.size;
        let x = lookups.neighbours(0, width, sampler.wrap[0], pass);
        let y = lookups.neighbours(1, height, sampler.wrap[1], pass);

        // Where each lane's two rows start among the level's texels.
        let mut starts = [[0; MAX_LANES]; 2];
        let lane_layers = &lookups.layers.map(i32::cast_unsigned);
        for (starts, rows) in starts.iter_mut().zip(&y.texels) {
            simd::map(lane_layers, rows, rows, starts, pass.lanes, move |layer, row, _| {
                let layer = (layer as i32).min(layers as i32 - 1).max(0) as u32;
                (layer * height + row) * width
            });
        }

        let stored = &level.texels[..];
        simd::for_each_lane(
            pass.lanes,
            #[inline(always)]
            |lane| {
                let texel = |row: usize, column: usize| {
                    stored[(starts[row][lane] + x.texels[column][lane]) as usize]
                };
                let upper = mix(texel(0, 0), x.weights[lane], || texel(0, 1));
                let lower = mix(texel(1, 0), x.weights[lane], || texel(1, 1));
                texels[lane] = mix(upper, y.weights[lane], || lower);
            },
        );
    }

    /// Sorts the lanes by the level that they read and by its filter. `visit` also gets the weight
    /// of each lane's second level.
    pub(crate) fn for_each_pass(
        &self,
        sampler: &Sampler,
        lookups: &Lookups,
        mut visit: impl FnMut(Pass, &[f32; MAX_LANES]),
    ) {
        // Integers are never mixed.
        let can_mix = !self.format.is_integer();
        let is_linear = |filter| filter == Filter::Linear && can_mix;
        let mut weights = [0.0; MAX_LANES];
        let whole = Pass {
            lanes: lookups.lanes,
            level: 0,
            is_linear: is_linear(sampler.mag),
            is_second: false,
        };
        if !self.depends_on_lod(sampler) {
            return visit(whole, &weights);
        }

        let mut levels = [0; MAX_LANES];
        let mut minified = 0;
        let mut mixed = 0;
        for lane in lanes(lookups.lanes) {
            let lod = lookups.lods[lane] + sampler.lod_bias;
            let (level, fraction) = split(self.level_for(sampler, lod));
            levels[lane] = level as u32;
            weights[lane] = fraction;
            minified |= u64::from(lod > 0.0) << lane;
            mixed |= u64::from(can_mix && fraction != 0.0) << lane;
        }
        for (mut rest, filter) in [(minified, sampler.min), (whole.lanes & !minified, sampler.mag)]
        {
            while let Some(lane) = lanes(rest).next() {
                let level = levels[lane];
                let lanes = simd::mask_where(&levels, rest, move |other| other == level);
                let level = level as usize;
                let first = Pass { lanes, level, is_linear: is_linear(filter), is_second: false };
                visit(first, &weights);
                if lanes & mixed != 0 {
                    let lanes = lanes & mixed;
                    visit(Pass { lanes, level: level + 1, is_second: true, ..first }, &weights);
                }
                rest &= !lanes;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use core_pipeline::ImageDim;
    use itertools::iproduct;

    use super::*;
    use crate::Format;

    #[test]
    fn a_wave_gets_what_each_of_its_lanes_would() {
        let mut state = 1u32;
        let mut random = move || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as f32 / (1 << 22) as f32 - 1.0
        };
        let texel = |level, _, [x, y, z]: [u32; 3]| {
            [x * x, y + 3 * x, level, z].map(|number| (number as f32).to_bits())
        };
        let filters = [Filter::Nearest, Filter::Linear];
        let mips = [None, Some(Filter::Nearest), Some(Filter::Linear)];
        let wraps = [Wrap::Repeat, Wrap::MirroredRepeat, Wrap::ClampToEdge, Wrap::ClampToBorder];
        for (min, mag, mip, wrap) in iproduct!(filters, filters, mips, wraps) {
            let texture =
                Texture::generate((ImageDim::D2, true), Format::RGBA32F, [8, 5, 2], 4, texel);
            let sampler = Sampler { min, mag, mip, wrap: [wrap; 3], ..Sampler::default() };
            let mut lookups = Lookups::new(0xfff7_ffff_0fff_fffd, false);
            for lane in 0..MAX_LANES {
                lookups.coords[0][lane] = random();
                lookups.coords[1][lane] = random();
                lookups.lods[lane] = random();
                lookups.layers[lane] = random() as i32;
                lookups.offsets[0][lane] = random() as i32;
            }
            lookups.coords[0][..3].copy_from_slice(&[f32::NAN, 0.0, 1e30]);
            let expected =
                channels_of(lookups.lanes, |lane| texture.sample(&sampler, &lookups.of_lane(lane)));
            assert_eq!(texture.sample_wave(&sampler, &lookups), expected, "{sampler:?}");
        }
    }
}
