//! Reads what other compilers made: real Mesa's logs, and raw machine code.

use base::log::Log;
use base::{Diagnostic, Listing, Target};

/// Splits a debug log of real Mesa into shaders and steps; `None` if the text is no such log.
pub fn read_log(text: &str) -> Option<Log> {
    mesa_log::read(text, &explain)
}

fn explain(word: &str) -> Option<&'static str> {
    let block_kind = || aco::BlockKind::DESCRIPTIONS.iter().find(|row| row.1 == word).map(|row| row.2);
    (nir::AluOp::from_name(word).map(|op| op.info().about))
        .or_else(|| nir::Intrinsic::from_name(word.strip_prefix('@')?).map(|intrinsic| intrinsic.info().about))
        .or_else(|| gcn_isa::Opcode::from_name(word).map(|opcode| opcode.info().about))
        .or_else(|| r600_isa::describe(word))
        .or_else(block_kind)
}

/// Lists machine code. On GCN and RDNA a word that is no instruction is listed as data.
pub fn disassemble(code: &[u8], target: Target, wave_size: u8) -> Result<Listing, Diagnostic> {
    if code.is_empty() || !code.len().is_multiple_of(4) {
        return Err(Diagnostic::error(format!(
            "machine code is made of 4-byte words, and this has {} bytes",
            code.len()
        )));
    }
    match (gcn_isa::GfxLevel::of(target), r600_isa::Chip::of(target)) {
        (Some(level), _) => Ok(gcn_isa::disassemble(code, code.len(), level, wave_size.into()).listing(&[])),
        (_, Some(chip)) => r600_isa::Program::from_bytes(chip, code)
            .map(|program| r600_isa::disassemble(&program))
            .map_err(|error| Diagnostic::error(format!("this is no program for {target}: {error}"))),
        _ => Err(Diagnostic::error(format!("there is no disassembler for {target}"))),
    }
}
