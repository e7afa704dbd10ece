//! Gives the words of one line their kinds. The text itself is never changed.

use base::listing::Token;
use base::{Line, TokenKind};

use crate::sections::Dialect;

const KEYWORDS: [&str; 14] = [
    "if", "else", "loop", "break", "continue", "block", "impl", "con", "div", "decl_var", "BLOCK", "START", "END",
    "ALU",
];

/// The number after a prefix, as in `BB3` or `b12`.
pub fn numbered(word: &str, prefix: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok()
}

/// The block that a word names, in ACO's or LLVM's spelling.
pub fn block_label(word: &str) -> Option<u32> {
    ["BB", "BB0_", "LBB0_"].iter().find_map(|prefix| numbered(word, prefix))
}

/// Runs of the characters that make up names, numbers and values, each with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_separator = |c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '%' | '@'));
    text.split(is_separator)
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn is_register(word: &str, dialect: Dialect) -> bool {
    let prefixes: &[&str] =
        if matches!(dialect, Dialect::Sfn | Dialect::Bytecode) { &["R", "S", "KC"] } else { &["v", "s"] };
    prefixes.iter().any(|prefix| word == *prefix || numbered(word, prefix).is_some())
        || ["vcc", "vcc_lo", "exec", "exec_lo", "scc", "m0", "PV", "PS"].contains(&word)
}

fn is_opcode(word: &str, dialect: Dialect, follows_equals: bool) -> bool {
    match dialect {
        Dialect::Spirv => word.starts_with("Op"),
        Dialect::Nir => word.starts_with('@') || follows_equals,
        Dialect::Aco | Dialect::Gcn => {
            let families =
                ["v_", "s_", "p_", "ds_", "lds_", "image_", "buffer_", "tbuffer_", "global_", "flat_", "scratch_"];
            word == "exp" || families.iter().any(|family| word.starts_with(family))
        }
        Dialect::Sfn | Dialect::Bytecode => word.len() > 1 && word.starts_with(|c: char| c.is_ascii_uppercase()),
        Dialect::Statistics => false,
    }
}

/// Adds tokens for the words of the code, and one for the comment after it.
pub fn tokenize(line: &mut Line, dialect: Dialect) {
    let marker = if dialect == Dialect::Nir { "//" } else { ";" };
    let end = line.text.find(marker).unwrap_or(line.text.len());
    let (code, mut has_opcode) = (&line.text[..end], false);
    let equals = code.find(" = ");
    for (offset, word) in words(code) {
        let (is_before, is_after) = equals.map_or((false, false), |equals| (offset < equals, offset > equals));
        let block = if dialect == Dialect::Nir { numbered(word, "b") } else { block_label(word) };
        let kind = match (numbered(word, "%"), block) {
            (Some(value), _) if is_before => TokenKind::Def(value),
            (Some(value), _) => TokenKind::Use(value),
            (_, Some(block)) => TokenKind::Block(block),
            _ if word.starts_with('%') => TokenKind::Name,
            _ if KEYWORDS.contains(&word) && (dialect, word) != (Dialect::Bytecode, "ALU") => TokenKind::Keyword,
            _ if dialect == Dialect::Bytecode && numbered(word, "T").is_some() => TokenKind::ClauseLocal,
            _ if dialect == Dialect::Aco && is_before && code[offset + word.len()..].starts_with(": ") => {
                TokenKind::Type
            }
            _ if is_register(word, dialect) => TokenKind::Register,
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => TokenKind::Constant,
            _ if !has_opcode && is_opcode(word, dialect, is_after) => TokenKind::Opcode,
            _ => continue,
        };
        has_opcode |= kind == TokenKind::Opcode;
        line.tokens.push(Token { kind, start: offset as u32, end: (offset + word.len()) as u32 });
    }
    if end < line.text.len() {
        line.tokens.push(Token { kind: TokenKind::Comment, start: end as u32, end: line.text.len() as u32 });
    }
}
