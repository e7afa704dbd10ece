//! Proves an allocation right without the liveness that it was made from.
//!
//! Runs the program symbolically, tracking which register each GPR channel holds on all paths.
//! Every read must find its own register there, or in `PV` or `PS`. Clause temporaries are wiped
//! when a clause ends. The blocks are run over and over until no loop brings anything new.

use r600_isa::{Chan, Chip};

use super::{PLACES, place};
use crate::ir::{Block, Instr, Program, Reg, Registers, Src};

/// What one channel of one GPR holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// Nothing has written it. Only an array's elements may be read so.
    Blank,
    Holds(Reg),
    /// Different registers, depending on the path.
    Mixed,
}

/// The content of each place.
type State = Vec<Content>;

pub fn check(program: &Program) -> Result<(), String> {
    let preds = program.predecessors();
    // The state after each block; `None` until some path has reached it.
    let mut exits: Vec<Option<State>> = vec![None; program.blocks.len()];
    let mut changed = true;
    while changed {
        changed = false;
        for (index, block) in program.blocks.iter().enumerate() {
            let mut entry = (index == 0).then(|| vec![Content::Blank; PLACES]);
            for incoming in preds[index].iter().filter_map(|&pred| exits[pred].as_ref()) {
                let state = entry.get_or_insert_with(|| incoming.clone());
                for (content, &other) in state.iter_mut().zip(incoming) {
                    *content = meet(&program.regs, *content, other);
                }
            }
            let Some(mut state) = entry else { continue };
            run_block(&program.regs, block, &mut state)?;
            changed |= exits[index].as_ref() != Some(&state);
            exits[index] = Some(state);
        }
    }
    Ok(())
}

/// What a place holds where two paths join.
fn meet(regs: &Registers, first: Content, second: Content) -> Content {
    use Content::{Blank, Holds, Mixed};
    match (first, second) {
        _ if first == second => first,
        (Blank, Holds(reg)) | (Holds(reg), Blank) if regs[reg].indexed => Holds(reg),
        _ => Mixed,
    }
}

fn place_of(regs: &Registers, reg: Reg) -> Option<usize> {
    Some(place(regs[reg].gpr?, regs[reg].chan?))
}

fn run_block(regs: &Registers, block: &Block, state: &mut State) -> Result<(), String> {
    let mut previous_group: &[Instr] = &[];
    for group in block.groups() {
        // A group reads all its sources before it writes.
        for &src in group.iter().flat_map(|instr| &instr.srcs) {
            if let Some(reg) = src.reg()
                && !finds_value(regs, reg, src, state, previous_group)
            {
                return Err(complaint(regs, block.id, reg));
            }
        }
        for reg in group.iter().flat_map(Instr::written) {
            if let Some(place) = place_of(regs, reg) {
                state[place] = Content::Holds(reg);
            }
        }
        previous_group = group;
    }
    state[place(Chip::FIRST_CLAUSE_TEMP, Chan::X)..].fill(Content::Mixed);
    Ok(())
}

fn finds_value(regs: &Registers, reg: Reg, src: Src, state: &State, previous: &[Instr]) -> bool {
    if src.forwarded.is_some() {
        let made_it =
            |instr: &Instr| instr.dst() == Some(reg) && instr.forwarding_slot() == src.forwarded;
        return previous.iter().any(made_it);
    }
    match place_of(regs, reg).map(|place| state[place]) {
        Some(Content::Holds(held)) => held == reg,
        Some(Content::Blank) => regs[reg].indexed,
        Some(Content::Mixed) | None => false,
    }
}

fn complaint(regs: &Registers, block: u32, reg: Reg) -> String {
    if regs[reg].gpr.is_some_and(|gpr| gpr >= Chip::FIRST_CLAUSE_TEMP) {
        format!("block {block} reads {reg} from a clause temporary that does not hold it")
    } else {
        format!("block {block} reads {reg}, which its GPR may not hold")
    }
}
