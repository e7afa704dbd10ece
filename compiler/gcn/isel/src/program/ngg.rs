//! NGG without a geometry shader: each thread passes on one primitive as it came, and shades one
//! vertex.

use aco::{Opcode, Operand, Program, RegClass};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, HwStage, Ngg};
use gcn_isa::immediate::message;
use nir::Shader;

use super::{Plan, begin_half, finish, set_workgroup, store_vertex};
use crate::abi::{
    GroupCapture, Outputs, Record, StreamPrimitives, VertexExports, export_primitive, stream_record,
};
use crate::emit::{Emitter, Half, Rank, arg_field};
use crate::select::Selected;

const GROUP_THREADS: u32 = 128;
pub const GROUP_LDS_BYTES: u32 = 32 * 1024;

impl Plan<'_> {
    pub(super) fn ngg_program(
        &self,
        shader: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let captured = stream_record(self.feedback(), 0, &Record::default());
        // Captured vertices wait in LDS, and the workgroup has as many as fit.
        let threads = GROUP_THREADS.min(GROUP_LDS_BYTES / captured.lds_stride().max(1));
        let mut e = self.start(HwStage::Ngg, self.exporting_launch(&[shader], exports));
        e.config().ngg = Some(Ngg {
            group_vertices: threads,
            group_primitives: threads,
            threads_per_primitive: 1,
            invocations: 1,
            passthrough: true,
        });
        set_workgroup(&mut e, threads, 0)?;
        let mut shaded = None;
        if captured.dwords > 0 {
            shaded = Some(self.shade_and_capture(&mut e, shader, exports, &captured, threads)?);
        }
        if !e.chip().allocates_for_passthrough {
            request_export_space(&mut e, |e| {
                let vertices = e.arg_field(arg_field::NGG_GROUP_VERTICES);
                let primitives = e.arg_field(arg_field::NGG_GROUP_PRIMITIVES);
                (vertices, primitives)
            });
        }

        // The primitives go first, since they need nothing that the shader computes.
        begin_half(&mut e, Half::Second);
        let mut of_primitive = Outputs::default();
        of_primitive.set(Slot::PrimitiveId, 0, e.arg(Arg::GsPrimitiveId));
        // As for vertices, RDNA 3 stores the parameters first, and the other chips pass them on last.
        let stores_first = e.chip().stores_attributes_first;
        if stores_first {
            exports.create_params(&mut e, &of_primitive, true);
        }
        let primitive = e.arg(Arg::PackedPrimitive);
        export_primitive(&mut e, primitive);
        if !stores_first {
            exports.create_params(&mut e, &of_primitive, true);
        }
        e.end_if(&[], &[]);

        begin_half(&mut e, Half::First);
        let mut outputs = match shaded {
            Some(outputs) => outputs,
            None => self.vertex_outputs(&mut e, shader)?,
        };
        if exports.passes_primitive_id() {
            outputs.set_default(Slot::PrimitiveId, e.arg(Arg::PatchId));
        }
        exports.create(&mut e, outputs);
        e.end_if(&[], &[]);
        Ok(finish(e, true))
    }

    /// Runs the shader ahead of all exports, and hands its primitives to transform feedback. Gives
    /// the outputs that are to be exported.
    fn shade_and_capture(
        &self,
        e: &mut Emitter,
        shader: &Shader,
        exports: &VertexExports,
        captured: &Record,
        threads: u32,
    ) -> Selected<Outputs> {
        let scratch = threads * captured.lds_stride();
        set_workgroup(e, threads, scratch + GroupCapture::SCRATCH_BYTES)?;

        begin_half(e, Half::First);
        let outputs = self.vertex_outputs(e, shader)?;
        e.because("outputs to LDS");
        let thread = e.merged_thread_id();
        store_vertex(e, captured, thread, &outputs);
        let exported = e.end_if_with(&exports.record.pack(&outputs), &[]);

        let total = e.arg_field(arg_field::NGG_GROUP_PRIMITIVES);
        let primitives = StreamPrimitives {
            stream: 0,
            is_present: None,
            rank: Rank { index: e.merged_thread_id(), total },
            packed: e.arg(Arg::PackedPrimitive),
            record: captured,
            start: 0,
            stride: captured.lds_stride(),
        };
        let corners = self.rasterised_corners();
        GroupCapture { feedback: self.feedback(), corners, scratch }.run(e, &[primitives]);
        Ok(exports.record.unpack(&exported))
    }
}

/// The group's first wave announces how many vertices and primitives the group will export.
pub fn request_export_space(
    e: &mut Emitter,
    counts: impl FnOnce(&mut Emitter) -> (Operand, Operand),
) {
    e.because("NGG allocation");
    // The scalar AND also sets a flag if its result is not zero, which saves a comparison.
    let wave_bits = [e.arg(Arg::MergedWaveInfo), arg_field::MERGED_WAVE_INDEX.mask().into()];
    let (_, is_later_wave) = e.op_with_carry(Opcode::s_and_b32, RegClass::S1, &wave_bits);
    e.branch_on(is_later_wave.into());
    e.begin_else(&[]);
    let (vertices, primitives) = counts(e);
    let placed = e.shl(primitives, message::ALLOC_PRIMITIVES_SHIFT);
    let request = e.or(placed, vertices);
    e.send_message(message::GS_ALLOC_REQ, request);
    e.end_if(&[], &[]);
}
