//! The built-in outputs that a mesh shader has for each primitive. Those of its vertices are the
//! members of `gl_PerVertex`.

use hir::Builtin::SpirV;
use rspirv::spirv::{BuiltIn as B, ExecutionMode as Mode};

use super::Stages;
use super::variables::BuiltinVariable;
use crate::gate::{ALWAYS, Gate, SHADING_RATE};

const fn row(name: &'static str, ty: &'static str, gate: Gate, builtin: B) -> BuiltinVariable {
    BuiltinVariable {
        name,
        ty,
        reads: Stages::empty(),
        writes: Stages::MESH,
        gate,
        meaning: SpirV(builtin),
        per_vertex: false,
    }
}

/// The members of `gl_MeshPerPrimitiveEXT`.
pub static PRIMITIVE_MEMBERS: [BuiltinVariable; 5] = [
    row("gl_PrimitiveID", "int", ALWAYS, B::PrimitiveId),
    row("gl_Layer", "int", ALWAYS, B::Layer),
    row("gl_ViewportIndex", "int", ALWAYS, B::ViewportIndex),
    row("gl_CullPrimitiveEXT", "bool", ALWAYS, B::CullPrimitiveEXT),
    row("gl_PrimitiveShadingRateEXT", "int", SHADING_RATE, B::PrimitiveShadingRateKHR),
];

/// The arrays of indices, each with the `layout(...) out` that it goes with. Those words are read
/// as input modes wherever they stand.
pub static INDICES: [(BuiltinVariable, Mode); 3] = [
    (
        row("gl_PrimitivePointIndicesEXT", "uint", ALWAYS, B::PrimitivePointIndicesEXT),
        Mode::InputPoints,
    ),
    (
        row("gl_PrimitiveLineIndicesEXT", "uvec2", ALWAYS, B::PrimitiveLineIndicesEXT),
        Mode::InputLines,
    ),
    (
        row("gl_PrimitiveTriangleIndicesEXT", "uvec3", ALWAYS, B::PrimitiveTriangleIndicesEXT),
        Mode::Triangles,
    ),
];
