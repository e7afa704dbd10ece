//! Builds an acceleration structure: a bottom tree for each model, and then the top tree of the
//! instances, whose leaves point at those.

use core_pipeline::bvh::{self, INDEX_BITS, INDEX_MASK, geometry, instance, procedural, triangle};
use glam::{Mat4, Vec3A};
use obvhs::aabb::Aabb;

use super::tree::{Leaves, Tree, put_floats, put_words};
use super::{Geometry, Instance, Point, Primitives, World};
use crate::Resources;

impl World {
    /// Builds the structure in a new buffer, and gives that buffer's index.
    pub fn add_to(&self, resources: &mut Resources) -> usize {
        let address = Resources::address_of(resources.buffers.len());
        let mut bytes = vec![0; bvh::HEADER_BYTES as usize];
        let bottom_trees: Vec<Tree> =
            self.models.iter().map(|model| leaves_of(model).write_tree(&mut bytes)).collect();

        let mut leaves = Leaves::default();
        for (placed, id) in self.instances.iter().zip(0..) {
            let tree = &bottom_trees[placed.model];
            // Shaders count on the absence of instances that no ray can see.
            if let Some(bounds) = tree.bounds.filter(|_| placed.mask != 0) {
                let root = address + u64::from(tree.root);
                placed.add_leaf(id, root, bounds, &mut leaves);
            }
        }
        let top_tree = leaves.write_tree(&mut bytes);
        put_words(&mut bytes, 0, &[top_tree.root]);
        resources.add_buffer(bytes)
    }
}

fn leaves_of(model: &[Geometry]) -> Leaves {
    let mut leaves = Leaves::default();
    for (Geometry { primitives, is_opaque }, index) in model.iter().zip(0..) {
        let index_and_flag = if *is_opaque { index | geometry::OPAQUE } else { index };
        match primitives {
            Primitives::Triangles(triangles) => {
                for (vertices, primitive) in triangles.iter().zip(0..) {
                    let mut node = [0; triangle::BYTES as usize];
                    put_floats(&mut node, 0, vertices.as_flattened());
                    put_words(&mut node, triangle::IDENTITY, &[primitive, index_and_flag]);
                    leaves.add(triangle::KIND, &node, &vertices.map(Vec3A::from));
                }
            }
            Primitives::Boxes(boxes) => {
                for (corners, primitive) in boxes.iter().zip(0..) {
                    let mut node = [0; procedural::BYTES as usize];
                    put_words(&mut node, procedural::IDENTITY, &[primitive, index_and_flag]);
                    leaves.add(procedural::KIND, &node, &corners.map(Vec3A::from));
                }
            }
        }
    }
    leaves
}

impl Instance {
    /// `root` is the address of its model's tree, and `bounds` is around that tree.
    fn add_leaf(&self, id: u32, root: u64, bounds: Aabb, leaves: &mut Leaves) {
        let [first, second, third] = self.object_to_world;
        let rows = Mat4::from_cols_array_2d(&[first, second, third, [0.0, 0.0, 0.0, 1.0]]);
        // The inverse of a transpose is the transpose of the inverse, so these are rows too.
        let inverse_rows = rows.inverse().to_cols_array_2d();

        let pointer = root >> bvh::POINTER_SHIFT;
        let index_and_mask = self.custom_index & INDEX_MASK | u32::from(self.mask) << INDEX_BITS;
        let offset_and_flags = self.table_offset & INDEX_MASK | self.flags();
        let start = [pointer as u32, (pointer >> 32) as u32, index_and_mask, offset_and_flags];
        let mut node = [0; instance::BYTES as usize];
        put_words(&mut node, 0, &start);
        put_floats(&mut node, instance::WORLD_TO_OBJECT, inverse_rows[..3].as_flattened());
        put_words(&mut node, instance::ID, &[id]);
        put_floats(&mut node, instance::OBJECT_TO_WORLD, self.object_to_world.as_flattened());

        let matrix = rows.transpose();
        let corners = corners_of(bounds).map(|corner| matrix.transform_point3a(corner.into()));
        leaves.add(instance::KIND, &node, &corners);
    }

    fn flags(&self) -> u32 {
        let mut flags = match self.forced_opacity {
            Some(true) => instance::MAY_BE_OPAQUE | instance::FORCE_OPAQUE,
            Some(false) => 0,
            None => instance::MAY_BE_OPAQUE,
        };
        if self.flips_facing {
            flags |= instance::FLIP_FACING;
        }
        if self.never_culls_faces {
            flags |= instance::NEVER_CULL_FACES;
        }
        flags
    }
}

/// Each bit of a corner's number picks the box's side on one axis.
fn corners_of(bounds: Aabb) -> [Point; 8] {
    let sides = [bounds.min, bounds.max];
    std::array::from_fn(|number| [0, 1, 2].map(|axis| sides[number >> axis & 1][axis]))
}
