//! Transform feedback's fixed-function part: which buffers are bound, and how full they are.
//!
//! Primitives are captured whole and in order. Once one of a stream's buffers has no room for the
//! next, none of them gets any more.

use core_pipeline::feedback::{FEEDBACK_BUFFERS, FeedbackBuffers, STREAMS};

use crate::{Geometry, Resources};

#[derive(Clone, Copy, Debug, Default)]
pub struct CaptureState {
    /// Places in [`Resources::buffers`]. While nothing is captured, each is the empty buffer.
    pub buffers: [usize; FEEDBACK_BUFFERS],
    /// How many records each stream has written to its buffers.
    pub records: [u32; STREAMS],
}

/// The low `bytes` of `bits`, for byte `offset` of a vertex's record in one buffer.
#[derive(Clone, Copy)]
pub struct CapturedValue {
    pub buffer: u8,
    pub offset: u32,
    pub bytes: u8,
    pub bits: u32,
}

impl Resources {
    /// What a feedback buffer holds.
    pub fn captured(&self, buffer: usize) -> &[u8] {
        &self.buffers[self.capture.buffers[buffer]]
    }

    /// Takes the room for as many of the primitives as fit, and gives their records.
    pub fn reserve_records(
        &mut self,
        layout: FeedbackBuffers,
        stream: u8,
        corners: usize,
        primitives: usize,
    ) -> std::ops::Range<usize> {
        let capacity = |(buffer, stride)| self.captured(buffer).len() / stride as usize;
        let capacity = layout.of_stream(stream).map(capacity).min().unwrap_or(0);
        let records = &mut self.capture.records[usize::from(stream)];
        let first = *records as usize;
        let fitting = primitives.min(capacity.saturating_sub(first) / corners);
        *records += (fitting * corners) as u32;
        first..*records as usize
    }

    /// Captures a stream's primitives. `values_of` says what to store of each vertex.
    pub fn capture_primitives<Values: IntoIterator<Item = CapturedValue>>(
        &mut self,
        layout: FeedbackBuffers,
        stream: u8,
        geometry: &Geometry,
        values_of: impl Fn(usize) -> Values,
    ) {
        let corners = geometry.shape.vertex_count();
        let records = self.reserve_records(layout, stream, corners, geometry.primitives.len());
        for (record, vertex) in records.zip(geometry.corners()) {
            for value in values_of(vertex as usize) {
                let number = usize::from(value.buffer);
                let Some(buffer) = layout.0[number].filter(|it| it.stream == stream) else {
                    continue;
                };
                let start = record * buffer.stride as usize + value.offset as usize;
                let stored = &value.bits.to_le_bytes()[..value.bytes.into()];
                let contents = &mut self.buffers[self.capture.buffers[number]];
                if let Some(place) = contents.get_mut(start..start + stored.len()) {
                    place.copy_from_slice(stored);
                }
            }
        }
    }
}
