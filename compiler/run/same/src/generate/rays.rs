//! Makes up what ray queries are traced against.
//!
//! A shader's rays may start anywhere and go any way, so triangles and boxes of all sizes lie all
//! round the origin. Their instances differ in everything that a shader can ask or cull by.

use sim::rays::{Geometry, Instance, Point, Primitives, World};

use super::Memory;
use super::numbers::Numbers;
use crate::matching::Matching;

const MODELS: usize = 2;
const INSTANCES: usize = 6;
const PRIMITIVES: usize = 4;
/// How far an instance reaches from the origin.
const SCALES: [f32; 4] = [1.0, 2.0, 8.0, 64.0];
const MASKS: [u8; 5] = [0xff, 0xff, 0x01, 0x02, 0xf0];
/// Indices stay small, since shaders look into their arrays with them.
const INDICES: [u32; 4] = [0, 1, 2, 3];

pub fn bind(matching: &Matching, numbers: &mut Numbers, memory: &mut Memory) {
    for pair in &matching.structures {
        let pair = pair.each_ref().map(Option::as_ref);
        let distinct: Vec<usize> = (0..super::distinct_count(pair))
            .map(|_| world(numbers).add_to(&mut memory.resources))
            .collect();
        memory.bind(pair, &distinct, |descriptor| &mut descriptor.buffer);
    }
}

fn world(numbers: &mut Numbers) -> World {
    let models = (0..MODELS).map(|_| model(numbers)).collect();
    let instances = (0..INSTANCES).map(|index| instance(index % MODELS, numbers)).collect();
    World { models, instances }
}

fn model(numbers: &mut Numbers) -> Vec<Geometry> {
    let mut model = Vec::new();
    for is_opaque in [true, false] {
        let triangles = (0..PRIMITIVES).map(|_| [(); 3].map(|()| point(numbers))).collect();
        model.push(Geometry { primitives: Primitives::Triangles(triangles), is_opaque });
        let least = point(numbers);
        let boxes = vec![[least, least.map(|side| side + 0.5)]];
        model.push(Geometry { primitives: Primitives::Boxes(boxes), is_opaque });
    }
    model
}

fn instance(model: usize, numbers: &mut Numbers) -> Instance {
    let scale = numbers.pick(&SCALES);
    let [x, y, z] = point(numbers);
    Instance {
        model,
        // The axes change places, so that a matrix differs from its transpose and its inverse.
        object_to_world: [[0.0, scale, 0.0, x], [0.0, 0.0, scale, y], [scale, 0.0, 0.0, z]],
        mask: numbers.pick(&MASKS),
        custom_index: numbers.pick(&INDICES),
        table_offset: numbers.pick(&INDICES),
        forced_opacity: numbers.pick(&[None, None, Some(true), Some(false)]),
        flips_facing: numbers.one_in(4),
        never_culls_faces: numbers.one_in(4),
    }
}

fn point(numbers: &mut Numbers) -> Point {
    [(); 3].map(|()| numbers.between(-1.0, 1.0))
}
