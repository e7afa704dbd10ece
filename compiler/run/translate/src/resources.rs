//! Finds which of the job's resources a variable stands for, and declares variables for them.

use core_pipeline::{Api, Binding, BufferRole, DescriptorKind};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use run_data::{GpuResource, TranslationJob};

use crate::Result;
use crate::editor::Editor;

/// The index of the binding that holds OpenGL's loose uniforms, which are those outside any block.
pub fn loose_uniforms(job: &TranslationJob) -> Option<usize> {
    let bindings = &job.pipeline.layout.bindings;
    bindings.iter().position(|binding| binding.role == BufferRole::DefaultUniforms)
}

/// The index of the binding of a block, a texture or a sampler. Vulkan knows those by number, and
/// OpenGL by name.
pub fn binding_of(editor: &Editor, job: &TranslationJob, variable: Word) -> Result<usize> {
    let layout = &job.pipeline.layout;
    let number = |kind| editor.decorated_number((variable, None), kind);
    let has_numbers = job.pipeline.api == Api::Vulkan && loose_uniforms(job).is_none();
    let ty = editor.without_arrays(editor.pointee_of(variable));
    let is_block = editor.kind(ty) == Op::TypeStruct;
    let name = editor.name(if is_block && !editor.name(ty).is_empty() { ty } else { variable });

    let is_storage = editor.storage_class(variable) == Some(StorageClass::StorageBuffer)
        || editor.decoration((ty, None), Decoration::BufferBlock).is_some();
    let set = number(Decoration::DescriptorSet).unwrap_or(0);
    let declared = number(Decoration::Binding).filter(|_| has_numbers);

    // In HLSL several kinds of resource may have one number, and even two storage buffers.
    let fits = |(_, binding): &(usize, &Binding)| {
        let has_kind = match binding.kind {
            DescriptorKind::UniformBuffer => is_block && !is_storage,
            DescriptorKind::StorageBuffer => is_storage,
            _ => !is_block,
        };
        let has_place = |declared| binding.set == set && binding.declared == declared;
        has_kind && declared.map_or(binding.name == name, has_place)
    };
    let fitting = layout.bindings.iter().enumerate().filter(fits);
    let found = fitting.max_by_key(|(_, binding)| binding.name == name).map(|(index, _)| index);
    found.ok_or_else(|| format!("`{name}` has no binding"))
}

pub fn resource(job: &TranslationJob, binding: Option<usize>, element: u32) -> Result<GpuResource> {
    let found = job.resources.iter().find(|it| it.binding == binding && it.element == element);
    found.copied().ok_or_else(|| format!("it reads element {element} of an array of descriptors"))
}

/// Follows a variable's arrays of descriptors, with as many of the `indices` as that takes. Gives
/// the type of one descriptor, and which one was picked.
pub fn element(editor: &Editor, variable: Word, indices: &mut &[Word]) -> Result<(Word, u32)> {
    let mut ty = editor.pointee_of(variable);
    let mut element = 0u32;
    while ty != editor.without_arrays(ty) {
        let &index = indices.split_off_first().ok_or("it passes on an array of descriptors")?;
        let index = editor
            .constant_value(index)
            .ok_or("it picks a texture or a buffer by an index that is not constant")?;
        element = element.saturating_mul(editor.children(ty).len() as u32).saturating_add(index);
        ty = editor.parameter(ty, 0);
    }
    Ok((ty, element))
}

pub fn declare(editor: &mut Editor, class: StorageClass, ty: Word, slot: u32) -> Word {
    let variable = editor.variable(class, ty);
    editor.decorate(variable, Decoration::DescriptorSet, Some(0u32.into()));
    editor.decorate(variable, Decoration::Binding, Some(slot.into()));
    variable
}
