//! Machine code that real Mesa made runs in the R600 emulator and draws what the NIR interpreter draws.
//!
//! This keeps our back end and our emulator from sharing a mistake. Beside each `.shader_test`, `NAME.CHIP.json` holds
//! the words that Mesa 25.0.7's r600 driver printed for it, unchanged, and the layout read from the same dump (as the
//! fields of `Config` that differ from their defaults).

use std::path::Path;

use core_pipeline::executable::r600::Config;
use core_pipeline::{Api, Executable, Hardware, Options, Pipeline, Target};
use core_session::Session;
use core_source::{FileId, SourceFile};
use serde_json::Value;
use sim::{Engine, Program};

fn overlay(base: &mut Value, changes: &Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            changes.iter().for_each(|(key, value)| overlay(&mut base[key], value));
        }
        (base, _) => *base = changes.clone(),
    }
}

fn executables(json: &str, target: Target) -> Vec<Executable> {
    let executable = |entry: Value| {
        let mut config = serde_json::json!(Config::default());
        overlay(&mut config, &entry["layout"]);
        let words = entry["words"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|row| row.as_str().unwrap().split(' '));
        Executable {
            target,
            parts: vec![serde_json::from_value(entry["part"].clone()).unwrap()],
            wave_size: 64,
            code: words
                .flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes())
                .collect(),
            hardware: Hardware::R600(serde_json::from_value(config).unwrap()),
            stats: Default::default(),
        }
    };
    serde_json::from_str::<Vec<Value>>(json).unwrap().into_iter().map(executable).collect()
}

/// The shaders as the front end leaves them, with no optimisation.
fn linked(text: &str) -> (Vec<nir::Shader>, Pipeline) {
    let test = shader_test::parse(text).unwrap();
    let unit = |shader: &shader_test::Shader| glsl::Unit {
        file: FileId(0),
        range: shader.range.clone(),
        stage: shader.stage,
    };
    let version = test
        .requirements
        .glsl
        .map(|version| glsl::Version { number: version.number as u16, es: false });
    let options =
        glsl::Options { default_version: version, shader_test: true, ..Default::default() };
    let output = glsl::compile(
        &[SourceFile::new("test", text)],
        &test.shaders.iter().map(unit).collect::<Vec<_>>(),
        &options,
    );
    assert_eq!(output.diagnostics, []);
    let options = Options::default();
    let mut session = Session::new(Target::Cypress, &options);
    let translate = |module| {
        let mut shader = spirv::spirv_to_nir(module, None, &mut session).unwrap();
        nir::pipeline::finish_front_end(&mut shader, &mut session).unwrap();
        shader
    };
    let mut shaders = output.modules.iter().map(translate).collect();
    let pipeline = nir::pipeline::assign_layout(&mut shaders, Api::OpenGl, &mut session).unwrap();
    (shaders, pipeline)
}

/// Runs `code`, or without it the interpreter.
fn draw(text: &str, code: Option<&[Executable]>) -> sim::Result<Vec<u8>> {
    let (shaders, pipeline) = linked(text);
    let program = |_: &_| {
        let engine: Box<dyn Engine> = match code {
            Some(code) => Box::new(sim_r600::Emulator::new(code, &pipeline)?),
            None => Box::new(sim_nir::Interpreter::new(
                &shaders.iter().collect::<Vec<_>>(),
                &pipeline,
                64,
            )?),
        };
        Ok(Program {
            pipeline: pipeline.clone(),
            fragment: shaders.last().map(sim_nir::fragment_traits),
            engine,
        })
    };
    let mut runner = sim::gl::Runner::new(shader_test::parse(text).unwrap(), Box::new(program));
    runner.run()?;
    assert_eq!(runner.context.warnings, [], "{text}");
    Ok(runner.framebuffer().picture(&runner.context.resources, true, |pixel| pixel).rgba)
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/r600_mesa/fixtures").join(name),
    )
    .unwrap()
}

#[test]
fn mesas_code_draws_what_the_interpreter_draws() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/r600_mesa/fixtures");
    let names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    let (mut runs, mut failures) = (0, Vec::new());
    for file in &names {
        let Some((name, chip)) = file.strip_suffix(".json").and_then(|stem| stem.split_once('.'))
        else {
            continue;
        };
        let text = fixture(&format!("{name}.shader_test"));
        let expected = draw(&text, None).unwrap();
        assert!(expected.chunks(4).any(|pixel| *pixel != expected[..4]), "{name} draws one colour");
        match draw(&text, Some(&executables(&fixture(file), chip.parse().unwrap()))) {
            Err(error) => failures.push(format!("{file}: {error}")),
            Ok(drawn) => failures.extend(
                (0..expected.len())
                    .find(|&at| drawn[at].abs_diff(expected[at]) > 1)
                    .map(|at| format!("{file}: byte {at} is {}, not {}", drawn[at], expected[at])),
            ),
        }
        runs += 1;
    }
    assert_eq!(failures, [""; 0]);
    assert!(runs >= 36);
}

/// What the emulator says of Mesa's code for `name` once `spoil` has changed its fragment shader.
fn objection(name: &str, spoil: impl FnOnce(&mut Config, &mut r600_isa::Program)) -> String {
    let mut code = executables(&fixture(&format!("{name}.cypress.json")), Target::Cypress);
    let Executable { hardware: Hardware::R600(config), code: bytes, .. } = code.last_mut().unwrap()
    else {
        panic!()
    };
    let mut program = r600_isa::Program::from_bytes(&r600_isa::chip::CYPRESS, bytes).unwrap();
    spoil(config, &mut program);
    *bytes = program.encode().unwrap().into_iter().flat_map(u32::to_le_bytes).collect();
    draw(&fixture(&format!("{name}.shader_test")), Some(&code))
        .err()
        .map(|error| error.message)
        .unwrap_or_default()
}

#[test]
fn the_emulator_objects_to_what_would_break_a_gpu() {
    use r600_isa::{CfKind, CfOp, Source};
    fn alu(program: &mut r600_isa::Program) -> impl Iterator<Item = &mut r600_isa::Alu> {
        let clauses = program
            .cf
            .iter_mut()
            .filter_map(|cf| if let CfKind::Alu(it) = &mut cf.kind { Some(it) } else { None });
        clauses.flat_map(|clause| &mut clause.groups).flat_map(|group| &mut group.instrs)
    }
    let cases = [
        ("the stack needs", objection("nested_loops", |config, _| config.stack_entries = 1)),
        ("GPRs", objection("arithmetic", |config, _| config.gprs = 1)),
        ("never wrote", objection("arithmetic", |config, _| config.preloads.clear())),
        (
            "is illegal",
            objection("arithmetic", |_, program| {
                alu(program).last().unwrap().srcs[0].source = Source::Kcache { set: 0, index: 0 }
            }),
        ),
        (
            "waited for",
            objection("mipmaps", |_, program| {
                program.cf.iter_mut().for_each(|cf| cf.barrier = false)
            }),
        ),
        (
            "another clause",
            objection("derivatives", |_, program| {
                alu(program).last().unwrap().srcs[0].source = Source::Gpr(124)
            }),
        ),
        (
            "EXPORT_DONE",
            objection("arithmetic", |_, program| {
                let CfKind::Export(export) = &mut program.cf.last_mut().unwrap().kind else {
                    panic!()
                };
                export.done = false;
            }),
        ),
        (
            "endless",
            objection("nested_loops", |_, program| {
                for cf in program.cf.iter_mut().filter(|cf| cf.op() == Some(CfOp::LoopBreak)) {
                    cf.kind = CfKind::Flow(r600_isa::Flow::default());
                }
            }),
        ),
    ];
    cases.iter().for_each(|(expected, message)| {
        assert!(message.contains(expected), "{expected}: {message}")
    });
}
