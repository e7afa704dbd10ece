//! Instructions: what each does, what it reads and writes, and which sources it can encode.

use bitflags::bitflags;
use core_listing::InstrId;
use r600_isa::{
    AluOp, Chan, Chip, DsOp, Export, Fetch, Flow, IndexMode, MemoryWrite, OutputScale, Rat, Slot,
    Special, read_ports,
};
use smallvec::SmallVec;

use super::{Reg, Src, Value};

/// Fetches and control-flow instructions hold the hardware instruction, without its registers.
/// Their sources are *vector operands*: runs of four, each of which must end up in one GPR.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Alu(AluOp),
    /// A dot product of two to four pairs of sources. This and the next four take several slots,
    /// and the scheduler turns each into one `Alu` for each slot.
    Dot,
    /// An operation on doubles. Sources: the high dwords, then the low ones. There is a destination
    /// for each channel, and the low dword of the result comes first.
    Double(AluOp),
    /// From x, y and z to t, s, twice the major axis and the face.
    Cube,
    /// Interpolates a parameter from i and j. There is a destination for each channel.
    Interpolate(AluOp, u8),
    /// The lane's number in its wave.
    LaneId,
    /// An LDS operation and its offset in words. A result waits in a queue, until a `MOV` pops it.
    Lds(DsOp, u8),
    /// Loads an index register, which later clauses add to the id of a resource.
    SetIndex(IndexMode),
    /// Sources: an index, then the registers that it picks from.
    ReadArray,
    /// Sources: an index, a value, then the registers that the index picks from, which are also the
    /// destinations.
    WriteArray,
    /// There is a destination for each component. A texture fetch's further operands are its
    /// gradients or offsets.
    Fetch(Fetch),
    /// A fetch of zero that skips helper lanes, which keep the source.
    ClearIfValid(Fetch),
    Export(Export),
    /// Operands: the data and the index. Neither has a swizzle.
    Memory(MemoryWrite),
    Rat(Rat),
    Flow(Flow),
    /// Runs the fetch shader, which writes the destinations.
    CallFetch,
    /// Stands for the hardware's writing of the destinations before the program starts.
    Inputs,
}

/// The kind of clause that an instruction needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Alu,
    /// Fetches through the texture cache.
    Tex,
    /// Fetches from buffers, through the vertex cache.
    Vtx,
    /// Accesses to the global data share.
    Gds,
    /// None: it is an instruction of the control-flow program itself.
    Cf,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Class::Alu => "ALU",
            Class::Tex => "TEX",
            Class::Vtx => "VTX",
            Class::Gds => "GDS",
            Class::Cf => "CF",
        }
    }
}

bitflags! {
    /// State besides registers. Instructions keep their order if one writes what the other reads or
    /// writes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Spaces: u8 {
        const LDS = 1;
        /// The queue in which the results of LDS operations wait.
        const LDS_QUEUE = 1 << 1;
        /// Buffers and images, and which pixels may write to them.
        const MEMORY = 1 << 2;
        const SCRATCH = 1 << 3;
        /// Exports, rings and tessellation factors.
        const OUTPUT = 1 << 4;
        /// The two index registers.
        const INDEX = 1 << 5;
        /// Set-up that the shader's info asks for, whether or not anything uses it.
        const SETUP = 1 << 6;
    }
}

/// Why an ALU instruction is not in the group before its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missed {
    Dependency,
    Slot,
    ReadPort,
    ConstantPort,
    Literals,
    Kcache,
    ClauseFull,
    Pressure,
    AddressRegister,
    Exclusive,
    Branch,
    Kill,
}

impl Missed {
    pub fn note(self) -> String {
        let reason = match self {
            Missed::Dependency => "it depends on an instruction there",
            Missed::Slot => "no slot that can run it was free",
            Missed::ReadPort => "no bank swizzle left it a GPR read port",
            Missed::ConstantPort => "both constant ports were taken",
            Missed::Literals => "the group had no room for another literal",
            Missed::Kcache => "the clause could not lock another kcache line",
            Missed::ClauseFull => "the clause was full",
            Missed::Pressure => "it was held back to save registers",
            Missed::AddressRegister => "the address register did not yet hold its index",
            Missed::Exclusive => {
                "a group has only one LDS access, interpolation, predicate or kill"
            }
            Missed::Branch => "a branch's condition must come last",
            Missed::Kill => "a kill ends its clause, so it waits for the rest",
        };
        format!("Not in the group before: {reason}.")
    }
}

/// Where the scheduler put an ALU instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Issue {
    pub slot: Slot,
    /// The destination's channel, which counts even when nothing is written.
    pub chan: Chan,
    pub starts_group: bool,
    pub bank_swizzle: u8,
    pub missed: Option<Missed>,
}

#[derive(Clone, Debug)]
pub struct Instr {
    /// Leads back to the source line.
    pub id: InstrId,
    pub op: Op,
    /// `None` stands for a component that is not wanted.
    pub dsts: SmallVec<[Option<Reg>; 4]>,
    pub srcs: SmallVec<[Src; 4]>,
    /// Clamps the result to the range from 0 to 1, after the scale.
    pub clamp: bool,
    pub scale: OutputScale,
    /// It must stay an instruction of its own, which rounds and keeps the sign of zero as the
    /// source says.
    pub exact: bool,
    pub reads: Spaces,
    pub writes: Spaces,
    /// Only scheduled ALU instructions have one.
    pub issue: Option<Issue>,
}

impl Instr {
    pub fn new(id: InstrId, op: Op, dsts: &[Option<Reg>], srcs: &[Src]) -> Instr {
        Instr {
            id,
            op,
            dsts: dsts.into(),
            srcs: srcs.into(),
            clamp: false,
            scale: OutputScale::None,
            exact: false,
            reads: Spaces::empty(),
            writes: Spaces::empty(),
            issue: None,
        }
    }

    pub fn mov(id: InstrId, dst: Reg, src: Src) -> Instr {
        Instr::new(id, Op::Alu(AluOp::Mov), &[Some(dst)], &[src])
    }

    pub fn class(&self) -> Class {
        match self.op {
            Op::Fetch(Fetch::Tex(_)) => Class::Tex,
            Op::Fetch(Fetch::Gds(_)) => Class::Gds,
            Op::Fetch(_) | Op::ClearIfValid(_) => Class::Vtx,
            Op::Export(_)
            | Op::Memory(_)
            | Op::Rat(_)
            | Op::Flow(_)
            | Op::CallFetch
            | Op::Inputs => Class::Cf,
            _ => Class::Alu,
        }
    }

    /// As [`class`](Self::class), but with the buffer fetches that `chip` does through its texture
    /// cache.
    pub fn class_on(&self, chip: &Chip) -> Class {
        // The vertex cache would keep what the memory held before.
        let avoids_vertex_cache =
            self.reads.contains(Spaces::MEMORY) && chip.buffer_fetches_in_texture_clauses;
        match self.class() {
            Class::Vtx if !chip.vertex_cache || avoids_vertex_cache => Class::Tex,
            class => class,
        }
    }

    pub fn alu(&self) -> Option<AluOp> {
        if let Op::Alu(op) = self.op { Some(op) } else { None }
    }

    /// The first destination.
    pub fn dst(&self) -> Option<Reg> {
        self.written().next()
    }

    pub fn written(&self) -> impl Iterator<Item = Reg> {
        self.dsts.iter().flatten().copied()
    }

    pub fn read(&self) -> impl Iterator<Item = Reg> {
        self.srcs.iter().filter_map(|src| src.reg())
    }

    pub fn has_output_modifiers(&self) -> bool {
        self.clamp || self.scale != OutputScale::None
    }

    /// The destination and source of a `MOV` that has no effect but its result, and no output
    /// modifier.
    pub fn as_copy(&self) -> Option<(Reg, Src)> {
        if self.op != Op::Alu(AluOp::Mov) || self.has_output_modifiers() || !self.writes.is_empty()
        {
            return None;
        }
        Some((self.dst()?, self.srcs[0]))
    }

    /// Whether it decides which lanes take the `if` that ends its block.
    pub fn is_branch(&self) -> bool {
        self.alu().is_some_and(AluOp::is_predicate)
    }

    pub fn is_kill(&self) -> bool {
        self.alu().is_some_and(AluOp::is_kill)
    }

    pub fn accesses_lds(&self) -> bool {
        matches!(self.op, Op::Lds(..)) || self.pops_lds_result()
    }

    /// Once scheduled: the part of `PV` or `PS` in which the next group finds the result.
    pub fn forwarding_slot(&self) -> Option<Slot> {
        // Mesa never forwards a double, so nothing shows that it would work.
        if self.alu().is_some_and(AluOp::is_double) {
            return None;
        }
        let own_slot = self.issue?.slot;
        let is_reduction = self.alu().is_some_and(AluOp::is_reduction);
        Some(if is_reduction { Slot::X } else { own_slot })
    }

    pub fn pushes_lds_result(&self) -> bool {
        matches!(self.op, Op::Lds(op, _) if op.returns())
    }

    pub fn pops_lds_result(&self) -> bool {
        self.srcs.first().is_some_and(|src| src.value == Value::Special(Special::LdsPopA))
    }

    /// Whether it shares a group with the instruction before it.
    pub fn continues_group(&self) -> bool {
        self.issue.is_some_and(|issue| !issue.starts_group)
    }

    /// The position from which the sources are an array's registers rather than operands.
    pub fn operand_count(&self) -> usize {
        match self.op {
            Op::ReadArray => 1,
            Op::WriteArray => 2,
            _ => self.srcs.len(),
        }
    }

    /// Whether -1.0 and -0.5 can be inline constants with the `neg` modifier, rather than literals.
    pub fn can_negate_constants(&self) -> bool {
        let takes_floats = |op: AluOp| op.takes_floats() && !op.is_double();
        matches!(self.op, Op::Dot | Op::Cube) || self.alu().is_some_and(takes_floats)
    }

    /// Whether a vector operand's components may come from any channel.
    pub fn has_swizzles(&self) -> bool {
        !matches!(self.op, Op::Memory(_) | Op::Rat(_))
    }

    /// Whether a vector operand can have 0 and 1.0 without a register.
    pub fn has_constant_swizzles(&self) -> bool {
        matches!(self.op, Op::Export(_) | Op::Fetch(Fetch::Tex(_) | Fetch::Gds(_)))
    }

    /// Whether the instruction could be encoded with `src` as its source number `position`.
    pub fn accepts(&self, position: usize, src: Src) -> bool {
        let modifiers_fit = match self.op {
            Op::Alu(op) if src.abs => op.takes_floats() && !op.has_three_sources(),
            Op::Alu(op) => op.takes_floats() || !src.neg,
            Op::Dot | Op::Cube => true,
            // A modifier works on the sign, which is in a high dword.
            Op::Double(op) if src.has_modifiers() => {
                position < self.srcs.len() / 2 && !(src.abs && op.has_three_sources())
            }
            Op::Interpolate(..) => src.plain_reg().is_some(),
            _ if self.class() == Class::Alu => !src.has_modifiers(),
            // `form_vectors` will move what is no register into one.
            _ => return true,
        };
        // Even alone in a group, it has only two constant ports.
        let replace = |(index, &old): (usize, &Src)| if index == position { src } else { old };
        let sources = self.srcs.iter().enumerate().map(replace);
        modifiers_fit && read_ports::constants_fit(sources.map(Src::constant_read))
    }

    /// Whether the instruction can be encoded with the sources that it has.
    pub fn accepts_its_sources(&self) -> bool {
        self.srcs.iter().enumerate().all(|(position, &src)| self.accepts(position, src))
    }

    /// Whether a component of a vector operand can be given by the swizzle alone.
    pub fn needs_no_register(&self, src: Src) -> bool {
        !src.is_used() || (self.has_constant_swizzles() && src.as_select().is_some())
    }
}
