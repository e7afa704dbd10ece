//! What SPIR-V can say and no front end of ours writes.

use super::vulkan_glsl::words_after;

/// A kernel of four lanes. `%own` points at the lane's word of `%results`, and `body` must make
/// the `%result` that goes there. It ends in the block that it likes.
fn kernel(declarations: &str, body: &str) -> Vec<u32> {
    let text = format!(
        r#"OpCapability Shader
        OpCapability Float16
        OpCapability VariablePointers
        OpCapability ReplicatedCompositesEXT
        OpExtension "SPV_EXT_replicated_composites"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index
        OpExecutionMode %main LocalSize 4 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %to_word ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %results DescriptorSet 0
        OpDecorate %results Binding 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        %four = OpConstant %uint 4
        %ten = OpConstant %uint 10
        %words = OpTypeArray %uint %four
        %block = OpTypeStruct %words
        %to_block = OpTypePointer StorageBuffer %block
        %to_word = OpTypePointer StorageBuffer %uint
        %to_input = OpTypePointer Input %uint
        %results = OpVariable %to_block StorageBuffer
        %index = OpVariable %to_input Input
        {declarations}
        %main = OpFunction %void None %function
        %start = OpLabel
        %lane = OpLoad %uint %index
        %is_low = OpULessThan %bool %lane %two
        %own = OpAccessChain %to_word %results %zero %lane
        {body}
        OpStore %own %result
        OpReturn
        OpFunctionEnd"#
    );
    words_after("a.spvasm", &text)
}

#[test]
fn a_selected_pointer_leads_into_either_variable() {
    let declarations = "%pair = OpTypeVector %uint 2
        %pairs = OpTypeArray %pair %four
        %holder = OpTypeStruct %uint %pairs
        %to_pair = OpTypePointer Workgroup %pair
        %to_pairs = OpTypePointer Workgroup %pairs
        %to_holder = OpTypePointer Workgroup %holder
        %to_shared = OpTypePointer Workgroup %uint
        %plain = OpVariable %to_pairs Workgroup
        %nested = OpVariable %to_holder Workgroup";
    let body = "%a = OpAccessChain %to_pair %plain %lane
        %b = OpAccessChain %to_pair %nested %one %lane
        %a_y = OpAccessChain %to_shared %a %one
        %b_y = OpAccessChain %to_shared %b %one
        OpStore %a_y %one
        OpStore %b_y %two
        %chosen = OpSelect %to_pair %is_low %a %b
        %chosen_y = OpAccessChain %to_shared %chosen %one
        %old = OpAtomicIAdd %uint %chosen_y %two %zero %ten
        %new = OpLoad %uint %b_y
        %result = OpIMul %uint %old %new";
    assert_eq!(kernel(declarations, body), [2, 2, 24, 24]);
}

#[test]
fn a_pointer_walks_along_its_array_in_a_loop() {
    let body = "%first = OpAccessChain %to_word %results %zero %zero
        OpBranch %header
        %header = OpLabel
        %at = OpPhi %to_word %first %start %next %step
        %arrived = OpPtrEqual %bool %at %own
        OpLoopMerge %end %step None
        OpBranchConditional %arrived %end %step
        %step = OpLabel
        %next = OpPtrAccessChain %to_word %at %one
        OpBranch %header
        %end = OpLabel
        OpStore %at %ten
        %stored = OpLoad %uint %own
        %steps = OpPtrDiff %uint %at %first
        %result = OpIAdd %uint %stored %steps";
    assert_eq!(kernel("", body), [10, 11, 12, 13]);
}

#[test]
fn the_sides_of_a_selection_may_meet_before_its_merge() {
    let body = "OpSelectionMerge %end None
        OpBranchConditional %is_low %join %high
        %high = OpLabel
        %is_two = OpIEqual %bool %lane %two
        OpBranchConditional %is_two %end %join
        %join = OpLabel
        %way = OpPhi %uint %one %start %two %high
        %tens = OpIMul %uint %way %ten
        OpBranch %end
        %end = OpLabel
        %result = OpPhi %uint %four %high %tens %join";
    assert_eq!(kernel("", body), [10, 10, 4, 20]);
}

#[test]
fn constants_are_converted_replicated_and_chosen_whole() {
    let declarations = "%float = OpTypeFloat 32
        %half = OpTypeFloat 16
        %four_words = OpTypeVector %uint 4
        %odd = OpSpecConstant %float 2049
        %rounded = OpSpecConstantOp %half FConvert %odd
        %wide = OpSpecConstantOp %float FConvert %rounded
        %yes = OpSpecConstantTrue %bool
        %five = OpTypeStruct %four_words %uint
        %tens = OpSpecConstantCompositeReplicateEXT %four_words %ten
        %filled = OpSpecConstantComposite %five %tens %four
        %empty = OpConstantNull %five
        %picked = OpSpecConstantOp %five Select %yes %filled %empty";
    let body = "%whole = OpConvertFToU %uint %wide
        %last = OpCompositeExtract %uint %picked 1
        %lanes = OpCompositeConstructReplicateEXT %four_words %lane
        %part = OpCompositeExtract %four_words %picked 0
        %sums = OpIAdd %four_words %lanes %part
        %sum = OpCompositeExtract %uint %sums 3
        %most = OpIAdd %uint %whole %last
        %result = OpIAdd %uint %most %sum";
    assert_eq!(kernel(declarations, body), [2062, 2063, 2064, 2065]);
}
