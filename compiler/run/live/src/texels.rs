//! The emulator's textures and samplers, as a GPU takes them.

use core_pipeline::{ImageDim, ImageType, ScalarKind};
use half::f16;
use sim::{Filter, Sampler, Texel, Texture};

use crate::command::{Bound, Command, Device, Format, Frame, Level, Shape, Wrap};

/// `None` for what neither API has. The translator refuses a shader that reads such a texture.
pub fn shape(image: ImageType) -> Option<Shape> {
    match (image.dim, image.arrayed) {
        _ if image.multisampled => None,
        (ImageDim::D2, false) => Some(Shape::Flat),
        (ImageDim::D2, true) => Some(Shape::Layered),
        (ImageDim::D3, _) => Some(Shape::Volume),
        (ImageDim::Cube, false) => Some(Shape::Cube),
        (ImageDim::Cube, true) => Some(Shape::Cubes),
        _ => None,
    }
}

pub fn format(image: ImageType, device: Device) -> Format {
    match image.kind {
        // It is the only format of depths that WebGPU lets us fill.
        _ if image.shadow => Format::Depth16Unorm,
        ScalarKind::Float => device.float_format(),
        ScalarKind::Int => Format::Rgba32Sint,
        ScalarKind::Uint | ScalarKind::Bool => Format::Rgba32Uint,
    }
}

pub fn send(frame: &mut Frame, name: &str, texture: &Texture, shape: Shape, format: Format) {
    let mut levels = Vec::new();
    for level in &texture.levels {
        levels.push(Level { size: level.size, bytes: frame.carry(encode(&level.texels, format)) });
    }
    frame.commands.push(Command::Texture {
        name: name.to_owned(),
        format,
        shape,
        size: levels[0].size,
        level_count: levels.len() as u32,
        levels,
    });
}

fn encode(texels: &[Texel], format: Format) -> Vec<u8> {
    let channels = texels.as_flattened().iter().copied();
    match format {
        Format::Depth16Unorm => {
            let depth = |&[red, ..]: &Texel| f32::from_bits(red) * f32::from(u16::MAX) + 0.5;
            texels.iter().flat_map(|texel| (depth(texel) as u16).to_le_bytes()).collect()
        }
        Format::Rgba16Float => {
            channels.flat_map(|bits| f16::from_f32(f32::from_bits(bits)).to_le_bytes()).collect()
        }
        _ => channels.flat_map(u32::to_le_bytes).collect(),
    }
}

/// A scene's samplers have one filter and one wrap for all directions, and compare by "less or
/// equal".
pub fn sampler(sampler: &Sampler) -> Bound {
    let wrap = match sampler.wrap[0] {
        sim::Wrap::Repeat => Wrap::Repeat,
        sim::Wrap::MirroredRepeat => Wrap::MirrorRepeat,
        _ => Wrap::ClampToEdge,
    };
    let is_linear = sampler.mag == Filter::Linear;
    Bound::Sampler { is_linear, has_mipmaps: sampler.mip.is_some(), wrap }
}
