//! Instructions, the values that they define and the sources that they read.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use crate::{Access, AluOp, FunctionId, Indices, InstrId, Intrinsic, IntrinsicFlags, Tex, VarId};

/// An instruction of one function, and with it the SSA value that it defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);
entity_impl!(Value);

impl Value {
    /// Its position in [`crate::Function::instrs`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The size of a value: up to 16 components of 1, 8, 16, 32 or 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub components: u8,
    pub bits: u8,
}

impl Shape {
    /// The shape of an instruction without a result.
    pub const NONE: Shape = Shape::new(0, 0);
    pub const BOOL: Shape = Shape::new(1, 1);
    pub const WORD: Shape = Shape::new(1, 32);
    /// Derefs and pointer parameters have this shape.
    pub const POINTER: Shape = Shape::WORD;

    pub const fn new(components: u8, bits: u8) -> Shape {
        Shape { components, bits }
    }

    pub fn bytes(self) -> u32 {
        u32::from(self.components) * u32::from(self.bits) / 8
    }

    /// Whether a value can have this shape.
    pub(crate) fn is_possible(self) -> bool {
        (1..=16).contains(&self.components) && matches!(self.bits, 1 | 8 | 16 | 32 | 64)
    }
}

/// One to four components of a value, in any order. Unused swizzle entries are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Src {
    pub value: Value,
    pub swizzle: [u8; 4],
    pub components: u8,
}

impl Src {
    /// The first `components` components of `value`, four at most.
    pub fn new(value: Value, components: u8) -> Src {
        let components = components.min(4);
        let swizzle = [0, 1, 2, 3].map(|channel| if channel < components { channel } else { 0 });
        Src { value, swizzle, components }
    }

    /// The components `channels` of `value`, of which there are one to four.
    pub(crate) fn swizzled(value: Value, channels: &[u8]) -> Src {
        let swizzle = std::array::from_fn(|index| channels.get(index).copied().unwrap_or(0));
        Src { value, swizzle, components: channels.len() as u8 }
    }

    /// One component of `value`, which may lie beyond the fourth.
    pub fn component_of(value: Value, component: u8) -> Src {
        Src { value, swizzle: [component, 0, 0, 0], components: 1 }
    }

    /// The components of the value that this source reads.
    pub fn channels(&self) -> &[u8] {
        &self.swizzle[..usize::from(self.components)]
    }

    /// This source's `index`th component.
    pub fn channel(self, index: u8) -> Src {
        Src::component_of(self.value, self.swizzle[usize::from(index)])
    }

    /// Each component as a source of its own.
    pub fn scalars(self) -> impl Iterator<Item = Src> {
        (0..self.components).map(move |index| self.channel(index))
    }

    /// The components that a write mask picks, each with its position in this source.
    pub(crate) fn masked_scalars(self, mask: u8) -> impl Iterator<Item = (u8, Src)> {
        (0..).zip(self.scalars()).filter(move |(position, _)| mask >> position & 1 != 0)
    }

    /// Swizzles this source further.
    pub fn select(self, indices: &[u8]) -> Src {
        let mut swizzle = [0; 4];
        for (channel, &index) in swizzle.iter_mut().zip(indices) {
            *channel = self.swizzle[usize::from(index)];
        }
        Src { value: self.value, swizzle, components: indices.len() as u8 }
    }

    /// The first `components` components of this source.
    pub fn first(self, components: u8) -> Src {
        self.select(&[0, 1, 2, 3][..usize::from(components)])
    }

    /// This source's first component, `components` times.
    pub fn splat(self, components: u8) -> Src {
        self.select(&[0; 4][..usize::from(components)])
    }
}

/// One step of a path into a variable. A deref's value is only ever used as a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deref {
    Var(VarId),
    /// An array element, matrix column or vector component. Sources: parent, 32-bit index.
    Array,
    /// A struct field. Source: parent.
    Struct(u32),
    /// The memory at an address, described by a variable of mode `Global`. Source: 64-bit address.
    Cast(VarId),
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Each component's bits, zero-extended; `true` is 1.
    Const([u64; 4]),
    Undef,
    /// Has no sources: its `If` or `Loop` lists it, and the exits that lead there carry its values.
    Phi,
    Alu(AluOp),
    Intrinsic(Intrinsic, Indices),
    Tex(Tex),
    Deref(Deref),
    /// Sources are the arguments. There is no result: it comes back through a pointer parameter.
    Call(FunctionId),
}

impl Op {
    pub fn name(&self) -> &'static str {
        match self {
            Op::Const(_) => "load_const",
            Op::Undef => "undefined",
            Op::Phi => "phi",
            Op::Alu(op) => op.name(),
            Op::Intrinsic(intrinsic, _) => intrinsic.name(),
            Op::Tex(tex) => tex.op.into(),
            Op::Deref(_) => "deref",
            Op::Call(_) => "call",
        }
    }
}

/// Marks a 16-bit scalar that was one of two neighbouring components of a vector operation. It is
/// only a hint, from `lower_alu_to_scalar` to `opt_vectorize`, which may join the two again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Twin {
    /// Both have the same number, and few others do.
    pub pair: u8,
    pub is_second: bool,
}

pub type Srcs = SmallVec<[Src; 3]>;

bitflags::bitflags! {
    /// The special values that an instruction must get right, even if it may round differently.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Preserve: u8 {
        const SIGNED_ZERO = 1;
        const INF_NAN = 1 << 1;
    }
}

#[derive(Clone, Debug)]
pub struct Instr {
    pub op: Op,
    pub srcs: Srcs,
    pub shape: Shape,
    pub id: InstrId,
    /// `precise`: no optimisation may change the result.
    pub exact: bool,
    pub preserve: Preserve,
    /// The value may differ between the active lanes of a wave. Set by divergence analysis.
    pub divergent: bool,
    pub twin: Option<Twin>,
}

impl Instr {
    pub(crate) fn new(op: Op, srcs: &[Src], shape: Shape, id: InstrId) -> Instr {
        let srcs = Srcs::from_slice(srcs);
        Instr {
            op,
            srcs,
            shape,
            id,
            exact: false,
            preserve: Preserve::empty(),
            divergent: false,
            twin: None,
        }
    }

    /// Whether the instruction is this intrinsic.
    pub fn is(&self, intrinsic: Intrinsic) -> bool {
        matches!(self.op, Op::Intrinsic(own, _) if own == intrinsic)
    }

    pub fn alu(&self) -> Option<AluOp> {
        if let Op::Alu(op) = self.op { Some(op) } else { None }
    }

    pub fn intrinsic(&self) -> Option<(Intrinsic, &Indices)> {
        if let Op::Intrinsic(intrinsic, indices) = &self.op {
            Some((*intrinsic, indices))
        } else {
            None
        }
    }

    /// Whether the instruction may go when nothing uses its result.
    pub fn can_eliminate(&self) -> bool {
        match &self.op {
            Op::Intrinsic(intrinsic, indices) => {
                intrinsic.has(IntrinsicFlags::CAN_ELIMINATE)
                    && !indices.access.contains(Access::VOLATILE)
            }
            Op::Call(_) => false,
            _ => true,
        }
    }

    /// Whether the result depends on the sources alone, so that equal instructions give equal
    /// results.
    pub fn can_reorder(&self) -> bool {
        match &self.op {
            Op::Intrinsic(intrinsic, indices) => {
                self.can_eliminate()
                    && (intrinsic.has(IntrinsicFlags::CAN_REORDER)
                        || indices.access.contains(Access::CAN_REORDER))
            }
            Op::Call(_) | Op::Phi => false,
            _ => true,
        }
    }

    /// Whether the instruction reads the other pixels of its quad.
    pub fn needs_quad(&self) -> bool {
        match &self.op {
            Op::Intrinsic(intrinsic, _) => intrinsic.has(IntrinsicFlags::QUAD),
            Op::Tex(tex) => tex.takes_derivatives(),
            _ => false,
        }
    }
}
