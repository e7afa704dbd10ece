//! Writes a pipeline as a `.shader_test` that piglit's own runner accepts.
//!
//! The shaders are written first. Everything else comes from compiling and running what has been
//! written so far, so the test agrees with itself under OpenGL's rules, whichever dialect it came
//! from.
//!
//! ```text
//! [require], [vertex shader], ...     shaders
//! [vertex data]                       vertices
//! [test]
//! uniform ..., texture ..., ssbo ...  resources
//! draw ... or compute ...             vertices
//! probe ...                           probes
//! ```

mod data;
mod probes;
mod resources;
mod shaders;
mod type_names;
mod vertices;

use core_pipeline::{Options, PipelineState, Stage};
use core_session::Session;
use core_source::{Diagnostic, Language, Source};
use inputs::Front;
use run_data::{Inputs, RunRequest, Uniform};
use runner::{Built, Subject};
use sim::Result;
use sim::scene::Scene;

const ALTERNATIVES: &str = "share a link or the SPIR-V instead";

/// A `.shader_test` is given back as it is. GLSL gets a test that sets the preview's uniforms,
/// binds textures and buffers, draws a square or dispatches, and probes for the results that the
/// interpreter gives with no fault on.
pub fn export_shader_test(request: &RunRequest) -> Result<String> {
    export_front(&Front::new(&request.sources, &request.options), request)
}

/// Like [`export_shader_test`], for a caller that has run the front ends on the request's sources
/// already.
pub fn export_front(front: &Front, request: &RunRequest) -> Result<String> {
    if let Some(error) = front.first_error() {
        return Err(error.clone());
    }
    if !front.copies.is_empty() {
        let error = Diagnostic::error("a .shader_test cannot hold an edited copy");
        return Err(error.with_help(ALTERNATIVES));
    }
    if let Some(input) = front.inputs.iter().find(|input| input.language == Language::ShaderTest) {
        return Ok(front.files[input.file.index()].text.clone());
    }
    let is_glsl = |language| matches!(language, Language::Glsl | Language::GlslHeader);
    if !front.inputs.iter().all(|input| is_glsl(input.language)) {
        let error = Diagnostic::error("only GLSL can be exported as a .shader_test");
        return Err(error.with_help(ALTERNATIVES));
    }
    if front.has_stage(Stage::Task) || front.has_stage(Stage::Mesh) {
        let error = Diagnostic::error("a .shader_test cannot hold a task or mesh shader");
        return Err(error.with_help(ALTERNATIVES));
    }
    let sections = shaders::sections(front, request)?;
    with_commands(sections, &request.inputs, &data::Given::of(front, request)?)
}

/// Adds the rest of a test to its shaders' sections.
fn with_commands(mut text: String, inputs: &Inputs, given: &data::Given) -> Result<String> {
    let subject = open(&text)?;
    let state = PipelineState::default();
    let mut session = Session::new(subject.target, &subject.options);
    let mut lowered = compile::link(&subject.front, &mut session)?;
    // The passes lower the variables that say this.
    let named_blocks = resources::blocks_with_instance_names(&lowered.shaders);
    let executables = subject.compile_linked(&mut lowered, &mut session)?;
    let Built { lowered, .. } = &*subject.keep(&state, Built { lowered, executables });

    // The preview's scene makes up a value for each uniform that the user has not set.
    let inputs = &given.for_export(inputs, &lowered.pipeline);
    let scene = Scene::new(subject.program(&state)?, subject.is_compute(), inputs.clone())?;
    let uniforms: Vec<_> = scene.uniforms().iter().map(|it| as_edited(it, inputs)).collect();
    let stored = data::buffer_commands(&scene, inputs)?;
    let resources = resources::commands(lowered, &named_blocks, &uniforms, &stored);

    if subject.is_compute() {
        let [x, y, z] = inputs.workgroups;
        text += &format!("[test]\n{resources}compute {x} {y} {z}\n");
    } else {
        let vertices::Vertices { vertex_data, commands } = vertices::of(lowered, inputs)?;
        text += &format!("{vertex_data}[test]\n{resources}{commands}");
    }

    // The shaders are the same as before, so only the commands have to be read.
    let test = shader_test::parse(&text).map_err(|error| refused_by_opengl(&error.message))?;
    text += &probes::commands(&subject, &test, &lowered.pipeline, inputs.size)?;
    Ok(text)
}

/// The uniform with the user's value. A block's member may have had another name then: a block may
/// have gained a suffix, and push constants a block.
fn as_edited(uniform: &Uniform, inputs: &Inputs) -> Uniform {
    let mut uniform = uniform.clone();
    let Some((block, member)) = uniform.name.split_once('.') else { return uniform };
    let unsuffixed = block.rsplit_once('_').map_or(block, |(name, _)| name);
    let names = [uniform.name.clone(), format!("{unsuffixed}.{member}"), member.to_owned()];
    if let Some(edited) = names.iter().find_map(|name| inputs.uniforms.get(name)) {
        for (value, &new) in uniform.values.iter_mut().zip(edited) {
            *value = new;
        }
    }
    uniform
}

/// Reads the exported shaders as piglit will, with none of the user's options.
fn open(text: &str) -> Result<Subject> {
    // Merged loads would hide which uniforms are read.
    let skip = vec!["opt_load_store_vectorize".to_owned()];
    let request = RunRequest {
        sources: vec![Source::text("exported.shader_test", text)],
        options: Options { skip, ..Options::default() },
        interpret: true,
        ..RunRequest::default()
    };
    Subject::new(&request).map_err(|error| refused_by_opengl(&error.message))
}

fn refused_by_opengl(reason: &str) -> Diagnostic {
    let message = format!("piglit runs OpenGL, which refuses this shader: {reason}");
    Diagnostic::error(message).with_help(ALTERNATIVES)
}
