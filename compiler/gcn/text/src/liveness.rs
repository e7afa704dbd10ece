//! Sets the flags that register allocation leaves on results, which listings do not show.
//!
//! Before allocation each pass that needs them runs the liveness analysis itself. Out of SSA form,
//! names no longer tell which value a result becomes, so this follows the registers instead: by
//! halves, VGPRs along the logical graph and the others along the linear one.

use aco::{BlockId, BlockMap, Cfg, Definition, Half, Instruction, Operand, Phase, Program, Pseudo};
use gcn_isa::{Flags, RegisterSet};

/// The registers whose low halves are live, and those whose high halves are.
#[derive(Clone, Copy, Default, PartialEq)]
struct Live([RegisterSet; 2]);

impl Live {
    fn add(&mut self, other: Live, only: RegisterSet) {
        for (own, added) in self.0.iter_mut().zip(other.0) {
            *own |= added & only;
        }
    }

    fn read(&mut self, operand: Operand) {
        for half in operand.class().halves() {
            self.0[half].insert(operand.range());
        }
    }

    fn has(&self, result: Definition) -> bool {
        result.class().halves().any(|half| self.0[half].has_any(result.range()))
    }

    /// Turns what is live after `instr` into what is live before it.
    fn step_back(&mut self, instr: &Instruction, live_in: &BlockMap<Live>) {
        if let Some(target) = instr.target() {
            self.add(live_in[target], RegisterSet::ALL);
        }
        for result in instr.definitions.iter().filter(|_| !instr.has_flag(Flags::MERGES)) {
            for half in result.class().halves().filter(|_| !result.dead) {
                self.0[half].remove(result.range());
            }
        }
        // A phi reads at the end of a predecessor.
        for &operand in instr.operands.iter().filter(|_| !instr.is_phi()) {
            self.read(operand);
        }
    }
}

/// Sets `dead` and `shares_register`.
pub fn mark_results(program: &mut Program) {
    mark_by_name(program);
    let live_in = solve(program);
    let goes_by_name = program.phase == Phase::Allocated;
    for id in program.block_ids() {
        let mut live = live_out(program, id, &live_in);
        for instr in program[id].instructions.iter_mut().rev() {
            let after = live;
            live.step_back(instr, &live_in);
            for result in &mut instr.definitions {
                result.dead |= !goes_by_name && result.temp().is_some() && !after.has(*result);
                if let Some(half) = result.class().half() {
                    let other_half = usize::from(half == Half::Low);
                    result.shares_register |= after.0[other_half].has_any(result.range());
                }
            }
        }
    }
}

/// In SSA form, a result is dead if no operand names it. Later that is still so for a part of a
/// vector that stays where it is, since nothing is written for it.
fn mark_by_name(program: &mut Program) {
    let mut is_named = program.temps.map(false);
    for source in program.instructions().flat_map(Instruction::sources) {
        is_named[source.id()] = true;
    }
    let is_ssa = program.phase == Phase::Allocated;
    for instr in program.instructions_mut() {
        let vector = instr.operands.first().filter(|_| instr.is(Pseudo::SplitVector));
        let mut place = vector.and_then(|vector| vector.reg).map(|reg| usize::from(reg.0));
        for result in &mut instr.definitions {
            let stays = place == Some(result.range().start);
            let is_unnamed = result.temp().is_some_and(|temp| !is_named[temp.id()]);
            result.dead = is_unnamed && (is_ssa || stays);
            place = place.map(|place| place + result.size());
        }
    }
}

/// The registers that flow along a graph. Machine code has only the linear one.
fn flowing_along(program: &Program, cfg: Cfg) -> RegisterSet {
    let logical =
        if program.phase == Phase::Machine { RegisterSet::EMPTY } else { RegisterSet::VGPRS };
    if cfg == Cfg::Logical { logical } else { RegisterSet::ALL - logical }
}

fn live_out(program: &Program, id: BlockId, live_in: &BlockMap<Live>) -> Live {
    let mut live = Live::default();
    for cfg in Cfg::BOTH {
        for &succ in program[id].succs(cfg) {
            live.add(live_in[succ], flowing_along(program, cfg));
            let Ok(edge) = program[succ].preds(cfg).binary_search(&id) else { continue };
            for phi in program[succ].phis().iter().filter(|phi| Cfg::of_phi(phi) == cfg) {
                live.read(phi.operands[edge]);
            }
        }
    }
    live
}

/// What is live at the start of each block.
fn solve(program: &Program) -> BlockMap<Live> {
    let mut live_in = program.block_map(Live::default());
    // Taking the last block first, most are visited once.
    let mut stale: std::collections::BTreeSet<BlockId> = program.block_ids().collect();
    while let Some(id) = stale.pop_last() {
        let mut live = live_out(program, id, &live_in);
        for instr in program[id].instructions.iter().rev() {
            live.step_back(instr, &live_in);
        }
        if live != live_in[id] {
            live_in[id] = live;
            stale.extend(Cfg::BOTH.iter().flat_map(|&cfg| program[id].preds(cfg)));
        }
    }
    live_in
}
