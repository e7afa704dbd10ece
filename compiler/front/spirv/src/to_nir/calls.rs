//! Parameters, arguments and results.
//!
//! A NIR function takes only vectors and derefs, and returns nothing. So a result comes back
//! through a pointer, which is the first parameter, and a larger argument goes through a variable.

use nir::{Access, FunctionId, Param, Shape, Src, Type};
use rspirv::spirv::Op;

use super::Translator;
use super::types::DEMANDS;
use super::value::{Pointer, Root, Storage, Val};
use crate::Result;
use crate::module::{Id, Inst};

/// How an argument reaches the callee.
enum Passing {
    Vector(Shape),
    /// A pointer, an image or a sampler.
    Reference(Type),
    /// An image and its sampler, as two references.
    Sampled(Type),
    /// A matrix, array or struct, through a variable of the caller.
    Copy(Type),
}

impl Translator<'_, '_> {
    /// Sorts the call graph topologically: peels off each function that no remaining one calls.
    /// What is left lies on a cycle, or is called from one.
    pub(super) fn refuse_recursion(&self) -> Result<()> {
        let mut callers = vec![0; self.calls.len()];
        for &callee in self.calls.iter().flatten() {
            callers[callee] += 1;
        }
        // Every function but the entry point is here because something calls it.
        let mut ready = if callers[0] == 0 { vec![0] } else { Vec::new() };
        while let Some(function) = ready.pop() {
            for &callee in &self.calls[function] {
                callers[callee] -= 1;
                if callers[callee] == 0 {
                    ready.push(callee);
                }
            }
        }
        let Some(stuck) = callers.iter().position(|&count| count > 0) else { return Ok(()) };
        let name = &self.shader.functions[stuck].name;
        let message = format!("recursion is not allowed, and `{name}` takes part in it");
        Err(self.module.definition(self.functions[stuck])?.error(message))
    }

    fn passing(&self, type_id: Id) -> Result<Passing> {
        // A pointer is no value, unless it is an address in a buffer.
        let Ok(ty) = self.value_type(type_id) else {
            return Ok(Passing::Reference(self.variable_type(type_id)?));
        };
        Ok(match (&ty, ty.shape()) {
            (_, Some(shape)) => Passing::Vector(shape),
            (Type::Image(image), _) if image.usage == nir::ImageUse::Combined => {
                Passing::Sampled(ty)
            }
            (Type::Image(_) | Type::Sampler, _) => Passing::Reference(ty),
            _ => Passing::Copy(ty),
        })
    }

    /// What a function or a call returns, unless that is `void`.
    pub(super) fn result_type(&self, inst: &Inst) -> Result<Option<Type>> {
        if self.module.definition(inst.ty)?.op == Op::TypeVoid {
            return Ok(None);
        }
        Ok(Some(self.value_type(inst.ty)?))
    }

    /// Gives the function being built a pointer parameter.
    pub(super) fn add_reference(&mut self, ty: Type) -> Pointer {
        self.b.func.params.push(Param::Pointer(ty.clone()));
        Pointer::to(Root::Param(self.b.func.params.len() as u32 - 1, ty), Access::empty())
    }

    pub(super) fn add_parameter(&mut self, inst: &Inst) -> Result<()> {
        self.b.at(inst.span);
        let value = match self.passing(inst.ty)? {
            Passing::Vector(shape) => {
                self.b.func.params.push(Param::Value(shape));
                Val::Vector(self.b.load_param(self.b.func.params.len() as u32 - 1))
            }
            Passing::Reference(ty) => Val::Pointer(Pointer {
                access: self.access((inst.result, None)),
                ..self.add_reference(ty)
            }),
            Passing::Sampled(ty) => {
                Val::Sampled([self.add_reference(ty.clone()), self.add_reference(ty)].into())
            }
            Passing::Copy(ty) => {
                let copy = self.add_reference(ty);
                self.load(&copy)?
            }
        };
        self.define(inst, value)
    }

    pub(super) fn call(&mut self, inst: &Inst) -> Result<()> {
        let mut arguments = Vec::new();
        let mut result = None;
        if let Some(ty) = self.result_type(inst)? {
            let variable = Pointer::to_variable(self.local("return_tmp".into(), ty));
            arguments.push(self.deref(&variable)?);
            result = Some(variable);
        }
        for &id in inst.args_from(1) {
            self.add_argument(id, &mut arguments)?;
        }

        let callee = self.note_call(inst.arg(0));
        self.b.call(callee, &arguments);
        self.return_if_launched();
        let Some(result) = result else { return Ok(()) };
        let value = self.load(&result)?;
        self.define(inst, value)
    }

    fn add_argument(&mut self, id: Id, arguments: &mut Vec<Src>) -> Result<()> {
        match self.passing(self.module.type_of(id)?)? {
            Passing::Vector(_) => arguments.push(self.vector(id)?),
            Passing::Reference(_) => {
                let pointer = self.pointer(id)?;
                arguments.push(self.reference(&pointer)?);
            }
            Passing::Sampled(_) => {
                for pointer in self.image_and_sampler(id)?.iter() {
                    arguments.push(self.reference(pointer)?);
                }
            }
            Passing::Copy(ty) => {
                let copy = Pointer::to_variable(self.local("argument".into(), ty));
                let value = self.data(id)?;
                self.store(&copy, &value)?;
                arguments.push(self.deref(&copy)?);
            }
        }
        Ok(())
    }

    /// A deref to pass to a function.
    fn reference(&mut self, pointer: &Pointer) -> Result<Src> {
        // A deref has no flags, so those of the member that it points at go on the whole variable.
        if let Root::Storage(Storage::Variable(var)) = pointer.root {
            self.shader.variables[var].access |= pointer.access & DEMANDS;
        }
        self.deref(pointer)
    }

    /// Adds an edge to the call graph. The first call of a function queues it for translation.
    fn note_call(&mut self, function: Id) -> FunctionId {
        let callee = *self.function_numbers.entry(function).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() - 1
        });
        if let Some(calls) = self.calls.last_mut() {
            calls.push(callee);
        }
        FunctionId(callee as u32)
    }
}
