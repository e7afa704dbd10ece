//! Answers a [`Request`]: compiles for each chip, and keeps the listings and the timeline that were
//! asked for.
//!
//! The front ends run once, since their work does not depend on the chip. Each chip then gets one
//! compilation, which a recorder watches pass by pass.

mod glossary;
mod passes;
mod recorder;

use compile::MachineCode;
use core_pipeline::{Options, Target};
use core_session::{Event, Ir, IrKind, PassRef, Session};
use core_source::{Diagnostic, Language, Severity, Source};
use inputs::{Front, StageInput};
use request::{Dump, DumpRequest, Report, Request, TargetReport};

pub use glossary::explain_mesa;
pub use passes::{check_optional, passes};
use recorder::{Recorder, wants_program};

/// Compiles the request's sources for each of its chips. Errors are in the report.
pub fn explore(request: &Request) -> Report {
    explore_front(&Front::new(&request.sources, &request.options), request)
}

/// Like [`explore`], for a caller that has run the front ends on the request's sources already.
pub fn explore_front(front: &Front, request: &Request) -> Report {
    let mut report = front.report();
    report.diagnostics.extend(compile::changes::check(&request.options).err());
    if report.is_refused() {
        return report;
    }
    if request.spirv {
        report.spirv = front.spirv_words();
    }
    report.dumps = request.dumps.iter().map(|dump| spirv_dumps(front, dump)).collect();
    for &target in &request.targets {
        report.targets.push(explore_target(front, request, target, &mut report.dumps));
    }
    refuse_faulty_listings(&mut report);
    report
}

/// Assembly and copies are read only once a chip's compilation comes to them. But a mistake in one
/// is a mistake in the input, and is reported as that in any other source is.
fn refuse_faulty_listings(report: &mut Report) {
    let is_in_listing = |diagnostic: &&Diagnostic| {
        let input = diagnostic.span.and_then(|span| report.inputs.get(span.file.index()));
        diagnostic.severity == Severity::Error
            && input.is_some_and(|it| matches!(it.language, Language::Assembly | Language::Copy))
    };
    for chip in &report.targets {
        let errors: Vec<_> = chip.diagnostics.iter().filter(is_in_listing).cloned().collect();
        if !errors.is_empty() {
            report.diagnostics.extend(errors);
            report.targets.clear();
            report.dumps.clear();
            return;
        }
    }
}

/// SPIR-V is made before any pass runs, so no recorder sees it.
fn spirv_dumps(front: &Front, request: &DumpRequest) -> Vec<Dump> {
    if request.kind != IrKind::Spirv || request.before {
        return Vec::new();
    }
    let mut dumps = Vec::new();
    for input in &front.stages {
        let parts = vec![input.stage.into()];
        if wants_program(request, &parts)
            && let Some(module) = input.spirv()
            && let Ok(mut listing) = spirv::disassemble(module)
        {
            glossary::explain_spirv(&mut listing);
            let after = PassRef { name: "front_end".to_owned(), run: 1 };
            dumps.push(Dump { parts, after, listing, executable: None });
        }
    }
    dumps
}

/// `dumps` has a list for each dump request, to which this chip's listings are added.
fn explore_target(
    front: &Front,
    request: &Request,
    target: Target,
    dumps: &mut [Vec<Dump>],
) -> TargetReport {
    let mut recorder = Recorder::new(request, target, dumps);
    let mut observer = |event: &Event| recorder.record(event);
    let mut session = Session::new(target, &request.options);
    if request.timeline || !request.dumps.is_empty() {
        session = session.observed_by(&mut observer);
    }
    if request.remarks {
        session.trace.collect_remarks();
    }

    let (shaders, generated) = compile::compile_front(front, &mut session);
    let Session { trace, mut diagnostics, .. } = session;
    let code = generated.unwrap_or_else(|error| {
        diagnostics.push(error);
        MachineCode::default()
    });

    // Which NIR pass comes last depends on the shader, so it is only known afterwards.
    for shader in &shaders {
        recorder.capture(shader, &trace, true);
    }
    let timeline = recorder.finish(&code);
    let history = if request.history { trace.history() } else { Vec::new() };
    TargetReport { target, diagnostics, executables: code.executables, timeline, history }
}

/// The NIR of each stage as the front end leaves it, before linking and before any chip has a say.
pub fn first_nir(sources: &[Source], options: &Options) -> Report {
    let front = Front::new(sources, options);
    let mut session = Session::new(Target::default(), options);
    let dumps = front.stages.iter().map(|input| first_nir_of(input, &mut session)).collect();
    let mut report = front.report();
    match dumps {
        Ok(dumps) => report.dumps.push(dumps),
        Err(error) => report.diagnostics.push(error),
    }
    report
}

fn first_nir_of(input: &StageInput, session: &mut Session) -> Result<Dump, Diagnostic> {
    let mut shader = input.to_nir(session)?;
    nir::pipeline::finish_front_end(&mut shader, session)?;
    let after = PassRef { name: spirv::PASS.name.to_owned(), run: 1 };
    Ok(Dump { parts: shader.parts(), after, listing: shader.listing(), executable: None })
}
