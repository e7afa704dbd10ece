//! Which rules fire on a pipeline, how often and where.

use std::collections::BTreeMap;

use core_pipeline::{Options, Stage, Target};
use core_session::{Event, PassRef, Session};
use core_source::{Diagnostic, Span};
use inputs::Front;

/// One instruction that a rule has replaced.
pub struct RuleUse {
    pub span: Option<Span>,
    pub stage: Option<Stage>,
    pub pass: PassRef,
}

pub struct Firings {
    /// By the rule's name.
    pub uses: BTreeMap<String, Vec<RuleUse>>,
    /// The rules that the chip cannot take, and why the passes stopped early if they did.
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs the NIR passes for one chip. The front ends must have accepted the sources.
pub fn firings(front: &Front, options: &Options, target: Target) -> Firings {
    let mut uses: BTreeMap<String, Vec<RuleUse>> = BTreeMap::new();
    let mut observer = |event: &Event| {
        for firing in event.trace.take_firings() {
            let parts = event.ir.parts();
            let stage = Stage::ALL.into_iter().find(|&stage| parts.contains(&stage.into()));
            let rule_use = RuleUse { span: firing.span, stage, pass: event.pass_ref() };
            uses.entry(firing.rule).or_default().push(rule_use);
        }
    };
    let mut session = Session::new(target, options).observed_by(&mut observer);
    session.trace.collect_firings();
    let refusal = compile::lower(front, &mut session).err();
    let mut diagnostics = std::mem::take(&mut session.diagnostics);
    drop(session);
    diagnostics.extend(refusal);
    Firings { uses, diagnostics }
}
