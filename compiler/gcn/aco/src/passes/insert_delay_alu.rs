//! Tells GFX11 how far back an ALU instruction's inputs are made, so that it can run another wave
//! instead of stalling.
//!
//! ```example insert_delay_alu gfx1100
//! v1: %10:v[0] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[1] = v_mul_f32 4.0, %9:v[3]
//! v1: %11:v[0] = v_fract_f32 %10:v[0]
//! =>
//! v1: %10:v[0] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[1] = v_mul_f32 4.0, %9:v[3]
//! s_delay_alu imm:2  // wait for the last vector instruction but one
//! v1: %11:v[0] = v_fract_f32 %10:v[0]
//! ```
//!
//! The hint only affects speed. One `s_delay_alu` can name two dependencies, the second for a later
//! instruction.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Fields, Format, Opcode};
use smallvec::SmallVec;

use crate::analysis::timing;
use crate::writer::Writer;
use crate::{Instruction, Program, REGISTER_COUNT};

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
            Self::Scalar => (8, 3),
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
}

/// A model of the ALUs, which follows the code in the order of its blocks.
struct Alus {
    producers: [Producer; REGISTER_COUNT],
    issued: [u32; Unit::ALL.len()],
    clock: u32,
}

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let producers = [Producer::default(); REGISTER_COUNT];
    let mut alus = Alus { producers, issued: [0; Unit::ALL.len()], clock: 0 };
    let mut writer = Writer::new(program);
    let mut changed = false;
    for block in program.block_ids() {
        let mut half_full_hint = None;
        for instr in writer.start(&mut program[block]) {
            if instr.is_alu() {
                let codes = alus.wait_for_operands(&instr);
                changed |= !codes.is_empty();
                writer.origin = instr.id;
                add_hint(&mut writer, &mut half_full_hint, &codes);
            }
            alus.issue(program, &instr);
            writer.keep(instr);
        }
        writer.finish(&mut program[block]);
    }
    changed
}

impl Alus {
    /// Moves the clock to when `instr` can start, and returns the codes of what it waited for.
    fn wait_for_operands(&mut self, instr: &Instruction) -> SmallVec<[u16; 3]> {
        let now = self.clock;
        // A unit finishes in order, so its nearest producer is the one to wait for.
        let mut nearest = [u32::MAX; Unit::ALL.len()];
        let producers = instr.operands.iter().flat_map(|operand| &self.producers[operand.range()]);
        for producer in producers.filter(|producer| producer.ready_at > now) {
            let unit = producer.unit as usize;
            // Scalar results are waited for by cycles, the others by instructions.
            let distance = match producer.unit {
                Unit::Scalar => producer.ready_at - now,
                _ => self.issued[unit] - producer.number,
            };
            nearest[unit] = nearest[unit].min(distance);
            self.clock = self.clock.max(producer.ready_at);
        }
        Unit::ALL.into_iter().filter_map(|unit| unit.code(nearest[unit as usize])).collect()
    }

    fn issue(&mut self, program: &Program, instr: &Instruction) {
        let unit = Unit::of(instr);
        let latency = if instr.is_alu() { timing::latency(program, instr) } else { 0 };
        let number = self.issued[unit as usize];
        let producer = Producer { ready_at: self.clock + latency, unit, number };
        for definition in &instr.definitions {
            self.producers[definition.range()].fill(producer);
        }
        self.issued[unit as usize] += 1;
        self.clock += timing::issue_cycles(program, instr);

        // These take long enough for earlier results to arrive.
        let waits = instr.class() == Some(Class::Wait)
            && instr.format() == Some(Format::Sopp)
            && !instr.is(Opcode::s_nop);
        if waits || instr.is(Opcode::s_branch) {
            self.clock += Class::Transcendental.latency(program.chip);
        }
    }
}

/// `half_full` is the index of an earlier hint that has room for a second dependency.
fn add_hint(writer: &mut Writer, half_full: &mut Option<usize>, codes: &[u16]) {
    let here = writer.instructions.len();
    match *codes {
        [] => {}
        [code] => {
            if let Some(earlier) = half_full.take()
                && let skip @ ..=MAX_SKIP = here - earlier - 1
                && let Fields::Imm(imm) = &mut writer.instructions[earlier].fields
            {
                *imm |= (skip as u16) << SKIP_SHIFT | code << SECOND_CODE_SHIFT;
            } else {
                writer.add(Instruction::immediate(Opcode::s_delay_alu, code));
                *half_full = Some(here);
            }
        }
        [first, second, ..] => {
            let both = first | second << SECOND_CODE_SHIFT;
            writer.add(Instruction::immediate(Opcode::s_delay_alu, both));
            *half_full = None;
        }
    }
}
