//! Loads from places and stores to them.
//!
//! In a buffer, a value does not always have its own SPIR-V type. A boolean is kept as an integer,
//! and an array or a structure has a type with offsets in it. So there the first is converted, and
//! the others are copied part by part.

use rspirv::dr::Operand;
use rspirv::spirv::{MemoryAccess, Op, Word};

use super::Lowering;
use super::expression::shape;
use super::module::{ids, literal};
use super::place::{Part, Place, Pointer};
use crate::memory_layout::scalar_bytes;
use crate::{Contents, Numeric, Scalar};

impl Lowering<'_> {
    /// The pointer as one id.
    pub(super) fn address(&mut self, pointer: &Pointer) -> Word {
        if pointer.path.is_empty() {
            return pointer.base;
        }
        let pointee = self.stored_type_id(&pointer.ty, pointer.rules);
        let ty = self.pointer_type(pointer.class, pointee);
        let mut operands = ids(&[pointer.base]);
        operands.extend(ids(&pointer.path));
        self.instruction(Op::AccessChain, ty, operands)
    }

    pub(super) fn load(&mut self, place: &Place) -> Word {
        match place {
            Place::Value(value, _) => *value,
            Place::Pointer(pointer) => self.load_pointer(pointer),
            Place::Swizzle(vector, components) => {
                let value = self.load_pointer(vector);
                self.shuffle(value, shape(&vector.ty), components)
            }
        }
    }

    fn load_pointer(&mut self, pointer: &Pointer) -> Word {
        if let Some(count) = self.parts_to_copy(pointer) {
            let mut parts = Vec::new();
            for index in 0..count {
                let part = self.step(pointer.clone(), Part::Fixed(index));
                parts.push(self.load_pointer(&part));
            }
            return self.op(Op::CompositeConstruct, &pointer.ty, &parts);
        }
        let address = self.address(pointer);
        let ty = self.stored_type_id(&pointer.ty, pointer.rules);
        let operands = self.access_operands(&[address], pointer, Op::Load);
        let value = self.instruction(Op::Load, ty, operands);
        match booleans_in_buffer(pointer) {
            Some(shape) => self.convert(value, shape.with_scalar(Scalar::Uint), Scalar::Bool),
            None => value,
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Word) {
        match place {
            Place::Value(..) => self.refuse("this cannot be assigned to"),
            Place::Pointer(pointer) => self.store_pointer(pointer, value),
            // Each component alone, since other invocations may be writing the others.
            Place::Swizzle(vector, components) => {
                for (index, &component) in (0..).zip(components) {
                    let target = self.step(vector.clone(), Part::Fixed(component.into()));
                    let scalar = self.extract(value, &place.ty(), index);
                    self.store_pointer(&target, scalar);
                }
            }
        }
    }

    pub(super) fn store_pointer(&mut self, pointer: &Pointer, mut value: Word) {
        if let Some(count) = self.parts_to_copy(pointer) {
            for index in 0..count {
                let target = self.step(pointer.clone(), Part::Fixed(index));
                let part = self.extract(value, &pointer.ty, index);
                self.store_pointer(&target, part);
            }
            return;
        }
        if let Some(shape) = booleans_in_buffer(pointer) {
            value = self.convert(value, shape, Scalar::Uint);
        }
        let address = self.address(pointer);
        let operands = self.access_operands(&[address, value], pointer, Op::Store);
        self.effect(Op::Store, operands);
    }

    /// The operands of a load or a store. Behind a buffer reference, they must give the alignment.
    pub(super) fn access_operands(
        &mut self,
        required: &[Word],
        pointer: &Pointer,
        op: Op,
    ) -> Vec<Operand> {
        let (mut access, scope) = if self.program.uses_memory_model {
            self.memory_demands(pointer.memory, op)
        } else if pointer.memory.is_coherent() {
            // Without Vulkan's memory model, a volatile access is the only way to be coherent.
            (MemoryAccess::VOLATILE, None)
        } else {
            (MemoryAccess::empty(), None)
        };
        access.set(MemoryAccess::ALIGNED, pointer.align.is_some());
        let mut operands = ids(required);
        if !access.is_empty() {
            operands.push(access.into());
        }
        if let Some(align) = pointer.align {
            // SPIR-V wants at least a scalar's own alignment, whatever the block promises.
            operands.push(literal(scalar_bytes(&pointer.ty).max(align as u32)));
        }
        operands.extend(scope.map(Operand::IdRef));
        operands
    }

    /// The number of parts, if the pointer is to an array or a structure in a buffer.
    fn parts_to_copy(&mut self, pointer: &Pointer) -> Option<u32> {
        if pointer.rules.is_none() || pointer.ty.numeric().is_some() {
            return None;
        }
        if pointer.ty.contains(Contents::SPECIALISED) {
            self.refuse(
                "an array in a buffer that a specialisation constant sizes cannot be copied as a \
                 whole",
            );
        }
        let count = pointer.ty.part_count()?;
        if self.must_stop() { None } else { Some(count) }
    }
}

fn booleans_in_buffer(pointer: &Pointer) -> Option<Numeric> {
    let shape = pointer.ty.numeric()?;
    (shape.scalar == Scalar::Bool && pointer.rules.is_some()).then_some(shape)
}
