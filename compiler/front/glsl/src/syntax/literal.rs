//! Reads numeric literals.

use crate::language::{ALWAYS, Gate, Language};
use crate::scalar::Scalar;

const INTEGER_SUFFIXES: [(&str, Scalar); 6] = [
    ("ul", Scalar::Uint64),
    ("us", Scalar::Uint16),
    ("u", Scalar::Uint),
    ("l", Scalar::Int64),
    ("s", Scalar::Int16),
    ("", Scalar::Int),
];
const FLOAT_SUFFIXES: [(&str, Scalar); 4] =
    [("lf", Scalar::Double), ("hf", Scalar::Half), ("f", Scalar::Float), ("", Scalar::Float)];

/// The value of decimal, octal or hexadecimal digits, and their radix.
pub fn parse_digits(text: &str) -> Option<(u64, u32)> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', _, ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| (value, radix))
}

/// The literal's type and bits, or what is wrong with it.
pub fn parse_number(text: &str, language: &Language) -> Result<(Scalar, u64), String> {
    let lower = text.to_ascii_lowercase();
    let is_float = !lower.starts_with("0x") && lower.contains(['.', 'e']);
    let suffixes: &[_] = if is_float { &FLOAT_SUFFIXES } else { &INTEGER_SUFFIXES };
    let malformed = || match lower.strip_suffix('f') {
        Some(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("`{text}` is not a number; a float needs a point, as in `{digits}.0`")
        }
        _ => format!("`{text}` is not a valid number"),
    };
    let split = |&(suffix, scalar): &(&'static str, Scalar)| {
        Some((lower.strip_suffix(suffix)?, suffix, scalar))
    };
    let (digits, suffix, scalar) = suffixes.iter().find_map(split).ok_or_else(malformed)?;
    let gate: Gate = match suffix {
        // Drivers take `f` before it was specified, so the parser only warns of it.
        "" | "f" => ALWAYS,
        _ => scalar.info().gate,
    };
    let bits = match scalar {
        Scalar::Float => digits.parse::<f32>().map_err(|_| malformed())?.to_bits().into(),
        _ if is_float => scalar.encode_real(digits.parse().map_err(|_| malformed())?),
        _ => {
            let (value, _) = parse_digits(digits).ok_or_else(malformed)?;
            // Before 1.30 the width of an integer is left open, so there is no overflow to report.
            if u128::from(value) >> scalar.bits() != 0 && language.since(130, 300) {
                return Err(format!("`{text}` does not fit in {} bits", scalar.bits()));
            }
            scalar.encode_integer(value.into())
        }
    };
    if language.has(gate) {
        Ok((scalar, bits))
    } else {
        Err(format!("the suffix `{suffix}` {}", language.explain(gate)))
    }
}
