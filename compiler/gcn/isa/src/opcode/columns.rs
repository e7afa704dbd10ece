//! The columns of the opcode table.

use super::Opcode;
use crate::Generation;

/// One row of the table.
#[derive(Debug)]
pub struct OpcodeInfo {
    pub name: &'static str,
    /// The shortest format that any generation has for it; [`Opcode::encoding`] gives one
    /// generation's.
    pub format: Format,
    /// Its number and mnemonic on each generation that has it.
    pub(super) cells: [Option<(u16, &'static str)>; Generation::ALL.len()],
    /// The sources, in the order of [`crate::Instruction::srcs`].
    pub srcs: &'static [Type],
    pub defs: &'static [Type],
    pub class: Class,
    pub flags: Flags,
    pub action: Action,
    /// The opcode that does the same with the first two sources exchanged.
    pub(super) swaps: Option<Opcode>,
    /// The tooltip.
    pub about: &'static str,
}

/// How one generation writes an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub format: Format,
    pub number: u16,
    pub mnemonic: &'static str,
}

/// A layout of machine words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    /// Scalar arithmetic with one source.
    Sop1,
    /// Scalar arithmetic with two sources.
    Sop2,
    /// Scalar arithmetic with a 16-bit constant.
    Sopk,
    /// Scalar comparisons.
    Sopc,
    /// Program control: branches, waits and messages.
    Sopp,
    /// Scalar loads.
    Smem,
    /// Vector arithmetic in one word, with one source.
    Vop1,
    /// Vector arithmetic in one word, with two sources, of which the second is a VGPR.
    Vop2,
    /// Vector comparisons in one word.
    Vopc,
    /// Vector arithmetic in two words, with up to three sources and with modifiers.
    Vop3,
    /// Vector arithmetic on packed halves.
    Vop3p,
    /// Interpolation that reads LDS by itself, before GFX11.
    Vintrp,
    /// GFX11's interpolation, from VGPRs.
    Vinterp,
    /// GFX11's load of a pixel shader's input from LDS.
    Ldsdir,
    /// "Data share": LDS and GDS.
    Ds,
    /// Buffers, with the format of their descriptor if any.
    Mubuf,
    /// Buffers, with a format in the instruction.
    Mtbuf,
    /// Images.
    Mimg,
    /// A 64-bit address in global memory, LDS or scratch.
    Flat,
    /// A 64-bit address in global memory.
    Global,
    /// An offset into the lane's private memory.
    Scratch,
    /// Exports to the fixed-function units.
    Exp,
}

impl Format {
    pub fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp)
    }

    /// Runs on the vector ALU. GFX11's VINTERP does; the older VINTRP is a unit of its own.
    pub fn is_valu(self) -> bool {
        matches!(
            self,
            Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vinterp
        )
    }

    /// One of the three one-word vector formats.
    pub fn is_short_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }

    pub fn is_flat_like(self) -> bool {
        matches!(self, Self::Flat | Self::Global | Self::Scratch)
    }

    /// Goes through the vector memory unit: buffers, images and pointers.
    pub fn is_vmem(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Mimg) || self.is_flat_like()
    }
}

/// What an operand holds, which gives its size and the meaning of an inline constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    B16,
    I16,
    U16,
    F16,
    B32,
    I32,
    U32,
    F32,
    B64,
    I64,
    U64,
    F64,
    /// Two 16-bit integers.
    PkI16,
    /// Two halves.
    PkF16,
    B96,
    B128,
    B256,
    B512,
    /// A bit for each lane: one SGPR in wave32, two in wave64.
    Mask,
    /// A size that the instruction's other fields decide.
    Any,
}

impl Type {
    /// The width; 0 for [`Type::Mask`] and [`Type::Any`], which have none of their own.
    pub fn bits(self) -> u32 {
        match self {
            Self::B16 | Self::I16 | Self::U16 | Self::F16 => 16,
            Self::B32 | Self::I32 | Self::U32 | Self::F32 | Self::PkI16 | Self::PkF16 => 32,
            Self::B64 | Self::I64 | Self::U64 | Self::F64 => 64,
            Self::B96 => 96,
            Self::B128 => 128,
            Self::B256 => 256,
            Self::B512 => 512,
            Self::Mask | Self::Any => 0,
        }
    }

    /// How many registers it takes.
    pub fn dwords(self, wave_size: u32) -> u8 {
        let bits = if self == Self::Mask { wave_size } else { self.bits() };
        bits.div_ceil(32) as u8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::PkF16)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }
}

/// The unit that an instruction occupies, and so roughly how long it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Salu,
    /// Floating point on the scalar unit.
    ScalarFloat,
    Valu,
    /// 64-bit shifts and comparisons.
    Valu64,
    /// 32-bit integer products.
    QuarterRate,
    Transcendental,
    Double,
    /// Products of matrices.
    Matrix,
    Smem,
    Lds,
    Vmem,
    Export,
    Branch,
    Wait,
    Barrier,
    Message,
    Other,
}

impl Class {
    /// Whether it is arithmetic on the scalar unit.
    pub fn is_salu(self) -> bool {
        matches!(self, Self::Salu | Self::ScalarFloat)
    }
}

bitflags::bitflags! {
    /// Hidden operands, legal modifiers and variants.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u32 {
        const READS_SCC = 1;
        const WRITES_SCC = 1 << 1;
        const WRITES_EXEC = 1 << 2;
        const READS_M0 = 1 << 3;
        /// The first two sources can change places.
        const COMMUTES = 1 << 4;
        /// The last source is the destination's old value, so must be the same register.
        const TIED = 1 << 5;
        /// Part of the destination may keep its old value, though that is not listed as a source.
        const MERGES = 1 << 6;
        /// A vector instruction whose result goes to an SGPR.
        const SCALAR_RESULT = 1 << 7;
        /// Has no VOP3, SDWA or DPP form.
        const SHORT_ONLY = 1 << 8;
        /// Source 1 is always a literal.
        const LITERAL_1 = 1 << 9;
        /// Source 2 is always a literal.
        const LITERAL_2 = 1 << 10;
        /// Float sources can be negated and have their sign dropped.
        const NEG_ABS = 1 << 11;
        const CLAMP = 1 << 12;
        /// The result can be scaled by an output modifier.
        const OMOD = 1 << 13;
        /// 16-bit operands can be high halves, from GFX9 on; ask [`Opcode::has_opsel`].
        const OPSEL = 1 << 14;
        const OPSEL_GFX10 = 1 << 15;
        /// A VOP3P instruction whose `opsel_hi` marks 16-bit sources and whose `neg_hi` field means
        /// `abs`.
        const MIX = 1 << 16;
        /// Loads into the low half of a register.
        const D16 = 1 << 17;
        /// Loads into, or stores from, the high half of a register.
        const D16_HI = 1 << 18;
        /// An LDS access with two offsets.
        const PAIR = 1 << 19;
        /// The offsets of a pair count blocks of 64 elements.
        const STRIDE_64 = 1 << 20;
        /// A 64-bit atomic.
        const WIDE = 1 << 21;
        // What an image instruction's address holds, in order; the coordinates come after the
        // gradients.
        const OFFSET = 1 << 22;
        const BIAS = 1 << 23;
        const COMPARE = 1 << 24;
        const GRADIENTS = 1 << 25;
        const LOD = 1 << 26;
        const MIN_LOD = 1 << 27;
        const LOD_ZERO = 1 << 28;
        const OPSEL_GFX11 = 1 << 29;
        /// Assembly names its operands as halves, `v0.l` or `v0.h`. Mesa emits it; we only decode
        /// it.
        const TRUE_16 = 1 << 30;
        /// The gradients are halves, two to a register.
        const G16 = 1 << 31;
    }
}

impl Flags {
    /// The dwords of an image instruction's address that precede its gradients and coordinates.
    pub fn leading_address_dwords(self) -> u8 {
        (self & (Flags::OFFSET | Flags::BIAS | Flags::COMPARE)).bits().count_ones() as u8
    }
}

/// What an opcode does, where a whole family differs only in a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Other,
    Compare(Condition),
    /// A jump by a signed number of words.
    Branch,
    Load(Data),
    Store(Data),
    Atomic(AtomicOp),
    Sample,
    Gather,
    QueryLod,
}

/// The outcomes for which a comparison holds, as bits: less 1, equal 2, greater 4, unordered 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Lt = 1,
    Eq,
    Le,
    Gt,
    Ne,
    Ge,
    Ordered,
    Unordered,
    NotGe,
    NotNe,
    NotGt,
    NotLe,
    NotEq,
    NotLt,
}

/// What a load or store moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Small(Narrow),
    Dwords(u8),
    /// So many components of a formatted buffer element.
    Formatted(u8),
    Texel,
}

/// An integer in memory that is narrower than a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrow {
    U8,
    I8,
    U16,
    I16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    Sub,
    SMin,
    UMin,
    SMax,
    UMax,
    And,
    Or,
    Xor,
    Inc,
    Dec,
    Swap,
    CompareSwap,
    FMin,
    FMax,
    FAdd,
    /// The low dword is a turn's number, and the high one a counter.
    OrderedAdd,
}
