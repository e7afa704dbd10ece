//! Compares two listings so that renumbered values, registers and blocks do not count as changes.
//!
//! Lines are first paired with their numbers erased. The pairs say which old value became which new one, and a pair
//! whose operands disagree with that is a change after all.

mod launch;
mod reading;

use std::collections::{BTreeMap, BTreeSet};

use core_listing::{Line, Listing, TokenKind};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub use launch::{Launch, differences as differences_of_launch};
use reading::{Name, Reading, hash};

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
pub enum Kinship {
    OneCompilation,
    Unrelated,
}

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub listing: &'a Listing,
    pub launch: &'a Launch,
}

/// The lines of both sides in one listing, and what happened to each.
pub fn compare(old: Program, new: Program, kinship: Kinship) -> (Listing, Vec<Change>) {
    let (old_side, new_side) = (Side::of(old, kinship), Side::of(new, kinship));
    let mut pairs = pair_lines(&old_side, &new_side);
    let both = |&(from, to): &(usize, usize)| (&old_side.readings[from], &new_side.readings[to]);
    let (mut renamed, mut survivors) = (BTreeMap::new(), BTreeSet::new());
    for (was, is) in
        pairs.iter().map(both).flat_map(|(was, is)| was.defined.iter().zip(&is.defined))
    {
        renamed.insert(was, is);
        survivors.insert(is);
    }
    // Two values whose definitions were both rewritten count as one, or each change would flag its readers too.
    let is_same_value = |(was, is): (&Name, &Name)| match (was, is) {
        (Name::Preloaded(_), _) | (_, Name::Preloaded(_)) => was == is,
        _ => renamed.get(was).map_or(!survivors.contains(is), |&expected| expected == is),
    };
    pairs.retain(|pair| {
        let (was, is) = both(pair);
        // Which write a register holds is only a guess after a branch, so it never flags a line that reads as before.
        let is_evidence = |names: &(&Name, &Name)| {
            matches!(names, (Name::Value(_), _) | (Name::Preloaded(_), Name::Preloaded(_)))
                || was.registers != is.registers
        };
        was.used.iter().zip(&is.used).filter(is_evidence).all(is_same_value)
    });
    let change = |from, to| {
        let (was, is) = both(&(from, to));
        if was.registers == is.registers { Change::Same } else { Change::Reallocated }
    };
    interleave(old.listing, new.listing, &pairs, kinship, &change)
}

struct Side {
    readings: Vec<Reading>,
    shapes: Vec<u64>,
    /// Tells lines of one shape apart: the instruction's id, or else the shapes of its operands.
    identities: Vec<u64>,
}

impl Side {
    fn of(Program { listing, launch }: Program, kinship: Kinship) -> Self {
        let readings = reading::read(listing, launch);
        let mut shapes_by_name = BTreeMap::new();
        for reading in &readings {
            shapes_by_name.extend(reading.defined.iter().map(|name| (name, reading.shape)));
        }
        let identity = |(line, Reading { shape, used, .. }): (&Line, &Reading)| match kinship {
            Kinship::OneCompilation => hash((shape, line.id)),
            Kinship::Unrelated => {
                hash((shape, used.iter().map(|name| shapes_by_name.get(name)).collect::<Vec<_>>()))
            }
        };
        let identities = listing.lines.iter().zip(&readings).map(identity).collect();
        Self {
            identities,
            shapes: readings.iter().map(|reading| reading.shape).collect(),
            readings,
        }
    }
}

pub fn definitions(line: &Line) -> impl Iterator<Item = u32> {
    line.tokens
        .iter()
        .filter_map(|token| if let TokenKind::Def(value) = token.kind { Some(value) } else { None })
}

pub fn uses(line: &Line) -> impl Iterator<Item = u32> {
    line.tokens
        .iter()
        .filter_map(|token| if let TokenKind::Use(value) = token.kind { Some(value) } else { None })
}

/// Pairs lines by identity, and what is left between those pairs by shape.
fn pair_lines(old: &Side, new: &Side) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for operation in capture_diff_slices(Algorithm::Patience, &old.identities, &new.identities) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, from, to) => pairs.extend(from.zip(to)),
            (DiffTag::Replace, from, to) => {
                let inner = capture_diff_slices(
                    Algorithm::Myers,
                    &old.shapes[from.clone()],
                    &new.shapes[to.clone()],
                );
                let equal = inner.iter().filter(|operation| operation.tag() == DiffTag::Equal);
                let rows =
                    equal.flat_map(|operation| operation.old_range().zip(operation.new_range()));
                pairs.extend(
                    rows.map(|(old_row, new_row)| (from.start + old_row, to.start + new_row)),
                );
            }
            _ => {}
        }
    }
    pairs
}

fn interleave(
    old: &Listing,
    new: &Listing,
    pairs: &[(usize, usize)],
    kinship: Kinship,
    change_of_pair: &dyn Fn(usize, usize) -> Change,
) -> (Listing, Vec<Change>) {
    let mut both =
        Listing { origins: [&new.origins[..], &old.origins].concat(), ..Listing::default() };
    both.glossary = old.glossary.clone().into_iter().chain(new.glossary.clone()).collect();
    let removed = |line: &Line| match kinship {
        Kinship::OneCompilation => {
            Line { origin: line.origin.map(|at| at + new.origins.len() as u32), ..line.clone() }
        }
        // Its spans lie in another text.
        Kinship::Unrelated => Line { origin: None, id: None, ..line.clone() },
    };

    let mut rows = Vec::new();
    let (mut next_old, mut next_new) = (0, 0);
    for &(from, to) in pairs.iter().chain([&(old.lines.len(), new.lines.len())]) {
        rows.extend(old.lines[next_old..from].iter().map(|line| (removed(line), Change::Removed)));
        rows.extend(new.lines[next_new..to].iter().map(|line| (line.clone(), Change::Added)));
        rows.extend(new.lines.get(to).map(|line| (line.clone(), change_of_pair(from, to))));
        (next_old, next_new) = (from + 1, to + 1);
    }
    let changes;
    (both.lines, changes) = rows.into_iter().unzip();
    (both, changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads lines such as `%3 = add %1 %2` and `v3 = add v1 v[4:5]`.
    fn listing(text: &str) -> Listing {
        let mut listing = Listing::default();
        for source in text.split(';') {
            let line = listing.line();
            line.results = Some(source.contains('=').into());
            for (index, word) in source.split_whitespace().enumerate() {
                match word.strip_prefix('%').map(|number| number.parse().unwrap()) {
                    Some(value) if index == 0 => line.token(TokenKind::Def(value), word),
                    Some(value) => line.token(TokenKind::Use(value), word),
                    None if word.starts_with(['v', 'R']) => line.token(TokenKind::Register, word),
                    None => line.plain(word),
                }
                .plain(" ");
            }
        }
        listing
    }

    fn signs(old: &str, new: &str) -> String {
        launched_signs((old, &[]), (new, &[]))
    }

    /// Each side with the meanings of `v0`, `v1` and so on.
    fn launched_signs(old: (&str, &[&str]), new: (&str, &[&str])) -> String {
        let sides = [old, new].map(|(text, meanings)| {
            let cells = (0..)
                .zip(meanings)
                .map(|(number, meaning)| (('v', number, ' '), meaning.to_string()));
            (listing(text), Launch(cells.collect()))
        });
        let [old, new] = sides.each_ref().map(|(listing, launch)| Program { listing, launch });
        compare(old, new, Kinship::Unrelated).1.into_iter().map(Change::sign).collect()
    }

    #[test]
    fn a_register_that_starts_with_a_value_is_known_by_that_value() {
        assert_eq!(signs("v5 = sub v0 v1", "v5 = sub v1 v0"), "-+");
        assert_eq!(launched_signs(("v5 = neg v0", &["x"]), ("v5 = neg v0", &["y"])), "-+");
        assert_eq!(launched_signs(("v5 = neg v0", &["x"]), ("v5 = neg v1", &["y", "x"])), "~");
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
