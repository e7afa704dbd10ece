//! Makes an engine of Mesa's code and one of its possible layouts.
//!
//! Only the compute or the fragment shader is Mesa's. The interpreter runs the stages before it,
//! and their outputs are packed here as linking has packed them.

use core_pipeline::executable::Stats;
use core_pipeline::executable::gcn::{Argument, Config, HwStage, PsInput, PsInputMode};
use core_pipeline::float::{Denormals, FloatControls, Rounding};
use core_pipeline::{Executable, Hardware, Part, Pipeline, Slot, Stage};
use gcn_isa::hazard::Access;
use sim::{
    Context, Draw, Engine, FragmentBatch, Geometry, Primitive, QuadOutput, Result, Workgroups,
};
use sim_gcn::Emulator;
use sim_nir::Interpreter;

use crate::code::{self, Code};
use crate::colours::Colours;
use crate::descriptors::Places;
use crate::needs::Component;
use crate::nir_dump::NirDump;
use crate::varyings::Attribute;

/// The log does not say how much was spilled. Scratch memory costs nothing until it is written.
const SPILL_BYTES: u32 = 8 << 10;
const MAX_SCRATCH_BYTES: u32 = 64 << 10;
/// An image instruction of GCN names only the first register of its address.
const SPARE_VGPRS: u32 = 12;

/// The bits of NIR's `float_controls_execution_mode` for halves. Those for singles and for doubles
/// follow each.
const PRESERVES_DENORMALS: u32 = 1 << 9;
const FLUSHES_DENORMALS: u32 = 1 << 12;
const ROUNDS_TO_ZERO: u32 = 1 << 18;

/// One way in which the code may expect its inputs.
#[derive(Clone)]
pub struct Layout {
    pub args: Vec<Argument>,
    pub places: Places,
    pub attributes: Vec<Attribute>,
}

pub struct Launcher {
    pub code: Code,
    pub stage: Stage,
    /// What is the same in all layouts.
    pub config: Config,
    pub epilog: Option<Vec<u32>>,
    pub pipeline: Pipeline,
    pub layouts: Vec<Layout>,
    pub image_channels: Vec<(u32, u8)>,
}

pub fn config(code: &Code, stage: Stage, nir: &NirDump, colours: &Colours) -> Config {
    let chip = code.chip;
    let mut vgprs = 0;
    for words in [&code.words].into_iter().chain(&colours.epilog) {
        for instruction in code::instructions(words, chip, code.wave_size.into()) {
            let access = Access::of(&instruction, chip);
            let named = (access.reads | access.writes).iter().filter(|reg| reg.is_vgpr()).last();
            vgprs = vgprs.max(named.map_or(0, |reg| reg.index() as u32 + 1));
        }
    }
    Config {
        stage: if stage == Stage::Compute { HwStage::Compute } else { HwStage::Pixel },
        float_controls: float_controls(nir.header_number("float_controls_execution_mode")),
        vgprs: (vgprs + SPARE_VGPRS).min(chip.vgpr_limit.into()),
        sgprs: chip.sgpr_limit.into(),
        lds_bytes: nir.header_number("shared_size").min(chip.lds_bytes),
        scratch_bytes: nir.header_number("scratch").min(MAX_SCRATCH_BYTES).next_multiple_of(4)
            + SPILL_BYTES,
        address_high: chip.address_high,
        colors: colours.exports.clone(),
        ..Config::default()
    }
}

/// The mode register that RADV sets. Mesa may choose a rounding that the source has not asked for.
fn float_controls(mode: u32) -> FloatControls {
    let mut controls = FloatControls::default();
    // Halves and doubles have one setting between them.
    for (bits, sizes) in [(16, 0b101), (32, 0b010), (64, 0b101)] {
        let has = |flag: u32| mode & (flag * sizes) != 0;
        let of_size = controls.of_mut(bits);
        if has(FLUSHES_DENORMALS) {
            of_size.denormals = Denormals::Flush;
        } else if has(PRESERVES_DENORMALS) {
            of_size.denormals = Denormals::Preserve;
        }
        if has(ROUNDS_TO_ZERO) {
            of_size.rounding = Rounding::TowardsZero;
        }
    }
    controls
}

impl Launcher {
    fn executable(&self, words: &[u32], part: Part, config: Config) -> Executable {
        Executable {
            target: self.code.target,
            parts: vec![part],
            wave_size: self.code.wave_size,
            code: code::bytes_of(words),
            hardware: Hardware::Gcn(config),
            stats: Stats::default(),
        }
    }
}

impl same::Readings for Launcher {
    fn count(&self) -> usize {
        self.layouts.len()
    }

    fn image_channels(&self) -> &[(u32, u8)] {
        &self.image_channels
    }

    fn engine(&self, index: usize, interpreter: Interpreter) -> Result<Box<dyn Engine>> {
        let Layout { args, places, attributes } = self.layouts[index].clone();
        let ps_inputs = attributes.iter().map(ps_input).collect();
        let config = Config { args, bindings: places.in_sets, ps_inputs, ..self.config.clone() };
        let mut executables = vec![self.executable(&self.code.words, self.stage.into(), config)];
        if let Some(words) = &self.epilog {
            let config = Config { stage: HwStage::PixelEpilog, ..self.config.clone() };
            executables.push(self.executable(words, Part::Epilog, config));
        }
        let emulator =
            Emulator::new(&executables, &self.pipeline)?.with_dynamic_buffers(places.dynamic);
        Ok(Box::new(Mixed { interpreter, emulator, attributes }))
    }
}

fn ps_input(attribute: &Attribute) -> PsInput {
    let first = attribute.channels.iter().flatten().next();
    PsInput {
        // The emulator looks at it only for the inputs that the rasteriser makes.
        slot: first.map_or(Slot::Var(0), |component| component.slot),
        mode: if attribute.is_interpolated { PsInputMode::Interpolated } else { PsInputMode::Flat },
    }
}

/// The interpreter up to the rasteriser, and the emulator after it.
struct Mixed {
    interpreter: Interpreter,
    emulator: Emulator,
    attributes: Vec<Attribute>,
}

impl Mixed {
    /// A parameter for each attribute, of one of the primitive's vertices.
    fn pack(&self, primitive: &Primitive, params: &[[u32; 4]]) -> Vec<[u32; 4]> {
        let value = |Component { slot, channel }| {
            let param = self.interpreter.param_of(slot);
            let is_defined = param.is_some_and(|at| params[at + 1][usize::from(channel)] != 0);
            match (slot, param) {
                (Slot::Viewport, _) => primitive.viewport,
                (_, Some(at)) if is_defined => params[at][usize::from(channel)],
                (Slot::PrimitiveId, _) => primitive.id,
                _ => 0,
            }
        };
        self.attributes
            .iter()
            .map(|it| it.channels.map(|channel| channel.map_or(0, value)))
            .collect()
    }
}

impl Engine for Mixed {
    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        self.interpreter.prepare(context)?;
        self.emulator.prepare(context)
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        self.interpreter.run_geometry(draw, context)
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let pack_all = |primitive: &Primitive| primitive.params.map(|it| self.pack(primitive, it));
        let packed: Vec<_> = batch.primitives.iter().map(pack_all).collect();
        let mut primitives = batch.primitives.to_vec();
        for (primitive, params) in primitives.iter_mut().zip(&packed) {
            primitive.params = params.each_ref().map(Vec::as_slice);
        }
        let batch = FragmentBatch { primitives: &primitives, quads: batch.quads };
        self.emulator.run_fragments(&batch, outputs, context)
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        self.emulator.dispatch(workgroups, context)
    }
}
