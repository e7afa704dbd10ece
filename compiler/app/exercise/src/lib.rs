//! Exercises: goals that a lesson states, and the checker that the page, the command line and the
//! tests share. docs/exercises.md has the notation.
//!
//! The lesson says what the original is and what may be changed. From an answer, the checker takes
//! only that, so nothing else in a student's link has a say.
//!
//! | File | Job |
//! |---|---|
//! | `notation` | Reads the exercises in a lesson's Markdown |
//! | `goal`, `pattern` | A limit on a figure or a count; which instructions count |
//! | `freedom` | What an answer may change |
//! | `compiled` | Compiles a variant, and measures what the goals ask about |
//! | `checker`, `question`, `verdict` | Judge a changed shader, or a picked instruction |
//! | `template` | Writes an exercise for a lecturer to fill in |
//! | `handed_in` | Finds the links in what a student sent |

mod checker;
mod compiled;
mod freedom;
mod goal;
mod handed_in;
mod notation;
mod pattern;
mod question;
mod template;
mod verdict;

pub use checker::Checker;
pub use handed_in::{MAX_LINKS, find_links};
pub use notation::{Block, Exercise, MAX_EXERCISES, MAX_LESSON_BYTES, Problem, read};
pub use template::template;
pub use verdict::{Condition, Grade, Verdict};
