//! The interpreter as an [`Engine`]: launches the waves of each stage and hands records from one to
//! the next.

mod compute;
mod fragment;
mod geometry;
mod mesh;
mod tessellation;

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use core_listing::{InstrId, Trace};
use core_pipeline::{Pipeline, Slot, Stage};
use core_source::Diagnostic;
use nir::{Info, Intrinsic, Mode, Shader};
use sim::{Context, Draw, Engine, FragmentBatch, Geometry, QuadOutput, Result, Workgroups};

pub use fragment::{fragment_inputs, fragment_traits};

use crate::bytecode::Bytecode;
use crate::evidence::{Evidence, Invocation};
use crate::execute::{Auditor, Environment, MAX_LANES, Wave};
use crate::interface::{Interface, Word, slots_of};
use crate::options::{Perturb, RunOptions};
use crate::translate::translate;

pub struct Interpreter {
    stages: BTreeMap<Stage, Executor>,
    setup: Setup,
}

/// One shader, and the wave that runs it.
struct Executor {
    info: Info,
    trace: Trace,
    code: Bytecode,
    wave: Wave,
    /// The other waves of a workgroup that has barriers.
    more_waves: Vec<Wave>,
}

/// What all stages share.
struct Setup {
    pipeline: Pipeline,
    interface: Arc<Interface>,
    wave_size: usize,
    /// The slots that travel through the rasteriser.
    fragment_inputs: Vec<Slot>,
    has_fragment_stage: bool,
    /// The slots that a mesh shader writes for its primitives.
    per_primitive: BTreeSet<Slot>,
    perturb: Option<Perturb>,
    /// Only if it was asked for, since it makes a run slower.
    evidence: Option<RefCell<Evidence>>,
    auditor: Option<Rc<RefCell<dyn Auditor>>>,
}

impl Interpreter {
    /// The shaders' resources must have their bindings, and their inputs and outputs their slots.
    pub fn new(
        shaders: &[impl Borrow<Shader>],
        pipeline: &Pipeline,
        wave_size: u8,
    ) -> Result<Self> {
        let shaders: Vec<&Shader> = shaders.iter().map(Borrow::borrow).collect();
        Self::with_options(&shaders, pipeline, wave_size, RunOptions::default())
    }

    /// As [`new`](Self::new), for a run that is not a plain one.
    pub fn with_options(
        shaders: &[&Shader],
        pipeline: &Pipeline,
        wave_size: u8,
        run_options: RunOptions,
    ) -> Result<Self> {
        let interface = Interface::new(shaders);
        let mut stages = BTreeMap::new();
        for shader in shaders {
            let code = translate(shader, &interface, run_options)?;
            let wave = Wave::new(&code);
            let (info, trace) = (shader.info.clone(), shader.trace.clone());
            let executor = Executor { info, trace, code, wave, more_waves: Vec::new() };
            stages.insert(shader.stage(), executor);
        }
        let fragment = shaders.iter().find(|shader| shader.stage() == Stage::Fragment);
        let fragment_inputs = fragment.map(|shader| slots_of(shader, Mode::ShaderIn));
        let setup = Setup {
            pipeline: pipeline.clone(),
            interface: Arc::new(interface),
            wave_size: usize::from(wave_size).clamp(4, MAX_LANES),
            fragment_inputs: Vec::from_iter(fragment_inputs.unwrap_or_default()),
            has_fragment_stage: fragment.is_some(),
            per_primitive: shaders.iter().flat_map(|it| it.per_primitive_outputs()).collect(),
            perturb: run_options.perturb,
            evidence: None,
            auditor: run_options.auditor.cloned(),
        };
        Ok(Self { stages, setup })
    }

    /// Which parameter of the vertices that it makes has the bits of a fragment shader's input.
    /// The next has a word for each component, which is 0 if that is undefined.
    pub fn param_of(&self, slot: Slot) -> Option<usize> {
        self.setup.fragment_inputs.iter().position(|&input| input == slot).map(|index| 2 * index)
    }

    /// Gathers evidence from now on. The outputs of a lane that an undefined value has steered are
    /// then undefined too.
    pub fn gather_evidence(&mut self) {
        self.setup.evidence = Some(RefCell::new(Evidence::new(Arc::clone(&self.setup.interface))));
        for executor in self.stages.values_mut() {
            executor.wave.distrusts_tainted = true;
        }
    }

    /// What has been gathered, after which no more is.
    pub fn take_evidence(&mut self) -> Option<Evidence> {
        self.setup.evidence.take().map(RefCell::into_inner)
    }

    /// The instructions of which evidence says whether they were reached. Others, such as
    /// constants, take no work.
    pub fn working_instructions(&self) -> BTreeSet<InstrId> {
        let codes = self.stages.values().map(|executor| &executor.code);
        let steps = codes.flat_map(|code| code.steps.iter().zip(&code.ids));
        steps.filter(|(step, _)| step.stands_for_instruction()).map(|(_, &id)| id).collect()
    }
}

fn missing(stage: Stage) -> Diagnostic {
    Diagnostic::error(format!("there is no {} shader to run", stage.long_name()))
}

impl Setup {
    /// For a wave or a workgroup that is about to start, which the budget is told of.
    fn environment<'a>(
        &'a self,
        trace: &'a Trace,
        inputs: &'a [Word],
        context: &'a mut Context,
    ) -> Environment<'a> {
        context.budget.start_wave();
        if let Some(auditor) = &self.auditor {
            auditor.borrow_mut().begin_group();
        }
        Environment {
            context,
            trace,
            perturb: self.perturb,
            inputs,
            record_words: self.interface.words(),
            shared: &mut [],
            payload: &mut [],
            meshlet: &mut [],
            quads: &[],
            primitives: &[],
            evidence: self.evidence.as_ref(),
            auditor: self.auditor.as_deref(),
            first_invocation: Invocation::Unnamed,
        }
    }

    /// The system values that are alike in all stages.
    fn system_value(&self, intrinsic: Intrinsic, lane: usize) -> Option<[u32; 4]> {
        match intrinsic {
            Intrinsic::LoadSubgroupSize => scalar(self.wave_size as u32),
            Intrinsic::LoadSubgroupInvocation => scalar(lane as u32),
            Intrinsic::LoadNumSubgroups => scalar(1),
            Intrinsic::LoadSubgroupId | Intrinsic::LoadBaseInstance | Intrinsic::LoadDrawId => {
                scalar(0)
            }
            _ => None,
        }
    }

    /// Those that all stages before the rasteriser have.
    fn draw_value(&self, draw: &Draw, intrinsic: Intrinsic, lane: usize) -> Option<[u32; 4]> {
        match intrinsic {
            Intrinsic::LoadInstanceId => scalar(draw.instance),
            Intrinsic::LoadBaseVertex => scalar(draw.vertex_ids.start),
            Intrinsic::LoadViewIndex => scalar(draw.view_index),
            _ => self.system_value(intrinsic, lane),
        }
    }
}

/// A system value of one component.
fn scalar(value: u32) -> Option<[u32; 4]> {
    Some([value, 0, 0, 0])
}

impl Wave {
    /// One lane's outputs, with which its private memory starts.
    fn record(&self, lane: usize, words: usize) -> impl Iterator<Item = Word> {
        let is_trusted = self.trusts(lane);
        self.private[..words].iter().map(move |word| word.get(lane).filter(|_| is_trusted))
    }
}

impl Engine for Interpreter {
    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        let Self { stages, setup } = self;
        let mut stream = if stages.keys().any(|stage| stage.is_mesh_shading()) {
            mesh::run(stages, setup, draw, context)?
        } else {
            let vertex = stages.get_mut(&Stage::Vertex).ok_or_else(|| missing(Stage::Vertex))?;
            vertex.run_vertices(setup, draw, context)?
        };
        if stages.contains_key(&Stage::TessEval) {
            stream = tessellation::run(stages, setup, draw, &stream, context)?;
        }
        if let Some(geometry) = stages.get_mut(&Stage::Geometry) {
            stream = geometry.run_primitives(setup, draw, &stream, context)?;
        }
        if let Some(evidence) = &setup.evidence {
            evidence.borrow_mut().vertices.clone_from(&stream.records);
        }
        stream.capture(setup, 0, context);
        Ok(stream.into_geometry(setup, context))
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let executor =
            self.stages.get_mut(&Stage::Fragment).ok_or_else(|| missing(Stage::Fragment))?;
        executor.run_quads(&self.setup, batch, outputs, context)
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        let executor =
            self.stages.get_mut(&Stage::Compute).ok_or_else(|| missing(Stage::Compute))?;
        executor.run_workgroups(&self.setup, workgroups, context)
    }
}
