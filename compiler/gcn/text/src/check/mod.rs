//! Checks all that the later passes take for granted.
//!
//! The back end's validator looks for the mistakes that a pass might make. People make others too,
//! and the validator itself counts on their absence. So the checks go from the small to the large,
//! and each may rely on those before it:
//!
//! 1. Each instruction has the operands and results of its opcode (`machine`, `pseudo`), in
//!    registers that it may name at this point of the pipeline (`registers`).
//! 2. Each block starts and ends as it must (`blocks`), and the blocks nest as `if`s and loops do
//!    (`nesting`).
//! 3. The validator agrees, and after allocation its checker: each value is where it is read from.
//! 4. Where those two see nothing, no value is read too early or too late (`order`).

mod blocks;
mod machine;
mod nesting;
mod order;
mod pseudo;
mod registers;

use aco::reading::{self, Culprit, Liveness, Milestone, Objection, Place};
use aco::{Attributes, BlockId, Instruction, Op, Program};
use core_scan::try_each;
use core_source::Diagnostic;
use gcn_isa::{Format, Opcode};

use crate::build::{self, Labels};
use crate::liveness;

/// The error says what is wrong with an instruction, but not yet where that is.
type Verdict = Result<(), String>;

fn require(holds: bool, otherwise: impl std::fmt::Display) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_string()) }
}

fn block_objection(id: BlockId, problem: impl std::fmt::Display) -> Objection {
    Objection { problem: format!("{id} {problem}"), culprit: Culprit::Block(id) }
}

/// Each instruction with its place.
fn placed(program: &Program) -> impl Iterator<Item = (Place, &Instruction)> {
    program.blocks.iter().flat_map(|(id, block)| {
        let instructions = block.instructions.iter().enumerate();
        instructions.map(move |(index, instr)| (Place { block: id, index }, instr))
    })
}

/// Also completes the program with what the checks work out: loops and liveness.
pub fn check(
    program: &mut Program,
    original: &Program,
    labels: &Labels,
    milestone: Milestone,
) -> Result<(), Vec<Diagnostic>> {
    // Whether these optional passes have run shows only in what they leave behind.
    let may_extract = milestone >= Milestone::ExecMasked || original.instructions().any(extracts);
    let is_paired = |instr: &Instruction| instr.has(Attributes::PAIRED);
    let may_pair = milestone >= Milestone::WaitsInserted || original.instructions().any(is_paired);
    try_each(program.instructions(), |instr| {
        let verdict = if extracts(instr) && !may_extract {
            Err("the optimiser cannot yet take an operand that is a part of a register".into())
        } else if is_paired(instr) && !may_pair {
            Err("a pair cannot come before schedule_vopd has made some".into())
        } else {
            check_instruction(program, instr, milestone)
        };
        verdict.map_err(|problem| program.trace.error(instr.id, problem))
    })?;
    check_program(program, original, milestone).map_err(|Objection { problem, culprit }| {
        let span = match culprit {
            Culprit::Program => labels[program.end().previous()],
            Culprit::Block(id) => labels[id],
            Culprit::Instruction(Place { block, index }) => {
                program.trace.span(program[block].instructions[index].id)
            }
        };
        vec![Diagnostic::error(problem).at(span)]
    })
}

fn extracts(instr: &Instruction) -> bool {
    instr.operands.iter().any(|operand| operand.has_extract())
}

fn check_instruction(program: &Program, instr: &Instruction, milestone: Milestone) -> Verdict {
    check_attributes(instr, milestone)?;
    match instr.op {
        Op::Machine(opcode) => machine::check(program, instr, opcode, milestone)?,
        Op::Pseudo(pseudo) => pseudo::check(program, instr, pseudo, milestone)?,
    }
    registers::check(program, instr, milestone)
}

/// Objects to `what` unless the program has reached `first`, and has yet to reach `end`.
fn check_period(what: &str, now: Milestone, first: Milestone, end: Option<Milestone>) -> Verdict {
    require(now >= first, format_args!("{what} cannot come before {}", first.pass_name()))?;
    match end {
        Some(end) if now >= end => Err(format!("{what} cannot come after {}", end.pass_name())),
        _ => Ok(()),
    }
}

fn check_attributes(instr: &Instruction, now: Milestone) -> Verdict {
    if instr.has(Attributes::DISABLE_WQM | Attributes::SWITCHES_EXEC) {
        let is_access = instr.format().is_some_and(|it| it.is_vmem() || it == Format::Ds);
        require(is_access, "only memory accesses take `disable_wqm` and `switches_exec`")?;
    }
    if instr.has(Attributes::SWITCHES_EXEC) {
        check_period("`switches_exec`", now, Milestone::ExecMasked, Some(Milestone::Lowered))?;
        require(instr.operands.len() >= 2, "`switches_exec` needs two masks as the last operands")?;
    }
    if instr.has(Attributes::RELOCATED) {
        check_period("`relocated`", now, Milestone::Lowered, None)?;
        let adds_offset =
            matches!(&instr.operands[..], [base, offset] if base.is_sgpr() && offset.is_constant());
        let is_addition = instr.is(Opcode::s_add_u32) && adds_offset;
        require(is_addition, "`relocated` is for an s_add_u32 of an SGPR and a constant")?;
    }
    if instr.definitions.iter().any(|result| result.class().half().is_some()) {
        check_period("the class v2b", now, Milestone::Spilled, None)?;
    }
    Ok(())
}

fn check_program(
    program: &mut Program,
    original: &Program,
    milestone: Milestone,
) -> Result<(), Objection> {
    if milestone >= Milestone::BranchesLowered {
        build::connect_machine_code(program, original);
        blocks::check_machine_code(program)?;
    } else {
        blocks::check(program, milestone)?;
        nesting::check(program, milestone)?;
    }

    if milestone >= Milestone::Allocated {
        liveness::mark_results(program);
    }
    if milestone >= Milestone::OutOfSsa {
        reading::check(program)?;
        return order::check_registers(program, milestone);
    }
    order::check_definitions_come_first(program)?;
    reading::check(program)?;
    if (Milestone::SpecialRegistersLowered..Milestone::Allocated).contains(&milestone) {
        order::check_scc(program)?;
    }
    if milestone == Milestone::Spilled {
        check_demand(program)?;
    }
    Ok(())
}

/// Once spilling is over, the allocator must find room for whatever is live.
fn check_demand(program: &mut Program) -> Result<(), Objection> {
    let advice = "but `spill` has run already";
    if reading::is_crowded(program) {
        let problem = format!("more values are live than there are registers, {advice}");
        return Err(Objection { problem, culprit: Culprit::Program });
    }
    let liveness = Liveness::new(program);
    let limit = reading::register_limit(program);
    for ((place, _), demand) in placed(program).zip(liveness.demand.into_items()) {
        for (is_vgpr, file) in [(true, "VGPRs"), (false, "SGPRs")] {
            let needed = demand.in_file(is_vgpr);
            let available = limit.in_file(is_vgpr);
            if needed > available {
                let problem = format!("{needed} {file} of {available} are live here, {advice}");
                return Err(place.objection(problem));
            }
        }
    }
    Ok(())
}
