//! How an acceleration structure lies in memory, which its builder, the shader that walks it and
//! the chip's ray test must agree on.
//!
//! It is a bounding volume hierarchy (BVH) of two levels. The leaves of the *top* tree are
//! instances, and each of those places a *bottom* tree in the world. The leaves of a bottom tree
//! are triangles, or boxes around shapes that the shader tests for itself.
//!
//! ```text
//! header | parents | root, nodes ... | ... | parents | root, nodes ...
//!          a bottom tree                     the top tree
//! ```
//!
//! The chip fixes the layout of boxes and triangles. The rest is the driver's choice, and is RADV's.

/// The header's first dword is the distance from its start to the top tree's root.
pub const HEADER_BYTES: u32 = 128;

/// Every node starts on a multiple of this.
pub const NODE_ALIGNMENT: u32 = 64;

/// A node's *id* is its distance from its tree's root, shifted right by this. Its *pointer* is its
/// address, shifted likewise. Alignment leaves the low bits of both free for its kind.
pub const POINTER_SHIFT: u32 = 3;
pub const KIND_MASK: u32 = 7;

/// The bits of an address that the chip looks at.
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;

/// The id of every tree's root, which is a box node even if there is only one leaf.
pub const ROOT: u32 = boxes::KIND;
pub const NO_NODE: u32 = u32::MAX;

/// Before each root is a table of dwords that runs backwards. Entry `n` is the id of the parent of
/// the node that starts `n` times [`NODE_ALIGNMENT`] after the root.
pub const PARENT_BYTES: u32 = 4;

/// An inner node: the ids of its children, and a box around each.
pub mod boxes {
    pub const KIND: u32 = 5;
    pub const BYTES: u32 = 128;
    pub const CHILDREN: usize = 4;
    /// Each box is its least x, y and z, and then its greatest. That of a missing child is NaN.
    pub const BOUNDS: u32 = 16;
    pub const BOUNDS_STRIDE: u32 = 24;
    /// Comparing and swapping these pairs, in this order, sorts four things.
    pub const SORTING_NETWORK: [[usize; 2]; 5] = [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]];
}

/// A leaf that starts with its three vertices.
pub mod triangle {
    pub const KIND: u32 = 0;
    pub const BYTES: u32 = 64;
    pub const VERTEX_STRIDE: u32 = 12;
    /// Its primitive's index, and then its [`geometry`](super::geometry) word.
    pub const IDENTITY: u32 = 48;
}

/// A leaf that is nothing but the box in its parent.
pub mod procedural {
    pub const KIND: u32 = 7;
    pub const BYTES: u32 = 64;
    /// As in a triangle.
    pub const IDENTITY: u32 = 0;
}

/// The indices that share a dword with flags or a mask have this many bits.
pub const INDEX_BITS: u32 = 24;
pub const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;

/// The flag above a geometry's index.
pub mod geometry {
    pub const OPAQUE: u32 = 1 << 31;
}

/// A leaf of the top tree. Its first four dwords are the pointer to its bottom tree, without a
/// kind; its custom index, below its visibility mask; and its offset in the shader binding table,
/// below its flags.
pub mod instance {
    pub const KIND: u32 = 6;
    pub const BYTES: u32 = 128;
    pub const CUSTOM_INDEX: u32 = 8;
    /// Three rows of four floats, like the next but one.
    pub const WORLD_TO_OBJECT: u32 = 16;
    pub const ID: u32 = 64;
    pub const OBJECT_TO_WORLD: u32 = 80;

    /// The same bit as a geometry's own flag, so that one `or` applies it.
    pub const FORCE_OPAQUE: u32 = super::geometry::OPAQUE;
    /// It is clear if the instance makes everything in it non-opaque.
    pub const MAY_BE_OPAQUE: u32 = 1 << 30;
    pub const NEVER_CULL_FACES: u32 = 1 << 29;
    pub const FLIP_FACING: u32 = 1 << 28;
}
