//! The export of a mesh shader's primitive.
//!
//! Its first channel names the vertices, as that of any NGG primitive does. The second has what
//! other stages export with a vertex: the layer, the viewport and the shading rate.

use aco::Operand;
use core_pipeline::Slot;
use core_pipeline::executable::gcn::MeshShading;
use gcn_isa::immediate::export_target::PRIM;
use nir::AluOp;

use super::vertex_exports::hardware_shading_rate;
use super::{Outputs, export};
use crate::emit::{Emitter, UNDEFINED, or_zero};

/// The bit that makes a primitive null, so that the rasteriser skips it.
const NULL_BIT: u32 = 31;
/// How much higher the shading rate lies than in a vertex's export.
const SHADING_RATE_SHIFT: u32 = 26;

pub fn export_mesh_primitive(e: &mut Emitter, outputs: &Outputs, corners: u32, vertices: Operand) {
    e.because("primitive export");
    // Naming a vertex that is never exported would hang the GPU.
    let last = e.add(vertices, u32::MAX);
    let mut packed = Operand::ZERO;
    for (corner, index) in (0..corners).zip(outputs.get(Slot::PrimitiveIndices)) {
        let index = e.alu(AluOp::Umin, &[last, or_zero(index)]);
        packed = insert(e, packed, index, corner * e.chip().primitive_vertex_bits);
    }
    let written = |slot| Some(outputs.get(slot)[0]).filter(|value| !value.is_undefined());
    if let Some(is_culled) = written(Slot::CullPrimitive) {
        packed = insert(e, packed, is_culled, NULL_BIT);
    }

    let rate = written(Slot::ShadingRate).map(|flags| hardware_shading_rate(e, flags));
    let fields = [
        (written(Slot::Layer), e.chip().primitive_layer_shift),
        (written(Slot::Viewport), MeshShading::VIEWPORT_SHIFT),
        (rate, SHADING_RATE_SHIFT),
    ];
    let mut second = UNDEFINED;
    for (value, shift) in fields {
        if let Some(value) = value {
            second = insert(e, or_zero(second), value, shift);
        }
    }
    e.emit(export(PRIM, [packed, second, UNDEFINED, UNDEFINED], true));
}

fn insert(e: &mut Emitter, word: Operand, field: Operand, shift: u32) -> Operand {
    let placed = e.shl(field, shift);
    e.or(placed, word)
}
