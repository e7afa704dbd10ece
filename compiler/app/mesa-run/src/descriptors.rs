//! Works out where each binding lies in its set.
//!
//! The application's layout may have bindings that the shader does not, so offsets cannot be
//! computed from the source. But RADV lays out the images of a set in the order of their bindings,
//! and likewise its buffers and its samplers. So the `n`th image that the code loads is the `n`th
//! that the source uses. Dynamic buffers are in no set: they follow the push constants.

use core_pipeline::executable::gcn::BindingPlace;
use core_pipeline::{Binding, DescriptorKind, Layout};
use itertools::Itertools;

use crate::choice::{Choice, MOST_OPTIONS};
use crate::counted;
use crate::loads::{Loads, MAX_TABLE_BYTES};
use crate::needs::{Class, Descriptor, Needs};
use crate::nir_dump::Offset;

/// A combined image and sampler has the image, its FMASK, a gap and then the sampler.
const COMBINED_BYTES: u32 = 96;
const COMBINED_SAMPLER_OFFSET: u32 = 80;
const IMAGE_BYTES: u32 = 32;
const BUFFER_BYTES: u32 = 16;
/// Of a longer array, a guess considers only the first element.
const SHORT_ARRAY: u32 = 16;

#[derive(Clone, Default)]
pub struct Places {
    pub in_sets: Vec<BindingPlace>,
    pub dynamic: Vec<BindingPlace>,
}

pub struct Matcher<'a> {
    needs: &'a Needs,
    /// That of the whole pipeline, since linking may have moved a load to this stage.
    layout: &'a Layout,
    loads: &'a Loads,
    /// Those whose addresses are arguments 1 and up. That of the push constants is next.
    pub sets: Vec<u32>,
}

impl<'a> Matcher<'a> {
    pub fn new(needs: &'a Needs, layout: &'a Layout, loads: &'a Loads) -> Self {
        let sets = needs.descriptors.iter().map(|descriptor| descriptor.set).dedup().collect();
        Self { needs, layout, loads, sets }
    }

    pub fn push_pointer(&self) -> u32 {
        self.sets.len() as u32 + 1
    }

    pub fn places(&self) -> Choice<Places> {
        let dynamic_places = self.loads.places(self.push_pointer(), Class::Buffer);
        let can_be_dynamic = |descriptor: &Descriptor| {
            let kind = self.binding(descriptor).map(|binding| binding.kind);
            matches!(kind, Some(DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer))
        };
        let buffers = self.needs.descriptors.iter().copied().filter(can_be_dynamic);
        // Nothing says which buffers are the dynamic ones, so each way is tried.
        let subsets = Choice::one_of(buffers.combinations(dynamic_places.len()));
        let mut certain = Vec::new();
        let mut guesses = Vec::new();
        let mut doubt = None;
        for subset in &subsets.options {
            let Some(dynamic) = self.locate(subset, &dynamic_places) else { continue };
            let sets = self.places_in_sets(subset);
            let options = if sets.doubt.is_none() { &mut certain } else { &mut guesses };
            let room = MOST_OPTIONS + 1 - options.len();
            let fitting = sets.options.into_iter().take(room);
            options.extend(fitting.map(|in_sets| Places { in_sets, dynamic: dynamic.clone() }));
            doubt = doubt.or(sets.doubt);
        }
        if certain.is_empty() {
            let otherwise = "the descriptors that the code loads do not fit the source's bindings";
            return Choice::guess(guesses, doubt.unwrap_or(otherwise.to_owned()));
        }
        let mut choice = Choice::one_of(certain);
        choice.doubt = choice.doubt.or(subsets.doubt).or_else(|| self.doubt(&choice.options[0]));
        choice
    }

    /// Why places may be wrong even though the lists are equally long.
    fn doubt(&self, places: &Places) -> Option<String> {
        let bindings = &self.needs.layout.bindings;
        let end = |place: &BindingPlace| {
            let count = self.layout.binding(place.set, place.binding).map_or(1, |it| it.count);
            place.offset + count * place.stride
        };
        let in_order = places.in_sets.iter().sorted_by_key(|place| (place.set, place.offset));
        let mut neighbours = in_order.tuple_windows();
        let reason = if self.needs.has_offset_index {
            "an index into an array of descriptors has a constant term, which hides where the \
             array starts"
        } else if bindings.iter().any(|binding| binding.binding != binding.declared) {
            "the source has descriptors of several kinds on one binding"
        } else if neighbours.any(|(one, next)| one.set == next.set && end(one) > next.offset) {
            "the log does not give the length of an array of descriptors"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }

    fn binding(&self, descriptor: &Descriptor) -> Option<&'a Binding> {
        self.layout.binding(descriptor.set, descriptor.binding)
    }

    fn places_in_sets(&self, dynamic: &[Descriptor]) -> Choice<Vec<BindingPlace>> {
        let mut all = Choice::certain(Vec::new());
        for (&set, pointer) in self.sets.iter().zip(1..) {
            let of_class = |class, places: &[Offset]| self.pair(set, class, places, dynamic);
            let images = of_class(Class::Image, &self.loads.places(pointer, Class::Image));
            let images = images.filter_map(|images| Some(self.with_samplers(images)));
            // A sampler of its own is one that no combined descriptor accounts for.
            let mut samplers = self.loads.places(pointer, Class::Sampler);
            let image_places = self.loads.places(pointer, Class::Image);
            let combined = images.options.first().map_or(&[][..], Vec::as_slice);
            samplers.retain(|sampler| !is_combined(sampler.constant, &image_places, combined));
            let samplers = of_class(Class::Sampler, &samplers);
            let buffers = of_class(Class::Buffer, &self.loads.places(pointer, Class::Buffer));
            all = all.followed_by(images).followed_by(samplers).followed_by(buffers);
        }
        all
    }

    fn with_samplers(&self, mut images: Vec<BindingPlace>) -> Vec<BindingPlace> {
        for place in &mut images {
            let kind = self.layout.binding(place.set, place.binding).map(|binding| binding.kind);
            let is_combined = kind == Some(DescriptorKind::CombinedImageSampler);
            place.sampler_offset = is_combined.then_some(COMBINED_SAMPLER_OFFSET);
        }
        images
    }

    /// Gives the places of one class in a set to the source's descriptors.
    fn pair(
        &self,
        set: u32,
        class: Class,
        places: &[Offset],
        dynamic: &[Descriptor],
    ) -> Choice<Vec<BindingPlace>> {
        let is_of_class =
            |binding: &Binding| binding.set == set && Class::of(binding.kind) == class;
        let is_needed = |descriptor: &Descriptor| {
            descriptor.class == class
                && self.binding(descriptor).is_some_and(is_of_class)
                && !dynamic.contains(descriptor)
        };
        let needed = self.needs.descriptors.iter().copied().filter(is_needed).collect_vec();
        let mut declared = Vec::new();
        for Binding { binding, count, .. } in
            self.layout.bindings.iter().filter(|it| is_of_class(it))
        {
            let elements = 0..if *count <= SHORT_ARRAY { *count } else { 1 };
            declared.extend(elements.map(|element| Descriptor {
                set,
                binding: *binding,
                element,
                class,
            }));
        }
        let doubt = format!(
            "the log does not give the layout of set {set}, of which the source uses {} and the \
             code {}",
            counted(needed.len(), class.noun()),
            places.len()
        );
        Choice::in_order(places.len(), &needed, &declared, doubt)
            .filter_map(|descriptors| self.locate(&descriptors, places))
    }

    /// Where the bindings start, if these descriptors can be at these places.
    fn locate(&self, descriptors: &[Descriptor], places: &[Offset]) -> Option<Vec<BindingPlace>> {
        let pairs = descriptors.iter().zip(places).collect_vec();
        let mut found = Vec::new();
        for of_binding in
            pairs.chunk_by(|(one, _), (next, _)| (one.set, one.binding) == (next.set, next.binding))
        {
            let (first, first_place) = of_binding[0];
            let binding = self.binding(first)?;
            let stride = usual_stride(binding.kind);
            let offset = first_place.constant.checked_sub(first.element.checked_mul(stride)?)?;
            // An index that the source scales shows as a longer stride.
            let fits = |&(descriptor, place): &(&Descriptor, &Offset)| {
                descriptor.element < binding.count
                    && u64::from(place.constant)
                        == u64::from(offset) + u64::from(descriptor.element) * u64::from(stride)
                    && place.stride % stride == 0
            };
            if !of_binding.iter().all(fits) || binding.count > MAX_TABLE_BYTES / stride {
                return None;
            }
            let Descriptor { set, binding, .. } = *first;
            found.push(BindingPlace { set, binding, offset, stride, ..BindingPlace::default() });
        }
        Some(found)
    }
}

fn usual_stride(kind: DescriptorKind) -> u32 {
    match kind {
        DescriptorKind::CombinedImageSampler => COMBINED_BYTES,
        // Each has room for an FMASK.
        DescriptorKind::SampledImage | DescriptorKind::InputAttachment => 2 * IMAGE_BYTES,
        DescriptorKind::StorageImage => IMAGE_BYTES,
        _ => BUFFER_BYTES,
    }
}

/// Whether the sampler at this offset belongs to an image that the code loads.
fn is_combined(sampler: u32, images: &[Offset], bindings: &[BindingPlace]) -> bool {
    let Some(image) = sampler.checked_sub(COMBINED_SAMPLER_OFFSET) else { return false };
    let owner = bindings.iter().rfind(|place| place.offset <= image);
    images.iter().any(|place| place.constant == image)
        && owner.is_some_and(|place| place.sampler_offset.is_some())
}
