//! Compiles for one state with every validator on, and keeps the NIR as each pass leaves it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use core_pipeline::{Executable, Options, Part, Pipeline, PipelineState, Stage};
use core_session::{Event, IrKind, PassRef, Session};
use core_source::Diagnostic;
use nir::{Mode, Shader};
use sim::{Program, Result};
use sim_nir::Manner;

use crate::build::{self, Lowered};
use crate::run::subject::{Built, Subject};

/// One run of a pass on one program.
#[derive(Clone, Debug)]
pub struct Blame {
    pub kind: IrKind,
    pub pass: PassRef,
    pub stage: Option<Stage>,
}

/// All stages, after a pass has changed one of them.
pub struct Snapshot {
    pub blame: Blame,
    pub shaders: Vec<Rc<Shader>>,
}

pub struct History {
    pub state: PipelineState,
    /// The earliest NIR that can be compared with the later ones.
    first: Vec<Rc<Shader>>,
    pub snapshots: Vec<Snapshot>,
    pub last: Lowered,
    pub executables: Vec<Executable>,
    pub stand_in: Option<Built>,
    pub optional_back_end_passes: Vec<Blame>,
    /// The first complaint of a validator.
    pub objection: Option<(Blame, String)>,
    /// Why the compilation stopped early.
    pub refusal: Option<Diagnostic>,
}

/// What a pass made of one stage.
struct Change {
    blame: Blame,
    shader: Rc<Shader>,
    /// Other stages have yet to follow.
    is_partial: bool,
    /// It can't be compared with what came before, as after a pass that applies OpenGL's state.
    starts_afresh: bool,
}

#[derive(Default)]
struct Recorder {
    runs: BTreeMap<(IrKind, Vec<Part>, &'static str), u32>,
    changes: Vec<Change>,
    optional_back_end_passes: Vec<Blame>,
    objection: Option<(Blame, String)>,
}

impl Recorder {
    fn record(&mut self, event: &Event) {
        let (kind, parts, name) = (event.ir.kind(), event.ir.parts(), event.pass.name);
        let stage = parts
            .iter()
            .rev()
            .find_map(|part| if let Part::Stage(stage) = part { Some(*stage) } else { None });
        let run = self.runs.entry((kind, parts, name)).or_default();
        *run += 1;
        let blame = Blame { kind, pass: PassRef { name: name.to_owned(), run: *run }, stage };
        if let Some(objection) = event.objection {
            self.objection.get_or_insert_with(|| (blame.clone(), objection.to_owned()));
        }
        match (event.ir as &dyn Any).downcast_ref::<Shader>() {
            Some(shader) if event.changed && self.objection.is_none() => {
                let starts_afresh =
                    nir::pipeline::STATE_PASSES.iter().any(|pass| pass.name == name);
                self.changes.push(Change {
                    blame,
                    shader: Rc::new(shader.clone()),
                    is_partial: true,
                    starts_afresh,
                });
            }
            None if event.pass.optional
                && self.optional_back_end_passes.iter().all(|known| known.pass.name != name) =>
            {
                self.optional_back_end_passes.push(blame);
            }
            _ => {}
        }
        if let Some(last) =
            self.changes.last_mut().filter(|_| !event.partial && self.objection.is_none())
        {
            last.is_partial = false;
        }
    }

    /// Makes what came before linking fit to run, with the places that linking has given its variables.
    fn place_earlier(&mut self, linked: &[Shader]) {
        for shader in linked {
            let own =
                self.changes.iter_mut().filter(|change| change.shader.stage() == shader.stage());
            let mut own: Vec<_> = own.collect();
            let are_placed = own
                .iter_mut()
                .all(|change| place_variables(Rc::make_mut(&mut change.shader), shader));
            if let Some(last) = own.pop().filter(|_| !are_placed) {
                (last.shader, last.starts_afresh) = (Rc::new(shader.clone()), true);
            }
        }
    }

    /// The earliest form of each stage that can be compared with its last, and the pipeline after each later change.
    fn snapshots(&self) -> (Vec<Rc<Shader>>, Vec<Snapshot>) {
        let mut starts = BTreeMap::new();
        for (at, change) in self.changes.iter().enumerate() {
            if change.starts_afresh || !starts.contains_key(&change.shader.stage()) {
                starts.insert(change.shader.stage(), at);
            }
        }
        let mut current: BTreeMap<_, _> =
            starts.iter().map(|(&stage, &at)| (stage, &self.changes[at].shader)).collect();
        let listed = |current: &BTreeMap<Stage, &Rc<Shader>>| {
            current.values().copied().cloned().collect::<Vec<_>>()
        };
        let (first, mut snapshots) = (listed(&current), Vec::new());
        for (_, change) in self
            .changes
            .iter()
            .enumerate()
            .filter(|(at, change)| *at > starts[&change.shader.stage()])
        {
            current.insert(change.shader.stage(), &change.shader);
            snapshots.extend(
                (!change.is_partial)
                    .then(|| Snapshot { blame: change.blame.clone(), shaders: listed(&current) }),
            );
        }
        (first, snapshots)
    }
}

/// Tells whether every resource has a place. Samplers inside structures have none, since linking takes them out.
fn place_variables(early: &mut Shader, linked: &Shader) -> bool {
    let has_more =
        linked.variables.with_mode(Mode::Uniform).any(|(id, _)| early.variables.get(id).is_none());
    for (id, var) in early.variables.iter_mut() {
        match var.mode {
            Mode::ShaderIn | Mode::ShaderOut => {
                let mut namesakes = linked
                    .variables
                    .with_mode(var.mode)
                    .filter(|(_, placed)| placed.name == var.name);
                let placed = namesakes
                    .next()
                    .filter(|_| var.name.contains("gl_") && namesakes.next().is_none());
                var.location = placed.map_or(var.location, |(_, placed)| placed.location);
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConst => {
                *var = linked.variables.get(id).unwrap_or(var).clone();
            }
            _ => {}
        }
    }
    !has_more
}

impl History {
    pub fn record(subject: &Subject, state: &PipelineState) -> Result<Self> {
        let options = Options { validate: true, ..subject.options_for(state) };
        let recorder = RefCell::new(Recorder::default());
        let mut observer = |event: &Event| recorder.borrow_mut().record(event);
        let mut session = Session::new(subject.target, &options).observed_by(&mut observer);
        let (mut last, mut result) = match build::link(&subject.front, &mut session) {
            Ok(linked) => (linked, Ok(Vec::new())),
            Err(error) if recorder.borrow().objection.is_none() => return Err(error),
            Err(error) => {
                (Lowered { shaders: Vec::new(), pipeline: Pipeline::default() }, Err(error))
            }
        };
        recorder.borrow_mut().place_earlier(&last.shaders);
        let stand_in = subject.stand_in(&last.shaders)?;
        if result.is_ok() {
            result = build::optimise(&mut last, &mut session).and_then(|()| {
                if subject.interpret {
                    Ok(Vec::new())
                } else {
                    build::generate(&last, &mut session)
                }
            });
        }
        let (first, snapshots) = recorder.borrow().snapshots();
        let Recorder { optional_back_end_passes, objection, .. } = recorder.take();
        let (executables, refusal) = result
            .map_or_else(|error| (Vec::new(), Some(error)), |executables| (executables, None));
        let state = state.clone();
        Ok(Self {
            state,
            first,
            snapshots,
            last,
            executables,
            stand_in,
            optional_back_end_passes,
            objection,
            refusal,
        })
    }

    /// The stages after so many snapshots.
    pub fn shaders_after(&self, count: usize) -> &[Rc<Shader>] {
        count.checked_sub(1).map_or(&self.first, |last| &self.snapshots[last].shaders)
    }

    pub fn interpreted(
        &self,
        subject: &Subject,
        snapshots: usize,
        manner: Manner,
    ) -> Result<Program> {
        subject.interpreted(
            self.shaders_after(snapshots),
            &self.last.pipeline,
            self.stand_in.as_ref(),
            manner,
        )
    }
}
