//! Makes a pipeline of separate stages: gives every resource its place and infers the missing state.

mod opengl;
mod packing;
mod passthrough;
mod reflect;
mod state;

use core_pipeline::{Api, Pipeline, Stage};
use core_session::{PassInfo, Session, pass};
use core_source::Diagnostic;
pub(crate) use packing::{Packing, descriptor_arrays, size_of};
pub(crate) use passthrough::INFO as PASSTHROUGH_TCS;

use crate::pass::apply_together;
use crate::{Mode, ScalarType, Shader, Type, Variable, lower, pipeline};

pub(crate) static ASSIGN_LAYOUT: PassInfo = pass!(
    "assign_layout",
    "Gives every uniform, buffer, sampler and compatibility built-in its place, in agreement across the stages."
);

/// The loose uniform that holds OpenGL's clip planes.
pub const CLIP_PLANES: &str = "gl_ClipPlane";

/// Sorts the stages, inlines their functions, adds a control shader if one is missing, and describes the pipeline.
///
/// Afterwards every buffer variable has a set, a binding, a byte offset and an explicit layout.
pub fn assign_layout(
    shaders: &mut Vec<Shader>,
    api: Api,
    session: &mut Session,
) -> Result<Pipeline, Diagnostic> {
    shaders.sort_by_key(Shader::stage);
    for shader in shaders.iter_mut() {
        state::check_interface_sizes(shader)?;
        pipeline::run_unlinked(&[&lower::inline_functions::PASS], shader, session)?;
    }
    let needs_mapping = shaders
        .iter()
        .any(|shader| shader.variables.iter().any(|(_, var)| opengl::needs_mapping(var)));
    let (state, is_opengl) =
        (state::infer(shaders, &session.options.state), api == Api::OpenGl || needs_mapping);
    if let [vertex, evaluation, ..] = &shaders[..]
        && (vertex.stage(), evaluation.stage()) == (Stage::Vertex, Stage::TessEval)
    {
        session.begin(&PASSTHROUGH_TCS);
        let control = passthrough::control_shader(
            evaluation,
            state.patch_control_points.unwrap_or(1),
            is_opengl,
        );
        session.finish_partly(&PASSTHROUGH_TCS, &control, true)?;
        shaders.insert(1, control);
    }
    let mut pipeline = Pipeline { api, state, ..Pipeline::default() };
    session.begin(&ASSIGN_LAYOUT);
    state::complete_modes(shaders);
    shaders.iter_mut().for_each(state::note_distance_arrays);
    let gl_bindings =
        if is_opengl { map_opengl(shaders, pipeline.state.clip_planes)? } else { Vec::new() };
    pipeline.layout = reflect::reflect(shaders, &gl_bindings)?;
    (pipeline.attributes, pipeline.vertex_stride) = state::attributes(shaders);
    pipeline.color_targets = state::color_targets(shaders);
    apply_together(&ASSIGN_LAYOUT, shaders, session, |shaders| Ok(vec![is_opengl; shaders.len()]))?;
    Ok(pipeline)
}

fn map_opengl(
    shaders: &mut [Shader],
    clip_planes: u8,
) -> Result<Vec<reflect::GlBinding>, Diagnostic> {
    for shader in shaders.iter_mut() {
        opengl::assign_compatibility_slots(shader);
        opengl::split_opaque_fields(shader)?;
    }
    if let Some(last) = pipeline::rasterizer_feed(shaders).filter(|_| clip_planes != 0) {
        let (variables, ty) = (
            &mut shaders[last].variables,
            Type::array(Type::Vector(ScalarType::FLOAT, 4), 8, None),
        );
        let declared = variables.iter().find(|(_, var)| var.name == CLIP_PLANES).map(|(id, _)| id);
        let planes = declared.unwrap_or_else(|| {
            variables.add(Variable::new(CLIP_PLANES, Mode::Uniform, ty.clone()))
        });
        variables[planes].ty = ty;
    }
    opengl::assign_bindings(shaders)
}
