//! The documented API, used as another crate would. Releases may add to it, but all of this must keep compiling.

use shaderscope::run::{Inputs, Outcome, RunRequest, run_test};
use shaderscope::*;

const SHADER: &str = "#version 450
layout(constant_id = 3) const float GAIN = 2.0;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;
void main() { colour = tint * GAIN; }";

type Refusal = Vec<Diagnostic>;
type Words = Vec<(Stage, Vec<u32>)>;
type Executables = Vec<Executable>;

const _: fn(&[Source], Target, &Options) -> Result<Executables, Refusal> = compile;
const _: fn(&[Source], &Options) -> Report = check;
const _: fn(&[Source], &Options) -> Result<Words, Refusal> = to_spirv;
const _: fn(&Request) -> Report = explore;
const _: fn(&str, Vec<u8>) -> Result<Source, Diagnostic> = open_file;
const _: fn(&[u8], Target, u8) -> Result<Listing, Diagnostic> = disassemble;
const _: fn() -> Vec<PassDescription> = passes;
const _: fn(&RunRequest) -> Outcome = run_test;

fn sources() -> Vec<Source> {
    vec![open_file("a.frag", SHADER.into()).unwrap()]
}

#[test]
fn compile_takes_every_option_and_gives_code_with_figures() {
    #[allow(clippy::needless_update, reason = "this is how other crates stay compatible")]
    let state = PipelineState {
        topology: None::<Topology>,
        patch_control_points: None,
        view_mask: None,
        clip_planes: 0,
        two_sided_color: false,
        flat_shading: false,
        provoking_vertex_first: false,
        depth_texture_modes: Vec::<(String, DepthTextureMode)>::new(),
        ..Default::default()
    };
    #[allow(clippy::needless_update, reason = "this is how other crates stay compatible")]
    let options = Options {
        wave: Some(32),
        ngg: Some(true),
        epilogs: false,
        faults: Vec::<Fault>::new(),
        skip: vec!["opt_cse".to_owned()],
        entry: Some("main".to_owned()),
        validate: true,
        api: Some(Api::Vulkan),
        defines: vec![("UNUSED".to_owned(), "1".to_owned())],
        spec_constants: [(3, "4.0".to_owned())].into(),
        state,
        ..Options::default()
    };
    let Executable { target, parts, wave_size, code, stats, .. } =
        compile(&sources(), Target::Gfx1100, &options).unwrap().remove(0);
    assert_eq!(
        (target, parts, wave_size),
        (Target::Gfx1100, vec![Part::Stage(Stage::Fragment)], 32)
    );
    let Stats { hardware_stage, figures, .. } = &stats;
    assert!(
        hardware_stage == "PS"
            && figures.iter().any(|Stat { name, value, .. }| name == "vgprs" && *value > 0)
    );
    assert!(stats.get("instructions").is_some());
    assert!(disassemble(&code, target, wave_size).unwrap().to_string().contains("4.0"));
}

#[test]
fn a_refusal_has_a_place() {
    let file = SourceFile::new("a.frag", SHADER.replace("tint *", "tnit *"));
    let errors =
        compile(&[Source::text(&file.name, &file.text)], Target::default(), &Options::default())
            .unwrap_err();
    let Diagnostic { severity: Severity::Error, message, span: Some(span), help: Some(_), .. } =
        &errors[0]
    else {
        panic!("{errors:?}");
    };
    assert_eq!((span.file, &file.text[span.range()]), (FileId(0), "tnit"));
    assert_eq!(file.position(span.start), Position { line: 5, column: 24 });
    assert_eq!(
        Box::<dyn std::error::Error + Send + Sync>::from(errors[0].clone()).to_string(),
        *message
    );
}

#[test]
fn check_and_to_spirv_stop_after_the_front_end() {
    let report = check(&sources(), &Options::default());
    let InputInfo { language, stages, .. } = &report.inputs[0];
    assert_eq!(
        (report.is_refused(), *language, &stages[..]),
        (false, Language::Glsl, &[Stage::Fragment][..])
    );
    let (_, words) = to_spirv(&sources(), &Options::default()).unwrap().remove(0);
    let binary = Source::binary("a.spv", words.into_iter().flat_map(u32::to_le_bytes).collect());
    assert!(matches!(binary.content, Content::Binary(_)));
    let SpecConstant { id, name, .. } =
        &check(&[binary], &Options::default()).inputs[0].spec_constants[0];
    assert_eq!((*id, &name[..]), (3, "GAIN"));
}

#[test]
fn explore_pairs_each_listing_of_code_with_its_executable() {
    let vertex =
        "#version 450\nlayout(location = 0) in vec4 corner;\nvoid main() { gl_Position = corner; }";
    let sources = vec![
        Source::text("a.vert", vertex),
        Source::text("a.frag", SHADER.replace("tint *", "gl_FragCoord *")),
    ];
    for (target, stage) in
        [(Target::Cypress, None), (Target::Gfx900, None), (Target::Gfx900, Some(Stage::Fragment))]
    {
        let dumps = vec![DumpRequest {
            stage,
            after: None::<PassRef>,
            ..DumpRequest::new(target, IrKind::Isa)
        }];
        let options = Options { epilogs: true, ..Options::default() };
        let targets = vec![target];
        let report = explore(&Request {
            sources: sources.clone(),
            targets,
            options,
            dumps,
            timeline: true,
            ..Request::default()
        });
        let TargetReport { executables, timeline, .. } = &report.targets[0];
        assert_eq!(report.dumps[0].len(), if stage.is_some() { 2 } else { 3 });
        for Dump { listing, executable, .. } in &report.dumps[0] {
            let code = executables[executable.unwrap()].words();
            for Line { words, address, .. } in
                listing.lines.iter().filter(|line| !line.words.is_empty())
            {
                assert!(code[address.unwrap() as usize / 4..].starts_with(words));
            }
        }
        let known = passes();
        assert!(
            timeline
                .iter()
                .all(|Step { pass, .. }| known.iter().any(|known| known.name == pass.name))
        );
    }
}

#[test]
fn remarks_have_places_even_in_source_that_spirv_embeds() {
    let assembly = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        %name = OpString "first.hlsl"
        OpSource HLSL 600 %name "// One line\n  x * 1"
        OpDecorate %in Location 0
        OpDecorate %out Location 0
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %float = OpTypeFloat 32
        %one = OpConstant %float 1
        %input = OpTypePointer Input %float
        %output = OpTypePointer Output %float
        %in = OpVariable %input Input
        %out = OpVariable %output Output
        %main = OpFunction %void None %signature
        %top = OpLabel
        OpLine %name 2 1
        %x = OpLoad %float %in
        %product = OpFMul %float %x %one
        OpStore %out %product
        OpReturn
        OpFunctionEnd"#;
    let sources = vec![Source::text("a.spvasm", assembly.replace("\\n", "\n"))];
    let request = Request {
        sources,
        targets: vec![Target::Gfx900],
        timeline: true,
        remarks: true,
        ..Request::default()
    };
    let report = explore(&request);
    let mut remarks = report.targets[0].timeline.iter().flat_map(|step| &step.remarks);
    let Remark { message, span, .. } =
        remarks.find(|remark| remark.pass == "opt_algebraic").unwrap();
    let (span, SourceFile { name, text }) = (span.unwrap(), &report.embedded_files[0]);
    assert_eq!(
        report.locate(&request.sources, span),
        Some(("first.hlsl", Some(Position { line: 2, column: 3 }))),
        "{message}"
    );
    assert_eq!(report.file(&request.sources, span.file), Some((&name[..], &text[..])));
}

#[test]
fn faults_have_names() {
    use Fault::*;
    let faults = [
        AssumeFragmentStage,
        StaleInterpFlag,
        NoExportEnd,
        TcsEpilogAfterEndif,
        StaleBlockIds,
        WrongAlgebraicRule,
    ];
    for fault in faults {
        assert!(
            Fault::all().contains(&fault)
                && fault.to_string().parse() == Ok(fault)
                && !fault.about().is_empty()
        );
    }
}

#[test]
fn chips_have_names_and_families() {
    let names = ["gfx803", "gfx900", "gfx1030", "gfx1100", "rv770", "cypress", "cayman"];
    let families = names.map(|name| name.parse::<Target>().unwrap().family());
    assert!(
        names.iter().all(|&name| Target::all().iter().any(|target| target.to_string() == name))
    );
    assert_eq!(families[..], [&[Family::Gcn; 4][..], &[Family::R600; 3]].concat());
}

#[test]
fn run_test_gives_a_verdict() {
    let test = "[require]\nSIZE 2 2\n[vertex shader passthrough]\n[fragment shader]
void main() { gl_FragColor = vec4(1.0); }\n[test]\ndraw rect -1 -1 2 2\nprobe all rgb 1 1 1\n";
    let run = |text: &str| {
        let sources = vec![Source::text("a.shader_test", text)];
        run_test(&RunRequest {
            sources,
            target: Target::Cayman,
            interpret: false,
            inputs: Inputs::default(),
            ..RunRequest::default()
        })
    };
    assert_eq!(run(test), Outcome::Pass);
    let with_subgroups = test.replace("void main() {", "#version 450 compatibility\n#extension GL_KHR_shader_subgroup_vote : enable\nvoid main() { if (subgroupAny(gl_FragCoord.x > 9.0)) discard;");
    assert!(matches!(run(&with_subgroups), Outcome::Skip(why) if why.contains("cayman")));
    assert!(
        matches!(run(&test.replace("rgb 1", "rgb 0")), Outcome::Fail(why) if why.starts_with("line 8"))
    );
}
