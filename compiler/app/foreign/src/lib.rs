//! Reads what other compilers made: real Mesa's logs, and raw machine code.

pub mod lint;

use core_listing::Listing;
use core_pipeline::Target;
use core_source::Diagnostic;
use mesa_log::Log;

const MAX_LOG_LINES: usize = 500_000;
const MAX_CODE_BYTES: usize = 1 << 20;

/// Splits a debug log of real Mesa into shaders and steps. Text that is no such log has no shaders.
pub fn read_log(text: &str) -> Result<Log, Diagnostic> {
    if text.lines().nth(MAX_LOG_LINES).is_some() {
        let message = format!("the log has more than the limit of {MAX_LOG_LINES} lines");
        return Err(Diagnostic::error(message).with_help("cut out the shaders that matter"));
    }
    Ok(mesa_log::read(text, &explore::explain_mesa).unwrap_or_default())
}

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
