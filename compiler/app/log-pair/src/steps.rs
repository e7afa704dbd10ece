//! Pairs the steps of two shaders, and compares the lines of two steps.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use core_diff::{Change, Preloads, Program, Relation};
use core_listing::{Line, Listing, TokenKind};
use mesa_log::{DumpLine, ShaderOutline, StepOutline};

use crate::Side;
use crate::fingerprint::hash;

/// A step of the good log's shader and the same step of the bad log's, by their indices. Only one
/// is set if the other log lacks the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepPair {
    pub good: Option<usize>,
    pub bad: Option<usize>,
}

/// The steps of both shaders, in the order of the bad log.
pub fn pair_steps(good: &ShaderOutline, bad: &ShaderOutline) -> Vec<StepPair> {
    let key = |step: &StepOutline| hash((step.dialect, &step.heading, step.stages.last()));
    let [good_keys, bad_keys] =
        [good, bad].map(|shader| shader.steps.iter().map(key).collect::<Vec<_>>());
    let mut partners = vec![None; bad.steps.len()];
    let mut is_taken = vec![false; good.steps.len()];
    for (in_good, in_bad) in core_diff::common_items(&good_keys, &bad_keys) {
        partners[in_bad] = Some(in_good);
        is_taken[in_good] = true;
    }

    // Other settings or releases give other headings. The last dumps of a kind still correspond.
    let last_of_kinds = |shader: &ShaderOutline| -> BTreeMap<_, usize> {
        let kinds = shader.steps.iter().map(|step| (step.dialect, step.stages.last().copied()));
        kinds.zip(0..).collect()
    };
    let last_in_good = last_of_kinds(good);
    for (kind, in_bad) in last_of_kinds(bad) {
        if let Some(&in_good) = last_in_good.get(&kind)
            && partners[in_bad].is_none()
            && !is_taken[in_good]
        {
            partners[in_bad] = Some(in_good);
            is_taken[in_good] = true;
        }
    }

    let mut lone = (0..good.steps.len()).filter(|&step| !is_taken[step]).peekable();
    let only_in_good = |step| StepPair { good: Some(step), bad: None };
    let mut pairs = Vec::new();
    for (in_bad, partner) in partners.into_iter().enumerate() {
        while let Some(step) = lone.next_if(|&step| Some(step) < partner) {
            pairs.push(only_in_good(step));
        }
        pairs.push(StepPair { good: partner, bad: Some(in_bad) });
    }
    pairs.extend(lone.map(only_in_good));
    pairs
}

/// How much of a step differs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// Nothing but the numbers of values and blocks.
    Same,
    /// So many instructions do the same in other registers, or have other machine words.
    Registers(usize),
    Lines {
        removed: usize,
        added: usize,
    },
}

impl Extent {
    pub fn lines(self) -> usize {
        match self {
            Self::Same => 0,
            Self::Registers(lines) => lines,
            Self::Lines { removed, added } => removed + added,
        }
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Same => f.write_str("the same"),
            Self::Registers(lines) => {
                let lines = core_figures::counted(lines, "line");
                write!(f, "other registers or encodings in {lines}")
            }
            Self::Lines { removed, added } => write!(f, "-{removed} +{added}"),
        }
    }
}

/// One log's part of a diff.
#[derive(Default)]
pub struct Dump<'a> {
    /// The lines as the log has them, and the same as a listing.
    pub printed: Vec<DumpLine<'a>>,
    pub listing: Listing,
    /// The block that starts at each line, if one does.
    block_starts: Vec<Option<u32>>,
}

impl<'a> Dump<'a> {
    pub(crate) fn of(side: &'a Side, shader: usize, step: usize) -> Self {
        let shader = &side.shaders[shader];
        let text = &side.file.text;
        let printed = shader.steps[step].dump(text);
        let mut whole = shader.list_step(text, step, &explore::explain_mesa);
        let starts: BTreeMap<usize, u32> =
            whole.blocks.iter().map(|block| (block.first_line as usize, block.id)).collect();
        let block_starts = printed.iter().map(|line| starts.get(&line.row).copied()).collect();
        let lines = printed.iter().map(|line| std::mem::take(&mut whole.lines[line.row])).collect();
        let listing = Listing { lines, glossary: whole.glossary, ..Listing::default() };
        Self { printed, listing, block_starts }
    }
}

/// A line of a diff, by its index in each side that has it.
#[derive(Clone, Copy)]
pub struct Row {
    pub change: Change,
    pub good: Option<usize>,
    pub bad: Option<usize>,
}

pub struct StepDiff<'a> {
    pub good: Dump<'a>,
    pub bad: Dump<'a>,
    pub rows: Vec<Row>,
    pub extent: Extent,
}

impl<'a> StepDiff<'a> {
    pub(crate) fn of(good: Dump<'a>, bad: Dump<'a>) -> Self {
        // A log does not say what the registers start with, so each goes by its name.
        let preloads = &Preloads::default();
        let [old, new] = [&good, &bad].map(|dump| Program { listing: &dump.listing, preloads });
        let rows = number_rows(core_diff::compare(old, new, Relation::Unrelated).1);
        let mut diff = Self { good, bad, rows, extent: Extent::Same };

        // The diff is lenient, so that a change stands out. Where it sees none, the little that it
        // forgives is the whole story.
        if !diff.has_changes() {
            let is_redirected = diff.redirected_rows();
            diff.split_rows(&is_redirected);
        }
        if diff.has_changes() {
            let removed = diff.count(Change::Removed);
            diff.extent = Extent::Lines { removed, added: diff.count(Change::Added) };
        } else {
            let is_recoded = diff.recoded_rows();
            diff.split_rows(&is_recoded);
            if diff.has_changes() {
                diff.extent = Extent::Registers(diff.count(Change::Added));
            }
        }
        diff
    }

    fn count(&self, change: Change) -> usize {
        self.rows.iter().filter(|row| row.change == change).count()
    }

    fn has_changes(&self) -> bool {
        self.rows.iter().any(|row| row.change.counts())
    }

    /// Both sides' lines, one for each row while there are no changes.
    fn line_pairs(&self) -> impl Iterator<Item = (&Line, &Line)> {
        self.good.listing.lines.iter().zip(&self.bad.listing.lines)
    }

    /// Which rows name another block than they did, whatever the blocks' numbers are.
    fn redirected_rows(&self) -> Vec<bool> {
        let starts = self.good.block_starts.iter().zip(&self.bad.block_starts);
        let renumbered: BTreeMap<u32, u32> =
            starts.filter_map(|(old, new)| old.zip(*new)).collect();
        let is_redirected = |(old, new): (&Line, &Line)| {
            old.tokens.iter().zip(&new.tokens).any(|(old, new)| match (old.kind, new.kind) {
                (TokenKind::Block(was), TokenKind::Block(is)) => {
                    renumbered.get(&was).is_some_and(|&expected| expected != is)
                }
                _ => false,
            })
        };
        self.line_pairs().map(is_redirected).collect()
    }

    fn recoded_rows(&self) -> Vec<bool> {
        let is_recoded = |(row, (old, new)): (&Row, (&Line, &Line))| {
            row.change == Change::Reallocated || old.words != new.words
        };
        self.rows.iter().zip(self.line_pairs()).map(is_recoded).collect()
    }

    /// Shows both sides' lines of the chosen rows, as a removal and an addition.
    fn split_rows(&mut self, is_chosen: &[bool]) {
        let mut rows = Vec::new();
        let mut added = Vec::new();
        for (&row, &is_chosen) in self.rows.iter().zip(is_chosen) {
            if is_chosen {
                rows.push(Row { change: Change::Removed, bad: None, ..row });
                added.push(Row { change: Change::Added, good: None, ..row });
            } else {
                rows.append(&mut added);
                rows.push(row);
            }
        }
        rows.append(&mut added);
        self.rows = rows;
    }

    /// The dump that a row is shown from, and its index there.
    pub(crate) fn source_of(&self, row: Row) -> (&Dump<'a>, usize) {
        match row.bad {
            Some(index) => (&self.bad, index),
            None => (&self.good, row.good.unwrap_or_default()),
        }
    }

    /// A line for each row.
    pub fn listing(&self) -> Listing {
        let line = |&row: &Row| {
            let (dump, index) = self.source_of(row);
            dump.listing.lines[index].clone()
        };
        let mut glossary = self.good.listing.glossary.clone();
        glossary.extend(self.bad.listing.glossary.clone());
        Listing { lines: self.rows.iter().map(line).collect(), glossary, ..Listing::default() }
    }
}

fn number_rows(changes: Vec<Change>) -> Vec<Row> {
    let mut good_lines = 0..;
    let mut bad_lines = 0..;
    let mut rows = Vec::new();
    for change in changes {
        let good = if change == Change::Added { None } else { good_lines.next() };
        let bad = if change == Change::Removed { None } else { bad_lines.next() };
        rows.push(Row { change, good, bad });
    }
    rows
}
