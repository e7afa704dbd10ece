//! Makes a shader fit to run as it was before linking.

use nir::{Mode, Shader};

/// Gives the variables of an early form the places that they have after linking. Tells whether
/// every resource has one: samplers inside structures have none, since linking takes them out.
pub fn place_variables(early: &mut Shader, linked: &Shader) -> bool {
    for (id, var) in early.variables.iter_mut() {
        match var.mode {
            // The user's own inputs and outputs have had their locations since the front end.
            Mode::ShaderIn | Mode::ShaderOut if var.name.contains("gl_") => {
                let candidates = linked.variables.with_mode(var.mode);
                let namesakes: Vec<_> = candidates.filter(|(_, it)| it.name == var.name).collect();
                if let [(_, placed)] = namesakes[..] {
                    var.location = placed.location;
                }
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConst => {
                if let Some(placed) = linked.variables.get(id) {
                    *var = placed.clone();
                }
            }
            _ => {}
        }
    }
    linked.variables.with_mode(Mode::Uniform).all(|(id, _)| early.variables.get(id).is_some())
}
