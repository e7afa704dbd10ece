//! Texel formats. A texel is kept as a shader sees it, so a format only says how values round when
//! stored.

use half::f16;

/// Four channels of 32 bits: floats, or integers in an integer format.
pub type Texel = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Float,
    Uint,
    Sint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub channels: u8,
    /// Of each channel.
    pub bits: [u8; 4],
    pub numeric: Numeric,
}

/// A name is made of channels, a number of bits and a suffix. A prefix of another comes after it.
const CHANNEL_NAMES: &[(&str, u8)] = &[("RGBA", 4), ("RGB", 3), ("RG", 2), ("R", 1)];
const SUFFIXES: &[(&str, Numeric)] = &[
    ("", Numeric::Unorm),
    ("_SNORM", Numeric::Snorm),
    ("F", Numeric::Float),
    ("UI", Numeric::Uint),
    ("I", Numeric::Sint),
];

/// The formats whose channels differ in width, or are narrower than a byte.
const PACKED: &[(&str, Format)] = &[
    ("R11F_G11F_B10F", Format { channels: 3, bits: [11, 11, 10, 0], numeric: Numeric::Float }),
    ("RGB10_A2", Format { channels: 4, bits: [10, 10, 10, 2], numeric: Numeric::Unorm }),
    ("RGB10_A2UI", Format { channels: 4, bits: [10, 10, 10, 2], numeric: Numeric::Uint }),
    ("RGB565", Format { channels: 3, bits: [5, 6, 5, 0], numeric: Numeric::Unorm }),
    ("RGB5_A1", Format { channels: 4, bits: [5, 5, 5, 1], numeric: Numeric::Unorm }),
    ("RGBA4", Format::rgba(4, Numeric::Unorm)),
];

impl Format {
    pub const RGBA8: Self = Self::rgba(8, Numeric::Unorm);
    pub const RGBA32F: Self = Self::rgba(32, Numeric::Float);
    pub const DEPTH: Self = Self { channels: 1, bits: [32; 4], numeric: Numeric::Float };

    pub const fn rgba(bits: u8, numeric: Numeric) -> Self {
        Self { channels: 4, bits: [bits; 4], numeric }
    }

    /// From an OpenGL name without its `GL_`, such as `RG16F`.
    pub fn from_gl_name(name: &str) -> Option<Self> {
        if let Some(&(_, format)) = PACKED.iter().find(|&&(packed, _)| packed == name) {
            return Some(format);
        }
        if name.starts_with("DEPTH_COMPONENT") {
            return Some(Self::DEPTH);
        }
        let (rest, channels) = CHANNEL_NAMES
            .iter()
            .find_map(|&(prefix, channels)| Some((name.strip_prefix(prefix)?, channels)))?;
        let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let bits = match rest.strip_suffix(suffix)? {
            "" => 8,
            digits => digits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32))?,
        };
        let &(_, numeric) = SUFFIXES.iter().find(|&&(known, _)| known == suffix)?;
        Some(Self { channels, bits: [bits; 4], numeric })
    }

    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    /// The bits of 1 in this format's kind of number.
    pub fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1f32.to_bits() }
    }

    /// What reading `texel` back gives once it has been stored.
    #[inline]
    pub fn round(self, texel: Texel) -> Texel {
        if self == Self::RGBA8 {
            let round = |channel: usize| round_unorm(texel[channel], 255.0);
            return [round(0), round(1), round(2), round(3)];
        }
        let mut rounded = [0, 0, 0, self.one()];
        for channel in 0..usize::from(self.channels) {
            rounded[channel] = self.round_channel(texel[channel], self.bits[channel]);
        }
        rounded
    }

    /// The same for the pixels of a quad, nearly all of which have one of two formats.
    #[inline(always)]
    pub(crate) fn round_quad(self, mut texels: [Texel; 4]) -> [Texel; 4] {
        match self {
            Self::RGBA8 => {
                for bits in texels.as_flattened_mut() {
                    *bits = round_unorm(*bits, 255.0);
                }
                texels
            }
            Self::RGBA32F => texels,
            _ => texels.map(|texel| self.round(texel)),
        }
    }

    fn round_channel(self, bits: u32, width: u8) -> u32 {
        let unsigned_max = u32::MAX >> (32 - width);
        let signed_max = (unsigned_max >> 1) as i32;
        match self.numeric {
            Numeric::Unorm => round_unorm(bits, unsigned_max as f32),
            Numeric::Snorm => {
                let steps = signed_max as f32;
                let stored = libm::roundf(f32::from_bits(bits).clamp(-1.0, 1.0) * steps) as i32;
                (stored as f32 / steps).to_bits()
            }
            Numeric::Float if width < 16 => {
                round_small_float(f32::from_bits(bits), width).to_bits()
            }
            Numeric::Float if width == 16 => f16::from_f32(f32::from_bits(bits)).to_f32().to_bits(),
            Numeric::Float => bits,
            Numeric::Uint => bits.min(unsigned_max),
            Numeric::Sint => (bits as i32).clamp(-signed_max - 1, signed_max) as u32,
        }
    }
}

/// A float of 10 or 11 bits is a half without its sign and its last bits. A finite value stays
/// finite.
fn round_small_float(value: f32, width: u8) -> f32 {
    if value.is_nan() || value == f32::INFINITY {
        return value;
    }
    let dropped = 15 - width;
    let largest = f16::MAX.to_bits() >> dropped;
    let half = f16::from_f32(if value > 0.0 { value } else { 0.0 }).to_bits();
    let nearest = (half + (1 << (dropped - 1))) >> dropped;
    f16::from_bits(nearest.min(largest) << dropped).to_f32()
}

/// Adding and taking away 2^23 rounds to the nearest integer without a call, so the four channels
/// vectorise.
#[inline(always)]
fn round_unorm(bits: u32, steps: f32) -> u32 {
    const NO_FRACTION: f32 = (1 << 23) as f32;
    let clamped = crate::float::saturate(f32::from_bits(bits));
    ((clamped * steps + NO_FRACTION - NO_FRACTION) / steps).to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storing_rounds_clamps_and_fills_missing_channels() {
        let round = |name, texel: [f32; 4]| {
            Format::from_gl_name(name).unwrap().round(texel.map(f32::to_bits)).map(f32::from_bits)
        };
        assert_eq!(round("RGBA8", [0.2001, -3.0, 7.0, f32::NAN]), [0.2, 0.0, 1.0, 0.0]);
        assert_eq!(round("RG16F", [2049.0, -0.5, 9.0, 9.0]), [2048.0, -0.5, 0.0, 1.0]);
        assert_eq!(Format::from_gl_name("R8I").unwrap().round([300, 1, 1, 5]), [127, 0, 0, 1]);
        assert_eq!(
            round("R11F_G11F_B10F", [1.02, 1e9, 1.02, 0.0]),
            [1.015625, 65024.0, 1.03125, 1.0]
        );
        assert_eq!(
            round("R11F_G11F_B10F", [-1.0, f32::INFINITY, 1e9, 0.0]),
            [0.0, f32::INFINITY, 64512.0, 1.0]
        );
        assert_eq!(round("RGB10_A2", [0.0, 1.0, 0.001, 0.4]), [0.0, 1.0, 1.0 / 1023.0, 1.0 / 3.0]);
        assert_eq!(
            Format::from_gl_name("RGB10_A2UI").unwrap().round([2000, 7, 0, 7]),
            [1023, 7, 0, 3]
        );
        assert_eq!(Format::from_gl_name("RGB9_E5"), None);
    }
}
