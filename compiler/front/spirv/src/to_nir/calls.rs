//! Parameters, arguments and results. A result comes back through a first pointer parameter.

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
    /// Peels off functions that no remaining one calls; what is left lies on or behind a cycle.
    pub(super) fn refuse_recursion(&self) -> Result<()> {
        let mut callers = vec![0; self.calls.len()];
        self.calls.iter().flatten().for_each(|&callee| callers[callee] += 1);
        let mut ready: Vec<usize> = (callers[0] == 0).then_some(0).into_iter().collect();
        while let Some(function) = ready.pop() {
            for &callee in &self.calls[function] {
                callers[callee] -= 1;
                ready.extend((callers[callee] == 0).then_some(callee));
            }
        }
        let Some(stuck) = callers.iter().position(|&count| count > 0) else { return Ok(()) };
        let message = format!(
            "recursion is not allowed, and `{}` takes part in it",
            self.shader.functions[stuck].name
        );
        Err(self.module.definition(self.functions[stuck])?.error(message))
    }

    fn passing(&self, type_id: Id) -> Result<Passing> {
        if self.value_type(type_id).is_err() {
            return Ok(Passing::Reference(self.ty(self.pointee(type_id)?)?));
        }
        let ty = self.value_type(type_id)?;
        Ok(match (&ty, ty.shape()) {
            (_, Some(shape)) => Passing::Vector(shape),
            (Type::Image(image), _) if image.usage == nir::ImageUse::Combined => {
                Passing::Sampled(ty)
            }
            (Type::Image(_) | Type::Sampler, _) => Passing::Reference(ty),
            _ => Passing::Copy(ty),
        })
    }

    pub(super) fn result_type(&self, inst: &Inst) -> Result<Option<Type>> {
        (self.module.definition(inst.ty)?.op != Op::TypeVoid)
            .then(|| self.value_type(inst.ty))
            .transpose()
    }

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
        let result = self.result_type(inst)?.map(|ty| self.local("return_tmp".into(), ty).1);
        let mut arguments: Vec<Src> =
            result.iter().map(|result| self.deref(result)).collect::<Result<_>>()?;
        for &id in inst.args_from(1) {
            let references = match self.passing(self.module.definition(id)?.ty)? {
                Passing::Vector(_) => {
                    arguments.push(self.vector(id)?);
                    continue;
                }
                Passing::Reference(_) => vec![self.pointer(id)?],
                Passing::Sampled(_) => self.image_and_sampler(id)?.to_vec(),
                Passing::Copy(ty) => {
                    let (copy, value) = (self.local("argument".into(), ty).1, self.data(id)?);
                    self.store(&copy, &value)?;
                    vec![copy]
                }
            };
            for pointer in references {
                // A deref has no flags, so those of the member that it points at go on the whole variable.
                if let Root::Storage(Storage::Variable(var)) = pointer.root {
                    self.shader.variables[var].access |= pointer.access & DEMANDS;
                }
                arguments.push(self.deref(&pointer)?);
            }
        }
        let callee = *self.function_numbers.entry(inst.arg(0)).or_insert_with(|| {
            self.functions.push(inst.arg(0));
            self.functions.len() - 1
        });
        self.calls.last_mut().into_iter().for_each(|calls| calls.push(callee));
        self.b.call(FunctionId(callee as u32), &arguments);
        let Some(result) = result else { return Ok(()) };
        let value = self.load(&result)?;
        self.define(inst, value)
    }
}
