//! What a copy takes for granted of its pipeline, as a checksum.
//!
//! The user may go on to change the original's source or the options. A copy outlives that as long
//! as its launch registers, its resources and its neighbours' varyings stay where they were. If
//! they move it would compute nonsense, so it is refused.

use std::any::Any;
use std::collections::BTreeSet;

use core_pipeline::executable::{gcn, r600 as r600_launch};
use core_session::Ir;
use nir::{Mode, Shader};

pub fn checksum(ir: &dyn Ir) -> u32 {
    let ir: &dyn Any = ir;
    let facts = if let Some(shader) = ir.downcast_ref::<Shader>() {
        format!("{:?}", (resources(shader), varyings(shader)))
    } else if let Some(program) = ir.downcast_ref::<aco::Program>() {
        of_gcn(&program.config)
    } else if let Some(code) = ir.downcast_ref::<aco::MachineCode>() {
        of_gcn(code.config())
    } else {
        ir.downcast_ref::<r600::Assembly>().map_or(String::new(), |code| of_r600(code.config()))
    };
    crc32fast::hash(facts.as_bytes())
}

/// The set and the binding of each resource that the shader declares.
pub fn resources(shader: &Shader) -> BTreeSet<(u32, Option<u32>)> {
    let variables = shader.variables.values();
    let resources =
        variables.filter(|it| matches!(it.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo));
    resources.map(|resource| (resource.desc_set, resource.binding)).collect()
}

/// Linking moves varyings, so the instructions say where they are once those are lowered.
fn varyings(shader: &Shader) -> BTreeSet<String> {
    let mut places = BTreeSet::new();
    for variable in shader.variables.values() {
        places.extend(variable.location.map(|slot| format!("{:?} {slot:?}", variable.mode)));
    }
    shader.main().for_each_instr(|_, instr| {
        if let Some((intrinsic, indices)) = instr.intrinsic()
            && let Some(mode) = intrinsic.io_mode()
        {
            places.insert(format!("{mode:?} {:?} {}", indices.slot, indices.component));
        }
    });
    places
}

fn of_gcn(config: &gcn::Config) -> String {
    let launch = (config.stage, &config.args, config.workgroup_size, config.lds_bytes);
    let inputs = (&config.bindings, &config.attributes, &config.ps_inputs);
    let outputs = (&config.positions, &config.params, &config.colors);
    let rings = (&config.tess, &config.legacy_gs, &config.ngg);
    format!("{:?}", (launch, inputs, outputs, rings))
}

fn of_r600(config: &r600_launch::Config) -> String {
    let launch = (config.stage, &config.preloads, config.workgroup_size, config.lds_bytes);
    let resources = (&config.constant_buffers, &config.resources, &config.samplers, &config.rats);
    let constants = (&config.driver_constants, &config.shader_data);
    let varyings = (&config.vertex_outputs, &config.pixel, &config.geometry, &config.tessellation);
    format!("{:?}", (launch, resources, constants, varyings))
}
