//! LDS, scratch and the rings: memory that starts undefined and remembers poison.

use crate::lanes::{Lanes, Taint, Word};

#[derive(Clone, Default)]
pub struct Memory(Vec<Word>);

impl Memory {
    pub fn new(words: usize) -> Self {
        Self(vec![Word::Undefined; words])
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn read(&self, index: usize) -> Word {
        self.0.get(index).copied().unwrap_or(Word::Undefined)
    }

    /// Reads the word at each lane's byte address. The other lanes are poison.
    pub fn gather(&self, addresses: &Lanes, lanes: u64, values: &mut Lanes) {
        values.taint = Taint { poison: !lanes, undefined: 0 };
        sim::simd::for_each_lane(
            lanes,
            #[inline(always)]
            |lane| match self.read(addresses.bits[lane] as usize / 4) {
                Word::Known(bits) => values.bits[lane] = bits,
                other => values.set(lane, other),
            },
        );
    }

    /// Like the hardware, drops a write past the end.
    #[inline]
    pub fn write(&mut self, index: usize, word: Word) {
        if let Some(place) = self.0.get_mut(index) {
            *place = word;
        }
    }

    pub fn append(&mut self, mut other: Memory) {
        self.0.append(&mut other.0);
    }
}

/// The word at a byte offset of a buffer; zero past its end.
pub fn read_word(bytes: &[u8], offset: usize) -> u32 {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |&word| u32::from_le_bytes(word))
}

pub fn write_word(bytes: &mut [u8], offset: usize, value: u32) {
    if let Some(word) = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) {
        *word = value.to_le_bytes();
    }
}
