//! Figures as a person expects them.

pub use request::figures::shown;

/// A register's bits as the number that they most likely are.
pub fn register_value(bits: u32) -> String {
    /// The bits of the smallest normal float.
    const SMALL_INTEGER: u32 = 1 << 23;
    const NEGATIVE_QUIET_NAN: u32 = 0xffc0_0000;
    let float = f32::from_bits(bits);
    let integer = bits.cast_signed();
    match float.abs() {
        // As floats these would be denormals and NaNs, which shaders seldom hold.
        _ if integer.unsigned_abs() < SMALL_INTEGER && bits != NEGATIVE_QUIET_NAN => {
            integer.to_string()
        }
        0.0 => "-0.0".to_owned(),
        0.1..1e7 => format!("{float:.4}"),
        _ if float.is_normal() => {
            // Parsing it again drops the zeros at the end.
            let rounded: f32 = format!("{float:.4e}").parse().unwrap_or(float);
            format!("{rounded:e}")
        }
        _ if float.is_subnormal() => format!("{bits:08x}"),
        _ => float.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_reads_as_a_number_at_any_size() {
        let floats = [1e-5, 0.00123, -2.5e20, 0.5, -0.0, f32::INFINITY, f32::NAN];
        let texts = ["1e-5", "1.23e-3", "-2.5e20", "0.5000", "-0.0", "inf", "NaN"];
        assert_eq!(floats.map(|float| register_value(float.to_bits())), texts);
        assert_eq!([0, 7, u32::MAX].map(register_value), ["0", "7", "-1"]);
    }
}
