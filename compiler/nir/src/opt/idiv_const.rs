//! Divides by a constant by multiplying with its reciprocal, in fixed point.
//!
//! The chips have no integer division, and the general sequence is long. But `n / d` is `n * m >>
//! (32 + shift)`, where `m` is `2^(32 + shift) / d` rounded up, once `shift` is so large that the
//! rounding never reaches the quotient. See Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication", 1994.
//!
//! ```example opt_idiv_const
//! %3 = udiv %1, %2 (0x3)
//! =>
//! %7 = umul_high %1, %6 (0xaaaaaaab)  // 2^33 / 3, rounded up
//! %9 = ushr %7, %8 (0x1)
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, SUPPORTED};
use crate::{AluOp, Builder, Function, Instr, Shader, Shape, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_idiv_const",
        "Replaces an integer division by a constant with a multiplication and shifts."
    )
    .needs(&[LOWERED, SCALAR])
    .ends(&[SUPPORTED]),
    run,
);

fn division(instr: &Instr) -> Option<AluOp> {
    instr.alu().filter(|op| op.is_integer_division() && instr.shape == Shape::WORD)
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let divides = |_: &Function, instr: &Instr| division(instr).is_some();
    rewrite_matching(shader, divides, |b, _, value| {
        let instr = &b.func[value];
        let Some(op) = division(instr) else { return Change::Keep };
        match b.func.constant(instr.srcs[1]) {
            None | Some(0) => Change::Keep,
            Some(divisor) => Change::Replace(divide(b, op, instr.srcs[0], divisor as u32)),
        }
    })
}

fn divide(b: &mut Builder, op: AluOp, dividend: Src, divisor: u32) -> Src {
    use AluOp::*;
    let quotient = if matches!(op, Udiv | Umod) {
        unsigned(b, dividend, divisor)
    } else {
        signed(b, dividend, divisor as i32)
    };
    if matches!(op, Udiv | Idiv) {
        return quotient;
    }
    let whole = b.alu_imm(Imul, quotient, divisor.into());
    let remainder = b.isub(dividend, whole);
    if op != Imod {
        return remainder;
    }
    // That remainder has the dividend's sign, and `imod` wants the divisor's.
    let zero = b.uint(0);
    let has_wrong_sign =
        if divisor as i32 > 0 { b.ilt(remainder, zero) } else { b.ilt(zero, remainder) };
    let corrected = b.alu_imm(Iadd, remainder, divisor.into());
    b.bcsel(has_wrong_sign, corrected, remainder)
}

/// The smallest shift for which `ceil(2^(32 + shift) / divisor)` gives the right quotient of every
/// dividend up to `2^bits`, and that multiplier.
fn reciprocal(divisor: u32, bits: u32) -> (u64, u32) {
    let multiplier = |shift: u32| (1u128 << (32 + shift)).div_ceil(divisor.into());
    let error = |shift: u32| multiplier(shift) * u128::from(divisor) - (1 << (32 + shift));
    // The error grows with the dividend, and must stay within one unit of the shifted product.
    let shift = (0..32).find(|shift| error(*shift) << bits <= 1 << (32 + shift)).unwrap_or(32);
    (multiplier(shift) as u64, shift)
}

fn unsigned(b: &mut Builder, dividend: Src, divisor: u32) -> Src {
    if divisor.is_power_of_two() {
        return b.alu_imm(AluOp::Ushr, dividend, divisor.ilog2().into());
    }
    let (multiplier, shift) = reciprocal(divisor, 32);
    let high = b.alu_imm(AluOp::UmulHigh, dividend, multiplier as i64);
    if multiplier >> 32 == 0 {
        return b.alu_imm(AluOp::Ushr, high, shift.into());
    }
    // The multiplier's 33rd bit adds the dividend once more; halving first keeps that from
    // overflowing.
    let difference = b.isub(dividend, high);
    let half = b.alu_imm(AluOp::Ushr, difference, 1);
    let sum = b.iadd(half, high);
    b.alu_imm(AluOp::Ushr, sum, (shift - 1).into())
}

fn signed(b: &mut Builder, dividend: Src, divisor: i32) -> Src {
    let size = divisor.unsigned_abs();
    let quotient = if size.is_power_of_two() {
        // A shift rounds down, so a negative dividend is first moved up to the next multiple.
        let sign = b.alu_imm(AluOp::Ishr, dividend, 31);
        let bias = b.alu_imm(AluOp::Iand, sign, (size - 1).into());
        let biased = b.iadd(dividend, bias);
        b.alu_imm(AluOp::Ishr, biased, size.ilog2().into())
    } else {
        let (multiplier, shift) = reciprocal(size, 31);
        let high = b.alu_imm(AluOp::ImulHigh, dividend, multiplier as i64);
        // A multiplier with its top bit set was read as 2^32 less, which took the dividend off.
        let high = if multiplier >> 31 == 0 { high } else { b.iadd(high, dividend) };
        // The shift rounds down, so a negative quotient is one too low.
        let floor = b.alu_imm(AluOp::Ishr, high, shift.into());
        let is_negative = b.alu_imm(AluOp::Ushr, dividend, 31);
        b.iadd(floor, is_negative)
    };
    if divisor < 0 { b.ineg(quotient) } else { quotient }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::{Op, eval, rules};

    /// Builds the sequence for a constant dividend, and folds it one instruction at a time.
    fn run_sequence(op: AluOp, dividend: u32, divisor: u32) -> Option<u64> {
        let mut b = Builder::new(Function::default(), Default::default());
        let dividend = b.uint(dividend);
        let result = divide(&mut b, op, dividend, divisor);
        let mut func = b.finish();
        for value in func.body.values() {
            if let Some(op) = func[value].alu() {
                let folded = rules::fold(&func, op, &func[value].srcs)?;
                func[value].op = Op::Const([folded, 0, 0, 0]);
            }
        }
        func.constant(result)
    }

    #[test]
    fn the_multiplications_give_what_division_does() {
        use AluOp::*;
        let small = [0, 1, 2, 3, 5, 6, 7, 10, 14, 16, 641, 1000, 0xffff];
        let large = [0x1000_0001, 0x7fff_fffe, 0x7fff_ffff, 0x8000_0000u32];
        let values = small.into_iter().chain(large).flat_map(|edge| [edge, edge.wrapping_neg()]);
        let divisors = values.clone().filter(|&divisor| divisor != 0);
        for (op, dividend, divisor) in iproduct!([Udiv, Umod, Idiv, Irem, Imod], values, divisors) {
            let expected = eval::alu(op, 32, [dividend.into(), divisor.into(), 0, 0]);
            let got = run_sequence(op, dividend, divisor);
            assert_eq!(got, Some(expected), "{op:?} of {dividend:#x} by {divisor:#x}");
        }
    }
}
