//! What a declaration says about a variable or a member, besides its type and its storage.

use rspirv::spirv::Scope;

use crate::inline_spirv::InlineDecoration;
use crate::layout::Layout;

/// How a fragment shader's input is computed from the values at the vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Smooth,
    Flat,
    NoPerspective,
    /// Not interpolated: the shader reads the value at each of the three vertices.
    PerVertex,
    /// AMD's older form of that: the input is no array, and a function picks the vertex.
    Explicit,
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
    pub struct Memory: u16 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        const READONLY = 1 << 3;
        const WRITEONLY = 1 << 4;
        // Only Vulkan's memory model has the rest. There, `COHERENT` is for the queue family.
        const DEVICE_COHERENT = 1 << 5;
        const QUEUE_FAMILY_COHERENT = 1 << 6;
        const WORKGROUP_COHERENT = 1 << 7;
        const SUBGROUP_COHERENT = 1 << 8;
        /// Barriers order its accesses, though those make nothing available or visible.
        const NON_PRIVATE = 1 << 9;
    }
}

impl Memory {
    /// The invocations that must see its writes, if any must. What is volatile is coherent too.
    pub(crate) fn scope(self) -> Option<Scope> {
        let of_queue_family = Memory::QUEUE_FAMILY_COHERENT | Memory::COHERENT | Memory::VOLATILE;
        let widest_first = [
            (Memory::DEVICE_COHERENT, Scope::Device),
            (of_queue_family, Scope::QueueFamily),
            (Memory::WORKGROUP_COHERENT, Scope::Workgroup),
            (Memory::SUBGROUP_COHERENT, Scope::Subgroup),
        ];
        widest_first.into_iter().find(|&(flags, _)| self.intersects(flags)).map(|(_, scope)| scope)
    }

    pub(crate) fn is_coherent(self) -> bool {
        self.scope().is_some()
    }

    /// Whether it has a qualifier that GLSL's own memory model lacks.
    pub fn needs_memory_model(self) -> bool {
        self.intersects(
            Memory::DEVICE_COHERENT
                | Memory::QUEUE_FAMILY_COHERENT
                | Memory::WORKGROUP_COHERENT
                | Memory::SUBGROUP_COHERENT
                | Memory::NON_PRIVATE,
        )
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
    pub decorations: Vec<InlineDecoration>,
}

impl Qualifiers {
    pub fn is_per_primitive(&self) -> bool {
        self.auxiliary == Some(Auxiliary::PerPrimitive)
    }

    pub fn is_patch(&self) -> bool {
        self.auxiliary == Some(Auxiliary::Patch)
    }
}
