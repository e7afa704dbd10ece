//! The five figures of a cost, and how numbers are written.

use link::Measure;
use run_data::Cost;

/// In the order of [`MEASURES`], so that `measure as usize` is an index.
pub type ByMeasure<T> = [T; 5];

pub struct MeasureInfo {
    pub measure: Measure,
    pub title: &'static str,
    /// For a column.
    pub heading: &'static str,
    pub about: &'static str,
    /// What its heat counts.
    pub unit: &'static str,
}

pub static MEASURES: ByMeasure<MeasureInfo> = [
    MeasureInfo {
        measure: Measure::Cycles,
        title: "Cycles",
        heading: "≈ Cycles",
        about: "Cycles of a SIMD, estimated from the counts by a model",
        unit: "estimated cycles",
    },
    MeasureInfo {
        measure: Measure::Issued,
        title: "Issued",
        heading: "Issued",
        about: "Instructions issued, over all waves",
        unit: "instructions issued",
    },
    MeasureInfo {
        measure: Measure::ActiveLanes,
        title: "Lanes active",
        heading: "Lanes",
        about: "The share of a wave's lanes that were on for vector instructions",
        unit: "idle lanes",
    },
    MeasureInfo {
        measure: Measure::CacheLines,
        title: "Cache lines",
        heading: "Cache lines",
        about: "The distinct cache lines that each vector memory instruction touched, summed",
        unit: "cache lines",
    },
    MeasureInfo {
        measure: Measure::LdsConflicts,
        title: "Bank conflicts",
        heading: "Conflicts",
        about: "The extra passes that accesses to shared memory (LDS) took",
        unit: "bank conflicts",
    },
];

impl MeasureInfo {
    pub fn is_estimate(&self) -> bool {
        self.measure == Measure::Cycles
    }

    pub(super) fn is_share(&self) -> bool {
        self.measure == Measure::ActiveLanes
    }

    /// What makes code hot. Unlike a share, it adds up over lines.
    pub(super) fn weight(&self, cost: &Cost) -> f64 {
        match self.measure {
            Measure::Cycles => cost.cycles.sum(),
            Measure::Issued => cost.counts.issued as f64,
            Measure::ActiveLanes => cost.possible_lanes.saturating_sub(cost.counts.lanes) as f64,
            Measure::CacheLines => cost.counts.cache_lines as f64,
            Measure::LdsConflicts => cost.counts.lds_conflicts as f64,
        }
    }

    /// Scalar code has no share of lanes.
    pub(super) fn value(&self, cost: &Cost) -> Option<f64> {
        if self.is_share() {
            return (cost.possible_lanes > 0).then(|| cost.active_lanes());
        }
        Some(self.weight(cost).round())
    }

    /// `write` is for amounts.
    pub(super) fn text(&self, cost: &Cost, write: fn(u64) -> String) -> String {
        match self.value(cost) {
            None => "–".to_owned(),
            Some(share) if self.is_share() => percent(share),
            Some(amount) => write(amount as u64),
        }
    }
}

/// Such as `15,872`.
pub fn whole(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", whole(number / 1000), number % 1000),
    }
}

/// Such as `15.9K`.
pub(super) fn compact(number: u64) -> String {
    let mut scaled = number as f64;
    for suffix in ["", "K", "M", "G", "T"] {
        if scaled < 999.5 {
            let decimals = usize::from(scaled < 99.95 && !suffix.is_empty());
            return format!("{scaled:.decimals$}{suffix}");
        }
        scaled /= 1000.0;
    }
    whole(number)
}

/// Only all is `100%`, and only none is `0%`.
pub(super) fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".to_owned(),
        100.0 => "100%".to_owned(),
        part => format!("{:.1}%", part.clamp(0.1, 99.9)),
    }
}

/// Such as `1 line` and `2 lines`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

/// From 0 to 1, and 0 where the whole is nothing.
pub(super) fn share_of(part: f64, all: f64) -> f32 {
    if all > 0.0 { (part / all) as f32 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measure_is_its_own_index() {
        assert!(MEASURES.iter().enumerate().all(|(index, it)| it.measure as usize == index));
    }

    #[test]
    fn rounding_keeps_numbers_short_and_true() {
        assert_eq!(whole(1_002_030), "1,002,030");
        assert_eq!([999, 15_872, 99_960, 999_600].map(compact), ["999", "15.9K", "100K", "1.0M"]);
        assert_eq!([0.99999, 1.0, 1e-9].map(percent), ["99.9%", "100%", "0.1%"]);
    }
}
