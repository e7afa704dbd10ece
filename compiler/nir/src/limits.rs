//! The sizes past which a shader is refused, or an optimisation stops.

/// Instructions in a function once its calls are inlined.
pub const INLINED_INSTRUCTIONS: usize = 1_000_000;
/// Levels of `if` and loop, counted through calls.
pub const NESTING: usize = 256;
pub const CALL_DEPTH: usize = 64;
/// Unrolling stops when the shader has this many instructions.
pub const UNROLLED_INSTRUCTIONS: usize = 100_000;
/// Iterations that `[[unroll]]` can ask for.
pub const HINTED_ITERATIONS: u32 = 1024;
/// Bytes of local arrays, per invocation.
pub const SCRATCH_BYTES: u32 = 256 * 1024;
/// Bytes of shared variables, per workgroup.
pub const SHARED_BYTES: u32 = 64 * 1024;
/// Bytes of OpenGL's loose uniforms, at 16 for each vector.
pub const DEFAULT_UNIFORM_BYTES: u32 = 256 * 1024;
pub const DESCRIPTOR_SETS: u32 = 32;
/// Descriptors in one binding.
pub const DESCRIPTORS: u32 = 1 << 20;
/// Slots of one input or output variable.
pub const IO_SLOTS: u32 = 128;
