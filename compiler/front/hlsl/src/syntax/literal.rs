//! Reads numeric literals.

use hir::Scalar;
use preprocess::parse_integer;

use crate::types::{Element, Flavour};

/// The literal's type and bits, or what is wrong with it.
pub fn parse_number(text: &str) -> Result<(Element, u64), String> {
    let lower = text.to_ascii_lowercase();
    let is_float = !lower.starts_with("0x") && lower.contains(['.', 'e', 'f', 'h']);
    let number = if is_float { float(&lower) } else { integer(&lower) };
    number.ok_or_else(|| format!("`{text}` is not a valid number"))
}

fn float(text: &str) -> Option<(Element, u64)> {
    let digits = text.trim_end_matches(['f', 'h', 'l']);
    let element = match &text[digits.len()..] {
        "" => return Some((Element::LITERAL_FLOAT, digits.parse::<f64>().ok()?.to_bits())),
        "f" => Element::FLOAT,
        // Whether `half` has 16 bits is for the checker to say.
        "h" | "hf" => Element { scalar: Scalar::Float, flavour: Flavour::Half },
        "l" | "lf" => return Some((Scalar::Double.into(), digits.parse::<f64>().ok()?.to_bits())),
        _ => return None,
    };
    Some((element, digits.parse::<f32>().ok()?.to_bits().into()))
}

fn integer(text: &str) -> Option<(Element, u64)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let value = match digits.strip_prefix("0b") {
        Some(binary) => u64::from_str_radix(binary, 2).ok()?,
        None => parse_integer(digits)?,
    };
    let element = match &text[digits.len()..] {
        "" => Element::of_integer_literal(value.into()),
        "u" if u32::try_from(value).is_ok() => Element::UINT,
        "l" | "ll" => Scalar::Int64.into(),
        "u" | "ul" | "lu" | "ull" | "llu" => Scalar::Uint64.into(),
        _ => return None,
    };
    Some((element, value))
}

/// The lexer takes `1.xxx` for one number. This gives the number and the swizzle.
pub fn split_swizzle(text: &str) -> Option<(&str, &str)> {
    let (number, letters) = text.split_once('.')?;
    let is_swizzle = !letters.is_empty() && letters.chars().all(|letter| "xr".contains(letter));
    is_swizzle.then_some((number, letters))
}
