//! Cuts one step's difference out of two logs for a short link, and lists it again for the reader.

use core_diff::Change;
use core_figures::counted;
use core_listing::{Listing, TokenKind};
use core_source::Diagnostic;
use link::{Hunk, LogDifference, SharedFinding, Workspace};
use mesa_log::Dialect;

use crate::{LogPair, Row, ShaderPair, StepDiff};

/// The unchanged lines that stay on each side of a change, where not all can.
pub const CONTEXT_LINES: usize = 3;
/// The page's own address comes on top of this.
const MOST_FRAGMENT_CHARS: usize = link::MAX_PASTEABLE_CHARS - 200;
/// More lines never fit, and would take long to compress.
const MOST_LINES: usize = 2000;
const MOST_FINDINGS: usize = 20;

/// As `lint` prints it.
pub fn describe_finding(finding: &SharedFinding) -> String {
    format!("{:#x}: `{}`: {}", finding.address, finding.instruction, finding.problem)
}

impl LogPair {
    /// The whole step if a link with it can still be pasted. Otherwise only its changes, or as many
    /// of those as fit. `diff` is that of the step.
    pub fn difference(&self, pair: &ShaderPair, step: usize, diff: &StepDiff) -> LogDifference {
        let outline = self.step(pair, step);
        let findings = &pair.findings.new;
        let frame = LogDifference {
            good: without_folders(&self.good.file.name),
            bad: without_folders(&self.bad.file.name),
            shader: self.shader(pair).title.clone(),
            step: outline.title.clone(),
            dialect: outline.dialect.to_string(),
            findings: findings.iter().take(MOST_FINDINGS).map(|it| it.finding.clone()).collect(),
            more_findings: findings.len().saturating_sub(MOST_FINDINGS) as u32,
            ..LogDifference::default()
        };
        let flagged: Vec<u32> = frame.findings.iter().map(|finding| finding.address).collect();

        let mut context = if diff.rows.len() <= MOST_LINES { MOST_LINES } else { CONTEXT_LINES };
        let mut most_lines = MOST_LINES;
        loop {
            let difference = hunks(diff, &flagged, context, most_lines, frame.clone());
            let fragment = link::encode(&Workspace::of_difference(difference.clone()));
            if fragment.len() <= MOST_FRAGMENT_CHARS || most_lines == 0 {
                return difference;
            }
            if context == CONTEXT_LINES {
                most_lines = most_lines * 2 / 3;
            }
            context = CONTEXT_LINES;
        }
    }
}

/// Where a file is kept is nobody else's business.
fn without_folders(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
}

/// Fills `difference` with the first `most_lines` of the lines that are within `context` of a
/// change or of a `flagged` address.
pub fn hunks(
    diff: &StepDiff,
    flagged: &[u32],
    context: usize,
    most_lines: usize,
    mut difference: LogDifference,
) -> LogDifference {
    let address = |row: &Row| diff.bad.listing.lines[row.bad?].address;
    let is_marked =
        |row: &Row| row.change.counts() || address(row).is_some_and(|it| flagged.contains(&it));
    let marked: Vec<usize> = (0..diff.rows.len()).filter(|&it| is_marked(&diff.rows[it])).collect();
    let is_wanted = |&index: &usize| {
        let nearest = marked.partition_point(|&mark| mark.saturating_add(context) < index);
        context >= diff.rows.len() || marked.get(nearest).is_some_and(|&it| it <= index + context)
    };

    let mut next = 0;
    for index in (0..diff.rows.len()).filter(is_wanted).take(most_lines) {
        if index > next || difference.hunks.is_empty() {
            difference.hunks.push(Hunk { lines_before: (index - next) as u32, ..Hunk::default() });
        }
        let row = diff.rows[index];
        let (dump, line) = diff.source_of(row);
        if let Some(hunk) = difference.hunks.last_mut() {
            hunk.address = hunk.address.or(address(&row));
            hunk.lines += &format!("{}{}\n", row.change.sign(), dump.printed[line].text);
        }
        next = index + 1;
    }
    let rest = &diff.rows[next..];
    difference.lines_after = rest.len() as u32;
    difference.changes_after = rest.iter().filter(|row| row.change.counts()).count() as u32;
    difference
}

/// The lines of a difference that came in a link, and what happened to each.
pub fn list_difference(difference: &LogDifference) -> Result<(Listing, Vec<Change>), Diagnostic> {
    let lines = difference.hunks.iter().flat_map(|hunk| hunk.lines.lines());
    if lines.count() > MOST_LINES {
        let message = format!("the difference has more than the limit of {MOST_LINES} lines");
        return Err(Diagnostic::error(message));
    }
    // Statistics are plain text, which also serves for a dialect of a later release.
    let dialect = difference.dialect.parse().unwrap_or(Dialect::Statistics);
    let mut listing = Listing::default();
    let mut changes = Vec::new();
    for hunk in &difference.hunks {
        add_gap(&mut listing, &mut changes, hunk.lines_before, 0);
        let rows: Vec<(Change, &str)> = hunk.lines.lines().map(split_sign).collect();
        // The removed lines are listed apart, since they take no addresses in the bad log's code.
        let list = |is_removed: bool, address| {
            let wanted =
                rows.iter().filter(|(change, _)| (*change == Change::Removed) == is_removed);
            let lines: Vec<&str> = wanted.map(|&(_, text)| text).collect();
            mesa_log::list_lines(&lines, dialect, address, &explore::explain_mesa)
        };
        let [mut removed, mut kept] = [list(true, None), list(false, hunk.address)].map(|part| {
            listing.glossary.extend(part.glossary);
            part.lines.into_iter()
        });
        for (change, _) in rows {
            let part = if change == Change::Removed { &mut removed } else { &mut kept };
            listing.lines.extend(part.next());
            changes.push(change);
        }
    }
    add_gap(&mut listing, &mut changes, difference.lines_after, difference.changes_after);
    Ok((listing, changes))
}

fn split_sign(line: &str) -> (Change, &str) {
    let changes = [Change::Same, Change::Reallocated, Change::Removed, Change::Added];
    let signed = changes.into_iter().find_map(|it| Some((it, line.strip_prefix(it.sign())?)));
    signed.unwrap_or((Change::Same, line))
}

fn add_gap(listing: &mut Listing, changes: &mut Vec<Change>, lines: u32, differing: u32) {
    if lines == 0 {
        return;
    }
    let mut text = format!("⋯ {} left out", counted(lines as usize, "line"));
    if differing > 0 {
        text += &format!(", with {}", counted(differing as usize, "more change"));
    }
    listing.line().token(TokenKind::Comment, text);
    changes.push(Change::Same);
}
