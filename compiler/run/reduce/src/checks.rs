//! Tells whether smaller sources still show what is being looked for.
//!
//! A check must be strict. A reducer finds the smallest text that passes it, and with a loose check
//! that is a text with some other, duller fault.

use bisect::{Effort, Scope, Verifier};
use core_session::IrKind;
use core_source::{Diagnostic, Source};
use request::{DumpRequest, Report, Request};
use run_data::{Finding, Predicate, RunRequest, Symptom, Verdict};
use sim::{Budget, Result, Selection};

/// Tried in turn: the sparsest sample of the picture that still shows the fault is used.
const STRIDES: [u32; 3] = [8, 3, 1];
/// Many edits make a loop endless, and those should fail fast. But a chip may take many more steps
/// than the interpreter, so a run gets this many times the steps of the first, and some to spare.
const STEP_FACTOR: u64 = 64;
const SPARE_STEPS: u64 = 100_000;

/// Tells whether sources still show what is being looked for.
pub type Check = Box<dyn FnMut(&[Source]) -> bool>;

pub fn for_predicate(request: RunRequest, predicate: Predicate) -> Result<Check> {
    match predicate {
        Predicate::Mismatch => same_finding(request),
        Predicate::Error(text) => same_error(request, text),
        Predicate::Pattern(kind, text) => Ok(same_pattern(request, kind, text)),
    }
}

fn same_finding(request: RunRequest) -> Result<Check> {
    for stride in STRIDES {
        let mut effort =
            Effort { selection: Selection { stride, ..Selection::ALL }, ..Effort::default() };
        let verifier = Verifier::new(&request, effort.clone())?;
        let Verdict::Fault(first) = verifier.verify(Scope::Everything)?.verdict else { continue };

        let limit = STEP_FACTOR * verifier.steps() + SPARE_STEPS;
        effort.budget = Budget::new(limit, limit);
        effort.has_headroom = false;
        return Ok(Box::new(move |sources| {
            let request = RunRequest { sources: sources.to_vec(), ..request.clone() };
            still_finds(&first, &request, effort.clone())
        }));
    }
    Err(Diagnostic::error("there is nothing to reduce: verifying finds no fault"))
}

fn still_finds(first: &Finding, request: &RunRequest, effort: Effort) -> bool {
    let Ok(verifier) = Verifier::new(request, effort) else { return false };
    let Ok(bisection) = verifier.verify(Scope::Suspect(first)) else { return false };
    let Some(found) = bisection.verdict.finding() else { return false };
    // An objection of the emulator must keep its wording; register numbers and offsets may change.
    first.pass.name == found.pass.name
        && first.symptom == found.symptom
        && (first.symptom != Symptom::Trapped || wording(first) == wording(found))
}

/// The letters of the message's first clause.
fn wording(finding: &Finding) -> String {
    let clause = finding.message.chars().take_while(|&character| character != ';');
    clause.filter(|character| character.is_alphabetic()).collect()
}

/// The errors may not grow in number, and no more of them may come before the one that is kept. Or
/// else the result would be some unrelated mistake.
fn same_error(request: RunRequest, text: String) -> Result<Check> {
    let at_first = errors(&request, &request.sources);
    let Some(index) = at_first.iter().position(|message| message.contains(&text)) else {
        return Err(Diagnostic::error("there is nothing to reduce: compiling gives no such error"));
    };
    let text = if text.is_empty() { at_first[0].clone() } else { text };
    Ok(Box::new(move |sources| {
        let now = errors(&request, sources);
        now.len() <= at_first.len() && now.iter().take(index + 1).any(|it| it.contains(&text))
    }))
}

/// The messages of the front ends' errors, and then those of the chip's.
fn errors(request: &RunRequest, sources: &[Source]) -> Vec<String> {
    let Report { mut diagnostics, targets, .. } = compile(request, sources, Vec::new());
    diagnostics.extend(targets.into_iter().flat_map(|target| target.diagnostics));
    diagnostics.into_iter().filter(Diagnostic::is_error).map(|error| error.message).collect()
}

fn same_pattern(request: RunRequest, kind: IrKind, text: String) -> Check {
    Box::new(move |sources| {
        let report = compile(&request, sources, vec![DumpRequest::new(request.target, kind)]);
        report.dumps.iter().flatten().any(|dump| dump.listing.to_string().contains(&text))
    })
}

fn compile(request: &RunRequest, sources: &[Source], dumps: Vec<DumpRequest>) -> Report {
    explore::explore(&Request {
        sources: sources.to_vec(),
        targets: vec![request.target],
        options: request.options.clone(),
        dumps,
        ..Request::default()
    })
}
