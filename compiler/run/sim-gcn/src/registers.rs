//! A wave's registers, with poison: the mark of a value that nothing has defined.
//!
//! Vector registers have a poison bit for each lane. Scalar registers have one for each bit, since
//! lane masks are merged a few bits at a time into registers that start unwritten.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use gcn_isa::Reg;
use sim::mask::first_lanes;
use sim::simd;
pub use sim::simd::{Lanes, MAX_LANES};

/// The SGPRs, and then vcc, m0 and exec.
const SCALAR_REGISTERS: usize = 128;

/// What unwritten registers and memory hold, so that a mistake is seen even where poison is not
/// followed.
pub const GARBAGE: u32 = 0xcdcd_cdcd;

/// One vector register, aligned for the host's vector instructions.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Vector {
    pub values: Lanes,
    /// A bit for each lane.
    pub poison: u64,
}

impl Vector {
    pub const UNWRITTEN: Vector = Vector { values: [GARBAGE; MAX_LANES], poison: u64::MAX };

    #[inline]
    pub fn get(&self, lane: usize) -> Word {
        Word { value: self.values[lane], poison: self.poison >> lane & 1 != 0 }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, word: Word) {
        self.values[lane] = word.value;
        self.poison = self.poison & !(1 << lane) | u64::from(word.poison) << lane;
    }

    /// Takes the lanes of `mask` from `values`.
    #[inline]
    pub fn merge(&mut self, values: &Lanes, poison: u64, mask: u64) {
        self.merge_with(values, poison, mask, |value| value);
    }

    /// The same, with each value changed on its way.
    #[inline(always)]
    pub fn merge_with(
        &mut self,
        values: &Lanes,
        poison: u64,
        mask: u64,
        change: impl Fn(u32) -> u32,
    ) {
        simd::blend(&mut self.values, values, mask, change);
        self.poison = self.poison & !mask | poison & mask;
    }
}

/// One lane of a register, or a dword of memory.
#[derive(Clone, Copy)]
pub struct Word {
    pub value: u32,
    pub poison: bool,
}

impl From<u32> for Word {
    fn from(value: u32) -> Self {
        Word { value, poison: false }
    }
}

/// One or two scalar registers.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub value: u64,
    pub poison: u64,
}

impl Scalar {
    pub fn new(value: u64, poisoned: bool) -> Scalar {
        Scalar { value, poison: if poisoned { u64::MAX } else { 0 } }
    }

    /// The bits that are certainly set.
    pub fn ones(self) -> u64 {
        self.value & !self.poison
    }

    /// One defined bit is enough to know.
    pub fn is_nonzero(self) -> Word {
        Word { value: (self.value != 0).into(), poison: self.ones() == 0 && self.poison != 0 }
    }

    /// Whether its low dword is poison as a value. One that is defined in part is not: it is a lane
    /// mask on its way to being spilled, or holds a narrow value.
    pub fn is_poison_dword(self) -> bool {
        self.poison as u32 == u32::MAX
    }

    pub fn truncated(self, bits: usize) -> Scalar {
        Scalar { value: self.value & first_lanes(bits), poison: self.poison & first_lanes(bits) }
    }
}

impl From<u64> for Scalar {
    fn from(value: u64) -> Self {
        Scalar { value, poison: 0 }
    }
}

impl From<Word> for Scalar {
    fn from(word: Word) -> Self {
        Scalar::new(word.value.into(), word.poison)
    }
}

impl Not for Scalar {
    type Output = Scalar;
    fn not(self) -> Scalar {
        Scalar { value: !self.value, ..self }
    }
}

/// A bit that is certainly set on one side hides poison on the other.
impl BitOr for Scalar {
    type Output = Scalar;
    fn bitor(self, other: Scalar) -> Scalar {
        Scalar {
            value: self.value | other.value,
            poison: (self.poison | other.poison) & !(self.ones() | other.ones()),
        }
    }
}

impl BitAnd for Scalar {
    type Output = Scalar;
    fn bitand(self, other: Scalar) -> Scalar {
        !(!self | !other)
    }
}

impl BitXor for Scalar {
    type Output = Scalar;
    fn bitxor(self, other: Scalar) -> Scalar {
        Scalar { value: self.value ^ other.value, poison: self.poison | other.poison }
    }
}

pub struct Registers {
    pub wave_size: usize,
    sgprs: [u32; SCALAR_REGISTERS],
    sgpr_poison: [u32; SCALAR_REGISTERS],
    pub scc: Word,
    pub vgprs: Vec<Vector>,
}

impl Registers {
    pub fn new() -> Registers {
        Registers {
            wave_size: MAX_LANES,
            sgprs: [GARBAGE; SCALAR_REGISTERS],
            sgpr_poison: [u32::MAX; SCALAR_REGISTERS],
            scc: Word { value: 0, poison: true },
            vgprs: Vec::new(),
        }
    }

    /// Makes every register unwritten.
    pub fn reset(&mut self, wave_size: usize, vgprs: usize) {
        self.wave_size = wave_size;
        self.sgpr_poison.fill(u32::MAX);
        self.scc.poison = true;
        self.vgprs.resize(vgprs, Vector::UNWRITTEN);
        self.poison_vgprs();
    }

    pub fn poison_vgprs(&mut self) {
        for vgpr in &mut self.vgprs {
            vgpr.poison = u64::MAX;
        }
    }

    #[inline(always)]
    pub fn scalar(&self, reg: Reg, dwords: u8) -> Scalar {
        let pair = |file: &[u32; SCALAR_REGISTERS]| {
            let low = file[usize::from(reg.0) % SCALAR_REGISTERS];
            let high =
                if dwords > 1 { file[(usize::from(reg.0) + 1) % SCALAR_REGISTERS] } else { 0 };
            u64::from(low) | u64::from(high) << 32
        };
        match reg {
            Reg::NULL => 0.into(),
            _ if reg > Reg::EXEC_HI => self.condition(reg),
            _ => Scalar { value: pair(&self.sgprs), poison: pair(&self.sgpr_poison) },
        }
    }

    /// One of the flags vccz, execz and SCC, or the wave whose turn it is in an interlock.
    #[inline(never)]
    fn condition(&self, reg: Reg) -> Scalar {
        if reg == Reg::POPS_EXITING_WAVE_ID {
            return u64::from(PIXEL_WAVE_ID).into();
        }
        let is_zero = |mask| Scalar::from(self.mask(mask).is_nonzero()) ^ 1.into();
        let bit = match reg {
            Reg::VCCZ => is_zero(Reg::VCC),
            Reg::EXECZ => is_zero(Reg::EXEC),
            _ => self.scc.into(),
        };
        bit.truncated(1)
    }

    #[inline]
    pub fn set_scalar(&mut self, reg: Reg, dwords: u8, scalar: Scalar) {
        if reg == Reg::NULL {
            return;
        }
        self.sgprs[usize::from(reg.0)] = scalar.value as u32;
        self.sgpr_poison[usize::from(reg.0)] = scalar.poison as u32;
        if dwords > 1 {
            self.sgprs[usize::from(reg.0) + 1] = (scalar.value >> 32) as u32;
            self.sgpr_poison[usize::from(reg.0) + 1] = (scalar.poison >> 32) as u32;
        }
    }

    /// A lane mask, which is one register in wave32.
    #[inline(always)]
    pub fn mask(&self, reg: Reg) -> Scalar {
        self.scalar(reg, (self.wave_size / 32) as u8)
    }

    pub fn set_mask(&mut self, reg: Reg, mask: Scalar) {
        self.set_scalar(reg, (self.wave_size / 32) as u8, mask);
    }
}

/// Waves run one after another, so each may have the same id, and it is always that one's turn.
pub const PIXEL_WAVE_ID: u32 = 6;
