//! How a program that the user has edited gets into a compilation.

use core_source::Diagnostic;

use crate::{Ir, IrKind, PassInfo};

/// Is offered the result of every pass, and may put another program in its place. The passes that
/// follow then work on that.
pub trait Replacer {
    /// True if it has replaced `ir`. `run` counts the runs of the pass on this program, from 1.
    /// Warnings go to `notes`, and so do all errors but the one that is returned.
    fn replace(
        &mut self,
        pass: &'static PassInfo,
        run: u32,
        ir: &mut dyn Ir,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<bool, Diagnostic>;

    /// Fails if a program of this form or an earlier one is still waiting for its pass.
    fn check_placed(&self, kind: IrKind) -> Result<(), Diagnostic>;
}
