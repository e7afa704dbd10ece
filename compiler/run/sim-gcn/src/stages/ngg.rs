//! Primitive shaders: workgroups that export both vertices and the primitives over them.

use core_pipeline::executable::gcn::{Arg, Ngg};
use core_pipeline::{Slot, Stage};
use gcn_isa::immediate::{export_target, message, ordered};
use sim::{OutputPrimitive, Param, Result, Shape, objection};

use super::feed::{Feed, Group, draw_argument};
use super::vertex::exported;
use super::{DrawInstance, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::Private;
use crate::program::Program;
use crate::wave::{ExportKind, Wave};

const MAX_THREADS: usize = 256;

/// A primitive's export has this flag, and three fields, each a vertex below an edge flag.
const NULL_PRIMITIVE: u32 = 1 << 31;

/// Where each workgroup's part of the attribute ring starts, in the ring's blocks and in bytes.
pub(super) const RING_OFFSET: usize = 3;
const RING_START: usize = 512 * RING_OFFSET;

impl<'p> DrawInstance<'_, 'p> {
    pub(super) fn run_ngg(&mut self, program: &'p Program, mut feed: Feed) -> Result<()> {
        let config = &program.config;
        let ngg = config.ngg.ok_or_else(|| objection("an NGG program has no workgroup sizes"))?;
        let mut corners = config.gs_output_vertices as usize;
        if program.has(Stage::Geometry) {
            self.expect_geometry(&feed, ngg.invocations)?;
        } else {
            feed.drop_adjacency(self.draw);
            corners = feed.primitives.first().map_or(3, |primitive| primitive.vertices.len());
            let vertices_carry_ids = config
                .params
                .iter()
                .any(|param| param.slot == Slot::PrimitiveId && !param.per_primitive);
            if vertices_carry_ids {
                feed.stop_sharing();
            }
        }
        let groups = feed.groups(ngg.group_vertices, ngg.group_primitives, ngg.invocations);
        for group in groups {
            self.output.shape = Shape::with_corners(corners);
            self.launch_group(program, ngg, &group, feed.stage())?;
            let first_vertex = self.output.vertices.len();
            let first_primitive = self.output.primitives.len();
            self.collect_group(program, ngg, &group)?;
            if program.has(Stage::Geometry) {
                // A workgroup may export vertices that no primitive names.
                self.output.drop_unused_vertices(first_vertex, first_primitive);
                self.draw.check_amplification(self.output.vertices.len())?;
            }
        }
        Ok(())
    }

    fn launch_group(
        &mut self,
        program: &'p Program,
        ngg: Ngg,
        group: &Group,
        first_stage: Stage,
    ) -> Result<()> {
        let counts = [group.vertices.len(), group.primitives.len()];
        let [vertices, primitives] = counts;
        let emitted = primitives * ngg.threads_per_primitive.max(1) as usize;
        let threads = vertices.max(emitted);
        if threads > MAX_THREADS {
            return Err(program.error(format_args!("a workgroup would have {threads} threads")));
        }
        let draw = self.draw;
        let vertex_slots = if program.has(Stage::Geometry) { emitted } else { vertices };
        let id = self.ordered_id;
        self.ordered_id = (id + 1) % ordered::IDS;
        let arguments = |arg, thread| match arg {
            Arg::MergedWaveInfo => {
                one(merged_wave_info(thread, counts, threads, program.wave_size))
            }
            Arg::GsGroupInfo => one(id as usize | vertex_slots << 12 | primitives << 22),
            Arg::AttributeRingOffset => one(RING_OFFSET),
            _ => group.argument(arg, thread, program.chip).or_else(|| draw_argument(draw, arg)),
        };
        let watched = self.watch(first_stage, vertices).or(self.watch(Stage::Geometry, primitives));
        self.reset_attribute_ring(program);
        self.gpu.allocate_lds(program.config.lds_bytes)?;
        self.gpu.load_counters(program, id);
        self.gpu.launch(Launch::new(program, threads, &arguments, watched))?;
        self.gpu.save_counters(program, id)
    }

    pub(super) fn reset_attribute_ring(&mut self, program: &Program) {
        let bytes = RING_START + size_of::<Param>() * program.config.params.len() * MAX_THREADS;
        self.gpu.reset_memory(Private::AttributeRing, bytes);
    }

    /// Adds the vertices of the first `count` threads, wherever the chip has their parameters.
    pub(super) fn collect_vertices_with_params(
        &mut self,
        program: &Program,
        count: usize,
    ) -> Result<()> {
        let base = self.output.vertices.len();
        self.collect_vertices(program, count)?;
        for thread in 0..count {
            let params = (0..program.config.params.len()).map(|at| self.param(program, at, thread));
            self.output.vertices[base + thread].params = params.collect();
        }
        Ok(())
    }

    /// The numbers of vertices and primitives that the workgroup has asked to export. `passed` are
    /// those of its input, if that is also its output.
    pub(super) fn announced(
        &self,
        program: &Program,
        passed: Option<[usize; 2]>,
    ) -> Result<[usize; 2]> {
        let messages = self.gpu.waves.iter().flat_map(|wave| &wave.messages);
        let requests: Vec<u32> =
            messages.filter(|it| it.code == message::GS_ALLOC_REQ).map(|it| it.m0).collect();
        let counts = match requests[..] {
            [] if let Some(passed) = passed.filter(|_| program.chip.allocates_for_passthrough) => {
                passed
            }
            // Each count has eleven bits.
            [m0] => [m0, m0 >> message::ALLOC_PRIMITIVES_SHIFT].map(|count| count as usize & 0x7ff),
            _ => {
                let sent = requests.len();
                return Err(
                    program.error(format_args!("a workgroup sent MSG_GS_ALLOC_REQ {sent} times"))
                );
            }
        };
        // The number of threads up to the last that has made an export of a kind.
        let exporting = |kind| {
            let threads = |(index, wave): (usize, &Wave)| {
                let lanes = wave.done(kind).map(|done| done.lanes).filter(|&lanes| lanes != 0)?;
                Some(index * program.wave_size + 64 - lanes.leading_zeros() as usize)
            };
            self.gpu.waves.iter().enumerate().filter_map(threads).max().unwrap_or(0)
        };
        let threads = self.gpu.waves.len() * program.wave_size;
        let found = [exporting(ExportKind::Position), exporting(ExportKind::Primitive)];
        if (0..2).any(|kind| found[kind] > counts[kind] || counts[kind] > threads) {
            return Err(program.error(format_args!(
                "announced {counts:?} vertices and primitives, but exported {found:?}"
            )));
        }
        Ok(counts)
    }

    fn collect_group(&mut self, program: &Program, ngg: Ngg, group: &Group) -> Result<()> {
        let passed = ngg.passthrough.then_some([group.vertices.len(), group.primitives.len()]);
        let [vertices, primitives] = self.announced(program, passed)?;
        let base = self.output.vertices.len();
        let params = &program.config.params;
        self.collect_vertices_with_params(program, vertices)?;
        for thread in 0..primitives {
            let Some(places) = self.read_primitive(program, thread, vertices)? else { continue };
            let mut corners = places.map(|place| base + place);
            if params.iter().any(|param| param.per_primitive) {
                corners = corners.map(|corner| self.copy_for_primitive(program, corner, thread));
            }
            // The output primitive gets the id of the input primitive that it was made from.
            let input = thread / ngg.threads_per_primitive.max(1) as usize;
            let (input, _) = &group.primitives[input.min(group.primitives.len() - 1)];
            let vertices = corners.map(|corner| corner as u32);
            self.output.primitives.push(OutputPrimitive { vertices, id: input.id });
        }
        Ok(())
    }

    /// The threads of the vertices of `thread`'s primitive; `None` if it is null.
    pub(super) fn read_primitive(
        &self,
        program: &Program,
        thread: usize,
        vertices: usize,
    ) -> Result<Option<[usize; 3]>> {
        let wave = &self.gpu.waves[thread / program.wave_size];
        let lane = thread % program.wave_size;
        let fault = |what: &str| program.error(format_args!("primitive {thread} {what}"));
        let export =
            wave.done(ExportKind::Primitive).and(exported(wave, export_target::PRIM, lane));
        let [packed, ..] =
            export.ok_or_else(|| fault("was announced, but has no `done` export"))?;
        if packed & NULL_PRIMITIVE != 0 {
            return Ok(None);
        }
        // A point or a line repeats its last vertex.
        let last = self.output.shape.vertex_count() - 1;
        let bits = program.chip.primitive_vertex_bits as usize;
        let vertex_mask = (1 << (bits - 1)) - 1;
        let threads = [0, 1, 2]
            .map(|corner: usize| packed as usize >> (bits * corner.min(last)) & vertex_mask);
        if threads.iter().any(|&thread| thread >= vertices) {
            return Err(fault("names a vertex that was not exported"));
        }
        Ok(Some(threads))
    }

    /// Parameter `index` of the vertex or primitive of `thread`.
    fn param(&mut self, program: &Program, index: usize, thread: usize) -> Param {
        if !program.chip.has_attribute_ring {
            let wave = &self.gpu.waves[thread / program.wave_size];
            let lane = thread % program.wave_size;
            return exported(wave, export_target::PARAM0 + index as u8, lane).unwrap_or_default();
        }
        // The ring holds one parameter of 32 threads, then their next one.
        let row = thread / 32 * program.config.params.len() + index;
        let start = RING_START + size_of::<Param>() * (32 * row + thread % 32);
        let ring = self.gpu.memory.private(Private::AttributeRing);
        [0, 4, 8, 12].map(|offset| ring.defined(start + offset).unwrap_or(0))
    }

    /// The rasteriser has only vertex parameters, so those of a primitive go onto copies of its
    /// vertices.
    pub(super) fn copy_for_primitive(
        &mut self,
        program: &Program,
        vertex: usize,
        thread: usize,
    ) -> usize {
        let mut copy = self.output.vertices[vertex].clone();
        for (index, param) in program.config.params.iter().enumerate() {
            if param.per_primitive {
                copy.params[index] = self.param(program, index, thread);
            }
        }
        self.output.vertices.push(copy);
        self.output.vertices.len() - 1
    }
}
