//! Control-flow instructions, as in `ALU 9 @56 KC0[CB0:0-16]` or `EXPORT_DONE PIXEL 0 R0.xyzw`.

use core_scan::{Result, Scanner};
use r600_isa::{
    AluClause, AluClauseOp, Cf, CfKind, CfOp, Chan, Chip, Export, ExportTarget, Flow, IndexMode,
    Kcache, KcacheMode, MemoryWrite, Rat, RatOp, Select, Swizzle, VEC4_ELEMENT,
};

use crate::operands::{self, LAST_GPR, burst, fixed_gpr, index_mode, swizzle};

const LAST_ARRAY_BASE: u16 = (1 << 13) - 1;
/// In words, as listings give addresses.
const LAST_ADDRESS: u32 = (1 << 25) - 2;

/// The `@14` or the label that an instruction has. For a clause, it is where the clause was.
#[derive(Clone, Copy, Default)]
pub enum Address<'a> {
    #[default]
    Omitted,
    /// In 64-bit slots.
    Slot(u32),
    Label(&'a str),
}

/// Every mnemonic, each with an instruction that has nothing else yet.
pub fn mnemonics() -> impl Iterator<Item = (&'static str, CfKind)> {
    let clause = |op| CfKind::Alu(AluClause { op, ..AluClause::default() });
    let clauses = AluClauseOp::ALL.iter().map(move |&op| (op.name(), clause(op)));
    let others = CfOp::ALL.iter().map(|&op| (op.name(), CfKind::of(op)));
    clauses.chain(others).chain([("ALU_EXT", CfKind::AluExtension(Default::default()))])
}

/// Reads what follows the mnemonic of `kind`, which was at `start`.
pub fn read<'a>(
    line: &mut Scanner<'a>,
    start: usize,
    kind: CfKind,
    chip: &Chip,
) -> Result<(Cf, Address<'a>)> {
    let name = line.quote_from(start).to_uppercase();
    let mut cf = Cf::from(kind);
    let exists = match cf.kind {
        CfKind::AluExtension(_) => chip.has_index_registers,
        _ => cf.op().is_none_or(|op| op.encoding(chip).is_some()),
    };
    if !exists {
        return Err(line.error_from(start, format!("{} has no {name}", chip.name)));
    }

    let mut address = Address::Omitted;
    match &mut cf.kind {
        CfKind::Flow(_) => address = target(line)?,
        CfKind::AluExtension(_) => {}
        CfKind::Alu(_) | CfKind::Fetch(_) => {
            if line.is_at_digit() {
                line.integer("the length of a clause", 0..=u32::MAX)?;
            }
            address = slot_address(line)?;
        }
        CfKind::Export(own) => export(line, own)?,
        CfKind::Memory(write) => memory_write(line, write, None, chip)?,
        CfKind::Rat(rat) => {
            let mut write = rat.write;
            memory_write(line, &mut write, Some(rat), chip)?;
            rat.write = write;
        }
    }
    operands::modifiers(line, &name, |line| {
        Ok(flag(line, &mut cf) || modifier(line, &mut cf.kind, chip)?)
    })?;

    // An ALU clause has its kcache windows where the others have these bits.
    if cf.op().is_none() && (cf.end_of_program || cf.valid_pixel_mode) {
        let error = line.error_from(start, format!("{name} has no room for EOP or VPM"));
        return Err(error.with_help("to end the program here, add `NOP EOP`"));
    }
    if cf.end_of_program && !chip.end_of_program_bit {
        return Err(
            line.error_from(start, format!("{} has no EOP: CF_END ends a program", chip.name))
        );
    }
    Ok((operands::finish(line, start, cf, chip)?, address))
}

fn slot_address<'a>(line: &mut Scanner) -> Result<Address<'a>> {
    let start = line.position();
    if !line.eat("@") {
        return Ok(Address::Omitted);
    }
    let word = line.integer("an address", 0..=LAST_ADDRESS)?;
    if !word.is_multiple_of(2) {
        return Err(line.error_from(start, "an address is even: each instruction has two words"));
    }
    Ok(Address::Slot(word / 2))
}

/// `@14` or `@name`.
fn target<'a>(line: &mut Scanner<'a>) -> Result<Address<'a>> {
    let mut ahead = *line;
    if ahead.eat("@") && !ahead.is_at_digit() {
        *line = ahead;
        return line.word("an address or a label").map(Address::Label);
    }
    slot_address(line)
}

fn flag(line: &mut Scanner, cf: &mut Cf) -> bool {
    if line.eat_word("no_barrier") {
        cf.barrier = false;
        return true;
    }
    let quad_bit = if cf.kind.is_write() { "mark" } else { "wqm" };
    line.eat_flag([
        (quad_bit, &mut cf.whole_quad_mode),
        ("vpm", &mut cf.valid_pixel_mode),
        ("eop", &mut cf.end_of_program),
    ])
}

fn modifier(line: &mut Scanner, kind: &mut CfKind, chip: &Chip) -> Result<bool> {
    match kind {
        CfKind::Flow(own) => flow_modifier(line, own),
        CfKind::Alu(clause) if line.eat_before_digit("kc") => {
            let set = line.integer("the number of a kcache window", 0..=chip.kcache_sets - 1)?;
            clause.kcache[set] = kcache_window(line, chip)?;
            Ok(true)
        }
        CfKind::Export(export) => line.eat_setting("es", 0..=3, &mut export.element_size),
        CfKind::Memory(write) | CfKind::Rat(Rat { write, .. }) => {
            Ok(line.eat_setting("es", 0..=3, &mut write.element_size)?
                || line.eat_setting(
                    "as",
                    0..=MemoryWrite::MAX_ARRAY_SIZE,
                    &mut write.array_size,
                )?)
        }
        _ => Ok(false),
    }
}

fn flow_modifier(line: &mut Scanner, flow: &mut Flow) -> Result<bool> {
    if line.eat_before_digit("stream") {
        flow.count = line.integer("the number of a stream", 0..=63)?;
        return Ok(true);
    }
    Ok(line.eat_setting("cnd", 0..=3, &mut flow.condition)?
        || line.eat_setting("pop", 0..=7, &mut flow.pop_count)?)
}

/// `[CB1:16-48]`, perhaps with an index register before the bracket closes.
fn kcache_window(line: &mut Scanner, chip: &Chip) -> Result<Kcache> {
    const END_OF_LINES: u32 = 256 * Kcache::LINE;
    let start = line.position();
    line.expect("[")?;
    line.expect("cb")?;
    let buffer =
        line.integer("the number of a constant buffer", 0..=Chip::CONSTANT_BUFFERS as u8 - 1)?;
    line.expect(":")?;
    let first = line.integer("the start of a window", 0..=END_OF_LINES - 1)?;
    line.expect("-")?;
    let end = line.integer("the end of a window", first..=u32::MAX)?;
    let mut buffer_index = IndexMode::None;
    index_mode(line, "", chip, &mut buffer_index)?;
    line.expect("]")?;

    let lengths = [(Kcache::LINE, KcacheMode::OneLine), (2 * Kcache::LINE, KcacheMode::TwoLines)];
    match lengths.into_iter().find(|&(length, _)| length == end - first) {
        Some((_, mode)) if first.is_multiple_of(Kcache::LINE) => {
            Ok(Kcache { mode, buffer, buffer_index, line: (first / Kcache::LINE) as u8 })
        }
        _ => {
            Err(line
                .error_from(start, "a window starts at a multiple of 16, and has 16 or 32 vec4s"))
        }
    }
}

/// `0 R3.xyzw` or `0-1 R3-4.xyzw`: where it goes, the first GPR, how many follow, and the channels.
fn place_and_registers(line: &mut Scanner) -> Result<(u16, u8, u8, Swizzle)> {
    let start = line.position();
    let (base, more_places) = burst(line, "where it goes", 0..=LAST_ARRAY_BASE)?;
    if !line.eat_before_digit("r") {
        return Err(line.expected("a register such as `R0`"));
    }
    let (gpr, more_gprs) = burst(line, "the number of a GPR", 0..=LAST_GPR)?;
    if more_places != more_gprs || gpr + more_gprs > LAST_GPR {
        return Err(line.error_from(start, "a burst has a GPR for each place that it writes"));
    }
    line.expect(".")?;
    Ok((base, gpr, more_gprs, swizzle(line, 4)?))
}

fn export(line: &mut Scanner, export: &mut Export) -> Result {
    let targets = [ExportTarget::Pixel, ExportTarget::Position, ExportTarget::Parameter];
    let target = line.eat_choice(targets.map(|target| (target.name(), target)));
    export.target = target.ok_or_else(|| line.expected("PIXEL, POS or PARAM"))?;
    (export.base, export.gpr, export.burst, export.swizzle) = place_and_registers(line)?;
    export.element_size = VEC4_ELEMENT;
    Ok(())
}

fn memory_write(
    line: &mut Scanner,
    write: &mut MemoryWrite,
    rat: Option<&mut Rat>,
    chip: &Chip,
) -> Result {
    let types = [
        ("write", (false, false)),
        ("write_ind", (true, false)),
        ("write_ack", (false, true)),
        ("write_ind_ack", (true, true)),
    ];
    let named = line.eat_choice(types);
    (write.indexed, write.acknowledge) =
        named.ok_or_else(|| line.expected("WRITE, with `_IND` or `_ACK` or both"))?;
    let is_rat = rat.is_some();
    if let Some(rat) = rat {
        rat_operation(line, rat, chip)?;
    }

    let start = line.position();
    let selects;
    (write.array_base, write.gpr, write.burst, selects) = place_and_registers(line)?;
    if is_rat && write.array_base != 0 {
        return Err(line.error_from(start, "a RAT has no base, so that is 0"));
    }
    for (chan, select) in Chan::ALL.into_iter().zip(selects) {
        if select == chan.into() {
            write.mask |= chan.bit();
        } else if select != Select::Masked {
            return Err(
                line.error_from(start, "a write to memory can mask channels, but not swizzle")
            );
        }
    }
    if write.indexed {
        write.index_gpr = fixed_gpr(line)?;
        line.expect("xyz")?;
    }
    write.array_size = MemoryWrite::MAX_ARRAY_SIZE;
    Ok(())
}

/// `RAT1[IDX0] STORE_TYPED`
fn rat_operation(line: &mut Scanner, rat: &mut Rat, chip: &Chip) -> Result {
    if !line.eat_before_digit("rat") {
        return Err(line.expected("a target such as `RAT0`"));
    }
    rat.id = line.integer("the number of a RAT", 0..=Chip::RATS as u8 - 1)?;
    if chip.has_index_registers && line.eat("[") {
        let index = line.eat_choice([("idx0", IndexMode::Index0), ("idx1", IndexMode::Index1)]);
        rat.id_index = index.ok_or_else(|| line.expected("IDX0 or IDX1"))?;
        line.expect("]")?;
    }
    let op = line.eat_choice(RatOp::ALL.iter().map(|&op| (op.name(), op)));
    rat.op = op.ok_or_else(|| line.expected("an operation such as STORE_TYPED"))?;
    Ok(())
}
