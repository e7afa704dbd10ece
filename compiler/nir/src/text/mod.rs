//! NIR as text, in the look of Mesa's dumps. The text holds the whole shader, so it can be read back.

mod blocks;
mod fields;
mod names;
mod print;
mod print_instr;

pub use print::print;
