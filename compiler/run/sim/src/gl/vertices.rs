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

/// The column for the `nth` location of the attribute `name`.
fn column<'a>(data: &'a VertexData, name: &str, nth: u32) -> Option<&'a Column> {
    let mut named = data.columns.iter().filter(|column| column.name == name);
    let width = u64::from(named.clone().map(|column| column.matrix_column).max()?) + 1;
    named.find(|column| {
        u64::from(column.element) * width + u64::from(column.matrix_column) == nth.into()
    })
}

impl Arrays<'_> {
    fn values(&self, attributes: &[Attribute], index: usize, nth: u32) -> Option<Vec<Texel>> {
        let name = attributes[index].name.as_str();
        match *self {
            Self::Data(data) => column(data?, name, nth).map(|column| column.values.clone()),
            Self::Rect { texcoords, .. } if TEXCOORD_NAMES.contains(&name) => {
                texcoords.map(corners)
            }
            Self::Rect { position, .. } => {
                // Positions go to generic attribute 0, which is whichever comes first if no name claims it.
                let named = attributes
                    .iter()
                    .position(|attribute| POSITION_NAMES.contains(&attribute.name.as_str()));
                let generic =
                    attributes.iter().position(|attribute| !attribute.name.starts_with("gl_"));
                (POSITION_NAMES.contains(&name) || named.or(generic) == Some(index))
                    .then(|| corners(position))
            }
        }
    }
}

fn current_value(attribute: &Attribute, nth: u32, current: &BTreeMap<String, Value>) -> Texel {
    let mut texel = match attribute.name.as_str() {
        "gl_Color" => [1f32.to_bits(); 4],
        "gl_Normal" => [0.0, 0.0, 1.0, 1.0].map(f32::to_bits),
        _ => [0, 0, 0, if attribute.kind == ScalarKind::Float { 1f32.to_bits() } else { 1 }],
    };
    let column = current
        .get(&attribute.name)
        .and_then(|value| value.bits.chunks(value.rows as usize).nth(nth as usize));
    texel
        .iter_mut()
        .zip(column.unwrap_or_default())
        .for_each(|(component, &bits)| *component = bits as u32);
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
    let sources: Vec<_> = (0..attributes.len())
        .map(|index| {
            let attribute = &attributes[index];
            let nth =
                attributes[..index].iter().filter(|earlier| earlier.name == attribute.name).count()
                    as u32;
            arrays
                .values(attributes, index, nth)
                .unwrap_or_else(|| vec![current_value(attribute, nth, current)])
        })
        .collect();
    Ok(crate::resources::pack_vertices(pipeline, count, |index, vertex| {
        sources[index][vertex as usize % sources[index].len()]
    }))
}
