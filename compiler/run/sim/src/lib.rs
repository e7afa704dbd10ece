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

mod access;
mod assembly;
mod budget;
mod capture;
pub mod contents;
mod context;
mod dispatch;
mod engine;
pub mod float;
mod format;
mod fragment;
mod framebuffer;
mod geometry;
pub mod gl;
pub mod mask;
pub mod matrix;
mod meshlets;
mod meter;
mod plane;
mod raster;
pub mod rays;
mod reflection;
mod resources;
mod sampler;
pub mod scene;
mod sharing;
pub mod simd;
mod table;
mod tessellator;
mod texture;
pub mod tolerance;
mod wave_sampler;

pub use access::{Access, AccessKind, Space, TEXEL_BYTES};
pub use budget::{Budget, Work};
pub use capture::{CaptureState, CapturedValue};
pub use context::{Context, Tally, WriterSearch, objection};
pub use dispatch::{Dispatch, Workgroups, cell, volume};
pub use engine::{Engine, FragmentTraits, Program};
pub use format::{Format, Numeric, Texel};
pub use fragment::{
    Barycentrics, FragmentBatch, MAX_COLOR_TARGETS, Placement, Primitive, Quad, QuadOutput,
    WindowOrigin,
};
pub use framebuffer::{Attachment, Framebuffer};
pub use geometry::{Draw, Geometry, OutputPrimitive, Param, Shape, Vertex};
pub use meshlets::Launched;
pub use meter::{Meter, MeteredProgram, Place, Prices};
pub use plane::{Comparison, Plane};
pub use raster::{Drawn, Selection};
pub use reflection::element_name;
pub use resources::{Descriptor, Resources};
pub use run_data::{Storage, Watch};
pub use sampler::{Lookup, Sampler, cube_axes, cube_direction, cube_face, cube_gradient};
pub use shader_test::{Channel, Compare, Filter, Wrap};
pub use sharing::{Footprint, on_all_cores};
pub use table::FirstRows;
pub use tessellator::{Domain, Spacing, Tessellation, Tessellator};
pub use texture::{Level, Texture};
pub use wave_sampler::{Lookups, channels_of};

/// An error stops the run. It is an [`objection`] where the code is at fault and not the shader.
pub type Result<T> = std::result::Result<T, core_source::Diagnostic>;
