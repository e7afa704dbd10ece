//! What 16-bit types gain, from each language, and that images still give the right texels.

use shaderscope::run::{RunRequest, Verdict, bisect};
use shaderscope::{DumpRequest, IrKind, Options, Request, Source, Target, explore};

const FILTER: &str = include_str!("../../../assets/projects/halves/filter.comp");
const PACKING_CHIPS: [Target; 4] =
    [Target::Gfx900, Target::Gfx1030, Target::Gfx1100, Target::Gfx1201];

fn assembly(name: &str, text: &str, target: Target) -> String {
    let mut options = Options { validate: true, ..Options::default() };
    options.hlsl.enable_16bit_types = true;
    let report = explore(&Request {
        sources: vec![Source::text(name, text)],
        targets: vec![target],
        dumps: vec![DumpRequest::new(target, IrKind::Isa)],
        options,
        ..Request::default()
    });
    assert!(!report.is_refused(), "{name}: {:?}", report.diagnostics);
    report.dumps[0].iter().map(|dump| dump.listing.to_string()).collect()
}

fn highest_vgpr(assembly: &str) -> usize {
    let words = assembly.split([' ', ',', '\n']);
    words.filter_map(|word| word.strip_prefix('v')?.parse().ok()).max().unwrap()
}

#[test]
fn halves_take_half_the_registers_and_instructions() {
    let floats = FILTER.replace("#define HALF 1", "#define HALF 0");
    for target in PACKING_CHIPS {
        let [narrow, wide] = [FILTER, &floats].map(|text| assembly("filter.comp", text, target));
        let count = |text: &str| text.matches(" v_").count();
        assert!(10 * count(&narrow) < 6 * count(&wide), "{target}:\n{narrow}\n{wide}");
        assert!(10 * highest_vgpr(&narrow) < 6 * highest_vgpr(&wide), "{target}:\n{narrow}");
    }
}

#[test]
fn every_language_reaches_packed_instructions() {
    let hlsl = |ty: &str| {
        format!(
            "RWStructuredBuffer<{ty}4> data;
             [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {{
                 data[id] = data[id] * data[id + 64] + data[id + 128];
             }}"
        )
    };
    let wgsl = "enable f16;
        @group(0) @binding(0) var<storage, read_write> data: array<vec4<f16>>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32) {
            data[id] = data[id] * data[id + 64] + data[id + 128];
        }";
    let mut shaders = Vec::new();
    if cfg!(feature = "hlsl") {
        shaders.extend(["half", "min16float", "float16_t"].map(|ty| ("a.comp.hlsl", hlsl(ty))));
    }
    if cfg!(feature = "wgsl") {
        shaders.push(("a.wgsl", wgsl.to_owned()));
    }
    for (name, text) in shaders {
        let code = assembly(name, &text, Target::Gfx1100);
        assert_eq!(code.matches("v_pk_fma_f16").count(), 2, "{text}\n{code}");
    }
}

const IMAGES: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2, rgba16f) writeonly uniform image2D result;
void main() {
    i16vec2 place = i16vec2(gl_GlobalInvocationID.xy);
    f16vec2 uv = f16vec2(place) * 0.125hf;
    f16vec4 sum = f16vec4(textureGrad(picture, vec2(uv), vec2(uv * 0.25hf), vec2(uv.yx * 0.125hf)));
    sum += f16vec4(texelFetch(picture, ivec2(place.yx), 1));
    sum.xy += f16vec4(textureLod(layers, vec3(uv.yxx), float(uv.y))).yw;
    imageStore(result, ivec2(place), vec4(sum));
}";

#[test]
fn images_take_and_give_halves() {
    let code = assembly("a.comp", IMAGES, Target::Gfx1030);
    assert_eq!(code.matches("a16 d16").count(), 4, "{code}");
    assert!(code.contains("image_sample_d_g16"), "{code}");
    for target in PACKING_CHIPS.into_iter().chain([Target::Gfx803]) {
        let sources = vec![Source::text("a.comp", IMAGES)];
        let report = bisect(&RunRequest { sources, target, ..RunRequest::default() }).unwrap();
        assert!(matches!(report.verdict, Verdict::NoFault), "{target}: {:?}", report.verdict);
    }
}
