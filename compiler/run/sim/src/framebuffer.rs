//! The textures that a draw renders to. Row 0 is the bottom in OpenGL and the top in Vulkan.

use std::ops::Range;

use run_data::Picture;

use crate::{Format, Resources, Texel, Texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub texture: usize,
    pub level: usize,
    /// `None` if primitives choose their layer.
    pub layer: Option<u32>,
}

impl Attachment {
    pub fn whole(texture: usize) -> Self {
        Self { texture, level: 0, layer: None }
    }

    pub fn format(&self, resources: &Resources) -> Format {
        resources.textures[self.texture].format
    }

    pub fn size(&self, resources: &Resources) -> [u32; 3] {
        resources.textures[self.texture].levels[self.level].size
    }

    /// Where a row is among the level's texels. `layer` is the primitive's choice.
    fn row_range(&self, resources: &Resources, y: u32, layer: u32) -> Range<usize> {
        let [width, height, layers] = self.size(resources);
        let layer = self.layer.unwrap_or(layer).min(layers - 1);
        let start = ((layer * height + y) * width) as usize;
        start..start + width as usize
    }

    pub fn row<'a>(&self, resources: &'a Resources, y: u32) -> &'a [Texel] {
        &resources.textures[self.texture].levels[self.level].texels[self.row_range(resources, y, 0)]
    }

    pub(crate) fn row_mut<'a>(
        &self,
        resources: &'a mut Resources,
        y: u32,
        layer: u32,
    ) -> &'a mut [Texel] {
        let range = self.row_range(resources, y, layer);
        &mut resources.textures[self.texture].levels[self.level].texels[range]
    }

    pub fn clear(&self, resources: &mut Resources, value: [f32; 4]) {
        let texel = self.format(resources).round(value.map(f32::to_bits));
        let [_, height, layers] = self.size(resources);
        let start = self.row_range(resources, 0, 0).start;
        let end = self.row_range(resources, height - 1, layers - 1).end;
        resources.textures[self.texture].levels[self.level].texels[start..end].fill(texel);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Framebuffer {
    pub size: [u32; 2],
    /// By colour output.
    pub colors: Vec<Attachment>,
    pub depth: Option<Attachment>,
}

impl Framebuffer {
    /// Makes a black framebuffer with one colour target for each of `formats`.
    pub fn new(resources: &mut Resources, [width, height]: [u32; 2], formats: &[Format]) -> Self {
        let mut colors = Vec::new();
        for &format in formats {
            let black = Texture::filled(format, [width, height, 1], [0; 4]);
            colors.push(Attachment::whole(resources.add_texture(black)));
        }
        Self { size: [width, height], colors, depth: None }
    }

    /// Adds a depth buffer at the far plane, unless there is one.
    pub fn ensure_depth(&mut self, resources: &mut Resources) -> Attachment {
        let [width, height] = self.size;
        *self.depth.get_or_insert_with(|| {
            let far = Texture::filled(Format::DEPTH, [width, height, 1], [1f32.to_bits(); 4]);
            Attachment::whole(resources.add_texture(far))
        })
    }

    /// The first colour target. `source` gives the pixel to show in each pixel's place.
    pub fn picture(
        &self,
        resources: &Resources,
        bottom_up: bool,
        source: impl Fn([u32; 2]) -> [u32; 2],
    ) -> Picture {
        let [width, height] = self.size;
        let target = self.colors[0];
        let integer = target.format(resources).is_integer();
        let mut rgba = Vec::with_capacity((width * height * 4) as usize);
        for row in 0..height {
            for column in 0..width {
                let [x, y] = source([column, if bottom_up { height - 1 - row } else { row }]);
                rgba.extend(bytes_of(target.row(resources, y)[x as usize], integer));
            }
        }
        Picture { width, height, rgba }
    }
}

/// A texel as a picture shows it. The casts saturate.
pub(crate) fn bytes_of(texel: Texel, is_integer: bool) -> [u8; 4] {
    texel.map(|bits| {
        if is_integer { bits.min(255) as u8 } else { (f32::from_bits(bits) * 255.0 + 0.5) as u8 }
    })
}
