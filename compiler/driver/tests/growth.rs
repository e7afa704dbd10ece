//! Small inputs that would grow without bound are refused, or are compiled without growing.

use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{Diagnostic, Options, Source, Target};

/// What a browser's worker has.
const STACK_BYTES: usize = 8 << 20;

fn compile(source: Source, target: Target) -> Result<(), Diagnostic> {
    let run = move || shaderscope::compile(&[source], target, &Options::default());
    let outcome =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
    outcome.map(drop).map_err(|mut errors| errors.remove(0))
}

fn fragment(functions: &str, body: &str) -> Source {
    let text = format!(
        "#version 450
        #extension GL_EXT_control_flow_attributes : require
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 colour;
        {functions}
        void main() {{ float x = v.x, y = v.y; int k = int(v.z); {body} colour = vec4(x); }}"
    );
    Source::text("growth.frag", text)
}

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn assert_refused(source: Source, reason: &str) {
    let error = compile(source, Target::Gfx1030).unwrap_err();
    assert!(error.message.contains(reason), "{}", error.message);
    assert!(
        error.span.is_some_and(|span| !span.range().is_empty()),
        "`{}` names no place",
        error.message
    );
}

/// `f0` to `fN`, each of which does `body` with `f` standing for the one before.
fn call_chain(length: usize, body: &str) -> Source {
    let link =
        |i| format!("float f{}(float a) {{ {} }}\n", i + 1, body.replace("f(", &format!("f{i}(")));
    fragment(
        &format!("float f0(float a) {{ return a * v.x; }}\n{}", repeated(length, link)),
        &format!("x = f{length}(x);"),
    )
}

#[test]
fn calls_that_double_at_each_level_are_refused_before_inlining() {
    assert_refused(call_chain(40, "return f(f(a));"), "more than 1000000 instructions");
}

#[test]
fn nesting_counts_through_calls_and_early_returns() {
    let body = "a *= v.y; if (a > v.z) return a;".repeat(30) + "return f(a);";
    assert_refused(call_chain(10, &body), "more than 256 levels of control flow");
}

#[test]
fn copies_of_a_large_array_count_as_instructions() {
    let body = format!(
        "float a[60000], b[60000]; a[k] = x; {} x = a[k + 1];",
        "b = a; a = b;".repeat(500)
    );
    assert_refused(fragment("", &body), "limit of 1000000 instructions");
}

#[test]
fn a_large_array_with_a_dynamic_index_is_refused() {
    assert_refused(
        fragment("", "float a[10000000]; a[k] = x; x = a[k + 1];"),
        "limit of 262144 bytes",
    );
}

#[test]
fn many_breaks_times_many_variables_give_code_in_proportion() {
    const COUNT: usize = 300;
    // The loop leaves in its second round, at the variable that `last` names.
    let test = format!(
        "[require]\nGLSL >= 1.30\nSIZE 2 2\n[vertex shader passthrough]\n[fragment shader]
        uniform int last;
        void main() {{
            {}
            while (true) {{ {} }}
            int sum = 0;
            {}
            gl_FragColor = vec4(sum == {COUNT} + last + 1);
        }}
        \n[test]\nuniform int last 123\ndraw rect -1 -1 2 2\nprobe all rgba 1 1 1 1\n",
        repeated(COUNT, |i| format!("int t{i} = 0;")),
        repeated(COUNT, |i| format!("t{i} += 1; if (t{i} * {i} == 2 * last && t{i} == 2) break;")),
        repeated(COUNT, |i| format!("sum += t{i};")),
    );
    let sources = vec![Source::text("breaks.shader_test", test)];
    for target in [Target::Gfx803, Target::Gfx1100, Target::Rv770, Target::Cypress] {
        let executables = shaderscope::compile(&sources, target, &Options::default()).unwrap();
        assert!(executables.last().unwrap().code.len() < 400 * COUNT, "{target}");
        let request = RunRequest { sources: sources.clone(), target, ..RunRequest::default() };
        assert_eq!(run_test(&request), Outcome::Pass, "{target}");
    }
}

#[test]
fn more_phis_than_a_back_end_can_take_are_refused() {
    // Halves cannot move to scratch memory as other variables do.
    let halves = |count| {
        let body = format!(
            "{} while (x < y) {{ {} }} {}",
            repeated(count, |i| format!("float16_t t{i} = float16_t(x);")),
            repeated(count, |i| format!("t{i} += float16_t(y); if (t{i} > float16_t(1.0)) break;")),
            repeated(count, |i| format!("x *= float(t{i});")),
        );
        fragment("#extension GL_EXT_shader_explicit_arithmetic_types : require\n", &body)
    };
    assert_refused(halves(600), "limit of 320000 instructions");
    assert_refused(halves(1100), "branches hand on");
}

#[test]
fn large_constants_are_counted_together() {
    let text = format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %length = OpConstant %uint 250000
        %array = OpTypeArray %uint %length
        {}
        %main = OpFunction %void None %function
        %entry = OpLabel
        OpReturn
        OpFunctionEnd",
        repeated(5000, |i| format!("%null{i} = OpConstantNull %array\n"))
    );
    assert_refused(Source::text("growth.spvasm", text), "limit of 4194304 numbers");
}

#[test]
fn unrolling_stops_short_of_a_billion_copies() {
    let loops = repeated(3, |i| format!("[[unroll]] for (int i{i} = 0; i{i} < 1000; i{i}++)"));
    compile(fragment("", &(loops + "x = x * y + 1.0;")), Target::Gfx1030).unwrap();
}

/// Without a bound, each `continue` would put all that follows it one level deeper.
#[test]
fn removing_jumps_does_not_nest_deeper_than_the_stack_allows() {
    let level = format!(
        "while (true) {{ {} if (x > v.w) break;",
        "x *= y; if (x > y) continue;".repeat(31)
    );
    compile(fragment("", &(level.repeat(60) + &"}".repeat(60))), Target::Cypress).unwrap();
}
