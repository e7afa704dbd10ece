//! The parser on small files.

use core_pipeline::Stage;
use shaderscope_shader_test::*;

fn command(line: &str) -> Command {
    parse(&format!("[test]\n{line}\n")).unwrap().commands.remove(0).command
}

#[test]
fn shaders_are_ranges_of_the_file() {
    let file = "\u{feff}[require]\r\nGLSL ES >= 3.00\r\nSIZE 8 4\r\n[vertex shader passthrough]\r\n\
                [fragment shader]\r\n[[unroll]]\r\nx\r\n";
    let test = parse(file).unwrap();
    assert_eq!(test.requirements.glsl, Some(Version { number: 300, es: true }));
    assert_eq!(test.requirements.size, [8, 4]);
    assert!(test.shaders[0].passthrough);
    assert!(test.requirements.passthrough_vertex_shader().starts_with("in vec4 piglit_vertex;"));
    assert_eq!(test.shaders[1].stage, Stage::Fragment);
    assert_eq!(&file[test.shaders[1].range.clone()], "[[unroll]]\r\nx\r\n");
    assert!(test.commands.is_empty());
}

#[test]
fn a_capture_from_mesa_has_no_version() {
    let test = parse("[require]\nGLSL >= 0.00\n\n[vertex shader]\n").unwrap();
    assert_eq!(test.requirements.glsl, None);
}

#[test]
fn errors_name_the_line_and_the_words() {
    let error = parse("[test]\nclear\nwobble 3 # why\n").unwrap_err();
    assert_eq!(error.to_string(), "line 3: unknown command `wobble 3`");
    let message = |file| parse(file).unwrap_err().message;
    assert!(message("[test]\ndraw rect 1 2 x 4").contains("found `x`"));
    assert!(message("[require]\n[fragment program]\n").contains("[fragment program]"));
    assert!(message("[require]\nSIZE 99999 1\n").contains("limit"));
}

#[test]
fn numbers_read_as_in_c() {
    let Command::Uniform { value, .. } = command("uniform ivec4 a -0x10 7u 010 2.9") else {
        panic!()
    };
    assert_eq!(value.bits, [(-16i32 as u32).into(), 7, 8, 2]);
    let Command::Uniform { value, .. } = command("uniform vec2 a 0x3f800000 .5f") else { panic!() };
    assert_eq!(value.bits, [0x3f80_0000, 0x3f00_0000]);
}

#[test]
fn probes_ignore_punctuation() {
    let area = Area::RelativePixel([0.5, 0.25]);
    let expected =
        Command::Probe(Probe::Color { area, channels: 3, expected: [0.0, 1.0, 0.0, 1.0] });
    assert_eq!(command("relative probe rgb ( .5,.25 ) (0, 1., 0);"), expected);
}

#[test]
fn vertex_data_is_padded() {
    let data =
        parse("[vertex data]\np/float/2 k[1]/int/ivec2\n1 2 3 4\n").unwrap().vertex_data.unwrap();
    assert_eq!(data.columns[0].values, [[1.0, 2.0, 0.0, 1.0].map(f32::to_bits)]);
    assert_eq!((data.columns[1].element, data.columns[1].values[0]), (1, [3, 4, 0, 1]));
}

#[test]
fn no_prefix_of_a_file_upsets_the_parser() {
    let file = "# é\n[require]\nGL COMPAT >= 3.2\nSIZE 9 9\n\
                [vertex data]\nm[1]/float/mat2/1\n0x1 -é\n\
                [test]\n\
                texture storage 1 2DArray GL_R8 (2 4 4 3)\n\
                texparameter 2D min linear_mipmap_nearest\n\
                probe ssbo float 1 4 >= 2\n\
                draw arrays instanced GL_QUADS 0 4 2\n\
                uniform mat2x3 m 1 2 3 4 5 6\n";
    for text in [file.to_owned(), file.replace("-é", "2")] {
        for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
            assert!(parse(&text[..end]).err().is_none_or(|error| text.get(error.range).is_some()));
        }
    }
    assert_eq!(parse(&file.replace("-é", "2")).unwrap().commands.len(), 5);
}
