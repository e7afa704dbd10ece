//! The listing of a step that two logs are compared in, and the new findings that mark its rows.

use core_figures::counted;
use core_listing::{Line, Listing};
use core_source::Diagnostic;
use link::{LogDifference, SharedFinding};
use log_pair::{Dump, LogPair, Row, ShaderPair, StepDiff};
use model::diff::Change;
use model::lazy_listing::{Comparison, Flag, LazyListing, Verdict};
use model::protocol::{LintFinding, LintResult};

/// The listing, and the good log's half if the two are side by side.
pub fn of_step(
    logs: &LogPair,
    pair: &ShaderPair,
    step: usize,
    diff: &StepDiff,
    is_side_by_side: bool,
) -> (LazyListing, Option<LazyListing>) {
    let labels = || labelled(&logs.good.file.name, &logs.bad.file.name);
    let rows = if is_side_by_side { side_by_side(&diff.rows) } else { diff.rows.clone() };
    let mut beside = None;
    let mut listing = if is_side_by_side {
        beside = Some(half(&diff.good, &rows, |row| row.good, Change::Removed, labels()));
        half(&diff.bad, &rows, |row| row.bad, Change::Added, labels())
    } else {
        let changes = rows.iter().map(|row| row.change).collect();
        let comparison = Some(Comparison { changes, ..labels() });
        LazyListing { comparison, ..LazyListing::new(&diff.listing()) }
    };

    let findings = pair.findings.new.iter().filter(|new| pair.steps[step].bad == Some(new.step));
    let addresses = Addresses::of_rows(diff, &rows);
    listing.flags = one_a_row(findings.filter_map(|new| addresses.flag(&new.finding)));
    (listing, beside)
}

fn labelled(good: &str, bad: &str) -> Comparison {
    Comparison { old_label: good.to_owned(), new_label: bad.to_owned(), ..Comparison::default() }
}

/// Puts each run of added lines next to the removed ones before it.
fn side_by_side(rows: &[Row]) -> Vec<Row> {
    let mut joined: Vec<Row> = Vec::new();
    // The first row whose right half is still empty.
    let mut vacant = 0;
    for &row in rows {
        match joined.get_mut(vacant).filter(|_| row.change == Change::Added) {
            Some(removed) => removed.bad = row.bad,
            None => joined.push(row),
        }
        vacant = match row.change {
            Change::Removed => vacant,
            Change::Added => vacant + 1,
            Change::Same | Change::Reallocated => joined.len(),
        };
    }
    joined
}

/// One log's lines, with empty ones where only the other log has any.
fn half(
    dump: &Dump,
    rows: &[Row],
    own_line: fn(&Row) -> Option<usize>,
    own_change: Change,
    mut comparison: Comparison,
) -> LazyListing {
    let mut listing = Listing { glossary: dump.listing.glossary.clone(), ..Listing::default() };
    for row in rows {
        let (line, change) = match own_line(row) {
            Some(index) if row.change.counts() => (dump.listing.lines[index].clone(), own_change),
            Some(index) => (dump.listing.lines[index].clone(), row.change),
            None => (Line::default(), Change::Same),
        };
        listing.push(line);
        comparison.changes.push(change);
    }
    LazyListing { comparison: Some(comparison), ..LazyListing::new(&listing) }
}

/// The address of each of the bad log's instructions, rising, with its row.
struct Addresses(Vec<(u32, usize)>);

impl Addresses {
    fn of(addresses: impl Iterator<Item = Option<u32>>) -> Self {
        Self(addresses.zip(0..).filter_map(|(address, row)| Some((address?, row))).collect())
    }

    fn of_rows(diff: &StepDiff, rows: &[Row]) -> Self {
        Self::of(rows.iter().map(|row| diff.bad.listing.lines[row.bad?].address))
    }

    fn flag(&self, finding: &SharedFinding) -> Option<Flag> {
        let index = self.0.binary_search_by_key(&finding.address, |&(address, _)| address).ok()?;
        Some(Flag {
            row: self.0[index].1,
            verdict: verdict(finding),
            message: finding.problem.clone(),
        })
    }
}

fn verdict(finding: &SharedFinding) -> Verdict {
    if finding.is_fault { Verdict::Broken } else { Verdict::Incomplete }
}

fn one_a_row(flags: impl Iterator<Item = Flag>) -> Vec<Flag> {
    let mut flags: Vec<Flag> = flags.collect();
    flags.sort_by_key(|flag| flag.row);
    flags.dedup_by(|later, first| first.absorb(later));
    flags
}

/// The findings to list above a listing, each with its step and its flag if its line is at hand.
fn listed<'a>(
    findings: impl Iterator<Item = (&'a SharedFinding, Option<(usize, Flag)>)>,
) -> Option<LintResult> {
    let mut result = LintResult {
        verdict: Verdict::Clean,
        summary: String::new(),
        findings: Vec::new(),
        unplaced: Vec::new(),
    };
    for (finding, place) in findings {
        result.verdict = result.verdict.max(verdict(finding));
        let Some((step, flag)) = place else {
            result.unplaced.push(log_pair::describe_finding(finding));
            continue;
        };
        let flag = Flag { message: format!("{}: {}", finding.instruction, flag.message), ..flag };
        result.findings.push(LintFinding { step: step as u32, address: finding.address, flag });
    }
    let count = result.findings.len() + result.unplaced.len();
    result.summary = format!("{} in the bad log", counted(count, "new finding"));
    (count > 0).then_some(result)
}

/// Their rows are those side by side, which is the view that a finding leads to.
pub fn new_findings(logs: &LogPair, pair: &ShaderPair) -> Option<LintResult> {
    let mut placed = Vec::new();
    for of_one_step in pair.findings.new.chunk_by(|a, b| a.step == b.step) {
        let step = pair.steps.iter().position(|step| step.bad == Some(of_one_step[0].step))?;
        let diff = logs.diff(pair, step);
        let addresses = Addresses::of_rows(&diff, &side_by_side(&diff.rows));
        for new in of_one_step {
            placed.push((&new.finding, addresses.flag(&new.finding).map(|flag| (step, flag))));
        }
    }
    listed(placed.into_iter())
}

/// What came in a short link.
pub fn of_difference(
    difference: &LogDifference,
) -> Result<(LazyListing, Option<LintResult>), Diagnostic> {
    let (listing, changes) = log_pair::list_difference(difference)?;
    let addresses = Addresses::of(listing.lines.iter().map(|line| line.address));
    let findings = difference.findings.iter();
    let flags = one_a_row(findings.clone().filter_map(|finding| addresses.flag(finding)));
    let lint = listed(findings.map(|it| (it, addresses.flag(it).map(|flag| (0, flag)))));
    let comparison = Some(Comparison { changes, ..labelled(&difference.good, &difference.bad) });
    Ok((LazyListing { comparison, flags, ..LazyListing::new(&listing) }, lint))
}
