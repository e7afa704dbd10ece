//! Prints a program the way Mesa prints ACO's IR.

mod fields;
mod live_ranges;

use core_listing::{Line, Listing, Pressure, Text, TokenKind};
use core_pipeline::Part;
use core_pipeline::executable::gcn::HwStage;
use gcn_isa::Reg;

use crate::analysis::lifetimes::is_crowded;
use crate::analysis::liveness::Liveness;
use crate::analysis::registers;
use crate::{
    Attributes, Block, BlockId, BlockKind, Instruction, Op, Operand, Phase, Program, Pseudo,
    RegClass, Temp, Value,
};

/// A block's label, and the comment with its edges.
const HEADER_LINES: u32 = 2;

/// A hardware stage's short name, and its name in dumps.
pub fn stage_names(stage: HwStage) -> (&'static str, &'static str) {
    match stage {
        HwStage::Local => ("LS", "LOCAL_SHADER"),
        HwStage::Hull | HwStage::HullEpilog => ("HS", "HULL_SHADER"),
        HwStage::Export => ("ES", "EXPORT_SHADER"),
        HwStage::Geometry => ("GS", "LEGACY_GEOMETRY_SHADER"),
        HwStage::Vertex => ("VS", "VERTEX_SHADER"),
        HwStage::Ngg => ("NGG", "NEXT_GEN_GEOMETRY_SHADER"),
        HwStage::Pixel | HwStage::PixelEpilog => ("PS", "PIXEL_SHADER"),
        HwStage::Compute => ("CS", "COMPUTE_SHADER"),
    }
}

fn part_name(part: &Part) -> &'static str {
    match part {
        Part::Stage(stage) => stage.abbreviation(),
        Part::GsCopy => "GS_COPY",
        Part::Epilog => "EPILOG",
        _ => unreachable!("these chips have no {part} program"),
    }
}

pub fn listing(program: &Program) -> Listing {
    let mut listing = Listing::default();
    let parts = program.parts.iter().map(part_name).collect::<Vec<_>>().join("+");
    let stage = stage_names(program.config.stage).1;
    listing
        .line()
        .token(TokenKind::Comment, format_args!("ACO shader stage: SW ({parts}), HW ({stage})"));
    let mut pressure = analyse(program, &mut listing).into_iter();
    for (id, block) in program.block_ids().zip(&program.blocks) {
        if is_bypassed(program, id) {
            continue;
        }
        block_header(&mut listing, program, id);
        for instr in &block.instructions {
            let id_if_any = Some(instr.id).filter(|&id| id != core_listing::InstrId::default());
            let divergent =
                instr.result().map(|result| result.is_vgpr()).filter(|&is_vgpr| is_vgpr);
            let mut line = Line {
                id: id_if_any,
                block: Some(id.0),
                pressure: pressure.next(),
                divergent,
                ..Line::default()
            };
            instruction(&mut line, instr, block);
            listing.push(line);
            listing.explain(instr.op.name(), about(instr.op));
        }
    }
    listing
}

fn about(op: Op) -> &'static str {
    match op {
        Op::Machine(opcode) => opcode.info().about,
        Op::Pseudo(pseudo) => pseudo.about(),
    }
}

/// Adds the live ranges, and gives each instruction's pressure; none while the code is neither SSA nor machine code.
fn analyse(program: &Program, listing: &mut Listing) -> Vec<Pressure> {
    match program.phase {
        // Until spilling has thinned such a program out, exact liveness would take too long.
        Phase::Selected | Phase::PhisLowered if is_crowded(program) => Vec::new(),
        Phase::Selected | Phase::PhisLowered | Phase::Allocated => {
            let mut flagged = program.clone();
            let liveness = Liveness::new(&mut flagged);
            listing.live_ranges = live_ranges::live_ranges(
                &flagged,
                &liveness,
                listing.lines.len() as u32,
                HEADER_LINES,
            );
            let demand = liveness.demand.into_items();
            demand
                .map(|demand| Pressure { vector: demand.vgprs as u32, scalar: demand.sgprs as u32 })
                .collect()
        }
        Phase::OutOfSsa => Vec::new(),
        Phase::Machine => registers::pressure(program),
    }
}

/// Whether the block is empty and every jump goes past it. Such a block is not listed.
fn is_bypassed(program: &Program, id: BlockId) -> bool {
    let block = &program[id];
    program.phase == Phase::Machine
        && block.instructions.is_empty()
        && block.linear_preds.is_empty()
        && id != BlockId(0)
}

/// The listed blocks that a lane can come from.
fn logical_preds(program: &Program, id: BlockId) -> Vec<BlockId> {
    let (mut preds, mut passed) = (Vec::new(), Vec::new());
    let mut pending: Vec<BlockId> = program[id].logical_preds.iter().rev().copied().collect();
    while let Some(pred) = pending.pop() {
        if !is_bypassed(program, pred) {
            preds.push(pred);
        } else if !passed.contains(&pred) {
            passed.push(pred);
            pending.extend(program[pred].logical_preds.iter().rev());
        }
    }
    preds.dedup();
    preds
}

fn block_header(listing: &mut Listing, program: &Program, id: BlockId) {
    let (block, logical_preds) = (&program[id], logical_preds(program, id));
    let kinds = || BlockKind::DESCRIPTIONS.iter().filter(|(kind, ..)| block.is(*kind));
    let numbers = |preds: &[BlockId]| preds.iter().map(|pred| pred.0).collect();
    listing.blocks.push(core_listing::Block {
        id: id.0,
        label: id.to_string(),
        first_line: listing.lines.len() as u32,
        kinds: kinds().map(|&(_, name, _)| name.into()).collect(),
        logical_preds: numbers(&logical_preds),
        linear_preds: numbers(&block.linear_preds),
        loop_depth: block.loop_depth,
        old_id: None,
    });
    kinds().for_each(|&(_, name, about)| listing.explain(name, about));
    let in_block = || Line { block: Some(id.0), ..Line::default() };
    listing.push(in_block()).token(TokenKind::Block(id.0), id);
    let line = listing.push(in_block());
    for (title, preds) in
        [("/* logical preds: ", &logical_preds[..]), ("/ linear preds: ", &block.linear_preds)]
    {
        line.token(TokenKind::Comment, title);
        for pred in preds {
            line.token(TokenKind::Block(pred.0), pred).plain(", ");
        }
    }
    line.token(TokenKind::Comment, "/ kind: ");
    for (_, name, _) in kinds() {
        line.token(TokenKind::BlockKind, name).plain(", ");
    }
    line.token(TokenKind::Comment, "*/");
}

pub fn instruction(line: &mut Line, instr: &Instruction, block: &Block) {
    line.plain("\t").results =
        Some(instr.definitions.iter().filter(|result| result.reg.is_some()).count() as u8);
    for (index, result) in instr.definitions.iter().enumerate() {
        line.plain(if index == 0 { " " } else { ",  " })
            .token(TokenKind::Type, result.class())
            .plain(": ");
        for (attribute, text) in [(Attributes::PRECISE, "(precise)"), (Attributes::NUW, "(nuw)")] {
            if index == 0 && instr.has(attribute) {
                line.token(TokenKind::Modifier, text);
            }
        }
        match result.temp() {
            Some(temp) => line.token(TokenKind::Def(temp.id()), temp),
            None => line.plain("%0"),
        };
        register(line, result.reg, result.size());
    }
    line.plain(if instr.definitions.is_empty() { "" } else { " = " })
        .token(TokenKind::Opcode, instr.op.name());
    let valu = instr.valu();
    for (index, &source) in instr.operands.iter().enumerate() {
        let [negated, absolute] =
            [valu.neg, valu.abs].map(|bits| index < 3 && bits >> index & 1 != 0);
        let bar = if absolute { "|" } else { "" };
        line.plain(if index == 0 { " " } else { ", " })
            .plain(if negated { "-" } else { "" })
            .plain(bar);
        operand(line, source);
        line.plain(bar);
    }
    if matches!(instr.op, Op::Pseudo(Pseudo::Branch | Pseudo::BranchIfZero)) {
        for (index, succ) in block.linear_succs.iter().rev().enumerate() {
            line.plain(if index == 0 { " " } else { ", " }).token(TokenKind::Block(succ.0), succ);
        }
    }
    fields::modifiers(line, instr);
}

fn operand(line: &mut Line, operand: Operand) {
    match operand.value {
        Value::Temp(temp) => line.token(TokenKind::Use(temp.id()), temp),
        Value::Register(_) => line.plain("%0"),
        Value::Undefined(class) => {
            line.token(TokenKind::Type, class).plain(": ").token(TokenKind::Keyword, "undef")
        }
        Value::Label(block) => line.token(TokenKind::Block(block.0), block),
        Value::Constant(bits) => line.token(TokenKind::Constant, Constant(bits)),
        Value::WideConstant(value) => line.token(TokenKind::Constant, Constant(value as u32)),
    };
    register(line, operand.reg, operand.size());
}

impl Text for Temp {
    fn append_to(&self, line: &mut String) {
        ('%', self.id()).append_to(line);
    }
}

impl Text for RegClass {
    fn append_to(&self, line: &mut String) {
        (if self.is_vgpr() { 'v' } else { 's' }, self.size()).append_to(line);
    }
}

impl Text for BlockId {
    fn append_to(&self, line: &mut String) {
        ("BB", self.0).append_to(line);
    }
}

/// Inline constants print as what they mean, and literals in hexadecimal.
struct Constant(u32);

impl Text for Constant {
    fn append_to(&self, line: &mut String) {
        match gcn_isa::Operand::constant32(self.0) {
            gcn_isa::Operand::Inline(248) => "1/(2*PI)".append_to(line),
            gcn_isa::Operand::Inline(240..) => {
                format_args!("{:.1}", f32::from_bits(self.0)).append_to(line)
            }
            gcn_isa::Operand::Inline(_) => (self.0 as i32).append_to(line),
            _ => format_args!("{:#x}", self.0).append_to(line),
        }
    }
}

fn register(line: &mut Line, reg: Option<Reg>, size: usize) {
    let Some(reg) = reg else { return };
    let (file, first) = (if reg.is_vgpr() { 'v' } else { 's' }, reg.index());
    let special = [
        (Reg::VCC, "vcc"),
        (Reg::VCC_HI, "vcc_hi"),
        (Reg::M0, "m0"),
        (Reg::NULL, "null"),
        (Reg::EXEC, "exec"),
        (Reg::EXEC_HI, "exec_hi"),
        (Reg::SCC, "scc"),
    ];
    match special.iter().find(|(known, _)| *known == reg) {
        Some((_, name)) => line.plain(":").token(TokenKind::Register, name),
        None if size == 1 => {
            line.plain(":").token(TokenKind::Register, ((file, '['), (first, ']')))
        }
        None => line
            .plain(":")
            .token(TokenKind::Register, format_args!("{file}[{first}-{}]", first + size - 1)),
    };
}
