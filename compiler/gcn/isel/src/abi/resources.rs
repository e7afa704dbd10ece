//! Descriptor sets as memory: where each binding lies, and the scalar loads that fetch a
//! descriptor.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, BindingPlace};
use core_pipeline::{DescriptorKind, Pipeline};
use gcn_isa::Chip;
use nir::{AluOp, BindingRef};

use crate::emit::{Address, Emitter};

/// The push constants that the driver always has room for.
pub const PUSH_CONSTANT_BYTES: u32 = 256;

/// The descriptors that one element of a binding may consist of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DescriptorPart {
    Buffer,
    Image,
    /// Says which of a multisampled image's samples share their storage.
    Fmask,
    Sampler,
    /// Of an acceleration structure.
    Address,
}

pub struct Resources<'a> {
    pub pipeline: &'a Pipeline,
    /// One for each binding of the layout.
    places: Vec<BindingPlace>,
}

impl<'a> Resources<'a> {
    /// Lays the bindings of each set out one after another.
    pub fn new(pipeline: &'a Pipeline, chip: &Chip) -> Self {
        let mut places: Vec<BindingPlace> = Vec::with_capacity(pipeline.layout.bindings.len());
        let mut end = 0u32;
        for binding in &pipeline.layout.bindings {
            if places.last().is_some_and(|last| last.set != binding.set) {
                end = 0;
            }
            let (stride, sampler_offset, fmask_offset) =
                element_layout(binding.kind, chip.has_fmask);
            // A descriptor is aligned to its size, which is at most 32 bytes.
            let offset = end.next_multiple_of(stride.min(32));
            // However large the arrays, an offset stays positive as a scalar load reads it.
            end = offset.wrapping_add(stride.wrapping_mul(binding.count)) & i32::MAX as u32;
            places.push(BindingPlace {
                set: binding.set,
                binding: binding.binding,
                offset,
                stride,
                sampler_offset,
                fmask_offset,
            });
        }
        Self { pipeline, places }
    }

    /// One descriptor of element `index`, which is scalar. `None` if the binding has no such part.
    pub fn load_descriptor(
        &self,
        e: &mut Emitter,
        binding: BindingRef,
        index: Operand,
        part: DescriptorPart,
    ) -> Option<Operand> {
        let place =
            self.places[self.pipeline.layout.index_of(binding.desc_set, binding.binding)?];
        let (offset, dwords) = match part {
            DescriptorPart::Buffer => (0, 4),
            DescriptorPart::Image => (0, 8),
            DescriptorPart::Address => (0, 2),
            DescriptorPart::Fmask => (place.fmask_offset?, 8),
            DescriptorPart::Sampler => (place.sampler_offset?, 4),
        };
        note_use(e, place);
        let set = set_address(e, place.set);
        let element = e.alu(AluOp::Imul, &[index, place.stride.into()]);
        Some(e.scalar_load(set, Address::new(element, place.offset + offset), dwords).into())
    }
}

/// Adds a binding to the sorted list of those that the driver must fill for this program.
fn note_use(e: &mut Emitter, place: BindingPlace) {
    let key = |place: &BindingPlace| (place.set, place.binding);
    let used = &mut e.config().bindings;
    if let Err(position) = used.binary_search_by_key(&key(&place), key) {
        used.insert(position, place);
    }
}

/// The size of one element, and where its sampler and its FMASK are.
fn element_layout(kind: DescriptorKind, has_fmask: bool) -> (u32, Option<u32>, Option<u32>) {
    use DescriptorKind::*;
    let fmask = has_fmask.then_some(32);
    match kind {
        Sampler => (16, Some(0), None),
        CombinedImageSampler => (96, Some(80), fmask),
        SampledImage | InputAttachment => (if has_fmask { 64 } else { 32 }, None, fmask),
        StorageImage => (32, None, None),
        AccelerationStructure => (16, None, None),
        UniformTexelBuffer | StorageTexelBuffer | UniformBuffer | StorageBuffer => (16, None, None),
    }
}

fn set_address(e: &mut Emitter, set: u32) -> Operand {
    let low = match e.find_arg(Arg::DescriptorSetTable) {
        Some(table) => {
            let table = e.pointer(table[0]);
            e.scalar_load(table, Address::fixed(set.wrapping_mul(4)), 1).into()
        }
        None => e.arg(Arg::DescriptorSet(set as u8)),
    };
    e.pointer(low)
}
