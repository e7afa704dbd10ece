//! The values of the function being translated, and where each may be used.
//!
//! SPIR-V lets an instruction use any value that dominates it; NIR, only those of enclosing regions. A value that is
//! used further out *escapes*: the function is translated again, with that value passed through a local variable.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{Access, Intrinsic, Shape, Src, Type, VarId};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::value::{Pointer, Root, Storage, Val};
use crate::Result;
use crate::module::{Id, Inst};

struct Known {
    id: Id,
    value: Val,
    /// The region that made it.
    region: u32,
}

#[derive(Default)]
pub struct Scope {
    values: Vec<Known>,
    /// For each id, its place in `values`, or a stale one. A hash table would scatter neighbouring ids over the cache.
    positions: Vec<u32>,
    /// For every region so far, whether it is still being filled.
    open: Vec<bool>,
    current: usize,
    pub escaping: FxHashSet<Id>,
    /// Some value escaped that had no variable.
    pub incomplete: bool,
    /// The variables of phis, of escaping values and of exit flags.
    pub variables: FxHashMap<Id, VarId>,
}

impl Scope {
    pub fn new(id_bound: usize) -> Self {
        Self { positions: vec![0; id_bound], ..Self::default() }
    }

    /// Forgets all values, in a time that does not grow with the module.
    pub fn restart(&mut self, escaping: FxHashSet<Id>, instructions: usize) {
        let (values, positions) =
            (Vec::with_capacity(instructions), std::mem::take(&mut self.positions));
        *self = Self { values, positions, open: vec![true], escaping, ..Self::default() };
    }

    fn position(&self, id: Id) -> Option<usize> {
        let position = *self.positions.get(id as usize)? as usize;
        (self.values.get(position)?.id == id).then_some(position)
    }

    fn set(&mut self, id: Id, value: Val) {
        let known = Known { id, value, region: self.current as u32 };
        match self.position(id) {
            Some(position) => self.values[position] = known,
            None => {
                self.positions[id as usize] = self.values.len() as u32;
                self.values.push(known);
            }
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn in_region(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = std::mem::replace(&mut self.scope.current, self.scope.open.len());
        self.scope.open.push(true);
        fill(self)?;
        self.scope.open[self.scope.current] = false;
        self.scope.current = outer;
        Ok(())
    }

    pub(super) fn local(&mut self, name: String, ty: Type) -> (VarId, Pointer) {
        let var = self.b.local(&mut self.shader.variables, name, ty);
        (var, pointer_to(var))
    }

    /// The variable that holds a phi's or an escaping value's result. A phi that escapes has one of each.
    pub(super) fn variable_for(&mut self, inst: &Inst, is_phi: bool) -> Result<Pointer> {
        let key = if is_phi { !inst.result } else { inst.result };
        if let Some(&var) = self.scope.variables.get(&key) {
            return Ok(pointer_to(var));
        }
        let name = format!("{}{}", if is_phi { "phi" } else { "value" }, inst.result);
        let (var, pointer) = self.local(name, self.value_type(inst.ty)?);
        self.scope.variables.insert(key, var);
        Ok(pointer)
    }

    pub(super) fn define(&mut self, inst: &Inst, mut value: Val) -> Result<()> {
        match &mut value {
            Val::Vector(src) if self.b.shape(*src) != self.shape(inst.ty)? => {
                return Err(inst
                    .error(format!("the operands of {} do not fit its result type", inst.name())));
            }
            Val::Pointer(pointer) => pointer.access |= self.uniformity(inst.result),
            Val::Sampled(pair) if self.module.has(inst.result, Decoration::NonUniform) => {
                for pointer in Rc::make_mut(pair) {
                    pointer.access |= Access::NON_UNIFORM;
                }
            }
            _ => {}
        }
        if self.scope.escaping.contains(&inst.result) {
            let variable = self.variable_for(inst, false)?;
            self.store(&variable, &value)?;
        }
        self.scope.set(inst.result, value);
        Ok(())
    }

    pub(super) fn uniformity(&self, id: Id) -> Access {
        if self.module.has(id, Decoration::NonUniform) {
            Access::NON_UNIFORM
        } else {
            Access::empty()
        }
    }

    pub(super) fn value(&mut self, id: Id) -> Result<Val> {
        let known = self.scope.position(id).map(|position| &self.scope.values[position]);
        if let Some(Known { value, region, .. }) = known
            && (self.scope.open[*region as usize]
                || matches!(value, Val::Pointer(_) | Val::Sampled(_)))
        {
            return Ok(value.clone());
        }
        if let Some(pointer) = self.globals.get(&id) {
            return Ok(Val::Pointer(pointer.clone()));
        }
        self.check_size()?;
        let (inst, known) = (self.module.definition(id)?, known.map(|known| known.value.clone()));
        let value = match (self.constants.get(&id).cloned(), known) {
            _ if inst.op == Op::Undef => self.undefined(&self.value_type(inst.ty)?)?,
            (Some(constant), _) => self.materialize(&constant.ty, &mut &constant.scalars[..])?,
            (None, Some(_)) if self.scope.variables.contains_key(&id) => {
                let variable = self.variable_for(&inst, false)?;
                self.load(&variable)?
            }
            (None, Some(stale)) => {
                self.scope.escaping.insert(id);
                self.scope.incomplete = true;
                stale
            }
            (None, None) => {
                return Err(Diagnostic::error(format!("%{id} is used where it has no value")));
            }
        };
        self.scope.set(id, value.clone());
        Ok(value)
    }

    fn undefined(&mut self, ty: &Type) -> Result<Val> {
        match ty.shape() {
            Some(shape) => Ok(Val::Vector(self.b.undef(shape))),
            None => Val::composite(ty, |_, child| self.undefined(child)),
        }
    }

    /// A value to compute with or to store: a pointer into a buffer gives its address.
    pub(super) fn data(&mut self, id: Id) -> Result<Val> {
        match self.value(id)? {
            Val::Pointer(pointer @ Pointer { root: Root::Address(..), .. }) => {
                let deref = self.deref(&pointer)?;
                Ok(Val::Vector(self.b.simple(Intrinsic::DerefAddress, &[deref], Shape::new(1, 64))))
            }
            value => Ok(value),
        }
    }

    pub(super) fn vector(&mut self, id: Id) -> Result<Src> {
        self.data(id)?.vector()
    }

    /// The first `N` of some operands, which are scalars or vectors.
    pub(super) fn vectors<const N: usize>(&mut self, ids: &[Id]) -> Result<[Src; N]> {
        let vectors = ids
            .iter()
            .take(N)
            .map(|&id| self.vector(id))
            .collect::<Result<smallvec::SmallVec<[Src; 4]>>>()?;
        vectors[..].try_into().map_err(|_| Diagnostic::error("an operand is missing"))
    }
}

fn pointer_to(var: VarId) -> Pointer {
    Pointer::to(Root::Storage(Storage::Variable(var)), Access::empty())
}
