//! The rules of `GL_KHR_memory_scope_semantics` for the scopes and semantics that end the arguments
//! of an atomic or a barrier.

use hir::{ExprId, Intrinsic, Mode, Signature};
use rspirv::spirv::{MemorySemantics as Semantics, Op, Scope};

use super::{Checked, Checker};

const ORDERS: Semantics =
    Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
/// What only Vulkan's memory model has, of the semantics.
const OF_MEMORY_MODEL: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE);
const KINDS_OF_MEMORY: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);

/// What is wrong with one pair of arguments, if anything. `op` is what the pair orders: a
/// comparison that fails is a load.
fn problem(op: Op, memory: Semantics, semantics: Semantics) -> Option<&'static str> {
    let acquires = semantics.intersects(Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE);
    let releases = semantics.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE);
    let is_barrier = matches!(op, Op::MemoryBarrier | Op::ControlBarrier);
    Some(match op {
        _ if !KINDS_OF_MEMORY.contains(memory) => {
            "the kinds of memory must be made of the `gl_StorageSemantics` constants"
        }
        _ if !(ORDERS | OF_MEMORY_MODEL).contains(semantics) => {
            "the semantics must be made of the `gl_Semantics` constants"
        }
        _ if (semantics & ORDERS).bits().count_ones() > 1 => {
            "to both acquire and release, use `gl_SemanticsAcquireRelease` alone"
        }
        Op::AtomicLoad if releases => "a load, or a comparison that fails, cannot release",
        Op::AtomicStore if acquires => "a store cannot acquire",
        Op::MemoryBarrier if !acquires && !releases => "a memory barrier must acquire or release",
        _ if is_barrier && !semantics.is_empty() && memory.is_empty() => {
            "a barrier that acquires or releases must name some kind of memory"
        }
        _ if is_barrier && semantics.contains(Semantics::VOLATILE) => {
            "a barrier cannot be volatile"
        }
        _ if semantics.contains(Semantics::MAKE_AVAILABLE) && !releases => {
            "`gl_SemanticsMakeAvailable` needs a release"
        }
        _ if semantics.contains(Semantics::MAKE_VISIBLE) && !acquires => {
            "`gl_SemanticsMakeVisible` needs an acquire"
        }
        _ => return None,
    })
}

impl Checker<'_> {
    /// Does nothing for a call that has no such arguments.
    pub(super) fn check_ordering(
        &mut self,
        intrinsic: Intrinsic,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Checked<()> {
        let (op, scope_count) = match intrinsic {
            Intrinsic::Atomic(op) | Intrinsic::ImageAtomic(op) => (op, 1),
            Intrinsic::ScopedBarrier if arguments.len() == 4 => (Op::ControlBarrier, 2),
            Intrinsic::ScopedBarrier => (Op::MemoryBarrier, 1),
            _ => return Ok(()),
        };
        let own = signature.parameters.iter().take_while(|(_, mode)| *mode != Mode::Constant);
        let Some((scopes, pairs)) = arguments[own.count()..].split_at_checked(scope_count) else {
            return Ok(());
        };
        for &scope in scopes {
            self.program.uses_memory_model |= self.scope(scope)? == Scope::QueueFamily;
        }
        for (&[memory, semantics], op) in pairs.as_chunks().0.iter().zip([op, Op::AtomicLoad]) {
            let span = self.program[memory].span.to(self.program[semantics].span);
            let memory = Semantics::from_bits_retain(self.fixed_number(memory)?);
            let semantics = Semantics::from_bits_retain(self.fixed_number(semantics)?);
            if let Some(problem) = problem(op, memory, semantics) {
                return self.fail(span, problem);
            }
            self.program.uses_memory_model |=
                semantics.intersects(OF_MEMORY_MODEL) || memory.contains(Semantics::OUTPUT_MEMORY);
        }
        Ok(())
    }

    /// The value of an integer that decides what kind of instruction or type is made.
    pub(super) fn fixed_number(&mut self, expr: ExprId) -> Checked<u32> {
        let span = self.program[expr].span;
        match self.program[expr].folded_integer() {
            Some(number) => Ok(number as u32),
            None => self.fail(span, "this must be a constant integer that cannot be specialised"),
        }
    }

    pub(super) fn scope(&mut self, expr: ExprId) -> Checked<Scope> {
        use Scope::{Device, Invocation, QueueFamily, Subgroup, Workgroup};
        match Scope::from_u32(self.fixed_number(expr)?) {
            Some(scope @ (Device | Workgroup | Subgroup | Invocation | QueueFamily)) => Ok(scope),
            _ => self.fail(self.program[expr].span, "this must be one of the `gl_Scope` constants"),
        }
    }
}
