//! How the API's stages map onto the hardware's, and where neighbouring stages put the data that
//! they share.

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::executable::r600::{Counter, HardwareStage};
use core_pipeline::{Pipeline, Slot, Stage};
use core_source::Diagnostic;
use nir::Shader;
use r600_isa::Chip;

use super::counters;
use crate::ir::{WAVE_SIZE, XYZW};

pub const SLOT_BYTES: u32 = 16;

/// The slots of one vertex or patch in a ring or in LDS, a vec4 each.
#[derive(Clone, Default)]
pub struct Item(Vec<Slot>);

impl Item {
    pub fn new(slots: impl IntoIterator<Item = Slot>) -> Item {
        Item(slots.into_iter().collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub fn bytes(&self) -> u32 {
        SLOT_BYTES * self.0.len() as u32
    }

    /// In bytes.
    pub fn offset(&self, slot: Slot) -> Option<u32> {
        self.0.binary_search(&slot).ok().map(|index| SLOT_BYTES * index as u32)
    }
}

/// LDS during tessellation: each patch's output vertices and per-patch outputs, then all the input
/// vertices.
pub struct Patches {
    pub input: Item,
    pub output: Item,
    pub per_patch: Item,
    pub vertices_in: u32,
    pub vertices_out: u32,
    pub per_group: u32,
}

impl Patches {
    pub fn per_patch_offset(&self) -> u32 {
        self.vertices_out * self.output.bytes()
    }

    pub fn output_stride(&self) -> u32 {
        self.per_patch_offset() + self.per_patch.bytes()
    }

    pub fn input_stride(&self) -> u32 {
        self.vertices_in * self.input.bytes()
    }

    pub fn inputs_start(&self) -> u32 {
        self.per_group * self.output_stride()
    }

    pub fn lds_bytes(&self) -> u32 {
        self.inputs_start() + self.per_group * self.input_stride()
    }
}

/// What the stages of one pipeline must agree on.
pub struct Links<'a> {
    shaders: &'a [Shader],
    pub patches: Option<Patches>,
    /// What the geometry shader reads of each vertex.
    pub geometry_input: Item,
    /// The words of GDS.
    pub counters: Vec<Counter>,
}

impl<'a> Links<'a> {
    pub fn new(
        shaders: &'a [Shader],
        pipeline: &Pipeline,
        chip: &'static Chip,
    ) -> Result<Links<'a>, Diagnostic> {
        let counters =
            if chip.has_gds_counters { counters::in_gds(shaders, pipeline) } else { Vec::new() };
        let mut links = Links { shaders, patches: None, geometry_input: Item::default(), counters };
        let refuse = |what: String| {
            Err(Diagnostic::chip_limit(format!("{} does not support {what}", chip.name)))
        };
        let needs_lds = [Stage::TessControl, Stage::TessEval, Stage::Compute];
        if let Some(stage) =
            needs_lds.into_iter().find(|&stage| !chip.has_lds && links.shader(stage).is_some())
        {
            return refuse(format!("{} shaders; Cypress and Cayman do", stage.long_name()));
        }
        links.geometry_input = Item::new(links.inputs(Stage::Geometry));
        links.patches = links.lay_out_patches(pipeline);
        if links.patches.as_ref().is_some_and(|patches| patches.lds_bytes() > Chip::LDS_BYTES) {
            return refuse(format!("patches that need more than {} bytes of LDS", Chip::LDS_BYTES));
        }
        Ok(links)
    }

    pub fn shader(&self, stage: Stage) -> Option<&'a Shader> {
        self.shaders.iter().find(|shader| shader.stage() == stage)
    }

    fn inputs(&self, stage: Stage) -> impl Iterator<Item = Slot> + use<'a> {
        self.shader(stage).into_iter().flat_map(|shader| shader.info.inputs_read.keys().copied())
    }

    fn lay_out_patches(&self, pipeline: &Pipeline) -> Option<Patches> {
        let tess = self.shader(Stage::TessControl).or(self.shader(Stage::TessEval))?.info.tess;
        let control = self.shader(Stage::TessControl).map(|shader| &shader.info);
        let own = control
            .into_iter()
            .flat_map(|info| info.outputs_written.keys().chain(info.outputs_read.keys()).copied());
        let (per_patch, output): (Vec<_>, Vec<_>) =
            own.chain(self.inputs(Stage::TessEval)).partition(|slot| slot.is_per_patch());
        let vertices_in = pipeline.state.patch_control_points.map_or(3, u32::from).max(1);
        let vertices_out = if tess.vertices_out == 0 { vertices_in } else { tess.vertices_out };
        let mut patches = Patches {
            input: Item::new(self.inputs(Stage::TessControl)),
            output: Item::new(output),
            per_patch: Item::new(per_patch),
            vertices_in,
            vertices_out,
            per_group: 1,
        };
        // A group's lanes fit one wave, so the control shader's invocations run in step.
        let fit_in_wave = u32::from(WAVE_SIZE) / vertices_in.max(vertices_out);
        let fit_in_lds = Chip::LDS_BYTES / patches.lds_bytes().max(1);
        patches.per_group = fit_in_wave.min(fit_in_lds).max(1);
        Some(patches)
    }

    pub fn hardware_stage(&self, stage: Stage) -> HardwareStage {
        let is_last = stage.is_last_before_raster(self.shaders.iter().map(Shader::stage));
        match stage {
            Stage::Vertex if self.patches.is_some() => HardwareStage::Ls,
            Stage::Vertex | Stage::TessEval if is_last => HardwareStage::Vs,
            Stage::Vertex | Stage::TessEval => HardwareStage::Es,
            Stage::TessControl => HardwareStage::Hs,
            Stage::Geometry => HardwareStage::Gs,
            Stage::Fragment => HardwareStage::Ps,
            Stage::Compute => HardwareStage::Cs,
            _ => unreachable!("these chips have no {stage} stage"),
        }
    }

    /// The components of a slot that the stage before `stage` writes: all, if that stage is not
    /// here.
    pub fn provided(&self, stage: Stage, slot: Slot) -> u8 {
        let earlier = self.shaders.iter().filter(|shader| shader.stage() < stage);
        match earlier.max_by_key(|shader| shader.stage()) {
            Some(before) => before.info.outputs_written.get(&slot).copied().unwrap_or(0),
            None => XYZW,
        }
    }

    pub fn fragment_inputs(&self) -> Option<&'a BTreeMap<Slot, u8>> {
        self.shader(Stage::Fragment).map(|shader| &shader.info.inputs_read)
    }
}
