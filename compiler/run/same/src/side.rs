//! One of the two pipelines, compiled and ready to run.
//!
//! What is interpreted is its first NIR, which no optimisation has touched, so that it stands for
//! what the source means.

use std::collections::BTreeMap;

use compile::Linked;
use core_pipeline::executable::{gcn, r600};
use core_pipeline::{Executable, Hardware, Options, Slot, Stage};
use core_session::Session;
use core_source::{Diagnostic, Span};
use nir::{Deref, Intrinsic, Mode, Op, ScalarType, Shader, TessDomain, VarId};
use run_data::{Inputs, SourceLine, Variant};
use runner::Subject;
use sim::{Engine, Result};
use sim_nir::{Interpreter, RunOptions};

use crate::ports::{Location, used_ports};
use crate::stand_in::{self, Carriers};

/// The most control points that a patch can have. GLSL gives its input arrays this length.
const MAX_PATCH_POINTS: u32 = 32;

/// A word that enters the pipeline, or that leaves one of its stages.
#[derive(Clone, Copy)]
pub struct Wire {
    /// Where the user's stage has it, which is what the two sides are matched by.
    pub location: Location,
    /// Where an engine takes or gives it. A stand-in may have moved it.
    pub carried_at: Location,
    pub scalar: ScalarType,
}

pub struct Machine {
    pub engine: Box<dyn Engine>,
    /// What each parameter of its vertices holds.
    pub params: Vec<Slot>,
}

pub struct Side {
    pub subject: Subject,
    /// With its stand-ins.
    pub linked: Linked,
    /// Those that are no stand-ins.
    pub own_stages: Vec<Stage>,
    pub inputs: Vec<Wire>,
    /// What can be seen of a vertex. The varyings that go to a fragment shader show in its results.
    pub vertex_outputs: Vec<Wire>,
    pub pixel_outputs: Vec<Wire>,
}

pub fn read(variant: &Variant) -> Result<Subject> {
    Subject::new(&variant.run_request(&Inputs::default()))
}

/// The fewest control points with which the tessellation stages, if any, find all that they read.
pub fn patch_points_needed(subject: &Subject) -> Result<Option<u8>> {
    let tessellation = [Stage::TessControl, Stage::TessEval];
    let Some(stage) = tessellation.into_iter().find(|&it| subject.front.has_stage(it)) else {
        return Ok(None);
    };
    let linked =
        compile::link(&subject.front, &mut Session::new(subject.target, &subject.options))?;
    let mut needed = 3;
    for shader in linked.shaders.iter().filter(|shader| shader.stage() == stage) {
        let corners = if shader.info.tess.domain == Some(TessDomain::Quads) { 4 } else { 3 };
        let made = if stage == Stage::TessControl { shader.info.tess.vertices_out } else { 0 };
        needed = corners.max(made).max(vertices_named(shader));
    }
    Ok(Some(needed.min(MAX_PATCH_POINTS) as u8))
}

/// How many input vertices the shader's declarations and constant indices speak of.
fn vertices_named(shader: &Shader) -> u32 {
    let function = shader.main();
    let mut count = 0;
    function.for_each_instr(|_, instr| {
        if instr.op == Op::Deref(Deref::Array)
            && let Op::Deref(Deref::Var(id)) = function[instr.srcs[0].value].op
            && let var = &shader.variables[id]
            && var.per_vertex
            && var.mode == Mode::ShaderIn
        {
            let declared = var.ty.length() % MAX_PATCH_POINTS;
            let indexed = function.constant(instr.srcs[1]).map_or(0, |index| index as u32);
            count = count.max(declared).max(indexed.saturating_add(1));
        }
    });
    count
}

impl Side {
    /// The machine code is made only if it is wanted.
    pub fn new(
        subject: Subject,
        patch_points: Option<u8>,
        wants_machine: bool,
    ) -> Result<(Self, Option<Machine>)> {
        let mut state = subject.options.state.clone();
        state.patch_control_points = state.patch_control_points.or(patch_points);
        let options = Options { state, ..subject.options.clone() };
        let mut session = Session::new(subject.target, &options);
        let mut linked = compile::link(&subject.front, &mut session)?;
        let own_stages: Vec<Stage> = linked.shaders.iter().map(Shader::stage).collect();
        let has_fragment = own_stages.contains(&Stage::Fragment);
        if own_stages.contains(&Stage::TessControl)
            && !own_stages.contains(&Stage::TessEval)
            && own_stages.last() != Some(&Stage::TessControl)
        {
            let message = "the stages after a control shader need an evaluation shader to run";
            return Err(Diagnostic::error(message));
        }

        let [input_carriers, output_carriers] = stand_in::complete(&mut linked);
        let shaders = &linked.shaders;
        let inputs = wires(shaders.first(), Mode::ShaderIn, &input_carriers);
        let last_of_vertices = shaders.iter().rfind(|shader| shader.stage().is_before_raster());
        let mut vertex_outputs = wires(last_of_vertices, Mode::ShaderOut, &output_carriers);
        let is_own = last_of_vertices.is_some_and(|last| own_stages.contains(&last.stage()));
        vertex_outputs.retain(|wire| match (is_own, has_fragment) {
            // It shows in the primitives that there are.
            _ if wire.location.slot.is_connectivity() => false,
            (true, true) => is_for_rasteriser(wire.location.slot),
            (true, false) => true,
            // A stand-in's position means nothing, and all else that it shows is in a carrier.
            (false, false) => wire.carried_at.slot != Slot::Position,
            (false, true) => false,
        });
        let fragment = shaders.last().filter(|_| has_fragment);
        let mut pixel_outputs = wires(fragment, Mode::ShaderOut, &Carriers::default());
        for wire in pixel_outputs.iter_mut().filter(|wire| wire.location.slot == Slot::FragColor) {
            wire.location.slot = Slot::FragData(0);
        }

        let machine =
            wants_machine.then(|| Machine::new(&subject, &linked, &mut session)).transpose()?;
        Ok((Self { subject, linked, own_stages, inputs, vertex_outputs, pixel_outputs }, machine))
    }

    pub fn interpreter(&self, run_options: RunOptions) -> Result<Interpreter> {
        let shaders: Vec<&Shader> = self.linked.shaders.iter().collect();
        Interpreter::with_options(&shaders, &self.linked.pipeline, self.wave_size(), run_options)
    }

    pub fn wave_size(&self) -> u8 {
        self.subject.options.wave_size(self.subject.target)
    }

    pub fn shader(&self, stage: Stage) -> Option<&Shader> {
        self.linked.shaders.iter().find(|shader| shader.stage() == stage)
    }

    pub fn own_shaders(&self) -> impl DoubleEndedIterator<Item = &Shader> {
        self.linked.shaders.iter().filter(|shader| self.own_stages.contains(&shader.stage()))
    }

    /// The user's last stage before the rasteriser.
    pub fn last_of_vertices(&self) -> Option<&Shader> {
        self.own_shaders().rfind(|shader| shader.stage().is_before_raster())
    }

    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        Some(self.shader(Stage::Compute)?.info.workgroup_size.unwrap_or([1; 3]))
    }

    pub fn asks_for_lengths(&self) -> bool {
        let instrs = self.own_shaders().flat_map(|shader| &shader.main().instrs);
        let mut intrinsics = instrs.filter_map(nir::Instr::intrinsic);
        intrinsics
            .any(|(it, _)| matches!(it, Intrinsic::DerefBufferArrayLength | Intrinsic::GetSsboSize))
    }

    pub fn tessellates(&self) -> bool {
        self.shader(Stage::TessEval).is_some()
    }

    /// Whether it may make more primitives than it is given.
    pub fn amplifies(&self) -> bool {
        self.tessellates()
            || self.shader(Stage::Geometry).is_some()
            || self.linked.pipeline.draws_meshlets
    }

    pub fn line_of(&self, span: Option<Span>) -> Option<SourceLine> {
        let span = span.filter(|span| !span.is_whole_file())?;
        let file = self.subject.front.files.get(span.file.index())?;
        Some(SourceLine { file: file.name.clone(), line: file.position(span.start).line, span })
    }
}

/// The variable that has an output's location.
pub fn output_variable(shader: &Shader, location: Location) -> Option<VarId> {
    let same_target = |own: Location| match own.slot {
        Slot::FragColor => Location { slot: Slot::FragData(0), ..own },
        _ => own,
    };
    let mut ports = used_ports(shader, Mode::ShaderOut).into_iter();
    let port = ports.find(|port| port.locations().any(|own| same_target(own) == location))?;
    Some(port.var)
}

fn is_for_rasteriser(slot: Slot) -> bool {
    use Slot::*;
    !matches!(slot, Var(_) | TexCoord(_) | Fog | Color(_) | BackColor(_) | PrimitiveId)
}

/// In the order of their locations.
fn wires(shader: Option<&Shader>, mode: Mode, carriers: &Carriers) -> Vec<Wire> {
    let mut wires = BTreeMap::new();
    for port in shader.map_or(Vec::new(), |shader| used_ports(shader, mode)) {
        for carried_at in port.locations() {
            let location = carriers.resolve(carried_at);
            wires.insert(
                (location, carried_at),
                Wire { location, carried_at, scalar: port.word_type() },
            );
        }
    }
    wires.into_values().collect()
}

impl Machine {
    pub fn new(subject: &Subject, first: &Linked, session: &mut Session) -> Result<Self> {
        let mut linked =
            Linked { shaders: first.shaders.clone(), pipeline: first.pipeline.clone() };
        let executables = subject.compile_linked(&mut linked, session)?;
        let engine = subject.emulated(&linked, &executables, None)?.engine;
        Ok(Self { engine, params: executables.iter().find_map(params_of).unwrap_or_default() })
    }
}

/// If this is the program that exports vertices.
pub fn params_of(executable: &Executable) -> Option<Vec<Slot>> {
    match &executable.hardware {
        Hardware::Gcn(config) => matches!(config.stage, gcn::HwStage::Vertex | gcn::HwStage::Ngg)
            .then(|| config.params.iter().map(|param| param.slot).collect()),
        Hardware::R600(config) => (config.stage == r600::HardwareStage::Vs)
            .then(|| config.vertex_outputs.parameters.clone()),
    }
}
