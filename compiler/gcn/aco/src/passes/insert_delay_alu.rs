//! Tells GFX11 how far back an ALU instruction's inputs are made, so that it can run another wave instead of stalling.
//!
//! The hint only affects speed. One `s_delay_alu` can name two dependencies, the second for a later instruction.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Fields, Opcode};
use smallvec::SmallVec;

use crate::analysis::timing;
use crate::writer::Writer;
use crate::{Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "insert_delay_alu",
    "Adds GFX11's s_delay_alu before ALU instructions whose inputs are not ready, so that the wave yields."
)
.with_role(core_session::PassRole::LastBeforeAssembler);

/// For each unit, the code before that of its nearest dependency, and how far back its codes reach.
const VALU: (u16, u32) = (0, 4);
const TRANSCENDENTAL: (u16, u32) = (4, 3);
const SALU: (u16, u32) = (8, 3);
const MAX_SKIP: usize = 5;

#[derive(Clone, Copy, Default)]
struct Producer {
    ready: u32,
    /// Its unit's index in `[VALU, TRANSCENDENTAL, SALU]`, and how many instructions that unit had been given before.
    unit: usize,
    number: u32,
}

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let (mut writer, mut changed) = (Writer::new(program), false);
    let (mut producers, mut issued, mut clock) = ([Producer::default(); 512], [0; 3], 0);
    for block in program.block_ids() {
        // The place of an earlier hint that has room for a second dependency.
        let mut open: Option<usize> = None;
        for instr in writer.start(&mut program[block].instructions) {
            if instr.is_valu() || instr.is_salu() {
                let codes = dependencies(&instr, &producers, issued, &mut clock);
                writer.origin = instr.id;
                changed |= !codes.is_empty();
                hint(&mut writer, &mut open, &codes);
            }
            let unit = match instr.class() {
                Some(Class::Transcendental) => 1,
                _ => {
                    if instr.is_valu() {
                        0
                    } else {
                        2
                    }
                }
            };
            let latency = if instr.is_valu() || instr.is_salu() {
                timing::latency(program, &instr)
            } else {
                0
            };
            let producer = Producer { ready: clock + latency, unit, number: issued[unit] };
            instr.definitions.iter().for_each(|result| producers[result.range()].fill(producer));
            issued[unit] += 1;
            clock += timing::issue_cycles(program, &instr);
            if instr.is(Opcode::s_waitcnt)
                || instr.is(Opcode::s_waitcnt_depctr)
                || instr.is(Opcode::s_branch)
            {
                // These take long enough for earlier results to arrive.
                clock += Class::Transcendental.latency(program.chip);
            }
            writer.keep(instr);
        }
        program[block].instructions = writer.finish();
    }
    changed
}

/// The codes of what `instr` must wait for. Moves the clock to when it can start.
fn dependencies(
    instr: &Instruction,
    producers: &[Producer],
    issued: [u32; 3],
    clock: &mut u32,
) -> SmallVec<[u16; 3]> {
    let (mut distances, now) = ([u32::MAX; 3], *clock);
    let inputs = instr.operands.iter().flat_map(|operand| &producers[operand.range()]);
    for producer in inputs.filter(|producer| producer.ready > now) {
        // Scalar results are waited for by cycles, the others by instructions.
        let distance = if producer.unit == 2 {
            producer.ready - now
        } else {
            issued[producer.unit] - producer.number
        };
        distances[producer.unit] = distances[producer.unit].min(distance);
        *clock = producer.ready.max(*clock);
    }
    let units = [VALU, TRANSCENDENTAL, SALU].into_iter().zip(distances);
    units
        .filter(|&((_, reach), distance)| distance <= reach)
        .map(|((base, _), distance)| base + distance as u16)
        .take(2)
        .collect()
}

fn hint(writer: &mut Writer, open: &mut Option<usize>, codes: &[u16]) {
    let here = writer.instructions.len();
    match (codes, *open) {
        ([], _) => {}
        (&[only], Some(earlier)) if here - earlier - 1 <= MAX_SKIP => {
            if let Fields::Imm(imm) = &mut writer.instructions[earlier].fields {
                *imm |= ((here - earlier - 1) as u16) << 4 | only << 7;
            }
            *open = None;
        }
        (&[first, ref second @ ..], _) => {
            writer.add(Instruction::immediate(
                Opcode::s_delay_alu,
                first | second.first().map_or(0, |code| code << 7),
            ));
            *open = second.is_empty().then_some(here);
        }
    }
}
