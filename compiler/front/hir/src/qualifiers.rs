//! What a declaration says about a variable or a member, besides its type and its storage.

use crate::layout::Layout;

/// How a fragment shader's input is computed from the values at the vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Smooth,
    Flat,
    NoPerspective,
    /// Not interpolated: the shader reads the value at each of the three vertices.
    PerVertex,
}

/// Where in the pixel an input is interpolated, or that it belongs to a whole patch or primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Auxiliary {
    Centroid,
    Sample,
    Patch,
    PerPrimitive,
}

/// The least precision that will do. The lowering always gives the full one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Low,
    Medium,
    High,
}

bitflags::bitflags! {
    /// How an image or a buffer may be accessed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Memory: u8 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        const READONLY = 1 << 3;
        const WRITEONLY = 1 << 4;
    }
}

impl Memory {
    /// Whether other invocations must see its writes. What is volatile is coherent too.
    pub(crate) fn is_coherent(self) -> bool {
        self.intersects(Memory::COHERENT | Memory::VOLATILE)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub interpolation: Option<Interpolation>,
    pub auxiliary: Option<Auxiliary>,
    pub precision: Option<Precision>,
    pub memory: Memory,
    /// Every shader that computes it by the same expressions must get the same bits.
    pub invariant: bool,
    /// The arithmetic that feeds it must not be fused or reordered.
    pub precise: bool,
    /// It may differ between the invocations of a subgroup, even where it indexes descriptors.
    pub non_uniform: bool,
    pub layout: Layout,
}

impl Qualifiers {
    pub fn is_per_primitive(&self) -> bool {
        self.auxiliary == Some(Auxiliary::PerPrimitive)
    }

    pub fn is_patch(&self) -> bool {
        self.auxiliary == Some(Auxiliary::Patch)
    }
}
