//! Works out the pipeline state that was not given, and the execution modes that stages share.

use std::collections::BTreeMap;

use core_pipeline::{Attribute, ColorTarget, PipelineState, ScalarKind, Slot, Stage, Topology};
use core_source::Diagnostic;

use super::reflect::scalar_kind;
use crate::{
    Intrinsic, Mode, Primitive, ScalarType, Shader, TessInfo, TessSpacing, Type, Variable, limits,
};

const DEFAULT_PATCH_SIZE: u8 = 3;
/// The view mask for a shader that reads its view index when no mask is given.
const TWO_VIEWS: u32 = 0b11;
/// Clip distances fill two slots at most, and so do cull distances.
const MAX_DISTANCES: u32 = 8;

fn find(shaders: &[Shader], stage: Stage) -> Option<&Shader> {
    shaders.iter().find(|shader| shader.stage() == stage)
}

/// The state that was given, with what suits the shaders wherever nothing was.
pub fn infer_state(shaders: &[Shader], given: &PipelineState) -> PipelineState {
    let mut instrs = shaders.iter().flat_map(|shader| &shader.main().instrs);
    let uses_views = instrs.any(|instr| instr.is(Intrinsic::LoadViewIndex));
    PipelineState {
        topology: given.topology.or(Some(expected_topology(shaders))),
        patch_control_points: given.patch_control_points.or(Some(DEFAULT_PATCH_SIZE)),
        view_mask: given.view_mask.or(uses_views.then_some(TWO_VIEWS)),
        ..given.clone()
    }
}

fn expected_topology(shaders: &[Shader]) -> Topology {
    if find(shaders, Stage::TessControl).or(find(shaders, Stage::TessEval)).is_some() {
        return Topology::Patches;
    }
    match find(shaders, Stage::Geometry).and_then(|shader| shader.info.geometry.input) {
        Some(Primitive::Points) => Topology::Points,
        Some(Primitive::Lines) => Topology::Lines,
        Some(Primitive::LinesAdjacency) => Topology::LinesAdjacency,
        Some(Primitive::TrianglesAdjacency) => Topology::TrianglesAdjacency,
        _ => Topology::Triangles,
    }
}

/// Gives both tessellation stages the modes that either declares, and fills in the defaults.
pub fn complete_modes(shaders: &mut [Shader]) {
    let modes_of = |stage| find(shaders, stage).map(|shader| shader.info.tess).unwrap_or_default();
    let control = modes_of(Stage::TessControl);
    let evaluation = modes_of(Stage::TessEval);
    let tess = TessInfo {
        domain: evaluation.domain.or(control.domain),
        spacing: evaluation.spacing.or(control.spacing).or(Some(TessSpacing::Equal)),
        ccw: evaluation.ccw.or(control.ccw).or(Some(true)),
        point_mode: evaluation.point_mode || control.point_mode,
        vertices_out: if control.vertices_out == 0 {
            evaluation.vertices_out
        } else {
            control.vertices_out
        },
    };
    for info in shaders.iter_mut().map(|shader| &mut shader.info) {
        match info.stage {
            Stage::TessControl | Stage::TessEval => info.tess = tess,
            Stage::Geometry => info.geometry.invocations = info.geometry.invocations.max(1),
            _ => {}
        }
    }
}

/// Takes the lengths of the clip and cull arrays from their declarations.
pub fn note_distance_arrays(shader: &mut Shader) {
    let mode = if shader.stage() == Stage::Fragment { Mode::ShaderIn } else { Mode::ShaderOut };
    for (_, var) in shader.variables.with_mode(mode) {
        let size = match var.location {
            Some(Slot::ClipDistance(0)) => &mut shader.info.clip_distance_array_size,
            Some(Slot::CullDistance(0)) => &mut shader.info.cull_distance_array_size,
            _ => continue,
        };
        *size = var.io_type().length().min(MAX_DISTANCES) as u8;
    }
}

/// Refuses a huge input or output before anything walks it slot by slot.
pub fn check_interface_sizes(shader: &Shader) -> Result<(), Diagnostic> {
    let limit = limits::IO_SLOTS;
    for var in shader.variables.values() {
        if var.mode.is_io() && var.slot_count() > limit {
            let message = format!("`{}` takes more than the limit of {limit} locations", var.name);
            return Err(var.error(&shader.trace, message));
        }
    }
    Ok(())
}

/// Visits the scalar type and the number of dwords of each slot of a type.
pub(super) fn for_each_slot(ty: &Type, visit: &mut impl FnMut(ScalarType, u8)) {
    if let Type::Vector(scalar, components) = *ty {
        let dwords = components * scalar.bits.div_ceil(32);
        for first in (0..dwords).step_by(4) {
            visit(scalar, (dwords - first).min(4));
        }
    } else {
        for (_, child) in ty.children() {
            for_each_slot(&child, visit);
        }
    }
}

/// What lies in a slot. Of variables that share one, this is the one that reaches furthest.
struct SlotUse<'a> {
    var: &'a Variable,
    kind: ScalarKind,
    /// How many of the slot's components it reaches, counted from the first.
    components: u8,
}

/// The slots of a stage's inputs or outputs; none if the pipeline lacks the stage.
fn slots(shaders: &[Shader], stage: Stage, mode: Mode) -> BTreeMap<Slot, SlotUse<'_>> {
    let mut slots = BTreeMap::<Slot, SlotUse>::new();
    let Some(shader) = find(shaders, stage) else { return slots };
    for (_, var) in shader.variables.with_mode(mode) {
        let Some(mut slot) = var.location else { continue };
        for_each_slot(&var.ty, &mut |scalar, dwords| {
            let components = (var.component + dwords).min(4);
            if slots.get(&slot).is_none_or(|known| known.components < components) {
                slots.insert(slot, SlotUse { var, kind: scalar_kind(scalar.base), components });
            }
            slot = slot.offset(1);
        });
    }
    slots
}

/// The attributes, tightly packed, and their total size.
pub fn attributes(shaders: &[Shader]) -> (Vec<Attribute>, u32) {
    let mut attributes = Vec::new();
    let mut offset = 0;
    for (slot, SlotUse { var, kind, components }) in slots(shaders, Stage::Vertex, Mode::ShaderIn) {
        if let Slot::Attribute(location) = slot {
            let name = var.name.clone();
            let is_wide = var.ty.without_arrays().scalar_type().is_some_and(|it| it.bits == 64);
            attributes.push(Attribute { name, location, kind, components, offset, is_wide });
            offset += 4 * u32::from(components);
        }
    }
    (attributes, offset)
}

pub fn color_targets(shaders: &[Shader]) -> Vec<ColorTarget> {
    let mut targets = Vec::new();
    for (slot, SlotUse { kind, .. }) in slots(shaders, Stage::Fragment, Mode::ShaderOut) {
        match slot {
            Slot::FragColor => targets.push(ColorTarget { location: 0, kind }),
            Slot::FragData(location) => targets.push(ColorTarget { location, kind }),
            _ => {}
        }
    }
    // `gl_FragColor` and the first `gl_FragData` are one target.
    targets.dedup_by_key(|target| target.location);
    targets
}
