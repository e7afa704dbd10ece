//! Makes a copy: compiles up to a pass, and writes down the program there under a header.

use core_pipeline::{Options, Part};
use core_session::{Event, IrKind, Session};
use core_source::{Diagnostic, Source};
use inputs::Front;
use request::{CopyHeader, DumpRequest};

use super::{editable, interface};

/// A copy of the listing that `wanted` asks for, to be compiled together with `sources`.
///
/// It is of the last stage if `wanted` names none. `extra` picks a program that serves the stage,
/// such as its epilog, in place of its own.
pub fn make(
    sources: &[Source],
    options: &Options,
    wanted: &DumpRequest,
    extra: Option<Part>,
) -> Result<Source, Diagnostic> {
    if !matches!(wanted.kind, IrKind::Nir | IrKind::Aco | IrKind::Isa) {
        let message = format!("nir, aco and isa can be copied, and not {}", wanted.kind);
        return Err(Diagnostic::error(message));
    }
    let front = Front::new(sources, options);
    if let Some(error) = front.first_error() {
        return Err(error.clone());
    }
    let Some(stage) = wanted.stage.or(front.stages.last().map(|input| input.stage)) else {
        return Err(Diagnostic::error("plain assembly has no pipeline that a copy could keep"));
    };
    let is_wanted = |event: &Event| {
        let parts = event.ir.parts();
        let serves = parts.first().copied().filter(|first| !matches!(first, Part::Stage(_)));
        event.ir.kind() == wanted.kind && parts.contains(&stage.into()) && serves == extra
    };

    // Which pass is the last depends on the shader, so it takes a compilation to find it.
    let mut last = None;
    let outcome = observe(&front, options, wanted, |event| {
        if is_wanted(event) && wanted.after.as_ref().is_none_or(|it| *it == event.pass_ref()) {
            last = Some(event.pass_ref());
        }
    });
    let Some(after) = last else {
        outcome?;
        let program = extra.map_or(stage.to_string(), |extra| format!("{extra} of {stage}"));
        let pass = wanted.after.as_ref().map_or(String::new(), |pass| format!(" after `{pass}`"));
        let message = format!("this pipeline has no {} for {program}{pass}", wanted.kind);
        return Err(Diagnostic::error(message));
    };

    let mut is_linked = wanted.kind != IrKind::Nir;
    let mut copy = Source::default();
    // What goes wrong after the pass may be just what the user wants to mend.
    let _ = observe(&front, options, wanted, |event| {
        is_linked |= std::ptr::eq(event.pass, nir::pipeline::LAYOUT_PASS);
        if is_wanted(event) && event.pass_ref() == after {
            let header = CopyHeader {
                kind: wanted.kind,
                parts: event.ir.parts(),
                tab: front.tab(),
                after: (wanted.kind != IrKind::Isa).then(|| after.clone()),
                machine: is_linked.then(|| (wanted.target, options.wave_size(wanted.target))),
                interface: is_linked.then(|| interface::checksum(event.ir)),
            };
            let name = header.file_name(sources);
            copy = Source::text(name, format!("{header}\n{}", editable::text(event.ir)));
        }
    });
    Ok(copy)
}

fn observe(
    front: &Front,
    options: &Options,
    wanted: &DumpRequest,
    mut observer: impl FnMut(&Event),
) -> Result<(), Diagnostic> {
    let mut session = Session::new(wanted.target, options).observed_by(&mut observer);
    let lowered = crate::lower(front, &mut session)?;
    if wanted.kind != IrKind::Nir {
        crate::generate(&lowered, &mut session)?;
    }
    Ok(())
}
