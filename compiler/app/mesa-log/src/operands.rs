//! Reads from a line's text what our own printers state, and a diff needs: which registers its
//! tokens name, and which of its text is mere numbering.

use core_listing::{Access, Line, RegisterAccess, RegisterFile, Registers, Token, TokenKind};

use crate::tokens::{block_label, numbered, words};

/// No instruction names more neighbouring registers than this.
const WIDEST_RANGE: u32 = 64;
const CHANNELS: &str = "xyzw";

/// For a line of the R600 driver's IR, whose destinations come before a colon and whose sources
/// come after it.
pub fn find_sfn_registers(line: &mut Line) {
    let colon = line.text.find(" : ").unwrap_or(0) as u32;
    let tokens = line.tokens.iter().filter(|token| token.kind == TokenKind::Register);
    let accesses = tokens.filter_map(|&token| {
        let access = if token.start < colon { Access::Write } else { Access::Read };
        register_access(line, token, access)
    });
    line.registers = accesses.collect();
}

/// Reads `R1.x`, `S5.xy__` or `PV.y`. `None` for anything else, such as a constant in the kcache.
fn register_access(line: &Line, token: Token, access: Access) -> Option<RegisterAccess> {
    let text = line.text_of(token);
    let (name, swizzle) = text.split_once('.').unwrap_or((text, ""));
    let registers = match name {
        "PS" => Registers::forwarded(Registers::TRANS_SLOT),
        "PV" => Registers::forwarded(CHANNELS.find(swizzle.chars().next()?)? as u8),
        _ => numbered_registers(name, channels(swizzle, access))?,
    };
    // A single channel is as much the allocator's choice as the number is.
    let end = if swizzle.len() > 1 { token.start + name.len() as u32 } else { token.end };
    Some(RegisterAccess { name: token.start..end, registers, access })
}

/// Reads `R4` or `R[4:7]`.
fn numbered_registers(name: &str, channels: Option<u8>) -> Option<Registers> {
    let (file, numbers) = match name.split_at_checked(1)? {
        ("R", numbers) => (RegisterFile::Gpr, numbers),
        ("S", numbers) => (RegisterFile::Ssa, numbers),
        _ => return None,
    };
    let mut ends = numbers.trim_matches(['[', ']']).split([':', '-']).map(str::parse::<u32>);
    let first = ends.next()?.ok()?;
    let last = ends.next().unwrap_or(Ok(first)).ok()?;
    let further = last.checked_sub(first).filter(|&further| further < WIDEST_RANGE)?;
    Some(Registers { file, first, count: further + 1, channels })
}

fn channels(swizzle: &str, access: Access) -> Option<u8> {
    if swizzle.is_empty() {
        return None;
    }
    let mut mask = 0;
    for (position, letter) in swizzle.chars().take(CHANNELS.len()).enumerate() {
        if access == Access::Write && swizzle.len() > 1 {
            // A destination has a letter for each channel in turn, and `_` for one that it leaves.
            mask |= u8::from(letter != '_') << position;
        } else if let Some(channel) = CHANNELS.find(letter) {
            mask |= 1 << channel;
        }
    }
    Some(mask)
}

/// Marks an ALU instruction's group and slot, the register that follows a value, as in `%7:v[3]`,
/// and the blocks and values that a comment names, as in `// preds: b1 b2`.
pub fn find_numbering(line: &mut Line) {
    if line.vliw.is_some()
        && let Some(colon) = line.text.find(':')
    {
        line.numbering.push(0..colon as u32);
    }
    for token in &line.tokens {
        let rest = &line.text[token.end as usize..];
        let is_value = matches!(token.kind, TokenKind::Def(_) | TokenKind::Use(_));
        if is_value && rest.starts_with([':', '@']) {
            let length = rest.find([' ', ',', '|']).unwrap_or(rest.len());
            line.numbering.push(token.end + 1..token.end + length as u32);
        }
        if token.kind != TokenKind::Comment {
            continue;
        }
        for (offset, word) in words(&line.text[token.start as usize..token.end as usize]) {
            if numbered(word, "b").or(numbered(word, "%")).or(block_label(word)).is_some() {
                // The first letter stays, so that two blocks still differ from one.
                let start = token.start + offset as u32;
                line.numbering.push(start + 1..start + word.len() as u32);
            }
        }
    }
}

/// Marks the addresses in a line of R600 bytecode, such as `@24`.
pub fn find_addresses(line: &mut Line) {
    for (at, _) in line.text.match_indices('@') {
        let start = at + 1;
        let digits = line.text[start..].bytes().take_while(u8::is_ascii_digit).count();
        line.numbering.push(start as u32..(start + digits) as u32);
    }
}
