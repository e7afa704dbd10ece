//! SPIR-V's decorations, operands, scopes and modes either reach the machine code or are refused by name.

use shaderscope::{Options, Source, Target};

/// A compute shader with two buffers of `Pair`, an image, and pointers to the buffers' members.
fn module(annotations: &str, body: &str) -> String {
    format!(
        r#"OpCapability Shader
        OpCapability VulkanMemoryModel
        OpCapability GroupNonUniform
        OpCapability Float16
        OpMemoryModel Logical Vulkan
        OpEntryPoint GLCompute %main "main" %one %other %image
        OpExecutionMode %main LocalSize 128 1 1
        {annotations}
        OpDecorate %Pair Block
        OpMemberDecorate %Pair 0 Offset 0
        OpMemberDecorate %Pair 1 Offset 32
        OpDecorate %one Binding 0
        OpDecorate %other Binding 1
        OpDecorate %image Binding 2
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %bool = OpTypeBool
        %int = OpTypeInt 32 1
        %half = OpTypeFloat 16
        %float = OpTypeFloat 32
        %ivec4 = OpTypeVector %int 4
        %Pair = OpTypeStruct %int %int
        %Image = OpTypeImage %int 1D 0 0 0 2 R32i
        %to_pair = OpTypePointer StorageBuffer %Pair
        %to_int = OpTypePointer StorageBuffer %int
        %to_image = OpTypePointer UniformConstant %Image
        %zero = OpConstant %int 0
        %device = OpConstant %int 1
        %workgroup = OpConstant %int 2
        %shader_call = OpConstant %int 6
        %release = OpConstant %int 0x4
        %publish_buffers = OpConstant %int 0x2044
        %look_for_images = OpConstant %int 0x4802
        %one = OpVariable %to_pair StorageBuffer
        %other = OpVariable %to_pair StorageBuffer
        %image = OpVariable %to_image UniformConstant
        %main = OpFunction %void None %signature
        %start = OpLabel
        %one_x = OpAccessChain %to_int %one %zero
        %one_y = OpAccessChain %to_int %one %device
        %other_x = OpAccessChain %to_int %other %zero
        %handle = OpLoad %Image %image
        {body}
        OpReturn
        OpFunctionEnd"#
    )
}

/// The instructions that touch memory or wait for stores, each with `glc` if it has that.
fn accesses(name: &str, text: &str) -> Vec<String> {
    let assembly = assembly(name, text);
    let kinds = ["s_buffer_load", "buffer_", "image_", "ds_", "s_waitcnt_vscnt", "exp pos"];
    let lines = assembly
        .lines()
        .map(str::trim)
        .filter(|line| kinds.iter().any(|kind| line.starts_with(kind)));
    let describe = |line: &str| {
        let opcode = line.split(' ').next().unwrap();
        if line.contains(" glc") { format!("{opcode} glc") } else { opcode.to_owned() }
    };
    lines.map(describe).collect()
}

fn assembly(name: &str, text: &str) -> String {
    let options = Options { validate: true, ..Options::default() };
    let executables =
        shaderscope::compile(&[Source::text(name, text)], Target::Gfx1030, &options).unwrap();
    aco::assembly_text(&executables[0])
}

fn accesses_of(annotations: &str, body: &str) -> Vec<String> {
    accesses("a.spvasm", &module(annotations, body))
}

fn refusal(sources: &[Source]) -> String {
    let error =
        shaderscope::compile(sources, Target::Gfx1030, &Options::default()).unwrap_err().remove(0);
    assert!(error.span.is_some(), "{error:?}");
    error.message
}

#[test]
fn aliased_buffers_keep_their_order() {
    let body = "OpStore %other_x %device \n %x = OpLoad %int %one_x \n OpStore %other_x %x";
    assert!(accesses_of("", body).contains(&"s_buffer_load_dword".to_owned()));
    for promise in ["", "OpMemberDecorate %Pair 1 NonWritable", "OpDecorate %one NonWritable"] {
        let aliased = format!("OpDecorate %one Aliased \n OpDecorate %other Aliased \n {promise}");
        assert_eq!(
            accesses_of(&aliased, body),
            ["buffer_store_dword", "buffer_load_dword", "buffer_store_dword"]
        );
    }
}

#[test]
fn each_side_of_a_copy_has_its_own_operands() {
    let copy = |operands: &str| accesses_of("", &format!("OpCopyMemory %one_y %one_x {operands}"));
    assert_eq!(
        copy("Aligned 4 MakePointerVisible %device"),
        ["buffer_load_dword glc", "buffer_store_dword"]
    );
    assert_eq!(
        copy("MakePointerAvailable %device Aligned 4"),
        ["buffer_load_dword", "buffer_store_dword glc", "s_waitcnt_vscnt"]
    );
    assert_eq!(copy("Volatile"), ["buffer_load_dword glc", "buffer_store_dword glc"]);
}

#[test]
fn a_load_of_a_whole_block_obeys_its_members() {
    let found = accesses_of("OpMemberDecorate %Pair 1 Volatile", "%unused = OpLoad %Pair %one");
    assert!(found.contains(&"buffer_load_dword glc".to_owned()), "{found:?}");
}

#[test]
fn a_barrier_publishes_what_is_before_it_and_looks_for_what_is_after() {
    let body = "OpStore %one_x %device \n OpMemoryBarrier %device %publish_buffers \n OpStore %one_y %device";
    assert_eq!(
        accesses_of("", body)[..3],
        ["buffer_store_dword glc", "s_waitcnt_vscnt", "buffer_store_dword"]
    );
    let read = |before: &str, operands: &str| {
        let read = format!("%texel = OpImageRead %ivec4 %handle %zero {operands}");
        accesses_of(
            "",
            &format!(
                "{before} \n {read} \n %x = OpCompositeExtract %int %texel 0 \n OpStore %one_x %x"
            ),
        )
    };
    assert_eq!(read("", "")[0], "image_load");
    assert_eq!(read("OpMemoryBarrier %device %look_for_images", "")[0], "image_load glc");
    assert_eq!(read("", "MakeTexelVisible|NonPrivateTexel %device")[0], "image_load glc");
    let unused = "%unused = OpImageRead %ivec4 %handle %zero VolatileTexel";
    assert_eq!(read(unused, "VolatileTexel")[..2], ["image_load glc", "image_load glc"]);
}

#[test]
fn an_atomic_orders_the_memory_that_it_works_on() {
    let body = "OpStore %one_x %device \n %old = OpAtomicIAdd %int %one_y %device %release %device";
    assert_eq!(
        accesses_of("", body),
        ["buffer_store_dword", "s_waitcnt_vscnt", "buffer_atomic_add"]
    );
}

const NARROW: &str = "%bits = OpLoad %int %one_x
    %wide = OpBitcast %float %bits
    %narrow = OpFConvert %half %wide
    %whole = OpConvertFToS %int %narrow
    OpStore %one_y %whole";

#[test]
fn a_conversion_rounds_as_it_is_told() {
    let rounds_down = |annotation| {
        assembly("a.spvasm", &module(annotation, NARROW)).contains("v_cvt_pkrtz_f16_f32")
    };
    assert!(rounds_down("OpDecorate %narrow FPRoundingMode RTZ"));
    assert!(!rounds_down("OpDecorate %narrow FPRoundingMode RTE"));
}

#[test]
fn what_is_not_honoured_is_refused_by_name_and_place() {
    let cases = [
        ("OpDecorate %whole FPRoundingMode RTZ", NARROW, "FPRoundingMode on OpConvertFToS"),
        ("OpDecorate %whole SaturatedConversion", NARROW, "decoration SaturatedConversion"),
        ("OpMemberDecorate %Pair 0 PerViewNV", "", "decoration PerViewNV"),
        ("OpExecutionMode %main ContractionOff", "", "execution mode ContractionOff"),
        ("", "OpMemoryBarrier %shader_call %release", "scope ShaderCall"),
        ("", "%first = OpGroupNonUniformElect %bool %workgroup", "scope Workgroup"),
        ("", "%texel = OpImageRead %ivec4 %handle %zero Bias %device", "image operand Bias"),
        ("", "%x = OpLoad %int %one_x NoAliasINTELMask %zero", "memory operand NoAlias"),
    ];
    for (annotations, body, name) in cases {
        let message = refusal(&[Source::text("a.spvasm", module(annotations, body))]);
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn a_loop_that_waits_for_another_invocation_stays() {
    let text = "#version 450
        layout(local_size_x = 256) in;
        layout(binding = 0) buffer Out { uint seen; };
        shared uint turn;
        void main() {
            seen = turn;
            while (turn != gl_LocalInvocationIndex) {}
            turn = gl_LocalInvocationIndex + 1u;
        }";
    assert_eq!(
        accesses("a.comp", text).iter().filter(|opcode| *opcode == "ds_read_b32").count(),
        2
    );
}

#[test]
fn any_mention_of_a_sample_narrows_the_sample_mask() {
    let masks = |statement: &str| {
        let text = format!(
            "#version 450
            layout(location = 0) sample in float depth;
            layout(location = 0) out int mask;
            void main() {{ {statement} mask = gl_SampleMaskIn[0]; }}"
        );
        assembly("a.frag", &text).contains("v_and_b32")
    };
    assert!(!masks(""));
    assert!(masks("float unused = depth;") && masks("if (false) mask = int(gl_SamplePosition.x);"));
}

#[test]
fn a_helper_test_sees_an_earlier_demotion() {
    let text = "#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) in float x;
        layout(location = 0) out float slope;
        void main() {
            bool before = gl_HelperInvocation;
            if (x > 0.5) demote;
            slope = dFdx(float(before != gl_HelperInvocation));
        }";
    assert!(assembly("a.frag", text).contains("quad_perm"));
}

#[test]
fn stores_finish_before_a_position_that_no_parameter_follows() {
    let text = "#version 450
        layout(binding = 0) buffer Marks { int marks[]; };
        void main() { marks[gl_VertexIndex] = 1; gl_Position = vec4(gl_VertexIndex); }";
    assert_eq!(accesses("a.vert", text), ["buffer_store_dword", "s_waitcnt_vscnt", "exp"]);
}
