//! The stages that run once for each vertex: `Vs`, which exports, and `Es`, which writes to a ring.

use core_pipeline::executable::r600::{HardwareStage, SystemValue, VertexOutputs};
use r600_isa::{Export, ExportTarget};
use sim::{CapturedValue, Context, Draw, Geometry, Param, Result, Vertex};

use super::{watched_lane, waves};
use crate::Emulator;
use crate::lanes::{LANES, Word};
use crate::memory::Memory;
use crate::shader::Shader;
use crate::wave::{Environment, Wave};

/// What the invocations of one stage have made so far.
#[derive(Default)]
pub struct Shaded {
    /// The geometry stream that they are of.
    pub stream: u8,
    pub count: usize,
    /// For each of them, what `Vs` wrote for transform feedback.
    captured: Vec<Vec<CapturedValue>>,
    /// From `Vs`.
    pub vertices: Vec<Vertex>,
    /// From `Es`.
    pub ring: Memory,
}

impl Shaded {
    /// Runs `count` more invocations, whose preloads `value` gives by their number among them.
    pub fn add<'a>(
        &mut self,
        shader: &'a Shader,
        count: usize,
        env: &mut Environment<'a>,
        value: impl Fn(SystemValue, usize) -> Option<u32>,
    ) -> Result<()> {
        for range in waves(count) {
            let watched = watched_lane(env.context, shader, self.count..self.count + range.len());
            let mut wave = Wave::launch(shader, range.len(), watched, |what, lane| {
                value(what, range.start + lane)
            })?;
            wave.stream = self.stream;
            wave.run(env)?;
            if !shader.config.feedback.is_empty() {
                self.captured.resize(self.count + range.len(), Vec::new());
                for &(lane, value) in &wave.captured {
                    self.captured[self.count + lane].push(value);
                }
            }
            self.count += range.len();
            if shader.config.stage == HardwareStage::Vs && self.stream == 0 {
                check_positions(&wave, &shader.config.vertex_outputs)?;
                self.vertices.extend(
                    (0..range.len()).map(|lane| vertex(&wave, &shader.config.vertex_outputs, lane)),
                );
            }
            self.ring.append(std::mem::take(&mut wave.output_rings[0]));
        }
        Ok(())
    }

    /// Puts the records of each primitive's vertices into the feedback buffers.
    pub fn capture(&self, shader: &Shader, geometry: &Geometry, context: &mut Context) {
        let values_of = |vertex: usize| self.captured[vertex].iter().copied();
        let layout = shader.config.feedback;
        context.resources.capture_primitives(layout, self.stream, geometry, values_of);
    }

    pub fn check_size(&self, draw: &Draw, context: &mut Context) -> Result<()> {
        draw.check_amplification(self.count)?;
        let params = self.vertices.first().map_or(0, |vertex| vertex.params.len());
        context.budget.hold_vertices(
            self.count,
            size_of::<Word>() * self.ring.words() + size_of::<Param>() * params * self.count,
        )
    }
}

/// Whether the position is followed by an export of the point size, the layer and the viewport.
fn has_extras(outputs: &VertexOutputs) -> bool {
    outputs.point_size || outputs.layer || outputs.viewport
}

fn check_positions(wave: &Wave, outputs: &VertexOutputs) -> Result<()> {
    let distances = outputs.clip_mask | outputs.cull_mask;
    let expected =
        1 + u16::from(has_extras(outputs)) + u16::from(distances != 0) + u16::from(distances > 0xf);
    let is_exported =
        |base| wave.exports.iter().any(|it| (it.target, it.base) == (ExportTarget::Position, base));
    match (Export::POSITION..Export::POSITION + expected).find(|&base| !is_exported(base)) {
        Some(base) => Err(wave.error(format!("position export {base} is declared but missing"))),
        None => Ok(()),
    }
}

fn vertex(wave: &Wave, outputs: &VertexOutputs, lane: usize) -> Vertex {
    let mut vertex = Vertex { params: vec![[0; 4]; outputs.parameters.len()], ..Vertex::default() };
    for export in wave.exports.iter().filter(|export| export.lanes >> lane & 1 != 0) {
        let bits = export.of_lane(lane);
        let base = usize::from(export.base);
        match (export.target, base.wrapping_sub(Export::POSITION.into())) {
            (ExportTarget::Parameter, _) if base < vertex.params.len() => {
                vertex.params[base] = bits
            }
            (ExportTarget::Position, 0) => vertex.position = bits.map(f32::from_bits),
            (ExportTarget::Position, 1) if has_extras(outputs) => {
                vertex.point_size = outputs.point_size.then_some(f32::from_bits(bits[0]));
                vertex.layer = if outputs.layer { bits[2] } else { 0 };
                vertex.viewport = if outputs.viewport { bits[3] } else { 0 };
            }
            (ExportTarget::Position, position @ 1..4) => {
                let first = 4 * (position - 1 - usize::from(has_extras(outputs)));
                for (distance, bits) in vertex.distances.iter_mut().skip(first).zip(bits) {
                    *distance = f32::from_bits(bits);
                }
            }
            _ => {}
        }
    }
    vertex
}

impl Emulator {
    pub(crate) fn run_vertex_stages(&self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        let mut env = self.environment(context);
        let exporter = self.shader(HardwareStage::Vs)?;
        // The last program before the geometry shader, or before the rasteriser if there is none.
        let shader = self.find(HardwareStage::Es).unwrap_or(exporter);
        let preloads = &shader.config.preloads;
        let reads_primitive_id =
            preloads.iter().any(|preload| preload.value == SystemValue::PrimitiveId);
        let mut shaded = Shaded::default();
        // `inputs` are the primitives as a geometry shader would get them.
        let (mut geometry, inputs) = if self.find(HardwareStage::Hs).is_some() {
            let geometry = self.tessellate(draw, shader, &mut shaded, &mut env)?;
            let corners = geometry.shape.vertex_count();
            let inputs = geometry
                .primitives
                .iter()
                .map(|it| (it.id, it.vertices[..corners].to_vec()))
                .collect();
            (geometry, inputs)
        } else if reads_primitive_id {
            (shade_each_corner(draw, shader, &mut shaded, &mut env)?, Vec::new())
        } else {
            for wave in waves(draw.vertex_ids.len()) {
                let value = |value, lane| vertex_value(draw, value, (wave.start + lane) as u32);
                shaded.add(shader, wave.len(), &mut env, value)?;
                shaded.check_size(draw, env.context)?;
            }
            let inputs: Vec<_> = (0..).zip(draw.primitives().map(<[u32]>::to_vec)).collect();
            (Geometry::of_draw(draw, Vec::new()), inputs)
        };
        shaded.capture(shader, &geometry, env.context);
        geometry.vertices = shaded.vertices;
        if shader.config.stage == HardwareStage::Es {
            env.input_ring = shaded.ring;
            geometry =
                self.run_geometry_shader(&inputs, shader.config.ring_item_words, draw, &mut env)?;
        }
        let outputs = &exporter.config.vertex_outputs;
        Ok(Geometry { clip_mask: outputs.clip_mask, cull_mask: outputs.cull_mask, ..geometry })
    }
}

/// A vertex that is told its primitive's number can't be shared, so each primitive gets vertices of
/// its own.
fn shade_each_corner<'a>(
    draw: &Draw,
    shader: &'a Shader,
    shaded: &mut Shaded,
    env: &mut Environment<'a>,
) -> Result<Geometry> {
    let mut geometry = Geometry::of_draw(draw, Vec::new());
    let count = geometry.shape.vertex_count();
    let mut corners = Vec::new();
    for primitive in &mut geometry.primitives {
        let first = corners.len();
        corners.extend(primitive.vertices[..count].iter().map(|&vertex| (vertex, primitive.id)));
        primitive.vertices = [0, 1, 2].map(|corner| (first + corner.min(count - 1)) as u32);
    }
    for wave in corners.chunks(LANES) {
        shaded.add(shader, wave.len(), env, |value, lane| {
            let (vertex, id) = wave[lane];
            if value == SystemValue::PrimitiveId {
                Some(id)
            } else {
                vertex_value(draw, value, vertex)
            }
        })?;
        shaded.check_size(draw, env.context)?;
    }
    Ok(geometry)
}

/// What a vertex shader is told about the draw's `index`th vertex.
pub fn vertex_value(draw: &Draw, value: SystemValue, index: u32) -> Option<u32> {
    match value {
        SystemValue::VertexId => Some(draw.vertex_ids.start + index),
        SystemValue::InstanceId => Some(draw.instance),
        _ => None,
    }
}
