//! Makes textures and images of noise, in which no two levels, layers or faces are alike, and
//! samplers of every kind.

use core_pipeline::{Binding, DescriptorKind, ImageDim, ImageType, ScalarKind};
use nir::ScalarType;
use sim::{Compare, Filter, Format, Numeric, Sampler, Texture, Wrap};

use super::numbers::Numbers;
use super::{Memory, distinct_count, resource_name};
use crate::layout::Role;
use crate::matching::{Matching, either, image_of, is_storage_image};

/// None is smaller than the part of the window that most rounds shade.
const SIZES: [[u32; 2]; 4] = [[32, 32], [32, 16], [40, 24], [35, 19]];
/// For the elements of arrays and for layers, of which there are many.
const SMALL_SIZES: [[u32; 2]; 3] = [[16, 16], [16, 8], [12, 10]];
/// Textures are small from when they hold this many words.
const AMPLE_WORDS: u64 = 1 << 18;
const TEXEL_BUFFER_LENGTH: u32 = 1024;

pub fn bind(matching: &Matching, is_one_family: bool, numbers: &mut Numbers, memory: &mut Memory) {
    // A shader may count on its images having one size, or take the size from the wrong one.
    let common_size = numbers.rng.bool().then(|| numbers.pick(&SIZES));
    // If its level of detail does not matter, a lookup is defined even in a quad that has branched
    // apart.
    let has_mipmaps = !numbers.one_in(3);
    // Each family of chips has its own estimate of a cube's level of detail, so that must not
    // matter.
    let is_cube = |pair| image_of(either(pair)).is_some_and(|image| image.dim == ImageDim::Cube);
    let heeds_lod = has_mipmaps && (is_one_family || !matching.images.iter().any(is_cube));
    let mut words = 0;
    for pair in &matching.images {
        let binding = either(pair);
        let Some(image) = image_of(binding) else { continue };
        let mut distinct = Vec::new();
        for element in 0..distinct_count(pair.each_ref().map(Option::as_ref)) {
            let is_one_of_many = image.arrayed || binding.count > 1 || words > AMPLE_WORDS;
            let size = match common_size {
                _ if is_one_of_many => numbers.pick(&SMALL_SIZES),
                Some(size) => size,
                None => numbers.pick(&SIZES),
            };
            let texture = texture(image, size, has_mipmaps && can_have_mipmaps(binding), numbers);
            words += 4 * texture.levels[0].texels.len() as u64;
            let index = memory.resources.add_texture(texture);
            if is_storage_image(binding) {
                memory.written_images.insert(index, resource_name(binding, element));
            }
            distinct.push(index);
        }
        memory.bind(pair.each_ref().map(Option::as_ref), &distinct, |it| &mut it.texture);
    }

    let common = memory.resources.add_sampler(sampler(heeds_lod, numbers));
    for pair in &matching.samplers {
        let pair = pair.each_ref().map(Option::as_ref);
        let distinct: Vec<usize> = if matching.has_unmatched_samplers {
            vec![common]
        } else {
            let elements = 0..distinct_count(pair);
            elements.map(|_| memory.resources.add_sampler(sampler(heeds_lod, numbers))).collect()
        };
        memory.bind(pair, &distinct, |descriptor| &mut descriptor.sampler);
    }
}

fn can_have_mipmaps(binding: &Binding) -> bool {
    use DescriptorKind::{CombinedImageSampler, SampledImage};
    let has_levels = |image: ImageType| !image.multisampled && image.dim != ImageDim::Rect;
    matches!(binding.kind, CombinedImageSampler | SampledImage)
        && image_of(binding).is_some_and(has_levels)
}

fn texture(
    image: ImageType,
    [width, height]: [u32; 2],
    has_mipmaps: bool,
    numbers: &mut Numbers,
) -> Texture {
    let layers = if image.arrayed { numbers.rng.u32(3..=5) } else { 1 };
    let size = match image.dim {
        ImageDim::D1 => [width, 1, layers],
        ImageDim::Buffer => [TEXEL_BUFFER_LENGTH, 1, 1],
        ImageDim::D3 => [width / 2, height / 2, 6],
        ImageDim::Cube => [height / 2, height / 2, 6 * layers],
        _ => [width, height, layers],
    };
    let (format, scalar) = match image.kind {
        ScalarKind::Float => (Format::RGBA32F, ScalarType::FLOAT),
        ScalarKind::Int => (Format::rgba(32, Numeric::Sint), ScalarType::INT),
        _ => (Format::rgba(32, Numeric::Uint), ScalarType::UINT),
    };
    let levels = if has_mipmaps { size[0].ilog2() + 1 } else { 1 };
    let mut texture =
        Texture::generate((image.dim, image.arrayed), format, size, levels, |_, _, _| [0; 4]);
    for level in &mut texture.levels {
        for channel in level.texels.as_flattened_mut() {
            *channel = numbers.bits(scalar, Role::InArray) as u32;
        }
    }
    Texture { samples: if image.multisampled { 4 } else { 1 }, ..texture }
}

fn sampler(heeds_lod: bool, numbers: &mut Numbers) -> Sampler {
    let filters: &[Filter] = if numbers.wants_exact_values() {
        &[Filter::Nearest]
    } else {
        &[Filter::Linear, Filter::Linear, Filter::Nearest]
    };
    // Coordinates are often far outside the texture, where only these modes show any detail.
    let repeats = [Wrap::Repeat, Wrap::MirroredRepeat];
    let clamps = [Wrap::ClampToEdge, Wrap::ClampToBorder];
    let wraps = if numbers.one_in(4) { clamps } else { repeats };
    let mag = numbers.pick(filters);
    Sampler {
        mag,
        min: if heeds_lod { numbers.pick(filters) } else { mag },
        mip: Some(numbers.pick(filters)).filter(|_| heeds_lod && !numbers.one_in(4)),
        wrap: [(); 3].map(|()| numbers.pick(&wraps)),
        border: [numbers.pick(&[0.0, 1.0]); 4],
        lod_bias: numbers.pick(&[0.0, 0.0, -1.25, 0.75]),
        compare: numbers.pick(&[Compare::LessEqual, Compare::Less, Compare::Greater]),
    }
}
