//! Transform feedback, which this hardware calls *stream-out*. The shader names a buffer and a word
//! of the vertex's record, and the hardware works out where that record is, and whether it fits.

use std::collections::BTreeMap;

use core_pipeline::Slot;
use core_pipeline::feedback::Feedback;
use r600_isa::{CfOp, MemoryWrite, VEC4_ELEMENT};

use super::emit::{Emitter, Selected, Vector, vector};
use crate::ir::{Op, Spaces, Src};

impl Emitter {
    /// Writes what is captured of a vertex of `stream`.
    pub fn stream_out(
        &mut self,
        outputs: &BTreeMap<Slot, Vector>,
        feedback: &Feedback,
        stream: u8,
    ) -> Selected {
        self.because("transform feedback");
        self.program.config.feedback = feedback.buffers;
        for run in feedback.runs(stream) {
            let op = CfOp::STREAM_OUT[usize::from(stream)][usize::from(run[0].buffer)];
            if op.encoding(self.chip()).is_none() {
                return self.lacks("transform feedback from streams other than 0");
            }
            if run[0].bytes < 4 {
                return self.lacks("transform feedback of 8-bit and 16-bit values");
            }
            let data = vector(run.iter().map(|capture| {
                let slot = outputs.get(&capture.slot);
                slot.map_or(Src::ZERO, |slot| slot[usize::from(capture.component)].or_zero())
            }));
            // An element cannot have three words.
            let element_size = if run.len() == 3 { VEC4_ELEMENT } else { run.len() as u8 - 1 };
            let write = MemoryWrite {
                op,
                array_base: (run[0].offset / 4) as u16,
                element_size,
                array_size: MemoryWrite::MAX_ARRAY_SIZE,
                ..MemoryWrite::default()
            };
            self.emit(Op::Memory(write), &[], &data).writes = Spaces::OUTPUT;
        }
        Ok(())
    }
}
