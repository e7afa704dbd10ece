//! Judges the user's rules, and arranges the rows of the rules pane.

use std::ops::Range;

use core_pipeline::Target;
use inputs::Front;
use link::Variant;
use model::Shared;
use model::measured::counted;
use model::rules::{BuiltInRow, Judgement, OwnRow, RulesJob, RulesReply, Survey, Uses};
use request::Report;
use rulebook::{BuiltIn, Firings, JudgedRule, RuleUse, Verdict};
use run_data::SourceLine;

const MOST_LINES: usize = 12;
const MOST_RUNS: usize = 4;

pub fn answer(job: RulesJob) -> RulesReply {
    match job {
        RulesJob::Judge(text) => RulesReply::Judged(judge(text)),
        RulesJob::Survey(variant, family) => {
            RulesReply::Surveyed(Shared::new(survey(&variant, variant.chips.of(family))))
        }
    }
}

fn judge(text: String) -> Judgement {
    let judged = rulebook::judge(&text);
    let mut without_wrong = String::new();
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if judged.iter().any(|rule| rule.line == number && rule.warning().is_some()) {
            without_wrong += "// ";
        }
        without_wrong += line;
    }
    let warnings = judged.iter().filter_map(JudgedRule::warning).collect();
    Judgement { text, rules: judged.len(), warnings, without_wrong }
}

fn survey(variant: &Variant, target: Target) -> Survey {
    let Variant { sources, options, .. } = variant;
    let judged = rulebook::judge(&options.rules);
    let front = Front::new(sources, options);
    let mut notes = Vec::new();
    let mut firings = None;
    if front.is_refused() {
        notes.push("Nothing is counted while the source has an error.".to_owned());
    } else if judged.iter().any(|rule| rule.verdict == Verdict::Unreadable) {
        notes.push("Nothing is compiled until each rule can be read.".to_owned());
    } else {
        let found = firings.insert(rulebook::firings(&front, options, target));
        for diagnostic in &found.diagnostics {
            let help = diagnostic.help.as_ref().map(|help| format!(" ({help})"));
            notes.push(format!("{}{}", diagnostic.message, help.unwrap_or_default()));
        }
    }
    let tally = Tally { variant, report: front.report(), firings };

    let own = judged.into_iter().map(|rule| tally.own_row(rule)).collect();
    let row =
        |BuiltIn { name, text }| BuiltInRow { name: name.into(), text, uses: tally.uses(name) };
    let mut built_in: Vec<_> = rulebook::built_in_rules().into_iter().map(row).collect();
    // A rule that is switched off stays where it was when it fired.
    built_in.sort_by_key(|row| row.uses.runs.is_empty() && !options.skip_rules.contains(&row.name));
    Survey { text: options.rules.clone(), own, built_in, notes }
}

struct Tally<'a> {
    variant: &'a Variant,
    report: Report,
    /// Unset if nothing was compiled.
    firings: Option<Firings>,
}

impl Tally<'_> {
    fn own_row(&self, rule: JudgedRule) -> OwnRow {
        let JudgedRule { line, name, bytes, verdict, message, help } = rule;
        let (class, word) = match verdict {
            Verdict::Unreadable => ("unreadable", "Error"),
            Verdict::Wrong => ("wrong", "Wrong"),
            Verdict::Untested => ("untested", "Not tried"),
            Verdict::Holds => ("holds", "Holds"),
        };
        let mut uses = self.uses(&name);
        // A right rule's help says why it may never match.
        let help = help.filter(|_| verdict == Verdict::Wrong || uses.runs.is_empty());
        if uses.runs.is_empty() && self.firings.as_ref().is_some_and(|it| it.diagnostics.is_empty())
        {
            uses.summary = "did not fire".to_owned();
        }
        OwnRow {
            title: if name.is_empty() { format!("line {line}") } else { name },
            class: class.to_owned(),
            verdict: word.to_owned(),
            message,
            help,
            mark: (verdict != Verdict::Holds).then(|| self.visible(bytes)),
            uses,
        }
    }

    /// Where something is missing, the character before it is marked.
    fn visible(&self, bytes: Range<usize>) -> Range<usize> {
        if !bytes.is_empty() {
            return bytes;
        }
        let text = &self.variant.options.rules;
        text.floor_char_boundary(bytes.start.saturating_sub(1))..bytes.end
    }

    fn uses(&self, rule: &str) -> Uses {
        let Some(all) = self.firings.as_ref().and_then(|it| it.uses.get(rule)) else {
            return Uses::default();
        };
        let summary = format!("fired {}", counted(all.len() as u64, "time"));
        let mut uses = Uses { summary, ..Uses::default() };
        let has_stages = self.report.inputs.iter().flat_map(|input| &input.stages).count() > 1;
        for RuleUse { span, stage, pass } in all {
            let is_new = uses.runs.iter().all(|run| (&run.1, &run.2) != (stage, pass));
            if is_new && uses.runs.len() < MOST_RUNS {
                let label = match stage {
                    Some(stage) if has_stages => format!("{stage} {pass}"),
                    _ => pass.to_string(),
                };
                uses.runs.push((label, *stage, pass.clone()));
            }
            if uses.lines.len() < MOST_LINES
                && let Some(span) = *span
                && let Some((file, Some(position))) =
                    self.report.locate(&self.variant.sources, span)
                && !uses.lines.iter().any(|it| it.file == file && it.line == position.line)
            {
                uses.lines.push(SourceLine { file: file.to_owned(), line: position.line, span });
            }
        }
        uses.lines.sort_by_key(|it| (it.span.file, it.line));
        uses
    }
}
