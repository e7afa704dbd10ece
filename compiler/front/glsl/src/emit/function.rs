//! Functions and calls. Inputs go by value, outputs through a temporary, and opaque types by pointer.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::module::{Section, ids};
use super::place::{Place, Pointer};
use super::variable::opaque_class;
use crate::hir::{ExprId, FunctionId, Mode, VariableId};
use crate::qualifiers::Memory;
use crate::types::{Contents, Type};

/// A function with the kinds of its arguments. SPIR-V makes an image's format part of its type and GLSL does not,
/// so one function may be written several times.
type Instance = (FunctionId, Vec<Argument>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Argument {
    Of(Type),
    /// SPIR-V cannot pass an element of an array of atomic counters, so the function knows the variable and takes
    /// the indices.
    Counters {
        variable: Word,
        indices: usize,
        ty: Type,
    },
}

#[derive(Default)]
pub struct Functions {
    ids: FxHashMap<Instance, Word>,
    in_order: Vec<Instance>,
}

fn pointer_class(ty: &Type, mode: Mode) -> Option<StorageClass> {
    if ty.contains(Contents::OPAQUE) {
        Some(opaque_class(ty))
    } else {
        mode.writes().then_some(StorageClass::Function)
    }
}

impl Emitter<'_> {
    fn function_id(&mut self, instance: Instance) -> Word {
        *self.functions.ids.entry(instance).or_insert_with_key(|instance| {
            self.functions.in_order.push(instance.clone());
            self.module.id()
        })
    }

    /// Writes `main` and all that it needs, and gives its id.
    pub(super) fn emit_functions(&mut self, main: FunctionId) -> Word {
        let id = self.function_id((main, Vec::new()));
        let mut done = 0;
        while let Some(instance) =
            self.functions.in_order.get(done).cloned().filter(|_| !self.is_exhausted())
        {
            self.function(&instance, done == 0);
            done += 1;
        }
        id
    }

    fn function(&mut self, instance: &Instance, is_main: bool) {
        let (function, id) = (&self.program[instance.0], self.functions.ids[instance]);
        let Some(body) = &function.body else { return };
        self.module.span = Some(function.span);
        let mut types = vec![self.type_id(&function.signature.result)];
        for (argument, (_, mode)) in instance.1.iter().zip(&function.signature.parameters) {
            types.extend(self.parameter_types(argument, *mode));
        }
        let function_type = self.module.intern(Op::TypeFunction, None, ids(&types));
        self.module.push(
            Section::Functions,
            Op::Function,
            Some(types[0]),
            Some(id),
            vec![FunctionControl::NONE.into(), Operand::IdRef(function_type)],
        );
        self.module.name(id.into(), &function.name);
        let words: Vec<Word> = types[1..]
            .iter()
            .map(|&ty| {
                self.module.define(Section::Functions, Op::FunctionParameter, Some(ty), Vec::new())
            })
            .collect();
        self.flow.label = self.module.define(Section::Functions, Op::Label, None, Vec::new());
        self.flow.is_open = true;
        self.cache.locals.clear();
        let mut words = words.into_iter();
        for ((&parameter, argument), (_, mode)) in
            body.parameters.iter().zip(&instance.1).zip(&function.signature.parameters)
        {
            self.bind_argument(parameter, argument.clone(), *mode, &mut words);
        }
        if is_main {
            self.statements(&self.shader.initializers);
        }
        self.statements(&body.statements);
        self.module.span = Some(body.end);
        if function.signature.result == Type::Void {
            self.terminate(Op::Return, Vec::new());
        } else if self.flow.is_open {
            let undefined = self.op(Op::Undef, &function.signature.result, &[]);
            self.terminate(Op::ReturnValue, ids(&[undefined]));
        }
        self.module.end_function();
    }

    fn parameter_types(&mut self, argument: &Argument, mode: Mode) -> Vec<Word> {
        match argument {
            Argument::Counters { indices, .. } => vec![self.type_id(&Type::INT); *indices],
            Argument::Of(ty) => {
                let value = self.type_id(ty);
                vec![pointer_class(ty, mode).map_or(value, |class| self.pointer_type(class, value))]
            }
        }
    }

    fn bind_argument(
        &mut self,
        id: VariableId,
        argument: Argument,
        mode: Mode,
        words: &mut std::vec::IntoIter<Word>,
    ) {
        match argument {
            Argument::Counters { variable, indices, ty } => {
                let path = words.take(indices).collect();
                let counters =
                    Pointer { path, ..Pointer::new(variable, ty, StorageClass::AtomicCounter) };
                self.cache.locals.insert(id, Place::Pointer(counters));
            }
            Argument::Of(ty) => {
                let class = pointer_class(&ty, mode);
                self.bind_parameter(id, words.next().unwrap_or_default(), ty, class);
            }
        }
    }

    fn bind_parameter(
        &mut self,
        id: VariableId,
        word: Word,
        ty: Type,
        class: Option<StorageClass>,
    ) {
        let parameter = &self.program[id];
        let memory = parameter.qualifiers.memory;
        self.module.name(word.into(), &parameter.name);
        match class {
            Some(StorageClass::UniformConstant) => {
                self.decorate_qualifiers(word.into(), &parameter.qualifiers)
            }
            Some(_) => self.decorate_aliasing(word, &ty, memory),
            None if matches!(ty.without_arrays(), Type::Reference(..)) => {
                let decoration = if memory.contains(Memory::RESTRICT) {
                    Decoration::Restrict
                } else {
                    Decoration::Aliased
                };
                self.module.decorate(word.into(), decoration, None)
            }
            None => {}
        }
        if class.is_none() && (parameter.is_written || ty.contains(Contents::ARRAY)) {
            let copy = self.variable(id);
            return self.store(&copy, word);
        }
        self.cache.locals.insert(
            id,
            class.map_or(Place::Value(word, ty.clone()), |class| {
                Place::Pointer(Pointer::new(word, ty, class))
            }),
        );
    }

    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[ExprId]) -> Word {
        let signature = &self.program[callee].signature;
        let Some(callee) = self.program[callee].defined_by else {
            // The linker lets only a call that never runs lack a definition.
            return if signature.result == Type::Void {
                0
            } else {
                self.op(Op::Undef, &signature.result, &[])
            };
        };
        let (mut words, mut passed, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (&argument, (ty, mode)) in arguments.iter().zip(&signature.parameters) {
            let (word, ty) = match pointer_class(ty, *mode).map(|_| self.place(argument)) {
                None => (self.value(argument), ty.clone()),
                Some(Place::Pointer(Pointer {
                    base,
                    path,
                    ty,
                    class: StorageClass::AtomicCounter,
                    ..
                })) => {
                    passed.push(Argument::Counters { variable: base, indices: path.len(), ty });
                    words.extend(path);
                    continue;
                }
                Some(Place::Pointer(pointer)) if !mode.writes() => {
                    (self.address(&pointer), pointer.ty)
                }
                Some(target) => {
                    let copy = self.temporary(ty);
                    if *mode == Mode::InOut {
                        let value = self.load(&target);
                        self.store(&Place::Pointer(copy.clone()), value);
                    }
                    outputs.push((target, Place::Pointer(copy.clone())));
                    (copy.base, copy.ty)
                }
            };
            words.push(word);
            passed.push(Argument::Of(ty));
        }
        words.insert(0, self.function_id((callee, passed)));
        let result = self.op(Op::FunctionCall, &signature.result, &words);
        for (target, copy) in outputs {
            let value = self.load(&copy);
            self.store_output(&target, value, &copy.ty());
        }
        result
    }

    /// Stores an `out` parameter's value in its argument, whose type may be wider.
    pub(super) fn store_output(&mut self, target: &Place, value: Word, ty: &Type) {
        let value = ty
            .numeric()
            .zip(target.ty().numeric())
            .map_or(value, |(from, to)| self.convert(value, from, to.scalar));
        self.store(target, value);
    }
}
