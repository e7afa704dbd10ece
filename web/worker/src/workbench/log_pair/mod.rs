//! Compares two Mesa logs, or two runs of shader-db, for the log pane.

mod listings;
mod totals;

use std::cell::RefCell;

use core_figures::counted;
use core_source::{Diagnostic, SourceFile};
use link::LogDifference;
use log_pair::{Comparison, LogPair};
use model::Shared;
use model::log_pair::{LogPairJob, LogPairReply, PairAnswer, PairQuestion, RankedShader};

const _: () = assert!(model::log_pair::MAX_LOG_BYTES == foreign::MAX_LOG_BYTES);

thread_local! {
    /// The next question is likely about another step of the same logs.
    static LAST: RefCell<Option<(u32, Comparison)>> = const { RefCell::new(None) };
}

pub fn answer(job: LogPairJob) -> Result<LogPairReply, Diagnostic> {
    let answer = match job {
        LogPairJob::Compare(question) => compare(question)?,
        LogPairJob::Show(difference) => Some(show(&difference)?),
    };
    Ok(answer.map_or(LogPairReply::NeedsLogs, |it| LogPairReply::Compared(Shared::new(it))))
}

/// `None` if the logs are neither at hand nor in the question.
fn compare(mut question: PairQuestion) -> Result<Option<PairAnswer>, Diagnostic> {
    let kept = LAST.take().filter(|(serial, _)| *serial == question.serial);
    let comparison = match (kept, question.logs.take()) {
        (Some((_, comparison)), _) => comparison,
        (None, Some(logs)) => {
            let [good, bad] = logs.map(|log| SourceFile::clone(&log));
            log_pair::compare(good, bad)?
        }
        (None, None) => return Ok(None),
    };
    let answer = match &comparison {
        Comparison::Logs(logs) => of_logs(logs, &question),
        Comparison::Runs(table) => PairAnswer {
            headline: table.headline(),
            totals: totals::of_runs(table),
            report: Some(table.text(0)),
            ..PairAnswer::default()
        },
    };
    LAST.set(Some((question.serial, comparison)));
    Ok(Some(answer))
}

fn of_logs(logs: &LogPair, question: &PairQuestion) -> PairAnswer {
    let ranking = logs.ranking();
    let asked = question.step.map(|(index, step)| (index as usize, step as usize));
    let asked = asked.filter(|&(index, _)| index < logs.pairs.len());
    let (index, step) = asked.unwrap_or((ranking[0], usize::MAX));
    let pair = &logs.pairs[index];
    let step = if step < pair.steps.len() { step } else { pair.first_step() };

    let diff = logs.diff(pair, step);
    let (listing, beside) = listings::of_step(logs, pair, step, &diff, question.is_side_by_side);
    PairAnswer {
        headline: logs.headline(),
        shaders: ranking.into_iter().map(|index| ranked(logs, index)).collect(),
        step: (index as u32, step as u32),
        steps: logs.step_titles(pair),
        listing: Shared::new(listing),
        beside: beside.map(Shared::new),
        lint: listings::new_findings(logs, pair),
        difference: Some(logs.difference(pair, step, &diff)),
        totals: totals::of_tallies(&logs.tallies()),
        report: None,
    }
}

fn ranked(logs: &LogPair, index: usize) -> RankedShader {
    let pair = &logs.pairs[index];
    let figures = pair.main_figures().into_iter();
    let figures: Vec<String> = figures
        .map(|(name, change)| format!("{name} {} → {}", change.before, change.after))
        .collect();
    RankedShader {
        index: index as u32,
        title: logs.title(index),
        summary: logs.summary(pair),
        figures: figures.join(", "),
        new_findings: pair.findings.new.len(),
        is_notable: pair.is_notable(),
    }
}

fn show(difference: &LogDifference) -> Result<PairAnswer, Diagnostic> {
    let (listing, mut lint) = listings::of_difference(difference)?;
    if let Some(lint) = lint.as_mut().filter(|_| difference.more_findings > 0) {
        let more = counted(difference.more_findings as usize, "more finding");
        lint.unplaced.push(format!("The link leaves out {more}."));
    }
    Ok(PairAnswer {
        headline: format!("{}: {}", difference.shader, difference.step),
        listing: Shared::new(listing),
        lint,
        difference: Some(difference.clone()),
        ..PairAnswer::default()
    })
}
