//! Reads a listing of ACO IR back into a program, so that the remaining passes can run on it.
//!
//! The text is the listing after any pass, which people have changed by hand, so nothing in it is
//! trusted. Whatever follows from the instructions, such as liveness, is worked out again. Whatever
//! a later pass takes for granted is checked first, and is an error at its line.
//!
//! A good order to read it in is `listing`, `statement`, `build`, and then `check`.

mod build;
mod check;
mod listing;
mod liveness;
mod modifiers;
mod operands;
mod statement;

use aco::Program;
use aco::reading::Milestone;
use core_scan::Text;
use core_session::PassInfo;
use core_source::{Diagnostic, FileId};

pub use core_scan::{MAX_ERRORS, MAX_TEXT_BYTES};

pub const MAX_BLOCKS: u32 = 1 << 15;
pub const MAX_LOOP_DEPTH: u32 = 256;
/// The highest number that a temporary may have.
pub const MAX_TEMP: u32 = 1 << 20;
/// The most operands, and the most results, of one instruction.
pub const MAX_OPERANDS: usize = 1024;

/// Reads and checks `text`, which takes the place of `original`, the result of the pass `after`.
///
/// The text gives the blocks. What a listing does not show is the original's: the launch, the
/// constant data, the reserved VGPRs and the figures. Each instruction gets a new id from the
/// original's trace, with its span in `file`.
pub fn read(
    text: &str,
    file: FileId,
    original: &Program,
    after: &PassInfo,
) -> Result<Program, Vec<Diagnostic>> {
    let text = Text::new(text, file, &[listing::EDGES_OPENING]).map_err(|error| vec![error])?;
    let blocks = listing::read(&text, original.chip)?;
    let milestone = Milestone::after(after);
    let (mut program, labels) = build::build(original, blocks, milestone)?;
    check::check(&mut program, original, &labels, milestone)?;
    Ok(program)
}
