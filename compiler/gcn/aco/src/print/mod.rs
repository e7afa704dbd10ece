//! Lists a program the way Mesa prints ACO's IR, with the register pressure and the live ranges
//! that the page draws beside it.

mod fields;
mod instruction;
mod live_ranges;
pub mod names;

use core_listing::{InstrId, Line, Listing, Pressure, TokenKind};
use core_pipeline::Part;
use core_pipeline::executable::gcn::HwStage;
use itertools::Itertools;

pub use instruction::instruction;
use instruction::label;

use crate::analysis::lifetimes::is_crowded;
use crate::analysis::liveness::Liveness;
use crate::analysis::registers;
use crate::{BlockId, BlockKind, Op, Phase, Program, Temp};

/// A block's label, and the comment with its edges.
pub const HEADER_LINES: u32 = 2;

pub struct StageNames {
    pub short: &'static str,
    in_dumps: &'static str,
}

pub fn stage_names(stage: HwStage) -> StageNames {
    let (short, in_dumps) = match stage {
        HwStage::Local => ("LS", "LOCAL_SHADER"),
        HwStage::Hull | HwStage::HullEpilog => ("HS", "HULL_SHADER"),
        HwStage::Export => ("ES", "EXPORT_SHADER"),
        HwStage::Geometry => ("GS", "LEGACY_GEOMETRY_SHADER"),
        HwStage::Vertex => ("VS", "VERTEX_SHADER"),
        HwStage::Ngg => ("NGG", "NEXT_GEN_GEOMETRY_SHADER"),
        HwStage::Pixel | HwStage::PixelEpilog => ("PS", "PIXEL_SHADER"),
        HwStage::Compute => ("CS", "COMPUTE_SHADER"),
    };
    StageNames { short, in_dumps }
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
    let parts = program.parts.iter().map(part_name).join("+");
    let stage = stage_names(program.config.stage).in_dumps;
    let title = format_args!("ACO shader stage: SW ({parts}), HW ({stage})");
    listing.line().token(TokenKind::Comment, title);

    let mut pressures = analyse(program, &mut listing).into_iter();
    for (id, block) in &program.blocks {
        if program.is_bypassed(id) {
            continue;
        }
        block_header(&mut listing, program, id);
        let mut is_second_half = false;
        for instr in &block.instructions {
            let mut line = line_in(id);
            if std::mem::replace(&mut is_second_half, instr.has(crate::Attributes::PAIRED)) {
                line.plain("  ").token(TokenKind::Modifier, "::");
                listing.explain("::", "Issues together with the instruction above (VOPD).");
            }
            // The markers of a block's logical part come from nowhere.
            if instr.id != InstrId::default() {
                line.id = Some(instr.id);
            }
            // An SGPR is not marked as uniform, since it may be a lane mask.
            if instr.result().is_some_and(Temp::is_vgpr) {
                line.divergent = Some(true);
            }
            line.pressure = pressures.next();
            instruction(&mut line, instr, block);
            listing.push(line);
            listing.explain(instr.op.name(), about(instr.op));
        }
    }
    listing.explain_all(&[TokenKind::Modifier], &gcn_isa::explain_sub_dword);
    listing
}

fn line_in(block: BlockId) -> Line {
    Line { block: Some(block.as_u32()), ..Line::default() }
}

fn about(op: Op) -> &'static str {
    match op {
        Op::Machine(opcode) => opcode.info().about,
        Op::Pseudo(pseudo) => pseudo.about(),
    }
}

/// Adds the live ranges, and gives each instruction's pressure; none while the code is neither SSA
/// nor machine code.
fn analyse(program: &Program, listing: &mut Listing) -> Vec<Pressure> {
    match program.phase {
        // Until spilling has thinned such a program out, exact liveness would take too long.
        Phase::Selected | Phase::PhisLowered if is_crowded(program) => Vec::new(),
        Phase::Selected | Phase::PhisLowered | Phase::Allocated => {
            // The analysis sets flags, and listing a program must not change it.
            let mut flagged = program.clone();
            let liveness = Liveness::new(&mut flagged);
            let first_line = listing.lines.len() as u32;
            listing.live_ranges = live_ranges::live_ranges(&flagged, &liveness, first_line);
            liveness.demand.into_items().map(live_ranges::pressure).collect()
        }
        Phase::OutOfSsa => Vec::new(),
        Phase::Machine => registers::pressure(program),
    }
}

/// The listed blocks that a lane can come from. A bypassed block stands for its own predecessors.
fn listed_logical_preds(program: &Program, id: BlockId) -> Vec<BlockId> {
    let mut preds = Vec::new();
    let mut seen_bypassed = Vec::new();
    let mut pending: Vec<BlockId> = program[id].logical_preds.iter().rev().copied().collect();
    while let Some(pred) = pending.pop() {
        if !program.is_bypassed(pred) {
            preds.push(pred);
        } else if !seen_bypassed.contains(&pred) {
            seen_bypassed.push(pred);
            pending.extend(program[pred].logical_preds.iter().rev());
        }
    }
    preds.dedup();
    preds
}

fn block_header(listing: &mut Listing, program: &Program, id: BlockId) {
    let block = &program[id];
    let logical_preds = listed_logical_preds(program, id);
    let kinds = BlockKind::DESCRIPTIONS.iter().filter(|(kind, ..)| block.is(*kind));
    let numbers = |preds: &[BlockId]| preds.iter().map(|pred| pred.as_u32()).collect();
    listing.blocks.push(core_listing::Block {
        id: id.as_u32(),
        label: id.to_string(),
        first_line: listing.lines.len() as u32,
        kinds: kinds.clone().map(|&(_, name, _)| name.into()).collect(),
        logical_preds: numbers(&logical_preds),
        linear_preds: numbers(&block.linear_preds),
        loop_depth: block.loop_depth,
        old_id: None,
    });
    for &(_, name, about) in kinds.clone() {
        listing.explain(name, about);
    }

    label(listing.push(line_in(id)), id);

    let comment = listing.push(line_in(id));
    list_blocks(comment, "/* logical preds: ", &logical_preds);
    list_blocks(comment, "/ linear preds: ", &block.linear_preds);
    comment.token(TokenKind::Comment, "/ kind: ");
    for (_, name, _) in kinds {
        comment.token(TokenKind::BlockKind, name).plain(", ");
    }
    comment.token(TokenKind::Comment, "*/");
}

fn list_blocks(line: &mut Line, title: &str, blocks: &[BlockId]) {
    line.token(TokenKind::Comment, title);
    for &block in blocks {
        label(line, block);
        line.plain(", ");
    }
}
