//! Groups leaves into a tree of boxes.
//!
//! The library `obvhs` makes a binary tree by parallel locally-ordered clustering (PLOC), the
//! method that RADV uses too. The chip's nodes have four children, so each of ours takes in the
//! largest of the binary nodes below it.

use core_pipeline::bvh::{NO_NODE, NODE_ALIGNMENT, POINTER_SHIFT, ROOT, boxes};
use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

/// A leaf's box grows by this share of its largest coordinate. The tests of a box and of a triangle
/// round differently, and a ray that hits the triangle must not miss the box.
const MARGIN: f32 = 1.0 / 65536.0;

pub fn put_words(bytes: &mut [u8], offset: u32, words: &[u32]) {
    for (place, word) in bytes[offset as usize..].as_chunks_mut().0.iter_mut().zip(words) {
        *place = word.to_le_bytes();
    }
}

pub fn put_floats(bytes: &mut [u8], offset: u32, floats: &[f32]) {
    for (place, float) in bytes[offset as usize..].as_chunks_mut().0.iter_mut().zip(floats) {
        *place = float.to_le_bytes();
    }
}

/// A tree that has been written.
pub struct Tree {
    /// Where its root is in the structure.
    pub root: u32,
    /// `None` if it is empty.
    pub bounds: Option<Aabb>,
}

/// The leaves of one tree.
pub struct Leaves {
    /// The tree's nodes so far: room for the root, and then the leaves.
    nodes: Vec<u8>,
    ids: Vec<u32>,
    bounds: Vec<Aabb>,
}

impl Default for Leaves {
    fn default() -> Self {
        Self { nodes: vec![0; boxes::BYTES as usize], ids: Vec::new(), bounds: Vec::new() }
    }
}

impl Leaves {
    /// Adds a leaf whose box holds all the points, unless one of them is not finite.
    pub fn add(&mut self, kind: u32, node: &[u8], points: &[Vec3A]) {
        if !points.iter().all(|point| point.is_finite()) {
            return;
        }
        let Aabb { min, max } = Aabb::from_points(points);
        let margin = MARGIN * min.abs().max(max.abs()).max_element();
        self.bounds.push(Aabb::new(min - margin, max + margin));
        let id = self.append(kind, node);
        self.ids.push(id);
    }

    /// Gives the new node's id.
    fn append(&mut self, kind: u32, node: &[u8]) -> u32 {
        let id = self.nodes.len() as u32 >> POINTER_SHIFT | kind;
        self.nodes.extend(node);
        id
    }

    /// Appends the table of parents and all the nodes to a structure.
    pub fn write_tree(mut self, structure: &mut Vec<u8>) -> Tree {
        let binary = PlocBuilder::with_capacity(self.bounds.len()).build(
            PlocSearchDistance::Low,
            &self.bounds,
            (0..self.bounds.len() as u32).collect(),
            SortPrecision::U64,
            0,
        );
        let links = self.write_inner_nodes(&binary);

        // An entry for each place where a node could start, and so many more that the root is
        // aligned.
        let entries = self.nodes.len() / NODE_ALIGNMENT as usize;
        let entries_in_a_place = NODE_ALIGNMENT as usize / size_of::<u32>();
        let mut parents = vec![NO_NODE; entries.next_multiple_of(entries_in_a_place)];
        for (child, parent) in links {
            parents[(offset_of(child) / NODE_ALIGNMENT) as usize] = parent;
        }
        structure.extend(parents.iter().rev().flat_map(|parent| parent.to_le_bytes()));
        let root = structure.len() as u32;
        structure.append(&mut self.nodes);
        Tree { root, bounds: binary.nodes.first().map(|top| *top.aabb()) }
    }

    /// Gives the id of every node but the root, with its parent's.
    fn write_inner_nodes(&mut self, binary: &Bvh2) -> Vec<(u32, u32)> {
        let mut links = Vec::new();
        let mut unwritten = vec![(ROOT, binary.nodes.first())];
        while let Some((id, top)) = unwritten.pop() {
            let mut ids = [NO_NODE; boxes::CHILDREN];
            let mut bounds = [[[f32::NAN; 3]; 2]; boxes::CHILDREN];
            for (index, child) in widened(binary, top).into_iter().enumerate() {
                if child.is_leaf() {
                    let leaf = binary.primitive_indices[child.first_index as usize];
                    ids[index] = self.ids[leaf as usize];
                } else {
                    ids[index] = self.append(boxes::KIND, &[0; boxes::BYTES as usize]);
                    unwritten.push((ids[index], Some(child)));
                }
                bounds[index] = [child.aabb().min.into(), child.aabb().max.into()];
                links.push((ids[index], id));
            }
            let node = &mut self.nodes[offset_of(id) as usize..];
            put_words(node, 0, &ids);
            put_floats(node, boxes::BOUNDS, bounds.as_flattened().as_flattened());
        }
        links
    }
}

/// A node's distance from the root.
fn offset_of(id: u32) -> u32 {
    (id << POINTER_SHIFT) / NODE_ALIGNMENT * NODE_ALIGNMENT
}

/// Up to four nodes that hold all that `top` does. The larger a box, the more rays hit it, and the
/// more is saved by skipping it.
fn widened<'a>(binary: &'a Bvh2, top: Option<&'a Bvh2Node>) -> Vec<&'a Bvh2Node> {
    let mut nodes = Vec::from_iter(top);
    while nodes.len() < boxes::CHILDREN {
        let area = |index: &usize| nodes[*index].aabb().half_area();
        let inner = (0..nodes.len()).filter(|&index| !nodes[index].is_leaf());
        let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        let first_child = nodes.swap_remove(largest).first_index as usize;
        nodes.extend(&binary.nodes[first_child..first_child + 2]);
    }
    nodes
}
