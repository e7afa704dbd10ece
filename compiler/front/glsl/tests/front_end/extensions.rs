//! Extensions, what glslang allows for Vulkan, and the qualifiers that must reach the SPIR-V.

use core_pipeline::{Api, Stage};

use crate::{compile, messages};

/// The shader's SPIR-V as text, once `spirv-val` has accepted it. `None` where SPIRV-Tools are not
/// installed.
fn assembly(stage: Stage, text: &str) -> Option<String> {
    let output = compile(&[(stage, text)]);
    assert_eq!(messages(&output.diagnostics), "", "{text}");
    let environment = if output.dialect.api == Api::Vulkan { "vulkan1.3" } else { "opengl4.5" };
    let bytes: Vec<u8> =
        output.modules[0].words.iter().flat_map(|word| word.to_le_bytes()).collect();
    outside_tool::output_of("spirv-val", &["--target-env", environment, "-"], &bytes);
    let text = outside_tool::output_of("spirv-dis", &["-"], &bytes)?;
    Some(String::from_utf8(text).unwrap())
}

fn word_after<'a>(assembly: &'a str, start: &str) -> &'a str {
    let (_, rest) = assembly.split_once(start).unwrap();
    rest.split_whitespace().next().unwrap()
}

fn assert_has(assembly: &Option<String>, lines: &[&str]) {
    let Some(assembly) = assembly else { return };
    for line in lines {
        assert!(assembly.contains(line), "no {line} in\n{assembly}");
    }
}

#[test]
fn transform_feedback_reaches_the_module() {
    let text = "#version 450
        layout(points) in; layout(points, max_vertices = 1) out;
        layout(location = 0, xfb_buffer = 1, xfb_offset = 4) out Block { vec3 a; float b; } block;
        layout(location = 2, stream = 2, xfb_buffer = 2, xfb_offset = 8, xfb_stride = 64)
            out vec2 loose;
        void main() {}";
    let wanted = [
        "OpCapability TransformFeedback",
        "OpExecutionMode %main Xfb",
        "OpMemberDecorate %Block 0 Offset 4",
        "OpMemberDecorate %Block 1 Offset 16",
        "%block XfbBuffer 1",
        "%block XfbStride 20",
        "%loose Offset 8",
        "%loose Stream 2",
        "%loose XfbBuffer 2",
        "%loose XfbStride 64",
    ];
    assert_has(&assembly(Stage::Geometry, text), &wanted);
}

#[test]
fn memory_qualifiers_follow_references_and_parameters() {
    let text = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cell { int value; };
        layout(binding = 0) readonly uniform Cells { Cell first; };
        layout(binding = 1, r32i) uniform iimage2D picture;
        int peek(volatile iimage2D watched) { return 1; }
        void main() { restrict Cell only = first; volatile Cell live = first;
        only.value = live.value + peek(picture); }";
    assert_has(
        &assembly(Stage::Compute, text),
        &["%only RestrictPointer", "Volatile|Aligned", "%watched Volatile"],
    );
}

#[test]
fn precise_reaches_through_out_parameters_and_block_members() {
    let count = |declarations: &str, body: &str| {
        let text = format!(
            "#version 400\nuniform float u; out B {{ float member; }}; {declarations}
            void scale(float x, out float y) {{ y = x * x; }} void main() {{ {body} }}"
        );
        Some(assembly(Stage::Vertex, &text)?.matches("NoContraction").count())
    };
    let Some(without_precise) = count("", "float y; scale(u + u, y);") else { return };
    assert_eq!(without_precise, 0);
    assert_eq!(count("", "precise float y; scale(u + u, y);"), Some(2));
    assert_eq!(count("precise member;", "member = u * u;"), Some(1));
}

#[test]
fn an_index_stays_non_uniform_through_arithmetic_and_calls() {
    for index in ["nonuniformEXT(pair).y * 2 >> 1", "pick()", "block.chosen"] {
        let text = format!(
            "#version 450
            #extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform sampler2D all[];
            layout(location = 0) flat in ivec2 pair;
            layout(location = 1) in Block {{ nonuniformEXT flat int chosen; }} block;
            layout(location = 0) out vec4 color;
            nonuniformEXT int pick() {{ return pair.x; }}
            void main() {{ color = texture(all[{index}], vec2(0)); }}"
        );
        let Some(assembly) = assembly(Stage::Fragment, &text) else { return };
        let sampler = word_after(&assembly, "OpImageSampleImplicitLod %v4float ");
        assert!(assembly.contains(&format!("OpDecorate {sampler} NonUniform")), "{assembly}");
    }
}

#[test]
fn a_size_may_be_any_integer_expression_of_specialisation_constants() {
    let sizes = [
        "TILE.y",
        "(TILE * 2 + 1)[0]",
        "uvec3(TILE, 1).zx.y",
        "int(W > 4) + 1",
        "gl_WorkGroupSize.xy.x * H",
    ];
    for size in sizes {
        let text = format!(
            "#version 450
            layout(local_size_x_id = 5) in;
            layout(constant_id = 0) const int W = 8; layout(constant_id = 1) const int H = 2;
            const ivec2 TILE = ivec2(W, H);
            shared float row[{size}]; void main() {{ row[0] = 1.0; }}"
        );
        let Some(assembly) = assembly(Stage::Compute, &text) else { return };
        let length = word_after(&assembly, "OpTypeArray %float ");
        assert!(assembly.contains(&format!("{length} = OpSpecConstant")), "{assembly}");
    }
}

#[test]
fn these_are_valid() {
    let shaders = [
        (
            Stage::Compute,
            "#version 450\nlayout(local_size_x = 2) in;
            layout(local_size_y = 3) in; void main() {}",
            "LocalSize 2 3 1",
        ),
        (
            Stage::Compute,
            "#version 450\nlayout(binding = 0) buffer B { int a; };
            void main() { a++; }",
            "LocalSize 1 1 1",
        ),
        (
            Stage::Compute,
            "#version 420\n#extension GL_ARB_compute_shader : require\nstruct S { int buffer; };
            #extension GL_ARB_shader_storage_buffer_object : require
            layout(binding = 0) buffer B { S s; }; layout(local_size_x = 1) in; void main() {}",
            "OpMemberName %S 0 \"buffer\"",
        ),
        (
            Stage::Compute,
            "#version 450\n#extension GL_EXT_null_initializer : require
            #extension GL_EXT_maximal_reconvergence : require
            shared int sums[2] = {}; void main() [[maximally_reconverges]] { sums[0]++; }",
            "MaximallyReconvergesKHR",
        ),
        (
            Stage::Fragment,
            "#version 320 es\n#extension GL_EXT_shader_subgroup_extended_types_float16 : require
            layout(location = 0) out highp float wide; void main() {
            wide = dFdx(float16_t(gl_FragCoord.x)); }",
            "OpDPdx %float",
        ),
        (
            Stage::Fragment,
            "#version 300 es\n#extension GL_OES_EGL_image_external_essl3 : require
            uniform samplerExternalOES camera; out lowp vec4 c; void main() {
            c = texelFetch(camera, textureSize(camera, 0) / 2, 0); }",
            "OpImageFetch",
        ),
    ];
    for (stage, text, wanted) in shaders {
        assert_has(&assembly(stage, text), &[wanted]);
    }
}
