//! A copy of one target, image or buffer, kept to be compared with that of another run.
//!
//! Floats may rightly differ between runs. How far is measured, not guessed: the caller supplies
//! *alternatives*, pairs of planes that are both right, and a value may stray a few times as far as
//! it does within those pairs.

use std::collections::BTreeSet;

use core_pipeline::{Api, DescriptorKind, Pipeline};
use half::f16;
use run_data::{Difference, Picture};

use crate::contents::View;
use crate::framebuffer::bytes_of;
use crate::reflection::little_endian;
use crate::tolerance::{allowed_by, distance, hidden_in_picture};
use crate::{Attachment, Resources, Texel};

const MAX_LISTED: usize = 8;
const ALPHA: usize = 3;
/// A channel that moves further than this among the alternatives lies on an edge, and so may its
/// neighbours.
const EDGE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Contents {
    Texels {
        width: u32,
        height: u32,
        is_integer: bool,
        bottom_up: bool,
    },
    /// A buffer, four words to a texel.
    Words,
    /// A buffer of 16-bit floats, each widened to a word. Two of them read as one float would have
    /// the rounding of the high one hide any fault in the low one.
    Halves,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plane {
    name: String,
    contents: Contents,
    /// Each texel with how often it repeats, since most test pictures are a few flat areas.
    runs: Vec<(Texel, u32)>,
}

/// How two planes differ, in texels or in a buffer's words.
#[derive(Default)]
pub struct Comparison {
    /// How many differ by more than the alternatives explain.
    pub wrong: usize,
    /// The first few of those.
    pub differences: Vec<Difference>,
    /// The framebuffer's row that has the most of those.
    pub worst_row: Option<u32>,
    /// How many differ clearly, but as much among the alternatives, so that nothing can be said of
    /// them.
    pub excused: usize,
}

/// One channel of one texel.
#[derive(Clone, Copy)]
struct Place {
    texel: usize,
    channel: usize,
}

/// Run-length encoding.
fn runs(texels: &[Texel]) -> Vec<(Texel, u32)> {
    texels.chunk_by(|first, second| first == second).map(|run| (run[0], run.len() as u32)).collect()
}

impl Plane {
    /// The `targets`, then the storage images and storage buffers that are bound.
    pub(crate) fn all(
        targets: &[Attachment],
        pipeline: &Pipeline,
        resources: &Resources,
    ) -> Vec<Self> {
        let bottom_up = pipeline.api == Api::OpenGl;
        let mut planes = Vec::new();
        for (at, &target) in targets.iter().enumerate() {
            let name = if at == 0 { "pixel".into() } else { format!("attachment {at}, pixel") };
            planes.push(Self::of_image(name, target, bottom_up, resources));
        }
        for binding in &pipeline.layout.bindings {
            // Several elements of a binding may be the same resource.
            let descriptors = resources.binding(binding.set, binding.binding).iter();
            let distinct: BTreeSet<_> = descriptors.map(|it| (it.buffer, it.texture)).collect();
            for (buffer, texture) in distinct {
                match binding.kind {
                    DescriptorKind::StorageBuffer if View::has_only_halves(binding) => {
                        planes.push(Self::of_halves(&binding.name, &resources.buffers[buffer]))
                    }
                    DescriptorKind::StorageBuffer => {
                        planes.push(Self::of_buffer(&binding.name, &resources.buffers[buffer]))
                    }
                    DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer => {
                        let name = format!("{}, texel", binding.name);
                        let image = Attachment::whole(texture);
                        planes.push(Self::of_image(name, image, bottom_up, resources));
                    }
                    _ => {}
                }
            }
        }
        for (number, _) in pipeline.feedback.buffers.iter() {
            let name = format!("feedback buffer {number}");
            planes.push(Self::of_buffer(&name, resources.captured(number)));
        }
        planes
    }

    fn of_image(name: String, image: Attachment, bottom_up: bool, resources: &Resources) -> Self {
        let level = &resources.textures[image.texture].levels[image.level];
        let [width, height, _] = level.size;
        let is_integer = image.format(resources).is_integer();
        let contents = Contents::Texels { width, height, is_integer, bottom_up };
        Self { name, contents, runs: runs(&level.texels) }
    }

    fn of_buffer(name: &str, bytes: &[u8]) -> Self {
        let word =
            |bytes: &[u8], at: usize| bytes.chunks(4).nth(at).map_or(0, little_endian) as u32;
        let texels: Vec<Texel> =
            bytes.chunks(16).map(|bytes| std::array::from_fn(|at| word(bytes, at))).collect();
        Self { name: name.to_owned(), contents: Contents::Words, runs: runs(&texels) }
    }

    fn of_halves(name: &str, bytes: &[u8]) -> Self {
        let widened = |&half: &[u8; 2]| f16::from_le_bytes(half).to_f32().to_le_bytes();
        let words: Vec<u8> = bytes.as_chunks().0.iter().flat_map(widened).collect();
        Self { contents: Contents::Halves, ..Self::of_buffer(name, &words) }
    }

    /// The memory that it takes: a run is a texel and a count.
    pub fn kept_words(&self) -> usize {
        5 * self.runs.len()
    }

    fn texels(&self) -> Vec<Texel> {
        let expand = |&(texel, count): &(Texel, u32)| std::iter::repeat_n(texel, count as usize);
        self.runs.iter().flat_map(expand).collect()
    }

    /// The first layer, if it has texels.
    pub fn picture(&self) -> Option<Picture> {
        let Contents::Texels { width, height, is_integer, bottom_up } = self.contents else {
            return None;
        };
        let texels = self.texels();
        let mut rows: Vec<_> = texels.chunks(width as usize).take(height as usize).collect();
        if bottom_up {
            rows.reverse();
        }
        let pixels = rows.into_iter().flatten();
        let rgba = pixels.flat_map(|&texel| bytes_of(texel, is_integer)).collect();
        Some(Picture { width, height, rgba })
    }

    pub fn is_image(&self) -> bool {
        matches!(self.contents, Contents::Texels { .. })
    }

    /// The four channels of each texel in turn, as numbers.
    pub fn channels(&self) -> Vec<f64> {
        let is_integer = matches!(self.contents, Contents::Texels { is_integer: true, .. });
        let number = |bits: u32| if is_integer { bits.into() } else { f32::from_bits(bits).into() };
        self.texels().into_iter().flatten().map(number).collect()
    }

    /// Where one of [`channels`](Self::channels) is.
    pub fn name_of_channel(&self, index: usize) -> String {
        self.describe(Place { texel: index / 4, channel: index % 4 }, [0; 4], [0; 4]).place
    }

    /// How many texels it has, or words.
    pub fn size(&self) -> usize {
        let texels: usize = self.runs.iter().map(|&(_, count)| count as usize).sum();
        if self.is_image() { texels } else { 4 * texels }
    }

    /// Compares `found` with this plane, which is what was expected.
    pub fn contrast(&self, found: &Self, alternatives: &[[&Self; 2]]) -> Comparison {
        let mut contrast = Comparison::default();
        if self == found {
            return contrast;
        }
        let expected = self.texels();
        let found = found.texels();
        let spreads = spreads(expected.len(), alternatives);
        let mut wrong_places = Vec::new();
        for at in (0..expected.len().min(found.len())).filter(|&at| expected[at] != found[at]) {
            let is_wrong = |&channel: &usize| {
                self.is_beyond(expected[at][channel], found[at][channel], spreads[at][channel])
                    && !self.is_near_edge(&spreads, at, channel)
            };
            let is_excused = |&channel: &usize| {
                is_far(expected[at][channel], found[at][channel], 0.0) && !is_wrong(&channel)
            };
            let place = |channel| Place { texel: at, channel };
            // Each word of a buffer counts, but a texel counts only once.
            if !self.is_image() {
                wrong_places.extend((0..4).filter(is_wrong).map(place));
                contrast.excused += (0..4).filter(is_excused).count();
            } else if let Some(channel) = (0..4).find(is_wrong) {
                wrong_places.push(place(channel));
            } else if (0..ALPHA).any(|channel| is_excused(&channel)) {
                // Many shaders never set alpha, and their colours are worth comparing all the same.
                contrast.excused += 1;
            }
        }
        for &place in wrong_places.iter().take(MAX_LISTED) {
            let difference = self.describe(place, expected[place.texel], found[place.texel]);
            contrast.differences.push(difference);
        }
        contrast.wrong = wrong_places.len();
        contrast.worst_row = self.worst_row(&wrong_places);
        contrast
    }

    /// The row that has the most of these places, which are in order.
    fn worst_row(&self, places: &[Place]) -> Option<u32> {
        let Contents::Texels { width, height, .. } = self.contents else { return None };
        let row = |place: &Place| place.texel as u32 / width % height;
        let rows = places.chunk_by(|first, second| row(first) == row(second));
        rows.max_by_key(|places| places.len()).map(|places| row(&places[0]))
    }

    /// Whether two values differ by more than a `spread` among the alternatives explains.
    fn is_beyond(&self, expected: u32, found: u32, spread: f32) -> bool {
        match self.contents {
            Contents::Texels { is_integer: true, .. } => spread == 0.0 && expected != found,
            Contents::Texels { .. } => is_far(expected, found, allowed_by(spread)),
            // The sign of a zero is not kept by inexact rules, and a word's type is not known here.
            _ if spread == 0.0 => expected != found && (expected | found) << 1 != 0,
            _ => distance(expected, found) > allowed_by(spread),
        }
    }

    /// Whether any of the three by three texels around `at` lies on an edge.
    fn is_near_edge(&self, spreads: &[[f32; 4]], at: usize, channel: usize) -> bool {
        let Contents::Texels { width, .. } = self.contents else { return false };
        let rows = [at.wrapping_sub(width as usize), at, at + width as usize].into_iter();
        let mut around =
            rows.flat_map(|middle| [middle.wrapping_sub(1), middle, middle.wrapping_add(1)]);
        around.any(|at| spreads.get(at).is_some_and(|spread| spread[channel] > EDGE))
    }

    fn describe(&self, place: Place, expected: Texel, found: Texel) -> Difference {
        let Place { texel: at, channel } = place;
        let Contents::Texels { width, height, is_integer, bottom_up } = self.contents else {
            return self.describe_in_buffer(4 * at + channel, expected[channel], found[channel]);
        };
        let number = |bits: u32| {
            if is_integer { bits.to_string() } else { format!("{:.3}", f32::from_bits(bits)) }
        };
        let [expected, found] = [expected, found].map(|texel| texel.map(number).join(" "));
        let x = at as u32 % width;
        let y = at as u32 / width % height;
        let pixel = Some([x, if bottom_up { height - 1 - y } else { y }]);
        Difference { place: format!("{} ({x}, {y})", self.name), pixel, expected, found }
    }

    fn describe_in_buffer(&self, index: usize, expected: u32, found: u32) -> Difference {
        let has_halves = self.contents == Contents::Halves;
        let byte = index * if has_halves { 2 } else { 4 };
        let [expected, found] = [expected, found].map(|bits| {
            if has_halves {
                format!("{:#06x}", f16::from_f32(f32::from_bits(bits)).to_bits())
            } else {
                format!("{bits:#010x}")
            }
        });
        Difference { place: format!("{}, byte {byte}", self.name), pixel: None, expected, found }
    }
}

/// Whether two floats are more than `allowed` apart, beyond what a picture would hide.
fn is_far(expected: u32, found: u32, allowed: f32) -> bool {
    distance(expected, found) > hidden_in_picture(expected) + allowed
}

/// How far each channel of `count` texels strays among the alternatives.
fn spreads(count: usize, alternatives: &[[&Plane; 2]]) -> Vec<[f32; 4]> {
    let mut spreads = vec![[0.0f32; 4]; count];
    for [first, second] in alternatives.iter().filter(|[first, second]| first != second) {
        let pairs = first.texels().into_iter().zip(second.texels());
        for (spread, (first, second)) in spreads.iter_mut().zip(pairs) {
            for channel in 0..4 {
                spread[channel] = spread[channel].max(distance(first[channel], second[channel]));
            }
        }
    }
    spreads
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buffer(words: [u32; 3]) -> Plane {
        Plane::of_buffer("B", words.map(u32::to_le_bytes).as_flattened())
    }

    #[test]
    fn only_what_other_roundings_move_may_differ() {
        let third = (1.0f32 / 3.0).to_bits();
        let expected = buffer([third, third, 7]);
        let alternative = buffer([third + 2, third, 7]);
        let places = |found| {
            let differences =
                expected.contrast(&buffer(found), &[[&expected, &alternative]]).differences;
            differences.into_iter().map(|difference| difference.place).collect::<Vec<_>>()
        };
        assert!(places([third - 5, third, 7]).is_empty());
        assert_eq!(places([third + 100, third + 1, 8]), ["B, byte 0", "B, byte 4", "B, byte 8"]);
    }

    #[test]
    fn each_half_of_a_word_is_judged_by_itself() {
        const ONE: u16 = 0x3c00;
        const MINUS_ZERO: u16 = 0x8000;
        let buffer =
            |halves: [u16; 4]| Plane::of_halves("B", halves.map(u16::to_le_bytes).as_flattened());
        let expected = buffer([ONE, ONE, 0, ONE]);
        let alternative = buffer([ONE, ONE + 1, 0, ONE]);
        let found = buffer([0, ONE + 2, MINUS_ZERO, ONE]);
        let differences = expected.contrast(&found, &[[&expected, &alternative]]).differences;
        let [only] = &differences[..] else { panic!("{differences:?}") };
        assert_eq!([&only.place, &only.expected, &only.found], ["B, byte 0", "0x3c00", "0x0000"]);
    }
}
