//! Filtering: wrap modes, mipmap selection, depth comparison and gathers, as the OpenGL
//! specification defines them.
//!
//! A look-up goes in three steps. The level of detail, the logarithm of how many texels one pixel
//! spans, picks a mipmap level or two. In each, the coordinates pick the nearest texel, or two
//! along each axis. Those texels are then mixed by their distances.
//!
//! A cube is sampled as a 2D array of its faces, as the hardware does; filtering does not cross a
//! face's edge.

use core_pipeline::ImageDim;

use crate::{Compare, Filter, Level, Texel, Texture, Wrap};

#[derive(Clone, Debug, PartialEq)]
pub struct Sampler {
    pub mag: Filter,
    pub min: Filter,
    /// `None` keeps to the base level.
    pub mip: Option<Filter>,
    pub wrap: [Wrap; 3],
    pub border: [f32; 4],
    pub lod_bias: f32,
    /// Used only by look-ups that have a reference value.
    pub compare: Compare,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag: Filter::Nearest,
            min: Filter::Nearest,
            mip: None,
            wrap: [Wrap::ClampToEdge; 3],
            border: [0.0; 4],
            lod_bias: 0.0,
            compare: Compare::LessEqual,
        }
    }
}

/// One lane's operands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookup {
    /// s, t and r; those that the texture lacks are ignored. On a cube, s and t run from 0 to 1
    /// across the face.
    pub coord: [f32; 3],
    /// The coordinates count texels, as those of a rectangle texture do.
    pub unnormalized: bool,
    /// Clamped to the texture's layers. For a cube it is `6 * cube + face`.
    pub layer: i32,
    /// An explicit one, or [`Texture::lod`] plus the shader's bias. The sampler's bias is added
    /// here.
    pub lod: f32,
    pub offset: [i32; 3],
    /// The value to compare depth with. All four channels of the result then hold the outcome.
    pub reference: Option<f32>,
}

/// For each face (+x, -x, +y, -y, +z, -z), the axis and sign of s, t and the major axis.
const CUBE_FACES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

fn on_face(face: u32, vector: [f32; 3]) -> [f32; 3] {
    CUBE_FACES[face as usize].map(|(axis, sign)| vector[axis] * sign)
}

/// In a tie, z wins over y and y over x.
fn face_of(direction: [f32; 3]) -> u32 {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis as u32 + u32::from(direction[axis] < 0.0)
}

/// What the hardware's cube instructions work from: the face that a direction points at, and its
/// s, t and major axis before any division. The major axis keeps its sign.
pub fn cube_axes(direction: [f32; 3]) -> (u32, [f32; 3]) {
    let face = face_of(direction);
    let [s, t, (major_axis, _)] = CUBE_FACES[face as usize];
    // A negation flips the sign of a NaN, which a product with -1 need not.
    let signed = |(axis, sign): (usize, f32)| {
        if sign < 0.0 { -direction[axis] } else { direction[axis] }
    };
    (face, [signed(s), signed(t), direction[major_axis]])
}

/// The face that a direction points at, and s and t on it.
pub fn cube_face(direction: [f32; 3]) -> (u32, [f32; 3]) {
    let face = face_of(direction);
    let [s, t, major] = on_face(face, direction);
    (face, [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0])
}

/// The direction that points at s and t, from 0 to 1, on a face: the inverse of [`cube_face`].
pub fn cube_direction(face: u32, s: f32, t: f32) -> [f32; 3] {
    let on_face = [2.0 * s - 1.0, 2.0 * t - 1.0, 1.0];
    let mut direction = [0.0; 3];
    for ((axis, sign), value) in CUBE_FACES[face as usize].into_iter().zip(on_face) {
        direction[axis] = sign * value;
    }
    direction
}

/// The change in [`cube_face`]'s s and t for a small `change` of direction.
pub fn cube_gradient(direction: [f32; 3], change: [f32; 3]) -> [f32; 3] {
    let face = face_of(direction);
    let [s, t, major] = on_face(face, direction);
    let [ds, dt, dmajor] = on_face(face, change);
    // The derivative of the quotients in `cube_face`.
    [0.5 * (ds - s * dmajor / major) / major, 0.5 * (dt - t * dmajor / major) / major, 0.0]
}

/// The texel that `index` stands for; out of range where it is the border.
#[inline]
pub(crate) fn wrap(mode: Wrap, index: i32, size: u32) -> i32 {
    let size = size as i32;
    match mode {
        _ if (0..size).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::MirroredRepeat => {
            let folded = index.rem_euclid(2 * size);
            folded.min(2 * size - 1 - folded)
        }
        Wrap::ClampToEdge => index.clamp(0, size - 1),
        Wrap::ClampToBorder => index,
    }
}

/// Wasm has an instruction for it. Elsewhere, a call to `floorf` would take as long as the rest of
/// a look-up.
#[inline(always)]
pub(crate) fn floor(value: f32) -> i32 {
    if cfg!(target_arch = "wasm32") {
        return value.floor() as i32;
    }
    let truncated = value as i32;
    truncated.saturating_sub((truncated as f32 > value).into())
}

/// The integer part and the fraction, which has eight bits as in the hardware.
#[inline(always)]
pub(crate) fn split(position: f32) -> (i32, f32) {
    let fixed = floor(position * 256.0 + 0.5);
    (fixed >> 8, (fixed & 255) as f32 / 256.0)
}

/// Leaves `second` alone where it has no weight, so that an infinity there does no harm.
#[inline(always)]
pub(crate) fn mix(first: Texel, weight: f32, second: impl FnOnce() -> Texel) -> Texel {
    if weight == 0.0 {
        return first;
    }
    crate::simd::interpolate(first, second(), weight)
}

impl Texture {
    /// The number of filtered coordinates.
    pub fn axes(&self) -> usize {
        match self.dim {
            ImageDim::D1 | ImageDim::Buffer => 1,
            ImageDim::D3 => 3,
            _ => 2,
        }
    }

    /// The level of detail for the changes of [`Lookup::coord`] from one pixel to the next in x and
    /// in y.
    pub fn lod(&self, ddx: [f32; 3], ddy: [f32; 3], unnormalized: bool) -> f32 {
        let size = if unnormalized { [1; 3] } else { self.size(0) };
        // The squares of the two distances, in texels.
        let mut across = 0.0f32;
        let mut down = 0.0f32;
        for axis in 0..self.axes() {
            let dx = ddx[axis] * size[axis] as f32;
            let dy = ddy[axis] * size[axis] as f32;
            across += dx * dx;
            down += dy * dy;
        }
        // Halving the logarithm takes the square root.
        0.5 * libm::log2f(across.max(down))
    }

    /// `textureQueryLod`: the level that would be read, and the biased level of detail.
    pub fn query_lod(&self, sampler: &Sampler, lod: f32) -> [f32; 2] {
        let lod = lod + sampler.lod_bias;
        [self.level_for(sampler, lod), lod]
    }

    /// The level to read, with a fraction where two are mixed.
    #[inline]
    pub(crate) fn level_for(&self, sampler: &Sampler, lod: f32) -> f32 {
        let clamped = lod.max(0.0).min((self.visible_levels().len() - 1) as f32);
        match sampler.mip {
            None => 0.0,
            // To the nearest, with a half going down.
            Some(Filter::Nearest) => -floor(0.5 - clamped) as f32,
            Some(Filter::Linear) => clamped,
        }
    }

    pub fn sample(&self, sampler: &Sampler, lookup: &Lookup) -> Texel {
        let lod = lookup.lod + sampler.lod_bias;
        let filter = if lod > 0.0 { sampler.min } else { sampler.mag };
        // Integers are never mixed.
        let can_mix = !self.format.is_integer();
        let linear = filter == Filter::Linear && can_mix;
        let (level, fraction) = split(self.level_for(sampler, lod));
        let weight = if can_mix { fraction } else { 0.0 };
        let filtered = |level: i32| Taps::new(self, level as usize, sampler, lookup).filter(linear);
        let texel = mix(filtered(level), weight, || filtered(level + 1));
        if lookup.reference.is_some() { texel } else { self.swizzled(texel) }
    }

    /// One channel of the base level's four texels that linear filtering would use, in
    /// `textureGather`'s order.
    pub fn gather(&self, sampler: &Sampler, lookup: &Lookup, channel: usize) -> Texel {
        // Levels are never mixed, so the nearest is read.
        let level = (self.level_for(sampler, lookup.lod) - 0.5).ceil() as usize;
        let taps = Taps::new(self, level, sampler, lookup);
        let [(x, _), (y, _), (z, _)] = [0, 1, 2].map(|axis| taps.neighbours(axis, true));
        [[x[0], y[1]], [x[1], y[1]], [x[1], y[0]], [x[0], y[0]]].map(|[x, y]| {
            let texel = taps.texel([x, y, z[0]]);
            if lookup.reference.is_some() { texel[0] } else { self.swizzled(texel)[channel & 3] }
        })
    }
}

/// One look-up in one level.
struct Taps<'a> {
    axes: usize,
    level: &'a Level,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
}

impl<'a> Taps<'a> {
    fn new(texture: &'a Texture, level: usize, sampler: &'a Sampler, lookup: &'a Lookup) -> Self {
        Self { axes: texture.axes(), level: &texture.visible_levels()[level], sampler, lookup }
    }

    /// The two texels along an axis that the look-up lies between, and the weight of the second.
    #[inline(always)]
    fn neighbours(&self, axis: usize, linear: bool) -> ([i32; 2], f32) {
        let size = self.level.size[axis];
        if axis >= self.axes {
            let fixed = if axis == 2 { self.lookup.layer.clamp(0, size as i32 - 1) } else { 0 };
            return ([fixed; 2], 0.0);
        }
        let scale = if self.lookup.unnormalized { 1.0 } else { size as f32 };
        let position = self.lookup.coord[axis] * scale + self.lookup.offset[axis] as f32;
        // A texel's value belongs to its centre, half a texel in.
        let (first, weight) = if linear { split(position - 0.5) } else { (floor(position), 0.0) };
        let mode = self.sampler.wrap[axis];
        ([wrap(mode, first, size), wrap(mode, first.saturating_add(1), size)], weight)
    }

    /// A texel or the border, or the outcome of comparing with it.
    #[inline(always)]
    fn texel(&self, at: [i32; 3]) -> Texel {
        let texel = match self.level.index(at) {
            Some(index) => self.level.texels[index],
            None => self.sampler.border.map(f32::to_bits),
        };
        let Some(reference) = self.lookup.reference else { return texel };
        // Depth formats are fixed-point, so the reference is clamped to their range.
        let passes =
            self.sampler.compare.holds(reference.clamp(0.0, 1.0), f32::from_bits(texel[0]));
        [f32::from(u8::from(passes)).to_bits(); 4]
    }

    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
    fn filter(&self, linear: bool) -> Texel {
        let ([x0, x1], x_weight) = self.neighbours(0, linear);
        let ([y0, y1], y_weight) = self.neighbours(1, linear);
        let ([z0, z1], z_weight) = self.neighbours(2, linear);
        let row = |y, z| mix(self.texel([x0, y, z]), x_weight, || self.texel([x1, y, z]));
        let slice = |z| mix(row(y0, z), y_weight, || row(y1, z));
        mix(slice(z0), z_weight, || slice(z1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;

    /// Each texel holds its x, its y and its level.
    fn ramp() -> Texture {
        let texel = |level, _, [x, y, _]: [u32; 3]| [x, y, level, 1].map(|n| (n as f32).to_bits());
        Texture::generate((ImageDim::D2, false), Format::RGBA32F, [4, 4, 1], 3, texel)
    }

    fn at(s: f32, t: f32, lod: f32) -> Lookup {
        Lookup { coord: [s, t, 0.0], lod, ..Lookup::default() }
    }

    #[test]
    fn filters_between_texels_and_levels() {
        let sampler =
            Sampler { mag: Filter::Linear, mip: Some(Filter::Linear), ..Sampler::default() };
        assert_eq!(
            ramp().sample(&sampler, &at(0.5, 0.25, 0.0)).map(f32::from_bits),
            [1.5, 0.5, 0.0, 1.0]
        );
        assert_eq!(f32::from_bits(ramp().sample(&sampler, &at(0.0, 0.0, 1.25))[2]), 1.25);
        assert_eq!(ramp().lod([1.0, 0.0, 0.0], [0.0, 0.25, 0.0], false), 2.0);
    }

    #[test]
    fn wraps_in_every_mode() {
        let modes = [Wrap::Repeat, Wrap::MirroredRepeat, Wrap::ClampToEdge, Wrap::ClampToBorder];
        let red = modes.map(|mode| {
            let sampler = Sampler { wrap: [mode; 3], border: [9.0; 4], ..Sampler::default() };
            f32::from_bits(ramp().sample(&sampler, &at(1.3, 0.0, 0.0))[0])
        });
        assert_eq!(red, [1.0, 2.0, 3.0, 9.0]);
    }

    #[test]
    fn gathers_counter_clockwise_from_the_upper_left() {
        assert_eq!(
            ramp().gather(&Sampler::default(), &at(0.5, 0.5, 0.0), 0).map(f32::from_bits),
            [1.0, 2.0, 2.0, 1.0]
        );
    }

    #[test]
    fn a_direction_picks_a_face() {
        assert_eq!(cube_face([-2.0, 1.0, 0.0]), (1, [0.5, 0.25, 0.0]));
        for face in 0..6 {
            assert_eq!(cube_face(cube_direction(face, 0.25, 0.625)), (face, [0.25, 0.625, 0.0]));
        }
    }
}
