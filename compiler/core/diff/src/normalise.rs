//! What each line does apart from its numbering: its shape, which is its text without numbers, and
//! the values that it writes and reads.
//!
//! Machine code has no values, so each write of a register counts as one, which lasts until the
//! next write below it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use core_listing::{Access, Line, Listing, RegisterAccess, Registers, Token, TokenKind};

use super::Preloads;
use super::word::{RegisterWord, file_letter};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Ssa(u32),
    /// The register write with this number.
    Write(u32),
    /// What a register held before the first line: a hash of its meaning, or of its name if that is
    /// not known.
    Preloaded(u64),
}

#[derive(Default)]
pub struct NormalisedLine {
    /// A hash of the text without its numbers.
    pub shape: u64,
    /// A hash of the hardware registers' names.
    pub registers: u64,
    pub defined: Vec<Value>,
    pub used: Vec<Value>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn normalise(listing: &Listing, preloads: &Preloads) -> Vec<NormalisedLine> {
    let mut normaliser = Normaliser::default();
    normaliser.ssa_values.extend(listing.lines.iter().flat_map(Line::definitions));
    for (&word, meaning) in &preloads.0 {
        normaliser.contents.insert(word, Value::Preloaded(hash(meaning)));
    }
    listing.lines.iter().map(|line| normaliser.line(line)).collect()
}

/// Walks down a listing, and tracks what each register holds.
#[derive(Default)]
struct Normaliser {
    /// Those that some line defines. After lowering, the parts of a vector are not among them.
    ssa_values: BTreeSet<u32>,
    contents: BTreeMap<RegisterWord, Value>,
    /// Writes that later instructions of the same ALU group do not see.
    pending: Vec<(RegisterWord, Value)>,
    group: Option<u32>,
    write_count: u32,
}

impl Normaliser {
    fn line(&mut self, line: &Line) -> NormalisedLine {
        let group = line.vliw.map(|place| place.group);
        if group.is_none() || group != self.group {
            self.contents.extend(self.pending.drain(..));
        }
        self.group = group;

        let mut result = NormalisedLine { shape: hash(shape(line)), ..NormalisedLine::default() };
        let mut follows_undefined_value = false;
        for &token in &line.tokens {
            match token.kind {
                TokenKind::Def(value) => result.defined.push(Value::Ssa(value)),
                TokenKind::Use(value) => result.used.push(Value::Ssa(value)),
                TokenKind::Register | TokenKind::ClauseLocal => {
                    result.registers = hash((result.registers, line.text_of(token)));
                    // Such a register only tells where the value before it is kept.
                    let is_annotation = line.is_numbering(token);
                    // No line defines that value, so only its register says which one it is.
                    let replaces_value = is_annotation && follows_undefined_value;
                    if replaces_value {
                        result.used.pop();
                    }
                    if let Some(named) = line.registers_of(token) {
                        self.access(named, !is_annotation || replaces_value, &mut result);
                    }
                }
                _ => {}
            }
            follows_undefined_value =
                matches!(token.kind, TokenKind::Use(value) if !self.ssa_values.contains(&value));
        }

        // The next group can read a slot's result even if no register got it.
        if let Some(place) = line.vliw {
            let value = match result.defined.last() {
                Some(&value) => value,
                None => self.new_value(&mut result),
            };
            for word in RegisterWord::all_of(Registers::forwarded(place.slot)) {
                self.pending.push((word, value));
            }
        }
        result
    }

    fn new_value(&mut self, result: &mut NormalisedLine) -> Value {
        self.write_count += 1;
        let value = Value::Write(self.write_count);
        result.defined.push(value);
        value
    }

    /// Notes the values that the line reads from these registers, and those that it writes there.
    fn access(&mut self, named: &RegisterAccess, is_operand: bool, result: &mut NormalisedLine) {
        for word in RegisterWord::all_of(named.registers) {
            if is_operand && named.access != Access::Write {
                let held = self.contents.get(&word).copied();
                result.used.push(held.unwrap_or(Value::Preloaded(hash(word))));
            }
            if named.access != Access::Read {
                let value = self.new_value(result);
                self.pending.push((word, value));
            }
        }
    }
}

/// The line's text without its numbering, and without the numbers of values, blocks and registers.
fn shape(line: &Line) -> Vec<u8> {
    let mut text = line.text.clone().into_bytes();
    for bytes in &line.numbering {
        text[bytes.start as usize..bytes.end as usize].fill(b' ');
    }

    let mut shape = Vec::new();
    if line.vliw.is_some() {
        shape.push(b'|');
    }
    let mut done = 0;
    for &token in line.tokens.iter().filter(|&&token| !line.is_numbering(token)) {
        if let Some(stand_in) = stand_in(line, token) {
            shape.extend(&text[done..token.start as usize]);
            shape.extend(stand_in.bytes());
            done = token.end as usize;
        }
    }
    shape.extend(&text[done..]);
    // Columns move when numbers gain a digit.
    shape.retain(|&byte| byte != b' ');
    shape
}

/// What takes the place of a token that names a register, a value or a block. Any other token
/// counts as it is written.
fn stand_in(line: &Line, token: Token) -> Option<String> {
    if let Some(RegisterAccess { name, registers, .. }) = line.registers_of(token) {
        let further = "+".repeat(registers.count.saturating_sub(1) as usize);
        let swizzle = &line.text[name.end as usize..token.end as usize];
        return Some(format!("{}{further}{swizzle}", file_letter(registers.file)));
    }
    match token.kind {
        // In an ALU group, a value may go by the slot that forwards it.
        TokenKind::Def(_) | TokenKind::Use(_) if line.vliw.is_some() => Some("%".to_owned()),
        // SPIR-V's values may have names, which count.
        TokenKind::Def(value) | TokenKind::Use(value) => {
            Some(line.text_of(token).replacen(&value.to_string(), "", 1))
        }
        TokenKind::Block(_) => Some("#".to_owned()),
        _ => None,
    }
}
