//! The API's shader stages, and the parts that an executable is made of.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

/// In pipeline order. Displays and parses as the usual file extension.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[non_exhaustive]
pub enum Stage {
    #[serde(rename = "vert")]
    #[strum(serialize = "vert")]
    Vertex,
    #[serde(rename = "tesc")]
    #[strum(serialize = "tesc")]
    TessControl,
    #[serde(rename = "tese")]
    #[strum(serialize = "tese")]
    TessEval,
    #[serde(rename = "geom")]
    #[strum(serialize = "geom")]
    Geometry,
    #[serde(rename = "frag")]
    #[strum(serialize = "frag")]
    Fragment,
    #[serde(rename = "comp")]
    #[strum(serialize = "comp")]
    Compute,
}

impl Stage {
    #[doc(hidden)]
    pub const ALL: [Stage; 6] = [
        Self::Vertex,
        Self::TessControl,
        Self::TessEval,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
    ];

    /// The name for messages, as in "a tessellation control shader".
    pub fn long_name(self) -> &'static str {
        [
            "vertex",
            "tessellation control",
            "tessellation evaluation",
            "geometry",
            "fragment",
            "compute",
        ][self as usize]
    }
}

/// An API stage, or one of the small programs that the driver adds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(into = "String", try_from = "String")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    GsCopy,
    Epilog,
    Fetch,
    #[strum(transparent)]
    Stage(Stage),
}

impl From<Part> for String {
    fn from(part: Part) -> Self {
        part.to_string()
    }
}

impl TryFrom<String> for Part {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut extras = [Self::GsCopy, Self::Epilog, Self::Fetch].into_iter();
        let part = name
            .parse()
            .ok()
            .map(Self::Stage)
            .or_else(|| extras.find(|part| part.to_string() == name));
        part.ok_or_else(|| format!("there is no program `{name}`"))
    }
}

impl From<Stage> for Part {
    fn from(stage: Stage) -> Self {
        Self::Stage(stage)
    }
}
