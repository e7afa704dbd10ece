//! What an instruction reads and what it writes.

use std::ops::Range;

use gcn_isa::{Reg, Select, Type};

use super::{BlockId, Half, RegClass, Temp, TempId};

/// All registers share one numbering, that of [`Reg`]: the scalar ones first, then the VGPRs.
pub(crate) const FIRST_VGPR: usize = Reg::vgpr(0).0 as usize;
pub(crate) const REGISTER_COUNT: usize = FIRST_VGPR + 256;

/// What an operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Temp(Temp),
    /// Of one dword.
    Constant(u32),
    /// Of two dwords, sign-extended.
    WideConstant(i32),
    /// A double that is an inline constant, as its high dword. The low one is zero.
    DoubleConstant(u32),
    /// Any bits will do. In an optional operand: none is given.
    Undefined(RegClass),
    /// Whatever a register holds that the allocator does not manage, such as exec.
    Register(RegClass),
    /// The target of a machine branch.
    Label(BlockId),
}

/// The byte or the half of its register that an operand reads, extended to the size that the
/// instruction takes. `select_encodings` turns it into `op_sel`, SDWA or a D16 opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extract {
    pub select: Select,
    pub sign_extends: bool,
}

impl Extract {
    /// The register as it is. An operand of 16 bits then reads the low half.
    pub const NONE: Self = Self { select: Select::Dword, sign_extends: false };
    pub const HIGH_HALF: Self = Self { select: Select::Word1, sign_extends: false };

    /// What an operand of 16 bits needs to read `half`.
    pub const fn of(half: Half) -> Self {
        match half {
            Half::Low => Self::NONE,
            Half::High => Self::HIGH_HALF,
        }
    }
}

/// An input of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    /// Before allocation, the register that the value must be in; after it, the one that it is in.
    pub reg: Option<Reg>,
    /// No later instruction reads the temporary. Set by liveness analysis.
    pub kill: bool,
    pub extract: Extract,
}

impl Operand {
    /// An optional operand that is left out.
    pub const OFF: Self = Self::undefined(RegClass::V1);
    pub const ZERO: Self = Self::c32(0);

    const fn of(value: Value) -> Self {
        Self { value, reg: None, kill: false, extract: Extract::NONE }
    }

    /// A constant of up to 32 bits.
    pub const fn c32(bits: u32) -> Self {
        Self::of(Value::Constant(bits))
    }

    pub const fn f32(value: f32) -> Self {
        Self::c32(value.to_bits())
    }

    /// A small 64-bit constant. [`Builder::constant64`](crate::Builder::constant64) takes any.
    pub const fn c64(value: i32) -> Self {
        Self::of(Value::WideConstant(value))
    }

    /// A double as an operand, if it needs no register and no literal.
    pub fn inline_double(bits: u64) -> Option<Self> {
        let is_inline = bits as u32 == 0 && gcn_isa::Operand::inline(bits, Type::F64).is_some();
        is_inline.then_some(Self::of(Value::DoubleConstant((bits >> 32) as u32)))
    }

    /// A small constant of one or two dwords.
    pub const fn signed(value: i32, size: usize) -> Self {
        if size == 2 { Self::c64(value) } else { Self::c32(value as u32) }
    }

    pub const fn undefined(class: RegClass) -> Self {
        Self::of(Value::Undefined(class))
    }

    /// Whatever `size` registers from `reg` on hold.
    pub const fn register(reg: Reg, size: usize) -> Self {
        Self::of(Value::Register(RegClass::new(reg.is_vgpr(), size))).fixed(reg)
    }

    pub const fn label(block: BlockId) -> Self {
        Self::of(Value::Label(block))
    }

    /// The same value, which must be in `reg`.
    pub const fn fixed(self, reg: Reg) -> Self {
        Self { reg: Some(reg), ..self }
    }

    /// The same value, in any register.
    pub const fn unfixed(self) -> Self {
        Self { reg: None, ..self }
    }

    /// A byte or a half of the same value.
    pub const fn extracting(self, extract: Extract) -> Self {
        Self { extract, ..self }
    }

    pub fn has_extract(self) -> bool {
        self.extract != Extract::NONE
    }

    pub fn temp(self) -> Option<Temp> {
        if let Value::Temp(temp) = self.value { Some(temp) } else { None }
    }

    /// The bits of a one-dword constant.
    pub fn constant(self) -> Option<u32> {
        if let Value::Constant(bits) = self.value { Some(bits) } else { None }
    }

    /// A constant of either size, sign-extended.
    pub fn signed_constant(self) -> Option<i32> {
        match self.value {
            Value::Constant(bits) => Some(bits as i32),
            Value::WideConstant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_constant(self) -> bool {
        self.signed_constant().is_some() || matches!(self.value, Value::DoubleConstant(_))
    }

    pub fn is_undefined(self) -> bool {
        matches!(self.value, Value::Undefined(_))
    }

    /// Whether it names `reg` itself, rather than a value that is there.
    pub fn is_register(self, reg: Reg) -> bool {
        matches!(self.value, Value::Register(_)) && self.reg == Some(reg)
    }

    /// A constant counts as scalar.
    pub fn class(self) -> RegClass {
        match self.value {
            Value::Temp(temp) => temp.class(),
            Value::Constant(_) | Value::Label(_) => RegClass::S1,
            Value::WideConstant(_) | Value::DoubleConstant(_) => RegClass::S2,
            Value::Undefined(class) | Value::Register(class) => class,
        }
    }

    /// In dwords.
    pub fn size(self) -> usize {
        self.class().size()
    }

    fn is_in_registers(self) -> bool {
        matches!(self.value, Value::Temp(_) | Value::Register(_))
    }

    pub fn is_vgpr(self) -> bool {
        self.is_in_registers() && self.class().is_vgpr()
    }

    pub fn is_sgpr(self) -> bool {
        self.is_in_registers() && !self.class().is_vgpr()
    }

    /// The numbers of the registers that it reads, once they are known.
    pub fn range(self) -> Range<usize> {
        register_range(self.reg, self.size())
    }

    /// One dword of an operand. A temporary must already have its registers.
    pub fn dword(self, index: usize) -> Self {
        if let Some(first) = self.reg {
            return Self::register(Reg(first.0 + index as u16), 1);
        }
        match self.value {
            Value::WideConstant(value) if index == 0 => Self::signed(value, 1),
            // The upper dword repeats the sign.
            Value::WideConstant(value) => Self::signed(value >> 31, 1),
            Value::DoubleConstant(high) => Self::c32(if index == 0 { 0 } else { high }),
            Value::Undefined(class) => Self::undefined(class.resized(1)),
            _ => self,
        }
    }

    pub fn dwords(self) -> impl Iterator<Item = Self> {
        (0..self.size()).map(move |index| self.dword(index))
    }
}

impl From<Temp> for Operand {
    fn from(temp: Temp) -> Self {
        Self::of(Value::Temp(temp))
    }
}

impl From<u32> for Operand {
    fn from(bits: u32) -> Self {
        Self::c32(bits)
    }
}

/// An output of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Has the id [`TempId::NONE`] in a plain write to `reg`.
    temp: Temp,
    /// Before allocation, the register that the result must go to; after it, the one that it goes
    /// to.
    pub reg: Option<Reg>,
    /// Nothing reads the result. Set by liveness analysis.
    pub dead: bool,
    /// It writes half a register, and a value lives on in the other half. Set by the allocator.
    pub shares_register: bool,
}

impl Definition {
    /// A write to `size` registers from `reg` on, which defines no temporary.
    pub const fn register(reg: Reg, size: usize) -> Self {
        let class = RegClass::new(reg.is_vgpr(), size);
        Self::of(Temp::new(TempId::NONE, class)).fixed(reg)
    }

    /// A write to one half of a VGPR, which keeps the other and defines no temporary.
    pub const fn half(reg: Reg, half: Half) -> Self {
        let unnamed = Temp::new(TempId::NONE, RegClass::of_half(half));
        Self { shares_register: true, ..Self::of(unnamed).fixed(reg) }
    }

    const fn of(temp: Temp) -> Self {
        Self { temp, reg: None, dead: false, shares_register: false }
    }

    pub const fn fixed(self, reg: Reg) -> Self {
        Self { reg: Some(reg), ..self }
    }

    pub fn temp(self) -> Option<Temp> {
        (self.temp.id() != TempId::NONE).then_some(self.temp)
    }

    pub fn class(self) -> RegClass {
        self.temp.class()
    }

    pub fn size(self) -> usize {
        self.temp.size()
    }

    /// The numbers of the registers that it writes, once they are known.
    pub fn range(self) -> Range<usize> {
        register_range(self.reg, self.size())
    }

    /// An operand that reads the result where it is.
    pub fn read(self) -> Operand {
        let value = self.temp().map_or(Value::Register(self.class()), Value::Temp);
        Operand { reg: self.reg, ..Operand::of(value) }
    }
}

impl From<Temp> for Definition {
    fn from(temp: Temp) -> Self {
        Self::of(temp)
    }
}

fn register_range(first: Option<Reg>, size: usize) -> Range<usize> {
    let Some(Reg(first)) = first else { return 0..0 };
    let first = usize::from(first);
    first..first + size
}
