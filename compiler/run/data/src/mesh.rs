//! What a vertex shader is given to draw, and from where it is seen.

use serde::{Deserialize, Serialize};

use crate::Blob;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeshInput {
    /// A dome or a square, which shows without a camera.
    #[default]
    MadeUp,
    Quad,
    Cube,
    Sphere,
    File(MeshFile),
}

/// The triangles of a glTF or OBJ file, centred on the origin and scaled to a radius of 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshFile {
    /// Without its folders.
    pub name: String,
    /// Each as [`MeshVertex::to_bytes`] gives it.
    pub vertices: Blob,
    /// Three little-endian 32-bit indices for each triangle, counter-clockwise from its front.
    pub indices: Blob,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeshVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// From the bottom left, as in OpenGL.
    pub uv: [f32; 2],
    /// The last component is the sign of the bitangent.
    pub tangent: [f32; 4],
    pub color: [f32; 4],
}

impl MeshVertex {
    pub const BYTES: usize = 64;

    /// Its fields in order, as little-endian floats.
    pub fn to_bytes(&self) -> impl Iterator<Item = u8> {
        let fields = [&self.position[..], &self.normal, &self.uv, &self.tangent, &self.color];
        fields.into_iter().flatten().flat_map(|float| float.to_le_bytes())
    }

    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let (words, _) = bytes.as_chunks();
        let float = |at: usize| f32::from_le_bytes(words[at]);
        Self {
            position: [0, 1, 2].map(float),
            normal: [3, 4, 5].map(float),
            uv: [6, 7].map(float),
            tangent: [8, 9, 10, 11].map(float),
            color: [12, 13, 14, 15].map(float),
        }
    }
}

/// It looks at the origin, with y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Orbit {
    /// In degrees, from the z axis towards the x axis.
    pub yaw: f32,
    /// In degrees above the horizon.
    pub pitch: f32,
    pub distance: f32,
    /// For a shader that has the vector on the left of its matrices, as in `mul(position, world)`.
    pub transposed: bool,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { yaw: 30.0, pitch: 20.0, distance: 3.0, transposed: false }
    }
}
