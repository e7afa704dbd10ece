//! Gives a size to each array that was declared without one.

use core_pipeline::Stage;
use hir::{Contents, Dimension, Key, Length, Program, Storage, Type, Variable, VariableId};
use preprocess::Report;

use super::agreement::report_types_differ;
use crate::shader::Shader;

/// Sizes the per-vertex arrays, and all others that no other stage can have a say in.
pub fn size_own_arrays(program: &mut Program, shader: &Shader, report: &mut Report) {
    for &id in &shader.globals {
        if program[id].per_vertex {
            size_vertex_array(&mut program[id], shader, report);
        }
        if matches!(program[id].storage, Storage::Global | Storage::Shared | Storage::Payload) {
            settle(program, id, false, report);
        }
    }
    for id in program.variables.keys() {
        if program[id].storage == Storage::Local {
            settle(program, id, false, report);
        }
    }
}

/// The number of vertices may have been given in another unit than the array.
fn size_vertex_array(variable: &mut Variable, shader: &Shader, report: &mut Report) {
    let size = variable.ty.part_count();
    let vertices = match (shader.stage, variable.storage) {
        (Stage::Geometry, _) => shader.primitive_vertices(),
        (Stage::Mesh, _) => shader.meshlet_length(variable),
        (_, Storage::Output) => shader.output_layout.number(Key::Vertices),
        _ => size,
    };
    let Some(vertices) = vertices else { return };
    let needed = variable.needed_length(Dimension::Vertices).unwrap_or(0);
    if size.is_some_and(|size| size != vertices) || needed > vertices {
        let name = variable.link_name();
        let message = format!("`{name}` must have {vertices} elements, one for each vertex");
        report.error(variable.span, message);
    }
    variable.ty = variable.ty.part(0).array(Length::Fixed(vertices));
}

/// Sizes an output and the input that reads it, or either alone. An array without a size takes the
/// other side's, or else the length that either side needs.
pub fn size_varying(program: &mut Program, ends: &[VariableId], report: &mut Report) {
    let is_builtin = program[ends[0]].builtin.is_some();
    if let [output, input] = *ends {
        // A built-in array keeps the length that its own stage needs, but an input covers all that
        // was written.
        if !is_builtin {
            take_lengths(program, output, input);
        }
        take_lengths(program, input, output);
    }
    for &id in ends {
        settle(program, id, false, report);
    }
    if let [output, input] = *ends
        && !is_builtin
        && !report.has_errors()
    {
        let written = program[output].vertex_type();
        let read = program[input].vertex_type();
        if written.is_array() && read.block().is_none() && written.part_count() != read.part_count()
        {
            report_types_differ(&program[output], &program[input], report);
        }
    }
}

fn take_lengths(program: &mut Program, id: VariableId, other: VariableId) {
    let ty = program[id].vertex_type();
    if !ty.contains(Contents::UNSIZED) {
        return;
    }
    for (dimension, length) in program[other].needed_lengths.clone() {
        if dimension != Dimension::Vertices {
            program[id].need_length(dimension, length);
        }
    }
    if ty.is_unsized_array()
        && let Type::Array(_, length) = program[other].vertex_type()
        && let Some(length) = length.known()
    {
        program[id].need_length(Dimension::Own, length);
    }
}

/// Makes each array of `id` as long as its constant indices need. Those that only the run can size
/// are left: the last member of a buffer, and the variable's own if it is an array of Vulkan's
/// descriptors.
pub fn settle(program: &mut Program, id: VariableId, is_descriptor: bool, report: &mut Report) {
    let variable = &program[id];
    let mut ty = variable.vertex_type();
    if !is_descriptor {
        ty = sized(&ty, variable, Dimension::Own, report);
    }
    if let Some(block) = ty.block()
        && block.summary.contents.contains(Contents::UNSIZED)
        && variable.storage != Storage::Buffer
    {
        let mut members = block.members.clone();
        for (index, member) in (0..).zip(&mut members) {
            member.ty = sized(&member.ty, variable, Dimension::Member(index), report);
        }
        let block = program.new_struct(block.name.clone(), members, true);
        ty = ty.with_element(Type::Struct(block));
    }
    program[id].set_vertex_type(ty);
}

/// `ty`, which is that `dimension` of `variable`, with a size.
fn sized(ty: &Type, variable: &Variable, dimension: Dimension, report: &mut Report) -> Type {
    let needed = variable.needed_length(dimension).unwrap_or(1);
    match ty {
        Type::Array(_, Length::Unsized) => return ty.part(0).array(Length::Fixed(needed)),
        Type::Array(_, Length::Fixed(length)) if *length < needed => {
            let last = needed - 1;
            let name = variable.link_name();
            let message =
                format!("another shader uses element {last} of `{name}`, which is too short");
            report.error(variable.span, message);
        }
        _ => {}
    }
    ty.clone()
}
