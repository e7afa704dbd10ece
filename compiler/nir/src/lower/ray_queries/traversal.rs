//! The loop that `rq_proceed` becomes: a depth-first walk, nearest child first.
//!
//! ```text
//! loop {
//!     if no node is next: pop one, or climb to the last one's parent, or leave the loop
//!     test the ray against the node
//!     boxes:      the nearest child that is hit comes next, and the others are pushed
//!     instance:   move the ray into its coordinates; the root of its tree comes next
//!     triangle:   commit the hit if it is opaque, and else leave the loop to ask the shader
//!     procedural: leave the loop to ask the shader
//! }
//! ```
//!
//! When the stack has lost the entry that is due, the walk *backtracks*. It tests the last node's
//! parent once more, which sorts the children as before, and goes on with the one after that node.

use core_pipeline::bvh::{self, NO_NODE, ROOT, boxes, instance, triangle};

use super::nodes::{self, Transform};
use super::stack::Stack;
use super::state::{HitPart, Part, Query};
use super::{hits, software};
use crate::{AluOp, Builder, Hint, Intrinsic, Jump, RayTests, Shape, Src};

/// The cull mask that lets a ray see every instance.
const SEES_ALL: i64 = 0xff;
/// [`Part::InstanceHeight`] in the top tree, which is below any real height.
const IN_NO_INSTANCE: u32 = -1i32 as u32;

/// Puts the walk at the root of the top tree. Without a tree no node is next, so it ends at once.
pub fn start(b: &mut Builder, query: Query, has_tree: Src) {
    query.set_number(b, Part::IsSearching, true.into());
    let [root, no_node] = [ROOT, NO_NODE].map(|id| b.uint(id));
    let first = b.bcsel(has_tree, root, no_node);
    query.set(b, Part::Next, first);
    query.set_number(b, Part::Last, NO_NODE);
    query.set_number(b, Part::InstanceNode, NO_NODE);
    query.set_number(b, Part::Height, 0);
    query.set_number(b, Part::Floor, 0);
    enter_top_tree(b, query);
}

fn enter_top_tree(b: &mut Builder, query: Query) {
    let tree = query.get(b, Part::TopTree);
    let origin = query.get(b, Part::Origin);
    let direction = query.get(b, Part::Direction);
    enter_tree(b, query, tree, origin, direction);
    query.set_number(b, Part::InstanceHeight, IN_NO_INSTANCE);
}

fn enter_tree(b: &mut Builder, query: Query, tree: Src, origin: Src, direction: Src) {
    query.set(b, Part::Tree, tree);
    query.set(b, Part::TreeOrigin, origin);
    query.set(b, Part::TreeDirection, direction);
    invert_direction(b, query);
}

/// A box's test divides by the direction, which is done once for all of a tree's boxes.
fn invert_direction(b: &mut Builder, query: Query) {
    let direction = query.get(b, Part::TreeDirection);
    let inverse = b.frcp(direction);
    query.set(b, Part::TreeInverseDirection, inverse);
}

fn is(b: &mut Builder, value: Src, constant: u32) -> Src {
    b.alu_imm(AluOp::Ieq, value, constant.into())
}

/// A ray in the coordinates of a tree, as a node's test takes it.
#[derive(Clone, Copy)]
pub struct Ray {
    pub t_max: Src,
    pub origin: Src,
    pub direction: Src,
    pub inverse_direction: Src,
}

pub struct Traversal {
    pub query: Query,
    pub stack: Stack,
    pub tests: RayTests,
}

impl Traversal {
    /// Gives whether the walk has stopped at a candidate, rather than at its end.
    pub fn proceed(&self, b: &mut Builder) -> Src {
        let is_searching = self.query.get(b, Part::IsSearching);
        b.push_if(is_searching, Hint::None);
        // Working it out again frees three registers for the shader's code between the calls.
        invert_direction(b, self.query);
        b.push_loop(Hint::None);
        let came_from = self.find_next(b);
        self.visit_next(b, came_from);
        b.pop_loop();
        b.pop_if();
        self.query.get(b, Part::IsSearching)
    }

    /// Sees to it that a node is next. Gives the child that the walk climbs from, if it backtracks.
    fn find_next(&self, b: &mut Builder) -> Src {
        let query = self.query;
        let no_node = b.uint(NO_NODE);
        let next = query.get(b, Part::Next);
        let is_unknown = b.ieq(next, no_node);
        b.push_if(is_unknown, Hint::None);
        // A stack that has lost entries never gets this low.
        let height = query.get(b, Part::Height);
        let is_empty = is(b, height, 0);
        self.finish_if(b, is_empty);
        self.leave_finished_instance(b, height);

        let floor = query.get(b, Part::Floor);
        let is_lost = b.ige(floor, height);
        b.push_if(is_lost, Hint::None);
        let child = self.climb(b);
        b.push_else();
        let popped = self.stack.pop(b, query);
        query.set(b, Part::Next, popped);
        let came_from = b.pop_if_with(&[child], &[no_node]);
        b.pop_if_with(&came_from, &[no_node])[0]
    }

    fn finish_if(&self, b: &mut Builder, condition: Src) {
        b.push_if(condition, Hint::None);
        self.query.stop(b);
        b.jump(Jump::Break, &[]);
        b.pop_if();
    }

    /// A bottom tree is finished when all that it pushed is popped, or when backtracking has got to
    /// its root.
    fn leave_finished_instance(&self, b: &mut Builder, height: Src) {
        let query = self.query;
        let instance_height = query.get(b, Part::InstanceHeight);
        let is_all_popped = b.ige(instance_height, height);
        let last = query.get(b, Part::Last);
        let is_at_root = is(b, last, ROOT);
        let is_in_instance = b.alu_imm(AluOp::Ige, instance_height, 0);
        let has_climbed_out = b.iand(is_at_root, is_in_instance);
        let is_finished = b.ior(is_all_popped, has_climbed_out);
        // This is rare, and as selects it would cost a dozen instructions each time.
        b.push_if(is_finished, Hint::DontFlatten);
        let instance_node = query.get(b, Part::InstanceNode);
        query.set(b, Part::Last, instance_node);
        enter_top_tree(b, query);
        b.pop_if();
    }

    /// Makes the last node's parent the next, and gives the last.
    fn climb(&self, b: &mut Builder) -> Src {
        let tree = self.query.get(b, Part::Tree);
        let last = self.query.get(b, Part::Last);
        let parent = nodes::parent(b, tree, last);
        let has_none = is(b, parent, NO_NODE);
        self.finish_if(b, has_none);
        self.query.set(b, Part::Next, parent);
        last
    }

    fn visit_next(&self, b: &mut Builder, came_from: Src) {
        let query = self.query;
        let id = query.get(b, Part::Next);
        query.set(b, Part::Last, id);
        query.set_number(b, Part::Next, NO_NODE);
        let tree = query.get(b, Part::Tree);
        let pointer = nodes::pointer(b, tree, id);
        let ray = Ray {
            t_max: query.committed().get(b, HitPart::T),
            origin: query.get(b, Part::TreeOrigin),
            direction: query.get(b, Part::TreeDirection),
            inverse_direction: query.get(b, Part::TreeInverseDirection),
        };
        // One instruction serves the lanes that are at boxes and those that are at triangles.
        let tested = (self.tests == RayTests::Instruction).then(|| {
            let srcs = [pointer, ray.t_max, ray.origin, ray.direction, ray.inverse_direction];
            b.simple(Intrinsic::BvhIntersectRay, &srcs, Shape::new(4, 32))
        });

        let kind = b.alu_imm(AluOp::Iand, id, bvh::KIND_MASK.into());
        let is_triangle = is(b, kind, triangle::KIND);
        b.push_if(is_triangle, Hint::None);
        let crossing = tested.unwrap_or_else(|| software::test_triangle(b, pointer, ray));
        hits::meet_triangle(b, query, id, pointer, crossing);
        b.push_else();

        let is_boxes = is(b, kind, boxes::KIND);
        b.push_if(is_boxes, Hint::None);
        let children = tested.unwrap_or_else(|| software::test_boxes(b, pointer, ray));
        self.descend(b, children, came_from);
        b.push_else();

        let is_instance = is(b, kind, instance::KIND);
        b.push_if(is_instance, Hint::None);
        self.enter_instance(b, id, pointer);
        b.push_else();
        hits::meet_procedural(b, query, id, pointer);
        b.pop_if();
        b.pop_if();
        b.pop_if();
    }

    /// `children` are those that the ray hits, nearest first, and then [`NO_NODE`].
    fn descend(&self, b: &mut Builder, children: Src, came_from: Src) {
        let children: Vec<Src> = children.scalars().collect();
        let is_first_visit = is(b, came_from, NO_NODE);
        b.push_if(is_first_visit, Hint::None);
        self.push_farthest_first(b, &children[1..]);
        self.stack.count_losses(b, self.query);
        b.push_else();
        // If a nearer hit has since put that child out of reach, those after it are too.
        let mut following = b.uint(NO_NODE);
        for pair in children.windows(2) {
            let is_visited = b.ieq(pair[0], came_from);
            following = b.bcsel(is_visited, pair[1], following);
        }
        let next = b.pop_if_with(&[children[0]], &[following])[0];
        self.query.set(b, Part::Next, next);
    }

    /// The `if`s nest, since a child can be hit only if the one before it is.
    fn push_farthest_first(&self, b: &mut Builder, children: &[Src]) {
        let Some((&nearest, farther)) = children.split_first() else { return };
        let is_hit = b.alu_imm(AluOp::Ine, nearest, NO_NODE.into());
        b.push_if(is_hit, Hint::None);
        self.push_farthest_first(b, farther);
        self.stack.push(b, self.query, nearest);
        b.pop_if();
    }

    fn enter_instance(&self, b: &mut Builder, id: Src, pointer: Src) {
        let query = self.query;
        let address = nodes::address(b, pointer);
        let start = nodes::load(b, address, 0, Shape::new(4, 32));
        let world_to_object = Transform::load(b, address, instance::WORLD_TO_OBJECT);
        let is_seen = self.sees_instance(b, start.channel(2));
        b.push_if(is_seen, Hint::None);
        // Whatever the ray meets from here on is in this instance.
        query.candidate().set(b, HitPart::Instance, address);
        query.candidate().set(b, HitPart::InstanceFlags, start.channel(3));
        let height = query.get(b, Part::Height);
        query.set(b, Part::InstanceHeight, height);
        query.set(b, Part::InstanceNode, id);
        query.set_number(b, Part::Next, ROOT);

        // The direction is not normalised, so a distance along it means the same in both trees.
        let origin = query.get(b, Part::Origin);
        let origin = world_to_object.of_point(b, origin);
        let direction = query.get(b, Part::Direction);
        let direction = world_to_object.of_direction(b, direction);
        let tree = b.join(start.channel(0), start.channel(1));
        enter_tree(b, query, tree, origin, direction);
        b.pop_if();
    }

    /// Whether the ray's mask and the instance's have a bit in common.
    fn sees_instance(&self, b: &mut Builder, index_and_mask: Src) -> Src {
        let cull_mask = self.query.get(b, Part::CullMask);
        let own_mask = b.alu_imm(AluOp::Ushr, index_and_mask, bvh::INDEX_BITS.into());
        let common = b.iand(cull_mask, own_mask);
        let has_common = b.alu_imm(AluOp::Ine, common, 0);
        // No tree has an instance with an empty mask, so the usual cull mask needs no test.
        let sees_all = b.alu_imm(AluOp::Ieq, cull_mask, SEES_ALL);
        b.ior(sees_all, has_common)
    }
}
