//! Buffers and uniforms, in and out.

use crate::Folder;

const SCALE: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer In { float x[]; };
layout(binding = 1) buffer Out { float y[]; };
layout(push_constant) uniform Push { float a; } push;
void main() { y[gl_GlobalInvocationID.x] = push.a * x[gl_GlobalInvocationID.x] + x.length(); }";

const BODIES: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 2) in;
struct Body { vec3 place; int64_t id; float16_t weights[2]; };
layout(binding = 0) buffer Bodies { Body bodies[]; };
layout(binding = 1) buffer Points { vec3 points[]; };
void main() {
    uint at = gl_GlobalInvocationID.x;
    bodies[at].place += points[at] * float(bodies[at].weights[1]);
    bodies[at].id += 1;
}";

/// A file as NumPy's documentation describes it.
fn npy(descr: &str, is_fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}");
    let start = format!("\x01\x00\x76\x00{header:117}\n");
    [b"\x93NUMPY", start.as_bytes()].concat().into_iter().chain(data).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

const SCALING: &str = "a.comp --uniform push.a=2 --buffer 0.1=zeros:4";

#[test]
fn each_form_goes_in_and_comes_out() {
    let folder = Folder::with(&[("a.comp", SCALE), ("x.csv", "1\n2\n3\n4.5\n")]);
    folder.write("x.bin", floats(&[1.0, 2.0, 3.0, 4.5]));
    let by_columns = [1.0f64, 3.0, 2.0, 4.5].into_iter().flat_map(f64::to_be_bytes);
    folder.write("x.npy", npy("'>f8'", true, "2, 2", by_columns));
    let expected = floats(&[6.0, 8.0, 10.0, 13.0]);
    for (input, target) in [("x.csv", "gfx1030"), ("x.bin", "cypress"), ("x.npy", "gfx900")] {
        let saves = "--save 0.1=y.bin --save Out=y.csv --save 0.1=y.npy";
        folder.succeeds(&format!("run {SCALING} --buffer 0.0={input} --target {target} {saves}"));
        assert_eq!(folder.read("y.bin"), expected);
        assert_eq!(folder.text("y.csv"), "6.0\n8.0\n10.0\n13.0\n");
        assert_eq!(folder.read("y.npy"), npy("'<f4'", false, "4,", expected.clone()));
    }
}

#[test]
fn structures_are_laid_out_by_their_type() {
    let bodies = "1,2,3,9007199254740993,0,0.5\n4,5,6,-7,0,2\n";
    let folder = Folder::with(&[("a.comp", BODIES), ("b.csv", bodies), ("p.csv", "2,4,6\n1,1,1")]);
    let moved = "2.0,4.0,6.0,9007199254740994,0.0,0.5\n6.0,7.0,8.0,-6,0.0,2.0\n";
    folder.write("padded.csv", "2,4,6,0\n1,1,1,0");
    folder.write("named.csv", "Z,x,y\n6,2,4\n1,1,1");
    for points in ["p.csv", "padded.csv", "named.csv"] {
        let saves = "--save 0.0=out.csv --save 0.0=out.npy --save 0.1=points.bin";
        folder.succeeds(&format!("run a.comp --buffer 0.0=b.csv --buffer 0.1={points} {saves}"));
        assert_eq!(folder.text("out.csv"), moved);
        assert_eq!(folder.read("points.bin"), floats(&[2.0, 4.0, 6.0, 0.0, 1.0, 1.0, 1.0, 0.0]));
    }
    // The records that were saved read back, and an edit goes on top.
    let edit = "--edit 0.0:bodies[1].weights[1]=3";
    folder.succeeds(&format!(
        "run a.comp --buffer 0=out.npy --buffer 1=zeros {edit} --save 0=b2.csv"
    ));
    assert!(folder.text("b2.csv").ends_with("995,0.0,0.5\n6.0,7.0,8.0,-5,0.0,3.0\n"));
}

#[test]
fn csv_is_read_as_people_save_it() {
    let folder = Folder::with(&[("a.comp", SCALE)]);
    let utf16 = "\u{feff}1\t2\r\n3\t4,5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "\u{feff}Run 3\r\n\r\nleft;right\r\n1;2\r\n;\r\n3;4,5\r\n",
        ",0,1\n0,1,2\n1,3,4.5\n",
        "# by savetxt\n1e0  2\n 3 4.5",
        "\"1\",\"2\",3,4.5,",
    ];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        folder.write("x.CSV", &bytes);
        folder.succeeds(&format!("run {SCALING} --buffer 0.0=x.CSV --save 0.1=y.csv"));
        assert_eq!(folder.text("y.csv"), "6.0\n8.0\n10.0\n13.0\n", "{bytes:?}");
    }
    for (text, words) in [
        ("1x,2\n3,4", "line 1: `1x`"),
        ("1,2\n\n3,4\n5", "line 4"),
        ("1,2\n3", "decimal"),
        ("x\nn/a\n3", "line 2"),
        ("x\n\"\"\n3", "line 2"),
        ("x,y", "no row"),
        ("1,000\t2", "1,000"),
    ] {
        folder.write("x.csv", text);
        folder.refuses("run a.comp --buffer 0.0=x.csv", &[words]);
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let folder = Folder::with(&[("a.comp", BODIES), ("b.comp", SCALE), ("x.bin", "1234567")]);
    folder.write("x.csv", "1,2,3,4.5,5,6");
    folder.write("short.csv", "1\n2\n3\n4");
    folder.write("bomb.npy", npy("'<f4'", false, "4000000000, 4000000000, 4000000000", []));
    folder.refuses("run a.comp --buffer 0.1=x.bin", &["0.1 (Points)", "16 bytes", "7 bytes"]);
    folder
        .refuses("run a.comp --buffer 0.1=short.csv", &["0.1 (Points)", "3 numbers", "4 numbers"]);
    folder.refuses("run a.comp --buffer 0.0=x.csv", &["0.0 (Bodies)", "int64", "4.5"]);
    folder.refuses("run a.comp --buffer 0.0=bomb.npy", &["256 MiB"]);
    folder.write("deep.npy", npy(&"{".repeat(40), false, "1,", []));
    folder.refuses("run a.comp --buffer 0.0=deep.npy", &["nested brackets"]);
    folder.refuses("run a.comp --buffer 0.7=zeros", &["`0.7`", "0.0 (Bodies), 0.1 (Points)"]);
    folder.refuses("run a.comp --edit 0.1:points[1]=1,2", &["points[1]", "3 numbers, not 2"]);
    folder.refuses("run b.comp --uniform b=1", &["`b`", "the uniforms are a"]);
    folder.refuses("run b.comp --uniform a=1,2", &["`a`", "not 2"]);
    folder.refuses("run b.comp --texture t=noise", &["`t`", "no textures"]);
}

#[test]
fn saving_spares_the_inputs_and_writes_all_or_nothing() {
    let folder = Folder::with(&[("a.comp", SCALE), ("x.csv", "1"), ("y.csv", "old")]);
    folder.exits(2, "run a.comp --buffer 0.0=x.csv --save 0.1=./x.csv");
    folder.exits(2, "run a.comp --save 0.0=y.csv --save 0.1=./y.csv");
    folder.refuses("run a.comp --save 0.1=y.csv --picture p.png", &["no picture"]);
    assert_eq!([folder.text("x.csv"), folder.text("y.csv")], ["1", "old"]);
    assert!(folder.succeeds(&format!("run {SCALING} --buffer 0.0=ramp:4")).contains("y[3] = 10.0"));
}

#[test]
fn a_link_holds_the_data_once_and_without_its_folder() {
    let folder = Folder::with(&[("a.comp", SCALE), ("x.csv", "1\n2\n3\n4.5\n")]);
    let plain = folder.succeeds("link a.comp --uniform a=2");
    let url = folder.succeeds("link a.comp --uniform a=2 --buffer 0.0=./x.csv --buffer 0.1=x.csv");
    assert!(plain.contains("#v1.") && url.contains("#v2.") && url.matches('.').count() == 3);
    assert_eq!(link::decode(&url).unwrap().inputs.files(), [("x.csv".to_owned(), 32)].into());
    folder.write("a.shaderscope", &url);
    folder.succeeds("run a.shaderscope --save 0.1=y.csv");
    assert_eq!(folder.text("y.csv"), "6.0\n8.0\n10.0\n13.0\n");

    let parts: Vec<&str> = url.split('.').collect();
    folder.write("cut.shaderscope", [parts[0], parts[1], parts[3]].join("."));
    folder.refuses("run cut.shaderscope", &["data is missing"]);
}

#[test]
fn bisect_reduce_and_export_use_the_data() {
    let halving = "#version 450
        layout(local_size_x = 1) in;
        layout(set = 1, binding = 3) buffer Data { int n[]; };
        void main() {
            n[1] = 5;
            n[0] /= 2;
        }";
    let folder = Folder::with(&[("a.comp", halving), ("odd.csv", "-3\n0"), ("even.csv", "-4\n0")]);
    let faulty = "a.comp --fault wrong-algebraic-rule --buffer";
    folder.succeeds(&format!("bisect {faulty} 1.3=even.csv"));
    assert!(folder.exits(1, &format!("bisect {faulty} 1.3=odd.csv")).0.contains("opt_algebraic"));
    assert!(!folder.succeeds(&format!("reduce {faulty} 1.3=odd.csv")).contains("= 5"));

    let test = folder.succeeds("export a.comp --as shader-test --buffer 1.3=odd.csv");
    assert!(test.contains("subdata int 0 -3") && test.contains(" 0 == -1"), "{test}");
}

#[test]
fn what_could_be_misread_is_refused() {
    let folder = Folder::with(&[("a.comp", SCALE)]);
    let command = format!("run {SCALING} --buffer 0.0=x.csv");
    folder.write("x.csv", "0,1\n0.5,1.0\n2.5,3.5\n");
    folder.refuses(&command, &["line 1", "header"]);
    folder.write("x.csv", "2,5;3\n1.250;4,5\n");
    folder.refuses(&command, &["line 2", "`1.250`", "thousands"]);
    for data in ["0,1\n2,3\n", "0.0,1\n0.5,1.0\n", "2.5;3\n1.250;4.5\n"] {
        folder.write("x.csv", data);
        folder.succeeds(&command);
    }
    folder.exits(2, &format!("run {SCALING} --buffer 0.0=zeros:0"));
}

#[test]
fn accesses_race_just_where_their_bytes_overlap() {
    let has_race = |body: &str| {
        let kernel = format!(
            "#version 450
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            #extension GL_EXT_shader_8bit_storage : require
            layout(local_size_x = 2) in;
            layout(binding = 0) buffer Vectors {{ uvec4 vectors[]; }};
            layout(binding = 0) buffer Bytes {{ uint8_t bytes[]; }};
            void main() {{ uint own = gl_LocalInvocationIndex; {body} }}"
        );
        let folder = Folder::with(&[("a.comp", &kernel)]);
        folder.succeeds("run a.comp --profile --emit json").contains("\"race\"")
    };
    assert!(has_race("if (own == 0) vectors[0].x = 1; else bytes[3] = uint8_t(2);"));
    assert!(!has_race("if (own == 0) vectors[0].x = 1; else bytes[4] = uint8_t(2);"));
    assert!(has_race("uvec2 other = vectors[1 - own].xw; vectors[own].w = other.x + other.y;"));
    assert!(!has_race("uvec2 other = vectors[1 - own].xy; vectors[own].w = other.x + other.y;"));
}
