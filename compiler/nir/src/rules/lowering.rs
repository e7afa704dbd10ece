//! Rules that spell out an operation that the back end lacks. The first that matches wins.

use super::{Rule, rules};

/// These come before optimisation, since their parts simplify and combine with their neighbours.
pub const FLOAT: &[Rule] = rules! {
    subtract: "fsub(a, b) => fadd(a, fneg(b))";
    divide: approximate "fdiv(a, b) => fmul(a, frcp(b))";
    modulo: approximate "fmod(a, b) => fsub(a, fmul(b, ffloor(fdiv(a, b))))";
    remainder: approximate "frem(a, b) => fsub(a, fmul(b, ftrunc(fdiv(a, b))))";
    split_fma: inexact "ffma(a, b, c) => fadd(fmul(a, b), c)";
    power_one: approximate "fpow(a, 1.0) => a";
    power_two: approximate "fpow(a, 2.0) => fmul(a, a)";
    power_of_zero_too: approximate "[fmulz] fpow@32(a, b) => fexp2(fmulz(flog2(a), b))";
    power: approximate "fpow(a, b) => fexp2(fmul(flog2(a), b))";
};

/// `mix` has several forms, of which the cheapest depends on its constants.
pub const BLEND: &[Rule] = rules! {
    blend_by_bool: finite "flrp(a, b, b2f32(c)) => bcsel(c, b, a)";
    blend_by_constant: approximate "flrp(a, b, #c) => fadd(fmul(a, fsub(1.0, c)), fmul(b, c))";
    blend_from_one: approximate "flrp(1.0, b, c) => fadd(fsub(1.0, c), fmul(b, c))";
    blend_to_one: finite "flrp(a:varying, 1.0, c) => fadd(fmul(a, fsub(1.0, c)), c)";
    blend: finite "flrp(a, b, c) => fadd(a, fmul(c, fsub(b, a)))";
    blend_precisely: approximate "flrp(a, b, c) => fadd(fmul(a, fsub(1.0, c)), fmul(b, c))";
};

pub const TURNS: &[Rule] = rules! {
    sine: approximate "fsin(a) => fsin_amd(fmul(a, 0.15915494))";
    cosine: approximate "fcos(a) => fcos_amd(fmul(a, 0.15915494))";
};

pub const FRACT_TURNS: &[Rule] = rules! {
    sine: approximate "fsin(a) => fsin_amd(ffract(fmul(a, 0.15915494)))";
    cosine: approximate "fcos(a) => fcos_amd(ffract(fmul(a, 0.15915494)))";
};

pub const CENTERED_TURNS: &[Rule] = rules! {
    sine: approximate "fsin(a) => fsin_amd(fadd(ffract(fadd(fmul(a, 0.15915494), 0.5)), -0.5))";
    cosine: approximate "fcos(a) => fcos_amd(fadd(ffract(fadd(fmul(a, 0.15915494), 0.5)), -0.5))";
};

pub const CENTERED_RADIANS: &[Rule] = rules! {
    sine: approximate
        "fsin(a) => \
         fsin(fadd(fmul(ffract(fadd(fmul(a, 0.15915494), 0.5)), 6.2831855), -3.1415927))";
    cosine: approximate
        "fcos(a) => \
         fcos(fadd(fmul(ffract(fadd(fmul(a, 0.15915494), 0.5)), 6.2831855), -3.1415927))";
};

/// 64-bit integers as pairs of dwords.
pub const INT64: &[Rule] = rules! {
    select: "bcsel@64(c, a, b) => join(bcsel(c, lo(a), lo(b)), bcsel(c, hi(a), hi(b)))";
    not: "inot@64(a) => join(inot(lo(a)), inot(hi(a)))";
    and: "iand@64(a, b) => join(iand(lo(a), lo(b)), iand(hi(a), hi(b)))";
    or: "ior@64(a, b) => join(ior(lo(a), lo(b)), ior(hi(a), hi(b)))";
    xor: "ixor@64(a, b) => join(ixor(lo(a), lo(b)), ixor(hi(a), hi(b)))";
    negate: "ineg@64(a) => isub(0, a)";
    add:
        "iadd@64(a, b) => \
         join(iadd(lo(a), lo(b)), iadd(iadd(hi(a), hi(b)), uadd_carry(lo(a), lo(b))))";
    subtract:
        "isub@64(a, b) => \
         join(isub(lo(a), lo(b)), isub(isub(hi(a), hi(b)), usub_borrow(lo(a), lo(b))))";
    multiply: "imul@64(a, b) => cross = iadd(imul(lo(a), hi(b)), imul(hi(a), lo(b)));
        join(imul(lo(a), lo(b)), iadd(umul_high(lo(a), lo(b)), cross))";
    multiply_high:
        "umul_high@64(a, b) => al = u2u64(lo(a)); ah = u2u64(hi(a)); bl = u2u64(lo(b)); \
         bh = u2u64(hi(b));
        first = iadd(imul(ah, bl), u2u64(umul_high(lo(a), lo(b)))); \
        second = iadd(imul(al, bh), u2u64(lo(first)));
        iadd(iadd(imul(ah, bh), u2u64(hi(first))), u2u64(hi(second)))";
    multiply_high_signed:
        "imul_high@64(a, b) => \
         isub(isub(umul_high(a, b), iand(ishr(a, 63), b)), iand(ishr(b, 63), a))";
    equal: "ieq@64(a, b) => iand(ieq(lo(a), lo(b)), ieq(hi(a), hi(b)))";
    unequal: "ine@64(a, b) => ior(ine(lo(a), lo(b)), ine(hi(a), hi(b)))";
    below: "ult@64(a, b) => ior(ult(hi(a), hi(b)), iand(ieq(hi(a), hi(b)), ult(lo(a), lo(b))))";
    less: "ilt@64(a, b) => ior(ilt(hi(a), hi(b)), iand(ieq(hi(a), hi(b)), ult(lo(a), lo(b))))";
    not_below: "uge@64(a, b) => inot(ult(a, b))";
    not_less: "ige@64(a, b) => inot(ilt(a, b))";
    min: "imin@64(a, b) => bcsel(ilt(a, b), a, b)";
    max: "imax@64(a, b) => bcsel(ilt(a, b), b, a)";
    unsigned_min: "umin@64(a, b) => bcsel(ult(a, b), a, b)";
    unsigned_max: "umax@64(a, b) => bcsel(ult(a, b), b, a)";
    shift_left: "ishl@64(a, n) => far = ine(iand(n, 32), 0); low = ishl(lo(a), n);
        high = ior(ishl(hi(a), n), ushr(ushr(lo(a), 1), inot(n))); \
        join(bcsel(far, 0, low), bcsel(far, low, high))";
    shift_right: "ushr@64(a, n) => far = ine(iand(n, 32), 0); high = ushr(hi(a), n);
        low = ior(ushr(lo(a), n), ishl(ishl(hi(a), 1), inot(n))); \
        join(bcsel(far, high, low), bcsel(far, 0, high))";
    shift_signed: "ishr@64(a, n) => far = ine(iand(n, 32), 0); high = ishr(hi(a), n);
        low = ior(ushr(lo(a), n), ishl(ishl(hi(a), 1), inot(n)));
        join(bcsel(far, high, low), bcsel(far, ishr(hi(a), 31), high))";
    count_bits: "bit_count@64(a) => iadd(bit_count(lo(a)), bit_count(hi(a)))";
    reverse_bits:
        "bitfield_reverse@64(a) => join(bitfield_reverse(hi(a)), bitfield_reverse(lo(a)))";
    lowest_bit: "find_lsb@64(a) => umin(find_lsb(lo(a)), ior(find_lsb(hi(a)), 32))";
    highest_bit: "ufind_msb@64(a) => imax(ufind_msb(lo(a)), ior(ufind_msb(hi(a)), 32))";
    extend_unsigned: "u2u64(a@32) => join(a, 0)";
    extend_signed: "i2i64(a@32) => join(a, ishr(a, 31))";
    cut_unsigned: "u2u32(a@64) => lo(a)";
    cut_signed: "i2i32(a@64) => lo(a)";
    cut_to_short: "u2u16(a@64) => u2u16(lo(a))";
    cut_to_signed_short: "i2i16(a@64) => i2i16(lo(a))";
    cut_to_byte: "u2u8(a@64) => u2u8(lo(a))";
    unsigned_to_float: "u2f32(a@64) => n = iadd(ufind_msb(hi(a)), 1); top = ushr(a, n);
        lost = b2i32(ine(ishl(top, n), a)); \
        fmul(u2f32(ior(lo(top), lost)), ishl(iadd(n, 127), 23))";
    signed_to_float: "i2f32(a@64) => size = u2f32(iabs(a)); bcsel(ilt(hi(a), 0), fneg(size), size)";
    float_to_unsigned: approximate "f2u64(a@32) => high = ffloor(fmul(a, 2.3283064e-10));
        join(f2u32(fadd(a, fmul(high, -4294967296.0))), f2u32(high))";
    float_to_signed: approximate
        "f2i64(a@32) => size = f2u64(fabs(a)); bcsel(flt(a, 0.0), ineg(size), size)";
};

pub const OTHER: &[Rule] = rules! {
    unfuse: approximate "ffma(a, b, c) => fadd(fmul(a, b), c)";
    multiply_zero: "fmulz(a, b) => bcsel(ior(feq(a, 0.0), feq(b, 0.0)), 0.0, fmul(a, b))";
    sign: "fsign(a) => bcsel(flt(0.0, a), 1.0, bcsel(flt(a, 0.0), -1.0, 0.0))";
    // Two steps, since the whole power of two may not fit a float.
    scale: approximate "ldexp@32(a, e) => n = imin(imax(e, -252), 254); half = ishr(n, 1);
        fmul(fmul(a, ishl(iadd(half, 127), 23)), ishl(iadd(isub(n, half), 127), 23))";
    significand: approximate
        "frexp_sig@32(a) => bcsel(feq(a, 0.0), a, ior(iand(a, 0x807fffff), 0x3f000000))";
    exponent: approximate
        "frexp_exp@32(a) => bcsel(feq(a, 0.0), 0, iadd(iand(ushr(a, 23), 0xff), -126))";
    quantize: "fquantize2f16(a) => bcsel(flt(fabs(a), 6.1035156e-5), iand(a, 0x80000000),
        unpack_half_2x16_split_x(pack_half_2x16_split(a, 0.0)))";

    // If rounding to nearest went away from zero, the half before it is the one wanted.
    half_towards_zero: "f2f16_rtz(a@32) => near = f2f16(a);
        bcsel(flt(fabs(a), fabs(f2f32(near))), u2u16(iadd(u2u32(near), -1)), near)";

    absolute: "iabs(a) => imax(a, ineg(a))";
    integer_sign: "isign(a) => imax(imin(a, 1), -1)";
    short_multiply: "umul24(a, b) => imul(iand(a, 0xffffff), iand(b, 0xffffff))";
    carry: "uadd_carry(a, b) => bcsel(ult(iadd(a, b), a), 1, 0)";
    borrow: "usub_borrow(a, b) => bcsel(ult(a, b), 1, 0)";
    // A float reciprocal, rounded down and improved by one Newton step, gives a quotient that is at
    // most two short.
    divide: "udiv@32(a, b) => rough = f2u32(fmul(frcp(u2f32(b)), 4294966784.0));
        inverse = iadd(rough, umul_high(rough, imul(rough, ineg(b)))); q = umul_high(a, inverse); \
        r = isub(a, imul(q, b));
        short = uge(r, b); q2 = bcsel(short, iadd(q, 1), q); r2 = bcsel(short, isub(r, b), r);
        bcsel(uge(r2, b), iadd(q2, 1), q2)";
    modulo: "umod@32(a, b) => rough = f2u32(fmul(frcp(u2f32(b)), 4294966784.0));
        inverse = iadd(rough, umul_high(rough, imul(rough, ineg(b)))); \
        r = isub(a, imul(umul_high(a, inverse), b));
        r2 = bcsel(uge(r, b), isub(r, b), r); bcsel(uge(r2, b), isub(r2, b), r2)";
    modulo_by_division: "umod(a, b) => isub(a, imul(udiv(a, b), b))";
    divide_signed:
        "idiv(a, b) => q = udiv(iabs(a), iabs(b)); bcsel(ilt(ixor(a, b), 0), ineg(q), q)";
    remainder: "irem(a, b) => r = umod(iabs(a), iabs(b)); bcsel(ilt(a, 0), ineg(r), r)";
    modulo_signed:
        "imod(a, b) => r = irem(a, b); bcsel(iand(ilt(ixor(a, b), 0), ine(r, 0)), iadd(r, b), r)";

    insert: "bitfield_insert@32(a, b, offset, width) =>
        bcsel(ult(31, width), b, bitfield_select(bfm(width, offset), ishl(b, offset), a))";
    insert_any_size: "bitfield_insert(a, b, offset, width) =>
        bitfield_select(ishl(ubitfield_extract(ior(a, -1), 0, width), offset), ishl(b, offset), a)";
    extract:
        "ubitfield_extract@32(a, offset, width) => \
         bcsel(ult(31, width), a, ubfe(a, offset, width))";
    extract_signed:
        "ibitfield_extract@32(a, offset, width) => \
         bcsel(ult(31, width), a, ibfe(a, offset, width))";
    extract_wide:
        "ubitfield_extract@64(a, offset, width) => \
         bcsel(ieq(width, 0), 0, ushr(ishl(ushr(a, offset), ineg(width)), ineg(width)))";
    extract_wide_signed: "ibitfield_extract@64(a, offset, width) =>
        bcsel(ieq(width, 0), 0, ishr(ishl(ishr(a, offset), ineg(width)), ineg(width)))";
    field: "ubfe(a, offset, width) => iand(ushr(a, offset), iadd(ishl(1, width), -1))";
    field_signed:
        "ibfe(a, offset, width) => \
         bcsel(ieq(iand(width, 31), 0), 0, ishr(ishl(ishr(a, offset), ineg(width)), ineg(width)))";
    field_mask: "bfm(width, offset) => ishl(iadd(ishl(1, width), -1), offset)";
    field_select: "bitfield_select(mask, a, b) => ixor(iand(ixor(a, b), mask), b)";
    reverse_bits: "bitfield_reverse@32(a) => b = ior(ushr(a, 16), ishl(a, 16));
        c = bitfield_select(0x00ff00ff, ushr(b, 8), ishl(b, 8)); \
        d = bitfield_select(0x0f0f0f0f, ushr(c, 4), ishl(c, 4));
        e = bitfield_select(0x33333333, ushr(d, 2), ishl(d, 2)); \
        bitfield_select(0x55555555, ushr(e, 1), ishl(e, 1))";
    count_bits: "bit_count@32(a) => pairs = isub(a, iand(ushr(a, 1), 0x55555555));
        fours = iadd(iand(pairs, 0x33333333), iand(ushr(pairs, 2), 0x33333333));
        ushr(imul(iand(iadd(fours, ushr(fours, 4)), 0x0f0f0f0f), 0x01010101), 24)";
    lowest_bit: "find_lsb@32(a) => ufind_msb(iand(a, ineg(a)))";
    highest_bit_from_top:
        "[ufind_msb_rev] ufind_msb@32(a) => n = ufind_msb_rev(a); bcsel(ilt(n, 0), n, isub(31, n))";
    // The float's exponent; clearing the bit after each set bit keeps the conversion from rounding
    // up.
    highest_bit:
        "ufind_msb@32(a) => imax(iadd(ushr(u2f32(iand(a, inot(ushr(a, 1)))), 23), -127), -1)";
    highest_signed_from_top:
        "[ifind_msb_rev] ifind_msb@32(a) => n = ifind_msb_rev(a); bcsel(ilt(n, 0), n, isub(31, n))";
    highest_signed: "ifind_msb(a) => ufind_msb(imax(a, inot(a)))";
    leading_zeros: "ufind_msb_rev(a) => n = ufind_msb(a); bcsel(ilt(n, 0), n, isub(31, n))";
    leading_signs: "ifind_msb_rev(a) => ufind_msb_rev(imax(a, inot(a)))";

    float_to_byte: "f2u8(a) => u2u8(f2u32(a))";
    float_to_signed_byte: "f2i8(a) => u2u8(f2i32(a))";
    float_to_short: "f2u16(a) => u2u16(f2u32(a))";
    float_to_signed_short: "f2i16(a) => u2u16(f2i32(a))";
    signed_to_half: "i2f16(a) => f2f16(i2f32(a))";
    unsigned_to_half: "u2f16(a) => f2f16(u2f32(a))";
    bool_to_half: "b2f16(a) => f2f16(b2f32(a))";
    cut_to_signed_byte: "i2i8(a) => u2u8(a)";
};
