//! What a pass is, and what it may know besides the shader.

use core_pipeline::{Options, Pipeline, Target};
use core_session::{PassInfo, Session};
use core_source::Diagnostic;

use crate::rules::Rulebook;
use crate::{CompilerOptions, Shader};

/// Whether the pass changed anything, or why the shader is refused.
pub type Outcome = Result<bool, Diagnostic>;

/// A pass over one stage.
pub struct Pass {
    pub info: PassInfo,
    pub run: fn(&mut Shader, &Context) -> Outcome,
    /// It can remove instructions by the thousand, after which the arena may need compacting.
    pub leaves_gaps: bool,
}

impl Pass {
    pub const fn new(info: PassInfo, run: fn(&mut Shader, &Context) -> Outcome) -> Pass {
        Pass { info, run, leaves_gaps: false }
    }

    pub const fn leaving_gaps(self) -> Pass {
        Pass { leaves_gaps: true, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a CompilerOptions,
    pub pipeline: &'a Pipeline,
    /// Only for the wording of remarks. What the chip can do is in `options`.
    pub target: Target,
    /// The user's switches.
    pub switches: &'a Options,
    pub rules: &'a Rulebook<'a>,
    /// The shader is the last stage before the rasteriser.
    pub feeds_rasterizer: bool,
}

/// A pass over two neighbouring stages, of which the producer writes what the consumer reads.
pub struct PairPass {
    pub info: PassInfo,
    pub run: fn(producer: &mut Shader, consumer: &mut Shader, &Pipeline) -> PairOutcome,
}

/// Which of the two stages a [`PairPass`] changed.
#[derive(Clone, Copy, Default)]
pub struct PairChanges {
    pub producer: bool,
    pub consumer: bool,
}

pub type PairOutcome = Result<PairChanges, Diagnostic>;

/// A pass over all the stages, which may add one or fill in the pipeline's description. It tells
/// the session itself which stages it has worked on.
pub struct PipelinePass {
    pub info: PassInfo,
    pub run: fn(&mut Vec<Shader>, &mut Pipeline, &mut Session) -> Result<(), Diagnostic>,
}
