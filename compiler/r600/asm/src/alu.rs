//! ALU instructions, as in `y:M PRED_SETGT __.y, -|R1.x|, [0x3F666666 0.900000] BS:2`.

use core_scan::{Number, Result, Scanner, suggest};
use r600_isa::{
    Alu, AluOp, Chan, Chip, DsOp, OutputScale, PredicateSelect, Slot, Source, Special, Src,
};

use crate::lines::Origin;
use crate::operands::{self, chan, gpr};

const LAST_BANK_SWIZZLE: u8 = 5;
const LAST_LDS_OFFSET: u8 = 63;
const LAST_KCACHE_INDEX: u8 = 31;
/// A float in a listing has six decimals.
const PRINTED_PRECISION: f64 = 1e-6;

pub struct WrittenAlu {
    /// Its literal sources have yet to get their channels.
    pub alu: Alu,
    /// For each source, its bits if it is a literal.
    pub literals: [Option<u32>; 3],
    pub has_bank_swizzle: bool,
    pub origin: Origin,
}

/// Takes the `x:` that starts an ALU instruction.
pub fn slot(line: &mut Scanner) -> Option<Slot> {
    let mut ahead = *line;
    let slot = ahead.eat_choice(Slot::ALL.map(|slot| (slot.letter().to_string(), slot)))?;
    ahead.eat(":").then(|| {
        *line = ahead;
        slot
    })
}

/// Reads what follows the slot, which was at `start`.
pub fn read(line: &mut Scanner, start: usize, slot: Slot, chip: &Chip) -> Result<WrittenAlu> {
    let mut alu = Alu { slot, ..Alu::default() };
    predicates(line, &mut alu);
    mnemonic(line, &mut alu, chip)?;
    destination(line, &mut alu, chip)?;

    let name =
        if alu.is_lds() { format!("LDS_{}", alu.lds_op.name()) } else { alu.op.name().into() };
    let count = alu.sources().len();
    let mut literals = [None; 3];
    let mut found = 0;
    while line.eat(",") {
        let (src, literal) = source(line, alu.dst_chan, chip)?;
        if found < count {
            alu.srcs[found] = src;
            literals[found] = literal;
        }
        found += 1;
    }
    if found != count {
        let plural = if count == 1 { "" } else { "s" };
        return Err(
            line.error_from(start, format!("{name} has {count} source{plural}, not {found}"))
        );
    }

    let mut has_bank_swizzle = false;
    operands::modifiers(line, &name, |line| {
        let scales = [OutputScale::Times2, OutputScale::Times4, OutputScale::Half];
        if let Some(scale) = scales.into_iter().find(|scale| line.eat(scale.text())) {
            alu.scale = scale;
            return Ok(true);
        }
        if alu.is_lds() && line.eat_setting("offset", 0..=LAST_LDS_OFFSET, &mut alu.lds_offset)? {
            return Ok(true);
        }
        let is_there = line.eat_setting("bs", 0..=LAST_BANK_SWIZZLE, &mut alu.bank_swizzle)?;
        has_bank_swizzle |= is_there;
        Ok(is_there)
    })?;
    if let Some(only) = alu.op.forced_bank_swizzle()
        && has_bank_swizzle
        && alu.bank_swizzle != only
    {
        return Err(line.error_from(start, format!("{name} works only with BS:{only}")));
    }
    if let Some(what) = lacks_room(&alu) {
        return Err(line.error_from(start, format!("the words of {name} have no room for {what}")));
    }
    let alu = operands::finish(line, start, alu, chip)?;
    Ok(WrittenAlu { alu, literals, has_bank_swizzle, origin: Origin::of(line, start) })
}

/// `M` narrows the mask, `P` sets the predicate, and `0` or `1` runs only where the predicate is
/// so.
fn predicates(line: &mut Scanner, alu: &mut Alu) {
    let updates = [("m", (true, false)), ("p", (false, true)), ("mp", (true, true))];
    (alu.update_exec_mask, alu.update_predicate) = line.eat_choice(updates).unwrap_or_default();
    let selects = [("0", PredicateSelect::IfZero), ("1", PredicateSelect::IfOne)];
    alu.predicate = line.eat_choice(selects).unwrap_or_default();
}

fn mnemonic(line: &mut Scanner, alu: &mut Alu, chip: &Chip) -> Result {
    let start = line.position();
    let word = line.word("an ALU opcode")?;
    let name = word.strip_suffix("_sat").unwrap_or(word);
    alu.clamp = name != word;

    let lds_name = name.strip_prefix("lds_").unwrap_or_default();
    let plain_ops = AluOp::ALL.iter().copied().filter(|&op| op != AluOp::LdsIdxOp);
    if let Some(&op) = DsOp::ALL.iter().find(|op| op.name().eq_ignore_ascii_case(lds_name)) {
        alu.op = AluOp::LdsIdxOp;
        alu.lds_op = op;
    } else if let Some(op) = plain_ops.clone().find(|op| op.name().eq_ignore_ascii_case(name)) {
        alu.op = op;
    } else {
        let error =
            line.error_from(start, format!("`{}` is no ALU opcode", line.quote_from(start)));
        return Err(suggest(error, name, plain_ops.map(AluOp::name)));
    }
    if !alu.op.exists_on(chip) {
        let message = format!("{} has no {}", chip.name, name.to_uppercase());
        return Err(line.error_from(start, message));
    }
    Ok(())
}

fn destination(line: &mut Scanner, alu: &mut Alu, chip: &Chip) -> Result {
    if alu.op == AluOp::MovaInt && chip.mova_sets_index {
        let register = line.eat_choice(Alu::ADDRESS_REGISTERS.into_iter().zip(0..));
        alu.dst_gpr = register.ok_or_else(|| line.expected("AR, CF_IDX0 or CF_IDX1"))?;
        return Ok(());
    }
    if !line.eat("__.") {
        let operands::Gpr { number, is_relative } = gpr(line)?;
        alu.dst_gpr = number;
        alu.dst_relative = is_relative;
        alu.write = true;
    }
    alu.dst_chan = chan(line)?;
    Ok(())
}

/// What the instruction has that its encoding lacks, if anything.
fn lacks_room(alu: &Alu) -> Option<&'static str> {
    let is_long = alu.op.has_three_sources();
    let has = |modifier: fn(&Src) -> bool| alu.sources().iter().any(modifier);
    let problems = [
        (is_long && has(|src| src.abs), "an absolute value"),
        (is_long && alu.scale != OutputScale::None, "a scale"),
        (is_long && (alu.update_exec_mask || alu.update_predicate), "M or P"),
        (is_long && !alu.is_lds() && !alu.write, "`__`: it always writes a register"),
        (alu.is_lds() && has(|src| src.neg), "a negation"),
        (alu.is_lds() && (alu.write || alu.clamp), "a register or a clamp: its result is queued"),
    ];
    problems.into_iter().find(|&(applies, _)| applies).map(|(_, what)| what)
}

/// Gives a literal's bits too. `own` is the channel of the instruction's result.
fn source(line: &mut Scanner, own: Chan, chip: &Chip) -> Result<(Src, Option<u32>)> {
    let mut ahead = *line;
    // A sign before a digit is the number's own, but the integer 0 has none.
    let neg = (!ahead.eat_before_digit("-") || ahead.peek_word() == "0" && !ahead.is_at("0."))
        && line.eat("-");
    let abs = line.eat("|");
    let mut src = Src { neg, abs, ..Src::default() };
    let mut literal = None;
    if line.eat("[") {
        literal = Some(literal_bits(line)?);
    } else if line.is_at_digit() || line.is_at("-") {
        literal = constant(line.number()?, &mut src);
    } else {
        named_source(line, &mut src, own, chip)?;
    }
    if literal.is_some() {
        src.source = Source::Literal;
    }
    if abs {
        line.expect("|")?;
    }
    Ok((src, literal))
}

fn bits_of(number: Number) -> u32 {
    match number {
        Number::Integer(value) => value as u32,
        Number::Float(value) => (value as f32).to_bits(),
    }
}

/// Makes a bare number an inline constant if it is one. Gives its bits if not.
fn constant(number: Number, src: &mut Src) -> Option<u32> {
    const SIGN: u32 = 1 << 31;
    let bits = bits_of(number);
    // `-1.0` is the inline constant `1.0`, negated.
    let is_negated = matches!(number, Number::Float(_)) && bits & SIGN != 0 && !src.neg && !src.abs;
    let Some(special) = Special::inline(if is_negated { bits ^ SIGN } else { bits }) else {
        return Some(bits);
    };
    src.source = Source::Special(special);
    src.neg |= is_negated;
    None
}

/// The rest of `[0x3F000000 0.500000]`, `[0.5]` or `[7]`.
fn literal_bits(line: &mut Scanner) -> Result<u32> {
    let start = line.position();
    let bits = bits_of(line.number()?);
    let as_float = line.take_while(|next| next != ']').trim_end();
    if !as_float.is_empty() && !shows(as_float, bits) {
        let error = line.error_from(start, "these two are not the same number");
        return Err(error.with_help("write only one of them, as in `[0.75]` or `[0x3F400000]`"));
    }
    line.expect("]")?;
    Ok(bits)
}

/// Whether `text` is the float that has these bits, as far as a listing shows it.
pub fn shows(text: &str, bits: u32) -> bool {
    let value = f64::from(f32::from_bits(bits));
    text.parse().is_ok_and(|shown: f64| {
        shown == value
            || (shown - value).abs() <= PRINTED_PRECISION
            || (shown.is_nan() && value.is_nan())
    })
}

fn named_source(line: &mut Scanner, src: &mut Src, own: Chan, chip: &Chip) -> Result {
    if operands::is_at_gpr(line) {
        let register = gpr(line)?;
        src.source = Source::Gpr(register.number);
        src.relative = register.is_relative;
        src.chan = chan(line)?;
        return Ok(());
    }
    let specials = Special::NAMED.map(|special| (special.name(), Source::Special(special)));
    let forwarded = [("pv", Source::PreviousVector), ("ps", Source::PreviousScalar)];
    src.source = if line.eat_before_digit("kc") {
        let set = line.integer("the number of a kcache window", 0..=chip.kcache_sets as u8 - 1)?;
        line.expect("[")?;
        let index = line.integer("the place in a kcache window", 0..=LAST_KCACHE_INDEX)?;
        line.expect("]")?;
        Source::Kcache { set, index }
    } else if line.eat_before_digit("param") {
        src.chan = own;
        Source::Param(line.integer("the number of a parameter", 0..=Chip::PARAMETERS as u8)?)
    } else {
        let named = line.eat_choice(forwarded.into_iter().chain(specials));
        named
            .ok_or_else(|| line.expected("a source such as `R0.x`, `KC0[1].y`, `PV.z` or `2.5`"))?
    };
    let needs_channel = matches!(src.source, Source::Kcache { .. } | Source::PreviousVector);
    if needs_channel || line.is_at(".") {
        line.expect(".")?;
        src.chan = chan(line)?;
    }
    Ok(())
}
