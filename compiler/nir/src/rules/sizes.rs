//! Finds the bit sizes at which a rule makes sense.
//!
//! A pattern ties some sizes together and fixes others: in `ishl(iadd(a, b), c)`, `a`, `b` and the
//! result have one size, and `c` has 32 bits. What is left open is tried at every size.

use itertools::Itertools;

use super::build::{self, Maker};
use super::{Expr, Parsed, Term};
use crate::{AluOp, BaseType, eval};

/// The commonest first, so that a counterexample has that size if it can.
pub(super) const SIZES: [u8; 5] = [32, 16, 64, 8, 1];

/// Each multiplies the work by the number of sizes.
pub(super) const MAX_OPEN_SIZES: usize = 4;

/// One way to give a pattern sizes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sizing {
    pub variables: Vec<u8>,
    pub result: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Size {
    Bits(u8),
    /// That of the variable with this index, whatever it is.
    Like(usize),
}

/// What is known of the size of each variable, and last of the result.
struct Inference(Vec<Size>);

impl Inference {
    /// Contradictions are left for [`Sizer`] to find.
    fn equate(&mut self, first: Size, second: Size) {
        let resolve = |size| if let Size::Like(index) = size { self.0[index] } else { size };
        let (open, other) = match (resolve(first), resolve(second)) {
            (open @ Size::Like(_), other) | (other, open @ Size::Like(_)) => (open, other),
            _ => return,
        };
        for size in self.0.iter_mut().filter(|size| **size == open) {
            *size = other;
        }
    }

    /// `None` if it has only literals, which take any size.
    fn size_of(&mut self, expr: &Expr) -> Option<Size> {
        let mut shared = expr.bits.map(Size::Bits);
        match &expr.term {
            Term::Integer(_) | Term::Float(_) => shared,
            Term::Variable { index, .. } => {
                let own = Size::Like(*index);
                self.equate(own, shared.unwrap_or(own));
                Some(own)
            }
            Term::Op(op, args) => {
                for (arg, input) in args.iter().zip(op.info().inputs) {
                    let Some(size) = self.size_of(arg) else { continue };
                    match input.bits {
                        0 => self.equate(size, *shared.get_or_insert(size)),
                        bits => self.equate(size, Size::Bits(bits)),
                    }
                }
                match op.info().output.bits {
                    0 => shared,
                    bits => Some(Size::Bits(bits)),
                }
            }
        }
    }
}

/// Works out sizes in place of values, and stops at one that the validator would refuse.
struct Sizer {
    is_in_pattern: bool,
}

impl Maker for Sizer {
    type Value = u8;

    fn bits(&self, bits: u8) -> u8 {
        bits
    }

    fn constant(&mut self, _: u64, bits: u8) -> u8 {
        bits
    }

    fn operation(&mut self, op: AluOp, srcs: &[u8]) -> Option<u8> {
        use AluOp::{Fcos, FcosAmd, Fexp2, Flog2, Fpow, Fsin, FsinAmd};
        let info = op.info();
        let bits = srcs[op.sizing_input()];
        let exists = match bits {
            1 => op.takes_booleans(),
            8 => info.inputs[0].base != BaseType::Float,
            64 => !matches!(op, Fexp2 | Flog2 | Fpow | Fsin | Fcos | FsinAmd | FcosAmd),
            _ => true,
        };
        let agree = srcs.iter().zip(info.inputs).all(|(&src, input)| src == input.bits_or(bits));
        (exists && agree).then(|| info.output.bits_or(bits))
    }

    fn finish(&mut self, expr: &Expr, bits: u8) -> Option<u8> {
        let is_float = matches!(expr.term, Term::Float(_))
            || expr.conditions.iter().any(|condition| condition.is_about_floats());
        if is_float && bits < 16 {
            return None;
        }
        // No constant matches a literal that its size cannot hold.
        if self.is_in_pattern
            && let Term::Float(literal) = expr.term
            && eval::to_float(eval::from_float(literal, bits), bits) != literal
        {
            return None;
        }
        Some(bits)
    }
}

impl Parsed<'_> {
    /// All the sizes at which the pattern can match, or `None` if it leaves too many open.
    pub(super) fn pattern_sizings(&self) -> Option<Vec<Sizing>> {
        let result = self.variables.len();
        let mut inference = Inference((0..=result).map(Size::Like).collect());
        if let Some(size) = inference.size_of(&self.pattern) {
            inference.equate(Size::Like(result), size);
        }
        let is_open = |size: &Size| matches!(size, Size::Like(_));
        let open: Vec<Size> = inference.0.iter().copied().filter(is_open).unique().collect();
        if open.len() > MAX_OPEN_SIZES {
            return None;
        }

        let mut sizings = Vec::new();
        // The number of a choice has one digit for each open size.
        for choice in 0..SIZES.len().pow(open.len() as u32) {
            let bits_of = |size: &Size| match size {
                Size::Bits(bits) => *bits,
                Size::Like(_) => {
                    let digit = open.iter().take_while(|other| *other != size).count();
                    SIZES[choice / SIZES.len().pow(digit as u32) % SIZES.len()]
                }
            };
            let variables: Vec<u8> = inference.0[..result].iter().map(bits_of).collect();
            let result = bits_of(&inference.0[result]);
            let sizer = &mut Sizer { is_in_pattern: true };
            if build::expr(sizer, &self.pattern, &variables, result) == Some(result) {
                sizings.push(Sizing { variables, result });
            }
        }
        Some(sizings)
    }

    /// The size of the replacement, or `None` if its own sizes do not fit together.
    pub(super) fn replacement_size(&self, sizing: &Sizing) -> Option<u8> {
        let named = sizing.variables.iter().copied().collect();
        build::replacement(&mut Sizer { is_in_pattern: false }, self, named, sizing.result)
    }
}
