//! Turns a number in the text into an inline constant or a literal. The operand's type decides what
//! the number means, and the choices are LLVM's.

use core_source::Span;
use gcn_isa::{Operand, Type};
use half::f16;

use crate::Result;
use crate::expression::{Certainty, Value};
use crate::parser::error;

#[derive(Clone, Copy)]
pub enum Constant {
    Integer(Value),
    Float(f64),
}

/// Whether `number` is a signed or an unsigned integer of so many bits.
pub fn fits(number: i64, bits: u32) -> bool {
    bits >= 64 || (-1 << (bits - 1)..1 << bits).contains(&number)
}

impl Value {
    /// Where the code will be loaded is not known, so only differences of addresses are numbers.
    pub fn plain_number(self, span: Span) -> Result<i64> {
        if self.labels != 0 {
            let help = "subtract another label from it, as in `table - start`";
            return Err(error(span, "an address alone needs a linker").with_help(help));
        }
        Ok(self.number)
    }
}

impl Constant {
    /// The shortest operand of type `ty` that has this value.
    pub fn operand(self, ty: Type, span: Span) -> Result<Operand> {
        let is_late = matches!(self, Self::Integer(it) if it.certainty != Certainty::Constant);
        let literal = || self.literal(ty, span).map(Operand::Literal);
        if is_late {
            return literal();
        }
        let inline = match self {
            Self::Integer(Value { number, .. }) if ty.bits() == 64 => {
                Operand::inline(number as u64, ty)
            }
            Self::Float(float) if ty.bits() == 64 => Operand::inline(float.to_bits(), ty),
            _ => None,
        };
        if let Some(inline) = inline {
            return Ok(inline);
        }
        let word = self.literal(ty, span)?;
        let inline = match ty {
            Type::F64 => Operand::inline(u64::from(word) << 32, ty),
            _ if ty.bits() == 64 => None,
            Type::F16 | Type::PkF16 => Operand::inline(word.into(), ty),
            // A 16-bit integer has the inline constants of a 32-bit one.
            _ => Operand::inline(word.into(), Type::B32),
        };
        let is_narrow_integer = ty.bits() == 16 && !ty.is_float();
        if inline.is_none() && is_narrow_integer && matches!(self, Self::Float(_)) {
            return Err(error(span, "this operand is a 16-bit integer, and takes no such float"));
        }
        Ok(inline.unwrap_or(Operand::Literal(word)))
    }

    /// The word that gives this value to an operand of type `ty`.
    pub fn literal(self, ty: Type, span: Span) -> Result<u32> {
        let number = match self {
            Self::Float(float) => return float_literal(float, ty).map_err(|why| error(span, why)),
            Self::Integer(value) => value.plain_number(span)?,
        };
        let bits = if ty.bits() == 16 { 16 } else { 32 };
        match ty {
            Type::F16 if fits(number, bits) => Ok(u32::from(number as u16)),
            _ if fits(number, bits) => Ok(number as u32),
            // The bits of a whole double, whose upper half a literal holds.
            Type::F64 if number as u32 == 0 => Ok((number >> 32) as u32),
            _ => Err(error(span, format!("{number:#x} does not fit in a literal of {bits} bits"))),
        }
    }

    /// The constant with `abs` and `neg` applied, for the forms that have no bits for those.
    pub fn with_sign(self, abs: bool, neg: bool) -> Option<Constant> {
        let Self::Float(float) = self else { return None };
        let magnitude = if abs { float.abs() } else { float };
        Some(Self::Float(if neg { -magnitude } else { magnitude }))
    }
}

fn float_literal(float: f64, ty: Type) -> Result<u32, &'static str> {
    let (word, rounded) = match ty {
        Type::F64 if float.to_bits() as u32 != 0 => {
            return Err("a literal holds only a double's upper 32 bits, and this one needs more");
        }
        Type::F64 => ((float.to_bits() >> 32) as u32, float),
        _ if ty.bits() == 64 => return Err("a 64-bit integer takes no float as a literal"),
        Type::F16 | Type::PkF16 => {
            let half = f16::from_f64(float);
            (half.to_bits().into(), half.to_f64())
        }
        _ => ((float as f32).to_bits(), f64::from(float as f32)),
    };
    if rounded.is_infinite() || rounded == 0.0 && float != 0.0 {
        return Err("the operand's type cannot hold a float of this size");
    }
    Ok(word)
}
