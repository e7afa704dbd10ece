//! What each line does apart from its numbering: its shape, which is its text without numbers, and
//! the values that it writes and reads.
//!
//! Machine code has no values, so each write of a register counts as one, which lasts until the
//! next write below it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use core_listing::{Line, Listing, TokenKind};

use super::Preloads;
use super::printed::{self, RegisterWord, SLOTS};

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

        let mut result = NormalisedLine::default();
        let mut shape = String::from(if group.is_some() { "|" } else { "" });
        // The text up to here is in `shape`, or has been passed over.
        let mut done = printed::start_of_instruction(line);
        let mut register_count = 0;
        let mut follows_undefined_value = false;
        for &token in &line.tokens {
            let text = line.text_of(token);
            // An SSA value's register has been passed over with it.
            let is_annotation = (token.start as usize) < done;
            let mut register_shape = None;
            match token.kind {
                TokenKind::Def(value) => result.defined.push(Value::Ssa(value)),
                TokenKind::Use(value) => result.used.push(Value::Ssa(value)),
                TokenKind::Register | TokenKind::ClauseLocal => {
                    // No line defines that value, so only its register says which one it is.
                    let replaces_value = is_annotation && follows_undefined_value;
                    if replaces_value {
                        result.used.pop();
                    }
                    let is_operand = !is_annotation || replaces_value;
                    register_shape =
                        self.register(line, text, register_count, is_operand, &mut result);
                    register_count += 1;
                }
                _ => {}
            }
            follows_undefined_value =
                matches!(token.kind, TokenKind::Use(value) if !self.ssa_values.contains(&value));

            if !is_annotation {
                shape += &printed::plain_shape(line, &line.text[done..token.start as usize]);
                shape += &register_shape.unwrap_or_else(|| printed::token_shape(line, token));
                // The shape keeps only that there is an annotation.
                let annotation = printed::annotation_after(line, token);
                shape.extend(annotation.chars().take(1));
                done = token.end as usize + annotation.len();
            }
        }
        shape += &printed::plain_shape(line, &line.text[done..]);
        // Columns move when numbers gain a digit.
        shape.retain(|character| character != ' ');
        result.shape = hash(shape);

        // The next group can read a slot's result even if no register got it.
        if let Some(place) = line.vliw {
            let value = match result.defined.last() {
                Some(&value) => value,
                None => self.new_value(&mut result),
            };
            let slot = SLOTS[usize::from(place.slot).min(SLOTS.len() - 1)];
            self.pending.push((RegisterWord::forwarded(slot), value));
        }
        result
    }

    fn new_value(&mut self, result: &mut NormalisedLine) -> Value {
        self.write_count += 1;
        let value = Value::Write(self.write_count);
        result.defined.push(value);
        value
    }

    /// Notes what the line does with its register number `index`. Gives the register's shape, if it
    /// is a general one and the line says which of its registers it writes.
    fn register(
        &mut self,
        line: &Line,
        text: &str,
        index: usize,
        is_operand: bool,
        result: &mut NormalisedLine,
    ) -> Option<String> {
        result.registers = hash((result.registers, text));
        let is_written = index < usize::from(line.results?);
        let register = printed::register(text, is_written)?;
        let is_read = is_operand && (!is_written || printed::reads_its_destination(line));
        for word in register.words {
            if is_read {
                let held = self.contents.get(&word).copied();
                result.used.push(held.unwrap_or(Value::Preloaded(hash(word))));
            }
            if is_written {
                let value = self.new_value(result);
                self.pending.push((word, value));
            }
        }
        Some(register.shape)
    }
}
