//! Function prototypes and definitions.

use std::rc::Rc;

use core_source::Span;
use hir::{
    Body, Contents, Function, FunctionId, Mode, Qualifiers, Signature, Storage, Type, Variable,
    VariableId,
};
use rspirv::spirv::ExecutionMode;

use super::inline_spirv::{find_word, parameter_mode};
use super::qualifier::{Kinds, allowed_kinds, last_storage_word};
use super::scope::Symbol;
use super::{Checker, Context};
use crate::builtin;
use crate::gate::{NEVER, V120, since};
use crate::limits::{MAX_OVERLOADS, MAX_PARAMETERS};
use crate::syntax::ast::{self, Name, SpirvWord, StorageWord, TypeName};
use crate::type_names::{spell, spell_call};

impl Checker<'_> {
    pub(super) fn function(&mut self, written: &ast::Function) {
        let Name { text: name, span } = &written.name;
        let kinds =
            Kinds::PRECISION | Kinds::PRECISE | Kinds::NON_UNIFORM | Kinds::SPIRV_INSTRUCTION;
        let qualifiers = self.qualifiers(&written.qualifiers, kinds, "a function's result");
        self.function_attributes(&written.attributes);
        let result = self.resolve_type(&written.result);
        self.check_precision(&qualifiers, &result, written.result.span);
        if result.is_array() {
            self.require(V120, written.result.span, "returning an array");
        }
        let mut signature = Signature { result, parameters: Vec::new() };
        let mut parameters = Vec::new();
        let is_instruction = find_word(&written.qualifiers, SpirvWord::Instruction).is_some();
        for parameter in &written.parameters {
            let (variable, mode) = self.parameter(parameter);
            if is_instruction && mode.writes() {
                self.error(variable.span, "an instruction's output must be `spirv_by_reference`");
            }
            let mode = parameter_mode(&parameter.qualifiers, is_instruction).unwrap_or(mode);
            signature.parameters.push((variable.ty.clone(), mode));
            parameters.push(variable);
        }
        self.check_signature(&written.name, &signature);
        if !is_instruction {
            self.check_builtin_override(&written.name, &signature);
        }
        let function = Function {
            name: name.clone(),
            signature: Rc::new(signature),
            span: *span,
            parameter_qualifiers: parameters.iter().map(|it| it.qualifiers.clone()).collect(),
            is_precise: qualifiers.precise,
            is_non_uniform: qualifiers.non_uniform,
            body: None,
            calls: Vec::new(),
            defined_by: None,
        };
        let id = self.declare_function(&written.name, function);
        self.spirv_instruction(id, written).ok();
        let Some((statements, end)) = &written.body else { return };
        let function = &mut self.program[id];
        if function.body.is_some() {
            let call = spell_call(name, function.signature.parameter_types());
            self.report.conflict(*span, format!("`{call}` is already defined"), function.span);
        }
        // From now on, messages point to the definition and not to a prototype.
        function.span = *span;
        self.define_function(id, parameters, statements, *end);
    }

    fn check_signature(&mut self, name: &Name, Signature { result, parameters }: &Signature) {
        let span = name.span;
        if !self.scopes.is_global() && self.language.since(120, 100) {
            self.error(span, "a function cannot be declared inside another");
        } else if result.contains(Contents::UNSIZED) {
            self.error(span, "an array that is returned needs a size");
        } else if result.contains(Contents::OPAQUE) {
            self.error(span, "a function cannot return a sampler, an image or a counter");
        } else if &*name.text == "main" && (*result != Type::Void || !parameters.is_empty()) {
            self.error(span, "`main` must be declared as `void main()`");
        } else if parameters.len() > MAX_PARAMETERS {
            let message =
                format!("this function has more than the limit of {MAX_PARAMETERS} parameters");
            self.error(span, message);
        }
    }

    fn function_attributes(&mut self, attributes: &[Name]) {
        let mode_of = |text: &str| match text {
            "maximally_reconverges" => Some(ExecutionMode::MaximallyReconvergesKHR),
            "subgroup_uniform_control_flow" => Some(ExecutionMode::SubgroupUniformControlFlowKHR),
            _ => None,
        };
        for attribute in attributes {
            match mode_of(&attribute.text) {
                Some(mode) => self.shader.modes.push(mode),
                // Every function is inlined.
                None if &*attribute.text == "inline" => {}
                None => self.ignore_attribute(attribute),
            }
        }
    }

    fn parameter(&mut self, written: &ast::Variables) -> (Variable, Mode) {
        let qualifiers =
            self.qualifiers(&written.qualifiers, allowed_kinds(Storage::Parameter), "a parameter");
        let mut ty = self.resolve_type(&written.ty);
        let mut name = Name { text: "".into(), span: written.ty.span };
        if let Some(declarator) = written.declarators.first() {
            name = declarator.name.clone();
            ty = self.with_dimensions(ty, &declarator.dimensions);
        }
        let span = name.span;
        let mode = match last_storage_word(&written.qualifiers) {
            None | Some(StorageWord::In) => Mode::In,
            Some(StorageWord::Out) => Mode::Out,
            Some(StorageWord::InOut) => Mode::InOut,
            Some(word) => {
                self.error(span, format!("`{word}` cannot be used on a parameter"));
                Mode::In
            }
        };
        self.check_precision(&qualifiers, &ty, written.ty.span);
        self.check_memory_qualifiers(&qualifiers, &ty, span);
        if mode.writes() && ty.is_array() {
            self.require(since(120, 100), span, "an array as an `out` parameter");
        }
        if ty == Type::Void {
            self.error(span, "a parameter cannot be `void`");
            ty = Type::Error;
        } else if ty.contains(Contents::UNSIZED) {
            self.error(span, "an array parameter needs a size");
            ty = Type::Error;
        } else if mode.writes() && qualifiers.is_const {
            self.error(span, "an `out` parameter cannot be `const`");
        } else if mode.writes() && super::variable::is_handle(&ty) {
            self.error(span, "a sampler, image or counter cannot be an `out` parameter");
        } else if matches!(written.ty.name, TypeName::Struct(..)) && self.language.is_es() {
            self.error(span, "a structure cannot be defined in a parameter");
        }
        (Variable::new(name.text, ty, Storage::Parameter, qualifiers, span), mode)
    }

    /// GLSL ES 1.00 lets a built-in be overloaded but not redefined, and later versions neither.
    fn check_builtin_override(&mut self, Name { text, span }: &Name, signature: &Signature) {
        if !self.language.is_es() {
            return;
        }
        let first = signature.parameter_types().next();
        let mut builtins = builtin::overloads(text, first, &self.language, self.stage);
        builtins.retain(|builtin| builtin.is_available(&self.language, self.stage));
        if !self.language.since(NEVER, 300) {
            builtins.retain(|builtin| builtin.signature.has_same_parameter_types(signature));
        }
        if !builtins.is_empty() {
            let message =
                format!("`{text}` is a built-in function, which GLSL ES does not let you redefine");
            self.error(*span, message);
        }
    }

    /// The earlier declaration with these parameter types, or else a new one.
    fn declare_function(&mut self, name: &Name, new: Function) -> FunctionId {
        // In 1.10 a function may share its name with a variable, though not with a type.
        let earlier = self.scopes.find_here(&name.text);
        let names_type = earlier.is_some_and(|entry| matches!(entry.symbol, Symbol::Type(_)));
        if self.language.since(120, 100) || names_type {
            self.declare(name, Symbol::Function);
        } else {
            self.check_name(name);
        }
        let overloads = self.state.functions.entry(name.text.clone()).or_default();
        let is_same =
            |&id: &FunctionId| self.program[id].signature.has_same_parameter_types(&new.signature);
        if let Some(id) = overloads.iter().copied().find(is_same) {
            self.redeclare_function(id, &new);
            return id;
        }
        let id = self.program.functions.push(new);
        overloads.push(id);
        self.shader.functions.push(id);
        if overloads.len() > MAX_OVERLOADS {
            let message =
                format!("this function has more than the limit of {MAX_OVERLOADS} overloads");
            self.report.fatal(name.span, message);
        }
        id
    }

    fn redeclare_function(&mut self, id: FunctionId, new: &Function) {
        let old = &mut self.program[id];
        old.is_precise |= new.is_precise;
        old.is_non_uniform |= new.is_non_uniform;
        let agree =
            |(a, b): (&Qualifiers, &Qualifiers)| a.is_const == b.is_const && a.memory == b.memory;
        let qualifiers_agree =
            old.parameter_qualifiers.iter().zip(&new.parameter_qualifiers).all(agree);
        if old.signature.result != new.signature.result {
            let message = "two functions cannot differ in their result alone";
            self.report.conflict(new.span, message, old.span);
        } else if old.signature != new.signature || !qualifiers_agree {
            let message = "the parameters' qualifiers differ from those declared before";
            self.report.conflict(new.span, message, old.span);
        }
    }

    fn define_function(
        &mut self,
        id: FunctionId,
        parameters: Vec<Variable>,
        written: &[ast::Stmt],
        end: Span,
    ) {
        let signature = self.program[id].signature.clone();
        self.context = Context { function: Some(id), ..Context::default() };
        self.state.has_returned = false;
        let body = self.scoped(|checker| checker.body(&signature, parameters, written, end));
        self.context = Context::default();
        self.program[id].body = Some(body);
        let needs_return = !matches!(signature.result, Type::Void | Type::Error);
        // The `return` may have been in text that the parser skipped.
        if needs_return && !self.state.has_returned && self.skipped.is_empty() {
            let Function { name, span, .. } = &self.program[id];
            let result = spell(&signature.result);
            self.error(*span, format!("`{name}` must return a `{result}`, but has no `return`"));
        }
    }

    fn body(
        &mut self,
        signature: &Signature,
        parameters: Vec<Variable>,
        written: &[ast::Stmt],
        end: Span,
    ) -> Body {
        let parameters: Vec<VariableId> =
            parameters.into_iter().map(|parameter| self.declare_parameter(parameter)).collect();
        let mut statements = Vec::new();
        for (&parameter, (_, mode)) in parameters.iter().zip(&signature.parameters) {
            if *mode == Mode::Out {
                self.zero_variable(parameter, &mut statements);
            }
        }
        // Only GLSL ES 1.00 gives the body a scope apart from the parameters'.
        if self.language.since(110, 300) {
            statements.extend(self.statements(written));
        } else {
            statements.extend(self.scoped(|checker| checker.statements(written)));
        }
        self.zero_result(&signature.result, end, &mut statements);
        Body { parameters, statements, end }
    }

    fn declare_parameter(&mut self, parameter: Variable) -> VariableId {
        let name = Name::new(&parameter.name, parameter.span);
        let id = self.add_variable(parameter);
        if !name.text.is_empty() {
            self.declare(&name, Symbol::Variable(id));
        } else if !self.language.since(400, 100) && !self.language.is_vulkan() {
            self.error(name.span, "this parameter needs a name");
        }
        id
    }
}
