//! The user's data, as far as a test can hold it. What it cannot hold is refused, since a test
//! that ran on other data would not show the same.

use std::collections::BTreeMap;

use core_pipeline::{BufferRole, DescriptorKind, Pipeline};
use core_session::Session;
use core_source::Diagnostic;
use inputs::Front;
use run_data::{BufferInput, Inputs, RunRequest};
use sim::scene::Scene;
use sim::{Result, contents};

use crate::ALTERNATIVES;

/// piglit sets one word with each command.
const MAX_BUFFER_BYTES: usize = 1 << 20;

/// The user's buffers by the names of their blocks, since rewriting for OpenGL changes numbers.
pub struct Given(Vec<(String, BufferInput)>);

fn refuse<T>(what: &str) -> Result<T> {
    Err(Diagnostic::error(format!("a .shader_test cannot hold {what}")).with_help(ALTERNATIVES))
}

impl Given {
    pub fn of(front: &Front, request: &RunRequest) -> Result<Self> {
        if front.project.is_some() {
            return refuse("the passes of a Shadertoy project");
        }
        let inputs = &request.inputs;
        if !inputs.has_data() {
            return Ok(Self(Vec::new()));
        }
        let linked = compile::link(front, &mut Session::new(request.target, &request.options))?;
        let layout = &linked.pipeline.layout;
        for (key, texture) in &inputs.textures {
            let is_bound = layout.bindings.iter().any(|it| key.split('[').next() == Some(&it.name));
            if is_bound && texture.lacks.is_none() {
                return refuse(&format!(
                    "the texture `{key}`: piglit makes only patterns of its own"
                ));
            }
        }
        let named = contents::blocks(layout).filter_map(|binding| {
            Some((binding.name.clone(), contents::input(layout, binding, inputs)?.clone()))
        });
        Ok(Self(named.collect()))
    }

    /// The inputs with the buffers under their keys in the exported pipeline.
    pub fn for_export(&self, inputs: &Inputs, exported: &Pipeline) -> Inputs {
        let mut buffers = BTreeMap::new();
        for binding in contents::blocks(&exported.layout) {
            // A block may have gained a suffix.
            let unsuffixed = binding.name.rsplit_once('_').map_or(&*binding.name, |(name, _)| name);
            let named = |wanted: &str| self.0.iter().find(|(name, _)| name == wanted);
            if let Some((_, input)) = named(&binding.name).or_else(|| named(unsuffixed)) {
                buffers.insert(contents::key(&exported.layout, binding), input.clone());
            }
        }
        Inputs { buffers, ..inputs.clone() }
    }
}

/// For each storage buffer that the user gave, by its binding, the commands that make and fill it.
pub fn buffer_commands(scene: &Scene, inputs: &Inputs) -> Result<BTreeMap<u32, String>> {
    let layout = &scene.pipeline().layout;
    let resources = &scene.context.resources;
    let mut all = BTreeMap::new();
    for binding in layout.bindings.iter().filter(|it| it.kind == DescriptorKind::StorageBuffer) {
        if contents::input(layout, binding, inputs).is_none() {
            continue;
        }
        let bytes =
            &resources.buffers[resources.descriptor(binding.set, binding.binding, 0).buffer];
        if binding.role != BufferRole::Block {
            return refuse("data for atomic counters");
        }
        if bytes.len() > MAX_BUFFER_BYTES {
            return refuse(&format!("{}, which is over {MAX_BUFFER_BYTES} bytes", binding.name));
        }
        let mut commands = String::new();
        for point in binding.elements.iter().map(|element| element.gl_binding) {
            commands += &format!("ssbo {point} {}\n", bytes.len().next_multiple_of(4));
            // As integers, so that every bit of a float is kept. A new buffer is all zeros.
            for (part, offset) in bytes.chunks(4).zip((0..).step_by(4)) {
                let word = part.iter().rev().fold(0, |word, &byte| word << 8 | i32::from(byte));
                if word != 0 {
                    commands += &format!("ssbo {point} subdata int {offset} {word}\n");
                }
            }
        }
        all.insert(binding.binding, commands);
    }
    Ok(all)
}
