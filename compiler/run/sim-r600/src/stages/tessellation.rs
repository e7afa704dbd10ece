//! Tessellation: groups of patches pass through `Ls`, `Hs`, the tessellator and the evaluation
//! shader, sharing LDS.

use core_pipeline::executable::r600::{Domain, HardwareStage, Spacing, SystemValue, Tessellation};
use sim::{Draw, Geometry, OutputPrimitive, Result, Tessellator, objection};

use super::vertex::{Shaded, vertex_value};
use crate::Emulator;
use crate::lanes::{LANES, Word};
use crate::memory::Memory;
use crate::shader::Shader;
use crate::wave::Environment;

/// A quad has the most tessellation factors: four outer and two inner.
const MAX_FACTORS: usize = 6;

fn tessellator(layout: &Tessellation) -> Tessellator {
    Tessellator {
        domain: match layout.domain {
            Domain::Triangles => sim::Domain::Triangles,
            Domain::Quads => sim::Domain::Quads,
            Domain::Isolines => sim::Domain::Isolines,
        },
        spacing: match layout.spacing {
            Spacing::Equal => sim::Spacing::Equal,
            Spacing::FractionalEven => sim::Spacing::FractionalEven,
            Spacing::FractionalOdd => sim::Spacing::FractionalOdd,
        },
        clockwise: !layout.counter_clockwise,
        point_mode: layout.point_mode,
    }
}

/// A patch's outer and inner levels, in the API's order.
fn levels(factors: &Memory, domain: Domain, patch: usize) -> ([f32; 4], [f32; 2]) {
    // How many factors a patch has, and which of them each level is.
    let (count, outer, inner) = match domain {
        Domain::Isolines => (2, [1, 0, 0, 0], [0, 0]),
        Domain::Triangles => (4, [0, 1, 2, 2], [3, 3]),
        Domain::Quads => (6, [0, 1, 2, 3], [4, 5]),
    };
    let read = |index: usize| {
        if let Word::Known(bits) = factors.read(patch * count + index) {
            f32::from_bits(bits)
        } else {
            0.0
        }
    };
    (outer.map(read), inner.map(read))
}

impl Emulator {
    /// Adds the evaluation shader's invocations to `shaded`, and gives the primitives over them.
    pub(super) fn tessellate<'a>(
        &'a self,
        draw: &Draw,
        evaluation: &'a Shader,
        shaded: &mut Shaded,
        env: &mut Environment<'a>,
    ) -> Result<Geometry> {
        let vertex = self.shader(HardwareStage::Ls)?;
        let control = self.shader(HardwareStage::Hs)?;
        let fits = |layout: &Tessellation| {
            (1..=LANES as u32).contains(&(layout.patches_per_group * layout.vertices_out))
        };
        let layout = control
            .config
            .tessellation
            .filter(fits)
            .ok_or_else(|| objection("HS: its patches do not fit a wave"))?;
        let tessellator = tessellator(&layout);
        let size = draw.vertices_per_primitive;
        let outputs = layout.vertices_out as usize;
        let mut geometry = Geometry { shape: tessellator.shape(), ..Geometry::default() };
        let mut vertices = Shaded::default();
        let mut controls = Shaded::default();
        let group_size = layout.patches_per_group as usize;
        for (indices, first_patch) in
            draw.indices.chunks(group_size * size).zip((0..).step_by(group_size))
        {
            let patches = indices.len() / size;
            let patch_value = |value, patch: usize| match value {
                SystemValue::PrimitiveId => Some((first_patch + patch) as u32),
                SystemValue::RelativePatchId => Some(patch as u32),
                _ => None,
            };
            env.lds = Memory::new(control.config.lds_bytes as usize / 4);
            env.tess_factors = Memory::new(MAX_FACTORS * patches);
            vertices.add(vertex, patches * size, env, |value, index| match value {
                SystemValue::RelativeVertexId => Some(index as u32),
                _ => vertex_value(draw, value, indices[index]),
            })?;
            controls.add(control, patches * outputs, env, |value, index| match value {
                SystemValue::InvocationId => Some((index % outputs) as u32),
                SystemValue::TessFactorBase => Some(0),
                _ => patch_value(value, index / outputs),
            })?;
            let mut points = Vec::new();
            for patch in 0..patches {
                let (outer, inner) = levels(&env.tess_factors, layout.domain, patch);
                let mesh = tessellator.run(outer, inner);
                let first = (shaded.count + points.len()) as u32;
                let id = (first_patch + patch) as u32;
                let place = |corners: &[u32; 3]| OutputPrimitive {
                    vertices: corners.map(|corner| first + corner),
                    id,
                };
                geometry.primitives.extend(mesh.primitives.iter().map(place));
                points.extend(mesh.coords.into_iter().map(|coord| (patch, coord)));
            }
            shaded.add(evaluation, points.len(), env, |value, index| match value {
                SystemValue::TessCoord(axis) => {
                    points[index].1.get(usize::from(axis)).map(|coord| coord.to_bits())
                }
                _ => patch_value(value, points[index].0),
            })?;
            shaded.check_size(draw, env.context)?;
        }
        Ok(geometry)
    }
}
