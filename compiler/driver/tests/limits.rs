//! The limits of docs/limits.md, through the whole compiler and on a test thread's 2 MB of stack.

use shaderscope::{Options, Source, Target, compile};

/// The first error on either family, if there is one.
fn refusal(source: &Source) -> Option<String> {
    let compile = |target| compile(std::slice::from_ref(source), target, &Options::default()).err();
    compile(Target::Gfx1030)
        .or_else(|| compile(Target::Cypress))
        .map(|errors| errors[0].message.clone())
}

fn assert_past_limit(source: &Source) {
    let refusal = refusal(source);
    assert!(
        refusal.as_ref().is_some_and(|message| message.contains("limit")),
        "{}: {refusal:?}",
        source.name
    );
}

fn glsl(body: String) -> Source {
    let main = format!("void main() {{ float x = u; {body} gl_FragColor = vec4(x); }}");
    Source::text("a.frag", format!("#version 130\nuniform float u;\n{main}"))
}

fn nested(depth: usize, open: &str, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn nir(declarations: &str, body: &str) -> Source {
    let head = "shader: MESA_SHADER_VERTEX\ndecl_function main () (entrypoint)";
    Source::text("a.nir", format!("{head}\n{declarations}\nimpl main {{\n{body}}}\n"))
}

#[test]
fn control_flow_nests_up_to_its_limit() {
    for open in ["if (x > u) { x = sin(x);", "while (x > u) { x = sin(x);"] {
        assert_eq!(refusal(&glsl(nested(126, open, "", "}"))), None);
        assert_past_limit(&glsl(nested(130, open, "", "}")));
    }
}

#[test]
fn chains_and_ladders_are_not_nesting() {
    let ladder = |arm: fn(usize) -> String| (0..300).map(arm).collect::<String>();
    for body in [
        format!("x = u{};", " + u".repeat(3000)),
        format!("{} x = 0.0;", ladder(|n| format!("if (u < {n}.0) x = sin(x); else "))),
        format!("x = {} 0.0;", ladder(|n| format!("u < {n}.0 ? {n}.5 : "))),
    ] {
        assert_eq!(refusal(&glsl(body)), None);
    }
}

#[test]
fn nir_text_has_limits_on_nesting_and_types() {
    let loops = |depth| nir("", &nested(depth, "loop {\n", "", "break\n}\n"));
    assert_eq!(refusal(&loops(250)), None);
    assert_past_limit(&loops(260));
    assert_past_limit(&nir("decl_var function_temp vec4[65536][65536] a", ""));
}

#[test]
fn size_includes_and_ids_have_limits() {
    let header = [0x0723_0203, 0x1_0000, 0, u32::MAX, 0u32];
    assert_past_limit(&Source::binary(
        "a.spv",
        header.into_iter().flat_map(u32::to_le_bytes).collect(),
    ));
    let nops = [0x0723_0203, 0x1_0000, 0, 1, 0]
        .into_iter()
        .chain(std::iter::repeat_n(1u32 << 16, 1_100_000));
    assert_past_limit(&Source::binary("nops.spv", nops.flat_map(u32::to_le_bytes).collect()));
    assert_past_limit(&Source::text("nops.spvasm", "OpNop\n".repeat(530_000)));
    assert_past_limit(&Source::text("large.frag", " ".repeat(9 << 20)));
    assert_past_limit(&Source::text("stage-unknown.glsl", " ".repeat(5 << 20)));
    assert_past_limit(&Source::text("itself.frag", "#include \"itself.frag\"\n"));
}

#[cfg(feature = "wgsl")]
#[test]
fn wgsl_is_refused_before_naga_recurses_too_deeply() {
    let wgsl = |body: String| {
        let head = "@fragment fn main(@location(0) u: f32) -> @location(0) vec4f";
        Source::text("a.wgsl", format!("{head} {{ var x = u; {body} return vec4f(x); }}"))
    };
    assert_eq!(
        refusal(&wgsl(format!(
            "/* {0} /* */ {0} */ {1}",
            "-".repeat(999),
            "x += u * 0.5;".repeat(300)
        ))),
        None
    );
    assert_past_limit(&wgsl(format!("x = u{};", " + u".repeat(50_000))));
    assert_past_limit(&wgsl(format!("x = {}u;", "- ".repeat(50_000))));
    assert_past_limit(&wgsl(format!("{} {{}}", "if u > x { x += 1.0; } else ".repeat(20_000))));
    assert_past_limit(&wgsl("x += u;".repeat(60_000)));
}

#[cfg(feature = "wgsl")]
#[test]
fn one_of_many_wgsl_entry_points_with_overrides_must_be_picked() {
    let kernels: String =
        (0..100).map(|n| format!("@compute @workgroup_size(q) fn k{n}() {{}}\n")).collect();
    let sources = [Source::text("a.wgsl", format!("override q = 1u;\n{kernels}"))];
    assert_past_limit(&sources[0]);
    assert!(
        compile(
            &sources,
            Target::Gfx1030,
            &Options { entry: Some("k99".into()), ..Options::default() }
        )
        .is_ok()
    );
}

#[test]
fn a_constant_that_empties_an_array_is_named() {
    let text = "#version 450\nlayout(local_size_x = 1) in;\nlayout(constant_id = 0) const int N = 4;\n\
                shared float a[N];\nvoid main() { a[0] = 1.0; }";
    let options = Options { spec_constants: [(0, "0".into())].into(), ..Options::default() };
    let error =
        compile(&[Source::text("a.comp", text)], Target::Gfx1030, &options).unwrap_err().remove(0);
    assert!(error.message.contains("`N`"), "{error}");
    assert!(error.span.is_some_and(|span| text[span.range()].len() < 20), "{error:?}");
}

#[cfg(feature = "wgsl")]
#[test]
fn long_wgsl_keeps_its_text_and_its_lines_in_the_spirv() {
    let text = format!(
        "// {}\nfn half(x: f32) -> f32 {{\nreturn x / 2;\n}}\n\
         @fragment fn main(@location(0) u: f32) -> @location(0) vec4f {{\nvar x = u;\n\n\
         for (var i = 0; i < 9; i++) {{\nif x > 1 {{\nx = sin(x);\n}} else {{\nswitch i {{\ndefault {{\nx = half(cos(x));\n}}}}}}}}\n\
         return vec4f(x);\n}}",
        "é".repeat(70_000)
    );
    let modules =
        shaderscope::to_spirv(&[Source::text("a.wgsl", &text)], &Options::default()).unwrap();
    let module = core_source::SpirvModule { words: modules[0].1.clone(), ..Default::default() };
    let reflection = spirv::reflect(&module, core_source::FileId(0)).unwrap();
    assert_eq!(reflection.files[0].text, text);
    let listing = spirv::disassemble(&module).unwrap();
    let instructions = listing.lines.iter().filter(|line| line.text.contains("Op"));
    let sourced: Vec<_> = instructions.zip(reflection.spans).collect();
    for (opcode, source) in
        [("OpFDiv", "return x / 2;"), (" Sin ", "x = sin(x);"), (" Cos ", "x = half(cos(x));")]
    {
        let span = sourced.iter().find(|(line, _)| line.text.contains(opcode)).unwrap().1.unwrap();
        assert_eq!(&text[span.start as usize..span.end as usize], source);
    }
}

#[test]
fn nir_cannot_declare_impossible_sizes() {
    let declaring = |stage: &str, line: &str| {
        let body = "decl_function main () (entrypoint)\nimpl main {\n}\n";
        Source::text("a.nir", format!("shader: MESA_SHADER_{stage}\n{line}\n{body}"))
    };
    for (stage, field) in [
        ("GEOMETRY", "gs.vertices_out"),
        ("GEOMETRY", "gs.invocations"),
        ("TESS_CTRL", "tess.vertices_out"),
    ] {
        assert_past_limit(&declaring(stage, &format!("{field}: 2147483647")));
    }
    for field in ["component=4", "component=255", "stream=4"] {
        assert_past_limit(&nir(
            &format!("decl_var shader_out vec3 o (location=VARYING_SLOT_VAR0, {field})"),
            "",
        ));
    }
    let gather = |component: u8| {
        let body = "32 %0 = deref_var &s\n32x2 %1 = load_const (0x0, 0x0)\n\
                    32x4 %2 = tg4 %0 (texture_deref), %0 (sampler_deref), %1 (coord)";
        nir(
            "decl_var uniform sampler2D s",
            &format!("{body} (dim=2D, dest_type=float, gather_component={component})\n"),
        )
    };
    assert_eq!(refusal(&gather(3)), None);
    assert_past_limit(&gather(33));
    assert_eq!(refusal(&nir("decl_var shader_temp uint[2][1] table", "")), None);
    for declaration in
        ["shader_temp uint[2][0] table", "shader_out vec4[0] o (location=VARYING_SLOT_VAR0)"]
    {
        assert!(
            refusal(&nir(&format!("decl_var {declaration}"), ""))
                .unwrap()
                .contains("without a length")
        );
    }
}

#[test]
fn initial_values_far_into_buffers_are_refused() {
    let initialised = |binding, offset| {
        format!("decl_var ubo int a{binding} (binding={binding}, offset={offset}) = {{ 0x1 }}\n")
    };
    assert_past_limit(&nir(&initialised(0, 4_000_000_000u32), ""));
    assert_past_limit(&nir(&(initialised(0, 200_000) + &initialised(1, 200_000)), ""));
    let far = "decl_var ubo int far (binding=0, offset=4000000000)\n".to_owned();
    assert_eq!(refusal(&nir(&(far + &initialised(0, 200_000)), "")), None);
}

#[test]
fn spilled_lane_masks_must_fit_the_lanes_of_the_vgprs() {
    // A large workgroup leaves each wave few VGPRs, and a divergent loop carries its booleans as masks.
    let compile_with = |count: usize| {
        let each = |statement: fn(usize) -> String| (0..count).map(statement).collect::<String>();
        let text = format!(
            "#version 450\nlayout(local_size_x = 1024) in;\nlayout(binding = 0) buffer B {{ uint result; }};\n\
             void main() {{ uint x = gl_LocalInvocationIndex; {} for (; x < result; x++) {{ {} }} {} result = x; }}",
            each(|n| format!("bool t{n} = false;\n")),
            each(|n| format!("t{n} = t{n} != (x == {n}u);\n")),
            each(|n| format!("x = t{n} ? x * x : x;\n")),
        );
        compile(&[Source::text("a.comp", text)], Target::Gfx900, &Options::default()).map(drop)
    };
    assert_eq!(compile_with(100), Ok(()));
    let error = compile_with(1000).unwrap_err().remove(0);
    assert!(error.message.contains("more lane masks") && error.span.is_some(), "{error}");
}
