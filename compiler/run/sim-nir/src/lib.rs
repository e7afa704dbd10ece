//! An interpreter for NIR as it stands after any pass.
//!
//! Each shader is first turned into `bytecode`, a flat list of scalar steps, with calls expanded
//! and derefs worked out (`translate`). That code shares nothing with the passes that it is there
//! to check, except for the meaning of ALU opcodes, `nir::eval`. Whole waves then run the bytecode
//! under an exec mask (`execute`), launched by `stages`.
//!
//! Every value knows which of its lanes are undefined. They are its *poison*, which spreads to
//! whatever is computed from it, and gives a warning when it decides a branch, a store or an
//! output.
//!
//! To judge a pass, two forms of a shader are run and compared, and they may rightly round
//! differently. A [`RunOptions`] offers two remedies: to perturb a run, and see which results are
//! unstable (`execute::perturb`), or to make the later form follow the earlier one's rounding
//! (`alignment`).

mod alignment;
mod bytecode;
mod evidence;
mod execute;
mod inspection;
mod interface;
mod options;
mod stages;
mod translate;

pub use alignment::can_follow;
pub use evidence::{Address, Evidence, Invocation, ShadedPixel, Store};
pub use execute::{Auditor, Incident, Memory, Register, Synchronisation, Witness, rounding_error};
pub use inspection::{
    Inspection, Observer, Operation, Outline, Producers, Row, Scope, ScopeKind, Site,
};
pub use options::{Perturb, PerturbLevel, RunOptions};
pub use stages::{Interpreter, fragment_inputs, fragment_traits};
