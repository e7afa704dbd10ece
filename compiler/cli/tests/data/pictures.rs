//! Textures, meshes and the camera.

use shaderscope::run::Picture;

use crate::Folder;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0; 3];

/// Red above blue.
pub fn flag() -> Vec<u8> {
    let picture = Picture { width: 1, height: 2, rgba: vec![255, 0, 0, 255, 0, 0, 255, 255] };
    formats::picture::to_png(&picture).unwrap()
}

#[test]
fn a_picture_is_upright_in_both_apis_and_has_its_filter_and_wrap() {
    let text = "#version 450
        layout(binding = 0) uniform sampler2D flag;
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(flag, gl_FragCoord.xy / 8.0); }";
    let folder = Folder::with(&[("a.frag", text)]);
    folder.write("flag.png", flag());
    let draws = |options: &str, rows: [u32; 2]| {
        folder.draws(&format!("a.frag --texture flag=flag.png {options}"), rows.map(|y| [0, y]))
    };
    for api in ["vulkan", "opengl"] {
        assert_eq!(draws(&format!("--size 8x8 --filter nearest --api {api}"), [3, 4]), [RED, BLUE]);
    }
    assert_eq!(draws("--size 8x16 --filter nearest", [8, 15]), [RED, BLUE]);
    assert_eq!(draws("--size 8x16 --filter nearest --wrap flag=mirror", [8, 15]), [BLUE, RED]);
    assert_eq!(draws("--size 8x16 --wrap clamp", [3, 15]), [[159, 0, 96], BLUE]);

    // The header of a JPEG of 16000 by 16000 pixels.
    let frame = b"\xff\xd8\xff\xc0\x00\x0b\x08\x3e\x80\x3e\x80\x01\x01\x11\x00";
    folder
        .write("bomb.jpg", [&frame[..], b"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00\x00"].concat());
    folder.refuses("run a.frag --texture flag=bomb.jpg", &["16000 by 16000", "16777216"]);
}

const NORMALS: &str = "#version 450
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(normal, 1.0); }";

fn vertex_shader(matrices: &str, product: &str) -> String {
    format!(
        "#version 450
        layout(location = 0) in vec3 position;
        layout(location = 1) in vec3 inNormal;
        layout(location = 0) out vec3 normal;
        layout(binding = 0) uniform Scene {{ {matrices}; }};
        void main() {{ normal = inNormal; gl_Position = {product} vec4(position, 1.0); }}"
    )
}

#[test]
fn the_camera_finds_its_matrices_and_the_nearest_face_shows() {
    let shaders = [
        ("mat4 model, view, proj", "proj * view * model *"),
        ("mat4 projection, model", "projection * model *"),
        ("mat4 u_mvp, lightSpace", "u_mvp *"),
        ("mat4 transform", "transform *"),
        ("float unused", ""),
    ];
    for ((matrices, product), api) in shaders.into_iter().zip(["vulkan", "opengl"].iter().cycle()) {
        let folder =
            Folder::with(&[("a.vert", &vertex_shader(matrices, product)), ("a.frag", NORMALS)]);
        let arguments =
            format!("a.vert a.frag --api {api} --mesh cube --camera 45,30,3 --size 32x32");
        let faces = folder.draws(&arguments, [[16, 8], [11, 19], [21, 19], [0, 0]]);
        assert_eq!(faces, [[0, 255, 0], BLUE, RED, BLACK], "{matrices}");
    }
}

#[test]
fn obj_and_gltf_give_the_same_triangle() {
    // The node mirrors a triangle that faces +z, so that its right angle is at the bottom right.
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [-5, 5, 5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "my%20mesh.bin", "byteLength": 36}]}"#;
    let obj = "mtllib absent.mtl\r\nv 7 0 0\r\nv 9 0 0\r\nv 9 2 0\r\nf 1 2 3\r\n";
    let vertex = vertex_shader("mat4 mvp", "mvp *");
    let folder =
        Folder::with(&[("a.vert", &vertex), ("a.frag", NORMALS), ("m.gltf", gltf), ("m.obj", obj)]);
    let positions = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("my mesh.bin", positions.map(f32::to_le_bytes).as_flattened());
    for mesh in ["m.gltf", "m.obj"] {
        let arguments = format!("a.vert a.frag --mesh {mesh} --camera 0,0,3 --size 32x32");
        assert_eq!(folder.draws(&arguments, [[21, 21], [11, 11]]), [BLUE, BLACK], "{mesh}");
    }
    let damages =
        [("my%20", "../", "outside its folder"), ("\"count\": 3", "\"count\": 4", "past")];
    for (old, new, words) in damages {
        folder.write("m.gltf", gltf.replace(old, new));
        folder.refuses("run a.vert a.frag --mesh m.gltf", &[words]);
    }
}
