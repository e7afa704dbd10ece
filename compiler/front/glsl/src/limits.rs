//! What the front end refuses, so that hostile input costs little time, memory and stack. The
//! limits of the preprocessor and of the typed tree hold too.

pub use hir::limits::*;
pub use preprocess::limits::{
    MAX_ERRORS, MAX_EXPANDED_TOKENS, MAX_MACRO_PARAMETERS, MAX_PREPROCESSOR_NESTING,
    MAX_SOURCE_BYTES, MAX_TOKEN_BYTES, MAX_TOKENS,
};

/// Compilation units of one pipeline.
pub const MAX_UNITS: usize = 256;
/// Inputs and outputs that one stage declares.
pub const MAX_INTERFACE_VARIABLES: usize = 2048;
/// Descriptor sets of a pipeline.
pub const MAX_DESCRIPTOR_SETS: u32 = 32;
