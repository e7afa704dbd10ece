//! Reads from a line's text what our own printers state, and a diff needs: which registers its
//! tokens name, and which of its text is mere numbering.

use core_listing::{Access, Line, RegisterAccess, RegisterFile, Registers, Token, TokenKind};

use crate::sections::Dialect;
use crate::tokens::{block_label, numbered, words};

/// No instruction names more neighbouring registers than this.
const WIDEST_RANGE: u32 = 64;
const CHANNELS: &str = "xyzw";

/// GCN and RDNA mnemonics with one of these in them only read their first operand.
const WITHOUT_DESTINATION: [&str; 9] = [
    "s_cbranch",
    "_store",
    "ds_write",
    "s_cmp",
    "s_bitcmp",
    "v_cmpx",
    "s_setpc",
    "s_setreg",
    "s_waitcnt",
];
/// Those with one of these may read it before they write it.
const ACCUMULATING: [&str; 10] = [
    "mac_",
    "c_f32_",
    "c_i32_",
    "_atomic",
    "_interp_p2",
    "writelane",
    "swap",
    "s_addk",
    "s_mulk",
    "s_cmov",
];
/// Those with one of these also write their second operand, which is a carry.
const CARRYING: [&str; 4] = ["_co_", "_div_scale", "_u64_u32", "_i64_i32"];

pub fn find_registers(line: &mut Line, dialect: Dialect) {
    let tokens = line.tokens.iter();
    let tokens =
        tokens.filter(|token| matches!(token.kind, TokenKind::Register | TokenKind::ClauseLocal));
    // No instruction has more, and each of them takes a look at the whole line.
    let accesses = tokens.take(WIDEST_RANGE as usize).filter_map(|&token| {
        let before = &line.text[..token.start as usize];
        let after = &line.text[token.end as usize..];
        let writes_if = |is_written| if is_written { Access::Write } else { Access::Read };
        let access = match dialect {
            Dialect::Aco => writes_if(after.contains(" = ")),
            Dialect::Sfn => writes_if(after.contains(" : ")),
            Dialect::Gcn => gcn_access(before),
            // Only the instructions inside a clause, which are indented, have a destination.
            Dialect::Bytecode => writes_if(before.starts_with(' ') && !before.contains(',')),
            Dialect::Spirv | Dialect::Nir | Dialect::Statistics => return None,
        };
        register_access(line, token, access)
    });
    line.registers = accesses.collect();
}

/// What an instruction does with the register that follows this text. The log does not name the
/// chip, so this goes by the mnemonic and not by the machine words.
fn gcn_access(before: &str) -> Access {
    // Each half of a dual instruction has a destination.
    let half = before.rsplit("::").next().unwrap_or(before);
    let mnemonic = half.split_whitespace().next().unwrap_or_default();
    let has_any = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    let is_export = matches!(mnemonic, "exp" | "export");
    // An atomic of the LDS has a destination only if it returns something.
    let is_lds_update = mnemonic.starts_with("ds_")
        && !has_any(&["_rtn", "_read", "_load", "_swizzle", "permute", "_append", "_consume"]);
    match half.matches(',').count() {
        0 if is_export || is_lds_update || has_any(&WITHOUT_DESTINATION) => Access::Read,
        0 if has_any(&ACCUMULATING) => Access::ReadWrite,
        0 => Access::Write,
        1 if mnemonic.starts_with("v_") && has_any(&CARRYING) => Access::Write,
        _ => Access::Read,
    }
}

/// Reads `v3`, `R1.x`, `S5.xy__` or `PV.y`. `None` for anything else, such as `vcc` or a constant
/// in the kcache.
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

/// Reads `R4`, `v[4:7]` or `s[4-7]`.
fn numbered_registers(name: &str, channels: Option<u8>) -> Option<Registers> {
    let (file, numbers) = match name.split_at_checked(1)? {
        ("R", numbers) => (RegisterFile::Gpr, numbers),
        ("S", numbers) => (RegisterFile::Ssa, numbers),
        ("T", numbers) => (RegisterFile::ClauseTemporary, numbers),
        ("s", numbers) => (RegisterFile::Sgpr, numbers),
        ("v", numbers) => (RegisterFile::Vgpr, numbers),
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
