//! The wave debugger: steps through one wave, by instruction and by source line.
//!
//! The wave runs twice: as machine code, which gives the registers, and as its unoptimised source,
//! which gives the lines and the variables. The debugger stands at a place in one of the two runs,
//! and finds the place in the other that goes with it.
//!
//! | File | Job |
//! |---|---|
//! | `machine`, `source` | Make the two runs |
//! | `tape` | Moves about in a run of any length |
//! | `compilation`, `points`, `alignment` | Find which step of one run goes with which of the other |
//! | `lines` | Steps by line |
//! | `code_lines` | Does so in an edited copy, where the machine code runs alone |
//! | `variables`, `fates` | Give the values, and the pass that removed the code of each |
//! | `paint` | Paints a variable in all pixels |

mod alignment;
mod code_lines;
mod compilation;
mod fates;
mod lines;
mod machine;
mod paint;
mod points;
mod source;
mod tape;
mod variables;

use std::rc::Rc;

use core_source::Diagnostic;
use run_data::{Cursor, Debugged, Declaration, Direction, Moment, Move, RunRequest, Seek, Watch};
use sim::Result;

pub use self::paint::paint;

use self::code_lines::CodeLines;
use self::machine::{MachineRun, find_writer, registers_at};
use self::source::SourceRun;
use self::tape::Tape;
use crate::subject::Subject;

pub struct Debugger {
    writer: Option<[u32; 3]>,
    error: Option<Diagnostic>,
    machine: Tape,
    /// Or why the source cannot be followed.
    source: Result<SourceRun>,
    /// In place of the source's run, if the pipeline has a copy.
    code_lines: Option<CodeLines>,
}

/// Runs the wave that holds `watch`; in a test, that of the last draw which has one.
pub fn debug(request: &RunRequest, watch: Watch) -> Result<Debugger> {
    let subject = Rc::new(Subject::new(&RunRequest { interpret: false, ..request.clone() })?);
    let writer = match watch {
        Watch::Pixel(pixel) if subject.is_compute() => Some(find_writer(request, pixel)?),
        _ => None,
    };
    let watch = writer.map_or(watch, Watch::Invocation);
    let mut machine = MachineRun::new(&subject, &request.inputs, watch)?;
    let (source, code_lines) = if subject.front.copies.is_empty() {
        (SourceRun::new(&subject, &request.inputs, watch, &mut machine), None)
    } else {
        let lines = CodeLines::new(&subject, &machine.state)?;
        (Err(Diagnostic::warning("a copy has registers, but no variables")), Some(lines))
    };
    Ok(Debugger { writer, error: machine.error, machine: machine.tape, source, code_lines })
}

impl Debugger {
    /// What [`run_data::Variable::declaration`] is an index into.
    pub fn declarations(&self) -> &[Declaration] {
        self.source.as_ref().map_or(&[], |source| &source.outline.declarations)
    }

    /// How often either run has been made again.
    pub fn replays(&self) -> u32 {
        self.machine.replays + self.source.as_ref().map_or(0, |source| source.tape.replays)
    }

    pub fn seek(&mut self, seek: &Seek) -> Debugged {
        let mut cursor = self.checked(seek.from);
        for &step in &seek.moves {
            cursor = self.moved(cursor, step, seek);
        }
        let moment = self.moment(cursor, seek.lane);
        Debugged { writer: self.writer, moment, error: self.error.clone() }
    }

    fn at_step(&self, steps: u32) -> Cursor {
        Cursor { steps: steps.min(self.machine.length()), visits: None }
    }

    /// The machine code stays where `from` has it, if nothing near the visit has any.
    fn at_visit(&mut self, visits: u32, from: Cursor) -> Cursor {
        let Ok(SourceRun { tape, alignment, .. }) = &mut self.source else { return from };
        let visits = visits.min(tape.length());
        let step = alignment.step_at(visits, &mut self.machine, tape);
        Cursor { steps: step.unwrap_or(from.steps), visits: Some(visits) }
    }

    /// A cursor may be of a wave before an edit. If its halves no longer fit, its steps count.
    fn checked(&mut self, cursor: Cursor) -> Cursor {
        let by_steps = self.at_step(cursor.steps);
        let by_visits = cursor.visits.map(|visits| self.at_visit(visits, by_steps));
        by_visits.filter(|&it| it == cursor).unwrap_or(by_steps)
    }

    fn visits(&mut self, cursor: Cursor) -> Option<u32> {
        let SourceRun { tape, alignment, .. } = self.source.as_mut().ok()?;
        if cursor.visits.is_some() {
            return cursor.visits;
        }
        // A wave that an error stopped did not get to the end of its source.
        let has_ended = !self.error.as_ref().is_some_and(Diagnostic::is_error);
        if cursor.steps == self.machine.length() && has_ended {
            return Some(tape.length());
        }
        alignment.visit_at(cursor.steps, &mut self.machine, tape)
    }

    fn moved(&mut self, from: Cursor, step: Move, seek: &Seek) -> Cursor {
        let direction = match step {
            Move::To(steps) => return self.at_step(steps),
            Move::Instruction(Direction::Forwards) => return self.at_step(from.steps + 1),
            Move::Instruction(Direction::Backwards) => {
                return self.at_step(from.steps.saturating_sub(1));
            }
            Move::Run(direction) => return self.run(from, direction, seek),
            Move::Line(direction) | Move::LineOverCalls(direction) => direction,
        };
        if let Some(lines) = &self.code_lines {
            let stop = lines.step(&mut self.machine, from.steps, direction);
            return stop.map_or(self.end(direction), |steps| self.at_step(steps));
        }
        // Where the source cannot be followed, the next instruction may lead to where it can.
        let (Some(visits), Ok(source)) = (self.visits(from), &mut self.source) else {
            return self.moved(from, Move::Instruction(direction), seek);
        };
        let stop = match step {
            Move::LineOverCalls(_) => source.line_over_calls(visits, direction),
            _ => source.line(visits, direction),
        };
        match stop {
            Some(stop) => self.at_visit(stop, from),
            None => self.end(direction),
        }
    }

    fn end(&self, direction: Direction) -> Cursor {
        self.at_step(if direction == Direction::Forwards { u32::MAX } else { 0 })
    }

    /// Goes to whichever breakpoint the machine code meets first.
    fn run(&mut self, from: Cursor, direction: Direction, seek: &Seek) -> Cursor {
        let mut addresses = seek.breakpoints.clone();
        addresses.extend(self.code_lines.iter().flat_map(|it| it.stops(&seek.line_breakpoints)));
        let is_breakpoint = |address| addresses.contains(&address);
        let in_code = self.machine.nearest(from.steps, direction, is_breakpoint);
        let in_source = self.line_breakpoint(from, direction, seek);
        let stops = in_source.into_iter().chain(in_code.map(|steps| self.at_step(steps)));
        stops.min_by_key(|stop| stop.steps.abs_diff(from.steps)).unwrap_or(self.end(direction))
    }

    fn line_breakpoint(
        &mut self,
        from: Cursor,
        direction: Direction,
        seek: &Seek,
    ) -> Option<Cursor> {
        let lines = Some(&seek.line_breakpoints).filter(|lines| !lines.is_empty())?;
        let mut visits = self.visits(from).unwrap_or(0);
        let source = self.source.as_mut().ok()?;
        let is_forwards = direction == Direction::Forwards;
        if is_forwards && from.visits.is_none() {
            // The instruction may have been moved ahead of lines that have yet to run.
            let due =
                source.alignment.earliest_due(from.steps, &mut self.machine, &mut source.tape);
            visits = due.map_or(visits, |due| due.saturating_sub(1).min(visits));
        }
        // Before the wave has started, a breakpoint on its first line is still to come.
        let first_line = source.site_at(0).map(|site| source.outline.sites[site].line);
        let is_at_start = is_forwards && from == Cursor::default();
        if is_at_start && first_line.is_some_and(|line| lines.contains(&line)) {
            return Some(self.at_visit(0, from));
        }
        loop {
            visits = self.source.as_mut().ok()?.breakpoint(visits, direction, lines)?;
            let stop = self.at_visit(visits, from);
            // The scheduler may have put a later line's code first. To go from an instruction back
            // to that would be to go round in a circle.
            let is_behind =
                if is_forwards { stop.steps < from.steps } else { stop.steps > from.steps };
            if from.visits.is_some() || !is_behind {
                return Some(stop);
            }
        }
    }

    fn moment(&mut self, cursor: Cursor, lane: Option<u8>) -> Option<Moment> {
        let length = self.machine.length();
        let (address, exec) = self.machine.step(cursor.steps.min(length - 1))?;
        let wave_size = self.machine.at(cursor.steps).wave_size;
        let mut moment = Moment {
            cursor,
            length,
            wave_size,
            lane: lane.filter(|&lane| lane < wave_size).unwrap_or(self.machine.lane()),
            address,
            exec,
            registers: registers_at(&mut self.machine, cursor.steps),
            line: None,
            remark: None,
            variables: Vec::new(),
        };
        moment.remark = self.add_source(&mut moment);
        Some(moment)
    }

    /// Fills in the line and the variables, and gives the remark that goes with them.
    fn add_source(&mut self, moment: &mut Moment) -> Option<String> {
        if let Some(lines) = &self.code_lines {
            if moment.cursor.steps == moment.length && self.error.is_none() {
                return Some("The wave has ended.".to_owned());
            }
            moment.line = lines.at(moment.address);
            return None;
        }
        let visits = self.visits(moment.cursor);
        let source = match &mut self.source {
            Ok(source) => source,
            Err(why) => return Some(format!("No lines or variables: {}.", why.message)),
        };
        let Some(visits) = visits else {
            return Some("The code here stands for no one moment of the source.".to_owned());
        };
        let site = source.site_at(visits);
        if let (None, Some(error)) = (site, &source.error) {
            return Some(format!("The source could be followed no further: {}.", error.message));
        }
        let lane = usize::from(moment.lane);
        moment.line = site.map(|site| source.outline.sites[site].line);
        moment.variables = source.variables(visits, lane);
        let Some((_, exec)) = source.tape.step(visits) else {
            return Some("The wave has ended.".to_owned());
        };
        let is_active = source.lanes[lane].is_some_and(|lane| exec >> lane & 1 == 1);
        (!is_active).then(|| format!("Lane {lane} does not run this line."))
    }
}
