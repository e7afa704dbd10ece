//! Prints a program in the form that Mesa's `R600_DEBUG` uses.

use core_listing::{Block, Line, Listing, Text, TokenKind, VliwSlot};

use crate::program::Encoded;
use crate::{
    Alu, AluClause, AluOp, Cf, CfKind, CfOp, Chip, Export, ExportTarget, Fetch, FetchKind, Format,
    Gds, Group, IndexMode, KcacheMode, MemoryWrite, Program, ScratchRead, Select, Source, Src, Tex,
    Vtx, describe,
};

/// One line for each instruction and each literal, with each clause after the instruction that runs it.
/// Lines carry their address, words and bit fields; each control-flow instruction is a block.
pub fn disassemble(program: &Program) -> Listing {
    let mut printer = Printer { chip: program.chip, listing: Listing::default(), groups: 0 };
    for (index, cf) in (0..).zip(&program.cf) {
        let first_line = printer.listing.lines.len();
        let kind = printer.cf(cf);
        printer.listing.lines[first_line..].iter_mut().for_each(|line| line.block = Some(index));
        let (label, first_line) = (format!("@{}", 2 * index), first_line as u32);
        printer.listing.blocks.push(Block {
            id: index,
            label,
            first_line,
            kinds: vec![kind.into()],
            ..Block::default()
        });
    }
    let mut listing = printer.listing;
    listing
        .lines
        .iter_mut()
        .zip(program.encoded(true))
        .for_each(|(line, encoded)| attach_words(line, encoded));
    listing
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
    groups: u32,
}

fn letters(swizzle: &[Select]) -> String {
    swizzle.iter().map(|select| select.letter()).collect()
}

fn gpr(
    line: &mut Line,
    number: u8,
    relative: bool,
    components: impl std::fmt::Display,
) -> &mut Line {
    match number.checked_sub(Chip::FIRST_CLAUSE_TEMP) {
        _ if relative => {
            line.token(TokenKind::Register, format_args!("R[{number}+AR].{components}"))
        }
        Some(temp) => line.token(TokenKind::ClauseLocal, format_args!("T{temp}.{components}")),
        None => line.token(TokenKind::Register, format_args!("R{number}.{components}")),
    }
}

fn modifier(line: &mut Line, present: bool, text: impl Text) -> &mut Line {
    if present { line.plain(" ").token(TokenKind::Modifier, text) } else { line }
}

fn index_name(mode: IndexMode) -> &'static str {
    ["", "CF_INDEX_0", "CF_INDEX_1"][mode as usize]
}

/// `first`, or `first-last` for a burst.
fn burst_range(first: u16, burst: u8) -> String {
    if burst == 0 { first.to_string() } else { format!("{first}-{}", first + u16::from(burst)) }
}

impl Printer {
    fn start(&mut self, mut line: Line, mnemonic: &str, column: usize) -> &mut Line {
        if !self.listing.glossary.contains_key(mnemonic)
            && let Some(about) = describe(mnemonic)
        {
            self.listing.explain(mnemonic, about);
        }
        line.token(TokenKind::Opcode, mnemonic).plain(" ").pad_to(column).results = Some(0);
        self.listing.push(line)
    }

    fn cf(&mut self, cf: &Cf) -> &'static str {
        let name = match &cf.kind {
            CfKind::Alu(clause) => clause.op.name(),
            _ => cf.op().map_or("ALU_EXT", CfOp::name),
        };
        if let CfKind::Rat(rat) = &cf.kind {
            self.listing.explain(rat.op.name(), rat.op.about());
        }
        let line = self.start(Line::default(), name, 0);
        cf_operands(line, cf);
        line.text.truncate(line.text.trim_end().len());
        match &cf.kind {
            CfKind::Alu(clause) => clause.groups.iter().for_each(|group| self.group(group)),
            CfKind::Fetch(clause) => clause.fetches.iter().for_each(|fetch| self.fetch(fetch)),
            _ => {}
        }
        name
    }

    fn group(&mut self, group: &Group) {
        self.groups += 1;
        for (index, alu) in group.instrs.iter().enumerate() {
            let mut line = Line {
                vliw: Some(VliwSlot { group: self.groups, slot: alu.slot as u8 }),
                ..Line::default()
            };
            if index == 0 {
                line.plain(format_args!("{:5}", self.groups));
            }
            line.pad_to(5).plain(format_args!(" {}:", alu.slot.letter()));
            for (present, letter) in [(alu.update_exec_mask, "M"), (alu.update_predicate, "P")] {
                if present {
                    line.token(TokenKind::Modifier, letter);
                }
            }
            line.plain(["", "", " 0", " 1"][alu.predicate as usize]).plain(" ").pad_to(11);
            let name = if alu.is_lds() {
                format!("LDS_{}", alu.lds_op.name())
            } else {
                alu.op.name().to_owned()
            };
            let chip = self.chip;
            let line = self.start(line, &(name + if alu.clamp { "_sat" } else { "" }), 30);
            line.results = Some(alu.write.into());
            alu_operands(chip, line, alu, &group.literals);
        }
        for &bits in &group.literals {
            let text = format!("{:.6} ({})", f32::from_bits(bits), bits as i32);
            self.listing.line().pad_to(11).token(TokenKind::Constant, text);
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
        let (chip, mut indent) = (self.chip, Line::default());
        indent.pad_to(6);
        let line = self.start(indent, name, 22);
        line.results = Some((!matches!(fetch, Fetch::Gds(gds) if gds.tess_factor)).into());
        match fetch {
            Fetch::Tex(tex) => tex_operands(line, tex),
            Fetch::Vtx(vtx) => vtx_operands(chip, line, vtx),
            Fetch::Scratch(read) => scratch_operands(line, read),
            Fetch::Gds(gds) => gds_operands(line, gds),
        }
    }
}

fn cf_operands(line: &mut Line, cf: &Cf) {
    match &cf.kind {
        CfKind::Flow(flow) => {
            let target = format!("@{}", 2 * flow.target);
            line.token(
                if flow.target == 0 { TokenKind::Constant } else { TokenKind::Block(flow.target) },
                target,
            );
            modifier(line, flow.condition != 0, format_args!("CND:{}", flow.condition));
            modifier(line, flow.pop_count != 0, format_args!("POP:{}", flow.pop_count));
            modifier(line, flow.count != 0, format_args!("STREAM{}", flow.count));
        }
        CfKind::AluExtension(_) => {}
        CfKind::Alu(clause) => clause_operands(line, clause),
        CfKind::Fetch(clause) => {
            _ = line.plain(format_args!("{} @{}", clause.fetches.len(), 2 * clause.address))
        }
        CfKind::Export(export) => export_operands(line, export),
        CfKind::Memory(write) => memory_operands(line, write, |_| {}),
        CfKind::Rat(rat) => memory_operands(line, &rat.write, |line| {
            line.plain(format_args!("RAT{}", rat.id));
            if rat.id_index != IndexMode::None {
                line.plain(format_args!("[IDX{}]", rat.id_index as u8 - 1));
            }
            line.plain(" ").token(TokenKind::Opcode, rat.op.name()).plain(" ");
        }),
    }
    let is_write = matches!(cf.kind, CfKind::Export(_) | CfKind::Memory(_) | CfKind::Rat(_));
    modifier(line, cf.whole_quad_mode, if is_write { "MARK" } else { "WQM" });
    modifier(line, !cf.barrier, "NO_BARRIER");
    modifier(line, cf.valid_pixel_mode, "VPM");
    modifier(line, cf.end_of_program, "EOP");
}

fn clause_operands(line: &mut Line, clause: &AluClause) {
    line.plain(format_args!("{} @{}", clause.size(), 2 * clause.address));
    for (index, set) in
        clause.kcache.iter().enumerate().filter(|(_, set)| set.mode != KcacheMode::Unused)
    {
        let (range, indexed) = (set.range(), format!(" {}", index_name(set.buffer_index)));
        let text = format!(
            "KC{index}[CB{}:{}-{}{}]",
            set.buffer,
            range.start,
            range.end,
            indexed.trim_end()
        );
        line.plain(" ").token(TokenKind::Constant, text);
    }
}

fn export_operands(line: &mut Line, export: &Export) {
    let target = match export.target {
        ExportTarget::Pixel => "PIXEL",
        ExportTarget::Position => "POS",
        ExportTarget::Parameter => "PARAM",
    };
    line.pad_to(13)
        .token(TokenKind::Keyword, target)
        .plain(format_args!(" {} ", burst_range(export.base, export.burst)));
    let register =
        format!("R{}.{}", burst_range(export.gpr.into(), export.burst), letters(&export.swizzle));
    line.pad_to(24)
        .token(TokenKind::Register, register)
        .plain(format_args!("  ES:{}", export.element_size));
}

fn memory_operands(line: &mut Line, write: &MemoryWrite, target: impl FnOnce(&mut Line)) {
    let kind = format!(
        "WRITE{}{}",
        if write.indexed { "_IND" } else { "" },
        if write.acknowledge { "_ACK" } else { "" }
    );
    target(line.token(TokenKind::Keyword, kind).plain(" "));
    let masked = [0, 1, 2, 3].map(|chan| {
        if write.mask >> chan & 1 != 0 { Select::IDENTITY[chan] } else { Select::Masked }
    });
    let register = format!("R{}.{}", burst_range(write.gpr.into(), write.burst), letters(&masked));
    line.plain(burst_range(write.array_base, write.burst))
        .plain(" ")
        .token(TokenKind::Register, register);
    if write.indexed {
        gpr(line.plain(" "), write.index_gpr, false, "xyz");
    }
    line.plain(format_args!("  ES:{}", write.element_size));
    if write.array_size != 0xfff {
        line.plain(format_args!(" AS:{}", write.array_size));
    }
}

fn alu_operands(chip: &Chip, line: &mut Line, alu: &Alu, literals: &[u32]) {
    if alu.op == AluOp::MovaInt && chip.mova_sets_index {
        line.token(
            TokenKind::Register,
            ["AR", "CF_PC", "CF_IDX0", "CF_IDX1"][usize::from(alu.dst_gpr & 3)],
        );
    } else if alu.write {
        gpr(line, alu.dst_gpr, alu.dst_relative, alu.dst_chan.letter());
    } else {
        line.plain(format_args!("__.{}", alu.dst_chan.letter()));
    }
    for src in alu.sources() {
        line.plain(", ").plain(if src.neg { "-" } else { "" }).plain(if src.abs {
            "|"
        } else {
            ""
        });
        source(line, src, literals).plain(if src.abs { "|" } else { "" });
    }
    modifier(line, alu.scale as u8 != 0, ["", "*2", "*4", "/2"][alu.scale as usize]);
    modifier(line, alu.bank_swizzle != 0, format_args!("BS:{}", alu.bank_swizzle));
}

fn source<'a>(line: &'a mut Line, src: &Src, literals: &[u32]) -> &'a mut Line {
    let chan = src.chan.letter();
    match src.source {
        Source::Gpr(number) => gpr(line, number, src.relative, chan),
        Source::Kcache { set, index } => {
            line.token(TokenKind::Constant, format_args!("KC{set}[{index}].{chan}"))
        }
        Source::Literal => {
            let bits = literals.get(src.chan as usize).copied().unwrap_or_default();
            line.token(
                TokenKind::Constant,
                format_args!("[0x{bits:08X} {:.6}]", f32::from_bits(bits)),
            )
        }
        Source::PreviousVector => line.token(TokenKind::Register, format_args!("PV.{chan}")),
        Source::PreviousScalar => line.token(TokenKind::Register, "PS"),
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
    gpr(line, tex.dst_gpr, tex.dst_relative, letters(&tex.dst_swizzle)).plain(", ");
    gpr(line, tex.src_gpr, tex.src_relative, letters(&tex.src_swizzle))
        .plain(format_args!(", RID:{}", tex.resource));
    modifier(
        line,
        tex.resource_index != IndexMode::None,
        format_args!("RQ_{}", index_name(tex.resource_index)),
    );
    line.plain(format_args!(", SID:{}", tex.sampler));
    modifier(
        line,
        tex.sampler_index != IndexMode::None,
        format_args!("SQ_{}", index_name(tex.sampler_index)),
    );
    modifier(line, tex.lod_bias != 0, format_args!("LB:{}", tex.lod_bias));
    line.plain(" CT:").plain(String::from_iter(
        tex.normalized.map(|normalized| if normalized { 'N' } else { 'U' }),
    ));
    for (axis, offset) in ["X", "Y", "Z"].into_iter().zip(tex.offsets) {
        modifier(line, offset != 0, format_args!("O{axis}:{offset}"));
    }
    modifier(line, tex.modifier != 0, format_args!("MOD:{}", tex.modifier));
}

fn format_operands(line: &mut Line, format: &Format) {
    let [from_resource, signed, no_zero] =
        [format.from_resource, format.signed, format.no_zero].map(u8::from);
    let (data, number) = (format.data.0, format.number);
    line.plain(format_args!(
        " UCF:{from_resource} FMT(DTA:{data} NUM:{number} COMP:{signed} MODE:{no_zero})"
    ));
}

fn vtx_operands(chip: &Chip, line: &mut Line, vtx: &Vtx) {
    gpr(line, vtx.dst_gpr, vtx.dst_relative, letters(&vtx.dst_swizzle)).plain(", ");
    gpr(line, vtx.src_gpr, vtx.src_relative, vtx.src_chan.letter());
    modifier(line, vtx.offset != 0, format_args!("+{}b", vtx.offset))
        .plain(format_args!(", RID:{}", vtx.resource));
    modifier(line, vtx.kind == FetchKind::Vertex, "VERTEX");
    modifier(line, vtx.kind == FetchKind::Instance, "INSTANCE");
    modifier(
        line,
        chip.vertex_cache && vtx.mega_fetch_count != 0,
        format_args!("MFC:{}", vtx.mega_fetch_count),
    );
    modifier(
        line,
        vtx.resource_index != IndexMode::None,
        format_args!("SQ_{}", index_name(vtx.resource_index)),
    );
    format_operands(line, &vtx.format);
}

fn scratch_operands(line: &mut Line, read: &ScratchRead) {
    gpr(line, read.dst_gpr, read.dst_relative, letters(&read.dst_swizzle)).plain(", ");
    gpr(line, read.src_gpr, false, format_args!("{}x", read.src_chan.letter())).plain(", RID:0");
    modifier(line, read.uncached, "UNCACHED");
    modifier(line, read.indexed, "INDEXED:1");
    let (size, base, length) = (read.element_size, read.array_base, read.array_size);
    line.plain(format_args!(" ELEM_SIZE:{size} ARRAY_BASE:{base} ARRAY_SIZE:{length}"));
    format_operands(line, &read.format);
}

fn gds_operands(line: &mut Line, gds: &Gds) {
    if !gds.tess_factor {
        gpr(line, gds.dst_gpr, false, letters(&gds.dst_swizzle)).plain(", ");
    }
    gpr(line, gds.src_gpr, false, letters(&gds.src_swizzle[..3]));
    if !gds.tess_factor {
        gpr(line.plain(", "), gds.second_src_gpr, false, "");
    }
    modifier(line, gds.alloc_consume, format_args!("UAV: {}", gds.uav));
    modifier(
        line,
        gds.uav_index != IndexMode::None,
        format_args!("[{}]", index_name(gds.uav_index)),
    );
}
