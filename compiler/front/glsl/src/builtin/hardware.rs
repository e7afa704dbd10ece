//! The built-in functions of the extensions that expose a feature of the hardware. The rows are
//! like those of [`super::functions`].

use features::AmdInstruction::*;
use hir::Intrinsic::{Amd, Clock, Core, Interlock};
use hir::Scalar::{self, *};
use rspirv::spirv::{GroupOperation, Op, Scope};

use super::functions::{FLOAT, NUMBERS, Row};
use super::overload::Stages;
use crate::extension::Extension::*;
use crate::gate::{Gate, with};

const ANYWHERE: Stages = Stages::all();
const WORDS: &[Scalar] = &[Int, Uint, Float];

#[rustfmt::skip]
pub const GROUPS: &[(Gate, Stages, &[Row])] = &[
    (with(&[ARB_fragment_shader_interlock]), Stages::FRAG, &[
        (
            "beginInvocationInterlockARB beginInvocationInterlockNV",
            FLOAT, "-:", Interlock(Op::BeginInvocationInterlockEXT),
        ),
        (
            "endInvocationInterlockARB endInvocationInterlockNV",
            FLOAT, "-:", Interlock(Op::EndInvocationInterlockEXT),
        ),
    ]),
    (with(&[ARB_shader_clock]), ANYWHERE, &[
        ("clock2x32ARB", FLOAT, "u2:", Clock(Scope::Subgroup)),
        ("clockARB", FLOAT, "L:", Clock(Scope::Subgroup)),
    ]),
    (with(&[EXT_shader_realtime_clock]), ANYWHERE, &[
        ("clockRealtime2x32EXT", FLOAT, "u2:", Clock(Scope::Device)),
        ("clockRealtimeEXT", FLOAT, "L:", Clock(Scope::Device)),
    ]),
    (with(&[EXT_shader_quad_control]), ANYWHERE, &[
        ("subgroupQuadAll", FLOAT, "b: b", Core(Op::GroupNonUniformQuadAllKHR)),
        ("subgroupQuadAny", FLOAT, "b: b", Core(Op::GroupNonUniformQuadAnyKHR)),
    ]),
    (with(&[AMD_gcn_shader]), ANYWHERE, &[
        ("cubeFaceIndexAMD", FLOAT, "f: f3", Amd(CubeFaceIndex)),
        ("cubeFaceCoordAMD", FLOAT, "f2: f3", Amd(CubeFaceCoord)),
        ("timeAMD", FLOAT, "L:", Amd(Time)),
    ]),
    (AMD_BALLOT, ANYWHERE, &[
        ("swizzleInvocationsAMD", WORDS, "Tn: Tn !u4", Amd(SwizzleInvocations)),
        ("swizzleInvocationsMaskedAMD", WORDS, "Tn: Tn !u3", Amd(SwizzleInvocationsMasked)),
        ("writeInvocationAMD", WORDS, "Tn: Tn Tn u", Amd(WriteInvocation)),
        ("mbcntAMD", FLOAT, "u: L", Amd(Mbcnt)),
    ]),
    (with(&[AMD_shader_explicit_vertex_parameter]), Stages::FRAG, &[
        ("interpolateAtVertexAMD", NUMBERS, "Tn: &Tn !u", Amd(InterpolateAtVertex)),
    ]),
];

pub const AMD_BALLOT: Gate = with(&[AMD_shader_ballot]);

/// Reads a name such as `minInvocationsInclusiveScanNonUniformAMD`. Inactive lanes take no part in
/// any reduction here, so `NonUniform` changes nothing.
pub fn amd_reduction(name: &str) -> Option<(Op, GroupOperation)> {
    let (combination, rest) = name.strip_suffix("AMD")?.split_once("Invocations")?;
    let op = match combination {
        "add" => Op::GroupNonUniformFAdd,
        "min" => Op::GroupNonUniformFMin,
        "max" => Op::GroupNonUniformFMax,
        _ => return None,
    };
    let operation = match rest.strip_suffix("NonUniform").unwrap_or(rest) {
        "" => GroupOperation::Reduce,
        "InclusiveScan" => GroupOperation::InclusiveScan,
        "ExclusiveScan" => GroupOperation::ExclusiveScan,
        _ => return None,
    };
    Some((op, operation))
}
