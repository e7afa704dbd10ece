//! Texture and image units, and the textures that piglit's commands make.

use std::collections::BTreeMap;

use core_pipeline::{DepthTextureMode, ImageDim, ImageType};
use core_source::Diagnostic;
use shader_test::{
    Compare, DepthMode, Filter, NewTexture, Pattern, TexParameter, TextureTarget, Wrap,
};

use crate::{Descriptor, Format, Resources, Result, Sampler, Texel, Texture};

const MAX_TEXELS: usize = 1 << 25;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
/// Red, green, blue and white.
const COLORS: [[f32; 4]; 4] = [RED, [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];
/// The far half of a 3D texture: yellow, magenta, cyan and black.
const BACK_COLORS: [[f32; 4]; 4] =
    [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]];

/// The dimensions of a target, and whether it is an array.
fn shape(target: TextureTarget) -> (ImageDim, bool) {
    match target {
        TextureTarget::D1 => (ImageDim::D1, false),
        TextureTarget::D2 => (ImageDim::D2, false),
        TextureTarget::D3 => (ImageDim::D3, false),
        TextureTarget::Rect => (ImageDim::Rect, false),
        TextureTarget::Cube => (ImageDim::Cube, false),
        TextureTarget::D1Array => (ImageDim::D1, true),
        TextureTarget::D2Array => (ImageDim::D2, true),
        TextureTarget::CubeArray => (ImageDim::Cube, true),
    }
}

fn format_named(name: &str) -> Result<Format> {
    Format::from_gl_name(name).ok_or_else(|| {
        Diagnostic::error(format!("the texture format `GL_{name}` is not supported"))
    })
}

/// A texture that is bound to a unit, with its sampler.
struct Bound {
    shape: (ImageDim, bool),
    descriptor: Descriptor,
    /// Set for depth textures.
    depth_mode: Option<DepthTextureMode>,
    /// Made by `texture storage`, and so complete with any number of levels.
    immutable: bool,
}

#[derive(Default)]
pub struct TextureUnits {
    /// A unit has one texture of each shape; the newest comes last.
    units: BTreeMap<u32, Vec<Bound>>,
    /// The texture of each image unit.
    images: BTreeMap<u32, usize>,
    /// The unit that `texparameter` applies to.
    active: u32,
    /// In the first levels of all the textures that commands have made.
    texels: usize,
}

impl TextureUnits {
    pub fn create(&mut self, unit: u32, new: &NewTexture, resources: &mut Resources) -> Result<()> {
        let format = format_named(&new.format)?;
        self.texels += new.size.iter().product::<u32>() as usize;
        if self.texels > MAX_TEXELS {
            return Err(Diagnostic::error(format!(
                "a test's textures may hold at most {MAX_TEXELS} texels"
            )));
        }
        let shape = shape(new.target);
        let texel = |level, size, at| texel(new.pattern, format, level, size, at);
        let texture = Texture::generate(shape, format, new.size, new.levels, texel);
        let descriptor = Descriptor {
            buffer: 0,
            texture: resources.add_texture(texture),
            sampler: resources.add_sampler(sampler(new.pattern)),
        };
        let depth_mode = new.format.starts_with("DEPTH").then(DepthTextureMode::default);
        let immutable = new.pattern == Pattern::Zero;
        let bound = self.units.entry(unit).or_default();
        bound.retain(|old| old.shape != shape);
        bound.push(Bound { shape, descriptor, depth_mode, immutable });
        self.active = unit;
        Ok(())
    }

    pub fn set(
        &mut self,
        target: TextureTarget,
        parameter: TexParameter,
        resources: &mut Resources,
    ) {
        let mut bound = self.units.get_mut(&self.active).into_iter().flatten();
        let Some(bound) = bound.find(|bound| bound.shape == shape(target)) else { return };
        let texture = &mut resources.textures[bound.descriptor.texture];
        let sampler = &mut resources.samplers[bound.descriptor.sampler];
        match parameter {
            TexParameter::Compare(compare) => sampler.compare = compare,
            TexParameter::DepthMode(mode) => {
                if let Some(current) = &mut bound.depth_mode {
                    *current = depth_mode(mode);
                }
            }
            TexParameter::Min { texel, mip } => {
                sampler.min = texel;
                sampler.mip = mip;
            }
            TexParameter::Mag(filter) => sampler.mag = filter,
            TexParameter::Wrap { axis, mode } => sampler.wrap[axis] = mode,
            TexParameter::Swizzle { channel, from } => texture.swizzle[channel] = from,
            TexParameter::LodBias(bias) => sampler.lod_bias = bias,
            TexParameter::BaseLevel(level) => texture.base_level = level,
            TexParameter::MaxLevel(level) => texture.max_level = level,
            TexParameter::BorderColor(color) => sampler.border = color,
        }
    }

    /// The newest texture of a unit.
    pub fn texture(&self, unit: u32) -> Result<usize> {
        match self.units.get(&unit).and_then(|bound| bound.last()) {
            Some(newest) => Ok(newest.descriptor.texture),
            None => Err(Diagnostic::error(format!("unit {unit} has no texture"))),
        }
    }

    pub fn bind_image(&mut self, unit: u32, format: &str, resources: &Resources) -> Result<()> {
        let texture = self.texture(unit)?;
        let stored = resources.textures[texture].format;
        let viewed = format_named(format)?;
        // Texels are kept as a shader sees them, which only for whole words is the same in every
        // format.
        let are_words =
            viewed.channels == stored.channels && [viewed.bits, stored.bits] == [[32; 4]; 2];
        if viewed != stored && !are_words {
            return Err(Diagnostic::error(format!(
                "a `GL_{format}` image of a texture in another format is not supported"
            )));
        }
        self.images.insert(unit, texture);
        Ok(())
    }

    pub fn image(&self, unit: u32) -> Descriptor {
        let texture = self.images.get(&unit).copied().unwrap_or(0);
        Descriptor { texture, ..Descriptor::default() }
    }

    fn bound(&self, unit: u32, image: ImageType) -> Option<&Bound> {
        self.units.get(&unit)?.iter().find(|bound| bound.shape == (image.dim, image.arrayed))
    }

    /// A texture that lacks levels which its filter needs counts as unbound.
    pub fn sampled(&self, unit: u32, image: ImageType, resources: &Resources) -> Descriptor {
        let Some(bound) = self.bound(unit, image) else { return Descriptor::default() };
        let texture = &resources.textures[bound.descriptor.texture];
        let reaches_one_texel = texture.levels.last().is_some_and(|last| last.size[..2] == [1, 1]);
        let reaches_max_level = (texture.max_level as usize) < texture.levels.len();
        let has_all = bound.immutable || reaches_one_texel || reaches_max_level;
        let needs_all = resources.samplers[bound.descriptor.sampler].mip.is_some();
        if needs_all && !has_all { Descriptor::default() } else { bound.descriptor }
    }

    pub fn depth_mode(&self, unit: u32, image: ImageType) -> Option<DepthTextureMode> {
        self.bound(unit, image)?.depth_mode
    }
}

fn depth_mode(mode: DepthMode) -> DepthTextureMode {
    match mode {
        DepthMode::Luminance => DepthTextureMode::Luminance,
        DepthMode::Intensity => DepthTextureMode::Intensity,
        DepthMode::Alpha => DepthTextureMode::Alpha,
        DepthMode::Red => DepthTextureMode::Red,
    }
}

/// The sampler state that the command for each pattern leaves.
fn sampler(pattern: Pattern) -> Sampler {
    let plain = Sampler::default();
    match pattern {
        Pattern::Checkerboard(_) => {
            Sampler { wrap: [Wrap::ClampToBorder; 3], border: RED, ..plain }
        }
        Pattern::Levels => Sampler { mip: Some(Filter::Nearest), ..plain },
        Pattern::DepthRamp => Sampler { compare: Compare::Greater, ..plain },
        Pattern::Zero => Sampler {
            mag: Filter::Linear,
            mip: Some(Filter::Linear),
            wrap: [Wrap::Repeat; 3],
            ..plain
        },
        Pattern::Quarters | Pattern::Layers | Pattern::Coordinates(_) => plain,
    }
}

fn texel(
    pattern: Pattern,
    format: Format,
    level: u32,
    [width, height, _]: [u32; 3],
    [x, y, z]: [u32; 3],
) -> Texel {
    let color = match pattern {
        Pattern::Zero => [0.0; 4],
        Pattern::Quarters if z > 0 => BACK_COLORS[(x + 2 * y) as usize % 4],
        Pattern::Quarters if height == 1 => COLORS[(4 * x / width) as usize],
        Pattern::Quarters => COLORS[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)],
        Pattern::Layers => COLORS[z as usize % 4],
        Pattern::Levels => COLORS[level as usize % 4],
        Pattern::Checkerboard(colors) => {
            let column = x / (width / 2).max(1);
            let row = y / (height / 2).max(1);
            colors[(column ^ row) as usize & 1]
        }
        Pattern::DepthRamp => [x as f32 / (width - 1).max(1) as f32; 4],
        Pattern::Coordinates([_, alpha]) if format.channels == 1 => {
            return [(y * width + x).wrapping_add(alpha); 4];
        }
        Pattern::Coordinates([blue, alpha]) => return [x, y, blue, alpha],
    };
    color.map(|channel| if format.is_integer() { channel as u32 } else { channel.to_bits() })
}
