//! What a driver must know to launch a mesh shader on a GCN or RDNA chip, and the layout of the
//! rings that it shares with its task shader.

use serde::{Deserialize, Serialize};

/// The NGG workgroup that makes one meshlet.
///
/// It announces and exports its vertices and primitives as any NGG workgroup does. A primitive's
/// export has a second channel, for its layer, viewport and shading rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MeshShading {
    /// Enough for the shader's invocations, and for one vertex and one primitive each.
    pub threads: u32,
    /// The vertices of each primitive, 1 to 3.
    pub corners: u32,
    pub exports_layer: bool,
    pub exports_viewport: bool,
    /// How much of its entry in the mesh scratch ring it uses.
    pub scratch_bytes: u32,
}

impl MeshShading {
    /// An entry of the draw ring has the grid's x, y and z, and then a byte that says it is ready.
    pub const DRAW_ENTRY_BYTES: u32 = 16;
    pub const READY_BYTE: u32 = 12;
    pub const PAYLOAD_ENTRY_BYTES: u32 = 16 * 1024;
    pub const SCRATCH_ENTRIES: u32 = 2048;
    pub const SCRATCH_ENTRY_BYTES: u32 = 160 * 1024;
    /// Where the viewport's four bits are in the second channel of a primitive.
    pub const VIEWPORT_SHIFT: u32 = 20;
}
