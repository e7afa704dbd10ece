//! Pairs the resources of the two pipelines, so that each pair can be given the same data.
//!
//! They are matched by set, binding and kind. Only in OpenGL may several have no number of their
//! own; as in that API, their names then decide, and failing those their order. Shadertoy's
//! names have fixed meanings, so between two toys only they decide.

use core_pipeline::{Binding, BufferRole, DescriptorKind, ImageType};
use itertools::Itertools;
use nir::{Mode, Variable};

use crate::layout::Part;
use crate::side::Side;

/// What each side has of one thing. At least one of them has it.
pub type Pair<T> = [Option<T>; 2];

/// A binding of buffers, with the variables that describe its contents.
#[derive(Clone)]
pub struct Block {
    pub binding: Binding,
    pub parts: Vec<Part>,
}

pub struct Matching {
    pub blocks: Vec<Pair<Block>>,
    /// OpenGL's loose uniforms, which each side lays out in a buffer in its own way.
    pub loose_blocks: Pair<Block>,
    pub loose_uniforms: Vec<Pair<Part>>,
    pub push_constants: [Vec<Part>; 2],
    /// What device addresses are taken to point at.
    pub pointees: [Vec<Part>; 2],
    pub images: Vec<Pair<Binding>>,
    pub samplers: Vec<Pair<Binding>>,
    pub structures: Vec<Pair<Binding>>,
    /// One side has a sampler with its texture and the other apart, so nothing says which sampler
    /// is which.
    pub has_unmatched_samplers: bool,
}

impl Matching {
    pub fn new(sides: &[Side; 2]) -> Self {
        let blocks_of = |is_loose: bool| {
            let is_wanted =
                move |it: &&Binding| (it.role == BufferRole::DefaultUniforms) == is_loose;
            sides.each_ref().map(|side| {
                let buffers = bindings(side).filter(|binding| is_buffer(binding.kind));
                buffers.filter(is_wanted).map(|binding| block(side, binding)).collect::<Vec<_>>()
            })
        };
        let bindings_with = |has: fn(&Binding) -> bool| {
            sides.each_ref().map(|side| bindings(side).filter(|it| has(it)).cloned().collect())
        };
        let number = |binding: &Binding| (binding.set, binding.declared);
        let are_toys = sides.iter().all(|side| side.subject.front.is_shadertoy());
        let meaning = |name: &str| are_toys.then(|| current_name(name).to_owned());

        let blocks = pair_up(
            blocks_of(false),
            |Block { binding, .. }| (number(binding), binding.kind, binding.role),
            |block| &block.binding.name,
        );
        let loose_blocks = blocks_of(true).map(|blocks| blocks.into_iter().next());
        // The front end numbers the uniforms that have no location, so a location is only an order.
        let in_order = |block: &Option<Block>| {
            let parts = block.iter().flat_map(|block| block.parts.clone());
            parts.sorted_by_key(|part| part.var.uniform_location).collect()
        };
        let loose_uniforms = pair_up(
            loose_blocks.each_ref().map(in_order),
            |part| meaning(&part.var.name),
            |part| &part.var.name,
        );
        let images = pair_up(
            bindings_with(|binding| image_of(binding).is_some()),
            |binding| (number(binding), image_class(binding), meaning(&binding.name)),
            |binding| &binding.name,
        );
        let samplers = pair_up(
            bindings_with(has_sampler),
            |binding| (number(binding), meaning(&binding.name)),
            |binding| &binding.name,
        );
        let structures = pair_up(
            bindings_with(|binding| binding.kind == DescriptorKind::AccelerationStructure),
            number,
            |binding| &binding.name,
        );

        let lacks_own_sampler = |side: usize, image: &Binding| {
            let own = |sampler: &Binding| number(sampler) == number(image);
            !samplers.iter().any(|pair| pair[side].as_ref().is_some_and(own))
        };
        let has_unmatched_samplers = images.iter().any(|pair| match pair {
            [Some(first), Some(second)] => {
                lacks_own_sampler(0, first) != lacks_own_sampler(1, second)
            }
            _ => false,
        });
        let parts_in = |mode| sides.each_ref().map(|side| parts(side, |var| var.mode == mode));
        Self {
            blocks,
            loose_blocks,
            loose_uniforms,
            push_constants: parts_in(Mode::PushConst),
            pointees: parts_in(Mode::Global),
            images,
            samplers,
            structures,
            has_unmatched_samplers,
        }
    }

    /// Where the second side has a byte of the first's loose uniforms.
    pub fn loose_offset_in_second(&self, offset: u32) -> Option<u32> {
        self.loose_uniforms.iter().find_map(|pair| {
            let [Some(first), Some(second)] = pair else { return None };
            let distance = offset.checked_sub(first.var.offset)?;
            let moved = second.var.offset + distance;
            (u64::from(offset) < first.end(0) && u64::from(moved) < second.end(0)).then_some(moved)
        })
    }
}

/// Shadertoy has renamed two of its uniforms.
fn current_name(name: &str) -> &str {
    match name {
        "iGlobalTime" => "iTime",
        "iGlobalDelta" => "iTimeDelta",
        _ => name,
    }
}

/// The first side's, or else the second's.
pub fn either<T>(pair: &Pair<T>) -> &T {
    pair.iter().flatten().next().expect("a pair is made from one of its halves")
}

pub fn image_of(binding: &Binding) -> Option<ImageType> {
    binding.elements.first()?.image
}

pub fn is_storage_image(binding: &Binding) -> bool {
    matches!(binding.kind, DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer)
}

fn is_buffer(kind: DescriptorKind) -> bool {
    matches!(kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
}

fn has_sampler(binding: &Binding) -> bool {
    matches!(binding.kind, DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler)
}

/// What two bindings must share for one image to serve both. Whether it is used for comparisons is
/// the lookup's business.
fn image_class(binding: &Binding) -> (bool, Option<ImageType>) {
    (is_storage_image(binding), image_of(binding).map(|image| ImageType { shadow: false, ..image }))
}

fn bindings(side: &Side) -> impl Iterator<Item = &Binding> {
    side.linked.pipeline.layout.bindings.iter()
}

fn block(side: &Side, binding: &Binding) -> Block {
    let is_in_it = |var: &Variable| {
        matches!(var.mode, Mode::Ubo | Mode::Ssbo)
            && var.desc_set == binding.set
            && var.binding == Some(binding.binding)
    };
    Block { binding: binding.clone(), parts: parts(side, is_in_it) }
}

/// A variable that several stages declare alike comes once.
fn parts(side: &Side, is_wanted: impl Fn(&Variable) -> bool) -> Vec<Part> {
    let variables = side.own_shaders().flat_map(|shader| shader.variables.values());
    let mut parts: Vec<Part> = Vec::new();
    for part in variables.filter(|var| is_wanted(var)).map(Part::new) {
        if !parts.iter().any(|known| known.is_like(&part)) {
            parts.push(part);
        }
    }
    parts
}

/// Pairs the things that have equal keys. Where that leaves a choice, namesakes come first.
fn pair_up<T, Key: PartialEq>(
    [firsts, seconds]: [Vec<T>; 2],
    key: impl Fn(&T) -> Key,
    name: impl Fn(&T) -> &String,
) -> Vec<Pair<T>> {
    let mut pairs: Vec<Pair<T>> = firsts.into_iter().map(|first| [Some(first), None]).collect();
    let mut unpaired = seconds;
    for needs_name in [true, false] {
        for [first, second] in pairs.iter_mut().filter(|pair| pair[1].is_none()) {
            let Some(first) = first else { continue };
            let fits =
                |other: &T| key(first) == key(other) && (!needs_name || name(first) == name(other));
            *second = unpaired.iter().position(fits).map(|index| unpaired.remove(index));
        }
    }
    pairs.extend(unpaired.into_iter().map(|second| [None, Some(second)]));
    pairs
}
