//! Building vectors, matrices, arrays and structs, and taking them apart.
//!
//! Only vectors exist in NIR. Anything larger is a tree of [`Val`]s here, and taking it apart or
//! putting it together emits nothing.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{AluOp, Shape, Src};
use rspirv::spirv::Op;
use smallvec::SmallVec;

use super::Translator;
use super::types::{MAX_DEPTH, child_of};
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

/// `OpVectorShuffle`'s index for a component whose value does not matter.
const ANY_COMPONENT: u32 = u32::MAX;

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
    pub(super) fn composite(&mut self, inst: &Inst) -> Result<Option<Val>> {
        Ok(Some(match inst.op {
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => self.value(inst.arg(0))?,
            Op::CompositeExtract => {
                let mut value = self.value(inst.arg(0))?;
                for &index in inst.args_from(1) {
                    value = value.child(index)?;
                }
                value
            }
            Op::CompositeInsert => {
                let part = self.data(inst.arg(0))?;
                let whole = self.value(inst.arg(1))?;
                self.insert(whole, inst.args_from(2), part)?
            }
            // A vector may be made of smaller vectors.
            Op::CompositeConstruct if self.shape(inst.ty).is_ok() => {
                let mut scalars = SmallVec::<[Src; 4]>::new();
                for &id in inst.args {
                    scalars.extend(self.vector(id)?.scalars());
                }
                self.join(&scalars)?
            }
            Op::CompositeConstruct => {
                let ty = self.value_type(inst.ty)?;
                self.count_copied(ty.scalar_count() as usize)?;
                let children = inst.args.iter().map(|&id| self.data(id)).collect::<Result<_>>()?;
                let value = Val::Composite(Rc::new(children));
                check_fit(&value, &ty)?;
                value
            }
            Op::VectorShuffle => self.shuffle(inst)?,
            Op::VectorExtractDynamic => {
                let [vector, index] = self.vectors(inst.args)?;
                Val::Vector(self.pick_component(vector, index))
            }
            Op::VectorInsertDynamic => {
                let [vector, scalar, index] = self.vectors(inst.args)?;
                // Each component compares its own position with the index.
                let positions =
                    self.b.constant(&[0, 1, 2, 3][..vector.components.into()], self.b.bits(index));
                let chosen = self.b.ieq(positions, index);
                Val::Vector(self.b.bcsel(chosen, scalar, vector))
            }
            Op::Select => {
                let condition = self.vector(inst.arg(0))?;
                let a = self.data(inst.arg(1))?;
                let b = self.data(inst.arg(2))?;
                self.select(condition, &a, &b)?
            }
            _ => return Ok(None),
        }))
    }

    /// The constituents of a composite that names just one, which stands for all.
    pub(super) fn replicated(&mut self, inst: &Inst) -> Result<Vec<Id>> {
        // A cooperative matrix never has more than one.
        let is_cooperative = self.matrices.contains_key(&inst.ty);
        let count = if is_cooperative { 1 } else { self.value_type(inst.ty)?.length() as usize };
        self.count_copied(count)?;
        Ok(vec![inst.arg(0); count])
    }

    fn join(&mut self, scalars: &[Src]) -> Result<Val> {
        match scalars.len() {
            1..=4 => Ok(Val::Vector(self.b.vec(scalars))),
            count => Err(Diagnostic::error(format!("a vector cannot have {count} components"))),
        }
    }

    fn shuffle(&mut self, inst: &Inst) -> Result<Val> {
        let [first, second] = self.vectors(inst.args)?;
        let mut scalars = SmallVec::<[Src; 4]>::new();
        for &index in inst.args_from(2) {
            scalars.push(match first.scalars().chain(second.scalars()).nth(index as usize) {
                Some(scalar) => scalar,
                None if index == ANY_COMPONENT => self.b.undef(Shape::new(1, self.b.bits(first))),
                None => return Err(inst.error(format!("OpVectorShuffle has no component {index}"))),
            });
        }
        self.join(&scalars)
    }

    /// A copy of `whole` that has `part` where the indices in `path` lead.
    pub(super) fn insert(&mut self, whole: Val, path: &[u32], part: Val) -> Result<Val> {
        let Some((&index, rest)) = path.split_first() else {
            if let (Val::Vector(_), Val::Composite(_)) = (&whole, &part) {
                return Err(Diagnostic::error("an inserted value has the wrong type"));
            }
            return Ok(part);
        };
        if path.len() > MAX_DEPTH as usize {
            let message = "OpCompositeInsert has more indices than any type has levels";
            return Err(Diagnostic::error(message));
        }
        let child = self.insert(whole.child(index)?, rest, part)?;
        match whole {
            Val::Composite(mut children) => {
                self.count_copied(children.len())?;
                Rc::make_mut(&mut children)[index as usize] = child;
                Ok(Val::Composite(children))
            }
            _ => {
                let mut scalars: SmallVec<[Src; 4]> = whole.vector()?.scalars().collect();
                scalars[index as usize] = child.vector()?;
                self.join(&scalars)
            }
        }
    }

    fn select(&mut self, condition: Src, a: &Val, b: &Val) -> Result<Val> {
        match (a, b) {
            (Val::Vector(a), Val::Vector(b)) => Ok(Val::Vector(self.b.bcsel(condition, *a, *b))),
            (Val::Composite(a), Val::Composite(b)) => {
                let children = a.iter().zip(b.iter()).map(|(a, b)| self.select(condition, a, b));
                Ok(Val::Composite(Rc::new(children.collect::<Result<_>>()?)))
            }
            _ => Err(Diagnostic::error(
                "OpSelect between images, samplers or pointers of this class is not supported",
            )),
        }
    }

    /// Registers cannot be indexed, so an index that is not constant takes a chain of selects.
    pub(super) fn pick_component(&mut self, vector: Src, index: Src) -> Src {
        if let Some(known) = self.b.func.constant(index)
            && known < vector.components.into()
        {
            return vector.channel(known as u8);
        }
        let mut picked = vector.channel(0);
        for position in 1..vector.components {
            let is_here = self.b.alu_imm(AluOp::Ieq, index, position.into());
            picked = self.b.bcsel(is_here, vector.channel(position), picked);
        }
        picked
    }
}

/// Keeps a value from nesting deeper than its type, whose depth is limited.
fn check_fit(value: &Val, ty: &nir::Type) -> Result<()> {
    let Val::Composite(children) = value else { return Ok(()) };
    if ty.shape().is_some() || children.len() != ty.length() as usize {
        return Err(Diagnostic::error(
            "the operands of OpCompositeConstruct do not fit its result type",
        ));
    }
    for (child, index) in children.iter().zip(0..) {
        check_fit(child, &child_of(ty, index)?)?;
    }
    Ok(())
}
