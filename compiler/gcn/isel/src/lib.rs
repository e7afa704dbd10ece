//! Instruction selection: turns NIR, which knows no hardware, into the instructions of a GCN or
//! RDNA chip.
//!
//! The chip runs a *wave* of 32 or 64 invocations, its *lanes*, in step. It has a vector unit,
//! whose registers (VGPRs, `v1` below) hold a value for each lane, and a scalar unit, whose
//! registers (SGPRs, `s1`) hold one value for the whole wave. The pass walks the shader once, in
//! order. An operation whose operands are all in SGPRs goes to the scalar unit if that has an
//! instruction for it, and any other to the vector unit. Combining instructions is left to the
//! optimiser.
//!
//! The pass also writes all that the hardware leaves to the shader, its *ABI*: loading descriptors,
//! fetching vertices, interpolating, and passing outputs on to the next stage.
//!
//! ```example instruction_selection
//! con 32   %2 = ixor %1.x, %1.y  // two push constants: the same in every lane
//! div 32x3 %3 = @load_local_invocation_id
//! div 32   %4 = iadd %2, %3.x  // different in every lane
//! ...
//! @store_ssbo (%4, %0 (0x0), %6)
//! =>
//! s1: %9, s1: %10:scc = s_xor_b32 %5, %6  // once for the wave
//! v1: %11 = v_add_u32 %9, %8  // %8, the invocation's id, is in a VGPR from the start
//! ...
//! s4: %14 = s_load_dwordx4 %13  // the buffer's descriptor
//! buffer_store_dword %14, %12, 0, %11 offen
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `program` | Groups the API stages into hardware stages, and builds the code around each |
//! | `stage` | The inputs, outputs and system values of each API stage |
//! | `select` | What all stages share: control flow, arithmetic, memory, textures |
//! | `abi` | Launch registers, descriptor sets, the layout of LDS and rings, and exports |
//! | `emit` | Small pieces of code that choose between the scalar and the vector unit |
//!
//! *LDS* is the on-chip memory that a workgroup shares. A *ring* is a buffer in video memory
//! through which one stage hands its outputs to another.

mod abi;
mod emit;
mod options;
mod program;
mod select;
mod stage;

use core_pipeline::Pipeline;
use core_session::{PassInfo, Session};
use core_source::Diagnostic;
use nir::Shader;

pub use options::nir_options;

pub const PASS: PassInfo = core_session::pass!(
    "instruction_selection",
    "Turns NIR into the chip's instructions, scalar where all lanes agree and vector elsewhere, \
     and adds the code that the hardware's ABI needs: descriptor loads, vertex fetch, \
     interpolation, rings and exports."
);

pub const PASSES: &[&PassInfo] = &[&PASS];

/// One program for each hardware stage of the pipeline, in order. An epilog or a copy shader
/// follows what it serves.
pub fn select(
    shaders: &[Shader],
    pipeline: &Pipeline,
    session: &mut Session,
) -> Result<Vec<aco::Program>, Diagnostic> {
    session.begin(&PASS);
    let mut programs = program::Plan::new(shaders, pipeline, session)?.programs()?;
    for program in &mut programs {
        session.finish(&PASS, program, true)?;
    }
    Ok(programs)
}
