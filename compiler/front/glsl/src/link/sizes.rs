//! Gives a size to each array that was declared without one.

use core_pipeline::Stage;

use crate::hir::{Dimension, Program, Shader, Storage, VariableId};
use crate::qualifiers::Key;
use crate::report::Report;
use crate::types::{Contents, Length, Type};

/// Sizes the per-vertex arrays, and all others that no other stage can have a say in.
pub fn size_arrays(program: &mut Program, shader: &Shader, report: &mut Report) {
    for &id in &shader.globals {
        let variable = &mut program[id];
        let vertices = match (shader.stage, variable.storage) {
            (Stage::Geometry, _) => shader.input_layout.primitive_vertices(),
            (_, Storage::Output) => shader.output_layout.number(Key::Vertices),
            _ => variable.ty.part_count(),
        };
        if let Some(vertices) = vertices.filter(|_| variable.per_vertex) {
            let needed = variable.needed_lengths.get(&Dimension::Vertices).copied().unwrap_or(0);
            if variable.ty.part_count().is_some_and(|size| size != vertices) || needed > vertices {
                report.error(
                    variable.span,
                    format!(
                        "`{}` must have {vertices} elements, one for each vertex",
                        variable.link_name()
                    ),
                );
            }
            variable.ty = variable.ty.part(0).array(Length::Fixed(vertices));
        }
        if matches!(variable.storage, Storage::Global | Storage::Shared) {
            settle(program, id, shader.language.is_vulkan(), report);
        }
    }
    for id in (0..program.variables.len() as u32).map(VariableId) {
        if program[id].storage == Storage::Local {
            settle(program, id, false, report);
        }
    }
}

/// Makes each array of `id` as long as its constant indices need.
pub fn settle(program: &mut Program, id: VariableId, is_vulkan: bool, report: &mut Report) {
    let variable = program[id].clone();
    let mut sized = |ty: &Type, dimension| match (
        ty,
        variable.needed_lengths.get(&dimension).copied().unwrap_or(1),
    ) {
        (Type::Array(element, Length::Unsized), needed) => {
            (**element).clone().array(Length::Fixed(needed))
        }
        (Type::Array(_, Length::Fixed(length)), needed) if *length < needed => {
            report.error(
                variable.span,
                format!(
                    "another shader uses element {} of `{}`, which is too short",
                    needed - 1,
                    variable.link_name()
                ),
            );
            ty.clone()
        }
        _ => ty.clone(),
    };
    let mut ty = variable.vertex_type();
    if !(is_vulkan && matches!(variable.storage, Storage::Uniform | Storage::Buffer)) {
        ty = sized(&ty, Dimension::Own);
    }
    if let Some(block) = ty.block().filter(|it| {
        it.summary.contents.contains(Contents::UNSIZED) && variable.storage != Storage::Buffer
    }) {
        let mut members = block.members.clone();
        (0..)
            .zip(&mut members)
            .for_each(|(index, member)| member.ty = sized(&member.ty, Dimension::Member(index)));
        ty = ty.with_element(Type::Struct(program.new_struct(block.name.clone(), members, true)));
    }
    program[id].set_vertex_type(ty);
}
