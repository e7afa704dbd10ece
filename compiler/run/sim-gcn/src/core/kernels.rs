//! What each vector ALU opcode computes, as a loop over lanes.
//!
//! Every kernel works on 32-bit values: 16-bit sources have been widened before, and the result is
//! narrowed after. Transcendentals are as exact as `libm`, which is better than the hardware.

use gcn_isa::Opcode::{self, *};
use sim::float::{
    cosine_of_turns, from_half, max, min, sine_of_turns, to_half, to_half_towards_zero,
};
use sim::kernel;
use sim::simd::{self, Kernel};

/// The kernel of `opcode`; with `saturate`, the one that clamps an integer result. `None` if there
/// is none.
pub fn kernel(opcode: Opcode, saturate: bool) -> Option<Kernel> {
    if saturate {
        return saturating(opcode);
    }
    float(opcode)
        .or_else(|| conversion(opcode))
        .or_else(|| integer(opcode))
        .or_else(|| bits(opcode))
}

fn float(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_f32 | v_add_f16 | v_pk_add_f16 => kernel!(f32: |a, b| a + b),
        v_sub_f32 | v_sub_f16 => kernel!(f32: |a, b| a - b),
        v_subrev_f32 | v_subrev_f16 => kernel!(f32: |a, b| b - a),
        v_mul_f32 | v_mul_f16 | v_pk_mul_f16 => kernel!(f32: |a, b| a * b),
        v_mad_f32 | v_mac_f32 | v_madmk_f32 | v_madak_f32 => kernel!(f32: |a, b, c| a * b + c),
        v_mad_f16 | v_mac_f16 | v_madmk_f16 | v_madak_f16 => {
            kernel!(f32: |a, b, c| from_half(to_half(a * b)) + c)
        }
        v_fma_f32 | v_fmac_f32 | v_fmamk_f32 | v_fmaak_f32 | v_fma_mix_f32 | v_fma_mixlo_f16
        | v_fma_mixhi_f16 => {
            |[a, b, c], results, mask| simd::fused_multiply_add(a, b, c, results, mask)
        }
        v_fma_f16 | v_fmac_f16 | v_fmamk_f16 | v_fmaak_f16 | v_pk_fma_f16 | v_pk_fmac_f16 => {
            kernel!(f32: |a, b, c| half_fma(a, b, c))
        }
        // In the "legacy" products, zero times anything is zero, even times infinity or a NaN.
        v_mul_legacy_f32 => kernel!(f32: |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        v_mad_legacy_f32 => {
            kernel!(f32: |a, b, c| if a == 0.0 || b == 0.0 { 0.0 + c } else { a * b + c })
        }
        v_fma_legacy_f32 | v_fmac_legacy_f32 => {
            kernel!(each f32: |a, b, c| if a == 0.0 || b == 0.0 { 0.0 + c } else { a.mul_add(b, c) })
        }
        v_min_f32 | v_min_f16 | v_pk_min_f16 => kernel!(f32: |a, b| min(a, b)),
        v_max_f32 | v_max_f16 | v_pk_max_f16 => kernel!(f32: |a, b| max(a, b)),
        v_min3_f32 | v_min3_f16 => kernel!(f32: |a, b, c| min(min(a, b), c)),
        v_max3_f32 | v_max3_f16 => kernel!(f32: |a, b, c| max(max(a, b), c)),
        v_minmax_f32 | v_minmax_f16 => kernel!(f32: |a, b, c| max(min(a, b), c)),
        v_maxmin_f32 | v_maxmin_f16 => kernel!(f32: |a, b, c| min(max(a, b), c)),
        v_med3_f32 | v_med3_f16 => kernel!(f32: |a, b, c| median(a, b, c)),
        v_fract_f32 => kernel!(f32: |a| fraction(a, 1f32.next_down())),
        v_fract_f16 => kernel!(f32: |a| fraction(a, 2047.0 / 2048.0)),
        v_trunc_f32 | v_trunc_f16 => kernel!(f32: |a| a.trunc()),
        v_ceil_f32 | v_ceil_f16 => kernel!(f32: |a| a.ceil()),
        v_floor_f32 | v_floor_f16 => kernel!(f32: |a| a.floor()),
        v_rndne_f32 | v_rndne_f16 => kernel!(f32: |a| a.round_ties_even()),
        v_frexp_mant_f32 | v_frexp_mant_f16 => kernel!(each f32: |a| libm::frexpf(a).0),
        v_frexp_exp_i32_f32 | v_frexp_exp_i16_f16 => kernel!(each f32: |a| libm::frexpf(a).1),
        v_ldexp_f32 | v_ldexp_f16 => kernel!(each f32: |a, b| libm::ldexpf(a, b.to_bits() as i32)),
        v_exp_f32 | v_exp_f16 => kernel!(each f32: |a| libm::exp2f(a)),
        v_log_f32 | v_log_f16 => kernel!(each f32: |a| libm::log2f(a)),
        v_rcp_f32 | v_rcp_iflag_f32 | v_rcp_f16 => kernel!(f32: |a| 1.0 / a),
        v_rsq_f32 | v_rsq_f16 => kernel!(f32: |a| 1.0 / a.sqrt()),
        v_sqrt_f32 | v_sqrt_f16 => kernel!(f32: |a| a.sqrt()),
        v_sin_f32 | v_sin_f16 => kernel!(f32: |a| sine_of_turns(a)),
        v_cos_f32 | v_cos_f16 => kernel!(f32: |a| cosine_of_turns(a)),
        v_cubeid_f32 => kernel!(each f32: |x, y, z| cube(x, y, z)[0]),
        v_cubesc_f32 => kernel!(each f32: |x, y, z| cube(x, y, z)[1]),
        v_cubetc_f32 => kernel!(each f32: |x, y, z| cube(x, y, z)[2]),
        v_cubema_f32 => kernel!(each f32: |x, y, z| 2.0 * cube(x, y, z)[3]),
        v_dot2_f32_f16 => kernel!(each u32: |a, b, c| dot_of_halves(a, b, f32::from_bits(c))),
        _ => return None,
    })
}

fn conversion(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        // Widening the source or narrowing the result is all that these do.
        v_mov_b32 | v_mov_b16 | v_cvt_f16_f32 | v_cvt_f32_f16 | v_cvt_i32_i16 | v_cvt_u32_u16 => {
            kernel!(u32: |a| a)
        }
        v_cvt_f32_i32 | v_cvt_f16_i16 => kernel!(i32: |a| a as f32),
        v_cvt_f32_u32 | v_cvt_f16_u16 => kernel!(u32: |a| a as f32),
        v_cvt_i32_f32 => kernel!(f32: |a| a as i32),
        v_cvt_u32_f32 => kernel!(f32: |a| a as u32),
        v_cvt_i16_f16 => kernel!(f32: |a| i32::from(a as i16)),
        v_cvt_u16_f16 => kernel!(f32: |a| u32::from(a as u16)),
        v_cvt_rpi_i32_f32 => kernel!(f32: |a| (a + 0.5).floor() as i32),
        v_cvt_flr_i32_f32 => kernel!(f32: |a| a.floor() as i32),
        v_cvt_off_f32_i4 => kernel!(i32: |a| (a << 28 >> 28) as f32 / 16.0),
        v_cvt_f32_ubyte0 => kernel!(u32: |a| f32::from(a as u8)),
        v_cvt_f32_ubyte1 => kernel!(u32: |a| f32::from((a >> 8) as u8)),
        v_cvt_f32_ubyte2 => kernel!(u32: |a| f32::from((a >> 16) as u8)),
        v_cvt_f32_ubyte3 => kernel!(u32: |a| f32::from((a >> 24) as u8)),
        v_cvt_pkrtz_f16_f32 => {
            kernel!(f32: |a, b| to_half_towards_zero(a) | to_half_towards_zero(b) << 16)
        }
        v_cvt_pknorm_i16_f32 | v_cvt_pknorm_i16_f16 => kernel!(f32: |a, b| pack(a, b, snorm16)),
        v_cvt_pknorm_u16_f32 | v_cvt_pknorm_u16_f16 => kernel!(f32: |a, b| pack(a, b, unorm16)),
        v_cvt_pk_i16_i32 => kernel!(i32: |a, b| pack(a, b, |x| x.clamp(-0x8000, 0x7fff) as u16)),
        v_cvt_pk_u16_u32 => kernel!(u32: |a, b| pack(a, b, |x| x.min(0xffff) as u16)),
        v_pack_b32_f16 => kernel!(u32: |a, b| a | b << 16),
        v_cvt_pk_u8_f32 => kernel!(u32: |a, b, c| with_byte(c, b, f32::from_bits(a))),
        _ => return None,
    })
}

fn integer(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_u32 | v_add_i32 | v_add_co_u32 | v_add_u16 | v_add_i16 | v_pk_add_u16
        | v_pk_add_i16 => {
            kernel!(u32: |a, b| a.wrapping_add(b))
        }
        v_sub_u32 | v_sub_i32 | v_sub_co_u32 | v_sub_u16 | v_sub_i16 | v_pk_sub_u16
        | v_pk_sub_i16 => {
            kernel!(u32: |a, b| a.wrapping_sub(b))
        }
        v_subrev_u32 | v_subrev_co_u32 | v_subrev_u16 => kernel!(u32: |a, b| b.wrapping_sub(a)),
        v_add3_u32 => kernel!(u32: |a, b, c| a.wrapping_add(b).wrapping_add(c)),
        v_addc_co_u32 => kernel!(u32: |a, b, c| a.wrapping_add(b).wrapping_add(c & 1)),
        v_subb_co_u32 => kernel!(u32: |a, b, c| a.wrapping_sub(b).wrapping_sub(c & 1)),
        v_subbrev_co_u32 => kernel!(u32: |a, b, c| b.wrapping_sub(a).wrapping_sub(c & 1)),
        v_mul_lo_u32 | v_mul_lo_u16 | v_pk_mul_lo_u16 => kernel!(u32: |a, b| a.wrapping_mul(b)),
        v_mad_u16 | v_mad_i16 | v_pk_mad_u16 | v_pk_mad_i16 | v_mad_u32_u16 | v_mad_i32_i16 => {
            kernel!(u32: |a, b, c| a.wrapping_mul(b).wrapping_add(c))
        }
        v_mul_hi_u32 => kernel!(u32: |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        v_mul_hi_i32 => kernel!(i32: |a, b| ((i64::from(a) * i64::from(b)) >> 32) as u32),
        v_mul_u32_u24 => kernel!(u32: |a, b| unsigned_product24(a, b) as u32),
        v_mul_i32_i24 => kernel!(i32: |a, b| signed_product24(a, b) as u32),
        v_mul_hi_u32_u24 => kernel!(u32: |a, b| (unsigned_product24(a, b) >> 32) as u32),
        v_mul_hi_i32_i24 => kernel!(i32: |a, b| (signed_product24(a, b) >> 32) as u32),
        v_mad_u32_u24 => kernel!(u32: |a, b, c| c.wrapping_add(unsigned_product24(a, b) as u32)),
        v_mad_i32_i24 => kernel!(i32: |a, b, c| c.wrapping_add(signed_product24(a, b) as i32)),
        v_min_u32 | v_min_u16 | v_pk_min_u16 => kernel!(u32: |a, b| a.min(b)),
        v_max_u32 | v_max_u16 | v_pk_max_u16 => kernel!(u32: |a, b| a.max(b)),
        v_min_i32 | v_min_i16 | v_pk_min_i16 => kernel!(i32: |a, b| a.min(b)),
        v_max_i32 | v_max_i16 | v_pk_max_i16 => kernel!(i32: |a, b| a.max(b)),
        v_min3_u32 | v_min3_u16 => kernel!(u32: |a, b, c| a.min(b).min(c)),
        v_max3_u32 | v_max3_u16 => kernel!(u32: |a, b, c| a.max(b).max(c)),
        v_med3_u32 | v_med3_u16 => kernel!(u32: |a, b, c| a.min(b).max(a.max(b).min(c))),
        v_min3_i32 | v_min3_i16 => kernel!(i32: |a, b, c| a.min(b).min(c)),
        v_max3_i32 | v_max3_i16 => kernel!(i32: |a, b, c| a.max(b).max(c)),
        v_med3_i32 | v_med3_i16 => kernel!(i32: |a, b, c| a.min(b).max(a.max(b).min(c))),
        v_minmax_u32 => kernel!(u32: |a, b, c| a.min(b).max(c)),
        v_maxmin_u32 => kernel!(u32: |a, b, c| a.max(b).min(c)),
        v_minmax_i32 => kernel!(i32: |a, b, c| a.min(b).max(c)),
        v_maxmin_i32 => kernel!(i32: |a, b, c| a.max(b).min(c)),
        v_sad_u32 => kernel!(u32: |a, b, c| c.wrapping_add(a.abs_diff(b))),
        v_sad_u8 => {
            kernel!(u32: |a, b, c| c.wrapping_add(byte_sum(a, b, |x, y| x.abs_diff(y).into())))
        }
        v_lerp_u8 => kernel!(u32: |a, b, c| average_bytes(a, b, c)),
        _ => return None,
    })
}

fn saturating(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_u32 | v_add_co_u32 => kernel!(u32: |a, b| a.saturating_add(b)),
        v_sub_u32 | v_sub_co_u32 | v_sub_u16 | v_pk_sub_u16 => {
            kernel!(u32: |a, b| a.saturating_sub(b))
        }
        v_subrev_u32 | v_subrev_co_u32 | v_subrev_u16 => kernel!(u32: |a, b| b.saturating_sub(a)),
        v_add_i32 => kernel!(i32: |a, b| a.saturating_add(b)),
        v_sub_i32 => kernel!(i32: |a, b| a.saturating_sub(b)),
        v_add_u16 | v_pk_add_u16 => kernel!(u32: |a, b| (a + b).min(0xffff)),
        v_add_i16 | v_pk_add_i16 => kernel!(i32: |a, b| (a + b).clamp(-0x8000, 0x7fff)),
        v_sub_i16 | v_pk_sub_i16 => kernel!(i32: |a, b| (a - b).clamp(-0x8000, 0x7fff)),
        v_mad_u16 | v_pk_mad_u16 => kernel!(u32: |a, b, c| (a * b + c).min(0xffff)),
        v_mad_i16 | v_pk_mad_i16 => kernel!(i32: |a, b, c| (a * b + c).clamp(-0x8000, 0x7fff)),
        _ => return None,
    })
}

fn bits(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_cndmask_b32 => kernel!(u32: |a, b, c| if c != 0 { b } else { a }),
        v_and_b32 => kernel!(u32: |a, b| a & b),
        v_or_b32 => kernel!(u32: |a, b| a | b),
        v_xor_b32 => kernel!(u32: |a, b| a ^ b),
        v_xnor_b32 => kernel!(u32: |a, b| !(a ^ b)),
        v_not_b32 => kernel!(u32: |a| !a),
        v_and_or_b32 => kernel!(u32: |a, b, c| a & b | c),
        v_or3_b32 => kernel!(u32: |a, b, c| a | b | c),
        v_xor3_b32 => kernel!(u32: |a, b, c| a ^ b ^ c),
        v_xad_u32 => kernel!(u32: |a, b, c| (a ^ b).wrapping_add(c)),
        v_lshlrev_b32 => kernel!(shift u32: 1 by 0, wrapping_shl),
        v_lshrrev_b32 => kernel!(shift u32: 1 by 0, wrapping_shr),
        v_ashrrev_i32 => kernel!(shift i32: 1 by 0, wrapping_shr),
        v_lshlrev_b16 | v_pk_lshlrev_b16 => kernel!(u32: |a, b| b << (a & 15)),
        v_lshrrev_b16 | v_pk_lshrrev_b16 => kernel!(u32: |a, b| b >> (a & 15)),
        v_ashrrev_i16 | v_pk_ashrrev_i16 => kernel!(i32: |a, b| b >> (a & 15)),
        v_lshl_add_u32 => kernel!(u32: |a, b, c| a.wrapping_shl(b).wrapping_add(c)),
        v_add_lshl_u32 => kernel!(u32: |a, b, c| a.wrapping_add(b).wrapping_shl(c)),
        v_lshl_or_b32 => kernel!(u32: |a, b, c| a.wrapping_shl(b) | c),
        v_bfe_u32 => kernel!(u32: |a, b, c| a.wrapping_shr(b) & (1u32.wrapping_shl(c) - 1)),
        v_bfe_i32 => {
            kernel!(u32: |a, b, c| bit_field(a as i32 as u64, b & 31, c & 31, true) as u32)
        }
        v_bfi_b32 => kernel!(u32: |a, b, c| a & b | !a & c),
        v_bfm_b32 => kernel!(u32: |a, b| (1u32.wrapping_shl(a) - 1).wrapping_shl(b)),
        v_bfrev_b32 => kernel!(u32: |a| a.reverse_bits()),
        v_bcnt_u32_b32 => kernel!(u32: |a, b| b.wrapping_add(a.count_ones())),
        v_ffbl_b32 => kernel!(u32: |a| lowest_set_bit(a.into())),
        v_ffbh_u32 => kernel!(u32: |a| leading_zeros(a.into(), 32)),
        v_ffbh_i32 => kernel!(i32: |a| leading_signs(a.into(), 32)),
        v_alignbit_b32 => kernel!(u32: |a, b, c| (join(a, b) >> (c & 31)) as u32),
        v_alignbyte_b32 => kernel!(u32: |a, b, c| (join(a, b) >> (c % 4 * 8)) as u32),
        v_perm_b32 => {
            kernel!(u32: |a, b, c| from_bytes(|at| permuted_byte(join(a, b), c >> at & 255)))
        }
        _ => return None,
    })
}

/// Rounds to a float that is odd unless it is exact. Narrowing that to a half then gives what
/// rounding only once would.
#[inline(always)]
fn half_fma(a: f32, b: f32, c: f32) -> f32 {
    let sum = f64::from(a) * f64::from(b) + f64::from(c);
    let nearest = sum as f32;
    let inwards = nearest.to_bits() - u32::from(f64::from(nearest).abs() > sum.abs());
    let is_inexact = (f64::from(nearest) != sum) & !sum.is_nan();
    from_half(to_half(f32::from_bits(inwards | u32::from(is_inexact))))
}

#[inline(always)]
fn median(a: f32, b: f32, c: f32) -> f32 {
    if a.is_nan() | b.is_nan() | c.is_nan() {
        min(min(a, b), c)
    } else {
        max(min(a, b), min(max(a, b), c))
    }
}

/// Just below a whole number the difference rounds to 1, which a fraction must not be.
#[inline(always)]
fn fraction(a: f32, below_one: f32) -> f32 {
    let fraction = a - a.floor();
    if fraction > below_one { below_one } else { fraction }
}

/// The face, s, t and the major axis.
fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    let (face, [s, t, major]) = sim::cube_axes([x, y, z]);
    [face as f32, s, t, major]
}

fn dot_of_halves(a: u32, b: u32, addend: f32) -> f32 {
    let high = from_half(a >> 16).mul_add(from_half(b >> 16), addend);
    from_half(a).mul_add(from_half(b), high)
}

fn snorm16(value: f32) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

/// The cast clamps.
fn unorm16(value: f32) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}

/// `word` with its byte number `index` replaced.
fn with_byte(word: u32, index: u32, value: f32) -> u32 {
    let mut bytes = word.to_le_bytes();
    bytes[index as usize % 4] = value.round_ties_even() as u8;
    u32::from_le_bytes(bytes)
}

fn pack<T>(low: T, high: T, narrow: impl Fn(T) -> u16) -> u32 {
    u32::from(narrow(low)) | u32::from(narrow(high)) << 16
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn unsigned_product24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

fn signed_product24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

/// The lowest bit of each byte of `rounding` says whether that byte rounds up.
fn average_bytes(a: u32, b: u32, rounding: u32) -> u32 {
    from_bytes(|at| ((a >> at & 255) + (b >> at & 255) + (rounding >> at & 1)) / 2)
}

fn byte_sum(a: u32, b: u32, term: impl Fn(u8, u8) -> u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.fold(0, |sum, (x, y)| sum.wrapping_add(term(x, y)))
}

/// `byte` is given the position of each byte's first bit.
fn from_bytes(byte: impl Fn(u32) -> u32) -> u32 {
    u32::from_le_bytes([0, 8, 16, 24].map(|at| byte(at) as u8))
}

/// One of the eight bytes, the sign of one of the four halves, or a constant.
fn permuted_byte(bytes: u64, selector: u32) -> u32 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u32,
        8..12 => 255 * (bytes >> (16 * (selector - 8) + 15) & 1) as u32,
        12 => 0,
        _ => 255,
    }
}

/// `value` must already be sign-extended if the field is.
#[inline]
pub fn bit_field(value: u64, offset: u32, width: u32, signed: bool) -> u64 {
    let spare = 64 - width.min(64);
    match (width, signed) {
        (0, _) => 0,
        (_, true) => ((value as i64 >> offset) << spare >> spare) as u64,
        (_, false) => (value >> offset) << spare >> spare,
    }
}

/// These three give -1 if there is no such bit.
pub fn lowest_set_bit(value: u64) -> u32 {
    if value == 0 { u32::MAX } else { value.trailing_zeros() }
}

pub fn leading_zeros(value: u64, bits: u32) -> u32 {
    if value == 0 { u32::MAX } else { value.leading_zeros() - (64 - bits) }
}

pub fn leading_signs(value: i64, bits: u32) -> u32 {
    leading_zeros((value ^ value >> 63) as u64, bits)
}
