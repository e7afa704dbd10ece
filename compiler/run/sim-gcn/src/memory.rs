//! The address space. Bits 32 to 47 of an address pick a region, and the rest is an offset into it.

use sim::Resources;

use crate::registers::{GARBAGE, Word};

/// Memory that only shaders use. It carries poison, since spills and stage outputs pass through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Private {
    Lds,
    Scratch,
    EsGsRing,
    GsVsRing,
    TessFactors,
    TessOffchip,
    AttributeRing,
}

impl Private {
    const ALL: [Private; 7] = {
        use Private::*;
        [Lds, Scratch, EsGsRing, GsVsRing, TessFactors, TessOffchip, AttributeRing]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Lds => "LDS",
            Self::Scratch => "scratch memory",
            Self::EsGsRing => "the ES-GS ring",
            Self::GsVsRing => "the GS-VS ring",
            Self::TessFactors => "the factor ring",
            Self::TessOffchip => "the off-chip ring",
            Self::AttributeRing => "the attribute ring",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// One of the pipeline's buffers, at the address that the API gives it.
    Buffer(usize),
    /// A texel buffer, with [`TEXEL_BYTES`] for each texel whatever its format.
    Texels(usize),
    Vertices,
    Private(Private),
    /// Code and the driver's tables, which shaders reach by 32-bit addresses.
    Driver,
}

pub const TEXEL_BYTES: u32 = 16;

// The numbers of the regions. Those of buffers start at 0.
const FIRST_TEXELS: usize = 0x4000;
const VERTICES: usize = 0x7eff;
const FIRST_PRIVATE: usize = 0x7f00;

/// What is known of a dword of private memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unwritten,
    Defined,
    Poison,
}

/// Starts empty and grows as it is written, up to its size.
#[derive(Default)]
pub struct PrivateMemory {
    size: usize,
    bytes: Vec<u8>,
    /// One for each dword.
    marks: Vec<Mark>,
}

impl PrivateMemory {
    pub fn reset(&mut self, size: usize) {
        self.size = size;
        self.bytes.clear();
        self.marks.clear();
    }

    fn mark(&self, offset: usize) -> Mark {
        self.marks.get(offset / 4).copied().unwrap_or(Mark::Unwritten)
    }

    /// The dword at `offset`, if something defined has been stored there.
    pub fn defined(&self, offset: usize) -> Option<u32> {
        read(&self.bytes, offset, 4).filter(|_| self.mark(offset) == Mark::Defined)
    }

    /// Unwritten memory is not poison, since the source itself may read what it never wrote.
    fn load(&self, offset: usize, size: usize) -> Option<Word> {
        if offset.saturating_add(size) > self.size {
            return None;
        }
        let value = read(&self.bytes, offset, size).unwrap_or(GARBAGE >> (32 - 8 * size));
        Some(Word { value, poison: self.mark(offset) == Mark::Poison })
    }

    fn store(&mut self, offset: usize, size: usize, word: Word) -> Option<()> {
        let end = offset.checked_add(size).filter(|&end| end <= self.size)?;
        if end > self.bytes.len() {
            self.bytes.resize(end.next_multiple_of(1024), GARBAGE as u8);
            self.marks.resize(self.bytes.len() / 4, Mark::Unwritten);
        }
        // A dword of which any part is defined counts as defined.
        let keeps_defined_part = size < 4 && self.mark(offset) == Mark::Defined;
        let is_poison = word.poison && !keeps_defined_part;
        self.marks[offset / 4] = if is_poison { Mark::Poison } else { Mark::Defined };
        write(&mut self.bytes, offset, size, word.value)
    }
}

#[inline]
fn read(bytes: &[u8], offset: usize, size: usize) -> Option<u32> {
    let bytes = bytes.get(offset..offset.checked_add(size)?)?;
    Some(match bytes.try_into() {
        Ok(dword) => u32::from_le_bytes(dword),
        Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
    })
}

fn write(bytes: &mut [u8], offset: usize, size: usize, value: u32) -> Option<()> {
    bytes.get_mut(offset..offset.checked_add(size)?)?.copy_from_slice(&value.to_le_bytes()[..size]);
    Some(())
}

#[derive(Default)]
pub struct Memory {
    /// The upper half of 32-bit addresses.
    pub address_high: u32,
    pub driver: Vec<u8>,
    private: [PrivateMemory; Private::ALL.len()],
}

impl Memory {
    pub fn new(address_high: u32) -> Memory {
        Memory { address_high, ..Memory::default() }
    }

    pub fn private(&mut self, which: Private) -> &mut PrivateMemory {
        &mut self.private[which as usize]
    }

    pub fn address_of(&self, region: Region) -> u64 {
        let number = match region {
            Region::Buffer(index) => return Resources::address_of(index),
            Region::Texels(index) => FIRST_TEXELS + index,
            Region::Vertices => VERTICES,
            Region::Private(which) => FIRST_PRIVATE + which as usize,
            Region::Driver => self.address_high as usize & 0xffff,
        };
        (number as u64) << 32
    }

    /// The region that an address is in, and the offset there.
    #[inline]
    pub fn resolve(&self, address: u64) -> (Region, usize) {
        let number = (address >> 32) as usize & 0xffff;
        let region = match number {
            _ if number == self.address_high as usize & 0xffff => Region::Driver,
            FIRST_TEXELS..VERTICES => Region::Texels(number - FIRST_TEXELS),
            VERTICES => Region::Vertices,
            _ => match Private::ALL.get(number.wrapping_sub(FIRST_PRIVATE)) {
                Some(&which) => Region::Private(which),
                None => Region::Buffer(number),
            },
        };
        (region, address as u32 as usize)
    }

    /// Loads 1, 2 or 4 bytes; `None` if nothing is there.
    #[inline]
    pub fn load(&self, resources: &Resources, address: u64, size: usize) -> Option<Word> {
        let (region, offset) = self.resolve(address);
        let bytes = match region {
            Region::Buffer(index) => resources.buffers.get(index)?,
            Region::Vertices => &resources.vertex_buffer,
            Region::Driver => &self.driver,
            Region::Private(which) => return self.private[which as usize].load(offset, size),
            Region::Texels(index) => {
                let texels = &resources.textures.get(index)?.levels[0].texels;
                let texel = texels.get(offset / TEXEL_BYTES as usize)?;
                return Some(texel[offset / 4 % 4].into());
            }
        };
        read(bytes, offset, size).map(Word::from)
    }

    /// Stores 1, 2 or 4 bytes; `None` if no writable memory is there.
    pub fn store(
        &mut self,
        resources: &mut Resources,
        address: u64,
        size: usize,
        word: Word,
    ) -> Option<()> {
        match self.resolve(address) {
            (Region::Buffer(index), offset) => {
                write(resources.buffers.get_mut(index)?, offset, size, word.value)
            }
            (Region::Private(which), offset) => self.private(which).store(offset, size, word),
            (Region::Texels(index), offset) => {
                let texture = resources.textures.get_mut(index)?;
                let texel = texture.levels[0].texels.get_mut(offset / TEXEL_BYTES as usize)?;
                texel[offset / 4 % 4] = word.value;
                *texel = texture.format.round(*texel);
                Some(())
            }
            (Region::Vertices | Region::Driver, _) => None,
        }
    }
}
