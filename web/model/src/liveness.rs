//! Register pressure in words, at its peak and by source line.

use std::collections::BTreeMap;

use core_listing::Pressure;
use core_pipeline::Family;
use core_source::FileId;

use crate::sheet::Sheet;
use crate::text::LineIndex;

pub fn describe(live: Pressure, family: Family) -> String {
    match family {
        Family::Gcn => format!("{} VGPRs, {} SGPRs", live.vector, live.scalar),
        Family::R600 => format!("{} GPR channels", live.vector),
    }
}

/// The first row at which the most vector registers are live.
pub fn peak_row(sheet: &Sheet) -> Option<usize> {
    sheet
        .outlines
        .iter()
        .position(|line| line.pressure.is_some_and(|pressure| pressure.vector == sheet.peak.vector))
}

/// For each line of a file, from 1, the most vector registers live in the code made from it.
pub fn pressure_by_source_line(sheet: &Sheet, file: FileId, text: &str) -> BTreeMap<u32, u32> {
    let index = LineIndex::new(text);
    let mut peaks = BTreeMap::new();
    for (row, line) in sheet.outlines.iter().enumerate() {
        if let (Some(pressure), Some(span)) =
            (line.pressure, sheet.spans(row).first().filter(|span| span.file == file))
        {
            let peak = peaks.entry(index.line_of(span.start)).or_default();
            *peak = pressure.vector.max(*peak);
        }
    }
    peaks
}
