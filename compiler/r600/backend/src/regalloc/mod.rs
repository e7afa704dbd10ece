//! Gives every register a GPR; the scheduler has chosen its channel.
//!
//! Each channel of each GPR keeps a record of when it is in use, and registers take the lowest GPR that is
//! free for them. Those with the fewest choices go first: fixed ones, bundles, then the rest. A clause-local
//! register takes a clause temporary while one is free, which costs no GPR at all.

mod check;
pub mod spill;

pub use check::check;
use core_session::PassInfo;
use r600_isa::Chip;
use smallvec::SmallVec;

use crate::ir::{Class, Phase, Program, Reg, Registers};
use crate::liveness::{Liveness, Occupancy};

pub static PASS: PassInfo = core_session::pass!(
    "allocate_gprs",
    "Gives each value a GPR. A value whose accesses all share one ALU block id takes a clause temporary instead."
)
.with_role(core_session::PassRole::LastBeforeAssembler);

/// A value is clause-local if all its accesses share one ALU block id, it is written before it is read, and it
/// is not indexed. This trusts the scheduler to give each clause an id of its own.
pub fn mark_clause_locals(program: &mut Program) {
    let mut first_block = vec![None; program.regs.count()];
    for block in &program.blocks {
        for group in block.instrs.chunk_by(|_, next| next.continues_group()) {
            let reads = group.iter().flat_map(|instr| instr.read()).map(|reg| (reg, false));
            for (reg, is_write) in
                reads.chain(group.iter().flat_map(|instr| instr.written()).map(|reg| (reg, true)))
            {
                let is_tied_down = program.regs.is_bundled(reg) || program.regs[reg].indexed;
                let info = &mut program.regs[reg];
                if first_block[reg.index()].is_none() {
                    info.clause_local = is_write && !is_tied_down && info.gpr.is_none();
                }
                info.clause_local &= block.class == Some(Class::Alu)
                    && *first_block[reg.index()].get_or_insert(block.id) == block.id;
            }
        }
    }
}

/// The order in which registers choose.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Fixed,
    Bundle,
    Single,
    ClauseLocal,
}

/// Registers that take one GPR together.
struct Claim {
    turn: Turn,
    start: u32,
    fixed: Option<u8>,
    members: SmallVec<[Reg; 4]>,
}

fn claim_led_by(reg: Reg, regs: &Registers, liveness: &Liveness) -> Option<Claim> {
    let mut members = regs.bundle(reg);
    if members[0] != reg {
        return None;
    }
    let fixed = members.iter().find_map(|&member| regs[member].gpr);
    members.retain(|member| !liveness.intervals(*member).is_empty());
    let start = members.iter().filter_map(|&member| liveness.hull(member)).min()?.0;
    let turn = match fixed {
        Some(_) => Turn::Fixed,
        None if members.len() > 1 => Turn::Bundle,
        None if regs[reg].clause_local => Turn::ClauseLocal,
        None => Turn::Single,
    };
    Some(Claim { turn, start, fixed, members })
}

/// False if the GPRs don't suffice.
pub fn run(program: &mut Program) -> bool {
    let liveness = Liveness::of(program);
    let regs = &mut program.regs;
    let mut claims: Vec<Claim> =
        regs.all().filter_map(|reg| claim_led_by(reg, regs, &liveness)).collect();
    claims.sort_by(|a, b| (&a.turn, a.start).cmp(&(&b.turn, b.start)));
    let mut in_use = vec![Occupancy::default(); 4 * usize::from(Chip::GPR_ADDRESSES)];
    // Even an export of constants names a GPR.
    let mut gprs = 1;
    for claim in claims {
        let place =
            |gpr: u8, reg: Reg| 4 * usize::from(gpr) + regs[reg].chan.unwrap_or_default() as usize;
        let is_free = |&gpr: &u8| {
            claim.members.iter().all(|&reg| {
                in_use[place(gpr, reg)].is_free(liveness.intervals(reg).iter().copied())
            })
        };
        let temps = (Chip::FIRST_CLAUSE_TEMP..Chip::GPR_ADDRESSES)
            .filter(|_| claim.turn == Turn::ClauseLocal);
        let Some(gpr) =
            claim.fixed.or_else(|| temps.chain(0..Chip::FIRST_CLAUSE_TEMP).find(is_free))
        else {
            return false;
        };
        claim
            .members
            .iter()
            .for_each(|&reg| in_use[place(gpr, reg)].take(liveness.intervals(reg).iter().copied()));
        claim.members.iter().for_each(|&reg| regs[reg].gpr = Some(gpr));
        if gpr < Chip::FIRST_CLAUSE_TEMP {
            gprs = gprs.max(u32::from(gpr) + 1);
        }
    }
    // What needs no place must not be written either: another register may have been given its fixed one.
    regs.all()
        .filter(|&reg| liveness.intervals(reg).is_empty())
        .for_each(|reg| regs[reg].gpr = None);
    program.config.gprs = gprs;
    program.phase = Phase::Allocated;
    true
}
