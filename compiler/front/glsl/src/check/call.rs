//! Calls: finding what is called, and passing its arguments.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, Contents, ExprId, ExprKind, FunctionId, Intrinsic, Memory, Mode, Type};
use preprocess::Reported;
use rspirv::spirv::{GlslStd450Op, Op};

use super::overload::{Callee, Candidate};
use super::scope::Symbol;
use super::{Checked, Checker, check_all, cooperative};
use crate::builtin::functions::FIXED_TRANSFORM;
use crate::builtin::{self, Overload};
use crate::extension::Extension::EXT_debug_printf;
use crate::gate::{NON_UNIFORM, with};
use crate::syntax::ast::{self, Name, TypeName, TypeSpecifier};
use crate::type_names::spell_call;

/// Whether a scalar argument stands for a vector of copies, as in `max(v, 0.0)`. The intrinsic
/// itself wants operands of one shape.
fn splats_scalars(intrinsic: Intrinsic) -> bool {
    use GlslStd450Op::*;
    matches!(
        intrinsic,
        Intrinsic::Math(FMin | FMax | FClamp | FMix | Step | SmoothStep)
            | Intrinsic::Core(Op::FMod)
    )
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &TypeSpecifier,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<ExprId> {
        let Some(name) = self.function_name(callee) else {
            let ty = self.resolve_type(callee);
            let arguments = self.expressions(arguments)?;
            return self.construct(ty, arguments, span);
        };
        match (&*name.text, arguments) {
            // Nothing is printed, but the arguments may have effects.
            ("debugPrintfEXT", [ast::Expr { kind: ast::ExprKind::String, .. }, values @ ..]) => {
                self.require(with(&[EXT_debug_printf]), name.span, "`debugPrintfEXT`");
                let values = self.expressions(values)?;
                Ok(self.node(ExprKind::Sequence, values, Type::Void, span))
            }
            ("nonuniformEXT", [value]) if self.language.has(NON_UNIFORM) => {
                self.non_uniform(value, span)
            }
            (text, _)
                if cooperative::FUNCTIONS.contains(&text) && self.scopes.symbol(text).is_none() =>
            {
                let arguments = self.expressions(arguments)?;
                self.matrix_call(name, &arguments, span)
            }
            _ => {
                let arguments = self.expressions(arguments)?;
                self.call_function(name, arguments, span)
            }
        }
    }

    /// `None` if the call is a constructor.
    fn function_name<'n>(&self, callee: &'n TypeSpecifier) -> Option<&'n Name> {
        let TypeName::Named(name) = &callee.name else { return None };
        let is_type = matches!(self.scopes.symbol(&name.text), Some(Symbol::Type(_)));
        if is_type || !callee.dimensions.is_empty() { None } else { Some(name) }
    }

    fn non_uniform(&mut self, value: &ast::Expr, span: Span) -> Checked<ExprId> {
        let value = self.expression(value)?;
        let ty = self.type_of(value);
        if !matches!(ty, Type::Image(_) | Type::Sampler | Type::AccelerationStructure) {
            self.whole_value(value)?;
        }
        Ok(self.node(ExprKind::NonUniform, vec![value], ty, span))
    }

    fn builtin_overloads(&mut self, name: &Rc<str>, first: Option<&Type>) -> Rc<[Overload]> {
        let image = first.filter(|ty| matches!(ty, Type::Image(_)));
        let make = || builtin::overloads(name, image, &self.language, self.stage).into();
        self.state.overloads.entry((name.clone(), image.cloned())).or_insert_with(make).clone()
    }

    /// The user's functions of this name. It is an error, but no new one, if any has a wrong type.
    fn own_candidates(&self, name: &str) -> Checked<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for &id in self.state.functions.get(name).into_iter().flatten() {
            let signature = self.program[id].signature.clone();
            if signature.result.is_error() || signature.parameter_types().any(Type::is_error) {
                return Err(Reported);
            }
            candidates.push(Candidate { signature, callee: Callee::User(id) });
        }
        Ok(candidates)
    }

    fn call_function(
        &mut self,
        name: &Name,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let text = &name.text;
        // In 1.10 a variable does not hide a function.
        let is_hidden = !matches!(self.scopes.symbol(text), None | Some(Symbol::Function));
        if is_hidden && self.language.since(120, 100) {
            let message =
                format!("`{text}` is not a function here: another declaration has that name");
            return self.fail(name.span, message);
        }
        let types: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let mut candidates = self.own_candidates(text)?;
        // Before 1.30, a function of the user's hides all built-ins of its name.
        let hides_builtins = !candidates.is_empty() && !self.language.since(130, 100);
        let builtins = if hides_builtins {
            Rc::default()
        } else {
            self.builtin_overloads(text, types.first())
        };
        for overload in builtins.iter() {
            if overload.is_available(&self.language, self.stage) {
                let callee = Callee::Builtin(overload.intrinsic);
                candidates.push(Candidate { signature: overload.signature.clone(), callee });
            }
        }
        let viable: Vec<&Candidate> = candidates
            .iter()
            .filter(|candidate| self.accepts(&candidate.signature, &types))
            .collect();
        if viable.is_empty() {
            self.report_no_match(name, &types, &candidates, &builtins, span);
            return Err(Reported);
        }
        let Some(best) = self.best(&viable, &types) else {
            let call = spell_call(text, &types);
            return self.fail(span, format!("`{call}` fits several overloads equally well"));
        };
        if matches!(best.callee, Callee::Builtin(_)) && &**text == FIXED_TRANSFORM {
            return self.fixed_transform(span);
        }
        self.finish_call(best, arguments, span)
    }

    /// `ftransform()`
    fn fixed_transform(&mut self, span: Span) -> Checked<ExprId> {
        let matrix = self.name(&Name { text: "gl_ModelViewProjectionMatrix".into(), span });
        let vertex = self.name(&Name { text: "gl_Vertex".into(), span });
        self.binary(BinaryOp::Mul, matrix?, vertex?, span)
    }

    fn finish_call(
        &mut self,
        candidate: &Candidate,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let Candidate { signature, callee } = candidate;
        let pairs = arguments.into_iter().zip(&signature.parameters);
        self.context.passes_to_builtin = matches!(callee, Callee::Builtin(_));
        let passed = check_all(pairs.map(|(argument, (ty, mode))| self.pass(argument, ty, *mode)));
        self.context.passes_to_builtin = false;
        let mut arguments = passed?;
        let result = signature.result.clone();
        let kind = match *callee {
            Callee::User(id) if self.program.inline_spirv.instructions.contains_key(&id) => {
                self.note_references(id, &arguments);
                ExprKind::Call(id)
            }
            Callee::User(id) => {
                self.check_opaque_arguments(id, &arguments);
                if let Some(caller) = self.context.function {
                    self.program[caller].calls.push((id, span));
                }
                ExprKind::Call(id)
            }
            Callee::Builtin(intrinsic) => {
                self.check_intrinsic(intrinsic, &arguments, span)?;
                self.check_ordering(intrinsic, signature, &arguments)?;
                if splats_scalars(intrinsic) {
                    self.splat_scalars(&mut arguments, &result, span);
                }
                ExprKind::Intrinsic(intrinsic, signature.clone())
            }
        };
        Ok(self.node(kind, arguments, result, span))
    }

    fn splat_scalars(&mut self, arguments: &mut [ExprId], result: &Type, span: Span) {
        for argument in arguments {
            let ty = &self.program[*argument].ty;
            if ty.as_scalar().is_some() && ty != result {
                *argument = self.node(ExprKind::Construct, vec![*argument], result.clone(), span);
            }
        }
    }

    /// Checks an argument against its parameter's mode, and converts an input to its type.
    fn pass(&mut self, argument: ExprId, ty: &Type, mode: Mode) -> Checked<ExprId> {
        if ty.contains(Contents::OPAQUE) {
            return Ok(argument);
        }
        match mode {
            Mode::Constant if !self.is_constant_expression(argument) => {
                let span = self.program[argument].span;
                return self.fail(span, "this argument must be a constant expression");
            }
            Mode::In | Mode::Constant => return self.coerce(argument, ty),
            Mode::Out => self.write_to(argument)?,
            Mode::InOut => {
                let read = self.whole_value(argument);
                self.write_to(argument)?;
                read?;
            }
            Mode::InPlace => {}
        }
        Ok(argument)
    }

    fn check_opaque_arguments(&mut self, function: FunctionId, arguments: &[ExprId]) {
        for (index, &argument) in arguments.iter().enumerate() {
            if !self.program[argument].ty.contains(Contents::OPAQUE) {
                continue;
            }
            let span = self.program[argument].span;
            // `restrict` is a promise, which the callee need not rely on. The others are duties.
            let duties = self.memory_qualifiers(argument) - Memory::RESTRICT;
            if !self.program[function].parameter_qualifiers[index].memory.contains(duties) {
                self.error(span, "the parameter lacks a memory qualifier that this image has");
            } else if self.is_constructed_sampler(argument) {
                let message =
                    "a sampler made by a constructor can only go straight to a built-in function";
                self.error(span, message);
            }
        }
    }

    fn is_constructed_sampler(&self, argument: ExprId) -> bool {
        let mut expr = &self.program[argument];
        if matches!(expr.kind, ExprKind::NonUniform) {
            expr = &self.program[expr.operands[0]];
        }
        matches!(expr.kind, ExprKind::Construct)
    }
}
