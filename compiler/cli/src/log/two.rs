//! `shaderscope log GOOD BAD`, which compares two logs of real Mesa, or two runs of shader-db.

use std::io::{self, Write};

use itertools::Itertools;
use link::{LogDifference, Workspace};
use log_pair::{CONTEXT_LINES, Comparison, LogPair, ShaderPair, describe_finding};
use shaderscope::{Diagnostic, SourceFile};

use super::{Log, link_to_logs, pick};
use crate::failure::{Failure, Outcome};

/// How much is printed without `--all`: shaders in a list, findings of a shader, lines of a diff.
const SHADERS_LISTED: usize = 10;
const FINDINGS_LISTED: usize = 5;
const LINES_SHOWN: usize = 60;

impl Log {
    pub(super) fn compare(
        &self,
        good: SourceFile,
        bad: SourceFile,
        out: &mut impl Write,
    ) -> Outcome {
        // A link to two runs holds them whole, since the table is made of all their lines.
        let whole = self.link.as_ref().map(|_| [good.clone(), bad.clone()]);
        let logs = match log_pair::compare(good, bad)? {
            Comparison::Logs(logs) => logs,
            Comparison::Runs(_) if self.shader.is_some() => {
                return Err(Failure::Usage("a run has no shader's code for --shader".to_owned()));
            }
            Comparison::Runs(table) => {
                match self.link.as_ref().zip(whole) {
                    Some((base, [good, bad])) => {
                        writeln!(out, "{}", link_to_logs(base, Some(good), bad)?)?
                    }
                    None => write!(out, "{}", table.text(self.most(SHADERS_LISTED)))?,
                }
                return Ok(());
            }
        };

        let chosen = self.choice(&logs)?;
        if let Some(base) = &self.link {
            let Some((index, step)) = chosen else {
                let message = "the logs do not differ, so there is nothing to link to";
                return Err(Diagnostic::error(message).into());
            };
            return Ok(writeln!(out, "{}", link::url(base, &short_link(&logs, index, step)))?);
        }

        let shown = match (self.shader, chosen) {
            (Some(_), Some((index, _))) => {
                self.print_pair(&logs, index, out)?;
                for title in logs.step_titles(&logs.pairs[index]) {
                    writeln!(out, "     {title}")?;
                }
                &logs.pairs[index..=index]
            }
            _ => {
                self.print_overview(&logs, out)?;
                &logs.pairs[..]
            }
        };
        if let Some((index, step)) = chosen {
            self.print_diff(&logs, index, step, out)?;
        }
        let has_news = shown.iter().any(|pair| !pair.findings.new.is_empty());
        if has_news { Err(Failure::Refused) } else { Ok(()) }
    }

    fn most(&self, usually: usize) -> usize {
        if self.all { usize::MAX } else { usually }
    }

    /// The pair and the step that were asked for, or else the top pair's first difference.
    fn choice(&self, logs: &LogPair) -> Result<Option<(usize, usize)>, Diagnostic> {
        let Some(shader) = self.shader else {
            let first = logs.ranking().into_iter().find(|&index| logs.pairs[index].is_notable());
            return Ok(first.map(|index| (index, logs.pairs[index].first_step())));
        };
        let pair = pick(&logs.pairs, shader, "shader")?;
        let step = match self.step {
            Some(step) => pick(&pair.steps, step, "step").map(|_| step - 1)?,
            None => pair.first_step(),
        };
        Ok(Some((shader - 1, step)))
    }

    fn print_overview(&self, logs: &LogPair, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", logs.headline())?;
        let mut ranking = logs.ranking();
        ranking.retain(|&index| logs.pairs[index].is_notable());
        if !ranking.is_empty() {
            writeln!(out)?;
        }
        let most = self.most(SHADERS_LISTED);
        for &index in ranking.iter().take(most) {
            self.print_pair(logs, index, out)?;
        }
        if ranking.len() > most {
            writeln!(out, "... and {} more, which --all lists", ranking.len() - most)?;
        }

        // The totals of one shader would only repeat its figures.
        let tallies = logs.tallies();
        if tallies.iter().any(|tally| tally.changes.len() > 1) {
            writeln!(out)?;
            for tally in tallies {
                let counts =
                    format!("helped: {}, hurt: {}", tally.helped().len(), tally.hurt().len());
                writeln!(out, "total {}: {}; {counts}", tally.figure, tally.total)?;
            }
        }
        Ok(())
    }

    fn print_pair(&self, logs: &LogPair, index: usize, out: &mut impl Write) -> io::Result<()> {
        let pair = &logs.pairs[index];
        let in_good = pair.good.filter(|&good| good != index);
        let in_good =
            in_good.map_or(String::new(), |good| format!(" [{} in the good log]", good + 1));
        writeln!(out, "{}{in_good}: {}", logs.title(index), logs.summary(pair))?;
        let is_in_full = self.all || self.shader.is_some();
        let figures =
            if is_in_full { pair.changed_figures().collect() } else { pair.main_figures() };
        if !figures.is_empty() {
            let mut figures = figures.iter().map(|(name, change)| format!("{name} {change}"));
            writeln!(out, "     {}", figures.join(", "))?;
        }
        print_findings(pair, if is_in_full { usize::MAX } else { FINDINGS_LISTED }, out)
    }

    fn print_diff(
        &self,
        logs: &LogPair,
        index: usize,
        step: usize,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let pair = &logs.pairs[index];
        let diff = logs.diff(pair, step);
        let most = if self.shader.is_some() { usize::MAX } else { self.most(LINES_SHOWN) };
        let cut = log_pair::hunks(&diff, &[], CONTEXT_LINES, most, LogDifference::default());
        writeln!(out, "\n{}, {}: {}", logs.title(index), logs.step(pair, step).title, diff.extent)?;
        if cut.hunks.is_empty() {
            return Ok(());
        }
        writeln!(out, "--- {}\n+++ {}", logs.good.file.name, logs.bad.file.name)?;
        for hunk in &cut.hunks {
            write!(out, "@@\n{}", hunk.lines)?;
        }
        if cut.changes_after > 0 {
            let shader = index + 1;
            writeln!(out, "... and {} more, which --shader {shader} shows", cut.changes_after)?;
        }
        Ok(())
    }
}

fn print_findings(pair: &ShaderPair, most: usize, out: &mut impl Write) -> io::Result<()> {
    let findings = &pair.findings.new;
    for new in findings.iter().take(most) {
        writeln!(out, "     new: {}", describe_finding(&new.finding))?;
    }
    if findings.len() > most {
        writeln!(out, "     ... and {} more new findings", findings.len() - most)?;
    }
    Ok(())
}

fn short_link(logs: &LogPair, index: usize, step: usize) -> Workspace {
    let pair = &logs.pairs[index];
    Workspace::of_difference(logs.difference(pair, step, &logs.diff(pair, step)))
}
