//! The constant operands of intrinsics.

use bitflags::bitflags;
use core_pipeline::Slot;
use core_pipeline::chips::gcn::MatrixProduct;
use strum::{EnumString, IntoStaticStr};

use crate::{Access, AluOp, BaseType, BindingRef, Dim, Interpolation, RayValue};

/// Names the fields of [`Indices`] that an intrinsic uses. The others keep their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    Base,
    Range,
    /// `slot`, `component` and `range`.
    Io,
    WriteMask,
    Type,
    Stream,
    Interpolation,
    /// `desc_set` and `binding`.
    Binding,
    Access,
    /// `align_mul` and `align_offset`.
    Align,
    /// `dim` and `arrayed`.
    Image,
    AtomicOp,
    /// Both scopes, `semantics` and `modes`.
    Barrier,
    Reduction,
    ClusterSize,
    /// `ray_value`, `committed`, and `component` for the column.
    RayValue,
    Matrix,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum AtomicOp {
    #[default]
    Iadd,
    Imin,
    Umin,
    Imax,
    Umax,
    Iand,
    Ior,
    Ixor,
    Xchg,
    Cmpxchg,
    Fadd,
    Fmin,
    Fmax,
}

/// A set of invocations, from the smallest to the largest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, EnumString,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Scope {
    #[default]
    None,
    Invocation,
    Subgroup,
    Workgroup,
    QueueFamily,
    Device,
}

bitflags! {
    /// Which accesses a barrier keeps in place.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Semantics: u8 {
        /// Later accesses stay after it.
        const ACQUIRE = 1;
        /// Earlier accesses stay before it.
        const RELEASE = 1 << 1;
        /// Earlier stores are published to other invocations. Gone after `lower_memory_model`, like
        /// the next.
        const MAKE_AVAILABLE = 1 << 2;
        /// Later loads see what other invocations have published.
        const MAKE_VISIBLE = 1 << 3;
    }

    /// The kinds of memory that a barrier orders.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MemoryModes: u8 {
        const SSBO = 1;
        const SHARED = 1 << 1;
        const GLOBAL = 1 << 2;
        const IMAGE = 1 << 3;
        const SHADER_OUT = 1 << 4;
        const TASK_PAYLOAD = 1 << 5;
    }
}

impl Semantics {
    pub const ACQUIRE_RELEASE: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Indices {
    /// Bytes added to the offset source.
    pub base: u32,
    /// How far the offset source may reach: bytes from `base`, or slots from `slot`.
    pub range: u32,
    pub desc_set: u32,
    pub binding: u32,
    /// The whole address, `base` included, is `align_offset` more than a multiple of this power of
    /// two.
    pub align_mul: u32,
    pub align_offset: u32,
    pub slot: Option<Slot>,
    /// The slot's component that the value's first one stands for.
    pub component: u8,
    /// A bit for each component of the value that is written.
    pub write_mask: u8,
    pub stream: u8,
    /// What the bits of an input, output or texel mean.
    pub ty: BaseType,
    pub interpolation: Interpolation,
    pub access: Access,
    pub dim: Dim,
    pub arrayed: bool,
    pub atomic_op: AtomicOp,
    pub execution_scope: Scope,
    pub memory_scope: Scope,
    pub semantics: Semantics,
    pub modes: MemoryModes,
    pub reduction: Option<AluOp>,
    pub cluster_size: u8,
    pub ray_value: RayValue,
    /// The committed hit of a ray query is meant, and not its candidate.
    pub committed: bool,
    pub matrix: MatrixProduct,
}

/// The size of a `vec4`. Buffers and arrays in memory start on a multiple of it, and no alignment
/// beyond it is tracked.
pub(crate) const VEC4_BYTES: u32 = 16;

impl Indices {
    /// The `align_mul` of an address that moves in steps of `stride` bytes.
    pub(crate) fn align_mul_of_stride(stride: u32) -> u32 {
        1 << (stride | VEC4_BYTES).trailing_zeros()
    }

    /// Whether an access of so many bytes is known not to cross a 16-byte boundary.
    pub(crate) fn is_within_vec4(&self, bytes: u32) -> bool {
        self.align_offset % VEC4_BYTES + bytes <= self.align_mul.min(VEC4_BYTES)
    }

    pub fn binding_ref(&self) -> BindingRef {
        BindingRef { desc_set: self.desc_set, binding: self.binding }
    }

    /// The largest power of two that is known to divide the address.
    pub fn alignment(&self) -> u32 {
        if self.align_offset == 0 {
            self.align_mul
        } else {
            1 << self.align_offset.trailing_zeros()
        }
    }

    /// The indices of the same access, `bytes` further on.
    pub fn advanced_by(self, bytes: u32) -> Indices {
        Indices {
            base: self.base.wrapping_add(bytes),
            range: self.range.saturating_sub(bytes),
            align_offset: self.align_offset.wrapping_add(bytes) % self.align_mul.max(1),
            ..self
        }
    }
}
