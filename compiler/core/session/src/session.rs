//! Runs passes: skips them, validates after them, and lets an observer see each result.

use crate::{Ir, IrKind, PassInfo};
use core_listing::Trace;
use core_pipeline::{Fault, Options, Target};
use core_source::{Diagnostic, Severity};

/// The most that a back end's program may grow to, spills included. Each instruction costs up to 2 kB on its way out.
const MAX_BACK_END_INSTRUCTIONS: usize = 450_000;

/// A pass has just finished.
pub struct Event<'a> {
    pub pass: &'static PassInfo,
    pub ir: &'a dyn Ir,
    pub trace: &'a Trace,
    pub changed: bool,
    pub skipped: bool,
    /// A pass over several stages has yet to report the others, so the stages seen so far may not fit together.
    pub partial: bool,
    /// What the validator found, when it ran.
    pub objection: Option<&'a str>,
}

pub type Observer<'a> = &'a mut dyn FnMut(&Event);

/// The state of compiling one pipeline for one chip.
pub struct Session<'a> {
    pub target: Target,
    pub options: &'a Options,
    pub trace: Trace,
    /// Warnings, and objections that did not stop the compilation.
    pub diagnostics: Vec<Diagnostic>,
    observer: Option<Observer<'a>>,
    objections_seen: Vec<IrKind>,
}

impl<'a> Session<'a> {
    pub fn new(target: Target, options: &'a Options) -> Self {
        let trace = Trace::default();
        Self {
            target,
            options,
            trace,
            diagnostics: Vec::new(),
            observer: None,
            objections_seen: Vec::new(),
        }
    }

    pub fn observed_by(mut self, observer: Observer<'a>) -> Self {
        self.observer = Some(observer);
        self
    }

    pub fn has_fault(&self, fault: Fault) -> bool {
        self.options.has_fault(fault)
    }

    pub fn skips(&self, pass: &PassInfo) -> bool {
        pass.optional && self.options.skip.iter().any(|name| name == pass.name)
    }

    /// Runs a pass that changes `ir` in place. Both `body` and this tell whether anything changed.
    pub fn run<I: Ir>(
        &mut self,
        pass: &'static PassInfo,
        ir: &mut I,
        body: impl FnOnce(&mut I, &mut Self) -> Result<bool, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let changed = self.begin(pass) && body(ir, self)?;
        self.finish(pass, ir, changed)?;
        Ok(changed)
    }

    /// Starts a pass that makes a new IR or works on several. False if the user skips it; finish it all the same.
    pub fn begin(&mut self, pass: &'static PassInfo) -> bool {
        self.trace.enter_pass(pass.name);
        !self.skips(pass)
    }

    pub fn finish(
        &mut self,
        pass: &'static PassInfo,
        ir: &dyn Ir,
        changed: bool,
    ) -> Result<(), Diagnostic> {
        self.report(pass, ir, changed, false)
    }

    /// Like [`finish`](Self::finish), for all but the last of the programs that one pass changed together.
    pub fn finish_partly(
        &mut self,
        pass: &'static PassInfo,
        ir: &dyn Ir,
        changed: bool,
    ) -> Result<(), Diagnostic> {
        self.report(pass, ir, changed, true)
    }

    fn report(
        &mut self,
        pass: &'static PassInfo,
        ir: &dyn Ir,
        changed: bool,
        partial: bool,
    ) -> Result<(), Diagnostic> {
        let is_back_end = matches!(ir.kind(), IrKind::Aco | IrKind::Clauses);
        if changed && is_back_end && ir.instruction_count() > MAX_BACK_END_INSTRUCTIONS {
            let limit = MAX_BACK_END_INSTRUCTIONS;
            return Err(Diagnostic::error(format!(
                "{} takes the code past the limit of {limit} instructions",
                pass.name
            )));
        }
        let faulty = !self.options.faults.is_empty();
        let objection =
            if changed && (self.options.validate || faulty) { ir.validate().err() } else { None };
        let skipped = self.skips(pass);
        if let Some(observer) = &mut self.observer {
            let objection = objection.as_deref();
            observer(&Event { pass, ir, trace: &self.trace, changed, skipped, partial, objection });
        }
        let Some(objection) = objection else { return Ok(()) };
        let diagnostic = Diagnostic::new(
            Severity::Invalid,
            format!("validation failed after {}: {objection}", pass.name),
        );
        // Faulty back-end code is there to be seen and run, so compilation goes on.
        if !faulty || ir.kind() == IrKind::Nir {
            return Err(diagnostic);
        }
        if !self.objections_seen.contains(&ir.kind()) {
            self.objections_seen.push(ir.kind());
            self.diagnostics.push(diagnostic);
        }
        Ok(())
    }
}
