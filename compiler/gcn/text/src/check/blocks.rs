//! How each block starts and ends, and that its branch and its successors agree.

use aco::reading::{Milestone, Objection, Place};
use aco::{Attributes, Block, BlockId, BlockKind, Cfg, Instruction, Program, Pseudo, Temp};
use gcn_isa::{Opcode, Reg};

use super::{Verdict, block_objection, placed, require};

/// For a program that still has branch pseudo-instructions. Also marks the blocks that discard.
pub fn check(program: &mut Program, now: Milestone) -> Result<(), Objection> {
    for id in program.block_ids() {
        for (index, instr) in program[id].instructions.iter().enumerate() {
            let place = Place { block: id, index };
            check_place(program, place, instr, now).map_err(|problem| place.objection(problem))?;
        }
        check_ends(program, id, now).map_err(|problem| block_objection(id, problem))?;
        let discards = |instr: &Instruction| instr.is(Pseudo::Discard) || instr.is(Pseudo::Demote);
        if program[id].instructions.iter().any(discards) {
            program[id].kind |= BlockKind::USES_DISCARD;
        }
    }
    program.block_ids().try_for_each(|id| check_edges(program, id))
}

/// Whether lanes run the block, and not only the wave.
pub fn is_logical(program: &Program, id: BlockId) -> bool {
    id == BlockId::ENTRY || !program[id].logical_preds.is_empty()
}

/// Whether `instr` may stand where it does.
fn check_place(program: &Program, place: Place, instr: &Instruction, now: Milestone) -> Verdict {
    let Place { block: id, index } = place;
    let block = &program[id];
    let name = instr.op.name();
    if instr.is(Pseudo::Start) {
        require(id == BlockId::ENTRY && index == 0, "p_startpgm must be the first instruction")?;
    }
    if instr.is_pseudo_branch() || instr.is(Opcode::s_endpgm) {
        let is_last = index + 1 == block.instructions.len();
        require(is_last, format_args!("{name} must be the last instruction of its block"))?;
    }
    if instr.is(Pseudo::BranchIfZero) {
        check_condition(program, block, instr, now)?;
    }
    if instr.is_phi() {
        let is_at_top = index == 0 || block.instructions[index - 1].is_phi();
        require(is_at_top, "a phi must come before the other instructions of its block")?;
        let cfg = Cfg::of_phi(instr);
        let wanted = block.preds(cfg).len();
        let graph = if cfg == Cfg::Logical { "logical" } else { "linear" };
        let found = instr.operands.len();
        require(
            found == wanted,
            format_args!("{name} has {found} operands, but {id} has {wanted} {graph} predecessors"),
        )?;
    }
    let has_vgprs = instr.results().chain(instr.sources()).any(Temp::is_vgpr);
    let is_for_lanes = has_vgprs || instr.is(Pseudo::LogicalStart) || instr.is(Pseudo::LogicalEnd);
    require(
        !is_for_lanes || is_logical(program, id),
        format_args!("no lane runs {id}, which has no logical predecessors"),
    )
}

fn check_condition(
    program: &Program,
    block: &Block,
    branch: &Instruction,
    now: Milestone,
) -> Verdict {
    let condition = branch.operands[0];
    let tests_exec = condition == program.wave.exec();
    if now < Milestone::ExecMasked {
        if block.is(BlockKind::BRANCH) {
            let is_mask = condition.class() == program.wave.mask() && !condition.is_undefined();
            return require(
                is_mask && (tests_exec || condition.reg.is_none()),
                "the condition of a divergent if is a lane mask",
            );
        }
        if !block.is(BlockKind::UNIFORM) {
            return require(tests_exec, "this kind of block branches on `%0:exec`");
        }
    }
    let tests_scc = condition.reg == Some(Reg::SCC) && condition.size() == 1;
    let tests_vcc = condition.reg == Some(Reg::VCC) && condition.class() == program.wave.mask();
    require(
        tests_exec || tests_scc || tests_vcc,
        "the condition must be in scc or vcc, or be `%0:exec`",
    )
}

fn check_ends(program: &Program, id: BlockId, now: Milestone) -> Verdict {
    let instructions = &program[id].instructions;
    if now < Milestone::Lowered {
        let starts = instructions.first().is_some_and(|first| first.is(Pseudo::Start));
        require(starts || id != BlockId::ENTRY, "must start with p_startpgm")?;
        let is_marker =
            |it: &&Instruction| it.is(Pseudo::LogicalStart) || it.is(Pseudo::LogicalEnd);
        let markers = instructions.iter().filter(is_marker).map(|marker| marker.op);
        let has_both = markers.eq([Pseudo::LogicalStart.into(), Pseudo::LogicalEnd.into()]);
        require(
            has_both || !is_logical(program, id),
            "needs one p_logical_start, and then one p_logical_end",
        )?;
    }
    if instructions.last().is_some_and(Instruction::is_pseudo_branch) {
        return Ok(());
    }
    require(id.next() == program.end(), "must end in p_branch or p_cbranch_z")?;
    let leaves = |it: &Instruction| it.is(Pseudo::JumpToEpilog) || it.is(Opcode::s_setpc_b64);
    let ends = program[id].ends_in(Opcode::s_endpgm) || instructions.iter().any(leaves);
    require(ends, "is the last block, so it must end in s_endpgm")
}

fn check_edges(program: &Program, id: BlockId) -> Result<(), Objection> {
    let block = &program[id];
    for &succ in &block.linear_succs {
        let branch = Place { block: id, index: block.instructions.len() - 1 };
        if program[succ].linear_preds.binary_search(&id).is_err() {
            let problem = format!("{succ} does not list {id} among its linear predecessors");
            return Err(branch.objection(problem));
        }
        if block.linear_succs[..] == [succ, succ] {
            return Err(branch.objection("the two ways must lead to different blocks"));
        }
    }
    for &pred in &block.linear_preds {
        if !program[pred].linear_succs.contains(&id) {
            return Err(block_objection(
                id,
                format_args!("lists {pred}, which does not branch to it"),
            ));
        }
    }
    Ok(())
}

pub fn check_machine_code(program: &Program) -> Result<(), Objection> {
    for (place, instr) in placed(program) {
        let later = &program[place.block].instructions[place.index + 1..];
        if instr.has(Attributes::PAIRED) {
            let second = &later[0];
            let is_pair = instr.is_valu() && second.is_valu() && !second.has(Attributes::PAIRED);
            if !is_pair || !program.chip.has_vopd || program.wave.lanes() != 32 {
                let problem = "`::` joins two vector instructions, in a wave32 of a chip with VOPD";
                return Err(Place { index: place.index + 1, ..place }.objection(problem));
            }
        }
        if instr.is(Opcode::s_branch) && !later.is_empty() {
            return Err(place.objection("s_branch must be the last instruction of its block"));
        }
    }
    let last = program.end().previous();
    if program[last].falls_through() {
        return Err(block_objection(last, "is the last block, so it must end in s_endpgm"));
    }
    match program.blocks.iter().find(|(_, block)| block.loop_depth > crate::MAX_LOOP_DEPTH) {
        Some((id, _)) => Err(block_objection(id, super::nesting::too_deep())),
        None => Ok(()),
    }
}
