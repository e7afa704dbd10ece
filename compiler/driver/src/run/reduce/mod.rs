//! Shrinks sources while something stays true of them.
//!
//! Each kind of edit is tried from the end of a text to its start, since uses come after definitions, and an edit is
//! kept if the predicate still holds. Rounds go on until one changes nothing.

mod declarations;
mod edits;
mod outline;

use core_session::IrKind;
use core_source::{Content, Diagnostic, Source};
use request::{DumpRequest, Report, Request};
use run_data::{Finding, Predicate, Reduction, RunRequest, Symptom, Verdict};
use sim::{Budget, Result, Selection};

use super::bisect::{Effort, Scope, Verifier};
use edits::{Edit, STRATEGIES};

const ATTEMPTS_PER_SLICE: u32 = 16;
/// Tried in turn: the sparsest sample of the picture that still shows the fault is used.
const STRIDES: [u32; 3] = [8, 3, 1];

/// Tells whether sources still show what is being looked for.
pub type Check = Box<dyn FnMut(&[Source]) -> bool>;

pub struct Reducer {
    check: Check,
    state: Reduction,
    /// Counts through all strategies for the first source, then for the second, and so on.
    turn: usize,
    /// The edits of this turn that are still to be tried; the next is last.
    queue: Vec<Edit>,
    has_shrunk: bool,
}

fn count_lines(sources: &[Source]) -> u32 {
    let lines = |source: &Source| {
        if let Content::Text(text) = &source.content { text.lines().count() } else { 0 }
    };
    sources.iter().map(lines).sum::<usize>() as u32
}

impl Reducer {
    /// Fails if the predicate does not hold to begin with.
    pub fn new(request: RunRequest, predicate: Predicate) -> Result<Self> {
        let sources = request.sources.clone();
        let check = match predicate {
            Predicate::Mismatch => same_finding(request)?,
            Predicate::Error(text) => same_error(request, text)?,
            Predicate::Pattern(kind, text) => same_pattern(request, kind, text),
        };
        Self::with_check(sources, check)
    }

    /// With a check of the caller's own, such as an outside command.
    pub fn with_check(sources: Vec<Source>, mut check: Check) -> Result<Self> {
        if sources.iter().all(|source| matches!(source.content, Content::Binary(_))) {
            return Err(Diagnostic::error("only text can be reduced")
                .with_help("open the SPIR-V as assembly"));
        }
        if !check(&sources) {
            return Err(Diagnostic::error(
                "there is nothing to reduce: the predicate does not hold for this input",
            ));
        }
        let lines = count_lines(&sources);
        let state = Reduction { sources, original_lines: lines, lines, attempts: 0, done: false };
        let mut reducer = Self { check, state, turn: 0, queue: Vec::new(), has_shrunk: false };
        reducer.plan(usize::MAX);
        Ok(reducer)
    }

    /// Tries a few more edits, and gives the smallest sources yet.
    pub fn advance(&mut self) -> Reduction {
        let stop_at = self.state.attempts + ATTEMPTS_PER_SLICE;
        while !self.state.done && self.state.attempts < stop_at {
            match self.queue.pop() {
                Some(edit) => self.attempt(&edit),
                None => self.next_turn(),
            }
        }
        self.state.clone()
    }

    fn source(&self) -> usize {
        self.turn / STRATEGIES.len()
    }

    /// Lists this turn's edits that start before byte `end`.
    fn plan(&mut self, end: usize) {
        let Content::Text(text) = &self.state.sources[self.source()].content else { return };
        self.queue = edits::list(STRATEGIES[self.turn % STRATEGIES.len()], text);
        self.queue.retain(|edit| edit.start() < end);
        self.queue.sort_by_key(Edit::start);
    }

    fn next_turn(&mut self) {
        self.turn = (self.turn + 1) % (STRATEGIES.len() * self.state.sources.len());
        self.state.done = self.turn == 0 && !std::mem::take(&mut self.has_shrunk);
        self.plan(usize::MAX);
    }

    fn attempt(&mut self, edit: &Edit) {
        let mut sources = self.state.sources.clone();
        if let Content::Text(text) = &mut sources[self.source()].content {
            *text = edit.apply(text);
        }
        self.state.attempts += 1;
        if (self.check)(&sources) {
            (self.state.lines, self.has_shrunk) = (count_lines(&sources), true);
            self.state.sources = sources;
            self.plan(edit.start());
        }
    }
}

fn with_sources(request: &RunRequest, sources: &[Source]) -> RunRequest {
    RunRequest { sources: sources.to_vec(), ..request.clone() }
}

fn same_finding(request: RunRequest) -> Result<Check> {
    for stride in STRIDES {
        let selection = Selection { stride, ..Selection::ALL };
        let verifier =
            Verifier::new(&request, Effort { selection: selection.clone(), ..Effort::default() })?;
        let Verdict::Fault(first) = verifier.verify(Scope::Everything)?.verdict else { continue };
        // Many edits make a loop endless; those should fail fast. A chip may take many more steps than the interpreter.
        let limit = 64 * verifier.steps() + 100_000;
        let effort = Effort { selection, budget: Budget::new(limit, limit), has_headroom: false };
        return Ok(Box::new(move |sources| {
            let verified = Verifier::new(&with_sources(&request, sources), effort.clone())
                .and_then(|again| again.verify(Scope::Suspect(&first)));
            verified.is_ok_and(|bisection| {
                bisection.verdict.finding().is_some_and(|found| is_same(&first, found))
            })
        }));
    }
    Err(Diagnostic::error("there is nothing to reduce: verifying finds no fault"))
}

/// An objection of the emulator must keep its wording; register numbers and offsets may change.
fn is_same(first: &Finding, found: &Finding) -> bool {
    let words = |message: &str| {
        message.split(';').next().map(|part| part.replace(|c: char| !c.is_alphabetic(), ""))
    };
    (&first.pass.name, first.symptom) == (&found.pass.name, found.symptom)
        && (first.symptom != Symptom::Trapped || words(&first.message) == words(&found.message))
}

fn explore(request: &RunRequest, sources: &[Source], dumps: Vec<DumpRequest>) -> Report {
    let (sources, options) = (sources.to_vec(), request.options.clone());
    crate::explore(&Request {
        sources,
        targets: vec![request.target],
        options,
        dumps,
        ..Request::default()
    })
}

fn errors(report: Report) -> impl Iterator<Item = String> {
    let of_targets = report.targets.into_iter().flat_map(|target| target.diagnostics);
    report
        .diagnostics
        .into_iter()
        .chain(of_targets)
        .filter(Diagnostic::is_error)
        .map(|error| error.message)
}

/// No error may come before the one that is kept, or the result would be some unrelated mistake.
fn same_error(request: RunRequest, text: String) -> Result<Check> {
    let all: Vec<_> = errors(explore(&request, &request.sources, Vec::new())).collect();
    let place = all.iter().position(|message| message.contains(&text));
    let place = place.ok_or_else(|| {
        Diagnostic::error("there is nothing to reduce: compiling gives no such error")
    })?;
    let text = if text.is_empty() { all[0].clone() } else { text };
    Ok(Box::new(move |sources| {
        let found: Vec<_> = errors(explore(&request, sources, Vec::new())).collect();
        found.len() <= all.len()
            && found.iter().take(place + 1).any(|message| message.contains(&text))
    }))
}

fn same_pattern(request: RunRequest, kind: IrKind, text: String) -> Check {
    Box::new(move |sources| {
        let report = explore(&request, sources, vec![DumpRequest::new(request.target, kind)]);
        report.dumps.iter().flatten().any(|dump| dump.listing.to_string().contains(&text))
    })
}
