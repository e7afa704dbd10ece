//! The record of one wave, which the debugger steps through.
//!
//! The emulator runs the wave once and notes each write to a register. Any moment can then be
//! rebuilt from the record, so the debugger steps backwards as easily as forwards.

use core_pipeline::{Part, Stage};
use core_source::Diagnostic;
use serde::{Deserialize, Serialize};

/// The invocation whose wave the debugger records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Watch {
    /// Column and row. The page counts rows as [`Picture`](crate::Picture) does; an engine gets
    /// them as its quads count them.
    Pixel([u32; 2]),
    /// The `index`th invocation of a stage before the rasteriser, in the order in which a draw
    /// launches them.
    Vertex { stage: Stage, index: u32 },
    /// By `gl_GlobalInvocationID`.
    Invocation([u32; 3]),
}

/// Everything that one wave did, for the debugger to step through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WaveTrace {
    pub wave_size: u8,
    /// The lane of the watched invocation.
    pub lane: u8,
    /// Such as `s4`, `v0` or `R1.x`; [`Write::register`] is an index into these.
    pub registers: Vec<String>,
    /// What the hardware put into registers before the first step.
    pub initial: Vec<Write>,
    pub steps: Vec<Step>,
    /// The wave went on past [`WaveTrace::MAX_STEPS`].
    pub truncated: bool,
    /// An engine sets it before the first step.
    #[serde(skip)]
    pub goal: crate::Goal,
}

/// One instruction, or one ALU group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The first part of the executable that holds the instruction.
    pub part: Part,
    /// Of the instruction in that executable's code, in bytes.
    pub offset: u32,
    /// The active lanes as it starts.
    pub exec: u64,
    pub writes: Vec<Write>,
}

/// A register's whole contents after a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub register: u32,
    /// One for a scalar register, or one for each lane.
    pub values: Vec<u32>,
    /// The lanes that hold nothing defined.
    pub poison: u64,
}

impl WaveTrace {
    pub const MAX_STEPS: usize = 20_000;

    pub fn new(wave_size: u8, lane: u8) -> Self {
        Self { wave_size, lane, ..Self::default() }
    }

    /// Adds a step, to which later writes belong.
    pub fn step(&mut self, part: Part, offset: u32, exec: u64) {
        self.truncated = self.steps.len() == Self::MAX_STEPS;
        if !self.truncated {
            self.steps.push(Step { part, offset, exec, writes: Vec::new() });
        }
    }

    /// Records a write by the last step, or by the hardware if there is none yet.
    pub fn write(&mut self, name: &str, values: &[u32], poison: u64) {
        if self.truncated {
            return;
        }
        let register = self.register_named(name);
        let writes = match self.steps.last_mut() {
            Some(step) => &mut step.writes,
            None => &mut self.initial,
        };
        writes.push(Write { register, values: values.to_vec(), poison });
    }

    /// Registers are numbered as they are first written.
    fn register_named(&mut self, name: &str) -> u32 {
        if let Some(index) = self.registers.iter().position(|known| known == name) {
            return index as u32;
        }
        self.registers.push(name.to_owned());
        self.registers.len() as u32 - 1
    }

    /// Each register's contents once `steps` steps have run; `None` if nothing has written it yet.
    pub fn registers_after(&self, steps: usize) -> Vec<Option<&Write>> {
        let mut state = vec![None; self.registers.len()];
        let by_steps = self.steps.iter().take(steps).flat_map(|step| &step.writes);
        for write in self.initial.iter().chain(by_steps) {
            state[write.register as usize] = Some(write);
        }
        state
    }
}

/// The debugger's answer. A wave that an error stopped has both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Debugged {
    /// Where a pixel of a compute shader's image was asked for: the invocation that writes it.
    pub writer: Option<[u32; 3]>,
    pub trace: Option<WaveTrace>,
    pub error: Option<Diagnostic>,
}
