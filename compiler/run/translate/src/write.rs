//! Has naga read the simplified SPIR-V, and write it in the language of a browser's API.

use std::error::Error;

use naga::back::{glsl, wgsl};
use naga::compact::{KeepUnused, compact};
use naga::front::spv;
use naga::proc::BoundsCheckPolicies;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{GlobalVariable, Handle, Module, TypeInner};
use run_data::WebApi;
use serde::Serialize;

use crate::{Result, entry_point, guard};

/// WGSL forbids a derivative in a branch that some pixels may not take. GLSL only leaves it open.
const WGSL_HEADER: &str = "diagnostic(off, derivative_uniformity);\n";

#[derive(Debug, Serialize)]
pub struct Shader {
    pub text: String,
    /// In the order of their slots.
    pub uses: Vec<Use>,
}

/// A buffer, a texture or a sampler that a shader must be given.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    pub slot: u32,
    /// Set for a sampler that compares depths.
    pub compares: bool,
    /// What GLSL calls a block or a texture. It has no samplers of their own.
    pub name: Option<String>,
    /// The slot of the sampler that goes with a texture of GLSL's.
    pub sampler_slot: Option<u32>,
}

/// An error's innermost cause, which is the one that names the construct.
fn describe(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    format!("naga reports \"{error}\"")
}

pub fn shader(words: Vec<u32>, api: WebApi) -> Result<Shader> {
    let options = spv::Options { adjust_coordinate_space: false, ..spv::Options::default() };
    let parsed = spv::Frontend::new(words.into_iter(), &options).parse();
    let mut module = parsed.map_err(|error| describe(&error))?;
    guard::count_iterations(&mut module);
    // From here on, every variable that is left is one that the browser will want bound.
    compact(&mut module, KeepUnused::No);

    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let capabilities = Capabilities::CUBE_ARRAY_TEXTURES | Capabilities::LINEAR_INTERPOLATION;
    let analysis = Validator::new(checks, capabilities).validate(&module);
    let analysis = analysis.map_err(|error| describe(error.as_inner()))?;
    let mut shader = match api {
        WebApi::WebGpu => in_wgsl(&module, &analysis)?,
        WebApi::WebGl => in_glsl(&module, &analysis).map_err(|error| describe(&error))?,
    };
    shader.uses.sort_by_key(|used| used.slot);
    Ok(shader)
}

fn slot_of(module: &Module, variable: Handle<GlobalVariable>) -> Option<u32> {
    module.global_variables[variable].binding.as_ref().map(|place| place.binding)
}

fn uses(module: &Module) -> impl Iterator<Item = (Handle<GlobalVariable>, Use)> {
    module.global_variables.iter().filter_map(|(handle, variable)| {
        let compares = module.types[variable.ty].inner == TypeInner::Sampler { comparison: true };
        Some((handle, Use { slot: slot_of(module, handle)?, compares, ..Use::default() }))
    })
}

fn in_wgsl(module: &Module, analysis: &ModuleInfo) -> Result<Shader> {
    let written = wgsl::write_string(module, analysis, wgsl::WriterFlags::empty());
    let text = WGSL_HEADER.to_owned() + &written.map_err(|error| describe(&error))?;
    Ok(Shader { text, uses: uses(module).map(|(_, used)| used).collect() })
}

fn in_glsl(module: &Module, analysis: &ModuleInfo) -> std::result::Result<Shader, glsl::Error> {
    let options = glsl::Options {
        version: glsl::Version::Embedded { version: 300, is_webgl: true },
        // A texture may be passed to a function that does nothing with it.
        writer_flags: glsl::WriterFlags::INCLUDE_UNUSED_ITEMS,
        ..glsl::Options::default()
    };
    let pipeline = glsl::PipelineOptions {
        shader_stage: module.entry_points[0].stage,
        entry_point: entry_point::NAME.to_owned(),
        multiview: None,
    };
    // WebGL checks every access itself.
    let checks = BoundsCheckPolicies::default();
    let mut text = String::new();
    let names =
        glsl::Writer::new(&mut text, module, analysis, &options, &pipeline, checks)?.write()?;

    let named = |(handle, mut used): (_, Use)| {
        used.name = names.uniforms.get(&handle).cloned();
        if let Some((name, pair)) = names.texture_mapping.iter().find(|it| it.1.texture == handle) {
            used.name = Some(name.clone());
            used.sampler_slot = pair.sampler.and_then(|sampler| slot_of(module, sampler));
        }
        used
    };
    Ok(Shader { text, uses: uses(module).map(named).collect() })
}
