//! Rules for the dot products of small integers that are packed into a dword, and for the
//! saturating additions that go with them.

use super::{Rule, rules};

/// The languages add the accumulator afterwards, where the hardware does it for free.
pub const ACCUMULATE: &[Rule] = rules! {
    in "dots":
    accumulate_sdot4: "iadd(sdot_4x8_iadd:once(a, b, 0), c) => sdot_4x8_iadd(a, b, c)";
    accumulate_udot4: "iadd(udot_4x8_uadd:once(a, b, 0), c) => udot_4x8_uadd(a, b, c)";
    accumulate_sudot4: "iadd(sudot_4x8_iadd:once(a, b, 0), c) => sudot_4x8_iadd(a, b, c)";
    accumulate_sdot2: "iadd(sdot_2x16_iadd:once(a, b, 0), c) => sdot_2x16_iadd(a, b, c)";
    accumulate_udot2: "iadd(udot_2x16_uadd:once(a, b, 0), c) => udot_2x16_uadd(a, b, c)";
};

/// For a back end that has none of them.
pub const LOWERING: &[Rule] = rules! {
    signed_dot4: "sdot_4x8_iadd(a, b, c) =>
        x = imul(ibitfield_extract(a, 0, 8), ibitfield_extract(b, 0, 8));
        y = imul(ibitfield_extract(a, 8, 8), ibitfield_extract(b, 8, 8));
        z = imul(ibitfield_extract(a, 16, 8), ibitfield_extract(b, 16, 8));
        w = imul(ishr(a, 24), ishr(b, 24));
        iadd(iadd(iadd(x, y), iadd(z, w)), c)";
    unsigned_dot4: "udot_4x8_uadd(a, b, c) =>
        x = imul(iand(a, 0xff), iand(b, 0xff));
        y = imul(ubitfield_extract(a, 8, 8), ubitfield_extract(b, 8, 8));
        z = imul(ubitfield_extract(a, 16, 8), ubitfield_extract(b, 16, 8));
        w = imul(ushr(a, 24), ushr(b, 24));
        iadd(iadd(iadd(x, y), iadd(z, w)), c)";
    mixed_dot4: "sudot_4x8_iadd(a, b, c) =>
        x = imul(ibitfield_extract(a, 0, 8), iand(b, 0xff));
        y = imul(ibitfield_extract(a, 8, 8), ubitfield_extract(b, 8, 8));
        z = imul(ibitfield_extract(a, 16, 8), ubitfield_extract(b, 16, 8));
        w = imul(ishr(a, 24), ushr(b, 24));
        iadd(iadd(iadd(x, y), iadd(z, w)), c)";
    signed_dot2: "sdot_2x16_iadd(a, b, c) =>
        x = imul(ibitfield_extract(a, 0, 16), ibitfield_extract(b, 0, 16));
        y = imul(ishr(a, 16), ishr(b, 16));
        iadd(iadd(x, y), c)";
    unsigned_dot2: "udot_2x16_uadd(a, b, c) =>
        x = imul(iand(a, 0xffff), iand(b, 0xffff));
        y = imul(ushr(a, 16), ushr(b, 16));
        iadd(iadd(x, y), c)";
    // The second term is cut down to the room that the first leaves.
    saturate_unsigned: "uadd_sat(a, b) => iadd(a, umin(b, inot(a)))";
    saturate_signed: "iadd_sat(a, b) =>
        least = isub(0x80000000, imin(a, 0));
        most = isub(0x7fffffff, imax(a, 0));
        iadd(a, imin(imax(b, least), most))";
};
