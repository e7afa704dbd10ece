//! Gives the words of one line their kinds. The text itself is never changed.

use core_listing::{Line, Token, TokenKind};

use crate::sections::Dialect;

const KEYWORDS: [&str; 15] = [
    "if", "else", "loop", "break", "continue", "block", "impl", "con", "div", "decl_var", "BLOCK",
    "START", "END", "ALU", "MP",
];

/// Lines that start with one of these describe the shader or its structure, and hold no opcode.
const SFN_HEADINGS: [&str; 16] = [
    "Shader",
    "SHADER",
    "CHIPCLASS",
    "PROP",
    "INPUT",
    "OUTPUT",
    "SYSVALUES",
    "ARRAYS",
    "ALU_GROUP_BEGIN",
    "ALU_GROUP_END",
    "VS",
    "TCS",
    "TES",
    "GS",
    "FS",
    "CS",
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
    let words = text.split(is_separator).filter(|word| !word.is_empty());
    words.map(|word| (offset_in(text, word), word))
}

/// Where `part`, which must be a slice of `text`, starts in it.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The value of eight hexadecimal digits.
pub fn machine_word(text: &str) -> Option<u32> {
    u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8)
}

/// Such as `v3`, `s[4:7]` or `exec`. `rest` is the text after the word.
fn is_register(word: &str, rest: &str, dialect: Dialect) -> bool {
    const SPECIAL: [&str; 8] = ["vcc", "vcc_lo", "exec", "exec_lo", "scc", "m0", "PV", "PS"];
    let files: &[&str] = match dialect {
        Dialect::Sfn | Dialect::Bytecode => &["R", "S", "KC"],
        _ => &["v", "s", "ttmp"],
    };
    let is_range = files.contains(&word) && rest.starts_with('[');
    let is_single = files.iter().any(|file| numbered(word, file).is_some());
    is_range || is_single || SPECIAL.contains(&word)
}

/// How much of the text after a word still belongs to it: `[4:7]` or `.xy` for a register, `.5` for
/// a number.
fn tail(kind: TokenKind, rest: &str) -> usize {
    let run = |start: usize, allowed: &str| {
        start + rest[start..].bytes().take_while(|byte| allowed.as_bytes().contains(byte)).count()
    };
    match (kind, rest.bytes().next()) {
        (TokenKind::Register, Some(b'[')) => {
            let end = run(1, "0123456789:-");
            if rest[end..].starts_with(']') { end + 1 } else { 0 }
        }
        (TokenKind::Register | TokenKind::ClauseLocal, Some(b'.')) => run(1, "xyzw01_"),
        (TokenKind::Constant, Some(b'.')) => run(1, "0123456789"),
        _ => 0,
    }
}

fn is_opcode(word: &str, rest: &str, dialect: Dialect, follows_equals: bool) -> bool {
    match dialect {
        Dialect::Spirv => {
            word.strip_prefix("Op").is_some_and(|name| name.starts_with(char::is_uppercase))
        }
        Dialect::Nir => word.starts_with('@') || (follows_equals && !rest.starts_with(')')),
        Dialect::Aco | Dialect::Gcn => {
            let families = [
                "v_", "s_", "p_", "ds_", "lds_", "image_", "buffer_", "tbuffer_", "global_",
                "flat_", "scratch_",
            ];
            (matches!(word, "exp" | "export")
                || families.iter().any(|family| word.starts_with(family)))
                && !rest.starts_with('"')
        }
        Dialect::Sfn | Dialect::Bytecode => {
            let stem = word.trim_end_matches("_sat");
            stem.len() > 1
                && !stem.contains(char::is_lowercase)
                && stem.starts_with(char::is_uppercase)
                && !rest.starts_with(':')
        }
        Dialect::Statistics => false,
    }
}

/// Adds tokens for the words of the code, and one for the comment after it.
pub fn tokenize(line: &mut Line, dialect: Dialect) {
    let marker = if dialect == Dialect::Nir { "//" } else { ";" };
    let end = line.text.find(marker).unwrap_or(line.text.len());
    let code = &line.text[..end];
    // A line has one opcode at most. This is also set for a line that turns out to have none.
    let mut has_opcode = false;
    let mut defines_value = false;
    let equals = code.find(" = ");
    for (offset, word) in words(code) {
        // The last token's tail may have taken this word, as `v[4:7]` takes its numbers.
        if line.tokens.last().is_some_and(|last| offset < last.end as usize) {
            continue;
        }
        let rest = &code[offset + word.len()..];
        let is_before = equals.is_some_and(|equals| offset < equals);
        let is_after = equals.is_some_and(|equals| offset > equals);
        let block = if dialect == Dialect::Nir { numbered(word, "b") } else { block_label(word) };
        let kind = match (numbered(word, "%"), block) {
            (Some(value), _) if is_before => TokenKind::Def(value),
            (Some(value), _) => TokenKind::Use(value),
            (_, Some(block)) => TokenKind::Block(block),
            _ if word.starts_with('%') => TokenKind::Name,
            _ if dialect == Dialect::Sfn && SFN_HEADINGS.contains(&word) => {
                has_opcode = true;
                TokenKind::Keyword
            }
            // In bytecode, `ALU` is the opcode of a control-flow instruction.
            _ if KEYWORDS.contains(&word) && (dialect, word) != (Dialect::Bytecode, "ALU") => {
                TokenKind::Keyword
            }
            _ if dialect == Dialect::Bytecode && numbered(word, "T").is_some() => {
                TokenKind::ClauseLocal
            }
            _ if dialect == Dialect::Aco && is_before && rest.starts_with(": ") => TokenKind::Type,
            _ if is_register(word, rest, dialect) => TokenKind::Register,
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => TokenKind::Constant,
            _ if !has_opcode && is_opcode(word, rest, dialect, is_after && defines_value) => {
                TokenKind::Opcode
            }
            _ => {
                // A word in lower case makes the line one of the R600 driver's messages.
                has_opcode |=
                    dialect == Dialect::Sfn && word.len() > 1 && word.contains(char::is_lowercase);
                continue;
            }
        };
        has_opcode |= kind == TokenKind::Opcode;
        defines_value |= matches!(kind, TokenKind::Def(_));
        line.tokens.push(Token {
            kind,
            start: offset as u32,
            end: (offset + word.len() + tail(kind, rest)) as u32,
        });
    }
    if end < line.text.len() {
        line.tokens.push(Token {
            kind: TokenKind::Comment,
            start: end as u32,
            end: line.text.len() as u32,
        });
    }
}
