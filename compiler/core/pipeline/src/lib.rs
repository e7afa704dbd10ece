//! The chip, the stages, the options and the state of a pipeline, and the `Executable` that it compiles to.

mod budget;
pub mod bvh;
pub mod chips;
pub mod executable;
mod fault;
pub mod float;
mod options;
mod placement;
mod slot;
mod stage;
mod state;

pub use budget::{BudgetFile, RegisterBudget};
pub use chips::{Family, Target, UnknownTarget};
pub use executable::{Executable, Hardware};
pub use fault::Fault;
pub use options::{Api, BufferLayoutRules, HlslOptions, Options, RegisterShift};
pub use placement::{Place, Placement};
pub use slot::Slot;
pub use stage::{Part, Stage};
pub use state::*;
