//! What a profiled run has measured, and what it has found wrong. docs/profile.md has the model.

use core_pipeline::Part;
use serde::{Deserialize, Serialize};

use crate::SourceLine;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The sum over `instructions`, and so over `lines` if the source has any.
    pub total: Cost,
    /// Those that ran, in the order of the source.
    pub lines: Vec<LineCost>,
    /// The machine instructions that ran, in the order of the code.
    pub instructions: Vec<InstructionCost>,
    /// A tree for each stage, by inlined function. A call comes after its caller.
    pub calls: Vec<Call>,
    /// Of the last draw or dispatch.
    pub heat: Option<Heat>,
    pub memory: MemoryRules,
    pub findings: Vec<Defect>,
    /// How much of the run was searched for `findings`.
    pub searched: Searched,
}

/// What the emulator counted. None of it is an estimate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// Instructions issued, over all waves.
    pub issued: u64,
    /// The lanes that were active, summed over those issues. A [`Cost`] has only those of vector
    /// instructions.
    pub lanes: u64,
    /// The distinct cache lines of each vector memory instruction, summed.
    pub cache_lines: u64,
    /// The passes that LDS accesses took, and how many of those were for bank conflicts.
    pub lds_passes: u64,
    pub lds_conflicts: u64,
}

impl Counters {
    pub fn add(&mut self, other: &Counters) {
        self.issued += other.issued;
        self.lanes += other.lanes;
        self.cache_lines += other.cache_lines;
        self.lds_passes += other.lds_passes;
        self.lds_conflicts += other.lds_conflicts;
    }
}

/// Estimated cycles of a SIMD, by what they went to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    pub issue: f64,
    /// Cache lines, and passes of LDS.
    pub memory: f64,
    /// Waiting for results, as far as other waves do not hide it.
    pub latency: f64,
}

impl Cycles {
    pub fn sum(&self) -> f64 {
        self.issue + self.memory + self.latency
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub counts: Counters,
    /// What `counts.lanes` would be had every lane been active.
    pub possible_lanes: u64,
    pub cycles: Cycles,
}

impl Cost {
    pub fn add(&mut self, other: &Cost) {
        self.counts.add(&other.counts);
        self.possible_lanes += other.possible_lanes;
        self.cycles.issue += other.cycles.issue;
        self.cycles.memory += other.cycles.memory;
        self.cycles.latency += other.cycles.latency;
    }

    /// The mean share of a wave's lanes that were on for its vector instructions; 1 if it has none.
    pub fn active_lanes(&self) -> f64 {
        if self.possible_lanes == 0 {
            return 1.0;
        }
        self.counts.lanes as f64 / self.possible_lanes as f64
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    pub place: SourceLine,
    /// The start of the line, without its indentation.
    pub text: String,
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstructionCost {
    /// The first part of its executable, and its byte there, as in a listing's addresses.
    pub part: Part,
    pub offset: u32,
    pub text: String,
    /// What it is charged to: places in [`Profile::lines`] and [`Profile::calls`].
    pub line: Option<u32>,
    pub call: u32,
    pub cost: Cost,
    pub sample: Option<AccessSample>,
}

/// The costliest access that one memory instruction made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessSample {
    pub is_lds: bool,
    /// What each lane touched from its address on.
    pub bytes: u32,
    /// For each lane, the byte in LDS, in its buffer or in its tiled texture; `None` if it was
    /// inactive or out of range. [`MemoryRules`] gives the bank or the line of one.
    pub addresses: Vec<Option<u32>>,
    /// Its bank conflicts, or its cache lines. Filtering also touches the texels next to these.
    pub cost: u32,
}

/// How a chip's memory serves a wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemoryRules {
    /// Both are powers of two.
    pub line_bytes: u32,
    pub banks: u32,
    pub most_lanes_per_pass: u32,
    /// These two are estimates.
    pub cycles_per_line: f64,
    pub cycles_per_pass: f64,
}

impl MemoryRules {
    pub const BANK_BYTES: u32 = 4;

    pub fn line_of(&self, address: u32) -> u32 {
        address / self.line_bytes
    }

    pub fn bank_of(&self, address: u32) -> u32 {
        address / Self::BANK_BYTES % self.banks
    }

    /// How many neighbouring lanes go through LDS together, and so can conflict, if each moves so
    /// many bytes.
    pub fn lanes_per_pass(&self, bytes: u32) -> u32 {
        let dwords = bytes.div_ceil(Self::BANK_BYTES).next_power_of_two();
        self.most_lanes_per_pass.min(self.banks >> dwords.ilog2())
    }
}

/// One inlined call, or the entry point of a stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub function: String,
    /// A place in [`Profile::calls`].
    pub caller: Option<u32>,
    pub site: Option<SourceLine>,
    /// Of its own instructions, and with those of all that it calls.
    pub own: Cost,
    pub total: Cost,
}

/// Estimated cycles for each pixel or each workgroup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heat {
    pub is_of_workgroups: bool,
    /// The picture's width and height and 1, or the counts of the dispatch.
    pub size: [u32; 3],
    /// Along x, then y, then z; a picture's rows run from its top. A pixel has the cycles for
    /// which its lane was active, and a workgroup those of all its waves.
    pub cycles: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefectKind {
    Race,
    OutOfRange,
    FirstNan,
}

/// Something wrong with the shader, or with its data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    pub kind: DefectKind,
    /// It names the invocations and the lines.
    pub message: String,
    /// Where it happened. A race has the earlier access and then the later.
    pub places: Vec<SourceLine>,
}

/// Counts of workgroups, or of quads of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Searched {
    pub done: u64,
    pub all: u64,
}
