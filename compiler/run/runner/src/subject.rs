//! The pipeline that is being run: compiles it for a draw's state, and gives it an engine.
//!
//! OpenGL's state, such as its clip planes, is compiled into the shaders. So the front ends run
//! once, and the rest of the compiler once for each state.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use compile::Linked;
use core_pipeline::{Executable, Family, Options, Pipeline, PipelineState, Stage, Target};
use core_session::{IrKind, Session};
use core_source::{Diagnostic, Position};
use inputs::Front;
use nir::Shader;
use run_data::RunRequest;
use sim::{Engine, Program, Result, on_all_cores};
use sim_nir::{Interpreter, RunOptions};

use crate::feedback::Feedback;
use crate::{fixed_function, stand_in};

/// A test may go through any number of states, so only the latest compilations are kept.
const MAX_KEPT_BUILDS: usize = 4;

pub struct Subject {
    pub front: Front,
    pub options: Options,
    pub target: Target,
    /// It runs in the NIR interpreter, and needs no machine code.
    pub interpret: bool,
    /// The other passes of a Shadertoy project.
    pub(crate) feedback: Option<RefCell<Feedback>>,
    /// The oldest first.
    builds: RefCell<VecDeque<(PipelineState, Rc<Built>)>>,
}

/// A pipeline's last NIR and, unless it is to be interpreted, its machine code.
pub struct Built {
    pub lowered: Linked,
    pub executables: Vec<Executable>,
}

/// Only a fragment shader gets a stand-in for the vertex shader that it lacks.
pub fn check_first_stage(front: &Front) -> Result<()> {
    match front.stages.first().map(|input| input.stage) {
        Some(stage @ (Stage::TessControl | Stage::TessEval | Stage::Geometry)) => {
            let message = format!("a {} shader needs a vertex shader to run", stage.long_name());
            Err(Diagnostic::error(message))
        }
        Some(Stage::Task) if !front.has_stage(Stage::Mesh) => {
            Err(Diagnostic::error("a task shader needs a mesh shader to run"))
        }
        _ => Ok(()),
    }
}

impl Subject {
    /// Fails with the front ends' first error.
    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Self::unchecked(request);
        match subject.front.first_error() {
            Some(error) => Err(error.clone()),
            None => Ok(subject),
        }
    }

    pub(crate) fn unchecked(request: &RunRequest) -> Self {
        let mut front = Front::new(&request.sources, &request.options);
        if let Some(sources) = fixed_function::completed(&front, &request.sources) {
            let completed = Front::new(&sources, &request.options);
            // Shaders that the fixed stages cannot link with, as in GLSL ES, run as they are.
            if !completed.is_refused() {
                front = completed;
            }
        }
        let feedback = front.project.as_ref().map(|project| Feedback::new(request, project).into());
        Self {
            front,
            feedback,
            options: request.options.clone(),
            target: request.target,
            interpret: request.interpret,
            builds: RefCell::default(),
        }
    }

    pub fn is_compute(&self) -> bool {
        self.front.has_stage(Stage::Compute)
    }

    pub(crate) fn position_of(&self, diagnostic: &Diagnostic) -> Option<Position> {
        let span = diagnostic.span.filter(|span| !span.is_whole_file())?;
        Some(self.front.files.get(span.file.index())?.position(span.start))
    }

    /// The message, after its line if it has one.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        match self.position_of(diagnostic) {
            Some(Position { line, column }) => {
                format!("line {line}, column {column}: {diagnostic}")
            }
            None => diagnostic.to_string(),
        }
    }

    pub fn options_for(&self, state: &PipelineState) -> Options {
        Options { state: state.clone(), ..self.options.clone() }
    }

    /// Compiles for `state`, unless that was done lately.
    pub fn build(&self, state: &PipelineState) -> Result<Rc<Built>> {
        if let Some((_, built)) = self.builds.borrow().iter().find(|(known, _)| known == state) {
            return Ok(Rc::clone(built));
        }
        let options = self.options_for(state);
        let mut session = Session::new(self.target, &options);
        let mut lowered = compile::link(&self.front, &mut session)?;
        let executables = self.compile_linked(&mut lowered, &mut session)?;
        Ok(self.keep(state, Built { lowered, executables }))
    }

    /// All that follows linking, for a caller that wants a look at the linked stages first.
    pub fn compile_linked(
        &self,
        linked: &mut Linked,
        session: &mut Session,
    ) -> Result<Vec<Executable>> {
        compile::copy::check_state(&self.front, self.target, &self.options, session.options)?;
        compile::optimise(linked, session)?;
        if self.interpret {
            if let Some(copy) = self.front.copies.iter().find(|it| it.header.kind > IrKind::Nir) {
                let message = "the interpreter runs NIR, so only the emulator can run this copy";
                return Err(Diagnostic::chip_limit(message).at(copy.span));
            }
            return Ok(Vec::new());
        }
        Ok(compile::generate(linked, session)?.executables)
    }

    /// Makes this what [`build`](Self::build) gives for `state`.
    pub fn keep(&self, state: &PipelineState, built: Built) -> Rc<Built> {
        let built = Rc::new(built);
        let mut builds = self.builds.borrow_mut();
        if builds.len() == MAX_KEPT_BUILDS {
            builds.pop_front();
        }
        builds.push_back((state.clone(), Rc::clone(&built)));
        built
    }

    /// The pipeline for `state`, on the engine that the request names.
    pub fn program(&self, state: &PipelineState) -> Result<Program> {
        let Built { lowered, executables } = &*self.build(state)?;
        let stand_in = self.stand_in(&lowered.shaders)?;
        let stand_in = stand_in.as_deref();
        if self.interpret {
            self.interpreted(&lowered.shaders, &lowered.pipeline, stand_in, RunOptions::default())
        } else {
            self.emulated(lowered, executables, stand_in)
        }
    }

    pub fn interpreted(
        &self,
        shaders: &[impl Borrow<Shader>],
        pipeline: &Pipeline,
        stand_in: Option<&Built>,
        run_options: RunOptions,
    ) -> Result<Program> {
        let mut all: Vec<&Shader> = Vec::new();
        if let Some(stand_in) = stand_in {
            all.extend(&stand_in.lowered.shaders);
        }
        all.extend(shaders.iter().map(Borrow::borrow));
        let wave_size = self.options.wave_size(self.target);
        let interpreter = Interpreter::with_options(&all, pipeline, wave_size, run_options)?;
        Ok(program(all, pipeline, Box::new(interpreter)))
    }

    pub fn emulated(
        &self,
        lowered: &Linked,
        executables: &[Executable],
        stand_in: Option<&Built>,
    ) -> Result<Program> {
        let mut all = stand_in.map_or(Vec::new(), |built| built.executables.clone());
        all.extend_from_slice(executables);
        let engine = match self.target.family() {
            Family::Gcn => on_all_cores(sim_gcn::Emulator::new(&all, &lowered.pipeline)?),
            Family::R600 => on_all_cores(sim_r600::Emulator::new(&all, &lowered.pipeline)?),
        };
        Ok(program(&lowered.shaders, &lowered.pipeline, engine))
    }

    /// A vertex shader, if `shaders` are a fragment shader alone.
    pub fn stand_in(&self, shaders: &[Shader]) -> Result<Option<Rc<Built>>> {
        match shaders {
            [only] if only.stage() == Stage::Fragment => stand_in::build(self, only).map(Some),
            _ => Ok(None),
        }
    }
}

fn program<'a>(
    shaders: impl IntoIterator<Item = &'a Shader>,
    pipeline: &Pipeline,
    engine: Box<dyn Engine>,
) -> Program {
    let fragment = shaders.into_iter().find(|shader| shader.stage() == Stage::Fragment);
    Program { pipeline: pipeline.clone(), fragment: fragment.map(sim_nir::fragment_traits), engine }
}
