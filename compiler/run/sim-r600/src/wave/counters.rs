//! Atomic counters in the global data share.
//!
//! A driver copies them from their buffers before a draw and back after it. Here they stay in the
//! buffers.

use r600_isa::{DsOp, Gds};
use sim::{Context, Result, mask};

use super::Wave;
use super::atomics::data_share_update;
use super::buffers::resolve;
use crate::lanes::{Lanes, Word};
use crate::memory::{read_word, write_word};

impl Wave<'_> {
    pub(super) fn access_counter(
        &mut self,
        gds: &Gds,
        lanes: u64,
        context: &mut Context,
    ) -> Result<()> {
        if gds.alloc_consume != self.shader.chip.numbered_counters {
            return Err(self.error("a counter is named in the way of another chip"));
        }
        let [address, b, c] =
            [0, 1, 2].map(|source| self.select(gds.src_gpr, gds.src_swizzle[source]));
        let [address, b, c] = [address?, b?, c?];
        for source in &[address, b, c][..gds.op.source_count()] {
            self.require(source.taint, lanes, "an atomic counter", context)?;
        }
        let numbered = u32::from(gds.uav).saturating_add(self.index_register(gds.uav_index)?);

        let mut returned = Lanes::POISON;
        for lane in mask::lanes(lanes) {
            let word = if gds.alloc_consume { numbered } else { address.bits[lane] / 4 };
            let counter = self.shader.config.counters.get(word as usize);
            let counter = counter
                .ok_or_else(|| self.error(format!("word {word} of GDS holds no counter")))?;
            let buffer = resolve(&context.resources, &counter.buffer, 0).buffer;
            let bytes = &mut context.resources.buffers[buffer];
            let old = read_word(bytes, counter.offset as usize);
            let new = match gds.op {
                DsOp::ReadRet => old,
                DsOp::Write | DsOp::XchgRet => b.bits[lane],
                DsOp::CmpStore | DsOp::CmpXchgRet if old == b.bits[lane] => c.bits[lane],
                DsOp::CmpStore | DsOp::CmpXchgRet => old,
                op => {
                    let unknown = || self.error(format!("GDS_{} is not emulated", op.name()));
                    data_share_update(op).ok_or_else(unknown)?(old, b.bits[lane])
                }
            };
            write_word(bytes, counter.offset as usize, new);
            returned.set(lane, Word::Known(old));
            // The counter is in no cache, but other cores must know that its buffer has changed.
            if counter.offset as usize + 4 <= bytes.len() {
                context.note_counter(buffer, counter.offset);
            }
        }
        // The lanes that valid-pixel mode leaves out get what the source language calls an
        // undefined value.
        for lane in mask::lanes(self.active & !lanes) {
            returned.set(lane, Word::Undefined);
        }
        self.deliver(gds.dst_gpr, gds.dst_swizzle, &[returned; 4], self.active)
    }
}
