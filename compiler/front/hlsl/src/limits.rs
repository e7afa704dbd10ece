//! What the front end refuses, so that hostile input costs little time, memory and stack. The
//! limits of the preprocessor and of the typed tree hold too.

pub use hir::limits::*;

/// Depth of templates that instantiate each other.
pub const MAX_TEMPLATE_NESTING: usize = 64;
/// Instances of templates, and of functions for the resources that they are given.
pub const MAX_INSTANCES: usize = 1 << 15;
/// Nodes of the typed tree. Templates can make far more of them than the text has tokens.
pub const MAX_NODES: usize = 1 << 21;
/// Members of one constant buffer.
pub const MAX_BUFFER_MEMBERS: usize = 4096;
/// Textures, samplers and buffers that one shader declares. An array counts once.
pub const MAX_RESOURCES: usize = 1 << 14;
