//! The next few machine instructions of a block, and which of them must keep their order.
//!
//! The schedulers that run after register allocation take instructions from such a window, one at a
//! time. Whether two must keep their order does not depend on which comes first, so a block can be
//! fed in backwards too.

use gcn_isa::{Class, Opcode, RegisterSet};

use crate::{Attributes, Instruction, Program};

/// How many instructions are candidates at a time; each has a bit in a `u16`.
const SIZE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Alu,
    /// Keeps its order with the others of this role.
    Memory,
    /// Nothing moves past it.
    Fence,
}

impl Role {
    fn of(instr: &Instruction) -> Self {
        // The assembler pairs a relocated constant with the `s_getpc_b64` before it.
        let finds_constants = instr.has(Attributes::RELOCATED) || instr.is(Opcode::s_getpc_b64);
        match instr.class() {
            Some(Class::Smem | Class::Vmem | Class::Lds | Class::Export) => Self::Memory,
            _ if instr.is_alu() && !finds_constants && !instr.definitions.is_empty() => Self::Alu,
            _ => Self::Fence,
        }
    }
}

/// What the order of an instruction, or of a pair that issues as one, depends on.
pub struct Footprint {
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    pub role: Role,
}

impl Footprint {
    pub fn of(program: &Program, group: &[Instruction]) -> Self {
        let mut reads = RegisterSet::EMPTY;
        let mut writes = RegisterSet::EMPTY;
        for instr in group {
            for operand in &instr.operands {
                reads.insert(operand.range());
            }
            if instr.depends_on_exec() {
                reads.insert(program.wave.exec().range());
            }
            for definition in &instr.definitions {
                writes.insert(definition.range());
            }
        }
        Self { reads, writes, role: Role::of(&group[0]) }
    }

    fn keeps_order_with(&self, other: &Self) -> bool {
        use Role::{Fence, Memory};
        matches!((self.role, other.role), (Fence, _) | (_, Fence) | (Memory, Memory))
            || self.writes.meets(&other.reads)
            || self.writes.meets(&other.writes)
            || self.reads.meets(&other.writes)
    }
}

pub struct Candidate<T> {
    pub item: T,
    pub footprint: Footprint,
    /// A bit for each earlier candidate that it must follow.
    after: u16,
}

impl<T> Candidate<T> {
    pub fn is_ready(&self) -> bool {
        self.after == 0
    }
}

pub struct Window<T> {
    /// In the order in which they came.
    pub candidates: Vec<Candidate<T>>,
}

impl<T> Window<T> {
    pub fn new() -> Self {
        Self { candidates: Vec::with_capacity(SIZE) }
    }

    /// Takes as many from `rest` as there is room for.
    pub fn fill(&mut self, rest: &mut impl Iterator<Item = (T, Footprint)>) {
        for (item, footprint) in rest.take(SIZE - self.candidates.len()) {
            let mut after = 0;
            for (index, earlier) in self.candidates.iter().enumerate() {
                if footprint.keeps_order_with(&earlier.footprint) {
                    after |= 1 << index;
                }
            }
            self.candidates.push(Candidate { item, footprint, after });
        }
    }

    /// Those that wait for no other, with their indices.
    pub fn ready(&self) -> impl Iterator<Item = (usize, &Candidate<T>)> + Clone {
        self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.is_ready())
    }

    /// The later candidates move down by one, and so must the bits that stand for them.
    pub fn remove(&mut self, index: usize) -> Candidate<T> {
        let removed = self.candidates.remove(index);
        let below = (1 << index) - 1;
        for candidate in &mut self.candidates {
            candidate.after = (candidate.after & below) | (candidate.after >> 1 & !below);
        }
        removed
    }
}
