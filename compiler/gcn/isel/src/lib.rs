//! Instruction selection for GCN and RDNA: final NIR in, ACO IR out, with the whole hardware ABI in between.
//!
//! | Module | Job |
//! |---|---|
//! | `program` | Groups the API stages into hardware stages, and builds each one's frame |
//! | `stage` | The inputs, outputs and system values of each API stage |
//! | `select` | What all stages share: control flow, arithmetic, memory, textures |
//! | `abi` | Launch registers, descriptor sets, the layout of LDS and rings, and exports |
//! | `emit` | Small pieces of code that choose between the scalar and the vector unit |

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
    "Turns NIR into the chip's instructions, scalar where all lanes agree and vector elsewhere, and adds the code that \
     the hardware's ABI needs: descriptor loads, vertex fetch, interpolation, rings and exports."
);

pub const PASSES: &[&PassInfo] = &[&PASS];

/// One program for each hardware stage of the pipeline, in order. An epilog or a copy shader follows what it serves.
pub fn select(
    shaders: &[Shader],
    pipeline: &Pipeline,
    session: &mut Session,
) -> Result<Vec<aco::Program>, Diagnostic> {
    session.begin(&PASS);
    let programs = program::Plan::new(shaders, pipeline, session)?.programs()?;
    for program in &programs {
        session.finish(&PASS, program, true)?;
    }
    Ok(programs)
}
