//! Compares two debug logs of real Mesa, a good one and a bad one, or two runs of shader-db.
//!
//! `fingerprint` sums each shader up, and `pairing` finds its partner in the other log. `steps`
//! compares a pair step by step, and `findings` says what is new to `lint`. `pair` puts those
//! together, `overview` ranks the pairs, and `excerpt` cuts out one difference for a short link.

mod excerpt;
mod findings;
mod fingerprint;
mod overview;
mod pair;
mod pairing;
mod steps;

use core_source::{Diagnostic, SourceFile};
use mesa_log::ShaderOutline;
use shader_db::{Run, Table};

pub use excerpt::{CONTEXT_LINES, describe_finding, hunks, list_difference};
pub use findings::{Findings, NewFinding};
pub use pair::{LogPair, Outcome, ShaderPair, Side};
pub use steps::{Dump, Extent, Row, StepDiff, StepPair};

/// What a file turns out to hold.
pub enum Content {
    Shaders(Vec<ShaderOutline>),
    Run(Run),
    Nothing,
}

impl Content {
    pub fn of(text: &str) -> Result<Self, Diagnostic> {
        let shaders = foreign::outline_log(text)?;
        // A run may quote some code, which then looks like a piece of a dump.
        let mut steps = shaders.iter().flat_map(|shader| &shader.steps);
        if steps.all(|step| step.is_excerpt)
            && let Some(run) = shader_db::read(text)?
        {
            return Ok(Self::Run(run));
        }
        Ok(if shaders.is_empty() { Self::Nothing } else { Self::Shaders(shaders) })
    }
}

pub enum Comparison {
    Logs(Box<LogPair>),
    Runs(Table),
}

pub fn compare(good: SourceFile, bad: SourceFile) -> Result<Comparison, Diagnostic> {
    let content = |file: &SourceFile| {
        Content::of(&file.text).map_err(|error| Diagnostic {
            message: format!("{}: {}", file.name, error.message),
            ..error
        })
    };
    let refusal = |message| Err(Diagnostic::error(message));
    let nothing = |file: &SourceFile| refusal(format!("{} holds no output of Mesa", file.name));
    let mismatch = |file: &SourceFile, run: &Run, other: &SourceFile, what: &str| {
        let run = run.describe();
        refusal(format!("{} is {run} and {} is {what}; give two of a kind", file.name, other.name))
    };
    match (content(&good)?, content(&bad)?) {
        (Content::Nothing, _) => nothing(&good),
        (_, Content::Nothing) => nothing(&bad),
        (Content::Run(run), Content::Shaders(_)) => mismatch(&good, &run, &bad, "a debug log"),
        (Content::Shaders(_), Content::Run(run)) => mismatch(&bad, &run, &good, "a debug log"),
        (Content::Run(before), Content::Run(after)) if before.source != after.source => {
            mismatch(&good, &before, &bad, &after.describe())
        }
        (Content::Run(before), Content::Run(after)) => {
            Ok(Comparison::Runs(Table::of(&before, &after)))
        }
        (Content::Shaders(in_good), Content::Shaders(in_bad)) => {
            let pair = LogPair::of(Side::new(good, in_good), Side::new(bad, in_bad));
            Ok(Comparison::Logs(Box::new(pair)))
        }
    }
}
