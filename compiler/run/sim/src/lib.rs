//! The software pipeline that runs shaders: everything around the shader cores.
//!
//! An [`Engine`] (the NIR interpreter or an emulator) runs the programmable stages. This crate
//! gives it resources, samplers and a tessellator, and does the rest of a draw:
//!
//! ```text
//! assembly -> Engine::run_geometry -> raster -> Engine::run_fragments -> framebuffer
//!      Draw                    Geometry   FragmentBatch           QuadOutput
//! ```
//!
//! There are two ways to drive it. [`gl`] runs the commands of a test, and [`scene`] makes up
//! inputs for a pipeline that has none.

mod assembly;
mod budget;
pub mod contents;
mod context;
mod engine;
mod format;
mod fragment;
mod framebuffer;
mod geometry;
pub mod gl;
pub mod mask;
mod plane;
mod raster;
mod reflection;
mod resources;
mod sampler;
pub mod scene;
mod table;
mod tessellator;
mod texture;
pub mod tolerance;

pub use budget::{Budget, Work};
pub use context::{Context, Tally, WriterSearch, objection};
pub use engine::{Engine, FragmentTraits, Program};
pub use format::{Format, Numeric, Texel};
pub use fragment::{
    Barycentrics, FragmentBatch, MAX_COLOR_TARGETS, Placement, Primitive, Quad, QuadOutput,
    WindowOrigin,
};
pub use framebuffer::{Attachment, Framebuffer};
pub use geometry::{Draw, Geometry, OutputPrimitive, Param, Shape, Vertex};
pub use plane::{Comparison, Plane};
pub use raster::Selection;
pub use reflection::element_name;
pub use resources::{Descriptor, Resources};
pub use run_data::Watch;
pub use sampler::{Lookup, Sampler, cube_axes, cube_face, cube_gradient};
pub use shader_test::{Channel, Compare, Filter, Wrap};
pub use table::FirstRows;
pub use tessellator::{Domain, Spacing, Tessellation, Tessellator};
pub use texture::{Level, Texture};

/// An error stops the run. It is an [`objection`] where the code is at fault and not the shader.
pub type Result<T> = std::result::Result<T, core_source::Diagnostic>;
