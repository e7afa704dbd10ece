//! Two logs, and what became of each of their shaders.

use std::collections::BTreeSet;

use core_figures::Change;
use core_source::SourceFile;
use foreign::lint::Checker;
use mesa_log::{ShaderOutline, StepOutline};

use crate::findings::{self, Findings};
use crate::fingerprint::{Fingerprint, hash};
use crate::pairing::{self, Round};
use crate::steps::{self, Dump, Extent, StepDiff, StepPair};

/// One of the two logs.
pub struct Side {
    pub file: SourceFile,
    pub shaders: Vec<ShaderOutline>,
    pub(crate) fingerprints: Vec<Fingerprint>,
    pub(crate) checker: Option<Checker>,
    /// A hash of each shader's stages and hashes, if it has any.
    sources: BTreeSet<u64>,
}

impl Side {
    pub(crate) fn new(file: SourceFile, shaders: Vec<ShaderOutline>) -> Self {
        let fingerprints = shaders.iter().map(|it| Fingerprint::of(it, &file.text)).collect();
        let checker = Checker::of(&shaders, &file.text);
        let sources = shaders.iter().filter_map(source_of).collect();
        Self { file, shaders, fingerprints, checker, sources }
    }

    /// Whether this log has a shader from the same source as one of the other log.
    pub(crate) fn has_hashes_of(&self, shader: &ShaderOutline) -> bool {
        source_of(shader).is_some_and(|source| self.sources.contains(&source))
    }

    /// Equal for the shaders that a log has several times over.
    fn identity(&self, shader: usize) -> u64 {
        hash((source_of(&self.shaders[shader]), self.fingerprints[shader].whole))
    }
}

fn source_of(shader: &ShaderOutline) -> Option<u64> {
    (!shader.hashes.is_empty()).then(|| hash((&shader.stages, &shader.hashes)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first step that differs, as an index into [`ShaderPair::steps`]. Other registers count
    /// only if no step differs in more than that.
    Differs {
        step: usize,
        extent: Extent,
    },
    Same,
    /// The logs were made with settings that print different steps.
    NoCommonStep,
    OnlyInGood,
    OnlyInBad,
    /// It has no partner, but is a copy of a shader that has.
    Repeat,
}

/// A shader of each log, or of only one.
pub struct ShaderPair {
    /// Its index in each log.
    pub good: Option<usize>,
    pub bad: Option<usize>,
    /// No hash says that the two are one shader.
    pub is_guess: bool,
    pub steps: Vec<StepPair>,
    pub outcome: Outcome,
    /// Those that both have, changed or not.
    pub figures: Vec<(String, Change)>,
    pub findings: Findings,
}

impl ShaderPair {
    /// The step to look at first.
    pub fn first_step(&self) -> usize {
        if let Outcome::Differs { step, .. } = self.outcome {
            return step;
        }
        let flagged = self.findings.new.first().map(|finding| finding.step);
        self.steps.iter().position(|step| flagged.is_some() && step.bad == flagged).unwrap_or(0)
    }
}

pub struct LogPair {
    pub good: Side,
    pub bad: Side,
    /// One for each shader of the bad log, in its order, and then the good log's other shaders.
    pub pairs: Vec<ShaderPair>,
}

impl LogPair {
    pub(crate) fn of(good: Side, bad: Side) -> Self {
        let partners = pairing::partners(&good, &bad);
        let mut logs = Self { good, bad, pairs: Vec::new() };
        let mut is_paired = vec![false; logs.good.shaders.len()];
        let mut paired_in_good = BTreeSet::new();
        let mut paired_in_bad = BTreeSet::new();
        for (bad, partner) in partners.iter().enumerate() {
            if let &Some((good, _)) = partner {
                is_paired[good] = true;
                paired_in_good.insert(logs.good.identity(good));
                paired_in_bad.insert(logs.bad.identity(bad));
            }
        }

        for (bad, partner) in partners.into_iter().enumerate() {
            let pair = match partner {
                Some((good, round)) => logs.paired(good, bad, round),
                None => logs.only_in_bad(bad, paired_in_bad.contains(&logs.bad.identity(bad))),
            };
            logs.pairs.push(pair);
        }
        for good in (0..is_paired.len()).filter(|&good| !is_paired[good]) {
            let is_repeat = paired_in_good.contains(&logs.good.identity(good));
            logs.pairs.push(logs.only_in_good(good, is_repeat));
        }
        logs
    }

    fn paired(&self, good: usize, bad: usize, round: Round) -> ShaderPair {
        let mut pair = ShaderPair {
            good: Some(good),
            bad: Some(bad),
            is_guess: round.is_guess(),
            steps: steps::pair_steps(&self.good.shaders[good], &self.bad.shaders[bad]),
            outcome: Outcome::Same,
            figures: self.figures(good, bad),
            findings: Findings::default(),
        };
        pair.outcome = self.outcome(&pair);
        // The same code may break a rule that only the other chip has.
        let chip = |side: &Side| side.checker.map(|checker| checker.chip.name);
        let is_identical = self.good.fingerprints[good].whole == self.bad.fingerprints[bad].whole;
        if !is_identical || chip(&self.good) != chip(&self.bad) {
            pair.findings = findings::compare(&self.good, Some(good), &self.bad, bad);
        }
        pair
    }

    fn only_in_bad(&self, bad: usize, is_repeat: bool) -> ShaderPair {
        let steps = 0..self.bad.shaders[bad].steps.len();
        let check = || findings::compare(&self.good, None, &self.bad, bad);
        ShaderPair {
            good: None,
            bad: Some(bad),
            is_guess: false,
            steps: steps.map(|step| StepPair { good: None, bad: Some(step) }).collect(),
            outcome: if is_repeat { Outcome::Repeat } else { Outcome::OnlyInBad },
            figures: Vec::new(),
            findings: if is_repeat { Findings::default() } else { check() },
        }
    }

    fn only_in_good(&self, good: usize, is_repeat: bool) -> ShaderPair {
        let steps = 0..self.good.shaders[good].steps.len();
        ShaderPair {
            good: Some(good),
            bad: None,
            is_guess: false,
            steps: steps.map(|step| StepPair { good: Some(step), bad: None }).collect(),
            outcome: if is_repeat { Outcome::Repeat } else { Outcome::OnlyInGood },
            figures: Vec::new(),
            findings: Findings::default(),
        }
    }

    fn figures(&self, good: usize, bad: usize) -> Vec<(String, Change)> {
        let old = self.good.shaders[good].figures(&self.good.file.text);
        let new = self.bad.shaders[bad].figures(&self.bad.file.text);
        let with_old = |(name, after): (String, u32)| {
            let &(_, before) = old.iter().find(|(old_name, _)| *old_name == name)?;
            Some((name, Change { before: before.into(), after: after.into() }))
        };
        new.into_iter().take(shader_db::MAX_FIGURES).filter_map(with_old).collect()
    }

    fn outcome(&self, pair: &ShaderPair) -> Outcome {
        let mut outcome = Outcome::NoCommonStep;
        for step in 0..pair.steps.len() {
            outcome = match (self.extent(pair, step), outcome) {
                (Some(extent @ Extent::Lines { .. }), _) => {
                    // Statistics follow from the code, and a hash among them changes with it.
                    let is_statistics =
                        self.step(pair, step).dialect == mesa_log::Dialect::Statistics;
                    if is_statistics && matches!(outcome, Outcome::Differs { .. }) {
                        continue;
                    }
                    return Outcome::Differs { step, extent };
                }
                (None, _) | (_, Outcome::Differs { .. }) => continue,
                (Some(Extent::Same), _) => Outcome::Same,
                (Some(extent), _) => Outcome::Differs { step, extent },
            };
        }
        outcome
    }

    /// How much a step differs. `None` unless both logs have it.
    pub fn extent(&self, pair: &ShaderPair, step: usize) -> Option<Extent> {
        let StepPair { good, bad } = pair.steps[step];
        let old = self.good.fingerprints[pair.good?].steps[good?];
        let new = self.bad.fingerprints[pair.bad?].steps[bad?];
        Some(if old == new { Extent::Same } else { self.diff(pair, step).extent })
    }

    /// A step that only one log has is all removed, or all added.
    pub fn diff(&self, pair: &ShaderPair, step: usize) -> StepDiff<'_> {
        let StepPair { good, bad } = pair.steps[step];
        let dump = |side, place: Option<(usize, usize)>| {
            place.map(|(shader, step)| Dump::of(side, shader, step)).unwrap_or_default()
        };
        StepDiff::of(dump(&self.good, pair.good.zip(good)), dump(&self.bad, pair.bad.zip(bad)))
    }

    /// The bad log's shader, or else the good one's.
    pub fn shader(&self, pair: &ShaderPair) -> &ShaderOutline {
        match pair.bad {
            Some(bad) => &self.bad.shaders[bad],
            None => &self.good.shaders[pair.good.unwrap_or_default()],
        }
    }

    /// The bad log's step, or else the good one's.
    pub fn step(&self, pair: &ShaderPair, step: usize) -> &StepOutline {
        let StepPair { good, bad } = pair.steps[step];
        match pair.bad.zip(bad) {
            Some((shader, step)) => &self.bad.shaders[shader].steps[step],
            None => {
                &self.good.shaders[pair.good.unwrap_or_default()].steps[good.unwrap_or_default()]
            }
        }
    }
}
