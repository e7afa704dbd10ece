//! What a scene gives a draw, part by part.
//!
//! A real GPU keeps its textures and vertices from frame to frame, and needs only the parts that
//! have changed. Whoever draws on one gets them here, and so draws what a scene draws.

use core_pipeline::{DescriptorKind, Pipeline};
use core_source::Diagnostic;
use formats::mesh::Mesh;
use run_data::Inputs;

use super::buffers::Buffers;
use super::camera::Camera;
use super::{images, mesh, shapes};
use crate::{Draw, Resources, Result};

/// The sizes of a Shadertoy's channels, which its uniforms tell.
pub type ChannelSizes = [[u32; 3]; 4];

pub struct Vertices {
    pub draw: Draw,
    /// Laid out as the pipeline's attributes say.
    pub bytes: Vec<u8>,
    /// Whether a pixel is drawn only if it is no further away than what is there.
    pub tests_depth: bool,
}

pub fn check_size(inputs: &Inputs) -> Result<()> {
    if inputs.size.iter().all(|extent| (1..=Inputs::MAX_SIDE).contains(extent)) {
        return Ok(());
    }
    let message = format!("a picture's sides must be from 1 to {} pixels", Inputs::MAX_SIDE);
    Err(Diagnostic::error(message))
}

/// Textures and samplers. A channel that holds a Shadertoy's buffer is black.
pub fn textures(pipeline: &Pipeline, inputs: &Inputs) -> Result<(Resources, ChannelSizes)> {
    let mut resources = Resources::default();
    let images = images::bind(pipeline, inputs, &[], Vec::new(), &mut resources)?;
    Ok((resources, images.channel_sizes))
}

/// The push constants, and the buffers whose kind is wanted.
pub fn buffers(
    pipeline: &Pipeline,
    inputs: &Inputs,
    channel_sizes: ChannelSizes,
    is_wanted: fn(DescriptorKind) -> bool,
) -> Result<Resources> {
    let mut resources = Resources::default();
    let camera = camera(pipeline, inputs);
    let mut buffers = Buffers::new(inputs, camera.as_ref(), channel_sizes);
    buffers.bind_kinds(pipeline, is_wanted, &mut resources)?;
    Ok(resources)
}

pub fn vertices(pipeline: &Pipeline, inputs: &Inputs) -> Result<Vertices> {
    let mut resources = Resources::default();
    let camera = camera(pipeline, inputs);
    let mesh = given_mesh(pipeline, inputs)?;
    let draw = draw(pipeline, mesh.as_ref().zip(camera.as_ref()), &mut resources);
    Ok(Vertices { draw, bytes: resources.vertex_buffer, tests_depth: camera.is_some() })
}

pub(super) fn camera(pipeline: &Pipeline, inputs: &Inputs) -> Option<Camera> {
    let has_geometry = pipeline.draws_meshlets || !pipeline.attributes.is_empty();
    // A shader that makes its whole picture of rays would otherwise start them inside the mesh.
    let only_traces = pipeline.traces_rays && !has_geometry;
    let orbit = inputs.orbit().or(only_traces.then(run_data::Orbit::default));
    let orbit = orbit.filter(|_| has_geometry || only_traces)?;
    Some(Camera::new(orbit, pipeline, inputs.size))
}

/// `None` if it is to be made up.
pub(super) fn given_mesh(pipeline: &Pipeline, inputs: &Inputs) -> Result<Option<Mesh>> {
    if pipeline.attributes.is_empty() { Ok(None) } else { shapes::mesh(&inputs.mesh) }
}

/// Fills the vertex buffer.
pub(super) fn draw(
    pipeline: &Pipeline,
    given: Option<(&Mesh, &Camera)>,
    resources: &mut Resources,
) -> Draw {
    match given {
        Some((mesh, camera)) => mesh::draw_mesh(mesh, camera, pipeline, resources),
        None => mesh::draw(pipeline, resources),
    }
}
