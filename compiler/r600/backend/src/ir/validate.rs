//! Checks what the passes promise each other.
//!
//! - Control flow nests, jumps are inside loops, and a block ends in `IF` exactly if it sets the
//!   predicate.
//! - Block ids are unique and rise in program order.
//! - Opcodes exist on the chip, and take their sources' modifiers and constants.
//! - Every LDS result is popped in the block that asked for it.
//! - Once vectors are formed, each vector operand is one bundle, in the right channels where it has
//!   no swizzle.
//! - Once scheduled, a block is one clause within the size limit, and every register has a channel.
//! - Once allocated, every read finds its value: see [`crate::regalloc::check`].

use r600_isa::{Chan, Chip, Unit};

use super::{Block, Class, End, Instr, Phase, Program, Src};

fn ensure(holds: bool, complaint: impl std::fmt::Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.to_string()) }
}

pub fn validate(program: &Program) -> Result<(), String> {
    check_nesting(&program.blocks)?;
    for pair in program.blocks.windows(2) {
        let before = pair[0].id;
        let id = pair[1].id;
        if id <= before {
            return Err(format!(
                "block {id} follows block {before}, but block ids must be unique and rise"
            ));
        }
    }
    for block in &program.blocks {
        check_block(program, block).map_err(|why| format!("block {}: {why}", block.id))?;
    }
    if program.phase == Phase::Allocated {
        crate::regalloc::check(program)?;
    }
    Ok(())
}

fn check_nesting(blocks: &[Block]) -> Result<(), String> {
    let mut open = Vec::new();
    for block in blocks {
        let fits = match block.end {
            End::Next | End::If | End::Loop => true,
            End::Else => open.pop() == Some(End::If),
            End::Merge => matches!(open.pop(), Some(End::If | End::Else)),
            End::Repeat => open.pop() == Some(End::Loop),
            End::Break | End::Continue => open.contains(&End::Loop),
        };
        ensure(fits, format_args!("block {} ends in a stray {:?}", block.id, block.end))?;
        if matches!(block.end, End::If | End::Else | End::Loop) {
            open.push(block.end);
        }
    }
    ensure(open.is_empty(), "an if or a loop is not closed")
}

fn check_block(program: &Program, block: &Block) -> Result<(), String> {
    let count = |test: fn(&Instr) -> bool| block.instrs.iter().filter(|instr| test(instr)).count();

    let last_group = block.groups().last().unwrap_or_default();
    let branches_last = last_group.iter().any(Instr::is_branch);
    let branches_are_right = match block.end {
        End::If => branches_last && count(Instr::is_branch) == 1,
        _ => count(Instr::is_branch) == 0,
    };
    ensure(branches_are_right, "the predicate must be set once, last, and only before an IF")?;

    let pops_all = count(Instr::pushes_lds_result) == count(Instr::pops_lds_result);
    ensure(pops_all, "an LDS group is split")?;
    if program.phase >= Phase::Scheduled && block.class == Some(Class::Alu) {
        ensure(block.instrs.len() <= Chip::MAX_ALU_CLAUSE_SLOTS, "the clause is too long")?;
    }
    for instr in &block.instrs {
        check_instr(program, block, instr).map_err(|why| format!("{:?} {why}", instr.op))?;
    }
    Ok(())
}

fn check_instr(program: &Program, block: &Block, instr: &Instr) -> Result<(), String> {
    let is_alu = instr.class() == Class::Alu;
    if let Some(op) = instr.alu() {
        ensure(op.unit(program.chip) != Unit::Absent, "does not exist on this chip")?;
        ensure(instr.srcs.len() == op.source_count(), "has the wrong number of sources")?;
        ensure(
            op.gives_float() || !instr.has_output_modifiers(),
            "cannot have an output modifier",
        )?;
    }
    ensure(instr.accepts_its_sources(), "has a modifier or more constants than it can encode")?;
    if program.phase >= Phase::VectorsFormed && !is_alu {
        let fit = instr.srcs.chunks(4).all(|operand| fits_one_gpr(program, instr, operand));
        ensure(fit, "has an operand that cannot lie in one GPR")?;
    }
    if program.phase >= Phase::Scheduled {
        let in_clause = block.class == Some(instr.class_on(program.chip));
        ensure(in_clause && instr.issue.is_some() == is_alu, "is in the wrong kind of clause")?;
        let mut regs = instr.read().chain(instr.written());
        let have_channels = regs.all(|reg| program.regs[reg].chan.is_some());
        ensure(have_channels, "has a register without a channel")?;
    }
    Ok(())
}

fn fits_one_gpr(program: &Program, instr: &Instr, operand: &[Src]) -> bool {
    let first_reg = operand.iter().find_map(|src| src.reg());
    let bundle = first_reg.map(|reg| program.regs.bundle(reg)).unwrap_or_default();
    operand.iter().zip(Chan::ALL).all(|(&src, position)| match src.plain_reg() {
        Some(reg) => {
            let in_place = program.regs[reg].chan == Some(position);
            bundle.contains(&reg) && (instr.has_swizzles() || in_place)
        }
        None => instr.needs_no_register(src),
    })
}
