//! The geometry shader, which writes its vertices to a ring, and the copy shader, which exports them.

use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use sim::{Draw, Geometry, Result, Shape, objection};

use super::vertex::Shaded;
use super::{watched_lane, waves};
use crate::Emulator;
use crate::wave::{Surroundings, Wave};

impl Emulator {
    /// `inputs` has each primitive's id and vertices, which are items of `item_words` words in the input ring.
    pub(super) fn run_geometry_shader<'a>(
        &'a self,
        inputs: &[(u32, Vec<u32>)],
        item_words: u32,
        draw: &Draw,
        around: &mut Surroundings<'a>,
    ) -> Result<Geometry> {
        let (shader, copy) = (self.shader(HardwareStage::Gs)?, self.shader(HardwareStage::Vs)?);
        let layout = shader
            .config
            .geometry
            .ok_or_else(|| objection("GS: it has no geometry configuration"))?;
        let shape = [Shape::Points, Shape::Lines, Shape::Triangles]
            [layout.output_primitive_vertices.clamp(1, 3) as usize - 1];
        let (mut geometry, mut copied) =
            (Geometry { shape, ..Geometry::default() }, Shaded::default());
        let instances = layout.invocations.max(1) as usize;
        draw.check_amplification(inputs.len() * instances)?;
        for range in waves(inputs.len() * instances) {
            let input = |lane: usize| &inputs[(range.start + lane) / instances];
            let watched = watched_lane(around.context, shader, range.clone());
            let mut wave = Wave::launch(shader, range.len(), watched, |value, lane| match value {
                SystemValue::PrimitiveId => Some(input(lane).0),
                SystemValue::InvocationId => Some(((range.start + lane) % instances) as u32),
                SystemValue::VertexOffset(corner) => {
                    let (id, vertices) = input(lane);
                    let is_turned = self.draw.is_adjacency_strip && id % 2 == 1;
                    let corner = if is_turned { (corner + 2) % 6 } else { corner };
                    Some(vertices.get(usize::from(corner)).map_or(0, |at| at * item_words))
                }
                _ => None,
            })?;
            wave.run(around)?;
            let mut offsets = Vec::new();
            for lane in 0..range.len() {
                let (first, mut emitted, mut strip_start) =
                    ((copied.count + offsets.len()) as u32, 0, 0);
                let own = wave
                    .emissions
                    .iter()
                    .filter(|emission| emission.stream == 0 && emission.lanes >> lane & 1 != 0);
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
            let vertex_ring = std::mem::replace(
                &mut around.input_ring,
                std::mem::take(&mut wave.output_rings[0]),
            );
            copied.add(copy, offsets.len(), around, |value, index| {
                (value == SystemValue::CopyOffset).then(|| offsets[index])
            })?;
            copied.check_size(draw, around.context)?;
            around.input_ring = vertex_ring;
        }
        Ok(Geometry { vertices: copied.vertices, ..geometry })
    }
}
