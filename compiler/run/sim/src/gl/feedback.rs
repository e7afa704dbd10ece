//! Draws with transform feedback, and the queries that count their primitives.

use std::ops::Range;

use core_pipeline::PipelineState;
use core_source::Diagnostic;
use shader_test::{BufferName, Count, Mode};

use super::Runner;
use crate::{CaptureState, Draw, Result};

/// Of stream 0.
#[derive(Clone, Copy, Default)]
pub struct PrimitiveCounts {
    pub generated: u32,
    pub written: u32,
}

impl Runner<'_> {
    pub(super) fn draw_captured(&mut self, mode: Mode, ids: Range<u32>) -> Result<()> {
        let draw =
            Draw::new(mode, ids.clone(), self.state.patch_vertices, self.state.provoking_last);
        let program = self.program_for_draw(&draw)?;
        let layout = self.programs[program].program.pipeline.feedback.buffers;
        if layout.is_empty() {
            return Err(Diagnostic::error("no output of the program has an `xfb_offset`"));
        }

        let mut capture = CaptureState::default();
        for (number, _) in layout.iter() {
            let Some(&buffer) = self.buffers.get(&BufferName::Feedback(number as u32)) else {
                let message = format!("no `xfb buffer object` has made buffer {number}");
                return Err(Diagnostic::error(message));
            };
            capture.buffers[number] = buffer;
        }
        self.context.resources.capture = capture;
        self.queried = Some(self.draw_arrays(mode, ids, 1)?);

        // What was captured is a result, even if no pixel was drawn.
        let records = self.context.resources.capture.records;
        for (_, buffer) in layout.iter() {
            let bytes = u64::from(records[usize::from(buffer.stream)]) * u64::from(buffer.stride);
            self.context.tally.written += bytes.div_ceil(4);
        }
        Ok(())
    }

    pub(super) fn count(&mut self, what: Count) -> Result<u32> {
        let unqueried = || Diagnostic::error("no `xfb draw arrays` has counted any primitives");
        Ok(match what {
            Count::PrimitivesGenerated => self.queried.ok_or_else(unqueried)?.generated,
            Count::TransformFeedbackPrimitivesWritten => {
                self.queried.ok_or_else(unqueried)?.written
            }
            Count::TransformFeedbackVaryings => {
                // Any state's program has the same outputs.
                if self.programs.is_empty() {
                    self.program_for(PipelineState::default())?;
                }
                self.programs[0].program.pipeline.feedback.varyings
            }
        })
    }
}
