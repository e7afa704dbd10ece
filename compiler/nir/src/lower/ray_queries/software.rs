//! The tests of a ray against one node, for chips that have no instruction for them. They give what
//! `bvh64_intersect_ray_amd` gives.
//!
//! Their arithmetic is exact. Two triangles that share an edge must round it alike, or rays would
//! slip between them.

use core_pipeline::bvh::{NO_NODE, boxes};

use super::nodes;
use super::traversal::Ray;
use crate::{AluOp, Builder, Hint, Shape, Src};

/// The ids of the children whose boxes the ray hits, nearest first, and then [`NO_NODE`].
pub fn test_boxes(b: &mut Builder, pointer: Src, mut ray: Ray) -> Src {
    let was_exact = std::mem::replace(&mut b.exact, true);
    // A ray along an axis has infinities here, and zero times one of those would be NaN.
    ray.inverse_direction = b.alu_float(AluOp::Fmax, ray.inverse_direction, f32::MIN);
    ray.inverse_direction = b.alu_float(AluOp::Fmin, ray.inverse_direction, f32::MAX);

    let node = nodes::address(b, pointer);
    let ids = nodes::load(b, node, 0, Shape::new(boxes::CHILDREN as u8, 32));
    let no_node = b.uint(NO_NODE);
    let never = b.float(f32::INFINITY, 32);
    // Each is a vector of a distance and an id, so that one select moves both.
    let miss = b.vec(&[never, no_node]);
    let mut children = Vec::new();
    for (index, id) in (0..).zip(ids.scalars()) {
        let bounds = nodes::bounds(b, node, index);
        let (entry, is_hit) = test_box(b, bounds, ray);
        let exists = b.ine(id, no_node);
        let is_hit = b.iand(is_hit, exists);
        let hit = b.vec(&[entry, id]);
        children.push(b.bcsel(is_hit, hit, miss));
    }
    for [first, second] in boxes::SORTING_NETWORK {
        let [one, other] = [children[first], children[second]];
        let is_out_of_order = b.flt(other.channel(0), one.channel(0));
        children[first] = b.bcsel(is_out_of_order, other, one);
        children[second] = b.bcsel(is_out_of_order, one, other);
    }
    b.exact = was_exact;
    b.vec_from(ids.components, |_, index| children[usize::from(index)].channel(1))
}

/// Where the ray enters the box, and whether it does. A box is three *slabs*, one for each axis,
/// and the ray is inside from the last that it enters to the first that it leaves.
fn test_box(b: &mut Builder, bounds: [Src; 2], ray: Ray) -> (Src, Src) {
    let [one_side, other_side] = bounds.map(|corner| {
        let offset = b.fsub(corner, ray.origin);
        b.fmul(offset, ray.inverse_direction)
    });
    let entries = b.fmin(one_side, other_side);
    let exits = b.fmax(one_side, other_side);
    let entry = b.reduce(AluOp::Fmax, entries);
    let exit = b.reduce(AluOp::Fmin, exits);
    let start = b.alu_float(AluOp::Fmax, entry, 0.0);
    let passes_through = b.fge(exit, start);
    let is_in_reach = b.flt(entry, ray.t_max);
    (entry, b.iand(passes_through, is_in_reach))
}

/// The distance, a divisor and two barycentrics, by the watertight test of Woop, Benthin and Wald.
///
/// Space is moved and sheared until the ray is the z axis. The ray then hits the triangle if the
/// origin of the xy plane is on the same side of all three edges.
pub fn test_triangle(b: &mut Builder, pointer: Src, ray: Ray) -> Src {
    let was_exact = std::mem::replace(&mut b.exact, true);
    let axes = Axes::along(b, ray.direction);
    let direction = axes.turn(b, ray.direction);
    let inverse_z = b.frcp(direction.channel(2));
    let slope = b.fmul(direction.first(2), inverse_z);

    let node = nodes::address(b, pointer);
    let vertices = [0, 1, 2].map(|index| {
        let vertex = nodes::vertex(b, node, index);
        let moved = b.fsub(vertex, ray.origin);
        axes.turn(b, moved)
    });
    let [first, second, third] = vertices.map(|vertex| {
        let drift = b.fmul(slope, vertex.channel(2));
        b.fsub(vertex.first(2), drift)
    });
    // Twice the area between the origin and an edge is the weight of the vertex across from it.
    let areas = [[third, second], [first, third], [second, first]].map(|[from, to]| {
        let products = b.fmul(from, to.select(&[1, 0]));
        b.fsub(products.channel(0), products.channel(1))
    });
    let weights = b.vec(&areas);
    let is_inside = have_one_sign(b, weights);

    let miss = [f32::INFINITY, 1.0, 0.0, 0.0].map(|float| u64::from(float.to_bits()));
    let miss = b.constant(&miss, 32);
    b.push_if(is_inside, Hint::None);
    // A ray that runs towards negative z sees the triangle mirrored.
    let is_mirrored = b.alu_float(AluOp::Flt, inverse_z, 0.0);
    let negated = b.fneg(weights);
    let weights = b.bcsel(is_mirrored, negated, weights);
    let divisor = b.reduce(AluOp::Fadd, weights);
    let depths = b.vec(&vertices.map(|vertex| vertex.channel(2)));
    let weighted = b.fmul(weights, depths);
    let depth = b.reduce(AluOp::Fadd, weighted);
    let distance = b.fmul(depth, inverse_z);
    let hit = b.vec(&[distance, divisor, weights.channel(1), weights.channel(2)]);
    b.exact = was_exact;
    b.pop_if_with(&[hit], &[miss])[0]
}

/// Whether some are positive and none negative, or the other way round. All three are zero for a
/// triangle that is seen edge-on, which no ray hits.
fn have_one_sign(b: &mut Builder, weights: Src) -> Src {
    let zero = b.float(0.0, 32);
    let least = b.reduce(AluOp::Fmin, weights);
    let greatest = b.reduce(AluOp::Fmax, weights);
    let has_negative = b.flt(least, zero);
    let has_positive = b.flt(zero, greatest);
    b.ixor(has_negative, has_positive)
}

/// Takes x, y and z round in a circle, until the ray runs most nearly along z.
struct Axes {
    is_x_longest: Src,
    is_y_longer_than_z: Src,
}

impl Axes {
    fn along(b: &mut Builder, direction: Src) -> Axes {
        let lengths = b.fabs(direction);
        let [x, y, z] = [0, 1, 2].map(|axis| lengths.channel(axis));
        let others = b.fmax(y, z);
        Axes { is_x_longest: b.fge(x, others), is_y_longer_than_z: b.fge(y, z) }
    }

    fn turn(&self, b: &mut Builder, vector: Src) -> Src {
        let unless_x = b.bcsel(self.is_y_longer_than_z, vector.select(&[2, 0, 1]), vector);
        b.bcsel(self.is_x_longest, vector.select(&[1, 2, 0]), unless_x)
    }
}
