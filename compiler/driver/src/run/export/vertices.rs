//! A test's vertices and its draw.

use core_pipeline::{Attribute, Pipeline, ScalarKind, Slot};
use shader_test::Mode;

use super::inputs::type_name;
use crate::build::Lowered;

/// piglit refuses data for an attribute that the driver has dropped.
fn active_attributes(Lowered { shaders, pipeline }: &Lowered) -> Vec<Attribute> {
    let mut read = Vec::new();
    shaders[0].main().for_each_instr(|_, instr| {
        read.extend(instr.intrinsic().and_then(|(_, indices)| indices.slot))
    });
    let is_read = |attribute: &Attribute| read.contains(&Slot::Attribute(attribute.location));
    let is_active = |it: &&Attribute| {
        pipeline.attributes.iter().any(|other| other.name == it.name && is_read(other))
    };
    pipeline.attributes.iter().filter(is_active).cloned().collect()
}

/// The `[vertex data]` section, if one is needed, and the commands that draw a square.
pub fn draw(lowered: &Lowered) -> (String, String) {
    let pipeline = &Pipeline { attributes: active_attributes(lowered), ..lowered.pipeline.clone() };
    let (mode, vertices) = sim::scene::square(pipeline);
    let is_supplied = |attribute: &Attribute| {
        attribute.name.starts_with("gl_") || attribute.name == "piglit_vertex"
    };
    let clear = "clear color 0.0 0.0 0.0 0.0\nclear";
    let attributes = &pipeline.attributes;
    if attributes.iter().any(is_supplied) && matches!(mode, Mode::Triangles | Mode::Patches) {
        let patch = if mode == Mode::Patches { " patch" } else { "" };
        return (String::new(), format!("{clear}\ndraw rect{patch} -1 -1 2 2"));
    }
    let row = |texels: &Vec<sim::Texel>| {
        let words = attributes.iter().zip(texels).flat_map(|(attribute, texel)| {
            let word = |&bits: &u32| match attribute.kind {
                ScalarKind::Float => format!("{:?}", f32::from_bits(bits)),
                _ => bits.to_string(),
            };
            texel[..attribute.components.into()].iter().map(word)
        });
        words.collect::<Vec<_>>().join(" ") + "\n"
    };
    let columns: Vec<String> =
        (0..attributes.len()).map(|index| column(attributes, index)).collect();
    let data = format!(
        "[vertex data]\n{}\n{}\n",
        columns.join(" "),
        vertices.iter().map(row).collect::<String>()
    );
    let patches = pipeline.state.patch_control_points.filter(|_| mode == Mode::Patches);
    let patches =
        patches.map(|points| format!("patch parameter vertices {points}\n")).unwrap_or_default();
    let action =
        format!("{clear}\n{patches}draw arrays GL_{} 0 {}", <&str>::from(mode), vertices.len());
    (if attributes.is_empty() { String::new() } else { data }, action)
}

/// Several attributes with one name are the columns of a matrix.
fn column(attributes: &[Attribute], index: usize) -> String {
    let Attribute { name, kind, components, .. } = &attributes[index];
    let namesakes =
        |among: &[Attribute]| among.iter().filter(|other| other.name == *name).count() as u8;
    let (columns, scalar) = (namesakes(attributes), type_name(*kind, 1, 1));
    let position =
        if columns > 1 { format!("/{}", namesakes(&attributes[..index])) } else { String::new() };
    format!("{name}/{scalar}/{}{position}", type_name(*kind, columns, *components))
}
