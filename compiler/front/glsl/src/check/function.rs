//! Function prototypes and definitions.

use std::rc::Rc;

use core_source::Span;
use rspirv::spirv::ExecutionMode;

use super::qualifier::Kinds;
use super::scope::Symbol;
use super::variable::allowed_kinds;
use super::{Checker, Context};
use crate::builtin;
use crate::hir::{Body, Function, FunctionId, Mode, Signature, Storage, Variable};
use crate::language::{NEVER, V120};
use crate::syntax::ast::{self, Name, StorageWord, TypeName};
use crate::types::{Contents, Type};

impl Checker<'_> {
    pub(super) fn function(&mut self, written: &ast::Function) {
        let Name { text: name, span } = &written.name;
        let qualifiers = self.qualifiers(
            &written.qualifiers,
            Kinds::PRECISION | Kinds::PRECISE | Kinds::NON_UNIFORM,
            "a function's result",
        );
        self.function_attributes(&written.attributes);
        let result = self.resolve_type(&written.result);
        self.check_precision(&qualifiers, &result, written.result.span);
        if result.is_array() {
            self.require(V120, written.result.span, "returning an array");
        }
        let (parameters, modes): (Vec<Variable>, Vec<Mode>) =
            written.parameters.iter().map(|it| self.parameter(it)).unzip();
        self.forbid(
            *span,
            &[
                (
                    !self.scopes.is_global() && self.language.since(120, 100),
                    "a function cannot be declared inside another",
                ),
                (result.contains(Contents::UNSIZED), "an array that is returned needs a size"),
                (
                    result.contains(Contents::OPAQUE),
                    "a function cannot return a sampler, an image or a counter",
                ),
                (
                    &**name == "main" && (result != Type::Void || !parameters.is_empty()),
                    "`main` must be declared as `void main()`",
                ),
                (parameters.len() > 255, "this function has more than the limit of 255 parameters"),
            ],
        );
        let signature = Signature {
            result,
            parameters: parameters.iter().map(|it| it.ty.clone()).zip(modes).collect(),
        };
        self.check_builtin_override(&written.name, &signature);
        let id = self.declare_function(
            &written.name,
            Function {
                name: name.clone(),
                signature: Rc::new(signature),
                span: *span,
                parameter_qualifiers: parameters
                    .iter()
                    .map(|parameter| parameter.qualifiers.clone())
                    .collect(),
                is_precise: qualifiers.precise,
                is_non_uniform: qualifiers.non_uniform,
                body: None,
                calls: Vec::new(),
                defined_by: None,
            },
        );
        if let Some((statements, end)) = &written.body {
            if self.program[id].body.is_some() {
                let message =
                    format!("`{}` is already defined", self.program[id].signature.describe(name));
                self.report.conflict(*span, message, self.program[id].span);
            }
            self.program[id].span = *span;
            self.define_function(id, parameters, statements, *end);
        }
    }

    fn function_attributes(&mut self, attributes: &[Name]) {
        for Name { text, span } in attributes {
            match &**text {
                "maximally_reconverges" => {
                    self.shader.modes.push(ExecutionMode::MaximallyReconvergesKHR)
                }
                "subgroup_uniform_control_flow" => {
                    self.shader.modes.push(ExecutionMode::SubgroupUniformControlFlowKHR)
                }
                _ => self.report.warning(
                    *span,
                    format!("the attribute `{text}` means nothing here, and is ignored"),
                ),
            }
        }
    }

    fn parameter(&mut self, written: &ast::Variables) -> (Variable, Mode) {
        let qualifiers =
            self.qualifiers(&written.qualifiers, allowed_kinds(Storage::Parameter), "a parameter");
        let mut ty = self.resolve_type(&written.ty);
        let mut name = Name { text: "".into(), span: written.ty.span };
        if let Some(declarator) = written.declarators.first() {
            (name, ty) =
                (declarator.name.clone(), self.with_dimensions(ty, &declarator.dimensions));
        }
        let mode = match qualifiers.storage {
            None | Some(StorageWord::In) => Mode::In,
            Some(StorageWord::Out) => Mode::Out,
            Some(StorageWord::InOut) => Mode::InOut,
            Some(word) => self
                .fail(name.span, format!("`{word}` cannot be used on a parameter"))
                .unwrap_or(Mode::In),
        };
        self.check_precision(&qualifiers, &ty, written.ty.span);
        self.check_memory_qualifiers(&qualifiers, &ty, name.span);
        if mode.writes() && ty.is_array() {
            self.require(
                crate::language::since(120, 100),
                name.span,
                "an array as an `out` parameter",
            );
        }
        let is_invalid = ty == Type::Void || ty.contains(Contents::UNSIZED);
        self.forbid(
            name.span,
            &[
                (ty == Type::Void, "a parameter cannot be `void`"),
                (is_invalid, "an array parameter needs a size"),
                (mode.writes() && qualifiers.is_const, "an `out` parameter cannot be `const`"),
                (
                    mode.writes() && ty.contains(Contents::OPAQUE),
                    "a sampler, image or counter cannot be an `out` parameter",
                ),
                (
                    matches!(written.ty.name, TypeName::Struct(..)) && self.language.is_es(),
                    "a structure cannot be defined in a parameter",
                ),
            ],
        );
        (
            Variable::new(
                name.text,
                if is_invalid { Type::Error } else { ty },
                Storage::Parameter,
                qualifiers,
                name.span,
            ),
            mode,
        )
    }

    fn check_builtin_override(&mut self, name: &Name, signature: &Signature) {
        if !self.language.is_es() {
            return;
        }
        let builtins = builtin::overloads(
            &name.text,
            signature.parameter_types().next(),
            &self.language,
            self.stage,
        );
        let clashes = builtins
            .iter()
            .filter(|overload| overload.is_available(&self.language, self.stage))
            .any(|overload| {
                self.language.since(NEVER, 300)
                    || overload.signature.parameter_types().eq(signature.parameter_types())
            });
        self.forbid(
            name.span,
            &[(
                clashes,
                &format!(
                    "`{}` is a built-in function, which GLSL ES does not let you redefine",
                    name.text
                ),
            )],
        );
    }

    /// The earlier declaration with these parameter types, or else a new one.
    fn declare_function(&mut self, name: &Name, new: Function) -> FunctionId {
        // In 1.10 a function and a variable may share a name.
        if self.language.since(120, 100)
            || matches!(self.scopes.find_here(&name.text), Some(entry) if matches!(entry.symbol, Symbol::Type(_)))
        {
            self.declare(name, Symbol::Function);
        } else {
            self.check_name(name);
        }
        let overloads = self.state.functions.entry(name.text.clone()).or_default();
        let is_same = |&id: &FunctionId| {
            self.program[id].signature.parameter_types().eq(new.signature.parameter_types())
        };
        let Some(id) = overloads.iter().copied().find(is_same) else {
            let id = self.program.add_function(new);
            overloads.push(id);
            self.shader.functions.push(id);
            if overloads.len() > crate::limits::MAX_OVERLOADS {
                self.report.fatal(
                    name.span,
                    format!(
                        "this function has more than the limit of {} overloads",
                        crate::limits::MAX_OVERLOADS
                    ),
                );
            }
            return id;
        };
        let old = &mut self.program[id];
        old.is_precise |= new.is_precise;
        old.is_non_uniform |= new.is_non_uniform;
        let constness = |function: &Function| {
            function
                .parameter_qualifiers
                .iter()
                .map(|it| (it.is_const, it.memory))
                .collect::<Vec<_>>()
        };
        if old.signature.result != new.signature.result {
            self.report.conflict(
                name.span,
                "two functions cannot differ in their result alone",
                old.span,
            );
        } else if old.signature != new.signature || constness(old) != constness(&new) {
            self.report.conflict(
                name.span,
                "the parameters' qualifiers differ from those declared before",
                old.span,
            );
        }
        id
    }

    fn define_function(
        &mut self,
        id: FunctionId,
        parameters: Vec<Variable>,
        written: &[ast::Stmt],
        end: Span,
    ) {
        self.context = Context { function: Some(id), ..Context::default() };
        self.state.has_returned = false;
        let signature = self.program[id].signature.clone();
        let body = self.scoped(|checker| {
            let parameters: Vec<_> =
                parameters.into_iter().map(|it| checker.declare_parameter(it)).collect();
            let mut statements = Vec::new();
            for (&parameter, (_, mode)) in parameters.iter().zip(&signature.parameters) {
                if *mode == Mode::Out {
                    statements.extend(checker.zero_variable(parameter));
                }
            }
            // Only GLSL ES 1.00 gives the body a scope apart from the parameters'.
            statements.extend(match checker.language.since(110, 300) {
                true => checker.statements(written),
                false => checker.scoped(|checker| checker.statements(written)),
            });
            statements.extend(checker.zero_result(&signature.result, end));
            Body { parameters, statements, end }
        });
        self.context = Context::default();
        let function = &mut self.program[id];
        function.body = Some(body);
        if !matches!(function.signature.result, Type::Void | Type::Error)
            && !self.state.has_returned
            && self.skipped.is_empty()
        {
            let message = format!(
                "`{}` must return a `{}`, but has no `return`",
                function.name, function.signature.result
            );
            self.report.error(function.span, message);
        }
    }

    fn declare_parameter(&mut self, parameter: Variable) -> crate::hir::VariableId {
        let name = Name { text: parameter.name.clone(), span: parameter.span };
        let id = self.add_variable(parameter);
        if !name.text.is_empty() {
            self.declare(&name, Symbol::Variable(id));
        } else if !self.language.since(400, 100) && !self.language.is_vulkan() {
            self.report.error(name.span, "this parameter needs a name");
        }
        id
    }
}
