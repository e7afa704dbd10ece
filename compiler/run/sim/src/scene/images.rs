//! Makes a scene's textures and images: tinted chequers, in every shape that a shader can ask for.

use core_pipeline::{DescriptorKind, ImageDim, ImageType, Pipeline, ScalarKind};

use super::{is_buffer, repeated};
use crate::{Descriptor, Filter, Format, Numeric, Resources, Sampler, Texel, Texture, Wrap};

const TINTS: [[f32; 3]; 4] =
    [[0.9, 0.75, 0.5], [0.5, 0.55, 0.95], [0.45, 0.85, 0.6], [0.9, 0.5, 0.6]];
const SQUARES: u32 = 8;
const LAYERS: u32 = 4;
/// Once textures hold this many texels, further bindings share earlier ones of their type.
const SHARING_TEXELS: usize = 1 << 20;

/// Binds all that is not a buffer, and gives the last storage image that can be shown as a picture.
pub fn bind(
    pipeline: &Pipeline,
    picture_size: [u32; 2],
    resources: &mut Resources,
) -> Option<usize> {
    let smooth = Filter::Linear;
    let sampler = Sampler {
        mag: smooth,
        min: smooth,
        mip: Some(smooth),
        wrap: [Wrap::Repeat; 3],
        ..Sampler::default()
    };
    let sampler = resources.add_sampler(sampler);
    let (mut made, mut shown) = (Vec::<((ImageType, bool), usize)>::new(), None);
    for binding in pipeline.layout.bindings.iter().filter(|binding| !is_buffer(binding.kind)) {
        let image = binding.elements.first().and_then(|element| element.image);
        let is_target =
            matches!(binding.kind, DescriptorKind::StorageImage | DescriptorKind::InputAttachment);
        let mut texture = |image: ImageType| {
            let held: usize =
                resources.textures.iter().map(|texture| texture.levels[0].texels.len()).sum();
            let earlier =
                made.iter().find(|entry| held >= SHARING_TEXELS && entry.0 == (image, is_target));
            let texture = earlier.map(|entry| entry.1);
            let texture = texture.unwrap_or_else(|| {
                resources.add_texture(generate(
                    image,
                    is_target.then_some(picture_size),
                    made.len(),
                ))
            });
            made.push(((image, is_target), texture));
            texture
        };
        let descriptor =
            |_| Descriptor { buffer: 0, texture: image.map_or(0, &mut texture), sampler };
        let distinct: Vec<_> =
            (0..binding.count.clamp(1, if is_target { 1 } else { 4 })).map(descriptor).collect();
        if binding.kind == DescriptorKind::StorageImage
            && image.is_some_and(|image| image.dim == ImageDim::D2)
        {
            shown = Some(distinct[0].texture);
        }
        resources
            .descriptors
            .insert((binding.set, binding.binding), repeated(&distinct, binding.count));
    }
    shown
}

/// Images that shaders address by pixel have the picture's size.
fn generate(image: ImageType, picture_size: Option<[u32; 2]>, number: usize) -> Texture {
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
    let texture =
        Texture::generate((image.dim, image.arrayed), format, size, levels, |_, size, at| {
            texel(image, number, size, at)
        });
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
    let (across, down) = ((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
    // A level too small to hold the squares has their average.
    let is_light = (x * SQUARES / width + y * SQUARES / height).is_multiple_of(2);
    let shade = if width < SQUARES { 0.8 } else { 0.6 + 0.4 * f32::from(is_light) };
    let [red, green, blue] =
        TINTS[(number + z as usize) % TINTS.len()].map(|channel| channel * shade);
    [red * (0.7 + 0.3 * across), green * (0.7 + 0.3 * down), blue, 1.0].map(f32::to_bits)
}
