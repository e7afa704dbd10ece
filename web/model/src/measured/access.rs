//! One access to memory: which lanes touched each LDS bank, or each cache line.

use std::collections::{BTreeMap, BTreeSet};

use run_data::{AccessSample, MemoryRules};
use serde::{Deserialize, Serialize};

use super::counted;
use crate::Lazy;

#[derive(Serialize, Deserialize)]
pub struct Access {
    pub summary: String,
    /// What the row of `touched` is.
    pub legend: String,
    /// As in [`AccessSample`].
    pub addresses: Lazy<Option<u32>>,
    pub touched: Lazy<Touched>,
}

/// A bank, or a cache line.
#[derive(Serialize, Deserialize)]
pub struct Touched {
    pub title: String,
    /// How many words a bank serves in turn. It is 0 for a line.
    pub depth: u32,
    pub lanes: BTreeSet<u8>,
    pub is_costly: bool,
    /// The share of it that is drawn as filled.
    pub used: f32,
}

impl Access {
    pub(super) fn new(sample: &AccessSample, rules: &MemoryRules) -> Self {
        let lanes = counted(sample.addresses.iter().flatten().count() as u64, "lane");
        let (touched, cost, legend) = if sample.is_lds {
            let last = rules.banks - 1;
            let legend = format!("Banks 0 to {last}, with the words that each serves in turn");
            let banks = banks(sample, rules);
            let cost = describe_conflicts(sample, rules, &banks);
            (banks, cost, legend)
        } else {
            let lines = cache_lines(sample, rules);
            let cost = describe_lines(sample, rules, lines.len());
            (
                lines,
                cost,
                "Cache lines by rising address, filled as far as they are used".to_owned(),
            )
        };
        Self {
            summary: format!("At its worst: {lanes}, {cost}"),
            legend,
            addresses: Lazy::new(&sample.addresses),
            touched: Lazy::new(&touched),
        }
    }
}

/// Each byte that was touched, with its lane.
fn bytes_of(sample: &AccessSample) -> impl Iterator<Item = (u8, u32)> {
    let active = (0..).zip(&sample.addresses).filter_map(|(lane, start)| Some((lane, (*start)?)));
    active.flat_map(|(lane, start)| {
        (start..start.saturating_add(sample.bytes.max(1))).map(move |byte| (lane, byte))
    })
}

/// In one pass a bank serves one word, to any number of the lanes that go through together.
fn banks(sample: &AccessSample, rules: &MemoryRules) -> Vec<Touched> {
    let together = rules.lanes_per_pass(sample.bytes);
    let describe = |bank| {
        let mut lanes = BTreeSet::new();
        let mut words_by_group = BTreeMap::<u32, BTreeSet<u32>>::new();
        for (lane, byte) in bytes_of(sample).filter(|&(_, byte)| rules.bank_of(byte) == bank) {
            let words = words_by_group.entry(u32::from(lane) / together).or_default();
            words.insert(byte / MemoryRules::BANK_BYTES);
            lanes.insert(lane);
        }
        let depth = words_by_group.values().map(BTreeSet::len).max().unwrap_or(0) as u32;
        let title = format!("Bank {bank}: {}", counted(depth.into(), "word"));
        Touched { title, depth, lanes, is_costly: depth > 1, used: depth.min(1) as f32 }
    };
    (0..rules.banks).map(describe).collect()
}

fn cache_lines(sample: &AccessSample, rules: &MemoryRules) -> Vec<Touched> {
    let mut lines = BTreeMap::<u32, (BTreeSet<u8>, BTreeSet<u32>)>::new();
    for (lane, byte) in bytes_of(sample) {
        let (lanes, bytes) = lines.entry(rules.line_of(byte)).or_default();
        lanes.insert(lane);
        bytes.insert(byte);
    }
    let size = rules.line_bytes;
    let has_several = lines.len() > 1;
    let describe = |(number, (lanes, bytes)): (u32, (_, BTreeSet<u32>))| {
        let used = bytes.len() as f32 / size as f32;
        let title = format!("The line at byte {}: {} of {size} bytes", number * size, bytes.len());
        Touched { title, depth: 0, lanes, is_costly: has_several && used < 0.5, used }
    };
    lines.into_iter().map(describe).collect()
}

fn describe_conflicts(sample: &AccessSample, rules: &MemoryRules, banks: &[Touched]) -> String {
    if sample.cost == 0 {
        return "no bank conflict.".to_owned();
    }
    let cause = if banks.iter().any(|bank| bank.is_costly) {
        "a bank takes a pass for each word that they want of it"
    } else {
        "atomics on one word take turns"
    };
    let conflicts = counted(sample.cost.into(), "bank conflict");
    let together = rules.lanes_per_pass(sample.bytes);
    format!("{conflicts}. Lanes go through {together} at a time, and {cause}.")
}

fn describe_lines(sample: &AccessSample, rules: &MemoryRules, drawn: usize) -> String {
    let lines =
        format!("{} of {} bytes", counted(sample.cost.into(), "cache line"), rules.line_bytes);
    // Filtering also reads the texels around each address.
    match (sample.cost as usize).saturating_sub(drawn) {
        0 => format!("{lines}."),
        others => format!("{lines}, {others} of them for neighbouring texels that are not drawn."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: MemoryRules = MemoryRules {
        line_bytes: 64,
        banks: 32,
        most_lanes_per_pass: 32,
        cycles_per_line: 1.0,
        cycles_per_pass: 1.0,
    };

    fn strided(bytes: u32, stride: u32) -> AccessSample {
        let addresses = (0..64).map(|lane| Some(lane * stride)).collect();
        AccessSample { is_lds: true, bytes, addresses, cost: 0 }
    }

    #[test]
    fn only_other_words_of_lanes_that_go_together_deepen_a_bank() {
        let deepest = |bytes, stride| {
            banks(&strided(bytes, stride), &RULES).iter().map(|bank| bank.depth).max().unwrap()
        };
        assert_eq!([0, 4, 8, 128, 132].map(|stride| deepest(4, stride)), [1, 1, 2, 32, 1]);
        assert_eq!([deepest(1, 1), deepest(16, 16)], [1, 1]);
    }

    #[test]
    fn a_stride_leaves_lines_partly_used() {
        let lines = cache_lines(&strided(4, 16), &RULES);
        assert_eq!(lines.len(), 16);
        assert!(lines.iter().all(|line| line.used == 0.25 && line.lanes.len() == 4));
    }
}
