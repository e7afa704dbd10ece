//! Compiles a variant, and finds the numbers that goals put limits on.

use std::collections::BTreeSet;

use core_pipeline::{Executable, Stage};
use core_source::{Diagnostic, Language, Source};
use itertools::Itertools;
use request::{Dump, DumpRequest, Report, Request};
use run_data::{Cost, Inputs, Variant};
use strum::VariantNames;
use sweep::Measurement;

use crate::goal::{Goal, Measure, Quantity};
use crate::pattern::{Level, Pattern};

/// A measured run may take so many steps, which are a few seconds' work.
const MAX_RUN_STEPS: u64 = 1 << 23;

pub struct Compiled {
    pub variant: Variant,
    /// One for each list of dumps in the report.
    levels: Vec<Level>,
    report: Report,
}

impl Compiled {
    /// The error is the compiler's first, with its line.
    pub fn new(variant: Variant, levels: Vec<Level>) -> Result<Self, String> {
        let dump = |level: &Level| DumpRequest {
            after: level.after.clone(),
            ..DumpRequest::new(variant.target, level.ir)
        };
        let report = explore::explore(&Request {
            sources: variant.sources.clone(),
            targets: vec![variant.target],
            options: variant.options.clone(),
            dumps: levels.iter().map(dump).collect(),
            ..Request::default()
        });
        let this = Self { variant, levels, report };
        if let Some(error) = this.diagnostics().find(|diagnostic| diagnostic.is_error()) {
            return Err(this.describe(error));
        }
        if this.executables().next().is_none() {
            return Err("there is no shader".to_owned());
        }
        Ok(this)
    }

    fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_chip = self.report.targets.iter().flat_map(|chip| &chip.diagnostics);
        self.report.diagnostics.iter().chain(of_chip)
    }

    fn describe(&self, diagnostic: &Diagnostic) -> String {
        let message = &diagnostic.message;
        match diagnostic.span.and_then(|span| self.report.locate(&self.variant.sources, span)) {
            Some((file, Some(position))) => format!("{file}:{}: {message}", position.line),
            _ => message.clone(),
        }
    }

    /// The first thing that `lint` has found in a copy.
    pub fn finding(&self) -> Option<String> {
        let is_in_copy = |diagnostic: &&Diagnostic| {
            let source = diagnostic.span.and_then(|it| self.variant.sources.get(it.file.index()));
            source.is_some_and(Source::is_copy)
        };
        self.diagnostics().find(is_in_copy).map(|warning| self.describe(warning))
    }

    fn executables(&self) -> impl Iterator<Item = &Executable> {
        self.report.targets.iter().flat_map(|chip| &chip.executables)
    }

    /// Each stage, with the language that it is written in.
    pub fn stages(&self) -> Vec<(Stage, Language)> {
        let mut stages = Vec::new();
        for input in self.report.inputs.iter().filter(|input| input.language != Language::Copy) {
            stages.extend(input.stages.iter().map(|&stage| (stage, input.language)));
        }
        stages.sort_by_key(|&(stage, _)| stage);
        stages
    }

    /// One for each program. It is an error to have none, so that nothing is absent by default.
    pub fn listings(&self, level: &Level) -> Result<&[Dump], String> {
        let index = self.levels.iter().position(|known| known == level);
        match index.and_then(|index| self.report.dumps.get(index)) {
            Some(dumps) if !dumps.is_empty() => Ok(dumps),
            _ => Err(format!("this shader never has {level} on {}", self.variant.target)),
        }
    }

    /// A request for a pass that never ran is answered with the last listing, which would hide a
    /// misspelt name.
    pub fn check_pass(&self, level: &Level) -> Result<(), String> {
        let dumps = self.listings(level)?;
        match &level.after {
            Some(pass) if dumps.iter().all(|dump| dump.after != *pass) => {
                Err(format!("`{pass}` does not run on this listing; see the pane's timeline"))
            }
            _ => Ok(()),
        }
    }

    /// The value of each goal's quantity. A run, if one is needed, is made on `inputs`.
    pub fn values(&self, goals: &[Goal], inputs: &Inputs) -> Vec<Result<f64, String>> {
        let mut cost = None;
        let mut values = Vec::new();
        for goal in goals {
            values.push(match &goal.quantity {
                Quantity::Figure(name) => self.figure(name),
                Quantity::Count(pattern) => self.count(pattern),
                Quantity::Measured(measure) => {
                    let cost = cost.get_or_insert_with(|| self.run(inputs));
                    cost.clone().map(|cost| measure.of(&cost))
                }
            });
        }
        values
    }

    fn count(&self, Pattern { level, selector }: &Pattern) -> Result<f64, String> {
        let count = |dump: &Dump| selector.rows(&dump.listing, &self.variant.sources).len();
        Ok(self.listings(level)?.iter().map(count).sum::<usize>() as f64)
    }

    fn figure(&self, name: &str) -> Result<f64, String> {
        let as_shown = |executable: &Executable| Executable {
            stats: request::figures::shown(executable),
            ..executable.clone()
        };
        let figures = sweep::pipeline_figures(&self.executables().map(as_shown).collect_vec());
        if let Some((_, value)) = figures.iter().find(|(known, _)| known == name) {
            return Ok(*value as f64);
        }
        let names = figures.iter().map(|(known, _)| known.as_str());
        let known: BTreeSet<&str> = names.chain(Measure::VARIANTS.iter().copied()).collect();
        let chip = self.variant.target;
        Err(format!("`{name}` is no figure on {chip}; there are {}", known.iter().format(", ")))
    }

    fn run(&self, inputs: &Inputs) -> Result<Cost, String> {
        let mut run = Measurement::new(&self.variant, inputs, None)?.with_step_limit(MAX_RUN_STEPS);
        loop {
            if let Some(cost) = run.advance()? {
                return Ok(cost);
            }
        }
    }
}
