//! Ranks the pairs of shaders, and puts the comparison into words.

use std::cmp::Reverse;

use core_figures::{Change, Tally, counted, more_is_better};

use crate::{Extent, LogPair, Outcome, ShaderPair};

/// A figure with one of these in its name costs far more than its instructions when it gets worse.
const CLIFFS: [&str; 4] = ["Spilled", "Scratch", "Waves", "per SIMD"];
const FIGURES_LISTED: usize = 4;

impl ShaderPair {
    pub fn changed_figures(&self) -> impl Iterator<Item = &(String, Change)> {
        self.figures.iter().filter(|(_, change)| change.is_some())
    }

    /// Whether it is worth a look.
    pub fn is_notable(&self) -> bool {
        !self.findings.new.is_empty() || !matches!(self.outcome, Outcome::Same | Outcome::Repeat)
    }

    /// Those that say most: the size of the code, which comes first, and any that fell off a cliff.
    pub fn main_figures(&self) -> Vec<&(String, Change)> {
        let size = self.figures.first();
        let mut figures: Vec<_> = self.changed_figures().collect();
        figures.sort_by_key(|&figure| (Some(figure) != size, !is_off_a_cliff(figure)));
        figures.truncate(FIGURES_LISTED);
        figures
    }

    fn faults(&self) -> usize {
        self.findings.new.iter().filter(|new| new.finding.is_fault).count()
    }
}

fn is_off_a_cliff((name, change): &(String, Change)) -> bool {
    let is_worse = change.is_some() && (change.after > change.before) != more_is_better(name);
    is_worse && CLIFFS.iter().any(|cliff| name.contains(cliff))
}

impl LogPair {
    /// The indices of all pairs, from the likeliest culprit down.
    pub fn ranking(&self) -> Vec<usize> {
        let weight = |pair: &ShaderPair| {
            let (class, lines) = match pair.outcome {
                Outcome::Differs { extent: Extent::Registers(lines), .. } => (4, lines),
                Outcome::Differs { extent, .. } => (5, extent.lines()),
                Outcome::OnlyInBad => (3, 0),
                Outcome::OnlyInGood | Outcome::NoCommonStep => (2, 0),
                Outcome::Same => (1, 0),
                Outcome::Repeat => (0, 0),
            };
            let size_change = pair.figures.first().map_or(0.0, |(_, it)| it.relative_size());
            (
                (pair.faults() > 0, !pair.findings.new.is_empty()),
                class,
                !self.shader(pair).internal,
                pair.figures.iter().any(is_off_a_cliff),
                // The bits of floats that are not negative are in the order of their values.
                size_change.to_bits(),
                lines,
            )
        };
        let mut ranking: Vec<usize> = (0..self.pairs.len()).collect();
        ranking.sort_by_cached_key(|&index| Reverse(weight(&self.pairs[index])));
        ranking
    }

    /// Such as `3 of 40 paired shaders differ; 1 only in the bad log; 2 new lint findings`.
    pub fn headline(&self) -> String {
        let count = |is_counted: fn(Outcome) -> bool| {
            self.pairs.iter().filter(|pair| is_counted(pair.outcome)).count()
        };
        let paired = self.pairs.iter().filter(|pair| pair.good.and(pair.bad).is_some()).count();
        let differing = count(|outcome| matches!(outcome, Outcome::Differs { .. }));
        let verb = if differing == 1 { "differs" } else { "differ" };
        let mut parts = vec![format!("{differing} of {} {verb}", counted(paired, "paired shader"))];
        let others = [
            (count(|it| it == Outcome::NoCommonStep), "with no step in both logs"),
            (count(|it| it == Outcome::OnlyInGood), "only in the good log"),
            (count(|it| it == Outcome::OnlyInBad), "only in the bad log"),
            (count(|it| it == Outcome::Repeat), "repeated"),
        ];
        for (count, what) in others.into_iter().filter(|&(count, _)| count > 0) {
            parts.push(format!("{count} {what}"));
        }
        if self.bad.checker.is_some() {
            let new = self.pairs.iter().map(|pair| pair.findings.new.len()).sum();
            parts.push(counted(new, "new lint finding"));
        }
        let gone: usize = self.pairs.iter().map(|pair| pair.findings.gone).sum();
        if gone > 0 {
            parts.push(format!("{} gone", counted(gone, "lint finding")));
        }
        let unchecked = self.pairs.iter().filter(|pair| pair.findings.unchecked.is_some()).count();
        if unchecked > 0 {
            parts.push(format!("{unchecked} that lint cannot check"));
        }
        parts.join("; ")
    }

    /// Such as `12. fragment shader`. The number counts as in the bad log's own list.
    pub fn title(&self, index: usize) -> String {
        let shader = self.shader(&self.pairs[index]);
        let note = if shader.internal { " (internal)" } else { "" };
        format!("{}. {}{note}", index + 1, shader.title)
    }

    /// What became of a shader, such as `first differs at After RA (-3 +5)`.
    pub fn summary(&self, pair: &ShaderPair) -> String {
        let mut summary = match pair.outcome {
            Outcome::Differs { step, extent } => {
                format!("first differs at {} ({extent})", self.step(pair, step).title)
            }
            Outcome::Same => "the same".to_owned(),
            Outcome::NoCommonStep => "no step is in both logs".to_owned(),
            Outcome::OnlyInGood => "only in the good log".to_owned(),
            Outcome::OnlyInBad => "only in the bad log".to_owned(),
            Outcome::Repeat => "a repeat of a paired shader".to_owned(),
        };
        if pair.is_guess && pair.outcome != Outcome::Same {
            summary += "; paired by likeness";
        }
        if let Some(why) = &pair.findings.unchecked {
            summary += &format!("; not linted: {why}");
        }
        summary
    }

    /// Each step's number and title, and how much it differs.
    pub fn step_titles(&self, pair: &ShaderPair) -> Vec<String> {
        let title = |(index, step): (usize, &crate::StepPair)| {
            let state = match self.extent(pair, index) {
                Some(extent) => extent.to_string(),
                None if step.good.is_some() => "only in the good log".to_owned(),
                None => "only in the bad log".to_owned(),
            };
            format!("{}. {}: {state}", index + 1, self.step(pair, index).title)
        };
        pair.steps.iter().enumerate().map(title).collect()
    }

    /// Each figure that changed, over all pairs.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> = Vec::new();
        for (index, pair) in self.pairs.iter().enumerate() {
            let title = self.title(index);
            for (figure, change) in &pair.figures {
                let known = tallies.iter().position(|tally| tally.figure == *figure);
                if known.is_none() && tallies.len() < shader_db::MAX_FIGURES {
                    tallies.push(Tally::new(figure));
                }
                if let Some(tally) = tallies.iter_mut().find(|tally| tally.figure == *figure) {
                    tally.add(&title, *change);
                }
            }
        }
        tallies.retain(|tally| !tally.changes.is_empty());
        tallies
    }
}
