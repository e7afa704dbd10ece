//! Rules that spell out the operations on doubles that a back end lacks.
//!
//! A double's high dword has its sign (`0x80000000`), its exponent plus 1023 (`0x7ff00000`) and the
//! top of its fraction. From 2⁵² up, a double has no bits left for a fraction.

use super::{Rule, rules};

/// A float's reciprocal or root has 23 good bits, and each step of Newton's method doubles those.
/// The exponent may not fit a float, so it is taken out for the estimate and put back after.
///
/// As in Mesa, a denormal counts as zero. `0x0010000000000000` is the least normal double,
/// `0x7fd0000000000000` its reciprocal, `0x7ff0000000000000` infinity and `0x7ff8000000000000` NaN.
pub const NEWTON: &[Rule] = rules! {
    reciprocal: approximate "frcp@64(a) => n = iadd(ubfe(hi(a), 20, 11), -1023);
        m = join(lo(a), bitfield_select(0x7ff00000, 0x3ff00000, hi(a)));
        guess = f2f64(frcp(f2f32(m)));
        field = ishl(isub(ubfe(hi(guess), 20, 11), n), 20);
        rough = join(lo(guess), bitfield_select(0x7ff00000, field, hi(guess)));
        better = ffma(rough, ffma(fneg(a), rough, 1.0), rough);
        best = ffma(better, ffma(fneg(a), better, 1.0), better);
        sign = iand(hi(a), 0x80000000);
        finite = bcsel(flt(0x7fd0000000000000, fabs(a)), join(0, sign), best);
        bcsel(flt(fabs(a), 0x0010000000000000), join(0, ior(sign, 0x7ff00000)), finite)";
    // Only an even power of two can be taken out from under a root.
    reciprocal_root: approximate "frsq@64(a) => n = iadd(ubfe(hi(a), 20, 11), -1023);
        m = join(lo(a), bitfield_select(0x7ff00000, ishl(iadd(iand(n, 1), 1023), 20), hi(a)));
        guess = f2f64(frsq(f2f32(m)));
        field = ishl(isub(ubfe(hi(guess), 20, 11), ishr(n, 1)), 20);
        rough = join(lo(guess), bitfield_select(0x7ff00000, field, hi(guess)));
        better = ffma(fmul(rough, 0.5), ffma(fmul(fneg(a), rough), rough, 1.0), rough);
        best = ffma(fmul(better, 0.5), ffma(fmul(fneg(a), better), better, 1.0), better);
        number = bcsel(feq(a, 0x7ff0000000000000), 0.0, best);
        finite = bcsel(flt(a, 0.0), 0x7ff8000000000000, number);
        infinite = join(0, ior(iand(hi(a), 0x80000000), 0x7ff00000));
        bcsel(flt(fabs(a), 0x0010000000000000), infinite, finite)";
    // Goldschmidt's form of the method improves the root and half of its reciprocal together.
    root: approximate "fsqrt@64(a) => n = iadd(ubfe(hi(a), 20, 11), -1023);
        m = join(lo(a), bitfield_select(0x7ff00000, ishl(iadd(iand(n, 1), 1023), 20), hi(a)));
        guess = f2f64(frsq(f2f32(m)));
        field = ishl(isub(ubfe(hi(guess), 20, 11), ishr(n, 1)), 20);
        inverse = join(lo(guess), bitfield_select(0x7ff00000, field, hi(guess)));
        rough = fmul(a, inverse);
        half = fmul(inverse, 0.5);
        error = ffma(fneg(half), rough, 0.5);
        better = ffma(rough, error, rough);
        best = ffma(ffma(half, error, half), ffma(fneg(better), better, a), better);
        number = bcsel(feq(a, 0x7ff0000000000000), a, best);
        large = bcsel(flt(a, 0.0), 0x7ff8000000000000, number);
        bcsel(flt(fabs(a), 0x0010000000000000), join(0, iand(hi(a), 0x80000000)), large)";
};

/// The same for a shader that must preserve denormals, which `frexp` and `ldexp` do. For zero and
/// infinity the steps give NaN, but the estimate is right already.
pub const NEWTON_WITH_DENORMALS: &[Rule] = rules! {
    reciprocal: approximate "frcp@64(a) => m = frexp_sig(a);
        rough = f2f64(frcp(f2f32(m)));
        better = ffma(rough, ffma(fneg(m), rough, 1.0), rough);
        best = ffma(better, ffma(fneg(m), better, 1.0), better);
        bcsel(feq(best, best), ldexp(best, ineg(frexp_exp(a))), rough)";
    reciprocal_root: approximate "frsq@64(a) => n = ineg(ishr(frexp_exp(a), 1));
        m = ldexp(a, ishl(n, 1));
        rough = f2f64(frsq(f2f32(m)));
        half = fmul(m, -0.5);
        better = ffma(rough, ffma(fmul(half, rough), rough, 0.5), rough);
        best = ffma(better, ffma(fmul(half, better), better, 0.5), better);
        bcsel(feq(best, best), ldexp(best, n), rough)";
    root: approximate "fsqrt@64(a) => n = ishr(frexp_exp(a), 1);
        m = ldexp(a, ishl(ineg(n), 1));
        inverse = f2f64(frsq(f2f32(m)));
        rough = fmul(m, inverse);
        half = fmul(inverse, 0.5);
        error = ffma(fneg(half), rough, 0.5);
        better = ffma(rough, error, rough);
        best = ffma(ffma(half, error, half), ffma(fneg(better), better, m), better);
        bcsel(ior(feq(a, 0.0), feq(a, 0x7ff0000000000000)), a, ldexp(best, n))";
};

pub const ROUNDING: &[Rule] = rules! {
    saturate: "fsat@64(a) => fmin(fmax(a, 0.0), 1.0)";
    truncate: "ftrunc@64(a) => size = fabs(a); whole = fadd(size, fneg(ffract(size)));
        signed = join(lo(whole), bitfield_select(0x80000000, hi(a), hi(whole)));
        bcsel(flt(size, 4503599627370496.0), signed, a)";
    floor: "ffloor@64(a) => whole = ftrunc(a); bcsel(flt(a, whole), fadd(whole, -1.0), whole)";
    ceiling: "fceil@64(a) => whole = ftrunc(a); bcsel(flt(whole, a), fadd(whole, 1.0), whole)";
    // The addition itself rounds the fraction away.
    round: "fround_even@64(a) => size = fabs(a);
        whole = fadd(fadd(size, 4503599627370496.0), -4503599627370496.0);
        signed = join(lo(whole), bitfield_select(0x80000000, hi(a), hi(whole)));
        bcsel(flt(size, 4503599627370496.0), signed, a)";
};

pub const EXPONENTS: &[Rule] = rules! {
    // Three steps, since the whole power of two may not fit a double. 85 / 256 is about a third.
    scale: approximate "ldexp@64(a, e) => n = imin(imax(e, -2200), 2200);
        third = ishr(imul(n, 85), 8);
        step = join(0, ishl(iadd(third, 1023), 20));
        rest = join(0, ishl(iadd(isub(n, ishl(third, 1)), 1023), 20));
        fmul(fmul(fmul(a, step), step), rest)";
    // A denormal is first multiplied by 2⁶⁴, which makes it normal.
    significand: "frexp_sig@64(a) => tiny = ieq(iand(hi(a), 0x7ff00000), 0);
        normal = fmul(a, join(0, bcsel(tiny, 0x43f00000, 0x3ff00000)));
        field = iand(hi(normal), 0x7ff00000);
        special = ior(ieq(field, 0), ieq(field, 0x7ff00000));
        scaled = bitfield_select(0x7ff00000, 0x3fe00000, hi(normal));
        join(lo(normal), bcsel(special, hi(normal), scaled))";
    exponent: "frexp_exp@64(a) => tiny = ieq(iand(hi(a), 0x7ff00000), 0);
        normal = fmul(a, join(0, bcsel(tiny, 0x43f00000, 0x3ff00000)));
        field = ubfe(hi(normal), 20, 11);
        bcsel(ieq(field, 0), 0, iadd(field, bcsel(tiny, -1086, -1022)))";
};

pub const CONVERSIONS: &[Rule] = rules! {
    from_bool: "b2f64(a) => join(0, bcsel(a, 0x3ff00000, 0))";
    // In the double 2⁵² + a, the low dword is `a` itself. A signed `a` has 2³¹ added as well.
    from_unsigned: "u2f64(a@32) => fadd(join(a, 0x43300000), -4503599627370496.0)";
    from_signed:
        "i2f64(a@32) => fadd(join(ixor(a, 0x80000000), 0x43300000), fneg(0x4330000080000000))";
    to_unsigned: "f2u32(a@64) => lo(fadd(ftrunc(a), 4503599627370496.0))";
    to_signed: "f2i32(a@64) => lo(fadd(ftrunc(a), 6755399441055744.0))";

    // Each dword of a 64-bit integer fits a double. The factors are 2³² and its reciprocal.
    from_unsigned_long: "u2f64(a@64) => ffma(u2f64(hi(a)), 4294967296.0, u2f64(lo(a)))";
    from_long: "i2f64(a@64) => ffma(i2f64(hi(a)), 4294967296.0, u2f64(lo(a)))";
    to_unsigned_long: "f2u64(a@64) => whole = ftrunc(a); high = ffloor(fmul(whole, 2.3283064e-10));
        join(f2u32(ffma(high, -4294967296.0, whole)), f2u32(high))";
    to_long: "f2i64(a@64) => whole = ftrunc(a); high = ffloor(fmul(whole, 2.3283064e-10));
        join(f2u32(ffma(high, -4294967296.0, whole)), f2i32(high))";

    // The float on the way is made odd unless it is exact, so that it cannot look like a tie.
    to_half: "f2f16(a@64) => near = f2f32(a); back = f2f64(near);
        inwards = isub(near, b2i32(flt(fabs(a), fabs(back))));
        f2f16(ior(inwards, b2i32(fneu(a, back))))";
};
