//! Makes a scene's textures and images: tinted chequers, in every shape that a shader can ask for.

use core_pipeline::{DescriptorKind, ImageDim, ImageType, Pipeline, ScalarKind};

use super::{bind_in_turn, is_buffer};
use crate::{Descriptor, Filter, Format, Numeric, Resources, Sampler, Texel, Texture, Wrap};

const TINTS: [[f32; 3]; 4] =
    [[0.9, 0.75, 0.5], [0.5, 0.55, 0.95], [0.45, 0.85, 0.6], [0.9, 0.5, 0.6]];
/// Along each side of a chequer.
const SQUARES: u32 = 8;
const LAYERS: u32 = 4;
/// The elements of an array of textures take turns among this many.
const DISTINCT_TEXTURES: u32 = 4;
/// Once textures hold this many texels, further bindings share earlier ones of their type.
const SHARING_TEXELS: usize = 1 << 20;

/// What a texture must be like to serve a binding.
#[derive(Clone, Copy, PartialEq)]
struct Wanted {
    image: ImageType,
    /// Set for an image that shaders address by pixel.
    picture_size: Option<[u32; 2]>,
}

/// Makes a texture, or shares one of those `given` before.
fn texture_for(
    wanted: Wanted,
    given: &mut Vec<(Wanted, usize)>,
    resources: &mut Resources,
) -> usize {
    let held: usize = resources.textures.iter().map(|it| it.levels[0].texels.len()).sum();
    let texture = match given.iter().find(|&&(earlier, _)| earlier == wanted) {
        Some(&(_, texture)) if held >= SHARING_TEXELS => texture,
        _ => resources.add_texture(generate(wanted, given.len())),
    };
    given.push((wanted, texture));
    texture
}

/// Binds all that is not a buffer, and gives the last storage image that can be shown as a picture.
pub fn bind(
    pipeline: &Pipeline,
    picture_size: [u32; 2],
    resources: &mut Resources,
) -> Option<usize> {
    let sampler = resources.add_sampler(Sampler {
        mag: Filter::Linear,
        min: Filter::Linear,
        mip: Some(Filter::Linear),
        wrap: [Wrap::Repeat; 3],
        ..Sampler::default()
    });
    let mut given = Vec::new();
    let mut shown = None;
    for binding in pipeline.layout.bindings.iter().filter(|binding| !is_buffer(binding.kind)) {
        // A binding of plain samplers has no image.
        let image = binding.elements.first().and_then(|element| element.image);
        let is_storage = binding.kind == DescriptorKind::StorageImage;
        let is_target = is_storage || binding.kind == DescriptorKind::InputAttachment;
        let picture_size = is_target.then_some(picture_size);
        let count = if is_target { 1 } else { binding.count.clamp(1, DISTINCT_TEXTURES) };
        let mut distinct = vec![Descriptor { sampler, ..Descriptor::default() }; count as usize];
        if let Some(image) = image {
            for descriptor in &mut distinct {
                descriptor.texture =
                    texture_for(Wanted { image, picture_size }, &mut given, resources);
            }
            if is_storage && image.dim == ImageDim::D2 {
                shown = Some(distinct[0].texture);
            }
        }
        bind_in_turn(binding, &distinct, resources);
    }
    shown
}

/// `number` picks the tint.
fn generate(Wanted { image, picture_size }: Wanted, number: usize) -> Texture {
    let layers = if image.arrayed { LAYERS } else { 1 };
    let [width, height] = picture_size.unwrap_or([64, 64]);
    let size = match image.dim {
        ImageDim::D1 => [width, 1, layers],
        ImageDim::Buffer => [1024, 1, 1],
        ImageDim::D3 => [16; 3],
        ImageDim::Cube => [32, 32, 6 * layers],
        _ => [width, height, layers],
    };
    let has_mipmaps = picture_size.is_none()
        && !image.multisampled
        && !matches!(image.dim, ImageDim::Rect | ImageDim::Buffer);
    let format = match image.kind {
        ScalarKind::Float => Format::RGBA32F,
        ScalarKind::Int => Format::rgba(32, Numeric::Sint),
        _ => Format::rgba(32, Numeric::Uint),
    };
    let levels = if has_mipmaps { size[0].ilog2() + 1 } else { 1 };
    let chequer = |_level, size, at| texel(image, number, size, at);
    let texture = Texture::generate((image.dim, image.arrayed), format, size, levels, chequer);
    Texture { samples: if image.multisampled { 4 } else { 1 }, ..texture }
}

fn texel(
    image: ImageType,
    number: usize,
    [width, height, _]: [u32; 3],
    [x, y, z]: [u32; 3],
) -> Texel {
    if image.kind != ScalarKind::Float {
        return [(x + y) % 4, x % 16, y % 16, 1];
    }
    let across = (x as f32 + 0.5) / width as f32;
    let down = (y as f32 + 0.5) / height as f32;
    // A level too small to hold the squares has their average.
    let is_light = (x * SQUARES / width + y * SQUARES / height).is_multiple_of(2);
    let shade = if width < SQUARES { 0.8 } else { 0.6 + 0.4 * f32::from(is_light) };
    let [red, green, blue] =
        TINTS[(number + z as usize) % TINTS.len()].map(|channel| channel * shade);
    [red * (0.7 + 0.3 * across), green * (0.7 + 0.3 * down), blue, 1.0].map(f32::to_bits)
}
