//! Takes apart the address of an image instruction, which is a list of VGPRs.

use gcn_isa::{Action, Dim, Flags, Image, Opcode};
use sim::float::from_half;
use sim::mask::lanes;
use sim::simd::{Lanes, MAX_LANES};
use sim::{Lookups, Texture};

use super::kernels::bit_field;
use crate::program::Op;
use crate::registers::Vector;

const ZEROS: &Lanes = &[0; MAX_LANES];

/// What the instruction lacks is zero.
pub struct Address<'a> {
    offsets: &'a Lanes,
    bias: &'a Lanes,
    reference: Option<&'a Lanes>,
    gradients: [[&'a Lanes; 3]; 2],
    /// Floats for sampling, else integers: x, y, and z or the layer.
    coordinates: [&'a Lanes; 3],
    /// An explicit level, or the lowest one allowed.
    pub level: &'a Lanes,
}

pub fn samples(op: &Op) -> bool {
    matches!(op.info.action, Action::Sample | Action::Gather | Action::QueryLod)
}

pub fn takes_derivatives(op: &Op) -> bool {
    samples(op) && !op.has(Flags::LOD | Flags::LOD_ZERO | Flags::GRADIENTS)
}

impl<'a> Address<'a> {
    /// `widened` is room for the values that come as halves.
    pub fn read(
        op: &Op,
        image: Image,
        vgprs: &'a [Vector],
        registers: &[usize],
        widened: &'a mut Vec<Lanes>,
    ) -> Self {
        let mut words = registers.iter().map(|&vgpr| &vgprs[vgpr].values);
        let mut next_if = |flag: Flags| if op.has(flag) { words.next() } else { None };
        let offsets = next_if(Flags::OFFSET).unwrap_or(ZEROS);
        let bias = next_if(Flags::BIAS).unwrap_or(ZEROS);
        let reference = next_if(Flags::COMPARE);
        let axes = if op.has(Flags::GRADIENTS) { image.dim.gradients().into() } else { 0 };

        // Halves come two to a register, and each gradient starts a new one.
        let widen = |bits| if samples(op) { from_half(bits).to_bits() } else { bits as i16 as u32 };
        let split = |pair: &Lanes| [0, 16].map(|shift| pair.map(|bits| widen(bits >> shift)));
        let mut gradients = [[ZEROS; 3]; 2];
        for gradient in &mut gradients {
            if op.has(Flags::G16) {
                let pairs = words.by_ref().take(usize::div_ceil(axes, 2));
                widened.extend(pairs.flat_map(split).take(axes));
            } else {
                for component in &mut gradient[..axes] {
                    *component = words.next().unwrap_or(ZEROS);
                }
            }
        }
        let gradient_halves = widened.len();
        if image.a16 {
            widened.push(bias.map(widen));
            widened.extend(words.by_ref().flat_map(split));
        }
        let widened: &'a [Lanes] = widened;
        let (of_gradients, rest) = widened.split_at(gradient_halves);
        let components = gradients.iter_mut().flat_map(|gradient| &mut gradient[..axes]);
        for (component, half) in components.zip(of_gradients) {
            *component = half;
        }

        // The coordinates and then the level.
        let (bias, [x, y, z, w]) = if image.a16 {
            (&rest[0], [1, 2, 3, 4].map(|index| rest.get(index).unwrap_or(ZEROS)))
        } else {
            (bias, [(); 4].map(|()| words.next().unwrap_or(ZEROS)))
        };
        let (coordinates, level) = match image.dim {
            _ if op.opcode() == Opcode::image_get_resinfo => ([ZEROS; 3], x),
            Dim::D1 => ([x, ZEROS, ZEROS], y),
            Dim::D1Array => ([x, ZEROS, y], z),
            Dim::D2 => ([x, y, ZEROS], z),
            // All the samples of a texel hold one value.
            Dim::D2Msaa => ([x, y, ZEROS], ZEROS),
            Dim::D2MsaaArray => ([x, y, z], ZEROS),
            Dim::D3 | Dim::Cube | Dim::D2Array => ([x, y, z], w),
        };
        Address { offsets, bias, reference, gradients, coordinates, level }
    }

    /// A lane's coordinates and its level, for an access without a sampler.
    #[inline]
    pub fn texel(&self, lane: usize) -> ([i32; 3], u32) {
        let [x, y, z] = self.coordinates;
        ([x[lane] as i32, y[lane] as i32, z[lane] as i32], self.level[lane])
    }

    /// Fills in all of the look-ups but their level of detail.
    pub fn place(&self, op: &Op, image: Image, texture: &Texture, lookups: &mut Lookups) {
        for (coords, bits) in lookups.coords.iter_mut().zip(self.coordinates) {
            *coords = bits.map(f32::from_bits);
        }
        lookups.references = self.reference.map(|bits| bits.map(f32::from_bits));
        if op.has(Flags::OFFSET) {
            for (offsets, first) in lookups.offsets.iter_mut().zip([0, 8, 16]) {
                *offsets = self.offsets.map(|bits| bit_field(bits.into(), first, 6, true) as i32);
            }
        }
        if image.dim.is_layered() {
            lookups.layers = lookups.coords[2].map(|layer| layer.round_ties_even() as i32);
        }
        if image.dim == Dim::Cube {
            // A face runs from 1 to 2.
            for coord in lookups.coords.as_flattened_mut() {
                *coord -= 1.0;
            }
            let layers = texture.size(0)[2] as i32;
            lookups.layers = lookups.layers.map(|layer| cube_layer(layer, layers));
        }
    }

    pub fn find_lods(&self, op: &Op, texture: &Texture, lookups: &mut Lookups) {
        let at =
            |[x, y, z]: [&Lanes; 3], lane: usize| [x[lane], y[lane], z[lane]].map(f32::from_bits);
        if op.has(Flags::LOD) {
            lookups.lods = self.level.map(f32::from_bits);
        } else if op.has(Flags::GRADIENTS) {
            for lane in lanes(lookups.lanes) {
                let [across, down] = self.gradients.map(|gradient| at(gradient, lane));
                lookups.lods[lane] = texture.lod(across, down, lookups.unnormalized);
            }
        } else if takes_derivatives(op) {
            lookups.take_derivatives(texture, |from, to| {
                let (from, to) = (at(self.coordinates, from), at(self.coordinates, to));
                [0, 1, 2].map(|axis| to[axis] - from[axis])
            });
            for (lod, &bias) in lookups.lods.iter_mut().zip(self.bias) {
                *lod += f32::from_bits(bias);
            }
        }
        if op.has(Flags::MIN_LOD) {
            for (lod, &least) in lookups.lods.iter_mut().zip(self.level) {
                *lod = lod.max(f32::from_bits(least));
            }
        }
    }
}

/// In an address each cube takes eight layers, and in a texture six.
fn cube_layer(addressed: i32, layers: i32) -> i32 {
    let layer = (addressed >> 3) * 6 + (addressed & 7);
    if layers < 6 || (0..layers).contains(&layer) {
        return layer;
    }
    // Beyond either end of an array of cubes lies the same face of the nearest cube.
    layer.rem_euclid(6) + if layer < 0 { 0 } else { layers - 6 }
}
