//! Tells GFX11 how far back an ALU instruction's inputs are made, so that it can run another wave
//! instead of stalling.
//!
//! ```example insert_delay_alu gfx1100
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]
//! v1: %11:v[2] = v_fract_f32 %10:v[2]
//! =>
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]
//! s_delay_alu imm:2  // wait for the last vector instruction but one
//! v1: %11:v[2] = v_fract_f32 %10:v[2]
//! ```
//!
//! The hint only affects speed. One `s_delay_alu` can name two dependencies, the second for a later
//! instruction. No hint is needed where the chip waits by itself: it does before memory accesses,
//! branches and most uses of an SGPR across units, and hands a comparison's mask straight to a
//! select.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, DepCtr, Fields, Flags, Opcode, Reg};
use smallvec::SmallVec;

use crate::analysis::timing;
use crate::writer::Writer;
use crate::{Attributes, Instruction, Program, REGISTER_COUNT};

pub const PASS: PassInfo = pass!(
    optional "insert_delay_alu",
    "Adds GFX11's s_delay_alu before ALU instructions whose inputs are not ready, so that the \
     wave yields."
)
.with_role(core_session::PassRole::LastBeforeAssembler);

/// The constant of `s_delay_alu` has the first dependency's code in its lowest bits, then the
/// number of instructions to skip, then the second dependency's code.
const SKIP_SHIFT: u16 = 4;
const SECOND_CODE_SHIFT: u16 = 7;
const MAX_SKIP: usize = 5;
const MAX_SCALAR_CYCLES: u32 = 3;

/// The cycles for which the transcendental unit, and the unit for branches, are busy.
const TRANSCENDENTAL_CYCLES: u32 = 4;
const BRANCH_CYCLES: u32 = 3;

/// The operand by which `v_cndmask_b32` chooses.
const SELECT_MASK: usize = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Unit {
    #[default]
    Vector,
    Transcendental,
    Scalar,
}

impl Unit {
    const ALL: [Self; 3] = [Self::Vector, Self::Transcendental, Self::Scalar];

    /// What is no ALU instruction counts as scalar, and is never waited for.
    fn of(instr: &Instruction) -> Self {
        match instr.class() {
            Some(Class::Transcendental) => Self::Transcendental,
            _ if instr.is_valu() => Self::Vector,
            _ => Self::Scalar,
        }
    }

    /// The code for a dependency so far back, if there is one.
    fn code(self, distance: u32) -> Option<u16> {
        let (base, reach) = match self {
            Self::Vector => (0, 4),
            Self::Transcendental => (4, 3),
            Self::Scalar => (8, MAX_SCALAR_CYCLES),
        };
        (distance <= reach).then(|| base + distance as u16)
    }
}

/// The last instruction that wrote a register.
#[derive(Clone, Copy, Default)]
struct Producer {
    ready_at: u32,
    unit: Unit,
    /// How many instructions its unit had been given before it.
    number: u32,
    /// The result is a lane mask that a select can take before it reaches its register.
    is_forwarded: bool,
}

/// A model of the ALUs, which follows the code in the order of its blocks.
struct Alus {
    producers: [Producer; REGISTER_COUNT],
    issued: [u32; Unit::ALL.len()],
    /// For each unit, its instructions with lower numbers have been waited for.
    awaited: [u32; Unit::ALL.len()],
    /// When the last result of each [`Backlog`] is ready.
    drained_at: [u32; Backlog::COUNT],
    clock: u32,
}

/// A kind of result that the chip counts, and can wait for as a whole.
#[derive(Clone, Copy)]
enum Backlog {
    Vector,
    SgprFromVector,
    VccFromVector,
    SgprFromScalar,
    Exec,
}

impl Backlog {
    const COUNT: usize = 5;

    fn of_result(instr: &Instruction, reg: Reg) -> Self {
        match reg {
            _ if reg.is_vgpr() => Self::Vector,
            Reg::EXEC | Reg::EXEC_HI => Self::Exec,
            _ if !instr.is_valu() => Self::SgprFromScalar,
            Reg::VCC | Reg::VCC_HI => Self::VccFromVector,
            _ => Self::SgprFromVector,
        }
    }

    /// Those that the chip drains by itself before `instr`.
    fn drained_before(instr: &Instruction) -> SmallVec<[Self; 8]> {
        use Backlog::*;
        let sources = instr.operands.iter().filter_map(|operand| operand.reg);
        let mut results = instr.definitions.iter().filter_map(|result| result.reg);
        let mut drained = SmallVec::new();
        match instr.class() {
            Some(Class::Vmem) => {
                drained.extend([Vector, SgprFromVector, VccFromVector, SgprFromScalar, Exec]);
            }
            Some(Class::Lds | Class::Export) => drained.extend([Vector, Exec]),
            Some(Class::Smem) => drained.extend([SgprFromVector, VccFromVector, SgprFromScalar]),
            Some(Class::Branch | Class::Message) => drained.push(Exec),
            _ if instr.is(Opcode::s_waitcnt_depctr) => {
                let counters = [
                    (DepCtr::VaVdst, Vector),
                    (DepCtr::VaSdst, SgprFromVector),
                    (DepCtr::VaVcc, VccFromVector),
                    (DepCtr::SaSdst, SgprFromScalar),
                ];
                for (counter, backlog) in counters {
                    if instr.fields.imm() & !counter.drain() == 0 {
                        drained.push(backlog);
                    }
                }
            }
            _ if instr.is_valu() => {
                drained.extend(results.any(|reg| !reg.is_vgpr()).then_some(SgprFromScalar));
            }
            _ => drained.extend(sources.chain(results).filter_map(|reg| match reg {
                Reg::VCC | Reg::VCC_HI => Some(VccFromVector),
                Reg::EXEC | Reg::EXEC_HI => Some(Exec),
                _ => (reg < Reg::VCC).then_some(SgprFromVector),
            })),
        }
        drained
    }
}

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let mut alus = Alus {
        producers: [Producer::default(); REGISTER_COUNT],
        issued: [0; Unit::ALL.len()],
        awaited: [0; Unit::ALL.len()],
        drained_at: [0; Backlog::COUNT],
        clock: 0,
    };
    let mut writer = Writer::new(program);
    let mut changed = false;
    for block in program.block_ids() {
        let needs: Vec<_> =
            program[block].issue_groups().map(|group| alus.issue(program, group)).collect();
        let mut instructions = writer.start(&mut program[block]).into_iter();
        let mut hints = Hints::default();
        for codes in needs {
            let first = instructions.next().expect("each group has an instruction");
            let second = if first.has(Attributes::PAIRED) { instructions.next() } else { None };
            changed |= !codes.is_empty();
            writer.origin = first.id;
            hints.add(&mut writer, &codes);
            for instr in [first].into_iter().chain(second) {
                writer.keep(instr);
            }
        }
        writer.finish(&mut program[block]);
    }
    changed
}

impl Alus {
    /// Runs an instruction or a pair, and returns the codes of what it had to wait for.
    fn issue(&mut self, program: &Program, group: &[Instruction]) -> SmallVec<[u16; 3]> {
        let first = &group[0];
        for backlog in Backlog::drained_before(first) {
            self.clock = self.clock.max(self.drained_at[backlog as usize]);
        }
        let codes = if first.is_alu() { self.wait_for_operands(group) } else { SmallVec::new() };
        for instr in group {
            self.note_results(program, instr);
        }
        let unit = Unit::of(first);
        self.issued[unit as usize] += 1;
        self.clock += match first.class() {
            // ACO counts the vector ALU's cycles as for one pass, and the slower unit's if it takes
            // two.
            Some(Class::Transcendental) if !first.has_flag(Flags::SCALAR_RESULT) => {
                self.issued[Unit::Vector as usize] += 1;
                TRANSCENDENTAL_CYCLES
            }
            Some(Class::Wait) => 0,
            Some(Class::Branch | Class::Message) => BRANCH_CYCLES,
            class => class.map_or(0, |class| class.cycles_per_pass(program.chip)),
        };
        // A jump takes long enough for earlier results to arrive.
        if first.is(Opcode::s_branch) {
            self.clock = self.drained_at.into_iter().fold(self.clock, u32::max);
        }
        codes
    }

    /// Moves the clock to when `group` can start, and returns the codes of what it waited for.
    fn wait_for_operands(&mut self, group: &[Instruction]) -> SmallVec<[u16; 3]> {
        let now = self.clock;
        // A unit finishes in order, so its nearest producer is the one to wait for.
        let mut nearest = [u32::MAX; Unit::ALL.len()];
        for instr in group {
            let is_select = instr.is(Opcode::v_cndmask_b32);
            for (index, operand) in instr.operands.iter().enumerate() {
                for producer in &self.producers[operand.range()] {
                    let unit = producer.unit as usize;
                    let is_there = producer.ready_at <= now
                        || producer.number < self.awaited[unit]
                        || (producer.is_forwarded && is_select && index == SELECT_MASK);
                    if is_there {
                        continue;
                    }
                    // Scalar results are waited for by cycles, the others by instructions.
                    let distance = match producer.unit {
                        Unit::Scalar => (producer.ready_at - now).min(MAX_SCALAR_CYCLES),
                        _ => self.issued[unit] - producer.number,
                    };
                    if producer.unit.code(distance).is_some() {
                        nearest[unit] = nearest[unit].min(distance);
                        self.clock = self.clock.max(producer.ready_at);
                    }
                }
            }
        }
        for unit in [Unit::Vector as usize, Unit::Transcendental as usize] {
            if let Some(number) = self.issued[unit].checked_sub(nearest[unit]) {
                self.awaited[unit] = number + 1;
            }
        }
        Unit::ALL.into_iter().filter_map(|unit| unit.code(nearest[unit as usize])).collect()
    }

    fn note_results(&mut self, program: &Program, instr: &Instruction) {
        let unit = Unit::of(instr);
        let latency = if instr.is_alu() { timing::latency(program, instr) } else { 0 };
        let producer = Producer {
            ready_at: self.clock + latency,
            unit,
            number: self.issued[unit as usize],
            is_forwarded: instr.is_valu() && !instr.has_flag(Flags::SCALAR_RESULT),
        };
        for definition in &instr.definitions {
            self.producers[definition.range()].fill(producer);
            if let Some(reg) = definition.reg {
                let drained_at = &mut self.drained_at[Backlog::of_result(instr, reg) as usize];
                *drained_at = producer.ready_at.max(*drained_at);
            }
        }
    }
}

/// Puts the hints into a block, two dependencies to a hint where they are near enough.
#[derive(Default)]
struct Hints {
    /// The index of an earlier hint that has room for a second dependency.
    half_full: Option<usize>,
    /// How many machine instructions have come since that hint.
    since: usize,
}

impl Hints {
    /// Is called before each machine instruction, with the codes of its dependencies.
    fn add(&mut self, writer: &mut Writer, codes: &[u16]) {
        match *codes {
            [] => {}
            [code] => {
                if let Some(earlier) = self.half_full.take()
                    && self.since <= MAX_SKIP
                    && let Fields::Imm(imm) = &mut writer.instructions[earlier].fields
                {
                    *imm |= (self.since as u16) << SKIP_SHIFT | code << SECOND_CODE_SHIFT;
                } else {
                    *self = Self { half_full: Some(writer.instructions.len()), since: 0 };
                    writer.add(Instruction::immediate(Opcode::s_delay_alu, code));
                }
            }
            [first, second, ..] => {
                let both = first | second << SECOND_CODE_SHIFT;
                writer.add(Instruction::immediate(Opcode::s_delay_alu, both));
                self.half_full = None;
            }
        }
        self.since += 1;
    }
}
