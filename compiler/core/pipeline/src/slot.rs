//! The four-component slots through which stages take inputs and give outputs.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    /// A vertex attribute, by location.
    Attribute(u8),
    Position,
    /// The primary (0) and secondary (1) colour of front faces, and what a fragment shader reads as `gl_Color`.
    Color(u8),
    Fog,
    TexCoord(u8),
    PointSize,
    BackColor(u8),
    ClipVertex,
    /// Four clip distances each.
    ClipDistance(u8),
    CullDistance(u8),
    PrimitiveId,
    Layer,
    Viewport,
    PointCoord,
    ShadingRate,
    /// The one to three vertices of a mesh shader's primitive.
    PrimitiveIndices,
    /// 1 if a mesh shader's primitive is not to be drawn.
    CullPrimitive,
    TessLevelOuter,
    TessLevelInner,
    /// A user's varying, by location.
    Var(u8),
    /// A user's per-patch varying, by location.
    Patch(u8),
    FragDepth,
    FragStencil,
    SampleMask,
    /// `gl_FragColor`, which goes to every colour target.
    FragColor,
    FragData(u8),
}

impl Slot {
    /// The slot `count` places on, for an array or a matrix that starts here.
    pub fn offset(mut self, count: u32) -> Slot {
        if let Self::Attribute(index)
        | Self::Color(index)
        | Self::TexCoord(index)
        | Self::BackColor(index)
        | Self::ClipDistance(index)
        | Self::CullDistance(index)
        | Self::Var(index)
        | Self::Patch(index)
        | Self::FragData(index) = &mut self
        {
            *index = u32::from(*index).saturating_add(count).min(u8::MAX.into()) as u8;
        }
        self
    }

    /// Whether it only says which primitives a meshlet has, so that no later stage can read it.
    pub fn is_connectivity(self) -> bool {
        matches!(self, Self::PrimitiveIndices | Self::CullPrimitive)
    }

    pub fn is_per_patch(self) -> bool {
        matches!(self, Self::Patch(_) | Self::TessLevelOuter | Self::TessLevelInner)
    }
}

/// Mesa's name for the slot.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Attribute(index) => write!(f, "VERT_ATTRIB_GENERIC{index}"),
            Self::Position => f.write_str("VARYING_SLOT_POS"),
            Self::Color(index) => write!(f, "VARYING_SLOT_COL{index}"),
            Self::Fog => f.write_str("VARYING_SLOT_FOGC"),
            Self::TexCoord(index) => write!(f, "VARYING_SLOT_TEX{index}"),
            Self::PointSize => f.write_str("VARYING_SLOT_PSIZ"),
            Self::BackColor(index) => write!(f, "VARYING_SLOT_BFC{index}"),
            Self::ClipVertex => f.write_str("VARYING_SLOT_CLIP_VERTEX"),
            Self::ClipDistance(index) => write!(f, "VARYING_SLOT_CLIP_DIST{index}"),
            Self::CullDistance(index) => write!(f, "VARYING_SLOT_CULL_DIST{index}"),
            Self::PrimitiveId => f.write_str("VARYING_SLOT_PRIMITIVE_ID"),
            Self::Layer => f.write_str("VARYING_SLOT_LAYER"),
            Self::Viewport => f.write_str("VARYING_SLOT_VIEWPORT"),
            Self::PointCoord => f.write_str("VARYING_SLOT_PNTC"),
            Self::ShadingRate => f.write_str("VARYING_SLOT_PRIMITIVE_SHADING_RATE"),
            Self::PrimitiveIndices => f.write_str("VARYING_SLOT_PRIMITIVE_INDICES"),
            Self::CullPrimitive => f.write_str("VARYING_SLOT_CULL_PRIMITIVE"),
            Self::TessLevelOuter => f.write_str("VARYING_SLOT_TESS_LEVEL_OUTER"),
            Self::TessLevelInner => f.write_str("VARYING_SLOT_TESS_LEVEL_INNER"),
            Self::Var(index) => write!(f, "VARYING_SLOT_VAR{index}"),
            Self::Patch(index) => write!(f, "VARYING_SLOT_PATCH{index}"),
            Self::FragDepth => f.write_str("FRAG_RESULT_DEPTH"),
            Self::FragStencil => f.write_str("FRAG_RESULT_STENCIL"),
            Self::SampleMask => f.write_str("FRAG_RESULT_SAMPLE_MASK"),
            Self::FragColor => f.write_str("FRAG_RESULT_COLOR"),
            Self::FragData(index) => write!(f, "FRAG_RESULT_DATA{index}"),
        }
    }
}
