//! NIR as text, in the look of Mesa's dumps. The text holds the whole shader, so it can be read
//! back.

mod blocks;
mod fields;
mod names;
mod parse;
mod print;
mod print_instr;
mod values;

pub use parse::{PARSE, parse};
pub use print::print;
