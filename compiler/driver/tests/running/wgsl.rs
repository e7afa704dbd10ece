//! What WGSL promises beyond SPIR-V, and how the rest of it is refused.

use super::*;

const WORDS: &str = "@group(0) @binding(0) var<storage, read_write> words: array<u32, 4>;\n";

/// The interpreter, and chips old and new.
fn on_each_engine(text: &str, check: impl Fn(Preview)) {
    let chips = [Target::Gfx803, Target::Gfx1100, Target::Cayman].map(|target| (target, false));
    for (target, interpret) in chips.into_iter().chain([(Target::Gfx1030, true)]) {
        println!("on {target}, interpreted: {interpret}");
        let preview = finished(
            &mut Previewer::new(&RunRequest { target, interpret, ..request("a.wgsl", text) })
                .unwrap(),
        );
        assert_eq!(preview.diagnostics, []);
        check(preview);
    }
}

fn words(preview: &Preview) -> Vec<&str> {
    preview.buffers[0].rows.iter().map(|row| row.after.as_str()).collect()
}

/// A kernel in which `far` is 1000 and `zero` is 0, though the compiler can't know it.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{WORDS}{declarations}\n@compute @workgroup_size(1) fn main(@builtin(num_workgroups) groups: vec3u) {{\n\
         let far = 1000u * groups.x; let zero = groups.x - 1u;\n{body} }}"
    )
}

fn refusal(text: &str) -> (String, usize) {
    let errors =
        shaderscope::compile(&[Source::text("a.wgsl", text)], Target::Gfx1030, &Options::default());
    let error = errors.unwrap_err().remove(0);
    let line = text[..error.span.unwrap().start as usize].matches('\n').count() + 1;
    (format!("{} {}", error.message, error.help.unwrap_or_default()), line)
}

#[test]
fn a_discarded_pixel_still_serves_its_neighbours_derivatives() {
    let text = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var slope = 0.2;
        if u32(at.x) % 2u == 1u { discard; slope = 0.6; }
        return vec4f(dpdxFine(slope), 0.0, 0.0, 1.0); }";
    on_each_engine(text, |preview| {
        assert_eq!(preview.picture.unwrap().rgba[..8], [102, 0, 0, 255, 0, 0, 0, 255])
    });
}

#[test]
fn a_discarded_pixel_writes_no_memory() {
    let text = "struct Counts { kept: atomic<u32>, stored: u32 }
        @group(0) @binding(0) var<storage, read_write> counts: Counts;
        fn thin_out(x: u32) { if x % 2u == 1u { discard; counts.stored = 7u; } }
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            thin_out(u32(at.x));
            atomicAdd(&counts.kept, 1u);
            return vec4f(dpdx(at.x)); }";
    on_each_engine(text, |preview| assert_eq!(words(&preview), ["512", "0"]));
}

#[test]
fn an_index_out_of_range_stays_within_its_variable() {
    let declarations =
        "var<workgroup> shared_words: array<u32, 3>; var<private> own: array<u32, 80>;";
    let body = "var local: array<u32, 2>; var vector = vec3u(); var matrix = mat2x2f();
        shared_words[far] = 1u; own[far] = 2u; local[far] = 3u; vector[far] = 4u; matrix[far][far] = 5.0;
        words[0] = shared_words[2] + 10u * own[79]; words[1] = local[1] + 10u * vector.z;
        words[2] = u32(matrix[1].y); words[far] = local[far];";
    on_each_engine(&kernel(declarations, body), |preview| {
        assert_eq!(words(&preview), ["21", "43", "5", "3"])
    });
}

#[test]
fn a_load_out_of_range_gives_zero_or_a_value_of_its_buffer() {
    let declarations = "@group(0) @binding(1) var image: texture_2d<u32>;
        @group(0) @binding(2) var<storage> list: array<u32>;
        @group(0) @binding(3) var<uniform> table: array<vec4u, 2>;";
    let body = "words[0] = textureLoad(image, vec2u(far), far).w; words[1] = textureLoad(image, vec2u(15u, 2u), 0).y + textureLoad(image, vec2u(far, 2u), 0).z;
        words[2] = u32(list[far * far] == list[arrayLength(&list) - 1u]); words[3] = table[far].x;";
    on_each_engine(&kernel(declarations, body), |preview| {
        assert_eq!(words(&preview), ["0", "15", "1", "3"])
    });
}

#[test]
fn arithmetic_has_no_undefined_cases() {
    let body = "words[0] = 7u / zero + 10u * (7u % zero) + cleared; words[1] = 1u << (far + 1u);
        words[2] = u32(-f32(far)) + u32(i32(f32(far) * 1e20) > 2000000000);
        words[3] = u32((i32(zero) - 2147483647 - 1) / (i32(zero) - 1)) >> 28u;";
    let text = kernel("var<workgroup> cleared: u32;", body);
    on_each_engine(&text, |preview| assert_eq!(words(&preview), ["7", "512", "1", "8"]));
}

#[test]
fn subgroups_may_be_enabled_and_one_invocation_elected() {
    for directives in [
        "enable subgroups;",
        "enable f16, subgroups;",
        "enable subgroups, f16; requires subgroup_id;",
    ] {
        let text = format!(
            "{directives}\n{WORDS}@compute @workgroup_size(8) fn main(@builtin(subgroup_invocation_id) lane: u32) {{\n\
             if lane > 2u {{ let total = subgroupAdd(lane); if subgroupElect() {{ words[0] = 100u * subgroupBroadcast(lane, 3) + total; }} }} }}"
        );
        let preview = finished(&mut Previewer::new(&request("a.wgsl", &text)).unwrap());
        assert_eq!(words(&preview)[0], "325");
    }
}

#[test]
fn a_call_may_take_a_pointer_to_a_part_of_a_variable() {
    let declarations = "var<private> own: array<vec2u, 2>;
        fn add(to: ptr<function, u32>, n: u32) -> u32 { *to += n; return *to; }
        fn fill(pair: ptr<private, vec2u>) { *pair = vec2u(4u, 5u); }";
    let body =
        "var local = array(1u, 2u, 3u); let sum = add(&local[zero + 1u], 10u); fill(&own[1]);
        words = array(local[0], local[1], sum, own[1].y + own[0].y);";
    on_each_engine(&kernel(declarations, body), |preview| {
        assert_eq!(words(&preview), ["1", "12", "12", "5"])
    });
}

#[test]
fn packed_dot_products_read_signed_and_unsigned_bytes() {
    let body =
        "words = array(dot4U8Packed(far, 0x0102u), u32(-dot4I8Packed(far, 0x0102u)), 0u, 0u);";
    on_each_engine(&kernel("", body), |preview| {
        assert_eq!(words(&preview), ["467", "45", "0", "0"])
    });
}

#[test]
fn an_external_texture_is_sampled_as_a_2d_one() {
    let picture = |ty: &str| {
        let text = format!(
            "@group(0) @binding(0) var video: {ty}; @group(0) @binding(1) var smoothly: sampler;
             @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
                return textureSampleBaseClampToEdge(video, smoothly, uv * f32(textureDimensions(video).x) / 50.0); }}"
        );
        finished(&mut Previewer::new(&request("a.wgsl", &text)).unwrap()).picture.unwrap()
    };
    assert_eq!(picture("texture_external"), picture("texture_2d<f32>"));
}

#[test]
fn a_refusal_has_its_line_and_is_in_the_words_of_wgsl() {
    let nested = format!("fn f() -> f32 {{\nreturn {}1.0{}; }}", "(".repeat(200), ")".repeat(200));
    let cases = [
        ("\nfn f(cell: ptr<storage, u32, read_write>) {}", "unrestricted_pointer_parameters"),
        ("fn f(a: vec3f, b: vec2f) {\nlet c = a + b; }", "`vec3<f32>` and `vec2<f32>`"),
        ("fn f(a: f32) {\nif a * 2.0 {} }", "`a * 2.0`"),
        ("\n@fragment fn f() -> @location(0) f32 {}", "must return `f32`"),
        ("\n@compute @workgroup_size(1) fn f() { discard; }", "stage"),
        ("\nenable no_such_thing;", "no_such_thing"),
        ("fn f() {\nlet n = bufferLength(1); }", "`bufferLength` is not supported"),
        (
            "@group(0) @binding(0) var v: texture_external; fn f() {\nlet c = textureLoad(v, vec2i()); }",
            "external",
        ),
        (&nested, "limit of 199"),
    ];
    for (text, words) in cases {
        let (message, line) = refusal(text);
        assert!(message.contains(words) && line == 2, "line {line}: {message}");
        assert!(!message.contains(['[', '{']) && !message.contains("naga::"), "{message}");
    }
}
