//! What a load or a store asks of the Vulkan memory model.
//!
//! A store that is made *available* goes past the caches that others cannot see, and a load that is
//! made *visible* does not read from them. Either is a coherent access with a barrier beside it.

use nir::{Access, Indices, MemoryModes, Scope, Semantics};
use rspirv::spirv::MemoryAccess;

use super::Translator;
use super::annotations::MEMORY_OPERANDS;
use crate::Result;
use crate::module::{Id, Inst, NO_ID};

#[derive(Clone, Copy, Default)]
pub(super) struct MemoryOperands {
    pub access: Access,
    /// To whom a store is made available.
    available: Option<Scope>,
    /// Whose stores a load sees.
    visible: Option<Scope>,
}

impl Translator<'_, '_> {
    /// Takes a mask of memory operands, and the words that go with it, from the start of `words`.
    pub(super) fn memory_operands(
        &self,
        inst: &Inst,
        words: &mut &[u32],
    ) -> Result<MemoryOperands> {
        let Some(&mask) = words.split_off_first() else { return Ok(MemoryOperands::default()) };
        let mask = MEMORY_OPERANDS.read(inst, mask)?;
        let mut word_of =
            |flag| mask.contains(flag).then(|| words.split_off_first().copied().unwrap_or(NO_ID));
        let _alignment = word_of(MemoryAccess::ALIGNED);
        let mut scope_of = |flag| word_of(flag).map(|id| self.scope_of(id)).transpose();
        let available = scope_of(MemoryAccess::MAKE_POINTER_AVAILABLE)?;
        let visible = scope_of(MemoryAccess::MAKE_POINTER_VISIBLE)?;

        let mut access = Access::empty();
        access.set(Access::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
        // A coherent access reaches the whole device, which serves any scope.
        access.set(Access::COHERENT, available.or(visible).is_some());
        Ok(MemoryOperands { access, available, visible })
    }

    /// Comes before a load through `pointer`.
    pub(super) fn make_visible(&mut self, pointer: Id, operands: MemoryOperands) -> Result<()> {
        self.cache_barrier(pointer, operands.visible, Semantics::ACQUIRE | Semantics::MAKE_VISIBLE)
    }

    /// Comes after a store through `pointer`.
    pub(super) fn make_available(&mut self, pointer: Id, operands: MemoryOperands) -> Result<()> {
        let semantics = Semantics::RELEASE | Semantics::MAKE_AVAILABLE;
        self.cache_barrier(pointer, operands.available, semantics)
    }

    fn cache_barrier(
        &mut self,
        pointer: Id,
        to: Option<Scope>,
        semantics: Semantics,
    ) -> Result<()> {
        let Some(memory_scope) = to else { return Ok(()) };
        let modes = self.memory_of(pointer)?;
        // Shared memory has no cache, and a barrier would only keep its accesses apart.
        if modes != MemoryModes::SHARED {
            self.fence(Indices { memory_scope, semantics, modes, ..Indices::default() }, semantics);
        }
        Ok(())
    }
}
