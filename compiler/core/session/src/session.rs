//! Runs passes: skips them, validates after them, and lets an observer see each result.
//!
//! Every pass goes through a [`Session`]. That is how listings, the timeline and bisection work
//! for all passes without any pass knowing of them.

use std::collections::BTreeMap;

use core_listing::Trace;
use core_pipeline::{Fault, Options, Part, Place, Target};
use core_source::{Diagnostic, Severity};

use crate::{Ir, IrKind, PassInfo, PassRef, Replacer};

/// The most that a back end's program may grow to, spills included. Each instruction costs up to
/// 2 kB on its way out.
const MAX_BACK_END_INSTRUCTIONS: usize = 450_000;

/// A pass has just finished.
pub struct Event<'a> {
    pub pass: &'static PassInfo,
    /// Which run of the pass on this program it was, from 1.
    pub run: u32,
    /// Where the pipeline has it. One that only follows from another pass has no place.
    pub place: Option<&'a Place>,
    pub ir: &'a dyn Ir,
    pub trace: &'a Trace,
    pub changed: bool,
    pub skipped: bool,
    /// A pass over several stages has yet to report the others, so the stages seen so far may not
    /// fit together.
    pub partial: bool,
    /// What the validator found, when it ran.
    pub objection: Option<&'a str>,
}

impl Event<'_> {
    pub fn pass_ref(&self) -> PassRef {
        PassRef { name: self.pass.name.to_owned(), run: self.run }
    }
}

pub type Observer<'a> = &'a mut dyn FnMut(&Event);

/// The state of compiling one pipeline for one chip.
pub struct Session<'a> {
    pub target: Target,
    pub options: &'a Options,
    pub trace: Trace,
    /// Warnings, and objections that did not stop the compilation.
    pub diagnostics: Vec<Diagnostic>,
    /// The programs that the replacer has replaced, in that order.
    pub replaced: Vec<(IrKind, Vec<Part>)>,
    observer: Option<Observer<'a>>,
    replacer: Option<Box<dyn Replacer>>,
    /// How often each pass has run on each program. Only kept for an observer or a replacer.
    runs: BTreeMap<(IrKind, Vec<Part>, &'static str), u32>,
    /// The place of the pass that is to report next. Also only kept for an observer.
    place: Option<Place>,
    /// The forms whose validator has objected already.
    invalid_forms: Vec<IrKind>,
}

impl<'a> Session<'a> {
    pub fn new(target: Target, options: &'a Options) -> Self {
        Self {
            target,
            options,
            trace: Trace::default(),
            diagnostics: Vec::new(),
            replaced: Vec::new(),
            observer: None,
            replacer: None,
            runs: BTreeMap::new(),
            place: None,
            invalid_forms: Vec::new(),
        }
    }

    pub fn observed_by(mut self, observer: Observer<'a>) -> Self {
        self.observer = Some(observer);
        self
    }

    pub fn replace_with(&mut self, replacer: Box<dyn Replacer>) {
        self.replacer = Some(replacer);
    }

    /// To be called once all passes on this form have run.
    pub fn check_replacements(&self, kind: IrKind) -> Result<(), Diagnostic> {
        self.replacer.as_ref().map_or(Ok(()), |replacer| replacer.check_placed(kind))
    }

    pub fn has_fault(&self, fault: Fault) -> bool {
        self.options.has_fault(fault)
    }

    pub fn skips(&self, pass: &PassInfo) -> bool {
        pass.optional && self.options.skip.iter().any(|name| name == pass.name)
    }

    /// Says where in the [`Order`](crate::Order) the next pass stands.
    pub fn enter_place(&mut self, place: &Place) {
        if self.observer.is_some() {
            self.place = Some(place.clone());
        }
    }

    /// Runs a pass that changes `ir` in place. Both `body` and this tell whether anything changed.
    pub fn run<I: Ir>(
        &mut self,
        pass: &'static PassInfo,
        ir: &mut I,
        body: impl FnOnce(&mut I, &mut Self) -> Result<bool, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let changed = if self.begin(pass) { body(ir, self)? } else { false };
        self.finish(pass, ir, changed)?;
        Ok(changed)
    }

    /// Starts a pass that makes a new IR or works on several. False if the user skips it; finish
    /// it all the same.
    pub fn begin(&mut self, pass: &'static PassInfo) -> bool {
        self.trace.enter_pass(pass.name);
        !self.skips(pass)
    }

    /// Reports what a pass has made of one program.
    pub fn finish(
        &mut self,
        pass: &'static PassInfo,
        ir: &mut dyn Ir,
        changed: bool,
    ) -> Result<(), Diagnostic> {
        self.report(pass, ir, changed, false)
    }

    /// Like [`finish`](Self::finish), for all but the last of the programs that one pass changed
    /// together.
    pub fn finish_partly(
        &mut self,
        pass: &'static PassInfo,
        ir: &mut dyn Ir,
        changed: bool,
    ) -> Result<(), Diagnostic> {
        self.report(pass, ir, changed, true)
    }

    fn report(
        &mut self,
        pass: &'static PassInfo,
        ir: &mut dyn Ir,
        changed: bool,
        partial: bool,
    ) -> Result<(), Diagnostic> {
        let run = self.count_run(pass, ir);
        // The caller does not learn of a replacement, so that the same passes follow as without it.
        let changed = self.offer_to_replacer(pass, run, ir)? || changed;
        if changed {
            check_size(pass, ir)?;
        }
        let validates = self.options.validate || self.has_any_fault();
        let objection = if changed && validates { ir.validate().err() } else { None };

        // The observer sees an invalid program too, since that is the one that a user wants to see.
        let skipped = self.skips(pass);
        if let Some(observer) = &mut self.observer {
            observer(&Event {
                pass,
                run,
                place: self.place.take().as_ref(),
                ir,
                trace: &self.trace,
                changed,
                skipped,
                partial,
                objection: objection.as_deref(),
            });
        }

        match objection {
            Some(objection) => self.handle_objection(pass, ir.kind(), &objection),
            None => Ok(()),
        }
    }

    /// Which run of the pass on this program has just ended; 0 if nobody needs to know.
    fn count_run(&mut self, pass: &'static PassInfo, ir: &dyn Ir) -> u32 {
        if self.observer.is_none() && self.replacer.is_none() {
            return 0;
        }
        let run = self.runs.entry((ir.kind(), ir.parts(), pass.name)).or_default();
        *run += 1;
        *run
    }

    fn offer_to_replacer(
        &mut self,
        pass: &'static PassInfo,
        run: u32,
        ir: &mut dyn Ir,
    ) -> Result<bool, Diagnostic> {
        let Some(replacer) = &mut self.replacer else { return Ok(false) };
        let is_replaced = replacer.replace(pass, run, ir, &mut self.diagnostics)?;
        if is_replaced {
            self.replaced.push((ir.kind(), ir.parts()));
        }
        Ok(is_replaced)
    }

    fn has_any_fault(&self) -> bool {
        !self.options.faults.is_empty()
    }

    /// An objection ends the compilation, unless a fault switch is on and it is to a back end's
    /// code: that code is there to be seen and run.
    fn handle_objection(
        &mut self,
        pass: &PassInfo,
        kind: IrKind,
        objection: &str,
    ) -> Result<(), Diagnostic> {
        let message = format!("validation failed after {}: {objection}", pass.name);
        let diagnostic = Diagnostic::new(Severity::Invalid, message);
        if !self.has_any_fault() || kind == IrKind::Nir {
            return Err(diagnostic);
        }
        // Later passes inherit the damage, so only the first objection says who did it.
        if !self.invalid_forms.contains(&kind) {
            self.invalid_forms.push(kind);
            self.diagnostics.push(diagnostic);
        }
        Ok(())
    }
}

/// NIR has limits of its own, which its passes check.
fn check_size(pass: &PassInfo, ir: &dyn Ir) -> Result<(), Diagnostic> {
    let is_back_end = matches!(ir.kind(), IrKind::Aco | IrKind::Clauses);
    if is_back_end && ir.instruction_count() > MAX_BACK_END_INSTRUCTIONS {
        return Err(Diagnostic::error(format!(
            "{} takes the code past the limit of {MAX_BACK_END_INSTRUCTIONS} instructions",
            pass.name
        )));
    }
    Ok(())
}
