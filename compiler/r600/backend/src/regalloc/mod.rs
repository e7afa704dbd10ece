//! Register allocation: gives every register a GPR. The scheduler has chosen its channel.
//!
//! Each channel of each GPR keeps a record of when it is in use, and registers take the lowest GPR
//! that is free whenever they are live. Those with the fewest choices go first: fixed ones,
//! bundles, then the rest. Fewer GPRs let more waves run, and two kinds of value cost none. One
//! that only the next group reads travels through `PV` or `PS`, and one that stays within its
//! clause takes a *clause temporary*, `T0` to `T3`, while one is free.
//!
//! ```example allocate_gprs
//! 1 x: INTERP_LOAD_P0 S0.x : Param0.x {local}
//! 2 y: FRACT S1.y : PV.x {local}
//! 3 z: ADD S2.z : PV.y S0.x
//! EXPORT_DONE : S2.z _ _ _ PIXEL 0
//! =>
//! 1 x: INTERP_LOAD_P0 S0@T0.x : Param0.x {local}  // read again in this clause
//! 2 y: FRACT S1.y : PV.x {local}  // read only through PV
//! 3 z: ADD S2@R0.z : PV.y S0@T0.x  // outlives the clause
//! EXPORT_DONE : S2@R0.z _ _ _ PIXEL 0
//! ```

mod check;
pub mod spill;

pub use check::check;
use core_session::PassInfo;
use r600_isa::{Chan, Chip};
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Phase, Program, Reg, Registers};
use crate::liveness::{Liveness, Point};
use crate::occupancy::Occupancy;

pub static PASS: PassInfo = core_session::pass!(
    "allocate_gprs",
    "Gives each value a GPR. A value whose accesses all share one ALU block id takes a clause temporary instead."
)
.with_role(core_session::PassRole::LastBeforeAssembler);

/// How many channels there are in all the GPRs and clause temporaries.
const PLACES: usize = Chan::ALL.len() * Chip::GPR_ADDRESSES as usize;

/// Numbers the channels of all GPRs.
pub fn place(gpr: u8, chan: Chan) -> usize {
    Chan::ALL.len() * usize::from(gpr) + chan as usize
}

/// False if the GPRs don't suffice.
pub fn run(program: &mut Program) -> bool {
    let liveness = Liveness::of(program);
    let limit = program.gpr_limit;
    let regs = &mut program.regs;
    let mut requests: Vec<Request> =
        regs.all().filter_map(|reg| Request::led_by(reg, regs, &liveness)).collect();
    requests.sort_by_key(|request| (request.priority, request.start));

    let mut in_use = vec![Occupancy::default(); PLACES];
    // Even an export of constants names a GPR.
    let mut gpr_count = 1;
    for request in requests {
        let Some(gpr) = request.find_gpr(limit, &in_use, regs, &liveness) else { return false };
        for &reg in &request.members {
            regs[reg].gpr = Some(gpr);
            in_use[place(gpr, regs[reg].chan.unwrap_or_default())].occupy(liveness.intervals(reg));
        }
        if gpr < Chip::FIRST_CLAUSE_TEMP {
            gpr_count = gpr_count.max(u32::from(gpr) + 1);
        }
    }

    // What needs no place must not be written either: another register may have been given its
    // fixed one.
    for reg in regs.all().filter(|&reg| !liveness.needs_gpr(reg)) {
        regs[reg].gpr = None;
    }
    program.config.gprs = gpr_count;
    program.phase = Phase::Allocated;
    gpr_count <= limit.into()
}

/// The order in which registers choose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Fixed,
    Bundle,
    Single,
    ClauseLocal,
}

/// Registers that take one GPR together.
struct Request {
    priority: Priority,
    /// The first point at which any of them is live.
    start: Point,
    /// The GPR that the hardware dictates.
    fixed: Option<u8>,
    members: SmallVec<[Reg; 4]>,
}

impl Request {
    /// `None` if `reg` is not the first of its bundle, or if no member needs a GPR.
    fn led_by(reg: Reg, regs: &Registers, liveness: &Liveness) -> Option<Request> {
        let mut members = regs.bundle(reg);
        if members[0] != reg {
            return None;
        }
        let fixed = members.iter().find_map(|&member| regs[member].gpr);
        members.retain(|member| liveness.needs_gpr(*member));
        let start = members.iter().filter_map(|&member| liveness.hull(member)).min()?.start;
        let priority = match fixed {
            Some(_) => Priority::Fixed,
            None if members.len() > 1 => Priority::Bundle,
            None if regs[reg].clause_local => Priority::ClauseLocal,
            None => Priority::Single,
        };
        Some(Request { priority, start, fixed, members })
    }

    fn find_gpr(
        &self,
        limit: u8,
        in_use: &[Occupancy],
        regs: &Registers,
        liveness: &Liveness,
    ) -> Option<u8> {
        let is_free = |&gpr: &u8| {
            self.members.iter().all(|&reg| {
                let chan = regs[reg].chan.unwrap_or_default();
                in_use[place(gpr, chan)].is_free(liveness.intervals(reg))
            })
        };
        let mut gprs = 0..limit;
        let temporaries = Chip::FIRST_CLAUSE_TEMP..Chip::GPR_ADDRESSES;
        match self.priority {
            Priority::Fixed => self.fixed.filter(|&gpr| gpr < limit),
            Priority::Bundle | Priority::Single => gprs.find(is_free),
            Priority::ClauseLocal => temporaries.chain(gprs).find(is_free),
        }
    }
}

/// A value is clause-local if all its accesses share one ALU block id, it is written before it is
/// read, and it is not indexed. This trusts the scheduler to give each clause an id of its own.
pub fn mark_clause_locals(program: &mut Program) {
    let regs = &mut program.regs;
    let mut first_block = regs.new_map::<Option<u32>>();
    for block in &program.blocks {
        let mut visit = |reg: Reg, is_write: bool| {
            if block.class != Some(Class::Alu) {
                // Recorded, or a later write in an ALU clause would pass for the first access.
                first_block[reg] = Some(block.id);
                regs[reg].clause_local = false;
            } else if let Some(first) = first_block[reg] {
                regs[reg].clause_local &= first == block.id;
            } else {
                first_block[reg] = Some(block.id);
                let is_constrained =
                    regs.is_bundled(reg) || regs[reg].indexed || regs[reg].gpr.is_some();
                regs[reg].clause_local = is_write && !is_constrained;
            }
        };
        for group in block.groups() {
            for reg in group.iter().flat_map(Instr::read) {
                visit(reg, false);
            }
            for reg in group.iter().flat_map(Instr::written) {
                visit(reg, true);
            }
        }
    }
}
