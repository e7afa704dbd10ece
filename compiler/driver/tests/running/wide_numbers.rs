//! Doubles, 64-bit atomics and float atomics in HLSL and WGSL, and on the chips that lack them.
//! GLSL's are in tests/shaders/precision.

use super::*;

const WITH_DOUBLES: &[Target] =
    &[Target::Gfx803, Target::Gfx1030, Target::Gfx1201, Target::Cypress, Target::Cayman];
const GCN: &[Target] = &[Target::Gfx803, Target::Gfx1030, Target::Gfx1201];

/// Checks the first buffer, which starts as zeros, in the interpreter and on each chip.
fn check(name: &str, text: &str, chips: &[Target], expected: &[&str]) {
    let emulated = chips.iter().map(|&target| (target, false));
    for (target, interpret) in emulated.chain([(Target::Gfx1030, true)]) {
        let mut request = RunRequest { target, interpret, ..request(name, text) };
        let zeros = BufferInput { source: BufferSource::Zeros, ..Default::default() };
        request.inputs.buffers.insert("0.0".into(), zeros);
        let preview = finished(&mut Previewer::new(&request).unwrap());
        let rows = preview.buffers[0].rows.iter().take(expected.len());
        let values: Vec<&str> = rows.map(|row| row.after.as_str()).collect();
        assert_eq!(values, expected, "on {target}, interpreted: {interpret}");
    }
}

fn refusal(name: &str, text: &str, target: Target) -> String {
    let compiled = shaderscope::compile(&[Source::text(name, text)], target, &Options::default());
    compiled.unwrap_err().remove(0).message
}

#[test]
fn hlsl_computes_with_doubles() {
    let text = "RWStructuredBuffer<double> results;
        [numthreads(1, 1, 1)] void main() {
            double one = results[5] + 1;
            uint low, high;
            asuint(one, low, high);
            results[0] = asdouble(low + 1, high);
            results[1] = one * 0.1;
            results[2] = one * 0.1f;
            results[3] = fma(one * 0.1, 10.0L, -one);
            results[4] = mul(double2x2(0, 0.1, 0, 0), double2(one, one)).x;
        }";
    // A literal without a suffix has all the bits of a double.
    let expected =
        ["1.0000000000000002", "0.1", "0.10000000149011612", "5.551115123125783e-17", "0.1"];
    check("a.hlsl", text, WITH_DOUBLES, &expected);
    assert_eq!(refusal("a.hlsl", text, Target::Rv770), "this chip has no doubles");
}

#[test]
fn wgsl_computes_with_doubles() {
    let text = "enable wgpu_f64;
        @group(0) @binding(0) var<storage, read_write> results: array<f64, 4>;
        @compute @workgroup_size(1) fn main() {
            let one = results[3] + 1.0;
            results[0] = one * 0.1;
            results[1] = floor(one * 123456789012.75lf);
            results[2] = f64(f32(one * 0.1) * f32(one));
        }";
    check("a.wgsl", text, WITH_DOUBLES, &["0.1", "123456789012.0", "0.10000000149011612"]);
}

#[test]
fn atomics_of_64_bits_carry_into_the_high_dword() {
    let hlsl = "RWStructuredBuffer<uint64_t> results;
        [numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex, uint3 group : SV_GroupID) {
            if (any(group != 0)) return;
            InterlockedAdd(results[0], 0x80000000ull);
            InterlockedMax(results[1], uint64_t(lane) << 32 | (3 - lane));
        }";
    let wgsl = "@group(0) @binding(0) var<storage, read_write> results: array<atomic<u64>, 2>;
        @compute @workgroup_size(4)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x > 3u || id.y > 0u { return; }
            atomicAdd(&results[0], 0x80000000lu);
            atomicMax(&results[1], (u64(id.x) << 32u) | u64(3u - id.x));
        }";
    let expected = ["8589934592", "12884901888"];
    check("a.hlsl", hlsl, GCN, &expected);
    check("a.wgsl", wgsl, GCN, &expected);
    assert!(refusal("a.hlsl", hlsl, Target::Cayman).contains("64-bit"));
}

#[test]
fn floats_are_added_atomically_where_the_chip_can() {
    let text = "@group(0) @binding(0) var<storage, read_write> results: array<atomic<f32>, 2>;
        @compute @workgroup_size(4)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x > 3u || id.y > 0u { return; }
            atomicAdd(&results[0], f32(id.x) + 0.125);
            atomicExchange(&results[1], 2.5);
        }";
    check("a.wgsl", text, &[Target::Gfx1100, Target::Gfx1201], &["6.5", "2.5"]);
    assert!(refusal("a.wgsl", text, Target::Gfx1030).contains("no 32-bit fadd"));
}

#[test]
fn doubles_are_compared_atomically_where_the_chip_can() {
    let text = "#version 450
        #extension GL_EXT_shader_atomic_float2 : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Results { double least, greatest; };
        void main() {
            double value = (double(gl_LocalInvocationIndex) - 2.0) * 0.1lf;
            atomicMin(least, value);
            atomicMax(greatest, value);
        }";
    check("a.comp", text, &[Target::Gfx1030], &["-0.2", "0.1"]);
    assert!(refusal("a.comp", text, Target::Gfx1100).contains("no 64-bit fmin"));
}

#[test]
fn hlsl_compares_and_exchanges_floats_by_their_bits() {
    let text = "RWByteAddressBuffer results;
        [numthreads(1, 1, 1)] void main(uint3 group : SV_GroupID) {
            if (any(group != 0)) return;
            float previous;
            results.InterlockedCompareStoreFloatBitwise(0, 0, 1.5);
            results.InterlockedCompareExchangeFloatBitwise(0, 1.5, 2, previous);
            results.Store(4, uint(previous * 2));
            results.InterlockedCompareStoreFloatBitwise(8, asfloat(0x80000000), 1.0);
        }";
    check("a.hlsl", text, GCN, &[&2f32.to_bits().to_string(), "3", "0"]);
}
