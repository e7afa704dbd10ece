//! Transform feedback: the stores that put a vertex's outputs into its buffers.
//!
//! Vertices must lie there in the order of their primitives, whichever wave runs first. For a
//! legacy hardware VS the hardware sees to that, and tells each wave where its vertices go. NGG
//! has to work it out in the shader; see `ngg_feedback.rs`.

use aco::Operand;
use core_pipeline::executable::gcn::Arg;
use core_pipeline::feedback::{FEEDBACK_BUFFERS, Feedback};
use gcn_isa::Cache;
use nir::AluOp;

use super::{Outputs, Record};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size, UNDEFINED, arg_field, or_zero};

/// One value for each feedback buffer. Those of the buffers that are not in use are undefined.
pub type PerBuffer = [Operand; FEEDBACK_BUFFERS];
pub const NO_BUFFERS: PerBuffer = [UNDEFINED; FEEDBACK_BUFFERS];

const DESCRIPTOR_BYTES: u32 = 16;

/// What must be kept of a stream's vertices: what is captured, and `exported`.
pub fn stream_record(feedback: &Feedback, stream: u8, exported: &Record) -> Record {
    let mut slots = exported.slot_set();
    for capture in feedback.of_stream(stream) {
        slots.add(capture.slot, 1 << capture.component);
    }
    slots.record()
}

pub fn load_descriptors(e: &mut Emitter, feedback: &Feedback) -> PerBuffer {
    e.config().feedback = feedback.buffers;
    let table = e.pointer(e.arg(Arg::FeedbackBuffers));
    let mut descriptors = NO_BUFFERS;
    for (number, _) in feedback.buffers.iter() {
        let place = Address::fixed(DESCRIPTOR_BYTES * number as u32);
        descriptors[number] = e.scalar_load(table, place, 4).into();
    }
    descriptors
}

/// Where each lane's records begin.
pub struct Records {
    pub descriptors: PerBuffer,
    /// In bytes.
    pub starts: PerBuffer,
}

impl Records {
    /// Stores a vertex of `stream` to the record that lies `skipped` records after the first.
    pub fn store(
        &self,
        e: &mut Emitter,
        feedback: &Feedback,
        stream: u8,
        skipped: u32,
        outputs: &Outputs,
    ) {
        for run in feedback.runs(stream) {
            let first = run[0];
            let number = usize::from(first.buffer);
            let stride = feedback.buffers.0[number].map_or(0, |buffer| buffer.stride);
            let address = Address::new(self.starts[number], skipped * stride + first.offset);
            let access = BufferAccess::new(self.descriptors[number], address)
                .to_ring(Operand::ZERO, Cache::streamed_store(e.chip()));
            let values: Dwords = run
                .iter()
                .map(|capture| or_zero(outputs.get(capture.slot)[usize::from(capture.component)]))
                .collect();
            let size = match first.bytes {
                1 => Size::Byte,
                2 => Size::Short,
                _ => Size::Dwords(values.len()),
            };
            e.buffer_store(access, size, &values);
        }
    }
}

/// In a legacy hardware VS: captures each lane's vertex, which is of `stream`.
pub fn capture_wave(e: &mut Emitter, feedback: &Feedback, stream: u8, outputs: &Outputs) {
    if !feedback.buffers.has_stream(stream) {
        return;
    }
    e.because("transform feedback");
    // The hardware leaves out the lanes whose primitives do not fit into the buffers.
    let lane = e.lane_id();
    let captured_lanes = e.arg_field(arg_field::CAPTURED_LANES);
    let is_captured = e.alu(AluOp::Ult, &[lane, captured_lanes]);
    e.when(is_captured, |e| {
        let mut records =
            Records { descriptors: load_descriptors(e, feedback), starts: NO_BUFFERS };
        let index = e.add(e.arg(Arg::FeedbackIndex), lane);
        for (number, stride) in feedback.buffers.of_stream(stream) {
            let filled = e.shl(e.arg(Arg::FeedbackOffset(number as u8)), 2);
            let offset = e.alu(AluOp::Imul, &[index, stride.into()]);
            records.starts[number] = e.add(offset, filled);
        }
        records.store(e, feedback, stream, 0, outputs);
    });
}
