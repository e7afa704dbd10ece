//! Expands the short notation of the function table into signatures.
//!
//! A pattern is `result: parameter ...`. A type is a scalar letter and a shape.
//! - Scalars: `b`, `i`, `u`, `f`, `d`, `h` (half), `s` and `S` (16-bit signed and unsigned), `l` and `L` (64-bit), and
//!   `T`, which stands for each scalar of the row in turn. `I` and `U` are the integers as wide as `T`. `-` is void and
//!   `a` an atomic counter.
//! - Shapes: a digit; `n` for 1 to 4; `v` for 2 to 4; `c` and `r`, each 2 to 4; two of those make a matrix.
//! - Before a parameter: `>` for `out`, `&` for in place, `!` for a constant.

use crate::hir::{Mode, Signature};
use crate::scalar::{Class, Scalar};
use crate::types::{Numeric, Type};

pub fn expand(pattern: &str, scalar: Scalar) -> impl Iterator<Item = Signature> {
    let sizes = |letter, first| if pattern.contains(letter) { first..=4 } else { 0..=0 };
    let lengths = if pattern.contains('n') { 1..=4 } else { sizes('v', 2) };
    let shapes = lengths.flat_map(move |n| {
        sizes('c', 2).flat_map(move |c| sizes('r', 2).map(move |r| Sizes { n, c, r }))
    });
    shapes.map(move |sizes| {
        let (result, parameters) = pattern.split_once(':').unwrap_or((pattern, ""));
        let parameters =
            parameters.split_whitespace().map(|word| parse(word, scalar, sizes)).collect();
        Signature { result: parse(result, scalar, sizes).0, parameters }
    })
}

#[derive(Clone, Copy)]
struct Sizes {
    n: u8,
    c: u8,
    r: u8,
}

fn parse(word: &str, generic: Scalar, sizes: Sizes) -> (Type, Mode) {
    let (mode, word) = match word.as_bytes() {
        [b'>', rest @ ..] => (Mode::Out, rest),
        [b'&', rest @ ..] => (Mode::InPlace, rest),
        [b'!', rest @ ..] => (Mode::Constant, rest),
        word => (Mode::In, word),
    };
    let scalar = match word[0] {
        b'-' => return (Type::Void, mode),
        b'a' => return (Type::AtomicCounter, Mode::InPlace),
        b'b' => Scalar::Bool,
        b'i' => Scalar::Int,
        b'u' => Scalar::Uint,
        b'f' => Scalar::Float,
        b'd' => Scalar::Double,
        b'h' => Scalar::Half,
        b's' => Scalar::Int16,
        b'S' => Scalar::Uint16,
        b'l' => Scalar::Int64,
        b'L' => Scalar::Uint64,
        b'I' => generic.with_class(Class::Signed),
        b'U' => generic.with_class(Class::Unsigned),
        _ => generic,
    };
    let size = |letter| match letter {
        b'n' | b'v' => sizes.n,
        b'c' => sizes.c,
        b'r' => sizes.r,
        digit => digit - b'0',
    };
    let (columns, rows) = match word[1..] {
        [columns, rows] => (size(columns), size(rows)),
        [rows] => (1, size(rows)),
        _ => (1, 1),
    };
    (Numeric { scalar, rows, columns }.into(), mode)
}
