//! Works out the pipeline state that was not given, and the execution modes that stages share.

use std::collections::BTreeMap;

use core_pipeline::{Attribute, ColorTarget, PipelineState, Slot, Stage, Topology};
use core_source::Diagnostic;

use super::reflect::scalar_kind;
use crate::{
    Intrinsic, Mode, Primitive, ScalarType, Shader, TessInfo, TessSpacing, Type, Variable, limits,
};

const DEFAULT_PATCH_SIZE: u8 = 3;
const TWO_VIEWS: u32 = 0b11;

pub fn find(shaders: &[Shader], stage: Stage) -> Option<&Shader> {
    shaders.iter().find(|shader| shader.stage() == stage)
}

pub fn infer(shaders: &[Shader], given: &PipelineState) -> PipelineState {
    let tessellates =
        find(shaders, Stage::TessControl).or(find(shaders, Stage::TessEval)).is_some();
    let topology =
        match find(shaders, Stage::Geometry).and_then(|shader| shader.info.geometry.input) {
            _ if tessellates => Topology::Patches,
            Some(Primitive::Points) => Topology::Points,
            Some(Primitive::Lines) => Topology::Lines,
            Some(Primitive::LinesAdjacency) => Topology::LinesAdjacency,
            Some(Primitive::TrianglesAdjacency) => Topology::TrianglesAdjacency,
            _ => Topology::Triangles,
        };
    let mut instrs = shaders.iter().flat_map(|shader| &shader.main().instrs);
    let uses_views =
        instrs.any(|instr| matches!(instr.intrinsic(), Some((Intrinsic::LoadViewIndex, _))));
    PipelineState {
        topology: given.topology.or(Some(topology)),
        patch_control_points: given.patch_control_points.or(Some(DEFAULT_PATCH_SIZE)),
        view_mask: given.view_mask.or(uses_views.then_some(TWO_VIEWS)),
        ..given.clone()
    }
}

pub fn complete_modes(shaders: &mut [Shader]) {
    let [control, evaluation] = [Stage::TessControl, Stage::TessEval]
        .map(|stage| find(shaders, stage).map(|s| s.info.tess).unwrap_or_default());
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
        *size = var.io_type().length().min(8) as u8;
    }
}

pub fn check_interface_sizes(shader: &Shader) -> Result<(), Diagnostic> {
    let too_large = |var: &Variable| {
        matches!(var.mode, Mode::ShaderIn | Mode::ShaderOut) && var.slot_count() > limits::IO_SLOTS
    };
    let Some((_, var)) = shader.variables.iter().find(|(_, var)| too_large(var)) else {
        return Ok(());
    };
    let message =
        format!("`{}` takes more than the limit of {} locations", var.name, limits::IO_SLOTS);
    Err(shader.trace.error(var.id.unwrap_or_default(), message))
}

/// Visits the scalar type and the number of dwords of each slot of a type.
fn for_each_slot(ty: &Type, visit: &mut impl FnMut(ScalarType, u8)) {
    let Type::Vector(scalar, components) = *ty else {
        return (0..ty.length())
            .filter_map(|index| ty.child(index))
            .for_each(|child| for_each_slot(&child, visit));
    };
    let dwords = components * scalar.bits.div_ceil(32);
    (0..dwords).step_by(4).for_each(|first| visit(scalar, (dwords - first).min(4)));
}

/// The widest variable at each slot of one side of a stage, and how many components it reaches.
fn slots(shader: Option<&Shader>, mode: Mode) -> BTreeMap<Slot, (&Variable, ScalarType, u8)> {
    let mut slots = BTreeMap::new();
    for (_, var) in shader.iter().flat_map(|shader| shader.variables.with_mode(mode)) {
        let mut next = var.location;
        for_each_slot(&var.ty, &mut |scalar, dwords| {
            let (Some(slot), reach) = (next, (var.component + dwords).min(4)) else { return };
            if slots.get(&slot).is_none_or(|(_, _, known)| *known < reach) {
                slots.insert(slot, (var, scalar, reach));
            }
            next = Some(slot.offset(1));
        });
    }
    slots
}

/// The attributes, tightly packed, and their total size.
pub fn attributes(shaders: &[Shader]) -> (Vec<Attribute>, u32) {
    let (mut attributes, mut offset) = (Vec::new(), 0);
    for (slot, (var, scalar, components)) in slots(find(shaders, Stage::Vertex), Mode::ShaderIn) {
        if let Slot::Attribute(location) = slot {
            attributes.push(Attribute {
                name: var.name.clone(),
                location,
                kind: scalar_kind(scalar.base),
                components,
                offset,
            });
            offset += 4 * u32::from(components);
        }
    }
    (attributes, offset)
}

pub fn color_targets(shaders: &[Shader]) -> Vec<ColorTarget> {
    let target = |(slot, (_, scalar, _)): (Slot, (&Variable, ScalarType, u8))| match slot {
        Slot::FragColor => Some(ColorTarget { location: 0, kind: scalar_kind(scalar.base) }),
        Slot::FragData(location) => Some(ColorTarget { location, kind: scalar_kind(scalar.base) }),
        _ => None,
    };
    let mut targets: Vec<_> = slots(find(shaders, Stage::Fragment), Mode::ShaderOut)
        .into_iter()
        .filter_map(target)
        .collect();
    targets.dedup_by_key(|target| target.location);
    targets
}
