//! What `rq_load` gives.
//!
//! A hit keeps only what the walk has at hand anyway. The rest is read from its instance's node or
//! its triangle's when the shader asks, so that it takes no registers inside the loop.

use core_pipeline::bvh::{INDEX_MASK, instance};

use super::nodes::{self, Transform};
use super::state::{Hit, HitKind, HitPart, Part, Query};
use crate::{AluOp, Builder, Indices, RayValue, Shape, Src};

pub fn load(b: &mut Builder, query: Query, indices: &Indices) -> Src {
    use RayValue::*;
    let hit = if indices.committed { query.committed() } else { query.candidate() };
    let column = indices.component;
    match indices.ray_value {
        Flags => query.get(b, Part::Flags),
        TMin => query.get(b, Part::TMin),
        WorldOrigin => query.get(b, Part::Origin),
        WorldDirection => query.get(b, Part::Direction),
        Kind => {
            let kind = hit.get(b, HitPart::Kind);
            if indices.committed { kind } else { b.alu_imm(AluOp::Isub, kind, 1) }
        }
        T => hit.get(b, HitPart::T),
        IsOpaqueShape => {
            let kind = hit.get(b, HitPart::Kind);
            let is_shape = b.alu_imm(AluOp::Ieq, kind, HitKind::Procedural as i64);
            let is_opaque = hit.get(b, HitPart::IsOpaque);
            b.iand(is_shape, is_opaque)
        }
        IsFrontFace => hit.get(b, HitPart::IsFrontFace),
        Barycentrics => hit.get(b, HitPart::Barycentrics),
        PrimitiveIndex => hit.get(b, HitPart::Primitive),
        GeometryIndex => {
            let word = hit.get(b, HitPart::Geometry);
            index_in(b, word)
        }
        InstanceId => instance_word(b, hit, instance::ID),
        InstanceCustomIndex => {
            let word = instance_word(b, hit, instance::CUSTOM_INDEX);
            index_in(b, word)
        }
        InstanceTableOffset => {
            let word = hit.get(b, HitPart::InstanceFlags);
            index_in(b, word)
        }
        ObjectOrigin => {
            let origin = query.get(b, Part::Origin);
            transform(b, hit, instance::WORLD_TO_OBJECT).of_point(b, origin)
        }
        ObjectDirection => {
            let direction = query.get(b, Part::Direction);
            transform(b, hit, instance::WORLD_TO_OBJECT).of_direction(b, direction)
        }
        ObjectToWorld => transform(b, hit, instance::OBJECT_TO_WORLD).column(b, column),
        WorldToObject => transform(b, hit, instance::WORLD_TO_OBJECT).column(b, column),
        VertexPosition => vertex_position(b, hit, column),
    }
}

/// A word without the flags or the mask above its index.
fn index_in(b: &mut Builder, word: Src) -> Src {
    b.alu_imm(AluOp::Iand, word, INDEX_MASK.into())
}

fn instance_word(b: &mut Builder, hit: Hit, offset: u32) -> Src {
    let instance = hit.get(b, HitPart::Instance);
    nodes::load(b, instance, offset, Shape::WORD)
}

fn transform(b: &mut Builder, hit: Hit, offset: u32) -> Transform {
    let instance = hit.get(b, HitPart::Instance);
    Transform::load(b, instance, offset)
}

fn vertex_position(b: &mut Builder, hit: Hit, index: u8) -> Src {
    let instance = hit.get(b, HitPart::Instance);
    let halves = nodes::load(b, instance, 0, Shape::new(2, 32));
    let tree = b.bitcast(halves, 64);
    let id = hit.get(b, HitPart::Leaf);
    let pointer = nodes::pointer(b, tree, id);
    let triangle = nodes::address(b, pointer);
    nodes::vertex(b, triangle, index)
}
