//! The address space. Bits 32 to 47 of an address pick a region, and the rest is an offset into it.

use sim::mask::lanes;
use sim::simd::{self, Lanes};
use sim::{Resources, Space, Storage, TEXEL_BYTES, Texture};
use strum::VariantArray;

use crate::registers::{GARBAGE, Vector, Word};

/// Memory that only shaders use. It carries poison, since spills and stage outputs pass through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Private {
    Lds,
    Scratch,
    EsGsRing,
    GsVsRing,
    TessFactors,
    TessOffchip,
    AttributeRing,
    /// For each feedback buffer: the ordered id whose turn it is, and the bytes that are taken.
    FeedbackCounters,
    DrawRing,
    PayloadRing,
    MeshScratchRing,
}

impl Private {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lds => "LDS",
            Self::Scratch => "scratch memory",
            Self::EsGsRing => "the ES-GS ring",
            Self::GsVsRing => "the GS-VS ring",
            Self::TessFactors => "the factor ring",
            Self::TessOffchip => "the off-chip ring",
            Self::AttributeRing => "the attribute ring",
            Self::DrawRing => "the draw ring",
            Self::PayloadRing => "the payload ring",
            Self::MeshScratchRing => "the mesh scratch ring",
            Self::FeedbackCounters => "transform feedback's counters",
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

impl Region {
    pub fn space(self) -> Space {
        match self {
            Region::Buffer(index) => Space::Stored(Storage::Buffer(index as u32)),
            Region::Texels(index) => Space::Stored(Storage::Texture(index as u32)),
            Region::Private(Private::Lds) => Space::Lds,
            _ => Space::Other,
        }
    }
}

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
#[derive(Clone, Default)]
pub struct PrivateMemory {
    size: usize,
    bytes: Vec<u8>,
    /// One for each dword.
    marks: Vec<Mark>,
    /// Whether any mark has been [`Mark::Poison`].
    has_poison: bool,
}

impl PrivateMemory {
    pub fn reset(&mut self, size: usize) {
        self.size = size;
        self.bytes.clear();
        self.marks.clear();
        self.has_poison = false;
    }

    fn mark(&self, offset: usize) -> Mark {
        self.marks.get(offset / 4).copied().unwrap_or(Mark::Unwritten)
    }

    /// The dword at `offset`, if something defined has been stored there.
    pub fn defined(&self, offset: usize) -> Option<u32> {
        read(&self.bytes, offset, 4).filter(|_| self.mark(offset) == Mark::Defined)
    }

    /// Stores a dword as the fixed-function hardware does. One past the end is dropped.
    pub fn define(&mut self, offset: usize, value: u32) {
        self.store(offset, 4, value.into());
    }

    /// Unwritten memory is not poison, since the source itself may read what it never wrote.
    #[inline]
    fn load(&self, offset: usize, size: usize) -> Option<Word> {
        if offset.saturating_add(size) > self.size {
            return None;
        }
        let value = read(&self.bytes, offset, size).unwrap_or(GARBAGE >> (32 - 8 * size));
        Some(Word { value, poison: self.mark(offset) == Mark::Poison })
    }

    #[inline(always)]
    fn store(&mut self, offset: usize, size: usize, word: Word) -> Option<()> {
        let end = offset.checked_add(size).filter(|&end| end <= self.size)?;
        if end > self.bytes.len() {
            self.bytes.resize(end.next_multiple_of(1024), GARBAGE as u8);
            self.marks.resize(self.bytes.len() / 4, Mark::Unwritten);
        }
        // A dword of which any part is defined counts as defined.
        let keeps_defined_part = size < 4 && self.mark(offset) == Mark::Defined;
        let is_poison = word.poison && !keeps_defined_part;
        self.has_poison |= is_poison;
        self.marks[offset / 4] = if is_poison { Mark::Poison } else { Mark::Defined };
        write(&mut self.bytes, offset, size, word.value)
    }
}

#[inline(always)]
fn read(bytes: &[u8], offset: usize, size: usize) -> Option<u32> {
    let bytes = bytes.get(offset..offset.checked_add(size)?)?;
    Some(match bytes.try_into() {
        Ok(dword) => u32::from_le_bytes(dword),
        Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
    })
}

#[inline(always)]
fn write(bytes: &mut [u8], offset: usize, size: usize, value: u32) -> Option<()> {
    let place = bytes.get_mut(offset..offset.checked_add(size)?)?;
    match <&mut [u8; 4]>::try_from(&mut *place) {
        Ok(dword) => *dword = value.to_le_bytes(),
        Err(_) => place.copy_from_slice(&value.to_le_bytes()[..size]),
    }
    Some(())
}

/// The memory of one region, which is looked up once for all the lanes of an instruction.
pub enum View<'a> {
    Writable(&'a mut [u8]),
    ReadOnly(&'a [u8]),
    Private(&'a mut PrivateMemory),
    Texels(&'a mut Texture),
}

impl View<'_> {
    /// Loads 1, 2 or 4 bytes; `None` if nothing is there.
    #[inline(always)]
    pub fn load(&self, offset: usize, size: usize) -> Option<Word> {
        match self {
            View::Writable(bytes) => read(bytes, offset, size).map(Word::from),
            View::ReadOnly(bytes) => read(bytes, offset, size).map(Word::from),
            View::Private(memory) => memory.load(offset, size),
            View::Texels(texture) => {
                let texel = texture.levels[0].texels.get(offset / TEXEL_BYTES as usize)?;
                Some(texel[offset / 4 % 4].into())
            }
        }
    }

    /// Loads for each lane of `mask`, and leaves zeros in the others. Gives those that found
    /// nothing.
    pub fn gather(&self, offsets: &Lanes, mask: u64, size: usize, loaded: &mut Vector) -> u64 {
        simd::fill(&mut loaded.values, 0);
        loaded.poison = 0;
        // Most loads are of dwords that are plainly there.
        let bytes: &[u8] = match self {
            View::Writable(bytes) => bytes,
            View::ReadOnly(bytes) => bytes,
            View::Private(memory) if !memory.has_poison => &memory.bytes,
            _ => &[],
        };
        let rest =
            if size == 4 { simd::gather(bytes, offsets, mask, &mut loaded.values) } else { mask };
        let mut missed = 0;
        for lane in lanes(rest) {
            match self.load(offsets[lane] as usize, size) {
                Some(word) => loaded.set(lane, word),
                None => missed |= 1 << lane,
            }
        }
        missed
    }

    /// Stores 1, 2 or 4 bytes; `None` if no writable memory is there.
    #[inline(always)]
    pub fn store(&mut self, offset: usize, size: usize, word: Word) -> Option<()> {
        match self {
            View::Writable(bytes) => write(bytes, offset, size, word.value),
            View::ReadOnly(_) => None,
            View::Private(memory) => memory.store(offset, size, word),
            View::Texels(texture) => {
                let texel = texture.levels[0].texels.get_mut(offset / TEXEL_BYTES as usize)?;
                texel[offset / 4 % 4] = word.value;
                *texel = texture.format.round(*texel);
                Some(())
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct Memory {
    /// The upper half of 32-bit addresses.
    pub address_high: u32,
    pub driver: Vec<u8>,
    private: [PrivateMemory; Private::VARIANTS.len()],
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
            _ => match Private::VARIANTS.get(number.wrapping_sub(FIRST_PRIVATE)) {
                Some(&which) => Region::Private(which),
                None => Region::Buffer(number),
            },
        };
        (region, address as u32 as usize)
    }

    /// The region that an address is in; empty if there is none.
    #[inline]
    pub fn view<'a>(&'a mut self, resources: &'a mut Resources, address: u64) -> View<'a> {
        let found = match self.resolve(address).0 {
            Region::Buffer(index) => resources.buffers.get_mut(index).map(|it| View::Writable(it)),
            Region::Texels(index) => resources.textures.get_mut(index).map(View::Texels),
            Region::Vertices => Some(View::ReadOnly(&resources.vertex_buffer)),
            Region::Driver => Some(View::ReadOnly(&self.driver)),
            Region::Private(which) => Some(View::Private(self.private(which))),
        };
        found.unwrap_or(View::ReadOnly(&[]))
    }
}
