//! Checks the invariants of the IR:
//!
//! - Both graphs list each edge at both ends, and only a loop's header has an edge from a later block.
//! - Phis come first, with an operand for each predecessor in their graph.
//! - Until allocation, each temporary has one definition, which dominates its uses in the graph that it flows along.
//! - Operands and results have the sizes and register files that their instruction can be encoded with.
//! - After allocation, every operand's registers hold the value that it names.
//! - A stage that must export has an `export_end` block.
//! - From GFX9, a hull shader jumps to its epilog inside the merged-wave `if`, and also ends in `s_endpgm`.

use core_listing::Line;
use core_pipeline::executable::gcn::HwStage;
use gcn_isa::{Flags, Format, Opcode, Type};

use crate::analysis::dominance::Dominance;
use crate::passes::register_allocation;
use crate::{
    Block, BlockId, BlockKind, Cfg, Instruction, Op, Phase, Program, Pseudo, legality, print,
};

pub fn validate(program: &Program) -> Result<(), String> {
    for (id, block) in program.block_ids().zip(&program.blocks) {
        check_edges(program, id).map_err(|problem| format!("{id} {problem}"))?;
        for (index, instr) in block.instructions.iter().enumerate() {
            let in_place = !instr.is_phi() || index == 0 || block.instructions[index - 1].is_phi();
            let checked = require(in_place, "a phi follows another instruction")
                .and_then(|()| check_instruction(program, block, instr));
            checked.map_err(|problem| quote(problem, id, block, instr))?;
        }
    }
    match program.phase {
        Phase::Selected | Phase::PhisLowered => check_ssa(program)?,
        Phase::Allocated => register_allocation::check(program)?,
        Phase::OutOfSsa | Phase::Machine => {}
    }
    check_ending(program).map_err(str::to_owned)
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn quote(problem: &str, id: BlockId, block: &Block, instr: &Instruction) -> String {
    let mut line = Line::default();
    print::instruction(&mut line, instr, block);
    format!("{problem} in {id}: {}", line.text.trim())
}

fn check_edges(program: &Program, id: BlockId) -> Result<(), &'static str> {
    let block = &program[id];
    for cfg in Cfg::BOTH {
        require(
            block.preds(cfg).iter().all(|&pred| program[pred].succs(cfg).contains(&id)),
            "is no successor of its predecessor",
        )?;
        let comes_back = block.preds(cfg).iter().any(|&pred| pred >= id);
        require(
            !comes_back || block.is(BlockKind::LOOP_HEADER) || program.phase == Phase::Machine,
            "has a back edge",
        )?;
        let forks = |pred: &BlockId| program[*pred].succs(cfg).len() > 1;
        let is_critical = block.preds(cfg).len() > 1 && block.preds(cfg).iter().any(forks);
        require(!is_critical || program.phase == Phase::Machine, "has a critical edge")?;
    }
    Ok(())
}

fn check_instruction(
    program: &Program,
    block: &Block,
    instr: &Instruction,
) -> Result<(), &'static str> {
    let read = || instr.operands.iter().map(|operand| operand.size()).sum::<usize>();
    let written = || instr.definitions.iter().map(|result| result.size()).sum::<usize>();
    match instr.op {
        Op::Machine(opcode) => check_machine(program, instr, opcode),
        _ if instr.is_phi() => {
            let result = instr.definitions[0];
            require(
                instr.operands.len() == block.preds(Cfg::of_phi(instr)).len(),
                "a phi does not match its predecessors",
            )?;
            require(
                instr.operands.iter().all(|operand| operand.size() == result.size()),
                "a phi mixes sizes",
            )?;
            let in_own_graph = result.temp().map(Cfg::of) == Some(Cfg::of_phi(instr));
            require(
                in_own_graph || program.phase == Phase::Selected,
                "a phi is in the wrong graph for its class",
            )
        }
        Op::Pseudo(Pseudo::Copy | Pseudo::CreateVector | Pseudo::SplitVector) => {
            require(read() == written(), "a copy changes the size")?;
            let to_sgprs = instr.definitions.iter().all(|result| !result.class().is_vgpr());
            require(
                !to_sgprs || instr.operands.iter().all(|operand| !operand.is_vgpr()),
                "a VGPR is copied to an SGPR",
            )
        }
        Op::Pseudo(Pseudo::BranchIfZero) if block.is(BlockKind::BRANCH) => require(
            instr.operands[0].class() == program.wave.mask(),
            "a divergent condition is no lane mask",
        ),
        Op::Pseudo(Pseudo::Discard | Pseudo::Demote) => require(
            instr.operands[0].class() == program.wave.mask(),
            "a discard's condition is no lane mask",
        ),
        Op::Pseudo(_) => Ok(()),
    }
}

fn check_machine(
    program: &Program,
    instr: &Instruction,
    opcode: Opcode,
) -> Result<(), &'static str> {
    let info = opcode.info();
    require(
        opcode.exists_on(program.chip) || info.format == Format::Scratch,
        "the chip lacks the opcode",
    )?;
    let hidden = usize::from(opcode.has(Flags::READS_SCC | Flags::READS_M0));
    require(instr.operands.len() >= info.srcs.len() + hidden, "an operand is missing")?;
    require(legality::is_legal(program.chip, instr), "no encoding has these operands")?;
    let fits = |size: usize, ty: &Type| {
        *ty == Type::Any || size == usize::from(ty.dwords(program.wave.lanes()))
    };
    if info.format.is_salu() || info.format.is_valu() {
        require(
            instr.operands.iter().zip(info.srcs).all(|(operand, ty)| fits(operand.size(), ty)),
            "an operand has the wrong size",
        )?;
        require(instr.definitions.len() >= info.defs.len(), "a result is missing")?;
        require(
            instr.definitions.iter().zip(info.defs).all(|(result, ty)| fits(result.size(), ty)),
            "a result has the wrong size",
        )?;
    }
    let is_scalar =
        info.format.is_salu() || info.format == Format::Smem || opcode.has(Flags::SCALAR_RESULT);
    let mut results = instr.definitions.iter().zip(info.defs);
    require(
        results.all(|(result, &ty)| result.class().is_vgpr() != (is_scalar || ty == Type::Mask)),
        "a result is in the wrong file",
    )
}

fn check_ssa(program: &Program) -> Result<(), String> {
    let mut definitions = vec![None; program.temps.count()];
    for (id, block) in program.block_ids().zip(&program.blocks) {
        for (index, instr) in block.instructions.iter().enumerate() {
            if instr
                .results()
                .any(|result| definitions[result.index()].replace((id, index)).is_some())
            {
                return Err(quote("a temporary is defined twice", id, block, instr));
            }
        }
    }
    let trees = Cfg::BOTH.map(|cfg| Dominance::new(program, cfg));
    for (id, block) in program.block_ids().zip(&program.blocks) {
        for (index, instr) in block.instructions.iter().enumerate() {
            for (edge, temp) in instr
                .operands
                .iter()
                .enumerate()
                .filter_map(|(edge, operand)| Some((edge, operand.temp()?)))
            {
                let place = if instr.is_phi() {
                    (block.preds(Cfg::of_phi(instr))[edge], usize::MAX)
                } else {
                    (id, index)
                };
                let reaches = |defined: (BlockId, usize)| {
                    defined < place && trees[Cfg::of(temp) as usize].dominates(defined.0, place.0)
                };
                if !definitions[temp.index()].is_some_and(reaches) {
                    return Err(quote(
                        &format!("{temp} is not defined on every path to its use"),
                        id,
                        block,
                        instr,
                    ));
                }
            }
        }
    }
    Ok(())
}

fn is_epilog_jump(instr: &Instruction) -> bool {
    instr.is(Pseudo::JumpToEpilog) || instr.is(Opcode::s_setpc_b64)
}

/// Whether the hardware would wait for ever unless the program's last export has its `done` bit.
pub fn must_export(program: &Program) -> bool {
    let exports = matches!(
        program.config.stage,
        HwStage::Vertex | HwStage::Ngg | HwStage::Pixel | HwStage::PixelEpilog
    );
    let ends_itself = |block: &Block| {
        !block.is(BlockKind::DISCARD_EARLY_EXIT)
            && block.instructions.last().is_some_and(|last| last.is(Opcode::s_endpgm))
    };
    exports && program.blocks.iter().rev().any(ends_itself)
}

fn check_ending(program: &Program) -> Result<(), &'static str> {
    let has_export_end = program.blocks.iter().any(|block| block.is(BlockKind::EXPORT_END));
    require(
        has_export_end || !must_export(program),
        "the stage must export, but no block is marked export_end",
    )?;
    let jump = program.blocks.iter().find(|block| block.instructions.iter().any(is_epilog_jump));
    if let Some(block) =
        jump.filter(|_| program.config.stage == HwStage::Hull && program.chip.merges_stages)
    {
        require(
            !block.is(BlockKind::TOP_LEVEL),
            "the jump to the TCS epilog is outside the merged-wave if",
        )?;
        require(
            program.instructions().any(|instr| instr.is(Opcode::s_endpgm)),
            "waves without TCS invocations never end",
        )?;
    }
    Ok(())
}
