//! What passes say about their decisions. Each thing is said once for each place in the source.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::InstrId;
use core_source::Span;

/// A pass's note on what it did, or why it did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub pass: Cow<'static, str>,
    #[doc(hidden)]
    pub instr: InstrId,
    /// The other instructions from the same place that it is true of, such as a vector's other
    /// components.
    #[doc(hidden)]
    pub also: Vec<InstrId>,
    pub span: Option<Span>,
    pub message: String,
}

impl Remark {
    #[doc(hidden)]
    pub fn is_about(&self, instr: InstrId) -> bool {
        self.instr == instr || self.also.contains(&instr)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    Source(Span),
    /// The instruction has no source text.
    Instruction(InstrId),
}

/// Collects the remarks of one compilation, without repeats.
#[derive(Default)]
pub(crate) struct Remarks {
    /// Numbers all remarks so far, in the order in which they were first made.
    numbers: FxHashMap<(Place, String), usize>,
    /// The latest of them, which have not been taken yet.
    waiting: Vec<Remark>,
}

impl Remarks {
    pub fn add(&mut self, remark: Remark) {
        let place = remark.span.map_or(Place::Instruction(remark.instr), Place::Source);
        let count = self.numbers.len();
        let number = *self.numbers.entry((place, remark.message.clone())).or_insert(count);
        if number == count {
            self.waiting.push(remark);
            return;
        }

        // It is a repeat. Unless the first has been taken, that now covers this instruction too.
        let taken = count - self.waiting.len();
        if let Some(index) = number.checked_sub(taken) {
            let first = &mut self.waiting[index];
            if first.instr != remark.instr {
                first.also.push(remark.instr);
            }
        }
    }

    pub fn take(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.waiting)
    }
}
