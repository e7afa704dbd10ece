//! What a shader can ask of a ray query.

use strum::{EnumString, IntoStaticStr};

use crate::{Intrinsic, Shape, Type};

/// What `rq_load` gives. Those from `Kind` on are about a hit: the committed one, or else the
/// candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum RayValue {
    #[default]
    Flags,
    TMin,
    WorldOrigin,
    WorldDirection,
    /// Committed: 0 for none, 1 for a triangle and 2 for a procedural shape. A candidate is always
    /// something, so its numbers are one less.
    Kind,
    /// How far along the ray the hit is, in lengths of its direction.
    T,
    /// Whether the candidate is a procedural shape that counts as opaque.
    IsOpaqueShape,
    IsFrontFace,
    Barycentrics,
    PrimitiveIndex,
    GeometryIndex,
    InstanceId,
    InstanceCustomIndex,
    /// The instance's offset in the shader binding table.
    InstanceTableOffset,
    ObjectOrigin,
    ObjectDirection,
    /// One of four columns, like the next.
    ObjectToWorld,
    WorldToObject,
    /// One of the triangle's three.
    VertexPosition,
}

impl RayValue {
    pub fn shape(self) -> Shape {
        use RayValue::*;
        match self {
            IsOpaqueShape | IsFrontFace => Shape::BOOL,
            Barycentrics => Shape::new(2, 32),
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection => Shape::new(3, 32),
            ObjectToWorld | WorldToObject | VertexPosition => Shape::new(3, 32),
            _ => Shape::WORD,
        }
    }

    /// How many loads it takes to get all of it.
    pub fn columns(self) -> u8 {
        match self {
            RayValue::ObjectToWorld | RayValue::WorldToObject => 4,
            RayValue::VertexPosition => 3,
            _ => 1,
        }
    }
}

impl Intrinsic {
    /// Whether its first source points at a ray query.
    pub fn is_ray_query(self) -> bool {
        use Intrinsic::*;
        let commits = matches!(self, RqConfirmIntersection | RqGenerateIntersection);
        commits || matches!(self, RqInitialize | RqProceed | RqTerminate | RqLoad)
    }
}

impl Type {
    /// Whether it is a ray query, or has one somewhere inside it.
    pub(crate) fn holds_ray_queries(&self) -> bool {
        match self.without_arrays() {
            Type::Struct(structure) => structure.fields.iter().any(|it| it.ty.holds_ray_queries()),
            element => *element == Type::RayQuery,
        }
    }
}
