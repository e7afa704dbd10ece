//! The commands, flags, exit statuses and JSON that programs rely on.

use std::process::Command;

use serde_json::Value;

const VERTEX: &str = "#version 450
layout(location = 0) in vec4 corner;
layout(location = 0) out vec2 uv;
void main() { gl_Position = corner; uv = corner.xy; }
";
const FRAGMENT: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
// Café
void main() { colour = vec4(uv * 2.0, sin(uv.x), 1.0); }
";
const TEST: &str = "[require]
GLSL >= 1.30
SIZE 8 8
[vertex shader passthrough]
[fragment shader]
uniform int n;
void main() { gl_FragColor = vec4(float(n / 4) + 1.0, 0.0, 0.0, 1.0); }
[test]
uniform int n -3
draw rect -1 -1 2 2
probe all rgba 1.0 0.0 0.0 1.0
";
const WGSL: &str =
    "@vertex fn place(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner; }
@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f { return fract(at * 0.1); }
";

const GCN_FIGURES: &str = "branches code_bytes copies exports instructions inverse_throughput latency lds lds_bytes \
    max_waves post_sched_sgprs post_sched_vgprs pre_sched_sgprs pre_sched_vgprs salu \
    scratch_bytes sgprs smem smem_clause spilled_sgprs spilled_vgprs spills used_sgprs \
    used_vgprs valu vgprs vmem vmem_clause waits";
const R600_FIGURES: &str = "alu_groups alu_instructions cf cycles dwords fetches gprs lds_bytes max_waves \
    scratch_bytes slot_use spills stack";

struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        [("a.vert", VERTEX), ("a.frag", FRAGMENT), ("a.shader_test", TEST)]
            .iter()
            .for_each(|it| folder.write(it.0, it.1));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn start(&self, program: &str, arguments: &str) -> Ran {
        let output = Command::new(program)
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    fn run(&self, arguments: &str) -> Ran {
        self.start(env!("CARGO_BIN_EXE_shaderscope"), arguments)
    }

    fn out(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments}: {}", ran.err);
        ran.out
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.out(&format!("compile {arguments} --emit json"))).unwrap()
    }

    fn code(&self, arguments: &str) -> Vec<Value> {
        self.json(arguments)["executables"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["code"].clone())
            .collect()
    }
}

#[test]
fn the_json_has_its_keys() {
    let folder = Folder::new();
    for (target, stages, keys) in [
        ("gfx1030", &["vert", "frag"][..], GCN_FIGURES),
        ("cypress", &["fetch", "vert", "frag"], R600_FIGURES),
    ] {
        let json = folder.json(&format!("a.frag a.vert --target {target} --validate --repeat 2"));
        assert!(json["compile_ms"].as_f64().unwrap() > 0.0);
        let executables = json["executables"].as_array().unwrap();
        let mut found: Vec<_> =
            executables.iter().map(|it| it["stages"][0].as_str().unwrap()).collect();
        found.sort_by_key(|name| stages.iter().position(|stage| stage == name));
        assert_eq!(found, stages);
        for executable in executables {
            assert_eq!(executable["wave_size"], 64);
            assert!(
                executable["asm"].is_string()
                    && hex::decode(executable["code"].as_str().unwrap()).is_ok()
            );
            assert!(
                keys.split_whitespace().all(|key| executable["stats"][key].is_u64()),
                "{executable}"
            );
        }
    }
}

#[test]
fn every_command_has_its_flags_examples_and_completions() {
    const COMPILER: &str =
        "--target --skip --wave --ngg --epilogs --fault --entry --validate --api -D --spec --state";
    let folder = Folder::new();
    let script = folder.out("completions bash");
    for (command, shared, own) in [
        ("compile", COMPILER, "--stage --emit --after --remarks --repeat --save-spirv"),
        ("check", COMPILER, "--stage"),
        ("test", COMPILER, ""),
        ("bisect", COMPILER, "--stage --nir-only"),
        ("reduce", COMPILER, "--stage --error --pattern --emit --timeout --output"),
        ("link", COMPILER, "--stage --base --note"),
        ("export", COMPILER, "--stage --base --note --as"),
        ("report", "", "--target --before --after"),
        ("disasm", "", "--target --wave --hex"),
        ("log", "", "--shader --step --link"),
        ("passes", "", "--markdown"),
    ] {
        let help = folder.out(&format!("{command} --help"));
        assert!(help.contains(&format!("Examples:\n  shaderscope {command}")), "{help}");
        for flag in shared.split_whitespace().chain(own.split_whitespace()) {
            let is_listed = help.lines().any(|line| line.split_whitespace().next() == Some(flag));
            assert!(is_listed && script.contains(flag), "{command} {flag}");
        }
    }
    let script = folder.start(env!("CARGO_BIN_EXE_spirv2nir"), "--completions bash").out;
    assert!(
        ["spirv2nir", "--entry", "--fault"].iter().all(|word| script.contains(word)),
        "{script}"
    );
}

#[test]
fn the_json_has_faults_and_remarks_on_request() {
    let folder = Folder::new();
    folder.write(
        "loop.txt",
        FRAGMENT.replace("1.0); }", "1.0); for (int i = 0; i < 2; i++) colour *= uv.y; }"),
    );
    let json = folder.json("loop.txt --stage frag --remarks --fault stale-interp-flag");
    assert_eq!(json["faults"], serde_json::json!(["stale-interp-flag"]));
    let executable = &json["executables"][0];
    assert!(executable["hardware_stage"] == "PS" && executable["notes"].is_array(), "{executable}");
    let is_unrolling =
        |remark: &&Value| remark["pass"].as_str().unwrap().starts_with("opt_loop_unroll");
    let remark = json["remarks"].as_array().unwrap().iter().find(is_unrolling).unwrap();
    assert!(
        remark["stages"][0] == "frag" && remark["file"] == "loop.txt" && remark["line"] == 5,
        "{remark}"
    );
    assert!(remark["message"].is_string() && remark["column"].is_u64(), "{remark}");
}

#[test]
fn log_lists_and_picks_steps() {
    let folder = Folder::new();
    let (nir, code) =
        ("shader: MESA_SHADER_COMPUTE\nname: sum\n", "disasm:\n\ts_endpgm ; bf810000\n");
    folder.write("a.log", format!("{nir}{code}"));
    assert!(folder.out("log a.log").starts_with("1. compute shader sum\n"));
    assert_eq!(folder.out("log a.log --shader 1 --step 2"), code);
    assert!(
        folder.out("log a.log --link https://example.org/").starts_with("https://example.org/#v1.")
    );
}

#[test]
fn every_form_can_be_printed() {
    let folder = Folder::new();
    for (arguments, expected) in [
        ("--emit spirv", "OpEntryPoint Fragment"),
        ("--after spirv_to_nir", "deref_var"),
        ("--emit nir --after opt_dce:2", "impl main"),
        ("--emit nir", "@store_output"),
        ("--emit aco", "export_end"),
        ("--emit clauses --target cayman", "SIN"),
        ("--wave 32 --ngg off --epilogs --skip opt_cse --api vulkan", "s_endpgm"),
    ] {
        assert!(
            folder.out(&format!("compile a.frag {arguments}")).contains(expected),
            "{arguments}"
        );
    }
}

#[test]
fn wrong_usage_is_2_and_a_refusal_is_1() {
    let folder = Folder::new();
    folder.write("bad.frag", FRAGMENT.replace("sin(uv.x)", "sin(vu.x)"));
    folder.write("minified.frag", format!("void main() {{\n{}y; }}", " ".repeat(50_000)));
    folder.write("zero.frag", FRAGMENT.replace("Café", "\0"));
    folder.write("text.spv", FRAGMENT);
    folder.write("a.h", "float f( {");
    folder.write("a.hlsl", "interface ILight {};");
    folder.write(
        "ordered.hlsl",
        "RasterizerOrderedBuffer<uint> counts; float4 main() : SV_Target { return counts[0]++; }",
    );
    folder.write("a.dxil", b"DXBC\0\0\0\0");
    for (arguments, status, message) in [
        ("compile a.frag --target gfx9000", 2, "gfx1030"),
        ("compile a.frag --skip lower_io", 2, "cannot be skipped"),
        ("compile a.frag --after nothing", 2, "no pass `nothing`"),
        ("compile a.frag --emit clauses", 2, "other family"),
        ("compile a.frag --wave 32 --target gfx900", 2, "wave32"),
        ("compile a.frag --state '{\"clip_plane\": 1}'", 2, "no state `clip_plane`"),
        ("compile a.frag -D =1", 2, "macro"),
        ("compile a.frag --spec 9=1", 0, "the id 9"),
        ("compile ordered.hlsl --target gfx900", 0, ""),
        ("compile ordered.hlsl --target gfx803", 1, "no fragment interlock"),
        ("compile bad.frag", 1, "bad.frag:5:43"),
        ("compile minified.frag", 1, "minified.frag:2:50001"),
        ("check a.h", 1, "--stage"),
        ("check a.h --stage frag", 1, "a.h:1:"),
        ("compile a.frag --save-spirv nowhere/a", 1, "cannot write nowhere"),
        ("check bad.frag", 1, "`vu`"),
        ("compile missing.frag", 1, "cannot read missing.frag"),
        ("compile zero.frag", 1, "line 4 has a zero byte"),
        ("compile text.spv", 1, "is text"),
        ("compile a.hlsl", 1, "dxc -spirv"),
        ("compile a.dxil", 1, "DXIL"),
        ("compile a.frag --after opt_dce:99", 1, "did not run"),
        ("compile a.vert --fault assume-fragment-stage", 1, "validation failed after spirv_to_nir"),
        ("compile 'https://example.org/#v1.abc'", 1, "cut short"),
    ] {
        let ran = folder.run(arguments);
        assert!(
            ran.status == status && ran.err.contains(message),
            "{arguments}: {} {}",
            ran.status,
            ran.err
        );
    }
}

#[test]
fn a_file_compiles_however_it_was_saved() {
    let folder = Folder::new();
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{FRAGMENT}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let latin1: Vec<u8> = FRAGMENT.chars().map(|c| c as u8).collect();
    for (name, bytes) in [
        ("b.FRAG", FRAGMENT.replace('\n', "\r\n").into_bytes()),
        ("b.frag.glsl", format!("\u{feff}{}", FRAGMENT.trim_end()).into_bytes()),
        ("b.fs", utf16(u16::to_le_bytes)),
        ("c.frag", utf16(u16::to_be_bytes)),
        ("d.frag", latin1),
        ("quoting.frag", format!("/*\n[test]\n*/\n{FRAGMENT}").into_bytes()),
        ("e.frag", FRAGMENT.replace('\n', "\r").into_bytes()),
    ] {
        folder.write(name, bytes);
        assert_eq!(folder.code(name), folder.code("a.frag"), "{name}");
    }
}

#[test]
fn a_link_spirv_its_assembly_and_an_include_all_give_the_same_code() {
    let folder = Folder::new();
    let expected = folder.code("a.vert a.frag --target gfx900");
    let url = folder.out("link a.vert a.frag --target gfx900 --base https://example.org/tool/");
    assert!(url.starts_with("https://example.org/tool/#") && url.lines().count() == 1);
    assert_eq!(folder.code(&format!("'{}'", url.trim())), expected);
    folder.write("a.spvasm", folder.out("compile a.frag --emit spirv"));
    folder.out("compile a.vert --save-spirv saved");
    assert_eq!(folder.code("saved.vert.spv a.spvasm --target gfx900"), expected);
    assert!(
        folder
            .start(env!("CARGO_BIN_EXE_spirv2nir"), "saved.vert.spv")
            .out
            .contains("MESA_SHADER_VERTEX")
    );
    folder.write("wave.glsl", "float wave(float x) { return sin(x); }");
    let including = FRAGMENT
        .replace("// Café", "#include \"wave.glsl\"")
        .replace("sin", "wave")
        .replace("2.0", "SCALE");
    folder.write("b.frag", including);
    assert_eq!(folder.code("a.vert b.frag --target gfx900 -DSCALE=2.0"), expected);
}

#[test]
fn a_link_tells_apart_two_includes_with_one_name() {
    let folder = Folder::new();
    for (stage, text, gain) in [("vert", VERTEX, "3.0"), ("frag", FRAGMENT, "5.0")] {
        std::fs::create_dir_all(folder.0.path().join(format!("private/{stage}"))).unwrap();
        folder.write(&format!("private/{stage}/gain.glsl"), format!("const float GAIN = {gain};"));
        let including =
            text.replace("void main", "#include \"gain.glsl\"\nvoid main").replace("2.0", "GAIN");
        folder.write(&format!("private/{stage}/a.{stage}"), including);
    }
    let inputs = "private/vert/a.vert private/frag/a.frag";
    let url = folder.out(&format!("link {inputs}"));
    assert_eq!(folder.code(&format!("'{}'", url.trim())), folder.code(inputs));
    assert!(
        link::decode(&url).unwrap().sources.iter().all(|source| !source.name.contains("private"))
    );
}

#[test]
fn state_on_the_command_line_adds_to_a_links_own() {
    let folder = Folder::new();
    folder.write("a.shaderscope", folder.out("link a.frag --state '{\"flat_shading\": true}'"));
    let state = link::decode(&folder.out("link a.shaderscope --state '{\"clip_planes\": 3}'"))
        .unwrap()
        .options
        .state;
    assert_eq!((state.flat_shading, state.clip_planes), (true, 3));
}

#[test]
fn nir_from_any_pass_compiles_onward() {
    let folder = Folder::new();
    let size = |input: &str| folder.json(input)["executables"][1]["stats"]["instructions"].clone();
    for after in ["--after spirv_to_nir", "--after lower_io", "--emit nir"] {
        folder.write("a.nir", folder.out(&format!("compile a.vert a.frag {after}")));
        assert_eq!(size("a.nir --validate"), size("a.vert a.frag"), "{after}");
    }
    folder
        .write("b.nir", folder.out("compile a.frag --after spirv_to_nir").replace("fsin", "fcos"));
    assert!(folder.out("compile b.nir").contains("v_cos_f32"));
}

#[test]
fn wgsl_holds_a_whole_pipeline() {
    let folder = Folder::new();
    folder.write("a.wgsl", WGSL);
    assert_eq!((folder.code("a.wgsl").len(), folder.code("a.wgsl --entry paint").len()), (2, 1));
    assert_eq!(folder.code("a.wgsl --stage frag"), folder.code("a.wgsl --entry paint"));
    assert!(folder.run("compile a.wgsl --stage comp").err.contains("no compute entry point"));
    assert!(
        folder
            .run("compile a.wgsl --stage vert --entry paint")
            .err
            .contains("no vertex entry point named `paint`")
    );
    folder.write(
        "open.wgsl",
        format!("@id(7) override scale: f32;\n{}", WGSL.replace("0.1", "scale")),
    );
    assert_eq!(folder.code("open.wgsl --spec 7=0.1"), folder.code("a.wgsl"));
    folder.write("bad.wgsl", WGSL.replace("fract", "frakt"));
    assert!(folder.run("compile bad.wgsl").err.contains("bad.wgsl:2:"));
    folder.write("library.wgsl", "fn twice(x: f32) -> f32 { return 2 * x; }");
    assert_eq!(folder.run("check library.wgsl").status, 0);
}

#[test]
fn wgsl_that_leaves_a_choice_passes_check_and_asks_for_it_when_compiled() {
    let folder = Folder::new();
    let kernels = "@group(0) @binding(0) var<storage, read_write> o: u32;\n@id(7) override n: u32;\noverride m: u32;\n\
        @compute @workgroup_size(1) fn a() { o = n; }\n@compute @workgroup_size(1) fn b() { o = m; }";
    folder.write("a.wgsl", kernels);
    assert_eq!(folder.run("check a.wgsl").status, 0);
    folder.write(
        "empty.wgsl",
        format!("override q = 0u;\n{kernels}\n@compute @workgroup_size(q) fn c() {{}}"),
    );
    assert!(folder.run("check empty.wgsl").err.contains("empty.wgsl:7:26"));
    folder.write(
        "zero.wgsl",
        format!("override q = 0u;\n{}", kernels.replace("m: u32", "m = 1 / q")),
    );
    let error = folder.run("check zero.wgsl").err;
    assert!(
        error.contains("`b` cannot take: Division by zero") && error.contains("override m = 1 / q"),
        "{error}"
    );
    for (flags, words) in [
        ("", ["`a`, `b` do not make one pipeline", "a.wgsl", "--entry"]),
        (" --entry a", ["`n` has no value", "a.wgsl:2:", "--spec 7="]),
        (" --entry b", ["`m` has no value", "a.wgsl:3:", "`@id`"]),
    ] {
        let error = folder.run(&format!("compile a.wgsl{flags}")).err;
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
    }
}

#[test]
fn a_wgsl_override_with_a_value_that_cannot_work_is_pointed_at() {
    let folder = Folder::new();
    let declarations =
        "override unused = 1.0;\n@id(0) override n = 4u;\nvar<workgroup> a: array<u32, n>;\n";
    for (size, body, value) in
        [("1", "a[0] = 1u;", 0), ("n", "", 100_000), ("1", "var x = 4u / n;", 0)]
    {
        folder.write(
            "a.wgsl",
            format!("{declarations}@compute @workgroup_size({size}) fn k() {{ {body} }}"),
        );
        let error = folder.run(&format!("compile a.wgsl --spec 0={value}")).err;
        assert!(error.contains("a.wgsl:2:") && !error.contains("unused"), "{error}");
    }
}

#[test]
fn a_wgsl_override_takes_a_value_of_its_type_where_it_is_used() {
    let folder = Folder::new();
    folder.write("a.wgsl", WGSL.replace("0.1", "3.0"));
    folder.write(
        "open.wgsl",
        format!("@id(7) override scale: u32;\n{}", WGSL.replace("0.1", "f32(scale)")),
    );
    assert_eq!(folder.code("open.wgsl --spec 7=3"), folder.code("a.wgsl"));
    assert_eq!(folder.code("open.wgsl --stage vert"), folder.code("a.wgsl --stage vert"));
    for wrong in ["2.9", "-1", "true"] {
        let error = folder.run(&format!("compile open.wgsl --spec 7={wrong}")).err;
        assert!(error.contains("is no value for specialisation constant 7"), "{error}");
    }
}

#[test]
fn test_prints_a_verdict_for_each_file() {
    let folder = Folder::new();
    folder.write("b.shader_test", TEST.replace("rgba 1.0", "rgba 0.0"));
    let ran = folder.run("test a.shader_test b.shader_test --target cypress");
    assert!(
        ran.status == 1 && ran.out.starts_with("pass a.shader_test\nfail b.shader_test: line 11"),
        "{}",
        ran.out
    );
    assert_eq!(folder.out("test a.shader_test --target nir"), "pass a.shader_test\n");
}

#[test]
fn disasm_reads_what_compile_made() {
    let folder = Folder::new();
    for (target, opcode) in [("gfx1100", "v_sin_f32"), ("rv770", "SIN")] {
        folder.write(
            "code.bin",
            hex::decode(folder.code(&format!("a.frag --target {target}"))[0].as_str().unwrap())
                .unwrap(),
        );
        assert!(folder.out(&format!("disasm code.bin --target {target}")).contains(opcode));
    }
    folder.write("words.txt", "7e0202f2 bf810000\n");
    assert!(folder.out("disasm words.txt --hex").contains("v_mov_b32_e32 v1, 1.0"));
}

#[test]
fn report_compares_options_and_reads_lists_of_links() {
    let folder = Folder::new();
    let compared = folder.out("report . --before '--target gfx1030' --after '--target gfx1100'");
    assert!(
        compared.contains("2 pipelines compared") && compared.contains("helped: 0, hurt: 2"),
        "{compared}"
    );
    folder.write(
        "links.txt",
        format!(
            "# Monday\nfirst: {}second https://example.org/#v1.cut\n",
            folder.out("link a.frag")
        ),
    );
    let Ran { status, out: listed, .. } = folder.run("report links.txt");
    assert_eq!(status, 1);
    let [headings, first, second] = listed.lines().collect::<Vec<_>>()[..] else {
        panic!("{listed}")
    };
    assert!(headings.starts_with("pipeline") && headings.contains(" instructions "), "{listed}");
    assert!(first.contains("first") && first.len() == headings.len(), "{listed}");
    assert!(second.contains("second") && second.contains("not compiled: "), "{listed}");
}

#[test]
fn the_docs_list_todays_passes() {
    let written = Folder::new().out("passes --markdown");
    assert!(
        written == include_str!("../../../docs/passes.md"),
        "run: shaderscope passes --markdown > docs/passes.md"
    );
}
