//! Reads numeric literals.

use hir::Scalar;
use preprocess::parse_integer;

use crate::language::Language;
use crate::type_names::scalar_gate;

/// Where one suffix ends another, the longer is first.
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

/// The literal's type and bits, or what is wrong with it.
pub fn parse_number(text: &str, language: &Language) -> Result<(Scalar, u64), String> {
    let lower = text.to_ascii_lowercase();
    let is_float = !lower.starts_with("0x") && lower.contains(['.', 'e']);
    let suffixes: &[_] = if is_float { &FLOAT_SUFFIXES } else { &INTEGER_SUFFIXES };
    let found = suffixes.iter().find(|(suffix, _)| lower.ends_with(suffix));
    let &(suffix, scalar) = found.ok_or_else(|| malformed(text))?;
    let digits = &lower[..lower.len() - suffix.len()];

    let bits = if is_float {
        parse_float(digits, scalar).ok_or_else(|| malformed(text))?
    } else {
        let value = parse_integer(digits).ok_or_else(|| malformed(text))?;
        let overflows = u128::from(value) >> scalar.bits() != 0;
        // Before 1.30 the width of an integer is left open, so there is no overflow to report.
        if overflows && language.since(130, 300) {
            return Err(format!("`{text}` does not fit in {} bits", scalar.bits()));
        }
        scalar.encode_integer(value.into())
    };
    let gate = scalar_gate(scalar);
    if !language.has(gate) {
        return Err(format!("the suffix `{suffix}` {}", language.explain(gate)));
    }
    Ok((scalar, bits))
}

fn parse_float(digits: &str, scalar: Scalar) -> Option<u64> {
    if scalar == Scalar::Float {
        // Going through an `f64` would round twice.
        let value: f32 = digits.parse().ok()?;
        return Some(value.to_bits().into());
    }
    Some(scalar.encode_real(digits.parse().ok()?))
}

/// The message for text that is no number. `1f` is the usual mistake.
fn malformed(text: &str) -> String {
    match text.strip_suffix(['f', 'F']) {
        Some(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("`{text}` is not a number; a float needs a point, as in `{digits}.0`")
        }
        _ => format!("`{text}` is not a valid number"),
    }
}
