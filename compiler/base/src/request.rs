//! What the page or the command line asks of the compiler.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{IrKind, Options, PassRef, Stage, Target};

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
    /// The text was pasted over a file that had this name, so the content says better than the name what it is.
    #[doc(hidden)]
    pub pasted: bool,
}

impl Default for Source {
    fn default() -> Self {
        Self { name: String::new(), content: Content::Text(String::new()), language: None, stage: None, pasted: false }
    }
}

impl Content {
    /// A binary has none.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

impl Source {
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), content: Content::Text(text.into()), ..Self::default() }
    }

    pub fn binary(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), content: Content::Binary(bytes), ..Self::default() }
    }
}

/// Asks for listings. Only those asked for are made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpRequest {
    pub target: Target,
    pub kind: IrKind,
    /// Only the programs that hold or serve this stage; all when unset.
    pub stage: Option<Stage>,
    /// The last pass when unset.
    pub after: Option<PassRef>,
}

impl DumpRequest {
    /// Asks for the last listing of this kind, for every stage.
    pub fn new(target: Target, kind: IrKind) -> Self {
        Self { target, kind, stage: None, after: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub sources: Vec<Source>,
    pub targets: Vec<Target>,
    pub options: Options,
    pub dumps: Vec<DumpRequest>,
    /// Asks for the list of passes that ran.
    pub timeline: bool,
    /// Asks for the passes' remarks, which come with the timeline.
    pub remarks: bool,
    /// Asks for every instruction's parents and pass.
    #[doc(hidden)]
    pub history: bool,
}
