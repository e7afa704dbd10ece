//! Wavefront's OBJ. Its materials are left out.

use run_data::MeshVertex;

use super::{Mesh, check_counts};
use crate::{Result, text, unreadable};

pub fn read(name: &str, bytes: &[u8]) -> Result<Mesh> {
    let no_materials = |_: &std::path::Path| Ok(Default::default());
    let (models, _) =
        tobj::load_obj_buf(&mut text(bytes).as_bytes(), &tobj::GPU_LOAD_OPTIONS, no_materials)
            .map_err(|why| unreadable(name, why))?;
    let mut mesh = Mesh::default();
    for tobj::Model { mesh: part, .. } in models {
        let first = mesh.vertices.len();
        let (positions, _) = part.positions.as_chunks();
        let (triangles, _) = part.indices.as_chunks::<3>();
        check_counts(name, first + positions.len(), mesh.triangles.len() + triangles.len())?;
        let count = positions.len();
        for (index, &position) in positions.iter().enumerate() {
            let [red, green, blue] =
                attribute(&part.vertex_color, index, count).unwrap_or([1.0; 3]);
            mesh.vertices.push(MeshVertex {
                position,
                normal: attribute(&part.normals, index, count).unwrap_or_default(),
                uv: attribute(&part.texcoords, index, count).unwrap_or_default(),
                tangent: [0.0; 4],
                color: [red, green, blue, 1.0],
            });
        }
        mesh.triangles.extend(triangles.iter().map(|it| it.map(|index| first as u32 + index)));
    }
    Ok(mesh)
}

/// That of one of `count` vertices. If only some have it, there is no telling whose is which.
fn attribute<const N: usize>(values: &[f32], index: usize, count: usize) -> Option<[f32; N]> {
    let (values, _) = values.as_chunks();
    (values.len() == count).then(|| values[index])
}
