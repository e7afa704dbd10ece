//! Binds a scene's textures, images and samplers: the user's, and else tinted chequers, in every
//! shape that a shader can ask for.

use core_pipeline::{Api, Binding, DescriptorKind, ImageDim, ImageType, Pipeline, ScalarKind};
use core_source::Diagnostic;
use run_data::{ImageFile, Inputs, TextureFilter, TextureInput, TextureSource, channel_number};

use super::{bind_in_turn, media};
use crate::{Descriptor, Resources, Result, Texel, Texture, contents};

const TINTS: [[f32; 3]; 4] =
    [[0.9, 0.75, 0.5], [0.5, 0.55, 0.95], [0.45, 0.85, 0.6], [0.9, 0.5, 0.6]];
/// Along each side of a chequer.
const SQUARES: u32 = 8;
const LAYERS: u32 = 4;
/// The elements of an array of textures take turns among this many.
const DISTINCT_TEXTURES: u32 = 4;
/// Once textures hold this many texels, further bindings share earlier ones of their type.
const SHARING_TEXELS: usize = 1 << 20;
/// Of all the user's textures, without their mipmaps.
const MAX_TEXELS: usize = 1 << 25;

/// What a texture must be like to serve a binding.
#[derive(Clone, Copy, PartialEq)]
struct Wanted {
    image: ImageType,
    /// Set for an image that shaders address by pixel.
    picture_size: Option<[u32; 2]>,
}

impl Wanted {
    fn has_mipmaps(self) -> bool {
        self.picture_size.is_none()
            && !self.image.multisampled
            && !matches!(self.image.dim, ImageDim::Rect | ImageDim::Buffer)
    }
}

/// All that a texture is made from, if that takes long and no shader writes to it.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    /// Noise, if there is none.
    file: Option<ImageFile>,
    flips: bool,
    srgb: bool,
    wanted: Wanted,
}

/// What binding has found out.
#[derive(Default)]
pub struct Images {
    /// The last storage image that can be shown as a picture.
    pub shown: Option<usize>,
    /// The textures that another run can take over, by their places in the resources.
    pub lasting: Vec<(Recipe, usize)>,
    /// Of a Shadertoy's channels.
    pub channel_sizes: [[u32; 3]; 4],
}

struct Binder<'a> {
    api: Api,
    inputs: &'a Inputs,
    toy_buffers: &'a [Option<Texture>],
    spare: Vec<(Recipe, Texture)>,
    resources: &'a mut Resources,
    images: Images,
    made_up: Vec<(Wanted, usize)>,
    given_texels: usize,
}

/// A texture's key in [`Inputs::textures`]. That of an array stands for all its elements.
pub fn texture_key(binding: &Binding) -> String {
    if binding.name.is_empty() { contents::number(binding) } else { binding.name.clone() }
}

/// That of one element of an array.
pub fn element_key(binding: &Binding, index: u32) -> String {
    match binding.elements.get(index as usize) {
        Some(element) if binding.elements.len() > 1 => element.name.clone(),
        _ => format!("{}[{index}]", texture_key(binding)),
    }
}

/// Binds the images and samplers. `spare` are the lasting textures of an earlier run.
pub fn bind(
    pipeline: &Pipeline,
    inputs: &Inputs,
    toy_buffers: &[Option<Texture>],
    spare: Vec<(Recipe, Texture)>,
    resources: &mut Resources,
) -> Result<Images> {
    let bindings = || pipeline.layout.bindings.iter().filter(|it| it.kind.is_image_or_sampler());
    // Nothing says which texture a separate sampler is for, so it follows the first that is given.
    let mut separate = bindings().filter(|binding| binding.kind == DescriptorKind::SampledImage);
    let followed = separate.find_map(|binding| inputs.textures.get(&texture_key(binding)));

    let mut binder = Binder {
        api: pipeline.api,
        inputs,
        toy_buffers,
        spare,
        resources,
        images: Images::default(),
        made_up: Vec::new(),
        given_texels: 0,
    };
    let usual = binder.resources.add_sampler(media::sampler(&TextureInput::default()));
    for binding in bindings() {
        let followed = followed.filter(|_| binding.kind == DescriptorKind::Sampler);
        binder.bind(binding, inputs.textures.get(&texture_key(binding)).or(followed), usual)?;
    }
    Ok(binder.images)
}

impl Binder<'_> {
    fn bind(
        &mut self,
        binding: &Binding,
        input: Option<&TextureInput>,
        sampler: usize,
    ) -> Result<()> {
        // A binding of plain samplers has no image.
        let image = binding.elements.first().and_then(|element| element.image);
        let is_storage = binding.kind == DescriptorKind::StorageImage;
        let is_target = is_storage || binding.kind == DescriptorKind::InputAttachment;
        let picture_size = is_target.then_some(self.inputs.size);
        let wanted = image.map(|image| Wanted { image, picture_size });

        let count = if is_target { 1 } else { binding.count.clamp(1, DISTINCT_TEXTURES) };
        let mut distinct = Vec::new();
        for _ in 0..count {
            distinct.push(self.descriptor(binding, wanted, input, sampler)?);
        }
        bind_in_turn(binding, &distinct, self.resources);
        if binding.count > 1 && !self.inputs.textures.is_empty() {
            for index in 0..binding.count {
                let Some(own) = self.inputs.textures.get(&element_key(binding, index)) else {
                    continue;
                };
                let descriptor = self.descriptor(binding, wanted, Some(own), sampler)?;
                let place = (binding.set, binding.binding);
                self.resources.descriptors.entry(place).or_default()[index as usize] = descriptor;
            }
        }

        let texture = self.resources.descriptor(binding.set, binding.binding, 0).texture;
        if is_storage && image.is_some_and(|image| image.dim == ImageDim::D2) {
            self.images.shown = Some(texture);
        }
        if let Some(channel) = channel_number(&binding.name) {
            self.images.channel_sizes[usize::from(channel)] =
                self.resources.textures[texture].size(0);
        }
        Ok(())
    }

    fn descriptor(
        &mut self,
        binding: &Binding,
        wanted: Option<Wanted>,
        input: Option<&TextureInput>,
        usual_sampler: usize,
    ) -> Result<Descriptor> {
        let own_sampler = input.map(|input| self.resources.add_sampler(media::sampler(input)));
        let texture = match (wanted, input) {
            (None, _) => 0,
            (Some(wanted), None) => self.made_up(wanted),
            (Some(wanted), Some(input)) => self.given(binding, wanted, input)?,
        };
        Ok(Descriptor { buffer: 0, texture, sampler: own_sampler.unwrap_or(usual_sampler) })
    }

    /// Makes a chequer, or shares an earlier one.
    fn made_up(&mut self, wanted: Wanted) -> usize {
        let all: usize = self.resources.textures.iter().map(|it| it.levels[0].texels.len()).sum();
        let texture = match self.made_up.iter().find(|&&(earlier, _)| earlier == wanted) {
            Some(&(_, texture)) if all - self.given_texels >= SHARING_TEXELS => texture,
            _ => self.resources.add_texture(generate(wanted, self.made_up.len())),
        };
        self.made_up.push((wanted, texture));
        texture
    }

    fn given(&mut self, binding: &Binding, wanted: Wanted, input: &TextureInput) -> Result<usize> {
        let image = wanted.image;
        let recipe = |file: Option<&ImageFile>| {
            let is_bottom_up = self.api == Api::OpenGl || channel_number(&binding.name).is_some();
            let flips = input.flip.unwrap_or(is_bottom_up);
            Recipe { file: file.cloned(), flips, srgb: input.srgb, wanted }
        };
        let mut texture = match &input.source {
            TextureSource::MadeUp => return Ok(self.made_up(wanted)),
            TextureSource::Noise => return self.lasting(binding, recipe(None)),
            TextureSource::Image(file) => return self.lasting(binding, recipe(Some(file))),
            TextureSource::Keyboard => media::keyboard(image, &self.inputs.playback),
            TextureSource::Black => media::black(image, wanted.picture_size.unwrap_or([1, 1])),
            &TextureSource::Buffer(index) => {
                let drawn = self.toy_buffers.get(usize::from(index)).and_then(Option::as_ref);
                match drawn.filter(|_| image == ImageType::default()) {
                    Some(drawn) => drawn.clone(),
                    None => media::black(image, self.inputs.size),
                }
            }
        };
        if input.filter == TextureFilter::Mipmap && wanted.has_mipmaps() {
            media::add_mipmaps(&mut texture);
        }
        self.add(texture)
    }

    /// Decoding takes long, so it is done once for all the bindings and runs that can share it.
    fn lasting(&mut self, binding: &Binding, recipe: Recipe) -> Result<usize> {
        let is_writable = matches!(
            binding.kind,
            DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer
        );
        if is_writable {
            return self.add(recipe.follow()?);
        }
        if let Some(&(_, texture)) = self.images.lasting.iter().find(|(known, _)| *known == recipe)
        {
            return Ok(texture);
        }
        let texture = match self.spare.iter().position(|(known, _)| *known == recipe) {
            Some(at) => self.spare.swap_remove(at).1,
            None => recipe.follow()?,
        };
        let texture = self.add(texture)?;
        self.images.lasting.push((recipe, texture));
        Ok(texture)
    }

    fn add(&mut self, texture: Texture) -> Result<usize> {
        self.given_texels += texture.levels[0].texels.len();
        if self.given_texels > MAX_TEXELS {
            let message = format!("the textures are over the limit of {MAX_TEXELS} texels in all");
            return Err(Diagnostic::error(message));
        }
        Ok(self.resources.add_texture(texture))
    }
}

impl Recipe {
    fn follow(&self) -> Result<Texture> {
        let mut texture = match &self.file {
            Some(file) => media::picture(self.wanted.image, file, self.flips, self.srgb)?,
            None => media::noise(self.wanted.image),
        };
        if self.wanted.has_mipmaps() {
            media::add_mipmaps(&mut texture);
        }
        Ok(texture)
    }
}

/// `number` picks the tint.
fn generate(wanted: Wanted, number: usize) -> Texture {
    let Wanted { image, picture_size } = wanted;
    let layers = if image.arrayed { LAYERS } else { 1 };
    let [width, height] = picture_size.unwrap_or([64, 64]);
    let size = match image.dim {
        ImageDim::D1 => [width, 1, layers],
        ImageDim::Buffer => [1024, 1, 1],
        ImageDim::D3 => [16; 3],
        ImageDim::Cube => [32, 32, 6 * layers],
        _ => [width, height, layers],
    };
    let levels = if wanted.has_mipmaps() { size[0].ilog2() + 1 } else { 1 };
    let chequer = |_level, size, at| texel(image, number, size, at);
    let texture =
        Texture::generate((image.dim, image.arrayed), media::format(image), size, levels, chequer);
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
