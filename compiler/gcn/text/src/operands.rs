//! Results, operands and registers as they are written.
//!
//! An operand does not show its class: that of `%5` is at its definition, and the size of `-1` or
//! `%0:vcc` follows from the instruction. `build` works those out once all lines are read.

use aco::reading::names::SPECIAL_REGISTERS;
use aco::{Attributes, BlockId, Extract, Half, RegClass};
use core_scan::{Number, Result, Scanner};
use core_source::Span;
use gcn_isa::{Chip, Reg, Select};

use crate::{MAX_BLOCKS, MAX_TEMP};

const MAX_SGPRS_IN_CLASS: usize = 16;
const MAX_VGPRS_IN_CLASS: usize = 32;
const TRAP_SGPRS: u16 = 16;
/// The inline constant that listings give as a formula.
const INVERSE_TWO_PI: f64 = 0.5 * std::f64::consts::FRAC_1_PI;

pub const SELECTS: [(&str, Select); 7] = [
    ("byte0", Select::Byte0),
    ("byte1", Select::Byte1),
    ("byte2", Select::Byte2),
    ("byte3", Select::Byte3),
    ("word0", Select::Word0),
    ("word1", Select::Word1),
    ("dword", Select::Dword),
];

pub struct WrittenResult {
    /// 0 if it defines no temporary.
    pub number: u32,
    /// A half counts as the low one unless its register says otherwise.
    pub class: RegClass,
    pub reg: Option<Reg>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum WrittenValue {
    /// `%0` is whatever its register holds.
    Temp(u32),
    Number(Number),
    Undefined,
    Label(BlockId),
}

pub struct WrittenOperand {
    pub value: WrittenValue,
    /// If it is written before the value, or the register shows it.
    pub class: Option<RegClass>,
    pub reg: Option<Reg>,
    pub extract: Extract,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub span: Span,
}

pub fn label(line: &mut Scanner) -> Result<Option<BlockId>> {
    if !line.eat_before_digit("bb") {
        return Ok(None);
    }
    let number = line.integer("the number of a block", 0..=MAX_BLOCKS - 1)?;
    Ok(Some(BlockId::from_u32(number)))
}

/// Any number of labels, each of which a comma may follow.
pub fn labels(line: &mut Scanner) -> Result<Vec<BlockId>> {
    let mut blocks = Vec::new();
    while let Some(block) = label(line)? {
        blocks.push(block);
        line.eat(",");
    }
    Ok(blocks)
}

/// Whether a class such as `v2:` comes next.
pub fn is_at_class(line: &Scanner) -> bool {
    let mut ahead = *line;
    ahead.eat_before_digit("s") || ahead.eat_before_digit("v")
}

fn class(line: &mut Scanner) -> Result<RegClass> {
    let class = if line.eat_word("v2b") {
        RegClass::of_half(Half::Low)
    } else if line.eat_before_digit("v") {
        RegClass::vgprs(line.integer("the size of a vector class", 1..=MAX_VGPRS_IN_CLASS)?)
    } else if line.eat_before_digit("s") {
        RegClass::sgprs(line.integer("the size of a scalar class", 1..=MAX_SGPRS_IN_CLASS)?)
    } else {
        return Err(line.expected("a class such as `v1:`"));
    };
    line.expect(":")?;
    Ok(class)
}

fn temp_number(line: &mut Scanner) -> Result<u32> {
    if !line.eat("%") {
        return Err(line.expected("a temporary such as `%5`"));
    }
    line.integer("the number of a temporary", 0..=MAX_TEMP)
}

/// `v1: (precise)%7:v[0]`. What is in parentheses goes to `attributes`.
pub fn result(
    line: &mut Scanner,
    attributes: &mut Attributes,
    chip: &Chip,
) -> Result<WrittenResult> {
    let start = line.position();
    let mut class = class(line)?;
    while line.eat("(") {
        let choices = [("precise", Attributes::PRECISE), ("nuw", Attributes::NUW)];
        *attributes |=
            line.eat_choice(choices).ok_or_else(|| line.expected("`precise` or `nuw`"))?;
        line.expect(")")?;
    }
    let number = temp_number(line)?;
    let reg = register_suffix(line, chip, Some(class), start)?;
    if let Some((_, Some(shown))) = reg {
        class = shown;
    }
    Ok(WrittenResult { number, class, reg: reg.map(|(reg, _)| reg), span: line.span_from(start) })
}

/// Whether an operand comes next, rather than a modifier.
pub fn is_at_operand(line: &Scanner) -> bool {
    let word = line.peek_word();
    let mut ahead = *line;
    line.is_at_digit()
        || line.rest().starts_with(['%', '-', '|'])
        || is_at_class(line)
        || ahead.eat_before_digit("bb")
        || (ahead.eat(word) && ahead.is_at("("))
}

/// `-|hi(%3:v[1])|`
pub fn operand(line: &mut Scanner, chip: &Chip) -> Result<WrittenOperand> {
    let start = line.position();
    let has_neg = line.eat("neg(");
    // Before a digit, the sign is the constant's own.
    let mut ahead = *line;
    let has_minus = !has_neg && !ahead.eat_before_digit("-") && line.eat("-");
    let is_absolute = line.eat("|");
    let written_class = if is_at_class(line) { Some(class(line)?) } else { None };
    let extract = extract(line)?;
    let value = value(line)?;
    let reg = register_suffix(line, chip, written_class, start)?;
    for (is_open, closing) in [(extract.is_some(), ")"), (is_absolute, "|"), (has_neg, ")")] {
        if is_open {
            line.expect(closing)?;
        }
    }
    Ok(WrittenOperand {
        value,
        class: reg.and_then(|(_, shown)| shown).or(written_class),
        reg: reg.map(|(reg, _)| reg),
        extract: extract.unwrap_or(Extract::NONE),
        is_negated: has_neg || has_minus,
        is_absolute,
        span: line.span_from(start),
    })
}

/// The opening of `hi(%5)`, `ubyte2(%5)` or `sword0(%5)`.
fn extract(line: &mut Scanner) -> Result<Option<Extract>> {
    let word = line.peek_word();
    let select = SELECTS.iter().find(|(name, _)| word.strip_prefix(['u', 's']) == Some(name));
    let extract = match select {
        Some(&(_, select)) => Extract { select, sign_extends: word.starts_with('s') },
        None if word == "hi" => Extract::HIGH_HALF,
        None => return Ok(None),
    };
    line.eat(word);
    line.expect("(")?;
    Ok(Some(extract))
}

fn value(line: &mut Scanner) -> Result<WrittenValue> {
    if line.is_at("%") {
        temp_number(line).map(WrittenValue::Temp)
    } else if line.eat_word("undef") {
        Ok(WrittenValue::Undefined)
    } else if line.eat("1/(2*pi)") {
        Ok(WrittenValue::Number(Number::Float(INVERSE_TWO_PI)))
    } else if line.is_at_digit() || line.is_at("-") {
        line.number().map(WrittenValue::Number)
    } else {
        let block = label(line)?.ok_or_else(|| line.expected("an operand"))?;
        Ok(WrittenValue::Label(block))
    }
}

/// The `:v[1]` after a value, which starts at `start`, with the class that it shows.
fn register_suffix(
    line: &mut Scanner,
    chip: &Chip,
    written_class: Option<RegClass>,
    start: usize,
) -> Result<Option<(Reg, Option<RegClass>)>> {
    if !line.eat(":") {
        return Ok(None);
    }
    let register_start = line.position();
    let (reg, shown) = register(line, chip)?;
    if let Some(class) = written_class
        && !can_hold(shown, class)
    {
        let register = line.quote_from(register_start);
        return Err(line.error_from(start, format!("{register} is no register of class {class}")));
    }
    Ok(Some((reg, shown)))
}

/// `shown` is None for vcc and exec, which may be one register or two.
pub fn can_hold(shown: Option<RegClass>, class: RegClass) -> bool {
    match shown {
        Some(shown) if shown.half().is_some() => class.half().is_some(),
        Some(shown) => shown == class,
        None => class == RegClass::S1 || class == RegClass::S2,
    }
}

fn register(line: &mut Scanner, chip: &Chip) -> Result<(Reg, Option<RegClass>)> {
    if let Some(reg) = line.eat_choice(SPECIAL_REGISTERS) {
        let may_be_pair = matches!(reg, Reg::VCC | Reg::EXEC);
        return Ok((reg, (!may_be_pair).then_some(RegClass::S1)));
    }
    if let Some(reg) = line.eat_choice([("vcc_lo", Reg::VCC), ("exec_lo", Reg::EXEC)]) {
        return Ok((reg, Some(RegClass::S1)));
    }
    if line.eat_before_digit("ttmp") {
        let index = line.integer("the number of a trap SGPR", 0..=TRAP_SGPRS - 1)?;
        return Ok((Reg::ttmp(index), Some(RegClass::S1)));
    }

    let start = line.position();
    let is_vgpr = line.is_at("v");
    if !is_at_class(line) && !line.is_at("v[") && !line.is_at("s[") {
        return Err(line.expected("a register such as `v[0]`, `s[2-3]` or `vcc`"));
    }
    line.eat(if is_vgpr { "v" } else { "s" });
    let (first, size) = register_range(line, is_vgpr)?;
    if is_vgpr {
        let half = if size == 1 { half_suffix(line)? } else { None };
        let class = half.map_or(RegClass::vgprs(size.into()), RegClass::of_half);
        return Ok((Reg::vgpr(first), Some(class)));
    }
    if !has_sgprs(chip, first, size) {
        let last = chip.sgpr_limit - 1;
        return Err(line.error_from(start, format!("{}'s last SGPR is s[{last}]", chip.name)));
    }
    Ok((Reg::sgpr(first), Some(RegClass::sgprs(size.into()))))
}

/// `3`, `[3]`, `[4-7]` or `[4:7]`, as the first register and how many there are.
fn register_range(line: &mut Scanner, is_vgpr: bool) -> Result<(u16, u16)> {
    const LAST: u16 = 255;
    let has_brackets = line.eat("[");
    let first = line.integer("the number of a register", 0..=LAST)?;
    let mut last = first;
    if has_brackets {
        if line.eat("-") || line.eat(":") {
            let most = if is_vgpr { MAX_VGPRS_IN_CLASS } else { MAX_SGPRS_IN_CLASS };
            let highest = LAST.min(first + most as u16 - 1);
            last = line.integer("the last register of this range", first..=highest)?;
        }
        line.expect("]")?;
    }
    Ok((first, last - first + 1))
}

fn half_suffix(line: &mut Scanner) -> Result<Option<Half>> {
    if line.eat("[0:16]") {
        Ok(Some(Half::Low))
    } else if line.eat("[16:32]") {
        Ok(Some(Half::High))
    } else if line.is_at("[") {
        Err(line.expected("`[0:16]` or `[16:32]`"))
    } else {
        Ok(None)
    }
}

/// Listings give a few special registers by their numbers too.
fn has_sgprs(chip: &Chip, first: u16, size: u16) -> bool {
    let last = Reg::sgpr(first + size - 1);
    let is_flat_scratch = Reg::FLAT_SCRATCH.0 <= first && last <= Reg::FLAT_SCRATCH_HI;
    last.0 < chip.sgpr_limit
        || (is_flat_scratch && chip.has_flat_scratch_sgprs)
        || (size == 1 && last == Reg::POPS_EXITING_WAVE_ID && chip.polls_for_interlock())
}
