//! Plain data about running a shader: what a run is given, and what it gives back.
//!
//! The page, its workers, links and the command line all share these types, so this crate depends
//! on nothing that compiles or runs.

mod bisection;
mod blob;
mod buffer;
mod debugging;
mod driver_run;
mod goal;
mod mesh;
mod number;
mod playback;
mod preview;
mod profile;
mod reduction;
mod request;
mod sameness;
mod share;
mod sweep;
mod texture;
mod translation;
mod wave;

pub use bisection::{Bisection, Difference, Finding, Symptom, Verdict};
pub use blob::{Blob, MAX_DATA_BYTES};
pub use buffer::{BufferContents, BufferFile, BufferInput, BufferSource, Column, Table};
pub use debugging::{
    Cursor, Debugged, Declaration, Direction, FileLine, Moment, Move, Painted, Painting, Register,
    Seek, Variable,
};
pub use driver_run::{DriverRun, DriverRunRequest, DriverVerdict};
pub use goal::{Address, Counter, Goal, Runs};
pub use mesh::{MeshFile, MeshInput, MeshVertex, Orbit};
pub use number::{Number, NumberType};
pub use playback::{FRAMES_PER_SECOND, KeyState, MAX_FRAMES, Playback};
pub use preview::{
    BufferRow, BufferTable, Outcome, Picture, Preview, ProbeResult, ROWS_IN_PAGE, Slots,
    TextureSlot, Uniform,
};
pub use profile::{
    AccessSample, Call, Cost, Counters, Cycles, Defect, DefectKind, Heat, InstructionCost,
    LineCost, MemoryRules, Profile, Searched,
};
pub use reduction::{Predicate, Reduction};
pub use request::{Inputs, RunRequest};
pub use sameness::{Dispatch, Divergence, Likeness, SameRequest, Sameness, SourceLine, Variant};
pub use share::{Extent, Share, Storage};
pub use sweep::{Axis, Deviation, Knob, MAX_SWEEP_ROWS, SweepRequest, SweepRow};
pub use texture::{
    ImageFile, TextureFilter, TextureInput, TextureSource, TextureWrap, channel_number,
};
pub use translation::{
    GpuResource, LIMITS_SLOT, Limits, OVERRUN_COLOUR, StageCode, TranslationJob, WebApi,
};
pub use wave::{Counts, Step, Watch, WaveTrace, Write};
