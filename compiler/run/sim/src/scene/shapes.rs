//! The meshes that need no file. Each fits a sphere of radius 1.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use formats::mesh::Mesh;
use glam::{Vec2, Vec3};
use run_data::{MeshInput, MeshVertex};

use crate::Result;

/// From pole to pole. There are twice as many around.
const SPHERE_CELLS: u32 = 16;
/// The normal of each face of a cube, and the direction of its v.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

/// `None` if the mesh is to be made up.
pub fn mesh(input: &MeshInput) -> Result<Option<Mesh>> {
    let mut mesh = Mesh::default();
    match input {
        MeshInput::MadeUp => return Ok(None),
        MeshInput::File(file) => return Mesh::of(file).map(Some),
        MeshInput::Quad => {
            let corner = |uv: Vec2| ((2.0 * uv - 1.0).extend(0.0) * FRAC_1_SQRT_2, Vec3::Z);
            add_grid(&mut mesh, [1, 1], corner);
        }
        MeshInput::Cube => {
            for (normal, up) in FACES {
                add_grid(&mut mesh, [1, 1], |uv| {
                    let on_face = 2.0 * uv - 1.0;
                    ((normal + up.cross(normal) * on_face.x + up * on_face.y).normalize(), normal)
                });
            }
        }
        MeshInput::Sphere => add_grid(&mut mesh, [2 * SPHERE_CELLS, SPHERE_CELLS], |uv| {
            let (east, front) = libm::sincosf(TAU * (uv.x - 0.5));
            let (height, radius) = libm::sincosf(PI * (uv.y - 0.5));
            let position = Vec3::new(radius * east, height, radius * front);
            (position, position)
        }),
    }
    mesh.complete();
    Ok(Some(mesh))
}

/// `surface` gives the position and the normal at each texture coordinate.
fn add_grid(mesh: &mut Mesh, [across, up]: [u32; 2], surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first = mesh.vertices.len() as u32;
    let index = |column: u32, row: u32| first + row * (across + 1) + column;
    for row in 0..=up {
        for column in 0..=across {
            let uv = Vec2::new(column as f32 / across as f32, row as f32 / up as f32);
            let (position, normal) = surface(uv);
            mesh.vertices.push(MeshVertex {
                position: position.into(),
                normal: normal.into(),
                uv: uv.into(),
                tangent: [0.0; 4],
                color: (0.6 + 0.4 * normal).extend(1.0).into(),
            });
            if row > 0 && column > 0 {
                let [left, below] = [column - 1, row - 1];
                mesh.triangles.push([index(left, below), index(column, below), index(column, row)]);
                mesh.triangles.push([index(left, below), index(column, row), index(left, row)]);
            }
        }
    }
}
