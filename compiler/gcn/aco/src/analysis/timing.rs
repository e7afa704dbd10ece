//! A rough model of how long instructions take: a wave issues them in order, and each waits until
//! its operands are ready.

use gcn_isa::Opcode;

use crate::{Attributes, Instruction, Program, REGISTER_COUNT};

/// How often a loop is taken to run.
const ITERATIONS: u32 = 8;
/// Loops that are nested deeper than this count as running once.
const MAX_LOOP_DEPTH: u32 = 4;

/// Cycles from issue until the result can be used.
pub fn latency(program: &Program, instr: &Instruction) -> u32 {
    instr.class().map_or(0, |class| class.latency(program.chip))
}

/// Cycles for which the instruction keeps the wave from issuing another.
pub fn issue_cycles(program: &Program, instr: &Instruction) -> u32 {
    if instr.has(Attributes::PAIRED) {
        return 0;
    }
    let chip = program.chip;
    if let Some(cycles) = instr.opcode().and_then(|opcode| opcode.matrix_cycles(chip)) {
        return cycles;
    }
    let passes = if !chip.has_simd32 {
        // GCN's SIMDs are 16 lanes wide, and a wave gets to issue every fourth cycle.
        4
    } else if !instr.is_valu() || (chip.has_second_alu && suits_second_alu(instr)) {
        1
    } else {
        program.wave.lanes() / 32
    };
    passes * instr.class().map_or(1, |class| class.cycles_per_pass(chip))
}

/// Whether a second ALU can take one half of a wave64, so that both halves run in one pass.
fn suits_second_alu(instr: &Instruction) -> bool {
    use Opcode::*;
    matches!(
        instr.opcode(),
        Some(v_add_f32 | v_sub_f32 | v_subrev_f32 | v_mul_f32 | v_min_f32 | v_max_f32)
            | Some(v_fma_f32 | v_fmac_f32 | v_fmaak_f32 | v_fmamk_f32)
            | Some(v_mov_b32 | v_and_b32 | v_add_u32 | v_lshlrev_b32)
    )
}

/// Follows a wave through allocated code, and knows in which cycle each register gets its value.
pub struct Scoreboard {
    ready_at: [u32; REGISTER_COUNT],
    /// The first cycle in which the next instruction could be issued.
    clock: u32,
}

impl Scoreboard {
    pub fn new() -> Self {
        Self { ready_at: [0; REGISTER_COUNT], clock: 0 }
    }

    /// The cycle in which `instr` would start, if it came next.
    pub fn start_of(&self, instr: &Instruction) -> u32 {
        let inputs = instr.operands.iter().flat_map(|operand| &self.ready_at[operand.range()]);
        inputs.copied().fold(self.clock, u32::max)
    }

    /// Returns the cycles for which `instr` keeps its unit busy.
    pub fn issue(&mut self, program: &Program, instr: &Instruction) -> u32 {
        let start = self.start_of(instr);
        for definition in &instr.definitions {
            self.ready_at[definition.range()].fill(start + latency(program, instr));
        }
        let busy = issue_cycles(program, instr);
        self.clock = start + busy;
        busy
    }
}

pub struct Estimate {
    /// Cycles for one wave alone.
    pub latency: u32,
    /// Cycles for which a wave occupies its busiest unit.
    pub inverse_throughput: u32,
}

/// Both sides of every branch count.
pub fn estimate(program: &Program) -> Estimate {
    let mut scoreboard = Scoreboard::new();
    let mut latency = 0_u32;
    let mut vector_busy = 0_u32;
    let mut scalar_busy = 0_u32;
    for block in program.blocks.values() {
        let runs = ITERATIONS.pow(block.loop_depth.min(MAX_LOOP_DEPTH));
        for instr in &block.instructions {
            let clock_before = scoreboard.clock;
            let busy = scoreboard.issue(program, instr);
            let elapsed = scoreboard.clock - clock_before;
            latency = latency.saturating_add(elapsed.saturating_mul(runs));
            let unit_busy = if instr.is_valu() { &mut vector_busy } else { &mut scalar_busy };
            *unit_busy = unit_busy.saturating_add(busy * runs);
        }
    }
    Estimate { latency, inverse_throughput: vector_busy.max(scalar_busy) }
}
