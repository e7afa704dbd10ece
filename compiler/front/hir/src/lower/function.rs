//! Functions and calls.
//!
//! An input goes by value. An output goes through a temporary, which the caller copies to the
//! argument afterwards. An opaque type, such as an image, goes by pointer.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::module::{Section, ids};
use super::place::{Place, Pointer};
use super::variable::opaque_class;
use super::{Lowering, NO_VALUE};
use crate::{Contents, ExprId, FunctionId, Memory, Mode, Type, VariableId};

/// A function with the kinds of its arguments. SPIR-V makes an image's format part of its type,
/// and a parameter's type in the tree has none, so one function may be written several times.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: FunctionId,
    arguments: Vec<Argument>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Argument {
    Of(Type),
    /// SPIR-V cannot pass an element of an array of atomic counters, so the function knows the
    /// variable and takes the indices.
    Counters {
        variable: Word,
        indices: usize,
        ty: Type,
    },
}

/// The instances that have been called so far.
#[derive(Default)]
pub struct Functions {
    ids: FxHashMap<Instance, Word>,
    in_order: Vec<Instance>,
}

/// What a call has gathered from its arguments.
#[derive(Default)]
struct Passed {
    operands: Vec<Word>,
    arguments: Vec<Argument>,
    /// Each output's argument, with its temporary.
    outputs: Vec<(Place, Place)>,
}

/// What a parameter points into, unless it goes by value.
fn pointer_class(ty: &Type, mode: Mode) -> Option<StorageClass> {
    // An acceleration structure may be made of an address, and then is in no variable.
    if ty.contains(Contents::OPAQUE) && *ty != Type::AccelerationStructure {
        Some(opaque_class(ty))
    } else if mode.writes() {
        Some(StorageClass::Function)
    } else {
        None
    }
}

impl Lowering<'_> {
    /// Writes `main` and all that it calls, and gives its id.
    pub(super) fn functions_from_main(&mut self) -> Word {
        let main = self.function_id(Instance { function: self.entry.main, arguments: Vec::new() });
        // The list grows while it is walked, as each function names those that it calls.
        let mut next = 0;
        while next < self.functions.in_order.len() && !self.must_stop() {
            let instance = self.functions.in_order[next].clone();
            self.function(&instance);
            next += 1;
        }
        main
    }

    /// The id of an instance. A new one is queued to be written.
    fn function_id(&mut self, instance: Instance) -> Word {
        if let Some(&id) = self.functions.ids.get(&instance) {
            return id;
        }
        let id = self.module.new_id();
        self.functions.ids.insert(instance.clone(), id);
        self.functions.in_order.push(instance);
        id
    }

    fn function(&mut self, instance: &Instance) {
        let function = &self.program[instance.function];
        let Some(body) = &function.body else { return };
        self.module.span = Some(function.span);
        let mut parameter_ids = self.function_header(instance).into_iter();
        self.flow.block = self.module.define(Section::Functions, Op::Label, None, Vec::new());
        self.flow.is_open = true;
        self.cache.locals.clear();
        for (index, &parameter) in body.parameters.iter().enumerate() {
            match instance.arguments[index].clone() {
                Argument::Counters { variable, indices, ty } => {
                    let mut counters = Pointer::new(variable, ty, StorageClass::AtomicCounter);
                    counters.path = parameter_ids.by_ref().take(indices).collect();
                    self.cache.locals.insert(parameter, Place::Pointer(counters));
                }
                Argument::Of(ty) => {
                    let id = parameter_ids.next().unwrap_or(NO_VALUE);
                    let (_, mode) = function.signature.parameters[index];
                    self.bind_parameter(parameter, id, ty, mode);
                }
            }
        }
        if instance.function == self.entry.main {
            self.statements(&self.entry.initializers);
        }
        self.statements(&body.statements);
        self.module.span = Some(body.end);
        if function.signature.result == Type::Void {
            self.terminate(Op::Return, Vec::new());
        } else if self.flow.is_open {
            // Control runs into the closing brace, so the result is undefined.
            let undefined = self.op(Op::Undef, &function.signature.result, &[]);
            self.terminate(Op::ReturnValue, ids(&[undefined]));
        }
        self.module.end_function();
    }

    /// Writes `OpFunction` and the parameters, and gives the ids of those.
    fn function_header(&mut self, instance: &Instance) -> Vec<Word> {
        let function = &self.program[instance.function];
        let result = self.type_id(&function.signature.result);
        let mut parameter_types = Vec::new();
        for (argument, (_, mode)) in instance.arguments.iter().zip(&function.signature.parameters) {
            parameter_types.extend(self.parameter_types(argument, *mode));
        }
        let signature = [&[result], &parameter_types[..]].concat();
        let function_type = self.module.intern(Op::TypeFunction, None, ids(&signature));
        let id = self.functions.ids[instance];
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(function_type)];
        self.module.push(Section::Functions, Op::Function, Some(result), Some(id), operands);
        self.module.name(id, &function.name);
        let parameter = |ty| {
            self.module.define(Section::Functions, Op::FunctionParameter, Some(ty), Vec::new())
        };
        parameter_types.into_iter().map(parameter).collect()
    }

    /// The types of the SPIR-V parameters that carry one argument.
    fn parameter_types(&mut self, argument: &Argument, mode: Mode) -> Vec<Word> {
        match argument {
            Argument::Counters { indices, .. } => vec![self.type_id(&Type::INT); *indices],
            Argument::Of(ty) => {
                let value_type = self.type_id(ty);
                match pointer_class(ty, mode) {
                    Some(class) => vec![self.pointer_type(class, value_type)],
                    None => vec![value_type],
                }
            }
        }
    }

    /// Makes the SPIR-V parameter `id` the place of `variable`.
    fn bind_parameter(&mut self, variable: VariableId, id: Word, ty: Type, mode: Mode) {
        let parameter = &self.program[variable];
        let memory = parameter.qualifiers.memory;
        self.module.name(id, &parameter.name);
        if let Some(class) = pointer_class(&ty, mode) {
            if class == StorageClass::UniformConstant {
                self.decorate_qualifiers(id.into(), &parameter.qualifiers);
            } else {
                self.decorate_aliasing(id, &ty, memory);
            }
            self.cache.locals.insert(variable, Place::Pointer(Pointer::new(id, ty, class)));
            return;
        }
        if ty.holds_references() {
            let is_restricted = memory.contains(Memory::RESTRICT);
            let aliasing = if is_restricted { Decoration::Restrict } else { Decoration::Aliased };
            self.module.decorate(id, aliasing);
        }
        // A value can be neither assigned to nor indexed by a variable, so it is copied to memory.
        if parameter.is_written || ty.contains(Contents::ARRAY) {
            let copy = self.variable(variable);
            self.store(&copy, id);
        } else {
            self.cache.locals.insert(variable, Place::Value(id, ty));
        }
    }

    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[ExprId]) -> Word {
        let signature = &self.program[callee].signature;
        if let Some(instruction) = self.program.inline_spirv.instructions.get(&callee) {
            return self.inline_instruction(instruction, signature, arguments);
        }
        let Some(function) = self.program[callee].defined_by else {
            // Only a call that never runs may lack a definition.
            if signature.result == Type::Void {
                return NO_VALUE;
            }
            return self.op(Op::Undef, &signature.result, &[]);
        };
        let mut passed = Passed::default();
        for (&argument, (ty, mode)) in arguments.iter().zip(&signature.parameters) {
            if pointer_class(ty, *mode).is_some() {
                self.pass_by_pointer(argument, ty, *mode, &mut passed);
            } else {
                passed.operands.push(self.value(argument));
                passed.arguments.push(Argument::Of(ty.clone()));
            }
        }
        let id = self.function_id(Instance { function, arguments: passed.arguments });
        passed.operands.insert(0, id);
        let result = self.op(Op::FunctionCall, &signature.result, &passed.operands);
        for (target, temporary) in &passed.outputs {
            let value = self.load(temporary);
            self.store_output(target, value, &temporary.ty());
        }
        result
    }

    fn pass_by_pointer(&mut self, argument: ExprId, ty: &Type, mode: Mode, passed: &mut Passed) {
        match self.place(argument) {
            Place::Pointer(counters) if counters.class == StorageClass::AtomicCounter => {
                let Pointer { base, path, ty, .. } = counters;
                passed.arguments.push(Argument::Counters {
                    variable: base,
                    indices: path.len(),
                    ty,
                });
                passed.operands.extend(path);
            }
            Place::Pointer(opaque) if !mode.writes() || ty.contains(Contents::RAY_QUERY) => {
                passed.operands.push(self.address(&opaque));
                passed.arguments.push(Argument::Of(opaque.ty));
            }
            target => {
                let temporary = self.temporary(ty);
                passed.operands.push(temporary.base);
                passed.arguments.push(Argument::Of(ty.clone()));
                let temporary = Place::Pointer(temporary);
                if mode == Mode::InOut {
                    let value = self.load(&target);
                    self.store(&temporary, value);
                }
                passed.outputs.push((target, temporary));
            }
        }
    }

    /// Stores an output, whose type is `ty`, in its argument, whose type may be wider.
    pub(super) fn store_output(&mut self, target: &Place, mut value: Word, ty: &Type) {
        if let (Some(from), Some(to)) = (ty.numeric(), target.ty().numeric()) {
            value = self.convert(value, from, to.scalar);
        }
        self.store(target, value);
    }
}
