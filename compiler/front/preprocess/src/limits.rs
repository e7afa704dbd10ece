//! What the preprocessor refuses, so that hostile input costs little time, memory and stack.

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
/// Depth of the expression in an `#if`.
pub const MAX_CONDITION_NESTING: usize = 192;
/// Parameters of one macro.
pub const MAX_MACRO_PARAMETERS: usize = 256;
/// Errors reported for one compilation.
pub const MAX_ERRORS: usize = 30;

/// How much has been used of the limits that all the units of a pipeline share.
pub struct Budget {
    /// What the messages about these limits call the text.
    pub(crate) language_name: &'static str,
    pub(crate) has_loose_ends: bool,
    pub(crate) source_bytes: usize,
    pub(crate) tokens: usize,
    pub(crate) expanded_tokens: usize,
}

impl Budget {
    pub fn new(language_name: &'static str) -> Budget {
        Budget {
            language_name,
            has_loose_ends: false,
            source_bytes: 0,
            tokens: 0,
            expanded_tokens: 0,
        }
    }

    /// Says whether the texts may have what Microsoft's compilers overlook: spaces after the
    /// backslash that continues a line, and a Ctrl-Z at the end.
    pub fn with_loose_ends(self, has_loose_ends: bool) -> Budget {
        Budget { has_loose_ends, ..self }
    }
}
