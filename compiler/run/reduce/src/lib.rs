//! Shrinks sources while something stays true of them, as C-Reduce does for C.
//!
//! Each kind of edit is tried from the end of a text to its start, since uses come after
//! definitions, and an edit is kept if the predicate still holds. Rounds go on until one changes
//! nothing.
//!
//! The edits know only the rough shape of C-like text. Most make it invalid, and the predicate then
//! throws them away. That is why one reducer serves every language.

mod checks;
mod declarations;
mod edit;
mod expressions;
mod outline;
mod statements;
mod strategy;

use core_source::{Content, Diagnostic, Source};
use run_data::{Predicate, Reduction, RunRequest};
use sim::Result;

pub use checks::Check;
use edit::Edit;
use strategy::STRATEGIES;

const ATTEMPTS_PER_SLICE: u32 = 16;

/// A reduction that is made a slice at a time.
pub struct Reducer {
    check: Check,
    state: Reduction,
    /// The index of the source whose turn it is.
    source: usize,
    /// The index of the strategy that is being tried on it.
    strategy: usize,
    /// The edits of this turn that are still to be tried; the next is last.
    queue: Vec<Edit>,
    /// Whether this round has kept an edit.
    has_shrunk: bool,
}

impl Reducer {
    /// Fails if the predicate does not hold to begin with.
    pub fn new(request: RunRequest, predicate: Predicate) -> Result<Self> {
        let sources = request.sources.clone();
        Self::with_check(sources, checks::for_predicate(request, predicate)?)
    }

    /// With a check of the caller's own, such as an outside command.
    pub fn with_check(sources: Vec<Source>, mut check: Check) -> Result<Self> {
        if sources.iter().all(|source| matches!(source.content, Content::Binary(_))) {
            let error = Diagnostic::error("only text can be reduced");
            return Err(error.with_help("open the SPIR-V as assembly"));
        }
        if !check(&sources) {
            return Err(Diagnostic::error(
                "there is nothing to reduce: the predicate does not hold for this input",
            ));
        }
        let lines = count_lines(&sources);
        let state = Reduction { sources, original_lines: lines, lines, attempts: 0, done: false };
        let mut reducer =
            Self { check, state, source: 0, strategy: 0, queue: Vec::new(), has_shrunk: false };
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

    /// Lists this turn's edits that start before byte `end`.
    fn plan(&mut self, end: usize) {
        let Content::Text(text) = &self.state.sources[self.source].content else { return };
        self.queue = STRATEGIES[self.strategy].edits(text);
        self.queue.retain(|edit| edit.start() < end);
        self.queue.sort_by_key(Edit::start);
    }

    /// A round tries all strategies on the first source, then on the second, and so on.
    fn next_turn(&mut self) {
        self.strategy += 1;
        if self.strategy == STRATEGIES.len() {
            self.strategy = 0;
            self.source += 1;
        }
        if self.source == self.state.sources.len() {
            self.source = 0;
            self.state.done = !self.has_shrunk;
            self.has_shrunk = false;
        }
        self.plan(usize::MAX);
    }

    fn attempt(&mut self, edit: &Edit) {
        let mut sources = self.state.sources.clone();
        if let Content::Text(text) = &mut sources[self.source].content {
            *text = edit.apply(text);
        }
        self.state.attempts += 1;
        if (self.check)(&sources) {
            self.state.lines = count_lines(&sources);
            self.state.sources = sources;
            self.has_shrunk = true;
            // The queued edits were for the old text. Those further on have had their turn.
            self.plan(edit.start());
        }
    }
}

fn count_lines(sources: &[Source]) -> u32 {
    sources.iter().map(|source| source.content.text().lines().count() as u32).sum()
}
