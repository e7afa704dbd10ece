//! Checks answers to one exercise.
//!
//! Whatever its goals, an answer that changes something must compute what the original does.
//! Without that, the shader that writes a constant would meet nearly any limit.

use itertools::Itertools;
use link::{Answer, Pick};
use run_data::{Inputs, Likeness, SameRequest, Variant};
use same::Comparer;

use crate::compiled::Compiled;
use crate::freedom::{self, Freedom};
use crate::goal::{Goal, number};
use crate::notation::{Exercise, Kind, Problem};
use crate::pattern::{Level, Selector};
use crate::question::Question;
use crate::verdict::{Condition, Grade, Verdict};

/// An answer's sources may be this much longer than the original's.
const MAX_ADDED_BYTES: usize = 256 << 10;
const SAME_RESULTS: &str = "The same results as the original";

pub struct Checker {
    original: Compiled,
    task: Task,
    /// The verdict on an answer that changes nothing and picks nothing.
    untried: Verdict,
}

enum Task {
    Change(Box<Change>),
    Question(Question),
}

struct Change {
    freedoms: Vec<Freedom>,
    goals: Vec<Goal>,
    /// The original's, for each goal.
    original_values: Vec<f64>,
    /// What measured runs are made on.
    inputs: Inputs,
}

impl Checker {
    /// Compiles and runs the original, which shows the mistakes that reading alone cannot.
    pub fn new(exercise: &Exercise) -> Result<Self, Problem> {
        let Exercise { original: workspace, line, kind, .. } = exercise;
        let variant = Variant {
            sources: workspace.sources.clone(),
            options: workspace.options.clone(),
            target: workspace.chips.main_target(),
        };
        let levels = match kind {
            Kind::Change { goals, .. } => levels_of(goals),
            Kind::Question { level, .. } => vec![level.clone()],
        };
        let original = Compiled::new(variant, levels)
            .map_err(|why| Problem::new(*line, format!("the shader does not compile: {why}")))?;

        let (task, conditions) = match kind {
            Kind::Question { level, answer } => {
                let question = Question::new(&original, *line, level, answer.as_ref())?;
                let conditions = vec![question.judge(None)];
                (Task::Question(question), conditions)
            }
            Kind::Change { freedoms, goals } => {
                let change = Change::new(&original, freedoms, goals, &workspace.inputs)?;
                let same = same_results(&original.variant, &original.variant);
                if same.holds != Some(true) {
                    let message = format!("no answer could pass, since {}", same.found);
                    return Err(Problem::new(*line, message));
                }
                let values = change.original_values.iter().copied().map(Ok);
                let conditions = change.conditions(&original.variant, same, values);
                (Task::Change(Box::new(change)), conditions)
            }
        };
        let untried = Verdict { conditions, notes: Vec::new() };
        if untried.grade() == Grade::Pass {
            return Err(Problem::new(*line, "the original meets every goal already"));
        }
        Ok(Self { original, task, untried })
    }

    /// How the original stands to the conditions.
    pub fn untried(&self) -> &Verdict {
        &self.untried
    }

    /// False for a question whose answer the lesson leaves out.
    pub fn can_mark(&self) -> bool {
        !matches!(&self.task, Task::Question(question) if !question.has_answer())
    }

    /// Picks the first instruction of a question's listing that fits a pattern, for a caller that
    /// has no pane to click in.
    pub fn pick(&self, pattern: &str) -> Result<Pick, String> {
        let Task::Question(question) = &self.task else { return Err("it is no question".into()) };
        let pick = question.pick(&Selector::parse(pattern)?, &self.original.variant.sources);
        pick.ok_or_else(|| "no instruction fits".to_owned())
    }

    pub fn check(&self, answer: &Answer) -> Verdict {
        let freedoms: &[Freedom] = match &self.task {
            Task::Change(change) => &change.freedoms,
            Task::Question(_) => &[],
        };
        let (variant, notes) = freedom::allowed(freedoms, &self.original.variant, &answer.work);
        let conditions = match &self.task {
            Task::Question(question) => vec![question.judge(answer.pick.as_ref())],
            Task::Change(_) if variant == self.original.variant => self.untried.conditions.clone(),
            Task::Change(change) => self.judge_change(change, variant),
        };
        Verdict { conditions, notes }
    }

    fn judge_change(&self, change: &Change, variant: Variant) -> Vec<Condition> {
        let compiled = match self.compile_answer(variant, &change.goals) {
            Ok(compiled) => compiled,
            Err(why) => {
                let mut conditions = vec![Condition::judged(SAME_RESULTS, why, false)];
                let others = self.untried.conditions.iter().skip(1);
                conditions.extend(others.map(|other| Condition::unjudged(&other.goal, "")));
                return conditions;
            }
        };
        let same = same_results(&self.original.variant, &compiled.variant);
        let values = compiled.values(&change.goals, &change.inputs);
        change.conditions(&compiled.variant, same, values.into_iter())
    }

    fn compile_answer(&self, variant: Variant, goals: &[Goal]) -> Result<Compiled, String> {
        if size(&variant) > size(&self.original.variant) + MAX_ADDED_BYTES {
            let limit = MAX_ADDED_BYTES >> 10;
            return Err(format!("it adds more than the limit of {limit} KiB to the source"));
        }
        let compiled = Compiled::new(variant, levels_of(goals))
            .map_err(|why| format!("it does not compile: {why}"))?;
        // NIR or SPIR-V in place of GLSL would go round the passes that the exercise is about.
        if compiled.stages() != self.original.stages() {
            return Err("it must have the original's stages, in the same language".to_owned());
        }
        // The emulator sees a hazard only on the paths that the data takes.
        compiled.finding().map_or(Ok(compiled), Err)
    }
}

impl Change {
    fn new(
        original: &Compiled,
        freedoms: &[Freedom],
        goals: &[Goal],
        inputs: &Inputs,
    ) -> Result<Self, Problem> {
        let mut original_values = Vec::new();
        for (goal, value) in goals.iter().zip(original.values(goals, inputs)) {
            let has_pass = goal.pattern().map_or(Ok(()), |it| original.check_pass(&it.level));
            original_values.push(has_pass.and(value).map_err(|why| Problem::new(goal.line, why))?);
        }
        Ok(Self {
            freedoms: freedoms.to_vec(),
            goals: goals.to_vec(),
            original_values,
            inputs: inputs.clone(),
        })
    }

    /// `values` has one for each goal.
    fn conditions(
        &self,
        variant: &Variant,
        same: Condition,
        values: impl Iterator<Item = Result<f64, String>>,
    ) -> Vec<Condition> {
        let mut conditions = vec![same];
        for ((goal, &original), value) in self.goals.iter().zip(&self.original_values).zip(values) {
            let holds = value.as_ref().is_ok_and(|&value| goal.is_met(value, original));
            let found = match value {
                Ok(value) if value == original => format!("{}, as at the start", number(value)),
                Ok(value) => format!("{}, from {} at the start", number(value), number(original)),
                Err(why) => why,
            };
            conditions.push(Condition::judged(goal.in_words(original), found, holds));
        }
        // A rule that is false in general may still leave this one shader's results alone.
        if self.freedoms.contains(&Freedom::Rules) {
            let wrong = rulebook::wrong_rules(&variant.options.rules);
            let found = wrong.first().map_or("", String::as_str);
            conditions.push(Condition::judged(
                "Every rule of yours is true",
                found,
                wrong.is_empty(),
            ));
        }
        conditions
    }
}

fn levels_of(goals: &[Goal]) -> Vec<Level> {
    goals.iter().filter_map(Goal::pattern).map(|pattern| pattern.level.clone()).dedup().collect()
}

fn size(variant: &Variant) -> usize {
    let bytes = |source: &core_source::Source| match &source.content {
        core_source::Content::Text(text) => text.len(),
        core_source::Content::Binary(bytes) => bytes.len(),
    };
    variant.sources.iter().map(bytes).sum()
}

/// "Cannot tell" is no pass.
fn same_results(original: &Variant, answer: &Variant) -> Condition {
    let found = match compare(original, answer) {
        Likeness::Same => return Condition::judged(SAME_RESULTS, "", true),
        Likeness::CannotTell(reason) => format!(
            "the comparison of the original (first) with the answer (second) cannot tell: {reason}"
        ),
        Likeness::Differs(divergence) => {
            let place = divergence.invocation.map(|it| format!(" in {it}")).unwrap_or_default();
            let [expected, given] = divergence.values;
            format!(
                "they differ on {}{place}: {given}, where the original has {expected}",
                divergence.what
            )
        }
    };
    Condition::judged(SAME_RESULTS, found, false)
}

/// All the data is generated, since fixed values would let an answer hard-code their results.
fn compare(original: &Variant, answer: &Variant) -> Likeness {
    let variants = [original.clone(), answer.clone()];
    let mut comparer = match Comparer::new(&SameRequest { variants, ..SameRequest::default() }) {
        Ok(comparer) => comparer,
        Err(refusal) => return Likeness::CannotTell(refusal.error.message),
    };
    loop {
        if let Some(sameness) = comparer.advance() {
            return sameness.verdict;
        }
        // More rounds could only find a difference too, and an endless loop makes each one long.
        if let Some(doubt) = comparer.doubt() {
            return Likeness::CannotTell(doubt.to_owned());
        }
    }
}
