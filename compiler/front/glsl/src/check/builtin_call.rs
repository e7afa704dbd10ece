//! The rules of built-in functions that their signatures cannot express.

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::{ImageFormat, Op};

use super::{Checked, Checker};
use crate::builtin::constants::MAX_VERTEX_STREAMS;
use crate::builtin::intrinsic::Intrinsic;
use crate::builtin::textures::Sampling;
use crate::hir::{ExprId, ExprKind, Storage};
use crate::language::NEVER;
use crate::qualifiers::Memory;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn check_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<()> {
        let first = arguments.first().copied();
        let root =
            first.and_then(|first| self.program.root_variable(first)).map(|id| &self.program[id]);
        let (storage, format) = (
            root.map(|it| it.storage),
            root.map_or(ImageFormat::Unknown, |it| it.qualifiers.layout.format()),
        );
        let memory = first.map_or(Memory::empty(), |first| self.memory_qualifiers(first));
        let last = arguments.last().and_then(|&last| self.program[last].integer()).unwrap_or(0);
        if matches!(intrinsic, Intrinsic::Core(Op::EmitStreamVertex | Op::EndStreamPrimitive))
            && last != 0
        {
            self.shader.other_stream = Some(span);
        }
        let problem = match intrinsic {
            Intrinsic::Interpolate(_) if storage != Some(Storage::Input) => {
                "only an input can be interpolated"
            }
            Intrinsic::Interpolate(_)
                if matches!(self.program[arguments[0]].kind, ExprKind::Swizzle(_))
                    && !self.language.since(440, NEVER) =>
            {
                "before GLSL 4.40, the swizzle must come after the interpolation"
            }
            Intrinsic::Atomic(_) if self.program[arguments[0]].ty == Type::AtomicCounter => {
                return Ok(());
            }
            Intrinsic::Atomic(_)
                if matches!(storage, None | Some(Storage::Buffer | Storage::Shared)) =>
            {
                return self.write_to(arguments[0]);
            }
            Intrinsic::Atomic(_) => "atomic functions work on `buffer` and `shared` variables only",
            Intrinsic::Image(Op::ImageRead | Op::ImageSparseRead) | Intrinsic::ImageAtomic(_)
                if memory.contains(Memory::WRITEONLY) =>
            {
                "this image is `writeonly`"
            }
            Intrinsic::Image(Op::ImageWrite) | Intrinsic::ImageAtomic(_)
                if memory.contains(Memory::READONLY) =>
            {
                "this image is `readonly`"
            }
            Intrinsic::ImageAtomic(_)
                if storage == Some(Storage::Uniform)
                    && !matches!(
                        format,
                        ImageFormat::R32i | ImageFormat::R32ui | ImageFormat::R32f
                    ) =>
            {
                "atomics need an image whose format is `r32i`, `r32ui` or `r32f`"
            }
            Intrinsic::Sample(features) if self.has_distant_offset(features, arguments) => {
                "a texel offset must be from -32 to 31"
            }
            Intrinsic::Sample(features)
                if features.contains(Sampling::COMPONENT) && !(0..4).contains(&last) =>
            {
                "the component must be from 0 to 3"
            }
            Intrinsic::Core(Op::EmitStreamVertex | Op::EndStreamPrimitive)
                if !(0..MAX_VERTEX_STREAMS.into()).contains(&last) =>
            {
                "the stream must be from 0 to 3"
            }
            Intrinsic::Subgroup(_, Some(rspirv::spirv::GroupOperation::ClusteredReduce))
                if last < 1 || last.count_ones() != 1 =>
            {
                "the size of a cluster must be a power of two"
            }
            Intrinsic::ControlBarrier(rspirv::spirv::Scope::Workgroup)
                if self.stage == Stage::TessControl && !self.is_in_straight_main() =>
            {
                "in a tessellation control shader, `barrier()` must be in `main`, outside all control flow and before any `return`"
            }
            _ => return Ok(()),
        };
        self.fail(span, problem)
    }

    fn has_distant_offset(&self, features: Sampling, arguments: &[ExprId]) -> bool {
        let later = Sampling::CLAMP | Sampling::SPARSE | Sampling::BIAS | Sampling::COMPONENT;
        let offset = arguments.iter().rev().nth((features & later).iter().count());
        let values = offset
            .filter(|_| features.intersects(Sampling::OFFSET | Sampling::OFFSETS))
            .and_then(|&it| self.program[it].folded());
        values.is_some_and(|values| values.iter().any(|&bits| !(-32..32).contains(&(bits as i32))))
    }

    fn is_in_straight_main(&self) -> bool {
        self.context.function.is_some_and(|id| &*self.program[id].name == "main")
            && !self.context.in_control_flow
            && !self.state.has_returned
    }
}
