//! Proves an allocation right without the liveness that it was made from.
//!
//! Runs the program symbolically, tracking which register each GPR channel holds on all paths. Every read
//! must find its own register there, or in `PV` or `PS`. Clause temporaries are wiped when a clause ends.

use r600_isa::Chip;

use crate::ir::{Block, Instr, Program, Reg};

#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// Nothing has written it. Only an array's elements may be read so.
    Blank,
    Holds(Reg),
    /// Different registers, depending on the path.
    Mixed,
}

type State = Vec<Content>;

fn place(program: &Program, reg: Reg) -> Option<usize> {
    Some(4 * usize::from(program.regs[reg].gpr?) + program.regs[reg].chan? as usize)
}

fn meet(program: &Program, first: Content, second: Content) -> Content {
    match (first, second) {
        _ if first == second => first,
        (Content::Blank, Content::Holds(reg)) | (Content::Holds(reg), Content::Blank)
            if program.regs[reg].indexed =>
        {
            Content::Holds(reg)
        }
        _ => Content::Mixed,
    }
}

/// Runs one block on `state`, and gives the first read that fails.
fn run_block(program: &Program, block: &Block, state: &mut State) -> Option<Reg> {
    let mut failed = None;
    let mut previous: &[Instr] = &[];
    for group in block.instrs.chunk_by(|_, next| next.continues_group()) {
        for src in group.iter().flat_map(|instr| &instr.srcs) {
            let Some(reg) = src.reg() else { continue };
            let found = match (src.forwarded, place(program, reg)) {
                (Some(slot), _) => previous
                    .iter()
                    .any(|instr| instr.dst() == Some(reg) && instr.forwarding_slot() == Some(slot)),
                (None, Some(place)) => {
                    state[place] == Content::Holds(reg)
                        || (state[place] == Content::Blank && program.regs[reg].indexed)
                }
                (None, None) => false,
            };
            failed = failed.or((!found).then_some(reg));
        }
        for reg in group.iter().flat_map(Instr::written) {
            place(program, reg).into_iter().for_each(|place| state[place] = Content::Holds(reg));
        }
        previous = group;
    }
    state[4 * usize::from(Chip::FIRST_CLAUSE_TEMP)..].fill(Content::Mixed);
    failed
}

pub fn check(program: &Program) -> Result<(), String> {
    let preds = program.predecessors();
    let mut exits: Vec<Option<State>> = vec![None; program.blocks.len()];
    loop {
        let (mut changed, mut failure) = (false, None);
        for (index, block) in program.blocks.iter().enumerate() {
            let start =
                (index == 0).then(|| vec![Content::Blank; 4 * usize::from(Chip::GPR_ADDRESSES)]);
            let reaching = preds[index].iter().filter_map(|&pred| exits[pred].clone()).chain(start);
            let merge = |all: State, next: State| {
                all.into_iter().zip(next).map(|(a, b)| meet(program, a, b)).collect()
            };
            let Some(mut state) = reaching.reduce(merge) else { continue };
            failure = failure.or(run_block(program, block, &mut state).map(|reg| (block.id, reg)));
            changed |= exits[index].as_ref() != Some(&state);
            exits[index] = Some(state);
        }
        match failure {
            Some((block, reg)) if program.regs[reg].gpr >= Some(Chip::FIRST_CLAUSE_TEMP) => {
                return Err(format!(
                    "block {block} reads S{} from a clause temporary that does not hold it",
                    reg.0
                ));
            }
            Some((block, reg)) => {
                return Err(format!("block {block} reads S{}, which its GPR may not hold", reg.0));
            }
            None if !changed => return Ok(()),
            None => {}
        }
    }
}
