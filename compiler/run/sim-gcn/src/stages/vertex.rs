//! The legacy hardware vertex stage, and the reading of position and parameter exports, which NGG
//! shares.

use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, PositionExport};
use gcn_isa::immediate::export_target;
use sim::{OutputPrimitive, Param, Result, Shape, Vertex};

use super::DrawInstance;
use super::feed::{Feed, draw_argument};
use crate::launch::{Launch, one};
use crate::program::Program;
use crate::wave::{ExportKind, Wave};

/// The channels that `lane` has exported to `target`; zeros for those not enabled.
pub fn exported(wave: &Wave, target: u8, lane: usize) -> Option<[u32; 4]> {
    let found =
        wave.exports.iter().rfind(|it| it.export.target == target && it.lanes >> lane & 1 != 0)?;
    Some([0, 1, 2, 3].map(|channel| found.sources[channel][lane]))
}

fn read_vertex(wave: &Wave, lane: usize) -> Result<Vertex> {
    let program = wave.program;
    if wave.done(ExportKind::Position).is_none() {
        return Err(program.error("a wave with vertices ended without its `done` export"));
    }
    let param = |index: usize| {
        exported(wave, export_target::PARAM0 + index as u8, lane).unwrap_or_default()
    };
    let mut vertex = Vertex {
        params: (0..program.config.params.len()).map(param).collect(),
        ..Vertex::default()
    };
    for (index, content) in (0..).zip(&program.config.positions) {
        let missing =
            || program.error(format_args!("the vertex of lane {lane} has no pos{index} export"));
        let channels = exported(wave, export_target::POS0 + index, lane).ok_or_else(missing)?;
        match *content {
            PositionExport::Position => vertex.position = channels.map(f32::from_bits),
            PositionExport::Misc { point_size, layer, viewport, .. } => {
                let [x, _, z, w] = channels;
                vertex.point_size = point_size.then_some(f32::from_bits(x));
                vertex.layer = if layer { z & 0xffff } else { 0 };
                let index = if program.chip.packs_viewport_with_layer { z >> 16 & 15 } else { w };
                vertex.viewport = if viewport { index } else { 0 };
            }
            PositionExport::Distances { first, .. } => {
                let distances = vertex.distances.iter_mut().skip(first.into());
                for (distance, bits) in distances.zip(channels) {
                    *distance = f32::from_bits(bits);
                }
            }
        }
    }
    Ok(vertex)
}

impl<'p> DrawInstance<'_, 'p> {
    /// Adds the vertices of the last launch's first `count` threads to the output.
    pub(super) fn collect_vertices(&mut self, program: &Program, count: usize) -> Result<()> {
        for content in &program.config.positions {
            if let PositionExport::Distances { first, clip_mask, cull_mask } = *content {
                self.output.clip_mask |= clip_mask << first;
                self.output.cull_mask |= cull_mask << first;
            }
        }
        for thread in 0..count {
            let wave = &self.gpu.waves[thread / program.wave_size];
            self.output.vertices.push(read_vertex(wave, thread % program.wave_size)?);
        }
        let count = self.output.vertices.len();
        let bytes = count * size_of::<Param>() * program.config.params.len();
        self.gpu.context.budget.hold_vertices(count, bytes)
    }

    pub(super) fn run_vertices(&mut self, program: &'p Program, mut feed: Feed) -> Result<()> {
        feed.drop_adjacency(self.draw);
        let wants_ids = program.config.params.iter().any(|param| param.slot == Slot::PrimitiveId);
        // Transform feedback takes one record from each lane.
        if wants_ids || !program.config.feedback.is_empty() {
            feed.stop_sharing();
        }
        let corners = feed.primitives.first().map_or(3, |primitive| primitive.vertices.len());
        let base = self.output.vertices.len() as u32;
        let draw = self.draw;
        let reserved = self.gpu.reserve(program, 0, corners, feed.primitives.len());
        for (wave, inputs) in feed.vertices.chunks(program.wave_size).enumerate() {
            let first = wave * program.wave_size;
            let arguments = |arg, lane: usize| match arg {
                Arg::VertexPrimitiveId if wants_ids => {
                    one(feed.primitives[(first + lane) / corners].id)
                }
                _ => (inputs[lane].argument(arg))
                    .or_else(|| reserved.argument(arg, first..first + inputs.len()))
                    .or_else(|| draw_argument(draw, arg)),
            };
            let watched = self.watch(feed.stage(), inputs.len());
            self.gpu.launch(Launch::new(program, inputs.len(), &arguments, watched))?;
            self.collect_vertices(program, inputs.len())?;
        }
        for primitive in &feed.primitives {
            self.output.shape = Shape::with_corners(corners);
            let vertices =
                [0, 1, 2].map(|corner| base + primitive.vertices[corner.min(corners - 1)]);
            self.output.primitives.push(OutputPrimitive { vertices, id: primitive.id });
        }
        Ok(())
    }
}
