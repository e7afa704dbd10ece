//! The hardware's part in transform feedback. It tells each legacy vertex wave where its vertices
//! go, and keeps the counters that NGG workgroups take their room from.

use std::ops::Range;

use core_pipeline::executable::gcn::Arg;
use core_pipeline::feedback::{FEEDBACK_BUFFERS, FeedbackBuffers};
use gcn_isa::immediate::ordered;
use sim::Result;

use crate::launch::{Gpu, one};
use crate::memory::Private;
use crate::program::Program;

/// The records that are reserved for a run of one stream's vertices, in a legacy hardware VS.
pub struct Reserved {
    buffers: FeedbackBuffers,
    stream: u8,
    records: Range<usize>,
}

impl Reserved {
    /// An argument of the wave that has these of the run's vertices.
    pub fn argument(&self, arg: Arg, vertices: Range<usize>) -> Option<[u32; 3]> {
        // The offsets count dwords, which any four records come to.
        let in_offsets = self.records.start - self.records.start % 4;
        match arg {
            Arg::FeedbackConfig => {
                let lanes = self.records.len().saturating_sub(vertices.start).min(vertices.len());
                one(lanes << 16 | usize::from(self.stream) << 24)
            }
            Arg::FeedbackIndex => one(self.records.start - in_offsets + vertices.start),
            Arg::FeedbackOffset(number) => {
                let buffer = (*self.buffers.0.get(usize::from(number))?)?;
                one(in_offsets / 4 * buffer.stride as usize)
            }
            _ => None,
        }
    }
}

impl Gpu<'_, '_> {
    pub fn reserve(
        &mut self,
        program: &Program,
        stream: u8,
        corners: usize,
        primitives: usize,
    ) -> Reserved {
        let buffers = program.config.feedback;
        let records = self.context.resources.reserve_records(buffers, stream, corners, primitives);
        Reserved { buffers, stream, records }
    }

    /// Readies the counters for the NGG workgroup that has the ordered id `id`.
    pub fn load_counters(&mut self, program: &Program, id: u32) {
        let records = self.context.resources.capture.records;
        let counters = self.memory.private(Private::FeedbackCounters);
        counters.reset(FEEDBACK_BUFFERS * ordered::COUNTER_BYTES as usize);
        for (number, buffer) in program.config.feedback.0.into_iter().enumerate() {
            let taken = buffer.map_or(0, |it| it.stride * records[usize::from(it.stream)]);
            let start = number * ordered::COUNTER_BYTES as usize;
            counters.define(start, id);
            counters.define(start + 4, taken);
        }
    }

    /// Notes how much room that workgroup has taken.
    pub fn save_counters(&mut self, program: &Program, id: u32) -> Result<()> {
        let buffers = program.config.feedback;
        let counters = self.memory.private(Private::FeedbackCounters);
        for stream in buffers.streams() {
            let mut counts = Vec::new();
            for (number, stride) in buffers.of_stream(stream) {
                let start = number * ordered::COUNTER_BYTES as usize;
                if counters.defined(start) != Some((id + 1) % ordered::IDS) {
                    return Err(program.error("a workgroup never passed on its turn to capture"));
                }
                let taken = counters.defined(start + 4).filter(|it| it.is_multiple_of(stride));
                counts.push(taken.map(|bytes| bytes / stride));
            }
            counts.dedup();
            let [Some(records)] = counts[..] else {
                let message = "a stream's feedback buffers do not hold the same whole records";
                return Err(program.error(message));
            };
            self.context.resources.capture.records[usize::from(stream)] = records;
        }
        Ok(())
    }
}
