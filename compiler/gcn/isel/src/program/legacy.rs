//! The geometry pipeline before NGG, in which only a hardware VS can export.
//!
//! A geometry shader therefore writes its vertices to a ring, and a *copy shader* reads them back
//! and exports them. Each of its streams has a part of the ring, and the copy shader runs for those
//! that transform feedback captures too.

use aco::{Operand, Program};
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry, Ring};
use core_pipeline::feedback::STREAMS;
use core_pipeline::{Part, Slot, Stage};
use core_source::Diagnostic;
use gcn_isa::Cache;
use gcn_isa::descriptor::buffer;
use gcn_isa::immediate::message;
use nir::{AluOp, Shader};

use super::{Plan, begin_half, finish, geometry_inputs, output_primitive_vertices, set_workgroup};
use crate::abi::{Launch, Outputs, Record, VertexExports, capture_wave, stream_record};
use crate::emit::{Address, BufferAccess, Emitter, Half, Size, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::{GeometryAbi, VertexCounts, VertexSink};

const WAVE_SIZE: u32 = 64;
const MAX_GROUP_VERTICES: u32 = 255;
const GROUP_LDS_BYTES: u32 = 32 * 1024;

/// What passes through a ring is read once, and by another compute unit.
const STREAMING: Cache = Cache { glc: true, slc: true, ..Cache::PLAIN };

impl Plan<'_> {
    /// A vertex or evaluation shader that exports for itself.
    pub(super) fn hardware_vertex_program(
        &self,
        shader: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let mut e = self.start(HwStage::Vertex, self.exporting_launch(&[shader], exports));
        let mut outputs = self.vertex_outputs(&mut e, shader)?;
        if exports.passes_primitive_id() {
            let id =
                if shader.stage() == Stage::Vertex { Arg::VertexPrimitiveId } else { Arg::PatchId };
            outputs.set_default(Slot::PrimitiveId, e.arg(id));
        }
        capture_wave(&mut e, self.feedback(), 0, &outputs);
        exports.create(&mut e, outputs);
        Ok(finish(e, true))
    }

    pub(super) fn legacy_geometry_programs(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        exports: &VertexExports,
    ) -> Selected<Vec<Program>> {
        let info = geometry.info.geometry;
        let (inputs, vertices) = geometry_inputs(geometry);
        let records = self.stream_records(exports);
        // As many vertices as fit into LDS, and at least those of one primitive.
        let fitting = (GROUP_LDS_BYTES / inputs.lds_stride().max(1)).max(vertices);
        let config = LegacyGeometry {
            es_vertex_dwords: inputs.lds_stride() / 4,
            group_vertices: fitting.min(WAVE_SIZE * vertices).min(MAX_GROUP_VERTICES),
            group_primitives: WAVE_SIZE,
            invocations: info.invocations.max(1),
            max_vertices: info.vertices_out,
            stream_dwords: records.each_ref().map(|record| record.dwords),
        };
        // All that one invocation emits is one element of the ring, whose descriptor has its size.
        let widest = config.stream_dwords.into_iter().max().unwrap_or(0);
        let ring_stride = u64::from(info.vertices_out) * u64::from(4 * widest);
        if ring_stride >= 1 << buffer::STRIDE.width {
            return Err(Diagnostic::chip_limit(
                "the geometry shader's max_vertices vertices take 16 KiB or more",
            ));
        }
        let mut programs = Vec::new();
        if let Some(source) = source.filter(|_| !self.chip.merges_stages) {
            programs.push(self.export_program(source, &inputs)?);
        }
        let merged_source = source.filter(|_| self.chip.merges_stages);
        programs.push(self.geometry_program(merged_source, geometry, &records, &config)?);
        programs.push(self.copy_program(exports, &records, &config));
        for program in &mut programs {
            program.config.legacy_gs = Some(config);
        }
        Ok(programs)
    }

    /// What a geometry shader must pass on of each stream's vertices.
    pub(super) fn stream_records(&self, exports: &VertexExports) -> [Record; STREAMS] {
        let nothing = Record::default();
        std::array::from_fn(|stream| {
            let exported = if stream == 0 { &exports.record } else { &nothing };
            stream_record(self.feedback(), stream as u8, exported)
        })
    }

    /// GFX8: the stage before the geometry shader.
    fn export_program(&self, shader: &Shader, record: &Record) -> Selected<Program> {
        let mut e = self.start(HwStage::Export, Launch::of(&[shader]));
        let outputs = self.vertex_outputs(&mut e, shader)?;
        e.because("outputs to the ES-GS ring");
        let ring = BufferAccess::new(e.ring_descriptor(Ring::EsGsWrite), Address::fixed(0));
        let wave_offset = e.arg(Arg::EsGsOffset);
        store_to_ring(&mut e, ring, wave_offset, 4, record.pack(&outputs));
        Ok(finish(e, true))
    }

    fn geometry_program(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        records: &[Record; STREAMS],
        config: &LegacyGeometry,
    ) -> Selected<Program> {
        let shaders: Vec<&Shader> = source.into_iter().chain([geometry]).collect();
        let (inputs, _) = geometry_inputs(geometry);
        let mut e = self.start(HwStage::Geometry, Launch::of(&shaders));
        e.config().gs_output_vertices = output_primitive_vertices(geometry);
        if self.chip.merges_stages {
            let threads = config.group_vertices.max(WAVE_SIZE);
            set_workgroup(&mut e, threads, config.group_vertices * inputs.lds_stride())?;
            self.pass_vertices_through_lds(&mut e, source, &inputs)?;
            begin_half(&mut e, Half::Second);
        }
        e.because("GS-VS ring");
        let sink = RingSink::new(&mut e, records, geometry);
        GeometryAbi::run(&mut Selector::new(&mut e, geometry, &self.resources), &inputs, &sink)?;

        e.because("end of the geometry wave");
        e.finish_ring_stores();
        if self.chip.merges_stages {
            e.end_if(&[], &[]);
        }
        // After the if, since a wave that has only vertex lanes must say that it is done too.
        let wave_id = wave_id(&mut e);
        e.send_message(message::GS_DONE, wave_id);
        Ok(finish(e, true))
    }

    /// Exports the vertices of stream 0, and captures those of any. A wave has only one stream's.
    fn copy_program(
        &self,
        exports: &VertexExports,
        records: &[Record; STREAMS],
        config: &LegacyGeometry,
    ) -> Program {
        let mut e = self.emitter(HwStage::Vertex, vec![Part::GsCopy, Stage::Geometry.into()]);
        self.exporting_launch(&[], exports).declare(&mut e);
        let feedback = self.feedback();
        let others: Vec<u8> = feedback.buffers.streams().filter(|&stream| stream != 0).collect();

        e.because("GS-VS ring");
        let descriptor = e.ring_descriptor(Ring::GsVsRead);
        let start = e.shl(e.arg(Arg::CopyVertexOffset), 2);
        let cache = Cache { slc: true, ..e.coherent() };
        let ring = BufferAccess { cache, ..BufferAccess::new(descriptor, Address::new(start, 0)) };
        let own_stream =
            if others.is_empty() { Operand::ZERO } else { e.arg_field(arg_field::COPIED_STREAM) };

        for stream in others.into_iter().chain([0]) {
            e.because("GS-VS ring");
            let is_own = e.alu(AluOp::Ieq, &[own_stream, u32::from(stream).into()]);
            e.when(is_own, |e| {
                let record = &records[usize::from(stream)];
                let outputs = load_emitted(e, ring, record, config.max_vertices);
                capture_wave(e, feedback, stream, &outputs);
                if stream == 0 {
                    exports.create(e, outputs);
                }
            });
        }
        finish(e, true)
    }
}

fn load_emitted(
    e: &mut Emitter,
    ring: BufferAccess,
    record: &Record,
    max_vertices: u32,
) -> Outputs {
    // The ring interleaves 16 lanes, each with `max_vertices` dwords for one component.
    let component_stride = 16 * 4 * max_vertices;
    let mut dwords = Vec::new();
    for component in 0..record.dwords {
        dwords.extend(e.buffer_load(ring.plus(component * component_stride), Size::Dwords(1)));
    }
    record.unpack(&dwords)
}

/// The number by which a geometry wave signs its messages.
fn wave_id(e: &mut Emitter) -> Operand {
    if e.chip().merges_stages {
        e.arg_field(arg_field::MERGED_GS_WAVE_ID)
    } else {
        e.arg(Arg::GsWaveId)
    }
}

/// Stores dwords `step` bytes apart. The ring's descriptor interleaves the lanes, so each takes an
/// instruction.
fn store_to_ring(
    e: &mut Emitter,
    start: BufferAccess,
    wave_offset: Operand,
    step: u32,
    dwords: Vec<Operand>,
) {
    let ring = start.to_ring(wave_offset, STREAMING);
    for (value, index) in dwords.into_iter().zip(0..) {
        e.buffer_store_dwords(ring.plus(index * step), &[value]);
    }
}

/// Puts vertices into the GS-VS ring, and tells the hardware of each.
struct RingSink<'a> {
    records: &'a [Record; STREAMS],
    /// For each stream, the descriptor of its part of the ring, and where this wave's share begins.
    parts: [(Operand, Operand); STREAMS],
    /// A bit for each stream that the shader emits to.
    active_streams: u8,
    max_vertices: u32,
    wave_id: Operand,
}

impl<'a> RingSink<'a> {
    fn new(e: &mut Emitter, records: &'a [Record; STREAMS], geometry: &Shader) -> Self {
        let max_vertices = geometry.info.geometry.vertices_out;
        let mut earlier_streams = 0;
        let parts = records.each_ref().map(|record| {
            let stride = 4 * max_vertices * record.dwords;
            let fields = [(buffer::STRIDE, stride), (buffer::NUM_RECORDS, WAVE_SIZE)];
            let start = e.add(e.arg(Arg::GsVsOffset), earlier_streams);
            earlier_streams += WAVE_SIZE * stride;
            (e.ring_with(Ring::GsVsWrite, &fields), start)
        });
        let active_streams = geometry.info.active_stream_mask;
        Self { records, parts, active_streams, max_vertices, wave_id: wave_id(e) }
    }

    fn send(&self, e: &mut Emitter, operation: u16, stream: u8) {
        let stream = u16::from(stream) << message::STREAM_SHIFT;
        e.send_message(message::GS | operation | stream, self.wave_id);
    }
}

impl VertexSink for RingSink<'_> {
    fn streams(&self) -> Vec<u8> {
        (0..STREAMS as u8).filter(|stream| self.active_streams >> stream & 1 != 0).collect()
    }

    fn emit(&self, e: &mut Emitter, stream: u8, outputs: &Outputs, counted: VertexCounts) {
        let (descriptor, wave_offset) = self.parts[usize::from(stream)];
        let dwords = self.records[usize::from(stream)].pack(outputs);
        // The ring has one component of all of an invocation's vertices, and then the next.
        let start = BufferAccess::new(descriptor, Address::new(e.shl(counted.in_all, 2), 0));
        store_to_ring(e, start, wave_offset, 4 * self.max_vertices, dwords);
        self.send(e, message::GS_OP_EMIT, stream);
    }

    fn end_strip(&self, e: &mut Emitter, stream: u8, counted: VertexCounts) -> Operand {
        self.send(e, message::GS_OP_CUT, stream);
        counted.in_all
    }
}
