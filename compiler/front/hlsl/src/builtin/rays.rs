//! The constants and the methods of `RayQuery`.

use rspirv::spirv::Op::{self, *};
use rspirv::spirv::RayFlags;

use crate::types::{Element, Numeric, Shape};

/// Each of these is a `uint`.
pub const ENUMERATIONS: [&str; 4] =
    ["RAY_FLAG", "RAYQUERY_FLAG", "COMMITTED_STATUS", "CANDIDATE_TYPE"];

const CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", RayFlags::NONE_KHR.bits()),
    ("RAY_FLAG_FORCE_OPAQUE", RayFlags::OPAQUE_KHR.bits()),
    ("RAY_FLAG_FORCE_NON_OPAQUE", RayFlags::NO_OPAQUE_KHR.bits()),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", RayFlags::TERMINATE_ON_FIRST_HIT_KHR.bits()),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", RayFlags::SKIP_CLOSEST_HIT_SHADER_KHR.bits()),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", RayFlags::CULL_BACK_FACING_TRIANGLES_KHR.bits()),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", RayFlags::CULL_FRONT_FACING_TRIANGLES_KHR.bits()),
    ("RAY_FLAG_CULL_OPAQUE", RayFlags::CULL_OPAQUE_KHR.bits()),
    ("RAY_FLAG_CULL_NON_OPAQUE", RayFlags::CULL_NO_OPAQUE_KHR.bits()),
    ("RAY_FLAG_SKIP_TRIANGLES", RayFlags::SKIP_TRIANGLES_KHR.bits()),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", RayFlags::SKIP_AAB_BS_KHR.bits()),
    ("RAYQUERY_FLAG_NONE", 0),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
];

pub fn constant(name: &str) -> Option<u32> {
    CONSTANTS.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
}

/// What a method gives.
#[derive(Clone, Copy)]
pub enum Answer {
    Nothing,
    Plain(Numeric),
    /// The `float3x4` of the `float4x3` that the instruction gives.
    Transposed,
    /// A `float3[3]`.
    Vertices,
    /// The opposite of the instruction's boolean.
    Negated,
}

const fn plain(element: Element, shape: Shape) -> Answer {
    Answer::Plain(Numeric { element, shape })
}

const BOOL: Answer = plain(Element::BOOL, Shape::Scalar);
const INT: Answer = plain(Element::INT, Shape::Scalar);
const UINT: Answer = plain(Element::UINT, Shape::Scalar);
const FLOAT: Answer = plain(Element::FLOAT, Shape::Scalar);
const FLOAT2: Answer = plain(Element::FLOAT, Shape::Vector(2));
const FLOAT3: Answer = plain(Element::FLOAT, Shape::Vector(3));
const FLOAT4X3: Answer = plain(Element::FLOAT, Shape::Matrix(4, 3));

type Row = (&'static str, Answer, Op);

const OF_QUERY: &[Row] = &[
    ("Proceed", BOOL, RayQueryProceedKHR),
    ("Abort", Answer::Nothing, RayQueryTerminateKHR),
    ("CommitNonOpaqueTriangleHit", Answer::Nothing, RayQueryConfirmIntersectionKHR),
    ("RayFlags", UINT, RayQueryGetRayFlagsKHR),
    ("RayTMin", FLOAT, RayQueryGetRayTMinKHR),
    ("WorldRayOrigin", FLOAT3, RayQueryGetWorldRayOriginKHR),
    ("WorldRayDirection", FLOAT3, RayQueryGetWorldRayDirectionKHR),
    (
        "CandidateProceduralPrimitiveNonOpaque",
        Answer::Negated,
        RayQueryGetIntersectionCandidateAABBOpaqueKHR,
    ),
];

const TABLE_OFFSET: Op = RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR;

/// These follow `Candidate`, and the next `Committed`.
const OF_CANDIDATE: &[Row] = &[
    ("Type", UINT, RayQueryGetIntersectionTypeKHR),
    ("TriangleRayT", FLOAT, RayQueryGetIntersectionTKHR),
];
const OF_COMMITTED: &[Row] = &[
    ("Status", UINT, RayQueryGetIntersectionTypeKHR),
    ("RayT", FLOAT, RayQueryGetIntersectionTKHR),
];

/// These follow either. Direct3D's instance *index* is Vulkan's *id*, and its *ID* is Vulkan's
/// *custom index*.
const OF_HIT: &[Row] = &[
    ("InstanceIndex", UINT, RayQueryGetIntersectionInstanceIdKHR),
    ("InstanceID", UINT, RayQueryGetIntersectionInstanceCustomIndexKHR),
    ("InstanceContributionToHitGroupIndex", UINT, TABLE_OFFSET),
    ("GeometryIndex", UINT, RayQueryGetIntersectionGeometryIndexKHR),
    ("PrimitiveIndex", UINT, RayQueryGetIntersectionPrimitiveIndexKHR),
    ("TriangleBarycentrics", FLOAT2, RayQueryGetIntersectionBarycentricsKHR),
    ("TriangleFrontFace", BOOL, RayQueryGetIntersectionFrontFaceKHR),
    ("ObjectRayOrigin", FLOAT3, RayQueryGetIntersectionObjectRayOriginKHR),
    ("ObjectRayDirection", FLOAT3, RayQueryGetIntersectionObjectRayDirectionKHR),
    ("ObjectToWorld4x3", FLOAT4X3, RayQueryGetIntersectionObjectToWorldKHR),
    ("WorldToObject4x3", FLOAT4X3, RayQueryGetIntersectionWorldToObjectKHR),
    ("ObjectToWorld3x4", Answer::Transposed, RayQueryGetIntersectionObjectToWorldKHR),
    ("WorldToObject3x4", Answer::Transposed, RayQueryGetIntersectionWorldToObjectKHR),
];

/// Slang has Vulkan's names too.
const OF_HIT_IN_SLANG: &[Row] = &[
    ("RayInstanceId", INT, RayQueryGetIntersectionInstanceIdKHR),
    ("RayInstanceCustomIndex", INT, RayQueryGetIntersectionInstanceCustomIndexKHR),
    ("RayInstanceShaderBindingTableRecordOffset", UINT, TABLE_OFFSET),
    ("RayGeometryIndex", INT, RayQueryGetIntersectionGeometryIndexKHR),
    ("RayPrimitiveIndex", INT, RayQueryGetIntersectionPrimitiveIndexKHR),
    ("RayBarycentrics", FLOAT2, RayQueryGetIntersectionBarycentricsKHR),
    ("RayFrontFace", BOOL, RayQueryGetIntersectionFrontFaceKHR),
    ("RayObjectRayOrigin", FLOAT3, RayQueryGetIntersectionObjectRayOriginKHR),
    ("RayObjectRayDirection", FLOAT3, RayQueryGetIntersectionObjectRayDirectionKHR),
    ("RayObjectToWorld", FLOAT4X3, RayQueryGetIntersectionObjectToWorldKHR),
    ("RayWorldToObject", FLOAT4X3, RayQueryGetIntersectionWorldToObjectKHR),
    (
        "GetIntersectionTriangleVertexPositions",
        Answer::Vertices,
        RayQueryGetIntersectionTriangleVertexPositionsKHR,
    ),
];

/// A method that takes no arguments.
pub struct Method {
    pub op: Op,
    pub answer: Answer,
    /// `None` unless it is about one of the two hits.
    pub is_committed: Option<bool>,
}

pub fn method(name: &str, is_slang: bool) -> Option<Method> {
    let in_slang = if is_slang { OF_HIT_IN_SLANG } else { &[] };
    let groups = [
        ("", &[OF_QUERY][..], None),
        ("Candidate", &[OF_CANDIDATE, OF_HIT, in_slang], Some(false)),
        ("Committed", &[OF_COMMITTED, OF_HIT, in_slang], Some(true)),
    ];
    groups.into_iter().find_map(|(prefix, tables, is_committed)| {
        let rest = name.strip_prefix(prefix)?;
        let &(_, answer, op) = tables.iter().copied().flatten().find(|row| row.0 == rest)?;
        Some(Method { op, answer, is_committed })
    })
}
