//! What the 16-bit operands of waits and messages mean.

use std::ops::Index;

use crate::{Fields, Format, GfxLevel, Opcode};

/// How many operations of each kind may still be in flight. A count at or above the chip's maximum waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaitCounts {
    /// Vector memory loads, and before GFX10 stores too.
    pub vm: u8,
    /// Exports and `lds_param_load`.
    pub exp: u8,
    /// LDS, scalar loads and messages.
    pub lgkm: u8,
    /// Vector memory stores, which `s_waitcnt_vscnt` waits for; no part of `s_waitcnt`.
    pub vs: u8,
}

impl WaitCounts {
    pub const NONE: WaitCounts =
        WaitCounts { vm: u8::MAX, exp: u8::MAX, lgkm: u8::MAX, vs: u8::MAX };

    /// What an instruction waits for, if it can wait at all.
    pub fn of(opcode: Opcode, fields: &Fields, level: GfxLevel) -> Option<WaitCounts> {
        let count = fields.imm().min(u8::MAX.into()) as u8;
        Some(match (opcode, fields) {
            (Opcode::s_waitcnt, _) => Self::unpack(fields.imm(), level),
            (Opcode::s_waitcnt_vmcnt, _) => WaitCounts { vm: count, ..Self::NONE },
            (Opcode::s_waitcnt_expcnt, _) => WaitCounts { exp: count, ..Self::NONE },
            (Opcode::s_waitcnt_lgkmcnt, _) => WaitCounts { lgkm: count, ..Self::NONE },
            (Opcode::s_waitcnt_vscnt, _) => WaitCounts { vs: count, ..Self::NONE },
            _ if opcode.info().format != Format::Vinterp => return None,
            (_, Fields::Valu(valu)) => WaitCounts { exp: valu.wait_exp, ..Self::NONE },
            _ => WaitCounts { exp: 0, ..Self::NONE },
        })
    }

    /// Also waits until `counter` is `count` or less.
    pub fn limit(&mut self, counter: Counter, count: u8) {
        let field = match counter {
            Counter::Vm => &mut self.vm,
            Counter::Exp => &mut self.exp,
            Counter::Lgkm => &mut self.lgkm,
            Counter::Vs => &mut self.vs,
        };
        *field = count.min(*field);
    }

    /// The operand of `s_waitcnt`, with its spare bits clear as LLVM has them.
    pub fn pack(self, level: GfxLevel) -> u16 {
        let max = level.chip().max_counts;
        let [vm, exp, lgkm] =
            [self.vm.min(max.vm), self.exp.min(max.exp), self.lgkm.min(max.lgkm)].map(u16::from);
        match level {
            GfxLevel::Gfx11 => vm << 10 | lgkm << 4 | exp,
            _ => (vm >> 4) << 14 | lgkm << 8 | exp << 4 | vm & 15,
        }
    }

    pub fn unpack(imm: u16, level: GfxLevel) -> WaitCounts {
        let max = level.chip().max_counts;
        let (vm, exp, lgkm) = match level {
            GfxLevel::Gfx11 => (imm >> 10, imm, imm >> 4),
            _ => ((imm >> 14) << 4 | imm & 15, imm >> 4, imm >> 8),
        };
        WaitCounts {
            vm: vm as u8 & max.vm,
            exp: exp as u8 & max.exp,
            lgkm: lgkm as u8 & max.lgkm,
            vs: u8::MAX,
        }
    }
}

impl Index<Counter> for WaitCounts {
    type Output = u8;

    #[inline]
    fn index(&self, counter: Counter) -> &u8 {
        match counter {
            Counter::Vm => &self.vm,
            Counter::Exp => &self.exp,
            Counter::Lgkm => &self.lgkm,
            Counter::Vs => &self.vs,
        }
    }
}

/// One field of [`WaitCounts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Counter {
    #[strum(to_string = "vmcnt")]
    Vm,
    #[strum(to_string = "expcnt")]
    Exp,
    #[strum(to_string = "lgkmcnt")]
    Lgkm,
    #[strum(to_string = "vscnt")]
    Vs,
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

/// Operands of `s_sendmsg`.
pub mod message {
    /// With a `GS_OP` and a stream: a legacy geometry shader emits a vertex or ends a strip.
    pub const GS: u16 = 2;
    /// Before GFX11: a legacy geometry wave has finished.
    pub const GS_DONE: u16 = 3;
    /// From GFX11: the wave needs its VGPRs no more.
    pub const DEALLOC_VGPRS: u16 = 3;
    /// NGG: reserves room for the vertices (m0 bits 0..11) and primitives (from bit 12) that the group will export.
    pub const GS_ALLOC_REQ: u16 = 9;
    pub const GS_OP_CUT: u16 = 1 << 4;
    pub const GS_OP_EMIT: u16 = 2 << 4;
    pub const STREAM_SHIFT: u16 = 8;
}

/// Targets of `exp`.
pub mod export_target {
    pub const MRT0: u8 = 0;
    pub const MRTZ: u8 = 8;
    /// Not on GFX11, which exports nothing to MRT0 instead.
    pub const NULL: u8 = 9;
    pub const POS0: u8 = 12;
    pub const PRIM: u8 = 20;
    pub const DUAL_SRC_BLEND0: u8 = 21;
    /// Not on GFX11, which has the attribute ring.
    pub const PARAM0: u8 = 32;
}

/// Values of [`crate::Dpp16::control`].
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
