//! Live ranges of a listing's values, and register pressure by source line.

use std::collections::BTreeMap;
use std::ops::Range;

use base::{FileId, TokenKind};

use crate::sheet::Sheet;
use crate::text::LineIndex;

/// From a value's definition to its last use in listing order, or to the end of a loop that needs it again.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveRange {
    pub name: String,
    pub rows: Range<usize>,
}

pub fn live_ranges(sheet: &Sheet) -> Vec<LiveRange> {
    let mut ranges: BTreeMap<u32, LiveRange> = BTreeMap::new();
    for (row, line) in sheet.lines().enumerate() {
        for &token in &line.tokens {
            if let TokenKind::Def(value) = token.kind {
                ranges.entry(value).or_insert(LiveRange { name: line.text_of(token).to_owned(), rows: row..row });
            }
        }
    }
    let loops = loops(sheet);
    for (row, line) in sheet.lines().enumerate() {
        for value in crate::diff::uses(line) {
            let Some(LiveRange { rows, .. }) = ranges.get_mut(&value) else { continue };
            let around = loops.iter().filter(|body| body.contains(&row));
            // A value from outside is needed on every trip; one from further down comes round the back edge.
            let end = if row < rows.start {
                around.filter(|body| body.contains(&rows.start)).map(|body| body.end).min()
            } else {
                around.filter(|body| !body.contains(&rows.start)).map(|body| body.end).max()
            };
            rows.end = rows.end.max(end.unwrap_or(row));
        }
    }
    let mut ranges: Vec<_> = ranges.into_values().filter(|range| !range.rows.is_empty()).collect();
    ranges.sort_by_key(|range| range.rows.start);
    ranges
}

/// The rows of every loop, from the blocks' depths.
fn loops(sheet: &Sheet) -> Vec<Range<usize>> {
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    let boundaries = sheet.blocks.iter().map(|block| (block.first_line as usize, block.loop_depth as usize));
    for (row, depth) in boundaries.chain([(sheet.len(), 0)]) {
        closed.extend(open.drain(depth.min(open.len())..).map(|start| start..row));
        open.resize(depth, row);
    }
    closed
}

/// The first row at which the most vector registers are live.
pub fn peak_row(sheet: &Sheet) -> Option<usize> {
    sheet.lines().position(|line| line.pressure.is_some_and(|pressure| pressure.vector == sheet.peak.vector))
}

/// For each line of a file, from 1, the most vector registers live in the code made from it.
pub fn pressure_by_source_line(sheet: &Sheet, file: FileId, text: &str) -> BTreeMap<u32, u32> {
    let index = LineIndex::new(text);
    let mut peaks = BTreeMap::new();
    for line in sheet.lines() {
        if let (Some(pressure), Some(span)) =
            (line.pressure, sheet.spans(line).first().filter(|span| span.file == file))
        {
            let peak = peaks.entry(index.line_of(span.start)).or_default();
            *peak = pressure.vector.max(*peak);
        }
    }
    peaks
}

#[cfg(test)]
mod tests {
    use base::listing::Block;

    use super::*;
    use crate::diff::tests::listing;

    #[test]
    fn a_loop_keeps_outer_and_carried_values_alive() {
        let mut listing = listing("%1 = a; %2 = phi %1 %4; %3 = mul %2 %1; %4 = inc %3; branch; out");
        let block = |first_line, loop_depth| Block { first_line, loop_depth, ..Block::default() };
        listing.blocks = vec![block(0, 0), block(1, 1), block(5, 0)];
        let rows: Vec<_> = live_ranges(&Sheet::new(&listing)).into_iter().map(|range| range.rows).collect();
        assert_eq!(rows, [0..5, 1..2, 2..3, 3..5]);
    }
}
