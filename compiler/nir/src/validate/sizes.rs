//! The sizes that each intrinsic takes and gives. The passes and the back ends handle no others.

use core_pipeline::chips::gcn::{MatrixProduct, MatrixRole};

use crate::Intrinsic::*;
use crate::{AluOp, IndexKind, Intrinsic, IntrinsicFlags, Shape};

/// `name` is what the table of intrinsics calls the source.
pub fn source_fits(intrinsic: Intrinsic, name: &str, source: Shape, result: Shape) -> bool {
    match name {
        "offset" if matches!(intrinsic, InterpDerefAtOffset | LoadBarycentricAtOffset) => {
            source == Shape::new(2, 32)
        }
        "element" | "offset" | "vertex" | "sample" | "lane" | "mask" | "delta" | "code" => {
            source == Shape::WORD
        }
        "primitive" | "vertices" | "primitives" => source == Shape::WORD,
        "grid" => source == Shape::new(3, 32),
        "flags" | "cull_mask" | "t" | "t_min" | "t_max" => source == Shape::WORD,
        "origin" | "direction" | "inverse_direction" => source == Shape::new(3, 32),
        "structure" | "node" => source == Shape::new(1, 64),
        "condition" => source == Shape::BOOL,
        "address" => source == Shape::new(1, 64),
        "barycentrics" => source == Shape::new(2, 32),
        "ballot" => is_ballot(source),
        "coord" => matches!(source.bits, 16 | 32),
        "data" | "compare" => source == result && source.components == 1 && source.bits > 1,
        "value" => match intrinsic {
            VoteIeq => true,
            VoteFeq => source.bits >= 16,
            _ if accesses_memory(intrinsic) => is_memory_piece(source, 4),
            _ => result == Shape::NONE || source == result,
        },
        _ => true,
    }
}

pub fn result_fits(intrinsic: Intrinsic, result: Shape) -> bool {
    match intrinsic {
        LoadFrontFace | LoadHelperInvocation | IsHelperInvocation | IsSparseTexelsResident => {
            result == Shape::BOOL
        }
        Elect | VoteAny | VoteAll | VoteIeq | VoteFeq | InverseBallot | BallotBitfieldExtract => {
            result == Shape::BOOL
        }
        LoadTessCoordXy | LoadPointCoord | LoadSamplePos => result == Shape::new(2, 32),
        LoadBarycentricPixel | LoadBarycentricCentroid | LoadBarycentricSample => {
            result == Shape::new(2, 32)
        }
        LoadBarycentricAtSample | LoadBarycentricAtOffset => result == Shape::new(2, 32),
        LoadTessCoord
        | LoadBarycentricCoord
        | LoadBarycentricCoordCentroid
        | LoadBarycentricCoordSample => result == Shape::new(3, 32),
        LoadLocalInvocationId | LoadGlobalInvocationId => result == Shape::new(3, 32),
        LoadWorkgroupId | LoadNumWorkgroups | LoadWorkgroupSize => result == Shape::new(3, 32),
        RqProceed => result == Shape::BOOL,
        LoadAccelerationStructure => result == Shape::new(1, 64),
        BvhIntersectRay => result == Shape::new(4, 32),
        LoadFragCoord | CubeFace => result == Shape::new(4, 32),
        LoadFullyCovered | QuadVoteAny => result == Shape::BOOL,
        ShaderClock | DeviceClock => result == Shape::new(2, 32),
        ImageFragmentMask | ImageDerefFragmentMask => result == Shape::WORD,
        ImageFragmentLoad | ImageDerefFragmentLoad => is_texel(result, false),
        Ballot | LoadSubgroupEqMask | LoadSubgroupGeMask | LoadSubgroupGtMask => is_ballot(result),
        LoadSubgroupLeMask | LoadSubgroupLtMask => is_ballot(result),
        BallotBitCountReduce | BallotBitCountInclusive | BallotBitCountExclusive => {
            result == Shape::WORD
        }
        BallotFindLsb | BallotFindMsb | FirstInvocation => result == Shape::WORD,
        GetSsboSize | DerefBufferArrayLength | ImageSamples | ImageDerefSamples => {
            result == Shape::WORD
        }
        ImageSize | ImageDerefSize => result.bits == 32 && result.components <= 4,
        ImageLoad | ImageDerefLoad => is_texel(result, false),
        ImageSparseLoad | ImageDerefSparseLoad => is_texel(result, true),
        _ if intrinsic.is_derivative() => matches!(result.bits, 16 | 32),
        LoadUbo | LoadPushConstant | LoadConstant | LoadSsbo | LoadGlobal => {
            is_memory_piece(result, 16)
        }
        LoadShared | LoadTaskPayload | LoadScratch => is_memory_piece(result, 4),
        _ if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) => result == Shape::WORD,
        _ => true,
    }
}

/// A sparse read ends in a residency code. Back ends refuse 64-bit texels by name; the front end
/// reads one as two channels of 32 bits.
pub fn is_texel(shape: Shape, is_sparse: bool) -> bool {
    shape.bits >= 16 && (1..=4).contains(&shape.components.saturating_sub(is_sparse.into()))
}

/// Whether a reduction or a scan of values with so many bits may use this operation.
pub fn can_combine(op: AluOp, bits: u8) -> bool {
    use AluOp::*;
    match op {
        Iand | Ior | Ixor => true,
        Iadd | Imul | Imin | Imax | Umin | Umax => bits > 1,
        Fadd | Fmul | Fmin | Fmax => bits >= 16,
        _ => false,
    }
}

/// Each operand is two sources: its first four registers, and the others or else one that is unused.
pub fn fit_matrix_product(product: MatrixProduct, sources: &[Shape], result: Shape) -> bool {
    let registers = |role| product.layout(role).registers();
    let expected = MatrixRole::ALL.into_iter().flat_map(|role| {
        let counts = [registers(role).min(4), registers(role).saturating_sub(4).max(1)];
        counts.map(|count| Shape::new(count, 32))
    });
    matches!(product.wave_size, 32 | 64)
        && expected.eq(sources.iter().copied())
        && result == Shape::new(registers(MatrixRole::Accumulator), 32)
}

fn is_ballot(shape: Shape) -> bool {
    shape.bits >= 32 && shape.bytes() <= 16
}

fn accesses_memory(intrinsic: Intrinsic) -> bool {
    intrinsic.has_index(IndexKind::Align)
}

/// One small scalar, or whole dwords: what `lower/memory.rs` splits an access into.
fn is_memory_piece(shape: Shape, most_dwords: u8) -> bool {
    match shape.bits {
        8 | 16 => shape.components == 1,
        bits => bits == 32 && shape.components <= most_dwords,
    }
}
