//! Which source line, and which inlined call, each machine instruction is charged to.
//!
//! An instruction that does the work of several lines has the span of its main operation first: a
//! load's and not its address's, a sum's and not that of the product fused into it. It is charged
//! to that line alone, so that the lines add up to the total.

use std::any::Any;
use std::collections::BTreeMap;

use core_listing::{CopyOf, InstrId, Lineage, Listing, Trace};
use core_session::{Event, IrKind};
use core_source::{SourceFile, Span};
use line_index::LineIndex;
use nir::{Op, Shader};
use run_data::SourceLine;

/// A longer line, such as one of minified code, is cut short in a profile.
const MAX_SHOWN_CHARACTERS: usize = 200;

/// Finds the lines of spans.
pub struct Lines(Vec<(SourceFile, LineIndex)>);

impl Lines {
    pub fn new(files: &[SourceFile]) -> Self {
        Self(files.iter().map(|file| (file.clone(), LineIndex::new(&file.text))).collect())
    }

    pub fn of(&self, span: Option<Span>) -> Option<SourceLine> {
        let span = span.filter(|span| !span.is_whole_file())?;
        let (file, index) = self.0.get(span.file.index())?;
        let line = index.try_line_col(span.start.into())?.line + 1;
        Some(SourceLine { file: file.name.clone(), line, span })
    }

    pub fn text(&self, place: &SourceLine) -> String {
        let (file, index) = &self.0[place.span.file.index()];
        let text = index.line(place.line - 1).map_or("", |bytes| &file.text[bytes]);
        text.trim().chars().take(MAX_SHOWN_CHARACTERS).collect()
    }
}

/// The instructions of one executable, by their offsets.
pub type SourceMap = BTreeMap<u32, Mapped>;

pub struct Mapped {
    pub text: String,
    pub line: Option<SourceLine>,
    /// From the outermost in.
    pub calls: Vec<Frame>,
}

#[derive(Clone)]
pub struct Frame {
    /// It tells apart the calls on one line.
    pub call: InstrId,
    pub function: String,
    pub site: Option<SourceLine>,
}

/// Watches one compilation.
#[derive(Default)]
pub struct Origins {
    trace: Trace,
    /// The function that each call instruction calls.
    callees: BTreeMap<InstrId, String>,
    /// One for each executable.
    listings: Vec<Listing>,
}

impl Origins {
    /// Give it every event of the session.
    pub fn observe(&mut self, event: &Event) {
        self.trace = event.trace.clone();
        if event.ir.kind() == IrKind::Isa {
            self.listings.push(event.ir.listing());
        }
        let shader = (event.ir as &dyn Any).downcast_ref::<Shader>();
        let Some(shader) = shader.filter(|shader| shader.functions.len() > 1) else { return };
        for function in &shader.functions {
            function.for_each_instr(|_, instr| {
                if let Op::Call(callee) = instr.op {
                    let name = || plain_name(&shader.function(callee).name).to_owned();
                    self.callees.entry(instr.id).or_insert_with(name);
                }
            });
        }
    }

    pub(crate) fn trace(&self) -> Trace {
        self.trace.clone()
    }

    pub(crate) fn into_maps(self, lines: &Lines) -> Vec<SourceMap> {
        let lineage = self.trace.lineage();
        self.listings.iter().map(|listing| self.map(listing, &lineage, lines)).collect()
    }

    /// Code that no line asked for, such as a copy between registers, goes with the instruction
    /// before it, or at the start of the program with the first that has a line.
    fn map(&self, listing: &Listing, lineage: &Lineage, lines: &Lines) -> SourceMap {
        let line_of = |id: InstrId| lines.of(self.trace.span(id));
        let has_line = |id: &InstrId| line_of(*id).is_some();
        let mut owner = listing.lines.iter().filter_map(|line| line.id).find(has_line);
        let mut map = SourceMap::new();
        for line in &listing.lines {
            let Some(offset) = line.address_of_words() else { continue };
            owner = line.id.filter(has_line).or(owner);
            let mut calls = Vec::new();
            for id in owner.into_iter().flat_map(|id| lineage.ancestors(id)) {
                if let Some(CopyOf::Call(call)) = lineage.copy_of(id) {
                    let name = lineage.ancestors(call).find_map(|id| self.callees.get(&id));
                    let function = name.cloned().unwrap_or_default();
                    calls.push(Frame { call, function, site: line_of(call) });
                }
            }
            let text = line.text.split_whitespace().collect::<Vec<_>>().join(" ");
            map.insert(offset, Mapped { text, line: owner.and_then(line_of), calls });
        }
        map
    }
}

/// glslang appends a function's parameter types to its name, as in `noise(vf2;`.
fn plain_name(name: &str) -> &str {
    name.split_once('(').map_or(name, |(plain, _)| plain)
}
