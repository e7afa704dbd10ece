//! Copy coalescing: removes a copy by giving its source and its destination one register, if they
//! are never live together.
//!
//! Selection turns each phi into copies to and from a variable. After this pass, most values are
//! computed straight into their variable. A union-find structure keeps the sets of registers that
//! have been merged, and each set records when any of its members is live.
//!
//! ```example copy_propagation_backward
//! MOV S1 : S0.x  // S1 is the variable of the loop's phi
//! LOOP_START_DX10
//!   MOV S3 : S1
//!   ...
//!   MUL_IEEE S6 : S3 L[3.0]
//!   MOV S1 : S6
//! LOOP_END
//! =>
//! LOOP_START_DX10
//!   ...
//!   MUL_IEEE S3.x : S3.x L[3.0]  // S0, S1, S3 and S6 are now one
//! LOOP_END
//! ```

use core_session::PassInfo;
use cranelift_entity::SecondaryMap;
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};

use crate::ir::{Program, Reg, Registers, Value};
use crate::liveness::Liveness;
use crate::occupancy::Occupancy;

pub static PASS: PassInfo = core_session::pass!(
    optional "copy_propagation_backward",
    "Computes values straight into the registers that they are copied to, which removes most of the phis' copies."
);

pub fn run(program: &mut Program) -> bool {
    let copies = mergeable_copies(program);
    if copies.is_empty() {
        return false;
    }
    let mut sets = MergedSets::new(Liveness::of(program), &mut program.regs);
    // Later copies first: those that close a loop run more often than those that enter it.
    for &(dst, src) in copies.iter().rev() {
        sets.try_merge(dst, src);
    }

    let mut changed = false;
    for block in &mut program.blocks {
        for instr in &mut block.instrs {
            for reg in instr.dsts.iter_mut().flatten() {
                *reg = sets.leader(*reg);
            }
            for src in &mut instr.srcs {
                if let Value::Reg(reg) = &mut src.value {
                    *reg = sets.leader(*reg);
                }
            }
        }
        let count = block.instrs.len();
        block.instrs.retain(|instr| instr.as_copy().is_none_or(|(dst, src)| src != dst.into()));
        changed |= block.instrs.len() != count;
    }
    changed
}

/// The destination and source of each copy from a register, in program order.
fn mergeable_copies(program: &Program) -> Vec<(Reg, Reg)> {
    // A pop must never wait, as it would for earlier readers of a shared register: the queue ends
    // with its clause.
    let mut is_popped = program.regs.new_map::<bool>();
    let mut copies = Vec::new();
    for instr in program.instrs() {
        if instr.pops_lds_result()
            && let Some(dst) = instr.dst()
        {
            is_popped[dst] = true;
        }
        if let Some((dst, src)) = instr.as_copy()
            && let Some(src) = src.plain_reg()
        {
            copies.push((dst, src));
        }
    }
    copies.retain(|&(_, src)| !is_popped[src]);
    copies
}

/// The member of a set whose name, bundle and place the others take.
#[derive(Clone, Copy, Debug)]
pub struct Leader(Reg);

impl UnifyValue for Leader {
    type Error = NoError;

    fn unify_values(kept: &Leader, _: &Leader) -> Result<Leader, NoError> {
        Ok(*kept)
    }
}

impl UnifyKey for Reg {
    type Value = Leader;

    fn index(&self) -> u32 {
        self.as_u32()
    }

    fn from_index(index: u32) -> Reg {
        Reg::from_u32(index)
    }

    fn tag() -> &'static str {
        "Reg"
    }
}

struct MergedSets<'a> {
    liveness: Liveness,
    regs: &'a mut Registers,
    sets: InPlaceUnificationTable<Reg>,
    /// When each leader's set is live. It is made on first use, since most registers have no copy.
    occupancy: SecondaryMap<Reg, Option<Occupancy>>,
}

impl<'a> MergedSets<'a> {
    fn new(liveness: Liveness, regs: &'a mut Registers) -> Self {
        let mut sets = InPlaceUnificationTable::new();
        for reg in regs.all() {
            sets.new_key(Leader(reg));
        }
        MergedSets { liveness, occupancy: regs.new_map(), regs, sets }
    }

    fn leader(&mut self, reg: Reg) -> Reg {
        self.sets.probe_value(reg).0
    }

    /// Whether its GPR is dictated by the hardware or shared with a bundle.
    fn is_constrained(&self, reg: Reg) -> bool {
        self.regs.is_bundled(reg) || self.regs[reg].gpr.is_some()
    }

    fn try_merge(&mut self, dst: Reg, src: Reg) {
        let mut kept = self.leader(dst);
        let mut absorbed = self.leader(src);
        // Only the leader's constraints survive, so at most one of the two may have any.
        if self.is_constrained(absorbed) {
            std::mem::swap(&mut kept, &mut absorbed);
        }
        if kept == absorbed || self.is_constrained(absorbed) {
            return;
        }
        let chan = self.regs[absorbed].chan;
        if chan.is_some_and(|chan| self.regs.open_channels(kept) & chan.bit() == 0) {
            return;
        }

        // The smaller set is looked up in the larger and moved into it, so that a long chain of
        // copies does not take quadratic time.
        let mut both = [kept, absorbed].map(|reg| (reg, self.take_occupancy(reg)));
        both.sort_by_key(|(_, occupancy)| occupancy.intervals().len());
        let [(small_leader, small), (large_leader, mut large)] = both;
        if large.is_free(small.intervals()) {
            large.occupy(small.intervals());
            self.occupancy[kept] = Some(large);
            self.sets.union(kept, absorbed);
            self.regs[kept].chan = self.regs[kept].chan.or(chan);
        } else {
            self.occupancy[small_leader] = Some(small);
            self.occupancy[large_leader] = Some(large);
        }
    }

    fn take_occupancy(&mut self, leader: Reg) -> Occupancy {
        self.occupancy[leader].take().unwrap_or_else(|| {
            let mut own = Occupancy::default();
            own.occupy(self.liveness.intervals(leader));
            own
        })
    }
}
