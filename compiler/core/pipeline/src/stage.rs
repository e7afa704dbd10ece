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
    /// It and the mesh stage take the place of the four above. Direct3D calls it amplification.
    #[serde(rename = "task")]
    #[strum(serialize = "task")]
    Task,
    #[serde(rename = "mesh")]
    #[strum(serialize = "mesh")]
    Mesh,
    #[serde(rename = "frag")]
    #[strum(serialize = "frag")]
    Fragment,
    #[serde(rename = "comp")]
    #[strum(serialize = "comp")]
    Compute,
}

impl Stage {
    #[doc(hidden)]
    pub const ALL: [Stage; 8] = [
        Self::Vertex,
        Self::TessControl,
        Self::TessEval,
        Self::Geometry,
        Self::Task,
        Self::Mesh,
        Self::Fragment,
        Self::Compute,
    ];

    /// The name for messages, as in "a tessellation control shader".
    pub fn long_name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEval => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    /// The name in listings, as in "TCS".
    pub fn abbreviation(self) -> &'static str {
        match self {
            Self::Vertex => "VS",
            Self::TessControl => "TCS",
            Self::TessEval => "TES",
            Self::Geometry => "GS",
            Self::Task => "TS",
            Self::Mesh => "MS",
            Self::Fragment => "FS",
            Self::Compute => "CS",
        }
    }

    // These name every stage, so that a new one must answer each question.

    /// Whether it is launched in workgroups of a size that the shader declares.
    pub fn has_workgroups(self) -> bool {
        match self {
            Self::Task | Self::Mesh | Self::Compute => true,
            Self::Vertex | Self::TessControl | Self::TessEval | Self::Geometry | Self::Fragment => {
                false
            }
        }
    }

    /// Whether its invocations can read each other's outputs, and so meet at barriers.
    pub fn shares_outputs(self) -> bool {
        match self {
            Self::TessControl | Self::Mesh => true,
            Self::Vertex | Self::TessEval | Self::Geometry | Self::Task => false,
            Self::Fragment | Self::Compute => false,
        }
    }

    /// Whether it hands on its outputs one vertex at a time, whenever it chooses.
    pub fn emits_vertices(self) -> bool {
        match self {
            Self::Geometry => true,
            Self::Vertex | Self::TessControl | Self::TessEval | Self::Task | Self::Mesh => false,
            Self::Fragment | Self::Compute => false,
        }
    }

    /// Whether it runs in a draw, before the rasteriser.
    pub fn is_before_raster(self) -> bool {
        match self {
            Self::Vertex | Self::TessControl | Self::TessEval | Self::Geometry => true,
            Self::Task | Self::Mesh => true,
            Self::Fragment | Self::Compute => false,
        }
    }

    /// Whether it reads or writes patches, in a pipeline that tessellates.
    pub fn touches_patches(self) -> bool {
        match self {
            Self::Vertex | Self::TessControl | Self::TessEval => true,
            Self::Geometry | Self::Task | Self::Mesh | Self::Fragment | Self::Compute => false,
        }
    }

    /// Whether it makes a draw's geometry in workgroups, with no vertex buffer to start from.
    pub fn is_mesh_shading(self) -> bool {
        match self {
            Self::Task | Self::Mesh => true,
            Self::Vertex | Self::TessControl | Self::TessEval | Self::Geometry => false,
            Self::Fragment | Self::Compute => false,
        }
    }

    /// Whether it feeds the rasteriser, in a pipeline of the stages that are `present`.
    pub fn is_last_before_raster(self, present: impl IntoIterator<Item = Stage>) -> bool {
        let mut later = present.into_iter().filter(|&stage| stage > self);
        self.is_before_raster() && !later.any(Self::is_before_raster)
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
