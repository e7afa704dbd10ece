//! Finds each shader's partner in the other log.
//!
//! The order says little, since applications compile on several threads. A hash of the source says
//! much but not all: one source is compiled for many pipelines, an edit changes it, and some logs
//! have none. So shaders are paired in rounds, from the surest evidence down. In each round, those
//! that are still single are grouped by a key, and within a group the most alike go first.

use std::collections::BTreeMap;

use crate::Side;
use crate::fingerprint::hash;

/// How alike two shaders must be where nothing else speaks for them: if both logs have hashes and
/// those differ, and if there are no hashes to go by.
const LIKENESS_OF_AN_EDIT: f32 = 0.7;
const LIKENESS_WITHOUT_HASHES: f32 = 0.4;
/// In a group with more possible pairs, each shader is tried only with those nearest in length.
const MOST_TRIALS: usize = 400_000;
const FEWEST_TRIALS_EACH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// The same hashes and the same lines.
    Identical,
    /// The same hashes and the same first step, so the same variant of that source.
    SameVariant,
    SameHashes,
    SameLines,
    /// One chip merges two stages that the other keeps apart.
    SharedHash,
    /// Each log has only one shader of these stages.
    OnlyOne,
    Alike,
}

impl Round {
    const ALL: [Self; 7] = [
        Self::Identical,
        Self::SameVariant,
        Self::SameHashes,
        Self::SameLines,
        Self::SharedHash,
        Self::OnlyOne,
        Self::Alike,
    ];

    /// The groups that a shader is in.
    fn keys(self, side: &Side, index: usize) -> Vec<u64> {
        let shader = &side.shaders[index];
        let print = &side.fingerprints[index];
        let kind = (&shader.stages, shader.internal);
        match self {
            Self::Identical | Self::SameVariant | Self::SameHashes if shader.hashes.is_empty() => {
                Vec::new()
            }
            Self::Identical => vec![hash((kind, &shader.hashes, print.whole))],
            Self::SameVariant => vec![hash((kind, &shader.hashes, early_steps(side, index)))],
            Self::SameHashes => vec![hash((kind, &shader.hashes))],
            Self::SameLines => vec![hash((kind, print.whole))],
            // The machine code of merged stages goes by the last of them.
            Self::SharedHash => {
                shader.hashes.iter().map(|own| hash((shader.stages.last(), own))).collect()
            }
            Self::OnlyOne | Self::Alike => vec![hash(kind)],
        }
    }

    /// The hashes do not vouch for such a pair.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::OnlyOne | Self::Alike)
    }
}

/// The hashes of the steps up to the first NIR, which differs between the variants of one source.
fn early_steps(side: &Side, index: usize) -> &[u64] {
    let steps = &side.shaders[index].steps;
    let is_spirv = |step: &&mesa_log::StepOutline| step.dialect == mesa_log::Dialect::Spirv;
    let count = steps.iter().take_while(is_spirv).count() + 1;
    &side.fingerprints[index].steps[..count.min(steps.len())]
}

#[derive(Default)]
struct Group {
    good: Vec<usize>,
    bad: Vec<usize>,
}

struct Pairing<'a> {
    good: &'a Side,
    bad: &'a Side,
    /// For each shader of the bad log.
    partners: Vec<Option<(usize, Round)>>,
    /// For each shader of the good log.
    is_taken: Vec<bool>,
}

/// For each shader of the bad log, its partner in the good one and the round that found it.
pub fn partners(good: &Side, bad: &Side) -> Vec<Option<(usize, Round)>> {
    let mut pairing = Pairing {
        good,
        bad,
        partners: vec![None; bad.shaders.len()],
        is_taken: vec![false; good.shaders.len()],
    };
    for round in Round::ALL {
        for group in pairing.groups(round).into_values() {
            pairing.pair_within(group, round);
        }
    }
    pairing.partners
}

impl Pairing<'_> {
    fn groups(&self, round: Round) -> BTreeMap<u64, Group> {
        let mut groups: BTreeMap<u64, Group> = BTreeMap::new();
        for index in 0..self.good.shaders.len() {
            for key in round.keys(self.good, index) {
                groups.entry(key).or_default().good.push(index);
            }
        }
        for index in 0..self.bad.shaders.len() {
            for key in round.keys(self.bad, index) {
                groups.entry(key).or_default().bad.push(index);
            }
        }
        groups
    }

    fn pair_within(&mut self, mut group: Group, round: Round) {
        if round == Round::OnlyOne && (group.good.len(), group.bad.len()) != (1, 1) {
            return;
        }
        group.good.retain(|&good| !self.is_taken[good]);
        group.bad.retain(|&bad| self.partners[bad].is_none());
        if round == Round::Alike {
            // A further copy or variant of a source that the other log has is no edit of another.
            group.good.retain(|&good| !self.bad.has_hashes_of(&self.good.shaders[good]));
            group.bad.retain(|&bad| !self.good.has_hashes_of(&self.bad.shaders[bad]));
        }
        let candidates = match round {
            Round::Identical | Round::SameLines => group.good.into_iter().zip(group.bad).collect(),
            _ => self.by_likeness(&group, round),
        };
        for (good, bad) in candidates {
            if !self.is_taken[good] && self.partners[bad].is_none() {
                self.is_taken[good] = true;
                self.partners[bad] = Some((good, round));
            }
        }
    }

    /// The possible pairs, from the likeliest down.
    fn by_likeness(&self, group: &Group, round: Round) -> Vec<(usize, usize)> {
        let length = |good: usize| self.good.fingerprints[good].lines;
        let mut by_length: Vec<(usize, usize)> = group.good.iter().copied().enumerate().collect();
        by_length.sort_by_key(|&(_, good)| length(good));
        let trials_each = (MOST_TRIALS / group.bad.len().max(1)).max(FEWEST_TRIALS_EACH);

        let mut trials = Vec::new();
        for (bad_place, &bad) in group.bad.iter().enumerate() {
            let print = &self.bad.fingerprints[bad];
            let nearest = by_length
                .partition_point(|&(place, good)| (length(good), place) < (print.lines, bad_place));
            let last_start = by_length.len().saturating_sub(trials_each);
            let start = nearest.saturating_sub(trials_each / 2).min(last_start);
            for &(good_place, good) in by_length[start..].iter().take(trials_each) {
                let likeness = print.likeness(&self.good.fingerprints[good]);
                if round != Round::Alike || likeness >= self.least_likeness(good, bad) {
                    // Among equals, the name decides, and then the order.
                    let is_renamed = self.good.shaders[good].title != self.bad.shaders[bad].title;
                    let doubt = (is_renamed, good_place.abs_diff(bad_place));
                    trials.push((likeness, doubt, (good, bad)));
                }
            }
        }
        trials.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        trials.into_iter().map(|(.., pair)| pair).collect()
    }

    fn least_likeness(&self, good: usize, bad: usize) -> f32 {
        let lacks_hash =
            self.good.shaders[good].hashes.is_empty() || self.bad.shaders[bad].hashes.is_empty();
        if lacks_hash { LIKENESS_WITHOUT_HASHES } else { LIKENESS_OF_AN_EDIT }
    }
}
