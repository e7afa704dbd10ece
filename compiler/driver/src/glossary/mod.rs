//! Tooltips for the words that no table of this compiler's own explains.
//!
//! Each line of the two text files is some names, a colon, and what they mean.

use core_listing::{Listing, TokenKind};

const SPIRV: &str = include_str!("spirv.txt");
/// What only Mesa prints, or what this compiler knows under no name.
const MESA: &str = include_str!("mesa.txt");
/// LLVM's disassembler adds these to name the encoding.
const ENCODINGS: [&str; 4] = ["_e32", "_e64", "_dpp", "_sdwa"];

fn look_up(table: &'static str, word: &str) -> Option<&'static str> {
    let mut rows = table.lines().filter_map(|row| row.split_once(": "));
    rows.find(|(names, _)| names.split(' ').any(|name| name == word)).map(|(_, about)| about)
}

pub(crate) fn explain_spirv(mut listing: Listing) -> Listing {
    listing.explain_all(&[TokenKind::Opcode], &|word| look_up(SPIRV, word));
    listing
}

/// An opcode, intrinsic or block kind of any dump in a Mesa log.
pub(crate) fn explain_mesa(word: &str) -> Option<&'static str> {
    let bare =
        ENCODINGS.iter().fold(word, |word, suffix| word.strip_suffix(suffix).unwrap_or(word));
    let block_kind =
        || aco::BlockKind::DESCRIPTIONS.iter().find(|row| row.1 == word).map(|row| row.2);
    (nir::AluOp::from_name(word).map(|op| op.info().about))
        .or_else(|| {
            nir::Intrinsic::from_name(word.strip_prefix('@')?)
                .map(|intrinsic| intrinsic.info().about)
        })
        .or_else(|| gcn_isa::Opcode::from_name(bare).map(|opcode| opcode.info().about))
        .or_else(|| r600_isa::describe(word))
        .or_else(block_kind)
        .or_else(|| look_up(MESA, bare))
        .or_else(|| look_up(SPIRV, word))
}
