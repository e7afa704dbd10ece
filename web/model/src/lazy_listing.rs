//! A listing in the form that a pane scrolls through: only the lines that come into view are ever decoded.

use std::collections::BTreeMap;
use std::ops::Range;

use core_listing::{Block, Glossary, Line, Listing, LiveRange, Origin, Pressure};
use core_pipeline::Part;
use core_pipeline::executable::Stats;
use core_session::PassRef;
use core_source::Span;
use serde::{Deserialize, Serialize};

use crate::Lazy;
use crate::diff::{Change, definitions};

const CHUNK: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    pub parts: Vec<Part>,
    pub after: Option<PassRef>,
    pub len: usize,
    pub lines: Vec<Lazy<Line>>,
    /// One for each line.
    pub outlines: Lazy<Outline>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    Clean,
    Incomplete,
    Broken,
}

/// The part of a line that is wanted of all lines at once, and is far cheaper to decode than they are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outline {
    origin: Option<u32>,
    pub pressure: Option<Pressure>,
}

/// A chunk of origins.
#[derive(Serialize, Deserialize)]
pub struct Origins {
    /// Their spans all start in this range, so that moving the cursor decodes only the chunks near it.
    starts: Range<u32>,
    all: Lazy<Origin>,
}

impl Origins {
    fn new(origins: &[Origin]) -> Self {
        let starts = || origins.iter().flat_map(|origin| &origin.spans).map(|span| span.start);
        Self {
            starts: starts().min().unwrap_or(0)..starts().max().map_or(0, |last| last + 1),
            all: Lazy::new(origins),
        }
    }
}

/// What makes a sheet a diff. Its lines are then those of both sides.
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

impl Sheet {
    pub fn new(listing: &Listing) -> Self {
        let lines = &listing.lines;
        let pressures = || lines.iter().filter_map(|line| line.pressure);
        let outline = |line: &Line| Outline { origin: line.origin, pressure: line.pressure };
        let defined = lines
            .iter()
            .zip(0..)
            .flat_map(|(line, row)| definitions(line).map(move |value| (value, row)));
        Self {
            len: lines.len(),
            lines: lines.chunks(CHUNK).map(Lazy::new).collect(),
            outlines: Lazy::new(&lines.iter().map(outline).collect::<Vec<_>>()),
            defined: Lazy::new(&defined.collect::<Vec<_>>()),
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
        let index = self.outlines.get(row)?.origin? as usize;
        Some((self.origins.get(index / CHUNK)?, index % CHUNK))
    }

    /// Whether one of the row's spans starts in this text.
    pub fn starts_in(&self, row: usize, text: Span) -> bool {
        let is_near = |(chunk, _): (&Origins, _)| {
            chunk.starts.start < text.end && text.start < chunk.starts.end
        };
        let is_inside =
            |span: &Span| span.file == text.file && (text.start..text.end).contains(&span.start);
        self.place_of_origin(row).is_some_and(is_near) && self.spans(row).iter().any(is_inside)
    }

    pub fn spans(&self, row: usize) -> &[Span] {
        self.origin(row).map_or(&[], |origin| &origin.spans)
    }

    pub fn flag(&self, row: usize) -> Option<&Flag> {
        self.flags.binary_search_by_key(&row, |flag| flag.row).ok().map(|index| &self.flags[index])
    }

    pub fn change(&self, row: usize) -> Change {
        self.comparison
            .as_ref()
            .and_then(|comparison| comparison.changes.get(row).copied())
            .unwrap_or(Change::Same)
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
        self.defined.iter().for_each(|&(value, row)| _ = rows.entry(value).or_insert(row as usize));
        rows
    }

    /// The rows that hold `needle`, whatever its case.
    pub fn find(&self, needle: &str) -> Vec<usize> {
        let needle = needle.to_ascii_lowercase();
        let holds = |line: &Line| line.text.to_ascii_lowercase().contains(&needle);
        self.lines().enumerate().filter(|(_, line)| holds(line)).map(|(row, _)| row).collect()
    }

    pub fn text(&self, rows: Range<usize>) -> String {
        let mut text = String::new();
        for (row, line) in rows.map_while(|row| Some((row, self.line(row)?))) {
            text.extend(self.comparison.as_ref().map(|_| self.change(row).sign()));
            text += &line.text;
            text.push('\n');
        }
        text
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
    use crate::{pack_with_cargo, unpack_with_cargo};

    fn send(sheet: &Sheet) -> Sheet {
        let (bytes, cargo) = pack_with_cargo(sheet);
        unpack_with_cargo(&bytes, cargo)
    }

    #[test]
    fn lines_survive_the_trip_to_the_page() {
        let mut listing = Listing::default();
        for number in 0..3 * CHUNK + 1 {
            listing.line().plain(format_args!("Line {number};"));
        }
        let sent = Sheet {
            parts: vec![Part::Epilog, core_pipeline::Stage::Fragment.into()],
            ..Sheet::new(&listing)
        };
        let sheet = send(&sent);
        assert_eq!(sheet.parts, sent.parts);
        assert_eq!(sheet.text(0..usize::MAX), listing.to_string());
        assert_eq!(sheet.find("line 70;"), [70]);
    }

    #[test]
    fn each_row_is_found_by_the_start_of_its_span() {
        let (mut listing, rows) = (Listing::default(), 0..2 * CHUNK + 1);
        let at = |file, row: usize| Span::new(core_source::FileId(file), row..row + 1);
        for row in rows.clone() {
            listing.lines.push(Line { origin: Some(row as u32), ..Line::default() });
            listing.origins.push(Origin { spans: vec![at(0, row)], reason: None });
        }
        let sheet = send(&Sheet::new(&listing));
        let found =
            |text| rows.clone().filter(|&row| sheet.starts_in(row, text)).collect::<Vec<_>>();
        for row in rows.clone() {
            assert_eq!((found(at(0, row)), found(at(1, row))), (vec![row], vec![]));
        }
    }
}
