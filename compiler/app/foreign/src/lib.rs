//! Reads what other compilers made: real Mesa's logs, and raw machine code.

pub mod lint;
mod log;

use core_listing::Listing;
use core_pipeline::Target;
use core_source::Diagnostic;

pub use log::{MAX_LOG_BYTES, log_text, outline_log, read_log, read_log_code};

const MAX_CODE_BYTES: usize = 1 << 20;

/// Lists machine code. On GCN and RDNA a word that is no instruction is listed as data.
pub fn disassemble(code: &[u8], target: Target, wave_size: u8) -> Result<Listing, Diagnostic> {
    check_code_size(code)?;
    if let Some(chip) = gcn_isa::Chip::of(target) {
        return Ok(gcn_isa::disassemble(code, code.len(), chip, wave_size.into()).listing(&[]));
    }
    let Some(chip) = r600_isa::Chip::of(target) else {
        return Err(Diagnostic::error(format!("there is no disassembler for {target}")));
    };
    match r600_isa::Program::from_bytes(chip, code) {
        Ok(program) => Ok(r600_isa::disassemble(&program)),
        Err(error) => Err(Diagnostic::error(format!("this is no program for {target}: {error}"))),
    }
}

fn check_code_size(code: &[u8]) -> Result<(), Diagnostic> {
    if code.is_empty() || !code.len().is_multiple_of(4) {
        return Err(Diagnostic::error(format!(
            "machine code is made of 4-byte words, and this has {} bytes",
            code.len()
        )));
    }
    if code.len() > MAX_CODE_BYTES {
        return Err(Diagnostic::error("the machine code is larger than the limit of 1 MiB"));
    }
    Ok(())
}
