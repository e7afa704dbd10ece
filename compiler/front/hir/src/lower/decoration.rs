//! Turns the qualifiers of variables and members into decorations.

use core_pipeline::{Api, Stage};
use rspirv::spirv::{BuiltIn, Capability, Decoration, StorageClass, Word};

use super::Lowering;
use super::module::{Target, literal};
use crate::{
    Auxiliary, Builtin, Contents, Interpolation, Key, Memory, Qualifiers, Storage, Type, Variable,
};

/// The numbers of a layout that become decorations on variables and members alike.
const LAYOUT_DECORATIONS: [(Key, Decoration); 6] = [
    (Key::Location, Decoration::Location),
    (Key::Component, Decoration::Component),
    (Key::Index, Decoration::Index),
    (Key::Binding, Decoration::Binding),
    (Key::InputAttachment, Decoration::InputAttachmentIndex),
    (Key::XfbOffset, Decoration::Offset),
];

const EXPLICIT_VERTEX_PARAMETER: &str = "SPV_AMD_shader_explicit_vertex_parameter";

const MEMORY_DECORATIONS: [(Memory, Decoration); 4] = [
    (Memory::VOLATILE, Decoration::Volatile),
    (Memory::RESTRICT, Decoration::Restrict),
    (Memory::READONLY, Decoration::NonWritable),
    (Memory::WRITEONLY, Decoration::NonReadable),
];

impl Lowering<'_> {
    /// The decorations that variables and members have in common.
    pub(super) fn decorate_qualifiers(&mut self, target: Target, qualifiers: &Qualifiers) {
        for decoration in &qualifiers.decorations {
            self.inline_decoration(target, decoration);
        }
        let module = &mut self.module;
        match qualifiers.interpolation {
            Some(Interpolation::Flat) => module.decorate(target, Decoration::Flat),
            Some(Interpolation::Explicit) => {
                module.extension(EXPLICIT_VERTEX_PARAMETER);
                module.decorate(target, Decoration::ExplicitInterpAMD);
            }
            Some(Interpolation::NoPerspective) => {
                module.decorate(target, Decoration::NoPerspective)
            }
            _ => {}
        }
        match qualifiers.auxiliary {
            Some(Auxiliary::Centroid) => module.decorate(target, Decoration::Centroid),
            Some(Auxiliary::Patch) => module.decorate(target, Decoration::Patch),
            Some(Auxiliary::PerPrimitive) => {
                module.decorate(target, Decoration::PerPrimitiveEXT);
                module.require(Capability::MeshShadingEXT);
            }
            Some(Auxiliary::Sample) => {
                module.decorate(target, Decoration::Sample);
                module.require(Capability::SampleRateShading);
            }
            None => {}
        }
        if qualifiers.invariant {
            module.decorate(target, Decoration::Invariant);
        }
        let mut memory = qualifiers.memory;
        if self.program.uses_memory_model {
            // There it is each access that is coherent or volatile.
            memory.remove(Memory::VOLATILE);
        } else if memory.is_coherent() {
            module.decorate(target, Decoration::Coherent);
        }
        for (flag, decoration) in MEMORY_DECORATIONS {
            if memory.contains(flag) {
                module.decorate(target, decoration);
            }
        }
        for (key, decoration) in LAYOUT_DECORATIONS {
            if let Some(number) = qualifiers.layout.number(key) {
                module.decorate_with(target, decoration, literal(number));
            }
        }
    }

    /// SPIR-V wants to know of each variable that holds buffer references whether they may alias.
    pub(super) fn decorate_aliasing(&mut self, pointer: Word, pointee: &Type, memory: Memory) {
        if !pointee.holds_references() {
            return;
        }
        if memory.contains(Memory::RESTRICT) {
            self.module.decorate(pointer, Decoration::RestrictPointer);
        } else {
            self.module.decorate(pointer, Decoration::AliasedPointer);
        }
    }

    pub(super) fn decorate_global(&mut self, id: Word, variable: &Variable, class: StorageClass) {
        self.decorate_qualifiers(id.into(), &own_qualifiers(variable, class));
        let module = &mut self.module;
        let layout = &variable.qualifiers.layout;
        if self.entry.api == Api::Vulkan && layout.has(Key::Binding) {
            let set = layout.number(Key::Set).unwrap_or(0);
            module.decorate_with(id, Decoration::DescriptorSet, literal(set));
        }
        // That of an atomic counter in its buffer.
        if let Some(offset) = layout.number(Key::Offset) {
            module.decorate_with(id, Decoration::Offset, literal(offset));
        }
        if let Some(stream @ 1..) = layout.number(Key::Stream) {
            module.decorate_with(id, Decoration::Stream, literal(stream));
            module.require(Capability::GeometryStreams);
        }
        if let Some(buffer) = layout.number(Key::XfbBuffer) {
            module.decorate_with(id, Decoration::XfbBuffer, literal(buffer));
            module.require(Capability::TransformFeedback);
        }
        if let Some(stride) = layout.number(Key::XfbStride) {
            module.decorate_with(id, Decoration::XfbStride, literal(stride));
        }
        let interpolation = variable.qualifiers.interpolation;
        if interpolation == Some(Interpolation::PerVertex) {
            module.require(Capability::FragmentBarycentricKHR);
            module.decorate(id, Decoration::PerVertexKHR);
        }
        match variable.builtin {
            Some(Builtin::SpirV(builtin)) => self.decorate_builtin(id, builtin, variable),
            Some(Builtin::At(location)) => {
                module.decorate_with(id, Decoration::Location, literal(location));
                // A fixed-function colour follows OpenGL's shade model unless it is declared
                // smooth, for which SPIR-V has no decoration.
                let is_smooth = interpolation == Some(Interpolation::Smooth);
                if variable.storage == Storage::Input && is_smooth {
                    module.add_semantic(id, "smooth");
                }
            }
            Some(Builtin::Uniform) | None => {}
        }
    }

    fn decorate_builtin(&mut self, id: Word, builtin: BuiltIn, variable: &Variable) {
        let mut spelt_out = variable.qualifiers.decorations.iter();
        if spelt_out.all(|decoration| decoration.kind != Decoration::BuiltIn) {
            self.module.decorate_with(id, Decoration::BuiltIn, builtin.into());
        }
        if let Some(capability) = builtin_capability(builtin, self.entry.stage) {
            self.module.require(capability);
        }
        if (BuiltIn::BaryCoordNoPerspAMD..=BuiltIn::BaryCoordPullModelAMD).contains(&builtin) {
            self.module.extension(EXPLICIT_VERTEX_PARAMETER);
        }
        // Vulkan wants every integer input of a fragment shader to be flat, even a built-in.
        if self.entry.stage == Stage::Fragment
            && variable.storage == Storage::Input
            && variable.ty.contains(Contents::INTEGER)
        {
            self.module.decorate(id, Decoration::Flat);
        }
        // The one implies the other, but it is `GroupNonUniform` that decides the module's version.
        if self.module.has(Capability::GroupNonUniformBallot) {
            self.module.require(Capability::GroupNonUniform);
        }
    }
}

/// A global variable's qualifiers, less those that are not about the variable itself.
fn own_qualifiers(variable: &Variable, class: StorageClass) -> Qualifiers {
    let mut qualifiers = variable.qualifiers.clone();
    if let Some(block) = variable.ty.block() {
        // Its members have these already.
        qualifiers.memory = Memory::empty();
        qualifiers.interpolation = None;
        if !qualifiers.is_patch() {
            qualifiers.auxiliary = None;
        }
        let first_member = block.members.first();
        if first_member.is_some_and(|member| member.qualifiers.layout.has(Key::Location)) {
            qualifiers.layout.remove(Key::Location);
        }
    }
    // An array of indices is of primitives by its nature, and may not say so.
    let indices = [
        BuiltIn::PrimitivePointIndicesEXT,
        BuiltIn::PrimitiveLineIndicesEXT,
        BuiltIn::PrimitiveTriangleIndicesEXT,
    ];
    if indices.into_iter().any(|builtin| variable.is_builtin(builtin)) {
        qualifiers.auxiliary = None;
    }
    if class == StorageClass::Private {
        // Those of a buffer reference are about what it points to.
        qualifiers.memory = Memory::empty();
    }
    qualifiers
}

/// The capability that a built-in variable needs in this stage, if any.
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
        (Layer | ViewportIndex, Stage::Mesh) => Capability::MeshShadingEXT,
        (ViewportIndex, _) => Capability::MultiViewport,
        (Layer | PrimitiveId, Stage::Fragment) => Capability::Geometry,
        (SampleId | SamplePosition, _) => Capability::SampleRateShading,
        (BaseVertex | BaseInstance | DrawIndex, _) => Capability::DrawParameters,
        (BaryCoordKHR | BaryCoordNoPerspKHR, _) => Capability::FragmentBarycentricKHR,
        (ShadingRateKHR | PrimitiveShadingRateKHR, _) => Capability::FragmentShadingRateKHR,
        (FullyCoveredEXT, _) => Capability::FragmentFullyCoveredEXT,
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
