//! Sends each intrinsic to the code for its subject.

use core_pipeline::Stage;
use core_pipeline::executable::r600::{Buffer, DriverValue, SystemValue};
use nir::Indices;
use nir::Intrinsic::{self, *};
use r600_isa::{AluOp, CfOp, TexOp};

use super::Selector;
use super::emit::{Selected, Vector, masked_vector, vector};
use crate::ir::{Spaces, Src};

const PRELOADED: &[(Intrinsic, SystemValue)] = &[
    (LoadVertexId, SystemValue::VertexId),
    (LoadInstanceId, SystemValue::InstanceId),
    (LoadPrimitiveId, SystemValue::PrimitiveId),
    (LoadInvocationId, SystemValue::InvocationId),
    (LoadSampleId, SystemValue::SampleId),
];

const FROM_DRIVER: &[(Intrinsic, DriverValue)] = &[
    (LoadBaseVertex, DriverValue::BaseVertex),
    (LoadBaseInstance, DriverValue::BaseInstance),
    (LoadDrawId, DriverValue::DrawId),
    (LoadViewIndex, DriverValue::ViewIndex),
];

/// The instruction for each derivative, and whether it is fine.
const DERIVATIVES: &[(Intrinsic, (TexOp, bool))] = &[
    (Ddx, (TexOp::GetGradientsH, false)),
    (DdxCoarse, (TexOp::GetGradientsH, false)),
    (DdxFine, (TexOp::GetGradientsH, true)),
    (Ddy, (TexOp::GetGradientsV, false)),
    (DdyCoarse, (TexOp::GetGradientsV, false)),
    (DdyFine, (TexOp::GetGradientsV, true)),
];

fn look_up<T: Copy>(table: &[(Intrinsic, T)], intrinsic: Intrinsic) -> Option<T> {
    table.iter().find(|row| row.0 == intrinsic).map(|row| row.1)
}

/// The feature that needs an intrinsic which this family has no instructions for.
fn feature(intrinsic: Intrinsic) -> &'static str {
    match intrinsic {
        LoadGlobal | StoreGlobal | GlobalAtomic | GlobalAtomicSwap => "buffer device addresses",
        LoadFragShadingRate => "variable-rate shading",
        LoadBarycentricCoord | LoadBarycentricCoordCentroid | LoadBarycentricCoordSample => {
            "barycentric coordinates"
        }
        ImageSparseLoad => "sparse images",
        ImageFragmentMask | ImageFragmentLoad => "fragment masks",
        BeginInvocationInterlock | EndInvocationInterlock => "fragment interlock",
        LoadFullyCovered => "the test for fully covered fragments",
        ShaderClock | DeviceClock => "clocks",
        CubeFace => "AMD's functions for cube faces",
        _ => "subgroup operations",
    }
}

impl Selector<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        if self.function[value].shape.components == 0 {
            return self.effect(intrinsic, indices, value).map(|()| Vector::default());
        }
        if let Some((op, fine)) = look_up(DERIVATIVES, intrinsic) {
            if fine && !self.out.chip().fine_derivatives {
                return self.out.lacks("fine derivatives");
            }
            return Ok(self.gradient(op, fine, self.vector(srcs[0]), Spaces::empty()));
        }
        match intrinsic {
            LoadInput
            | LoadInterpolatedInput
            | LoadPerVertexInput
            | LoadOutput
            | LoadPerVertexOutput => self.load_slot(intrinsic, indices, value),
            LoadBarycentricPixel
            | LoadBarycentricCentroid
            | LoadBarycentricSample
            | LoadBarycentricAtSample
            | LoadBarycentricAtOffset => self.barycentrics(intrinsic, indices, srcs),
            LoadSsbo if self.is_in_gds(indices) => self.load_counters(indices, value),
            SsboAtomic | SsboAtomicSwap if self.is_in_gds(indices) => {
                self.counter_atomic(indices, value)
            }
            LoadUbo | LoadSsbo => self.load_bound(indices, value),
            LoadPushConstant => self.load_unbound(Buffer::PushConstants, indices, value),
            LoadConstant => self.load_unbound(Buffer::ShaderData, indices, value),
            GetSsboSize => self.storage_size(indices, srcs[0]),
            SsboAtomic | SsboAtomicSwap => {
                let target = self.storage_target(indices, srcs[0], srcs[1])?;
                self.atomic(target, indices.atomic_op, &srcs[2..], value)
            }
            LoadShared => {
                Ok(self.out.read_lds(self.shared_address(indices, srcs[0]), self.needed(value)))
            }
            SharedAtomic | SharedAtomicSwap => self.shared_atomic(indices, value),
            LoadScratch => Ok(self.load_array(indices, value)),
            ImageLoad | ImageAtomic | ImageAtomicSwap | ImageSize | ImageSamples => {
                self.image(intrinsic, indices, value)
            }
            _ => self.system_value(intrinsic, self.needed(value)),
        }
    }

    fn refuse<T>(&self, intrinsic: Intrinsic) -> Selected<T> {
        self.out.lacks(format_args!("{} (`{}`)", feature(intrinsic), intrinsic.name()))
    }

    /// The intrinsics without a result.
    fn effect(&mut self, intrinsic: Intrinsic, indices: &Indices, value: nir::Value) -> Selected {
        let srcs = &self.function[value].srcs;
        match intrinsic {
            StoreOutput | StorePerVertexOutput => self.store_slot(indices, srcs)?,
            EmitVertex => self.emit_vertex(indices.stream),
            EndPrimitive => self.out.flow(CfOp::CutVertex, indices.stream, Spaces::OUTPUT),
            StoreSsbo => self.store_to_buffer(indices, srcs)?,
            StoreShared => {
                self.out.write_lds(self.shared_address(indices, srcs[1]), self.vector(srcs[0]))
            }
            StoreScratch => self.store_array(indices, srcs[0], srcs[1]),
            ImageStore => {
                self.image(intrinsic, indices, value)?;
            }
            Barrier => self.barrier(indices),
            Demote | DemoteIf => self.discard(srcs.first().copied(), false),
            Terminate | TerminateIf => self.discard(srcs.first().copied(), true),
            _ => return self.refuse(intrinsic),
        }
        Ok(())
    }

    fn system_value(&mut self, intrinsic: Intrinsic, mask: u8) -> Selected<Vector> {
        let mut axes = |value: fn(u8) -> SystemValue| {
            Ok(masked_vector(mask, |axis| self.out.system_value(value(axis as u8))))
        };
        let scalar = match intrinsic {
            LoadTessCoordXy => return axes(SystemValue::TessCoord),
            LoadLocalInvocationId => return axes(SystemValue::LocalId),
            LoadWorkgroupId => return axes(SystemValue::WorkgroupId),
            LoadFragCoord => return Ok(self.frag_coord(mask)),
            LoadPointCoord => return self.point_coord(),
            LoadNumWorkgroups => {
                let counts =
                    (0..3).map(|axis| self.out.driver_value(DriverValue::NumWorkgroups(axis)));
                return counts.collect::<Selected<Vec<Src>>>().map(vector);
            }
            LoadSamplePos => {
                let sample = self.out.system_value(SystemValue::SampleId);
                return self.sample_position(sample);
            }
            LoadFrontFace => {
                let face = self.out.system_value(SystemValue::Face);
                self.out.alu(AluOp::SetgtDx10, &[face, Src::ZERO])
            }
            LoadSampleMaskIn => self.sample_mask(),
            LoadHelperInvocation => self.fragment.began_as_helper,
            IsHelperInvocation => self.is_helper()?,
            LoadPatchVerticesIn if self.shader.stage() == Stage::TessControl => {
                Src::int(self.patches()?.vertices_in)
            }
            LoadPatchVerticesIn => Src::int(self.patches()?.vertices_out),
            _ => match (look_up(PRELOADED, intrinsic), look_up(FROM_DRIVER, intrinsic)) {
                (Some(value), _) => self.out.system_value(value),
                (_, Some(value)) => self.out.driver_value(value)?,
                _ => return self.refuse(intrinsic),
            },
        };
        Ok(vector([scalar]))
    }
}
