//! What every call of an engine can reach: resources, the step budget, warnings and the debugger's
//! recording.

use core_source::{Diagnostic, Severity};
use run_data::{Goal, WaveTrace};

use crate::{Budget, Footprint, Meter, Resources, Watch};

const MAX_WARNINGS: usize = 16;

/// An error for code that breaks a rule of the hardware or of its IR.
pub fn objection(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Invalid, message)
}

/// How many results the shaders have given: pixels that were shaded and kept, and the interpreter's
/// stores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub written: u64,
    /// The pixels among them that a perturbed run of the interpreter finds undefined.
    pub undefined: u64,
}

/// Looks for the compute invocation that writes a texel.
#[derive(Debug)]
pub struct WriterSearch {
    pub texture: usize,
    pub texel: [u32; 2],
    /// A lane of the running wave has written it. Only whoever launched the wave knows which
    /// invocation that is.
    pub lane: Option<usize>,
    pub writer: Option<[u32; 3]>,
}

#[derive(Debug, Default)]
pub struct Context {
    pub resources: Resources,
    pub budget: Budget,
    /// Whether a fault that may be the source's or the compiler's is only a warning. A run that is
    /// to show a shader sets it, and one that is to judge the compiler does not.
    pub is_lenient: bool,
    pub warnings: Vec<Diagnostic>,
    /// Set when an undefined value may have spoilt more than its own pixel; whoever compares
    /// results may reset it.
    pub saw_undefined: bool,
    /// Whoever compares results may reset it.
    pub tally: Tally,
    pub watch: Option<Watch>,
    /// An engine gives it to the watched wave's trace, before that wave's first step.
    pub goal: Goal,
    /// Where an engine leaves the watched wave, also when an error ends it. A later wave replaces
    /// it.
    pub trace: Option<WaveTrace>,
    pub search: Option<WriterSearch>,
    /// What an emulator counts for a profile.
    pub meter: Option<Box<Meter>>,
    /// What it touches, while it runs a share of the work.
    pub footprint: Option<Footprint>,
}

impl Context {
    /// Notes that a lane stores to an image.
    pub fn note_store(&mut self, texture: usize, texel: [u32; 2], lane: usize) {
        self.tally.written += 1;
        if let Some(search) = &mut self.search
            && search.texture == texture
            && search.texel == texel
        {
            search.lane = Some(lane);
        }
    }

    /// Notes that a result rests on a value which the source leaves undefined.
    pub fn warn_undefined(&mut self, warning: Diagnostic) {
        self.saw_undefined = true;
        self.warn(warning);
    }

    /// Repeats are dropped.
    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
