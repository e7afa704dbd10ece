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
    /// The other instructions from the same place that it is true of, such as a vector's other components.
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

#[derive(Default)]
pub(crate) struct Remarks {
    /// The number of each remark so far.
    numbers: FxHashMap<(Place, String), usize>,
    /// The latest of them, which have not been taken yet.
    waiting: Vec<Remark>,
}

impl Remarks {
    pub fn add(&mut self, remark: Remark) {
        let (count, place) = (
            self.numbers.len(),
            remark.span.map_or(Place::Instruction(remark.instr), Place::Source),
        );
        let number = *self.numbers.entry((place, remark.message.clone())).or_insert(count);
        if number == count {
            self.waiting.push(remark);
        } else if let Some(index) = self.waiting.len().checked_sub(count - number) {
            let earlier = &mut self.waiting[index];
            earlier.also.extend((earlier.instr != remark.instr).then_some(remark.instr));
        }
    }

    pub fn take(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.waiting)
    }
}
