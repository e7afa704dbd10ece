//! The geometry pipeline before NGG, in which only a hardware VS can export.
//!
//! A geometry shader therefore writes its vertices to a ring, and a *copy shader* reads them back and exports them.

use aco::{Operand, Program, Storage};
use core_pipeline::executable::gcn::{Arg, HwStage, LegacyGeometry, Ring};
use core_pipeline::{Part, Slot, Stage};
use core_source::Diagnostic;
use gcn_isa::Cache;
use gcn_isa::descriptor::buffer;
use gcn_isa::immediate::message;
use nir::Shader;

use super::{Plan, begin_half, finish, geometry_inputs, output_primitive_vertices, set_workgroup};
use crate::abi::{Launch, Outputs, Record, VertexExports};
use crate::emit::{Address, BufferAccess, Emitter, Size};
use crate::select::{Selected, Selector};
use crate::stage::{GeometryAbi, VertexSink};

const WAVE_SIZE: u32 = 64;
const MAX_GROUP_VERTICES: u32 = 255;
const GROUP_LDS_BYTES: u32 = 32 * 1024;

/// What passes through a ring is read once, and by another compute unit.
const STREAMING: Cache = Cache { glc: true, slc: true, dlc: false };

impl Plan<'_> {
    /// A vertex or evaluation shader that exports for itself.
    pub(super) fn hardware_vertex_program(
        &self,
        shader: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let mut e = self.start(
            HwStage::Vertex,
            Launch { exports_view: exports.view_as_layer, ..Launch::of(&[shader]) },
        );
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
        let ((inputs, vertices), info) = (geometry_inputs(geometry), geometry.info.geometry);
        let fitting = (GROUP_LDS_BYTES / inputs.lds_stride().max(1)).max(vertices);
        let config = LegacyGeometry {
            es_vertex_dwords: inputs.lds_stride() / 4,
            group_vertices: fitting.min(WAVE_SIZE * vertices).min(MAX_GROUP_VERTICES),
            group_primitives: WAVE_SIZE,
            invocations: info.invocations.max(1),
            max_vertices: info.vertices_out,
            stream_dwords: [exports.record.dwords, 0, 0, 0],
        };
        if u64::from(info.vertices_out) * u64::from(4 * exports.record.dwords)
            >= 1 << buffer::STRIDE.width
        {
            return Err(Diagnostic::chip_limit(
                "the geometry shader's max_vertices vertices take 16 KiB or more",
            ));
        }
        let mut programs = Vec::new();
        if let Some(source) = source.filter(|_| !self.chip.merges_stages) {
            programs.push(self.export_program(source, &inputs)?);
        }
        programs.push(self.geometry_program(
            source.filter(|_| self.chip.merges_stages),
            geometry,
            &exports.record,
            &config,
        )?);
        programs.push(self.copy_program(exports, &config));
        programs.iter_mut().for_each(|program| program.config.legacy_gs = Some(config));
        Ok(programs)
    }

    /// GFX8: the stage before the geometry shader.
    fn export_program(&self, shader: &Shader, record: &Record) -> Selected<Program> {
        let mut e = self.start(HwStage::Export, Launch::of(&[shader]));
        let outputs = self.vertex_outputs(&mut e, shader)?;
        e.because("outputs to the ES-GS ring");
        let descriptor = e.ring_descriptor(Ring::EsGsWrite);
        store_to_ring(&mut e, descriptor, Arg::EsGsOffset, Operand::ZERO, 4, record.pack(&outputs));
        Ok(finish(e, true))
    }

    fn geometry_program(
        &self,
        source: Option<&Shader>,
        geometry: &Shader,
        outputs: &Record,
        config: &LegacyGeometry,
    ) -> Selected<Program> {
        let (shaders, (inputs, _)): (Vec<&Shader>, _) =
            (source.into_iter().chain([geometry]).collect(), geometry_inputs(geometry));
        let mut e = self.start(HwStage::Geometry, Launch::of(&shaders));
        e.config().gs_output_vertices = output_primitive_vertices(geometry);
        if self.chip.merges_stages {
            set_workgroup(
                &mut e,
                config.group_vertices.max(WAVE_SIZE),
                config.group_vertices * inputs.lds_stride(),
            )?;
            self.pass_vertices_through_lds(&mut e, source, &inputs)?;
            begin_half(&mut e, 1);
        }
        e.because("GS-VS ring");
        let stride = 4 * config.max_vertices * outputs.dwords;
        let descriptor = e.ring_with(
            Ring::GsVsWrite,
            &[(buffer::STRIDE, stride), (buffer::NUM_RECORDS, WAVE_SIZE)],
        );
        let wave_id = |e: &mut Emitter| {
            if self.chip.merges_stages {
                e.field(e.arg(Arg::MergedWaveInfo), 16, 8)
            } else {
                e.arg(Arg::GsWaveId)
            }
        };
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
        let (descriptor, start) =
            (e.ring_descriptor(Ring::GsVsRead), e.shl(e.arg(Arg::CopyVertexOffset), 2));
        let cache = Cache { slc: true, ..e.coherent() };
        let ring = BufferAccess { cache, ..BufferAccess::new(descriptor, Address::new(start, 0)) };
        let load =
            |dword| e.buffer_load(ring.plus(dword * config.max_vertices * 64), Size::Dwords(1))[0];
        let dwords: Vec<Operand> = (0..exports.record.dwords).map(load).collect();
        exports.create(&mut e, exports.record.unpack(&dwords));
        finish(e, true)
    }
}

/// Stores dwords `step` bytes apart. The ring's descriptor interleaves the lanes, so each takes an instruction.
fn store_to_ring(
    e: &mut Emitter,
    descriptor: Operand,
    wave_offset: Arg,
    start: Operand,
    step: u32,
    dwords: Vec<Operand>,
) {
    let plain = BufferAccess::new(descriptor, Address::new(start, 0));
    let ring = BufferAccess {
        wave_offset: e.arg(wave_offset),
        cache: STREAMING,
        storage: Storage::VMEM_OUTPUT,
        ..plain
    };
    for (value, index) in dwords.into_iter().zip(0..) {
        e.buffer_store(ring.plus(index * step), Size::Dwords(1), &[value]);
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
        let start = e.shl(index, 2);
        store_to_ring(
            e,
            self.descriptor,
            Arg::GsVsOffset,
            start,
            4 * self.max_vertices,
            self.record.pack(outputs),
        );
        e.send_message(message::GS | message::GS_OP_EMIT, self.wave_id);
    }

    fn end_strip(&self, e: &mut Emitter) {
        e.send_message(message::GS | message::GS_OP_CUT, self.wave_id);
    }
}
