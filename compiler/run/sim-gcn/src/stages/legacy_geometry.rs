//! The legacy geometry path: ES, GS and the copy shader, with the rings between them.

use std::ops::Range;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry};
use gcn_isa::immediate::message;
use sim::{Result, objection};

use super::feed::{Feed, Group, draw_argument, shape_of};
use super::{Front, gs_wave_id, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::Private;
use crate::program::Program;
use crate::wave::Wave;

/// Where the first wave's data starts in either ring. It is not zero, so that a program must add its offset.
const RING_START: usize = 0x100;

/// The strips of stream 0 that `lane` has emitted, as ranges of its vertices.
fn strips(wave: &Wave, lane: usize, max_vertices: u32) -> Vec<Range<u32>> {
    let (mut strips, mut open) = (Vec::new(), 0..0);
    let own =
        wave.messages.iter().filter(|it| it.code & 15 == message::GS && it.lanes >> lane & 1 != 0);
    for sent in own.filter(|it| it.code >> message::STREAM_SHIFT == 0) {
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

impl<'p> Front<'_, 'p> {
    pub(super) fn run_legacy_geometry(&mut self, program: &'p Program, feed: &Feed) -> Result<()> {
        let sizes = program
            .config
            .legacy_gs
            .ok_or_else(|| objection("a geometry program has no ring sizes"))?;
        let export = self.gpu.find(HwStage::Export);
        self.expect_geometry(feed, sizes.invocations)?;
        let groups = match export {
            Some(_) => feed.groups(3 * 64, 64, sizes.invocations),
            None => feed.groups(sizes.group_vertices, sizes.group_primitives, sizes.invocations),
        };
        self.output.shape = shape_of(program.config.gs_output_vertices as usize);
        let wave_bytes = 4
            * (sizes.max_vertices * sizes.stream_dwords.iter().sum::<u32>()) as usize
            * program.wave_size;
        for group in &groups {
            let mut watched = self.watch(feed.stage(), group.vertices.len());
            if let Some(export) = export {
                self.run_export_stage(export, sizes, group, watched.take())?;
            }
            let counts @ [vertices, primitives] = [group.vertices.len(), group.primitives.len()];
            let (threads, draw) =
                (if export.is_some() { primitives } else { vertices.max(primitives) }, self.draw);
            let arguments = |arg, thread: usize| match arg {
                Arg::MergedWaveInfo => {
                    one(merged_wave_info(thread, counts, threads, program.wave_size))
                }
                Arg::GsVsOffset => one(RING_START + thread / program.wave_size * wave_bytes),
                Arg::GsWaveId => one(gs_wave_id(thread / program.wave_size)),
                Arg::GsVertexOffset(index) => {
                    let vertex =
                        *group.primitives[thread].0.vertices.get(usize::from(index))? as usize;
                    one(es_wave_offset(sizes, vertex) / 4 + vertex % 64)
                }
                _ => group.argument(arg, thread).or_else(|| draw_argument(draw, arg)),
            };
            let watched = watched.or(self.watch(Stage::Geometry, primitives));
            self.gpu
                .memory
                .private(Private::GsVsRing)
                .reset(RING_START + threads.div_ceil(program.wave_size) * wave_bytes);
            self.gpu.allocate_lds(program.config.lds_bytes)?;
            self.gpu.launch(Launch {
                program,
                threads,
                arguments: &arguments,
                coverage: None,
                watched,
            })?;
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
        let (threads, draw) = (group.vertices.len(), self.draw);
        let arguments = |arg, thread: usize| match arg {
            Arg::EsGsOffset => one(es_wave_offset(sizes, thread)),
            _ => group.vertices[thread].argument(arg).or_else(|| draw_argument(draw, arg)),
        };
        self.gpu
            .memory
            .private(Private::EsGsRing)
            .reset(es_wave_offset(sizes, threads.next_multiple_of(64)));
        self.gpu.launch(Launch { program, threads, arguments: &arguments, coverage: None, watched })
    }

    fn check_messages(&self, program: &Program) -> Result<()> {
        for (index, wave) in self.gpu.waves.iter().enumerate() {
            if wave.messages.last().is_none_or(|last| last.code != message::GS_DONE) {
                return Err(objection(format!(
                    "{}: a wave ended without MSG_GS_DONE",
                    program.name()
                )));
            }
            if wave.messages.iter().any(|sent| sent.m0 as usize & 255 != gs_wave_id(index)) {
                return Err(objection(format!(
                    "{}: a message was sent without the wave's id in m0",
                    program.name()
                )));
            }
        }
        Ok(())
    }

    /// Makes primitives of what the geometry waves emitted, and runs the copy shader on their vertices.
    fn copy_vertices(
        &mut self,
        geometry: &Program,
        sizes: LegacyGeometry,
        group: &Group,
        wave_bytes: usize,
    ) -> Result<()> {
        let stride = 4 * (sizes.max_vertices * sizes.stream_dwords[0]) as usize;
        let mut offsets = Vec::new();
        for (thread, (primitive, _)) in group.primitives.iter().enumerate() {
            let (wave, lane) = (thread / geometry.wave_size, thread % geometry.wave_size);
            let start = RING_START + wave * wave_bytes + lane / 16 * stride * 16 + lane % 16 * 4;
            for strip in strips(&self.gpu.waves[wave], lane, sizes.max_vertices) {
                let first = (self.output.vertices.len() + offsets.len()) as u32;
                self.output.push_strip(
                    first..first + strip.len() as u32,
                    primitive.id,
                    self.draw.provoking_last,
                );
                offsets.extend(strip.map(|vertex| start + 64 * vertex as usize));
            }
        }
        let (program, draw) = (self.gpu.require(HwStage::Vertex)?, self.draw);
        for offsets in offsets.chunks(program.wave_size) {
            let arguments = |arg, lane: usize| match arg {
                Arg::CopyVertexOffset => one(offsets[lane] / 4),
                _ => draw_argument(draw, arg),
            };
            self.gpu.launch(Launch {
                program,
                threads: offsets.len(),
                arguments: &arguments,
                coverage: None,
                watched: None,
            })?;
            self.collect_vertices(program, offsets.len())?;
        }
        self.draw.check_amplification(self.output.vertices.len())
    }
}

/// Where the ES wave that holds `thread` starts in the ES-GS ring.
fn es_wave_offset(sizes: LegacyGeometry, thread: usize) -> usize {
    RING_START + thread / 64 * 64 * 4 * sizes.es_vertex_dwords as usize
}
