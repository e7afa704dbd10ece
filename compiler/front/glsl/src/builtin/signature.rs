//! Expands the short notation of the function table into signatures. With `float` for `T`,
//! `Tv: Tv T` stands for `vec2 f(vec2, float)`, `vec3 f(vec3, float)` and `vec4 f(vec4, float)`.
//!
//! A pattern is `result: parameter ...`. A type is a scalar letter and a shape.
//! - Scalars: `b`, `i`, `u`, `f`, `d`, `h` (half), `s` and `S` (16-bit signed and unsigned), `l`
//!   and `L` (64-bit), and `T`, which stands for each scalar of the row in turn. `I` and `U` are
//!   the integers as wide as `T`. `-` is void and `a` an atomic counter.
//! - For rays: `Q` is a query, `A` an acceleration structure and `V` a triangle's `vec3[3]`.
//! - Shapes: a digit; `n` for 1 to 4; `v` for 2 to 4; `c` and `r`, each 2 to 4. Two of those make a
//!   matrix, with the columns first.
//! - Before a parameter: `>` for `out`, `&` for in place, `!` for a constant.

use hir::{Class, Length, Mode, Numeric, Scalar, Signature, Type};

pub fn expand(pattern: &str, scalar: Scalar) -> Vec<Signature> {
    let (result, parameters) = pattern.split_once(':').unwrap_or((pattern, ""));
    // A letter that the pattern lacks goes round its loop once, with a size that nothing reads.
    let sizes_of = |letter| if pattern.contains(letter) { 2..=4 } else { 0..=0 };
    let lengths = if pattern.contains('n') { 1..=4 } else { sizes_of('v') };
    let mut signatures = Vec::new();
    for n in lengths {
        for c in sizes_of('c') {
            for r in sizes_of('r') {
                let parse = |word| parse(word, scalar, Sizes { n, c, r });
                let (result, _) = parse(result);
                let parameters = parameters.split_whitespace().map(parse).collect();
                signatures.push(Signature { result, parameters });
            }
        }
    }
    signatures
}

/// What the letters of shapes stand for in one signature.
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
        b'Q' => return (Type::RayQuery, Mode::InPlace),
        b'A' => return (Type::AccelerationStructure, mode),
        b'V' => return (Type::vector(Scalar::Float, 3).array(Length::Fixed(3)), mode),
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
