//! The legacy geometry path: ES, GS and the copy shader, with the rings between them.

use std::ops::Range;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry};
use gcn_isa::immediate::message;
use sim::{Result, objection};

use super::feed::{Feed, Group, draw_argument, shape_of};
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

/// The strips of stream 0 that `lane` has emitted, as ranges of its vertices.
fn strips(wave: &Wave, lane: usize, max_vertices: u32) -> Vec<Range<u32>> {
    let mut strips = Vec::new();
    let mut open = 0..0;
    for sent in &wave.messages {
        let stream = sent.code >> message::STREAM_SHIFT;
        if !sent.is_emit_or_cut() || stream != 0 || sent.lanes >> lane & 1 == 0 {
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
        self.output.shape = shape_of(program.config.gs_output_vertices as usize);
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
            self.copy_vertices(program, sizes, group, wave_bytes)?;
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

    /// Makes primitives of what the geometry waves emitted, and runs the copy shader on their
    /// vertices.
    fn copy_vertices(
        &mut self,
        geometry: &Program,
        sizes: LegacyGeometry,
        group: &Group,
        wave_bytes: usize,
    ) -> Result<()> {
        let stride = 4 * (sizes.max_vertices * sizes.stream_dwords[0]) as usize;
        // Where each emitted vertex begins in the ring.
        let mut offsets = Vec::new();
        for (thread, (primitive, _)) in group.primitives.iter().enumerate() {
            let wave = thread / geometry.wave_size;
            let lane = thread % geometry.wave_size;
            let block = lane / INTERLEAVED_LANES * INTERLEAVED_LANES * stride;
            let start = RING_START + wave * wave_bytes + block + lane % INTERLEAVED_LANES * 4;
            for strip in strips(&self.gpu.waves[wave], lane, sizes.max_vertices) {
                let first = (self.output.vertices.len() + offsets.len()) as u32;
                let vertices = first..first + strip.len() as u32;
                self.output.push_strip(vertices, primitive.id, self.draw.provoking_last);
                offsets.extend(strip.map(|vertex| start + 4 * INTERLEAVED_LANES * vertex as usize));
            }
        }

        let program = self.gpu.require(HwStage::Vertex)?;
        let draw = self.draw;
        for offsets in offsets.chunks(program.wave_size) {
            let arguments = |arg, lane: usize| match arg {
                Arg::CopyVertexOffset => one(offsets[lane] / 4),
                _ => draw_argument(draw, arg),
            };
            self.gpu.launch(Launch::new(program, offsets.len(), &arguments, None))?;
            self.collect_vertices(program, offsets.len())?;
        }
        self.draw.check_amplification(self.output.vertices.len())
    }
}

/// Where the ES wave that holds `thread` starts in the ES-GS ring.
fn es_wave_offset(sizes: LegacyGeometry, thread: usize) -> usize {
    let wave_bytes = WAVE_SIZE * 4 * sizes.es_vertex_dwords as usize;
    RING_START + thread / WAVE_SIZE * wave_bytes
}
