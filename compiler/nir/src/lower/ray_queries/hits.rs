//! What becomes of the triangles and procedural shapes that a ray meets.
//!
//! What the ray's flags do not cull becomes the *candidate*. An opaque triangle is then *committed*
//! at once, which shortens the ray. About anything else the shader must be asked, so the walk
//! breaks out of its loop, and goes on from there at the next `rq_proceed`.

use core_pipeline::bvh::{instance, procedural, triangle};

use super::nodes;
use super::state::{HitKind, HitPart, Part, Query, RayFlag, has_bits};
use crate::{AluOp, Builder, Hint, Jump, Shape, Src};

/// `crossing` is what the ray's test gave: the distance, a divisor, and two barycentrics. The
/// division is left to the shader, and the divisor's sign tells the faces apart.
pub fn meet_triangle(b: &mut Builder, query: Query, id: Src, pointer: Src, crossing: Src) {
    let divisor = crossing.channel(1);
    let t = b.fdiv(crossing.channel(0), divisor);
    let t_min = query.get(b, Part::TMin);
    let t_max = query.committed().get(b, HitPart::T);
    let is_after_start = b.flt(t_min, t);
    let is_before_end = b.flt(t, t_max);
    let is_on_ray = b.iand(is_after_start, is_before_end);

    let zero = b.float(0.0, 32);
    let is_counter_clockwise = b.flt(zero, divisor);
    let instance_flags = query.candidate().get(b, HitPart::InstanceFlags);
    let is_flipped = has_bits(b, instance_flags, instance::FLIP_FACING);
    let is_front_face = b.ixor(is_counter_clockwise, is_flipped);
    let is_culled = is_triangle_culled(b, query, is_front_face, instance_flags);
    let is_wanted = b.inot(is_culled);
    let is_hit = b.iand(is_on_ray, is_wanted);

    b.push_if(is_hit, Hint::None);
    let leaf = Leaf::read(b, query, id, pointer, HitKind::Triangle);
    leaf.offer(b, query, |b| {
        let barycentrics = b.fdiv(crossing.select(&[2, 3]), divisor);
        query.candidate().set(b, HitPart::T, t);
        query.candidate().set(b, HitPart::Barycentrics, barycentrics);
        query.candidate().set(b, HitPart::IsFrontFace, is_front_face);
        let needs_verdict = b.inot(leaf.is_opaque);
        b.jump_if(needs_verdict, Jump::Break, &[]);
        commit(b, query);
        let is_enough = query.has_flag(b, RayFlag::TerminateOnFirstHit);
        b.jump_if(is_enough, Jump::Break, &[]);
    });
    b.pop_if();
}

fn is_triangle_culled(b: &mut Builder, query: Query, is_front: Src, instance_flags: Src) -> Src {
    let culls_front = query.has_flag(b, RayFlag::CullFrontFaces);
    let culls_back = query.has_flag(b, RayFlag::CullBackFaces);
    let culls_face = b.bcsel(is_front, culls_front, culls_back);
    let is_exempt = has_bits(b, instance_flags, instance::NEVER_CULL_FACES);
    let may_be_culled = b.inot(is_exempt);
    let is_face_culled = b.iand(culls_face, may_be_culled);
    let skips_all = query.has_flag(b, RayFlag::SkipTriangles);
    b.ior(skips_all, is_face_culled)
}

/// The ray has hit the shape's box, and only the shader knows what is in it.
pub fn meet_procedural(b: &mut Builder, query: Query, id: Src, pointer: Src) {
    let skips_all = query.has_flag(b, RayFlag::SkipProcedurals);
    let is_wanted = b.inot(skips_all);
    b.push_if(is_wanted, Hint::None);
    let leaf = Leaf::read(b, query, id, pointer, HitKind::Procedural);
    leaf.offer(b, query, |b| b.jump(Jump::Break, &[]));
    b.pop_if();
}

/// What triangles and procedural shapes have in common.
struct Leaf {
    kind: HitKind,
    id: Src,
    primitive: Src,
    geometry: Src,
    is_opaque: Src,
}

impl Leaf {
    fn read(b: &mut Builder, query: Query, id: Src, pointer: Src, kind: HitKind) -> Leaf {
        let offset = match kind {
            HitKind::Triangle => triangle::IDENTITY,
            HitKind::Procedural => procedural::IDENTITY,
        };
        let address = nodes::address(b, pointer);
        let identity = nodes::load(b, address, offset, Shape::new(2, 32));
        let geometry = identity.channel(1);
        let is_opaque = is_opaque(b, query, geometry);
        Leaf { kind, id, primitive: identity.channel(0), geometry, is_opaque }
    }

    /// Unless the ray culls it for its opacity, makes it the candidate and goes on with `then`.
    fn offer(&self, b: &mut Builder, query: Query, then: impl FnOnce(&mut Builder)) {
        let culls_opaque = query.has_flag(b, RayFlag::CullOpaque);
        let culls_others = query.has_flag(b, RayFlag::CullNoOpaque);
        let is_culled = b.bcsel(self.is_opaque, culls_opaque, culls_others);
        let is_wanted = b.inot(is_culled);
        b.push_if(is_wanted, Hint::None);
        let kind = b.uint(self.kind as u32);
        let candidate = query.candidate();
        candidate.set(b, HitPart::Kind, kind);
        candidate.set(b, HitPart::Leaf, self.id);
        candidate.set(b, HitPart::Primitive, self.primitive);
        candidate.set(b, HitPart::Geometry, self.geometry);
        candidate.set(b, HitPart::IsOpaque, self.is_opaque);
        then(b);
        b.pop_if();
    }
}

/// The ray's flags overrule the instance's, and those the geometry's.
fn is_opaque(b: &mut Builder, query: Query, geometry: Src) -> Src {
    let instance_flags = query.candidate().get(b, HitPart::InstanceFlags);
    let flags = b.ior(geometry, instance_flags);
    // These are the two highest bits, so one comparison asks for both.
    let both = instance::FORCE_OPAQUE | instance::MAY_BE_OPAQUE;
    let by_structure = b.alu_imm(AluOp::Uge, flags, both.into());
    let is_forced = query.has_flag(b, RayFlag::Opaque);
    let is_forbidden = query.has_flag(b, RayFlag::NoOpaque);
    let is_allowed = b.inot(is_forbidden);
    let unless_forbidden = b.ior(by_structure, is_forced);
    b.iand(unless_forbidden, is_allowed)
}

/// Accepts the candidate.
pub fn commit(b: &mut Builder, query: Query) {
    query.committed().copy_from(b, query.candidate());
    let is_enough = query.has_flag(b, RayFlag::TerminateOnFirstHit);
    b.push_if(is_enough, Hint::None);
    query.stop(b);
    b.pop_if();
}

/// Accepts a procedural candidate at the distance that the shader has found, if that is on the ray.
pub fn commit_at(b: &mut Builder, query: Query, t: Src) {
    let t_min = query.get(b, Part::TMin);
    let t_max = query.committed().get(b, HitPart::T);
    let is_after_start = b.fge(t, t_min);
    let is_before_end = b.fge(t_max, t);
    let is_on_ray = b.iand(is_after_start, is_before_end);
    b.push_if(is_on_ray, Hint::None);
    commit(b, query);
    query.committed().set(b, HitPart::T, t);
    b.pop_if();
}
