//! Checks the invariants of the IR:
//!
//! - Both graphs list each edge at both ends, and only a loop's header has an edge from a later
//!   block.
//! - Phis come first, with an operand for each predecessor in their graph.
//! - Until allocation, each temporary has one definition, which dominates its uses in the graph
//!   that it flows along.
//! - Operands and results have the sizes and register files that their instruction can be encoded
//!   with.
//! - A value in half a register is read as 16 bits from that half, and written without harm to the
//!   other.
//! - After allocation, every operand's registers hold the value that it names.
//! - A stage that must export has an `export_end` block.
//! - From GFX9, a hull shader jumps to its epilog inside the merged-wave `if`, and also ends in
//!   `s_endpgm`.

use core_listing::Line;
use core_pipeline::executable::gcn::HwStage;
use gcn_isa::{Flags, Format, Opcode, Type};

use crate::analysis::dominance::Dominance;
use crate::passes::register_allocation;
use crate::{
    Block, BlockId, BlockKind, Cfg, Extract, Instruction, Op, Phase, Program, Pseudo, legality,
    print, sub_dword,
};

/// The error says what is wrong, but not yet where.
type Verdict = Result<(), &'static str>;

/// A broken invariant.
pub struct Objection {
    pub problem: String,
    pub culprit: Culprit,
}

#[derive(Clone, Copy)]
pub enum Culprit {
    Program,
    Block(BlockId),
    Instruction(Place),
}

/// An instruction's place. These are ordered as in the program.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Place {
    pub block: BlockId,
    pub index: usize,
}

impl Place {
    pub fn objection(self, problem: impl Into<String>) -> Objection {
        Objection { problem: problem.into(), culprit: Culprit::Instruction(self) }
    }
}

/// The first problem, followed by the instruction that has it.
pub fn validate(program: &Program) -> Result<(), String> {
    let Err(Objection { problem, culprit }) = check(program) else { return Ok(()) };
    let Culprit::Instruction(Place { block: id, index }) = culprit else { return Err(problem) };
    let mut line = Line::default();
    print::instruction(&mut line, &program[id].instructions[index], &program[id]);
    Err(format!("{problem} in {id}: {}", line.text.trim()))
}

pub fn check(program: &Program) -> Result<(), Objection> {
    for (id, block) in &program.blocks {
        check_edges(program, id).map_err(|problem| Objection {
            problem: format!("{id} {problem}"),
            culprit: Culprit::Block(id),
        })?;
        let phi_count = block.phi_count();
        for (index, instr) in block.instructions.iter().enumerate() {
            let verdict = if instr.is_phi() && index >= phi_count {
                Err("a phi follows another instruction")
            } else {
                check_instruction(program, block, instr)
            };
            verdict.map_err(|problem| Place { block: id, index }.objection(problem))?;
        }
    }
    match program.phase {
        Phase::Selected | Phase::PhisLowered => check_ssa(program)?,
        Phase::Allocated => register_allocation::check(program)?,
        Phase::OutOfSsa | Phase::Machine => {}
    }
    check_ending(program)
        .map_err(|problem| Objection { problem: problem.into(), culprit: Culprit::Program })
}

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_edges(program: &Program, id: BlockId) -> Verdict {
    let block = &program[id];
    for cfg in Cfg::BOTH {
        let preds = block.preds(cfg);
        let is_mutual = preds.iter().all(|&pred| program[pred].succs(cfg).contains(&id));
        require(is_mutual, "is no successor of its predecessor")?;

        // Jump threading leaves a graph of any shape.
        if program.phase == Phase::Machine {
            continue;
        }
        let has_back_edge = preds.iter().any(|&pred| pred >= id);
        require(!has_back_edge || block.is(BlockKind::LOOP_HEADER), "has a back edge")?;
        // An edge from a fork straight to a join has no place for the copies of a phi.
        let follows_fork = preds.iter().any(|&pred| program[pred].succs(cfg).len() > 1);
        require(!follows_fork || preds.len() == 1, "has a critical edge")?;
    }
    Ok(())
}

fn check_instruction(program: &Program, block: &Block, instr: &Instruction) -> Verdict {
    check_halves(program, instr)?;
    let tests_lane_mask = || instr.operands[0].class() == program.wave.mask();
    match instr.op {
        Op::Machine(opcode) => check_machine(program, instr, opcode),
        _ if instr.is_phi() => check_phi(program, block, instr),
        Op::Pseudo(Pseudo::Copy | Pseudo::CreateVector | Pseudo::SplitVector) => check_copy(instr),
        Op::Pseudo(Pseudo::BranchIfZero) if block.is(BlockKind::BRANCH) => {
            require(tests_lane_mask(), "a divergent condition is no lane mask")
        }
        Op::Pseudo(Pseudo::Discard | Pseudo::Demote) => {
            require(tests_lane_mask(), "a discard's condition is no lane mask")
        }
        Op::Pseudo(_) => Ok(()),
    }
}

fn check_halves(program: &Program, instr: &Instruction) -> Verdict {
    let is_legal = sub_dword::is_legal(program.chip, instr);
    require(is_legal, "no encoding reaches that part of a register")?;
    // Copies keep a value in its half, and machine code has the half in its fields.
    if instr.is(Pseudo::Copy) || instr.is_phi() || program.phase == Phase::Machine {
        return Ok(());
    }
    for (index, operand) in instr.operands.iter().enumerate() {
        let Some(half) = operand.class().half() else { continue };
        let reads_own_half =
            operand.extract == Extract::of(half) && sub_dword::reads_16_bits(instr, index);
        require(reads_own_half, "an operand reads beyond its half of a register")?;
    }
    Ok(())
}

fn check_phi(program: &Program, block: &Block, phi: &Instruction) -> Verdict {
    let cfg = Cfg::of_phi(phi);
    let result = phi.definitions[0];
    require(phi.operands.len() == block.preds(cfg).len(), "a phi does not match its predecessors")?;
    let has_one_size = phi.operands.iter().all(|operand| operand.size() == result.size());
    require(has_one_size, "a phi mixes sizes")?;
    let is_in_own_graph = result.temp().map(Cfg::of) == Some(cfg);
    let may_be_anywhere = program.phase == Phase::Selected;
    require(is_in_own_graph || may_be_anywhere, "a phi is in the wrong graph for its class")
}

fn check_copy(copy: &Instruction) -> Verdict {
    let read: usize = copy.operands.iter().map(|operand| operand.size()).sum();
    let written: usize = copy.definitions.iter().map(|result| result.size()).sum();
    require(read == written, "a copy changes the size")?;
    let reads_vgprs = copy.operands.iter().any(|operand| operand.is_vgpr());
    let writes_vgprs = copy.definitions.iter().any(|result| result.class().is_vgpr());
    require(writes_vgprs || !reads_vgprs, "a VGPR is copied to an SGPR")
}

fn check_machine(program: &Program, instr: &Instruction, opcode: Opcode) -> Verdict {
    let info = opcode.info();
    require(legality::is_available(program.chip, opcode), "the chip lacks the opcode")?;
    let hidden_operands = usize::from(opcode.has(Flags::READS_SCC | Flags::READS_M0));
    require(instr.operands.len() >= info.srcs.len() + hidden_operands, "an operand is missing")?;
    require(legality::is_legal(program.chip, instr), "no encoding has these operands")?;

    if info.format.is_salu() || info.format.is_valu() {
        let fits = |size: usize, ty: Type| {
            ty == Type::Any || size == usize::from(ty.dwords(program.wave.lanes()))
        };
        for (operand, &ty) in instr.operands.iter().zip(info.srcs) {
            require(fits(operand.size(), ty), "an operand has the wrong size")?;
        }
        require(instr.definitions.len() >= info.defs.len(), "a result is missing")?;
        for (result, &ty) in instr.definitions.iter().zip(info.defs) {
            require(fits(result.size(), ty), "a result has the wrong size")?;
        }
    }

    let is_scalar =
        info.format.is_salu() || info.format == Format::Smem || opcode.has(Flags::SCALAR_RESULT);
    for (result, &ty) in instr.definitions.iter().zip(info.defs) {
        let belongs_in_vgprs = !is_scalar && ty != Type::Mask;
        require(result.class().is_vgpr() == belongs_in_vgprs, "a result is in the wrong file")?;
    }
    Ok(())
}

fn check_ssa(program: &Program) -> Result<(), Objection> {
    let mut defined_at = program.temps.map(None);
    for (id, block) in &program.blocks {
        for (index, instr) in block.instructions.iter().enumerate() {
            let here = Place { block: id, index };
            for result in instr.results() {
                if defined_at[result.id()].is_some() {
                    return Err(here.objection(format!("{result} is defined twice")));
                }
                defined_at[result.id()] = Some(here);
            }
        }
    }

    let trees = Cfg::BOTH.map(|cfg| Dominance::new(program, cfg));
    for (id, block) in &program.blocks {
        for (index, instr) in block.instructions.iter().enumerate() {
            for (edge, operand) in instr.operands.iter().enumerate() {
                let Some(temp) = operand.temp() else { continue };
                // A phi reads its operand at the end of the predecessor.
                let used = if instr.is_phi() {
                    Place { block: block.preds(Cfg::of_phi(instr))[edge], index: usize::MAX }
                } else {
                    Place { block: id, index }
                };
                let tree = &trees[Cfg::of(temp) as usize];
                let dominates_use =
                    |defined: Place| defined < used && tree.dominates(defined.block, used.block);
                if !defined_at[temp.id()].is_some_and(dominates_use) {
                    let problem = format!("{temp} is not defined on every path to its use");
                    return Err(Place { block: id, index }.objection(problem));
                }
            }
        }
    }
    Ok(())
}

/// Whether the hardware would wait for ever unless the program's last export has its `done` bit.
pub fn must_export(program: &Program) -> bool {
    let stage_exports = matches!(
        program.config.stage,
        HwStage::Vertex | HwStage::Ngg | HwStage::Pixel | HwStage::PixelEpilog
    );
    // A program that jumps to an epilog leaves the exports to that.
    let ends_the_wave =
        |block: &Block| block.ends_in(Opcode::s_endpgm) && !block.is(BlockKind::DISCARD_EARLY_EXIT);
    stage_exports && program.blocks.values().rev().any(ends_the_wave)
}

fn jumps_to_epilog(block: &Block) -> bool {
    let is_jump =
        |instr: &Instruction| instr.is(Pseudo::JumpToEpilog) || instr.is(Opcode::s_setpc_b64);
    block.instructions.iter().any(is_jump)
}

fn check_ending(program: &Program) -> Verdict {
    let has_export_end = program.blocks.values().any(|block| block.is(BlockKind::EXPORT_END));
    if must_export(program) {
        require(has_export_end, "the stage must export, but no block is marked export_end")?;
    }

    let is_merged_hull = program.config.stage == HwStage::Hull && program.chip.merges_stages;
    if is_merged_hull && let Some(block) = program.blocks.values().find(|it| jumps_to_epilog(it)) {
        let is_inside_if = !block.is(BlockKind::TOP_LEVEL);
        require(is_inside_if, "the jump to the TCS epilog is outside the merged-wave if")?;
        let has_end = program.instructions().any(|instr| instr.is(Opcode::s_endpgm));
        require(has_end, "waves without TCS invocations never end")?;
    }
    Ok(())
}
