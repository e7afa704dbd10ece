//! Runs passes on one stage, and saves the walk of a pass that is known to have nothing to do.

use core_session::Session;
use core_source::{Diagnostic, Severity};
use smallvec::SmallVec;

use crate::Shader;
use crate::lower::{dead_variables, index};
use crate::opt::{constant_folding, copy_prop, cse, dce, undef};
use crate::pass::{Context, Outcome, Pass};

/// Passes, each with those whose changes never give it new work. One that lists itself finishes in a single run.
static UNAFFECTED: [(&Pass, &[&Pass]); 5] = [
    (&copy_prop::PASS, &[&copy_prop::PASS, &dce::PASS]),
    (&dce::PASS, &[&dce::PASS]),
    (&cse::PASS, &[&cse::PASS, &dce::PASS]),
    (&constant_folding::PASS, &[&constant_folding::PASS, &copy_prop::PASS, &cse::PASS, &dce::PASS]),
    (&undef::PASS, &[&copy_prop::PASS, &cse::PASS, &dce::PASS]),
];

/// The passes that remove instructions by the thousand.
static THINNING: [&Pass; 3] = [&dce::PASS, &cse::PASS, &dead_variables::PASS];

fn is_among(pass: &Pass, passes: &[&Pass]) -> bool {
    passes.iter().any(|other| std::ptr::eq(pass, *other))
}

fn is_unaffected(pass: &Pass, by: &Pass) -> bool {
    UNAFFECTED.iter().any(|(own, harmless)| std::ptr::eq(pass, *own) && is_among(by, harmless))
}

pub(crate) struct Runner<'a, 's> {
    pub shader: &'a mut Shader,
    pub context: Context<'a>,
    session: &'a mut Session<'s>,
    /// The passes that would leave the shader as it is now.
    idle: SmallVec<[&'static Pass; 16]>,
}

impl<'a, 's> Runner<'a, 's> {
    pub fn new(shader: &'a mut Shader, context: Context<'a>, session: &'a mut Session<'s>) -> Self {
        Runner { shader, context, session, idle: SmallVec::new() }
    }

    /// The session hears of an idle pass all the same, so that the timeline shows the pipeline as it is written.
    /// Validation runs it, to check the table.
    pub fn one(&mut self, pass: &'static Pass) -> Outcome {
        let is_idle = is_among(pass, &self.idle);
        if is_idle && !self.session.options.validate {
            return self.session.run(&pass.info, self.shader, |_, _| Ok(false));
        }
        let changed = pass.apply(self.shader, &self.context, self.session)?;
        if !is_idle {
            self.idle.push(pass);
        } else if changed {
            return Err(Diagnostic::new(
                Severity::Invalid,
                format!("{} was taken to be idle, but found work", pass.info.name),
            ));
        }
        if changed {
            self.idle.retain(|other| is_unaffected(other, pass));
            if is_among(pass, &THINNING) && index::is_overdue(self.shader.main()) {
                self.one(&index::PASS)?;
            }
        }
        Ok(changed)
    }

    pub fn all(&mut self, passes: &[&'static Pass]) -> Outcome {
        passes.iter().try_fold(false, |changed, pass| Ok(self.one(pass)? || changed))
    }
}
