//! Compares two listings so that renumbered values and blocks do not count as changes.
//!
//! Lines are first paired with their numbers erased. The pairs say which old value became which new one, and a pair
//! whose operands disagree with that is a change after all.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use base::{Line, Listing, TokenKind};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Same,
    Removed,
    Added,
}

impl Change {
    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

/// Whether an instruction id means the same on both sides.
#[derive(Clone, Copy, PartialEq)]
pub enum Kinship {
    OneCompilation,
    Unrelated,
}

/// The lines of both sides in one listing, and what happened to each.
pub fn compare(old: &Listing, new: &Listing, kinship: Kinship) -> (Listing, Vec<Change>) {
    let (old_side, new_side) = (Side::of(old, kinship), Side::of(new, kinship));
    let mut pairs = pair_lines(&old_side, &new_side);
    let renamed: BTreeMap<u32, u32> =
        pairs.iter().flat_map(|&(from, to)| definitions(&old.lines[from]).zip(definitions(&new.lines[to]))).collect();
    let survivors: BTreeSet<u32> = renamed.values().copied().collect();
    // Two values whose definitions were both rewritten count as one, or each change would flag its readers too.
    let is_same_value = |(was, is)| renamed.get(&was).map_or(!survivors.contains(&is), |&expected| expected == is);
    pairs.retain(|&(from, to)| uses(&old.lines[from]).zip(uses(&new.lines[to])).all(is_same_value));
    interleave(old, new, &pairs, kinship)
}

/// Two keys for each line.
struct Side {
    /// The text without its numbers.
    shapes: Vec<u64>,
    /// Tells lines of one shape apart: the instruction's id, or else the shapes of its operands.
    identities: Vec<u64>,
}

impl Side {
    fn of(listing: &Listing, kinship: Kinship) -> Self {
        let shapes: Vec<u64> = listing.lines.iter().map(shape).collect();
        let shaped = || listing.lines.iter().zip(&shapes);
        let defined: BTreeMap<u32, u64> =
            shaped().flat_map(|(line, &shape)| definitions(line).map(move |value| (value, shape))).collect();
        let identity = |(line, shape): (&Line, &u64)| match kinship {
            Kinship::OneCompilation => hash((shape, line.id)),
            Kinship::Unrelated => hash((shape, uses(line).map(|value| defined.get(&value)).collect::<Vec<_>>())),
        };
        Self { identities: shaped().map(identity).collect(), shapes }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn shape(line: &Line) -> u64 {
    let mut text = line.text.clone();
    for &token in line.tokens.iter().rev() {
        if let TokenKind::Def(number) | TokenKind::Use(number) | TokenKind::Block(number) = token.kind {
            let erased = line.text_of(token).replacen(&number.to_string(), "", 1);
            text.replace_range(token.start as usize..token.end as usize, &erased);
        }
    }
    // Columns move when numbers gain a digit.
    text.retain(|character| character != ' ');
    hash(text)
}

pub fn definitions(line: &Line) -> impl Iterator<Item = u32> {
    line.tokens.iter().filter_map(|token| if let TokenKind::Def(value) = token.kind { Some(value) } else { None })
}

pub fn uses(line: &Line) -> impl Iterator<Item = u32> {
    line.tokens.iter().filter_map(|token| if let TokenKind::Use(value) = token.kind { Some(value) } else { None })
}

/// Pairs lines by identity, and what is left between those pairs by shape.
fn pair_lines(old: &Side, new: &Side) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for operation in capture_diff_slices(Algorithm::Patience, &old.identities, &new.identities) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, from, to) => pairs.extend(from.zip(to)),
            (DiffTag::Replace, from, to) => {
                let inner = capture_diff_slices(Algorithm::Myers, &old.shapes[from.clone()], &new.shapes[to.clone()]);
                let equal = inner.iter().filter(|operation| operation.tag() == DiffTag::Equal);
                let rows = equal.flat_map(|operation| operation.old_range().zip(operation.new_range()));
                pairs.extend(rows.map(|(old_row, new_row)| (from.start + old_row, to.start + new_row)));
            }
            _ => {}
        }
    }
    pairs
}

fn interleave(old: &Listing, new: &Listing, pairs: &[(usize, usize)], kinship: Kinship) -> (Listing, Vec<Change>) {
    let mut both = Listing { origins: [&new.origins[..], &old.origins].concat(), ..Listing::default() };
    both.glossary = old.glossary.clone().into_iter().chain(new.glossary.clone()).collect();
    let removed = |line: &Line| match kinship {
        Kinship::OneCompilation => Line { origin: line.origin.map(|at| at + new.origins.len() as u32), ..line.clone() },
        // Its spans lie in another text.
        Kinship::Unrelated => Line { origin: None, id: None, ..line.clone() },
    };

    let mut rows = Vec::new();
    let (mut next_old, mut next_new) = (0, 0);
    for &(from, to) in pairs.iter().chain([&(old.lines.len(), new.lines.len())]) {
        rows.extend(old.lines[next_old..from].iter().map(|line| (removed(line), Change::Removed)));
        rows.extend(new.lines[next_new..to].iter().map(|line| (line.clone(), Change::Added)));
        rows.extend(new.lines.get(to).map(|line| (line.clone(), Change::Same)));
        (next_old, next_new) = (from + 1, to + 1);
    }
    let changes;
    (both.lines, changes) = rows.into_iter().unzip();
    (both, changes)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Reads lines such as `%3 = add %1 %2`.
    pub fn listing(text: &str) -> Listing {
        let mut listing = Listing::default();
        for source in text.split(';') {
            let line = listing.line();
            for (index, word) in source.split_whitespace().enumerate() {
                match word.strip_prefix('%').map(|number| number.parse().unwrap()) {
                    Some(value) if index == 0 => line.token(TokenKind::Def(value), word),
                    Some(value) => line.token(TokenKind::Use(value), word),
                    None => line.plain(word),
                }
                .plain(" ");
            }
        }
        listing
    }

    fn signs(old: &str, new: &str) -> String {
        compare(&listing(old), &listing(new), Kinship::Unrelated).1.into_iter().map(Change::sign).collect()
    }

    #[test]
    fn renumbering_is_no_change() {
        assert_eq!(signs("%1 = a; %2 = b; %3 = add %1 %2", "%7 = new; %8 = a; %9 = b; %10 = add %8 %9"), "+   ");
    }

    #[test]
    fn another_operand_is_a_change() {
        assert_eq!(signs("%1 = a; %2 = b; %3 = sub %1 %2", "%1 = a; %2 = b; %3 = sub %2 %1"), "  -+");
        assert_eq!(signs("%1 = a; %2 = mov %1; out %2", "%1 = a; out %1"), " --+");
    }

    #[test]
    fn a_rewritten_definition_does_not_flag_its_readers() {
        assert_eq!(signs("%1 = a; %2 = mul %1; out %2", "%1 = a; %5 = shl %1; out %5"), " -+ ");
    }
}
