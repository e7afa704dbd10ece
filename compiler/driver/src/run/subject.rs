//! The pipeline that is being run: compiles it for a draw's state, and gives it an engine.

use std::borrow::Borrow;
use std::fmt::Write;

use core_pipeline::{
    Api, Executable, Family, Options, Pipeline, PipelineState, Slot, Stage, Target,
};
use core_session::Session;
use core_source::{Diagnostic, Source};
use nir::Shader;
use run_data::RunRequest;
use sim::{Engine, Program, Result};
use sim_nir::{Interpreter, Manner};

use super::fixed_function;
use crate::build::{self, Lowered};
use crate::front::Front;

pub struct Subject {
    pub front: Front,
    pub options: Options,
    pub target: Target,
    pub interpret: bool,
}

/// A pipeline's last NIR and, unless it is to be interpreted, its machine code.
pub struct Built {
    pub lowered: Lowered,
    pub executables: Vec<Executable>,
}

impl Subject {
    pub fn unchecked(request: &RunRequest) -> Self {
        let front = Front::new(&request.sources, &request.options);
        let completed = fixed_function::completed(&front, &request.sources);
        // Shaders that the fixed stages cannot link with, such as those of GLSL ES, run as they are.
        let completed = completed
            .map(|sources| Front::new(&sources, &request.options))
            .filter(|it| !it.is_refused());
        let front = completed.unwrap_or(front);
        Self {
            front,
            options: request.options.clone(),
            target: request.target,
            interpret: request.interpret,
        }
    }

    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Self::unchecked(request);
        subject.refusal().map_or(Ok(subject), Err)
    }

    pub fn refusal(&self) -> Option<Diagnostic> {
        self.front.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).cloned()
    }

    pub fn is_compute(&self) -> bool {
        self.front.stages.iter().any(|input| input.stage == Stage::Compute)
    }

    /// A test says what it expects of such a pipeline, but a made-up scene can only show its primitives.
    pub fn lacks_fragment_shader(&self) -> bool {
        let mut stages = self.front.stages.iter().map(|input| input.stage);
        self.front.test.is_none()
            && !stages.any(|stage| matches!(stage, Stage::Fragment | Stage::Compute))
    }

    pub fn is_toy(&self) -> bool {
        self.front.files.iter().any(|file| glsl::is_shadertoy(&file.text))
    }

    /// Only a fragment shader gets a stand-in for the vertex shader that it lacks.
    pub fn check_first_stage(&self) -> Result<()> {
        match self.front.stages.first().map(|input| input.stage) {
            Some(stage @ (Stage::TessControl | Stage::TessEval | Stage::Geometry)) => {
                Err(Diagnostic::error(format!(
                    "a {} shader needs a vertex shader to run",
                    stage.long_name()
                )))
            }
            _ => Ok(()),
        }
    }

    /// The message, after its line if it has one.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        let place = diagnostic.span.filter(|span| span.end > 0).and_then(|span| {
            let position = self.front.files.get(span.file.index())?.position(span.start);
            Some(format!("line {}, column {}: ", position.line, position.column))
        });
        place.unwrap_or_default() + &diagnostic.message
    }

    pub fn options_for(&self, state: &PipelineState) -> Options {
        Options { state: state.clone(), ..self.options.clone() }
    }

    pub fn build(&self, state: &PipelineState) -> Result<Built> {
        let options = self.options_for(state);
        let mut session = Session::new(self.target, &options);
        let lowered = build::lower(&self.front, &mut session)?;
        let executables =
            if self.interpret { Vec::new() } else { build::generate(&lowered, &mut session)? };
        Ok(Built { lowered, executables })
    }

    /// Compiles for `state`, for the engine that the request names.
    pub fn program(&self, state: &PipelineState) -> Result<Program> {
        let Built { lowered, executables } = self.build(state)?;
        let stand_in = self.stand_in(&lowered.shaders)?;
        if self.interpret {
            self.interpreted(
                &lowered.shaders,
                &lowered.pipeline,
                stand_in.as_ref(),
                Manner::default(),
            )
        } else {
            self.emulated(&lowered, &executables, stand_in.as_ref())
        }
    }

    pub fn interpreted(
        &self,
        shaders: &[impl Borrow<Shader>],
        pipeline: &Pipeline,
        stand_in: Option<&Built>,
        manner: Manner,
    ) -> Result<Program> {
        let first = stand_in.into_iter().flat_map(|built| &built.lowered.shaders);
        let shaders: Vec<&Shader> = first.chain(shaders.iter().map(Borrow::borrow)).collect();
        let interpreter = Interpreter::in_manner(
            &shaders,
            pipeline,
            self.options.wave_size(self.target),
            manner,
        )?;
        Ok(program(shaders, pipeline, Box::new(interpreter)))
    }

    pub fn emulated(
        &self,
        lowered: &Lowered,
        executables: &[Executable],
        stand_in: Option<&Built>,
    ) -> Result<Program> {
        let executables =
            [stand_in.map_or(&[][..], |built| &built.executables), executables].concat();
        let engine: Box<dyn Engine> = match self.target.family() {
            Family::Gcn => Box::new(sim_gcn::Emulator::new(&executables, &lowered.pipeline)?),
            Family::R600 => Box::new(sim_r600::Emulator::new(&executables, &lowered.pipeline)?),
        };
        Ok(program(&lowered.shaders, &lowered.pipeline, engine))
    }

    /// A vertex shader for a fragment shader that comes alone. It is compiled apart, so that the fragment shader's
    /// code is the same that the user sees, and without the user's faults.
    pub fn stand_in(&self, shaders: &[Shader]) -> Result<Option<Built>> {
        let [fragment] = shaders else { return Ok(None) };
        if fragment.stage() != Stage::Fragment {
            return Ok(None);
        }
        let sources = vec![Source::text("stand-in.vert", stand_in_text(fragment))];
        let options = Options {
            api: Some(Api::OpenGl),
            wave: self.options.wave,
            ngg: self.options.ngg,
            ..Options::default()
        };
        let request = RunRequest {
            sources,
            options,
            target: self.target,
            interpret: self.interpret,
            ..RunRequest::default()
        };
        Self::new(&request)?.build(&PipelineState::default()).map(Some)
    }
}

fn program<'a>(
    shaders: impl IntoIterator<Item = &'a Shader>,
    pipeline: &Pipeline,
    engine: Box<dyn Engine>,
) -> Program {
    let fragment = shaders
        .into_iter()
        .find(|shader| shader.stage() == Stage::Fragment)
        .map(sim_nir::fragment_traits);
    Program { pipeline: pipeline.clone(), fragment, engine }
}

/// One triangle over the whole picture. Inputs run from 0 to 1 across it, and flat ones are zero.
fn stand_in_text(fragment: &Shader) -> String {
    let (mut declarations, mut body) = (String::new(), String::new());
    for (slot, is_flat) in sim_nir::fragment_inputs(fragment) {
        let name = match slot {
            Slot::Var(location) => {
                let _ =
                    writeln!(declarations, "layout(location = {location}) out vec4 v{location};");
                format!("v{location}")
            }
            Slot::Color(index) => {
                ["gl_FrontColor", "gl_FrontSecondaryColor"][usize::from(index & 1)].to_owned()
            }
            Slot::TexCoord(index) => format!("gl_TexCoord[{index}]"),
            _ => continue,
        };
        let _ = writeln!(
            body,
            "{name} = {};",
            if is_flat { "vec4(0.0)" } else { "vec4(at, 0.5, 1.0)" }
        );
    }
    format!(
        "#version 450 compatibility\n{declarations}void main() {{\n\
         vec2 at = vec2((gl_VertexID << 1) & 2, gl_VertexID & 2);\n\
         gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);\n{body}}}\n"
    )
}
