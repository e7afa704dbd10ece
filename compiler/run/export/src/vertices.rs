//! A test's vertices and its draw.

use compile::Linked;
use core_pipeline::{Attribute, Pipeline, ScalarKind, Slot};
use core_source::Diagnostic;
use itertools::Itertools;
use run_data::Inputs;
use shader_test::Mode;
use sim::{Result, Texel};

use crate::type_names::type_name;

/// A test is text for people to read, and spells every vertex out.
const MAX_VERTICES: usize = 1 << 16;

/// What draws the user's mesh, or else a square over the whole window.
pub struct Vertices {
    /// The `[vertex data]` section, if one is needed.
    pub vertex_data: String,
    pub commands: String,
}

pub fn of(lowered: &Linked, inputs: &Inputs) -> Result<Vertices> {
    let pipeline = Pipeline { attributes: active_attributes(lowered), ..lowered.pipeline.clone() };
    let attributes = &pipeline.attributes;
    if let Some(Attribute { name, .. }) = attributes.iter().find(|it| it.is_wide) {
        let message = format!("the 64-bit attribute `{name}` cannot be exported to a .shader_test");
        return Err(Diagnostic::error(message).with_help(crate::ALTERNATIVES));
    }
    let mesh = sim::scene::mesh_vertices(&pipeline, inputs)?;
    let has_mesh = mesh.is_some();
    let (mode, vertices) = mesh.unwrap_or_else(|| sim::scene::square(&pipeline));
    if vertices.len() > MAX_VERTICES {
        let message = format!("a .shader_test may have at most {MAX_VERTICES} vertices");
        return Err(Diagnostic::error(message).with_help(crate::ALTERNATIVES));
    }
    let mut vertex_data = String::new();
    let mut commands = "clear color 0.0 0.0 0.0 0.0\nclear\n".to_owned();
    if has_mesh {
        commands.insert_str(0, "enable GL_DEPTH_TEST\nclear depth 1.0\n");
    }

    // `draw rect` supplies these attributes itself.
    let is_supplied = |it: &Attribute| it.name.starts_with("gl_") || it.name == "piglit_vertex";
    if has_mesh && attributes.iter().any(|attribute| attribute.name.starts_with("gl_")) {
        let message = "a .shader_test cannot give a mesh to attributes such as `gl_Vertex`";
        return Err(Diagnostic::error(message).with_help(crate::ALTERNATIVES));
    }
    if !has_mesh
        && attributes.iter().any(is_supplied)
        && matches!(mode, Mode::Triangles | Mode::Patches)
    {
        let patch = if mode == Mode::Patches { " patch" } else { "" };
        commands += &format!("draw rect{patch} -1 -1 2 2\n");
        return Ok(Vertices { vertex_data, commands });
    }

    if !attributes.is_empty() {
        let headings = (0..attributes.len()).map(|index| heading(attributes, index)).join(" ");
        let rows: String = vertices.iter().map(|vertex| row(attributes, vertex)).collect();
        vertex_data = format!("[vertex data]\n{headings}\n{rows}\n");
    }
    if mode == Mode::Patches
        && let Some(points) = pipeline.state.patch_control_points
    {
        commands += &format!("patch parameter vertices {points}\n");
    }
    commands += &format!("draw arrays GL_{} 0 {}\n", <&str>::from(mode), vertices.len());
    Ok(Vertices { vertex_data, commands })
}

/// piglit refuses data for an attribute that the driver has dropped.
fn active_attributes(Linked { shaders, pipeline }: &Linked) -> Vec<Attribute> {
    let mut used_slots = Vec::new();
    shaders[0].main().for_each_instr(|_, instr| {
        if let Some((_, indices)) = instr.intrinsic()
            && let Some(slot) = indices.slot
        {
            used_slots.push(slot);
        }
    });
    // The columns of a matrix are attributes with one name, and stay or go together.
    let all = pipeline.attributes.iter();
    let read = all.clone().filter(|it| used_slots.contains(&Slot::Attribute(it.location)));
    let read_names: Vec<_> = read.map(|attribute| &attribute.name).collect();
    all.filter(|attribute| read_names.contains(&&attribute.name)).cloned().collect()
}

/// Such as `position/float/vec2`, or `turn/float/mat2/1` for the second column of a matrix.
fn heading(attributes: &[Attribute], index: usize) -> String {
    let Attribute { name, kind, components, .. } = &attributes[index];
    let namesakes = |among: &[Attribute]| among.iter().filter(|it| it.name == *name).count() as u8;
    let columns = namesakes(attributes);
    let scalar = type_name(*kind, false, 1, 1);
    let mut heading = format!("{name}/{scalar}/{}", type_name(*kind, false, columns, *components));
    if columns > 1 {
        heading += &format!("/{}", namesakes(&attributes[..index]));
    }
    heading
}

/// `vertex` has a value for each attribute.
fn row(attributes: &[Attribute], vertex: &[Texel]) -> String {
    let mut numbers = Vec::new();
    for (attribute, value) in attributes.iter().zip(vertex) {
        for &bits in &value[..attribute.components.into()] {
            numbers.push(match attribute.kind {
                ScalarKind::Float => format!("{:?}", f32::from_bits(bits)),
                _ => bits.to_string(),
            });
        }
    }
    numbers.join(" ") + "\n"
}
