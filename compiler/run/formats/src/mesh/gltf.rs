//! glTF and GLB: the triangles of the default scene, each where its node puts it.

use glam::{Mat3, Mat4, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};
use gltf::{Accessor, Gltf, Primitive, buffer};
use run_data::MeshVertex;

use super::{MAX_TRIANGLES, Mesh, Neighbours, check_counts};
use crate::{Result, check_size, text, unreadable};

const GLB_MAGIC: &[u8] = b"glTF";
/// The magic, the version and the length.
const GLB_HEADER_BYTES: usize = 12;

pub fn read(name: &str, bytes: &[u8], neighbours: Neighbours) -> Result<Mesh> {
    let file = parse(bytes).map_err(|why| unreadable(name, why))?;
    let mut buffers = Vec::new();
    for buffer in file.buffers() {
        buffers.push(match buffer.source() {
            buffer::Source::Bin => file.blob.clone().unwrap_or_default(),
            buffer::Source::Uri(uri) => load(name, uri, neighbours)?,
        });
        check_size(name, buffers.iter().map(|bytes| bytes.len() as u64).sum())?;
    }

    let mut reader = Reader { name, buffers, mesh: Mesh::default() };
    let Some(scene) = file.default_scene().or_else(|| file.scenes().next()) else {
        for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
            reader.add(&primitive, Mat4::IDENTITY)?;
        }
        return Ok(reader.mesh);
    };
    let mut is_visited = vec![false; file.nodes().len()];
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    while let Some((node, of_parent)) = waiting.pop() {
        if std::mem::replace(&mut is_visited[node.index()], true) {
            return Err(unreadable(name, "its nodes do not form a tree"));
        }
        let transform = of_parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            reader.add(&primitive, transform)?;
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(reader.mesh)
}

fn parse(bytes: &[u8]) -> std::result::Result<Gltf, String> {
    let file = match bytes.strip_prefix(GLB_MAGIC) {
        None => Gltf::from_slice_without_validation(text(bytes).as_bytes()),
        Some(&[_, _, _, _, a, b, c, d, ..])
            if u32::from_le_bytes([a, b, c, d]) as usize >= GLB_HEADER_BYTES =>
        {
            Gltf::from_slice_without_validation(bytes)
        }
        Some(_) => return Err("its header is damaged".to_owned()),
    };
    let Gltf { document, blob } = file.map_err(|why| why.to_string())?;
    let mut json = document.into_json();
    // Extensions for materials and textures do not bear on the triangles.
    let changes_geometry = |name: &&String| name.contains("mesh");
    if let Some(extension) = json.extensions_required.iter().find(changes_geometry) {
        return Err(format!("it needs {extension}; export it without compression"));
    }
    json.extensions_required.clear();
    // The library's validator follows these indices before it has checked them.
    let primitives = json.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|it| it.attributes.values()).any(|it| it.value() >= json.accessors.len())
    {
        return Err("a mesh names an accessor that it does not have".to_owned());
    }
    let document = gltf::Document::from_json(json).map_err(|why| why.to_string())?;
    Ok(Gltf { document, blob })
}

/// A file from anywhere must not be able to pull the user's other files into a link, so only those
/// in its own folder, or below, are read.
fn load(name: &str, uri: &str, neighbours: Neighbours) -> Result<Vec<u8>> {
    if let Ok(url) = data_url::DataUrl::process(uri) {
        let (bytes, _) = url.decode_to_vec().map_err(|why| unreadable(name, why))?;
        return Ok(bytes);
    }
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let is_outside = path.starts_with(['/', '\\'])
        || path.contains(':')
        || path.split(['/', '\\']).any(|part| part == "..");
    if is_outside {
        return Err(unreadable(
            name,
            format!("it names `{path:.80}`, which is outside its folder"),
        ));
    }
    neighbours(&path)
}

struct Reader<'a> {
    name: &'a str,
    buffers: Vec<Vec<u8>>,
    mesh: Mesh,
}

impl Reader<'_> {
    /// Points and lines are left out.
    fn add(&mut self, primitive: &Primitive, transform: Mat4) -> Result<()> {
        let mode = primitive.mode();
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            return Ok(());
        }
        self.check_accessors(primitive)?;
        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let Some(positions) = reader.read_positions() else { return Ok(()) };
        let mut normals = reader.read_normals().into_iter().flatten();
        let mut uvs = reader.read_tex_coords(0).into_iter().flat_map(|it| it.into_f32());
        let mut tangents = reader.read_tangents().into_iter().flatten();
        let mut colors = reader.read_colors(0).into_iter().flat_map(|it| it.into_rgba_f32());

        let linear = Mat3::from_mat4(transform);
        let for_normals = linear.inverse().transpose();
        let is_mirrored = linear.determinant() < 0.0;
        let first = self.mesh.vertices.len() as u32;
        for position in positions {
            let [u, v] = uvs.next().unwrap_or([0.0, 1.0]);
            let tangent = Vec4::from(tangents.next().unwrap_or_default());
            let sign = if is_mirrored { -tangent.w } else { tangent.w };
            self.mesh.vertices.push(MeshVertex {
                position: transform.transform_point3(position.into()).into(),
                normal: (for_normals * Vec3::from(normals.next().unwrap_or_default())).into(),
                // glTF counts from the top.
                uv: [u, 1.0 - v],
                tangent: (linear * tangent.truncate()).normalize_or_zero().extend(sign).into(),
                color: colors.next().unwrap_or([1.0; 4]),
            });
        }

        let indices: Vec<u32> = match reader.read_indices() {
            Some(indices) => indices.into_u32().map(|index| first.saturating_add(index)).collect(),
            None => (first..self.mesh.vertices.len() as u32).collect(),
        };
        for [a, b, c] in triangles(mode, &indices) {
            self.mesh.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
        check_counts(self.name, self.mesh.vertices.len(), self.mesh.triangles.len())
    }

    /// The library trusts an accessor's type and range, and panics or reads nothing if they are
    /// wrong.
    fn check_accessors(&self, primitive: &Primitive) -> Result<()> {
        use DataType::{F32, U8, U16, U32};
        use Dimensions::{Scalar, Vec2, Vec3, Vec4};
        let wanted: [(_, &[_], &[_]); 6] = [
            (primitive.get(&Semantic::Positions), &[Vec3], &[F32]),
            (primitive.get(&Semantic::Normals), &[Vec3], &[F32]),
            (primitive.get(&Semantic::Tangents), &[Vec4], &[F32]),
            (primitive.get(&Semantic::TexCoords(0)), &[Vec2], &[U8, U16, F32]),
            (primitive.get(&Semantic::Colors(0)), &[Vec3, Vec4], &[U8, U16, F32]),
            (primitive.indices(), &[Scalar], &[U8, U16, U32]),
        ];
        for (accessor, dimensions, types) in wanted {
            let Some(accessor) = accessor else { continue };
            let has_right_type = dimensions.contains(&accessor.dimensions())
                && types.contains(&accessor.data_type());
            let problem = match () {
                () if accessor.sparse().is_some() => "is sparse, which is not supported",
                () if !has_right_type => "has the wrong type",
                () if accessor.count() > 3 * MAX_TRIANGLES => "is over the limit on a mesh's size",
                () if self.last_byte(&accessor).is_none() => "reaches past its data",
                () => continue,
            };
            return Err(unreadable(self.name, format!("accessor {} {problem}", accessor.index())));
        }
        Ok(())
    }

    /// `None` unless the accessor has elements, and all lie within its view and its buffer.
    fn last_byte(&self, accessor: &Accessor) -> Option<u8> {
        let view = accessor.view()?;
        let buffer = self.buffers.get(view.buffer().index())?;
        let viewed = buffer.get(view.offset()..)?.get(..view.length())?;
        let stride = Some(view.stride().unwrap_or(accessor.size()));
        let stride = stride.filter(|&stride| stride >= accessor.size())?;
        let last_element = accessor.count().checked_sub(1)?.checked_mul(stride)?;
        viewed.get(accessor.offset()..)?.get(last_element..)?.get(accessor.size() - 1).copied()
    }
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let windows = indices.array_windows().copied();
    match mode {
        // Every second triangle of a strip is the other way round.
        Mode::TriangleStrip => windows
            .enumerate()
            .map(|(at, [a, b, c])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        Mode::TriangleFan => windows.map(|[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
