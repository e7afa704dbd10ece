//! Which values interfere: those whose live ranges, by the allocator's own liveness, overlap.

use std::collections::BTreeMap;

use core_listing::facts::{Interference, Placed};
use core_listing::{Line, LiveRange};

use crate::Snapshot;
use crate::snapshot::Program;

/// The most values whose interference is worked out. Every pair of them is compared.
pub const MAX_VALUES: usize = 256;

impl Snapshot {
    /// Of the SGPRs if `is_scalar`, and else of the VGPRs or R600's channels. Where there are too
    /// many values, it takes those nearest the peak demand.
    pub fn interference(&self, is_scalar: bool) -> Interference {
        let placed = match &self.program {
            Program::Gcn(program) => aco::inspection::values(program),
            Program::R600(program) => r600::inspection::values(program),
            Program::Other => Vec::new(),
        };
        let ranges: BTreeMap<u32, &LiveRange> =
            self.listing.live_ranges.iter().map(|range| (range.value, range)).collect();
        let mut values: Vec<(Placed, LiveRange)> = Vec::new();
        for value in placed.into_iter().filter(|value| value.is_scalar == is_scalar) {
            if let Some(&range) = ranges.get(&value.value) {
                values.push((value, range.clone()));
            }
        }

        let total = values.len();
        let peak = self.peak_line(is_scalar);
        values.sort_by_cached_key(|(_, range)| distance(range, peak));
        values.truncate(MAX_VALUES);
        values.sort_by_key(|(_, range)| (range.lines[0].start, range.value));

        let mut neighbours = vec![Vec::new(); values.len()];
        for (later, (_, range)) in values.iter().enumerate() {
            for (earlier, (_, other)) in values[..later].iter().enumerate() {
                if overlap(range, other) {
                    neighbours[earlier].push(later);
                    neighbours[later].push(earlier);
                }
            }
        }
        Interference { values, neighbours, total }
    }

    fn peak_line(&self, is_scalar: bool) -> u32 {
        let demand = |line: &Line| {
            line.pressure.map(|live| if is_scalar { live.scalar } else { live.vector })
        };
        let lines = self.listing.lines.iter().enumerate();
        lines.max_by_key(|(_, line)| demand(line)).map_or(0, |(index, _)| index as u32)
    }
}

/// In lines; 0 if the value is live there.
fn distance(range: &LiveRange, line: u32) -> Option<u32> {
    range.lines.iter().map(|lines| line.abs_diff(line.clamp(lines.start, lines.end - 1))).min()
}

/// Walks along both lists of lines, which are in order.
fn overlap(first: &LiveRange, second: &LiveRange) -> bool {
    let mut rest = second.lines.iter().peekable();
    first.lines.iter().any(|lines| {
        while rest.next_if(|other| other.end <= lines.start).is_some() {}
        rest.peek().is_some_and(|other| other.start < lines.end)
    })
}
