//! Puts each copy in its place, as the compilation comes to it.

use std::any::Any;

use core_listing::Trace;
use core_pipeline::{Part, Target};
use core_session::{Ir, IrKind, PassInfo, Replacer, Session};
use core_source::{Diagnostic, SourceFile, Span};
use inputs::Front;
use request::CopyHeader;

use super::read::Reader;
use super::{interface, is_place_of};
use crate::assembly;

const MAKE_AGAIN: &str = "undo the change to the original or the options, or make a new copy";

struct Copy {
    header: CopyHeader,
    /// The header's line.
    span: Span,
    file: SourceFile,
    is_placed: bool,
}

struct Copies {
    copies: Vec<Copy>,
    trace: Trace,
    target: Target,
    wave_size: u8,
}

/// Has the session use the front's copies. Fails if one of them is for another chip.
pub fn install(front: &Front, session: &mut Session) -> Result<(), Diagnostic> {
    let target = session.target;
    let wave_size = session.options.wave_size(target);
    let mut copies = Vec::new();
    for input in &front.copies {
        let file = front.files[input.span.file.index()].clone();
        let copy = Copy { header: input.header.clone(), span: input.span, file, is_placed: false };
        copy.check_machine(target, wave_size)?;
        copies.push(copy);
    }
    if !copies.is_empty() {
        let trace = session.trace.clone();
        session.replace_with(Box::new(Copies { copies, trace, target, wave_size }));
    }
    Ok(())
}

impl Copy {
    /// To go on with the original here would pass its code off as the copy's.
    fn check_machine(&self, target: Target, wave_size: u8) -> Result<(), Diagnostic> {
        let Some((chip, lanes)) = self.header.machine else { return Ok(()) };
        let name = &self.file.name;
        let (message, help) = if chip.family() != target.family() {
            (
                format!("{name} is a copy of code for {chip}, so there is none for {target}"),
                format!("remove {name} to go back to the original"),
            )
        } else if chip != target {
            (
                format!("{name} was copied from the code for {chip}, and does not fit {target}"),
                format!("choose {chip} again, or remove {name} and make a new copy"),
            )
        } else if lanes != wave_size {
            (
                format!("{name} was copied from code for wave{lanes}, and this is wave{wave_size}"),
                format!("choose wave{lanes} again, or remove {name} and make a new copy"),
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::chip_limit(message).with_help(help))
    }

    fn check_interface(&self, original: &dyn Ir) -> Result<(), Diagnostic> {
        if self.header.interface.is_none_or(|known| known == interface::checksum(original)) {
            return Ok(());
        }
        let message = "the original's inputs, outputs or resources have changed since this copy \
                       was made";
        let help = format!("{MAKE_AGAIN}; or delete `interface=…` to use it all the same");
        Err(Diagnostic::error(message).at(self.span).with_help(help))
    }

    /// Whether this copy's code is lost when `later` takes its place further on. A stage's NIR also
    /// reaches its epilog, but most of it goes to the stage's own program.
    fn is_overridden_by(&self, later: &Copy) -> bool {
        let [own, other] = [&self.header.parts, &later.header.parts];
        let is_main_program = matches!(other[0], Part::Stage(_));
        let is_merged =
            self.header.kind == IrKind::Nir && is_main_program && other.contains(&own[0]);
        self.is_placed && (own == other || is_merged)
    }
}

impl Copies {
    fn place(
        &mut self,
        index: usize,
        pass: &'static PassInfo,
        ir: &mut dyn Ir,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let copy = &self.copies[index];
        copy.check_interface(ir)?;
        let reader = Reader {
            text: &copy.file.text,
            header: copy.span,
            is_late: copy.header.is_late(),
            pass,
            trace: &self.trace,
            target: self.target,
            wave_size: self.wave_size,
        };
        reader.read_into(ir).map_err(|errors| assembly::last_error(errors, notes))?;

        for earlier in self.copies.iter().filter(|earlier| earlier.is_overridden_by(copy)) {
            let later = &copy.file.name;
            let message = format!("edits here do not reach the code, since {later} replaces it");
            notes.push(Diagnostic::warning(message).at(earlier.span));
        }
        self.copies[index].is_placed = true;
        Ok(())
    }

    /// The passes that add waits and guards may have run before a back end's copy came in.
    fn lint(&self, ir: &dyn Ir, notes: &mut Vec<Diagnostic>) {
        let Some(code) = (ir as &dyn Any).downcast_ref::<aco::MachineCode>() else { return };
        let is_of_code = |it: &&Copy| it.header.kind > IrKind::Nir && it.header.parts == ir.parts();
        let Some(copy) = self.copies.iter().rfind(is_of_code) else { return };
        let placed = |(id, finding)| (self.trace.span(id).or(Some(copy.span)), finding);
        notes.extend(assembly::warnings(code.findings().into_iter().map(placed)));
    }
}

impl Replacer for Copies {
    fn replace(
        &mut self,
        pass: &'static PassInfo,
        run: u32,
        ir: &mut dyn Ir,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let mut is_replaced = false;
        for index in 0..self.copies.len() {
            if is_place_of(&self.copies[index].header, pass, run, ir) {
                self.place(index, pass, ir, notes)?;
                is_replaced = true;
            }
        }
        self.lint(ir, notes);
        Ok(is_replaced)
    }

    fn check_placed(&self, kind: IrKind) -> Result<(), Diagnostic> {
        let is_missed = |copy: &&Copy| copy.header.kind <= kind && !copy.is_placed;
        let Some(Copy { header, span, .. }) = self.copies.iter().find(is_missed) else {
            return Ok(());
        };
        let pass = header.after.as_ref().map_or(String::new(), |pass| format!(" after `{pass}`"));
        let message = format!(
            "the original has no {} for {}{pass}, which this copy is to replace",
            header.kind,
            header.program()
        );
        Err(Diagnostic::error(message).at(*span).with_help(MAKE_AGAIN))
    }
}
