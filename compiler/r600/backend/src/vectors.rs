//! Makes each vector operand of a fetch, an export or a memory write fit one GPR.
//!
//! The operand's registers are tied into a bundle where they can be. What can't join, because it is a constant
//! or is already tied to too many others, is copied.

use core_listing::Trace;
use core_session::PassInfo;
use r600_isa::Chan;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Phase, Program, Reg, Registers, Src};

pub static PASS: PassInfo = core_session::pass!(
    "form_vectors",
    "Ties the components of each fetch's and export's operand into one GPR, copying those that cannot join."
);

type Operand = SmallVec<[Src; 4]>;

/// A bundle in the making: its members and the channels that they must have.
#[derive(Clone, Default)]
struct Plan {
    members: SmallVec<[(Reg, Option<Chan>); 8]>,
    /// The operand's components that need a copy, and its channel.
    copies: SmallVec<[(Src, Option<Chan>); 4]>,
}

impl Plan {
    fn has(&self, src: Src, chan: Option<Chan>) -> bool {
        self.members.iter().any(|&(reg, has)| src == reg.into() && (chan.is_none() || has == chan))
    }

    /// Adds the bundle of `reg`, and fixes the channel of `reg` if it is still open.
    fn join(&mut self, regs: &Registers, reg: Reg, chan: Option<Chan>) {
        if !self.members.iter().any(|member| member.0 == reg) {
            self.members
                .extend(regs.bundle(reg).into_iter().map(|member| (member, regs[member].chan)));
        }
        self.members
            .iter_mut()
            .filter(|member| member.0 == reg)
            .for_each(|member| member.1 = member.1.or(chan));
    }

    /// Works out the copies; false if the whole does not fit a GPR.
    fn complete(&mut self, regs: &Registers, wanted: &[(Src, Option<Chan>)]) -> bool {
        self.copies = wanted.iter().copied().filter(|&(src, chan)| !self.has(src, chan)).collect();
        let chans =
            self.members.iter().map(|member| member.1).chain(self.copies.iter().map(|copy| copy.1));
        let mut taken = [false; 4];
        let mut gprs = self.members.iter().filter_map(|member| regs[member.0].gpr);
        self.members.len() + self.copies.len() <= 4
            && chans.flatten().all(|chan| !std::mem::replace(&mut taken[chan as usize], true))
            && gprs.next().is_none_or(|first| gprs.all(|gpr| gpr == first))
    }

    /// Joins the wanted registers greedily, starting with number `first`.
    fn starting_with(first: usize, regs: &Registers, wanted: &[(Src, Option<Chan>)]) -> Plan {
        let mut plan = Plan::default();
        plan.complete(regs, wanted);
        for &(src, chan) in wanted[first..].iter().chain(&wanted[..first]) {
            let Some(reg) = src.plain_reg().filter(|&reg| !regs[reg].indexed) else { continue };
            let mut larger = plan.clone();
            larger.join(regs, reg, chan);
            // Its bundle may hold other wanted registers, whose channels are then fixed as well.
            for &(other, chan) in wanted {
                if let Some(other) = other.plain_reg().filter(|_| larger.has(other, None)) {
                    larger.join(regs, other, chan);
                }
            }
            if larger.complete(regs, wanted) && larger.copies.len() < plan.copies.len() {
                plan = larger;
            }
        }
        plan
    }
}

struct Former<'a> {
    regs: &'a mut Registers,
    trace: &'a Trace,
    single: Vec<bool>,
    /// The operands formed in this block, which later instructions can use again.
    formed: FxHashMap<(Operand, bool, bool), Operand>,
}

impl Former<'_> {
    fn form(&mut self, instr: &Instr, operand: &[Src], out: &mut Vec<Instr>) -> Operand {
        let key = (Operand::from(operand), instr.has_swizzles(), instr.has_constant_swizzles());
        if let Some(known) = self.formed.get(&key) {
            return known.clone();
        }
        let need = |position: usize| {
            let src = operand[position];
            let is_free =
                src == Src::UNUSED || (instr.has_constant_swizzles() && src.as_select().is_some());
            (!is_free).then(|| (src, (!instr.has_swizzles()).then(|| Chan::ALL[position])))
        };
        let mut wanted = SmallVec::<[_; 4]>::new();
        for want in (0..operand.len()).filter_map(need) {
            if !wanted.contains(&want) {
                wanted.push(want);
            }
        }
        let plans = (0..wanted.len()).map(|first| Plan::starting_with(first, self.regs, &wanted));
        let mut plan = plans.min_by_key(|plan| plan.copies.len()).unwrap_or_default();
        let mut result = Operand::from(operand);
        for &(src, chan) in &plan.copies {
            let copy = self.regs.add(chan);
            out.push(Instr::mov(self.trace.derive(instr.id), copy, src));
            plan.members.push((copy, chan));
            (0..operand.len())
                .filter(|&position| need(position) == Some((src, chan)))
                .for_each(|at| result[at] = copy.into());
        }
        plan.members.iter().for_each(|&(member, chan)| self.regs[member].chan = chan);
        self.regs.tie(&plan.members.iter().map(|member| member.0).collect::<SmallVec<[Reg; 4]>>());
        if operand.iter().filter_map(|src| src.reg()).all(|reg| self.single[reg.index()]) {
            self.formed.insert(key, result.clone());
        }
        result
    }
}

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let single = program.single_assignments();
    let mut former =
        Former { regs: &mut program.regs, trace, single, formed: FxHashMap::default() };
    for block in &mut program.blocks {
        former.formed = FxHashMap::default();
        for mut instr in std::mem::take(&mut block.instrs) {
            if instr.class() != Class::Alu {
                instr.srcs = instr
                    .srcs
                    .chunks(4)
                    .flat_map(|operand| former.form(&instr, operand, &mut block.instrs))
                    .collect();
            }
            block.instrs.push(instr);
        }
    }
    program.phase = Phase::VectorsFormed;
    true
}
