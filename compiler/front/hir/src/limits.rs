//! Bounds on a program, so that hostile input costs little time, memory and stack. The lowering
//! checks the number of instructions; a front end checks the others as it builds the tree.

use crate::Type;

/// Depth of statements and expressions. Chains such as `a + b + c`, `else if` and
/// `a ? b : c ? d : e` count once. This many levels fit in a thread's 2 MB of stack, even without
/// optimisation.
pub const MAX_NESTING: usize = 192;
/// Depth of arrays and structures inside each other.
pub const MAX_TYPE_NESTING: u32 = 32;
/// Scalars in one type.
pub const MAX_TYPE_SCALARS: u64 = 1 << 26;
/// Members of one structure, with those of the structures inside it.
pub const MAX_FIELDS: u64 = 1 << 14;
/// Scalars in a value that is folded, compared or copied to or from a buffer as a whole.
pub const MAX_VALUE_SCALARS: u64 = 65_000;
/// Scalars in all the constants that one compilation folds.
pub const MAX_FOLDED_SCALARS: u64 = 1 << 22;
/// Locations that one stage's inputs, or its outputs, may occupy.
pub const MAX_LOCATIONS: u32 = 128;
/// Vertices of a meshlet, its primitives, and the invocations that make it.
pub const MAX_MESHLET_ELEMENTS: u32 = 256;
/// Functions with one name.
pub const MAX_OVERLOADS: usize = 256;
/// Parameters of one function.
pub const MAX_PARAMETERS: usize = 255;
/// Labels of one `switch`.
pub const MAX_CASES: usize = 16_000;
/// Instructions in one SPIR-V module.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;

/// The message for a type that is past one of the limits.
pub fn check_type(ty: &Type) -> Result<(), String> {
    let summary = ty.summary();
    let problem = if summary.scalars > MAX_TYPE_SCALARS {
        format!("holds more than the limit of {MAX_TYPE_SCALARS} scalars")
    } else if summary.depth > MAX_TYPE_NESTING {
        format!("nests deeper than the limit of {MAX_TYPE_NESTING} levels")
    } else if summary.fields > MAX_FIELDS {
        format!("has more than the limit of {MAX_FIELDS} members")
    } else {
        return Ok(());
    };
    Err(format!("this type {problem}"))
}
