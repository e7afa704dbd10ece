//! Tells each output where transform feedback puts it.
//!
//! An output is captured if it has an `Offset`, or is a block's member that has one. Whatever lies
//! inside it follows without gaps, each number aligned to its size. In an array of blocks, each
//! block goes to the buffer after that of the one before.

use nir::{Type, XfbPlace};
use rspirv::spirv::{Decoration, ExecutionMode};

use crate::Result;
use crate::module::{Id, Subject};
use crate::to_nir::Translator;
use crate::to_nir::value::Storage;

impl Translator<'_, '_> {
    /// `storage` has the variables that the output `subject` has become.
    pub(super) fn place_captured(
        &mut self,
        storage: &Storage,
        subject: Subject,
        type_id: Id,
    ) -> Result<()> {
        let ty = self.ty(type_id)?;
        // An output that is too large is refused later, and must not be walked here.
        let is_too_large = ty.slot_count() > nir::limits::IO_SLOTS;
        if !self.has_mode(ExecutionMode::Xfb) || is_too_large {
            return Ok(());
        }
        if let Some((mut place, stride)) = self.declared_place(subject, subject) {
            self.pack(storage, &ty, &mut place, stride);
            return Ok(());
        }

        let (Storage::Split(_, members), Type::Struct(structure)) = (storage, ty.without_arrays())
        else {
            return Ok(());
        };
        let block = self.innermost(type_id)?.result;
        let blocks = ty.scalar_count() / ty.without_arrays().scalar_count().max(1);
        for ((member, field), index) in members.iter().zip(&structure.fields).zip(0..) {
            let Some((first, stride)) = self.declared_place((block, Some(index)), subject) else {
                continue;
            };
            for element in 0..blocks {
                let mut place = XfbPlace { buffer: first.buffer.saturating_add(element), ..first };
                self.pack(member, &field.ty, &mut place, stride);
            }
        }
        Ok(())
    }

    /// The place of `own` and its buffer's stride, if it is captured. A member may leave the
    /// buffer and the stride to its `variable`.
    fn declared_place(&self, own: Subject, variable: Subject) -> Option<(XfbPlace, u32)> {
        let module = self.module;
        let inherited =
            |kind| module.decoration(own, kind).or(module.decoration(variable, kind)).unwrap_or(0);
        let offset = module.decoration(own, Decoration::Offset)?;
        let place = XfbPlace { buffer: inherited(Decoration::XfbBuffer), offset };
        Some((place, inherited(Decoration::XfbStride)))
    }

    /// Puts a value of type `ty` at `next`, and moves that past it.
    fn pack(&mut self, storage: &Storage, ty: &Type, next: &mut XfbPlace, stride: u32) {
        if ty.scalar_count() == 0 {
            return;
        }
        let alignment = nir::widest_scalar(ty, 4);
        let align = |offset: u32| offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX);
        next.offset = align(next.offset);
        match (storage, ty) {
            (Storage::Variable(id), _) => {
                let variable = &mut self.shader.variables[*id];
                variable.xfb_places.push(*next);
                variable.xfb_stride = stride;
                next.offset = next.offset.saturating_add(alignment * ty.scalar_count());
            }
            (Storage::Split(_, members), Type::Struct(structure)) => {
                for (member, field) in members.iter().zip(&structure.fields) {
                    self.pack(member, &field.ty, next, stride);
                }
                next.offset = align(next.offset);
            }
            (Storage::Split(..), Type::Array(array)) => {
                for _ in 0..array.length {
                    self.pack(storage, &array.element, next, stride);
                }
            }
            _ => {}
        }
    }
}
