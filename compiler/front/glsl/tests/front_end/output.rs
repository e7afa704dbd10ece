//! The SPIR-V that comes out.

use core_pipeline::{Api, Stage};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, LoopControl, Op, SelectionControl};

use crate::{SHADERS, compile, messages};

#[test]
fn spirv_val_accepts_every_shader() {
    for (stage, text) in SHADERS {
        let output = compile(&[(stage, text)]);
        assert_eq!(messages(&output.diagnostics), "");
        let environment = if output.dialect.api == Api::Vulkan { "vulkan1.3" } else { "opengl4.5" };
        let bytes: Vec<u8> =
            output.modules[0].words.iter().flat_map(|word| word.to_le_bytes()).collect();
        outside_tool::output_of(
            "spirv-val",
            &["--scalar-block-layout", "--target-env", environment, "-"],
            &bytes,
        );
    }
}

#[test]
fn each_instruction_has_the_span_of_its_expression() {
    let text = "uniform float a, b;\nvoid main() { gl_Position = vec4(a * b - a); }";
    let module = &compile(&[(Stage::Vertex, text)]).modules[0];
    let parsed = rspirv::dr::load_words(&module.words).unwrap();
    let source_of = |op| {
        let index = parsed.all_inst_iter().position(|it| it.class.opcode == op).unwrap();
        &text[module.spans[index].unwrap().range()]
    };
    assert_eq!(
        [Op::FMul, Op::FSub, Op::Store].map(source_of),
        ["a * b", "a * b - a", "gl_Position = vec4(a * b - a)"]
    );
}

#[test]
fn hints_and_precise_reach_the_module() {
    let text = "#version 400\n#extension GL_EXT_control_flow_attributes : enable\nuniform float u;
        void main() {
            float exact = u * u, loose = u * 3.0;
            precise float sum = exact + u;
            [[unroll]] for (int i = 0; i < 2; i++)
            [[dont_flatten]] if (u > sum) gl_Position = vec4(loose);
        }";
    let module =
        rspirv::dr::load_words(&compile(&[(Stage::Vertex, text)]).modules[0].words).unwrap();
    let count = |operand: Operand| {
        module.all_inst_iter().filter(|it| it.operands.contains(&operand)).count()
    };
    let wanted = [
        LoopControl::UNROLL.into(),
        SelectionControl::DONT_FLATTEN.into(),
        Decoration::NoContraction.into(),
    ];
    assert_eq!(wanted.map(count), [1, 1, 2]);
}

#[test]
fn the_inferred_api_decides_the_vulkan_macro() {
    let text = "#version 450\n#ifndef VULKAN\n#error not Vulkan\n#endif\nvoid main() {}";
    let output = compile(&[(Stage::Vertex, text)]);
    assert_eq!((output.dialect.api, messages(&output.diagnostics)), (Api::Vulkan, String::new()));
}

#[test]
fn warning_of_all_extensions_does_not_make_a_shader_vulkans() {
    let output = compile(&[(
        Stage::Vertex,
        "#version 330\n#extension all : warn\nout vec4 a;\nvoid main() {}",
    )]);
    assert_eq!((output.dialect.api, output.modules.len()), (Api::OpenGl, 1));
}

#[test]
fn desktop_images_may_be_indexed_by_a_variable() {
    let text = "#version 330\n#extension GL_ARB_shader_image_load_store : require
        writeonly uniform image2D layers[2];
        void main() { imageStore(layers[gl_VertexID], ivec2(0), vec4(1)); }";
    assert_eq!(messages(&compile(&[(Stage::Vertex, text)]).diagnostics), "");
}
