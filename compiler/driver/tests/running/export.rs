//! Exporting a `.shader_test`.

use super::*;

#[test]
fn an_exported_test_passes_and_shows_a_fault() {
    let text = "#version 130\nuniform sampler2D image;\nuniform mat2 turn;\nuniform float unread;\nvoid main() { // Kept.\n\
                gl_FragColor = texture(image, turn * vec2(0.2)) * float((int(gl_FragCoord.x) - 251) / 64) * -0.2;\n}";
    let test = export_shader_test(&request("a.frag", text)).unwrap();
    assert!(
        test.contains("// Kept.")
            && test.contains("uniform mat2 turn ")
            && !test.contains("float unread 0"),
        "{test}"
    );
    let exported = request("a.shader_test", &test);
    assert_eq!(run_test(&exported), Outcome::Pass);
    assert!(
        failure(&faulty(exported, Fault::WrongAlgebraicRule, Target::Gfx803)).contains("pixel")
    );
}

#[test]
fn vulkan_glsl_is_exported_in_the_words_of_opengl() {
    let vertex = "#version 450\n#include \"place.h\"\nlayout(location = 1) in vec3 unread;\n\
        layout(set = 1, binding = 0) uniform Settings { float scale; } own;\n\
        void main() { gl_Position = vec4(position * own.scale, gl_VertexIndex / 8, 1); }";
    let fragment = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n\
        layout(binding = 1) uniform Settings { float red; } own;\nlayout(push_constant) uniform Pushed { float green; };\n\
        layout(constant_id = 3) const int STEPS = 1;\nlayout(location = 0) out vec4 colour;\n\
        void main() { colour = vec4(own.red, green, 0, 1); [[unroll]] for (int i = 0; i < STEPS; i++) colour.b += BLUE; }";
    let mut request = request("a.vert", vertex);
    request.sources.push(Source::text("a.frag", fragment));
    request.sources.push(Source::text("place.h", "layout(location = 0) in vec2 position;"));
    request.options.defines.push(("BLUE".to_owned(), "0.25".to_owned()));
    request.options.spec_constants.insert(3, "3".to_owned());
    let edits = [("Settings.scale", 1.0), ("Settings.red", 0.2), ("green", 0.4)];
    request.inputs.uniforms.extend(edits.map(|(name, value)| (name.to_owned(), vec![value])));
    let test = export_shader_test(&request).unwrap();
    assert!(
        test.contains("\nposition/float/vec2\n") && test.ends_with(" 0.200 0.400 0.749\n"),
        "{test}"
    );
    for word in ["set =", "push_constant", "constant_id", "[[", "#include", "gl_VertexIndex"] {
        assert!(!test.contains(word), "`{word}` is in {test}");
    }
}

#[test]
fn what_opengl_cannot_run_is_not_exported() {
    let text = "#version 450\nlayout(binding = 0) uniform texture2D image;\nlayout(binding = 1) uniform sampler filtering;\n\
                layout(location = 0) out vec4 c;\nvoid main() { c = texture(sampler2D(image, filtering), vec2(0)); }";
    assert!(
        export_shader_test(&request("a.frag", text)).unwrap_err().message.contains("`texture2D`")
    );
}

#[test]
fn a_test_that_leaves_a_stage_out_is_exported_as_written() {
    let text = include_str!("../../../../tests/shaders/sim/no-vertex-shader.shader_test");
    assert_eq!(export_shader_test(&request("a.shader_test", text)).unwrap(), text);
}
