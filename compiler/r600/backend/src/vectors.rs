//! Makes each vector operand of a fetch, an export or a memory write fit one GPR.
//!
//! These instructions name one GPR for a whole operand, but so far its components are unrelated
//! scalars. The pass ties their registers into a *bundle*, which the allocator keeps in one GPR.
//! What can't join, because it is a constant or is already tied to too many others, is copied.
//!
//! ```example form_vectors
//! MUL_IEEE S1 : S0.x S0.x
//! EXPORT_DONE : S1 L[0.25] I[0] I[1.0] PIXEL 0
//! =>
//! MUL_IEEE S1 : S0.x S0.x
//! MOV S2 : L[0.25]  // S1 and S2 will share a GPR
//! EXPORT_DONE : S1 S2 I[0] I[1.0] PIXEL 0  // the swizzle can give 0 and 1.0
//! ```

use core_listing::Trace;
use core_session::PassInfo;
use cranelift_entity::SecondaryMap;
use r600_isa::Chan;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Phase, Program, Reg, Registers, Src};

pub static PASS: PassInfo = core_session::pass!(
    "form_vectors",
    "Ties the components of each fetch's and export's operand into one GPR, copying those that cannot join."
);

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let is_single = program.single_assignments();
    for block in &mut program.blocks {
        let formed = FxHashMap::default();
        let mut former = Former { regs: &mut program.regs, trace, is_single: &is_single, formed };
        for mut instr in std::mem::take(&mut block.instrs) {
            if instr.class() != Class::Alu {
                let mut srcs = SmallVec::new();
                for operand in instr.srcs.chunks(4) {
                    srcs.extend(former.form(&instr, operand, &mut block.instrs));
                }
                instr.srcs = srcs;
            }
            block.instrs.push(instr);
        }
    }
    program.phase = Phase::VectorsFormed;
    true
}

type Operand = SmallVec<[Src; 4]>;

/// A value that must be in the operand's GPR.
#[derive(Clone, Copy, PartialEq)]
struct Component {
    src: Src,
    /// `None` if a swizzle can take it from any channel.
    chan: Option<Chan>,
}

/// What one position of an operand needs, unless the swizzle alone can give it.
fn component_at(instr: &Instr, position: usize, src: Src) -> Option<Component> {
    if instr.needs_no_register(src) {
        return None;
    }
    let chan = if instr.has_swizzles() { None } else { Some(Chan::ALL[position]) };
    Some(Component { src, chan })
}

/// Forms the operands of one block.
struct Former<'a> {
    regs: &'a mut Registers,
    trace: &'a Trace,
    is_single: &'a SecondaryMap<Reg, bool>,
    /// The operands formed so far, which later instructions with the same kind of swizzle can use.
    formed: FxHashMap<(Operand, bool, bool), Operand>,
}

impl Former<'_> {
    /// What takes the place of `operand`. Any copies that it needs are appended to `out`.
    fn form(&mut self, instr: &Instr, operand: &[Src], out: &mut Vec<Instr>) -> Operand {
        let key = (Operand::from(operand), instr.has_swizzles(), instr.has_constant_swizzles());
        if let Some(known) = self.formed.get(&key) {
            return known.clone();
        }

        let mut wanted = SmallVec::<[Component; 4]>::new();
        for (position, &src) in operand.iter().enumerate() {
            if let Some(component) = component_at(instr, position, src)
                && !wanted.contains(&component)
            {
                wanted.push(component);
            }
        }
        // The first register to join brings its bundle, which may shut others out. So try each
        // first.
        let plans = (0..wanted.len()).map(|first| Plan::starting_with(first, self.regs, &wanted));
        let mut plan = plans.min_by_key(|plan| plan.copies.len()).unwrap_or_default();

        let mut result = Operand::from(operand);
        for &component in &plan.copies {
            let copy = self.regs.add(component.chan);
            out.push(Instr::mov(self.trace.derive(instr.id), copy, component.src));
            plan.members.push(Member { reg: copy, chan: component.chan });
            for (position, &src) in operand.iter().enumerate() {
                if component_at(instr, position, src) == Some(component) {
                    result[position] = copy.into();
                }
            }
        }
        for member in &plan.members {
            self.regs[member.reg].chan = member.chan;
        }
        self.regs.tie(plan.members.iter().map(|member| member.reg));

        // A copy of a register that is written again would go stale.
        if operand.iter().filter_map(|src| src.reg()).all(|reg| self.is_single[reg]) {
            self.formed.insert(key, result.clone());
        }
        result
    }
}

/// A register of a bundle, and the channel that it must have.
#[derive(Clone, Copy)]
struct Member {
    reg: Reg,
    chan: Option<Chan>,
}

/// A bundle in the making.
#[derive(Clone, Default)]
struct Plan {
    members: SmallVec<[Member; 8]>,
    /// The components that no member gives.
    copies: SmallVec<[Component; 4]>,
}

impl Plan {
    /// Adds the wanted registers greedily, starting with number `first`.
    fn starting_with(first: usize, regs: &Registers, wanted: &[Component]) -> Plan {
        let mut plan = Plan { members: SmallVec::new(), copies: wanted.into() };
        for component in wanted[first..].iter().chain(&wanted[..first]) {
            let Some(reg) = component.src.plain_reg() else { continue };
            if regs[reg].indexed {
                continue;
            }
            let mut larger = plan.clone();
            larger.add_bundle_of(reg, regs);
            larger.fix_channel(*component);
            // Its bundle may hold other wanted registers, whose channels are then fixed as well.
            for &other in wanted {
                larger.fix_channel(other);
            }
            larger.copies = wanted.iter().copied().filter(|&other| !larger.gives(other)).collect();
            if larger.fits_one_gpr(regs) && larger.copies.len() < plan.copies.len() {
                plan = larger;
            }
        }
        plan
    }

    fn add_bundle_of(&mut self, reg: Reg, regs: &Registers) {
        if self.members.iter().all(|member| member.reg != reg) {
            let bundle = regs.bundle(reg).into_iter();
            self.members.extend(bundle.map(|reg| Member { reg, chan: regs[reg].chan }));
        }
    }

    /// If the component is a member whose channel is still open, gives it the one that is wanted.
    fn fix_channel(&mut self, component: Component) {
        for member in &mut self.members {
            if component.src == member.reg.into() {
                member.chan = member.chan.or(component.chan);
            }
        }
    }

    fn gives(&self, Component { src, chan }: Component) -> bool {
        let is_it =
            |member: &Member| src == member.reg.into() && (chan.is_none() || chan == member.chan);
        self.members.iter().any(is_it)
    }

    fn fits_one_gpr(&self, regs: &Registers) -> bool {
        if self.members.len() + self.copies.len() > Chan::ALL.len() {
            return false;
        }
        let member_channels = self.members.iter().filter_map(|member| member.chan);
        let copy_channels = self.copies.iter().filter_map(|copy| copy.chan);
        let mut taken = 0;
        for chan in member_channels.chain(copy_channels) {
            if taken & chan.bit() != 0 {
                return false;
            }
            taken |= chan.bit();
        }
        // Those whose GPR the hardware dictates must agree on it.
        let mut gprs = self.members.iter().filter_map(|member| regs[member.reg].gpr);
        gprs.next().is_none_or(|first| gprs.all(|gpr| gpr == first))
    }
}
