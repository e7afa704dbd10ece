//! Where every instruction of every IR came from.
//!
//! An instruction holds only an [`InstrId`]; the [`Trace`] knows its source spans, its parents and
//! the pass that made it. Every new instruction writes here and few are ever looked up, so the
//! tables are flat lists that only grow.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::remark::Remarks;
use crate::{CopyOf, Firing, Lineage, Listing, Remark};
use core_source::{Diagnostic, Span};

/// A constant shared by a whole shader would otherwise make merging quadratic.
const MAX_SPANS: usize = 8;
/// The history lists no more parents of one instruction.
const MAX_PARENTS: usize = 32;
/// Room for a small shader, so that its tables are allocated once.
const USUAL_IDS: usize = 2048;
/// The index of the origin that has neither spans nor a reason.
const NO_ORIGIN: u32 = 0;

/// Unique within one compilation, across all IRs. The default id belongs to no instruction and has
/// no origin.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct InstrId(pub u32);

/// Why an instruction exists. It has several spans once it does the work of several expressions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    pub spans: Vec<Span>,
    /// Why the ABI added code that no source line asked for.
    pub reason: Option<Cow<'static, str>>,
}

/// The history of one instruction, at the index of its id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub pass: Cow<'static, str>,
    pub parents: Vec<InstrId>,
}

/// An [`Origin`] whose spans are in [`Tables::spans`].
#[derive(Clone, Default)]
struct StoredOrigin {
    spans: Range<u32>,
    reason: Option<&'static str>,
}

#[derive(Default)]
struct Tables {
    /// For each id, its index in `origins`. A derived instruction shares its parent's.
    origin_indices: Vec<u32>,
    origins: Vec<StoredOrigin>,
    spans: Vec<Span>,
    /// Pairs of a child and one of its parents.
    parents: Vec<(InstrId, InstrId)>,
    /// Each run of a pass, with the first id that it could make.
    passes: Vec<(InstrId, &'static str)>,
    /// The ids that each copy of some code took.
    copies: Vec<(Range<InstrId>, CopyOf)>,
    /// `None` unless remarks are wanted.
    remarks: Option<Remarks>,
    /// `None` unless firings are wanted.
    firings: Option<Vec<Firing>>,
    wants_names: bool,
}

impl Tables {
    fn next_id(&self) -> InstrId {
        InstrId(self.origin_indices.len() as u32)
    }

    fn spans_of(&self, origin: u32) -> &[Span] {
        let Range { start, end } = self.origins[origin as usize].spans;
        &self.spans[start as usize..end as usize]
    }

    fn expand(&self, origin: u32) -> Origin {
        Origin {
            spans: self.spans_of(origin).to_vec(),
            reason: self.origins[origin as usize].reason.map(Cow::from),
        }
    }

    /// Makes an origin of the spans from `first_span` on.
    fn add_origin(&mut self, first_span: usize, reason: Option<&'static str>) -> u32 {
        let spans = first_span as u32..self.spans.len() as u32;
        self.origins.push(StoredOrigin { spans, reason });
        self.origins.len() as u32 - 1
    }

    /// An origin with the spans of both. Origins are shared, so neither is changed.
    fn unite(&mut self, first: u32, second: u32) -> u32 {
        if first == NO_ORIGIN {
            return second;
        }
        if second == NO_ORIGIN || second == first {
            return first;
        }
        let kept = self.origins[first as usize].clone();
        let added = self.origins[second as usize].clone();

        // The union is built at the end of the list, and taken off again if it adds nothing.
        let start = self.spans.len();
        self.spans.extend_from_within(kept.spans.start as usize..kept.spans.end as usize);
        for index in added.spans {
            let span = self.spans[index as usize];
            let united = &self.spans[start..];
            if united.len() < MAX_SPANS && !united.contains(&span) {
                self.spans.push(span);
            }
        }
        let reason = kept.reason.or(added.reason);
        if self.spans.len() - start == kept.spans.len() && reason == kept.reason {
            self.spans.truncate(start);
            return first;
        }
        self.add_origin(start, reason)
    }

    /// Ids from another trace, as in a hand-built test program, have no origin here.
    fn origin_of(&self, id: InstrId) -> u32 {
        self.origin_indices.get(id.0 as usize).copied().unwrap_or(NO_ORIGIN)
    }

    /// Ids only grow, so the pass that made one is the last that started at or before it.
    fn pass_of(&self, id: InstrId) -> &'static str {
        let started = self.passes.partition_point(|(first, _)| *first <= id);
        self.passes[..started].last().map_or("", |(_, name)| name)
    }

    fn push(&mut self, origin: u32) -> InstrId {
        let id = self.next_id();
        self.origin_indices.push(origin);
        id
    }
}

/// A shared handle: clones refer to the same tables.
#[derive(Clone)]
pub struct Trace(Rc<RefCell<Tables>>);

impl Default for Trace {
    fn default() -> Self {
        let mut tables = Tables { origins: vec![StoredOrigin::default()], ..Tables::default() };
        tables.origin_indices.reserve(USUAL_IDS);
        tables.parents.reserve(USUAL_IDS);
        // The default id, which belongs to no instruction.
        tables.push(NO_ORIGIN);
        Self(Rc::new(RefCell::new(tables)))
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Trace")
    }
}

impl Trace {
    /// The ids from now on are made by this pass.
    pub fn enter_pass(&self, name: &'static str) {
        let mut tables = self.0.borrow_mut();
        let first = tables.next_id();
        // The pass before needs no entry if it made no instruction.
        tables.passes.pop_if(|(earlier, _)| *earlier == first);
        tables.passes.push((first, name));
    }

    /// An id for an instruction made straight from the source.
    pub fn at(&self, span: Option<Span>) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let Some(span) = span else { return tables.push(NO_ORIGIN) };
        let start = tables.spans.len();
        tables.spans.push(span);
        let origin = tables.add_origin(start, None);
        tables.push(origin)
    }

    /// An id for code that the ABI adds, such as "vertex fetch".
    pub fn abi(&self, reason: &'static str) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let start = tables.spans.len();
        let origin = tables.add_origin(start, Some(reason));
        tables.push(origin)
    }

    /// An id for an instruction that replaces, implements or copies `parent`.
    pub fn derive(&self, parent: InstrId) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let origin = tables.origin_of(parent);
        let id = tables.push(origin);
        tables.parents.push((id, parent));
        id
    }

    /// An id for an instruction that replaces several.
    pub fn derive_from(&self, parents: &[InstrId]) -> InstrId {
        let id = self.at(None);
        for &parent in parents {
            self.merge(id, parent);
        }
        id
    }

    /// Records that `kept` now also does the work of `removed`.
    pub fn merge(&self, kept: InstrId, removed: InstrId) {
        let mut tables = self.0.borrow_mut();
        let is_known = kept != InstrId::default() && kept < tables.next_id();
        if kept == removed || !is_known {
            return;
        }
        let kept_origin = tables.origin_of(kept);
        let removed_origin = tables.origin_of(removed);
        tables.origin_indices[kept.0 as usize] = tables.unite(kept_origin, removed_origin);
        tables.parents.push((kept, removed));
    }

    /// The id that the next instruction will get.
    pub fn next_id(&self) -> InstrId {
        self.0.borrow().next_id()
    }

    /// Records that the ids from `first` on went to a copy of some code.
    pub fn note_copy(&self, first: InstrId, copy: CopyOf) {
        let mut tables = self.0.borrow_mut();
        let ids = first..tables.next_id();
        tables.copies.push((ids, copy));
    }

    pub fn lineage(&self) -> Lineage {
        let tables = self.0.borrow();
        let mut parents = vec![Vec::new(); tables.origin_indices.len()];
        for &(child, parent) in &tables.parents {
            parents[child.0 as usize].push(parent);
        }
        Lineage { parents, copies: tables.copies.clone() }
    }

    /// Asks the front end to keep the names of values, which only the debugger needs.
    pub fn collect_names(&self) {
        self.0.borrow_mut().wants_names = true;
    }

    pub fn wants_names(&self) -> bool {
        self.0.borrow().wants_names
    }

    pub fn origin(&self, id: InstrId) -> Origin {
        let tables = self.0.borrow();
        tables.expand(tables.origin_of(id))
    }

    /// The first of the instruction's spans.
    pub fn span(&self, id: InstrId) -> Option<Span> {
        let tables = self.0.borrow();
        tables.spans_of(tables.origin_of(id)).first().copied()
    }

    /// An error at the source line of an instruction.
    pub fn error(&self, id: InstrId, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(id))
    }

    pub fn collect_remarks(&self) {
        self.0.borrow_mut().remarks = Some(Remarks::default());
    }

    pub fn wants_remarks(&self) -> bool {
        self.0.borrow().remarks.is_some()
    }

    /// Notes something about an instruction. The message is made only if remarks are being
    /// collected.
    pub fn remark(&self, instr: InstrId, message: impl FnOnce() -> String) {
        if !self.wants_remarks() {
            return;
        }
        // The closure may use the trace, so it runs before the tables are borrowed.
        let message = message();
        let span = self.span(instr);
        let mut tables = self.0.borrow_mut();
        let pass = tables.pass_of(tables.next_id()).into();
        let remark = Remark { pass, instr, also: Vec::new(), span, message };
        tables.remarks.get_or_insert_default().add(remark);
    }

    /// The remarks made since the last call.
    pub fn take_remarks(&self) -> Vec<Remark> {
        self.0.borrow_mut().remarks.as_mut().map(Remarks::take).unwrap_or_default()
    }

    pub fn collect_firings(&self) {
        self.0.borrow_mut().firings = Some(Vec::new());
    }

    /// Notes that a rule has replaced an instruction, if firings are being collected.
    pub fn note_firing(&self, instr: InstrId, rule: &str) {
        if self.0.borrow().firings.is_some() {
            let firing = Firing { rule: rule.to_owned(), span: self.span(instr) };
            self.0.borrow_mut().firings.get_or_insert_default().push(firing);
        }
    }

    pub fn count_firings(&self) -> usize {
        self.0.borrow().firings.as_ref().map_or(0, Vec::len)
    }

    /// Forgets all but the first `count`, when the code that they made is thrown away.
    pub fn truncate_firings(&self, count: usize) {
        if let Some(firings) = &mut self.0.borrow_mut().firings {
            firings.truncate(count);
        }
    }

    /// The firings since the last call.
    pub fn take_firings(&self) -> Vec<Firing> {
        self.0.borrow_mut().firings.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// A record for each id, in order.
    pub fn history(&self) -> Vec<Record> {
        let tables = self.0.borrow();
        let record = |id| Record { pass: tables.pass_of(InstrId(id)).into(), parents: Vec::new() };
        let mut records: Vec<Record> = (0..tables.next_id().0).map(record).collect();
        for &(child, parent) in &tables.parents {
            let parents = &mut records[child.0 as usize].parents;
            if parents.len() < MAX_PARENTS {
                parents.push(parent);
            }
        }
        records
    }

    /// Gives each line that has an instruction id its origin and its pass, so that the listing
    /// stands alone.
    pub fn annotate(&self, listing: &mut Listing) {
        let tables = self.0.borrow();
        // Lines with equal origins share one entry in the listing.
        let mut indices = FxHashMap::default();
        for line in &mut listing.lines {
            let Some(id) = line.id.filter(|id| *id < tables.next_id()) else { continue };
            let origin = tables.origin_of(id);
            let contents = (tables.spans_of(origin), tables.origins[origin as usize].reason);
            let index = indices.entry(contents).or_insert_with(|| {
                listing.origins.push(tables.expand(origin));
                listing.origins.len() as u32 - 1
            });
            line.origin = Some(*index);
            line.made_by = Some(tables.pass_of(id).into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core_source::FileId;

    fn span(start: usize) -> Span {
        Span::new(FileId(0), start..start + 1)
    }

    #[test]
    fn merging_unites_origins_and_deriving_inherits_them() {
        let trace = Trace::default();
        let first = trace.at(Some(span(1)));
        let second = trace.at(Some(span(5)));
        trace.merge(first, second);
        trace.enter_pass("lower");
        let child = trace.derive(first);
        assert_eq!(trace.origin(child).spans, [span(1), span(5)]);
        assert_eq!(
            trace.history()[child.0 as usize],
            Record { pass: "lower".into(), parents: vec![first] }
        );
    }

    #[test]
    fn a_remark_is_made_once_for_each_place() {
        let trace = Trace::default();
        trace.collect_remarks();
        let first = trace.at(Some(span(1)));
        let elsewhere = trace.at(Some(span(5)));
        let copy = trace.derive(first);
        let remark_on_all = || {
            for id in [first, first, copy, elsewhere] {
                trace.remark(id, || "not unrolled".into());
            }
        };
        remark_on_all();
        let remarks: Vec<_> =
            trace.take_remarks().into_iter().map(|remark| (remark.instr, remark.also)).collect();
        assert_eq!(remarks, [(first, vec![copy]), (elsewhere, vec![])]);
        remark_on_all();
        assert_eq!(trace.take_remarks(), []);
    }

    #[test]
    fn an_origin_stays_small() {
        let trace = Trace::default();
        let kept = trace.at(Some(span(0)));
        for start in 1..100 {
            trace.merge(kept, trace.at(Some(span(start))));
        }
        assert_eq!(trace.origin(kept).spans.len(), MAX_SPANS);
    }
}
