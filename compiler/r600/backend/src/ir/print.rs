//! Prints the IR. `S7.x` is register 7 in channel x, and `@R2` or `@T0` is the GPR that it was given.

use std::borrow::Cow;

use core_listing::{Line, Listing, LiveRange, Pressure, TokenKind, VliwSlot};
use r600_isa::{Chip, ExportTarget, Fetch, KcacheMode, Slot};

use super::{Block, Class, End, Instr, Missed, Op, Program, Reg, Src, Uniform, Value};
use crate::liveness::Liveness;

const GLOSSARY: &[(&str, &str)] = &[
    (
        "BLOCK",
        "A run of instructions; once scheduled, one clause. Ids come from one counter, so they are unique.",
    ),
    (
        "ALU",
        "A clause of arithmetic groups, which share their kcache lines and clause temporaries.",
    ),
    ("TEX", "A clause of fetches through the texture cache. Other waves run while it waits."),
    ("VTX", "A clause of fetches from buffers. Other waves run while it waits."),
    ("GDS", "A clause of accesses to the memory that the whole chip shares."),
    (
        "CF",
        "Instructions of the control-flow program itself, such as exports. They are in no clause.",
    ),
    ("INPUTS", "The registers that the hardware fills before the program starts."),
    ("DOT", "A dot product, which will take one slot for each pair of sources."),
    ("LANE_ID", "The lane's number in its wave, from two MBCNT instructions."),
    ("SET_INDEX", "Loads an index register, which later clauses add to a resource's id."),
    ("READ_ARRAY", "A MOV from the GPR that the address register picks."),
    ("WRITE_ARRAY", "A MOV to the GPR that the address register picks."),
    ("IF", "Pushes the active mask, and keeps the lanes that the predicate chose."),
    ("ENDIF", "Pops the active mask."),
    (
        "{local}",
        "Written and read within this clause only, so it may take a clause temporary and cost no GPR.",
    ),
];

pub fn listing(program: &Program) -> Listing {
    let mut printer =
        Printer { program, listing: Listing::default(), groups: 0, depth: 0, loop_depth: 0 };
    let liveness = Liveness::of(program);
    let mut pressure = liveness.pressure(program).into_iter();
    // The first line of each of the analysis's steps.
    let mut step_lines = Vec::new();
    printer
        .listing
        .line()
        .token(TokenKind::Keyword, "Shader:")
        .plain(" ")
        .plain(program.config.stage.name());
    for (block, preds) in program.blocks.iter().zip(program.predecessors()) {
        let first_line = printer.listing.lines.len();
        printer.header(block, preds.iter().map(|&pred| program.blocks[pred].id).collect());
        step_lines.push(first_line as u32);
        for instr in &block.instrs {
            step_lines
                .extend((!instr.continues_group()).then_some(printer.listing.lines.len() as u32));
            printer.instr(instr).pressure = pressure.next();
        }
        printer.end(block);
        printer.listing.lines[first_line..].iter_mut().for_each(|line| line.block = Some(block.id));
    }
    GLOSSARY.iter().for_each(|(token, about)| printer.listing.explain(token, about));
    step_lines.push(printer.listing.lines.len() as u32);
    Listing { live_ranges: live_ranges(program, &liveness, &step_lines), ..printer.listing }
}

fn live_ranges(program: &Program, liveness: &Liveness, step_lines: &[u32]) -> Vec<LiveRange> {
    let line_at = |point: u32| step_lines[point as usize / 2];
    let of_reg = |reg: Reg| {
        let mut range =
            LiveRange { value: reg.0, size: Pressure { vector: 1, scalar: 0 }, lines: Vec::new() };
        liveness
            .intervals(reg)
            .iter()
            .for_each(|&(start, end)| range.extend(line_at(start)..line_at(end)));
        range
    };
    program.regs.all().map(of_reg).filter(|range| !range.lines.is_empty()).collect()
}

struct Printer<'a> {
    program: &'a Program,
    listing: Listing,
    groups: u32,
    depth: usize,
    loop_depth: u32,
}

/// The mnemonic, and what else the instruction holds.
fn name_and_detail(op: &Op) -> (Cow<'static, str>, String) {
    let plain = |name: &'static str| (name.into(), String::new());
    match op {
        Op::Alu(op) => plain(op.name()),
        Op::Dot => plain("DOT"),
        Op::Cube => plain("CUBE"),
        Op::Interpolate(op, param) => (op.name().into(), format!("Param{param}")),
        Op::LaneId => plain("LANE_ID"),
        Op::Lds(op, _) => (format!("LDS_{}", op.name()).into(), String::new()),
        Op::SetIndex(mode) => ("SET_INDEX".into(), format!("CF_IDX{}", *mode as u8 - 1)),
        Op::ReadArray => plain("READ_ARRAY"),
        Op::WriteArray => plain("WRITE_ARRAY"),
        Op::Fetch(Fetch::Tex(tex)) => {
            (tex.op.name().into(), format!("RID:{} SID:{}", tex.resource, tex.sampler))
        }
        Op::Fetch(Fetch::Vtx(vtx)) if vtx.query_size => {
            ("GET_BUFFER_RESINFO".into(), format!("RID:{}", vtx.resource))
        }
        Op::Fetch(Fetch::Vtx(vtx)) => {
            ("VFETCH".into(), format!("+{}b RID:{}", vtx.offset, vtx.resource))
        }
        Op::Fetch(Fetch::Scratch(read)) => ("READ_SCRATCH".into(), format!("@{}", read.array_base)),
        Op::Fetch(Fetch::Gds(gds)) if gds.tess_factor => plain("TF_WRITE"),
        Op::Fetch(Fetch::Gds(gds)) => (format!("GDS_{}", gds.op.name()).into(), String::new()),
        Op::ClearIfValid(_) => ("VFETCH".into(), "0 VPM".into()),
        Op::Export(export) => {
            let target = match export.target {
                ExportTarget::Pixel => "PIXEL",
                ExportTarget::Position => "POS",
                ExportTarget::Parameter => "PARAM",
            };
            (
                if export.done { "EXPORT_DONE" } else { "EXPORT" }.into(),
                format!("{target} {}", export.base),
            )
        }
        Op::Memory(write) => (write.op.name().into(), format!("@{}", write.array_base)),
        Op::Rat(rat) => ("MEM_RAT".into(), format!("RAT{} {}", rat.id, rat.op.name())),
        Op::Flow(flow) => plain(flow.op.name()),
        Op::CallFetch => plain("CALL_FS"),
        Op::Inputs => plain("INPUTS"),
    }
}

impl Printer<'_> {
    /// Deep nesting stops indenting, so that the listing's size stays linear.
    fn indented(&self, mut line: Line, extra: usize) -> Line {
        line.pad_to(2 * self.depth.min(24) + extra);
        line
    }

    fn header(&mut self, block: &Block, preds: Vec<u32>) {
        self.listing.blocks.push(core_listing::Block {
            id: block.id,
            label: format!("BLOCK {}", block.id),
            first_line: self.listing.lines.len() as u32,
            kinds: block.class.iter().map(|class| class.name().into()).collect(),
            logical_preds: preds,
            linear_preds: Vec::new(),
            loop_depth: self.loop_depth,
            old_id: block.old_id,
        });
        let line = self.listing.push(self.indented(Line::default(), 0));
        line.token(TokenKind::Keyword, "BLOCK")
            .plain(" ")
            .token(TokenKind::Block(block.id), block.id);
        if let (Some(class), Some(old_id)) = (block.class, block.old_id) {
            line.plain(" ").token(TokenKind::BlockKind, class.name());
            line.plain(" ").token(TokenKind::Comment, format_args!("(was {old_id})"));
        }
        for (index, set) in
            block.kcache.iter().enumerate().filter(|(_, set)| set.mode != KcacheMode::Unused)
        {
            let text =
                format!("KC{index}[CB{}:{}-{}]", set.buffer, set.range().start, set.range().end);
            line.plain(" ").token(TokenKind::Constant, text);
        }
    }

    fn end(&mut self, block: &Block) {
        let (name, closes, opens) = match block.end {
            End::Next => return,
            End::If => ("IF", 0, 1),
            End::Else => ("ELSE", 1, 1),
            End::Merge => ("ENDIF", 1, 0),
            End::Loop => ("LOOP_START_DX10", 0, 1),
            End::Repeat => ("LOOP_END", 1, 0),
            End::Break => ("LOOP_BREAK", 0, 0),
            End::Continue => ("LOOP_CONTINUE", 0, 0),
        };
        self.depth = self.depth.saturating_sub(closes);
        let line = self
            .listing
            .push(self.indented(Line::of(block.end_id), 0))
            .token(TokenKind::Keyword, name);
        if block.skips_helpers {
            line.plain(" ").token(TokenKind::Modifier, "VPM");
        }
        self.depth += opens;
        self.loop_depth += u32::from(block.end == End::Loop);
        self.loop_depth = self.loop_depth.saturating_sub(u32::from(block.end == End::Repeat));
        self.explain(name);
    }

    fn explain(&mut self, name: &str) {
        if !self.listing.glossary.contains_key(name)
            && let Some(about) = r600_isa::describe(name).filter(|_| name != "DOT")
        {
            self.listing.explain(name, about);
        }
    }

    fn instr(&mut self, instr: &Instr) -> &mut Line {
        let mut line = self.indented(Line::of(instr.id), 2);
        if let Some(issue) = instr.issue {
            self.groups += u32::from(issue.starts_group);
            match issue.starts_group {
                true => line.plain(format_args!("{:>3} ", self.groups)),
                false => line.plain("    "),
            };
            line.plain((issue.slot.letter(), ": "));
            line.vliw = Some(VliwSlot { group: self.groups, slot: issue.slot as u8 });
            line.note = issue.missed.map(Missed::note);
        }
        let (name, detail) = name_and_detail(&instr.op);
        self.explain(&name);
        line.token(TokenKind::Opcode, name);
        for &dst in &instr.dsts {
            match dst {
                Some(reg) => self.reg(line.plain(" "), reg, TokenKind::Def(reg.0)),
                None => _ = line.plain(" _"),
            }
        }
        for (position, &src) in instr.srcs.iter().enumerate() {
            let starts_operand = instr.class() != Class::Alu && position % 4 == 0;
            self.src(
                line.plain(if position == 0 {
                    " : "
                } else if starts_operand {
                    " | "
                } else {
                    " "
                }),
                src,
            );
        }
        let is_local = instr.written().any(|reg| self.program.regs[reg].clause_local);
        let scale = ["", "*2", "*4", "/2"][instr.scale as usize];
        let clamp = if instr.clamp { "CLAMP" } else { "" };
        for text in [&detail, scale, clamp].into_iter().filter(|text| !text.is_empty()) {
            line.plain(" ").token(TokenKind::Modifier, text);
        }
        if is_local {
            line.plain(" ").token(TokenKind::ClauseLocal, "{local}");
        }
        self.listing.push(line)
    }

    fn reg(&self, line: &mut Line, reg: Reg, kind: TokenKind) {
        let info = self.program.regs[reg];
        line.token(kind, ('S', reg.0));
        match info.gpr.map(|gpr| (gpr, gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP))) {
            Some((_, Some(temp))) => _ = line.plain("@").token(TokenKind::ClauseLocal, ('T', temp)),
            Some((gpr, None)) => _ = line.plain("@").token(TokenKind::Register, ('R', gpr)),
            None => {}
        }
        if let Some(chan) = info.chan {
            line.plain(".").plain(chan.letter());
        }
    }

    fn src(&self, line: &mut Line, src: Src) {
        let bar = if src.abs { "|" } else { "" };
        line.plain(if src.neg { "-" } else { "" }).plain(bar);
        match (src.value, src.forwarded) {
            (Value::Reg(reg), Some(Slot::T)) => _ = line.token(TokenKind::Use(reg.0), "PS"),
            (Value::Reg(reg), Some(slot)) => {
                _ = line.token(TokenKind::Use(reg.0), ("PV.", slot.letter()))
            }
            (Value::Reg(reg), None) => self.reg(line, reg, TokenKind::Use(reg.0)),
            (Value::Unused, _) => _ = line.plain("_"),
            (Value::Const(bits), _) => _ = line.token(TokenKind::Constant, constant(bits)),
            (Value::Uniform(Uniform { buffer, vector, chan }), _) => {
                line.token(
                    TokenKind::Constant,
                    format_args!("CB{buffer}[{vector}].{}", chan.letter()),
                );
            }
            (Value::Param(index, chan), _) => {
                _ = line.token(TokenKind::Name, format_args!("Param{index}.{}", chan.letter()))
            }
            (Value::Special(special), _) => _ = line.token(TokenKind::Name, special.name()),
        }
        line.plain(bar);
    }
}

/// `I[..]` is an inline constant and `L[..]` a literal; either shows as a float if it looks like one.
fn constant(bits: u32) -> String {
    let kind = if Src::inline(bits, false).is_some() { 'I' } else { 'L' };
    match f32::from_bits(bits) {
        float if (1e-12..1e12).contains(&float.abs()) => format!("{kind}[{float:?}]"),
        _ if (bits as i32).unsigned_abs() < 1 << 16 => format!("{kind}[{}]", bits as i32),
        _ => format!("{kind}[{bits:#x}]"),
    }
}
