//! What is different where a pipeline has a copy that comes in after linking.
//!
//! The interpreter runs the linked source, which is the original's. It still tells which results
//! there are and how far rounding may move them, but only the machine code has the user's edits.

use compile::Linked;
use core_pipeline::{Executable, Options, Stage};
use core_session::Session;
use core_source::Diagnostic;
use run_data::Divergence;
use sim::Result;

use crate::reach::Unreached;
use crate::side::{Machine, Side, params_of};

/// The machine code as the user sees it. To link the stand-ins with it, as is otherwise done, would
/// move the varyings from where the copy has them.
pub fn machine(side: &Side) -> Result<Machine> {
    let subject = &side.subject;
    let mut executables = match side.linked.shaders.len() - side.own_stages.len() {
        0 => Vec::new(),
        1 if side.own_stages == [Stage::Fragment] => compile_stand_in(side)?,
        _ => {
            let message = "a copy can be compared only in a pipeline that lacks no stage, or as a \
                           fragment shader alone";
            return Err(Diagnostic::chip_limit(message));
        }
    };
    executables.extend_from_slice(&subject.build(&subject.options.state)?.executables);
    let engine = subject.emulated(&side.linked, &executables, None)?.engine;
    Ok(Machine { engine, params: executables.iter().find_map(params_of).unwrap_or_default() })
}

fn compile_stand_in(side: &Side) -> Result<Vec<Executable>> {
    let Options { wave, ngg, .. } = side.subject.options;
    let options = Options { wave, ngg, ..Options::default() };
    let vertex = side.linked.shaders[0].clone();
    let mut session = Session::new(side.subject.target, &options);
    session.trace = vertex.trace.clone();
    let mut linked = Linked { shaders: vec![vertex], pipeline: side.linked.pipeline.clone() };
    compile::optimise(&mut linked, &mut session)?;
    Ok(compile::generate(&linked, &mut session)?.executables)
}

/// Why an edit may hide in the code that never ran. `of_sources` is what the sources say to that.
pub fn doubt(
    sides: &[Side; 2],
    unreached: &[Unreached; 2],
    of_sources: Option<String>,
) -> Option<String> {
    if sides.iter().all(|side| side.subject.front.copies.is_empty()) {
        return of_sources;
    }
    let code_of = |side: &Side| {
        let built = side.subject.build(&side.subject.options.state).ok()?;
        Some(built.executables.iter().map(|it| it.code.clone()).collect::<Vec<_>>())
    };
    if code_of(&sides[0]).is_some_and(|code| Some(code) == code_of(&sides[1])) {
        return None;
    }
    // The source does not show where a late copy was edited, so that may be anywhere.
    let hides_edit =
        |index: usize| sides[index].subject.front.has_late_copy() && !unreached[index].is_empty();
    if hides_edit(0) || hides_edit(1) {
        return Some("the copy may differ in code that no data reached".to_owned());
    }
    of_sources
}

/// The lines that wrote a result are the original's, and say nothing of a copy.
pub fn forget_lines(sides: &[Side; 2], divergence: &mut Divergence) {
    for (side, lines) in sides.iter().zip(&mut divergence.lines) {
        if side.subject.front.has_late_copy() {
            lines.clear();
        }
    }
}
