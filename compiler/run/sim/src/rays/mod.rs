//! What rays are traced against: a [`World`] of shapes, and the acceleration structure that a driver
//! would build of it. [`core_pipeline::bvh`] has that structure's layout.
//!
//! | File | Job |
//! |---|---|
//! | `build` | Writes the leaves, and joins the trees |
//! | `tree` | Groups leaves into nested boxes |
//! | `node_test` | Tests a ray against one node, as the chip does |

mod build;
mod node_test;
mod tree;

pub use node_test::{RAY_WORDS, RayResults};

pub type Point = [f32; 3];

#[derive(Clone, Debug, Default)]
pub struct World {
    /// Each becomes a bottom tree, which any number of instances may share.
    pub models: Vec<Vec<Geometry>>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
pub struct Geometry {
    pub primitives: Primitives,
    /// A ray may take a hit without asking the shader.
    pub is_opaque: bool,
}

/// One with a coordinate that is not finite keeps its index, but no ray hits it.
#[derive(Clone, Debug)]
pub enum Primitives {
    Triangles(Vec<[Point; 3]>),
    /// The least and the greatest corner of the box around each procedural shape.
    Boxes(Vec<[Point; 2]>),
}

/// A model, placed in the world.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: usize,
    /// By rows. The last column is the translation.
    pub object_to_world: [[f32; 4]; 3],
    /// A ray sees the instance only if its cull mask has one of these bits.
    pub mask: u8,
    /// Of these two, 24 bits count.
    pub custom_index: u32,
    pub table_offset: u32,
    /// Whether everything in it is opaque. `None` leaves that to each geometry.
    pub forced_opacity: Option<bool>,
    pub flips_facing: bool,
    pub never_culls_faces: bool,
}

impl Instance {
    /// The model as it is, for every ray to see.
    pub fn of(model: usize) -> Instance {
        Instance {
            model,
            object_to_world: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
            mask: u8::MAX,
            custom_index: 0,
            table_offset: 0,
            forced_opacity: None,
            flips_facing: false,
            never_culls_faces: false,
        }
    }
}
