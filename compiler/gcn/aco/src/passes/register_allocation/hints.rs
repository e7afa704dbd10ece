//! Where temporaries would best be, so that copies vanish and short encodings fit.
//!
//! Values that a phi or a tied operand connects form a *group* that would like one register. A group may also want a
//! place relative to another value: a part inside the vector that it will join.

use gcn_isa::{Reg, Type};

use crate::{Instruction, Op, Program, Pseudo, RegClass, Temp};

/// Vectors of vectors are followed this far.
const MAX_CHAIN: usize = 4;

#[derive(Clone, Copy, Default)]
struct Group {
    /// The temporary that stands for the group; 0 in that one itself.
    leader: u32,
    /// Where its latest member went, or where it is planned to go.
    home: Option<Reg>,
    /// It would like to start so many registers after this value.
    within: Option<(Temp, i16)>,
    /// The number of the last instruction that defines a member.
    last_definition: u32,
    likes_vcc: bool,
}

pub struct Hints {
    groups: Vec<Group>,
    /// For each register, the instruction until which some group hopes to find it free.
    wanted_until: [u32; 512],
}

impl Hints {
    pub fn new(program: &Program) -> Self {
        let mut hints =
            Self { groups: vec![Group::default(); program.temps.count()], wanted_until: [0; 512] };
        for instr in program.instructions() {
            let Some(result) = instr.result() else { continue };
            if instr.is_phi() {
                instr.sources().for_each(|source| hints.unite(result, source));
            } else if let Some(source) = inherited_operand(instr) {
                hints.unite(result, source);
            }
        }
        let mut position =
            program.blocks.iter().map(|block| block.instructions.len() as u32).sum::<u32>();
        for instr in program.instructions().rev() {
            position -= 1;
            for result in instr.results() {
                let group = hints.group(result);
                group.last_definition = group.last_definition.max(position);
            }
            hints.note_wishes(instr);
        }
        hints
    }

    fn note_wishes(&mut self, instr: &Instruction) {
        match instr.op {
            Op::Pseudo(Pseudo::CreateVector) => {
                let mut offset = 0;
                for operand in &instr.operands {
                    let vector = instr
                        .result()
                        .filter(|vector| operand.kill && vector.is_vgpr() == operand.is_vgpr());
                    if let Some((part, vector)) = operand.temp().zip(vector) {
                        self.group(part).within.get_or_insert((vector, offset));
                    }
                    offset += operand.size() as i16;
                }
            }
            Op::Pseudo(Pseudo::SplitVector) if instr.operands[0].kill => {
                let wishing =
                    |&(_, part): &(usize, Temp)| self.groups[self.leader(part)].within.is_some();
                let part = instr.results().enumerate().find(wishing);
                if let Some((whole, (index, part))) = instr.operands[0].temp().zip(part) {
                    self.group(whole).within.get_or_insert((part, -(index as i16)));
                }
            }
            Op::Pseudo(Pseudo::JumpToEpilog) => {
                for (operand, target) in instr.operands[1..].iter().zip(&instr.definitions) {
                    operand.temp().into_iter().for_each(|temp| self.group(temp).home = target.reg);
                }
            }
            Op::Machine(opcode) if opcode.info().format.is_short_valu() => {
                let masks =
                    instr.results().zip(opcode.info().defs).filter(|(_, ty)| **ty == Type::Mask);
                masks.for_each(|(mask, _)| self.group(mask).likes_vcc = true);
            }
            _ => {}
        }
        for operand in instr.operands.iter().filter(|operand| operand.reg == Some(Reg::VCC)) {
            operand.temp().into_iter().for_each(|temp| self.group(temp).home = Some(Reg::VCC));
        }
    }

    fn leader(&self, temp: Temp) -> usize {
        let mut index = temp.index();
        while self.groups[index].leader != 0 {
            index = self.groups[index].leader as usize;
        }
        index
    }

    fn group(&mut self, temp: Temp) -> &mut Group {
        let leader = self.leader(temp);
        if leader != temp.index() {
            self.groups[temp.index()].leader = leader as u32;
        }
        &mut self.groups[leader]
    }

    /// The oldest member leads, which keeps the chains short.
    fn unite(&mut self, a: Temp, b: Temp) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a != b {
            self.groups[a.max(b)].leader = a.min(b) as u32;
        }
    }

    /// Adds the row of a new temporary, which joins the group of `like`.
    pub fn add_alias(&mut self, like: Option<Temp>) {
        self.groups.push(Group { leader: like.map_or(0, Temp::id), ..Group::default() });
    }

    pub fn likes_vcc(&self, temp: Temp) -> bool {
        self.groups[self.leader(temp)].likes_vcc
    }

    /// `temp`, then the values that it wants to lie within, each with the distance of `temp` from it.
    fn chain(&self, temp: Temp) -> impl Iterator<Item = (Temp, i16)> {
        let outer = |&(inner, distance): &(Temp, i16)| {
            self.groups[self.leader(inner)].within.map(|(outer, offset)| (outer, distance + offset))
        };
        std::iter::successors(Some((temp, 0)), outer).take(MAX_CHAIN)
    }

    /// The registers that would save a copy, the best first.
    pub fn wishes(&self, temp: Temp) -> impl Iterator<Item = Reg> {
        let shifted = |(other, distance)| {
            self.groups[self.leader(other)].home?.0.checked_add_signed(distance)
        };
        self.chain(temp).filter_map(shifted).map(Reg)
    }

    /// The outermost vector that `temp` should become part of, and its offset there.
    pub fn vector_of(&self, temp: Temp) -> Option<(Temp, u16)> {
        let holds = |&(vector, offset): &(Temp, i16)| {
            offset >= 0 && offset as usize + temp.size() <= vector.size()
        };
        self.chain(temp)
            .skip(1)
            .filter(holds)
            .last()
            .map(|(vector, offset)| (vector, offset as u16))
    }

    /// Records where a value has gone or should go. Others keep away from there while its group has members to come.
    pub fn plan(&mut self, temp: Temp, reg: Reg) {
        let group = self.group(temp);
        group.home = Some(reg);
        let until = group.last_definition;
        let registers = self.wanted_until.iter_mut().skip(reg.0.into()).take(temp.size());
        registers.for_each(|wanted| *wanted = until.max(*wanted));
    }

    /// Like [`plan`](Self::plan); the first part of a vector to be placed also decides where the others should go.
    pub fn note_home(&mut self, temp: Temp, reg: Reg) {
        self.plan(temp, reg);
        if let Some((vector, offset)) =
            self.vector_of(temp).filter(|&(vector, _)| self.wishes(vector).next().is_none())
        {
            let fits = |first: &Reg| starts_well(*first, vector.class());
            reg.0
                .checked_sub(offset)
                .map(Reg)
                .filter(fits)
                .into_iter()
                .for_each(|first| self.plan(vector, first));
        }
    }

    pub fn is_wanted(&self, register: usize, now: u32) -> bool {
        self.wanted_until[register] > now
    }
}

fn starts_well(first: Reg, class: RegClass) -> bool {
    first.is_vgpr() == class.is_vgpr() && first.index().is_multiple_of(class.alignment())
}

/// The dying operand whose register the result must take, or should: a multiply-add is shorter if it accumulates.
pub fn inherited_operand(instr: &Instruction) -> Option<Temp> {
    use gcn_isa::Opcode::{v_fma_f16, v_fma_f32, v_fma_legacy_f32, v_mad_f16, v_mad_f32};
    let index = match instr.op {
        Op::Pseudo(Pseudo::Copy) => 0,
        Op::Machine(v_mad_f32 | v_fma_f32 | v_mad_f16 | v_fma_f16 | v_fma_legacy_f32) => 2,
        _ => instr.tied_operand()?,
    };
    let operand = instr.operands[index];
    operand.temp().filter(|source| operand.kill && source.class() == instr.definitions[0].class())
}
