//! Plain data about running a shader: previews, the wave debugger, verifying and reducing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use core_pipeline::{Options, Part, ScalarKind, Stage, Target};
use core_session::{IrKind, PassRef};
use core_source::{Diagnostic, Source};

/// What to run, and on what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    pub sources: Vec<Source>,
    pub options: Options,
    pub target: Target,
    /// Runs the target's last NIR in the interpreter, in place of its machine code in the emulator.
    pub interpret: bool,
    pub inputs: Inputs,
}

/// What the user has set. Everything else gets a generated value, or the one that the `[test]` section gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// In seconds, for uniforms such as `iTime` and `time`.
    pub time: f32,
    /// By name; a block's member is `Block.member`.
    pub uniforms: BTreeMap<String, Vec<f64>>,
    /// The picture's width and height. A `.shader_test` with commands has its own.
    pub size: [u32; 2],
    pub workgroups: [u32; 3],
}

impl Default for Inputs {
    fn default() -> Self {
        Self { time: 0.0, uniforms: BTreeMap::new(), size: [256, 256], workgroups: [1, 1, 1] }
    }
}

/// A run as it stands after some slices of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// From 0 to 1; at 1 the run is over.
    pub progress: f32,
    pub picture: Option<Picture>,
    pub uniforms: Vec<Uniform>,
    /// How many more uniforms there are than are listed.
    pub unlisted_uniforms: usize,
    /// Empty until the run is over.
    pub buffers: Vec<BufferTable>,
    pub probes: Vec<ProbeResult>,
    /// Warnings, and the error that ended the run.
    pub diagnostics: Vec<Diagnostic>,
}

impl Preview {
    pub fn uses_time(&self) -> bool {
        self.uniforms.iter().any(|uniform| uniform.is_clock)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, with the top row first.
    pub rgba: Vec<u8>,
}

/// A value that the user can edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    pub name: String,
    /// Its index, if it is an element of an array; else 0.
    pub element: u32,
    /// It follows [`Inputs::time`].
    pub is_clock: bool,
    pub kind: ScalarKind,
    pub bit_size: u8,
    pub columns: u8,
    pub rows: u8,
    /// Column by column.
    pub values: Vec<f64>,
}

/// The start of a storage buffer after the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferTable {
    pub name: String,
    pub bytes: u32,
    pub rows: Vec<BufferRow>,
    /// How many rows the whole buffer would take.
    pub row_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferRow {
    /// Such as `particles[3].speed`.
    pub name: String,
    pub offset: u32,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbeResult {
    /// In the `.shader_test`, from 1.
    pub line: u32,
    /// What was expected and what was found, if they differ.
    pub failure: Option<String>,
}

/// The verdict on a `.shader_test`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Pass,
    Fail(String),
    /// The chip itself can't do what the test needs.
    Skip(String),
}

/// The invocation whose wave the debugger records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Watch {
    /// Column and row. The page counts rows as [`Picture`] does; an engine gets them as its quads count them.
    Pixel([u32; 2]),
    /// The `index`th invocation of a stage before the rasteriser, in the order in which a draw launches them.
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
        let register = self.registers.iter().position(|known| known == name).unwrap_or_else(|| {
            self.registers.push(name.to_owned());
            self.registers.len() - 1
        });
        let writes = self.steps.last_mut().map_or(&mut self.initial, |step| &mut step.writes);
        writes.push(Write { register: register as u32, values: values.to_vec(), poison });
    }

    /// Each register's contents once `steps` steps have run; `None` if nothing has written it yet.
    pub fn registers_after(&self, steps: usize) -> Vec<Option<&Write>> {
        let mut state = vec![None; self.registers.len()];
        for write in
            self.initial.iter().chain(self.steps.iter().take(steps).flat_map(|step| &step.writes))
        {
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

/// The result of running a pipeline after every pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bisection {
    /// How many states of the pipeline were run.
    pub runs: u32,
    pub verdict: Verdict,
    /// What was left out of the comparison, and why: undefined values, for example.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Most of the results were compared, and they agree.
    NoFault,
    /// Little or nothing was compared, for this reason.
    CannotTell(String),
    Fault(Box<Finding>),
}

impl Verdict {
    pub fn finding(&self) -> Option<&Finding> {
        if let Self::Fault(finding) = self { Some(finding) } else { None }
    }
}

/// The first pass that went wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: IrKind,
    pub pass: PassRef,
    pub stage: Option<Stage>,
    pub symptom: Symptom,
    pub message: String,
    /// The first few values that differ.
    pub differences: Vec<Difference>,
    pub expected: Option<Picture>,
    pub found: Option<Picture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    /// A validator objected.
    Invalid,
    /// The emulator or the interpreter objected.
    Trapped,
    /// The result changed.
    Mismatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Such as `pixel (3, 4)` or `Results, byte 16`.
    pub place: String,
    pub pixel: Option<[u32; 2]>,
    pub expected: String,
    pub found: String,
}

/// What must stay true while a source is reduced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    /// Verifying still blames the same pass.
    Mismatch,
    /// Compiling still fails with a message that holds this text; with the first error's message if it is empty.
    Error(String),
    /// The last listing of this kind still holds this text.
    Pattern(IrKind, String),
}

/// A reduction as it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    /// The smallest sources yet for which the predicate holds.
    pub sources: Vec<Source>,
    pub original_lines: u32,
    pub lines: u32,
    pub attempts: u32,
    pub done: bool,
}
