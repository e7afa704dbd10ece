//! Vulkan's memory model, and the scopes and semantics that a source may give to an atomic or a
//! barrier.
//!
//! In GLSL's own model, being `coherent` is a decoration of the variable. In Vulkan's, each store
//! says to whom it makes its value *available*, and each load whose stores it makes *visible*. An
//! access that is *private* takes no part in any of that.

use rspirv::spirv::{Capability, ImageOperands, MemoryAccess, Op, Scope, Word};

use super::module::ids;
use super::{Lowering, NO_VALUE};
use crate::{ExprId, Memory, Mode, Signature};

/// The scope and the memory semantics of an atomic operation.
#[derive(Clone, Copy)]
pub struct Ordering {
    pub scope: Scope,
    pub semantics: u32,
    /// Those of a comparison that fails.
    pub unequal_semantics: u32,
}

impl Lowering<'_> {
    pub(super) fn scope_id(&mut self, scope: Scope) -> Word {
        if scope == Scope::Device && self.program.uses_memory_model {
            self.module.require(Capability::VulkanMemoryModelDeviceScope);
        }
        self.uint(scope as u32)
    }

    /// The scope of a built-in that is meant for every invocation there is.
    pub(super) fn widest_scope(&self) -> Scope {
        if self.program.uses_memory_model { Scope::QueueFamily } else { Scope::Device }
    }

    /// What Vulkan's model adds to a load or a store, with the scope that goes with that.
    pub(super) fn memory_demands(
        &mut self,
        memory: Memory,
        op: Op,
    ) -> (MemoryAccess, Option<Word>) {
        let mut access = MemoryAccess::empty();
        let scope = memory.scope().map(|scope| self.scope_id(scope));
        let is_shared = scope.is_some() || memory.contains(Memory::NON_PRIVATE);
        access.set(MemoryAccess::MAKE_POINTER_VISIBLE, scope.is_some() && op == Op::Load);
        access.set(MemoryAccess::MAKE_POINTER_AVAILABLE, scope.is_some() && op == Op::Store);
        access.set(MemoryAccess::NON_PRIVATE_POINTER, is_shared);
        access.set(MemoryAccess::VOLATILE, memory.contains(Memory::VOLATILE));
        (access, scope)
    }

    /// The same for a read or a write of the texels of `image`.
    pub(super) fn texel_demands(&mut self, image: ExprId, op: Op) -> (ImageOperands, Option<Word>) {
        const COUNTERPARTS: [(MemoryAccess, ImageOperands); 4] = [
            (MemoryAccess::MAKE_POINTER_VISIBLE, ImageOperands::MAKE_TEXEL_VISIBLE),
            (MemoryAccess::MAKE_POINTER_AVAILABLE, ImageOperands::MAKE_TEXEL_AVAILABLE),
            (MemoryAccess::NON_PRIVATE_POINTER, ImageOperands::NON_PRIVATE_TEXEL),
            (MemoryAccess::VOLATILE, ImageOperands::VOLATILE_TEXEL),
        ];
        let memory = self.program.qualifiers_on_path(image).map(|it| it.memory).collect();
        let op = if op == Op::ImageWrite { Op::Store } else { Op::Load };
        let (access, scope) = self.memory_demands(memory, op);
        let demanded = COUNTERPARTS.into_iter().filter(|&(flag, _)| access.contains(flag));
        (demanded.map(|(_, operand)| operand).collect(), scope)
    }

    /// The numbers that some arguments give, which the front end has found to be constant.
    fn constants(&self, arguments: &[ExprId]) -> Vec<u32> {
        arguments.iter().map(|&it| self.program[it].integer().unwrap_or(0) as u32).collect()
    }

    /// Parts the arguments of an atomic from those at their end that give its ordering: a scope,
    /// and then kinds of memory and semantics in pairs.
    pub(super) fn split_ordering<'e>(
        &self,
        signature: &Signature,
        arguments: &'e [ExprId],
    ) -> (&'e [ExprId], Ordering) {
        let own = signature.parameters.iter().take_while(|(_, mode)| *mode != Mode::Constant);
        let (own, rest) = arguments.split_at(own.count());
        let numbers = self.constants(rest);
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
        let scope = numbers.first().and_then(|&scope| Scope::from_u32(scope));
        let ordering = Ordering {
            scope: scope.unwrap_or(self.widest_scope()),
            semantics: number(1) | number(2),
            unequal_semantics: number(3) | number(4),
        };
        (own, ordering)
    }

    /// The arguments are one or two scopes, the kinds of memory, and the semantics.
    pub(super) fn scoped_barrier(&mut self, arguments: &[ExprId]) -> Word {
        let numbers = self.constants(arguments);
        let [ref scopes @ .., memory, semantics] = numbers[..] else { return NO_VALUE };
        let mut operands = Vec::new();
        for scope in scopes.iter().filter_map(|&scope| Scope::from_u32(scope)) {
            operands.push(self.scope_id(scope));
        }
        operands.push(self.uint(memory | semantics));
        let op = if scopes.len() == 2 { Op::ControlBarrier } else { Op::MemoryBarrier };
        self.effect(op, ids(&operands));
        NO_VALUE
    }
}
