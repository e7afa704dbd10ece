//! Just enough of SPIR-V's binary form to edit what naga writes.
//!
//! After the header, each instruction starts with a word that has its length in the upper half and
//! its opcode in the lower.

pub const HEADER_WORDS: usize = 5;

const LENGTH_SHIFT: u32 = 16;
const OPCODE_MASK: u32 = (1 << LENGTH_SHIFT) - 1;

/// Each instruction after the header: its opcode, and all its words.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let length = (first >> LENGTH_SHIFT) as usize;
        Some((first & OPCODE_MASK, rest.split_off(..length)?))
    })
}

pub fn push_instruction(words: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    let length = 1 + operands.len() as u32;
    words.push(length << LENGTH_SHIFT | opcode);
    words.extend(operands);
}

/// A string as operands: its bytes, then from one to four zeros, to fill the last word.
pub fn string_operands(string: &str) -> Vec<u32> {
    let padded = [string.as_bytes(), &[0; 4]].concat();
    let (words, _spare_zeros) = padded.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}
