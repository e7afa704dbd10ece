//! Splits the debug logs of real Mesa (`RADV_DEBUG`, `AMD_DEBUG`, `R600_DEBUG`, `R600_NIR_DEBUG`)
//! into shaders and steps.
//!
//! `sections` finds where each dump starts, `group` gives the dumps to their shaders, `listing`,
//! `tokens` and `operands` make a listing of each, and `code` picks out the machine instructions.
//! Every line of a log lands in some step, and a line that means nothing to us stays plain text
//! there. `dump` tells those lines from the dump's own, and `figures` reads a shader's statistics.

mod code;
mod dump;
mod figures;
mod group;
mod listing;
mod log;
mod operands;
mod outline;
mod sections;
mod tokens;

use core_listing::Listing;

use code::Code;
pub use dump::DumpLine;
pub use log::{Destination, Log, LogInstruction, LogShader, LogStep};
pub use outline::{ShaderOutline, StepOutline, outline};
pub use sections::Dialect;

/// Gives the tooltip for an opcode or a block kind.
pub type Glossary<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// `None` if nothing in the text looks like Mesa's output.
pub fn read(text: &str, glossary: Glossary) -> Option<Log> {
    let shaders: Vec<LogShader> =
        outline(text).iter().map(|shader| shader.read(text, glossary)).collect();
    (!shaders.is_empty()).then_some(Log { shaders })
}

/// Lists lines from the middle of a dump. GCN and RDNA code gets addresses from `address` on.
pub fn list_lines(
    lines: &[&str],
    dialect: Dialect,
    address: Option<u32>,
    glossary: Glossary,
) -> Listing {
    let mut listing = listing::list(lines.iter().copied(), dialect, glossary);
    if let (Dialect::Gcn, Some(address)) = (dialect, address) {
        Code::starting_at(address).add(0, &mut listing.lines);
    }
    listing
}
