//! The geometry pipeline before NGG, in which only a hardware VS can export.
//!
//! A geometry shader therefore writes its vertices to a ring, and a *copy shader* reads them back
//! and exports them.

use aco::{Operand, Program};
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry, Ring};
use core_pipeline::{Part, Slot, Stage};
use core_source::Diagnostic;
use gcn_isa::Cache;
use gcn_isa::descriptor::buffer;
use gcn_isa::immediate::message;
use nir::Shader;

use super::{Plan, begin_half, finish, geometry_inputs, output_primitive_vertices, set_workgroup};
use crate::abi::{Launch, Outputs, Record, VertexExports};
use crate::emit::{Address, BufferAccess, Emitter, Half, Size, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::{GeometryAbi, VertexSink};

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
        let shaders = [shader];
        let launch = Launch { exports_view: exports.view_as_layer, ..Launch::of(&shaders) };
        let mut e = self.start(HwStage::Vertex, launch);
        let mut outputs = self.vertex_outputs(&mut e, shader)?;
        if exports.passes_primitive_id() {
            let id =
                if shader.stage() == Stage::Vertex { Arg::VertexPrimitiveId } else { Arg::PatchId };
            outputs.set_default(Slot::PrimitiveId, e.arg(id));
        }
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
        // As many vertices as fit into LDS, and at least those of one primitive.
        let fitting = (GROUP_LDS_BYTES / inputs.lds_stride().max(1)).max(vertices);
        let config = LegacyGeometry {
            es_vertex_dwords: inputs.lds_stride() / 4,
            group_vertices: fitting.min(WAVE_SIZE * vertices).min(MAX_GROUP_VERTICES),
            group_primitives: WAVE_SIZE,
            invocations: info.invocations.max(1),
            max_vertices: info.vertices_out,
            stream_dwords: [exports.record.dwords, 0, 0, 0],
        };
        // All that one invocation emits is one element of the ring, whose descriptor has its size.
        let ring_stride = u64::from(info.vertices_out) * u64::from(4 * exports.record.dwords);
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
        programs.push(self.geometry_program(merged_source, geometry, &exports.record, &config)?);
        programs.push(self.copy_program(exports, &config));
        for program in &mut programs {
            program.config.legacy_gs = Some(config);
        }
        Ok(programs)
    }

    /// GFX8: the stage before the geometry shader.
    fn export_program(&self, shader: &Shader, record: &Record) -> Selected<Program> {
        let mut e = self.start(HwStage::Export, Launch::of(&[shader]));
        let outputs = self.vertex_outputs(&mut e, shader)?;
        e.because("outputs to the ES-GS ring");
        let ring = BufferAccess::new(e.ring_descriptor(Ring::EsGsWrite), Address::fixed(0));
        store_to_ring(&mut e, ring, Arg::EsGsOffset, 4, record.pack(&outputs));
        Ok(finish(e, true))
    }

    fn geometry_program(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        outputs: &Record,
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
        let stride = 4 * config.max_vertices * outputs.dwords;
        let fields = [(buffer::STRIDE, stride), (buffer::NUM_RECORDS, WAVE_SIZE)];
        let descriptor = e.ring_with(Ring::GsVsWrite, &fields);
        let sink = RingSink {
            record: outputs,
            max_vertices: config.max_vertices,
            descriptor,
            wave_id: wave_id(&mut e),
        };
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

    /// Exports the vertices of stream 0.
    fn copy_program(&self, exports: &VertexExports, config: &LegacyGeometry) -> Program {
        let mut e = self.emitter(HwStage::Vertex, vec![Part::GsCopy, Stage::Geometry.into()]);
        Launch { exports_view: exports.view_as_layer, ..Launch::of(&[]) }.declare(&mut e);
        e.because("GS-VS ring");
        let descriptor = e.ring_descriptor(Ring::GsVsRead);
        let start = e.shl(e.arg(Arg::CopyVertexOffset), 2);
        let cache = Cache { slc: true, ..e.coherent() };
        let ring = BufferAccess { cache, ..BufferAccess::new(descriptor, Address::new(start, 0)) };
        // The ring interleaves 16 lanes, each with `max_vertices` dwords for one component.
        let component_stride = 16 * 4 * config.max_vertices;
        let mut dwords = Vec::new();
        for component in 0..exports.record.dwords {
            dwords.extend(e.buffer_load(ring.plus(component * component_stride), Size::Dwords(1)));
        }
        exports.create(&mut e, exports.record.unpack(&dwords));
        finish(e, true)
    }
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
    wave_offset: Arg,
    step: u32,
    dwords: Vec<Operand>,
) {
    let ring = start.to_ring(e.arg(wave_offset), STREAMING);
    for (value, index) in dwords.into_iter().zip(0..) {
        e.buffer_store_dwords(ring.plus(index * step), &[value]);
    }
}

/// Puts vertices into the GS-VS ring, and tells the hardware of each.
struct RingSink<'a> {
    record: &'a Record,
    max_vertices: u32,
    descriptor: Operand,
    wave_id: Operand,
}

impl VertexSink for RingSink<'_> {
    fn emit(&self, e: &mut Emitter, outputs: &Outputs, index: Operand, _: Operand) {
        // The ring has one component of all of an invocation's vertices, and then the next.
        let start = BufferAccess::new(self.descriptor, Address::new(e.shl(index, 2), 0));
        store_to_ring(e, start, Arg::GsVsOffset, 4 * self.max_vertices, self.record.pack(outputs));
        e.send_message(message::GS | message::GS_OP_EMIT, self.wave_id);
    }

    fn end_strip(&self, e: &mut Emitter) {
        e.send_message(message::GS | message::GS_OP_CUT, self.wave_id);
    }
}
