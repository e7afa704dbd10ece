//! One input as the user gives it: a name, its content, and what they say that it is.

use core_pipeline::Stage;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// Which front end reads an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Language {
    Glsl,
    /// GLSL that other files `#include`, and that is no stage itself.
    GlslHeader,
    SpirvAssembly,
    SpirvBinary,
    Wgsl,
    Nir,
    ShaderTest,
    Hlsl,
    Slang,
    /// HLSL or Slang that other files include or import.
    HlslHeader,
    /// A whole program for a chip of either family, which says nothing of how it is launched.
    Assembly,
    /// NIR, ACO IR or assembly that takes the place of one program of the other inputs' pipeline.
    Copy,
}

/// What the comment starts with that makes a text a copy.
pub const COPY_MARK: &str = "// copy form=";

impl Language {
    /// Whether it is only read where another file includes it.
    pub fn is_header(self) -> bool {
        matches!(self, Language::GlslHeader | Language::HlslHeader)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(String),
    /// A SPIR-V binary.
    Binary(Vec<u8>),
}

/// One input. Its index in the request is its [`FileId`](crate::FileId).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub name: String,
    pub content: Content,
    /// Inferred from the name and the content when unset.
    pub language: Option<Language>,
    /// Inferred from the name and the content when unset.
    pub stage: Option<Stage>,
    /// The text was pasted over a file that had this name, so the content says better than the name
    /// what it is.
    #[doc(hidden)]
    pub pasted: bool,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            name: String::new(),
            content: Content::Text(String::new()),
            language: None,
            stage: None,
            pasted: false,
        }
    }
}

impl Content {
    /// A binary has none.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

impl Source {
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), content: Content::Text(text.into()), ..Self::default() }
    }

    pub fn binary(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), content: Content::Binary(bytes), ..Self::default() }
    }

    /// Whether it is in [`Language::Copy`].
    pub fn is_copy(&self) -> bool {
        self.copy_header().is_some()
    }

    /// The line that says what it is a copy of. Only comments and blank lines come before it.
    #[doc(hidden)]
    pub fn copy_header(&self) -> Option<&str> {
        let lines = self.content.text().trim_start_matches('\u{feff}').lines().map(str::trim);
        let is_comment = |line: &&str| line.starts_with("//") || line.starts_with(';');
        let mut comments = lines.filter(|line| !line.is_empty()).take_while(is_comment);
        comments.find(|line| line.starts_with(COPY_MARK))
    }
}
