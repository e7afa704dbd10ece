//! Prints the IR. `S7.x` is register 7 in channel x, and `@R2` or `@T0` is the GPR that it was
//! given.

use std::borrow::Cow;

use core_listing::{Line, Listing, LiveRange, Pressure, TokenKind, VliwSlot};
use r600_isa::{Chip, Fetch, KcacheMode, Slot};

use super::{Block, Class, End, Instr, Missed, Op, Program, Reg, Src, Uniform, Value};
use crate::liveness::{Liveness, step_of};

/// Deeper nesting stops indenting, so that the listing's size stays linear.
const MAX_INDENT_DEPTH: usize = 24;

/// The tooltips for the words that the hardware's own tables lack.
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
    let title = printer.listing.line();
    title.token(TokenKind::Keyword, "Shader:").plain(" ").plain(program.config.stage.name());

    let liveness = Liveness::of(program);
    let mut pressure = liveness.pressure(program).into_iter();
    // The first line of each step of the liveness analysis.
    let mut step_lines = Vec::new();
    for (block, preds) in program.blocks.iter().zip(program.predecessors()) {
        let first_line = printer.next_line();
        step_lines.push(first_line);
        printer.header(block, preds.iter().map(|&pred| program.blocks[pred].id).collect());
        for group in block.groups() {
            step_lines.push(printer.next_line());
            for instr in group {
                printer.instr(instr).pressure = pressure.next();
            }
        }
        printer.end(block);
        for line in &mut printer.listing.lines[first_line as usize..] {
            line.block = Some(block.id);
        }
    }
    step_lines.push(printer.next_line());

    for (token, about) in GLOSSARY {
        printer.listing.explain(token, about);
    }
    Listing { live_ranges: live_ranges(program, &liveness, &step_lines), ..printer.listing }
}

fn live_ranges(program: &Program, liveness: &Liveness, step_lines: &[u32]) -> Vec<LiveRange> {
    let mut ranges = Vec::new();
    for reg in program.regs.all() {
        let size = Pressure { vector: 1, scalar: 0 };
        let mut range = LiveRange { value: reg.as_u32(), size, lines: Vec::new() };
        for interval in liveness.intervals(reg) {
            range.extend(step_lines[step_of(interval.start)]..step_lines[step_of(interval.end)]);
        }
        if !range.lines.is_empty() {
            ranges.push(range);
        }
    }
    ranges
}

struct Printer<'a> {
    program: &'a Program,
    listing: Listing,
    /// How many ALU groups have been printed.
    groups: u32,
    /// How many `if`s and loops are open.
    depth: usize,
    loop_depth: u32,
}

/// The mnemonic, and what else the instruction holds.
fn name_and_detail(op: &Op) -> (Cow<'static, str>, String) {
    let plain = |name: &'static str| (name.into(), String::new());
    match op {
        Op::Alu(op) | Op::Double(op) => plain(op.name()),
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
            let name = if export.done { "EXPORT_DONE" } else { "EXPORT" };
            (name.into(), format!("{} {}", export.target.name(), export.base))
        }
        Op::Memory(write) => (write.op.name().into(), format!("@{}", write.array_base)),
        Op::Rat(rat) => ("MEM_RAT".into(), format!("RAT{} {}", rat.id, rat.op.name())),
        Op::Flow(flow) => plain(flow.op.name()),
        Op::CallFetch => plain("CALL_FS"),
        Op::Inputs => plain("INPUTS"),
    }
}

impl Printer<'_> {
    /// The number that the next line will have.
    fn next_line(&self) -> u32 {
        self.listing.lines.len() as u32
    }

    fn indented(&self, mut line: Line, extra: usize) -> Line {
        line.pad_to(2 * self.depth.min(MAX_INDENT_DEPTH) + extra);
        line
    }

    fn header(&mut self, block: &Block, preds: Vec<u32>) {
        self.listing.blocks.push(core_listing::Block {
            id: block.id,
            label: format!("BLOCK {}", block.id),
            first_line: self.next_line(),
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
            let start = line.plain(" ").text.len();
            line.token(TokenKind::Comment, format_args!("(was {old_id})")).numbering_from(start);
        }
        for (index, set) in block.kcache.iter().enumerate() {
            if set.mode != KcacheMode::Unused {
                let std::ops::Range { start, end } = set.range();
                let text = format!("KC{index}[CB{}:{start}-{end}]", set.buffer);
                line.plain(" ").token(TokenKind::Constant, text);
            }
        }
    }

    fn end(&mut self, block: &Block) {
        let name = match block.end {
            End::Next => return,
            End::If => "IF",
            End::Else => "ELSE",
            End::Merge => "ENDIF",
            End::Loop => "LOOP_START_DX10",
            End::Repeat => "LOOP_END",
            End::Break => "LOOP_BREAK",
            End::Continue => "LOOP_CONTINUE",
        };
        // A program that fails validation is printed too, so the brackets may not match.
        if matches!(block.end, End::Else | End::Merge | End::Repeat) {
            self.depth = self.depth.saturating_sub(1);
        }
        let line = self.listing.push(self.indented(Line::of(block.end_id), 0));
        line.token(TokenKind::Keyword, name);
        if block.skips_helpers {
            line.plain(" ").token(TokenKind::Modifier, "VPM");
        }
        if matches!(block.end, End::If | End::Else | End::Loop) {
            self.depth += 1;
        }
        match block.end {
            End::Loop => self.loop_depth += 1,
            End::Repeat => self.loop_depth = self.loop_depth.saturating_sub(1),
            _ => {}
        }
        self.explain(name);
    }

    fn explain(&mut self, name: &str) {
        // Our `DOT` is a whole dot product, and the hardware's is one slot of one.
        if name != "DOT"
            && !self.listing.glossary.contains_key(name)
            && let Some(about) = r600_isa::describe(name)
        {
            self.listing.explain(name, about);
        }
    }

    fn instr(&mut self, instr: &Instr) -> &mut Line {
        let mut line = self.indented(Line::of(instr.id), 2);
        if let Some(issue) = instr.issue {
            if issue.starts_group {
                self.groups += 1;
                line.plain(format_args!("{:>3} ", self.groups));
            } else {
                line.plain("    ");
            }
            line.plain(issue.slot.letter()).numbering_from(0).plain(": ");
            line.vliw = Some(VliwSlot { group: self.groups, slot: issue.slot as u8 });
            line.note = issue.missed.map(Missed::note);
        }

        let (name, detail) = name_and_detail(&instr.op);
        self.explain(&name);
        line.token(TokenKind::Opcode, name);
        for &dst in &instr.dsts {
            if let Some(reg) = dst {
                self.reg(line.plain(" "), reg, TokenKind::Def(reg.as_u32()));
            } else {
                line.plain(" _");
            }
        }
        for (position, &src) in instr.srcs.iter().enumerate() {
            let starts_vector_operand = instr.class() != Class::Alu && position % 4 == 0;
            let separator = match position {
                0 => " : ",
                _ if starts_vector_operand => " | ",
                _ => " ",
            };
            self.src(line.plain(separator), src);
        }

        let clamp = if instr.clamp { "CLAMP" } else { "" };
        for text in [&detail, instr.scale.text(), clamp] {
            if !text.is_empty() {
                line.plain(" ").token(TokenKind::Modifier, text);
            }
        }
        if instr.written().any(|reg| self.program.regs[reg].clause_local) {
            line.plain(" ").token(TokenKind::ClauseLocal, "{local}");
        }
        self.listing.push(line)
    }

    fn reg<'l>(&self, line: &'l mut Line, reg: Reg, kind: TokenKind) -> &'l mut Line {
        let info = self.program.regs[reg];
        line.token(kind, format_args!("S{}", reg.as_u32()));
        // What tells where the value is kept starts after an `@` or a dot.
        let place = line.text.len() + 1;
        if let Some(gpr) = info.gpr {
            line.plain("@");
            match gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP) {
                Some(temp) => line.token(TokenKind::ClauseLocal, format_args!("T{temp}")),
                None => line.token(TokenKind::Register, format_args!("R{gpr}")),
            };
        }
        if let Some(chan) = info.chan {
            line.plain(".").plain(chan.letter());
        }
        // In an ALU group, the channel is the scheduler's choice.
        if info.gpr.is_some() || (info.chan.is_some() && line.vliw.is_some()) {
            line.numbering_from(place);
        }
        line
    }

    fn src(&self, line: &mut Line, src: Src) {
        let sign = if src.neg { "-" } else { "" };
        let bar = if src.abs { "|" } else { "" };
        line.plain(sign).plain(bar);
        match src.value {
            Value::Reg(reg) => {
                let kind = TokenKind::Use(reg.as_u32());
                match src.forwarded {
                    Some(Slot::T) => line.token(kind, "PS"),
                    Some(slot) => line.token(kind, format_args!("PV.{}", slot.letter())),
                    None => self.reg(line, reg, kind),
                }
            }
            Value::Unused => line.plain("_"),
            Value::Const(bits) => line.token(TokenKind::Constant, constant(bits)),
            Value::Uniform(Uniform { buffer, vector, chan }) => {
                let chan = chan.letter();
                line.token(TokenKind::Constant, format_args!("CB{buffer}[{vector}].{chan}"))
            }
            Value::Param(index, chan) => {
                line.token(TokenKind::Name, format_args!("Param{index}.{}", chan.letter()))
            }
            Value::Special(special) => line.token(TokenKind::Name, special.name()),
        };
        line.plain(bar);
    }
}

/// `I[..]` is an inline constant and `L[..]` a literal; either shows as a float if it looks like
/// one.
fn constant(bits: u32) -> String {
    let kind = if Src::inline(bits, false).is_some() { 'I' } else { 'L' };
    match f32::from_bits(bits) {
        float if (1e-12..1e12).contains(&float.abs()) => format!("{kind}[{float:?}]"),
        _ if (bits as i32).unsigned_abs() < 1 << 16 => format!("{kind}[{}]", bits as i32),
        _ => format!("{kind}[{bits:#x}]"),
    }
}
