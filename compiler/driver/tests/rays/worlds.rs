//! Seeded worlds, and rays through them.

use fastrand::Rng;
use sim::rays::{Geometry, Instance, Point, Primitives, World};

use crate::reference::*;

fn point(random: &mut Rng, reach: f32) -> Point {
    [(); 3].map(|()| reach * (2.0 * random.f32() - 1.0))
}

fn triangles(random: &mut Rng, count: usize, size: f32, is_opaque: bool) -> Geometry {
    let mut triangles = Vec::new();
    for _ in 0..count {
        let centre = glam::Vec3::from(point(random, 1.0));
        triangles.push([(); 3].map(|()| (centre + glam::Vec3::from(point(random, size))).into()));
    }
    Geometry { primitives: Primitives::Triangles(triangles), is_opaque }
}

/// Around the squares that the shaders know.
fn squares(is_opaque: bool) -> Geometry {
    let around = |x: f32| [[x - 0.2, -0.2, -0.1], [x + 0.2, 0.2, 0.1]];
    Geometry {
        primitives: Primitives::Boxes([-0.75, -0.25, 0.25, 0.75].map(around).into()),
        is_opaque,
    }
}

/// It has every kind of geometry and instance, and an empty model.
pub fn varied() -> World {
    let random = &mut Rng::with_seed(1);
    let models = vec![
        vec![triangles(random, 20, 0.5, true), triangles(random, 20, 0.5, false)],
        vec![squares(true), triangles(random, 0, 0.0, true)],
        vec![squares(false)],
        vec![triangles(random, 1, 1.0, true)],
        Vec::new(),
    ];
    let mut instances = Vec::new();
    for index in 0..30 {
        let mut object_to_world = [[0.0; 4]; 3];
        for (axis, row) in object_to_world.iter_mut().enumerate() {
            row[..3].copy_from_slice(&point(random, 0.3));
            row[axis] += if random.u8(..4) == 0 { -1.0 } else { 1.0 };
            row[3] = point(random, 1.5)[0];
        }
        instances.push(Instance {
            model: index % models.len(),
            object_to_world,
            mask: [0xff, 0x01, 0x82, 0xff, 0xff, 0x10, 0][index % 7],
            custom_index: random.u32(..1 << 24),
            table_offset: random.u32(..1 << 24),
            forced_opacity: [None, Some(true), None, Some(false)][index % 4],
            flips_facing: random.bool(),
            never_culls_faces: random.u8(..4) == 0,
        });
    }
    World { models, instances }
}

/// Its boxes overlap so much that a ray hits most children of most nodes, in both levels. That
/// overflows a stack in LDS.
pub fn thicket() -> World {
    let random = &mut Rng::with_seed(2);
    let models =
        vec![vec![triangles(random, 700, 2.0, false)], vec![triangles(random, 2, 2.0, false)]];
    let mut instances = Vec::new();
    for index in 0..60 {
        let mut instance = Instance::of(usize::from(index != 30));
        for (row, shift) in instance.object_to_world.iter_mut().zip(point(random, 0.5)) {
            row[3] = shift;
        }
        instances.push(instance);
    }
    World { models, instances }
}

/// With only such flags together as Vulkan allows.
pub fn rays(count: usize) -> Vec<Ray> {
    let random = &mut Rng::with_seed(3);
    let mut rays = Vec::new();
    for index in 0..count {
        let opacity = [0, 0, OPAQUE, NO_OPAQUE, CULL_OPAQUE, CULL_NO_OPAQUE][random.usize(..6)];
        let culling = [0, 0, CULL_BACK, CULL_FRONT, SKIP_TRIANGLES, SKIP_BOXES][random.usize(..6)];
        let ending = if random.u8(..4) == 0 { FIRST_HIT } else { 0 };
        let origin = point(random, 3.0);
        let mut direction = glam::Vec3::from(point(random, 1.0)) - glam::Vec3::from(origin);
        // A zero makes the inverse direction infinite.
        if index % 8 == 0 {
            direction[index / 8 % 3] = 0.0;
        }
        rays.push(Ray {
            origin,
            t_min: if random.bool() { 0.0 } else { random.f32() },
            direction: direction.into(),
            t_max: if random.bool() { 100.0 } else { 1.0 + random.f32() },
            flags: opacity | culling | ending,
            mask: [0xff, 0xff, 0x81, 0x12][random.usize(..4)],
            accepted: [0, u32::MAX, random.u32(..)][random.usize(..3)],
        });
    }
    rays
}
