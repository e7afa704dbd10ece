//! The built-in functions on numbers. `signature` explains the declarations.
//!
//! Each is an intrinsic of the typed tree, or else a formula in HLSL. A formula calls its arguments
//! `x`, `y`, `z` and `w`, and its result's type `T`. A call takes the first row of its name that
//! fits. Names that start with `__` are for formulas only.
//!
//! Functions that need more than a row can say, such as `mul` and the atomics, are in
//! `check::special_call`.

use hir::Intrinsic::{self, Core, Math, MathPair, MemoryBarrier, QuadSwap, SynchronisingBarrier};
use rspirv::spirv::GroupOperation::{self, ExclusiveScan, Reduce};
use rspirv::spirv::{BuiltIn, GlslStd450Op as Ext, MemorySemantics, Op, Scope};

#[derive(Clone, Copy)]
pub enum Body {
    Is(Intrinsic),
    /// An expression, or a function's body in braces.
    Formula(&'static str),
    /// The value of a built-in input.
    Reads(BuiltIn),
    /// A pixel shader has an instruction for it, and a compute shader uses the formula.
    Derivative(Op, &'static str),
}

use Body::{Derivative, Formula, Is, Reads};

const fn wave(op: Op) -> Body {
    Is(Intrinsic::Subgroup(op, None))
}

const fn across(op: Op, operation: GroupOperation) -> Body {
    Is(Intrinsic::Subgroup(op, Some(operation)))
}

const GROUP_MEMORY: MemorySemantics = MemorySemantics::WORKGROUP_MEMORY;
const DEVICE_MEMORY: MemorySemantics =
    MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);
const ALL_MEMORY: MemorySemantics = DEVICE_MEMORY.union(GROUP_MEMORY);

#[rustfmt::skip]
pub const FUNCTIONS: &[(&str, Body)] = &[
    // Trigonometry, powers and rounding.
    ("F* sin(F*)", Is(Math(Ext::Sin))),
    ("F* cos(F*)", Is(Math(Ext::Cos))),
    ("F* tan(F*)", Is(Math(Ext::Tan))),
    ("F* asin(F*)", Is(Math(Ext::Asin))),
    ("F* acos(F*)", Is(Math(Ext::Acos))),
    ("F* atan(F*)", Is(Math(Ext::Atan))),
    ("F* atan2(F*, F*)", Is(Math(Ext::Atan2))),
    ("F* sinh(F*)", Is(Math(Ext::Sinh))),
    ("F* cosh(F*)", Is(Math(Ext::Cosh))),
    ("F* tanh(F*)", Is(Math(Ext::Tanh))),
    ("F* asinh(F*)", Is(Math(Ext::Asinh))),
    ("F* acosh(F*)", Is(Math(Ext::Acosh))),
    ("F* atanh(F*)", Is(Math(Ext::Atanh))),
    ("void sincos(F*, out F*, out F*)", Formula("y = sin(x), z = cos(x)")),
    ("F* radians(F*)", Is(Math(Ext::Radians))),
    ("F* degrees(F*)", Is(Math(Ext::Degrees))),
    ("F* pow(F*, F*)", Is(Math(Ext::Pow))),
    ("F* exp(F*)", Is(Math(Ext::Exp))),
    ("F* exp2(F*)", Is(Math(Ext::Exp2))),
    ("F* exp10(F*)", Formula("exp2(x * 3.32192809)")),
    ("F* log(F*)", Is(Math(Ext::Log))),
    ("F* log2(F*)", Is(Math(Ext::Log2))),
    ("F* log10(F*)", Formula("log2(x) * 0.301029996")),
    ("F* sqrt(F*)", Is(Math(Ext::Sqrt))),
    ("F* rsqrt(F*)", Is(Math(Ext::InverseSqrt))),
    ("F* rcp(F*)", Formula("1 / x")),
    ("F* floor(F*)", Is(Math(Ext::Floor))),
    ("F* ceil(F*)", Is(Math(Ext::Ceil))),
    ("F* trunc(F*)", Is(Math(Ext::Trunc))),
    ("F* round(F*)", Is(Math(Ext::RoundEven))),
    ("F* frac(F*)", Is(Math(Ext::Fract))),
    ("F* fmod(F*, F*)", Is(Core(Op::FRem))),
    ("F* modf(F*, out F*)", Is(MathPair(Ext::ModfStruct))),
    ("F* frexp(F*, out int*)", Is(MathPair(Ext::FrexpStruct))),
    ("F* ldexp(F*, F*)", Formula("x * exp2(y)")),

    // Comparing and blending.
    ("N* __abs(N*)", Is(Math(Ext::FAbs))),
    ("N* __sign(N*)", Is(Math(Ext::FSign))),
    ("N* min(N*, N*)", Is(Math(Ext::FMin))),
    ("N* max(N*, N*)", Is(Math(Ext::FMax))),
    ("N* clamp(N*, N*, N*)", Is(Math(Ext::FClamp))),
    ("F* saturate(F*)", Formula("clamp(x, 0, 1)")),
    ("N* mad(N*, N*, N*)", Formula("x * y + z")),
    ("F* fma(F*, F*, F*)", Is(Math(Ext::Fma))),
    ("F* lerp(F*, F*, F*)", Is(Math(Ext::FMix))),
    ("F* step(F*, F*)", Is(Math(Ext::Step))),
    ("F* smoothstep(F*, F*, F*)", Is(Math(Ext::SmoothStep))),
    ("bool* isnan(F*)", Is(Core(Op::IsNan))),
    ("bool* isinf(F*)", Is(Core(Op::IsInf))),
    ("bool* isfinite(F*)", Formula("!or(isnan(x), isinf(x))")),
    ("bool* and(bool*, bool*)", Is(Intrinsic::Componentwise(hir::BinaryOp::And))),
    ("bool* or(bool*, bool*)", Is(Intrinsic::Componentwise(hir::BinaryOp::Or))),
    ("A* select(bool*, A*, A*)", Formula("__select(z, y, x)")),
    ("A* __select(A*, A*, bool*)", Is(Intrinsic::Select)),

    // Geometry.
    ("F3 cross(F3, F3)", Is(Math(Ext::Cross))),
    ("F length(F*)", Is(Math(Ext::Length))),
    ("F distance(F*, F*)", Is(Math(Ext::Distance))),
    ("F* normalize(F*)", Is(Math(Ext::Normalize))),
    ("F* reflect(F*, F*)", Is(Math(Ext::Reflect))),
    ("F* refract(F*, F*, F)", Is(Math(Ext::Refract))),
    ("F* faceforward(F*, F*, F*)", Is(Math(Ext::FaceForward))),
    ("N4 dst(N4, N4)", Formula("T(1, x.y * y.y, x.z, y.w)")),
    ("F4 lit(F, F, F)", Formula("T(1, max(x, 0), min(x, y) < 0 ? 0 : pow(y, z), 1)")),

    // Bits and packing.
    ("uint* countbits(I*)", Formula("__count_bits(x)")),
    ("uint* firstbitlow(I*)", Formula("__lowest_bit(x)")),
    ("uint* firstbithigh(I*)", Formula("__highest_bit(x)")),
    ("int* __count_bits(I*)", Is(Core(Op::BitCount))),
    ("int* __lowest_bit(I*)", Is(Math(Ext::FindILsb))),
    ("int* __highest_bit(I*)", Is(Math(Ext::FindSMsb))),
    ("I* __reverse_bits(I*)", Is(Core(Op::BitReverse))),
    ("double* asdouble(uint*, uint*)", Formula("__double_of_bits(__widen(y) << 32 | x)")),
    ("void asuint(double*, out uint*, out uint*)", Formula(
        "y = __bits_of_double(x), z = __bits_of_double(x) >> 32")),
    ("double* __double_of_bits(uint64_t*)", Is(Core(Op::Bitcast))),
    ("uint64_t* __bits_of_double(double*)", Is(Core(Op::Bitcast))),
    ("uint64_t* __widen(uint64_t*)", Formula("x")),
    ("uint __pack_halves(float2)", Is(Math(Ext::PackHalf2x16))),
    ("float2 __unpack_halves(uint)", Is(Math(Ext::UnpackHalf2x16))),
    ("int4 D3DCOLORtoUBYTE4(float4)", Formula("x.zyxw * 255.002")),
    ("uint4 unpack_u8u32(uint)", Formula("x >> uint4(0, 8, 16, 24) & 255")),
    ("int4 unpack_s8s32(uint)", Formula("int4(x << uint4(24, 16, 8, 0)) >> 24")),
    ("uint16_t4 unpack_u8u16(uint)", Formula("unpack_u8u32(x)")),
    ("int16_t4 unpack_s8s16(uint)", Formula("unpack_s8s32(x)")),
    ("uint pack_u8(uint4)", Formula("x.x & 255 | (x.y & 255) << 8 | (x.z & 255) << 16 | x.w << 24")),
    ("uint pack_s8(uint4)", Formula("pack_u8(x)")),
    ("uint pack_clamp_u8(int4)", Formula("pack_u8(clamp(x, 0, 255))")),
    ("uint pack_clamp_s8(int4)", Formula("pack_u8(clamp(x, -128, 127))")),
    ("uint dot4add_u8packed(uint, uint, uint)", Formula("__dot_u8(x, y) + z")),
    ("int dot4add_i8packed(uint, uint, int)", Formula("__dot_i8(int(x), int(y)) + z")),
    ("uint __dot_u8(uint, uint)", Is(Intrinsic::IntegerDot)),
    ("int __dot_i8(int, int)", Is(Intrinsic::IntegerDot)),
    ("float dot2add(half2, half2, float)", Formula("dot(float2(x), float2(y)) + z")),
    ("uint4 msad4(uint, uint2, uint4)", Formula(
        "z + uint4(__sad(x, y.x), __sad(x, y.x >> 8 | y.y << 24), \
                   __sad(x, y.x >> 16 | y.y << 16), __sad(x, y.x >> 24 | y.y << 8))")),
    ("uint __sad(uint, uint)", Formula(
        "dot(abs(int4(unpack_u8u32(x) - unpack_u8u32(y))), unpack_u8u32(x) != 0)")),
    ("uint* AddUint64(uint*, uint*)", Formula(
        "{ T sum = x + y; for (int i = 0; i < sizeof(T) / 4; i += 2) sum[i + 1] += sum[i] < x[i]; \
           return sum; }")),

    // Pixels.
    ("F* ddx(F*)", Derivative(Op::DPdx, "ddx_coarse(x)")),
    ("F* ddy(F*)", Derivative(Op::DPdy, "ddy_coarse(x)")),
    ("F* ddx_coarse(F*)", Derivative(Op::DPdxCoarse, "QuadReadLaneAt(x, 1) - QuadReadLaneAt(x, 0)")),
    ("F* ddy_coarse(F*)", Derivative(Op::DPdyCoarse, "QuadReadLaneAt(x, 2) - QuadReadLaneAt(x, 0)")),
    ("F* ddx_fine(F*)", Derivative(Op::DPdxFine,
        "(QuadReadAcrossX(x) - x) * (WaveGetLaneIndex() & 1 ? -1 : 1)")),
    ("F* ddy_fine(F*)", Derivative(Op::DPdyFine,
        "(QuadReadAcrossY(x) - x) * (WaveGetLaneIndex() & 2 ? -1 : 1)")),
    ("F* fwidth(F*)", Derivative(Op::Fwidth, "abs(ddx(x)) + abs(ddy(x))")),
    ("void clip(float*)", Formula("{ if (any(x < 0)) discard; }")),
    ("bool IsHelperLane()", Is(Core(Op::IsHelperInvocationEXT))),
    ("bool CheckAccessFullyMapped(uint)", Is(Core(Op::ImageSparseTexelsResident))),
    // Direct3D's standard positions for `x` samples, in sixteenths of a pixel from its centre.
    ("float2 __sample_position(uint, uint)", Formula(
        "{ int2 positions[32] = { 0, 0,  0, 0,  4, 4, -4, -4,  -2, -6, 6, -2, -6, 2, 2, 6, \
             1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7, \
             1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, \
             -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8 }; \
           return positions[y < x && x <= 16 ? x + y : 0] / 16.0; }")),

    // Barriers.
    ("void GroupMemoryBarrier()", Is(MemoryBarrier(Scope::Workgroup, GROUP_MEMORY))),
    ("void DeviceMemoryBarrier()", Is(MemoryBarrier(Scope::Device, DEVICE_MEMORY))),
    ("void AllMemoryBarrier()", Is(MemoryBarrier(Scope::Device, ALL_MEMORY))),
    ("void GroupMemoryBarrierWithGroupSync()", Is(Intrinsic::ControlBarrier(Scope::Workgroup))),
    ("void DeviceMemoryBarrierWithGroupSync()", Is(SynchronisingBarrier(DEVICE_MEMORY))),
    ("void AllMemoryBarrierWithGroupSync()", Is(SynchronisingBarrier(ALL_MEMORY))),

    // Waves and quads.
    ("uint WaveGetLaneIndex()", Reads(BuiltIn::SubgroupLocalInvocationId)),
    ("uint WaveGetLaneCount()", Reads(BuiltIn::SubgroupSize)),
    ("bool WaveIsFirstLane()", wave(Op::GroupNonUniformElect)),
    ("bool WaveActiveAnyTrue(bool)", wave(Op::GroupNonUniformAny)),
    ("bool WaveActiveAllTrue(bool)", wave(Op::GroupNonUniformAll)),
    ("bool __all_equal(A)", wave(Op::GroupNonUniformAllEqual)),
    ("uint4 WaveActiveBallot(bool)", wave(Op::GroupNonUniformBallot)),
    ("A* WaveReadLaneFirst(A*)", wave(Op::GroupNonUniformBroadcastFirst)),
    ("A* WaveReadLaneAt(A*, uint)", wave(Op::GroupNonUniformBroadcast)),
    ("N* WaveActiveSum(N*)", across(Op::GroupNonUniformFAdd, Reduce)),
    ("N* WaveActiveProduct(N*)", across(Op::GroupNonUniformFMul, Reduce)),
    ("N* WaveActiveMin(N*)", across(Op::GroupNonUniformFMin, Reduce)),
    ("N* WaveActiveMax(N*)", across(Op::GroupNonUniformFMax, Reduce)),
    ("I* WaveActiveBitAnd(I*)", across(Op::GroupNonUniformBitwiseAnd, Reduce)),
    ("I* WaveActiveBitOr(I*)", across(Op::GroupNonUniformBitwiseOr, Reduce)),
    ("I* WaveActiveBitXor(I*)", across(Op::GroupNonUniformBitwiseXor, Reduce)),
    ("N* WavePrefixSum(N*)", across(Op::GroupNonUniformFAdd, ExclusiveScan)),
    ("N* WavePrefixProduct(N*)", across(Op::GroupNonUniformFMul, ExclusiveScan)),
    ("I* __prefix_and(I*)", across(Op::GroupNonUniformBitwiseAnd, ExclusiveScan)),
    ("I* __prefix_or(I*)", across(Op::GroupNonUniformBitwiseOr, ExclusiveScan)),
    ("I* __prefix_xor(I*)", across(Op::GroupNonUniformBitwiseXor, ExclusiveScan)),
    ("uint __lanes(uint4)", across(Op::GroupNonUniformBallotBitCount, Reduce)),
    ("uint __lanes_before(uint4)", across(Op::GroupNonUniformBallotBitCount, ExclusiveScan)),
    ("uint WaveActiveCountBits(bool)", Formula("__lanes(WaveActiveBallot(x))")),
    ("uint WavePrefixCountBits(bool)", Formula("__lanes_before(WaveActiveBallot(x))")),
    // Each round of these loops serves the lanes whose value is that of the first lane left.
    ("bool __is_as_first(A*)", Formula("or(WaveIsFirstLane(), all(WaveReadLaneFirst(x) == x))")),
    ("uint4 WaveMatch(A*)",
        Formula("{ for (;;) if (__is_as_first(x)) return WaveActiveBallot(true); }")),
    ("N* WaveMultiPrefixSum(N*, uint4)",
        Formula("{ for (;;) if (__is_as_first(y)) return WavePrefixSum(x); }")),
    ("N* WaveMultiPrefixProduct(N*, uint4)",
        Formula("{ for (;;) if (__is_as_first(y)) return WavePrefixProduct(x); }")),
    ("I* WaveMultiPrefixBitAnd(I*, uint4)",
        Formula("{ for (;;) if (__is_as_first(y)) return __prefix_and(x); }")),
    ("I* WaveMultiPrefixBitOr(I*, uint4)",
        Formula("{ for (;;) if (__is_as_first(y)) return __prefix_or(x); }")),
    ("I* WaveMultiPrefixBitXor(I*, uint4)",
        Formula("{ for (;;) if (__is_as_first(y)) return __prefix_xor(x); }")),
    ("uint WaveMultiPrefixCountBits(bool, uint4)",
        Formula("__lanes_before(WaveActiveBallot(x) & y)")),
    ("A* QuadReadAcrossX(A*)", Is(QuadSwap(0))),
    ("A* QuadReadAcrossY(A*)", Is(QuadSwap(1))),
    ("A* QuadReadAcrossDiagonal(A*)", Is(QuadSwap(2))),
    ("A* QuadReadLaneAt(A*, const uint)", wave(Op::GroupNonUniformQuadBroadcast)),
    ("A* QuadReadLaneAt(A*, uint)", Formula("WaveReadLaneAt(x, WaveGetLaneIndex() & ~3 | y & 3)")),
    ("bool QuadAny(bool)", Is(Core(Op::GroupNonUniformQuadAnyKHR))),
    ("bool QuadAll(bool)", Is(Core(Op::GroupNonUniformQuadAllKHR))),

    // Vulkan's, whose argument is a scope.
    ("uint64_t ReadClock(const uint)", Is(Core(Op::ReadClockKHR))),
];

/// What only Slang has.
#[rustfmt::skip]
pub const SLANG_FUNCTIONS: &[(&str, Body)] = &[
    ("uint2 getRealtimeClock()", Is(Intrinsic::Clock(Scope::Device))),
    ("uint getRealtimeClockLow()", Formula("getRealtimeClock().x")),
    ("void beginInvocationInterlock()", Is(Intrinsic::Interlock(Op::BeginInvocationInterlockEXT))),
    ("void endInvocationInterlock()", Is(Intrinsic::Interlock(Op::EndInvocationInterlockEXT))),
    ("F* fract(F*)", Formula("frac(x)")),
    ("F* rint(F*)", Formula("round(x)")),
    ("F* fabs(F*)", Formula("abs(x)")),
    ("F* fmin(F*, F*)", Formula("min(x, y)")),
    ("F* fmax(F*, F*)", Formula("max(x, y)")),
    ("N* min3(N*, N*, N*)", Is(Intrinsic::OfThree(Ext::FMin))),
    ("N* max3(N*, N*, N*)", Is(Intrinsic::OfThree(Ext::FMax))),
    ("N* median3(N*, N*, N*)", Is(Intrinsic::Median)),
    ("F* sinpi(F*)", Formula("sin(x * 3.14159265)")),
    ("F* cospi(F*)", Formula("cos(x * 3.14159265)")),
    ("I* bitfieldExtract(I*, uint, uint)", Is(Core(Op::BitFieldSExtract))),
    ("I* bitfieldInsert(I*, I*, uint, uint)", Is(Core(Op::BitFieldInsert))),
    ("uint packHalf2x16(float2)", Is(Math(Ext::PackHalf2x16))),
    ("uint packUnorm4x8(float4)", Is(Math(Ext::PackUnorm4x8))),
    ("uint packSnorm4x8(float4)", Is(Math(Ext::PackSnorm4x8))),
    ("uint packUnorm2x16(float2)", Is(Math(Ext::PackUnorm2x16))),
    ("uint packSnorm2x16(float2)", Is(Math(Ext::PackSnorm2x16))),
    ("float2 unpackHalf2x16ToFloat(uint)", Is(Math(Ext::UnpackHalf2x16))),
    ("float4 unpackUnorm4x8ToFloat(uint)", Is(Math(Ext::UnpackUnorm4x8))),
    ("float4 unpackSnorm4x8ToFloat(uint)", Is(Math(Ext::UnpackSnorm4x8))),
    ("float2 unpackUnorm2x16ToFloat(uint)", Is(Math(Ext::UnpackUnorm2x16))),
    ("float2 unpackSnorm2x16ToFloat(uint)", Is(Math(Ext::UnpackSnorm2x16))),
    ("A* WaveShuffle(A*, uint)", wave(Op::GroupNonUniformShuffle)),
    ("A* WaveBroadcastLaneAt(A*, uint)", wave(Op::GroupNonUniformBroadcast)),
    ("uint4 WaveGetActiveMask()", Formula("WaveActiveBallot(true)")),
    ("uint3 WorkgroupCount()", Reads(BuiltIn::NumWorkgroups)),
];

/// Direct3D 9's lookups, as methods of the combined sampler `x`. Each has its number of arguments.
#[rustfmt::skip]
pub const LEGACY_LOOKUPS: &[(&str, usize, &str)] = &[
    ("tex1D", 2, "x.Sample(y.x)"),
    ("tex2D", 2, "x.Sample(y.xy)"),
    ("tex3D", 2, "x.Sample(y.xyz)"),
    ("texCUBE", 2, "x.Sample(y.xyz)"),
    ("tex2D", 4, "x.SampleGrad(y.xy, z.xy, w.xy)"),
    ("tex2Dgrad", 4, "x.SampleGrad(y.xy, z.xy, w.xy)"),
    ("tex3Dgrad", 4, "x.SampleGrad(y.xyz, z.xyz, w.xyz)"),
    ("texCUBEgrad", 4, "x.SampleGrad(y.xyz, z.xyz, w.xyz)"),
    ("tex1Dlod", 2, "x.SampleLevel(y.x, y.w)"),
    ("tex2Dlod", 2, "x.SampleLevel(y.xy, y.w)"),
    ("tex3Dlod", 2, "x.SampleLevel(y.xyz, y.w)"),
    ("texCUBElod", 2, "x.SampleLevel(y.xyz, y.w)"),
    ("tex2Dbias", 2, "x.SampleBias(y.xy, y.w)"),
    ("tex3Dbias", 2, "x.SampleBias(y.xyz, y.w)"),
    ("texCUBEbias", 2, "x.SampleBias(y.xyz, y.w)"),
    ("tex2Dproj", 2, "x.Sample(y.xy / y.w)"),
    ("tex3Dproj", 2, "x.Sample(y.xyz / y.w)"),
    ("texCUBEproj", 2, "x.Sample(y.xyz / y.w)"),
];
