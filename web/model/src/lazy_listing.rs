//! A listing in the form that a pane scrolls through: only the lines that come into view are ever
//! decoded.

use std::collections::BTreeMap;
use std::ops::Range;

use core_listing::{Block, Glossary, Line, Listing, LiveRange, Origin, Pressure};
use core_pipeline::Part;
use core_pipeline::executable::Stats;
use core_session::PassRef;
use core_source::Span;
use serde::{Deserialize, Serialize};

use crate::Lazy;
use crate::diff::Change;

/// Lines and origins are packed, and decoded, so many at a time.
const CHUNK: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct LazyListing {
    pub parts: Vec<Part>,
    pub after: Option<PassRef>,
    pub len: usize,
    /// In chunks. A row is an index among all lines.
    pub lines: Vec<Lazy<Line>>,
    /// One for each line.
    pub summaries: Lazy<LineSummary>,
    /// Each value with a row that defines it, in order of rows.
    pub defined: Lazy<(u32, u32)>,
    pub origins: Vec<Origins>,
    pub blocks: Lazy<Block>,
    pub live_ranges: Lazy<LiveRange>,
    pub glossary: Glossary,
    /// The highest pressure of each kind, on any line.
    pub peak: Pressure,
    /// The most machine words on one line.
    pub most_words: usize,
    /// The length of the longest line.
    pub width: usize,
    /// Those of the executable that this program became.
    pub stats: Option<Stats>,
    pub comparison: Option<Comparison>,
    /// In order of rows, with one at most for each.
    pub flags: Vec<Flag>,
}

/// What `lint` has to say of a row.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub row: usize,
    pub verdict: Verdict,
    pub message: String,
}

impl Flag {
    /// Takes in another flag if that is of the same row, with the worse of their verdicts.
    pub fn absorb(&mut self, other: &Self) -> bool {
        if self.row == other.row {
            self.verdict = self.verdict.max(other.verdict);
            self.message += &format!(". {}", other.message);
        }
        self.row == other.row
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    Clean,
    Incomplete,
    Broken,
}

/// The part of a line that is wanted of all lines at once, and is far cheaper to decode than they
/// are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LineSummary {
    origin: Option<u32>,
    pub pressure: Option<Pressure>,
}

/// A chunk of origins.
#[derive(Serialize, Deserialize)]
pub struct Origins {
    /// Their spans all start in this range, so that moving the cursor decodes only the chunks near
    /// it.
    starts: Range<u32>,
    all: Lazy<Origin>,
}

impl Origins {
    fn new(origins: &[Origin]) -> Self {
        let starts = || origins.iter().flat_map(|origin| &origin.spans).map(|span| span.start);
        let first = starts().min().unwrap_or(0);
        let end = starts().max().map_or(0, |last| last + 1);
        Self { starts: first..end, all: Lazy::new(origins) }
    }
}

/// What makes a listing a diff. Its lines are then those of both sides.
#[derive(Default, Serialize, Deserialize)]
pub struct Comparison {
    pub old_label: String,
    pub new_label: String,
    /// One for each line, or none where there is nothing to compare with.
    pub changes: Vec<Change>,
    /// Differences that the lines don't show.
    pub remarks: Vec<String>,
    /// The figures that differ: name, old value, new value.
    pub figures: Vec<(String, u32, u32)>,
}

impl LazyListing {
    pub fn new(listing: &Listing) -> Self {
        let lines = &listing.lines;
        let pressures = || lines.iter().filter_map(|line| line.pressure);
        let mut summaries = Vec::with_capacity(lines.len());
        let mut defined = Vec::new();
        for (row, line) in (0..).zip(lines) {
            summaries.push(LineSummary { origin: line.origin, pressure: line.pressure });
            defined.extend(line.definitions().map(|value| (value, row)));
        }
        Self {
            len: lines.len(),
            lines: lines.chunks(CHUNK).map(Lazy::new).collect(),
            summaries: Lazy::new(&summaries),
            defined: Lazy::new(&defined),
            origins: listing.origins.chunks(CHUNK).map(Origins::new).collect(),
            blocks: Lazy::new(&listing.blocks),
            live_ranges: Lazy::new(&listing.live_ranges),
            glossary: listing.glossary.clone(),
            peak: Pressure {
                vector: pressures().map(|pressure| pressure.vector).max().unwrap_or(0),
                scalar: pressures().map(|pressure| pressure.scalar).max().unwrap_or(0),
            },
            most_words: lines.iter().map(|line| line.words.len()).max().unwrap_or(0),
            width: lines.iter().map(|line| line.text.len()).max().unwrap_or(0),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn line(&self, row: usize) -> Option<&Line> {
        self.lines.get(row / CHUNK)?.get(row % CHUNK)
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().flat_map(|chunk| chunk.iter())
    }

    pub fn origin(&self, row: usize) -> Option<&Origin> {
        let (chunk, index) = self.place_of_origin(row)?;
        chunk.all.get(index)
    }

    fn place_of_origin(&self, row: usize) -> Option<(&Origins, usize)> {
        let index = self.summaries.get(row)?.origin? as usize;
        Some((self.origins.get(index / CHUNK)?, index % CHUNK))
    }

    /// Whether one of the row's spans starts in this text.
    pub fn starts_in(&self, row: usize, text: Span) -> bool {
        let Some((chunk, _)) = self.place_of_origin(row) else { return false };
        let is_near = chunk.starts.start < text.end && text.start < chunk.starts.end;
        let is_inside =
            |span: &Span| span.file == text.file && (text.start..text.end).contains(&span.start);
        is_near && self.spans(row).iter().any(is_inside)
    }

    pub fn spans(&self, row: usize) -> &[Span] {
        self.origin(row).map_or(&[], |origin| &origin.spans)
    }

    pub fn flag(&self, row: usize) -> Option<&Flag> {
        let index = self.flags.binary_search_by_key(&row, |flag| flag.row).ok()?;
        Some(&self.flags[index])
    }

    pub fn change(&self, row: usize) -> Change {
        let Some(comparison) = &self.comparison else { return Change::Same };
        comparison.changes.get(row).copied().unwrap_or(Change::Same)
    }

    /// The rows of the block at `index` in [`blocks`](Self::blocks).
    pub fn rows_of_block(&self, index: usize) -> Range<usize> {
        let start_of = |index: usize| {
            self.blocks.get(index).map_or(self.len, |block| block.first_line as usize)
        };
        start_of(index)..start_of(index + 1)
    }

    /// The index of the block that holds the row.
    pub fn block_at(&self, row: usize) -> Option<usize> {
        self.blocks.partition_point(|block| block.first_line as usize <= row).checked_sub(1)
    }

    /// The row that first defines each value.
    pub fn definitions(&self) -> BTreeMap<u32, usize> {
        let mut rows = BTreeMap::new();
        for &(value, row) in self.defined.iter() {
            rows.entry(value).or_insert(row as usize);
        }
        rows
    }

    /// The rows that hold `needle`, whatever its case.
    pub fn find(&self, needle: &str) -> Vec<usize> {
        let needle = needle.to_ascii_lowercase();
        let holds = |line: &Line| line.text.to_ascii_lowercase().contains(&needle);
        self.lines().enumerate().filter(|(_, line)| holds(line)).map(|(row, _)| row).collect()
    }

    /// The rows as plain text, each after its sign if this is a diff.
    pub fn text(&self, rows: Range<usize>) -> String {
        let mut text = String::new();
        for row in rows {
            let Some(line) = self.line(row) else { break };
            if self.comparison.is_some() {
                text.push(self.change(row).sign());
            }
            text += &line.text;
            text.push('\n');
        }
        text
    }

    pub fn whole_text(&self) -> String {
        self.text(0..self.len)
    }
}

/// Such as `vert + tesc`.
pub fn name_parts(parts: &[Part]) -> String {
    match parts {
        [Part::GsCopy, ..] => "GS copy".to_owned(),
        [extra @ (Part::Epilog | Part::Fetch), ..] => extra.to_string(),
        _ => parts.iter().map(Part::to_string).collect::<Vec<_>>().join(" + "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pack_with_payload, unpack_with_payload};

    fn send(listing: &LazyListing) -> LazyListing {
        let (bytes, payload) = pack_with_payload(listing);
        unpack_with_payload(&bytes, payload)
    }

    #[test]
    fn lines_survive_the_trip_to_the_page() {
        let mut listing = Listing::default();
        for number in 0..3 * CHUNK + 1 {
            listing.line().plain(format_args!("Line {number};"));
        }
        let sent = LazyListing {
            parts: vec![Part::Epilog, core_pipeline::Stage::Fragment.into()],
            ..LazyListing::new(&listing)
        };
        let received = send(&sent);
        assert_eq!(received.parts, sent.parts);
        assert_eq!(received.whole_text(), listing.to_string());
        assert_eq!(received.find("line 70;"), [70]);
    }

    #[test]
    fn each_row_is_found_by_the_start_of_its_span() {
        let mut listing = Listing::default();
        let rows = 0..2 * CHUNK + 1;
        let at = |file, row: usize| Span::new(core_source::FileId(file), row..row + 1);
        for row in rows.clone() {
            listing.lines.push(Line { origin: Some(row as u32), ..Line::default() });
            listing.origins.push(Origin { spans: vec![at(0, row)], reason: None });
        }
        let listing = send(&LazyListing::new(&listing));
        let found =
            |text| rows.clone().filter(|&row| listing.starts_in(row, text)).collect::<Vec<_>>();
        for row in rows.clone() {
            assert_eq!((found(at(0, row)), found(at(1, row))), (vec![row], vec![]));
        }
    }
}
