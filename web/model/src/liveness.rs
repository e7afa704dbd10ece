//! Register pressure in words, at its peak and by source line.

use std::collections::BTreeMap;

use core_listing::Pressure;
use core_pipeline::Family;
use core_source::FileId;

use line_index::{LineIndex, TextSize};

use crate::lazy_listing::LazyListing;

pub fn describe(live: Pressure, family: Family) -> String {
    match family {
        Family::Gcn => format!("{} VGPRs, {} SGPRs", live.vector, live.scalar),
        Family::R600 => format!("{} GPR channels", live.vector),
    }
}

/// The first row at which the most vector registers are live.
pub fn peak_row(listing: &LazyListing) -> Option<usize> {
    let is_peak = |pressure: Pressure| pressure.vector == listing.peak.vector;
    listing.summaries.iter().position(|line| line.pressure.is_some_and(is_peak))
}

/// For each line of a file, from 1, the most vector registers live in the code made from it.
pub fn pressure_by_source_line(
    listing: &LazyListing,
    file: FileId,
    text: &str,
) -> BTreeMap<u32, u32> {
    let index = LineIndex::new(text);
    let mut peaks = BTreeMap::new();
    for (row, line) in listing.summaries.iter().enumerate() {
        if let Some(pressure) = line.pressure
            && let Some(span) = listing.spans(row).first()
            && span.file == file
        {
            // The text may have been edited since it was compiled.
            let offset = text.floor_char_boundary(span.start as usize) as u32;
            let line_number = index.line_col(TextSize::new(offset)).line + 1;
            let peak = peaks.entry(line_number).or_default();
            *peak = pressure.vector.max(*peak);
        }
    }
    peaks
}
