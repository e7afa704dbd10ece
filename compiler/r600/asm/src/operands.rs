//! What all three kinds of instruction are written with: registers, swizzles and modifiers.

use std::fmt::Display;
use std::ops::RangeInclusive;

use core_scan::{Result, Scanner};
use r600_isa::{Chan, Chip, IndexMode, Listed, Select, Swizzle};

pub const LAST_GPR: u8 = Chip::GPR_ADDRESSES - 1;

/// `R3`, the clause temporary `T0`, or `R[3+AR]`.
#[derive(Clone, Copy)]
pub struct Gpr {
    pub number: u8,
    pub is_relative: bool,
}

pub fn is_at_gpr(line: &Scanner) -> bool {
    let mut ahead = *line;
    ahead.eat("r[") || ahead.eat_before_digit("r") || ahead.eat_before_digit("t")
}

/// Also takes the dot before its channels.
pub fn gpr(line: &mut Scanner) -> Result<Gpr> {
    let is_relative = line.eat("r[");
    let number = if is_relative || line.eat_before_digit("r") {
        line.integer("the number of a GPR", 0..=LAST_GPR)?
    } else if line.eat_before_digit("t") {
        let last = LAST_GPR - Chip::FIRST_CLAUSE_TEMP;
        Chip::FIRST_CLAUSE_TEMP + line.integer("the number of a clause temporary", 0..=last)?
    } else {
        return Err(line.expected("a register such as `R0`"));
    };
    if is_relative {
        for part in ["+", "ar", "]"] {
            line.expect(part)?;
        }
    }
    line.expect(".")?;
    Ok(Gpr { number, is_relative })
}

/// For an operand that has no bit for `AR`.
pub fn fixed_gpr(line: &mut Scanner) -> Result<u8> {
    let start = line.position();
    match gpr(line)? {
        Gpr { is_relative: true, .. } => Err(line.error_from(start, "AR cannot be added here")),
        Gpr { number, .. } => Ok(number),
    }
}

pub fn chan(line: &mut Scanner) -> Result<Chan> {
    let choices = Chan::ALL.map(|chan| (chan.letter().to_string(), chan));
    line.eat_choice(choices).ok_or_else(|| line.expected("a channel: x, y, z or w"))
}

/// So many selects. The rest are masked.
pub fn swizzle(line: &mut Scanner, length: usize) -> Result<Swizzle> {
    use Select::*;
    let select =
        |letter| [X, Y, Z, W, Zero, One, Masked].into_iter().find(|it| it.letter() == letter);
    let word = line.peek_word();
    if word.len() != length || word.chars().any(|letter| select(letter).is_none()) {
        return Err(line.expected(format_args!("{length} of x, y, z, w, 0, 1 and _")));
    }
    line.eat(word);
    let mut letters = word.chars();
    Ok([(); 4].map(|()| letters.next().and_then(select).unwrap_or(Masked)))
}

/// `CF_INDEX_0` or `CF_INDEX_1`, after `prefix`.
pub fn index_mode(
    line: &mut Scanner,
    prefix: &str,
    chip: &Chip,
    mode: &mut IndexMode,
) -> Result<bool> {
    let start = line.position();
    let modes = [IndexMode::Index0, IndexMode::Index1].into_iter().zip(0..);
    let Some(named) = line.eat_choice(modes.map(|(it, n)| (format!("{prefix}cf_index_{n}"), it)))
    else {
        return Ok(false);
    };
    if !chip.has_index_registers {
        return Err(line.error_from(start, format!("{} has no index registers", chip.name)));
    }
    *mode = named;
    Ok(true)
}

/// Reads modifiers up to the end of the line or to its unlisted fields. `modifier` takes one, or
/// returns false if the next word is none.
pub fn modifiers(
    line: &mut Scanner,
    of: impl Display,
    mut modifier: impl FnMut(&mut Scanner) -> Result<bool>,
) -> Result {
    while !line.is_at_end() && !line.is_at("{") {
        if !line.eat(",") && !modifier(line)? {
            return Err(line.expected(format_args!("a modifier of {of}")));
        }
    }
    Ok(())
}

/// `first`, or `first-last` for a burst. Gives the first, and how many follow it.
pub fn burst<T>(line: &mut Scanner, what: &str, range: RangeInclusive<T>) -> Result<(T, u8)>
where
    T: TryFrom<i64> + Into<i64> + PartialOrd + Display + Copy,
{
    const MAX_FOLLOWING: i64 = 15;
    let first = line.integer(what, range)?;
    let mut last = first.into();
    if line.eat("-") {
        last = line.integer("the end of this burst", last..=last + MAX_FOLLOWING)?;
    }
    Ok((first, (last - first.into()) as u8))
}

/// Ends an instruction that started at `start`: checks that its words have room for it, and reads
/// any `{DST_GPR=3 SRC1_SEL=248}`.
pub fn finish<T: Listed>(line: &mut Scanner, start: usize, instr: T, chip: &Chip) -> Result<T> {
    if let Some(field) = instr.overfull_field(chip) {
        return Err(line.error_from(start, format!("a value is too large for the field {field}")));
    }
    let opening = line.position();
    if !line.eat("{") {
        return Ok(instr);
    }
    let mut values = Vec::new();
    while !line.eat("}") {
        let name = line.word("the name of a field, or `}`")?;
        line.expect("=")?;
        values.push((name, line.integer("the value of a field", 0..=u32::MAX)?));
    }
    instr.with_fields(chip, &values).ok_or_else(|| {
        line.error_from(opening, "these fields do not go with the instruction").with_help(
            "braces hold only bits that the rest of the line does not show; most mean \
                nothing, and can be deleted",
        )
    })
}
