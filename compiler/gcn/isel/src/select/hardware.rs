//! Clocks, cube faces, and fragment interlock.
//!
//! AMD calls its interlock *primitive-ordered pixel shading* (POPS). The hardware never puts two
//! fragments of one pixel into the same wave, and tells each wave which earlier ones it overlaps.

use aco::{Attributes, Barrier, Instruction, Opcode, Operand, Reg, RegClass};
use core_pipeline::chips::gcn::{CycleCounter, Interlock};
use core_pipeline::executable::gcn::Arg;
use gcn_isa::Fields;
use gcn_isa::immediate::hardware_register::{self, field};
use gcn_isa::immediate::message;
use nir::AluOp;
use nir::Intrinsic::*;

use super::{Call, Selected, Selector};
use crate::emit::{Dwords, Emitter};

const WAVE_ID_BITS: u32 = 10;
const WAVE_ID_MASK: u32 = (1 << WAVE_ID_BITS) - 1;
// Where the other fields of `Arg::Collision` begin.
const NEWEST_OVERLAPPED: u32 = 16;
const PACKER: u32 = 28;
const OVERLAPS: u32 = 31;
/// The mode register has a bit for each of two packers, from this one on.
const PACKERS_IN_MODE: u16 = 24;
/// Between two polls a wave sleeps for so many times 64 cycles.
const SHORT_SLEEP: u16 = 3;
/// With a packer register, the wave is woken whenever another leaves its ordered section.
const SLEEP_UNTIL_WOKEN: u16 = u16::MAX;
const SHORT_COUNTER_BITS: u16 = 20;

impl Selector<'_> {
    pub(super) fn hardware_feature(&mut self, call: Call) -> Selected {
        if call.intrinsic == CubeFace {
            use Opcode::{v_cubeid_f32, v_cubema_f32, v_cubesc_f32, v_cubetc_f32};
            let direction = self.operands(call.src("direction"));
            let opcodes = [v_cubesc_f32, v_cubetc_f32, v_cubema_f32, v_cubeid_f32];
            return Ok(opcodes.map(|opcode| self.e.valu(opcode, &direction)).into_iter().collect());
        }
        if matches!(call.intrinsic, ShaderClock | DeviceClock) {
            // What is being timed must not move to the other side of the clock.
            self.e.barrier(Barrier::default());
            let time = read_clock(self.e, call.intrinsic == DeviceClock);
            self.e.barrier(Barrier::default());
            return Ok(time);
        }

        let Some(interlock) = self.e.chip().interlock else {
            return Err(self.chip_lacks(call.instr.id, "fragment interlock"));
        };
        let e = &mut *self.e;
        match (call.intrinsic == BeginInvocationInterlock, interlock) {
            (true, Interlock::Event(event)) => {
                e.emit(Instruction::immediate(Opcode::s_wait_event, event));
            }
            (true, _) => wait_for_overlapped_waves(e, interlock),
            // The section lasts until the wave's last export.
            (false, Interlock::Event(_)) => {}
            (false, _) => {
                e.emit(Instruction::immediate(Opcode::s_sendmsg, message::ORDERED_PS_DONE));
            }
        }
        Ok(Dwords::new())
    }
}

fn read_clock(e: &mut Emitter, is_real_time: bool) -> Dwords {
    let instr = match e.chip().cycle_counter {
        _ if is_real_time && Opcode::s_memrealtime.exists_on(e.chip()) => {
            Instruction::new(Opcode::s_memrealtime, &[])
        }
        _ if is_real_time => {
            Instruction::immediate(Opcode::s_sendmsg_rtn_b64, message::GET_REALTIME)
        }
        CycleCounter::ScalarCache => Instruction::new(Opcode::s_memtime, &[]),
        CycleCounter::ShortRegister => {
            let low = read_register(e, hardware_register::SHADER_CYCLES, SHORT_COUNTER_BITS);
            return Dwords::from_slice(&[low, Operand::ZERO]);
        }
        CycleCounter::RegisterPair => {
            // If the low dword wraps round between the reads, 0 is a value that it had meanwhile.
            let high_before = read_register(e, hardware_register::SHADER_CYCLES_HIGH, 32);
            let low = read_register(e, hardware_register::SHADER_CYCLES, 32);
            let high = read_register(e, hardware_register::SHADER_CYCLES_HIGH, 32);
            let is_steady = e.alu(AluOp::Ieq, &[high_before, high]);
            return Dwords::from_slice(&[e.select(is_steady, low, Operand::ZERO), high]);
        }
    };
    let time = e.value(instr.with(Attributes::VOLATILE), RegClass::S2);
    e.dwords(time)
}

fn read_register(e: &mut Emitter, register: u16, width: u16) -> Operand {
    let read = Instruction::immediate(Opcode::s_getreg_b32, field(register, 0, width));
    e.value(read.with(Attributes::VOLATILE), RegClass::S1).into()
}

fn collision_field(e: &mut Emitter, first: u32, width: u32) -> Operand {
    e.alu(AluOp::Ubfe, &[e.arg(Arg::Collision), first.into(), width.into()])
}

fn wait_for_overlapped_waves(e: &mut Emitter, interlock: Interlock) {
    let collision = e.arg(Arg::Collision);
    let overlaps = e.alu(AluOp::Uge, &[collision, Operand::c32(1 << OVERLAPS)]);
    // A wave that overlaps none would wait for ever.
    e.when(overlaps, |e| {
        let is_in_mode = interlock == Interlock::PackerInMode;
        name_packer(e, is_in_mode);

        let own = e.and(collision, WAVE_ID_MASK);
        let mut newest = collision_field(e, NEWEST_OVERLAPPED, WAVE_ID_BITS);
        if is_in_mode {
            // Where the ids have wrapped round, this hardware gives one too few.
            let has_wrapped = e.alu(AluOp::Ult, &[own, newest]);
            newest = e.alu(AluOp::Iadd, &[newest, has_wrapped]);
        }
        // Ids wrap round, but none is later than the wave's own. Adding this makes that the
        // largest number of all, so that the others can be compared.
        let offset = e.alu(AluOp::Inot, &[own]);
        let newest = e.alu(AluOp::Iadd, &[newest, offset]);

        e.begin_loop(&[], &[]);
        let register = Operand::register(Reg::POPS_EXITING_WAVE_ID, 1);
        let exiting = e.salu(Opcode::s_add_i32, &[register, offset]);
        let has_left = e.alu(AluOp::Ult, &[newest, exiting]);
        e.when(has_left, |e| e.emit_break(&[]));
        let sleep = if is_in_mode { SHORT_SLEEP } else { SLEEP_UNTIL_WOKEN };
        e.emit(Instruction::immediate(Opcode::s_sleep, sleep));
        e.end_loop(&[], &[]);
    });
}

/// Each packer numbers its own waves, so the wave must say whose numbers it wants to watch.
fn name_packer(e: &mut Emitter, is_in_mode: bool) {
    let (place, value) = if is_in_mode {
        (field(hardware_register::MODE, PACKERS_IN_MODE, 2), collision_field(e, PACKER, 1))
    } else {
        let packer = collision_field(e, PACKER, 2);
        (field(hardware_register::POPS_PACKER, 0, 3), e.shl(packer, 1))
    };
    let value = e.alu(AluOp::Iadd, &[value, 1.into()]);
    e.emit(Instruction::new(Opcode::s_setreg_b32, &[value]).with_fields(Fields::Imm(place)));
}
