//! Declares variables, each in its storage class.

use core_pipeline::Api;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};

use super::Lowering;
use super::module::Section;
use super::place::{Place, Pointer};
use crate::{Contents, Image, Key, Memory, Rules, Storage, Type, Variable, VariableId};

fn storage_class(variable: &Variable) -> StorageClass {
    match variable.storage {
        // A table gets its value once, and not each time that its function is called.
        Storage::Local if variable.is_table() => StorageClass::Private,
        // A parameter can point into only one class, and must take global queries too.
        Storage::Local if variable.ty.contains(Contents::RAY_QUERY) => StorageClass::Private,
        Storage::Local | Storage::Parameter => StorageClass::Function,
        Storage::Global => StorageClass::Private,
        Storage::Input => StorageClass::Input,
        Storage::Output => StorageClass::Output,
        Storage::Shared => StorageClass::Workgroup,
        Storage::Payload => StorageClass::TaskPayloadWorkgroupEXT,
        Storage::Buffer => StorageClass::StorageBuffer,
        Storage::Uniform if variable.qualifiers.layout.has(Key::PushConstant) => {
            StorageClass::PushConstant
        }
        Storage::Uniform if variable.ty.block().is_some() => StorageClass::Uniform,
        Storage::Uniform => opaque_class(&variable.ty),
    }
}

/// The class of a ray query, or of a uniform that is in no block.
pub fn opaque_class(ty: &Type) -> StorageClass {
    if ty.contains(Contents::RAY_QUERY) {
        return StorageClass::Private;
    }
    if ty.holds_counters() { StorageClass::AtomicCounter } else { StorageClass::UniformConstant }
}

impl Lowering<'_> {
    /// The place of a variable, which is declared now if this is its first use.
    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        let id = self.program.linked(id);
        if let Some(place) = self.cache.locals.get(&id).or_else(|| self.cache.globals.get(&id)) {
            return place.clone();
        }
        let variable = &self.program[id];
        if let Some(value) = self.specialised_variable(id) {
            return Place::Value(value, variable.ty.clone());
        }
        // A front end has turned every store to such an output into others, so this is a read.
        if variable.storage == Storage::Output && variable.qualifiers.memory == Memory::WRITEONLY {
            self.refuse(&format!("`{}` can be written, but not read", variable.name));
        }
        let outer_span = self.module.span.replace(variable.span);
        let class = storage_class(variable);
        let pointer = match class {
            StorageClass::Function => self.allocate(variable.ty.clone(), class, None, None),
            _ => self.global(variable, class),
        };
        if matches!(class, StorageClass::Function | StorageClass::Private) {
            self.decorate_aliasing(pointer.base, &variable.ty, variable.qualifiers.memory);
        }
        self.module.span = outer_span;
        self.module.name(pointer.base, &variable.name);
        let cache = match class {
            StorageClass::Function => &mut self.cache.locals,
            _ => &mut self.cache.globals,
        };
        cache.insert(id, Place::Pointer(pointer.clone()));
        Place::Pointer(pointer)
    }

    /// A local variable that the source does not have.
    pub(super) fn temporary(&mut self, ty: &Type) -> Pointer {
        let pointer = self.allocate(ty.clone(), StorageClass::Function, None, None);
        self.decorate_aliasing(pointer.base, ty, Memory::empty());
        pointer
    }

    /// Writes an `OpVariable`.
    pub(super) fn allocate(
        &mut self,
        ty: Type,
        class: StorageClass,
        rules: Option<Rules>,
        initializer: Option<Word>,
    ) -> Pointer {
        let pointee = self.stored_type_id(&ty, rules);
        let pointer_type = self.pointer_type(class, pointee);
        let section =
            if class == StorageClass::Function { Section::Locals } else { Section::Globals };
        let mut operands = vec![class.into()];
        if let Some(initializer) = initializer {
            operands.push(Operand::IdRef(initializer));
        }
        let id = self.module.define(section, Op::Variable, Some(pointer_type), operands);
        if class != StorageClass::Function {
            self.globals.push(id);
        }
        Pointer { rules, ..Pointer::new(id, ty, class) }
    }

    fn global(&mut self, variable: &Variable, class: StorageClass) -> Pointer {
        let layout = &variable.qualifiers.layout;
        let mut ty = variable.ty.clone();
        // In SPIR-V an image's format is part of its type.
        if let Type::Image(image) = *ty.without_arrays() {
            ty = ty.with_element(Type::Image(Image { format: layout.format(), ..image }));
        }
        let rules = match class {
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => {
                Some(Rules::of_block(layout))
            }
            StorageClass::Workgroup if ty.block().is_some() => Some(Rules::of_block(layout)),
            _ => None,
        };
        // A variable that is written elsewhere gets its first value from an assignment too.
        let mut initializer = None;
        if !variable.is_written
            && let Some(value) = variable.initializer
            && let Some(scalars) = self.program[value].folded()
        {
            initializer = Some(self.constant(&ty, scalars));
        }
        let mut pointer = self.allocate(ty, class, rules, initializer);
        if class == StorageClass::Workgroup && self.program.uses_memory_model {
            // Shared memory is coherent within its workgroup without saying so.
            pointer.memory = variable.qualifiers.memory | Memory::WORKGROUP_COHERENT;
        }
        self.require_for_storage(&variable.ty, class);
        self.decorate_global(pointer.base, variable, class);
        if class == StorageClass::Workgroup && rules.is_some() {
            self.declare_shared_block(pointer.base, &variable.ty);
        }
        if variable.storage.is_io() {
            self.interface.push(pointer.base);
        }
        pointer
    }

    /// All such blocks start at the same byte, so each may alias the others.
    fn declare_shared_block(&mut self, id: Word, ty: &Type) {
        self.module.decorate(id, Decoration::Aliased);
        self.module.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
        if ty.contains(Contents::BITS_16) {
            self.module.require(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR);
        }
        if ty.contains(Contents::BITS_8) {
            self.module.require(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR);
        }
    }

    /// Declares what it takes to have a variable of this type in this class.
    fn require_for_storage(&mut self, ty: &Type, class: StorageClass) {
        let mut needed = Vec::new();
        if ty.contains(Contents::BITS_16) {
            needed.extend_from_slice(capabilities_for_16_bits(class));
        }
        if ty.contains(Contents::BITS_8) {
            needed.extend_from_slice(capabilities_for_8_bits(class));
        }
        if ty.is_unsized_array() {
            needed.push(Capability::RuntimeDescriptorArray);
        }
        if class == StorageClass::AtomicCounter {
            needed.push(Capability::AtomicStorage);
        }
        for capability in needed {
            self.module.require(capability);
        }
        // The class is core from SPIR-V 1.3 on, and OpenGL's modules are older.
        if class == StorageClass::StorageBuffer && self.entry.api != Api::Vulkan {
            self.module.extension("SPV_KHR_storage_buffer_storage_class");
        }
    }
}

fn capabilities_for_16_bits(class: StorageClass) -> &'static [Capability] {
    use Capability::*;
    match class {
        StorageClass::Input | StorageClass::Output => &[StorageInputOutput16],
        StorageClass::StorageBuffer => &[StorageBuffer16BitAccess],
        StorageClass::Uniform => &[StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess],
        StorageClass::PushConstant => &[StorageBuffer16BitAccess, StoragePushConstant16],
        _ => &[],
    }
}

fn capabilities_for_8_bits(class: StorageClass) -> &'static [Capability] {
    use Capability::*;
    match class {
        StorageClass::StorageBuffer => &[StorageBuffer8BitAccess],
        StorageClass::Uniform => &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess],
        StorageClass::PushConstant => &[StorageBuffer8BitAccess, StoragePushConstant8],
        _ => &[],
    }
}
