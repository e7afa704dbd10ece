//! Merges the units of one stage.

use core_pipeline::Stage;
use hir::{FunctionId, Key, Program};
use preprocess::Report;
use rspirv::spirv::ExecutionMode;
use rustc_hash::FxHashMap;

use super::{agreement, calls, clashes, per_vertex, sizes};
use crate::shader::Shader;

pub struct LinkedStage {
    pub shader: Shader,
    pub main: FunctionId,
}

/// `None` if there are no units, or they have no `main`.
pub fn link_stage(
    program: &mut Program,
    units: Vec<Shader>,
    report: &mut Report,
) -> Option<LinkedStage> {
    let mut units = units.into_iter();
    let mut shader = units.next()?;
    for unit in units {
        append_unit(&mut shader, unit, report);
    }
    agreement::check_constants(program, &shader, report);
    merge_globals(program, &mut shader, report);
    check_streams(&shader, report);
    check_required_layouts(&shader, report);
    per_vertex::check_units(&shader, report);
    agreement::check_initializers(program, &shader, report);
    sizes::size_own_arrays(program, &shader, report);
    clashes::check_clashes(program, &shader, report);
    let main = calls::resolve_calls(program, &shader, report)?;
    Some(LinkedStage { shader, main })
}

fn append_unit(shader: &mut Shader, unit: Shader, report: &mut Report) {
    agreement::merge_layout(&mut shader.input_layout, &unit.input_layout, report);
    agreement::merge_layout(&mut shader.output_layout, &unit.output_layout, report);
    shader.globals.extend(unit.globals);
    shader.functions.extend(unit.functions);
    shader.initializers.extend(unit.initializers);
    shader.default_strides.extend(unit.default_strides);
    shader.modes.extend(unit.modes);
    shader.per_vertex.extend(unit.per_vertex);
    shader.other_stream = shader.other_stream.or(unit.other_stream);
    shader.all_invariant |= unit.all_invariant;
}

/// Keeps the first declaration of each global variable, and points the later ones to it.
fn merge_globals(program: &mut Program, shader: &mut Shader, report: &mut Report) {
    let mut first_of_name = FxHashMap::default();
    for id in std::mem::take(&mut shader.globals) {
        let variable = &program[id];
        // Each unit has its constants to itself.
        if variable.qualifiers.is_const {
            shader.globals.push(id);
            continue;
        }
        // A block's name does not clash with a variable's.
        let key = (variable.link_name().clone(), variable.ty.block().is_some(), variable.storage);
        let first = *first_of_name.entry(key).or_insert(id);
        if first == id {
            shader.globals.push(id);
        } else {
            agreement::reconcile(program, first, id, report);
            program[id].merged_into = Some(first);
        }
    }
}

fn check_streams(shader: &Shader, report: &mut Report) {
    let primitive = shader.output_layout.mode(Key::Primitive);
    let emits_points = primitive.is_none_or(|mode| mode == ExecutionMode::InputPoints);
    if let Some(call) = shader.other_stream
        && !emits_points
        && !shader.language.is_vulkan()
    {
        report.error(call, "streams other than 0 need `layout(points) out;`");
    }
}

/// These may be in any unit of the stage, so only the linker can miss them.
fn check_required_layouts(shader: &Shader, report: &mut Report) {
    let Shader { stage, input_layout, output_layout, span, .. } = shader;
    let mut require = |is_there: bool, example: &str| {
        if !is_there {
            let stage = stage.long_name();
            report
                .error(*span, format!("a {stage} shader needs a declaration such as `{example}`"));
        }
    };
    match stage {
        Stage::TessControl => {
            require(output_layout.has(Key::Vertices), "layout(vertices = 3) out;")
        }
        Stage::TessEval => require(input_layout.has(Key::Primitive), "layout(triangles) in;"),
        Stage::Geometry => {
            require(input_layout.has(Key::Primitive), "layout(triangles) in;");
            require(output_layout.has(Key::Primitive), "layout(triangle_strip) out;");
            require(output_layout.has(Key::MaxVertices), "layout(max_vertices = 3) out;");
        }
        Stage::Mesh => {
            require(output_layout.has(Key::Primitive), "layout(triangles) out;");
            require(output_layout.has(Key::MaxVertices), "layout(max_vertices = 64) out;");
            require(output_layout.has(Key::MaxPrimitives), "layout(max_primitives = 64) out;");
        }
        // For Vulkan, a size that is left out is 1.
        Stage::Compute if !shader.language.is_vulkan() => {
            require(!input_layout.settings.is_empty(), "layout(local_size_x = 64) in;");
        }
        _ => {}
    }
}
