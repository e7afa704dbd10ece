//! NGG without a geometry shader: each thread passes on one primitive as it came, and shades one
//! vertex.

use aco::{Opcode, Operand, Program, RegClass};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, HwStage, Ngg};
use gcn_isa::immediate::message;
use nir::Shader;

use super::{Plan, begin_half, finish, set_workgroup};
use crate::abi::{Launch, Outputs, VertexExports, export_primitive};
use crate::emit::{Emitter, Half, arg_field};
use crate::select::Selected;

const GROUP_THREADS: u32 = 128;

impl Plan<'_> {
    pub(super) fn ngg_program(
        &self,
        shader: &Shader,
        exports: &VertexExports,
    ) -> Selected<Program> {
        let shaders = [shader];
        let launch = Launch { exports_view: exports.view_as_layer, ..Launch::of(&shaders) };
        let mut e = self.start(HwStage::Ngg, launch);
        e.config().ngg = Some(Ngg {
            group_vertices: GROUP_THREADS,
            group_primitives: GROUP_THREADS,
            threads_per_primitive: 1,
            invocations: 1,
            passthrough: true,
        });
        set_workgroup(&mut e, GROUP_THREADS, 0)?;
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
        let mut outputs = self.vertex_outputs(&mut e, shader)?;
        if exports.passes_primitive_id() {
            outputs.set_default(Slot::PrimitiveId, e.arg(Arg::PatchId));
        }
        exports.create(&mut e, outputs);
        e.end_if(&[], &[]);
        Ok(finish(e, true))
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
