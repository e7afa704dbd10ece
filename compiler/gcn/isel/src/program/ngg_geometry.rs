//! NGG with a geometry shader. The workgroup's threads play three parts in turn, with LDS between
//! them:
//!
//! 1. Each shades one input vertex.
//! 2. Each runs one invocation of the geometry shader, which has `max_vertices` places for what it
//!    emits (`ngg_places.rs`).
//! 3. Each looks after one of those places. It hands the primitive there to transform feedback and
//!    to the rasteriser, and it exports a vertex.
//!
//! Room for vertices is scarce, so unless every place is known to be filled, they are *compacted*:
//! the filled places are numbered without gaps, and thread `n` exports the vertex of number `n`.
//! Primitives stay where they are, and an empty place has a null one.

use aco::{Operand, Program};
use core_pipeline::executable::gcn::{HwStage, Ngg};
use core_source::Diagnostic;
use nir::{AluOp, Shader};

use super::ngg::{GROUP_LDS_BYTES, request_export_space};
use super::ngg_places::{NULL_PRIMITIVE, OutputPlaces, StreamPart};
use super::{Plan, begin_half, finish, geometry_inputs, output_primitive_vertices, set_workgroup};
use crate::abi::{GroupCapture, StreamPrimitives, VertexExports, export_primitive};
use crate::emit::{Address, Emitter, Half, RANK_SCRATCH_BYTES, Rank, Size, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::{GeometryAbi, VertexSink};

const MAX_THREADS: u32 = 256;
const MAX_GROUP_PRIMITIVES: u32 = 128;

/// Where the workgroup keeps things in LDS, after the input vertices and the places.
struct Scratch {
    /// For each invocation, a dword for each stream: how many of its places it has filled.
    counts: u32,
    /// For each exported vertex, a byte: the place that has it.
    sources: u32,
    /// For ranking the vertices, and the primitives of each stream.
    ranks: u32,
    capture: u32,
    end: u32,
}

/// What a thread finds in one stream's part of its place.
#[derive(Clone, Copy)]
struct Found {
    /// `None` if every place is known to be filled.
    is_filled: Option<Operand>,
    /// Relative to the place's vertex, or null.
    primitive: Operand,
}

/// The third part.
struct Collector<'a> {
    places: &'a OutputPlaces,
    scratch: Scratch,
    thread: Operand,
    /// How many places the workgroup has, and whether one of them is this thread's.
    total: Operand,
    has_place: Operand,
}

impl Plan<'_> {
    pub(super) fn ngg_geometry_program(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let (inputs, input_vertices) = geometry_inputs(geometry);
        let info = geometry.info.geometry;
        let mut places = self.output_places(geometry, exports)?;
        let per_invocation = places.per_invocation;
        let streams = places.parts.len() as u32;

        let bytes_per_primitive = input_vertices * inputs.lds_stride()
            + per_invocation * (places.stride() + 1)
            + 4 * streams;
        let invocations = info.invocations.max(1);
        let most = (GROUP_LDS_BYTES / bytes_per_primitive)
            .clamp(1, MAX_GROUP_PRIMITIVES.min(MAX_THREADS / per_invocation));
        // If they fit, all the invocations of one primitive go into the same workgroup.
        let group_primitives = if most < invocations { most } else { most - most % invocations };
        let group_vertices = (group_primitives * input_vertices).min(MAX_THREADS);
        places.start = group_vertices * inputs.lds_stride();
        let scratch = Scratch::after(&places, group_primitives);

        let shaders: Vec<&Shader> = source.into_iter().chain([geometry]).collect();
        let mut e = self.start(HwStage::Ngg, self.exporting_launch(&shaders, exports));
        e.config().ngg = Some(Ngg {
            group_vertices,
            group_primitives,
            threads_per_primitive: per_invocation,
            invocations,
            passthrough: false,
        });
        e.config().gs_output_vertices = places.corners;
        set_workgroup(&mut e, group_vertices.max(group_primitives * per_invocation), scratch.end)?;
        self.pass_vertices_through_lds(&mut e, source, &inputs)?;

        begin_half(&mut e, Half::Second);
        let mut selector = Selector::new(&mut e, geometry, &self.resources);
        let counts = GeometryAbi::run(&mut selector, &inputs, &places)?;
        e.because("vertex count to LDS");
        let mut fills_all = Vec::new();
        for (index, (part, counted)) in places.parts.iter().zip(counts).enumerate() {
            // The end of the shader ends its last strip.
            let emitted = places.end_strip(&mut e, part.stream, counted);
            let count = e.alu(AluOp::Umin, &[emitted, info.vertices_out.into()]);
            fills_all.push(count.constant() == Some(per_invocation));
            if !fills_all[index] {
                let thread = e.merged_thread_id();
                let address = scratch.count_address(&mut e, &places, thread, index);
                e.lds_store_dwords(address, &[count]);
            }
        }
        e.end_if(&[], &[]);
        e.lds_barrier();

        self.collect(&mut e, &places, scratch, &fills_all, exports);
        Ok(finish(e, true))
    }

    /// Places with a part for stream 0 and for each that is captured, which start at byte 0 so far.
    fn output_places(&self, geometry: &Shader, exports: &VertexExports) -> Selected<OutputPlaces> {
        let per_invocation = geometry.info.geometry.vertices_out.max(1);
        if per_invocation > MAX_THREADS {
            return Err(Diagnostic::chip_limit(format!(
                "an NGG geometry shader can emit at most {MAX_THREADS} vertices"
            )));
        }
        let mut places = OutputPlaces {
            parts: Vec::new(),
            per_invocation,
            corners: output_primitive_vertices(geometry),
            vertex_bits: self.chip.primitive_vertex_bits,
            provoking_last: self.resources.pipeline.is_last_vertex_provoking(),
            start: 0,
        };
        for (record, stream) in self.stream_records(exports).into_iter().zip(0..) {
            if stream == 0 || self.feedback().buffers.has_stream(stream) {
                places.add_part(stream, record);
            }
        }
        Ok(places)
    }

    /// `fills_all` says of each part whether every invocation is known to fill all its places.
    fn collect(
        &self,
        e: &mut Emitter,
        places: &OutputPlaces,
        scratch: Scratch,
        fills_all: &[bool],
        exports: &VertexExports,
    ) {
        e.because("vertices from LDS");
        let invocations = e.arg_field(arg_field::NGG_GROUP_PRIMITIVES);
        let total = e.alu(AluOp::Imul, &[invocations, places.per_invocation.into()]);
        let thread = e.merged_thread_id();
        let has_place = e.alu(AluOp::Ult, &[thread, total]);
        let collector = Collector { places, scratch, thread, total, has_place };
        let feedback = self.feedback();
        if fills_all[0] && feedback.buffers.is_empty() {
            return collector.export_all(e, exports);
        }

        let found = collector.inspect(e, fills_all);
        let mut captured = Vec::new();
        let mut conditions = Vec::new();
        for (part, found) in places.parts.iter().zip(&found) {
            if feedback.buffers.has_stream(part.stream) {
                captured.push((part, found.primitive));
                conditions.push(e.alu(AluOp::Ine, &[found.primitive, NULL_PRIMITIVE.into()]));
            }
        }
        conditions.extend(found[0].is_filled);
        e.because("compaction");
        let ranks = e.rank_threads(&conditions, collector.scratch.ranks);

        if !captured.is_empty() {
            let mut streams = Vec::new();
            for (index, (part, primitive)) in captured.into_iter().enumerate() {
                streams.push(collector.primitives(
                    e,
                    part,
                    primitive,
                    conditions[index],
                    ranks[index],
                ));
            }
            let scratch = collector.scratch.capture;
            GroupCapture { feedback, corners: places.corners, scratch }.run(e, &streams);
        }
        match found[0].is_filled.zip(ranks.last()) {
            Some((is_filled, &rank)) => {
                collector.export_compacted(e, exports, found[0].primitive, is_filled, rank);
            }
            None => collector.export_all(e, exports),
        }
    }
}

impl Scratch {
    fn after(places: &OutputPlaces, invocations: u32) -> Self {
        let streams = places.parts.len() as u32;
        let place_count = invocations * places.per_invocation;
        let counts = places.start + place_count * places.stride();
        let sources = counts + 4 * streams * invocations;
        let ranks = (sources + place_count).next_multiple_of(RANK_SCRATCH_BYTES);
        let capture = ranks + RANK_SCRATCH_BYTES * (1 + streams);
        Self { counts, sources, ranks, capture, end: capture + GroupCapture::SCRATCH_BYTES }
    }

    fn count_address(
        &self,
        e: &mut Emitter,
        places: &OutputPlaces,
        invocation: Operand,
        part: usize,
    ) -> Address {
        let own = e.alu(AluOp::Imul, &[invocation, Operand::c32(4 * places.parts.len() as u32)]);
        Address::new(own, self.counts + 4 * part as u32)
    }
}

impl Collector<'_> {
    /// Looks at each part of this thread's place. A thread without one finds nothing.
    fn inspect(&self, e: &mut Emitter, fills_all: &[bool]) -> Vec<Found> {
        let places = self.places;
        e.branch_on(self.has_place);
        let owner = e.divide(self.thread, places.per_invocation);
        // For each part: the place after its owner's last vertex, and the primitive.
        let mut loaded = Vec::new();
        for (index, part) in places.parts.iter().enumerate() {
            let end = if fills_all[index] {
                self.total
            } else {
                let address = self.scratch.count_address(e, places, owner, index);
                let count = e.lds_load_dwords(address, 1)[0];
                e.scale_add(owner, places.per_invocation, count)
            };
            loaded.extend([end, places.load_primitive(e, self.thread, part)]);
        }
        let loaded = e.end_if_with(&loaded, &vec![Operand::ZERO; loaded.len()]);

        let mut found = Vec::new();
        for (&[end, primitive], &fills_all) in loaded.as_chunks().0.iter().zip(fills_all) {
            let is_filled =
                if fills_all { self.has_place } else { e.alu(AluOp::Ult, &[self.thread, end]) };
            let primitive = e.select(is_filled, primitive, NULL_PRIMITIVE.into());
            found.push(Found { is_filled: (!fills_all).then_some(is_filled), primitive });
        }
        found
    }

    /// This thread's primitive of one stream, for transform feedback.
    fn primitives<'p>(
        &self,
        e: &mut Emitter,
        part: &'p StreamPart,
        relative: Operand,
        is_present: Operand,
        rank: Rank,
    ) -> StreamPrimitives<'p> {
        StreamPrimitives {
            stream: part.stream,
            is_present: Some(is_present),
            rank,
            packed: self.places.absolute(e, relative, self.thread),
            record: &part.record,
            start: self.places.start + part.offset,
            stride: self.places.stride(),
        }
    }

    /// Each thread exports what is in its own place.
    fn export_all(&self, e: &mut Emitter, exports: &VertexExports) {
        request_export_space(e, |_| (self.total, self.total));
        e.because("vertices from LDS");
        e.when(self.has_place, |e| {
            let part = &self.places.parts[0];
            let outputs = self.places.load_vertex(e, self.thread, part);
            let relative = self.places.load_primitive(e, self.thread, part);
            let primitive = self.places.absolute(e, relative, self.thread);
            export_primitive(e, primitive);
            exports.create(e, outputs);
        });
    }

    /// `rank` is that of this thread's place among the filled ones.
    fn export_compacted(
        &self,
        e: &mut Emitter,
        exports: &VertexExports,
        relative: Operand,
        is_filled: Operand,
        rank: Rank,
    ) {
        e.because("compaction");
        // A workgroup without vertices may not announce primitives, even null ones.
        let has_vertices = e.alu(AluOp::Ine, &[rank.total, Operand::ZERO]);
        let primitives = e.select(has_vertices, self.total, Operand::ZERO);
        request_export_space(e, |_| (rank.total, primitives));

        e.because("compaction");
        e.when(is_filled, |e| {
            let address = Address::new(rank.index, self.scratch.sources);
            e.lds_store(address, Size::Byte, 1, &[self.thread]);
        });
        e.lds_barrier();

        // The vertices of a strip are still neighbours, so a relative primitive is still right.
        let exports_primitive = e.alu(AluOp::Ult, &[self.thread, primitives]);
        e.when(exports_primitive, |e| {
            let primitive = self.places.absolute(e, relative, rank.index);
            export_primitive(e, primitive);
        });

        e.because("vertices from LDS");
        let exports_vertex = e.alu(AluOp::Ult, &[self.thread, rank.total]);
        e.when(exports_vertex, |e| {
            let address = Address::new(self.thread, self.scratch.sources);
            let place = e.lds_load(address, Size::Byte, 1)[0];
            let outputs = self.places.load_vertex(e, place, &self.places.parts[0]);
            exports.create(e, outputs);
        });
    }
}
