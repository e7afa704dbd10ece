//! Vulkan's GLSL as glslang takes it, which is more than the specification allows.

use core_pipeline::{Api, Stage};
use core_source::SpirvModule;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op};

use crate::{compile, messages};

/// The number that a decoration gives the variable of this name.
fn number_of(module: &SpirvModule, name: &str, decoration: Decoration) -> u32 {
    let module = rspirv::dr::load_words(&module.words).unwrap();
    let mut names = module.debug_names.iter().filter(|it| it.class.opcode == Op::Name);
    let id = &names.find(|it| it.operands[1] == Operand::from(name)).unwrap().operands[0];
    let wanted = [id.clone(), decoration.into()];
    let found = module.annotations.iter().find(|it| it.operands.starts_with(&wanted)).unwrap();
    found.operands[2].unwrap_literal_bit32()
}

fn validate(module: &SpirvModule) {
    let bytes: Vec<u8> = module.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    outside_tool::output_of("spirv-val", &["--target-env", "vulkan1.3", "-"], &bytes);
}

#[test]
fn what_lacks_a_place_gets_the_first_free_one_in_every_stage() {
    let vertex = "#version 450
        layout(location = 0) in vec4 position;
        in mat2 turn;
        in vec2 place;
        out vec2 first;
        out vec2 second;
        layout(set = 0, binding = 0) uniform sampler2D given;
        uniform sampler2D heights;
        void main() {
            first = turn * place;
            second = textureLod(heights, place, 0).xy + textureLod(given, place, 0).xy;
            gl_Position = position;
        }";
    let fragment = "#version 450
        in vec2 second;
        out vec4 colour;
        uniform sampler2D paint;
        uniform sampler2D heights;
        layout(set = 1) uniform sampler2D other;
        void main() {
            colour = texture(paint, second) + texture(heights, second) + texture(other, second);
        }";
    let output = compile(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]);
    let [vertex, fragment] = &output.modules[..] else { panic!("{:?}", output.diagnostics) };
    output.modules.iter().for_each(validate);
    let location = |(module, name)| number_of(module, name, Decoration::Location);
    let varyings = [(vertex, "turn"), (vertex, "place"), (vertex, "second"), (fragment, "second")];
    assert_eq!(varyings.map(location), [1, 3, 1, 1]);
    let binding = |name| number_of(fragment, name, Decoration::Binding);
    assert_eq!(["heights", "paint", "other"].map(binding), [1, 2, 0]);
    assert_eq!(number_of(vertex, "heights", Decoration::Binding), 1);
    assert!(messages(&output.diagnostics).contains("`paint` needs a binding; it gets the first"));
}

#[test]
fn text_that_is_right_for_opengl_stays_opengls() {
    let text = "#version 450\nin vec4 position; void main() { gl_Position = position; }";
    let output = compile(&[(Stage::Vertex, text)]);
    assert_eq!((output.dialect.api, messages(&output.diagnostics).as_str()), (Api::OpenGl, ""));
}

#[test]
fn text_that_only_glslang_takes_is_vulkans_with_a_warning() {
    let text = "#version 330
        layout(std140) uniform Frame { layout(offset = 16) vec4 position; };
        void main() { gl_Position = position; }";
    let output = compile(&[(Stage::Vertex, text)]);
    validate(&output.modules[0]);
    assert_eq!(output.dialect.api, Api::Vulkan);
    assert!(messages(&output.diagnostics).contains("OpenGL refuses it: an offset"));
}

#[test]
fn stages_that_disagree_are_not_excused_as_vulkans() {
    let vertex = "#version 450\nout vec2 place; void main() { place = vec2(0); }";
    let fragment = "#version 450\nin vec2 plaec; out vec2 c; void main() { c = plaec; }";
    let output = compile(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]);
    assert!(output.modules.is_empty());
}

#[test]
fn spirv_by_number_is_valid() {
    let text = r#"#version 450
        #extension GL_EXT_spirv_intrinsics : require
        #extension GL_ARB_gpu_shader_int64 : require
        #define GL_ARB_shader_stencil_export 1
        #define Address spirv_type(capabilities = [5347], id = 32, 5349, int)
        spirv_execution_mode(extensions = ["SPV_EXT_shader_stencil_export"], 5027);
        spirv_decorate(capabilities = [5013], 11, 5014) out int gl_FragStencilRef;
        spirv_decorate(30, 5) flat in uvec2 address;
        spirv_instruction(id = 120) Address to_pointer(uint64_t address);
        spirv_instruction(id = 61) int load(Address from, spirv_literal int flags, spirv_literal int n);
        void main() { gl_FragStencilRef = load(to_pointer(packUint2x32(address)), 2, 4); }"#;
    let output = compile(&[(Stage::Fragment, text)]);
    assert_eq!(messages(&output.diagnostics), "");
    validate(&output.modules[0]);
    assert_eq!(number_of(&output.modules[0], "address", Decoration::Location), 5);
}

#[test]
fn blocks_of_shared_memory_are_valid() {
    let text = "#version 450
        #extension GL_EXT_shared_memory_block : require
        shared Floats { float floats[4]; };
        shared Words { uint words[4]; };
        layout(binding = 0) buffer Result { uint result; };
        void main() { floats[1] = 1.0; result = words[1]; }";
    validate(&compile(&[(Stage::Compute, text)]).modules[0]);
}

#[test]
fn mistakes_in_the_extensions_are_named() {
    let cases = [
        ("spirv_instruction(id = 9999) void f();", "SPIR-V has no instruction 9999"),
        ("spirv_instruction(set = \"A\") void f();", "needs an `id`"),
        ("spirv_instruction(id = 0) void f() {}", "cannot have a body"),
        ("spirv_type(id = 34) x;", "not supported for OpTypeEvent"),
        ("spirv_storage_class(5338) vec4 x;", "the storage class 5338"),
        ("spirv_literal int x;", "cannot be used on a global variable"),
        ("shared A { int a; }; shared int b;", "must be in a block"),
        ("vector<float, 5> x;", "2, 3 or 4 components"),
    ];
    for (declaration, wanted) in cases {
        let text = format!(
            "#version 450
            #extension GL_EXT_spirv_intrinsics : require
            #extension GL_EXT_shared_memory_block : require
            #extension GL_EXT_long_vector : require
            {declaration} void main() {{}}"
        );
        let output = compile(&[(Stage::Compute, &text)]);
        let messages = messages(&output.diagnostics);
        assert!(output.modules.is_empty() && messages.contains(wanted), "{messages}");
    }
}
