//! The values that instructions read.

use r600_isa::read_ports::Read;
use r600_isa::{Chan, Select, Slot, Special};

use super::Reg;

/// A word of a constant buffer, read through the constant cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Uniform {
    pub buffer: u8,
    /// Which vec4 of the buffer.
    pub vector: u16,
    pub chan: Chan,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// A component of a vector operand that nothing looks at.
    #[default]
    Unused,
    Reg(Reg),
    Const(u32),
    Uniform(Uniform),
    /// A component of a pixel shader's input, for the instructions that interpolate.
    Param(u8, Chan),
    Special(Special),
}

/// A value with its modifiers, of which `abs` applies first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Src {
    pub value: Value,
    pub neg: bool,
    pub abs: bool,
    /// The register was written by this slot of the previous group, and is read from `PV` or `PS`.
    pub forwarded: Option<Slot>,
}

const SIGN: u32 = 1 << 31;

impl From<Value> for Src {
    fn from(value: Value) -> Src {
        Src { value, ..Src::UNUSED }
    }
}

impl From<Reg> for Src {
    fn from(reg: Reg) -> Src {
        Value::Reg(reg).into()
    }
}

impl Src {
    pub const UNUSED: Src = Src { value: Value::Unused, neg: false, abs: false, forwarded: None };
    pub const ZERO: Src = Src::int(0);
    pub const ONE: Src = Src::float(1.0);
    pub const TRUE: Src = Src::int(u32::MAX);

    pub const fn int(bits: u32) -> Src {
        Src { value: Value::Const(bits), ..Src::UNUSED }
    }

    pub const fn float(value: f32) -> Src {
        Src::int(value.to_bits())
    }

    pub fn is_used(self) -> bool {
        self != Src::UNUSED
    }

    /// The mask of those components of a vector that are used.
    pub fn used_mask(components: &[Src]) -> u8 {
        let used = Chan::ALL.into_iter().zip(components).filter(|(_, src)| src.is_used());
        used.map(|(chan, _)| chan.bit()).sum()
    }

    pub fn or_zero(self) -> Src {
        if self.is_used() { self } else { Src::ZERO }
    }

    pub fn reg(self) -> Option<Reg> {
        if let Value::Reg(reg) = self.value { Some(reg) } else { None }
    }

    pub fn constant(self) -> Option<u32> {
        if let Value::Const(bits) = self.value { Some(bits) } else { None }
    }

    pub fn has_modifiers(self) -> bool {
        self.neg || self.abs
    }

    /// The register, if it is read as it is.
    pub fn plain_reg(self) -> Option<Reg> {
        if self.has_modifiers() { None } else { self.reg() }
    }

    /// Constants take modifiers into their bits, so they never carry any.
    pub fn negated(self) -> Src {
        match self.value {
            Value::Const(bits) => Src::int(bits ^ SIGN),
            _ => Src { neg: !self.neg, ..self },
        }
    }

    pub fn absolute(self) -> Src {
        match self.value {
            Value::Const(bits) => Src::int(bits & !SIGN),
            _ => Src { neg: false, abs: true, ..self },
        }
    }

    /// This source under the modifiers of `outer`.
    pub fn modified_like(self, outer: Src) -> Src {
        let inner = if outer.abs { self.absolute() } else { self };
        if outer.neg { inner.negated() } else { inner }
    }

    /// The swizzle entry that gives this value without a register.
    pub fn as_select(self) -> Option<Select> {
        match self {
            Src::UNUSED => Some(Select::Masked),
            Src::ZERO => Some(Select::Zero),
            Src::ONE => Some(Select::One),
            _ => None,
        }
    }

    /// The inline constant with these bits, and whether it must be negated. Any other constant
    /// takes one of its group's four literals.
    pub fn inline(bits: u32, can_negate: bool) -> Option<(Special, bool)> {
        if let Some(special) = Special::inline(bits) {
            return Some((special, false));
        }
        match Special::inline(bits ^ SIGN) {
            Some(special @ (Special::One | Special::Half)) if can_negate => Some((special, true)),
            _ => None,
        }
    }

    /// What the source asks of the constant ports.
    pub fn constant_read(self) -> Read {
        match self.value {
            Value::Uniform(Uniform { buffer, vector, chan }) => {
                Read::Kcache(u32::from(buffer) << 16 | u32::from(vector), chan)
            }
            Value::Const(_) => Read::Immediate,
            _ => Read::Free,
        }
    }
}
