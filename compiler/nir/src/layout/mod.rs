//! Gives every resource its place, and works out what the pipeline's state leaves open.
//!
//! A Vulkan shader names the set and binding of each resource, and the offset of each member.
//! OpenGL leaves all that to the driver, and matches resources between stages by name. This pass
//! makes an OpenGL shader look like a Vulkan one, so that later passes know only one model. For
//! both it then describes the result, as a `Pipeline`, to whoever binds and fills the resources.
//!
//! ```example assign_layout
//! decl_var uniform vec4 tint
//! decl_var uniform float scale
//! =>
//! decl_var ubo vec4 tint (binding=0, uniform_location=0)
//! decl_var ubo float scale (binding=0, offset=16, uniform_location=1)  // in the same buffer
//! ```

mod data_type;
mod feedback;
mod members;
mod opengl;
mod packing;
pub mod passthrough;
mod payload;
mod reflect;
mod shared_bindings;
mod state;

use core_pipeline::{Api, Pipeline, Stage};
use core_session::{Session, pass};
use core_source::Diagnostic;
pub use opengl::CLIP_PLANES;
pub use packing::{Packing, descriptor_arrays, shared_layout, size_of, widest_scalar};
pub use state::{check_interface_sizes, infer_state};

use crate::pass::PipelinePass;
use crate::{BindingRef, Shader};

pub static PASS: PipelinePass = PipelinePass {
    info: pass!(
        "assign_layout",
        "Gives every uniform, buffer, sampler and compatibility built-in its place, in \
         agreement across the stages."
    ),
    run: |shaders, pipeline, session| run(shaders, pipeline, session),
};

fn run(
    shaders: &mut [Shader],
    pipeline: &mut Pipeline,
    session: &mut Session,
) -> Result<(), Diagnostic> {
    session.begin(&PASS.info);
    state::complete_modes(shaders);
    for shader in shaders.iter_mut() {
        state::note_distance_arrays(shader);
        payload::lay_out(shader)?;
        pipeline.draws_meshlets |= shader.stage() == Stage::Mesh;
    }
    let is_opengl = has_opengl_resources(shaders, pipeline.api);
    let mut gl_bindings = Vec::new();
    if is_opengl {
        gl_bindings = opengl::map_resources(shaders, pipeline.state.clip_planes)?;
    }

    let moved = shared_bindings::separate(shaders);
    pipeline.layout = reflect::reflect(shaders, &gl_bindings)?;
    for binding in &mut pipeline.layout.bindings {
        let place = BindingRef { desc_set: binding.set, binding: binding.binding };
        binding.declared = moved.get(&place).copied().unwrap_or(binding.declared);
    }
    if let Some(last) = last_before_raster(shaders) {
        pipeline.feedback = feedback::lay_out(&mut shaders[last])?;
    }
    let has_changed = is_opengl || !moved.is_empty() || !pipeline.feedback.captures.is_empty();
    (pipeline.attributes, pipeline.vertex_stride) = state::attributes(shaders);
    pipeline.color_targets = state::color_targets(shaders);

    let Some((last, earlier)) = shaders.split_last_mut() else { return Ok(()) };
    for shader in earlier {
        session.finish_partly(&PASS.info, shader, has_changed)?;
    }
    session.finish(&PASS.info, last, has_changed)
}

/// SPIR-V and NIR text can have OpenGL's kinds of resources too, whatever the API.
fn has_opengl_resources(shaders: &[Shader], api: Api) -> bool {
    let mut variables = shaders.iter().flat_map(|shader| shader.variables.values());
    api == Api::OpenGl || variables.any(opengl::needs_mapping)
}

/// The position, among stages in pipeline order, of the one whose outputs the rasteriser gets.
pub fn last_before_raster(shaders: &[Shader]) -> Option<usize> {
    let last = shaders.iter().rposition(|shader| shader.stage() < Stage::Fragment)?;
    (!matches!(shaders[last].stage(), Stage::TessControl | Stage::Task)).then_some(last)
}
