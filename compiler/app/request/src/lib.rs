//! What the page and the command line ask of the compiler, and its answer.

mod copy_header;
pub mod figures;
mod pass_example;
mod report;
mod request;

pub use copy_header::CopyHeader;
pub use pass_example::PassExample;
pub use report::*;
pub use request::{DumpRequest, Request};
