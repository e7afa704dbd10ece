//! Registers and constants as operands.

use crate::Type;

/// A register, numbered as a GFX10 source field numbers it: SGPRs from 0, VGPRs from 256.
///
/// GFX11 exchanges the numbers of m0 and null; only the encoder and decoder know that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// GCN: where scratch instructions find the wave's private memory. RDNA has ordinary SGPRs
    /// here.
    pub const FLAT_SCRATCH: Reg = Reg(102);
    pub const FLAT_SCRATCH_HI: Reg = Reg(103);
    /// "Vector condition code": the lane mask that short comparisons and carries use unasked.
    pub const VCC: Reg = Reg(106);
    pub const VCC_HI: Reg = Reg(107);
    /// The first of the trap handler's 16 SGPRs. RDNA 4 launches compute waves with ids in some.
    pub const TTMP0: Reg = Reg(108);
    /// A hidden operand of messages, interpolation and some LDS instructions.
    pub const M0: Reg = Reg(124);
    /// Reads as zero and drops what is written. RDNA only.
    pub const NULL: Reg = Reg(125);
    /// The mask of the lanes that vector instructions run on.
    pub const EXEC: Reg = Reg(126);
    pub const EXEC_HI: Reg = Reg(127);
    /// For fragment interlock before GFX11: the id of the next wave to leave the ordered section.
    pub const POPS_EXITING_WAVE_ID: Reg = Reg(239);
    /// Flags that say that vcc and exec are zero.
    pub const VCCZ: Reg = Reg(251);
    pub const EXECZ: Reg = Reg(252);
    /// "Scalar condition code": the flag that scalar comparisons and carries set.
    pub const SCC: Reg = Reg(253);

    pub(crate) const FIRST_VGPR: u16 = 256;
    /// How many numbers there are.
    pub(crate) const COUNT: usize = 512;

    pub const fn sgpr(index: u16) -> Reg {
        Reg(index)
    }

    pub const fn vgpr(index: u16) -> Reg {
        Reg(Self::FIRST_VGPR + index)
    }

    pub const fn ttmp(index: u16) -> Reg {
        Reg(Self::TTMP0.0 + index)
    }

    pub const fn is_ttmp(self) -> bool {
        Self::TTMP0.0 <= self.0 && self.0 < Self::M0.0
    }

    pub const fn is_vgpr(self) -> bool {
        self.0 >= Self::FIRST_VGPR
    }

    /// Its number within its own file.
    pub const fn index(self) -> usize {
        (self.0 % Self::FIRST_VGPR) as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Left out: `off` in assembly.
    #[default]
    Off,
    /// A first register and a number of dwords.
    Reg(Reg, u8),
    /// A constant that the source field itself holds, as its code: 128 to 208, or 240 to 248.
    Inline(u8),
    /// A constant in a word after the instruction.
    Literal(u32),
}

/// The codes of inline constants. The integers run from 0 up to 64, and then from -1 down to -16.
pub(crate) mod inline {
    pub const ZERO: u8 = 128;
    pub const SIXTY_FOUR: u8 = 192;
    pub const MINUS_ONE: u8 = 193;
    pub const MINUS_SIXTEEN: u8 = 208;
    pub const FIRST_FLOAT: u8 = 240;
    pub const LAST_FLOAT: u8 = 248;
}

/// The float constants with codes from 240, as half, float and double: ±0.5, ±1, ±2, ±4 and 1/2π.
const INLINE_FLOATS: [(u16, u32, u64); 9] = [
    (0x3800, 0x3f00_0000, 0x3fe0 << 48),
    (0xb800, 0xbf00_0000, 0xbfe0 << 48),
    (0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    (0xbc00, 0xbf80_0000, 0xbff0 << 48),
    (0x4000, 0x4000_0000, 0x4000 << 48),
    (0xc000, 0xc000_0000, 0xc000 << 48),
    (0x4400, 0x4080_0000, 0x4010 << 48),
    (0xc400, 0xc080_0000, 0xc010 << 48),
    (0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

impl Operand {
    pub const ZERO: Operand = Operand::Inline(inline::ZERO);
    pub const ALL_ONES: Operand = Operand::Inline(inline::MINUS_ONE);

    pub const fn sgprs(first: u16, dwords: u8) -> Operand {
        Operand::Reg(Reg::sgpr(first), dwords)
    }

    pub const fn vgprs(first: u16, dwords: u8) -> Operand {
        Operand::Reg(Reg::vgpr(first), dwords)
    }

    /// The inline constant that gives `bits` to an operand of type `ty`, if there is one.
    pub fn inline(bits: u64, ty: Type) -> Option<Operand> {
        let (signed, bits) = match ty.bits() {
            16 => (i64::from(bits as i16), bits & 0xffff),
            64 => (bits as i64, bits),
            _ => (i64::from(bits as i32), bits & 0xffff_ffff),
        };
        match signed {
            0..=64 => Some(Operand::Inline(inline::ZERO + signed as u8)),
            -16..=-1 => Some(Operand::Inline(inline::SIXTY_FOUR + signed.unsigned_abs() as u8)),
            _ => (inline::FIRST_FLOAT..=inline::LAST_FLOAT)
                .map(Operand::Inline)
                .find(|code| code.value(ty) == Some(bits)),
        }
    }

    /// The shortest operand that gives `bits`. Not every 64-bit value has one.
    pub fn constant(bits: u64, ty: Type) -> Option<Operand> {
        // A literal has 32 bits: the upper half of a double, and the lower half of an integer.
        Self::inline(bits, ty).or(match (ty, ty.bits()) {
            (Type::F64, _) => (bits as u32 == 0).then_some(Operand::Literal((bits >> 32) as u32)),
            (Type::I64, _) => (bits < 1 << 31).then_some(Operand::Literal(bits as u32)),
            (_, 64) => u32::try_from(bits).ok().map(Operand::Literal),
            (_, 16) => Some(Operand::Literal(bits as u32 & 0xffff)),
            _ => Some(Operand::Literal(bits as u32)),
        })
    }

    /// The shortest operand for a 32-bit value.
    pub fn constant32(bits: u32) -> Operand {
        Self::inline(bits.into(), Type::B32).unwrap_or(Operand::Literal(bits))
    }

    /// The bits that a constant gives to an operand of type `ty`; a narrow operand ignores the
    /// upper ones.
    pub fn value(self, ty: Type) -> Option<u64> {
        Some(match self {
            Operand::Inline(code @ inline::ZERO..=inline::SIXTY_FOUR) => {
                (code - inline::ZERO).into()
            }
            Operand::Inline(code @ inline::MINUS_ONE..=inline::MINUS_SIXTEEN) => {
                u64::from(code - inline::SIXTY_FOUR).wrapping_neg()
            }
            Operand::Inline(code @ inline::FIRST_FLOAT..=inline::LAST_FLOAT) => {
                let (half, float, double) = INLINE_FLOATS[usize::from(code - inline::FIRST_FLOAT)];
                match ty {
                    Type::F16 | Type::PkF16 => half.into(),
                    _ if ty.bits() == 64 => double,
                    _ => float.into(),
                }
            }
            Operand::Literal(word) => match ty {
                Type::F64 => u64::from(word) << 32,
                Type::I64 => i64::from(word as i32) as u64,
                _ => word.into(),
            },
            _ => return None,
        })
    }

    pub fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg, _) => Some(reg),
            _ => None,
        }
    }

    pub fn is_vgpr(self) -> bool {
        self.reg().is_some_and(Reg::is_vgpr)
    }

    /// The numbers of the registers that it covers, as in [`Reg`]; none for a constant.
    pub fn range(self) -> std::ops::Range<usize> {
        match self {
            Operand::Reg(Reg(first), dwords) => {
                usize::from(first)..usize::from(first) + usize::from(dwords)
            }
            _ => 0..0,
        }
    }
}
