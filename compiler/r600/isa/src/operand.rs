//! Channels, slots, swizzles and the sources of ALU instructions.

use crate::Chip;
use crate::codec::{Bits, field_enum};

field_enum! {
    /// One of a GPR's four 32-bit channels.
    Chan { X = 0, Y = 1, Z = 2, W = 3 }
}

impl Chan {
    pub const ALL: [Chan; 4] = [Chan::X, Chan::Y, Chan::Z, Chan::W];

    pub fn letter(self) -> char {
        Slot::from(self).letter()
    }

    /// This channel's bit in a mask of channels.
    #[inline]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The channels that a mask has, from x up.
    #[inline]
    pub fn in_mask(mask: u8) -> impl Iterator<Item = Chan> {
        Chan::ALL.into_iter().filter(move |chan| mask & chan.bit() != 0)
    }
}

/// One of the units that run an ALU group. A vector slot writes only its own channel; `T` writes
/// any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    #[default]
    X,
    Y,
    Z,
    W,
    T,
}

impl Slot {
    pub const ALL: [Slot; 5] = [Slot::X, Slot::Y, Slot::Z, Slot::W, Slot::T];

    /// How many slots a group has on this chip.
    pub fn count(chip: &Chip) -> usize {
        if chip.trans_slot { 5 } else { 4 }
    }

    pub fn letter(self) -> char {
        ['x', 'y', 'z', 'w', 't'][self as usize]
    }

    pub fn chan(self) -> Option<Chan> {
        Chan::ALL.get(self as usize).copied()
    }
}

impl From<Chan> for Slot {
    fn from(chan: Chan) -> Slot {
        Slot::ALL[chan as usize]
    }
}

field_enum! {
    /// What one component of a fetch or export takes. `One` is 1.0.
    Select { Masked = 7, X = 0, Y = 1, Z = 2, W = 3, Zero = 4, One = 5 }
}

/// What each of the four components takes.
pub type Swizzle = [Select; 4];

impl Select {
    pub const IDENTITY: Swizzle = [Select::X, Select::Y, Select::Z, Select::W];

    pub fn letter(self) -> char {
        ['x', 'y', 'z', 'w', '0', '1', '?', '_'][self as usize]
    }

    pub fn chan(self) -> Option<Chan> {
        Chan::ALL.get(self as usize).copied()
    }
}

impl From<Chan> for Select {
    fn from(chan: Chan) -> Select {
        Select::IDENTITY[chan as usize]
    }
}

field_enum! {
    /// Which index register, if any, is added to a buffer, resource, sampler or RAT id.
    IndexMode { None = 0, Index0 = 1, Index1 = 2 }
}

field_enum! {
    /// Sources that are neither registers nor constant memory.
    Special {
        Zero = 248,
        One = 249,
        IntOne = 250,
        IntMinusOne = 251,
        Half = 252,
        /// The oldest LDS result in queue A, which stays there.
        LdsQueueA = 219,
        LdsQueueB = 220,
        /// The oldest LDS result in queue A, which leaves the queue when the group ends.
        LdsPopA = 221,
        LdsPopB = 222,
        TimeHigh = 227,
        TimeLow = 228,
        MaskHigh = 229,
        MaskLow = 230,
        WaveId = 231,
        SimdId = 232,
        ShaderEngineId = 233,
    }
}

const INLINE_CONSTANTS: [(Special, u32); 5] = [
    (Special::Zero, 0),
    (Special::One, 1f32.to_bits()),
    (Special::IntOne, 1),
    (Special::IntMinusOne, u32::MAX),
    (Special::Half, 0.5f32.to_bits()),
];

impl Special {
    /// Those that are no constants.
    pub const NAMED: [Special; 11] = {
        use Special::*;
        [
            LdsQueueA,
            LdsQueueB,
            LdsPopA,
            LdsPopB,
            TimeHigh,
            TimeLow,
            MaskHigh,
            MaskLow,
            WaveId,
            SimdId,
            ShaderEngineId,
        ]
    };

    /// The inline constant with these bits, which saves a literal.
    pub fn inline(bits: u32) -> Option<Special> {
        let &(special, _) = INLINE_CONSTANTS.iter().find(|&&(_, value)| value == bits)?;
        Some(special)
    }

    /// The bits of an inline constant.
    pub fn constant(self) -> Option<u32> {
        let &(_, bits) = INLINE_CONSTANTS.iter().find(|&&(special, _)| special == self)?;
        Some(bits)
    }

    pub fn is_lds_queue(self) -> bool {
        (Special::LdsQueueA..=Special::LdsPopB).contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Special::Zero => "0",
            Special::One => "1.0",
            Special::IntOne => "1",
            Special::IntMinusOne => "-1",
            Special::Half => "0.5",
            Special::LdsQueueA => "LDS_OQ_A",
            Special::LdsQueueB => "LDS_OQ_B",
            Special::LdsPopA => "LDS_OQ_A_POP",
            Special::LdsPopB => "LDS_OQ_B_POP",
            Special::TimeHigh => "TIME_HI",
            Special::TimeLow => "TIME_LO",
            Special::MaskHigh => "MASK_HI",
            Special::MaskLow => "MASK_LO",
            Special::WaveId => "HW_WAVE_ID",
            Special::SimdId => "SIMD_ID",
            Special::ShaderEngineId => "SE_ID",
        }
    }
}

/// Where an ALU source comes from; [`Src::chan`] picks the component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Gpr(u8),
    /// The vec4 at `index` (0 to 31) in the window that the clause's kcache set `set` locks.
    Kcache {
        set: u8,
        index: u8,
    },
    /// One of the group's literals.
    Literal,
    /// `PV`: what a vector slot of the previous group computed, written or not.
    PreviousVector,
    /// `PS`: what the previous group's `t` slot computed.
    PreviousScalar,
    /// A pixel shader input's plane equation, for the `INTERP_*` instructions.
    Param(u8),
    Special(Special),
}

impl Default for Source {
    fn default() -> Self {
        Source::Gpr(0)
    }
}

// The values of a source's `SEL` field. The GPRs come first, and [`Special`] has the rest.
const GPR_END: u32 = Chip::GPR_ADDRESSES as u32;
const KCACHE_BASES: [u32; 4] = [128, 160, 256, 288];
const KCACHE_WINDOW: u32 = 32;
const LITERAL: u32 = 253;
const PREVIOUS_VECTOR: u32 = 254;
const PREVIOUS_SCALAR: u32 = 255;
const PARAM_BASE: u32 = 448;
const LAST_PARAM: u32 = 480;

impl Bits for Source {
    fn to_bits(&self) -> u32 {
        match *self {
            Source::Gpr(gpr) => gpr.into(),
            Source::Kcache { set, index } => KCACHE_BASES[usize::from(set)] + u32::from(index),
            Source::Literal => LITERAL,
            Source::PreviousVector => PREVIOUS_VECTOR,
            Source::PreviousScalar => PREVIOUS_SCALAR,
            Source::Param(index) => PARAM_BASE + u32::from(index),
            Source::Special(special) => special.to_bits(),
        }
    }

    fn from_bits(bits: u32) -> Option<Self> {
        let index = bits % KCACHE_WINDOW;
        if let Some(set) = KCACHE_BASES.iter().position(|&base| base + index == bits) {
            return Some(Source::Kcache { set: set as u8, index: index as u8 });
        }
        match bits {
            0..GPR_END => Some(Source::Gpr(bits as u8)),
            LITERAL => Some(Source::Literal),
            PREVIOUS_VECTOR => Some(Source::PreviousVector),
            PREVIOUS_SCALAR => Some(Source::PreviousScalar),
            PARAM_BASE..=LAST_PARAM => Some(Source::Param((bits - PARAM_BASE) as u8)),
            _ => Special::from_bits(bits).map(Source::Special),
        }
    }
}

/// A source with its modifiers: `abs` applies first, and both act on the sign bit alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Src {
    pub source: Source,
    pub chan: Chan,
    /// The address register `AR` is added to the GPR number.
    pub relative: bool,
    pub neg: bool,
    pub abs: bool,
}
