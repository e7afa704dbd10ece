//! The values of the function being translated, and where each may be used.
//!
//! A *region* is a side of an `if`, or the body of a loop. SPIR-V lets an instruction use any value
//! that dominates it; NIR, only those of enclosing regions. A value that is used further out
//! *escapes*: the function is translated again, with that value passed through a local variable.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{Access, Src, Type, VarId};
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

/// What a variable that the translation adds is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Local {
    /// Carries an input to this phi.
    Phi(Id),
    /// Carries this value out of its region.
    Escaping(Id),
    /// Says that an exit to this label is under way.
    ExitFlag(Id),
}

#[derive(Default)]
pub struct Scope {
    values: Vec<Known>,
    /// For each id, its place in `values`, or a stale one. A hash table would scatter neighbouring
    /// ids over the cache.
    positions: Vec<u32>,
    /// For every region so far, whether it is still being filled.
    open: Vec<bool>,
    /// The innermost open region.
    current: usize,
    pub escaping: FxHashSet<Id>,
    /// A value escaped that had no variable, so the code of this attempt is wrong.
    pub must_restart: bool,
    pub locals: FxHashMap<Local, VarId>,
}

impl Scope {
    pub fn new(id_bound: usize) -> Self {
        Self { positions: vec![0; id_bound], ..Self::default() }
    }

    /// Forgets all values, in a time that does not grow with the module.
    pub fn restart(&mut self, escaping: FxHashSet<Id>, instructions: usize) {
        let values = Vec::with_capacity(instructions);
        let positions = std::mem::take(&mut self.positions);
        *self = Self { values, positions, open: vec![true], escaping, ..Self::default() };
    }

    fn position(&self, id: Id) -> Option<usize> {
        let position = *self.positions.get(id as usize)? as usize;
        (self.values.get(position)?.id == id).then_some(position)
    }

    /// Whether the value may be used in the current region. A pointer may be used anywhere, since
    /// it is no instruction.
    fn is_visible(&self, known: &Known) -> bool {
        self.open[known.region as usize] || matches!(known.value, Val::Pointer(_) | Val::Sampled(_))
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
    /// Opens a region inside the current one, for as long as `fill` runs.
    pub(super) fn in_region(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = std::mem::replace(&mut self.scope.current, self.scope.open.len());
        self.scope.open.push(true);
        fill(self)?;
        self.scope.open[self.scope.current] = false;
        self.scope.current = outer;
        Ok(())
    }

    pub(super) fn local(&mut self, name: String, ty: Type) -> VarId {
        self.b.local(&mut self.shader.variables, name, ty)
    }

    pub(super) fn phi_variable(&mut self, phi: &Inst) -> Result<Pointer> {
        self.variable_for(Local::Phi(phi.result), "phi", phi)
    }

    fn escape_variable(&mut self, inst: &Inst) -> Result<Pointer> {
        self.variable_for(Local::Escaping(inst.result), "value", inst)
    }

    /// Finds or makes a variable that can hold the result of `inst`.
    fn variable_for(&mut self, purpose: Local, prefix: &str, inst: &Inst) -> Result<Pointer> {
        if let Some(&var) = self.scope.locals.get(&purpose) {
            return Ok(Pointer::to_variable(var));
        }
        let var = self.local(format!("{prefix}{}", inst.result), self.value_type(inst.ty)?);
        self.scope.locals.insert(purpose, var);
        Ok(Pointer::to_variable(var))
    }

    /// Makes `value` the result of an instruction.
    pub(super) fn define(&mut self, inst: &Inst, mut value: Val) -> Result<()> {
        match &mut value {
            Val::Vector(src) if self.b.shape(*src) != self.shape(inst.ty)? => {
                let message = format!("the operands of {} do not fit its result type", inst.name());
                return Err(inst.error(message));
            }
            Val::Pointer(pointer) => pointer.access |= self.uniformity(inst.result),
            Val::Sampled(pair) if self.module.has(inst.result, Decoration::NonUniform) => {
                for pointer in Rc::make_mut(pair) {
                    pointer.access |= Access::NON_UNIFORM;
                }
            }
            _ => {}
        }
        if self.shader.trace.wants_names() {
            self.keep_name(inst, &value)?;
        }
        if self.scope.escaping.contains(&inst.result) {
            let variable = self.escape_variable(inst)?;
            self.store(&variable, &value)?;
        }
        self.scope.set(inst.result, value);
        Ok(())
    }

    /// For the debugger, which shows parameters and named results as it does variables.
    fn keep_name(&mut self, inst: &Inst, value: &Val) -> Result<()> {
        let name = self.module.name((inst.result, None));
        let func = &self.b.func;
        let of = match value {
            _ if name.is_empty() => return Ok(()),
            // A swizzle of an older value has no instruction to say when it is defined.
            Val::Vector(src) if src.value.index() + 1 == func.instrs.len() => {
                nir::Named::Value(*src, self.value_type(inst.ty)?)
            }
            _ if inst.op == Op::FunctionParameter => {
                nir::Named::Reference(func.params.len() as u32 - 1)
            }
            _ => return Ok(()),
        };
        self.b.func.names.push(nir::SourceName { name, span: inst.span, of });
        Ok(())
    }

    /// The flag for an id that is decorated as differing between the invocations of a wave.
    pub(super) fn uniformity(&self, id: Id) -> Access {
        if self.module.has(id, Decoration::NonUniform) {
            Access::NON_UNIFORM
        } else {
            Access::empty()
        }
    }

    /// What an id stands for here. This may emit instructions: a constant is made again in each
    /// region that cannot see an earlier copy.
    pub(super) fn value(&mut self, id: Id) -> Result<Val> {
        let known = self.scope.position(id).map(|position| &self.scope.values[position]);
        if let Some(known) = known
            && self.scope.is_visible(known)
        {
            return Ok(known.value.clone());
        }
        if let Some(pointer) = self.globals.get(&id) {
            return Ok(Val::Pointer(pointer.clone()));
        }
        let out_of_reach = known.map(|known| known.value.clone());

        self.check_size()?;
        let inst = self.module.definition(id)?;
        let value = if inst.op == Op::Undef {
            self.undefined(&self.value_type(inst.ty)?)?
        } else if let Some(constant) = self.constants.get(&id).cloned() {
            self.materialize(&constant.ty, &mut &constant.scalars[..])?
        } else if let Some(value) = out_of_reach {
            self.escaped(&inst, value)?
        } else {
            return Err(Diagnostic::error(format!("%{id} is used where it has no value")));
        };
        self.scope.set(id, value.clone());
        Ok(value)
    }

    /// The result of `inst`, after its region has ended.
    fn escaped(&mut self, inst: &Inst, out_of_reach: Val) -> Result<Val> {
        if self.scope.locals.contains_key(&Local::Escaping(inst.result)) {
            let variable = self.escape_variable(inst)?;
            return self.load(&variable);
        }
        // This attempt goes on with the value that it may not use, to find the other escapes.
        self.scope.escaping.insert(inst.result);
        self.scope.must_restart = true;
        Ok(out_of_reach)
    }

    fn undefined(&mut self, ty: &Type) -> Result<Val> {
        match ty.shape() {
            Some(shape) => Ok(Val::Vector(self.b.undef(shape))),
            None => Val::composite(ty, |_, child| self.undefined(child)),
        }
    }

    /// A value to compute with or to store: a pointer becomes an address, or the numbers of a
    /// variable pointer.
    pub(super) fn data(&mut self, id: Id) -> Result<Val> {
        match self.value(id)? {
            Val::Pointer(pointer @ Pointer { root: Root::Address(..), .. }) => {
                let deref = self.deref(&pointer)?;
                Ok(self.address_of(deref))
            }
            Val::Pointer(Pointer { root: Root::Storage(Storage::Variable(var)), path, .. })
                if self.may_be_variable_pointer(id) =>
            {
                self.encode_pointer(var, &path)
            }
            value => Ok(value),
        }
    }

    pub(super) fn vector(&mut self, id: Id) -> Result<Src> {
        self.data(id)?.vector()
    }

    /// The first `N` of some operands, which are scalars or vectors.
    pub(super) fn vectors<const N: usize>(&mut self, ids: &[Id]) -> Result<[Src; N]> {
        let mut vectors = smallvec::SmallVec::<[Src; 4]>::new();
        for &id in ids.iter().take(N) {
            vectors.push(self.vector(id)?);
        }
        vectors[..].try_into().map_err(|_| Diagnostic::error("an operand is missing"))
    }
}
