//! The rules of built-in functions that their signatures cannot express.

use std::ops::Range;

use core_pipeline::Stage;
use core_source::Span;
use features::AmdInstruction;
use hir::{ExprId, ExprKind, Intrinsic, Memory, Sampling, Storage, Type, Variable};
use rspirv::spirv::{GroupOperation, Op, Scope};

use super::uniform::takes_atomics;
use super::{Checked, Checker};
use crate::builtin::constants::MAX_VERTEX_STREAMS;
use crate::gate::NEVER;

const TEXEL_OFFSETS: Range<i32> = -32..32;

/// Whether the last argument of a subgroup operation is the size of a cluster.
fn has_cluster(op: Op, operation: Option<GroupOperation>, arguments: &[ExprId]) -> bool {
    operation == Some(GroupOperation::ClusteredReduce)
        || (op == Op::GroupNonUniformRotateKHR && arguments.len() == 3)
}

impl Checker<'_> {
    pub(super) fn check_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<()> {
        // Wherever a constant matters below, it is the last argument.
        let constant = arguments.last().and_then(|&last| self.program[last].integer()).unwrap_or(0);
        match intrinsic {
            Intrinsic::Interpolate(_) => self.check_interpolant(arguments[0], span),
            Intrinsic::Amd(AmdInstruction::InterpolateAtVertex) => {
                self.check_vertex_read(arguments[0], constant, span)
            }
            Intrinsic::Interlock(op) => self.check_interlock(op, span),
            Intrinsic::Atomic(op) => self.check_atomic(op, arguments[0], span),
            Intrinsic::Image(_) | Intrinsic::ImageAtomic(_) => {
                self.check_image_access(intrinsic, arguments[0], span)
            }
            Intrinsic::Sample(features) if self.has_distant_offset(features, arguments) => {
                self.fail(span, "a texel offset must be from -32 to 31")
            }
            Intrinsic::Sample(features) if self.has_bad_component(features, arguments) => {
                self.fail(span, "the component must be from 0 to 3")
            }
            Intrinsic::Core(Op::EmitStreamVertex | Op::EndStreamPrimitive) => {
                self.check_stream(constant, span)
            }
            Intrinsic::Subgroup(op, operation)
                if has_cluster(op, operation, arguments)
                    && !u128::try_from(constant).is_ok_and(u128::is_power_of_two) =>
            {
                self.fail(span, "the size of a cluster must be a power of two")
            }
            Intrinsic::ControlBarrier(Scope::Workgroup) if self.stage == Stage::TessControl => {
                self.check_patch_barrier(span)
            }
            _ => Ok(()),
        }
    }

    /// The variable that `expr` is, or is a part of.
    fn root(&self, expr: ExprId) -> Option<&Variable> {
        Some(&self.program[self.program.root_variable(expr)?])
    }

    fn check_interpolant(&mut self, input: ExprId, span: Span) -> Checked<()> {
        if self.root(input).is_none_or(|variable| variable.storage != Storage::Input) {
            return self.fail(span, "only an input can be interpolated");
        }
        let is_swizzled = matches!(self.program[input].kind, ExprKind::Swizzle(_));
        if is_swizzled && !self.language.since(440, NEVER) {
            return self
                .fail(span, "before GLSL 4.40, the swizzle must come after the interpolation");
        }
        Ok(())
    }

    fn check_vertex_read(&mut self, input: ExprId, vertex: i128, span: Span) -> Checked<()> {
        if !(0..3).contains(&vertex) {
            return self.fail(span, "the vertex must be 0, 1 or 2");
        }
        self.check_interpolant(input, span)
    }

    /// Every fragment must enter the ordered section once, and then leave it.
    fn check_interlock(&mut self, op: Op, span: Span) -> Checked<()> {
        if !self.is_always_reached() {
            let rule = "must be in `main`, outside control flow and before any `return`";
            return self.fail(span, format!("a call that begins or ends an interlock {rule}"));
        }
        let calls_before = usize::from(op == Op::EndInvocationInterlockEXT);
        if self.state.interlock_calls != calls_before {
            return self.fail(span, "an interlock must begin once, and then end once");
        }
        self.state.interlock_calls += 1;
        Ok(())
    }

    fn is_always_reached(&self) -> bool {
        let is_in_main = self.context.function.is_some_and(|id| &*self.program[id].name == "main");
        is_in_main && !self.context.in_control_flow && !self.state.has_returned
    }

    fn has_bad_component(&self, features: Sampling, arguments: &[ExprId]) -> bool {
        // Only a bias comes after the component.
        let last = arguments.len() - 1 - usize::from(features.contains(Sampling::BIAS));
        let component = self.program[arguments[last]].integer().unwrap_or(0);
        features.contains(Sampling::COMPONENT) && !(0..4).contains(&component)
    }

    fn check_atomic(&mut self, op: Op, target: ExprId, span: Span) -> Checked<()> {
        if self.program[target].ty == Type::AtomicCounter {
            return Ok(());
        }
        match self.root(target).map(|variable| variable.storage) {
            // What a buffer reference points to is in no variable.
            None | Some(Storage::Buffer | Storage::Shared | Storage::Payload) => {
                if op == Op::AtomicLoad { self.whole_value(target) } else { self.write_to(target) }
            }
            _ => self.fail(span, "atomic functions work on `buffer` and `shared` variables only"),
        }
    }

    fn check_image_access(
        &mut self,
        intrinsic: Intrinsic,
        image: ExprId,
        span: Span,
    ) -> Checked<()> {
        let is_atomic = matches!(intrinsic, Intrinsic::ImageAtomic(_));
        let (reads, writes) = match intrinsic {
            Intrinsic::Image(Op::ImageRead | Op::ImageSparseRead)
            | Intrinsic::ImageAtomic(Op::AtomicLoad) => (true, false),
            Intrinsic::Image(Op::ImageWrite) | Intrinsic::ImageAtomic(Op::AtomicStore) => {
                (false, true)
            }
            _ => (is_atomic, is_atomic),
        };
        let memory = self.memory_qualifiers(image);
        if reads && memory.contains(Memory::WRITEONLY) {
            return self.fail(span, "this image is `writeonly`");
        }
        if writes && memory.contains(Memory::READONLY) {
            return self.fail(span, "this image is `readonly`");
        }
        // A parameter has no format to check.
        if is_atomic
            && let Some(variable) = self.root(image)
            && variable.storage == Storage::Uniform
            && !takes_atomics(variable.qualifiers.layout.format())
        {
            let formats = "`r32i`, `r32ui` or `r32f`, or else `r64i` or `r64ui`";
            return self.fail(span, format!("atomics need an image whose format is {formats}"));
        }
        Ok(())
    }

    fn has_distant_offset(&self, features: Sampling, arguments: &[ExprId]) -> bool {
        if !features.intersects(Sampling::OFFSET | Sampling::OFFSETS) {
            return false;
        }
        let after_offset =
            Sampling::CLAMP | Sampling::SPARSE | Sampling::BIAS | Sampling::COMPONENT;
        let later_arguments = (features & after_offset).iter().count();
        let offset = arguments[arguments.len() - 1 - later_arguments];
        let Some(values) = self.program[offset].folded() else { return false };
        values.iter().any(|&bits| !TEXEL_OFFSETS.contains(&(bits as i32)))
    }

    fn check_stream(&mut self, stream: i128, span: Span) -> Checked<()> {
        // Only the linker knows the output primitive, which must then be points.
        if stream != 0 {
            self.shader.other_stream = Some(span);
        }
        if !(0..MAX_VERTEX_STREAMS.into()).contains(&stream) {
            return self.fail(span, "the stream must be from 0 to 3");
        }
        Ok(())
    }

    /// Every invocation of a patch must be sure to reach the barrier.
    fn check_patch_barrier(&mut self, span: Span) -> Checked<()> {
        if self.is_always_reached() {
            return Ok(());
        }
        let message = "in a tessellation control shader, `barrier()` must be in `main`, outside \
                       all control flow and before any `return`";
        self.fail(span, message)
    }
}
