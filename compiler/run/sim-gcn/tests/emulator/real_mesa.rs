//! Machine code from real RADV must give the interpreter's results, so that our compiler and
//! emulator cannot share a mistake.
//!
//! `radv/` holds shaders of our own, glslang's SPIR-V for them, and for each pipeline a JSON file.
//! That has the words which Mesa 25.0.7 made of that SPIR-V for each chip, unchanged, with the
//! argument layout read from its dump.

use std::path::PathBuf;

use core_pipeline::executable::gcn::Config;
use core_pipeline::{Api, Executable, Options, Part, Pipeline, Stage, Target};
use core_session::Session;
use core_source::SpirvModule;
use nir::Shader;
use run_data::Inputs;
use serde::Deserialize;
use shaderscope_sim_gcn::Emulator;
use sim::scene::Scene;
use sim::{Engine, Format, Program, Resources};
use sim_nir::Interpreter;

#[derive(Deserialize)]
struct Fixture {
    sources: Vec<String>,
    /// How far floats may differ; 0 compares bits.
    tolerance: f32,
    programs: Vec<Compiled>,
}

#[derive(Deserialize)]
struct Compiled {
    target: Target,
    parts: Vec<Part>,
    config: Config,
    words: String,
}

impl Compiled {
    fn executable(&self) -> Executable {
        let parse = |word| u32::from_str_radix(word, 16).unwrap();
        let words: Vec<u32> = self.words.split(' ').map(parse).collect();
        crate::executable(self.target, self.parts.clone(), self.config.clone(), &words)
    }
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/emulator/radv").join(name))
        .unwrap()
}

fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The NIR of the sources, linked but not optimised.
fn translate(sources: &[String]) -> (Vec<Shader>, Pipeline) {
    let options = Options::default();
    let mut session = Session::new(Target::Gfx1030, &options);
    let mut shaders = Vec::new();
    for source in sources {
        let words = to_words(&read(&format!("{source}.spv")));
        let mut shader =
            spirv::spirv_to_nir(&SpirvModule { words, ..Default::default() }, None, &mut session)
                .unwrap();
        nir::pipeline::finish_front_end(&mut shader, &mut session).unwrap();
        shaders.push(shader);
    }
    let pipeline = nir::pipeline::assign_layout(&mut shaders, Api::Vulkan, &mut session).unwrap();
    (shaders, pipeline)
}

/// Gives every texel and every word of a storage buffer a value of its own, and keeps all the bits
/// of what is drawn.
fn scramble(resources: &mut Resources, is_compute: bool) {
    let mut state = 1u32;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state
    };
    for texture in &mut resources.textures {
        if texture.format.is_integer() {
            // The one integer image is declared `r32ui`.
            texture.format.channels = 1;
            continue;
        }
        texture.format = Format::RGBA32F;
        let channels = texture.levels.iter_mut().flat_map(|level| level.texels.as_flattened_mut());
        for channel in channels {
            *channel = ((next() >> 24) as f32 / 256.0).to_bits();
        }
    }
    if is_compute {
        for byte in resources.buffers.iter_mut().flatten() {
            *byte = (next() >> 24) as u8;
        }
    }
}

fn words_of(resources: &Resources) -> Vec<u32> {
    let buffers = resources.buffers.iter().flat_map(|bytes| to_words(bytes));
    let levels = resources.textures.iter().flat_map(|texture| &texture.levels);
    buffers.chain(levels.flat_map(|level| level.texels.as_flattened()).copied()).collect()
}

/// Every buffer and texture after the run.
fn run(
    shaders: &[Shader],
    pipeline: &Pipeline,
    engine: Box<dyn Engine>,
) -> Result<Vec<u32>, String> {
    let fragment = shaders
        .iter()
        .find(|shader| shader.stage() == Stage::Fragment)
        .map(sim_nir::fragment_traits);
    let is_compute = fragment.is_none();
    let inputs = Inputs { size: [47, 41], ..Inputs::default() };
    let mut scene =
        Scene::new(Program { pipeline: pipeline.clone(), fragment, engine }, is_compute, inputs)
            .unwrap();
    scramble(&mut scene.context.resources, is_compute);
    let before = words_of(&scene.context.resources);
    while scene.step().map_err(|error| error.message)? {}
    let after = words_of(&scene.context.resources);
    let changed = before.iter().zip(&after).filter(|(old, new)| old != new).count();
    assert!(changed > 40, "the shaders did next to nothing");
    scene.context.warnings.first().map_or(Ok(after), |warning| Err(warning.message.clone()))
}

fn compare(expected: &[u32], found: &[u32], tolerance: f32) -> Result<(), String> {
    let differs = |&at: &usize| {
        let wanted = f32::from_bits(expected[at]);
        let got = f32::from_bits(found[at]);
        let is_near = (wanted - got).abs() < tolerance * wanted.abs().max(1.0);
        expected[at] != found[at] && !is_near
    };
    let wrong: Vec<usize> = (0..expected.len()).filter(differs).collect();
    if wrong.is_empty() {
        return Ok(());
    }
    let describe = |&at: &usize| format!("word {at} is {:#x}, not {:#x}", found[at], expected[at]);
    let shown: Vec<String> = wrong.iter().take(6).map(describe).collect();
    Err(format!("{} differ: {shown:?}", wrong.len()))
}

fn check(name: &str) {
    let fixture: Fixture = serde_json::from_slice(&read(&format!("{name}.json"))).unwrap();
    let (shaders, pipeline) = translate(&fixture.sources);
    let interpreter = Interpreter::new(&shaders, &pipeline, 64).unwrap();
    let expected = run(&shaders, &pipeline, Box::new(interpreter)).unwrap();
    let mut failures = Vec::new();
    for programs in fixture.programs.chunk_by(|first, next| first.target == next.target) {
        let executables: Vec<Executable> = programs.iter().map(Compiled::executable).collect();
        let emulator = Emulator::new(&executables, &pipeline).unwrap();
        let found = run(&shaders, &pipeline, Box::new(emulator));
        let outcome = found.and_then(|found| compare(&expected, &found, fixture.tolerance));
        if let Err(problem) = outcome {
            failures.push(format!("{}: {problem}", programs[0].target));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! fixtures {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

fixtures! {
    integers floats branches shared subgroups shuffles scratch sizes halves images
    varyings textures strips triangles quads
}
