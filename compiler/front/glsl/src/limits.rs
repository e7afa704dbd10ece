//! What the front end refuses, so that hostile input costs little time, memory and stack.

/// Compilation units of one pipeline.
pub const MAX_UNITS: usize = 256;
/// Bytes of all the units of a pipeline, with everything that they include.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
/// Tokens in those bytes.
pub const MAX_TOKENS: usize = 1 << 20;
/// Bytes of one name or number.
pub const MAX_TOKEN_BYTES: usize = 1024;
/// Tokens that macro expansion may handle in all the units of a pipeline.
pub const MAX_EXPANDED_TOKENS: usize = 1 << 20;
/// Depth of `#include`, and of macro calls in the arguments of macro calls.
pub const MAX_PREPROCESSOR_NESTING: usize = 64;
/// Depth of statements and expressions. Chains such as `a + b + c`, `else if` and `a ? b : c ? d : e` count once.
/// This many levels fit in a thread's 2 MB of stack, even without optimisation.
pub const MAX_NESTING: usize = 192;
/// Depth of arrays and structures inside each other.
pub const MAX_TYPE_NESTING: u32 = 32;
/// Scalars in one type.
pub const MAX_TYPE_SCALARS: u64 = 1 << 26;
/// Scalars in a value that is folded, compared or copied to or from a buffer as a whole.
pub const MAX_VALUE_SCALARS: u64 = 65_000;
/// Instructions in one SPIR-V module.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;
/// Errors reported for one compilation.
pub const MAX_ERRORS: usize = 30;
/// Locations that one stage's inputs, or its outputs, may occupy.
pub const MAX_LOCATIONS: u32 = 128;
/// Scalars in all the constants that one compilation folds.
pub const MAX_FOLDED_SCALARS: u64 = 1 << 22;
/// Members of one structure, with those of the structures inside it.
pub const MAX_FIELDS: u64 = 1 << 14;
/// Functions with one name.
pub const MAX_OVERLOADS: usize = 256;
/// Inputs and outputs that one stage declares.
pub const MAX_INTERFACE_VARIABLES: usize = 2048;
/// Parameters of one macro.
pub const MAX_MACRO_PARAMETERS: usize = 256;
/// Descriptor sets of a pipeline.
pub const MAX_DESCRIPTOR_SETS: u32 = 32;
/// Labels of one `switch`.
pub const MAX_CASES: usize = 16_000;

/// What preprocessing has used so far of the limits that a pipeline's units share.
#[derive(Default)]
pub(crate) struct Spent {
    pub source_bytes: usize,
    pub tokens: usize,
    pub expanded_tokens: usize,
}
