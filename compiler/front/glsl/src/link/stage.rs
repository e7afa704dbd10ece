//! Merges the units of one stage.

use core_pipeline::Stage;
use rspirv::spirv::ExecutionMode;
use rustc_hash::FxHashMap;

use super::{
    LinkedStage, agreement, calls, clashes, is_same_type, per_vertex, report_types_differ, sizes,
};
use crate::hir::{Program, Shader, VariableId};
use crate::qualifiers::{Key, Layout};
use crate::report::Report;

pub fn link_stage(
    program: &mut Program,
    units: Vec<Shader>,
    report: &mut Report,
) -> Option<LinkedStage> {
    let mut units = units.into_iter();
    let mut shader = units.next()?;
    for unit in units {
        merge_layout(&mut shader.input_layout, &unit.input_layout, report);
        merge_layout(&mut shader.output_layout, &unit.output_layout, report);
        shader.globals.extend(unit.globals);
        shader.functions.extend(unit.functions);
        shader.initializers.extend(unit.initializers);
        shader.default_strides.extend(unit.default_strides);
        shader.modes.extend(unit.modes);
        shader.per_vertex.extend(unit.per_vertex);
        shader.other_stream = shader.other_stream.or(unit.other_stream);
        shader.all_invariant |= unit.all_invariant;
    }
    agreement::check_constants(program, &shader, report);
    let mut known = FxHashMap::default();
    shader.globals.retain(|&id| {
        let variable = &program[id];
        // Each unit has its constants to itself, and a block's name does not clash with a variable's.
        let key = (
            variable.link_name().clone(),
            variable.ty.block().is_some(),
            variable.storage,
            variable.qualifiers.is_const.then_some(id),
        );
        let first = *known.entry(key).or_insert(id);
        if first != id {
            reconcile(program, first, id, report);
            program[id].merged_into = Some(first);
        }
        first == id
    });
    check_required_layouts(&shader, report);
    per_vertex::check_units(&shader, report);
    agreement::check_initializers(program, &shader, report);
    sizes::size_arrays(program, &shader, report);
    clashes::check_clashes(program, &shader, report);
    let main = calls::resolve_calls(program, &shader, report)?;
    Some(LinkedStage { shader, main })
}

fn merge_layout(into: &mut Layout, other: &Layout, report: &mut Report) {
    for setting in &other.settings {
        if let Err(earlier) = into.merge(setting) {
            report.conflict(
                setting.name.span,
                format!("`{}` contradicts another shader's layout", setting.name.text),
                earlier.name.span,
            );
        }
    }
}

/// Checks that two declarations of one variable agree, and adds to `first` what only `second` says.
pub fn reconcile(
    program: &mut Program,
    first: VariableId,
    second: VariableId,
    report: &mut Report,
) {
    let other = program[second].clone();
    let value =
        |id: VariableId| program[id].initializer.and_then(|value| program[value].constant.clone());
    let values_differ = value(first).zip(value(second)).is_some_and(|(a, b)| a != b);
    let variable = &mut program[first];
    if !is_same_type(&variable.ty, &other.ty) {
        return report_types_differ(variable, &other, report);
    } else if values_differ {
        report.conflict(
            other.span,
            format!("`{}` has another initialiser in another shader", other.name),
            variable.span,
        );
    }
    agreement::check_member_places(variable, &other, report);
    agreement::check_redeclarations(variable, &other, report);
    agreement::check_qualifiers(variable, &other, report);
    merge_layout(&mut variable.qualifiers.layout, &other.qualifiers.layout, report);
    if variable.vertex_type().is_unsized_array() {
        variable.set_vertex_type(other.vertex_type());
    }
    if variable.per_vertex
        && variable.ty.is_unsized_array()
        && other.ty.part_count().is_some()
        && !other.vertex_type().is_unsized_array()
    {
        variable.ty = other.ty.clone();
    }
    other
        .needed_lengths
        .iter()
        .for_each(|(&dimension, &length)| variable.need_length(dimension, length));
    variable.initializer = variable.initializer.or(other.initializer);
    variable.is_used |= other.is_used;
    variable.is_written |= other.is_written;
    variable.qualifiers.invariant |= other.qualifiers.invariant;
    variable.qualifiers.precise |= other.qualifiers.precise;
    variable.qualifiers.interpolation =
        variable.qualifiers.interpolation.or(other.qualifiers.interpolation);
}

fn check_required_layouts(shader: &Shader, report: &mut Report) {
    let Shader { stage, input_layout, output_layout, span, .. } = shader;
    let emits_points =
        output_layout.mode(Key::Primitive).is_none_or(|mode| mode == ExecutionMode::InputPoints);
    if let Some(call) =
        shader.other_stream.filter(|_| !emits_points && !shader.language.is_vulkan())
    {
        report.error(call, "streams other than 0 need `layout(points) out;`");
    }
    let required: &[(bool, &str)] = match stage {
        Stage::TessControl => &[(output_layout.has(Key::Vertices), "layout(vertices = 3) out;")],
        Stage::TessEval => &[(input_layout.has(Key::Primitive), "layout(triangles) in;")],
        Stage::Geometry => &[
            (input_layout.has(Key::Primitive), "layout(triangles) in;"),
            (output_layout.has(Key::Primitive), "layout(triangle_strip) out;"),
            (output_layout.has(Key::MaxVertices), "layout(max_vertices = 3) out;"),
        ],
        // For Vulkan, a size that is left out is 1.
        Stage::Compute if shader.language.is_vulkan() => &[],
        Stage::Compute => &[(!input_layout.settings.is_empty(), "layout(local_size_x = 64) in;")],
        _ => &[],
    };
    for (_, example) in required.iter().filter(|(is_there, _)| !is_there) {
        report.error(
            *span,
            format!("a {} shader needs a declaration such as `{example}`", stage.long_name()),
        );
    }
}
