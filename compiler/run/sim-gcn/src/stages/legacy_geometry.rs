//! The legacy geometry path: ES, GS and the copy shader, with the rings between them.

use std::ops::Range;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry};
use gcn_isa::immediate::message;
use sim::{Geometry, OutputPrimitive, Result, Shape, objection};

use super::feed::{Feed, Group, draw_argument};
use super::{DrawInstance, gs_wave_id, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::Private;
use crate::program::Program;
use crate::wave::Wave;

/// Where the first wave's data starts in either ring. It is not zero, so that a program must add
/// its offset.
const RING_START: usize = 0x100;

/// The hardware of this path knows only waves of 64.
const WAVE_SIZE: usize = 64;

/// The GS-VS ring interleaves the dwords of so many lanes.
const INTERLEAVED_LANES: usize = 16;

/// What a workgroup has emitted to one stream.
struct Emitted {
    stream: u8,
    /// Its primitives, over the vertices of `offsets`.
    geometry: Geometry,
    /// Where each vertex begins in the ring.
    offsets: Vec<usize>,
}

impl Emitted {
    /// Gives each primitive vertices of its own, since a lane stores only one record.
    fn stop_sharing(&mut self) {
        self.offsets =
            self.geometry.corners().map(|vertex| self.offsets[vertex as usize]).collect();
        let corners = self.geometry.shape.vertex_count() as u32;
        for (primitive, index) in self.geometry.primitives.iter_mut().zip(0..) {
            primitive.vertices = [0, 1, 2].map(|corner| index * corners + corner.min(corners - 1));
        }
    }
}

/// The strips that `lane` has emitted to a stream, as ranges of its vertices.
fn strips(wave: &Wave, lane: usize, stream: u8, max_vertices: u32) -> Vec<Range<u32>> {
    let mut strips = Vec::new();
    let mut open = 0..0;
    for sent in &wave.messages {
        let is_of_stream = sent.code >> message::STREAM_SHIFT == u16::from(stream);
        if !sent.is_emit_or_cut() || !is_of_stream || sent.lanes >> lane & 1 == 0 {
            continue;
        }
        if sent.code & message::GS_OP_EMIT != 0 && open.end < max_vertices {
            open.end += 1;
        }
        if sent.code & message::GS_OP_CUT != 0 {
            strips.push(open.clone());
            open.start = open.end;
        }
    }
    strips.push(open);
    strips
}

impl<'p> DrawInstance<'_, 'p> {
    pub(super) fn run_legacy_geometry(&mut self, program: &'p Program, feed: &Feed) -> Result<()> {
        let sizes = program
            .config
            .legacy_gs
            .ok_or_else(|| objection("a geometry program has no ring sizes"))?;
        let export = self.gpu.find(HwStage::Export);
        self.expect_geometry(feed, sizes.invocations)?;
        let groups = match export {
            // One geometry wave, fed by up to three waves of the stage before.
            Some(_) => feed.groups(3 * WAVE_SIZE as u32, WAVE_SIZE as u32, sizes.invocations),
            None => feed.groups(sizes.group_vertices, sizes.group_primitives, sizes.invocations),
        };
        self.output.shape = Shape::with_corners(program.config.gs_output_vertices as usize);
        let lane_dwords = sizes.max_vertices * sizes.stream_dwords.iter().sum::<u32>();
        let wave_bytes = 4 * lane_dwords as usize * program.wave_size;
        let draw = self.draw;
        for group in &groups {
            let mut watched = self.watch(feed.stage(), group.vertices.len());
            if let Some(export) = export {
                self.run_export_stage(export, sizes, group, watched.take())?;
            }
            let counts = [group.vertices.len(), group.primitives.len()];
            let [vertices, primitives] = counts;
            let threads = if export.is_some() { primitives } else { vertices.max(primitives) };
            let arguments = |arg, thread: usize| match arg {
                Arg::MergedWaveInfo => {
                    one(merged_wave_info(thread, counts, threads, program.wave_size))
                }
                Arg::GsVsOffset => one(RING_START + thread / program.wave_size * wave_bytes),
                Arg::GsWaveId => one(gs_wave_id(thread / program.wave_size)),
                Arg::GsVertexOffset(index) => {
                    let (primitive, _) = &group.primitives[thread];
                    let vertex = *primitive.vertices.get(usize::from(index))? as usize;
                    one(es_wave_offset(sizes, vertex) / 4 + vertex % WAVE_SIZE)
                }
                _ => group.argument(arg, thread, program.chip).or_else(|| draw_argument(draw, arg)),
            };
            let watched = watched.or(self.watch(Stage::Geometry, primitives));
            let waves = threads.div_ceil(program.wave_size);
            self.gpu.reset_memory(Private::GsVsRing, RING_START + waves * wave_bytes);
            self.gpu.allocate_lds(program.config.lds_bytes)?;
            self.gpu.launch(Launch::new(program, threads, &arguments, watched))?;
            self.check_messages(program)?;
            // The copy shader's waves replace those of the geometry shader, and their messages.
            let copy = self.gpu.require(HwStage::Vertex)?;
            let others = copy.config.feedback.streams().filter(|&stream| stream != 0);
            let streams = [0].into_iter().chain(others);
            let emitted: Vec<Emitted> =
                streams.map(|stream| self.assemble(sizes, group, stream, wave_bytes)).collect();
            for emitted in emitted {
                self.copy_vertices(copy, emitted)?;
            }
        }
        Ok(())
    }

    /// GFX8, where the stage before the geometry shader has waves of its own.
    fn run_export_stage(
        &mut self,
        program: &'p Program,
        sizes: LegacyGeometry,
        group: &Group,
        watched: Option<usize>,
    ) -> Result<()> {
        let threads = group.vertices.len();
        let draw = self.draw;
        let arguments = |arg, thread: usize| match arg {
            Arg::EsGsOffset => one(es_wave_offset(sizes, thread)),
            _ => group.vertices[thread].argument(arg).or_else(|| draw_argument(draw, arg)),
        };
        let ring_end = es_wave_offset(sizes, threads.next_multiple_of(WAVE_SIZE));
        self.gpu.reset_memory(Private::EsGsRing, ring_end);
        self.gpu.launch(Launch::new(program, threads, &arguments, watched))
    }

    fn check_messages(&self, program: &Program) -> Result<()> {
        for (index, wave) in self.gpu.waves.iter().enumerate() {
            if wave.messages.last().is_none_or(|last| last.code != message::GS_DONE) {
                return Err(program.error("a wave ended without MSG_GS_DONE"));
            }
            if wave.messages.iter().any(|sent| sent.m0 as usize & 255 != gs_wave_id(index)) {
                return Err(program.error("a message was sent without the wave's id in m0"));
            }
        }
        Ok(())
    }

    /// Makes primitives of what the geometry waves emitted to a stream.
    fn assemble(
        &self,
        sizes: LegacyGeometry,
        group: &Group,
        stream: u8,
        wave_bytes: usize,
    ) -> Emitted {
        let strides = sizes.stream_dwords.map(|dwords| 4 * (sizes.max_vertices * dwords) as usize);
        let stride = strides[usize::from(stream)];
        let earlier_streams = WAVE_SIZE * strides[..stream.into()].iter().sum::<usize>();

        let mut geometry = Geometry { shape: self.output.shape, ..Geometry::default() };
        let mut offsets = Vec::new();
        for (thread, (primitive, _)) in group.primitives.iter().enumerate() {
            let wave = thread / WAVE_SIZE;
            let lane = thread % WAVE_SIZE;
            let part = RING_START + wave * wave_bytes + earlier_streams;
            let block = lane / INTERLEAVED_LANES * INTERLEAVED_LANES * stride;
            let start = part + block + lane % INTERLEAVED_LANES * 4;
            for strip in strips(&self.gpu.waves[wave], lane, stream, sizes.max_vertices) {
                let first = offsets.len() as u32;
                let vertices = first..first + strip.len() as u32;
                geometry.push_strip(vertices, primitive.id, self.draw.provoking_last);
                offsets.extend(strip.map(|vertex| start + 4 * INTERLEAVED_LANES * vertex as usize));
            }
        }
        Emitted { stream, geometry, offsets }
    }

    /// Runs the copy shader on a stream's vertices.
    fn copy_vertices(&mut self, program: &'p Program, mut emitted: Emitted) -> Result<()> {
        if program.config.feedback.has_stream(emitted.stream) {
            emitted.stop_sharing();
        }
        let Emitted { stream, geometry, offsets } = emitted;
        let corners = geometry.shape.vertex_count();
        let reserved = self.gpu.reserve(program, stream, corners, geometry.primitives.len());
        if stream == 0 {
            let base = self.output.vertices.len() as u32;
            for OutputPrimitive { vertices, id } in geometry.primitives {
                let vertices = vertices.map(|vertex| base + vertex);
                self.output.primitives.push(OutputPrimitive { vertices, id });
            }
        }

        let draw = self.draw;
        for (wave, offsets) in offsets.chunks(program.wave_size).enumerate() {
            let first = wave * program.wave_size;
            let arguments = |arg, lane: usize| match arg {
                Arg::CopyVertexOffset => one(offsets[lane] / 4),
                _ => (reserved.argument(arg, first..first + offsets.len()))
                    .or_else(|| draw_argument(draw, arg)),
            };
            self.gpu.launch(Launch::new(program, offsets.len(), &arguments, None))?;
            if stream == 0 {
                self.collect_vertices(program, offsets.len())?;
            }
        }
        self.draw.check_amplification(self.output.vertices.len())
    }
}

/// Where the ES wave that holds `thread` starts in the ES-GS ring.
fn es_wave_offset(sizes: LegacyGeometry, thread: usize) -> usize {
    let wave_bytes = WAVE_SIZE * 4 * sizes.es_vertex_dwords as usize;
    RING_START + thread / WAVE_SIZE * wave_bytes
}
