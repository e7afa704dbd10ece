//! Compares two listings so that renumbered values, registers and blocks do not count as changes.
//!
//! Lines are first paired with their numbers erased. The pairs say which old value became which new
//! one, and a pair whose operands disagree with that is a change after all.

mod normalise;
mod pieces;
mod preloads;
mod word;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use core_listing::{Line, Listing};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff};

use normalise::{NormalisedLine, Value, hash, normalise};
pub use preloads::{Preloads, setup_differences};

/// What happened to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Same,
    /// The same work in other hardware registers.
    Reallocated,
    Removed,
    Added,
}

impl Change {
    pub fn counts(self) -> bool {
        matches!(self, Self::Removed | Self::Added)
    }

    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Reallocated => '~',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

/// Whether an instruction id means the same on both sides.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    SameCompilation,
    Unrelated,
}

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub listing: &'a Listing,
    pub preloads: &'a Preloads,
}

/// A line of the old listing, and the line of the new one that it became.
#[derive(Clone, Copy)]
struct Pair {
    old: usize,
    new: usize,
}

/// The lines of both sides in one listing, and what happened to each.
pub fn compare(old: Program, new: Program, relation: Relation) -> (Listing, Vec<Change>) {
    let old = Side::of(old, relation);
    let new = Side::of(new, relation);
    let mut pairs = pair_lines(&old, &new);
    let renaming = Renaming::of(&pairs, &old, &new);
    pairs.retain(|pair| renaming.reads_the_same(&old.lines[pair.old], &new.lines[pair.new]));
    interleave(&old, &new, &pairs, relation)
}

struct Side<'a> {
    listing: &'a Listing,
    lines: Vec<NormalisedLine>,
    shapes: Vec<u64>,
    /// Tells lines of one shape apart: the instruction's id, or else the shapes of its operands.
    identities: Vec<u64>,
}

impl<'a> Side<'a> {
    fn of(Program { listing, preloads }: Program<'a>, relation: Relation) -> Self {
        let lines = normalise(listing, preloads);
        let mut shapes_by_value = BTreeMap::new();
        for line in &lines {
            for value in &line.defined {
                shapes_by_value.insert(value, line.shape);
            }
        }
        let identity = |(printed, line): (&Line, &NormalisedLine)| match relation {
            Relation::SameCompilation => hash((line.shape, printed.id)),
            Relation::Unrelated => {
                let operands: Vec<_> =
                    line.used.iter().map(|value| shapes_by_value.get(value)).collect();
                hash((line.shape, operands))
            }
        };
        let identities = listing.lines.iter().zip(&lines).map(identity).collect();
        let shapes = lines.iter().map(|line| line.shape).collect();
        Self { listing, lines, shapes, identities }
    }
}

/// Pairs lines by identity, and what is left between those pairs by shape.
fn pair_lines(old: &Side, new: &Side) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for stretch in stretches(Algorithm::Patience, &old.identities, &new.identities) {
        match stretch {
            (DiffTag::Equal, old_rows, new_rows) => {
                pairs.extend(old_rows.zip(new_rows).map(|(old, new)| Pair { old, new }));
            }
            (DiffTag::Replace, old_rows, new_rows) => {
                let old_shapes = &old.shapes[old_rows.clone()];
                let new_shapes = &new.shapes[new_rows.clone()];
                for (old, new) in common_items(old_shapes, new_shapes) {
                    pairs.push(Pair { old: old_rows.start + old, new: new_rows.start + new });
                }
            }
            _ => {}
        }
    }
    pairs
}

/// The old and the new index of each item of a long subsequence that both sides have.
pub fn common_items(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let mut common = Vec::new();
    for (tag, old_items, new_items) in stretches(Algorithm::Myers, old, new) {
        if tag == DiffTag::Equal {
            common.extend(old_items.zip(new_items));
        }
    }
    common
}

/// What happened to some of the old items, and the new ones that took their place.
type Stretch = (DiffTag, Range<usize>, Range<usize>);

fn stretches(algorithm: Algorithm, old: &[u64], new: &[u64]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for piece in pieces::cut(old, new) {
        let operations = capture_diff(algorithm, old, piece.old, new, piece.new);
        stretches.extend(operations.iter().map(DiffOp::as_tag_tuple));
    }
    stretches
}

/// Which old value became which new one, going by the paired lines that define them.
#[derive(Default)]
struct Renaming {
    new_of_old: BTreeMap<Value, Value>,
    /// The new values that some old one became.
    survivors: BTreeSet<Value>,
}

impl Renaming {
    fn of(pairs: &[Pair], old: &Side, new: &Side) -> Self {
        let mut renaming = Self::default();
        for pair in pairs {
            let defined = old.lines[pair.old].defined.iter().zip(&new.lines[pair.new].defined);
            for (&was, &is) in defined {
                renaming.new_of_old.insert(was, is);
                renaming.survivors.insert(is);
            }
        }
        renaming
    }

    fn is_same_value(&self, was: Value, is: Value) -> bool {
        if matches!(was, Value::Preloaded(_)) || matches!(is, Value::Preloaded(_)) {
            return was == is;
        }
        match self.new_of_old.get(&was) {
            Some(&expected) => expected == is,
            // Two values whose definitions were both rewritten count as one, or each change would
            // flag its readers too.
            None => !self.survivors.contains(&is),
        }
    }

    fn reads_the_same(&self, old: &NormalisedLine, new: &NormalisedLine) -> bool {
        old.used.iter().zip(&new.used).all(|(&was, &is)| {
            // Which write a register holds is only a guess after a branch, so that never flags a
            // line whose registers are as before.
            let is_certain = matches!(
                (was, is),
                (Value::Ssa(_), _) | (Value::Preloaded(_), Value::Preloaded(_))
            );
            let is_excused = !is_certain && old.registers == new.registers;
            is_excused || self.is_same_value(was, is)
        })
    }
}

/// Before each pair come the old lines that have no partner, and then the new ones.
fn interleave(
    old: &Side,
    new: &Side,
    pairs: &[Pair],
    relation: Relation,
) -> (Listing, Vec<Change>) {
    // The new origins come first, so only the removed lines need other indices.
    let origins = [&new.listing.origins[..], &old.listing.origins].concat();
    let first_old_origin = new.listing.origins.len() as u32;
    let removed = |line: &Line| match relation {
        Relation::SameCompilation => {
            Line { origin: line.origin.map(|index| first_old_origin + index), ..line.clone() }
        }
        // Its spans lie in another text.
        Relation::Unrelated => Line { origin: None, id: None, ..line.clone() },
    };

    let mut rows = Vec::new();
    let mut next = Pair { old: 0, new: 0 };
    let end = Pair { old: old.lines.len(), new: new.lines.len() };
    for pair in pairs.iter().chain([&end]) {
        for line in &old.listing.lines[next.old..pair.old] {
            rows.push((removed(line), Change::Removed));
        }
        for line in &new.listing.lines[next.new..pair.new] {
            rows.push((line.clone(), Change::Added));
        }
        if let Some(line) = new.listing.lines.get(pair.new) {
            let is_same = old.lines[pair.old].registers == new.lines[pair.new].registers;
            rows.push((line.clone(), if is_same { Change::Same } else { Change::Reallocated }));
        }
        next = Pair { old: pair.old + 1, new: pair.new + 1 };
    }

    let (lines, changes) = rows.into_iter().unzip();
    let mut glossary = old.listing.glossary.clone();
    glossary.extend(new.listing.glossary.clone());
    (Listing { lines, origins, glossary, ..Listing::default() }, changes)
}

#[cfg(test)]
mod tests {
    use core_listing::{Access, RegisterFile, Registers, TokenKind};

    use super::word::RegisterWord;
    use super::*;

    /// Appends `v3`, `v[4:5]`, `R1.x` or `R0.xy__`.
    fn register<'a>(line: &'a mut Line, word: &str, access: Access) -> &'a mut Line {
        let numbers: Vec<u32> = word.chars().filter_map(|digit| digit.to_digit(10)).collect();
        let first = numbers[0];
        let count = numbers[numbers.len() - 1] - first + 1;
        let mut registers = Registers { file: RegisterFile::Vgpr, first, count, channels: None };
        if let Some((_, swizzle)) = word.split_once('.') {
            let channels = swizzle.chars().filter_map(|letter| "xyzw".find(letter));
            registers.file = RegisterFile::Gpr;
            registers.channels = Some(channels.map(|channel| 1 << channel).sum());
        }
        line.token(TokenKind::Register, word).naming(registers, access)
    }

    /// Reads lines such as `%3 = add %1 %2`, `v3 = add v1 v[4:5]` and `jump BB2 //comment`. A
    /// register after `&` is both read and written.
    fn listing(text: &str) -> Listing {
        let mut listing = Listing::default();
        for source in text.split(';') {
            let line = listing.line();
            for (index, word) in source.split_whitespace().enumerate() {
                match word.strip_prefix('%').map(|number| number.parse().unwrap()) {
                    Some(value) if index == 0 => line.token(TokenKind::Def(value), word),
                    Some(value) => line.token(TokenKind::Use(value), word),
                    None if word.starts_with(['v', 'R']) => {
                        let access = if index == 0 { Access::Write } else { Access::Read };
                        register(line, word, access)
                    }
                    None if word.starts_with('&') => register(line, &word[1..], Access::ReadWrite),
                    None if word.starts_with("//") => line.token(TokenKind::Comment, word),
                    None if word.starts_with("BB") => {
                        line.token(TokenKind::Block(word[2..].parse().unwrap()), word)
                    }
                    None => line.plain(word),
                }
                .plain(" ");
            }
        }
        listing
    }

    fn signs(old: &str, new: &str) -> String {
        preloaded_signs((old, &[]), (new, &[]))
    }

    /// Each side with the meanings of `v0`, `v1` and so on.
    fn preloaded_signs(old: (&str, &[&str]), new: (&str, &[&str])) -> String {
        let sides = [old, new].map(|(text, meanings)| {
            let mut preloads = Preloads::default();
            for (number, meaning) in (0..).zip(meanings) {
                let word = RegisterWord { file: RegisterFile::Vgpr, number, channel: None };
                preloads.0.insert(word, meaning.to_string());
            }
            (listing(text), preloads)
        });
        let [old, new] = sides.each_ref().map(|(listing, preloads)| Program { listing, preloads });
        compare(old, new, Relation::Unrelated).1.into_iter().map(Change::sign).collect()
    }

    #[test]
    fn a_register_that_starts_with_a_value_is_known_by_that_value() {
        assert_eq!(signs("v5 = sub v0 v1", "v5 = sub v1 v0"), "-+");
        assert_eq!(preloaded_signs(("v5 = neg v0", &["x"]), ("v5 = neg v0", &["y"])), "-+");
        assert_eq!(preloaded_signs(("v5 = neg v0", &["x"]), ("v5 = neg v1", &["y", "x"])), "~");
    }

    #[test]
    fn renumbering_is_no_change() {
        assert_eq!(
            signs("%1 = a; %2 = b; %3 = add %1 %2", "%7 = new; %8 = a; %9 = b; %10 = add %8 %9"),
            "+   "
        );
    }

    #[test]
    fn other_registers_are_no_change_while_they_carry_the_same_values() {
        let old = "v[0:1] = load; v2 = sub v0 v1; out v2";
        assert_eq!(signs(old, "v[4:5] = load; v2 = sub v4 v5; out v2"), "~~ ");
        assert_eq!(signs(old, "v[4:5] = load; v2 = sub v5 v4; out v2"), "~-+ ");
        assert_eq!(signs(old, "v[0:2] = load; v2 = sub v0 v1; out v2"), "-+  ");
        assert_eq!(
            signs("R0.xy__ = load; R1.x = neg R0.y", "R2.xy__ = load; R1.z = neg R2.y"),
            "~~"
        );
        assert_eq!(
            signs("R0.xy__ = load; R1.x = neg R0.y", "R2.xy__ = load; R1.z = neg R2.x"),
            "~-+"
        );
    }

    #[test]
    fn a_number_counts_in_a_comment_but_not_in_the_name_of_a_block() {
        assert_eq!(signs("jump BB9", "jump BB10"), " ");
        assert_eq!(signs("%1 = deref //vec3", "%1 = deref //vec4"), "-+");
    }

    #[test]
    fn a_register_that_is_read_and_written_must_hold_the_same_value() {
        assert_eq!(signs("v0 = a; v1 = b; atomic &v0", "v0 = a; v1 = b; atomic &v1"), "  -+");
        assert_eq!(signs("v0 = a; v1 = b; atomic &v0", "v1 = a; v0 = b; atomic &v1"), "~~~");
    }

    #[test]
    fn another_operand_is_a_change() {
        assert_eq!(
            signs("%1 = a; %2 = b; %3 = sub %1 %2", "%1 = a; %2 = b; %3 = sub %2 %1"),
            "  -+"
        );
        assert_eq!(signs("%1 = a; %2 = mov %1; out %2", "%1 = a; out %1"), " --+");
    }

    #[test]
    fn a_rewritten_definition_does_not_flag_its_readers() {
        assert_eq!(signs("%1 = a; %2 = mul %1; out %2", "%1 = a; %5 = shl %1; out %5"), " -+ ");
    }
}
