//! Checks GCN and RDNA machine code against [`gcn_isa::hazard::RULES`], along every path, without
//! running it.
//!
//! [`Code`] is the decoded program, from raw words or from [a Mesa log](log). [`Code::check`] gives
//! a [`Report`].

mod code;
mod lanes;
pub mod log;
mod paths;
mod report;

pub use code::Code;
pub use paths::Linkage;
pub use report::{Finding, Problem, Report, Verdict};
