//! The model that turns counts into cycles. docs/profile.md states it, with its sources.
//!
//! Each issue of an instruction has a fixed price: the cycles for which it holds its SIMD, and the
//! cycles for which a lone wave would wait for its operands. Other waves run meanwhile, so the wait
//! is divided by the number that fit on the SIMD. Cache lines and passes of LDS are priced apart.

use core_pipeline::{Executable, Target};
use gcn_isa::hazard::Access;
use gcn_isa::{Class, Format, Opcode, RegisterSet};
use r600_isa::CfKind;
use run_data::MemoryRules;

const R600_GROUP_CYCLES: f64 = r600_isa::Chip::GROUP_CYCLES as f64;
const R600_FETCH_CYCLES: f64 = r600_isa::Chip::FETCH_CYCLES as f64;
const R600_FETCH_LATENCY: f64 = r600_isa::Chip::FETCH_LATENCY as f64;
/// How long a wave waits for any clause to start.
const R600_CLAUSE_LATENCY: f64 = 40.0;
/// An R600 address counts slots of this many bytes, and a fetch takes two.
const SLOT_BYTES: u32 = 8;

/// One machine instruction, with the cycles of one issue.
pub struct Priced {
    pub offset: u32,
    /// Where its issues are counted: an R600 ALU instruction is issued with the first of its group.
    pub issued_at: u32,
    /// It works on the active lanes.
    pub is_vector: bool,
    pub issue: f64,
    pub latency: f64,
}

pub fn memory_rules(target: Target) -> MemoryRules {
    let Some(chip) = gcn_isa::Chip::of(target) else {
        // Each SIMD has a cache and an LDS of its own, and sends its 16 lanes through together.
        return MemoryRules {
            line_bytes: 64,
            banks: 32,
            most_lanes_per_pass: 16,
            cycles_per_line: 1.0,
            cycles_per_pass: 1.0,
        };
    };
    // The SIMDs of a compute unit take turns at its cache and its LDS.
    let turn = f64::from(chip.simds_per_cu);
    MemoryRules {
        // A line has a dword for each lane of a SIMD.
        line_bytes: if chip.has_simd32 { 128 } else { 64 },
        banks: 32,
        most_lanes_per_pass: 32,
        cycles_per_line: turn,
        cycles_per_pass: turn,
    }
}

/// In the order of the code.
pub fn instructions(executable: &Executable) -> Vec<Priced> {
    if let Some(chip) = gcn_isa::Chip::of(executable.target) {
        return price_gcn(executable, chip);
    }
    let program = r600_isa::Chip::of(executable.target)
        .and_then(|chip| r600_isa::Program::from_bytes(chip, &executable.code).ok());
    let waves = executable.stats.get("max_waves").unwrap_or(1).max(1);
    program.map_or(Vec::new(), |program| price_r600(&program, waves.into()))
}

/// The cycles of what is issued at each word of the code.
pub fn by_word(executable: &Executable) -> Vec<f32> {
    let mut cycles = vec![0.0; executable.code.len() / 4];
    for priced in instructions(executable) {
        cycles[priced.issued_at as usize / 4] += (priced.issue + priced.latency) as f32;
    }
    cycles
}

/// Follows one wave down the code, past every branch, and notes when each register is ready.
fn price_gcn(executable: &Executable, chip: &'static gcn_isa::Chip) -> Vec<Priced> {
    let wave_size = u32::from(executable.wave_size);
    let waves = executable.stats.occupancy.map_or(1, |occupancy| occupancy.waves.max(1));
    let code = &executable.code;
    let mut ready_at = vec![0; RegisterSet::ALL.len() as usize];
    let mut clock = 0;
    let mut priced = Vec::new();
    for item in gcn_isa::disassemble(code, code.len(), chip, wave_size).items {
        // The halves of a VOPD instruction take one issue between them.
        let (instruction, access) = match (&item.instruction, item.dual.as_deref()) {
            (Some(single), _) => (single, Access::of(single, chip)),
            (_, Some([x, y])) => (x, Access::of(x, chip).paired_with(Access::of(y, chip))),
            _ => continue,
        };
        let info = instruction.opcode.info();
        let start =
            access.reads.iter().map(|reg| ready_at[usize::from(reg.0)]).fold(clock, u64::max);
        for reg in access.writes.iter() {
            ready_at[usize::from(reg.0)] = start + u64::from(info.class.latency(chip));
        }
        let is_vector = !info.format.is_salu()
            && info.format != Format::Smem
            && !instruction.opcode.is_pseudo_scalar();
        // A ray accelerator tests one lane's node in each cycle.
        let is_ray_test = instruction.opcode == Opcode::image_bvh64_intersect_ray;
        let issue = (instruction.opcode.matrix_cycles(chip).or(is_ray_test.then_some(wave_size)))
            .unwrap_or_else(|| issue_cycles(info.class, is_vector, wave_size, chip));
        let offset = 4 * item.words.start as u32;
        let latency = (start - clock) as f64 / f64::from(waves);
        priced.push(Priced { offset, issued_at: offset, is_vector, issue: issue.into(), latency });
        clock = start + u64::from(issue);
    }
    priced
}

fn issue_cycles(class: Class, is_vector: bool, wave_size: u32, chip: &gcn_isa::Chip) -> u32 {
    let simd_lanes = if chip.has_simd32 { 32 } else { 16 };
    let passes = if is_vector { wave_size / simd_lanes } else { 1 };
    passes * class.cycles_per_pass(chip)
}

fn price_r600(program: &r600_isa::Program, waves: f64) -> Vec<Priced> {
    let alone = |slot: u32, is_vector, issue, latency: f64| {
        let offset = SLOT_BYTES * slot;
        Priced { offset, issued_at: offset, is_vector, issue, latency: latency / waves }
    };
    let mut priced = Vec::new();
    for (slot, cf) in (0..).zip(&program.cf) {
        match &cf.kind {
            CfKind::Alu(clause) => {
                priced.push(alone(slot, false, 1.0, R600_CLAUSE_LATENCY));
                let mut first = clause.address;
                for group in &clause.groups {
                    // A group takes as long however many of its slots are filled.
                    let count = group.instrs.len() as u32;
                    for slot in first..first + count {
                        let own = alone(slot, true, R600_GROUP_CYCLES / f64::from(count), 0.0);
                        priced.push(Priced { issued_at: SLOT_BYTES * first, ..own });
                    }
                    first += group.size() as u32;
                }
            }
            CfKind::Fetch(clause) => {
                priced.push(alone(slot, false, 1.0, R600_CLAUSE_LATENCY));
                // The fetches of a clause are in flight together.
                let latency = R600_FETCH_LATENCY / clause.fetches.len() as f64;
                for slot in (clause.address..).step_by(2).take(clause.fetches.len()) {
                    priced.push(alone(slot, true, R600_FETCH_CYCLES, latency));
                }
            }
            CfKind::Export(_) | CfKind::Memory(_) | CfKind::Rat(_) => {
                priced.push(alone(slot, true, R600_FETCH_CYCLES, 0.0));
            }
            CfKind::Flow(_) | CfKind::AluExtension(_) => priced.push(alone(slot, false, 1.0, 0.0)),
        }
    }
    priced
}
