//! The front end by itself: valid SPIR-V, diagnostics and limits.

use core_pipeline::Options;
use core_source::{FileId, SourceFile};
use shaderscope_hlsl::{Dialect, Output, Unit};

/// Between them, these use most of the two languages. Each has its number of entry points.
const SHADERS: [(Dialect, &str, usize); 4] = [
    (Dialect::Hlsl, include_str!("shaders/pixel.hlsl"), 1),
    (Dialect::Hlsl, include_str!("shaders/compute.hlsl"), 1),
    (Dialect::Hlsl, include_str!("shaders/patches.hlsl"), 5),
    (Dialect::Slang, include_str!("shaders/scene.slang"), 2),
];

fn compile(dialect: Dialect, text: &str) -> Output {
    let unit = Unit { file: FileId(0), dialect, stage: None, named_stage: None };
    shaderscope_hlsl::compile(&[SourceFile::new("a", text)], unit, &Options::default())
}

fn validate(words: &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    outside_tool::output_of("spirv-val", &["--target-env", "vulkan1.1", "-"], &bytes);
}

/// The first error, with its help.
fn error(dialect: Dialect, declarations: &str, body: &str) -> String {
    let text =
        format!("{declarations}\nfloat4 main(float4 v : V) : SV_Target {{ {body}; return v; }}");
    let errors = compile(dialect, &text).diagnostics;
    let first = errors.iter().find(|it| it.is_error());
    first
        .map(|it| format!("{}; {}", it.message, it.help.as_deref().unwrap_or_default()))
        .unwrap_or_default()
}

#[test]
fn spirv_val_accepts_every_module() {
    for (dialect, text, count) in SHADERS {
        let output = compile(dialect, text);
        assert_eq!(
            output.modules.len(),
            count,
            "{:?} {:?}",
            output.diagnostics,
            output.open_choice
        );
        for module in output.modules {
            validate(&module.words);
        }
    }
}

#[test]
fn position_is_a_system_value_only_in_direct3d_9() {
    let vertex = "float4 Place(float4 at : POSITION) : POSITION { return at; }";
    let pixel =
        "sampler map; float4 Paint(float2 uv : TEXCOORD0) : COLOR { return tex2D(map, uv); }";
    let names_position = |text: &str| {
        let words = &compile(Dialect::Hlsl, text).modules[0].words;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        String::from_utf8_lossy(&bytes).contains("gl_Position")
    };
    assert!(!names_position(vertex));
    assert!(names_position(&format!("{vertex} {pixel}")));
}

#[test]
fn a_variable_may_have_the_name_of_its_structure() {
    let declarations = "struct Light { float4 colour; }; ConstantBuffer<Light> Light;";
    assert_eq!(
        error(Dialect::Hlsl, declarations, "Light own = Light; v = own.colour * Light.colour"),
        ""
    );
}

#[test]
fn no_prefix_of_a_shader_panics() {
    for (dialect, text, _) in SHADERS {
        // A cut inside a word is much like one after it.
        for (end, _) in
            text.match_indices(|letter: char| !letter.is_alphanumeric() && letter != ' ')
        {
            let output = compile(dialect, &text[..end]);
            let has_reason = output.open_choice.is_some() || !output.diagnostics.is_empty();
            assert!(has_reason || !output.modules.is_empty(), "{}", &text[..end]);
        }
    }
}

#[test]
fn too_large_a_meshlet_is_refused_at_its_array() {
    let text = "struct V { float4 at : SV_Position; };
        [outputtopology(\"triangle\")] [numthreads(1, 1, 1)]
        void main(out vertices V corners[257], out indices uint3 triangles[1]) {}";
    let error = &compile(Dialect::Hlsl, text).diagnostics[0];
    assert!(error.message.contains("at most 256 vertices") && error.span.is_some(), "{error:?}");
}

#[test]
fn mistakes_are_explained() {
    let cases = [
        ("", "v = saturat(v)", "did you mean `saturate`?"),
        ("", "vec3 n", "write `float3`"),
        ("", "v = v.xy", "a `float2` cannot be converted to a `float4`"),
        ("", "if (v > 0) v = 1", "use `any(...)`"),
        ("float gain;", "gain = 1", "the application sets it"),
        ("Texture2D t;", "t.Sampel(v)", "did you mean `Sample`?"),
        ("Texture2D a, b;", "Texture2D t = a; if (v.x) t = b", "one of several resources"),
        ("float f(float x) { return f(x); }", "f(1)", "calls itself"),
        ("float unused() { return nothing; }", "", "`nothing` is not declared"),
        ("", "HitObject hit", "ray-tracing pipelines"),
        ("", "RayQuery<0, 1> query", "opacity micromaps"),
        ("", "RayQuery<0, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query", "opacity micromaps"),
        ("", "RayQuery<RAY_FLAG_FORCE_OMM_2_STATE> query", "opacity micromaps"),
        ("", "v.x = RAY_FLAG_FORCE_OMM_2_STATE", "opacity micromaps"),
    ];
    for (declarations, body, wanted) in cases {
        let error = error(Dialect::Hlsl, declarations, body);
        assert!(error.contains(wanted), "{body}: {error}");
    }
    for (declarations, feature) in
        [("interface I {}", "interfaces"), ("T f<T>(T x) { return x; }", "generics")]
    {
        let error = error(Dialect::Slang, declarations, "");
        assert!(error.contains(feature) && error.contains("slangc"), "{error}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let deep = |open: &str, close: &str| format!("{}v{}", open.repeat(5000), close.repeat(5000));
    let methods: String = (1..500).map(|n| format!("void m{n}() {{ m{}(); }}", n - 1)).collect();
    let cases = [
        (String::new(), deep("(", ")")),
        (String::new(), deep("abs(", ")")),
        (String::new(), deep("if (v.x) {", ";}")),
        (String::new(), deep("(float4)", "")),
        (format!("struct S {{ void m0() {{}} {methods} }};"), "S s; s.m499()".to_owned()),
        ("template<int N> struct A { A<N + 1> a; };".to_owned(), "A<0> a".to_owned()),
        ("template<int N> void f() { f<N + 1>(); }".to_owned(), "f<0>()".to_owned()),
    ];
    for (declarations, body) in cases {
        let error = error(Dialect::Hlsl, &declarations, &body);
        assert!(error.contains("limit"), "{declarations:.40} {body:.40}: {error}");
    }
}

#[test]
fn what_is_within_the_limits_fits_on_the_stack() {
    let deep = |open: &str, close: &str| format!("v = {}v{}", open.repeat(180), close.repeat(180));
    let calls: String = (1..2000).map(|n| format!("void f{n}() {{ f{}(); }}", n - 1)).collect();
    assert_eq!(error(Dialect::Hlsl, &format!("void f0() {{}} {calls}"), "f1999()"), "");
    for body in [deep("saturate(", ")"), deep("(", ")"), format!("v = v{}", " % v".repeat(5000))] {
        assert_eq!(error(Dialect::Hlsl, "", &body), "");
    }
}

#[test]
fn what_would_be_read_wrongly_is_refused() {
    let choice =
        "Texture2D a, b; static Texture2D current; bool use_b() { current = b; return true; }";
    for (declarations, body, message) in [
        (choice, "current = a; if (v.x > 0) use_b()", "one of several"),
        (choice, "current = a; v.y = v.x > 0 && use_b()", "one of several"),
    ] {
        assert!(error(Dialect::Hlsl, declarations, body).contains(message), "{body}");
    }
}

#[test]
fn an_atomic_may_name_a_texel_s_only_component() {
    let body = "InterlockedAdd(counts[uint2(v.xy)].r, 1)";
    assert_eq!(error(Dialect::Hlsl, "RWTexture2D<uint> counts;", body), "");
}

#[test]
fn a_structure_of_slang_s_needs_no_semicolon() {
    let declarations = "struct A { float x; } struct B { A a; } struct C { B b; } c;";
    assert_eq!(error(Dialect::Slang, declarations, "v.x = c.b.a.x"), "");
}

#[test]
fn a_texture_has_a_length() {
    assert_eq!(error(Dialect::Hlsl, "Texture2D image;", "v.xy /= image.Length.xy"), "");
}

#[test]
fn differentiation_is_refused_by_name() {
    let message =
        error(Dialect::Slang, "float f(float x) { return no_diff x; }", "bwd_diff(f)(v.x)");
    assert!(message.starts_with("automatic differentiation"), "{message}");
}

#[test]
fn one_condition_chooses_a_whole_vector_before_hlsl_2021() {
    let text = "float4 main(float4 v : V) : SV_Target { return v.x > 0 ? v : 1; }";
    let unit = Unit { file: FileId(0), dialect: Dialect::Hlsl, stage: None, named_stage: None };
    let mut options = Options::default();
    options.hlsl.version = Some(2018);
    let output = shaderscope_hlsl::compile(&[SourceFile::new("a", text)], unit, &options);
    validate(&output.modules[0].words);
}
