//! The messages between the page and its workers.

use std::collections::BTreeMap;

use core_listing::Record;
use core_pipeline::{Executable, Family, Part, Stage};
use core_session::{IrKind, PassRef};
use core_source::{Diagnostic, FileId, Language, Source, SourceFile};
use link::{Baseline, Presentation, SweepSetUp, Variant};
use request::{PassDescription, Report, TargetReport};
use run_data::{
    Bisection, Debugged, Declaration, DriverRun, DriverRunRequest, Inputs, Painted, Painting,
    Predicate, Preview, Reduction, RunRequest, Seek, Watch,
};
use serde::{Deserialize, Serialize};

use crate::assistance::{Assistance, Enquiry};
use crate::data_job::{ByteBuf, DataJob, DataReply};
use crate::folder_job::{FolderJob, FolderReply};
use crate::inspection::{InspectJob, Inspected};
use crate::lazy_listing::{Flag, LazyListing, Verdict};
use crate::log_pair::{LogPairJob, LogPairReply};
use crate::measured::Measured;
use crate::reordering::{ReorderJob, Reorderings};
use crate::rules::{RulesJob, RulesReply};
use crate::{Lazy, Shared};

/// What the page sends to a worker.
#[derive(Serialize, Deserialize)]
pub enum Job {
    Explore(Box<Question>),
    /// A [`RunJob`], packed by itself so that the `compiler` module needs no code to read one.
    Run(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// A job that the `compiler` module has no code for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum RunJob {
    Assist(Enquiry),
    Data(DataJob),
    Debug(DebugJob),
    Paint(RunRequest, Painted),
    Measure(RunRequest, Measuring),
    Share(RunRequest, Sharing),
    Verify(RunRequest),
    Reduce(RunRequest, Predicate),
    ExportShaderTest(RunRequest),
    ExportSpirv(Variant),
    ExportAssembly(Variant, Family),
    /// A file's name and bytes.
    Open(String, #[serde(with = "serde_bytes")] Vec<u8>),
    OpenFolder(FolderJob),
    ReadLog(LogQuestion),
    Reorder(ReorderJob),
    Workbench(Box<WorkbenchJob>),
}

/// A job for which the `workbench` module has to be loaded.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum WorkbenchJob {
    Inspect(Box<InspectJob>),
    /// A log of RADV, and which of its shaders is to be run.
    RunLog(String, DriverRunRequest),
    /// Of the listing, or of that of the extra program. It is answered as an opened source.
    MakeCopy(Box<Variant>, request::DumpRequest, Option<Part>),
    Lesson(LessonJob),
    Rules(RulesJob),
    LogPair(LogPairJob),
}

impl From<WorkbenchJob> for RunJob {
    fn from(job: WorkbenchJob) -> Self {
        Self::Workbench(Box::new(job))
    }
}

impl RunJob {
    /// What it runs on. The bytes of large data travel apart from the job.
    pub fn inputs_mut(&mut self) -> Option<&mut Inputs> {
        match self {
            Self::Data(DataJob::Preview(request, _) | DataJob::Save(request, ..))
            | Self::Debug(DebugJob { request, .. })
            | Self::Paint(request, _)
            | Self::Measure(request, _)
            | Self::Share(request, _)
            | Self::Verify(request)
            | Self::Reduce(request, _)
            | Self::ExportShaderTest(request) => Some(&mut request.inputs),
            Self::Workbench(_)
            | Self::Assist(_)
            | Self::Data(DataJob::Read(..) | DataJob::ReadToys(..))
            | Self::ExportSpirv(_)
            | Self::ExportAssembly(..)
            | Self::Open(..)
            | Self::OpenFolder(_)
            | Self::Reorder(_)
            | Self::ReadLog(_) => None,
        }
    }
}

/// Each holds a workspace as JSON, which the page has the code to write anyway.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum LessonJob {
    /// Answered with the JSON of the exercises and their verdicts.
    Check(String),
    /// Answered with the Markdown of an exercise on the workspace's shaders.
    Template(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Measuring {
    Profile {
        is_thorough: bool,
    },
    /// Against this pinned variant.
    Likeness(Box<run_data::Variant>),
    Sweep(SweepSetUp),
}

/// A step of a preview that several workers share. The page passes each [`run_data::Share`] on as
/// the bytes that it came in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Sharing {
    Part {
        index: usize,
        count: usize,
    },
    /// Tells whether no part depends on an earlier one.
    Check(Vec<ByteBuf>),
    /// Answers as [`DataJob::Preview`] does.
    Join(Vec<ByteBuf>, BTreeMap<String, u32>),
}

/// A long job sends several replies, each of which replaces the one before.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Explored(Box<Answer>),
    Assisted(Assistance),
    Previewed(Shared<Preview>),
    Data(DataReply),
    Debugged(Shared<Debugged>, Option<DebuggedCode>),
    Painted(Shared<Painting>),
    Inspected(Inspected),
    /// `progress` is unset in the last reply, and `result` in those that bring no news of it.
    Measured {
        progress: Option<f32>,
        result: Option<Measured>,
    },
    /// The part's index, and its share unless it cannot be run apart from the others.
    PartDone(usize, Option<ByteBuf>),
    PartsFit(bool),
    /// Only the last reply has the `run`.
    RanLog {
        progress: f32,
        run: Option<Shared<DriverRun>>,
    },
    Verified(Shared<Bisection>),
    Reduced(Shared<Reduction>),
    /// Names and contents.
    Exported(Vec<(String, Vec<u8>)>),
    OpenedSource(Source),
    OpenedLog(SourceFile),
    Folder(FolderReply),
    Lesson(String),
    ReadLog(Shared<LogAnswer>),
    Rules(RulesReply),
    Reorderings(Shared<Reorderings>),
    LogPair(LogPairReply),
    Refused(Diagnostic),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DebugJob {
    pub request: RunRequest,
    pub watch: Watch,
    pub seek: Seek,
    /// The page lacks this wave's [`DebuggedCode`].
    pub wants_code: bool,
}

/// What stays the same from one moment of a wave to the next.
#[derive(Serialize, Deserialize)]
pub struct DebuggedCode {
    /// The ISA of every executable.
    pub listings: Vec<Shared<LazyListing>>,
    pub declarations: Shared<Vec<Declaration>>,
}

/// All that the open panes need from the compiler.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub variant: Variant,
    /// Set where two workers share the work: this one compiles for that family's chip alone.
    pub only: Option<Family>,
    /// Set only while a pane compares with it, as is `pinned`.
    pub previous_edit: Option<Variant>,
    pub pinned: Option<Variant>,
    /// The source whose stage is shown unless `stage` picks one.
    pub file: u32,
    pub stage: Option<Stage>,
    pub extra: Option<Part>,
    pub queries: Vec<Query>,
    pub remarks: bool,
    pub history: bool,
}

/// Asks for one listing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub kind: IrKind,
    pub family: Family,
    pub moment: Moment,
    pub against: Option<Baseline>,
}

impl Query {
    pub fn at(kind: IrKind, family: Family, moment: Moment) -> Self {
        Self { kind, family, moment, against: None }
    }
}

/// The point of the compilation at which a listing is made.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Moment {
    Last,
    After(PassRef),
    BeforeScheduling,
    AfterScheduling,
}

/// What the compiler makes of a [`Question`].
#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    /// Without its dumps and histories, which are below in a cheaper form.
    pub report: Report,
    /// The text that its spans refer to, which the user may have changed since.
    pub sources: Lazy<Source>,
    /// The stage that the listings show.
    pub stage: Option<Stage>,
    /// A query has no listing where the chip refused the shader before that point.
    pub listings: Vec<(Query, Option<Shared<LazyListing>>)>,
    pub histories: Vec<(Family, Lazy<Record>)>,
    pub passes: Lazy<PassDescription>,
    pub milliseconds: f64,
    /// It is for one family, and waits to be [`joined`](Self::joined) with that for the other.
    pub is_half: bool,
    /// The language of a source whose front end only the `workbench` module has, if another module
    /// was asked. There is then no output.
    pub lacking: Option<Language>,
}

impl Answer {
    /// Joins the answers to one question for each family.
    pub fn joined(mut self, other: Self) -> Self {
        // A mistake in a copy or in assembly shows only on its own chip.
        if self.report.is_refused() || other.report.is_refused() {
            let refusal = if self.report.is_refused() { self } else { other };
            return Self { is_half: false, ..refusal };
        }
        self.report.targets.extend(other.report.targets);
        self.report.targets.sort_by_key(|chip| chip.target.family());
        self.listings.extend(other.listings);
        self.histories.extend(other.histories);
        Self { milliseconds: self.milliseconds.max(other.milliseconds), is_half: false, ..self }
    }

    /// The name and text of a source, or of a file that SPIR-V embeds.
    pub fn file(&self, file: FileId) -> Option<(&str, &str)> {
        self.report.file(&self.sources, file)
    }

    /// Of all files, in order.
    pub fn texts(&self) -> Vec<&str> {
        (0..).map_while(|index| self.file(FileId(index))).map(|(_, text)| text).collect()
    }

    pub fn chip(&self, family: Family) -> Option<&TargetReport> {
        self.report.targets.iter().find(|chip| chip.target.family() == family)
    }

    /// `None` if the query was not part of the question.
    pub fn listing(&self, query: &Query) -> Option<Option<Shared<LazyListing>>> {
        self.listings.iter().find(|(asked, _)| asked == query).map(|(_, listing)| listing.clone())
    }

    pub fn executables(&self) -> impl Iterator<Item = &Executable> {
        self.report.targets.iter().flat_map(|chip| &chip.executables)
    }

    /// The pipeline's stages, in order.
    pub fn stages(&self) -> Vec<Stage> {
        let present =
            |stage: &Stage| self.report.inputs.iter().any(|input| input.stages.contains(stage));
        Stage::ALL.into_iter().filter(present).collect()
    }

    /// Two IRs may have a pass of one name, so that of this IR is preferred.
    pub fn pass(&self, kind: IrKind, name: &str) -> Option<&PassDescription> {
        let named = || self.passes.iter().filter(move |pass| pass.name == name);
        named().find(|pass| pass.kind == kind).or_else(|| named().next())
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LogQuestion {
    pub text: String,
    /// The shader, and its step.
    pub step: Option<(u32, u32)>,
    /// Compares with the step before.
    pub diff: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct LogAnswer {
    pub shaders: Vec<LogShader>,
    /// The shader and the step that the listing shows.
    pub step: (u32, u32),
    pub listing: Shared<LazyListing>,
    /// Those that make sense for the step.
    pub presentations: Vec<Presentation>,
    /// Of the shader that is shown, if the log has its GCN or RDNA code.
    pub lint: Option<LintResult>,
    /// What the file is, if it is a run of shader-db. There is then nothing else to show.
    pub run: Option<String>,
}

impl LogAnswer {
    /// `None` until the log has been read.
    pub fn shown_shader(&self) -> Option<&LogShader> {
        self.shaders.get(self.step.0 as usize)
    }
}

#[derive(Serialize, Deserialize)]
pub struct LintResult {
    pub verdict: Verdict,
    pub summary: String,
    pub findings: Vec<LintFinding>,
    /// Findings whose lines are not at hand.
    pub unplaced: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct LintFinding {
    pub step: u32,
    pub address: u32,
    pub flag: Flag,
}

#[derive(Serialize, Deserialize)]
pub struct LogShader {
    pub title: String,
    /// One of the driver's own, such as a blit.
    pub internal: bool,
    /// Each step's title, and its bytes in the log.
    pub steps: Vec<(String, std::ops::Range<usize>)>,
    /// SPIR-V assembly that can be compiled. Only the shader that is shown has it.
    pub spirv: Option<String>,
    pub breaks_rules: bool,
    /// It is a compute or a fragment shader with code for GCN or RDNA.
    pub can_run: bool,
}
