//! The sizes past which a shader is refused, or an optimisation stops.

use core_source::Diagnostic;

use crate::{Function, Node, Region, Shader};

/// Instructions in all of a stage's functions at any time, with their calls inlined and counting
/// replaced ones.
pub const INSTRUCTIONS: usize = 1_000_000;
/// Values that branches hand to phis. Each way out of a loop has one for every variable that the
/// loop changes.
pub const PHI_SOURCES: usize = 1_000_000;
/// Instructions, phis and phi sources that a back end gets. Each can cost it a few kilobytes.
pub const FINAL_SIZE: usize = 320_000;
/// Levels of `if` and loop, counted through calls.
pub const NESTING: usize = 256;
pub const CALL_DEPTH: usize = 64;
/// Unrolling stops when the shader has this many instructions.
pub const UNROLLED_INSTRUCTIONS: usize = 100_000;
/// Iterations that `[[unroll]]` can ask for.
pub const HINTED_ITERATIONS: u32 = 1024;
/// Walks of a loop's body after which an analysis assumes the worst of its phis. A chain of phis
/// takes one for each.
pub const LOOP_WALKS: usize = 32;
/// Bytes of local arrays, per invocation.
pub const SCRATCH_BYTES: u32 = 256 * 1024;
/// Bytes of shared variables, per workgroup.
pub const SHARED_BYTES: u32 = 64 * 1024;
/// Bytes of OpenGL's loose uniforms, at 16 for each vector.
pub const DEFAULT_UNIFORM_BYTES: u32 = 256 * 1024;
/// What the stages may declare. A chip may allow less.
pub const PATCH_VERTICES: u32 = 64;
pub const GEOMETRY_VERTICES: u32 = 1024;
pub const GEOMETRY_INVOCATIONS: u32 = 128;
/// The vertices of a meshlet, and its primitives.
pub const MESHLET_ELEMENTS: u32 = 256;
pub const PAYLOAD_BYTES: u32 = 16 * 1024;
pub const DESCRIPTOR_SETS: u32 = 32;
/// Descriptors in one binding.
pub const DESCRIPTORS: u32 = 1 << 20;
/// Slots of one input or output variable.
pub const IO_SLOTS: u32 = 128;

/// Whether code that makes many instructions may as well stop, since [`check_size`] will refuse the
/// shader.
pub(crate) fn is_too_large(func: &Function) -> bool {
    func.instrs.len() > INSTRUCTIONS
}

pub fn too_many_instructions() -> Diagnostic {
    Diagnostic::error(format!("the shader grows past the limit of {INSTRUCTIONS} instructions"))
}

/// Counts what [`FINAL_SIZE`] limits.
fn final_size(region: &Region) -> usize {
    let mut size = region.exit.args.len();
    for node in &region.nodes {
        size += match node {
            Node::Instr(_) => 1,
            Node::If(branch) => {
                branch.phis.len() + final_size(&branch.then) + final_size(&branch.otherwise)
            }
            Node::Loop(repeat) => {
                let phis = repeat.header_phis.len() + repeat.exit_phis.len();
                phis + repeat.initial.len() + final_size(&repeat.body)
            }
        };
    }
    size
}

/// Refuses stages that together are too large for a back end.
pub(crate) fn check_final_size(shaders: &[Shader]) -> Result<(), Diagnostic> {
    let mut size = 0;
    for shader in shaders {
        size += final_size(&shader.main().body);
        if size > FINAL_SIZE {
            let message =
                format!("even optimised, the code is over the limit of {FINAL_SIZE} instructions");
            let last = shader.main().instrs.last().map(|instr| instr.id).unwrap_or_default();
            let error = shader.trace.error(last, message);
            return Err(error.with_help("each value that a branch hands on counts as one"));
        }
    }
    Ok(())
}

/// Refuses a shader that is over [`INSTRUCTIONS`], and blames the instruction that was made last.
pub(crate) fn check_size(shader: &Shader) -> Result<(), Diagnostic> {
    let size: usize = shader.functions.iter().map(|func| func.instrs.len()).sum();
    if size <= INSTRUCTIONS {
        return Ok(());
    }
    let newest = shader.functions.iter().filter_map(|func| Some(func.instrs.last()?.id)).max();
    Err(too_many_instructions().at(shader.trace.span(newest.unwrap_or_default())))
}
