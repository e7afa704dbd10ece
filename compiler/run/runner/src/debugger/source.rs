//! Runs the watched wave once more, as the source describes it: unoptimised, in the interpreter.
//!
//! Optimised code keeps no variables, and does the work of its lines in any order. This run has
//! both as they were written. It is recorded like the machine's: a step is a *visit* to a point, and
//! the registers are the words of the variables.

use std::cell::RefCell;
use std::rc::Rc;

use core_pipeline::executable::gcn::Arg;
use core_pipeline::{Hardware, Part, Stage};
use core_source::Diagnostic;
use nir::Shader;
use run_data::{Goal, Inputs, Painted, Watch, WaveTrace};
use rustc_hash::FxHashMap;
use sim::Result;
use sim_nir::{Inspection, Observer, Outline, Producers, Register, RunOptions};

use super::alignment::Alignment;
use super::compilation::Compilation;
use super::fates::Fate;
use super::machine::{MachineRun, aim, registers_at};
use super::points::{Origins, Points};
use super::tape::Tape;
use crate::subject::Subject;
use crate::workload::Workload;

/// A pipeline that is ready to run unoptimised, with one stage observed.
pub struct Unoptimised {
    pub subject: Rc<Subject>,
    pub shaders: Vec<Shader>,
    pub stage: Stage,
    pub painted: Option<Painted>,
    pub observer: Rc<RefCell<dyn Observer>>,
}

impl Unoptimised {
    fn inspection(&self) -> Inspection<'_> {
        Inspection {
            stage: self.stage,
            files: &self.subject.front.files,
            painted: self.painted.as_ref(),
            observer: Rc::clone(&self.observer),
        }
    }

    pub fn outline(&self) -> Result<Outline> {
        Outline::new(&Vec::from_iter(&self.shaders), &self.inspection())
    }

    pub fn workload(&self, inputs: &Inputs) -> Result<Workload<'_>> {
        let subject = &self.subject;
        let program = |state: &_| {
            let run_options = RunOptions {
                inspection: Some(&self.inspection()),
                fuses_interpolation: subject.target.family() == core_pipeline::Family::Gcn,
                ..RunOptions::default()
            };
            let built = subject.build(state)?;
            subject.interpreted(&self.shaders, &built.lowered.pipeline, None, run_options)
        };
        Workload::new(subject, inputs, Box::new(program))
    }
}

/// In the record, a word of private memory is two registers: its contents, and their producers.
pub fn registers_of(word: u32) -> [u32; 2] {
    [2 * word, 2 * word + 1]
}

#[derive(Debug, Default)]
struct Recorder {
    points: Points,
    watch: Option<Watch>,
    /// Where the machine's wave has the watched invocation.
    machine_lane: usize,
    goal: Goal,
    trace: Option<WaveTrace>,
}

impl Observer for Recorder {
    fn starts(&mut self, lanes: &[Option<Watch>]) -> bool {
        let is_watched = |&lane: &usize| lanes.get(lane) == Some(&self.watch);
        // Two primitives may cover the pixel within one wave.
        let Some(lane) = std::iter::once(self.machine_lane).chain(0..lanes.len()).find(is_watched)
        else {
            return false;
        };
        let mut trace = WaveTrace::new(lanes.len() as u8, lane as u8);
        trace.goal = self.goal.clone();
        self.trace = Some(trace);
        true
    }

    fn reaches(&mut self, site: u32, iterations: &[u32], exec: u64) {
        if let (Some(trace), Some(watch)) = (&mut self.trace, self.watch) {
            trace.step(Part::Stage(watch.stage()), self.points.of_visit(site, iterations), exec);
        }
    }

    fn writes(&mut self, word: u32, contents: &Register, producers: &Producers) {
        let Some(trace) = &mut self.trace else { return };
        let [of_contents, of_producers] = registers_of(word);
        trace.write_numbered(of_contents, &contents.values, contents.poison);
        trace.write_numbered(of_producers, producers, 0);
    }
}

pub struct SourceRun {
    pub tape: Tape,
    pub outline: Outline,
    pub alignment: Alignment,
    /// By operation.
    pub fates: FxHashMap<u32, Fate>,
    /// For each lane of the machine's wave, the lane of the same invocation here.
    pub lanes: Vec<Option<usize>>,
    /// What ended the run early.
    pub error: Option<Diagnostic>,
    recorder: Rc<RefCell<Recorder>>,
}

impl SourceRun {
    pub fn new(
        subject: &Rc<Subject>,
        inputs: &Inputs,
        watch: Watch,
        machine: &mut MachineRun,
    ) -> Result<Self> {
        let stage = watch.stage();
        if stage == Stage::TessEval {
            return Err(Diagnostic::warning("evaluation shaders step only by instruction"));
        }
        let mut compilation = Compilation::new(subject, &machine.state, stage)?;
        let vertices = vertex_indices(&compilation, stage, &mut machine.tape);
        let machine_lane = usize::from(machine.tape.lane());
        let watch = match &vertices {
            Some(indices) => Watch::Vertex { stage, index: indices[machine_lane] },
            None => watch,
        };

        let recorder = Rc::new(RefCell::new(Recorder { machine_lane, ..Recorder::default() }));
        let unoptimised = Unoptimised {
            subject: Rc::clone(subject),
            shaders: std::mem::take(&mut compilation.shaders),
            stage,
            painted: None,
            observer: recorder.clone(),
        };
        let outline = unoptimised.outline()?;
        if outline.sites.is_empty() {
            return Err(Diagnostic::warning(
                "the shader does not say which lines its code is from",
            ));
        }
        let origins = Origins::new(&outline, &compilation.lineage);
        let (points, links) = Points::new(&outline, &origins, &compilation.code);
        recorder.borrow_mut().points = points;
        let with_operation = |&id| Some((origins.of(id)?.0, id));
        let inlined = compilation.inlined.iter().filter_map(with_operation);
        let fates = compilation.sightings.fates(&compilation.lineage, inlined);

        let inputs = inputs.clone();
        let budget = machine.source_budget;
        let shared = Rc::clone(&recorder);
        let record = move |goal: Goal| {
            let mut workload = unoptimised.workload(&inputs)?;
            aim(&mut workload, &unoptimised.subject, &inputs, watch);
            workload.context().budget = budget;
            shared.borrow_mut().watch = workload.context().watch;
            shared.borrow_mut().goal = goal;
            let error = workload.finish().err();
            let trace = shared.borrow_mut().trace.take();
            match trace {
                Some(trace) => Ok((trace, error)),
                None => Err(error.unwrap_or(Diagnostic::warning("the source runs no such wave"))),
            }
        };
        let (trace, error) = record(Goal::default())?;
        let lanes = matching_lanes(&trace, machine.tape.at(0), watch, vertices);
        let tape = Tape::new(trace, Box::new(move |goal| record(goal).ok().map(|(it, _)| it)));
        let links = links.into_iter().map(|(code, point)| (code, (Part::Stage(stage), point)));
        let alignment = Alignment::new(links, &machine.tape, &tape);
        Ok(Self { tape, outline, alignment, fates, lanes, error, recorder })
    }

    /// The index of a point's site.
    fn site_of(&self, point: u32) -> usize {
        self.recorder.borrow().points.sites[point as usize] as usize
    }

    /// The index of the site that is about to run after so many visits.
    pub fn site_at(&mut self, visits: u32) -> Option<usize> {
        let ((_, point), _) = self.tape.step(visits)?;
        Some(self.site_of(point))
    }

    /// The nearest visit after or before `from` to a site that `wanted` has as true.
    pub fn nearest(
        &mut self,
        from: u32,
        direction: run_data::Direction,
        wanted: &[bool],
    ) -> Option<u32> {
        // A replay borrows the recorder, and meets no point that the first run did not.
        let sites = self.recorder.borrow().points.sites.clone();
        self.tape.nearest(from, direction, |(_, point)| wanted[sites[point as usize] as usize])
    }
}

/// GCN and RDNA may launch vertices out of order, and more than once. So this reads from a vertex
/// wave which vertex of the draw each lane has.
fn vertex_indices(compilation: &Compilation, stage: Stage, machine: &mut Tape) -> Option<Vec<u32>> {
    let mut executables = compilation.executables.iter().filter(|_| stage == Stage::Vertex);
    let executable = executables.find(|it| it.parts.contains(&Part::Stage(stage)))?;
    let Hardware::Gcn(config) = &executable.hardware else { return None };
    let name = format!("v{}", config.find(Arg::VertexId)?.register);
    let register = registers_at(machine, 0).into_iter().find(|register| register.name == name)?;
    let run_data::Write { values, poison, .. } = register.contents;
    let index = |(lane, index)| if poison >> lane & 1 == 0 { index } else { u32::MAX };
    Some(values.into_iter().enumerate().map(index).collect())
}

/// Gives [`SourceRun::lanes`].
fn matching_lanes(
    source: &WaveTrace,
    machine: &WaveTrace,
    watch: Watch,
    vertices: Option<Vec<u32>>,
) -> Vec<Option<usize>> {
    // Both runs fill a wave in the same order, but they need not start it at the same invocation.
    let from_watched = |lane: usize| match (watch, &vertices) {
        (Watch::Vertex { index, .. }, Some(indices)) => i64::from(indices[lane]) - i64::from(index),
        _ => lane as i64 - i64::from(machine.lane),
    };
    let matching = |lane| usize::try_from(i64::from(source.lane) + from_watched(lane)).ok();
    let is_launched = |&lane: &usize| lane < usize::from(source.wave_size);
    (0..usize::from(machine.wave_size)).map(|lane| matching(lane).filter(is_launched)).collect()
}
