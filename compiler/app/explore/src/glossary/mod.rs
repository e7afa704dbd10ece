//! Tooltips for the words that no table of this compiler's own explains.
//!
//! Each line of the two text files is some names, a colon, and what they mean.

use core_listing::{Listing, TokenKind};

const SPIRV: &str = include_str!("spirv.txt");
/// What only Mesa prints, or what this compiler knows under no name.
const MESA: &str = include_str!("mesa.txt");
/// LLVM's disassembler adds these to an opcode, to name its encoding.
const ENCODING_SUFFIXES: [&str; 4] = ["_e32", "_e64", "_dpp", "_sdwa"];

fn look_up(table: &'static str, word: &str) -> Option<&'static str> {
    let mut rows = table.lines().filter_map(|row| row.split_once(": "));
    let (_, about) = rows.find(|(names, _)| names.split(' ').any(|name| name == word))?;
    Some(about)
}

/// Gives each opcode of a SPIR-V listing its tooltip.
pub fn explain_spirv(listing: &mut Listing) {
    listing.explain_all(&[TokenKind::Opcode], &|word| look_up(SPIRV, word));
}

/// An opcode, intrinsic or block kind of any dump in a Mesa log. Most are named as ours are, so our
/// own tables are asked first.
pub fn explain_mesa(word: &str) -> Option<&'static str> {
    let mut opcode = word;
    for suffix in ENCODING_SUFFIXES {
        opcode = opcode.strip_suffix(suffix).unwrap_or(opcode);
    }
    explain_nir(word)
        .or_else(|| gcn_isa::Opcode::from_name(opcode).map(|opcode| opcode.info().about))
        .or_else(|| r600_isa::describe(word))
        .or_else(|| explain_block_kind(word))
        .or_else(|| look_up(MESA, opcode))
        .or_else(|| look_up(SPIRV, word))
}

/// NIR's text puts `@` before an intrinsic.
fn explain_nir(word: &str) -> Option<&'static str> {
    match word.strip_prefix('@') {
        Some(name) => nir::Intrinsic::from_name(name).map(|intrinsic| intrinsic.info().about),
        None => nir::AluOp::from_name(word).map(|op| op.info().about),
    }
}

fn explain_block_kind(word: &str) -> Option<&'static str> {
    let (_, _, about) = aco::BlockKind::DESCRIPTIONS.iter().find(|(_, name, _)| *name == word)?;
    Some(about)
}
