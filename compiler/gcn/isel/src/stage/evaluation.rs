//! The tessellation evaluation shader, which reads its patch from the off-chip ring.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, Ring, TessDomain, TessSpacing, TessellatorMode};
use nir::Intrinsic::*;
use nir::Shader;

use super::{LoadedSlots, SlotRef};
use crate::abi::{PatchLayout, PatchPlan};
use crate::emit::{BufferAccess, Dwords, Emitter, Size};
use crate::select::{Call, Selector, StageAbi, one};

pub struct EvaluationAbi<'a> {
    plan: &'a PatchPlan,
    loaded: LoadedSlots,
}

impl<'a> EvaluationAbi<'a> {
    pub fn new(plan: &'a PatchPlan) -> Self {
        Self { plan, loaded: LoadedSlots::default() }
    }
}

fn load_slot(e: &mut Emitter, layout: &PatchLayout, place: SlotRef) -> Option<[Operand; 4]> {
    let record = layout.record(place.slot);
    let (offset, dwords) = record.place(place.slot)?;
    let patch = e.arg(Arg::TessRelPatchId);
    let address = layout.address(e, patch, place.vertex, place.offset).plus(offset);
    let ring = BufferAccess::new(e.ring_descriptor(Ring::TessOffchip), address);
    let access =
        BufferAccess { wave_offset: e.arg(Arg::TessOffchipOffset), cache: e.coherent(), ..ring };
    Some(record.spread(place.slot, &e.buffer_load(access, Size::Dwords(dwords))))
}

impl StageAbi for EvaluationAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let layout = &self.plan.offchip;
        Some(match call.intrinsic {
            LoadTessCoordXy => (0..2).map(|axis| selector.e.arg(Arg::TessCoord(axis))).collect(),
            LoadPrimitiveId => one(selector.e.arg(Arg::PatchId)),
            LoadPatchVerticesIn => one(self.plan.config.output_vertices),
            LoadInput | LoadPerVertexInput => {
                self.loaded.read(selector, call, |e, place| load_slot(e, layout, place))?
            }
            _ => return None,
        })
    }

    fn end_of_block(&mut self, _: &mut Emitter) {
        self.loaded.forget();
    }
}

/// How the tessellator that feeds this shader must be set up.
pub fn tessellator_mode(shader: &Shader) -> TessellatorMode {
    let info = shader.info.tess;
    let domain = match info.domain {
        Some(nir::TessDomain::Triangles) => TessDomain::Triangles,
        Some(nir::TessDomain::Isolines) => TessDomain::Isolines,
        Some(nir::TessDomain::Quads) | None => TessDomain::Quads,
    };
    let spacing = match info.spacing {
        Some(nir::TessSpacing::FractionalEven) => TessSpacing::FractionalEven,
        Some(nir::TessSpacing::FractionalOdd) => TessSpacing::FractionalOdd,
        Some(nir::TessSpacing::Equal) | None => TessSpacing::Equal,
    };
    TessellatorMode {
        domain,
        spacing,
        clockwise: info.ccw == Some(false),
        point_mode: info.point_mode,
    }
}
