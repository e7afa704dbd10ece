//! `shaderscope disasm`, which lists machine code that any compiler made.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use shaderscope::{Diagnostic, Target};

use crate::failure::Outcome;
use crate::files::{read_bytes, read_text};
use crate::listings::print_with_words;
use crate::values;

#[derive(Args)]
pub struct Disasm {
    /// Raw machine code
    file: PathBuf,
    #[arg(long, value_parser = values::targets(), default_value = "gfx1030")]
    target: Target,
    #[arg(long, value_name = "LANES", default_value = "64", value_parser = values::wave_sizes())]
    wave: u8,
    /// The file is text: 32-bit words in hexadecimal with spaces between, or bytes run together as
    /// in the JSON
    #[arg(long)]
    hex: bool,
}

fn from_hex(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let fields: Vec<&str> =
        text.split([' ', ',', '\t', '\r', '\n']).filter(|field| !field.is_empty()).collect();
    let mut code = Vec::new();
    for field in &fields {
        let wrong = |_| Diagnostic::error(format!("`{field:.20}` is not hexadecimal bytes"));
        let mut bytes = hex::decode(field.trim_start_matches("0x")).map_err(wrong)?;
        // A word is written with its highest byte first, and stored with it last.
        let is_word = bytes.len() == 4 && (fields.len() > 1 || field.starts_with("0x"));
        if is_word {
            bytes.reverse();
        }
        code.extend(bytes);
    }
    Ok(code)
}

impl Disasm {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let code =
            if self.hex { from_hex(&read_text(&self.file)?)? } else { read_bytes(&self.file)? };
        let listing = shaderscope::disassemble(&code, self.target, self.wave)?;
        Ok(print_with_words(&listing, self.target, out)?)
    }
}
