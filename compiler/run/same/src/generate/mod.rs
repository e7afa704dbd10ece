//! Makes the data of one round, which both pipelines get.
//!
//! | File | Job |
//! |---|---|
//! | `numbers`, `constants` | Random numbers, in a style that changes from round to round |
//! | `buffers`, `images`, `rays` | What descriptors name |
//! | `given` | The user's own data, which goes on top |
//! | `launch` | The draw or the dispatch |

mod buffers;
mod constants;
mod given;
mod images;
mod launch;
mod numbers;
mod rays;

use std::collections::BTreeMap;

use core_pipeline::Binding;
use run_data::Dispatch;
use sim::{Descriptor, Resources};

pub use buffers::{BufferView, check_size};
pub use constants::Constants;
pub use given::Given;
pub use launch::{Drawing, Launch, MAX_SCALE, WINDOW_SIDE};

use crate::matching::{Matching, Pair};
use crate::side::Side;
use numbers::Numbers;

/// The elements of an array of descriptors take turns among this many resources. It is a prime, so
/// that few wrong indices find the right one.
const DISTINCT_ELEMENTS: u32 = 13;

/// The lengths of arrays without a size. Shaders that ask for a length mostly loop over the whole
/// array, or guard its end, so they get short ones too.
const AMPLE_LENGTHS: [u32; 3] = [1024, 1024, buffers::MOST_UNSIZED];
const ASKED_LENGTHS: [u32; 6] = [3, 7, 12, 24, 100, 600];

/// So many generated words take as long as a step.
const WORDS_PER_STEP: u64 = 16;

/// All that is known before the first round.
pub struct Generator {
    pub matching: Matching,
    pub constants: Constants,
    pub dispatch: Option<Dispatch>,
    /// The rounds take turns among these, which have the same buffers.
    pub given: Vec<Given>,
    /// Both sides run on engines of one kind, which estimate a cube's level of detail alike.
    pub are_engines_alike: bool,
}

/// What the shaders can read and write.
#[derive(Default)]
pub struct Memory {
    /// Without descriptors.
    pub resources: Resources,
    /// Each side has its own numbers for its bindings.
    descriptors: [BTreeMap<(u32, u32), Vec<Descriptor>>; 2],
    /// The buffers that a shader may write, by their index in `resources`.
    pub written_buffers: BTreeMap<usize, BufferView>,
    /// Likewise the names of images.
    pub written_images: BTreeMap<usize, String>,
}

pub struct Trial {
    pub memory: Memory,
    pub launch: Launch,
    /// Its integers may be far too large for the bound of a loop.
    pub is_extreme: bool,
    /// Its floats were chosen to make comparisons tie.
    pub has_ties: bool,
}

impl Trial {
    /// What it took to make, in steps.
    pub fn effort(&self) -> u64 {
        self.memory.size() / WORDS_PER_STEP
    }
}

impl Generator {
    /// `scale`, up to [`MAX_SCALE`], says how many invocations there are to be.
    pub fn trial(&self, sides: &[Side; 2], round: u32, scale: u32) -> Trial {
        let mut numbers = Numbers::for_round(round, &self.constants);
        let launch = Launch::new(sides, self.dispatch, round, scale, &mut numbers);
        numbers.counts = launch.counts(&sides[0]);
        let given = &self.given[round as usize % self.given.len()];
        let asks_for_lengths = sides.iter().any(Side::asks_for_lengths);
        let unsized_length = if let Some(length) = given.longest_array {
            // The other buffers are likely to have an element for each of the user's.
            length.max(AMPLE_LENGTHS[0])
        } else if asks_for_lengths {
            numbers.pick(&ASKED_LENGTHS)
        } else {
            numbers.pick(&AMPLE_LENGTHS)
        };
        let mut memory = Memory::default();
        // A shader may count on its arrays having one length, or ask the wrong one for it.
        let lengths_differ = asks_for_lengths && given.longest_array.is_none() && numbers.one_in(3);
        buffers::bind(&self.matching, unsized_length, lengths_differ, &mut numbers, &mut memory);
        images::bind(&self.matching, self.are_engines_alike, &mut numbers, &mut memory);
        rays::bind(&self.matching, &mut numbers, &mut memory);
        given.apply(&self.matching, &mut memory);
        Trial {
            memory,
            launch,
            is_extreme: numbers.is_extreme(),
            has_ties: numbers.wants_exact_values(),
        }
    }
}

impl Memory {
    pub fn resources_for(&self, side: usize) -> Resources {
        Resources { descriptors: self.descriptors[side].clone(), ..self.resources.clone() }
    }

    /// Leaves only so many channels to the first side's storage images with this binding number.
    pub fn narrow_images(&mut self, binding: u32, channels: u8) {
        let bound = self.descriptors[0].iter().filter(|((_, number), _)| *number == binding);
        for descriptor in bound.flat_map(|(_, descriptors)| descriptors) {
            if !self.written_images.contains_key(&descriptor.texture) {
                continue;
            }
            let texture = &mut self.resources.textures[descriptor.texture];
            texture.format.channels = texture.format.channels.min(channels);
            for texel in &mut texture.levels[0].texels {
                *texel = texture.format.round(*texel);
            }
        }
    }

    /// The number of words that were made.
    pub fn size(&self) -> u64 {
        let Resources { buffers, textures, .. } = &self.resources;
        let levels = textures.iter().flat_map(|texture| &texture.levels);
        let texels: usize = levels.map(|level| level.texels.len()).sum();
        (4 * texels + buffers.iter().map(Vec::len).sum::<usize>() / 4) as u64
    }

    /// Lets the descriptors of a pair of bindings name the `distinct` resources, round and round.
    fn bind(
        &mut self,
        pair: Pair<&Binding>,
        distinct: &[usize],
        field: fn(&mut Descriptor) -> &mut usize,
    ) {
        for (table, binding) in self.descriptors.iter_mut().zip(pair) {
            let Some(binding) = binding else { continue };
            let descriptors = table.entry((binding.set, binding.binding)).or_default();
            descriptors.resize(binding.count as usize, Descriptor::default());
            for (descriptor, &resource) in descriptors.iter_mut().zip(distinct.iter().cycle()) {
                *field(descriptor) = resource;
            }
        }
    }
}

/// How many resources a pair of bindings gets.
fn distinct_count(pair: Pair<&Binding>) -> u32 {
    let longest = pair.iter().flatten().map(|binding| binding.count).max();
    longest.unwrap_or(1).clamp(1, DISTINCT_ELEMENTS)
}

/// Such as `` `Lights` (set 0, binding 2) ``.
fn resource_name(binding: &Binding, element: u32) -> String {
    let Binding { name, set, declared, count, .. } = binding;
    let index = if *count > 1 { format!("[{element}]") } else { String::new() };
    format!("`{name}{index}` (set {set}, binding {declared})")
}
