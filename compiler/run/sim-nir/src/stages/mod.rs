//! The interpreter as an [`Engine`]: launches the waves of each stage and hands records from one to the next.

mod compute;
mod fragment;
mod geometry;
mod tessellation;

use std::borrow::Borrow;
use std::collections::BTreeMap;

use core_listing::Trace;
use core_pipeline::{Pipeline, Slot, Stage};
use core_source::Diagnostic;
use nir::{Info, Intrinsic, Mode, Shader};
use sim::{Context, Draw, Engine, FragmentBatch, Geometry, QuadOutput, Result};

pub use fragment::{fragment_inputs, fragment_traits};

use crate::execute::{Environment, Wave};
use crate::interface::{Interface, Word, slots_of};
use crate::manner::{Doubt, Manner};
use crate::tape::Tape;
use crate::translate::translate;

pub struct Interpreter {
    stages: BTreeMap<Stage, Unit>,
    setup: Setup,
}

/// One shader, and the wave that runs it.
struct Unit {
    info: Info,
    trace: Trace,
    tape: Tape,
    wave: Wave,
}

/// What all stages share.
struct Setup {
    pipeline: Pipeline,
    interface: Interface,
    wave_size: usize,
    /// The slots that travel through the rasteriser.
    fragment_inputs: Vec<Slot>,
    has_fragment_stage: bool,
    doubt: Option<Doubt>,
}

impl Interpreter {
    /// The shaders' resources must have their bindings, and their inputs and outputs their slots.
    pub fn new(
        shaders: &[impl Borrow<Shader>],
        pipeline: &Pipeline,
        wave_size: u8,
    ) -> Result<Self> {
        let shaders: Vec<&Shader> = shaders.iter().map(Borrow::borrow).collect();
        Self::in_manner(&shaders, pipeline, wave_size, Manner::default())
    }

    pub fn in_manner(
        shaders: &[&Shader],
        pipeline: &Pipeline,
        wave_size: u8,
        manner: Manner,
    ) -> Result<Self> {
        let interface = Interface::new(shaders);
        let unit = |&shader: &&Shader| {
            let tape = translate(shader, &interface, manner)?;
            let unit = Unit {
                info: shader.info.clone(),
                trace: shader.trace.clone(),
                wave: Wave::new(&tape),
                tape,
            };
            Ok((shader.stage(), unit))
        };
        let stages = shaders.iter().map(unit).collect::<Result<_>>()?;
        let fragment = shaders.iter().find(|shader| shader.stage() == Stage::Fragment);
        let setup = Setup {
            pipeline: pipeline.clone(),
            interface,
            wave_size: wave_size.clamp(4, 64).into(),
            fragment_inputs: fragment
                .into_iter()
                .flat_map(|shader| slots_of(shader, Mode::ShaderIn))
                .collect(),
            has_fragment_stage: fragment.is_some(),
            doubt: manner.doubt,
        };
        Ok(Self { stages, setup })
    }
}

fn missing(stage: Stage) -> Diagnostic {
    Diagnostic::error(format!("there is no {} shader to run", stage.long_name()))
}

impl Setup {
    fn environment<'a>(
        &self,
        trace: &'a Trace,
        inputs: &'a [Word],
        context: &'a mut Context,
    ) -> Environment<'a> {
        context.budget.start_wave();
        let (doubt, record) = (self.doubt, self.interface.words());
        Environment {
            context,
            trace,
            doubt,
            inputs,
            record,
            shared: &mut [],
            quads: &[],
            primitives: &[],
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

fn scalar(value: u32) -> Option<[u32; 4]> {
    Some([value, 0, 0, 0])
}

impl Wave {
    /// One lane's outputs.
    fn record(&self, lane: usize, words: usize) -> impl Iterator<Item = Word> {
        self.private[..words].iter().map(move |word| word.get(lane))
    }
}

impl Engine for Interpreter {
    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        let (stages, setup) = (&mut self.stages, &self.setup);
        let vertex = stages.get_mut(&Stage::Vertex).ok_or_else(|| missing(Stage::Vertex))?;
        let mut stream = vertex.run_vertices(setup, draw, context)?;
        if stages.contains_key(&Stage::TessEval) {
            stream = tessellation::run(stages, setup, draw, &stream, context)?;
        }
        if let Some(geometry) = stages.get_mut(&Stage::Geometry) {
            stream = geometry.run_primitives(setup, draw, &stream, context)?;
        }
        Ok(stream.into_geometry(setup, context))
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let unit = self.stages.get_mut(&Stage::Fragment).ok_or_else(|| missing(Stage::Fragment))?;
        unit.run_quads(&self.setup, batch, outputs, context)
    }

    fn dispatch(&mut self, workgroups: [u32; 3], context: &mut Context) -> Result<()> {
        let unit = self.stages.get_mut(&Stage::Compute).ok_or_else(|| missing(Stage::Compute))?;
        unit.run_workgroups(&self.setup, workgroups, context)
    }
}
