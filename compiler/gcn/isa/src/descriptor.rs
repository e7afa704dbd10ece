//! The descriptors through which shaders reach buffers and images, and the formats of buffer
//! elements.
//!
//! A descriptor is a few dwords that the driver writes to memory and the shader loads into SGPRs.
//! It says where a resource is, how large it is and how its elements are laid out.

use crate::{Chip, Dim, Generation};

/// A field of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub dword: u8,
    pub first: u8,
    /// The field may run on into the next dword.
    pub width: u8,
}

const fn bits(dword: u8, first: u8, width: u8) -> Bits {
    Bits { dword, first, width }
}

impl Bits {
    fn mask(self) -> u64 {
        (1 << self.width) - 1
    }

    pub fn get(self, descriptor: &[u32]) -> u32 {
        let word = |index: u8| u64::from(descriptor.get(usize::from(index)).copied().unwrap_or(0));
        let two_words = word(self.dword) | word(self.dword + 1) << 32;
        (two_words >> self.first & self.mask()) as u32
    }

    /// Sets bits in a field that is still clear. What does not fit is dropped.
    pub fn set(self, descriptor: &mut [u32], value: u32) {
        let placed = (u64::from(value) & self.mask()) << self.first;
        let words = &mut descriptor[usize::from(self.dword)..];
        for (word, part) in words.iter_mut().zip([placed, placed >> 32]) {
            *word |= part as u32;
        }
    }
}

/// The four dwords that tell a ray test where nodes are, and how to answer.
pub mod bvh {
    use super::*;

    /// The boxes that a ray hits come back sorted, nearest first.
    const SORTS_BOXES: Bits = bits(1, 31, 1);
    /// The number of 64-byte places for nodes, less one. They start at the base, which is before.
    const SIZE_LO: Bits = bits(2, 0, 32);
    const SIZE_HI: Bits = bits(3, 0, 10);
    /// A triangle's test gives barycentrics, rather than the triangle's id.
    const GIVES_BARYCENTRICS: Bits = bits(3, 24, 1);
    pub const TYPE: Bits = bits(3, 28, 4);
    pub const TYPE_CODE: u32 = 8;

    /// The descriptor with a base of 0 and the largest size.
    pub fn all_of_memory() -> [u32; 4] {
        let mut words = [0; 4];
        for field in [SORTS_BOXES, SIZE_LO, SIZE_HI, GIVES_BARYCENTRICS] {
            field.set(&mut words, u32::MAX);
        }
        TYPE.set(&mut words, TYPE_CODE);
        words
    }

    /// The dwords of each part of a ray test's address: the node's pointer, the ray's end, and its
    /// origin, direction and inverse direction.
    pub const ADDRESS_PARTS: [u8; 5] = [2, 1, 3, 3, 3];

    /// Whether an instruction has room to name each of those dwords. If not, it names the parts.
    pub fn names_dwords_apart(chip: &Chip) -> bool {
        chip.max_image_addresses >= ADDRESS_PARTS.iter().sum()
    }
}

/// The four dwords that describe a buffer.
pub mod buffer {
    use super::*;

    pub const BASE_LO: Bits = bits(0, 0, 32);
    pub const BASE_HI: Bits = bits(1, 0, 16);
    pub const STRIDE: Bits = bits(1, 16, 14);
    /// Bytes if the stride is 0 and on GFX8; otherwise elements.
    pub const NUM_RECORDS: Bits = bits(2, 0, 32);
    /// Three bits for each channel: 0, 1, or 4 to 7 for x to w.
    pub const DST_SEL: Bits = bits(3, 0, 12);
    pub const IDENTITY_DST_SEL: u32 = 0xfac;
    /// GFX8, when swizzled: 2 << this many bytes of one element lie together.
    pub const ELEMENT_SIZE: Bits = bits(3, 19, 2);
    /// When swizzled: 8 << this many elements are interleaved.
    pub const INDEX_STRIDE: Bits = bits(3, 21, 2);
    /// The lane's number is added to the index.
    pub const ADD_TID: Bits = bits(3, 23, 1);
    /// Some chips want this set.
    pub const RESOURCE_LEVEL: Bits = bits(3, 24, 1);
    /// RDNA: which of the following range checks an access must pass.
    pub const OOB_SELECT: Bits = bits(3, 28, 2);
    pub const CHECK_INDEX_AND_OFFSET: u32 = 0;
    pub const CHECK_INDEX: u32 = 1;
    pub const CHECK_NOT_EMPTY: u32 = 2;
    pub const CHECK_BYTE_OFFSET: u32 = 3;

    /// Nonzero interleaves elements. On GFX11, 2 << this many bytes of one lie together.
    pub fn swizzle(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 => bits(1, 31, 1),
            Generation::Gfx11 | Generation::Gfx12 => bits(1, 30, 2),
        }
    }

    /// When swizzled: 2 << this many bytes of one element lie together, or 4 with no such field.
    pub fn element_size(chip: &Chip) -> Option<Bits> {
        match chip.generation {
            Generation::Gfx8 => Some(ELEMENT_SIZE),
            Generation::Gfx9 | Generation::Gfx10_3 => None,
            Generation::Gfx11 | Generation::Gfx12 => Some(swizzle(chip)),
        }
    }

    /// A [`BufferFormat::descriptor_code`].
    pub fn format(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 => bits(3, 12, 7),
            Generation::Gfx11 | Generation::Gfx12 => bits(3, 12, 6),
        }
    }
}

/// The eight dwords that describe an image.
pub mod image {
    use super::*;

    /// The address, over 256.
    pub const BASE: Bits = bits(0, 0, 32);
    /// Before RDNA, which merges them: the sizes of a texel's channels, and the kind of number that
    /// they hold.
    pub const DATA_FORMAT: Bits = bits(1, 20, 6);
    pub const NUMBER_FORMAT: Bits = bits(1, 26, 4);
    /// Data formats.
    pub const FOUR_BYTES: u32 = 10;
    pub const FOUR_DWORDS: u32 = 14;
    /// Number formats whose integers reach the shader as floats of the same value.
    pub const UNSIGNED_SCALED: u32 = 2;
    pub const SIGNED_SCALED: u32 = 3;
    pub const DST_SEL: Bits = bits(3, 0, 12);
    /// See [`type_code`].
    pub const TYPE: Bits = bits(3, 28, 4);

    pub fn type_code(dim: Dim) -> u32 {
        8 + dim as u32
    }

    /// The width less one.
    pub fn width(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 => bits(2, 0, 14),
            Generation::Gfx10_3 | Generation::Gfx11 => bits(1, 30, 14),
            Generation::Gfx12 => bits(1, 30, 16),
        }
    }

    /// The height less one.
    pub fn height(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 | Generation::Gfx11 => {
                bits(2, 14, 14)
            }
            Generation::Gfx12 => bits(2, 14, 16),
        }
    }

    /// The depth less one; from GFX9, also an array's last layer.
    pub fn depth(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 | Generation::Gfx11 => {
                bits(4, 0, 13)
            }
            Generation::Gfx12 => bits(4, 0, 14),
        }
    }

    /// For a multisampled image, the logarithm of its number of samples.
    pub fn last_level(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 | Generation::Gfx11 => {
                bits(3, 16, 4)
            }
            Generation::Gfx12 => bits(3, 15, 5),
        }
    }

    pub fn last_layer(chip: &Chip) -> Bits {
        match chip.generation {
            Generation::Gfx8 => bits(5, 13, 13),
            Generation::Gfx9 | Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx12 => {
                depth(chip)
            }
        }
    }
}

/// The four dwords that describe a sampler.
pub mod sampler {
    use super::*;

    /// Coordinates count texels, rather than running from 0 to 1.
    pub const UNNORMALIZED: Bits = bits(0, 15, 1);
}

/// The formats of buffer elements whose channels have 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferFormat {
    /// 1 to 4.
    pub channels: u8,
    pub number: Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Uint,
    Sint,
    Float,
}

impl BufferFormat {
    fn all() -> impl Iterator<Item = BufferFormat> {
        (1..=4).flat_map(|channels| {
            [Number::Uint, Number::Sint, Number::Float].map(|number| Self { channels, number })
        })
    }

    /// Its code in an MTBUF instruction.
    pub fn code(self, chip: &Chip) -> u8 {
        let size = usize::from(self.channels - 1);
        let number = self.number as u8;
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 => {
                let data_format = [4, 11, 13, 14][size];
                let number_format = [4, 5, 7][usize::from(number)];
                data_format | number_format << 4
            }
            // RDNA numbers all formats in one list, where those of a size are neighbours.
            Generation::Gfx10_3 => [20, 62, 72, 75][size] + number,
            Generation::Gfx11 | Generation::Gfx12 => [20, 48, 58, 61][size] + number,
        }
    }

    /// Its code in a descriptor, where GCN has the two parts the other way round.
    pub fn descriptor_code(self, chip: &Chip) -> u32 {
        let code = u32::from(self.code(chip));
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 => (code & 15) << 3 | code >> 4,
            Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx12 => code,
        }
    }

    pub fn from_code(code: u8, chip: &Chip) -> Option<BufferFormat> {
        Self::all().find(|format| format.code(chip) == code)
    }

    pub fn from_descriptor_code(code: u32, chip: &Chip) -> Option<BufferFormat> {
        Self::all().find(|format| format.descriptor_code(chip) == code)
    }

    pub(crate) fn assembly_name(self, chip: &Chip) -> String {
        let sizes = vec!["32"; self.channels.into()].join("_");
        let number = ["UINT", "SINT", "FLOAT"][self.number as usize];
        match chip.generation {
            Generation::Gfx8 | Generation::Gfx9 => {
                format!("BUF_DATA_FORMAT_{sizes},BUF_NUM_FORMAT_{number}")
            }
            Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx12 => {
                format!("BUF_FMT_{sizes}_{number}")
            }
        }
    }
}
