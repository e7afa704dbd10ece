//! What a pass is, and what it may know besides the shader.

use core_pipeline::{Options, Pipeline, Target};
use core_session::{PassInfo, Session};
use core_source::Diagnostic;

use crate::{CompilerOptions, Shader, limits};

/// Whether the pass changed anything, or why the shader is refused.
pub type Outcome = Result<bool, Diagnostic>;

pub struct Pass {
    pub info: PassInfo,
    pub run: fn(&mut Shader, &Context) -> Outcome,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a CompilerOptions,
    pub pipeline: &'a Pipeline,
    /// Only for the wording of remarks. What the chip can do is in `options`.
    pub target: Target,
    /// The user's switches.
    pub switches: &'a Options,
    /// The shader is the last stage before the rasteriser.
    pub feeds_rasterizer: bool,
}

impl Pass {
    pub fn apply(
        &'static self,
        shader: &mut Shader,
        context: &Context,
        session: &mut Session,
    ) -> Outcome {
        session.run(&self.info, shader, |shader, _| {
            let changed = (self.run)(shader, context)?;
            limits::check_size(shader)?;
            Ok(changed)
        })
    }
}

/// Runs a pass that works on several stages at once; `body` says for each whether it changed.
pub fn apply_together(
    info: &'static PassInfo,
    shaders: &mut [Shader],
    session: &mut Session,
    body: impl FnOnce(&mut [Shader]) -> Result<Vec<bool>, Diagnostic>,
) -> Result<Vec<bool>, Diagnostic> {
    let changes = if session.begin(info) { body(shaders)? } else { vec![false; shaders.len()] };
    for (position, (shader, changed)) in shaders.iter().zip(&changes).enumerate() {
        let finish =
            if position + 1 < shaders.len() { Session::finish_partly } else { Session::finish };
        finish(session, info, shader, *changed)?;
    }
    Ok(changes)
}
