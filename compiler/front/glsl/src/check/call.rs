//! Calls: finding what is called, and passing its arguments.

use std::rc::Rc;

use core_source::Span;

use super::overload::{Callee, Candidate};
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::builtin::intrinsic::Intrinsic;
use crate::builtin::{self, Overload};
use crate::extension::Extension::EXT_debug_printf;
use crate::hir::{ExprId, ExprKind, FunctionId, Mode, Signature, describe_call};
use crate::language::with;
use crate::qualifiers::Memory;
use crate::report::Reported;
use crate::syntax::ast::{self, BinaryOp, Name, TypeName, TypeSpecifier};
use crate::syntax::keywords::gate_of;
use crate::types::{Contents, Numeric, Type};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &TypeSpecifier,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<ExprId> {
        let name = match &callee.name {
            TypeName::Named(name) if callee.dimensions.is_empty() => Some(name),
            _ => None,
        };
        let Some(name) = name.filter(
            |name| !matches!(self.scopes.find(&name.text), Some(entry) if matches!(entry.symbol, Symbol::Type(_))),
        ) else {
            let (ty, arguments) = (self.resolve_type(callee), self.expressions(arguments));
            return self.construct(ty, arguments?, span);
        };
        match (&*name.text, arguments) {
            ("debugPrintfEXT", [ast::Expr { kind: ast::ExprKind::String, .. }, values @ ..]) => {
                self.require(with(&[EXT_debug_printf]), name.span, "`debugPrintfEXT`");
                let values = self.expressions(values)?;
                Ok(self.node(ExprKind::Sequence, values, Type::Void, span))
            }
            ("nonuniformEXT", [value])
                if gate_of(&name.text).is_some_and(|gate| self.language.has(gate)) =>
            {
                let value = self.expression(value)?;
                if !matches!(self.program[value].ty, Type::Image(_) | Type::Sampler) {
                    self.whole_value(value)?;
                }
                Ok(self.node(
                    ExprKind::NonUniform,
                    vec![value],
                    self.program[value].ty.clone(),
                    span,
                ))
            }
            _ => {
                let arguments = self.expressions(arguments)?;
                self.call_function(name, arguments, span)
            }
        }
    }

    fn builtin_overloads(&mut self, name: &Rc<str>, first: Option<&Type>) -> Rc<[Overload]> {
        let image = first.filter(|ty| matches!(ty, Type::Image(_)));
        let make = || builtin::overloads(name, image, &self.language, self.stage).into();
        self.state.overloads.entry((name.clone(), image.cloned())).or_insert_with(make).clone()
    }

    fn call_function(
        &mut self,
        name: &Name,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        if self.language.since(120, 100)
            && self
                .scopes
                .find(&name.text)
                .is_some_and(|entry| !matches!(entry.symbol, Symbol::Function))
        {
            return self.fail(
                name.span,
                format!(
                    "`{}` is not a function here: another declaration has that name",
                    name.text
                ),
            );
        }
        let types: Vec<Type> =
            arguments.iter().map(|&argument| self.program[argument].ty.clone()).collect();
        let own = self.state.functions.get(&name.text).into_iter().flatten();
        let mut candidates: Vec<Candidate> =
            own.map(|&id| (self.program[id].signature.clone(), Callee::User(id))).collect();
        if candidates.iter().any(|(signature, _)| {
            signature.result.is_error() || signature.parameter_types().any(Type::is_error)
        }) {
            return Err(Reported);
        }
        // Before 1.30, a function of the user's hides all built-ins of its name.
        let hides_builtins = !candidates.is_empty() && !self.language.since(130, 100);
        let builtins = if hides_builtins {
            Rc::default()
        } else {
            self.builtin_overloads(&name.text, types.first())
        };
        let available =
            builtins.iter().filter(|overload| overload.is_available(&self.language, self.stage));
        candidates.extend(
            available
                .map(|overload| (overload.signature.clone(), Callee::Builtin(overload.intrinsic))),
        );
        let viable: Vec<&Candidate> =
            candidates.iter().filter(|(signature, _)| self.accepts(signature, &types)).collect();
        match self.best(&viable, &types).cloned() {
            Some((signature, callee)) => self.finish_call(&signature, callee, arguments, span),
            None if viable.is_empty() => {
                Err(self.report_no_match(name, &types, &candidates, &builtins, span))
            }
            None => self.fail(
                span,
                format!(
                    "`{}` fits several overloads equally well",
                    describe_call(&name.text, types.iter())
                ),
            ),
        }
    }

    fn finish_call(
        &mut self,
        signature: &Rc<Signature>,
        callee: Callee,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let passed: Vec<_> = arguments
            .into_iter()
            .zip(&signature.parameters)
            .map(|(argument, (ty, mode))| self.pass(argument, ty, *mode))
            .collect();
        let mut arguments: Vec<ExprId> = passed.into_iter().collect::<Checked<_>>()?;
        let result = signature.result.clone();
        let kind = match callee {
            Callee::User(id) => {
                self.check_opaque_arguments(id, &arguments);
                self.context
                    .function
                    .into_iter()
                    .for_each(|caller| self.program[caller].calls.push((id, span)));
                ExprKind::Call(id)
            }
            Callee::Builtin(Intrinsic::FixedTransform) => {
                let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"]
                    .map(|text| self.name(&Name { text: text.into(), span }));
                return self.binary(BinaryOp::Mul, matrix?, vertex?, span);
            }
            Callee::Builtin(intrinsic) => {
                self.check_intrinsic(intrinsic, &arguments, span)?;
                if intrinsic.splats_scalars() {
                    for argument in &mut arguments {
                        if self.program[*argument].ty.numeric().is_some_and(Numeric::is_scalar)
                            && self.program[*argument].ty != result
                        {
                            *argument = self.node(
                                ExprKind::Construct,
                                vec![*argument],
                                result.clone(),
                                span,
                            );
                        }
                    }
                }
                ExprKind::Intrinsic(intrinsic, signature.clone())
            }
        };
        Ok(self.node(kind, arguments, result, span))
    }

    fn pass(&mut self, argument: ExprId, ty: &Type, mode: Mode) -> Checked<ExprId> {
        match mode {
            _ if ty.contains(Contents::OPAQUE) => {}
            Mode::Constant if !self.is_constant_expression(argument) => {
                return self.fail(
                    self.program[argument].span,
                    "this argument must be a constant expression",
                );
            }
            Mode::In | Mode::Constant => return self.coerce(argument, ty),
            Mode::Out => self.write_to(argument)?,
            Mode::InOut => self.whole_value(argument).and(self.write_to(argument))?,
            Mode::InPlace => {}
        }
        Ok(argument)
    }

    fn check_opaque_arguments(&mut self, function: FunctionId, arguments: &[ExprId]) {
        for (index, &argument) in arguments.iter().enumerate() {
            let (span, is_opaque) =
                (self.program[argument].span, self.program[argument].ty.contains(Contents::OPAQUE));
            let lost = self.memory_qualifiers(argument)
                - self.program[function].parameter_qualifiers[index].memory
                - Memory::RESTRICT;
            let is_made_here =
                |expr: ExprId| matches!(self.program[expr].kind, ExprKind::Construct);
            let is_combined = is_made_here(argument)
                || matches!(self.program[argument].kind, ExprKind::NonUniform if is_made_here(self.program[argument].operands[0]));
            self.forbid(
                span,
                &[
                    (is_opaque && !lost.is_empty(), "the parameter lacks a memory qualifier that this image has"),
                    (
                        is_opaque && is_combined,
                        "a sampler made by a constructor can only go straight to a built-in function",
                    ),
                ],
            );
        }
    }
}
