//! The values of the compatibility profile's built-in uniforms. The model-view and texture matrices
//! are the identity.

/// Column by column.
pub(crate) type Matrix = [[f64; 4]; 4];

pub(crate) const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// OpenGL's initial state, where it is not zero.
const CONSTANTS: &[(&str, &[f64])] = &[
    ("gl_NormalMatrix", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
    ("gl_NormalScale", &[1.0]),
    ("gl_NumSamples", &[1.0]),
    ("gl_DepthRange.far", &[1.0]),
    ("gl_DepthRange.diff", &[1.0]),
    ("gl_Point.size", &[1.0]),
    ("gl_Point.fadeThresholdSize", &[1.0]),
    ("gl_Point.distanceConstantAttenuation", &[1.0]),
    ("gl_Fog.density", &[1.0]),
    ("gl_Fog.end", &[1.0]),
    ("gl_Fog.scale", &[1.0]),
    ("gl_LightModel.ambient", &[0.2, 0.2, 0.2, 1.0]),
    ("gl_LightSource[0].diffuse", &[1.0; 4]),
    ("gl_LightSource[0].specular", &[1.0; 4]),
];

/// The same for members that every light, or both materials, start with.
const MEMBERS: &[(&str, &str, &[f64])] = &[
    ("LightSource", ".ambient", BLACK),
    ("LightSource", ".diffuse", BLACK),
    ("LightSource", ".specular", BLACK),
    ("LightSource", ".position", &[0.0, 0.0, 1.0, 0.0]),
    ("LightSource", ".halfVector", &[0.0, 0.0, 1.0, 0.0]),
    ("LightSource", ".spotDirection", &[0.0, 0.0, -1.0]),
    ("LightSource", ".spotCutoff", &[180.0]),
    ("LightSource", ".spotCosCutoff", &[-1.0]),
    ("LightSource", ".constantAttenuation", &[1.0]),
    ("Material", ".ambient", &[0.2, 0.2, 0.2, 1.0]),
    ("Material", ".diffuse", &[0.8, 0.8, 0.8, 1.0]),
    ("Material", ".specular", BLACK),
    ("Material", ".emission", BLACK),
];

const BLACK: &[f64] = &[0.0, 0.0, 0.0, 1.0];

/// The matrix of `glOrtho`, with depths from -1 to 1.
pub(super) fn ortho(sides: [f32; 4]) -> Matrix {
    let [left, right, bottom, top] = sides.map(f64::from);
    let width = right - left;
    let height = top - bottom;
    [
        [2.0 / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 / height, 0.0, 0.0],
        [0.0, 0.0, -1.0, 0.0],
        [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0],
    ]
}

/// The matrix of `glFrustum`.
pub(super) fn frustum(sides: [f32; 6]) -> Matrix {
    let [left, right, bottom, top, near, far] = sides.map(f64::from);
    let width = right - left;
    let height = top - bottom;
    let depth = far - near;
    [
        [2.0 * near / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 * near / height, 0.0, 0.0],
        [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
        [0.0, 0.0, -2.0 * far * near / depth, 0.0],
    ]
}

fn transpose(matrix: Matrix) -> Matrix {
    std::array::from_fn(|column| std::array::from_fn(|row| matrix[row][column]))
}

/// The transposed matrix of cofactors, over the determinant.
fn inverse(matrix: Matrix) -> Matrix {
    let cofactor = |column: usize, row: usize| {
        // The other columns and rows, in a rotated order. Rotating three keeps their determinant.
        let at = |across: usize, down: usize| {
            matrix[(column + 1 + across % 3) % 4][(row + 1 + down) % 4]
        };
        let term = |first| {
            let rest = at(first + 1, 1) * at(first + 2, 2) - at(first + 2, 1) * at(first + 1, 2);
            at(first, 0) * rest
        };
        let minor: f64 = (0..3).map(term).sum();
        if (column + row).is_multiple_of(2) { minor } else { -minor }
    };
    let determinant: f64 = (0..4).map(|row| matrix[0][row] * cofactor(0, row)).sum();
    std::array::from_fn(|column| std::array::from_fn(|row| cofactor(row, column) / determinant))
}

/// The components of one element of the built-in uniform `name`; none if they are all zero.
pub(crate) fn built_in_value(
    name: &str,
    element: u32,
    projection: Matrix,
    clip_planes: &[[f32; 4]],
) -> Vec<f64> {
    if let Some((_, values)) = CONSTANTS.iter().find(|&&(constant, _)| constant == name) {
        return values.to_vec();
    }
    for (owner, member, values) in MEMBERS {
        if name.contains(owner) && name.ends_with(member) {
            return values.to_vec();
        }
    }
    if name == "gl_ClipPlane" {
        let plane = clip_planes.get(element as usize);
        return plane.map_or(Vec::new(), |plane| plane.map(f64::from).to_vec());
    }
    // A name such as `gl_ModelViewProjectionMatrixInverseTranspose`.
    let Some((kind, variant)) = name.split_once("Matrix") else { return Vec::new() };
    let mut matrix = if kind.ends_with("Projection") { projection } else { IDENTITY };
    if variant.contains("Inverse") {
        matrix = inverse(matrix);
    }
    if variant.contains("Transpose") {
        matrix = transpose(matrix);
    }
    matrix.as_flattened().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projection_times_its_inverse_is_the_identity() {
        let matrix = frustum([-1.0, 3.0, -2.0, 1.0, 1.0, 5.0]);
        let undone = inverse(matrix);
        for (column, row) in (0..16).map(|at| (at / 4, at % 4)) {
            let product: f64 = (0..4).map(|k| matrix[k][row] * undone[column][k]).sum();
            assert!((product - IDENTITY[column][row]).abs() < 1e-12);
        }
    }
}
