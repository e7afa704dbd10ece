//! Removes a copy by giving its source and its destination one register, if they are never live together.
//!
//! Selection turns each phi into copies to and from a variable. After this pass, most values are computed
//! straight into their variable.

use core_session::PassInfo;

use crate::ir::{Program, Reg, Registers, Value};
use crate::liveness::{Liveness, Occupancy};

pub static PASS: PassInfo = core_session::pass!(
    optional "copy_propagation_backward",
    "Computes values straight into the registers that they are copied to, which removes most of the phis' copies."
);

struct Merger<'a> {
    liveness: Liveness,
    regs: &'a mut Registers,
    /// The register that each was merged into, or itself.
    merged_into: Vec<Reg>,
    /// When the registers that were merged into each are live.
    occupancy: Vec<Option<Occupancy>>,
}

impl Merger<'_> {
    fn leader(&mut self, mut reg: Reg) -> Reg {
        while self.merged_into[reg.index()] != reg {
            self.merged_into[reg.index()] = self.merged_into[self.merged_into[reg.index()].index()];
            reg = self.merged_into[reg.index()];
        }
        reg
    }

    fn take_occupancy(&mut self, reg: Reg) -> Occupancy {
        self.occupancy[reg.index()].take().unwrap_or_else(|| {
            let mut own = Occupancy::default();
            own.take(self.liveness.intervals(reg).iter().copied());
            own
        })
    }

    fn is_tied_down(&self, reg: Reg) -> bool {
        self.regs.is_bundled(reg) || self.regs[reg].gpr.is_some()
    }

    fn merge(&mut self, first: Reg, second: Reg) {
        let (first, second) = (self.leader(first), self.leader(second));
        let (kept, gone) =
            if self.is_tied_down(second) { (second, first) } else { (first, second) };
        let chan = self.regs[gone].chan;
        if kept == gone
            || self.is_tied_down(gone)
            || chan.is_some_and(|chan| self.regs.open_channels(kept) >> chan as u8 & 1 == 0)
        {
            return;
        }
        let mut sets = [kept, gone].map(|reg| (reg, self.take_occupancy(reg)));
        sets.sort_by_key(|(_, occupancy)| occupancy.intervals().len());
        let [(small_reg, small), (large_reg, mut large)] = sets;
        if large.is_free(small.intervals()) {
            large.take(small.intervals());
            self.occupancy[kept.index()] = Some(large);
            self.merged_into[gone.index()] = kept;
            self.regs[kept].chan = self.regs[kept].chan.or(chan);
        } else {
            self.occupancy[small_reg.index()] = Some(small);
            self.occupancy[large_reg.index()] = Some(large);
        }
    }
}

pub fn run(program: &mut Program) -> bool {
    // A pop must never wait, as it would for earlier readers of a shared register: the queue ends with its clause.
    let mut popped = vec![false; program.regs.count()];
    program
        .instrs()
        .filter(|instr| instr.pops_lds_result())
        .flat_map(|pop| pop.written())
        .for_each(|reg| popped[reg.index()] = true);
    let copies = program
        .instrs()
        .filter_map(|instr| instr.as_copy().and_then(|(dst, src)| Some((dst, src.plain_reg()?))));
    let copies: Vec<_> = copies.filter(|(_, src)| !popped[src.index()]).collect();
    if copies.is_empty() {
        return false;
    }
    let (liveness, merged_into) = (Liveness::of(program), program.regs.all().collect());
    let mut merger = Merger {
        liveness,
        merged_into,
        occupancy: vec![None; popped.len()],
        regs: &mut program.regs,
    };
    // Later copies first: those that close a loop run more often than those that enter it.
    copies.into_iter().rev().for_each(|(dst, src)| merger.merge(dst, src));
    let mut changed = false;
    for block in &mut program.blocks {
        block.instrs.retain_mut(|instr| {
            instr.dsts.iter_mut().flatten().for_each(|reg| *reg = merger.leader(*reg));
            for src in &mut instr.srcs {
                if let Value::Reg(reg) = &mut src.value {
                    *reg = merger.leader(*reg);
                }
            }
            let is_needless = instr.as_copy().is_some_and(|(dst, src)| src == dst.into());
            changed |= is_needless;
            !is_needless
        });
    }
    changed
}
