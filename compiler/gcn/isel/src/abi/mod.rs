//! The conventions that the compiler shares with the driver and the hardware.

mod feedback;
mod fragment_exports;
mod launch;
mod mesh_primitive;
mod meshlet;
mod ngg_feedback;
mod patches;
mod record;
mod resources;
mod vertex_exports;

pub use feedback::{capture_wave, stream_record};
pub use fragment_exports::FragmentExports;
pub use launch::Launch;
pub use mesh_primitive::export_mesh_primitive;
pub use meshlet::{GroupWord, MeshletLayout, NGG_LDS_BYTES, OutputArray};
pub use ngg_feedback::{GroupCapture, StreamPrimitives};
pub use patches::{PatchLayout, PatchPlan, is_own_input};
pub use record::{Outputs, Record, SLOT_BYTES, SlotSet};
pub use resources::{DescriptorPart, PUSH_CONSTANT_BYTES, Resources};
pub use vertex_exports::{ExportState, VertexExports, export_primitive};

use aco::{Instruction, Opcode, Operand};
use gcn_isa::{Export, Fields};

/// An export of the channels that are defined. `done` tells the hardware that no other follows.
fn export(target: u8, channels: [Operand; 4], done: bool) -> Instruction {
    let enabled =
        (0..4).map(|channel| u8::from(!channels[channel].is_undefined()) << channel).sum();
    let operands = channels.map(|value| if value.is_undefined() { Operand::OFF } else { value });
    let fields = Export { target, enabled, done, ..Export::default() };
    Instruction::new(Opcode::exp, &operands).with_fields(Fields::Export(fields))
}
