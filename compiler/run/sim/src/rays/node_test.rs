//! The chip's test of a ray against one node, which the interpreter and the emulator share.
//!
//! AMD documents what the test gives, but not how it rounds. This one does the same arithmetic as
//! the code for chips without the instruction (`nir`'s `lower/ray_queries/software.rs`), which
//! explains it.

use core_pipeline::bvh::{self, NO_NODE, boxes, instance, procedural, triangle};
use core_source::Diagnostic;
use glam::{Vec3, Vec3Swizzles};

use crate::mask::lanes;
use crate::simd::{Lanes, MAX_LANES};
use crate::{Access, AccessKind, Context, Space, Storage};

/// The node's pointer in two, the ray's end, and its origin, direction and inverse direction.
pub const RAY_WORDS: usize = 12;

/// Four registers. For boxes they hold the children that are hit, nearest first. For a triangle they
/// hold the distance, a divisor and two barycentrics.
pub type RayResults = [Lanes; 4];

const NO_CHILDREN: [u32; 4] = [NO_NODE; 4];
const MISSED_TRIANGLE: [f32; 4] = [f32::INFINITY, 1.0, 0.0, 0.0];

struct Ray {
    t_max: f32,
    origin: Vec3,
    direction: Vec3,
    inverse_direction: Vec3,
}

/// The lanes that read nodes of one size from one buffer.
struct Group {
    buffer: usize,
    bytes: u32,
    lanes: u64,
}

impl Context {
    /// Tests the ray of each lane in `mask`. A node that is not in memory is missed.
    pub fn test_rays(&mut self, mask: u64, words: [&Lanes; RAY_WORDS]) -> RayResults {
        let mut results = [[0; MAX_LANES]; 4];
        let mut offsets = [0; MAX_LANES];
        let mut groups = Vec::new();
        let mut strays = 0;
        for lane in lanes(mask) {
            let [low, high, ray @ ..] = words.map(|register| register[lane]);
            let kind = low & bvh::KIND_MASK;
            let address = (u64::from(high) << 32 | u64::from(low - kind)) << bvh::POINTER_SHIFT;
            let found = match kind {
                // These are for the shader to look into.
                instance::KIND | procedural::KIND => Some(NO_CHILDREN),
                _ => self.node_at(address, kind).map(|(buffer, offset, node)| {
                    offsets[lane] = offset;
                    join_group(&mut groups, buffer, node.len() as u32, lane);
                    Ray::from_words(ray).test(kind, node)
                }),
            };
            strays |= u64::from(found.is_none()) << lane;
            let miss = if kind == triangle::KIND {
                MISSED_TRIANGLE.map(f32::to_bits)
            } else {
                NO_CHILDREN
            };
            for (register, word) in results.iter_mut().zip(found.unwrap_or(miss)) {
                register[lane] = word;
            }
        }

        for Group { buffer, bytes, lanes } in groups {
            let space = Space::Stored(Storage::Buffer(buffer as u32));
            let kind = AccessKind::Load;
            self.note_access(Access { space, kind, lanes, offsets: &offsets, bytes });
        }
        if strays != 0 {
            let message = "a ray query was given an address that is no acceleration structure's";
            self.warn(Diagnostic::warning(message));
        }
        results
    }

    /// The buffer, the offset and the bytes of a node of a kind that the builder makes.
    fn node_at(&self, address: u64, kind: u32) -> Option<(usize, u32, &[u8])> {
        let size = match kind {
            boxes::KIND => boxes::BYTES,
            triangle::KIND => triangle::BYTES,
            _ => return None,
        };
        let (buffer, offset) = self.resources.resolve(address)?;
        let node = self.resources.buffers[buffer].get(offset as usize..)?.get(..size as usize)?;
        Some((buffer, offset, node))
    }
}

fn join_group(groups: &mut Vec<Group>, buffer: usize, bytes: u32, lane: usize) {
    match groups.iter_mut().find(|group| (group.buffer, group.bytes) == (buffer, bytes)) {
        Some(group) => group.lanes |= 1 << lane,
        None => groups.push(Group { buffer, bytes, lanes: 1 << lane }),
    }
}

fn words_at<const N: usize>(node: &[u8], offset: u32) -> [u32; N] {
    let (words, _) = node[offset as usize..].as_chunks();
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

fn point_at(node: &[u8], offset: u32) -> Vec3 {
    words_at(node, offset).map(f32::from_bits).into()
}

impl Ray {
    fn from_words(words: [u32; RAY_WORDS - 2]) -> Ray {
        let [t_max, vectors @ ..] = words.map(f32::from_bits);
        let [origin, direction, inverse_direction] =
            [0, 3, 6].map(|first| Vec3::from_slice(&vectors[first..]));
        Ray { t_max, origin, direction, inverse_direction }
    }

    fn test(&self, kind: u32, node: &[u8]) -> [u32; 4] {
        if kind == boxes::KIND {
            return self.test_boxes(node);
        }
        self.test_triangle(node).unwrap_or(MISSED_TRIANGLE).map(f32::to_bits)
    }

    fn test_boxes(&self, node: &[u8]) -> [u32; 4] {
        let ids: [u32; boxes::CHILDREN] = words_at(node, 0);
        let mut children = [(f32::INFINITY, NO_NODE); boxes::CHILDREN];
        for (index, id) in ids.into_iter().enumerate() {
            let offset = boxes::BOUNDS + index as u32 * boxes::BOUNDS_STRIDE;
            let least = point_at(node, offset);
            let greatest = point_at(node, offset + size_of::<Vec3>() as u32);
            if let Some(entry) = self.enter_box(least, greatest) {
                children[index] = (entry, id);
            }
        }
        for [first, second] in boxes::SORTING_NETWORK {
            if children[second].0 < children[first].0 {
                children.swap(first, second);
            }
        }
        children.map(|(_, id)| id)
    }

    /// Where the ray enters the box, if it does so before its end.
    fn enter_box(&self, least: Vec3, greatest: Vec3) -> Option<f32> {
        let inverse = self.inverse_direction.clamp(Vec3::MIN, Vec3::MAX);
        let one_side = (least - self.origin) * inverse;
        let other_side = (greatest - self.origin) * inverse;
        let entry = one_side.min(other_side).max_element();
        let exit = one_side.max(other_side).min_element();
        let exists = !least.x.is_nan();
        (exists && exit >= entry.max(0.0) && entry < self.t_max).then_some(entry)
    }

    fn test_triangle(&self, node: &[u8]) -> Option<[f32; 4]> {
        let direction = self.turned(self.direction);
        let inverse_z = direction.z.recip();
        let slope = direction.xy() * inverse_z;
        let vertices = [0, 1, 2].map(|index| {
            self.turned(point_at(node, index * triangle::VERTEX_STRIDE) - self.origin)
        });
        let [first, second, third] = vertices.map(|vertex| vertex.xy() - slope * vertex.z);
        let areas =
            Vec3::new(third.perp_dot(second), first.perp_dot(third), second.perp_dot(first));
        if (areas.min_element() < 0.0) == (areas.max_element() > 0.0) {
            return None;
        }
        let weights = if inverse_z < 0.0 { -areas } else { areas };
        let depth = weights.dot(vertices.map(|vertex| vertex.z).into());
        Some([depth * inverse_z, weights.element_sum(), weights.y, weights.z])
    }

    /// The vector, in axes of which the ray runs most nearly along z.
    fn turned(&self, vector: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = self.direction.abs();
        if x >= y.max(z) {
            vector.yzx()
        } else if y >= z {
            vector.zxy()
        } else {
            vector
        }
    }
}
