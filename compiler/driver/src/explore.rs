//! Answers a [`Request`]: compiles for each chip, and keeps the listings and the timeline that were asked for.

use std::collections::BTreeMap;

use core_listing::Trace;
use core_pipeline::{Options, Part, Target};
use core_session::{Event, Ir, IrKind, PassRef, Session};
use core_source::Source;
use request::{Dump, DumpRequest, Report, Request, Step, TargetReport};

use crate::build;
use crate::front::{Code, Front, StageInput};
use crate::glossary::explain_spirv;
use crate::passes::last_pass;

/// Compiles the request's sources for each of its chips. Errors are in the report.
pub fn explore(request: &Request) -> Report {
    let front = Front::new(&request.sources, &request.options);
    let mut report = Report::default();
    if !front.is_refused() {
        report.dumps = request.dumps.iter().map(|dump| spirv_dumps(&front, dump)).collect();
        let targets = request
            .targets
            .iter()
            .map(|&target| explore_target(request, &front, target, &mut report.dumps));
        report.targets = targets.collect();
    }
    Report { targets: report.targets, dumps: report.dumps, ..front.into_report() }
}

/// The NIR of each stage as the front end leaves it, before linking and before any chip has a say.
#[doc(hidden)]
pub fn first_nir(sources: &[Source], options: &Options) -> Report {
    let front = Front::new(sources, options);
    let mut session = Session::new(Target::default(), options);
    let list = |input: &StageInput| {
        let mut shader = build::translate(input, &mut session)?;
        nir::pipeline::finish_front_end(&mut shader, &mut session)?;
        let after = PassRef { name: spirv::PASS.name.into(), run: 1 };
        Ok(Dump { parts: shader.parts(), after, listing: shader.listing(), executable: None })
    };
    let dumps = front.stages.iter().map(list).collect();
    let mut report = front.into_report();
    match dumps {
        Ok(dumps) => report.dumps.push(dumps),
        Err(error) => report.diagnostics.push(error),
    }
    report
}

fn spirv_dumps(front: &Front, request: &DumpRequest) -> Vec<Dump> {
    let wanted = front
        .stages
        .iter()
        .filter(|stage| request.kind == IrKind::Spirv && holds(request, &[stage.stage.into()]));
    wanted
        .filter_map(|stage| {
            let Code::Spirv { module, .. } = &stage.code else { return None };
            let after = PassRef { name: "front_end".into(), run: 1 };
            Some(Dump {
                parts: vec![stage.stage.into()],
                after,
                listing: explain_spirv(spirv::disassemble(module).ok()?),
                executable: None,
            })
        })
        .collect()
}

fn holds(request: &DumpRequest, parts: &[Part]) -> bool {
    request.stage.is_none_or(|stage| parts.contains(&stage.into()))
}

fn explore_target(
    request: &Request,
    front: &Front,
    target: Target,
    dumps: &mut [Vec<Dump>],
) -> TargetReport {
    let mut recorder = Recorder {
        request,
        target,
        dumps,
        runs: BTreeMap::new(),
        latest: BTreeMap::new(),
        timeline: Vec::new(),
    };
    let mut observer = |event: &Event| recorder.record(event);
    let mut session = Session::new(target, &request.options);
    if request.timeline || !request.dumps.is_empty() {
        session = session.observed_by(&mut observer);
    }
    if request.remarks {
        session.trace.collect_remarks();
    }
    let lowered = build::lower(front, &mut session);
    let result = lowered
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|lowered| build::generate(lowered, &mut session));
    let Session { trace, mut diagnostics, .. } = session;
    for shader in lowered.iter().flat_map(|lowered| &lowered.shaders) {
        recorder.capture(shader, &trace, true);
    }
    let executables = result.map_err(|error| diagnostics.push(error)).unwrap_or_default();
    let history = if request.history { trace.history() } else { Vec::new() };
    TargetReport { target, diagnostics, executables, timeline: recorder.timeline, history }
}

type Program = (IrKind, Vec<Part>);

struct Recorder<'a> {
    request: &'a Request,
    target: Target,
    dumps: &'a mut [Vec<Dump>],
    /// How often each pass has run on each program.
    runs: BTreeMap<(Program, &'static str), u32>,
    latest: BTreeMap<Program, PassRef>,
    timeline: Vec<Step>,
}

impl Recorder<'_> {
    fn record(&mut self, event: &Event) {
        let (kind, parts, name) = (event.ir.kind(), event.ir.parts(), event.pass.name);
        let run = self.runs.entry(((kind, parts.clone()), name)).or_default();
        *run += 1;
        let pass = PassRef { name: name.into(), run: *run };
        self.latest.insert((kind, parts.clone()), pass.clone());
        if self.request.timeline {
            let (changed, skipped, remarks) =
                (event.changed, event.skipped, event.trace.take_remarks());
            let unchanged = self
                .timeline
                .last()
                .filter(|last| !changed && last.kind == kind && last.parts == parts);
            let instructions = unchanged
                .map_or_else(|| event.ir.instruction_count() as u32, |last| last.instructions);
            self.timeline.push(Step { kind, parts, pass, changed, skipped, instructions, remarks });
        }
        self.capture(event.ir, event.trace, kind == IrKind::Isa || last_pass(kind) == Some(name));
    }

    /// Lists the program for each request that names its latest pass or, if it is final, that still lacks it.
    fn capture(&mut self, ir: &dyn Ir, trace: &Trace, is_final: bool) {
        let program = (ir.kind(), ir.parts());
        let Some(after) = self.latest.get(&program) else { return };
        let (kind, parts) = program;
        for (request, dumps) in self.request.dumps.iter().zip(self.dumps.iter_mut()) {
            if (request.target, request.kind) == (self.target, kind)
                && holds(request, &parts)
                && (is_final || request.after.as_ref() == Some(after))
                && dumps.iter().all(|dump| dump.parts != parts)
            {
                let mut listing = ir.listing();
                trace.annotate(&mut listing);
                // The back ends give their executables in the order in which they assemble them.
                let assembled = self.latest.keys().filter(|(kind, _)| *kind == IrKind::Isa).count();
                let executable = (kind == IrKind::Isa).then(|| assembled - 1);
                dumps.push(Dump {
                    parts: parts.clone(),
                    after: after.clone(),
                    listing,
                    executable,
                });
            }
        }
    }
}
