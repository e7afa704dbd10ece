//! Instruction selection: NIR to the back end's IR, with the whole hardware ABI.
//!
//! It walks the shader once, and notes for each NIR value what stands for its components. Selection
//! is plain on purpose. Modifiers, constant-buffer reads and phis all become `MOV`s, which the
//! optional passes then fold away. Booleans are 32 bits: all ones or zero.
//!
//! A good order to read in is this file, [`emit`], [`control`] and [`alu`], and then [`intrinsics`]
//! and [`texture`], which lead to the rest.
//!
//! ```example select_r600
//! %1 = @load_input
//! %2 = fabs %1
//! %3 = @load_ubo
//! %4 = fadd %2, %3
//! @store_output (%4,
//! =>
//! INTERP_LOAD_P0 S0.x : Param0.x  // a flat input is its value at the first vertex
//! MOV S1 : |S0.x|
//! MOV S2 : CB0[0].x
//! ADD S3 : S1 S2
//! EXPORT_DONE : S3 _ _ _ PIXEL 0
//! ```

mod alu;
mod arrays;
mod bindings;
mod buffers;
mod control;
mod counters;
mod doubles;
mod emit;
mod exports;
mod fragment;
mod geometry;
mod halves;
mod images;
mod interpolation;
mod intrinsics;
mod lds;
mod links;
mod offsets;
mod preloads;
mod rats;
mod sampling;
mod slots;
mod stream_out;
mod tessellation;
mod texels;
mod texture;
mod vertex;

use std::collections::BTreeMap;

use core_pipeline::executable::r600::HardwareStage;
use core_pipeline::{Pipeline, Slot, Stage};
use core_session::PassInfo;
use core_source::Diagnostic;
pub use emit::Emitter;
use emit::{Selected, Vector, vector};
pub use geometry::copy_shader;
pub use links::Links;
use nir::{Function, Shader};
use r600_isa::Chip;
use rustc_hash::FxHashMap;
pub use vertex::fetch_shader;
#[cfg(test)]
pub use {emit::results, lds::LdsAddress};

use crate::ir::{Program, Src};

pub static PASS: PassInfo = core_session::pass!(
    "select_r600",
    "Turns NIR into R600 instructions, and adds the ABI: vertex fetch, interpolation, LDS, rings and exports."
);

/// The walk over one shader. Each of the other files adds the methods for one subject.
struct Selector<'a> {
    out: Emitter,
    shader: &'a Shader,
    function: &'a Function,
    pipeline: &'a Pipeline,
    links: &'a Links<'a>,
    /// What stands for each NIR value's components.
    values: Vec<Vector>,
    /// Of a 64-bit value, those are the low dwords, and these the high ones.
    high_dwords: FxHashMap<nir::Value, Vector>,
    /// How many operations on doubles have taken a pair of slots.
    pairs_used: usize,
    components_read: Vec<u16>,
    /// The outputs stored so far, which wait for the end of the shader or for `EmitVertex`.
    outputs: BTreeMap<Slot, Vector>,
    slot_loads: slots::SlotLoads,
    control: control::State,
    arrays: arrays::Arrays,
    fragment: fragment::State,
    streams: Vec<geometry::Stream>,
    attributes: vertex::Attributes,
    rats: rats::State,
    levels_in_lds: bool,
}

pub fn select(
    shader: &Shader,
    links: &Links,
    pipeline: &Pipeline,
    chip: &'static Chip,
) -> Result<Program, Diagnostic> {
    let info = &shader.info;
    let modes = [
        (info.fragment.post_depth_coverage, "post-depth coverage"),
        (info.derivative_group.is_some(), "derivatives in compute shaders"),
    ];
    if let Some((_, mode)) = modes.into_iter().find(|&(is_declared, _)| is_declared) {
        let message = format!("{} does not support {mode}", chip.name);
        return Err(Diagnostic::chip_limit(message).at(shader.mode_span()));
    }
    let function = shader.main();
    let stage = shader.stage();
    let hardware_stage = links.hardware_stage(stage);
    let mut selector = Selector {
        out: Emitter::new(chip, hardware_stage, vec![stage.into()], shader.trace.clone()),
        shader,
        function,
        pipeline,
        links,
        values: vec![Vector::default(); function.instrs.len()],
        high_dwords: FxHashMap::default(),
        pairs_used: 0,
        components_read: function.components_read(),
        outputs: BTreeMap::new(),
        slot_loads: Default::default(),
        control: Default::default(),
        arrays: Default::default(),
        fragment: Default::default(),
        streams: Vec::new(),
        attributes: Default::default(),
        rats: Default::default(),
        levels_in_lds: stage == Stage::TessControl && tessellation::levels_need_lds(shader),
    };
    selector.prologue()?;
    selector.region(&function.body)?;
    selector.epilogue()?;
    Ok(selector.out.program)
}

impl Selector<'_> {
    fn prologue(&mut self) -> Selected {
        self.check_float_controls()?;
        match self.shader.stage() {
            Stage::Fragment => self.begin_fragment()?,
            Stage::Geometry => self.begin_geometry()?,
            Stage::Compute => self.begin_compute()?,
            _ => {}
        }
        self.plan_arrays()?;
        self.prepare_rats();
        Ok(())
    }

    fn epilogue(&mut self) -> Selected {
        match self.out.program.config.stage {
            HardwareStage::Vs => {
                self.pass_on_primitive_id();
                self.out.stream_out(&self.outputs, &self.pipeline.feedback, 0)?;
                self.out.export_vertex(&self.outputs, self.links)?;
            }
            HardwareStage::Es => self.write_input_ring(),
            HardwareStage::Ls => self.write_patch_inputs()?,
            HardwareStage::Hs => self.write_tess_factors()?,
            HardwareStage::Ps => self.export_pixel()?,
            HardwareStage::Gs | HardwareStage::Cs | HardwareStage::Fetch => {}
        }
        if let Some(patches) = &self.links.patches
            && self.shader.stage().touches_patches()
        {
            self.out.program.config.lds_bytes = patches.lds_bytes();
        }
        // Only now is it known which GPRs the inputs fill. The arrays go above them.
        let after_attributes = self.call_fetch_shader();
        let evaluates_patches = self.shader.stage() == Stage::TessEval;
        let after_inputs = self.out.finish_inputs(evaluates_patches, &self.fragment.interpolated);
        self.place_arrays(after_inputs.max(after_attributes));
        Ok(())
    }

    /// The first component of a NIR source.
    fn src(&self, src: nir::Src) -> Src {
        self.values[src.value.index()][usize::from(src.swizzle[0])]
    }

    fn vector(&self, src: nir::Src) -> Vector {
        vector(src.scalars().map(|scalar| self.src(scalar)))
    }

    /// The components of a value that something reads, as bits.
    fn needed(&self, value: nir::Value) -> u8 {
        self.components_read[value.index()] as u8
    }

    fn instr(&mut self, value: nir::Value) -> Selected {
        let instr = &self.function[value];
        self.out.origin = instr.id;
        if self.is_wide(instr) {
            return self.wide_instr(value);
        }
        if instr.shape.components > 0 && !matches!(instr.shape.bits, 1 | 32) {
            return self.out.lacks(format_args!("{}-bit values", instr.shape.bits));
        }
        self.values[value.index()] = match &instr.op {
            nir::Op::Const(bits) if instr.shape.bits == 1 => {
                bits.map(|bit| if bit == 0 { Src::ZERO } else { Src::TRUE })
            }
            nir::Op::Const(bits) => bits.map(|bits| Src::int(bits as u32)),
            nir::Op::Undef => [Src::ZERO; 4],
            nir::Op::Alu(op) => self.alu(*op, instr)?,
            nir::Op::Tex(tex) => self.texture(tex, value)?,
            nir::Op::Intrinsic(intrinsic, indices) => self.intrinsic(*intrinsic, indices, value)?,
            _ => {
                return Err(self.out.internal_error("a deref or a call reached the R600 back end"));
            }
        };
        Ok(())
    }
}
