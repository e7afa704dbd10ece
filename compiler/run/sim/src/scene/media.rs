//! Makes textures of what the user gave: pictures, noise, the keyboard and a Shadertoy's buffers.

use core_pipeline::{ImageDim, ImageType, ScalarKind};
use core_source::Diagnostic;
use run_data::{ImageFile, Playback, TextureFilter, TextureInput, TextureWrap};

use crate::contents::random;
use crate::{Filter, Format, Level, Numeric, Result, Sampler, Texel, Texture, Wrap};

const NOISE_SIDE: u32 = 256;
const VOLUME_NOISE_SIDE: u32 = 32;
/// In Shadertoy's noise, green is red moved by this much, and alpha is blue. Toys rely on that to
/// read two slices of a 3D noise at once.
const NOISE_SLICE_OFFSET: [u32; 2] = [37, 17];
const CUBE_FACES: u32 = 6;

pub fn sampler(input: &TextureInput) -> Sampler {
    let filter =
        if input.filter == TextureFilter::Nearest { Filter::Nearest } else { Filter::Linear };
    let wrap = match input.wrap {
        TextureWrap::Repeat => Wrap::Repeat,
        TextureWrap::Clamp => Wrap::ClampToEdge,
        TextureWrap::Mirror => Wrap::MirroredRepeat,
    };
    let mip = (input.filter == TextureFilter::Mipmap).then_some(Filter::Linear);
    Sampler { mag: filter, min: filter, mip, wrap: [wrap; 3], ..Sampler::default() }
}

pub fn format(image: ImageType) -> Format {
    match image.kind {
        ScalarKind::Float => Format::RGBA32F,
        ScalarKind::Int => Format::rgba(32, Numeric::Sint),
        _ => Format::rgba(32, Numeric::Uint),
    }
}

/// A texture of one level. Colours run from 0 to 1, and in a texture of integers to 255.
fn painted(image: ImageType, size: [u32; 3], colour: impl Fn([u32; 3]) -> [f32; 4]) -> Texture {
    let encode = |channel: f32| match image.kind {
        ScalarKind::Float => channel.to_bits(),
        _ => (channel * 255.0 + 0.5) as u32,
    };
    let texel = |_, _, at| colour(at).map(encode);
    let texture = Texture::generate((image.dim, image.arrayed), format(image), size, 1, texel);
    Texture { samples: if image.multisampled { 4 } else { 1 }, ..texture }
}

/// The size of a texture of this type whose layers are `width` by `height`.
fn with_layers(image: ImageType, [width, height]: [u32; 2]) -> [u32; 3] {
    match image.dim {
        ImageDim::D1 | ImageDim::Buffer => [width, 1, 1],
        ImageDim::Cube => [width, width, CUBE_FACES],
        _ => [width, height, 1],
    }
}

pub fn black(image: ImageType, size: [u32; 2]) -> Texture {
    painted(image, with_layers(image, size), |_| [0.0; 4])
}

pub fn noise(image: ImageType) -> Texture {
    let size = match image.dim {
        ImageDim::D3 => [VOLUME_NOISE_SIDE; 3],
        _ => with_layers(image, [NOISE_SIDE; 2]),
    };
    let [width, height, _] = size;
    let value = |seed, [x, y, z]: [u32; 3]| {
        let index = (z * height + y % height) * width + x % width;
        (random(seed, index.into()) % 256) as f32 / 255.0
    };
    let [right, up] = NOISE_SLICE_OFFSET;
    painted(image, size, |[x, y, z]| {
        let moved = [x + right, y + up, z];
        [value(0, moved), value(0, [x, y, z]), value(1, moved), value(1, [x, y, z])]
    })
}

pub fn keyboard(image: ImageType, playback: &Playback) -> Texture {
    let keys = playback.keys_now();
    painted(image, with_layers(image, [keys.len() as u32, 3]), |[x, y, _]| {
        let key = keys[x as usize];
        let is_on = [key.is_down, key.was_pressed, key.is_toggled].get(y as usize) == Some(&true);
        [f32::from(is_on), 0.0, 0.0, 1.0]
    })
}

/// A strip of squares, across or down, gives the faces of a cube, the layers of an array or the
/// slices of a volume. One square serves for all the faces of a cube.
pub fn picture(image: ImageType, file: &ImageFile, flips: bool, srgb: bool) -> Result<Texture> {
    let pixels = formats::picture::decode(file)?;
    let [width, height] = pixels.size();
    let side = width.min(height);
    let squares = Some(width.max(height)).filter(|long| long % side == 0).map(|long| long / side);
    let is_cube = image.dim == ImageDim::Cube;
    let size = match (image.dim, squares) {
        (ImageDim::Cube, Some(1 | CUBE_FACES))
            if 6 * u64::from(side * side) <= formats::picture::MAX_PIXELS =>
        {
            [side, side, CUBE_FACES]
        }
        (ImageDim::Cube, _) => {
            let message =
                format!("{} has {width} by {height} pixels, which make no cube", file.name);
            let help = "use one square, or a strip of six: +x, -x, +y, -y, +z, -z";
            return Err(Diagnostic::error(message).with_help(help));
        }
        (ImageDim::D3, Some(slices)) => [side, side, slices],
        (ImageDim::D2, Some(layers)) if image.arrayed => [side, side, layers],
        _ => with_layers(image, [width, height]),
    };
    Ok(painted(image, size, |[x, y, z]| {
        // A cube's faces have their top rows first in every API.
        let y = if flips && !is_cube { size[1] - 1 - y } else { y };
        let [red, green, blue, alpha] = if width > height {
            pixels.at((z * side + x) % width, y)
        } else {
            pixels.at(x, (z * side + y) % height)
        };
        let decoded = |channel| if srgb { linear(channel) } else { channel };
        [decoded(red), decoded(green), decoded(blue), alpha]
    }))
}

/// The inverse of sRGB's transfer function.
fn linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

/// Adds levels down to one texel, each of averages of the one before. Integers are never filtered,
/// so they take the first of those texels.
pub fn add_mipmaps(texture: &mut Texture) {
    let is_volume = texture.dim == ImageDim::D3;
    loop {
        let finer = &texture.levels[texture.levels.len() - 1];
        let [width, height, depth] = finer.size;
        let size =
            [width / 2, height / 2, if is_volume { depth / 2 } else { depth }].map(|it| it.max(1));
        if size == finer.size {
            return;
        }
        let mut texels = Vec::with_capacity(size.iter().product::<u32>() as usize);
        for (z, y, x) in itertools::iproduct!(0..size[2], 0..size[1], 0..size[0]) {
            texels.push(reduced(finer, size, [x, y, z], texture.format));
        }
        texture.levels.push(Level { size, texels });
    }
}

/// The texel at `at` of a level of this size.
fn reduced(finer: &Level, size: [u32; 3], at: [u32; 3], format: Format) -> Texel {
    // Where a side is odd, the last texel covers three.
    let covered = |axis: usize| {
        let start = |place: u32| (place * finer.size[axis] / size[axis]) as i32;
        start(at[axis])..start(at[axis] + 1)
    };
    let mut sum = [0.0; 4];
    let mut count = 0.0;
    for (z, y, x) in itertools::iproduct!(covered(2), covered(1), covered(0)) {
        let texel = finer.index([x, y, z]).map_or([0; 4], |index| finer.texels[index]);
        if format.is_integer() {
            return texel;
        }
        sum = std::array::from_fn(|channel| sum[channel] + f32::from_bits(texel[channel]));
        count += 1.0;
    }
    sum.map(|total| (total / count).to_bits())
}
