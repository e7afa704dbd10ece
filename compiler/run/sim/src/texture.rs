//! Textures and images: their texels, and access without a sampler.

use core_pipeline::ImageDim;

use crate::{Channel, Format, Texel};

/// One mipmap level.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// Width, height, and depth or layers. Layers always come third, also in 1D; a cube has six for
    /// each cube.
    pub size: [u32; 3],
    pub texels: Vec<Texel>,
}

impl Level {
    /// The position in `texels` of a place that is inside the level.
    #[inline]
    pub fn index(&self, at: [i32; 3]) -> Option<usize> {
        // A negative coordinate becomes a huge one, so one comparison checks both ends.
        let [x, y, z] = [at[0] as u32, at[1] as u32, at[2] as u32];
        let [width, height, depth] = self.size;
        (x < width && y < height && z < depth).then(|| ((z * height + y) * width + x) as usize)
    }
}

/// All the samples of a multisampled texture's texel hold one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub dim: ImageDim,
    pub arrayed: bool,
    pub format: Format,
    pub samples: u32,
    pub levels: Vec<Level>,
    /// Shaders count levels from this one.
    pub base_level: u32,
    pub max_level: u32,
    pub swizzle: [Channel; 4],
}

impl Texture {
    pub const IDENTITY: [Channel; 4] =
        [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

    /// `texel` is given a level's number and size and a place in it.
    pub fn generate(
        (dim, arrayed): (ImageDim, bool),
        format: Format,
        mut size: [u32; 3],
        level_count: u32,
        texel: impl Fn(u32, [u32; 3], [u32; 3]) -> Texel,
    ) -> Self {
        let mut levels = Vec::new();
        for level in 0..level_count.max(1) {
            let [width, height, depth] = size;
            let mut texels = Vec::with_capacity((width * height * depth) as usize);
            for z in 0..depth {
                for y in 0..height {
                    texels.extend((0..width).map(|x| format.round(texel(level, size, [x, y, z]))));
                }
            }
            levels.push(Level { size, texels });
            // Layers do not get fewer from level to level.
            let depth = if dim == ImageDim::D3 { depth / 2 } else { depth };
            size = [width / 2, height / 2, depth].map(|extent| extent.max(1));
        }
        Self::of_levels(dim, arrayed, format, levels)
    }

    /// A texture of one level, full of `texel`.
    pub fn filled(format: Format, size: [u32; 3], texel: Texel) -> Self {
        let texels = vec![format.round(texel); size.iter().product::<u32>() as usize];
        Self::of_levels(ImageDim::D2, size[2] > 1, format, vec![Level { size, texels }])
    }

    fn of_levels(dim: ImageDim, arrayed: bool, format: Format, levels: Vec<Level>) -> Self {
        Self {
            dim,
            arrayed,
            format,
            samples: 1,
            levels,
            base_level: 0,
            max_level: u32::MAX,
            swizzle: Self::IDENTITY,
        }
    }

    /// What OpenGL samples where no texture is bound.
    pub fn unbound() -> Self {
        Self::filled(Format::RGBA8, [1; 3], [0, 0, 0, 1f32.to_bits()])
    }

    /// The levels that shaders can reach.
    #[inline]
    pub fn visible_levels(&self) -> &[Level] {
        let last = (self.max_level as usize).min(self.levels.len() - 1);
        &self.levels[(self.base_level as usize).min(last)..=last]
    }

    /// As [`Level::size`]; zeros if there is no such level.
    pub fn size(&self, level: u32) -> [u32; 3] {
        self.visible_levels().get(level as usize).map_or([0; 3], |level| level.size)
    }

    /// As `textureSize` gives it, with a 1D array's layers second and a cube array's counted in
    /// cubes.
    pub fn api_size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.size(level);
        match self.dim {
            ImageDim::D1 => [width, depth, 1],
            ImageDim::Cube => [width, height, depth / 6],
            _ => [width, height, depth],
        }
    }

    /// The texel at x, y, and z or layer; zeros outside the texture.
    pub fn fetch(&self, at: [i32; 3], level: u32) -> Texel {
        let Some(level) = self.visible_levels().get(level as usize) else { return [0; 4] };
        level.index(at).map_or([0; 4], |index| self.swizzled(level.texels[index]))
    }

    /// Writes an image's texel, unless `at` is outside it.
    pub fn store(&mut self, at: [i32; 3], level: u32, texel: Texel) {
        let texel = self.format.round(texel);
        if let Some(level) = self.levels.get_mut(level as usize)
            && let Some(index) = level.index(at)
        {
            level.texels[index] = texel;
        }
    }

    /// Replaces the first channel of an image's texel, and gives what it held. A texel of 64 bits
    /// is `wide`, and has its high dword in the second channel.
    pub fn atomic(&mut self, at: [i32; 3], wide: bool, update: impl FnOnce(u64) -> u64) -> u64 {
        let Some(index) = self.levels[0].index(at) else { return 0 };
        let dwords = &mut self.levels[0].texels[index][..1 + usize::from(wide)];
        let old = dwords.iter().rev().fold(0, |value, &dword| value << 32 | u64::from(dword));
        let new = update(old);
        for (dword, shift) in dwords.iter_mut().zip([0, 32]) {
            *dword = (new >> shift) as u32;
        }
        old
    }

    #[inline]
    pub(crate) fn swizzled(&self, texel: Texel) -> Texel {
        if self.swizzle == Self::IDENTITY {
            return texel;
        }
        self.swizzle.map(|channel| match channel {
            Channel::Zero => 0,
            Channel::One => self.format.one(),
            _ => texel[channel as usize],
        })
    }
}
