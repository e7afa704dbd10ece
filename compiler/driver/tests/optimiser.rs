//! What the optimisers make of GLSL, and what they say about it.

use shaderscope::{DumpRequest, IrKind, Options, Request, Source, Target};

const PRELUDE: &str = "#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 c;
layout(binding = 0) uniform U { int n; };
";

const BOTH_FAMILIES: [Target; 2] = [Target::Gfx1030, Target::Cypress];

struct Compiled {
    nir: String,
    isa: String,
    remarks: Vec<String>,
}

fn compile_without(skip: &[&str], target: Target, text: &str) -> Compiled {
    let options = Options {
        validate: true,
        skip: skip.iter().map(|&it| it.to_owned()).collect(),
        ..Options::default()
    };
    let report = shaderscope::explore(&Request {
        sources: vec![Source::text("a.frag", PRELUDE.to_owned() + text)],
        targets: vec![target],
        dumps: [IrKind::Nir, IrKind::Isa].map(|kind| DumpRequest::new(target, kind)).to_vec(),
        options,
        timeline: true,
        remarks: true,
        ..Request::default()
    });
    let own = report.targets.first().unwrap_or_else(|| panic!("{:?}", report.diagnostics));
    assert!(own.diagnostics.is_empty(), "{:?}", own.diagnostics);
    let [nir, isa] = [0, 1].map(|at| report.dumps[at][0].listing.to_string());
    let remarks = own
        .timeline
        .iter()
        .flat_map(|step| &step.remarks)
        .map(|remark| remark.message.clone())
        .collect();
    Compiled { nir, isa, remarks }
}

fn compile(target: Target, text: &str) -> Compiled {
    compile_without(&[], target, text)
}

impl Compiled {
    fn says(&self, words: &str) -> bool {
        self.remarks.iter().any(|remark| remark.contains(words))
    }

    fn count(&self, mnemonic: &str) -> usize {
        self.isa.matches(mnemonic).count()
    }
}

#[test]
fn branch_hints_are_honoured_and_a_flattened_branch_says_how_to_keep_it() {
    let long = "c = sin(c * c.yzwx); c = exp(c) / c.wxyz; c = sqrt(c + v) * cos(c); c = log(c * c.zxwy + v);";
    // R600 flattens up to 200 instructions unasked.
    let long = &long.repeat(6);
    for target in BOTH_FAMILIES {
        let branch = |hint: &str, body: &str| {
            compile(target, &format!("void main() {{ c = v; {hint} if (v.x > 0.5) {{ {body} }} }}"))
        };
        let flattened = branch("", "c.y *= v.z;");
        assert!(!flattened.nir.contains("if ") && flattened.says("[[dont_flatten]]"));
        assert!(branch("[[dont_flatten]]", "c.y *= v.z;").nir.contains("if "));
        assert!(
            branch("", long).nir.contains("if ")
                && !branch("[[flatten]]", long).nir.contains("if ")
        );
    }
}

#[test]
fn loop_hints_are_honoured_and_a_kept_loop_says_why() {
    for target in BOTH_FAMILIES {
        let repeat = |hint: &str, bound: &str| {
            compile(
                target,
                &format!(
                    "void main() {{ c = v; {hint} for (int i = 0; i < {bound}; i++) c = sin(c); }}"
                ),
            )
        };
        assert!(
            !repeat("", "3").nir.contains("loop ")
                && repeat("[[dont_unroll]]", "3").nir.contains("loop ")
        );
        assert!(
            repeat("", "300").nir.contains("loop ")
                && !repeat("[[unroll]]", "300").nir.contains("loop ")
        );
        assert!(repeat("", "n").says("not unrolled: the trip count is unknown"));
    }
}

#[test]
fn a_remark_names_the_rule() {
    let compiled = compile(Target::Gfx1030, "void main() { c = vec4(int(gl_FragCoord.x) * 8); }");
    assert!(compiled.says("rule integer.mul_by_pow2"), "{:?}", compiled.remarks);
    assert!(
        compiled.says("in a VGPR because it depends on gl_FragCoord"),
        "{:?}",
        compiled.remarks
    );
}

#[test]
fn a_loop_that_must_run_takes_one_branch_an_iteration() {
    let counted = "void main() { c = v; for (int i = 0; i < 100; i++) c = sin(c); }";
    assert_eq!(compile(Target::Gfx900, counted).count("branch"), 1);
    assert_eq!(compile_without(&["opt_loop_rotate"], Target::Gfx900, counted).count("branch"), 2);
}

#[test]
fn a_waterfall_loop_ends_in_one_branch() {
    let text = "layout(binding = 1) uniform sampler2D images[];
                void main() { c = texture(images[nonuniformEXT(int(v.z))], v.xy); }";
    assert_eq!(compile(Target::Gfx803, text).count("s_branch"), 0);
    assert_eq!(compile_without(&["optimize_post_ra"], Target::Gfx803, text).count("s_branch"), 1);
}

#[test]
fn uniform_halves_behind_a_pointer_are_scalar_loads() {
    let text = "#extension GL_EXT_shader_explicit_arithmetic_types : require
                layout(buffer_reference) readonly buffer Lamp { float power; f16vec4 tint; };
                layout(push_constant) uniform P { Lamp lamp; };
                void main() { c = vec4(lamp.tint) * v; }";
    assert_eq!(compile(Target::Gfx1030, text).count("global_load"), 0);
}

#[test]
fn a_conversion_to_half_precision_joins_its_product_unless_precise() {
    let narrowed = |qualifier: &str| {
        let text = format!(
            "#extension GL_EXT_shader_explicit_arithmetic_types : require
             void main() {{ {qualifier} float p = v.x * v.y; c = vec4(sqrt(float16_t(p))); }}"
        );
        compile(Target::Gfx1030, &text).count("v_fma_mixlo_f16")
    };
    assert_eq!([narrowed(""), narrowed("precise")], [1, 0]);
}

#[test]
fn indexing_an_array_of_input_matrices_reads_only_the_column_asked_for() {
    let text =
        "layout(location = 1) flat in mat3 turns[3]; void main() { c = vec4(turns[n][1].x); }";
    assert_eq!(compile(Target::Cypress, text).nir.matches("@load_input").count(), 3);
}
