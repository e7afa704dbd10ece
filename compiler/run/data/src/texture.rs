//! What the user puts into a texture, or into a Shadertoy's channel.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Blob;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureInput {
    pub source: TextureSource,
    pub filter: TextureFilter,
    pub wrap: TextureWrap,
    /// Whether a picture's bottom row comes first. If unset, it does in OpenGL and in a Shadertoy,
    /// so that the picture is drawn upright.
    pub flip: Option<bool>,
    /// A picture's colours are made linear as they are read.
    pub srgb: bool,
    /// What a project asked for and we lack, such as `the video a.webm`. The source stands in.
    pub lacks: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextureSource {
    /// A tinted chequer.
    #[default]
    MadeUp,
    Black,
    Noise,
    Image(ImageFile),
    /// What a Shadertoy's buffer drew last. Buffer A is 0.
    Buffer(u8),
    /// Shadertoy's 256 by 3 texels: which keys are down, were just pressed, and are toggled on.
    Keyboard,
}

/// A PNG or JPEG, as it was saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageFile {
    /// Without its folders.
    pub name: String,
    pub data: Blob,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TextureFilter {
    Nearest,
    Linear,
    /// Linear within and between mipmap levels.
    #[default]
    Mipmap,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TextureWrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

impl TextureInput {
    /// With the filter and wrap that Shadertoy gives such a source.
    pub fn of(source: TextureSource) -> Self {
        let (filter, wrap) = match source {
            TextureSource::Buffer(_) => (TextureFilter::Linear, TextureWrap::Clamp),
            TextureSource::Keyboard => (TextureFilter::Nearest, TextureWrap::Clamp),
            _ => (TextureFilter::Mipmap, TextureWrap::Repeat),
        };
        Self { source, filter, wrap, ..Self::default() }
    }
}

/// Which of a Shadertoy's four channels a texture of this name is.
pub fn channel_number(name: &str) -> Option<u8> {
    name.strip_prefix("iChannel")?.parse().ok().filter(|&number| number < 4)
}
