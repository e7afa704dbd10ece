//! The geometry shader, which writes its vertices to a ring, and the copy shader, which exports
//! them.

use core_pipeline::executable::r600::{Geometry as Layout, HardwareStage, SystemValue};
use sim::{Draw, Geometry, Result, Shape, objection};

use super::vertex::Shaded;
use super::{watched_lane, waves};
use crate::Emulator;
use crate::wave::{Environment, Wave};

/// The copy shader is told its stream in the top bits of its ring offset.
const STREAM_SHIFT: u32 = 30;

/// The primitives of one stream, and what the copy shader has made of their vertices.
struct Stream {
    geometry: Geometry,
    copied: Shaded,
}

impl Stream {
    fn new(number: u8, shape: Shape) -> Self {
        let mut copied = Shaded::default();
        copied.stream = number;
        Self { geometry: Geometry { shape, ..Geometry::default() }, copied }
    }

    /// Adds the primitives that a wave has emitted, whose lanes had the input primitives `ids`.
    /// Gives the place of each new vertex in the stream's ring.
    fn assemble(&mut self, wave: &Wave, ids: &[u32], layout: Layout, draw: &Draw) -> Vec<u32> {
        let number = self.copied.stream;
        let vertex_words = layout.vertex_words[usize::from(number)];
        let mut offsets = Vec::new();
        for (lane, &id) in ids.iter().enumerate() {
            let first = (self.copied.count + offsets.len()) as u32;
            let mut emitted = 0;
            let mut strip_start = 0;
            let own = wave
                .emissions
                .iter()
                .filter(|emission| emission.stream == number && emission.lanes >> lane & 1 != 0);
            // The end of the shader ends the last strip.
            for cut in own.map(|emission| emission.cut).chain([true]) {
                if cut {
                    let strip = first + strip_start..first + emitted;
                    self.geometry.push_strip(strip, id, draw.provoking_last);
                    strip_start = emitted;
                } else if emitted < layout.max_vertices {
                    offsets.push((lane as u32 * layout.max_vertices + emitted) * vertex_words);
                    emitted += 1;
                }
            }
        }
        offsets
    }
}

impl Emulator {
    /// `inputs` has each primitive's id and vertices, which are items of `item_words` words in the
    /// input ring.
    pub(super) fn run_geometry_shader<'a>(
        &'a self,
        inputs: &[(u32, Vec<u32>)],
        item_words: u32,
        draw: &Draw,
        env: &mut Environment<'a>,
    ) -> Result<Geometry> {
        let shader = self.shader(HardwareStage::Gs)?;
        let copy = self.shader(HardwareStage::Vs)?;
        let layout = shader
            .config
            .geometry
            .ok_or_else(|| objection("GS: it has no geometry configuration"))?;
        let shape = match layout.output_primitive_vertices {
            0 | 1 => Shape::Points,
            2 => Shape::Lines,
            _ => Shape::Triangles,
        };
        let others = copy.config.feedback.streams().filter(|&number| number != 0);
        let numbers = [0].into_iter().chain(others);
        let mut streams: Vec<Stream> = numbers.map(|number| Stream::new(number, shape)).collect();
        let instances = layout.invocations.max(1) as usize;
        draw.check_amplification(inputs.len() * instances)?;
        for range in waves(inputs.len() * instances) {
            let input = |lane: usize| &inputs[(range.start + lane) / instances];
            let watched = watched_lane(env.context, shader, range.clone());
            let mut wave = Wave::launch(shader, range.len(), watched, |value, lane| match value {
                SystemValue::PrimitiveId => Some(input(lane).0),
                SystemValue::InvocationId => Some(((range.start + lane) % instances) as u32),
                SystemValue::VertexOffset(corner) => {
                    let (id, vertices) = input(lane);
                    // In a strip with adjacency, the hardware starts odd triangles at the wrong
                    // corner.
                    let is_turned = self.draw.is_adjacency_strip && id % 2 == 1;
                    let corner = if is_turned { (corner + 2) % 6 } else { corner };
                    Some(vertices.get(usize::from(corner)).map_or(0, |at| at * item_words))
                }
                _ => None,
            })?;
            wave.run(env)?;

            let ids: Vec<u32> = (0..range.len()).map(|lane| input(lane).0).collect();
            for stream in &mut streams {
                let number = stream.copied.stream;
                let offsets = stream.assemble(&wave, &ids, layout, draw);
                // The copy shader's input is what this wave wrote. The next wave needs the old
                // ring again.
                let emitted_ring = std::mem::take(&mut wave.output_rings[usize::from(number)]);
                let vertex_ring = std::mem::replace(&mut env.input_ring, emitted_ring);
                stream.copied.add(copy, offsets.len(), env, |value, index| {
                    let offset = offsets[index] | u32::from(number) << STREAM_SHIFT;
                    (value == SystemValue::CopyOffset).then_some(offset)
                })?;
                stream.copied.check_size(draw, env.context)?;
                env.input_ring = vertex_ring;
            }
        }
        for stream in &streams {
            stream.copied.capture(copy, &stream.geometry, env.context);
        }
        let Stream { geometry, copied } = streams.swap_remove(0);
        Ok(Geometry { vertices: copied.vertices, ..geometry })
    }
}
