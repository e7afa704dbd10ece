//! Listens to the interpreter, and puts what it finds wrong into words.

use std::collections::BTreeMap;
use std::rc::Rc;

use core_listing::{InstrId, Trace};
use core_pipeline::Pipeline;
use run_data::{Defect, DefectKind, SourceLine};
use rustc_hash::FxHashSet;
use sim::{AccessKind, Resources};
use sim_nir::{Auditor, Incident, Invocation, Memory, Synchronisation, Witness};

use super::races::{Races, Touch};
use crate::origins::Lines;

/// Of each kind. One mistake may show on many lines.
const MAX_FINDINGS: usize = 20;

/// One finding for each kind and set of lines, and the earliest NaN.
#[derive(Default)]
pub struct Findings {
    by_lines: BTreeMap<(DefectKind, Vec<(String, u32)>), Defect>,
    /// With its pass, and its place in that.
    first_nan: Option<((u32, u64), Defect)>,
    passes: u32,
}

impl Findings {
    pub fn take_from(&mut self, checker: &mut Checker) {
        self.passes += u32::from(std::mem::take(&mut checker.is_new_pass));
        for defect in checker.found.drain(..) {
            let when = (self.passes, checker.order);
            if defect.kind == DefectKind::FirstNan {
                if self.first_nan.as_ref().is_none_or(|(first, _)| when < *first) {
                    self.first_nan = Some((when, defect));
                }
                continue;
            }
            let mut lines: Vec<_> =
                defect.places.iter().map(|it| (it.file.clone(), it.line)).collect();
            lines.sort();
            if self.by_lines.keys().filter(|(kind, _)| *kind == defect.kind).count() < MAX_FINDINGS
            {
                self.by_lines.entry((defect.kind, lines)).or_insert(defect);
            }
        }
        checker.has_nan = false;
    }

    pub fn list(&self) -> Vec<Defect> {
        let nan = self.first_nan.as_ref().map(|(_, defect)| defect);
        self.by_lines.values().chain(nan).cloned().collect()
    }
}

pub struct Checker {
    words: Words,
    races: Races,
    /// The pairs of instructions that have been reported; one that is alone is there twice.
    reported: FxHashSet<(InstrId, InstrId)>,
    found: Vec<Defect>,
    has_nan: bool,
    is_new_pass: bool,
    /// When the running work comes in its draw or dispatch.
    pub order: u64,
}

/// What it takes to name things.
struct Words {
    trace: Trace,
    lines: Rc<Lines>,
    buffers: BTreeMap<usize, String>,
}

impl Checker {
    pub fn new(trace: Trace, lines: Rc<Lines>, wave_size: u32) -> Self {
        Self {
            words: Words { trace, lines, buffers: BTreeMap::new() },
            races: Races::new(wave_size),
            reported: FxHashSet::default(),
            found: Vec::new(),
            has_nan: false,
            is_new_pass: false,
            order: 0,
        }
    }

    pub fn begin_pass(&mut self, pipeline: &Pipeline, resources: &Resources) {
        self.is_new_pass = true;
        self.races.begin_pass();
        self.words.buffers.clear();
        for binding in &pipeline.layout.bindings {
            let bound = resources.binding(binding.set, binding.binding);
            for (descriptor, element) in bound.iter().zip(&binding.elements) {
                self.words.buffers.insert(descriptor.buffer, element.name.clone());
            }
        }
    }
}

impl Auditor for Checker {
    fn begin_group(&mut self) {
        self.races.begin_group();
    }

    fn synchronise(&mut self, index: u32, what: Synchronisation) {
        self.races.synchronise(index, what);
    }

    fn note(&mut self, Witness { instr, invocation, index }: Witness, incident: Incident) {
        let Self { words, races, reported, found, .. } = self;
        let (kind, what) = match incident {
            Incident::Access { memory, offset, kind, is_atomic } => {
                return races.touch(
                    (instr, kind, is_atomic),
                    (invocation, index),
                    (memory, offset),
                    |old, new| {
                        if reported.insert((old.instr, new.instr)) {
                            found.push(words.race(old, new, memory, offset));
                        }
                    },
                );
            }
            Incident::Nan { .. } if std::mem::replace(&mut self.has_nan, true) => return,
            Incident::Nan { op, operands } => {
                let call = operands.iter().map(f32::to_string).collect::<Vec<_>>().join(", ");
                let verb = if operands.iter().any(|it| it.is_nan()) { "is given" } else { "makes" };
                (DefectKind::FirstNan, format!("{verb} the first NaN, in {}({call})", op.name()))
            }
            _ if !reported.insert((instr, InstrId::default())) => return,
            Incident::IndexOutOfRange { index, length } => {
                let index = index.cast_signed();
                (DefectKind::OutOfRange, format!("uses index {index} of an array of {length}"))
            }
            Incident::OutsideBuffer { buffer, offset, size, kind } => {
                let memory = words.memory(Memory::Buffer(buffer));
                let offset = offset.cast_signed();
                let what = format!("{} byte {offset} of {memory}, which has {size}", verb(kind));
                (DefectKind::OutOfRange, what)
            }
        };
        let message = format!("{}{} {what}", name(invocation), words.on_line(instr));
        found.push(Defect { kind, message, places: Vec::from_iter(words.line(instr)) });
    }
}

impl Words {
    fn line(&self, instr: InstrId) -> Option<SourceLine> {
        self.lines.of(self.trace.span(instr))
    }

    fn on_line(&self, instr: InstrId) -> String {
        self.line(instr).map_or(String::new(), |place| format!(" on line {}", place.line))
    }

    fn memory(&self, memory: Memory) -> String {
        match memory {
            Memory::Shared => "shared memory".to_owned(),
            Memory::Buffer(buffer) => match self.buffers.get(&buffer).filter(|it| !it.is_empty()) {
                Some(name) => format!("the buffer {name}"),
                None => "a buffer".to_owned(),
            },
        }
    }

    fn race(&self, old: &Touch, new: &Touch, memory: Memory, offset: u32) -> Defect {
        let [first, second] = [old, new].map(|it| name(it.invocation) + &self.on_line(it.instr));
        let is_one_workgroup =
            old.group == new.group && matches!(old.invocation, Invocation::Compute { .. });
        let reason = if is_one_workgroup {
            "with no barrier between"
        } else {
            "and no barrier can order them"
        };
        let message = format!(
            "{first} {} byte {offset} of {}, {second} {} it, {reason}",
            verb(old.kind),
            self.memory(memory),
            verb(new.kind),
        );
        let places = [old, new].iter().filter_map(|touch| self.line(touch.instr)).collect();
        Defect { kind: DefectKind::Race, message, places }
    }
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Load => "reads",
        AccessKind::Store => "writes",
        AccessKind::Atomic => "atomically changes",
    }
}

fn name(invocation: Invocation) -> String {
    match invocation {
        Invocation::Unnamed => "an invocation".to_owned(),
        Invocation::Pixel([x, y]) => format!("pixel ({x}, {y})"),
        Invocation::Compute { workgroup: [x, y, z], local_index } => {
            format!("invocation {local_index} of workgroup ({x}, {y}, {z})")
        }
    }
}
