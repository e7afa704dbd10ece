//! Transform feedback: which outputs of the last stage before the rasteriser are *captured* into
//! buffers, and where they go.
//!
//! A buffer holds one record for each vertex of each primitive, in the order of the primitives. A
//! geometry shader emits to one of four *streams*. Each buffer belongs to one stream, and only
//! stream 0 is rasterised.

use serde::{Deserialize, Serialize};

use crate::Slot;

pub const STREAMS: usize = 4;
pub const FEEDBACK_BUFFERS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub buffers: FeedbackBuffers,
    /// Sorted by buffer, then offset.
    pub captures: Vec<Capture>,
    /// How many outputs are captured, as OpenGL counts them: an array of scalars, vectors or
    /// matrices is one.
    pub varyings: u32,
}

/// One component of an output, and its place in a buffer's record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    pub slot: Slot,
    pub component: u8,
    pub buffer: u8,
    pub offset: u32,
    /// How many of its low bytes are stored: 1, 2 or 4.
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackBuffer {
    /// The size of a record.
    pub stride: u32,
    pub stream: u8,
}

/// The buffers that something is captured into, by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackBuffers(pub [Option<FeedbackBuffer>; FEEDBACK_BUFFERS]);

impl FeedbackBuffers {
    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    /// Each with its number.
    pub fn iter(self) -> impl Iterator<Item = (usize, FeedbackBuffer)> {
        self.0.into_iter().enumerate().filter_map(|(number, buffer)| Some((number, buffer?)))
    }

    /// The number and the stride of each buffer of a stream.
    pub fn of_stream(self, stream: u8) -> impl Iterator<Item = (usize, u32)> {
        let own = self.iter().filter(move |(_, buffer)| buffer.stream == stream);
        own.map(|(number, buffer)| (number, buffer.stride))
    }

    pub fn has_stream(self, stream: u8) -> bool {
        self.of_stream(stream).next().is_some()
    }

    /// The streams that have a buffer.
    pub fn streams(self) -> impl Iterator<Item = u8> {
        (0..STREAMS as u8).filter(move |&stream| self.has_stream(stream))
    }
}

impl Feedback {
    pub fn of_stream(&self, stream: u8) -> impl Iterator<Item = &Capture> {
        self.runs(stream).flatten()
    }

    /// A stream's captures, in groups that one store can write: up to four whole dwords side by
    /// side, or one narrower value.
    pub fn runs(&self, stream: u8) -> impl Iterator<Item = &[Capture]> {
        let adjoin = |first: &Capture, second: &Capture| {
            first.buffer == second.buffer
                && [first.bytes, second.bytes] == [4, 4]
                && first.offset + 4 == second.offset
        };
        let is_in_stream = move |run: &&[Capture]| {
            self.buffers.0[usize::from(run[0].buffer)].is_some_and(|it| it.stream == stream)
        };
        self.captures.chunk_by(adjoin).flat_map(|run| run.chunks(4)).filter(is_in_stream)
    }

    pub fn is_captured(&self, slot: Slot, component: u8) -> bool {
        self.captures.iter().any(|capture| (capture.slot, capture.component) == (slot, component))
    }
}
