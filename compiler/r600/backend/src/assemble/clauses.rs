//! Fills in the hardware instructions' register fields, literals and kcache addresses.

use r600_isa::{
    Alu, AluOp, CfKind, CfOp, Chan, Chip, Export, Fetch, Flow, Group, Kcache, MemoryWrite, Rat,
    RatOp, Select, Slot, Source, Swizzle, Tex, TexOp,
};
use smallvec::SmallVec;

use crate::ir::{Instr, Op, Registers, Src, Value, XYZW};
use crate::schedule;

pub struct Encoder<'a> {
    pub chip: &'static Chip,
    pub regs: &'a Registers,
}

impl Encoder<'_> {
    /// One group of a clause that locks the windows `kcache`.
    pub fn group(&self, instrs: &[Instr], kcache: &[Kcache; 4]) -> Group {
        let mut group = Group::default();
        for instr in instrs {
            group.instrs.push(self.alu(instr, kcache, &mut group.literals));
        }
        group
    }

    fn alu(&self, instr: &Instr, kcache: &[Kcache; 4], literals: &mut Vec<u32>) -> Alu {
        let op = schedule::opcode(&instr.op, self.chip);
        // A result that is read only through `PV` or `PS` has no GPR.
        let gpr = instr.dst().and_then(|dst| self.regs[dst].gpr);
        let mut alu = Alu {
            op,
            dst_gpr: gpr.unwrap_or(0),
            write: gpr.is_some(),
            clamp: instr.clamp,
            scale: instr.scale,
            update_exec_mask: op.is_predicate(),
            ..Alu::default()
        };
        if let Some(issue) = instr.issue {
            alu.slot = issue.slot;
            alu.dst_chan = issue.chan;
            alu.bank_swizzle = issue.bank_swizzle;
        }

        let operands = match instr.op {
            // A `MOV` of the array's first register, or of the value to write.
            Op::ReadArray | Op::WriteArray => &instr.srcs[1..2],
            _ => &instr.srcs[..],
        };
        for (field, &src) in alu.srcs.iter_mut().zip(operands) {
            *field = self.source(src, instr.can_negate_constants(), kcache, literals);
        }
        match instr.op {
            Op::ReadArray => alu.srcs[0].relative = true,
            Op::WriteArray => alu.dst_relative = true,
            Op::Lds(op, offset) => {
                alu.lds_op = op;
                alu.lds_offset = offset;
            }
            // Destinations 2 and 3 stand for index registers 0 and 1.
            Op::SetIndex(mode) if op == AluOp::MovaInt => alu.dst_gpr = mode as u8 + 1,
            _ => {}
        }
        alu
    }

    fn source(
        &self,
        src: Src,
        can_negate: bool,
        kcache: &[Kcache; 4],
        literals: &mut Vec<u32>,
    ) -> r600_isa::Src {
        let mut neg = src.neg;
        let (source, chan) = match (src.value, src.forwarded) {
            (_, Some(Slot::T)) => (Source::PreviousScalar, Chan::X),
            (_, Some(slot)) => (Source::PreviousVector, slot.chan().unwrap_or_default()),
            (Value::Reg(_) | Value::Unused, None) => {
                (Source::Gpr(self.gpr(&[src])), self.chan(src))
            }
            (Value::Param(index, chan), _) => (Source::Param(index), chan),
            (Value::Special(special), _) => (Source::Special(special), Chan::X),
            (Value::Uniform(uniform), _) => {
                let set = kcache.iter().position(|set| schedule::covers(set, uniform)).unwrap_or(0);
                let index = u32::from(uniform.vector).wrapping_sub(kcache[set].range().start);
                (Source::Kcache { set: set as u8, index: index as u8 }, uniform.chan)
            }
            (Value::Const(bits), _) => match Src::inline(bits, can_negate) {
                Some((special, negated)) => {
                    neg = negated;
                    (Source::Special(special), Chan::X)
                }
                None => (Source::Literal, literal_channel(literals, bits)),
            },
        };
        r600_isa::Src { source, chan, relative: false, neg, abs: src.abs }
    }

    /// The GPR that a vector operand lies in.
    fn gpr(&self, operand: &[Src]) -> u8 {
        operand.iter().find_map(|src| self.regs[src.reg()?].gpr).unwrap_or(0)
    }

    fn chan(&self, src: Src) -> Chan {
        src.reg().and_then(|reg| self.regs[reg].chan).unwrap_or_default()
    }

    /// The GPR and the swizzle of a vector operand.
    fn operand(&self, operand: &[Src]) -> (u8, Swizzle) {
        let mut swizzle = [Select::Masked; 4];
        for (select, &src) in swizzle.iter_mut().zip(operand) {
            *select = src.as_select().unwrap_or(self.chan(src).into());
        }
        (self.gpr(operand), swizzle)
    }

    /// The GPR that a fetch writes, and the swizzle that sends each component to its channel.
    fn destination(&self, instr: &Instr) -> (u8, Swizzle) {
        let clears = matches!(instr.op, Op::ClearIfValid(_));
        let mut dst_gpr = 0;
        let mut swizzle = [Select::Masked; 4];
        for (&dst, component) in instr.dsts.iter().zip(Select::IDENTITY) {
            if let Some(dst) = dst
                && let Some(gpr) = self.regs[dst].gpr
                && let Some(chan) = self.regs[dst].chan
            {
                dst_gpr = gpr;
                swizzle[chan as usize] = if clears { Select::Zero } else { component };
            }
        }
        (dst_gpr, swizzle)
    }

    /// The fetch, after those that set its gradients or offsets.
    pub fn fetches(&self, instr: &Instr) -> SmallVec<[Fetch; 3]> {
        use r600_isa::{Gds, ScratchRead, Vtx};

        let (Op::Fetch(fetch) | Op::ClearIfValid(fetch)) = instr.op else { return SmallVec::new() };
        let (first_operand, further_operands) = instr.srcs.split_at(instr.srcs.len().min(4));
        let (dst_gpr, dst_swizzle) = self.destination(instr);
        let (src_gpr, src_swizzle) = self.operand(first_operand);
        let src_chan = src_swizzle[0].chan().unwrap_or_default();
        let mut fetches = SmallVec::new();
        let main = match fetch {
            Fetch::Vtx(mut vtx) => {
                // Cayman has no vertex cache, and uses these bits for other things.
                if !self.chip.vertex_cache {
                    vtx.mega_fetch = false;
                    vtx.mega_fetch_count = 0;
                }
                Fetch::Vtx(Vtx { dst_gpr, dst_swizzle, src_gpr, src_chan, ..vtx })
            }
            Fetch::Scratch(read) => {
                Fetch::Scratch(ScratchRead { dst_gpr, dst_swizzle, src_gpr, src_chan, ..read })
            }
            Fetch::Gds(gds) => {
                Fetch::Gds(Gds { dst_gpr, dst_swizzle, src_gpr, src_swizzle, ..gds })
            }
            Fetch::Tex(tex) => {
                fetches.extend(self.setters(tex, further_operands).map(Fetch::Tex));
                Fetch::Tex(Tex { dst_gpr, dst_swizzle, src_gpr, src_swizzle, ..tex })
            }
        };
        fetches.push(main);
        fetches
    }

    /// The fetches that hand further operands to `tex`: two are gradients, and one is offsets.
    fn setters(&self, tex: Tex, operands: &[Src]) -> impl Iterator<Item = Tex> {
        let ops: &[TexOp] = if operands.len() > 4 {
            &[TexOp::SetGradientsH, TexOp::SetGradientsV]
        } else {
            &[TexOp::SetTextureOffsets]
        };
        operands.chunks(4).zip(ops).map(move |(operand, &op)| {
            let (src_gpr, src_swizzle) = self.operand(operand);
            Tex { op, src_gpr, src_swizzle, modifier: 0, offsets: [0; 3], ..tex }
        })
    }

    fn memory_write(&self, write: MemoryWrite, instr: &Instr) -> MemoryWrite {
        let (data, index) = instr.srcs.split_at(4);
        let mask = Src::used_mask(data);
        MemoryWrite { gpr: self.gpr(data), index_gpr: self.gpr(index), mask, ..write }
    }

    /// `None` for what stands for no instruction.
    pub fn control_flow(&self, instr: &Instr) -> Option<CfKind> {
        Some(match instr.op {
            Op::Export(export) => {
                let (gpr, swizzle) = self.operand(&instr.srcs);
                CfKind::Export(Export { gpr, swizzle, ..export })
            }
            Op::Memory(write) => CfKind::Memory(self.memory_write(write, instr)),
            Op::Rat(rat) => {
                let mut write = self.memory_write(rat.write, instr);
                // Only a store picks its components by the mask.
                if !matches!(rat.op, RatOp::StoreRaw | RatOp::StoreTyped) {
                    write.mask = XYZW;
                }
                CfKind::Rat(Rat { write, ..rat })
            }
            Op::Flow(flow) => CfKind::Flow(flow),
            Op::CallFetch => CfKind::Flow(Flow { op: CfOp::CallFs, ..Flow::default() }),
            _ => return None,
        })
    }
}

/// The channel by which a source names a literal of its group. A new one is added to `literals`.
fn literal_channel(literals: &mut Vec<u32>, bits: u32) -> Chan {
    let index = literals.iter().position(|&known| known == bits).unwrap_or(literals.len());
    if index == literals.len() {
        literals.push(bits);
    }
    // A fifth would be the scheduler's mistake, which is for the validator to report.
    Chan::ALL[index % Chip::MAX_LITERALS]
}
