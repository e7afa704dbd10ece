//! Fills in the hardware instructions' register fields, literals and kcache addresses.

use r600_isa::{
    Alu, AluOp, CfKind, CfOp, Chan, Chip, Fetch, Flow, Group, Kcache, MemoryWrite, RatOp, Select,
    Slot, Source, Swizzle, Tex, TexOp,
};
use smallvec::{SmallVec, smallvec};

use crate::ir::{Instr, Op, Registers, Src, Value};
use crate::schedule;

pub struct Encoder<'a> {
    pub chip: &'static Chip,
    pub regs: &'a Registers,
}

impl Encoder<'_> {
    pub fn group(&self, instrs: &[Instr], kcache: &[Kcache; 4]) -> Group {
        let mut literals = Vec::new();
        Group {
            instrs: instrs.iter().map(|instr| self.alu(instr, kcache, &mut literals)).collect(),
            literals,
        }
    }

    fn alu(&self, instr: &Instr, kcache: &[Kcache; 4], literals: &mut Vec<u32>) -> Alu {
        let op = schedule::opcode(&instr.op, self.chip);
        let gpr = instr.dst().and_then(|dst| self.regs[dst].gpr);
        let (clamp, scale, update_exec_mask) = (instr.clamp, instr.scale, op.is_predicate());
        let mut alu = Alu {
            op,
            dst_gpr: gpr.unwrap_or(0),
            write: gpr.is_some(),
            clamp,
            scale,
            update_exec_mask,
            ..Alu::default()
        };
        if let Some(issue) = instr.issue {
            (alu.slot, alu.dst_chan, alu.bank_swizzle) =
                (issue.slot, issue.chan, issue.bank_swizzle);
        }
        let operands = if matches!(instr.op, Op::ReadArray | Op::WriteArray) {
            &instr.srcs[1..2]
        } else {
            &instr.srcs[..]
        };
        for (field, &src) in alu.srcs.iter_mut().zip(operands) {
            *field = self.source(src, instr.can_negate_constants(), kcache, literals);
        }
        match instr.op {
            Op::ReadArray => alu.srcs[0].relative = true,
            Op::WriteArray => alu.dst_relative = true,
            Op::Lds(op, offset) => (alu.lds_op, alu.lds_offset) = (op, offset),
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
                None => {
                    literals.extend((!literals.contains(&bits)).then_some(bits));
                    (
                        Source::Literal,
                        Chan::ALL
                            [literals.iter().position(|&literal| literal == bits).unwrap_or(0) % 4],
                    )
                }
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

    fn operand(&self, operand: &[Src]) -> (u8, Swizzle) {
        let select = |at: usize| {
            operand
                .get(at)
                .map_or(Select::Masked, |&src| src.as_select().unwrap_or(self.chan(src).into()))
        };
        (self.gpr(operand), std::array::from_fn(select))
    }

    fn destination(&self, instr: &Instr) -> (u8, Swizzle) {
        let (mut gpr, mut swizzle) = (0, [Select::Masked; 4]);
        for (dst, component) in instr.dsts.iter().zip(Select::IDENTITY) {
            if let Some((Some(own_gpr), Some(chan))) =
                dst.map(|dst| (self.regs[dst].gpr, self.regs[dst].chan))
            {
                gpr = own_gpr;
                swizzle[chan as usize] =
                    if matches!(instr.op, Op::ClearIfValid(_)) { Select::Zero } else { component };
            }
        }
        (gpr, swizzle)
    }

    /// The fetch, after those that set its gradients or offsets.
    pub fn fetches(&self, instr: &Instr) -> SmallVec<[Fetch; 3]> {
        let (Op::Fetch(fetch) | Op::ClearIfValid(fetch)) = instr.op else { return SmallVec::new() };
        let (dst_gpr, dst_swizzle) = self.destination(instr);
        let (src_gpr, src_swizzle) = self.operand(&instr.srcs[..instr.srcs.len().min(4)]);
        let src_chan = src_swizzle[0].chan().unwrap_or_default();
        match fetch {
            Fetch::Vtx(vtx) => {
                // Cayman has no vertex cache, and uses these bits for other things.
                let keep = self.chip.vertex_cache;
                let (mega_fetch, mega_fetch_count) =
                    (vtx.mega_fetch && keep, vtx.mega_fetch_count * u8::from(keep));
                smallvec![Fetch::Vtx(r600_isa::Vtx {
                    dst_gpr,
                    dst_swizzle,
                    src_gpr,
                    src_chan,
                    mega_fetch,
                    mega_fetch_count,
                    ..vtx
                })]
            }
            Fetch::Scratch(read) => {
                smallvec![Fetch::Scratch(r600_isa::ScratchRead {
                    dst_gpr,
                    dst_swizzle,
                    src_gpr,
                    src_chan,
                    ..read
                })]
            }
            Fetch::Gds(gds) => {
                smallvec![Fetch::Gds(r600_isa::Gds {
                    dst_gpr,
                    dst_swizzle,
                    src_gpr,
                    src_swizzle,
                    ..gds
                })]
            }
            Fetch::Tex(tex) => {
                let setters: &[TexOp] = if instr.srcs.len() > 8 {
                    &[TexOp::SetGradientsH, TexOp::SetGradientsV]
                } else {
                    &[TexOp::SetTextureOffsets]
                };
                let setter = |(operand, &op): (&[Src], &TexOp)| {
                    let (src_gpr, src_swizzle) = self.operand(operand);
                    Tex { op, src_gpr, src_swizzle, modifier: 0, offsets: [0; 3], ..tex }
                };
                let main = Tex { dst_gpr, dst_swizzle, src_gpr, src_swizzle, ..tex };
                instr
                    .srcs
                    .chunks(4)
                    .skip(1)
                    .zip(setters)
                    .map(setter)
                    .chain([main])
                    .map(Fetch::Tex)
                    .collect()
            }
        }
    }

    fn memory_write(&self, write: MemoryWrite, instr: &Instr) -> MemoryWrite {
        let (data, index) = instr.srcs.split_at(4);
        let mask = (0..4).filter(|&at| data[at] != Src::UNUSED).fold(0, |mask, at| mask | 1 << at);
        MemoryWrite { gpr: self.gpr(data), index_gpr: self.gpr(index), mask, ..write }
    }

    /// `None` for what stands for no instruction.
    pub fn control_flow(&self, instr: &Instr) -> Option<CfKind> {
        Some(match instr.op {
            Op::Export(export) => {
                let (gpr, swizzle) = self.operand(&instr.srcs);
                CfKind::Export(r600_isa::Export { gpr, swizzle, ..export })
            }
            Op::Memory(write) => CfKind::Memory(self.memory_write(write, instr)),
            Op::Rat(rat) => {
                let write = self.memory_write(rat.write, instr);
                let mask = if matches!(rat.op, RatOp::StoreRaw | RatOp::StoreTyped) {
                    write.mask
                } else {
                    0b1111
                };
                CfKind::Rat(r600_isa::Rat { write: MemoryWrite { mask, ..write }, ..rat })
            }
            Op::Flow(flow) => CfKind::Flow(flow),
            Op::CallFetch => CfKind::Flow(Flow { op: CfOp::CallFs, ..Flow::default() }),
            _ => return None,
        })
    }
}
