//! Which copy of a source instruction a later instruction stands for.
//!
//! Inlining and unrolling copy code, and all the copies have the same spans. To tell them apart,
//! such a pass notes the ids that each copy took. Following an instruction back through its parents
//! then meets every copy that it went through.

use std::ops::Range;

use crate::InstrId;

/// What some copied code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyOf {
    /// The body of the function that this instruction called.
    Call(InstrId),
    /// One iteration of a loop, counted from 0.
    Iteration { repeat: InstrId, number: u32 },
    /// Each iteration of this loop but its first.
    LaterIterations(InstrId),
}

/// The ancestry of every instruction of a compilation. [`crate::Trace::lineage`] makes it.
pub struct Lineage {
    /// By id. The first is the one that the instruction was made from.
    pub(crate) parents: Vec<Vec<InstrId>>,
    /// In the order of their ids.
    pub(crate) copies: Vec<(Range<InstrId>, CopyOf)>,
}

impl Lineage {
    /// All whose work the instruction does.
    pub fn parents(&self, id: InstrId) -> &[InstrId] {
        self.parents.get(id.0 as usize).map_or(&[], Vec::as_slice)
    }

    /// The instruction, the one that it was made from, and so on.
    pub fn ancestors(&self, id: InstrId) -> impl Iterator<Item = InstrId> {
        // A later id can only be one that was merged into this.
        let maker = |&id: &InstrId| self.parents(id).first().copied().filter(|&it| it < id);
        std::iter::successors(Some(id), maker)
    }

    /// What the instruction stands for, if it was made as part of a copy.
    pub fn copy_of(&self, id: InstrId) -> Option<CopyOf> {
        let index = self.copies.partition_point(|(ids, _)| ids.end <= id);
        let (ids, copy) = self.copies.get(index)?;
        ids.contains(&id).then_some(*copy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Trace;

    #[test]
    fn an_instruction_leads_back_through_the_copies_that_it_went_through() {
        let trace = Trace::default();
        let [original, call, repeat] = [(); 3].map(|()| trace.at(None));
        let copy = |id, of| {
            let first = trace.next_id();
            let copy = trace.derive(id);
            trace.note_copy(first, of);
            copy
        };
        let inlined = copy(original, CopyOf::Call(call));
        let iteration = |number| CopyOf::Iteration { repeat, number };
        let [first, second] = [0, 1].map(|number| copy(inlined, iteration(number)));
        let selected = trace.derive(second);
        trace.merge(selected, first);

        let lineage = trace.lineage();
        let copies: Vec<_> =
            lineage.ancestors(selected).filter_map(|id| lineage.copy_of(id)).collect();
        assert_eq!(copies, [iteration(1), CopyOf::Call(call)]);
        assert_eq!(lineage.ancestors(selected).last(), Some(original));
    }
}
