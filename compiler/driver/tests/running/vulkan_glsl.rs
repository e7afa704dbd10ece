//! What the rarer constructs of Vulkan's GLSL and SPIR-V compute. The expected numbers are worked
//! out from each extension's specification.

use super::*;

/// The words of the first buffer after one workgroup, on which the interpreter and old and new
/// chips must agree.
pub fn words_after(name: &str, text: &str) -> Vec<u32> {
    let engines = [(Target::Gfx1030, true), (Target::Gfx803, false), (Target::Gfx1100, false)];
    let results = engines.map(|(target, interpret)| {
        let mut request = RunRequest { target, interpret, ..request(name, text) };
        request.inputs.workgroups = [1, 1, 1];
        request.options.validate = true;
        let preview = finished(&mut Previewer::new(&request).unwrap());
        assert_eq!(preview.diagnostics, []);
        let rows = preview.buffers[0].rows.iter();
        rows.map(|row| row.after.parse().unwrap()).collect::<Vec<u32>>()
    });
    assert!(results.iter().all(|words| *words == results[0]), "{results:?}");
    results[0].clone()
}

/// A kernel of eight lanes, each with its number in `lane` and a word of its own.
fn kernel(extensions: &[&str], declarations: &str, body: &str) -> Vec<u32> {
    let directive = |name| format!("#extension GL_{name} : require\n");
    let extensions: String = extensions.iter().map(directive).collect();
    let text = format!(
        "#version 450\n{extensions}layout(local_size_x = 8) in;
        layout(set = 0, binding = 0) buffer Results {{ uint words[8]; }};
        {declarations}
        void main() {{ uint lane = gl_LocalInvocationIndex; {body} }}"
    );
    words_after("a.comp", &text)
}

#[test]
fn shared_blocks_are_views_of_one_memory() {
    let extensions = ["EXT_shared_memory_block", "EXT_shader_explicit_arithmetic_types_int8"];
    let declarations = "shared Bytes { uint8_t bytes[32]; };
        layout(std140) shared Padded { uint every_fourth[2]; };
        shared Late { layout(offset = 4) uint second; };";
    let body = "for (uint i = lane; i < 32; i += 8) bytes[i] = uint8_t(i);
        barrier();
        words[lane] = lane < 2 ? every_fourth[lane] : second;";
    let words = kernel(&extensions, declarations, body);
    assert_eq!(words[..3], [0x03020100, 0x13121110, 0x07060504]);
}

#[test]
fn lanes_rotate_within_their_cluster() {
    let body = "words[lane] = subgroupClusteredRotate(lane, 3, 4) * 10;
        uint above = subgroupRotate(lane, gl_NumWorkGroups.x + gl_SubgroupSize);
        if (lane < 7) words[lane] += above;";
    assert_eq!(kernel(&["KHR_shader_subgroup_rotate"], "", body), [31, 2, 13, 24, 75, 46, 57, 60]);
}

#[test]
fn instructions_types_and_built_ins_by_number() {
    let declarations = r#"
        #define Pair spirv_type(id = 23, spirv_type(id = 21, 32, 0), 2)
        spirv_decorate(11, 27) spirv_storage_class(1) uvec3 local_id;
        spirv_instruction(id = 132) uint product(uint a, uint b);
        spirv_instruction(id = 81) uint part(Pair whole, spirv_literal uint index);
        spirv_instruction(id = 62) void store(spirv_by_reference uint target, uint value);
        spirv_instruction(set = "GLSL.std.450", id = 38) uint least(uint a, uint b);"#;
    let body = "Pair pair = uvec2(lane, 7);
        store(words[lane], least(product(part(pair, 1), local_id.x), 30));";
    let words = kernel(&["EXT_spirv_intrinsics"], declarations, body);
    assert_eq!(words, [0, 7, 14, 21, 28, 30, 30, 30]);
}

#[test]
fn a_global_may_start_with_what_only_the_run_knows() {
    let declarations = "uint twice = 2 * gl_LocalInvocationIndex;
        uint next() { return ++twice; }
        uint odd = next() + gl_DeviceIndex;";
    let words = kernel(&["EXT_device_group"], declarations, "words[lane] = odd + twice;");
    assert_eq!(words, [2, 6, 10, 14, 18, 22, 26, 30]);
}

#[test]
fn an_array_of_a_specialised_length_starts_as_zeros() {
    let declarations = "layout(constant_id = 0) const int length = 8;";
    let body = "uint counts[length] = {}; counts[3] += 5; words[lane] = counts[lane];";
    assert_eq!(kernel(&["EXT_null_initializer"], declarations, body), [0, 0, 0, 5, 0, 0, 0, 0]);
}

#[test]
fn hints_and_sized_vectors_change_no_value() {
    let body = "assumeEXT(lane < 8);
        vector<uint, 1 + 2> three = vector<uint, 3>(lane, 1, 2);
        words[lane] = expectEXT(three.x, 0u) + three.length();";
    let words = kernel(&["EXT_expect_assume", "EXT_long_vector"], "", body);
    assert_eq!(words, [3, 4, 5, 6, 7, 8, 9, 10]);
}
