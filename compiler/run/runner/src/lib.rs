//! Runs what the compiler makes: tests, previews and the wave debugger.
//!
//! A run has two halves. The [`Subject`] is the pipeline, which is compiled for each state that a
//! draw asks for and given an engine: an emulator, or the NIR interpreter. The [`Workload`] is what
//! it runs on: the commands of a `.shader_test`, or else a made-up scene.

mod debugger;
mod early;
mod feedback;
mod fixed_function;
mod interface;
mod preview;
mod profiled;
mod stand_in;
mod subject;
mod test;
mod workload;

pub use debugger::{Debugger, debug, paint};
pub use early::place_variables;
pub use feedback::request_for;
pub use interface::Interface;
pub use preview::Previewer;
pub use profile::{Profiler, Thoroughness};
pub use stand_in::stand_in_for;
pub use subject::{Built, Subject, check_first_stage};
pub use test::run_test;
pub use workload::{Workload, active_test};
