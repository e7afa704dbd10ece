//! Reads what other compilers made: real Mesa's logs, and raw machine code.

use core_listing::Listing;
use core_pipeline::Target;
use core_source::Diagnostic;
use mesa_log::Log;

use crate::glossary::explain_mesa;

const MAX_LOG_LINES: usize = 500_000;
const MAX_CODE_BYTES: usize = 1 << 20;

/// Splits a debug log of real Mesa into shaders and steps. Text that is no such log has no shaders.
pub fn read_log(text: &str) -> Result<Log, Diagnostic> {
    if text.lines().nth(MAX_LOG_LINES).is_some() {
        let error =
            Diagnostic::error(format!("the log has more than the limit of {MAX_LOG_LINES} lines"));
        return Err(error.with_help("cut out the shaders that matter"));
    }
    Ok(mesa_log::read(text, &explain_mesa).unwrap_or_default())
}

/// Lists machine code. On GCN and RDNA a word that is no instruction is listed as data.
pub fn disassemble(code: &[u8], target: Target, wave_size: u8) -> Result<Listing, Diagnostic> {
    check_code_size(code)?;
    match (gcn_isa::GfxLevel::of(target), r600_isa::Chip::of(target)) {
        (Some(level), _) => {
            Ok(gcn_isa::disassemble(code, code.len(), level, wave_size.into()).listing(&[]))
        }
        (_, Some(chip)) => r600_isa::Program::from_bytes(chip, code)
            .map(|program| r600_isa::disassemble(&program))
            .map_err(|error| {
                Diagnostic::error(format!("this is no program for {target}: {error}"))
            }),
        _ => Err(Diagnostic::error(format!("there is no disassembler for {target}"))),
    }
}

pub fn check_code_size(code: &[u8]) -> Result<(), Diagnostic> {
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
