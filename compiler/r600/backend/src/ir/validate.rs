//! Checks what the passes promise each other.
//!
//! - Control flow nests, jumps are inside loops, and a block ends in `IF` exactly if it sets the predicate.
//! - Block ids are unique and rise in program order.
//! - Opcodes exist on the chip, and take their sources' modifiers and constants.
//! - Every LDS result is popped in the block that asked for it.
//! - Once vectors are formed, each vector operand is one bundle, in the right channels where it has no swizzle.
//! - Once scheduled, a block is one clause within the size limit, and every register has a channel.
//! - Once allocated, every read finds its value: see [`crate::regalloc::check`].

use r600_isa::{Chip, Unit};

use super::{Block, Class, End, Instr, Phase, Program, Src};

fn ensure(holds: bool, objection: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(objection()) }
}

pub fn validate(program: &Program) -> Result<(), String> {
    check_nesting(&program.blocks)?;
    for pair in program.blocks.windows(2) {
        let (before, id) = (pair[0].id, pair[1].id);
        ensure(before < id, || {
            format!("block {id} follows block {before}, but block ids must be unique and rise")
        })?;
    }
    for block in &program.blocks {
        check_block(program, block)
            .map_err(|objection| format!("block {}: {objection}", block.id))?;
    }
    if program.phase == Phase::Allocated { crate::regalloc::check(program) } else { Ok(()) }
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
        ensure(fits, || format!("block {} ends in a stray {:?}", block.id, block.end))?;
        open.extend(matches!(block.end, End::If | End::Else | End::Loop).then_some(block.end));
    }
    ensure(open.is_empty(), || "an if or a loop is not closed".into())
}

fn check_block(program: &Program, block: &Block) -> Result<(), String> {
    let count = |test: fn(&Instr) -> bool| block.instrs.iter().filter(|instr| test(instr)).count();
    let last_group = block.instrs.iter().rposition(|instr| !instr.continues_group()).unwrap_or(0);
    let decides = block.instrs[last_group..].iter().any(Instr::is_branch);
    ensure(
        decides == (block.end == End::If) && count(Instr::is_branch) == usize::from(decides),
        || "the predicate must be set once, last, and only before an IF".into(),
    )?;
    ensure(count(Instr::pushes_lds_result) == count(Instr::pops_lds_result), || {
        "an LDS group is split".into()
    })?;
    if program.phase >= Phase::Scheduled {
        let limit =
            if block.class == Some(Class::Alu) { Chip::MAX_ALU_CLAUSE_SLOTS } else { usize::MAX };
        ensure(block.instrs.len() <= limit, || "the clause is too long".into())?;
    }
    block.instrs.iter().try_for_each(|instr| {
        check_instr(program, block, instr)
            .map_err(|objection| format!("{:?} {objection}", instr.op))
    })
}

fn check_instr(program: &Program, block: &Block, instr: &Instr) -> Result<(), String> {
    let is_alu = instr.class() == Class::Alu;
    if let Some(op) = instr.alu() {
        ensure(op.unit(program.chip) != Unit::Absent, || "does not exist on this chip".into())?;
        ensure(instr.srcs.len() == op.source_count(), || "has the wrong number of sources".into())?;
        ensure(op.gives_float() || !instr.has_output_modifiers(), || {
            "cannot have an output modifier".into()
        })?;
    }
    let accepted =
        instr.srcs.iter().enumerate().all(|(position, &src)| instr.accepts(position, src));
    ensure(accepted, || "has a modifier or more constants than it can encode".into())?;
    if program.phase >= Phase::VectorsFormed && !is_alu {
        instr.srcs.chunks(4).try_for_each(|operand| check_vector(program, instr, operand))?;
    }
    if program.phase >= Phase::Scheduled {
        let in_clause = block.class == Some(instr.class_on(program.chip));
        ensure(in_clause && instr.issue.is_some() == is_alu, || {
            "is in the wrong kind of clause".into()
        })?;
        let placed =
            instr.read().chain(instr.written()).all(|reg| program.regs[reg].chan.is_some());
        ensure(placed, || "has a register without a channel".into())?;
    }
    Ok(())
}

fn check_vector(program: &Program, instr: &Instr, operand: &[Src]) -> Result<(), String> {
    let bundle = operand
        .iter()
        .find_map(|src| src.reg())
        .map(|reg| program.regs.bundle(reg))
        .unwrap_or_default();
    let fits = |(position, src): (usize, &Src)| match src.plain_reg() {
        Some(reg) => {
            let in_place = program.regs[reg].chan.is_some_and(|chan| chan as usize == position);
            bundle.contains(&reg) && (instr.has_swizzles() || in_place)
        }
        None => *src == Src::UNUSED || (instr.has_constant_swizzles() && src.as_select().is_some()),
    };
    ensure(operand.iter().enumerate().all(fits), || {
        "has an operand that cannot lie in one GPR".into()
    })
}
