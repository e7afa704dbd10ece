//! The lines of a pipeline that has a copy in it.
//!
//! The source no longer says what such a pipeline computes, so there is no second run to follow.
//! Each instruction stands for the line that it came from, which is all that stepping needs.

use std::collections::BTreeMap;

use core_pipeline::PipelineState;
use core_session::{Event, IrKind, Session};
use line_index::LineIndex;
use run_data::{Address, Direction, FileLine};
use sim::Result;

use super::compilation::note_addresses;
use super::tape::Tape;
use crate::subject::Subject;

/// An ALU group has the lines of all its instructions.
pub struct CodeLines(BTreeMap<Address, Vec<FileLine>>);

impl CodeLines {
    pub fn new(subject: &Subject, state: &PipelineState) -> Result<Self> {
        let options = subject.options_for(state);
        let mut code = BTreeMap::new();
        let mut observer = |event: &Event| {
            if event.ir.kind() == IrKind::Isa {
                note_addresses(&mut code, event.ir);
            }
        };
        let mut session = Session::new(subject.target, &options).observed_by(&mut observer);
        let mut linked = compile::link(&subject.front, &mut session)?;
        subject.compile_linked(&mut linked, &mut session)?;
        let trace = session.trace;

        let files = &subject.front.files;
        let indices: Vec<_> = files.iter().map(|file| LineIndex::new(&file.text)).collect();
        let line_of = |id| {
            let span = trace.span(id).filter(|span| !span.is_whole_file())?;
            let line = indices.get(span.file.index())?.try_line_col(span.start.into())?.line + 1;
            Some(FileLine { file: span.file, line })
        };
        let mut lines = BTreeMap::new();
        for (address, ids) in code {
            lines.insert(address, ids.into_iter().filter_map(line_of).collect());
        }
        Ok(Self(lines))
    }

    fn all_at(&self, address: Address) -> &[FileLine] {
        self.0.get(&address).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, address: Address) -> Option<FileLine> {
        self.all_at(address).first().copied()
    }

    /// The nearest step that is of another line.
    pub fn step(&self, machine: &mut Tape, from: u32, direction: Direction) -> Option<u32> {
        let here = machine.step(from).and_then(|(address, _)| self.at(address));
        machine
            .nearest(from, direction, |address| self.at(address).is_some_and(|it| Some(it) != here))
    }

    /// Where breakpoints on these lines stop: at the first of each run of instructions that have
    /// one of them. A line without code stands for the next that has some.
    pub fn stops(&self, breakpoints: &[FileLine]) -> Vec<Address> {
        let mut stops = Vec::new();
        for breakpoint in breakpoints {
            let later = self.0.values().flatten().filter(|line| *line >= breakpoint);
            let Some(line) = later.min().filter(|line| line.file == breakpoint.file) else {
                continue;
            };
            let mut was_on_line = false;
            for (&address, lines) in &self.0 {
                let is_on_line = lines.contains(line);
                if is_on_line && !was_on_line {
                    stops.push(address);
                }
                was_on_line = is_on_line;
            }
        }
        stops
    }
}
