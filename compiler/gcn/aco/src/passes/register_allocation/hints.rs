//! Where temporaries would best be, so that copies vanish and short encodings fit.
//!
//! Values that a phi or a tied operand connects form a *group* that would like one register. A
//! group may also want a place relative to another value: a part inside the vector that it will
//! join.

use cranelift_entity::EntityRef;
use ena::unify::{InPlaceUnificationTable, UnifyKey};
use gcn_isa::{Reg, Type};

use crate::analysis::lifetimes::Position;
use crate::{Instruction, Op, Program, Pseudo, REGISTER_COUNT, RegClass, Temp, TempId, TempMap};

/// Vectors of vectors are followed this far.
const MAX_CHAIN: usize = 4;

#[derive(Clone, Copy, Default)]
struct Group {
    /// Where its latest member went, or where it is planned to go.
    home: Option<Reg>,
    /// Where its latest phi went. A member that finds this free goes back there, which saves the
    /// copy at the end of the loop.
    phi_home: Option<Reg>,
    /// It would like to start so many registers after this value.
    within: Option<(Temp, i16)>,
    /// The last instruction that defines a member.
    last_definition: Position,
    likes_vcc: bool,
}

pub struct Hints {
    /// For each temporary, the member that stands for its group.
    leaders: TempMap<TempId>,
    /// By leader.
    groups: TempMap<Group>,
    /// For each register, the instruction until which some group hopes to find it free.
    wanted_until: [Position; REGISTER_COUNT],
}

/// A temporary in the union-find structure.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Member(TempId);

impl UnifyKey for Member {
    type Value = ();

    fn index(&self) -> u32 {
        self.0.as_u32()
    }

    fn from_index(index: u32) -> Self {
        Self(TempId::from_u32(index))
    }

    fn tag() -> &'static str {
        "Member"
    }
}

fn find_leaders(program: &Program) -> TempMap<TempId> {
    let count = program.temps.count();
    let mut sets = InPlaceUnificationTable::<Member>::new();
    sets.reserve(count);
    for _ in 0..count {
        sets.new_key(());
    }
    for instr in program.instructions() {
        let Some(result) = instr.result() else { continue };
        if instr.is_phi() {
            for source in instr.sources() {
                sets.union(Member(result.id()), Member(source.id()));
            }
        } else if let Some(source) = inherited_operand(instr) {
            sets.union(Member(result.id()), Member(source.id()));
        }
    }
    let mut leaders = program.temps.map(TempId::NONE);
    for id in (0..count).map(TempId::new) {
        leaders[id] = sets.find(Member(id)).0;
    }
    leaders
}

impl Hints {
    pub fn new(program: &Program) -> Self {
        let mut hints = Self {
            leaders: find_leaders(program),
            groups: program.temps.map(Group::default()),
            wanted_until: [0; REGISTER_COUNT],
        };
        // Backwards, so that the parts of a split vector have their wishes before it takes them on.
        let positions = 0..program.instruction_count() as Position;
        for (position, instr) in positions.rev().zip(program.instructions().rev()) {
            for result in instr.results() {
                let group = hints.group_mut(result);
                group.last_definition = group.last_definition.max(position);
            }
            hints.note_wishes(instr);
        }
        hints
    }

    fn note_wishes(&mut self, instr: &Instruction) {
        match instr.op {
            Op::Pseudo(Pseudo::CreateVector) => self.note_parts(instr),
            Op::Pseudo(Pseudo::Pack) => self.note_halves(instr),
            Op::Pseudo(Pseudo::SplitVector) if instr.operands[0].kill => self.note_split(instr),
            Op::Pseudo(Pseudo::JumpToEpilog) => {
                for (operand, target) in instr.operands[1..].iter().zip(&instr.definitions) {
                    if let Some(argument) = operand.temp() {
                        self.group_mut(argument).home = target.reg;
                    }
                }
            }
            // The short encodings can write no other mask.
            Op::Machine(opcode) if opcode.info().format.is_short_valu() => {
                for (result, &ty) in instr.results().zip(opcode.info().defs) {
                    if ty == Type::Mask {
                        self.group_mut(result).likes_vcc = true;
                    }
                }
            }
            _ => {}
        }
        for operand in &instr.operands {
            if operand.reg == Some(Reg::VCC)
                && let Some(mask) = operand.temp()
            {
                self.group_mut(mask).home = Some(Reg::VCC);
            }
        }
    }

    /// A part that dies in making a vector should be made right there.
    fn note_parts(&mut self, create: &Instruction) {
        let Some(vector) = create.result() else { return };
        let mut offset = 0;
        for operand in &create.operands {
            if operand.kill
                && operand.is_vgpr() == vector.is_vgpr()
                && let Some(part) = operand.temp()
            {
                self.group_mut(part).within.get_or_insert((vector, offset));
            }
            offset += operand.size() as i16;
        }
    }

    /// The halves of a pair should be made in one register.
    fn note_halves(&mut self, pack: &Instruction) {
        let Some(pair) = pack.result() else { return };
        for half in pack.sources().filter(|source| source.class().half().is_some()) {
            self.group_mut(half).within.get_or_insert((pair, 0));
        }
    }

    /// A vector that is taken apart should lie so that its first part with a wish is in place.
    fn note_split(&mut self, split: &Instruction) {
        let Some(whole) = split.operands[0].temp() else { return };
        let mut offset = 0;
        for part in split.results() {
            if self.group(part).within.is_some() {
                self.group_mut(whole).within.get_or_insert((part, -offset));
                return;
            }
            offset += part.size() as i16;
        }
    }

    fn group(&self, temp: Temp) -> &Group {
        &self.groups[self.leaders[temp.id()]]
    }

    fn group_mut(&mut self, temp: Temp) -> &mut Group {
        &mut self.groups[self.leaders[temp.id()]]
    }

    /// Enters a new temporary, in the group of `like` or else in one of its own.
    pub fn add(&mut self, temp: Temp, like: Option<Temp>) {
        self.leaders[temp.id()] = like.map_or(temp.id(), |like| self.leaders[like.id()]);
    }

    pub fn likes_vcc(&self, temp: Temp) -> bool {
        self.group(temp).likes_vcc
    }

    /// `temp`, then the values that it wants to lie within, each with the distance of `temp` from
    /// it.
    fn chain(&self, temp: Temp) -> impl Iterator<Item = (Temp, i16)> {
        let next = |&(inner, distance): &(Temp, i16)| {
            let (outer, offset) = self.group(inner).within?;
            Some((outer, distance + offset))
        };
        std::iter::successors(Some((temp, 0)), next).take(MAX_CHAIN)
    }

    /// The registers that would save a copy, the best first.
    pub fn wishes(&self, temp: Temp) -> impl Iterator<Item = Reg> {
        self.chain(temp).flat_map(|(other, distance)| {
            let group = self.group(other);
            let homes = group.phi_home.into_iter().chain(group.home);
            homes.filter_map(move |home| home.0.checked_add_signed(distance).map(Reg))
        })
    }

    /// The outermost vector that `temp` should become part of, and its offset there.
    pub fn vector_of(&self, temp: Temp) -> Option<(Temp, u16)> {
        let holds = |&(vector, offset): &(Temp, i16)| {
            offset >= 0 && offset as usize + temp.size() <= vector.size()
        };
        let (vector, offset) = self.chain(temp).skip(1).filter(holds).last()?;
        Some((vector, offset as u16))
    }

    /// Records where a value has gone or should go. Others keep away from there while its group has
    /// members to come.
    fn plan(&mut self, temp: Temp, reg: Reg) {
        let group = self.group_mut(temp);
        group.home = Some(reg);
        let until = group.last_definition;
        for wanted_until in self.wanted_until.iter_mut().skip(reg.0.into()).take(temp.size()) {
            *wanted_until = until.max(*wanted_until);
        }
    }

    /// Records where a value has gone. The first part of a vector to be placed also decides where
    /// the others should go.
    pub fn note_home(&mut self, temp: Temp, reg: Reg) {
        self.plan(temp, reg);
        if let Some((vector, offset)) = self.vector_of(temp)
            && self.wishes(vector).next().is_none()
            && let Some(first) = reg.0.checked_sub(offset).map(Reg)
            && starts_well(first, vector.class())
        {
            self.plan(vector, first);
        }
        // Where the vector's plan has failed, the other half can at least join this one.
        if temp.class().half().is_some()
            && let Some((pair, _)) = self.group(temp).within
            && self.group(pair).home.is_none()
        {
            self.plan(pair, reg);
        }
    }

    pub fn note_phi_home(&mut self, result: Temp, reg: Reg) {
        self.group_mut(result).phi_home = Some(reg);
    }

    pub fn is_wanted(&self, register: usize, now: Position) -> bool {
        self.wanted_until[register] > now
    }
}

fn starts_well(first: Reg, class: RegClass) -> bool {
    first.is_vgpr() == class.is_vgpr() && first.index().is_multiple_of(class.alignment())
}

/// The dying operand whose register the result must take, or should: a multiply-add is shorter if
/// it accumulates.
pub fn inherited_operand(instr: &Instruction) -> Option<Temp> {
    use gcn_isa::Opcode::{v_fma_f16, v_fma_f32, v_fma_legacy_f32, v_mad_f16, v_mad_f32};
    let index = match instr.op {
        Op::Pseudo(Pseudo::Copy) => 0,
        // With its low half in place, a pair needs one move.
        Op::Pseudo(Pseudo::Pack) if !instr.operands[0].has_extract() => 0,
        Op::Machine(v_mad_f32 | v_fma_f32 | v_mad_f16 | v_fma_f16 | v_fma_legacy_f32) => 2,
        _ => instr.tied_operand()?,
    };
    let operand = instr.operands[index];
    operand.temp().filter(|source| operand.kill && source.class() == instr.definitions[0].class())
}
