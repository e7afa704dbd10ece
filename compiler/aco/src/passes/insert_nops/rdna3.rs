//! The hazards of GFX11, most of which are cured by waiting for a dependency counter.

use gcn_isa::{Class, DepCtr, Fields, Flags, Interp, Opcode, Reg, Type};

use super::{Past, Remedy, Verdict, reads_any, writes_any};
use crate::analysis::dataflow;
use crate::{Definition, Instruction, Operand, Program};

fn wait_for(counters: u16) -> Instruction {
    Instruction::immediate(Opcode::s_waitcnt_depctr, counters)
}

fn waits_for(instr: &Instruction, counter: u16) -> bool {
    match instr.fields {
        Fields::Imm(imm) => instr.is(Opcode::s_waitcnt_depctr) && imm & !counter == 0,
        Fields::Interp(load) => counter == DepCtr::VA_VDST && instr.is(Opcode::lds_param_load) && load.wait_vdst == 0,
        _ => false,
    }
}

/// Memory instructions and exports also wait until every VALU result is written.
fn drains_valu(instr: &Instruction) -> bool {
    waits_for(instr, DepCtr::VA_VDST)
        || (matches!(instr.class(), Some(Class::Vmem | Class::Lds | Class::Export))
            && !instr.is(Opcode::lds_param_load))
}

fn is_transcendental(instr: &Instruction) -> bool {
    instr.class() == Some(Class::Transcendental)
}

fn feeds(earlier: &Instruction, instr: &Instruction) -> bool {
    earlier.definitions.iter().any(|result| result.class().is_vgpr() && reads_any(instr, &result.range()))
}

pub(super) fn remedy(past: &Past, instr: &Instruction) -> Option<Remedy> {
    if instr.is(Opcode::lds_param_load) {
        return Some(protect_parameter_load(past, instr));
    }
    if !instr.is_valu() {
        return None;
    }
    if uses_recent_transcendental(past, instr) || is_partly_forwarded(past, instr) {
        return Some(Remedy::before(wait_for(DepCtr::VA_VDST)));
    }
    let is_permlane =
        matches!(instr.opcode()?, Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 | Opcode::v_permlane64_b32);
    (is_permlane && follows_cmpx(past)).then(|| {
        let source = instr.operands[0];
        let itself = Definition::register(source.reg.unwrap_or(Reg::vgpr(0)), 1);
        Remedy::before(Instruction::new(Opcode::v_mov_b32, &[source]).defining(itself))
    })
}

fn follows_cmpx(past: &Past) -> bool {
    let mut found = false;
    let is_complete = past.search((), |(), earlier| {
        found |= earlier.is_valu() && earlier.has_flag(Flags::WRITES_EXEC);
        if earlier.is_valu() { Verdict::Settled } else { Verdict::Harmless }
    });
    found || !is_complete
}

fn uses_recent_transcendental(past: &Past, instr: &Instruction) -> bool {
    let mut found = false;
    let is_complete = past.search(0, |between, earlier| {
        found |= is_transcendental(earlier) && feeds(earlier, instr);
        *between += u8::from(earlier.is_valu());
        let is_over = *between >= 5 || is_transcendental(earlier) || drains_valu(earlier);
        if is_over { Verdict::Settled } else { Verdict::Harmless }
    });
    found || !is_complete
}

/// The progress of a search for: a write of one source, a scalar write of exec, a write of another source.
#[derive(Clone, Copy, Default)]
struct Forwarding {
    valus: u8,
    /// The sources whose latest write has been found, as bits.
    found: u8,
    /// How many VALU instructions followed the earliest write after the write of exec.
    later_write: Option<u8>,
    passed_exec: bool,
}

fn is_partly_forwarded(past: &Past, instr: &Instruction) -> bool {
    let mut vgprs = instr.operands.iter().filter(|operand| operand.is_vgpr()).flat_map(|operand| operand.range());
    let Some(first) = vgprs.next().filter(|_| past.program.wave.lanes() == 64) else { return false };
    if vgprs.all(|other| other == first) {
        return false;
    }
    let mut is_hazard = false;
    let is_complete = past.search(Forwarding::default(), |state, earlier| {
        state.passed_exec |= earlier.is_salu() && earlier.writes_exec() && state.later_write.is_some();
        if earlier.is_valu() {
            let sources = instr
                .operands
                .iter()
                .enumerate()
                .filter(|(_, operand)| operand.is_vgpr() && writes_any(earlier, &operand.range()));
            let written =
                sources.fold(0, |bits, (index, operand)| bits | u8::from(operand.size() == 1) << index | 0x80);
            if written & !state.found != 0 {
                is_hazard |= state.passed_exec && state.later_write.is_some_and(|later| state.valus - later <= 3);
                if state.valus < 5 {
                    (state.later_write, state.passed_exec) = (Some(state.valus), false);
                }
            }
            state.found |= written & 0x7f;
            state.valus += 1;
        }
        let reach = state.later_write.map_or(5, |later| (later + 4).max(5));
        if state.valus >= reach || drains_valu(earlier) { Verdict::Settled } else { Verdict::Harmless }
    });
    is_hazard || !is_complete
}

/// The load must not overtake an earlier instruction that uses its destination.
fn protect_parameter_load(past: &Past, load: &Instruction) -> Remedy {
    let target = load.definitions[0].range();
    let uses_target = |earlier: &Instruction| reads_any(earlier, &target) || writes_any(earlier, &target);
    let mut wait_vdst = 15;
    let is_complete = past.search((0, false), |(since, out_of_order), earlier| {
        if earlier.is_valu() {
            *out_of_order |= is_transcendental(earlier);
            if uses_target(earlier) {
                wait_vdst = wait_vdst.min(if *out_of_order { 0 } else { *since });
                return Verdict::Settled;
            }
            *since += 1;
        }
        if *since >= 15 || waits_for(earlier, DepCtr::VA_VDST) { Verdict::Settled } else { Verdict::Harmless }
    });
    let mut is_unread = false;
    let is_settled = past.search((), |(), earlier| {
        is_unread |= matches!(earlier.class(), Some(Class::Vmem | Class::Lds)) && reads_any(earlier, &target);
        let is_over = earlier.is_valu() || earlier.is(Opcode::exp) || waits_for(earlier, DepCtr::VM_VSRC);
        if is_over { Verdict::Settled } else { Verdict::Harmless }
    });
    let mut instead = load.clone();
    if let Fields::Interp(place) = load.fields {
        instead.fields = Fields::Interp(Interp { wait_vdst: if is_complete { wait_vdst } else { 0 }, ..place });
    }
    Remedy { before: (is_unread || !is_settled).then(|| wait_for(DepCtr::VM_VSRC)), instead: Some(instead) }
}

/// SGPRs, as bits, that a VALU instruction has read as a lane mask, and those that have been overwritten since.
#[derive(Clone, Default)]
struct MaskReads {
    read: u128,
    overwritten: u128,
}

impl dataflow::State for MaskReads {
    fn join(&mut self, other: &Self) -> bool {
        let grew = other.read & !self.read | other.overwritten & !self.overwritten != 0;
        (self.read, self.overwritten) = (self.read | other.read, self.overwritten | other.overwritten);
        grew
    }
}

fn sgpr_bits(operands: impl Iterator<Item = Operand>) -> u128 {
    let below_exec = operands.flat_map(Operand::range).filter(|&register| register < usize::from(Reg::M0.0));
    below_exec.fold(0, |bits, register| bits | 1 << register)
}

/// The distance between the parts of this hazard is unlimited, so it takes dataflow rather than a search.
pub(super) fn separate_mask_writes(program: &mut Program) -> bool {
    let mut places = vec![Vec::new(); program.blocks.len()];
    if program.wave.lanes() == 64 && program.instructions().any(|instr| mask_operand(instr).is_some()) {
        dataflow::solve(program, |block, state: &mut MaskReads| {
            places[block.index()].clear();
            for (index, instr) in
                program[block].instructions.iter().enumerate().filter(|(_, instr)| instr.is_valu() || instr.is_salu())
            {
                let read = sgpr_bits(instr.operands.iter().copied());
                if read & state.overwritten != 0 {
                    places[block.index()].push(index);
                    state.overwritten = 0;
                }
                if instr.is_salu() {
                    state.overwritten |= state.read & sgpr_bits(instr.definitions.iter().map(|result| result.read()));
                } else if read != 0 {
                    state.read = sgpr_bits(mask_operand(instr).into_iter());
                }
            }
        });
    }
    let mut writer = crate::writer::Writer::new(program);
    for (block, places) in program.blocks.iter_mut().zip(&places).filter(|(_, places)| !places.is_empty()) {
        for (index, instr) in writer.start(&mut block.instructions).into_iter().enumerate() {
            writer.origin = instr.id;
            if places.binary_search(&index).is_ok() {
                writer.add(wait_for(DepCtr::SA_SDST));
            }
            writer.keep(instr);
        }
        block.instructions = writer.finish();
    }
    places.iter().any(|places| !places.is_empty())
}

fn mask_operand(instr: &Instruction) -> Option<Operand> {
    let types = instr.opcode()?.info().srcs;
    (types.last() == Some(&Type::Mask)).then(|| instr.operands[types.len() - 1])
}
