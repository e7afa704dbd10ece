//! Variables, with their storage classes and decorations.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use super::Emitter;
use super::module::{Section, Target, ids, literal};
use super::place::{Place, Pointer};
use crate::builtin::variables::Meaning;
use crate::hir::{Storage, Variable, VariableId};
use crate::memory_layout::Rules;
use crate::qualifiers::{Auxiliary, Interpolation, Key, Memory, Qualifiers};
use crate::types::{Contents, Image, Type};

const LAYOUT_DECORATIONS: [(Key, Decoration); 6] = [
    (Key::Location, Decoration::Location),
    (Key::Component, Decoration::Component),
    (Key::Index, Decoration::Index),
    (Key::Binding, Decoration::Binding),
    (Key::InputAttachment, Decoration::InputAttachmentIndex),
    (Key::XfbOffset, Decoration::Offset),
];

fn storage_class(variable: &Variable) -> StorageClass {
    match variable.storage {
        Storage::Local if variable.is_table() => StorageClass::Private,
        Storage::Local | Storage::Parameter => StorageClass::Function,
        Storage::Global => StorageClass::Private,
        Storage::Input => StorageClass::Input,
        Storage::Output => StorageClass::Output,
        Storage::Shared => StorageClass::Workgroup,
        Storage::Buffer => StorageClass::StorageBuffer,
        Storage::Uniform if variable.qualifiers.layout.has(Key::PushConstant) => {
            StorageClass::PushConstant
        }
        Storage::Uniform if variable.ty.block().is_some() => StorageClass::Uniform,
        Storage::Uniform => opaque_class(&variable.ty),
    }
}

pub fn opaque_class(ty: &Type) -> StorageClass {
    if *ty.without_arrays() == Type::AtomicCounter {
        StorageClass::AtomicCounter
    } else {
        StorageClass::UniformConstant
    }
}

fn builtin_capability(builtin: BuiltIn, stage: Stage) -> Option<Capability> {
    use BuiltIn::*;
    Some(match (builtin, stage) {
        (ClipDistance, _) => Capability::ClipDistance,
        (CullDistance, _) => Capability::CullDistance,
        (PointSize, Stage::Geometry) => Capability::GeometryPointSize,
        (PointSize, Stage::TessControl | Stage::TessEval) => Capability::TessellationPointSize,
        (Layer | ViewportIndex, Stage::Vertex | Stage::TessEval) => {
            Capability::ShaderViewportIndexLayerEXT
        }
        (ViewportIndex, _) => Capability::MultiViewport,
        (Layer | PrimitiveId, Stage::Fragment) => Capability::Geometry,
        (SampleId | SamplePosition, _) => Capability::SampleRateShading,
        (BaseVertex | BaseInstance | DrawIndex, _) => Capability::DrawParameters,
        (BaryCoordKHR | BaryCoordNoPerspKHR, _) => Capability::FragmentBarycentricKHR,
        (ShadingRateKHR | PrimitiveShadingRateKHR, _) => Capability::FragmentShadingRateKHR,
        (ViewIndex, _) => Capability::MultiView,
        (DeviceIndex, _) => Capability::DeviceGroup,
        (FragStencilRefEXT, _) => Capability::StencilExportEXT,
        (NumSubgroups | SubgroupId | SubgroupSize | SubgroupLocalInvocationId, _) => {
            Capability::GroupNonUniform
        }
        (SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask, _) => {
            Capability::GroupNonUniformBallot
        }
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Declares the user's whole interface, used or not, so that a test or a driver finds it by name.
    pub(super) fn declare_globals(&mut self) {
        for &id in &self.shader.globals {
            let variable = &self.program[id];
            let has_room = !variable.storage.is_io()
                || variable.is_used
                || variable.qualifiers.layout.has(Key::Location);
            self.module.span = Some(variable.span);
            if self.specialised_variable(id).is_none()
                && variable.storage != Storage::Global
                && (!variable.link_name().starts_with("gl_")
                    || variable.qualifiers.layout.has(Key::XfbBuffer))
                && has_room
            {
                self.variable(id);
            }
        }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        let id = self.program[id].merged_into.unwrap_or(id);
        if let Some(place) = self.cache.locals.get(&id).or(self.cache.globals.get(&id)) {
            return place.clone();
        }
        if let Some(value) = self.specialised_variable(id) {
            return Place::Value(value, self.program[id].ty.clone());
        }
        let variable = &self.program[id];
        let outer = self.module.span.replace(variable.span);
        let pointer = match storage_class(variable) {
            StorageClass::Function => {
                self.allocate(variable.ty.clone(), StorageClass::Function, None, None)
            }
            class => self.global(variable, class),
        };
        if matches!(pointer.class, StorageClass::Function | StorageClass::Private) {
            self.decorate_aliasing(pointer.base, &variable.ty, variable.qualifiers.memory);
        }
        self.module.span = outer;
        self.module.name(pointer.base.into(), &variable.name);
        let cache = if pointer.class == StorageClass::Function {
            &mut self.cache.locals
        } else {
            &mut self.cache.globals
        };
        cache.insert(id, Place::Pointer(pointer.clone()));
        Place::Pointer(pointer)
    }

    pub(super) fn temporary(&mut self, ty: &Type) -> Pointer {
        let pointer = self.allocate(ty.clone(), StorageClass::Function, None, None);
        self.decorate_aliasing(pointer.base, ty, Memory::empty());
        pointer
    }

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
        let operands = [class.into()].into_iter().chain(ids(initializer.as_slice())).collect();
        let id = self.module.define(section, Op::Variable, Some(pointer_type), operands);
        Pointer { rules, ..Pointer::new(id, ty, class) }
    }

    /// SPIR-V wants to know of each variable that holds buffer references whether they may alias others.
    pub(super) fn decorate_aliasing(&mut self, pointer: Word, pointee: &Type, memory: Memory) {
        if matches!(pointee.without_arrays(), Type::Reference(..)) {
            let is_restricted = memory.contains(Memory::RESTRICT);
            let decoration = if is_restricted {
                Decoration::RestrictPointer
            } else {
                Decoration::AliasedPointer
            };
            self.module.decorate(pointer.into(), decoration, None);
        }
    }

    fn global(&mut self, variable: &Variable, class: StorageClass) -> Pointer {
        let layout = &variable.qualifiers.layout;
        let ty = match variable.ty.without_arrays() {
            Type::Image(image) => {
                variable.ty.with_element(Type::Image(Image { format: layout.format(), ..*image }))
            }
            _ => variable.ty.clone(),
        };
        let is_buffer = matches!(
            class,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant
        );
        let initializer = variable
            .initializer
            .filter(|_| !variable.is_written)
            .and_then(|value| self.program[value].folded())
            .map(|value| self.constant(&ty, value));
        let pointer =
            self.allocate(ty, class, is_buffer.then(|| Rules::of_block(layout)), initializer);
        let target = Target::from(pointer.base);
        self.require_for_storage(variable, class);
        let mut qualifiers = variable.qualifiers.clone();
        if let Some(block) = variable.ty.block() {
            // Its members have these already.
            (qualifiers.memory, qualifiers.interpolation) = (Memory::empty(), None);
            qualifiers.auxiliary = qualifiers.auxiliary.filter(|_| variable.qualifiers.is_patch());
            qualifiers.layout.settings.retain(|it| {
                it.key != Key::Location || !block.members[0].qualifiers.layout.has(Key::Location)
            });
        }
        if class == StorageClass::Private {
            // Those of a buffer reference are about what it points to.
            qualifiers.memory = Memory::empty();
        }
        self.decorate_qualifiers(target, &qualifiers);
        let set = (self.shader.language.is_vulkan() && layout.has(Key::Binding))
            .then(|| layout.number(Key::Set).unwrap_or(0));
        let stream = layout.number(Key::Stream).filter(|&stream| stream > 0);
        for (decoration, value) in [
            (Decoration::DescriptorSet, set),
            (Decoration::Offset, layout.number(Key::Offset)),
            (Decoration::Stream, stream),
            (Decoration::XfbBuffer, layout.number(Key::XfbBuffer)),
            (Decoration::XfbStride, layout.number(Key::XfbStride)),
        ] {
            value
                .into_iter()
                .for_each(|value| self.module.decorate(target, decoration, Some(literal(value))));
        }
        if variable.qualifiers.interpolation == Some(Interpolation::PerVertex) {
            self.module.require(Capability::FragmentBarycentricKHR);
            self.module.decorate(target, Decoration::PerVertexKHR, None);
        }
        if stream.is_some() {
            self.module.require(Capability::GeometryStreams);
        }
        if layout.has(Key::XfbBuffer) {
            self.module.require(Capability::TransformFeedback);
        }
        match variable.builtin.map(|builtin| builtin.meaning) {
            Some(Meaning::BuiltIn(builtin)) => self.decorate_builtin(target, builtin, variable),
            Some(Meaning::At(location)) => {
                self.place_compatibility_builtin(target, location, variable)
            }
            _ => {}
        }
        self.cache.interface.extend(variable.storage.is_io().then_some(pointer.base));
        pointer
    }

    /// A colour follows the shade model unless it says `smooth`, for which SPIR-V has no decoration of its own.
    fn place_compatibility_builtin(&mut self, target: Target, location: u32, variable: &Variable) {
        self.module.decorate(target, Decoration::Location, Some(literal(location)));
        if variable.storage == Storage::Input
            && variable.qualifiers.interpolation == Some(Interpolation::Smooth)
        {
            self.module.add_semantic(target.id, "smooth");
        }
    }

    fn decorate_builtin(&mut self, target: Target, builtin: BuiltIn, variable: &Variable) {
        self.module.decorate(target, Decoration::BuiltIn, Some(Operand::BuiltIn(builtin)));
        builtin_capability(builtin, self.shader.stage)
            .into_iter()
            .for_each(|capability| self.module.require(capability));
        if self.shader.stage == Stage::Fragment
            && variable.storage == Storage::Input
            && variable.ty.contains(Contents::INTEGER)
        {
            self.module.decorate(target, Decoration::Flat, None);
        }
        if self.module.has(Capability::GroupNonUniformBallot) {
            self.module.require(Capability::GroupNonUniform);
        }
    }

    fn require_for_storage(&mut self, variable: &Variable, class: StorageClass) {
        use Capability::*;
        let (for_16_bits, for_8_bits): (&[Capability], &[Capability]) = match class {
            StorageClass::Input | StorageClass::Output => (&[StorageInputOutput16], &[]),
            StorageClass::StorageBuffer => {
                (&[StorageBuffer16BitAccess], &[StorageBuffer8BitAccess])
            }
            StorageClass::Uniform => (
                &[StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess],
                &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess],
            ),
            StorageClass::PushConstant => (
                &[StorageBuffer16BitAccess, StoragePushConstant16],
                &[StorageBuffer8BitAccess, StoragePushConstant8],
            ),
            _ => (&[], &[]),
        };
        let needs: [(bool, &[Capability]); 4] = [
            (variable.ty.contains(Contents::BITS_16), for_16_bits),
            (variable.ty.contains(Contents::BITS_8), for_8_bits),
            (variable.ty.is_unsized_array(), &[RuntimeDescriptorArray]),
            (class == StorageClass::AtomicCounter, &[AtomicStorage]),
        ];
        needs
            .iter()
            .filter(|need| need.0)
            .flat_map(|need| need.1)
            .for_each(|&capability| self.module.require(capability));
        if class == StorageClass::StorageBuffer && !self.shader.language.is_vulkan() {
            self.module.extension("SPV_KHR_storage_buffer_storage_class");
        }
    }

    /// The decorations that variables and members have in common.
    pub(super) fn decorate_qualifiers(&mut self, target: Target, qualifiers: &Qualifiers) {
        let flags = [
            (qualifiers.interpolation == Some(Interpolation::Flat), Decoration::Flat),
            (
                qualifiers.interpolation == Some(Interpolation::NoPerspective),
                Decoration::NoPerspective,
            ),
            (qualifiers.auxiliary == Some(Auxiliary::Centroid), Decoration::Centroid),
            (qualifiers.auxiliary == Some(Auxiliary::Sample), Decoration::Sample),
            (qualifiers.is_patch(), Decoration::Patch),
            (qualifiers.invariant, Decoration::Invariant),
            (
                qualifiers.memory.intersects(Memory::COHERENT | Memory::VOLATILE),
                Decoration::Coherent,
            ),
            (qualifiers.memory.contains(Memory::VOLATILE), Decoration::Volatile),
            (qualifiers.memory.contains(Memory::RESTRICT), Decoration::Restrict),
            (qualifiers.memory.contains(Memory::READONLY), Decoration::NonWritable),
            (qualifiers.memory.contains(Memory::WRITEONLY), Decoration::NonReadable),
        ];
        flags
            .into_iter()
            .filter(|flag| flag.0)
            .for_each(|(_, decoration)| self.module.decorate(target, decoration, None));
        if qualifiers.auxiliary == Some(Auxiliary::Sample) {
            self.module.require(Capability::SampleRateShading);
        }
        for (key, decoration) in LAYOUT_DECORATIONS {
            qualifiers
                .layout
                .number(key)
                .into_iter()
                .for_each(|value| self.module.decorate(target, decoration, Some(literal(value))));
        }
    }
}
