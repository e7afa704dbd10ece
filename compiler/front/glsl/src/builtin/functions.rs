//! The built-in functions that take no image. [`super::signature`] explains the patterns.

use std::rc::Rc;

use hir::BinaryOp;
use hir::Intrinsic::{self, *};
use hir::Scalar::{self, *};
use rspirv::spirv::{
    GlslStd450Op as Ext, GroupOperation, MemorySemantics as Semantics, Op, Scope as Among,
};

use super::overload::{Overload, Stages};
use super::{hardware, rays, signature};
use crate::extension::Extension::*;
use crate::gate::*;
use crate::language::Language;
use crate::type_names::scalar_gate;

/// No intrinsic does its work, so the checker turns its call into a product.
pub const FIXED_TRANSFORM: &str = "ftransform";

/// Names between spaces, the scalars that `T` stands for, patterns between `|`, and meaning.
pub(super) type Row = (&'static str, &'static [Scalar], &'static str, Intrinsic);

/// Also for the rows that have no `T`, which are expanded once.
pub(super) const FLOAT: &[Scalar] = &[Float];
const UP_TO_FLOAT: &[Scalar] = &[Half, Float];
const REALS: &[Scalar] = &[Half, Float, Double];
const SIGNED: &[Scalar] = &[Int8, Int16, Int, Int64];
const INT_UINT: &[Scalar] = &[Int, Uint];
const ANY: &[Scalar] =
    &[Bool, Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64, Half, Float, Double];
pub(super) const NUMBERS: &[Scalar] =
    &[Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64, Half, Float, Double];
const BITS: &[Scalar] = &[Bool, Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64];
const INTEGERS: &[Scalar] = &[Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64];

const UNARY: &str = "Tn: Tn";
const BINARY: &str = "Tn: Tn Tn";
const WITH_SCALAR: &str = "Tn: Tn Tn|Tv: Tv T";
const CLAMP: &str = "Tn: Tn Tn Tn|Tv: Tv T T";
const COMPARE: &str = "bv: Tv Tv";

const BASIC: &[Row] = &[
    ("radians", UP_TO_FLOAT, UNARY, Math(Ext::Radians)),
    ("degrees", UP_TO_FLOAT, UNARY, Math(Ext::Degrees)),
    ("sin", UP_TO_FLOAT, UNARY, Math(Ext::Sin)),
    ("cos", UP_TO_FLOAT, UNARY, Math(Ext::Cos)),
    ("tan", UP_TO_FLOAT, UNARY, Math(Ext::Tan)),
    ("asin", UP_TO_FLOAT, UNARY, Math(Ext::Asin)),
    ("acos", UP_TO_FLOAT, UNARY, Math(Ext::Acos)),
    ("atan", UP_TO_FLOAT, UNARY, Math(Ext::Atan)),
    ("atan", UP_TO_FLOAT, BINARY, Math(Ext::Atan2)),
    ("pow", UP_TO_FLOAT, BINARY, Math(Ext::Pow)),
    ("exp", UP_TO_FLOAT, UNARY, Math(Ext::Exp)),
    ("log", UP_TO_FLOAT, UNARY, Math(Ext::Log)),
    ("exp2", UP_TO_FLOAT, UNARY, Math(Ext::Exp2)),
    ("log2", UP_TO_FLOAT, UNARY, Math(Ext::Log2)),
    ("sqrt", REALS, UNARY, Math(Ext::Sqrt)),
    ("inversesqrt", REALS, UNARY, Math(Ext::InverseSqrt)),
    ("abs", REALS, UNARY, Math(Ext::FAbs)),
    ("sign", REALS, UNARY, Math(Ext::FSign)),
    ("floor", REALS, UNARY, Math(Ext::Floor)),
    ("ceil", REALS, UNARY, Math(Ext::Ceil)),
    ("fract", REALS, UNARY, Math(Ext::Fract)),
    ("mod", REALS, WITH_SCALAR, Core(Op::FMod)),
    ("min", REALS, WITH_SCALAR, Math(Ext::FMin)),
    ("max", REALS, WITH_SCALAR, Math(Ext::FMax)),
    ("clamp", REALS, CLAMP, Math(Ext::FClamp)),
    ("mix", REALS, "Tn: Tn Tn Tn|Tv: Tv Tv T", Math(Ext::FMix)),
    ("step", REALS, "Tn: Tn Tn|Tv: T Tv", Math(Ext::Step)),
    ("smoothstep", REALS, "Tn: Tn Tn Tn|Tv: T T Tv", Math(Ext::SmoothStep)),
    ("length", REALS, "T: Tn", Math(Ext::Length)),
    ("distance", REALS, "T: Tn Tn", Math(Ext::Distance)),
    ("dot", REALS, "T: Tv Tv", Core(Op::Dot)),
    ("dot", REALS, "T: T T", Componentwise(BinaryOp::Mul)),
    ("cross", REALS, "T3: T3 T3", Math(Ext::Cross)),
    ("normalize", REALS, UNARY, Math(Ext::Normalize)),
    ("faceforward", REALS, "Tn: Tn Tn Tn", Math(Ext::FaceForward)),
    ("reflect", REALS, BINARY, Math(Ext::Reflect)),
    ("refract", REALS, "Tn: Tn Tn T", Math(Ext::Refract)),
    ("matrixCompMult", REALS, "Tcr: Tcr Tcr", Componentwise(BinaryOp::Mul)),
    ("lessThan", NUMBERS, COMPARE, Componentwise(BinaryOp::Less)),
    ("lessThanEqual", NUMBERS, COMPARE, Componentwise(BinaryOp::LessEqual)),
    ("greaterThan", NUMBERS, COMPARE, Componentwise(BinaryOp::Greater)),
    ("greaterThanEqual", NUMBERS, COMPARE, Componentwise(BinaryOp::GreaterEqual)),
    ("equal", ANY, COMPARE, Componentwise(BinaryOp::Equal)),
    ("notEqual", ANY, COMPARE, Componentwise(BinaryOp::NotEqual)),
    ("any", &[Bool], "b: bv", Core(Op::Any)),
    ("all", &[Bool], "b: bv", Core(Op::All)),
    ("not", &[Bool], "bv: bv", Core(Op::LogicalNot)),
];

const SINCE_130: &[Row] = &[
    ("sinh", UP_TO_FLOAT, UNARY, Math(Ext::Sinh)),
    ("cosh", UP_TO_FLOAT, UNARY, Math(Ext::Cosh)),
    ("tanh", UP_TO_FLOAT, UNARY, Math(Ext::Tanh)),
    ("asinh", UP_TO_FLOAT, UNARY, Math(Ext::Asinh)),
    ("acosh", UP_TO_FLOAT, UNARY, Math(Ext::Acosh)),
    ("atanh", UP_TO_FLOAT, UNARY, Math(Ext::Atanh)),
    ("trunc", REALS, UNARY, Math(Ext::Trunc)),
    ("roundEven", REALS, UNARY, Math(Ext::RoundEven)),
    ("modf", REALS, "Tn: Tn >Tn", MathPair(Ext::ModfStruct)),
    ("mix", REALS, "Tn: Tn Tn bn", Select),
    ("isnan", REALS, "bn: Tn", Core(Op::IsNan)),
    ("isinf", REALS, "bn: Tn", Core(Op::IsInf)),
];

const INTEGER_FUNCTIONS: &[Row] = &[
    ("frexp", UP_TO_FLOAT, "Tn: Tn >in", MathPair(Ext::FrexpStruct)),
    ("ldexp", UP_TO_FLOAT, "Tn: Tn in", Math(Ext::Ldexp)),
    ("uaddCarry", &[Uint], "Tn: Tn Tn >Tn", CorePair(Op::IAddCarry)),
    ("usubBorrow", &[Uint], "Tn: Tn Tn >Tn", CorePair(Op::ISubBorrow)),
    ("umulExtended", &[Uint], "-: Tn Tn >Tn >Tn", CorePair(Op::UMulExtended)),
    ("imulExtended", &[Int], "-: Tn Tn >Tn >Tn", CorePair(Op::SMulExtended)),
    ("bitfieldExtract", INT_UINT, "Tn: Tn i i", Core(Op::BitFieldSExtract)),
    ("bitfieldInsert", INT_UINT, "Tn: Tn Tn i i", Core(Op::BitFieldInsert)),
    ("bitfieldReverse", INT_UINT, UNARY, Core(Op::BitReverse)),
    ("bitCount", INT_UINT, "in: Tn", Core(Op::BitCount)),
    ("findLSB", INT_UINT, "in: Tn", Math(Ext::FindILsb)),
    ("findMSB", INT_UINT, "in: Tn", Math(Ext::FindSMsb)),
];

const SMALL: &[Scalar] = &[Int8, Uint8, Int16, Uint16];
const SMALL_OR_LONG: &[Scalar] = &[Int8, Uint8, Int16, Uint16, Int64, Uint64];
const SIZED_INTEGER_FUNCTIONS: &[Row] = &[
    ("frexp", &[Half], "Tn: Tn >sn", MathPair(Ext::FrexpStruct)),
    ("bitfieldExtract", SMALL, "Tn: Tn i i", Core(Op::BitFieldSExtract)),
    ("bitfieldInsert", SMALL, "Tn: Tn Tn i i", Core(Op::BitFieldInsert)),
    ("bitfieldReverse", SMALL, UNARY, Core(Op::BitReverse)),
    ("bitCount", SMALL_OR_LONG, "In: Tn", Core(Op::BitCount)),
    ("findLSB", SMALL_OR_LONG, "In: Tn", Math(Ext::FindILsb)),
    ("findMSB", SMALL_OR_LONG, "In: Tn", Math(Ext::FindSMsb)),
];

const CAST: Intrinsic = Core(Op::Bitcast);
/// A row is only made where its scalar exists, so here the scalars serve as gates.
const SIZED_CASTS: &[Row] = &[
    ("doubleBitsToInt64", &[Int64], "ln: dn", CAST),
    ("doubleBitsToUint64", &[Int64], "Ln: dn", CAST),
    ("int64BitsToDouble", &[Int64], "dn: ln", CAST),
    ("uint64BitsToDouble", &[Int64], "dn: Ln", CAST),
    ("packInt2x32 pack64", &[Int64], "l: i2", CAST),
    ("packUint2x32 pack64", &[Int64], "L: u2", CAST),
    ("unpackInt2x32 unpack32", &[Int64], "i2: l", CAST),
    ("unpackUint2x32 unpack32", &[Int64], "u2: L", CAST),
    ("float16BitsToInt16 halfBitsToInt16", &[Half], "In: hn", CAST),
    ("float16BitsToUint16 halfBitsToUint16", &[Half], "Un: hn", CAST),
    ("int16BitsToFloat16 int16BitsToHalf", &[Half], "hn: In", CAST),
    ("uint16BitsToFloat16 uint16BitsToHalf", &[Half], "hn: Un", CAST),
    ("packFloat2x16", &[Half], "u: h2", CAST),
    ("unpackFloat2x16", &[Half], "h2: u", CAST),
    ("packInt2x16 pack32", &[Int16], "i: I2", CAST),
    ("packUint2x16 pack32", &[Int16], "u: U2", CAST),
    ("packInt4x16 pack64", &[Int16], "l: I4", CAST),
    ("packUint4x16 pack64", &[Int16], "L: U4", CAST),
    ("unpackInt2x16 unpack16", &[Int16], "I2: i", CAST),
    ("unpackUint2x16 unpack16", &[Int16], "U2: u", CAST),
    ("unpackInt4x16 unpack16", &[Int16], "I4: l", CAST),
    ("unpackUint4x16 unpack16", &[Int16], "U4: L", CAST),
    ("pack16", &[Int8], "s: I2|S: U2", CAST),
    ("pack32", &[Int8], "i: I4|u: U4", CAST),
    ("unpack8", &[Int8], "I4: i|U4: u|I2: s|U2: S", CAST),
    ("packDouble2x32", &[Double], "d: u2", Math(Ext::PackDouble2x32)),
    ("unpackDouble2x32", &[Double], "u2: d", Math(Ext::UnpackDouble2x32)),
];

const ALL_MEMORY: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);
const ANY_MEMORY_ACCESS: Gate = since(400, 310).or(&[
    ARB_shader_image_load_store,
    ARB_compute_shader,
    ARB_shader_storage_buffer_object,
]);
const MEMORY_ATOMICS: Gate =
    since(430, 310).or(&[ARB_shader_storage_buffer_object, ARB_compute_shader]);
const DERIVATIVE_CONTROL: Gate = since(450, NEVER).or(&[
    ARB_derivative_control,
    KHR_compute_shader_derivatives,
    NV_compute_shader_derivatives,
]);
const BIT_FIELDS: Gate = since(400, 310).or(&[ARB_gpu_shader5, MESA_shader_integer_functions]);
const ANYWHERE: Stages = Stages::all();

const fn subgroup(
    name: &'static str,
    scalars: &'static [Scalar],
    pattern: &'static str,
    op: Op,
) -> Row {
    (name, scalars, pattern, Subgroup(op, None))
}

const fn atomics(integers: &'static [Scalar]) -> [Row; 8] {
    [
        ("atomicAdd", integers, "T: &T T", Atomic(Op::AtomicIAdd)),
        ("atomicMin", integers, "T: &T T", Atomic(Op::AtomicSMin)),
        ("atomicMax", integers, "T: &T T", Atomic(Op::AtomicSMax)),
        ("atomicAnd", integers, "T: &T T", Atomic(Op::AtomicAnd)),
        ("atomicOr", integers, "T: &T T", Atomic(Op::AtomicOr)),
        ("atomicXor", integers, "T: &T T", Atomic(Op::AtomicXor)),
        ("atomicExchange", integers, "T: &T T", Atomic(Op::AtomicExchange)),
        ("atomicCompSwap", integers, "T: &T T T", Atomic(Op::AtomicCompareExchange)),
    ]
}

const fn memory_barrier(name: &'static str, scope: Among, memory: Semantics) -> Row {
    (name, FLOAT, "-:", MemoryBarrier(scope, memory))
}

const fn counter(names: &'static str, op: Op) -> Row {
    (names, FLOAT, "u: a u", Atomic(op))
}

const fn ballot_count(name: &'static str, operation: GroupOperation) -> Row {
    (name, &[Uint], "u: u4", Subgroup(Op::GroupNonUniformBallotBitCount, Some(operation)))
}

/// Where each group of functions exists.
#[rustfmt::skip]
const GROUPS: &[(Gate, Stages, &[Row])] = &[
    (ALWAYS, ANYWHERE, BASIC),
    (ALWAYS, ANYWHERE, SIZED_CASTS),
    (V130, ANYWHERE, SINCE_130),
    (GPU_SHADER4, ANYWHERE, &[("round", REALS, UNARY, Math(Ext::Round))]),
    (SHADER4_ONLY, ANYWHERE, &[("truncate", FLOAT, UNARY, Math(Ext::Trunc))]),
    (SIZED_TYPES, ANYWHERE, SIZED_INTEGER_FUNCTIONS),
    // The specification adds these in 1.30, but Mesa has them from 1.10 and shaders rely on that.
    (since(110, 300), ANYWHERE, &[
        ("abs", SIGNED, UNARY, Math(Ext::FAbs)),
        ("sign", SIGNED, UNARY, Math(Ext::FSign)),
        ("min", INTEGERS, WITH_SCALAR, Math(Ext::FMin)),
        ("max", INTEGERS, WITH_SCALAR, Math(Ext::FMax)),
        ("clamp", INTEGERS, CLAMP, Math(Ext::FClamp)),
    ]),
    (BIT_FIELDS, ANYWHERE, INTEGER_FUNCTIONS),
    (V120, ANYWHERE, &[
        ("outerProduct", REALS, "Tcr: Tr Tc", Core(Op::OuterProduct)),
        ("transpose", REALS, "Trc: Tcr", Core(Op::Transpose)),
    ]),
    (since(140, 300), ANYWHERE, &[("inverse", REALS, "Tcc: Tcc", Math(Ext::MatrixInverse))]),
    (since(150, 300), ANYWHERE, &[("determinant", REALS, "T: Tcc", Math(Ext::Determinant))]),
    (since(450, 310).or(&[EXT_shader_integer_mix, ARB_ES3_1_compatibility]), ANYWHERE, &[
        ("mix", BITS, "Tn: Tn Tn bn", Select),
    ]),
    (GPU_SHADER5, ANYWHERE, &[("fma", UP_TO_FLOAT, "Tn: Tn Tn Tn", Math(Ext::Fma))]),
    (DOUBLE, ANYWHERE, &[
        ("fma", &[Double], "Tn: Tn Tn Tn", Math(Ext::Fma)),
        ("frexp", &[Double], "Tn: Tn >in", MathPair(Ext::FrexpStruct)),
        ("ldexp", &[Double], "Tn: Tn in", Math(Ext::Ldexp)),
    ]),
    (since(330, 300).or(&[ARB_shader_bit_encoding, ARB_gpu_shader5]), ANYWHERE, &[
        ("floatBitsToInt", FLOAT, "in: fn", CAST),
        ("floatBitsToUint", FLOAT, "un: fn", CAST),
        ("intBitsToFloat", FLOAT, "fn: in", CAST),
        ("uintBitsToFloat", FLOAT, "fn: un", CAST),
    ]),
    (since(400, 300).or(&[ARB_shading_language_packing, ARB_gpu_shader5]), ANYWHERE, &[
        ("packUnorm2x16", FLOAT, "u: f2", Math(Ext::PackUnorm2x16)),
        ("unpackUnorm2x16", FLOAT, "f2: u", Math(Ext::UnpackUnorm2x16)),
    ]),
    (since(420, 300).or(&[ARB_shading_language_packing]), ANYWHERE, &[
        ("packSnorm2x16", FLOAT, "u: f2", Math(Ext::PackSnorm2x16)),
        ("unpackSnorm2x16", FLOAT, "f2: u", Math(Ext::UnpackSnorm2x16)),
        ("packHalf2x16", FLOAT, "u: f2", Math(Ext::PackHalf2x16)),
        ("unpackHalf2x16", FLOAT, "f2: u", Math(Ext::UnpackHalf2x16)),
    ]),
    (since(400, 310).or(&[ARB_shading_language_packing, ARB_gpu_shader5]), ANYWHERE, &[
        ("packUnorm4x8", FLOAT, "u: f4", Math(Ext::PackUnorm4x8)),
        ("packSnorm4x8", FLOAT, "u: f4", Math(Ext::PackSnorm4x8)),
        ("unpackUnorm4x8", FLOAT, "f4: u", Math(Ext::UnpackUnorm4x8)),
        ("unpackSnorm4x8", FLOAT, "f4: u", Math(Ext::UnpackSnorm4x8)),
    ]),
    (DESKTOP.only(Scope::OpenGl), ANYWHERE, &[
        // The specification lets noise be always 0.
        ("noise1", FLOAT, "f: fn", Zero),
        ("noise2", FLOAT, "f2: fn", Zero),
        ("noise3", FLOAT, "f3: fn", Zero),
        ("noise4", FLOAT, "f4: fn", Zero),
    ]),
    (COMPATIBILITY, Stages::VERT, &[(FIXED_TRANSFORM, FLOAT, "f4:", Zero)]),
    (since(110, 300).or(&[OES_standard_derivatives]), Stages::FRAG, &[
        ("dFdx", UP_TO_FLOAT, UNARY, Core(Op::DPdx)),
        ("dFdy", UP_TO_FLOAT, UNARY, Core(Op::DPdy)),
        ("fwidth", UP_TO_FLOAT, UNARY, Core(Op::Fwidth)),
    ]),
    (DERIVATIVE_CONTROL, Stages::FRAG, &[
        ("dFdxFine", UP_TO_FLOAT, UNARY, Core(Op::DPdxFine)),
        ("dFdyFine", UP_TO_FLOAT, UNARY, Core(Op::DPdyFine)),
        ("fwidthFine", UP_TO_FLOAT, UNARY, Core(Op::FwidthFine)),
        ("dFdxCoarse", UP_TO_FLOAT, UNARY, Core(Op::DPdxCoarse)),
        ("dFdyCoarse", UP_TO_FLOAT, UNARY, Core(Op::DPdyCoarse)),
        ("fwidthCoarse", UP_TO_FLOAT, UNARY, Core(Op::FwidthCoarse)),
    ]),
    (SAMPLE_INTERPOLATION, Stages::FRAG, &[
        ("interpolateAtCentroid", UP_TO_FLOAT, "Tn: &Tn", Interpolate(Ext::InterpolateAtCentroid)),
        ("interpolateAtSample", UP_TO_FLOAT, "Tn: &Tn i", Interpolate(Ext::InterpolateAtSample)),
        ("interpolateAtOffset", UP_TO_FLOAT, "Tn: &Tn f2", Interpolate(Ext::InterpolateAtOffset)),
    ]),
    // No chip has these, but glslang lets them stand in a function that is never called.
    (with(&[EXT_shader_explicit_arithmetic_types_float64]), Stages::FRAG, &[
        ("dFdx dFdxFine dFdxCoarse", &[Double], UNARY, Core(Op::DPdx)),
        ("dFdy dFdyFine dFdyCoarse", &[Double], UNARY, Core(Op::DPdy)),
        ("fwidth fwidthFine fwidthCoarse", &[Double], UNARY, Core(Op::Fwidth)),
        ("interpolateAtCentroid", &[Double], "Tn: &Tn", Interpolate(Ext::InterpolateAtCentroid)),
        ("interpolateAtSample", &[Double], "Tn: &Tn i", Interpolate(Ext::InterpolateAtSample)),
        ("interpolateAtOffset", &[Double], "Tn: &Tn d2", Interpolate(Ext::InterpolateAtOffset)),
    ]),
    (DEMOTE, Stages::FRAG, &[
        ("helperInvocationEXT", FLOAT, "b:", Core(Op::IsHelperInvocationEXT)),
    ]),
    (with(&[ARB_sparse_texture2]), ANYWHERE, &[
        ("sparseTexelsResidentARB", FLOAT, "b: i", Core(Op::ImageSparseTexelsResident)),
    ]),
    (ALWAYS, Stages::GEOM, &[
        ("EmitVertex", FLOAT, "-:", Core(Op::EmitVertex)),
        ("EndPrimitive", FLOAT, "-:", Core(Op::EndPrimitive)),
    ]),
    (STREAMS, Stages::GEOM, &[
        ("EmitStreamVertex", FLOAT, "-: !i", Core(Op::EmitStreamVertex)),
        ("EndStreamPrimitive", FLOAT, "-: !i", Core(Op::EndStreamPrimitive)),
    ]),
    (ALWAYS, Stages::TASK, &[
        ("EmitMeshTasksEXT", FLOAT, "-: u u u", Core(Op::EmitMeshTasksEXT)),
    ]),
    (ALWAYS, Stages::MESH, &[
        ("SetMeshOutputsEXT", FLOAT, "-: u u", Core(Op::SetMeshOutputsEXT)),
    ]),
    (ALWAYS, Stages::TESC.union(Stages::GROUPED), &[
        ("barrier", FLOAT, "-:", ControlBarrier(Among::Workgroup)),
    ]),
    (ANY_MEMORY_ACCESS, ANYWHERE, &[
        memory_barrier("memoryBarrier", Among::Device, ALL_MEMORY),
    ]),
    (COMPUTE, ANYWHERE, &[
        memory_barrier("memoryBarrierBuffer", Among::Device, Semantics::UNIFORM_MEMORY),
        memory_barrier("memoryBarrierAtomicCounter", Among::Device, Semantics::UNIFORM_MEMORY),
        memory_barrier("memoryBarrierImage", Among::Device, Semantics::IMAGE_MEMORY),
    ]),
    (COMPUTE, Stages::GROUPED, &[
        memory_barrier("memoryBarrierShared", Among::Device, Semantics::WORKGROUP_MEMORY),
        memory_barrier("groupMemoryBarrier", Among::Workgroup, ALL_MEMORY),
    ]),
    (MEMORY_ATOMICS, ANYWHERE, &atomics(INT_UINT)),
    (with(&[EXT_shader_atomic_int64, KHR_memory_scope_semantics]), ANYWHERE, &atomics(&[Int64, Uint64])),
    (with(&[EXT_shader_atomic_float]), ANYWHERE, &[
        ("atomicAdd", &[Float, Double], "T: &T T", Atomic(Op::AtomicIAdd)),
        ("atomicExchange", &[Float, Double], "T: &T T", Atomic(Op::AtomicExchange)),
    ]),
    (with(&[EXT_shader_atomic_float2]), ANYWHERE, &[
        ("atomicMin", &[Float, Double], "T: &T T", Atomic(Op::AtomicSMin)),
        ("atomicMax", &[Float, Double], "T: &T T", Atomic(Op::AtomicSMax)),
    ]),
    (MEMORY_SCOPES, ANYWHERE, &[
        ("controlBarrier", FLOAT, "-: !i !i !i !i", ScopedBarrier),
        ("memoryBarrier", FLOAT, "-: !i !i !i", ScopedBarrier),
    ]),
    (with(&[EXT_integer_dot_product]), ANYWHERE, &[
        ("dotEXT", &[Int8, Int16, Int], "u: Uv Uv|i: Iv Iv|i: Iv Uv|i: Uv Iv", IntegerDot),
        ("dotEXT", &[Int64], "L: Uv Uv|l: Iv Iv|l: Iv Uv|l: Uv Iv", IntegerDot),
        ("dotPacked4x8EXT", FLOAT, "u: u u|i: i i|i: i u|i: u i", IntegerDot),
        (
            "dotAccSatEXT",
            &[Int8, Int16, Int], "u: Uv Uv u|i: Iv Iv i|i: Iv Uv i|i: Uv Iv i", IntegerDot,
        ),
        ("dotAccSatEXT", &[Int64], "L: Uv Uv L|l: Iv Iv l|l: Iv Uv l|l: Uv Iv l", IntegerDot),
        ("dotPacked4x8AccSatEXT", FLOAT, "u: u u u|i: i i i|i: i u i|i: u i i", IntegerDot),
    ]),
    (with(&[AMD_shader_trinary_minmax]), ANYWHERE, &[
        ("min3", NUMBERS, "Tn: Tn Tn Tn", OfThree(Ext::FMin)),
        ("max3", NUMBERS, "Tn: Tn Tn Tn", OfThree(Ext::FMax)),
        ("mid3", NUMBERS, "Tn: Tn Tn Tn", Median),
    ]),
    (with(&[ARB_shader_ballot]), ANYWHERE, &[
        ("ballotARB", FLOAT, "L: b", Ballot64),
        subgroup(
            "readInvocationARB",
            &[Int, Uint, Float], "Tn: Tn u", Op::GroupNonUniformBroadcast,
        ),
        subgroup(
            "readFirstInvocationARB",
            &[Int, Uint, Float], UNARY, Op::GroupNonUniformBroadcastFirst,
        ),
    ]),
    (ATOMIC_COUNTERS, ANYWHERE, &[
        ("atomicCounter", FLOAT, "u: a", Atomic(Op::AtomicLoad)),
        ("atomicCounterIncrement", FLOAT, "u: a", Atomic(Op::AtomicIIncrement)),
        ("atomicCounterDecrement", FLOAT, "u: a", Atomic(Op::AtomicIDecrement)),
    ]),
    (since(460, NEVER).or(&[ARB_shader_atomic_counter_ops]), ANYWHERE, &[
        counter("atomicCounterAdd atomicCounterAddARB", Op::AtomicIAdd),
        counter("atomicCounterSubtract atomicCounterSubtractARB", Op::AtomicISub),
        counter("atomicCounterMin atomicCounterMinARB", Op::AtomicSMin),
        counter("atomicCounterMax atomicCounterMaxARB", Op::AtomicSMax),
        counter("atomicCounterAnd atomicCounterAndARB", Op::AtomicAnd),
        counter("atomicCounterOr atomicCounterOrARB", Op::AtomicOr),
        counter("atomicCounterXor atomicCounterXorARB", Op::AtomicXor),
        counter("atomicCounterExchange atomicCounterExchangeARB", Op::AtomicExchange),
        (
            "atomicCounterCompSwap atomicCounterCompSwapARB",
            FLOAT, "u: a u u", Atomic(Op::AtomicCompareExchange),
        ),
    ]),
    (since(460, NEVER).or(&[ARB_shader_group_vote, EXT_shader_group_vote]), ANYWHERE, &[
        (
            "anyInvocation anyInvocationARB anyInvocationEXT",
            FLOAT, "b: b", Core(Op::SubgroupAnyKHR),
        ),
        (
            "allInvocations allInvocationsARB allInvocationsEXT",
            FLOAT, "b: b", Core(Op::SubgroupAllKHR),
        ),
        (
            "allInvocationsEqual allInvocationsEqualARB allInvocationsEqualEXT",
            FLOAT, "b: b", Core(Op::SubgroupAllEqualKHR),
        ),
    ]),
    (RAY_QUERIES, ANYWHERE, rays::FUNCTIONS),
    (with(&[EXT_ray_tracing_position_fetch]), ANYWHERE, rays::POSITION_FETCH_FUNCTIONS),
    (SUBGROUPS, ANYWHERE, &[
        ("subgroupBarrier", FLOAT, "-:", ControlBarrier(Among::Subgroup)),
        memory_barrier("subgroupMemoryBarrier", Among::Subgroup, ALL_MEMORY),
        memory_barrier("subgroupMemoryBarrierBuffer", Among::Subgroup, Semantics::UNIFORM_MEMORY),
        memory_barrier("subgroupMemoryBarrierShared", Among::Subgroup, Semantics::WORKGROUP_MEMORY),
        memory_barrier("subgroupMemoryBarrierImage", Among::Subgroup, Semantics::IMAGE_MEMORY),
        subgroup("subgroupElect", FLOAT, "b:", Op::GroupNonUniformElect),
    ]),
    (with(&[KHR_shader_subgroup_vote]), ANYWHERE, &[
        subgroup("subgroupAll", FLOAT, "b: b", Op::GroupNonUniformAll),
        subgroup("subgroupAny", FLOAT, "b: b", Op::GroupNonUniformAny),
        subgroup("subgroupAllEqual", ANY, "b: Tn", Op::GroupNonUniformAllEqual),
    ]),
    (with(&[KHR_shader_subgroup_ballot]), ANYWHERE, &[
        subgroup("subgroupBroadcast", ANY, "Tn: Tn u", Op::GroupNonUniformBroadcast),
        subgroup("subgroupBroadcastFirst", ANY, UNARY, Op::GroupNonUniformBroadcastFirst),
        subgroup("subgroupBallot", FLOAT, "u4: b", Op::GroupNonUniformBallot),
        subgroup("subgroupInverseBallot", FLOAT, "b: u4", Op::GroupNonUniformInverseBallot),
        subgroup("subgroupBallotBitExtract", FLOAT, "b: u4 u", Op::GroupNonUniformBallotBitExtract),
        subgroup("subgroupBallotFindLSB", FLOAT, "u: u4", Op::GroupNonUniformBallotFindLSB),
        subgroup("subgroupBallotFindMSB", FLOAT, "u: u4", Op::GroupNonUniformBallotFindMSB),
        ballot_count("subgroupBallotBitCount", GroupOperation::Reduce),
        ballot_count("subgroupBallotInclusiveBitCount", GroupOperation::InclusiveScan),
        ballot_count("subgroupBallotExclusiveBitCount", GroupOperation::ExclusiveScan),
    ]),
    (with(&[KHR_shader_subgroup_shuffle]), ANYWHERE, &[
        subgroup("subgroupShuffle", ANY, "Tn: Tn u", Op::GroupNonUniformShuffle),
        subgroup("subgroupShuffleXor", ANY, "Tn: Tn u", Op::GroupNonUniformShuffleXor),
    ]),
    (with(&[KHR_shader_subgroup_shuffle_relative]), ANYWHERE, &[
        subgroup("subgroupShuffleUp", ANY, "Tn: Tn u", Op::GroupNonUniformShuffleUp),
        subgroup("subgroupShuffleDown", ANY, "Tn: Tn u", Op::GroupNonUniformShuffleDown),
    ]),
    (with(&[KHR_shader_subgroup_rotate]), ANYWHERE, &[
        subgroup("subgroupRotate", ANY, "Tn: Tn u", Op::GroupNonUniformRotateKHR),
        subgroup("subgroupClusteredRotate", ANY, "Tn: Tn u !u", Op::GroupNonUniformRotateKHR),
    ]),
    (with(&[EXT_expect_assume]), ANYWHERE, &[
        ("assumeEXT", FLOAT, "-: b", Core(Op::AssumeTrueKHR)),
        ("expectEXT", BITS, BINARY, Core(Op::ExpectKHR)),
    ]),
    (with(&[KHR_shader_subgroup_quad]), ANYWHERE, &[
        subgroup("subgroupQuadBroadcast", ANY, "Tn: Tn u", Op::GroupNonUniformQuadBroadcast),
        ("subgroupQuadSwapHorizontal", ANY, UNARY, QuadSwap(0)),
        ("subgroupQuadSwapVertical", ANY, UNARY, QuadSwap(1)),
        ("subgroupQuadSwapDiagonal", ANY, UNARY, QuadSwap(2)),
    ]),
];

const ARITHMETIC: Gate = with(&[KHR_shader_subgroup_arithmetic]);

/// `subgroupInclusiveAdd` and its like are one of these followed by one of [`REDUCTIONS`].
const SCANS: [(&str, GroupOperation, &str, Gate); 4] = [
    ("subgroup", GroupOperation::Reduce, UNARY, ARITHMETIC),
    ("subgroupInclusive", GroupOperation::InclusiveScan, UNARY, ARITHMETIC),
    ("subgroupExclusive", GroupOperation::ExclusiveScan, UNARY, ARITHMETIC),
    (
        "subgroupClustered",
        GroupOperation::ClusteredReduce,
        "Tn: Tn !u",
        with(&[KHR_shader_subgroup_clustered]),
    ),
];
const REDUCTIONS: [(&str, &[Scalar], Op); 7] = [
    ("Add", NUMBERS, Op::GroupNonUniformFAdd),
    ("Mul", NUMBERS, Op::GroupNonUniformFMul),
    ("Min", NUMBERS, Op::GroupNonUniformFMin),
    ("Max", NUMBERS, Op::GroupNonUniformFMax),
    ("And", BITS, Op::GroupNonUniformBitwiseAnd),
    ("Or", BITS, Op::GroupNonUniformBitwiseOr),
    ("Xor", BITS, Op::GroupNonUniformBitwiseXor),
];

fn groups() -> impl Iterator<Item = &'static (Gate, Stages, &'static [Row])> {
    GROUPS.iter().chain(hardware::GROUPS)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    let rows = groups().flat_map(|&(_, _, rows)| rows);
    rows.flat_map(|(names, ..)| names.split(' '))
}

/// The subgroup functions whose names are put together from two tables.
pub fn scan_names() -> impl Iterator<Item = String> {
    let with_prefix = |prefix| REDUCTIONS.map(|(suffix, ..)| format!("{prefix}{suffix}"));
    SCANS.into_iter().flat_map(move |(prefix, ..)| with_prefix(prefix))
}

pub fn overloads(name: &str, language: &Language) -> Vec<Overload> {
    let mut overloads = Vec::new();
    let mut add = |gate, stages, scalars: &[Scalar], patterns: &str, intrinsic| {
        for &scalar in scalars.iter().filter(|&&scalar| language.has(scalar_gate(scalar))) {
            for pattern in patterns.split('|') {
                for signature in signature::expand(pattern, scalar) {
                    let signature = Rc::new(signature);
                    overloads.push(Overload { signature, intrinsic, gate, stages });
                }
            }
        }
    };
    for &(gate, stages, rows) in groups() {
        for &(names, scalars, patterns, intrinsic) in rows {
            // The lengths rule out many rows before their names need be split.
            if names.len() >= name.len() && names.split(' ').any(|known| known == name) {
                add(gate, stages, scalars, patterns, intrinsic);
            }
        }
    }
    if let Some((op, operation)) = hardware::amd_reduction(name) {
        add(hardware::AMD_BALLOT, ANYWHERE, NUMBERS, UNARY, Subgroup(op, Some(operation)));
    }
    for (prefix, operation, pattern, gate) in SCANS {
        let Some(rest) = name.strip_prefix(prefix) else { continue };
        if let Some(&(_, scalars, op)) = REDUCTIONS.iter().find(|&&(suffix, ..)| suffix == rest) {
            add(gate, ANYWHERE, scalars, pattern, Subgroup(op, Some(operation)));
        }
    }
    overloads
}

/// The stages that have a function of this name; all of them if it is not a built-in's.
pub fn stages(name: &str) -> Stages {
    for &(_, stages, rows) in groups() {
        if stages != ANYWHERE && rows.iter().any(|&(known, ..)| known == name) {
            return stages;
        }
    }
    ANYWHERE
}
