//! What the diff has to read from a listing's printed text, because its tokens do not carry it.
//!
//! Only this file knows how the printers spell registers, annotations and addresses.

use core_listing::{Line, Token, TokenKind};

/// No instruction names more neighbouring registers than this.
const WIDEST_RANGE: u32 = 64;
/// R600's ALU slots. The first four are also the channels of a register.
pub const SLOTS: [char; 5] = ['x', 'y', 'z', 'w', 't'];
/// The channel of a GCN register, which has only one.
pub const NO_CHANNEL: char = ' ';

/// 32 bits of a register file, by the letters that a listing uses for them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegisterWord {
    pub file: char,
    pub number: u32,
    pub channel: char,
}

impl RegisterWord {
    /// R600's `PV` and `PS`, which hold what each slot of the group before made.
    pub fn forwarded(slot: char) -> Self {
        Self { file: 'P', number: 0, channel: slot }
    }
}

pub struct Register {
    pub words: Vec<RegisterWord>,
    /// What is left of its text without the numbering: its file, its size and any swizzle.
    pub shape: String,
}

/// Reads `v4`, `s[4:7]`, `R1.x` or `R0.xy__`. `None` for a special register such as `vcc`.
pub fn register(text: &str, is_written: bool) -> Option<Register> {
    let (name, swizzle) = text.split_once('.').unwrap_or((text, " "));
    if let "PV" | "PS" = name {
        let slot = if name == "PS" { 't' } else { swizzle.chars().next()? };
        return Some(Register { words: vec![RegisterWord::forwarded(slot)], shape: "R".into() });
    }

    let file = name.chars().next().filter(|&file| "vsRTS".contains(file))?;
    let mut ends = name[1..].trim_matches(['[', ']']).split([':', '-']).map(str::parse::<u32>);
    let first = ends.next()?.ok()?;
    let last = ends.next().unwrap_or(Ok(first)).ok()?;
    let further = last.checked_sub(first).filter(|&further| further < WIDEST_RANGE)?;

    let mut words = Vec::new();
    for number in first..=last {
        for channel in channels(swizzle, is_written) {
            words.push(RegisterWord { file, number, channel });
        }
    }

    // The choice of a clause temporary, or of a single channel, is the register allocator's.
    let file = if file == 'T' { 'R' } else { file };
    let swizzle = if swizzle.len() == 1 { "" } else { swizzle };
    Some(Register { words, shape: format!("{file}{}{swizzle}", "+".repeat(further as usize)) })
}

fn channels(swizzle: &str, is_written: bool) -> Vec<char> {
    if swizzle.len() == 1 {
        swizzle.chars().collect()
    } else if is_written {
        // A destination has a letter for each channel in turn, and `_` for one that it leaves.
        let written = SLOTS.into_iter().zip(swizzle.chars()).filter(|&(_, letter)| letter != '_');
        written.map(|(channel, _)| channel).collect()
    } else {
        swizzle.chars().filter(|letter| SLOTS.contains(letter)).collect()
    }
}

/// Where the instruction starts. An ALU group's number and the slot come before the first colon.
pub fn start_of_instruction(line: &Line) -> usize {
    if line.vliw.is_some() { line.text.find(':').unwrap_or(0) } else { 0 }
}

/// `v_mac_f32` and its kin add to their destination, which the assembly does not name again.
pub fn reads_its_destination(line: &Line) -> bool {
    line.opcode().is_some_and(|opcode| opcode.contains("mac_"))
}

/// The `:v[3]` or `@R1.x` that gives a value its register, or nothing.
pub fn annotation_after(line: &Line, token: Token) -> &str {
    let rest = &line.text[token.end as usize..];
    let is_value = matches!(token.kind, TokenKind::Def(_) | TokenKind::Use(_));
    let is_annotated =
        rest.starts_with([':', '@']) || (line.vliw.is_some() && rest.starts_with('.'));
    if !is_value || !is_annotated {
        return "";
    }
    &rest[..rest.find([' ', ',', '|']).unwrap_or(rest.len())]
}

/// The text of a token other than a register, without the number of its value or its block.
pub fn token_shape(line: &Line, token: Token) -> String {
    let text = line.text_of(token);
    match token.kind {
        TokenKind::Def(_) | TokenKind::Use(_) if line.vliw.is_some() => "%".to_owned(),
        TokenKind::Def(value) | TokenKind::Use(value) => text.replacen(&value.to_string(), "", 1),
        TokenKind::Block(_) | TokenKind::Comment => without_digits(text),
        _ => text.to_owned(),
    }
}

/// The same for text between tokens. In machine code, what follows an `@` is an address.
pub fn plain_shape(line: &Line, text: &str) -> String {
    match text.split_once('@') {
        Some((before, address)) if line.address.is_some() => {
            format!("{before}@{}", without_digits(address))
        }
        _ => text.to_owned(),
    }
}

fn without_digits(text: &str) -> String {
    text.replace(|character: char| character.is_ascii_digit(), "")
}
