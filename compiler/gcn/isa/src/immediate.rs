//! What the small constants inside instructions mean: the counts of waits, the numbers of messages,
//! the targets of exports and the lane patterns of DPP.

use std::ops::{Index, IndexMut};

use strum::EnumCount;

use crate::{Chip, Class, Counter, Fields, Format, Opcode};

/// For each counter, how many operations may still be in flight. A count at or above the chip's
/// maximum waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaitCounts([u8; Counter::COUNT]);

/// The instruction that waits for `counter` alone. GCN has none.
pub fn wait_opcode(counter: Counter, chip: &Chip) -> Opcode {
    let either = |newer: Opcode, older| if newer.exists_on(chip) { newer } else { older };
    match counter {
        Counter::Vm => either(Opcode::s_wait_loadcnt, Opcode::s_waitcnt_vmcnt),
        Counter::Exp => either(Opcode::s_wait_expcnt, Opcode::s_waitcnt_expcnt),
        Counter::Lgkm => either(Opcode::s_wait_dscnt, Opcode::s_waitcnt_lgkmcnt),
        Counter::Vs => either(Opcode::s_wait_storecnt, Opcode::s_waitcnt_vscnt),
        Counter::Sample => Opcode::s_wait_samplecnt,
        Counter::Bvh => Opcode::s_wait_bvhcnt,
        Counter::Km => Opcode::s_wait_kmcnt,
    }
}

/// RDNA 4's waits for two counters: the one named here in the high byte, and LDS's in the low.
const WAITS_WITH_LDS: [(Opcode, Counter); 2] =
    [(Opcode::s_wait_loadcnt_dscnt, Counter::Vm), (Opcode::s_wait_storecnt_dscnt, Counter::Vs)];

impl WaitCounts {
    /// The count of a counter that is not waited for.
    pub const NO_WAIT: u8 = u8::MAX;
    pub const NONE: WaitCounts = WaitCounts([Self::NO_WAIT; Counter::COUNT]);

    /// Waits until `counter` is `count` or less, and for nothing else.
    pub fn only(counter: Counter, count: u8) -> WaitCounts {
        Self::NONE.and(counter, count)
    }

    /// Also waits until `counter` is `count` or less.
    #[must_use]
    pub fn and(mut self, counter: Counter, count: u8) -> WaitCounts {
        self[counter] = self[counter].min(count);
        self
    }

    /// The largest count of each counter, and 0 for those that the chip lacks.
    pub fn largest(chip: &Chip) -> WaitCounts {
        let mut counts = WaitCounts([0; Counter::COUNT]);
        for own in chip.wait_counters {
            counts[own.counter] = own.max;
        }
        counts
    }

    /// What an instruction waits for, if it can wait at all.
    pub fn of(opcode: Opcode, fields: &Fields, chip: &Chip) -> Option<WaitCounts> {
        // These interpolation instructions have a wait for their parameters built in.
        if opcode.info().format == Format::Vinterp {
            let count = if let Fields::Valu(valu) = fields { valu.wait_exp } else { 0 };
            return Some(Self::only(Counter::Exp, count));
        }
        if opcode.class() != Class::Wait {
            return None;
        }
        let imm = fields.imm();
        if opcode == Opcode::s_waitcnt {
            return Some(Self::unpack(imm, chip));
        }
        if let Some(&(_, counter)) = WAITS_WITH_LDS.iter().find(|&&(wait, _)| wait == opcode) {
            let [high, low] = imm.to_be_bytes();
            return Some(Self::only(counter, high).and(Counter::Lgkm, low));
        }
        let mut counters = chip.wait_counters.iter().map(|own| own.counter);
        let counter = counters.find(|&counter| wait_opcode(counter, chip) == opcode)?;
        Some(Self::only(counter, u8::try_from(imm).unwrap_or(Self::NO_WAIT)))
    }

    /// The fewest instructions that wait for all of this, each with its constant.
    pub fn instructions(mut self, chip: &Chip) -> Vec<(Opcode, u16)> {
        let mut waits = Vec::new();
        for (opcode, counter) in WAITS_WITH_LDS {
            let counts = [self[counter], self[Counter::Lgkm]];
            if opcode.exists_on(chip) && !counts.contains(&Self::NO_WAIT) {
                waits.push((opcode, u16::from_be_bytes(counts)));
                self[counter] = Self::NO_WAIT;
                self[Counter::Lgkm] = Self::NO_WAIT;
            }
        }
        let mut needs_waitcnt = false;
        for own in chip.wait_counters.iter().filter(|own| self[own.counter] != Self::NO_WAIT) {
            if own.is_in_waitcnt() {
                needs_waitcnt = true;
            } else {
                waits.push((wait_opcode(own.counter, chip), self[own.counter].into()));
            }
        }
        if needs_waitcnt {
            waits.push((Opcode::s_waitcnt, self.pack(chip)));
        }
        waits
    }

    /// The operand of `s_waitcnt`, with its spare bits clear as LLVM has them.
    pub fn pack(self, chip: &Chip) -> u16 {
        let mut imm = 0;
        for own in chip.wait_counters {
            let mut count = u16::from(self[own.counter].min(own.max));
            // Where a counter grew wider, its new upper bits went to another place in the operand.
            for &(first, width) in own.pieces {
                imm |= (count & low_bits(width)) << first;
                count >>= width;
            }
        }
        imm
    }

    pub fn unpack(imm: u16, chip: &Chip) -> WaitCounts {
        let mut counts = Self::NONE;
        for own in chip.wait_counters.iter().filter(|own| own.is_in_waitcnt()) {
            let mut count = 0;
            for &(first, width) in own.pieces.iter().rev() {
                count = (count << width) | ((imm >> first) & low_bits(width));
            }
            counts[own.counter] = count as u8;
        }
        counts
    }
}

fn low_bits(width: u8) -> u16 {
    (1 << width) - 1
}

impl Index<Counter> for WaitCounts {
    type Output = u8;

    #[inline]
    fn index(&self, counter: Counter) -> &u8 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for WaitCounts {
    #[inline]
    fn index_mut(&mut self, counter: Counter) -> &mut u8 {
        &mut self.0[counter as usize]
    }
}

/// The dependency counters that `s_waitcnt_depctr` waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum DepCtr {
    /// VALU instructions that have yet to write a VGPR, an SGPR, or vcc.
    VaVdst,
    VaSdst,
    VaVcc,
    /// Scalar instructions that have yet to write an SGPR.
    SaSdst,
    /// Memory instructions that have yet to read their VGPRs.
    VmVsrc,
}

impl DepCtr {
    fn field(self) -> u16 {
        match self {
            Self::VaVdst => 0xf000,
            Self::VaSdst => 0x0e00,
            Self::VmVsrc => 0x001c,
            Self::VaVcc => 0x0002,
            Self::SaSdst => 0x0001,
        }
    }

    /// The operand that waits until this counter is zero. AND them to wait for several.
    pub fn drain(self) -> u16 {
        !self.field()
    }

    /// The value that an operand waits for this counter to fall to.
    pub fn count_in(self, imm: u16) -> u8 {
        ((imm & self.field()) >> self.field().trailing_zeros()) as u8
    }
}

/// The operand of `s_barrier_signal` and `s_barrier_wait` for the barrier of the whole workgroup.
pub const WORKGROUP_BARRIER: i16 = -1;

/// Operands of `s_sendmsg`.
pub mod message {
    /// With a `GS_OP` and a stream: a legacy geometry shader emits a vertex or ends a strip.
    pub const GS: u16 = 2;
    /// Before GFX11: a legacy geometry wave has finished.
    pub const GS_DONE: u16 = 3;
    /// From GFX11: the wave needs its VGPRs no more.
    pub const DEALLOC_VGPRS: u16 = 3;
    /// NGG: reserves room for the vertices (m0 bits 0..11) and primitives (from bit 12) that the
    /// group will export.
    pub const GS_ALLOC_REQ: u16 = 9;
    /// Before GFX11: a pixel wave leaves the ordered section of a fragment interlock.
    pub const ORDERED_PS_DONE: u16 = 7;
    /// For `s_sendmsg_rtn_b64`: asks for the constant-rate clock.
    pub const GET_REALTIME: u16 = 131;

    pub const GS_OP_CUT: u16 = 1 << 4;
    pub const GS_OP_EMIT: u16 = 2 << 4;
    pub const STREAM_SHIFT: u16 = 8;
    /// Where [`GS_ALLOC_REQ`]'s count of primitives begins in m0.
    pub const ALLOC_PRIMITIVES_SHIFT: u32 = 12;
}

/// NGG workgroups take turns at transform feedback's counters, in the order of their *ordered ids*.
pub mod ordered {
    /// An id wraps round at this.
    pub const IDS: u32 = 1 << 12;
    /// In the offset of `ds_ordered_count`: the next workgroup may have its turn.
    pub const RELEASE: u16 = 1 << 8;
    /// With it: this workgroup will not ask again.
    pub const DONE: u16 = 1 << 9;
    /// GFX12 keeps a turn's id and a count of bytes for each buffer in memory.
    pub const COUNTER_BYTES: u32 = 8;
}

/// The registers of `s_getreg` and `s_setreg`.
pub mod hardware_register {
    pub const MODE: u16 = 1;
    /// GFX10: bit 0 turns fragment interlock on, and the next two name the wave's packer.
    pub const POPS_PACKER: u16 = 25;
    /// The counter of cycles, or its low dword.
    pub const SHADER_CYCLES: u16 = 29;
    pub const SHADER_CYCLES_HIGH: u16 = 30;

    /// The operand that names `width` bits of a register, from bit `first` on.
    pub const fn field(register: u16, first: u16, width: u16) -> u16 {
        register | first << 6 | (width - 1) << 11
    }

    /// The register, the first bit and the width that an operand names.
    pub const fn parts(field: u16) -> [u16; 3] {
        [field & 63, field >> 6 & 31, (field >> 11) + 1]
    }
}

/// Targets of `exp`.
pub mod export_target {
    /// The first of the eight colour targets ("multiple render targets").
    pub const MRT0: u8 = 0;
    /// Depth, stencil and the sample mask.
    pub const MRTZ: u8 = 8;
    /// Not on GFX11, which exports nothing to MRT0 instead.
    pub const NULL: u8 = 9;
    pub const POS0: u8 = 12;
    pub const POS4: u8 = 16;
    /// NGG: a primitive.
    pub const PRIM: u8 = 20;
    pub const DUAL_SRC_BLEND0: u8 = 21;
    pub const DUAL_SRC_BLEND1: u8 = 22;
    /// Not on GFX11, which has the attribute ring.
    pub const PARAM0: u8 = 32;
}

/// Values of [`crate::Dpp16::control`]. A *row* is 16 lanes, and a *quad* four.
pub mod dpp {
    /// Each lane of a quad reads the lane of that quad given for it.
    pub const fn quad_perm(lanes: [u16; 4]) -> u16 {
        lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6
    }

    // Add a count or lane of up to 15 to these five.
    pub const ROW_SHL: u16 = 0x100;
    pub const ROW_SHR: u16 = 0x110;
    pub const ROW_ROR: u16 = 0x120;
    /// RDNA only.
    pub const ROW_SHARE: u16 = 0x150;
    /// RDNA only.
    pub const ROW_XMASK: u16 = 0x160;
    pub const ROW_MIRROR: u16 = 0x140;
    pub const ROW_HALF_MIRROR: u16 = 0x141;
    // The rest are GCN only.
    pub const WAVE_SHL1: u16 = 0x130;
    pub const WAVE_ROL1: u16 = 0x134;
    pub const WAVE_SHR1: u16 = 0x138;
    pub const WAVE_ROR1: u16 = 0x13c;
    pub const ROW_BCAST15: u16 = 0x142;
    pub const ROW_BCAST31: u16 = 0x143;
}
