//! Tells whether two pipelines compute the same, by running both on the same generated data.
//!
//! This is testing and not proof, so the care goes into data that reaches the code, and into saying
//! "cannot tell" where it did not. The work is done in *rounds*, each with data of its own.
//!
//! | File | Job |
//! |---|---|
//! | `tabs` | Takes a Shadertoy project apart into pipelines |
//! | `comparer`, `pace` | Play rounds until there is a verdict |
//! | `side`, `stand_in`, `ports` | Compile one pipeline, with the stages that it lacks |
//! | `matching`, `layout` | Pair the resources of the two, and find the numbers in a buffer |
//! | `generate` | Makes a round's data |
//! | `execution`, `results` | Run one side, and list what it computed |
//! | `round`, `contrast` | Compare two such lists, and allow for rounding |
//! | `modes`, `commands` | Compare what the shaders declare, and what a test's commands draw |
//! | `copies` | Runs an edited copy, which only the machine code holds |
//! | `races` | Looks for a race that only one side has |
//! | `tally`, `reach` | Keep account of the results and the code that were not compared |
//! | `describe` | Puts a difference into words |
//! | `code` | Compares one source with machine code that another compiler made of it |

mod code;
mod commands;
mod comparer;
mod contrast;
mod copies;
mod describe;
mod execution;
mod generate;
mod layout;
mod matching;
mod modes;
mod pace;
mod ports;
mod races;
mod reach;
mod results;
mod round;
mod side;
mod stand_in;
mod tabs;
mod tally;

pub use code::{CodeComparer, CodeOutcome, ColourLoss, Loss, Readings};
pub use comparer::Refusal;
pub use tabs::Comparer;
