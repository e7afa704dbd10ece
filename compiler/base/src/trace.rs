//! Where every instruction of every IR came from.
//!
//! An instruction holds only an [`InstrId`]; the [`Trace`] knows its source spans, its parents and the pass that made it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Diagnostic, Listing, Span};

/// A constant shared by a whole shader would otherwise make merging quadratic.
const MAX_SPANS: usize = 8;

/// Unique within one compilation, across all IRs. The default id belongs to no instruction and has no origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InstrId(pub u32);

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

/// A pass's note on what it did, or why it did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub pass: Cow<'static, str>,
    pub instr: InstrId,
    pub span: Option<Span>,
    pub message: String,
}

#[derive(Clone, Default)]
struct Entry {
    origin: u32,
    pass: &'static str,
    parents: SmallVec<[InstrId; 2]>,
}

struct Tables {
    entries: Vec<Entry>,
    origins: Vec<Origin>,
    origin_ids: FxHashMap<Origin, u32>,
    pass: &'static str,
    remarks: Option<Vec<Remark>>,
}

impl Tables {
    fn intern(&mut self, origin: Origin) -> u32 {
        *self.origin_ids.entry(origin).or_insert_with_key(|origin| {
            self.origins.push(origin.clone());
            self.origins.len() as u32 - 1
        })
    }

    fn unite(&mut self, first: u32, second: u32) -> u32 {
        let (kept, added) = (&self.origins[first as usize], &self.origins[second as usize]);
        if first == second || second == 0 || kept.spans.len() >= MAX_SPANS {
            return first;
        }
        let mut united = kept.clone();
        united.spans.extend(added.spans.iter().filter(|span| !kept.spans.contains(span)));
        united.spans.truncate(MAX_SPANS);
        united.reason = united.reason.or_else(|| added.reason.clone());
        self.intern(united)
    }

    /// Ids from another trace, as in a hand-built test program, have no origin here.
    fn origin_of(&self, id: InstrId) -> u32 {
        self.entries.get(id.0 as usize).map_or(0, |entry| entry.origin)
    }

    fn push(&mut self, origin: u32, parents: &[InstrId]) -> InstrId {
        self.entries.push(Entry { origin, pass: self.pass, parents: SmallVec::from_slice(parents) });
        InstrId(self.entries.len() as u32 - 1)
    }
}

/// A shared handle: clones refer to the same tables.
#[derive(Clone)]
pub struct Trace(Rc<RefCell<Tables>>);

impl Default for Trace {
    fn default() -> Self {
        let (entries, origin_ids) = (vec![Entry::default()], FxHashMap::default());
        let mut tables = Tables { entries, origins: Vec::new(), origin_ids, pass: "", remarks: None };
        tables.intern(Origin::default());
        Self(Rc::new(RefCell::new(tables)))
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Trace")
    }
}

impl Trace {
    pub(crate) fn enter_pass(&self, name: &'static str) {
        self.0.borrow_mut().pass = name;
    }

    fn root(&self, origin: Origin) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let origin = tables.intern(origin);
        tables.push(origin, &[])
    }

    /// An id for an instruction made straight from the source.
    pub fn at(&self, span: Option<Span>) -> InstrId {
        self.root(Origin { spans: span.into_iter().collect(), reason: None })
    }

    /// An id for code that the ABI adds, such as "vertex fetch".
    pub fn abi(&self, reason: &'static str) -> InstrId {
        self.root(Origin { spans: Vec::new(), reason: Some(reason.into()) })
    }

    /// An id for an instruction that replaces, implements or copies `parent`.
    pub fn derive(&self, parent: InstrId) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let origin = tables.origin_of(parent);
        tables.push(origin, &[parent])
    }

    /// An id for an instruction that replaces several.
    pub fn derive_from(&self, parents: &[InstrId]) -> InstrId {
        let mut tables = self.0.borrow_mut();
        let mut origin = 0;
        for &parent in parents {
            let next = tables.origin_of(parent);
            origin = if origin == 0 { next } else { tables.unite(origin, next) };
        }
        tables.push(origin, parents)
    }

    /// Records that `kept` now also does the work of `removed`.
    pub fn merge(&self, kept: InstrId, removed: InstrId) {
        let mut tables = self.0.borrow_mut();
        if kept == removed || kept == InstrId::default() {
            return;
        }
        let (first, second) = (tables.origin_of(kept), tables.origin_of(removed));
        let origin = tables.unite(first, second);
        if let Some(entry) = tables.entries.get_mut(kept.0 as usize) {
            entry.origin = origin;
            if entry.parents.len() < MAX_SPANS {
                entry.parents.push(removed);
            }
        }
    }

    pub fn origin(&self, id: InstrId) -> Origin {
        let tables = self.0.borrow();
        tables.origins[tables.origin_of(id) as usize].clone()
    }

    pub fn span(&self, id: InstrId) -> Option<Span> {
        let tables = self.0.borrow();
        tables.origins[tables.origin_of(id) as usize].spans.first().copied()
    }

    /// An error at the source line of an instruction.
    pub fn error(&self, id: InstrId, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(id))
    }

    pub fn collect_remarks(&self) {
        self.0.borrow_mut().remarks = Some(Vec::new());
    }

    pub fn wants_remarks(&self) -> bool {
        self.0.borrow().remarks.is_some()
    }

    /// Notes something about an instruction. The message is made only if remarks are being collected.
    pub fn remark(&self, instr: InstrId, message: impl FnOnce() -> String) {
        if self.wants_remarks() {
            let (span, message) = (self.span(instr), message());
            let tables = &mut *self.0.borrow_mut();
            tables.remarks.get_or_insert_default().push(Remark { pass: tables.pass.into(), instr, span, message });
        }
    }

    /// The remarks made since the last call.
    pub fn take_remarks(&self) -> Vec<Remark> {
        self.0.borrow_mut().remarks.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn history(&self) -> Vec<Record> {
        let record = |entry: &Entry| Record { pass: entry.pass.into(), parents: entry.parents.to_vec() };
        self.0.borrow().entries.iter().map(record).collect()
    }

    /// Gives each line that has an instruction id its origin and its pass, so that the listing stands alone.
    pub fn annotate(&self, listing: &mut Listing) {
        let tables = self.0.borrow();
        let mut local = FxHashMap::default();
        for line in &mut listing.lines {
            let Some(entry) = line.id.and_then(|id| tables.entries.get(id.0 as usize)) else { continue };
            line.made_by = Some(entry.pass.into());
            line.origin = Some(*local.entry(entry.origin).or_insert_with(|| {
                listing.origins.push(tables.origins[entry.origin as usize].clone());
                listing.origins.len() as u32 - 1
            }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FileId;

    fn span(start: usize) -> Span {
        Span::new(FileId(0), start..start + 1)
    }

    #[test]
    fn merging_unites_origins_and_deriving_inherits_them() {
        let trace = Trace::default();
        let (first, second) = (trace.at(Some(span(1))), trace.at(Some(span(5))));
        trace.merge(first, second);
        trace.enter_pass("lower");
        let child = trace.derive(first);
        assert_eq!(trace.origin(child).spans, [span(1), span(5)]);
        assert_eq!(trace.history()[child.0 as usize], Record { pass: "lower".into(), parents: vec![first] });
    }

    #[test]
    fn an_origin_stays_small() {
        let trace = Trace::default();
        let kept = trace.at(Some(span(0)));
        (1..100).for_each(|start| trace.merge(kept, trace.at(Some(span(start)))));
        assert_eq!(trace.origin(kept).spans.len(), MAX_SPANS);
    }
}
