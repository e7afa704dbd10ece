//! Moves fields between typed instructions and words, in either direction.
//!
//! An instruction's `fields` method names each field and its bits once. Run on a reading [`Codec`]
//! it decodes; on a writing one it encodes, and can also note the fields for a tooltip.

use core_listing::BitField;

use crate::DecodeError;

/// Where a field lies: its word, then its highest and its lowest bit, as the manuals write ranges.
pub(crate) type BitRange = (usize, u32, u32);

/// Where a flag lies: its word and its bit.
pub(crate) type BitPosition = (usize, u32);

/// Stands for an opcode that the chip lacks. It fits no opcode field, so encoding fails.
pub(crate) const NO_ENCODING: u32 = u32::MAX;

/// Ones in as many low bits as the range has.
fn value_mask((_, high, low): BitRange) -> u32 {
    u32::MAX >> (31 - (high - low))
}

/// A type that is stored in a bit field.
pub(crate) trait Bits: Sized {
    fn to_bits(&self) -> u32;
    fn from_bits(bits: u32) -> Option<Self>;
}

impl Bits for bool {
    fn to_bits(&self) -> u32 {
        u32::from(*self)
    }
    fn from_bits(bits: u32) -> Option<Self> {
        Some(bits != 0)
    }
}

macro_rules! integer_bits {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            fn to_bits(&self) -> u32 {
                u32::from(*self)
            }
            fn from_bits(bits: u32) -> Option<Self> {
                bits.try_into().ok()
            }
        }
    )*};
}
integer_bits!(u8, u16, u32);

/// Declares an enum whose discriminants are its encoding; the first variant is the default.
macro_rules! field_enum {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $bits:literal),* $(,)? }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant = $bits),* }

        impl Default for $name {
            fn default() -> Self {
                [$(Self::$variant),*][0]
            }
        }

        impl $crate::codec::Bits for $name {
            fn to_bits(&self) -> u32 {
                *self as u32
            }
            fn from_bits(bits: u32) -> Option<Self> {
                match bits {
                    $($bits => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use field_enum;

/// The words of one instruction, which are being either read or written.
#[derive(Default)]
pub struct Codec {
    pub words: [u32; 4],
    reading: bool,
    /// The first field whose bits meant nothing, or whose value did not fit.
    pub invalid: Option<&'static str>,
    /// The fields written so far, if they are wanted for a tooltip.
    pub described: Option<Vec<BitField>>,
}

impl Codec {
    pub fn reader(words: &[u32]) -> Codec {
        let mut codec = Codec { reading: true, ..Codec::default() };
        codec.words[..words.len()].copy_from_slice(words);
        codec
    }

    pub fn writer(describe: bool) -> Codec {
        Codec { described: describe.then(Vec::new), ..Codec::default() }
    }

    /// Fails if some field was invalid. `word` is the instruction's address.
    pub fn check(&self, word: usize) -> Result<(), DecodeError> {
        match self.invalid {
            Some(field) => Err(DecodeError::Invalid { word, field }),
            None => Ok(()),
        }
    }

    /// The bits that the words now have in a range.
    pub fn peek(&self, at: BitRange) -> u32 {
        let (word, _, low) = at;
        (self.words[word] >> low) & value_mask(at)
    }

    pub(crate) fn field<T: Bits>(&mut self, name: &'static str, at: BitRange, value: &mut T) {
        let bits = value.to_bits();
        self.mapped(name, at, value, bits, T::from_bits);
    }

    pub fn flag(&mut self, name: &'static str, (word, bit): BitPosition, value: &mut bool) {
        self.field(name, (word, bit, bit), value);
    }

    /// A field whose value picked the instruction's type, so that reading it again tells nothing.
    pub fn fixed(&mut self, name: &'static str, at: BitRange, mut bits: u32) {
        self.field(name, at, &mut bits);
    }

    /// A field with an encoding of its own: `bits` when writing, `parse` when reading.
    pub fn mapped<T>(
        &mut self,
        name: &'static str,
        at: BitRange,
        value: &mut T,
        bits: u32,
        parse: impl FnOnce(u32) -> Option<T>,
    ) {
        if !self.reading {
            self.write(name, at, bits);
        } else if let Some(parsed) = parse(self.peek(at)) {
            *value = parsed;
        } else {
            self.invalid.get_or_insert(name);
        }
    }

    fn write(&mut self, name: &'static str, at: BitRange, bits: u32) {
        let (word, high, low) = at;
        self.words[word] |= (bits & value_mask(at)) << low;
        if self.peek(at) != bits {
            self.invalid.get_or_insert(name);
        }
        if let Some(fields) = &mut self.described {
            let first_bit = 32 * word as u8 + low as u8;
            let width = (high - low + 1) as u8;
            fields.push(BitField { name: name.into(), first_bit, bits: width, value: bits });
        }
    }

    /// Gives a field that has been written and described another value. None if there is no such
    /// field, or the value does not fit.
    pub fn overwrite(&mut self, name: &str, value: u32) -> Option<()> {
        let field =
            self.described.iter().flatten().find(|it| it.name.eq_ignore_ascii_case(name))?;
        let word = usize::from(field.first_bit / 32);
        let low = u32::from(field.first_bit % 32);
        let mask = value_mask((word, low + u32::from(field.bits) - 1, low));
        self.words[word] = self.words[word] & !(mask << low) | (value & mask) << low;
        (value <= mask).then_some(())
    }

    /// Neighbouring fields of one width, the first starting at bit `low`.
    pub(crate) fn array<T: Bits>(
        &mut self,
        names: &[&'static str],
        (word, low): BitPosition,
        width: u32,
        values: &mut [T],
    ) {
        for ((&name, value), index) in names.iter().zip(values).zip(0..) {
            let start = low + index * width;
            self.field(name, (word, start + width - 1, start), value);
        }
    }
}
