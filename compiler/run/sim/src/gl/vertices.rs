//! Fills the vertex buffer from a rectangle or from `[vertex data]`.

use std::collections::BTreeMap;

use core_pipeline::{Attribute, Pipeline, ScalarKind};
use core_source::Diagnostic;
use shader_test::{Column, Value, VertexData};

use crate::{Result, Texel};

const MAX_VERTEX_BYTES: u64 = 64 << 20;

const POSITION_NAMES: [&str; 2] = ["piglit_vertex", "gl_Vertex"];
const TEXCOORD_NAMES: [&str; 2] = ["piglit_texcoord", "gl_MultiTexCoord0"];

/// Where a draw's attributes come from. Those that it does not give have their current value.
pub enum Arrays<'a> {
    /// Each has x, y, width and height.
    Rect {
        position: [f32; 4],
        texcoords: Option<[f32; 4]>,
    },
    Data(Option<&'a VertexData>),
}

/// In the order of a triangle strip.
fn corners([x, y, width, height]: [f32; 4]) -> Vec<Texel> {
    let corner = |[x, y]: [f32; 2]| [x, y, 0.0, 1.0].map(f32::to_bits);
    [[x, y], [x + width, y], [x, y + height], [x + width, y + height]].map(corner).to_vec()
}

/// The column for the `nth` location of the attribute `name`. An array or a matrix has several.
fn column<'a>(data: &'a VertexData, name: &str, nth: u32) -> Option<&'a Column> {
    let mut named = data.columns.iter().filter(|column| column.name == name);
    let width = u64::from(named.clone().map(|column| column.matrix_column).max()?) + 1;
    named.find(|column| {
        u64::from(column.element) * width + u64::from(column.matrix_column) == u64::from(nth)
    })
}

impl Arrays<'_> {
    /// The value at each vertex of `attributes[index]`, which is the `nth` location of its name.
    fn values(&self, attributes: &[Attribute], index: usize, nth: u32) -> Option<Vec<Texel>> {
        let name = attributes[index].name.as_str();
        match *self {
            Self::Data(data) => column(data?, name, nth).map(|column| column.values.clone()),
            Self::Rect { texcoords, .. } if TEXCOORD_NAMES.contains(&name) => {
                texcoords.map(corners)
            }
            Self::Rect { position, .. } => {
                // Positions go to generic attribute 0, which is whichever comes first if no name
                // claims it.
                let is_position = |name: &str| POSITION_NAMES.contains(&name);
                let is_claimed = attributes.iter().any(|it| is_position(&it.name));
                let first_generic = attributes.iter().position(|it| !it.name.starts_with("gl_"));
                let gets_positions =
                    is_position(name) || (!is_claimed && first_generic == Some(index));
                gets_positions.then(|| corners(position))
            }
        }
    }
}

/// What a command has set, over OpenGL's initial value.
fn current_value(attribute: &Attribute, nth: u32, current: &BTreeMap<String, Value>) -> Texel {
    let mut texel = match attribute.name.as_str() {
        "gl_Color" => [1f32.to_bits(); 4],
        "gl_Normal" => [0.0, 0.0, 1.0, 1.0].map(f32::to_bits),
        _ => [0, 0, 0, if attribute.kind == ScalarKind::Float { 1f32.to_bits() } else { 1 }],
    };
    let Some(value) = current.get(&attribute.name) else { return texel };
    let dwords = value.scalar.bytes() / 4;
    let columns = value.bits.chunks(value.rows as usize);
    let mut locations = columns.flat_map(|column| column.chunks(4 / dwords));
    if let Some(scalars) = locations.nth(nth as usize) {
        let split = |&bits: &u64| [bits as u32, (bits >> 32) as u32].into_iter().take(dwords);
        for (component, dword) in texel.iter_mut().zip(scalars.iter().flat_map(split)) {
            *component = dword;
        }
    }
    texel
}

/// A buffer of vertices 0 up to `count`.
pub fn pack(
    pipeline: &Pipeline,
    arrays: &Arrays,
    current: &BTreeMap<String, Value>,
    count: u32,
) -> Result<Vec<u8>> {
    if let Arrays::Data(Some(data)) = arrays
        && count > data.vertex_count
    {
        return Err(Diagnostic::error(format!(
            "the draw needs {count} vertices, and there are {}",
            data.vertex_count
        )));
    }
    if u64::from(count) * u64::from(pipeline.vertex_stride) > MAX_VERTEX_BYTES {
        return Err(Diagnostic::error(format!(
            "a draw's vertices may take at most {MAX_VERTEX_BYTES} bytes"
        )));
    }
    let attributes = &pipeline.attributes;
    let mut sources = Vec::new();
    for (index, attribute) in attributes.iter().enumerate() {
        let nth = attributes[..index].iter().filter(|it| it.name == attribute.name).count() as u32;
        let array = arrays.values(attributes, index, nth);
        sources.push(array.unwrap_or_else(|| vec![current_value(attribute, nth, current)]));
    }
    // A current value is an array of one, which every vertex wraps round to.
    Ok(crate::resources::pack_vertices(pipeline, count, |index, vertex| {
        sources[index][vertex as usize % sources[index].len()]
    }))
}
