//! Prints a program in the form that Mesa's `R600_DEBUG` uses.

use std::fmt::Display;

use core_listing::{
    Access, BitField, Block, Line, Listing, RegisterFile, Registers, TokenKind, VliwSlot,
};

use crate::encode::Encoded;
use crate::{
    Alu, AluClause, AluOp, Cf, CfKind, CfOp, Chan, Chip, Export, Fetch, FetchKind, Flow, Format,
    Gds, Group, IndexMode, KcacheMode, Listed, MemoryWrite, OutputScale, PredicateSelect, Program,
    Rat, ScratchRead, Select, Source, Src, Tex, Vtx, describe,
};

// The columns at which the parts of a line start.
const SLOT_COLUMN: usize = 5;
const ALU_OPCODE_COLUMN: usize = 11;
const ALU_OPERAND_COLUMN: usize = 30;
const FETCH_OPCODE_COLUMN: usize = 6;
const FETCH_OPERAND_COLUMN: usize = 22;
const EXPORT_TARGET_COLUMN: usize = 13;
const EXPORT_REGISTER_COLUMN: usize = 24;

/// One line for each instruction and each literal, with each clause after the instruction that runs
/// it. Lines carry their address, words and bit fields; each control-flow instruction is a block.
pub fn disassemble(program: &Program) -> Listing {
    let mut printer = Printer { chip: program.chip, listing: Listing::default(), groups: 0 };
    for (id, cf) in (0..).zip(&program.cf) {
        let first_line = printer.listing.lines.len();
        printer.cf(cf);
        for line in &mut printer.listing.lines[first_line..] {
            line.block = Some(id);
        }
        printer.listing.blocks.push(Block {
            id,
            label: address(id),
            first_line: first_line as u32,
            kinds: vec![cf_name(cf).into()],
            ..Block::default()
        });
    }
    let mut listing = printer.listing;
    for (line, encoded) in listing.lines.iter_mut().zip(program.encoded(true)) {
        attach_words(line, encoded);
    }
    listing
}

/// Instructions hold addresses in 64-bit slots, but Mesa prints them in words.
fn address(slot: u32) -> String {
    format!("@{}", 2 * slot)
}

fn cf_name(cf: &Cf) -> &'static str {
    match &cf.kind {
        CfKind::Alu(clause) => clause.op.name(),
        _ => cf.op().map_or("ALU_EXT", CfOp::name),
    }
}

fn alu_name(alu: &Alu) -> String {
    let suffix = if alu.clamp { "_sat" } else { "" };
    if alu.is_lds() {
        format!("LDS_{}{suffix}", alu.lds_op.name())
    } else {
        format!("{}{suffix}", alu.op.name())
    }
}

fn attach_words(line: &mut Line, Encoded { address, length, codec }: Encoded) {
    line.address = Some(4 * address as u32);
    // A fetch's fourth word is padding.
    line.words = codec.words[..length.min(3)].to_vec();
    line.fields = codec.described.unwrap_or_default();
    line.fields.sort_by_key(|field| field.first_bit);
}

struct Printer {
    chip: &'static Chip,
    listing: Listing,
    /// How many ALU groups have been printed.
    groups: u32,
}

fn letters(swizzle: &[Select]) -> String {
    swizzle.iter().map(|select| select.letter()).collect()
}

/// A bit for each channel that an operand with this swizzle reads or writes.
fn channels(swizzle: &[Select], access: Access) -> u8 {
    let mut mask = 0;
    for (position, &select) in swizzle.iter().enumerate() {
        if access == Access::Write && swizzle.len() > 1 {
            // A fetch's destination says what each channel in turn gets.
            mask |= u8::from(select != Select::Masked) << position;
        } else if let Some(chan) = select.chan() {
            mask |= 1 << chan as u8;
        }
    }
    mask
}

fn gpr<'a>(
    line: &'a mut Line,
    number: u8,
    relative: bool,
    swizzle: &[Select],
    access: Access,
) -> &'a mut Line {
    let suffix = format_args!(".{}", letters(swizzle));
    if relative {
        // Which register this is, is known only when it runs.
        return line.token(TokenKind::Register, format_args!("R[{number}+AR]{suffix}"));
    }
    let (file, first) = if let Some(temp) = number.checked_sub(Chip::FIRST_CLAUSE_TEMP) {
        line.token(TokenKind::ClauseLocal, format_args!("T{temp}"));
        (RegisterFile::ClauseTemporary, temp.into())
    } else {
        line.token(TokenKind::Register, format_args!("R{number}"));
        (RegisterFile::Gpr, number.into())
    };
    let registers = Registers { file, first, count: 1, channels: Some(channels(swizzle, access)) };
    if swizzle.len() > 1 {
        line.naming(registers, access).extend_token(suffix)
    } else {
        // A single channel is as much the allocator's choice as the number is.
        line.extend_token(suffix).naming(registers, access)
    }
}

/// Appends `text` if it is `present`.
fn modifier(line: &mut Line, present: bool, text: impl Display) -> &mut Line {
    if present { line.plain(" ").token(TokenKind::Modifier, text) } else { line }
}

/// As in `{DST_GPR=3 SRC1_SEL=248}`.
fn unlisted_fields(line: &mut Line, fields: Vec<BitField>) {
    let settings: Vec<String> =
        fields.iter().map(|it| format!("{}={}", it.name, it.value)).collect();
    if !settings.is_empty() {
        line.plain(" ").token(TokenKind::Comment, format_args!("{{{}}}", settings.join(" ")));
    }
}

/// `None` if no index register is used.
fn index_name(mode: IndexMode) -> Option<&'static str> {
    match mode {
        IndexMode::None => None,
        IndexMode::Index0 => Some("CF_INDEX_0"),
        IndexMode::Index1 => Some("CF_INDEX_1"),
    }
}

fn index_modifier(line: &mut Line, prefix: &str, mode: IndexMode) {
    if let Some(name) = index_name(mode) {
        modifier(line, true, format_args!("{prefix}_{name}"));
    }
}

/// `first`, or `first-last` for a burst.
fn burst_range(first: u16, burst: u8) -> String {
    if burst == 0 { first.to_string() } else { format!("{first}-{}", first + u16::from(burst)) }
}

impl Printer {
    /// Adds `line` with its mnemonic, ready for operands from `column` on.
    fn start(&mut self, mut line: Line, mnemonic: &str, column: usize) -> &mut Line {
        if !self.listing.glossary.contains_key(mnemonic)
            && let Some(about) = describe(mnemonic)
        {
            self.listing.explain(mnemonic, about);
        }
        line.token(TokenKind::Opcode, mnemonic).plain(" ").pad_to(column);
        self.listing.push(line)
    }

    fn cf(&mut self, cf: &Cf) {
        if let CfKind::Rat(rat) = &cf.kind {
            self.listing.explain(rat.op.name(), rat.op.about());
        }
        let chip = self.chip;
        let line = self.start(Line::default(), cf_name(cf), 0);
        cf_operands(line, cf);
        line.text.truncate(line.text.trim_end().len());
        unlisted_fields(line, cf.unlisted_fields(chip));
        match &cf.kind {
            CfKind::Alu(clause) => {
                for group in &clause.groups {
                    self.group(group);
                }
            }
            CfKind::Fetch(clause) => {
                for fetch in &clause.fetches {
                    self.fetch(fetch);
                }
            }
            _ => {}
        }
    }

    fn group(&mut self, group: &Group) {
        let chip = self.chip;
        self.groups += 1;
        for (index, alu) in group.instrs.iter().enumerate() {
            let vliw = Some(VliwSlot { group: self.groups, slot: alu.slot as u8 });
            let mut line = Line { vliw, ..Line::default() };
            if index == 0 {
                line.plain(format_args!("{:SLOT_COLUMN$}", self.groups));
            }
            slot_and_predicates(&mut line, alu);
            let line = self.start(line, &alu_name(alu), ALU_OPERAND_COLUMN);
            alu_operands(chip, line, alu, &group.literals);
            unlisted_fields(line, alu.unlisted_fields(chip));
        }
        for &bits in &group.literals {
            let text = format!("{:.6} ({})", f32::from_bits(bits), bits as i32);
            self.listing.line().pad_to(ALU_OPCODE_COLUMN).token(TokenKind::Constant, text);
        }
    }

    fn fetch(&mut self, fetch: &Fetch) {
        let name = match fetch {
            Fetch::Tex(tex) => tex.op.name(),
            Fetch::Vtx(vtx) if vtx.query_size => "GET_BUFFER_RESINFO",
            Fetch::Vtx(_) => "VFETCH",
            Fetch::Scratch(_) => "READ_SCRATCH",
            Fetch::Gds(gds) if gds.tess_factor => "TF_WRITE",
            Fetch::Gds(gds) => &format!("GDS_{}", gds.op.name()),
        };
        let chip = self.chip;
        let mut line = Line::default();
        line.pad_to(FETCH_OPCODE_COLUMN);
        let line = self.start(line, name, FETCH_OPERAND_COLUMN);
        match fetch {
            Fetch::Tex(tex) => tex_operands(line, tex),
            Fetch::Vtx(vtx) => vtx_operands(chip, line, vtx),
            Fetch::Scratch(read) => scratch_operands(line, read),
            Fetch::Gds(gds) => gds_operands(line, gds),
        }
        unlisted_fields(line, fetch.unlisted_fields(chip));
    }
}

fn slot_and_predicates(line: &mut Line, alu: &Alu) {
    line.pad_to(SLOT_COLUMN).plain(" ").plain(alu.slot.letter()).numbering_from(0).plain(":");
    if alu.update_exec_mask {
        line.token(TokenKind::Modifier, "M");
    }
    if alu.update_predicate {
        line.token(TokenKind::Modifier, "P");
    }
    let predicate = match alu.predicate {
        PredicateSelect::Always => "",
        PredicateSelect::IfZero => " 0",
        PredicateSelect::IfOne => " 1",
    };
    line.plain(predicate).plain(" ").pad_to(ALU_OPCODE_COLUMN);
}

fn cf_operands(line: &mut Line, cf: &Cf) {
    match &cf.kind {
        CfKind::Flow(flow) => flow_operands(line, flow),
        CfKind::AluExtension(_) => {}
        CfKind::Alu(clause) => clause_operands(line, clause),
        CfKind::Fetch(clause) => size_and_address(line, clause.fetches.len(), clause.address),
        CfKind::Export(export) => export_operands(line, export),
        CfKind::Memory(write) => memory_operands(line, write, None),
        CfKind::Rat(rat) => memory_operands(line, &rat.write, Some(rat)),
    }
    modifier(line, cf.whole_quad_mode, if cf.kind.is_write() { "MARK" } else { "WQM" });
    modifier(line, !cf.barrier, "NO_BARRIER");
    modifier(line, cf.valid_pixel_mode, "VPM");
    modifier(line, cf.end_of_program, "EOP");
}

fn flow_operands(line: &mut Line, flow: &Flow) {
    // What does not jump has a target of zero, which is not worth a link.
    let kind = if flow.target == 0 { TokenKind::Constant } else { TokenKind::Block(flow.target) };
    line.token(kind, address(flow.target));
    modifier(line, flow.condition != 0, format_args!("CND:{}", flow.condition));
    modifier(line, flow.pop_count != 0, format_args!("POP:{}", flow.pop_count));
    modifier(line, flow.count != 0, format_args!("STREAM{}", flow.count));
}

fn size_and_address(line: &mut Line, size: usize, slot: u32) {
    let start = line.plain(size).plain(" ").text.len();
    line.plain(address(slot)).numbering_from(start);
}

fn clause_operands(line: &mut Line, clause: &AluClause) {
    size_and_address(line, clause.size(), clause.address);
    for (index, set) in clause.kcache.iter().enumerate() {
        if set.mode == KcacheMode::Unused {
            continue;
        }
        let std::ops::Range { start, end } = set.range();
        let indexed = index_name(set.buffer_index).map_or(String::new(), |name| format!(" {name}"));
        let text = format!("KC{index}[CB{}:{start}-{end}{indexed}]", set.buffer);
        line.plain(" ").token(TokenKind::Constant, text);
    }
}

fn export_operands(line: &mut Line, export: &Export) {
    line.pad_to(EXPORT_TARGET_COLUMN).token(TokenKind::Keyword, export.target.name());
    line.plain(format_args!(" {} ", burst_range(export.base, export.burst)));
    line.pad_to(EXPORT_REGISTER_COLUMN);
    burst_registers(line, export.gpr, export.burst, &export.swizzle);
    line.plain(format_args!("  ES:{}", export.element_size));
}

fn burst_registers(line: &mut Line, first: u8, burst: u8, swizzle: &[Select]) {
    let numbers = burst_range(first.into(), burst);
    let registers = Registers {
        file: RegisterFile::Gpr,
        first: first.into(),
        count: u32::from(burst) + 1,
        channels: Some(channels(swizzle, Access::Read)),
    };
    line.token(TokenKind::Register, format_args!("R{numbers}")).naming(registers, Access::Read);
    line.extend_token(format_args!(".{}", letters(swizzle)));
}

fn memory_operands(line: &mut Line, write: &MemoryWrite, rat: Option<&Rat>) {
    let indexed = if write.indexed { "_IND" } else { "" };
    let acknowledge = if write.acknowledge { "_ACK" } else { "" };
    line.token(TokenKind::Keyword, format!("WRITE{indexed}{acknowledge}")).plain(" ");
    if let Some(rat) = rat {
        line.plain(format_args!("RAT{}", rat.id));
        if rat.id_index != IndexMode::None {
            line.plain(format_args!("[IDX{}]", rat.id_index as u8 - 1));
        }
        line.plain(" ").token(TokenKind::Opcode, rat.op.name()).plain(" ");
    }

    let mut written = [Select::Masked; 4];
    for chan in Chan::in_mask(write.mask) {
        written[chan as usize] = chan.into();
    }
    line.plain(burst_range(write.array_base, write.burst)).plain(" ");
    burst_registers(line, write.gpr, write.burst, &written);
    if write.indexed {
        gpr(line.plain(" "), write.index_gpr, false, &Select::IDENTITY[..3], Access::Read);
    }
    line.plain(format_args!("  ES:{}", write.element_size));
    if write.array_size != MemoryWrite::MAX_ARRAY_SIZE {
        line.plain(format_args!(" AS:{}", write.array_size));
    }
}

fn alu_operands(chip: &Chip, line: &mut Line, alu: &Alu, literals: &[u32]) {
    if alu.op == AluOp::MovaInt && chip.mova_sets_index {
        line.token(TokenKind::Register, Alu::ADDRESS_REGISTERS[usize::from(alu.dst_gpr) % 4]);
    } else if alu.write {
        gpr(line, alu.dst_gpr, alu.dst_relative, &[alu.dst_chan.into()], Access::Write);
    } else {
        line.plain(format_args!("__.{}", alu.dst_chan.letter()));
    }
    for src in alu.sources() {
        let sign = if src.neg { "-" } else { "" };
        let bar = if src.abs { "|" } else { "" };
        line.plain(", ").plain(sign).plain(bar);
        source(line, src, literals).plain(bar);
    }
    modifier(line, alu.scale != OutputScale::None, alu.scale.text());
    modifier(line, alu.bank_swizzle != 0, format_args!("BS:{}", alu.bank_swizzle));
    modifier(line, alu.lds_offset != 0, format_args!("OFFSET:{}", alu.lds_offset));
}

fn source<'a>(line: &'a mut Line, src: &Src, literals: &[u32]) -> &'a mut Line {
    let chan = src.chan.letter();
    match src.source {
        Source::Gpr(number) => gpr(line, number, src.relative, &[src.chan.into()], Access::Read),
        Source::Kcache { set, index } => {
            line.token(TokenKind::Constant, format_args!("KC{set}[{index}].{chan}"))
        }
        Source::Literal => {
            let bits = literals.get(src.chan as usize).copied().unwrap_or_default();
            let float = f32::from_bits(bits);
            line.token(TokenKind::Constant, format_args!("[0x{bits:08X} {float:.6}]"))
        }
        Source::PreviousVector => line
            .token(TokenKind::Register, format_args!("PV.{chan}"))
            .naming(Registers::forwarded(src.chan as u8), Access::Read),
        Source::PreviousScalar => line
            .token(TokenKind::Register, "PS")
            .naming(Registers::forwarded(Registers::TRANS_SLOT), Access::Read),
        Source::Param(index) => line.token(TokenKind::Name, format_args!("Param{index}")),
        Source::Special(special) if special.constant().is_some() => {
            line.token(TokenKind::Constant, special.name())
        }
        Source::Special(special) if special.is_lds_queue() => {
            line.token(TokenKind::Name, format_args!("{}.{chan}", special.name()))
        }
        Source::Special(special) => line.token(TokenKind::Name, special.name()),
    }
}

fn tex_operands(line: &mut Line, tex: &Tex) {
    gpr(line, tex.dst_gpr, tex.dst_relative, &tex.dst_swizzle, Access::Write).plain(", ");
    gpr(line, tex.src_gpr, tex.src_relative, &tex.src_swizzle, Access::Read);
    line.plain(format_args!(", RID:{}", tex.resource));
    index_modifier(line, "RQ", tex.resource_index);
    line.plain(format_args!(", SID:{}", tex.sampler));
    index_modifier(line, "SQ", tex.sampler_index);
    modifier(line, tex.lod_bias != 0, format_args!("LB:{}", tex.lod_bias));
    let coordinate_types = tex.normalized.map(|normalized| if normalized { 'N' } else { 'U' });
    line.plain(" CT:").plain(String::from_iter(coordinate_types));
    for (axis, offset) in ["X", "Y", "Z"].into_iter().zip(tex.offsets) {
        modifier(line, offset != 0, format_args!("O{axis}:{offset}"));
    }
    modifier(line, tex.modifier != 0, format_args!("MOD:{}", tex.modifier));
}

fn format_operands(line: &mut Line, format: &Format) {
    line.plain(format_args!(" UCF:{}", u8::from(format.from_resource)));
    line.plain(format_args!(" FMT(DTA:{} NUM:{}", format.data.0, format.number));
    line.plain(format_args!(
        " COMP:{} MODE:{})",
        u8::from(format.signed),
        u8::from(format.no_zero)
    ));
}

fn vtx_operands(chip: &Chip, line: &mut Line, vtx: &Vtx) {
    gpr(line, vtx.dst_gpr, vtx.dst_relative, &vtx.dst_swizzle, Access::Write).plain(", ");
    gpr(line, vtx.src_gpr, vtx.src_relative, &[vtx.src_chan.into()], Access::Read);
    modifier(line, vtx.offset != 0, format_args!("+{}b", vtx.offset));
    line.plain(format_args!(", RID:{}", vtx.resource));
    modifier(line, vtx.kind == FetchKind::Vertex, "VERTEX");
    modifier(line, vtx.kind == FetchKind::Instance, "INSTANCE");
    let has_mega_fetch = chip.vertex_cache && vtx.mega_fetch_count != 0;
    modifier(line, has_mega_fetch, format_args!("MFC:{}", vtx.mega_fetch_count));
    index_modifier(line, "SQ", vtx.resource_index);
    format_operands(line, &vtx.format);
}

fn scratch_operands(line: &mut Line, read: &ScratchRead) {
    gpr(line, read.dst_gpr, read.dst_relative, &read.dst_swizzle, Access::Write).plain(", ");
    gpr(line, read.src_gpr, false, &[read.src_chan.into(), Select::X], Access::Read)
        .plain(", RID:0");
    modifier(line, read.uncached, "UNCACHED");
    modifier(line, read.indexed, "INDEXED:1");
    line.plain(format_args!(" ELEM_SIZE:{}", read.element_size));
    line.plain(format_args!(" ARRAY_BASE:{} ARRAY_SIZE:{}", read.array_base, read.array_size));
    format_operands(line, &read.format);
}

fn gds_operands(line: &mut Line, gds: &Gds) {
    if !gds.tess_factor {
        gpr(line, gds.dst_gpr, false, &gds.dst_swizzle, Access::Write).plain(", ");
    }
    gpr(line, gds.src_gpr, false, &gds.src_swizzle[..3], Access::Read);
    if !gds.tess_factor {
        gpr(line.plain(", "), gds.second_src_gpr, false, &[], Access::Read);
    }
    modifier(line, gds.alloc_consume, format_args!("UAV: {}", gds.uav));
    if let Some(name) = index_name(gds.uav_index) {
        modifier(line, true, format_args!("[{name}]"));
    }
}
