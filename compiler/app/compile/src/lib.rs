//! The way from sources to machine code, for one chip.
//!
//! [`compile`] is the whole way. The tools that stop part of the way, or look on, take its steps
//! themselves:
//!
//! ```text
//! sources --Front::new--> SPIR-V --link--> NIR --optimise--> NIR --generate--> machine code
//! ```
//!
//! The user may have edited a [`copy`] of any program on that way, which then takes its place.

#[cfg(feature = "workbench")]
mod assembly;
pub mod budget;
pub mod changes;
pub mod copy;

use core_pipeline::{Executable, Family, Options, Part, Pipeline, Target};
use core_session::{Ir, IrKind, Session};
use core_source::{Diagnostic, Severity, Source};
use inputs::Front;
use nir::Shader;

/// Compiles the stages of one pipeline for one chip.
///
/// Warnings come only with a refusal. `explore` always gives them, and `Report::locate` the places
/// that they name, which may be in source text that a SPIR-V module embeds.
pub fn compile(
    sources: &[Source],
    target: Target,
    options: &Options,
) -> Result<Vec<Executable>, Vec<Diagnostic>> {
    let front = Front::new(sources, options);
    if front.is_refused() {
        return Err(front.diagnostics);
    }
    let mut session = Session::new(target, options);
    match compile_front(&front, &mut session) {
        (_, Ok(code)) => Ok(code.executables),
        (_, Err(error)) => {
            // An assembler reports several errors at once.
            session.diagnostics.retain(|earlier| earlier.severity == Severity::Error);
            session.diagnostics.push(error);
            Err(session.diagnostics)
        }
    }
}

/// All that follows the front ends. It also gives the last NIR, if it got that far.
pub fn compile_front(
    front: &Front,
    session: &mut Session,
) -> (Vec<Shader>, Result<MachineCode, Diagnostic>) {
    #[cfg(feature = "workbench")]
    if let Some(file) = front.assembly() {
        return (Vec::new(), assembly::assemble(front, file, session));
    }
    match lower(front, session) {
        Ok(lowered) => {
            let code = generate(&lowered, session);
            (lowered.shaders, code)
        }
        Err(error) => (Vec::new(), Err(error)),
    }
}

/// The stages of a pipeline in NIR, in pipeline order, and the layout and state that they share.
#[derive(Default)]
pub struct Linked {
    pub shaders: Vec<Shader>,
    pub pipeline: Pipeline,
}

/// Does all that comes before a back end: [`link`], then [`optimise`].
pub fn lower(front: &Front, session: &mut Session) -> Result<Linked, Diagnostic> {
    let mut linked = link(front, session)?;
    optimise(&mut linked, session)?;
    Ok(linked)
}

/// Translates every stage to NIR, and gives their resources and varyings places.
pub fn link(front: &Front, session: &mut Session) -> Result<Linked, Diagnostic> {
    if front.assembly().is_some() {
        let message = "plain assembly does not say how it is launched, so it cannot be run";
        let help = "edit a copy of a shader's ISA instead, which keeps its pipeline";
        return Err(Diagnostic::chip_limit(message).with_help(help));
    }
    #[cfg(feature = "workbench")]
    copy::install(front, session)?;
    link_original(front, session)
}

fn link_original(front: &Front, session: &mut Session) -> Result<Linked, Diagnostic> {
    let mut shaders = Vec::new();
    for stage in &front.stages {
        let mut shader = stage.to_nir(session)?;
        nir::pipeline::finish_front_end(&mut shader, session)?;
        shaders.push(shader);
    }
    let pipeline = nir::pipeline::assign_layout(&mut shaders, front.api, session)?;
    Ok(Linked { shaders, pipeline })
}

/// Runs the NIR passes. The back end says which operations they are to lower for it.
pub fn optimise(linked: &mut Linked, session: &mut Session) -> Result<(), Diagnostic> {
    changes::check_order(&session.options.order).map_err(Diagnostic::error)?;
    check_mesh_shading(&linked.shaders, session.target)?;
    let options = match session.target.family() {
        Family::Gcn => aco_isel::nir_options(session.target),
        Family::R600 => r600::nir_options(session.target),
    };
    nir::pipeline::run(&mut linked.shaders, &linked.pipeline, &options, session)?;
    session.check_replacements(IrKind::Nir)
}

/// Refuses a task or mesh shader on a chip without them, at the call that only such a shader has.
fn check_mesh_shading(shaders: &[Shader], target: Target) -> Result<(), Diagnostic> {
    use nir::Intrinsic::{LaunchMeshWorkgroups, SetVertexAndPrimitiveCount};

    let found = shaders.iter().find(|shader| shader.stage().is_mesh_shading());
    let Some(shader) = found.filter(|_| !target.has_mesh_shaders()) else { return Ok(()) };
    let mut span = None;
    for function in &shader.functions {
        function.for_each_instr(|_, instr| {
            if let Some((LaunchMeshWorkgroups | SetVertexAndPrimitiveCount, _)) = instr.intrinsic()
            {
                span = span.or(shader.trace.span(instr.id));
            }
        });
    }
    let message = format!("{target} has no {} shaders: they came with RDNA 2", shader.stage());
    Err(Diagnostic::chip_limit(message).at(span))
}

/// What a back end makes of a pipeline.
#[derive(Default)]
pub struct MachineCode {
    pub executables: Vec<Executable>,
    /// For each executable, enough of its program's parts to tell that from the other programs.
    programs: Vec<Vec<Part>>,
}

impl MachineCode {
    /// The index of the executable that was made of the program with these [`Ir::parts`].
    pub fn executable_of(&self, parts: &[Part]) -> Option<usize> {
        self.programs.iter().position(|program| parts.starts_with(program))
    }
}

/// Runs the chip's back end on optimised NIR.
pub fn generate(lowered: &Linked, session: &mut Session) -> Result<MachineCode, Diagnostic> {
    run_back_end(lowered, session).map_err(|error| budget::explain(error, lowered, session))
}

fn run_back_end(lowered: &Linked, session: &mut Session) -> Result<MachineCode, Diagnostic> {
    let code = run_family(lowered, session)?;
    for executable in &code.executables {
        budget::check(executable, session.options.budget)?;
    }
    Ok(code)
}

fn run_family(lowered: &Linked, session: &mut Session) -> Result<MachineCode, Diagnostic> {
    let Linked { shaders, pipeline } = lowered;
    let mut code = MachineCode::default();
    match session.target.family() {
        Family::Gcn => {
            for program in aco_isel::select(shaders, pipeline, session)? {
                // Two stages may have epilogs, and only its program says which one each serves.
                code.programs.push(Ir::parts(&program));
                let compiled = aco::compile(program, session);
                code.executables.push(compiled.map_err(|error| blame_copy(error, session))?);
            }
        }
        Family::R600 => {
            code.executables = r600::compile(shaders, pipeline, session)?;
            code.programs = code.executables.iter().map(|it| it.parts.clone()).collect();
        }
    }
    session.check_replacements(IrKind::Isa)?;
    Ok(code)
}

/// What a pass objects to in a program that the user wrote is no fault of the compiler's.
fn blame_copy(error: Diagnostic, session: &Session) -> Diagnostic {
    if error.severity == Severity::Invalid && !session.replaced.is_empty() {
        return Diagnostic { severity: Severity::Error, ..error };
    }
    error
}
