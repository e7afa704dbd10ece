//! How one figure changes over many programs: its totals, and which programs were helped and which
//! were hurt. This is the table by which Mesa's developers judge a change to a compiler.

use std::fmt::{self, Display};

/// The figures of which more is better, without their case, spaces and underscores. They are ours,
/// and those of Mesa's drivers.
const GAINS: [&str; 7] =
    ["maxwaves", "subgroupspersimd", "waves", "threads", "vopd", "vmemscore", "smemscore"];

pub fn more_is_better(figure: &str) -> bool {
    let letters = figure.chars().filter(char::is_ascii_alphanumeric);
    GAINS.contains(&letters.collect::<String>().to_lowercase().as_str())
}

/// A figure before and after. Some drivers count cycles in fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    pub before: f64,
    pub after: f64,
}

impl Change {
    pub fn add(&mut self, other: Self) {
        self.before += other.before;
        self.after += other.after;
    }

    pub fn is_some(self) -> bool {
        self.before != self.after
    }

    /// How far it moved, in either direction.
    pub fn size(self) -> f64 {
        (self.after - self.before).abs()
    }

    /// The size as a share of what it was. That is infinite for a figure that was zero.
    pub fn relative_size(self) -> f64 {
        if self.is_some() { self.size() / self.before } else { 0.0 }
    }

    /// Such as `+1.25%`. `None` for a figure that was zero.
    pub fn percent(self) -> Option<String> {
        let percent = (self.after / self.before - 1.0) * 100.0;
        (self.before != 0.0).then(|| format!("{percent:+.2}%"))
    }
}

/// A whole number as it is, and any other with two decimals.
pub fn number(value: f64) -> String {
    format!("{value:.*}", if value.fract() == 0.0 { 0 } else { 2 })
}

/// Such as `1 shader` and `2 shaders`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} -> {}", number(self.before), number(self.after))?;
        self.percent().map_or(Ok(()), |percent| write!(f, " ({percent})"))
    }
}

/// One figure, over all the programs that have it both before and after.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub figure: String,
    pub programs: usize,
    pub total: Change,
    /// The total of the programs in which it changed.
    pub affected: Change,
    /// Those programs by name, in the order in which they were added.
    pub changes: Vec<(String, Change)>,
}

impl Tally {
    pub fn new(figure: &str) -> Self {
        Self { figure: figure.to_owned(), ..Self::default() }
    }

    pub fn add(&mut self, program: &str, change: Change) {
        self.programs += 1;
        self.total.add(change);
        if change.is_some() {
            self.affected.add(change);
            self.changes.push((program.to_owned(), change));
        }
    }

    /// The programs that got better, from the largest relative change down.
    pub fn helped(&self) -> Vec<&(String, Change)> {
        self.moved(more_is_better(&self.figure))
    }

    /// The programs that got worse, in the same order.
    pub fn hurt(&self) -> Vec<&(String, Change)> {
        self.moved(!more_is_better(&self.figure))
    }

    fn moved(&self, upwards: bool) -> Vec<&(String, Change)> {
        let changes = self.changes.iter();
        let mut moved: Vec<_> =
            changes.filter(|(_, it)| (it.after > it.before) == upwards).collect();
        moved.sort_by(|(_, a), (_, b)| {
            b.relative_size().total_cmp(&a.relative_size()).then(b.size().total_cmp(&a.size()))
        });
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(figure: &str) -> Tally {
        let mut tally = Tally::new(figure);
        for (name, before, after) in [("a", 10, 11), ("b", 5, 5), ("c", 0, 1), ("d", 8, 4)] {
            tally.add(name, Change { before: before.into(), after: after.into() });
        }
        tally
    }

    fn names(changes: Vec<&(String, Change)>) -> String {
        changes.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    #[test]
    fn only_programs_that_changed_are_affected() {
        let tally = tally("spills");
        assert_eq!(tally.total.to_string(), "23 -> 21 (-8.70%)");
        assert_eq!(tally.affected.to_string(), "18 -> 16 (-11.11%)");
    }

    #[test]
    fn more_waves_help_and_more_spills_hurt() {
        assert_eq!([names(tally("spills").helped()), names(tally("spills").hurt())], ["d", "ca"]);
        for waves in ["max_waves", "Max Waves", "Subgroups per SIMD"] {
            assert_eq!(names(tally(waves).helped()), "ca");
        }
    }
}
