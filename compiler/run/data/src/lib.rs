//! Plain data about running a shader: what a run is given, and what it gives back.
//!
//! The page, its workers, links and the command line all share these types, so this crate depends
//! on nothing that compiles or runs.

mod bisection;
mod debugging;
mod goal;
mod preview;
mod profile;
mod reduction;
mod request;
mod share;
mod sameness;
mod wave;

pub use bisection::{Bisection, Difference, Finding, Symptom, Verdict};
pub use debugging::{
    Cursor, Debugged, Declaration, Direction, FileLine, Moment, Move, Painted, Painting, Register,
    Seek, Variable,
};
pub use goal::{Address, Counter, Goal, Runs};
pub use preview::{BufferRow, BufferTable, Outcome, Picture, Preview, ProbeResult, Uniform};
pub use profile::{
    AccessSample, Call, Cost, Counts, Cycles, Defect, DefectKind, Heat, InstructionCost, LineCost,
    MemoryRules, Profile, Searched,
};
pub use reduction::{Predicate, Reduction};
pub use request::{Inputs, RunRequest};
pub use share::{Extent, Share, Storage};
pub use sameness::{Dispatch, Divergence, Likeness, SameRequest, Sameness, SourceLine, Variant};
pub use wave::{Counts, Step, Watch, WaveTrace, Write};
