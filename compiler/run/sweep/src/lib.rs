//! Compiles and runs one pipeline under every combination of some macros, specialisation constants,
//! wave sizes and chips, and gives a row of figures for each.
//!
//! | File | Job |
//! |---|---|
//! | `axes` | Reads axes, and makes the variant of each row |
//! | `figures` | Sums up the compiler's statistics over a pipeline's programs |
//! | `measurement` | Runs one variant with a profile |
//! | `results` | Keeps what a run left, and finds the largest difference from another's |
//! | `sweeper` | Goes through the rows |

mod axes;
mod figures;
mod measurement;
mod results;
mod sweeper;

pub use axes::{axis_name, parse_axis, variants};
pub use figures::pipeline_figures;
pub use measurement::Measurement;
pub use sweeper::Sweeper;
