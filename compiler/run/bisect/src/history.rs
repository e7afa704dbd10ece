//! Compiles for one state with every validator on, and keeps the NIR as each pass leaves it.
//!
//! A pass changes one stage, but only a whole pipeline can be run. So the changes are gathered
//! first, and then replayed into snapshots of all stages.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use compile::Linked;
use core_pipeline::{Executable, Options, Part, PipelineState, Stage};
use core_session::{Event, IrKind, PassRef, PassRole, Session};
use core_source::Diagnostic;
use nir::Shader;
use run_data::{Finding, Symptom};
use runner::{Built, Subject, place_variables};
use sim::{Program, Result};
use sim_nir::RunOptions;

/// One run of a pass on one program.
#[derive(Clone, Debug)]
pub struct Blame {
    pub kind: IrKind,
    pub pass: PassRef,
    pub stage: Option<Stage>,
}

impl Blame {
    fn of(event: &Event) -> Self {
        // A program that holds two stages goes by the later one.
        let stage = event.ir.parts().into_iter().rev().find_map(|part| match part {
            Part::Stage(stage) => Some(stage),
            _ => None,
        });
        Self { kind: event.ir.kind(), pass: event.pass_ref(), stage }
    }

    pub fn finding(&self, symptom: Symptom, message: String) -> Box<Finding> {
        Box::new(Finding {
            kind: self.kind,
            pass: self.pass.clone(),
            stage: self.stage,
            symptom,
            message,
            differences: Vec::new(),
            expected: None,
            found: None,
        })
    }
}

/// All stages, after a pass has changed one of them.
pub struct Snapshot {
    pub blame: Blame,
    shaders: Vec<Rc<Shader>>,
}

pub struct History {
    pub state: PipelineState,
    /// The earliest NIR that can be compared with the later ones.
    first: Vec<Rc<Shader>>,
    pub snapshots: Vec<Snapshot>,
    last: Linked,
    executables: Vec<Executable>,
    pub stand_in: Option<Rc<Built>>,
    /// The first run of each.
    pub optional_back_end_passes: Vec<Blame>,
    /// `None` if no machine code was made.
    pub assembler: Option<Blame>,
    /// The first complaint of a validator.
    pub objection: Option<Box<Finding>>,
    /// Why the compilation stopped early.
    pub refusal: Option<Diagnostic>,
}

impl History {
    pub fn record(subject: &Subject, state: &PipelineState) -> Result<Self> {
        let options = Options { validate: true, ..subject.options_for(state) };
        let recorder = RefCell::new(Recorder::default());
        let mut observer = |event: &Event| recorder.borrow_mut().record(event);
        let mut session = Session::new(subject.target, &options).observed_by(&mut observer);

        let mut last = Linked::default();
        let mut stand_in = None;
        let compiled = match compile::link(&subject.front, &mut session) {
            Ok(linked) => {
                last = linked;
                recorder.borrow_mut().place_earlier(&last.shaders);
                stand_in = subject.stand_in(&last.shaders)?;
                subject.compile_linked(&mut last, &mut session)
            }
            // The input is at fault, and no pass.
            Err(error) if recorder.borrow().objection.is_none() => return Err(error),
            Err(error) => Err(error),
        };
        let refusal = compiled.as_ref().err().cloned();

        let recorder = recorder.take();
        let (first, snapshots) = recorder.snapshots();
        Ok(Self {
            state: state.clone(),
            first,
            snapshots,
            last,
            executables: compiled.unwrap_or_default(),
            stand_in,
            optional_back_end_passes: recorder.optional_back_end_passes,
            assembler: recorder.assembler,
            objection: recorder.objection,
            refusal,
        })
    }

    /// The stages after so many snapshots.
    pub fn shaders_after(&self, snapshots: usize) -> &[Rc<Shader>] {
        if snapshots == 0 { &self.first } else { &self.snapshots[snapshots - 1].shaders }
    }

    pub fn interpreted(
        &self,
        subject: &Subject,
        snapshots: usize,
        run_options: RunOptions,
    ) -> Result<Program> {
        let shaders = self.shaders_after(snapshots);
        subject.interpreted(shaders, &self.last.pipeline, self.stand_in.as_deref(), run_options)
    }

    pub fn emulated(&self, subject: &Subject) -> Result<Program> {
        subject.emulated(&self.last, &self.executables, self.stand_in.as_deref())
    }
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
    changes: Vec<Change>,
    optional_back_end_passes: Vec<Blame>,
    assembler: Option<Blame>,
    objection: Option<Box<Finding>>,
}

impl Recorder {
    fn record(&mut self, event: &Event) {
        let blame = Blame::of(event);
        if let Some(objection) = event.objection
            && self.objection.is_none()
        {
            self.objection = Some(blame.finding(Symptom::Invalid, objection.to_owned()));
        }
        match (event.ir as &dyn Any).downcast_ref::<Shader>() {
            // Invalid NIR can't be run.
            Some(_) if self.objection.is_some() => {}
            Some(shader) => self.record_nir(event, shader, blame),
            None => self.record_back_end(event, blame),
        }
    }

    fn record_nir(&mut self, event: &Event, shader: &Shader, blame: Blame) {
        if event.changed {
            let mut state_passes = nir::pipeline::STATE_PASSES.iter();
            self.changes.push(Change {
                blame,
                shader: Rc::new(shader.clone()),
                is_partial: true,
                starts_afresh: state_passes.any(|pass| pass.name == event.pass.name),
            });
        }
        // The last stage that a pass reports need not be one that it changed.
        if !event.partial
            && let Some(last) = self.changes.last_mut()
        {
            last.is_partial = false;
        }
    }

    fn record_back_end(&mut self, event: &Event, blame: Blame) {
        let mut known = self.optional_back_end_passes.iter();
        if event.pass.role == Some(PassRole::Assembler) {
            // The programs only run together, so no one stage can be blamed.
            self.assembler.get_or_insert(Blame { stage: None, ..blame });
        } else if event.pass.optional && known.all(|known| known.pass.name != blame.pass.name) {
            self.optional_back_end_passes.push(blame);
        }
    }

    /// Makes what came before linking fit to run, with the places that linking has given its
    /// variables. Where that is not possible, the stage's history starts at its linked form.
    fn place_earlier(&mut self, linked: &[Shader]) {
        for shader in linked {
            let is_own = |change: &&mut Change| change.shader.stage() == shader.stage();
            let mut are_placed = true;
            for change in self.changes.iter_mut().filter(is_own) {
                are_placed &= place_variables(Rc::make_mut(&mut change.shader), shader);
            }
            if !are_placed && let Some(last) = self.changes.iter_mut().rfind(is_own) {
                last.shader = Rc::new(shader.clone());
                last.starts_afresh = true;
            }
        }
    }

    /// The earliest form of each stage that can be compared with its last, and the pipeline after
    /// each later change.
    fn snapshots(&self) -> (Vec<Rc<Shader>>, Vec<Snapshot>) {
        let mut starts = BTreeMap::new();
        let mut current = BTreeMap::new();
        for (index, change) in self.changes.iter().enumerate() {
            let stage = change.shader.stage();
            if change.starts_afresh || !starts.contains_key(&stage) {
                starts.insert(stage, index);
                current.insert(stage, Rc::clone(&change.shader));
            }
        }
        let first = current.values().cloned().collect();

        let mut snapshots = Vec::new();
        for (index, change) in self.changes.iter().enumerate() {
            let stage = change.shader.stage();
            if index <= starts[&stage] {
                continue;
            }
            current.insert(stage, Rc::clone(&change.shader));
            if !change.is_partial {
                let shaders = current.values().cloned().collect();
                snapshots.push(Snapshot { blame: change.blame.clone(), shaders });
            }
        }
        (first, snapshots)
    }
}
