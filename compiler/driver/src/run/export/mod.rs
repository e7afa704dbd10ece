//! Writes a pipeline as a `.shader_test` that piglit's own runner accepts.
//!
//! The shaders are written first. Everything else comes from compiling and running what has been written so far, so the
//! test agrees with itself under OpenGL's rules, whichever dialect it came from.

mod inputs;
mod probes;
mod shaders;
mod vertices;

use core_pipeline::{Options, PipelineState, Stage};
use core_source::{Content, Diagnostic, Language, Source};
use run_data::{Inputs, RunRequest, Uniform};
use sim::Result;
use sim::scene::Scene;

use super::subject::Subject;

/// A `.shader_test` is given back as it is. GLSL gets a test that sets the preview's uniforms, binds textures and
/// buffers, draws a square or dispatches, and probes for the results that the interpreter gives with no fault on.
pub fn export_shader_test(request: &RunRequest) -> Result<String> {
    let original = Subject::new(&RunRequest { interpret: true, ..request.clone() })?;
    let front = &original.front;
    if let Some(input) = front.inputs.iter().find(|input| input.language == Language::ShaderTest)
        && let Content::Text(written) = &request.sources[input.file.index()].content
    {
        // The front end's copy may have gained a fixed-function stage.
        return Ok(written.clone());
    }
    if front
        .inputs
        .iter()
        .any(|input| !matches!(input.language, Language::Glsl | Language::GlslHeader))
    {
        let error = Diagnostic::error("only GLSL can be exported as a .shader_test");
        return Err(error.with_help("share a link or the SPIR-V instead"));
    }
    let sections = shaders::sections(&original, request.inputs.size)?;
    let subject = reopen(&sections)?;
    let is_compute = front.stages[0].stage == Stage::Compute;
    let state = PipelineState::default();
    let (lowered, program) = (subject.build(&state)?.lowered, subject.program(&state)?);
    let scene = Scene::new(program, is_compute, request.inputs.clone())?;
    let (vertex_data, action) = match request.inputs.workgroups {
        [x, y, z] if is_compute => (String::new(), format!("compute {x} {y} {z}")),
        _ => vertices::draw(&lowered),
    };
    let uniforms: Vec<_> =
        scene.uniforms().iter().map(|uniform| as_edited(uniform, &request.inputs)).collect();
    let resources = inputs::resources(&subject, &lowered, &uniforms)?;
    let text = format!("{sections}{vertex_data}[test]\n{resources}{action}\n");
    let probes =
        probes::probes(&reopen(&text)?, &lowered.pipeline, request.inputs.size, is_compute)?;
    Ok(text + &probes)
}

/// The user's value of a block's member, which had another name: a block may have gained a suffix, and push
/// constants a block.
fn as_edited(uniform: &Uniform, inputs: &Inputs) -> Uniform {
    let mut uniform = uniform.clone();
    if let Some((block, member)) = uniform.name.split_once('.') {
        let unsuffixed = block.rsplit_once('_').map_or(block, |(name, _)| name);
        let names = [uniform.name.clone(), format!("{unsuffixed}.{member}"), member.to_owned()];
        let edited = names.iter().find_map(|name| inputs.uniforms.get(name));
        uniform
            .values
            .iter_mut()
            .zip(edited.into_iter().flatten())
            .for_each(|(value, new)| *value = *new);
    }
    uniform
}

fn reopen(text: &str) -> Result<Subject> {
    let sources = vec![Source::text("exported.shader_test", text)];
    // Merged loads would hide which uniforms are read.
    let options =
        Options { skip: vec!["opt_load_store_vectorize".to_owned()], ..Options::default() };
    Subject::new(&RunRequest { sources, options, interpret: true, ..RunRequest::default() })
        .map_err(|error| {
            let error = Diagnostic::error(format!(
                "piglit runs OpenGL, which refuses this shader: {}",
                error.message
            ));
            error.with_help("share a link or the SPIR-V instead")
        })
}
