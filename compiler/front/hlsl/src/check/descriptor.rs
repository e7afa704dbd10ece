//! The global variables that resources become.
//!
//! Each resource in a declaration gets one, even if it is a field of a structure. Arrays around it
//! become one array of descriptors. An element of a descriptor heap may be of any type, so a heap
//! is an array for each type that is taken from it, all with one binding.

use std::rc::Rc;

use core_pipeline::BufferLayoutRules;
use core_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use hir::{
    ExprId, ExprKind, ImageKind, Key, Length, Memory, Packing, Scalar, Storage, Type, VariableId,
};
use rspirv::spirv::ImageFormat;
use rustc_hash::FxHashMap;

use super::binding::{Placement, Request, Set};
use super::handle::{Slot, SlotId};
use super::{Checked, Checker, Handle, Link, Place, Value};
use crate::limits::MAX_RESOURCES;
use crate::syntax::ast::{Modifiers, Name};
use crate::types::{Element, Resource, ResourceKind, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DescriptorId(u32);
entity_impl!(DescriptorId);

/// One of the variables that a resource may need.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum View {
    Own,
    /// A structured buffer's hidden counter, which is a buffer with a binding of its own.
    Counter,
    /// A byte-address buffer as an array of these.
    Of(Scalar),
}

#[derive(Clone)]
struct Descriptor {
    name: Name,
    resource: Rc<Resource>,
    /// `None` unless it is an array.
    length: Option<Length>,
    placement: Placement,
    request: usize,
}

#[derive(Default)]
pub struct Resources {
    descriptors: PrimaryMap<DescriptorId, Descriptor>,
    variables: FxHashMap<(DescriptorId, View), VariableId>,
    pub slots: PrimaryMap<SlotId, Slot>,
    pub requests: Vec<Request>,
    in_heaps: FxHashMap<Rc<Resource>, DescriptorId>,
    /// The requests of the heap of resources, and of that of samplers.
    heaps: [Option<usize>; 2],
}

impl Checker<'_> {
    pub(super) fn declare_resources(
        &mut self,
        name: &Name,
        ty: &Ty,
        placement: &mut Placement,
    ) -> Checked<Vec<Link>> {
        let mut links = Vec::new();
        self.add_resources(name, ty, None, placement, &mut links)?;
        Ok(links)
    }

    fn add_resources(
        &mut self,
        name: &Name,
        ty: &Ty,
        length: Option<Length>,
        placement: &mut Placement,
        links: &mut Vec<Link>,
    ) -> Checked<()> {
        match ty {
            _ if self.link_count(ty) == 0 => {}
            Ty::Array(element, own) => {
                let total = match length.map(|outer| outer.known().zip(own.known())) {
                    None => *own,
                    Some(Some((outer, own))) => Length::Fixed(outer.saturating_mul(own)),
                    Some(None) => Length::Unsized,
                };
                self.add_resources(name, element, Some(total), placement, links)?;
            }
            Ty::Struct(id) => {
                for field in self.fields_of(*id).iter() {
                    let name =
                        Name { text: format!("{}.{}", name.text, field.name.text).into(), ..*name };
                    self.add_resources(&name, &field.ty, length, placement, links)?;
                }
            }
            Ty::Resource(resource) if matches!(resource.kind, ResourceKind::RayQuery { .. }) => {
                let queries = length.map_or(ty.clone(), |length| ty.clone().array(length));
                links.extend(self.fresh_links(name, &queries)?);
            }
            Ty::Resource(resource) => {
                if resource.kind == ResourceKind::ParameterBlock
                    && !matches!(placement.set, Some(Set::Given(_)))
                {
                    *placement = Placement {
                        set: Some(Set::OfBlock(self.resources.requests.len())),
                        ..Placement::default()
                    };
                }
                let is_empty = resource.kind.is_constants() && !self.has_data(&resource.element);
                let needs_binding = !is_empty && !matches!(resource.kind, ResourceKind::Stream(_));
                let request = if needs_binding { self.request_binding(placement) } else { 0 };
                let descriptor = self.new_descriptor(Descriptor {
                    name: name.clone(),
                    resource: resource.clone(),
                    length,
                    placement: placement.clone(),
                    request,
                })?;
                links.push(Link::Fixed(Handle { descriptor, index: None }));
                if resource.kind == ResourceKind::Queue {
                    self.view_variable(descriptor, View::Counter)?;
                } else if resource.kind.is_constants() {
                    self.add_resources(name, &resource.element, length, placement, links)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn new_descriptor(&mut self, descriptor: Descriptor) -> Checked<DescriptorId> {
        if self.resources.descriptors.len() >= MAX_RESOURCES {
            return self.stop(
                descriptor.name.span,
                format!("this shader has more than the limit of {MAX_RESOURCES} resources"),
            );
        }
        Ok(self.resources.descriptors.push(descriptor))
    }

    pub(super) fn heap_element() -> Ty {
        Resource::plain("DescriptorHeap", ResourceKind::Heap)
    }

    /// A resource that is a variable of the shader's own, and has no binding.
    pub(super) fn private_resource(
        &mut self,
        name: &Name,
        resource: &Rc<Resource>,
        variable: VariableId,
    ) -> Checked<Link> {
        let descriptor = self.new_descriptor(Descriptor {
            name: name.clone(),
            resource: resource.clone(),
            length: None,
            placement: Placement::default(),
            request: 0,
        })?;
        self.resources.variables.insert((descriptor, View::Own), variable);
        Ok(Link::Fixed(Handle { descriptor, index: None }))
    }

    /// An element of a heap, whose data is its index, as the resource that it is taken for.
    pub(super) fn heap_resource(
        &mut self,
        element: &Value,
        resource: &Rc<Resource>,
        span: Span,
    ) -> Checked<Value> {
        if !self.resources.in_heaps.contains_key(resource) {
            let is_sampler = resource.kind == ResourceKind::Sampler;
            let request = match self.resources.heaps[usize::from(is_sampler)] {
                Some(request) => request,
                None => self.request_binding(&mut Placement::default()),
            };
            self.resources.heaps[usize::from(is_sampler)] = Some(request);
            let text = if is_sampler { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
            let name = Name { text: text.into(), span };
            let descriptor = Descriptor {
                name,
                resource: resource.clone(),
                length: Some(Length::Unsized),
                placement: Placement::default(),
                request,
            };
            let id = self.new_descriptor(descriptor)?;
            self.resources.in_heaps.insert(resource.clone(), id);
        }
        let index = self.reusable(&Value::new(element.id, Element::UINT));
        let handle =
            Handle { descriptor: self.resources.in_heaps[resource], index: Some(index.id) };
        Ok(self.without_data(Ty::Resource(resource.clone()), vec![Link::Fixed(handle)], span))
    }

    /// The variable, or the element of it, that a resource is.
    pub(super) fn view(&mut self, handle: Handle, view: View, span: Span) -> Checked<ExprId> {
        let variable = self.view_variable(handle.descriptor, view)?;
        let whole = self.program.add_use(variable, span);
        let Some(mut index) = handle.index else { return Ok(whole) };
        if self.is_non_uniform(index) {
            index = self.node(ExprKind::NonUniform, vec![index], Type::UINT, span);
        }
        let element =
            self.node(ExprKind::Index, vec![whole, index], self.program[whole].ty.part(0), span);
        // What is read from the resource is not marked just because its index is.
        self.program[element].traits.remove(hir::Traits::NON_UNIFORM);
        Ok(element)
    }

    /// It is declared when it is first needed.
    fn view_variable(&mut self, id: DescriptorId, view: View) -> Checked<VariableId> {
        if let Some(&variable) = self.resources.variables.get(&(id, view)) {
            return Ok(variable);
        }
        let Descriptor { name, resource, length, placement, mut request } =
            self.resources.descriptors[id].clone();
        let span = name.span;
        let mut qualifiers = hir::Qualifiers::default();
        // Each fragment must see what those before it have written to an ordered view.
        let is_ordered = resource.name.starts_with("RasterizerOrdered");
        self.interface.needs_interlock |= is_ordered;
        let is_coherent = is_ordered || placement.modifiers.contains(Modifiers::COHERENT);
        qualifiers.memory.set(Memory::COHERENT, is_coherent);
        let mut text = name.text.to_string();
        let (ty, storage) = match resource.kind {
            ResourceKind::Sampler => (Type::Sampler, Storage::Uniform),
            ResourceKind::AccelerationStructure => (Type::AccelerationStructure, Storage::Uniform),
            ResourceKind::Image(image) => {
                if image.kind == ImageKind::Storage {
                    let format =
                        placement.format.unwrap_or_else(|| self.default_format(&resource.element));
                    qualifiers.layout.assign(Key::Format, hir::Value::Format(format), span);
                } else if image.kind == ImageKind::Subpass {
                    qualifiers.layout.assign(
                        Key::InputAttachment,
                        hir::Value::Number(placement.input_attachment.unwrap_or(0)),
                        span,
                    );
                }
                (Type::Image(image), Storage::Uniform)
            }
            kind => {
                if view == View::Counter {
                    text = format!("counter.var.{text}");
                    let set = Some(self.resources.requests[request].set);
                    request = self.request_binding(&mut Placement {
                        set,
                        number: placement.counter_number,
                        ..Placement::default()
                    });
                }
                let (storage, usual) = self.buffer_storage(kind);
                let packing = resource.packing.unwrap_or(usual);
                qualifiers.layout.assign(Key::Packing, hir::Value::Packing(packing), span);
                let contents = self.buffer_contents(&resource, view, span)?;
                let modifiers = placement.modifiers | resource.order;
                let mut member = self.member(&text, &contents, modifiers, span);
                member.qualifiers.memory = qualifiers.memory;
                member
                    .qualifiers
                    .memory
                    .set(Memory::READONLY, storage == Storage::Buffer && !kind.is_writable());
                (
                    Type::Struct(self.program.new_struct(text.as_str().into(), vec![member], true)),
                    storage,
                )
            }
        };
        let ty = length.map_or(ty.clone(), |length| ty.array(length));
        let variable = self.program.variables.push(hir::Variable::new(
            text.into(),
            ty,
            storage,
            qualifiers,
            span,
        ));
        self.bind(request, variable);
        self.resources.variables.insert((id, view), variable);
        Ok(variable)
    }

    /// The type of the one member of a buffer's block.
    fn buffer_contents(&mut self, resource: &Resource, view: View, span: Span) -> Checked<Ty> {
        let element = &resource.element;
        Ok(match view {
            View::Counter => Element::UINT.into(),
            View::Of(scalar) => Ty::from(Element::from(scalar)).array(Length::Unsized),
            View::Own => {
                self.usable(element, span)?;
                self.require_complete(element, span)?;
                if !self.has_data(element)
                    || (self.link_count(element) > 0 && !resource.kind.is_constants())
                {
                    return self
                        .fail(span, format!("a buffer cannot hold a `{}`", self.spell(element)));
                }
                if resource.kind.is_constants() {
                    element.clone()
                } else {
                    element.clone().array(Length::Unsized)
                }
            }
        })
    }

    /// DXC takes an image's format from the type of its texels. Slang does so only where atomics
    /// may need it.
    fn default_format(&self, texel: &Ty) -> ImageFormat {
        use ImageFormat::*;
        let Some(numeric) = self.texel_numeric(texel) else { return Unknown };
        let formats = match numeric.element.scalar {
            Scalar::Float => [R32f, Rg32f, Unknown, Rgba32f],
            Scalar::Half => [R16f, Rg16f, Unknown, Rgba16f],
            Scalar::Int => [R32i, Rg32i, Unknown, Rgba32i],
            Scalar::Uint => [R32ui, Rg32ui, Unknown, Rgba32ui],
            Scalar::Int64 => [R64i, Unknown, Unknown, Unknown],
            Scalar::Uint64 => [R64ui, Unknown, Unknown, Unknown],
            _ => return Unknown,
        };
        let format = formats[usize::from(numeric.shape.count()) - 1];
        if self.is_slang() && !matches!(format, R32i | R32ui | R64i | R64ui) {
            Unknown
        } else {
            format
        }
    }

    pub(super) fn buffer_storage(&self, kind: ResourceKind) -> (Storage, Packing) {
        if !matches!(kind, ResourceKind::Constants | ResourceKind::ParameterBlock) {
            return (Storage::Buffer, self.storage_packing());
        }
        let packing = match self.settings.options.layout {
            Some(BufferLayoutRules::Direct3d) => Packing::Direct3d,
            Some(BufferLayoutRules::Scalar) => Packing::Scalar,
            None if !self.is_slang() => Packing::RelaxedStd140,
            _ => Packing::Std140,
        };
        (Storage::Uniform, packing)
    }

    pub(super) fn storage_packing(&self) -> Packing {
        match self.settings.options.layout {
            Some(BufferLayoutRules::Direct3d | BufferLayoutRules::Scalar) => Packing::Scalar,
            None if !self.is_slang() => Packing::RelaxedStd430,
            _ => Packing::Std430,
        }
    }

    /// The one member of a buffer's block.
    pub(super) fn buffer_data(
        &mut self,
        handle: Handle,
        view: View,
        span: Span,
    ) -> Checked<ExprId> {
        let block = self.view(handle, view, span)?;
        Ok(self.node(ExprKind::Member(0), vec![block], self.program[block].ty.part(0), span))
    }

    /// What a `ConstantBuffer` or a `ParameterBlock` holds.
    pub(super) fn contents_of(&mut self, buffer: &Value, span: Span) -> Checked<Value> {
        let ty = buffer.ty.resource().map_or(Ty::Error, |resource| resource.element.clone());
        let handle = self.handle_of(buffer)?;
        let id = if self.has_data(&ty) {
            self.buffer_data(handle, View::Own, span)?
        } else {
            self.uint(0, span).id
        };
        let place = Place::ReadOnly("it is in a constant buffer");
        let contents = Value { id, ty, links: buffer.links[1..].to_vec(), place };
        self.read_member(contents, self.is_member_row_major(id), span)
    }
}
