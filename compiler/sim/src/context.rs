//! What every call of an engine can reach: resources, the step budget, warnings and the debugger's recording.

use base::{Diagnostic, Severity, WaveTrace};

use crate::{Resources, Result, Watch};

const MAX_WARNINGS: usize = 16;

/// An error for code that breaks a rule of the hardware or of its IR.
pub fn objection(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Invalid, message)
}

#[derive(Debug, Default)]
pub struct Context {
    pub resources: Resources,
    pub budget: Budget,
    pub warnings: Vec<Diagnostic>,
    /// Set when an undefined value may have spoilt more than its own pixel; whoever compares results may reset it.
    pub saw_undefined: bool,
    pub watch: Option<Watch>,
    /// Where an engine leaves the watched wave, also when an error ends it. A later wave replaces it.
    pub trace: Option<WaveTrace>,
}

impl Context {
    /// Notes that a result rests on a value which the source leaves undefined.
    pub fn warn_undefined(&mut self, warning: Diagnostic) {
        self.saw_undefined = true;
        self.warn(warning);
    }

    /// Repeats are dropped.
    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// Counts the instructions that waves run, so that an endless loop is a message.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most steps of one wave or workgroup.
    pub wave_limit: u64,
    /// The most steps of the whole run.
    pub run_limit: u64,
    spent: u64,
    stop_at: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(1 << 22, 1 << 30)
    }
}

impl Budget {
    pub fn new(wave_limit: u64, run_limit: u64) -> Self {
        Self { wave_limit, run_limit, spent: 0, stop_at: wave_limit.min(run_limit) }
    }

    /// Call as each wave starts, or each workgroup where its waves take turns.
    pub fn start_wave(&mut self) {
        self.stop_at = self.spent.saturating_add(self.wave_limit).min(self.run_limit);
    }

    /// Call for each instruction, or once for several.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent += steps;
        if self.spent > self.stop_at { Err(self.exhausted()) } else { Ok(()) }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > self.stop_at
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        Diagnostic::error(if self.spent > self.run_limit {
            format!("the run was stopped at its limit of {} steps", self.run_limit)
        } else {
            format!("a wave was stopped at its limit of {} steps; is a loop endless?", self.wave_limit)
        })
    }
}
