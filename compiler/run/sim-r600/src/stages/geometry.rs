//! The geometry shader, which writes its vertices to a ring, and the copy shader, which exports
//! them.

use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use sim::{Draw, Geometry, Result, Shape, objection};

use super::vertex::Shaded;
use super::{watched_lane, waves};
use crate::Emulator;
use crate::wave::{Environment, Wave};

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
        let mut geometry = Geometry { shape, ..Geometry::default() };
        let mut copied = Shaded::default();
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

            // Where in the output ring each emitted vertex is.
            let mut offsets = Vec::new();
            for lane in 0..range.len() {
                let first = (copied.count + offsets.len()) as u32;
                let mut emitted = 0;
                let mut strip_start = 0;
                let own = wave
                    .emissions
                    .iter()
                    .filter(|emission| emission.stream == 0 && emission.lanes >> lane & 1 != 0);
                // The end of the shader ends the last strip.
                for cut in own.map(|emission| emission.cut).chain([true]) {
                    if cut {
                        geometry.push_strip(
                            first + strip_start..first + emitted,
                            input(lane).0,
                            draw.provoking_last,
                        );
                        strip_start = emitted;
                    } else if emitted < layout.max_vertices {
                        offsets.push(
                            (lane as u32 * layout.max_vertices + emitted) * layout.vertex_words[0],
                        );
                        emitted += 1;
                    }
                }
            }
            // The copy shader's input is what this wave wrote. The next wave needs the old ring
            // again.
            let emitted_ring = std::mem::take(&mut wave.output_rings[0]);
            let vertex_ring = std::mem::replace(&mut env.input_ring, emitted_ring);
            copied.add(copy, offsets.len(), env, |value, index| {
                (value == SystemValue::CopyOffset).then(|| offsets[index])
            })?;
            copied.check_size(draw, env.context)?;
            env.input_ring = vertex_ring;
        }
        Ok(Geometry { vertices: copied.vertices, ..geometry })
    }
}
