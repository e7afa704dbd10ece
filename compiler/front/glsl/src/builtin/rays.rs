//! The functions and constants of ray queries.

use hir::Intrinsic::RayQuery;
use hir::Scalar;
use rspirv::spirv::Op::{self, *};
use rspirv::spirv::RayFlags;

use super::functions::Row;
use crate::gate::{Gate, PRIMITIVE_CULLING, RAY_QUERIES, RAYS};

const fn row(name: &'static str, pattern: &'static str, op: Op) -> Row {
    (name, &[Scalar::Float], pattern, RayQuery(op))
}

/// A constant boolean after the query says whether the committed hit is meant, or the candidate.
#[rustfmt::skip]
pub const FUNCTIONS: &[Row] = &[
    row("rayQueryInitializeEXT", "-: Q A u u f3 f f3 f", RayQueryInitializeKHR),
    row("rayQueryProceedEXT", "b: Q", RayQueryProceedKHR),
    row("rayQueryTerminateEXT", "-: Q", RayQueryTerminateKHR),
    row("rayQueryConfirmIntersectionEXT", "-: Q", RayQueryConfirmIntersectionKHR),
    row("rayQueryGenerateIntersectionEXT", "-: Q f", RayQueryGenerateIntersectionKHR),
    row("rayQueryGetRayFlagsEXT", "u: Q", RayQueryGetRayFlagsKHR),
    row("rayQueryGetRayTMinEXT", "f: Q", RayQueryGetRayTMinKHR),
    row("rayQueryGetWorldRayOriginEXT", "f3: Q", RayQueryGetWorldRayOriginKHR),
    row("rayQueryGetWorldRayDirectionEXT", "f3: Q", RayQueryGetWorldRayDirectionKHR),
    row("rayQueryGetIntersectionCandidateAABBOpaqueEXT", "b: Q",
        RayQueryGetIntersectionCandidateAABBOpaqueKHR),
    row("rayQueryGetIntersectionTypeEXT", "u: Q !b", RayQueryGetIntersectionTypeKHR),
    row("rayQueryGetIntersectionTEXT", "f: Q !b", RayQueryGetIntersectionTKHR),
    row("rayQueryGetIntersectionFrontFaceEXT", "b: Q !b", RayQueryGetIntersectionFrontFaceKHR),
    row("rayQueryGetIntersectionBarycentricsEXT", "f2: Q !b",
        RayQueryGetIntersectionBarycentricsKHR),
    row("rayQueryGetIntersectionPrimitiveIndexEXT", "i: Q !b",
        RayQueryGetIntersectionPrimitiveIndexKHR),
    row("rayQueryGetIntersectionGeometryIndexEXT", "i: Q !b",
        RayQueryGetIntersectionGeometryIndexKHR),
    row("rayQueryGetIntersectionInstanceIdEXT", "i: Q !b", RayQueryGetIntersectionInstanceIdKHR),
    row("rayQueryGetIntersectionInstanceCustomIndexEXT", "i: Q !b",
        RayQueryGetIntersectionInstanceCustomIndexKHR),
    row("rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT", "u: Q !b",
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
    row("rayQueryGetIntersectionObjectRayOriginEXT", "f3: Q !b",
        RayQueryGetIntersectionObjectRayOriginKHR),
    row("rayQueryGetIntersectionObjectRayDirectionEXT", "f3: Q !b",
        RayQueryGetIntersectionObjectRayDirectionKHR),
    row("rayQueryGetIntersectionObjectToWorldEXT", "f43: Q !b",
        RayQueryGetIntersectionObjectToWorldKHR),
    row("rayQueryGetIntersectionWorldToObjectEXT", "f43: Q !b",
        RayQueryGetIntersectionWorldToObjectKHR),
];

pub const POSITION_FETCH_FUNCTIONS: &[Row] = &[row(
    "rayQueryGetIntersectionTriangleVertexPositionsEXT",
    "-: Q !b >V",
    RayQueryGetIntersectionTriangleVertexPositionsKHR,
)];

/// Without their `gl_`.
const CONSTANTS: &[(&str, u32, Gate)] = &[
    ("RayFlagsNoneEXT", RayFlags::NONE_KHR.bits(), RAYS),
    ("RayFlagsOpaqueEXT", RayFlags::OPAQUE_KHR.bits(), RAYS),
    ("RayFlagsNoOpaqueEXT", RayFlags::NO_OPAQUE_KHR.bits(), RAYS),
    ("RayFlagsTerminateOnFirstHitEXT", RayFlags::TERMINATE_ON_FIRST_HIT_KHR.bits(), RAYS),
    ("RayFlagsSkipClosestHitShaderEXT", RayFlags::SKIP_CLOSEST_HIT_SHADER_KHR.bits(), RAYS),
    ("RayFlagsCullBackFacingTrianglesEXT", RayFlags::CULL_BACK_FACING_TRIANGLES_KHR.bits(), RAYS),
    ("RayFlagsCullFrontFacingTrianglesEXT", RayFlags::CULL_FRONT_FACING_TRIANGLES_KHR.bits(), RAYS),
    ("RayFlagsCullOpaqueEXT", RayFlags::CULL_OPAQUE_KHR.bits(), RAYS),
    ("RayFlagsCullNoOpaqueEXT", RayFlags::CULL_NO_OPAQUE_KHR.bits(), RAYS),
    ("RayFlagsSkipTrianglesEXT", RayFlags::SKIP_TRIANGLES_KHR.bits(), PRIMITIVE_CULLING),
    ("RayFlagsSkipAABBEXT", RayFlags::SKIP_AAB_BS_KHR.bits(), PRIMITIVE_CULLING),
    ("HitKindFrontFacingTriangleEXT", 0xfe, RAYS),
    ("HitKindBackFacingTriangleEXT", 0xff, RAYS),
    ("RayQueryCommittedIntersectionNoneEXT", 0, RAY_QUERIES),
    ("RayQueryCommittedIntersectionTriangleEXT", 1, RAY_QUERIES),
    ("RayQueryCommittedIntersectionGeneratedEXT", 2, RAY_QUERIES),
    ("RayQueryCandidateIntersectionTriangleEXT", 0, RAY_QUERIES),
    ("RayQueryCandidateIntersectionAABBEXT", 1, RAY_QUERIES),
];

/// The value of the `uint` constant with this name, and where it exists.
pub fn constant(name: &str) -> Option<(&'static [u32], Gate)> {
    let name = name.strip_prefix("gl_")?;
    let (_, value, gate) = CONSTANTS.iter().find(|(known, ..)| *known == name)?;
    Some((std::slice::from_ref(value), *gate))
}
