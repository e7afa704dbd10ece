//! Meshes. All of a file's triangles become one mesh, with whatever attributes it lacks worked out.

mod gltf;
mod obj;

use core_source::Diagnostic;
use glam::{Vec2, Vec3};
use run_data::{Blob, MeshFile, MeshVertex};

use crate::{Result, check_size, extension, file_name, unreadable};

pub const MAX_VERTICES: usize = 1 << 20;
pub const MAX_TRIANGLES: usize = 1 << 21;

/// Gives the bytes of a file that a glTF names, by its path from the glTF's folder.
pub type Neighbours<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// A normal or a tangent of zero is one that has yet to be worked out.
#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<MeshVertex>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn is_mesh(path: &str) -> bool {
    ["gltf", "glb", "obj"].contains(&&*extension(path))
}

pub fn read(path: &str, bytes: &[u8], neighbours: Neighbours) -> Result<MeshFile> {
    let name = file_name(path);
    if !is_mesh(path) {
        let error = Diagnostic::error(format!("{name} is no kind of file for a mesh"));
        return Err(error.with_help("use .gltf, .glb or .obj"));
    }
    check_size(name, bytes.len() as u64)?;
    let mut mesh = match &*extension(path) {
        "obj" => obj::read(name, bytes)?,
        _ => gltf::read(name, bytes, neighbours)?,
    };
    mesh.check(name)?;
    mesh.fit_unit_sphere();
    mesh.complete();
    let vertices = mesh.vertices.iter().flat_map(MeshVertex::to_bytes).collect();
    let indices = mesh.triangles.iter().flatten().flat_map(|it| it.to_le_bytes()).collect();
    Ok(MeshFile {
        name: name.to_owned(),
        vertices: Blob::new(vertices),
        indices: Blob::new(indices),
    })
}

fn check_counts(name: &str, vertices: usize, triangles: usize) -> Result<()> {
    if vertices > MAX_VERTICES || triangles > MAX_TRIANGLES {
        return Err(Diagnostic::error(format!(
            "{name} is over the limit of {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles"
        )));
    }
    Ok(())
}

impl Mesh {
    /// The mesh of a workspace. That may come from anybody's link, so it is checked again.
    pub fn of(file: &MeshFile) -> Result<Self> {
        let (vertices, _) = file.vertices.contents_of(&file.name)?.as_chunks();
        let (indices, _) = file.indices.contents_of(&file.name)?.as_chunks();
        let (triangles, _) = indices.as_chunks::<3>();
        let mesh = Self {
            vertices: vertices.iter().map(MeshVertex::from_bytes).collect(),
            triangles: triangles.iter().map(|corners| corners.map(u32::from_le_bytes)).collect(),
        };
        mesh.check(&file.name)?;
        Ok(mesh)
    }

    fn check(&self, name: &str) -> Result<()> {
        check_counts(name, self.vertices.len(), self.triangles.len())?;
        if self.triangles.is_empty() {
            return Err(Diagnostic::error(format!("{name} has no triangles")));
        }
        if self.triangles.iter().flatten().any(|&index| index as usize >= self.vertices.len()) {
            return Err(unreadable(name, "a triangle names a vertex that it does not have"));
        }
        if !self.vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()) {
            return Err(unreadable(name, "a position is infinite or not a number"));
        }
        Ok(())
    }

    /// Files are in any unit and anywhere, and the camera looks at the origin from nearby.
    fn fit_unit_sphere(&mut self) {
        let positions = || self.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        let lowest = positions().fold(Vec3::INFINITY, Vec3::min);
        let highest = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
        let centre = lowest.midpoint(highest);
        let radius = positions().map(|it| it.distance(centre)).fold(f32::MIN_POSITIVE, f32::max);
        for vertex in &mut self.vertices {
            vertex.position = ((Vec3::from(vertex.position) - centre) / radius).into();
        }
    }

    /// Works out the normals and tangents that are missing, from the triangles around each vertex.
    pub fn complete(&mut self) {
        // For each vertex, the sums of the normals and of the directions in which u and v grow.
        let mut sums = vec![[Vec3::ZERO; 3]; self.vertices.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize]);
            let [ab, ac] = [b, c].map(|it| Vec3::from(it.position) - Vec3::from(a.position));
            let [uv_ab, uv_ac] = [b, c].map(|it| Vec2::from(it.uv) - Vec2::from(a.uv));
            let sign = uv_ab.perp_dot(uv_ac).signum();
            let along_u = (ab * uv_ac.y - ac * uv_ab.y) * sign;
            let along_v = (ac * uv_ab.x - ab * uv_ac.x) * sign;
            for &index in corners {
                let sum = &mut sums[index as usize];
                // The cross product's length weights each triangle by its area.
                *sum = [sum[0] + ab.cross(ac), sum[1] + along_u, sum[2] + along_v];
            }
        }
        for (vertex, [facing, along_u, along_v]) in self.vertices.iter_mut().zip(sums) {
            let normal = Vec3::from(vertex.normal).normalize_or(facing.normalize_or(Vec3::Z));
            vertex.normal = normal.into();
            if vertex.tangent == [0.0; 4] {
                let in_plane = along_u.reject_from_normalized(normal);
                let tangent = in_plane.normalize_or(normal.any_orthonormal_vector());
                vertex.tangent = tangent.extend(normal.cross(tangent).dot(along_v).signum()).into();
            }
        }
    }
}
