//! Literal numbers, whose spelling depends on their type.
//!
//! A float that has no decimal form is written in hexadecimal, where the exponent after the largest
//! means infinity or NaN. No general float parser reads those.

use rspirv::spirv::Op;

/// The type of a literal.
#[derive(Clone, Copy)]
pub enum Number {
    Integer { bits: u32, signed: bool },
    Float { bits: u32 },
}

impl Number {
    pub const WORD: Number = Number::Integer { bits: 32, signed: false };

    /// From a type's declaration.
    pub fn declared_by(op: Op, args: &[u32]) -> Option<Number> {
        match (op, args) {
            (Op::TypeInt, &[bits @ 1..=64, signed, ..]) => {
                Some(Number::Integer { bits, signed: signed != 0 })
            }
            (Op::TypeFloat, &[bits @ (16 | 32 | 64), ..]) => Some(Number::Float { bits }),
            _ => None,
        }
    }

    pub fn is_two_words(self) -> bool {
        let (Number::Integer { bits, .. } | Number::Float { bits }) = self;
        bits > 32
    }

    pub fn format(self, value: u64) -> String {
        match self {
            Number::Integer { bits, signed: true } => sign_extend(value, bits).to_string(),
            Number::Integer { .. } => value.to_string(),
            Number::Float { bits: 32 } if f32::from_bits(value as u32).is_finite() => {
                format!("{:?}", f32::from_bits(value as u32))
            }
            Number::Float { bits: 64 } if f64::from_bits(value).is_finite() => {
                format!("{:?}", f64::from_bits(value))
            }
            Number::Float { bits } => Layout::of(bits).format(value),
        }
    }

    /// The bits of a literal, or `None` if it is no number of this type.
    pub fn parse(self, text: &str) -> Option<u64> {
        let is_negative = text.starts_with('-');
        let digits = text.strip_prefix('-').unwrap_or(text);
        let hexadecimal = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
        match (self, hexadecimal) {
            (Number::Integer { bits, signed }, _) => {
                let radix = if hexadecimal.is_some() { 16 } else { 10 };
                let magnitude = u64::from_str_radix(hexadecimal.unwrap_or(digits), radix).ok()?;
                let value = if is_negative { -i128::from(magnitude) } else { magnitude.into() };
                let lowest = if signed { -(1 << (bits - 1)) } else { 0 };
                // Hexadecimal gives the bits themselves, so it may set the sign bit.
                let end = if hexadecimal.is_some() { 1 << bits } else { lowest + (1 << bits) };
                if !(lowest..end).contains(&value) {
                    return None;
                }
                Some(if signed { sign_extend(value as u64, bits) as u64 } else { value as u64 })
            }
            (Number::Float { bits }, Some(digits)) => {
                let sign = u64::from(is_negative) << (bits - 1);
                Some(sign | Layout::of(bits).parse(digits)?)
            }
            (Number::Float { bits: 16 }, None) => {
                Some(half::f16::from_f32(text.parse().ok()?).to_bits().into())
            }
            (Number::Float { bits: 32 }, None) => Some(text.parse::<f32>().ok()?.to_bits().into()),
            (Number::Float { .. }, None) => Some(text.parse::<f64>().ok()?.to_bits()),
        }
    }
}

/// The low `bits` bits of `value` as a signed number.
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    let unused = 64 - bits;
    (value << unused) as i64 >> unused
}

/// The fields of an IEEE 754 float. From the top they are a sign, an exponent and a fraction.
struct Layout {
    bits: u32,
    fraction_bits: u32,
    /// The exponent field of 1.0.
    bias: i64,
}

impl Layout {
    fn of(bits: u32) -> Self {
        match bits {
            16 => Self { bits, fraction_bits: 10, bias: 15 },
            32 => Self { bits, fraction_bits: 23, bias: 127 },
            _ => Self { bits, fraction_bits: 52, bias: 1023 },
        }
    }

    /// An exponent field of all ones.
    fn max_exponent(&self) -> i64 {
        2 * self.bias + 1
    }

    /// Writes `0x1.8p+3`, always with a 1 before the point unless the value is zero.
    fn format(&self, value: u64) -> String {
        let sign = if value >> (self.bits - 1) & 1 == 1 { "-" } else { "" };
        let mut exponent = (value >> self.fraction_bits) as i64 & self.max_exponent();
        let mut fraction = value << (64 - self.fraction_bits);
        if exponent == 0 {
            if fraction == 0 {
                return format!("{sign}0x0p+0");
            }
            // A denormal: its first 1 moves out of the fraction, to before the point.
            exponent = -i64::from(fraction.leading_zeros());
            fraction = fraction << fraction.leading_zeros() << 1;
        }
        let digits = format!(".{fraction:016x}");
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        format!("{sign}0x1{digits}p{:+}", exponent - self.bias)
    }

    /// Reads `1.8p+3`. Digits that the type has no room for are dropped.
    fn parse(&self, text: &str) -> Option<u64> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
        let Some(top_bit) = significand.checked_ilog2() else { return Some(0) };
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let biased = exponent + i64::from(top_bit) + self.bias;
        // The first 1 goes just above the fraction field.
        let normalised = (significand << (127 - top_bit) >> (127 - self.fraction_bits)) as u64;
        if biased > self.max_exponent() {
            None
        } else if biased <= 0 {
            let denormal = normalised >> (1 - biased).min(63);
            Some(denormal)
        } else {
            // That 1 lands in the exponent field, and makes up for the 1 taken off here.
            Some((((biased - 1) as u64) << self.fraction_bits) + normalised)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn every_half_and_the_odd_floats_survive_text() {
        let half = Number::Float { bits: 16 };
        for bits in 0..=0xffff {
            assert_eq!(half.parse(&half.format(bits)), Some(bits));
        }
        let float = Number::Float { bits: 32 };
        for (text, bits) in [
            ("0x1p+128", 0x7f80_0000),
            ("-0x1.8p+128", 0xffc0_0000),
            ("0x1p-149", 1),
            ("-0", 1 << 31),
        ] {
            assert_eq!(float.parse(text), Some(bits));
            assert_eq!(float.parse(&float.format(bits)), Some(bits));
        }
    }

    #[test]
    fn an_integer_must_fit_its_type() {
        let short = Number::Integer { bits: 16, signed: true };
        assert_eq!(short.parse("-32768").map(|bits| bits as u32), Some(0xffff_8000));
        assert_eq!(short.parse("32768"), None);
        assert_eq!(Number::WORD.parse("-1"), None);
    }
}
