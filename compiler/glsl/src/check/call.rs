//! Calls: choosing among overloads, passing arguments, and the extra rules of some built-in functions.

use std::rc::Rc;

use base::{Diagnostic, Span, Stage};
use rspirv::spirv::{ImageFormat, Op};

use super::conversion::is_better;
use super::scope::Symbol;
use super::type_specifier::from_hlsl;
use super::{Checked, Checker};
use crate::builtin::constants::MAX_VERTEX_STREAMS;
use crate::builtin::intrinsic::Intrinsic;
use crate::builtin::textures::Sampling;
use crate::builtin::{self, Overload};
use crate::extension::Extension::EXT_debug_printf;
use crate::hir::{ExprId, ExprKind, FunctionId, Mode, Signature, Storage, describe_call};
use crate::language::{INT_TO_UINT, NEVER, with};
use crate::qualifiers::Memory;
use crate::report::Reported;
use crate::syntax::ast::{self, BinaryOp, Name, TypeName, TypeSpecifier};
use crate::syntax::keywords::gate_of;
use crate::types::{Contents, Numeric, Type};

const HLSL_FUNCTIONS: [(&str, &str); 8] = [
    ("lerp", "mix(a, b, t)"),
    ("frac", "fract(x)"),
    ("saturate", "clamp(x, 0.0, 1.0)"),
    ("rsqrt", "inversesqrt(x)"),
    ("atan2", "atan(y, x)"),
    ("fmod", "mod(x, y)"),
    ("ddx", "dFdx(x)"),
    ("ddy", "dFdy(x)"),
];

#[derive(Clone, Copy)]
enum Callee {
    User(FunctionId),
    Builtin(Intrinsic),
}

type Candidate = (Rc<Signature>, Callee);

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &TypeSpecifier, arguments: &[ast::Expr], span: Span) -> Checked<ExprId> {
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
            ("nonuniformEXT", [value]) if gate_of(&name.text).is_some_and(|gate| self.language.has(gate)) => {
                let value = self.expression(value)?;
                if !matches!(self.program[value].ty, Type::Image(_) | Type::Sampler) {
                    self.whole_value(value)?;
                }
                Ok(self.node(ExprKind::NonUniform, vec![value], self.program[value].ty.clone(), span))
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

    fn call_function(&mut self, name: &Name, arguments: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        if self.language.since(120, 100)
            && self.scopes.find(&name.text).is_some_and(|entry| !matches!(entry.symbol, Symbol::Function))
        {
            return self
                .fail(name.span, format!("`{}` is not a function here: another declaration has that name", name.text));
        }
        let types: Vec<Type> = arguments.iter().map(|&argument| self.program[argument].ty.clone()).collect();
        let own = self.state.functions.get(&name.text).into_iter().flatten();
        let mut candidates: Vec<Candidate> =
            own.map(|&id| (self.program[id].signature.clone(), Callee::User(id))).collect();
        if candidates
            .iter()
            .any(|(signature, _)| signature.result.is_error() || signature.parameter_types().any(Type::is_error))
        {
            return Err(Reported);
        }
        // Before 1.30, a function of the user's hides all built-ins of its name.
        let hides_builtins = !candidates.is_empty() && !self.language.since(130, 100);
        let builtins = if hides_builtins { Rc::default() } else { self.builtin_overloads(&name.text, types.first()) };
        let available = builtins.iter().filter(|overload| overload.is_available(&self.language, self.stage));
        candidates.extend(available.map(|overload| (overload.signature.clone(), Callee::Builtin(overload.intrinsic))));
        let viable: Vec<&Candidate> =
            candidates.iter().filter(|(signature, _)| self.accepts(signature, &types)).collect();
        match self.best(&viable, &types).cloned() {
            Some((signature, callee)) => self.finish_call(&signature, callee, arguments, span),
            None if viable.is_empty() => Err(self.report_no_match(name, &types, &candidates, &builtins, span)),
            None => self.fail(
                span,
                format!("`{}` fits several overloads equally well", describe_call(&name.text, types.iter())),
            ),
        }
    }

    fn accepts(&self, signature: &Signature, types: &[Type]) -> bool {
        signature.parameters.len() == types.len()
            && signature.parameters.iter().zip(types).all(|((parameter, mode), argument)| match mode {
                Mode::In | Mode::Constant => self.converts(argument, parameter),
                Mode::Out => self.converts(parameter, argument),
                Mode::InOut | Mode::InPlace => argument == parameter,
            })
    }

    fn best<'c>(&self, viable: &[&'c Candidate], types: &[Type]) -> Option<&'c Candidate> {
        let exact = viable.iter().find(|(signature, _)| signature.parameter_types().eq(types));
        if exact.is_some() || viable.len() <= 1 {
            return exact.or(viable.first()).copied();
        }
        let wins_somewhere = |a: &Candidate, b: &Candidate| {
            types
                .iter()
                .zip(a.0.parameter_types().zip(b.0.parameter_types()))
                .any(|(from, (a, b))| is_better(from, a, b) || (from == a && from != b))
        };
        let beats = |a: &Candidate, b: &Candidate| match (a.1, b.1) {
            _ if std::ptr::eq(a, b) => true,
            (Callee::User(_), Callee::Builtin(_)) if a.0.parameter_types().eq(b.0.parameter_types()) => true,
            (Callee::User(_), Callee::User(_)) if !self.language.has(INT_TO_UINT) => false,
            _ => wins_somewhere(a, b) && !wins_somewhere(b, a),
        };
        viable.iter().copied().find(|a| viable.iter().all(|b| beats(a, b)))
    }

    fn report_no_match(
        &mut self,
        name: &Name,
        types: &[Type],
        candidates: &[Candidate],
        builtins: &[Overload],
        span: Span,
    ) -> Reported {
        let text = &*name.text;
        let call = describe_call(text, types.iter());
        let elsewhere = builtins
            .iter()
            .find(|overload| self.accepts(&overload.signature, types))
            .or(builtins.first().filter(|_| candidates.is_empty()));
        if self.skipped.contains(text) && builtins.is_empty() {
        } else if let Some(overload) = elsewhere {
            let reason = match overload.stages.includes(self.stage) {
                true => self.language.explain(overload.gate),
                false => format!("exists only in {}", overload.stages.describe()),
            };
            let error = Diagnostic::error(format!("`{call}` {reason}")).at(span);
            let is_old =
                ["texture1D", "texture2D", "texture3D", "textureCube"].contains(&text) && self.language.since(130, 300);
            self.report.push(if is_old { error.with_help("use `texture`") } else { error });
        } else if !candidates.is_empty() {
            let misses = |signature: &Signature| {
                signature.parameter_types().zip(types).filter(|(a, b)| a != b).count()
                    + 2 * signature.parameters.len().abs_diff(types.len())
            };
            let mut nearest: Vec<_> = candidates.iter().map(|(signature, _)| signature).collect();
            nearest.sort_by_key(|signature| misses(signature));
            let nearest: Vec<_> =
                nearest.iter().take(3).map(|signature| format!("`{}`", signature.describe(text))).collect();
            self.report.error_with_help(
                span,
                format!("there is no `{call}`"),
                format!("there is {}", nearest.join(", ")),
            );
        } else if let Some(gate) = gate_of(text).filter(|&gate| !self.language.has(gate)) {
            self.require(gate, name.span, &format!("`{text}`"));
        } else if builtin::image_function_names().any(|known| known == text) {
            self.report.error(span, format!("there is no `{call}`"));
        } else if let Some(glsl) =
            HLSL_FUNCTIONS.iter().find(|row| row.0 == text).map(|row| row.1.to_owned()).or(from_hlsl(text))
        {
            self.report.error_with_help(name.span, format!("`{text}` is HLSL"), format!("in GLSL, write `{glsl}`"));
        } else {
            let builtins =
                builtin::functions::names().chain(builtin::image_function_names()).map(|name| -> &str { name });
            let known = self.state.functions.keys().map(|name| &**name).chain(builtins);
            self.report.unknown(name.span, format!("no function `{text}` is declared before this call"), text, known);
        }
        Reported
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
                self.context.function.into_iter().for_each(|caller| self.program[caller].calls.push((id, span)));
                self.shader.initializer_calls.extend(self.context.function.is_none().then_some((id, span)));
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
                            *argument = self.node(ExprKind::Construct, vec![*argument], result.clone(), span);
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
                return self.fail(self.program[argument].span, "this argument must be a constant expression");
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
            let (span, is_opaque) = (self.program[argument].span, self.program[argument].ty.contains(Contents::OPAQUE));
            let lost = self.memory_qualifiers(argument)
                - self.program[function].parameter_qualifiers[index].memory
                - Memory::RESTRICT;
            let is_made_here = |expr: ExprId| matches!(self.program[expr].kind, ExprKind::Construct);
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

    fn check_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], span: Span) -> Checked<()> {
        let first = arguments.first().copied();
        let root = first.and_then(|first| self.program.root_variable(first)).map(|id| &self.program[id]);
        let (storage, format) =
            (root.map(|it| it.storage), root.map_or(ImageFormat::Unknown, |it| it.qualifiers.layout.format()));
        let memory = first.map_or(Memory::empty(), |first| self.memory_qualifiers(first));
        let last = arguments.last().and_then(|&last| self.program[last].integer()).unwrap_or(0);
        let problem = match intrinsic {
            Intrinsic::Interpolate(_) if storage != Some(Storage::Input) => "only an input can be interpolated",
            Intrinsic::Interpolate(_)
                if matches!(self.program[arguments[0]].kind, ExprKind::Swizzle(_))
                    && !self.language.since(440, NEVER) =>
            {
                "before GLSL 4.40, the swizzle must come after the interpolation"
            }
            Intrinsic::Atomic(_) if self.program[arguments[0]].ty == Type::AtomicCounter => return Ok(()),
            Intrinsic::Atomic(_) if matches!(storage, None | Some(Storage::Buffer | Storage::Shared)) => {
                return self.write_to(arguments[0]);
            }
            Intrinsic::Atomic(_) => "atomic functions work on `buffer` and `shared` variables only",
            Intrinsic::Image(Op::ImageRead | Op::ImageSparseRead) | Intrinsic::ImageAtomic(_)
                if memory.contains(Memory::WRITEONLY) =>
            {
                "this image is `writeonly`"
            }
            Intrinsic::Image(Op::ImageWrite) | Intrinsic::ImageAtomic(_) if memory.contains(Memory::READONLY) => {
                "this image is `readonly`"
            }
            Intrinsic::ImageAtomic(_)
                if storage == Some(Storage::Uniform)
                    && !matches!(format, ImageFormat::R32i | ImageFormat::R32ui | ImageFormat::R32f) =>
            {
                "atomics need an image whose format is `r32i`, `r32ui` or `r32f`"
            }
            Intrinsic::Sample(features) if self.has_distant_offset(features, arguments) => {
                "a texel offset must be from -32 to 31"
            }
            Intrinsic::Sample(features) if features.contains(Sampling::COMPONENT) && !(0..4).contains(&last) => {
                "the component must be from 0 to 3"
            }
            Intrinsic::Core(Op::EmitStreamVertex | Op::EndStreamPrimitive)
                if !(0..MAX_VERTEX_STREAMS.into()).contains(&last) =>
            {
                "the stream must be from 0 to 3"
            }
            Intrinsic::Subgroup(_, Some(rspirv::spirv::GroupOperation::ClusteredReduce))
                if last < 1 || last.count_ones() != 1 =>
            {
                "the size of a cluster must be a power of two"
            }
            Intrinsic::ControlBarrier(rspirv::spirv::Scope::Workgroup)
                if self.stage == Stage::TessControl && !self.is_in_straight_main() =>
            {
                "in a tessellation control shader, `barrier()` must be in `main`, outside all control flow and before any `return`"
            }
            _ => return Ok(()),
        };
        self.fail(span, problem)
    }

    fn has_distant_offset(&self, features: Sampling, arguments: &[ExprId]) -> bool {
        let later = Sampling::CLAMP | Sampling::SPARSE | Sampling::BIAS | Sampling::COMPONENT;
        let offset = arguments.iter().rev().nth((features & later).iter().count());
        let values = offset
            .filter(|_| features.intersects(Sampling::OFFSET | Sampling::OFFSETS))
            .and_then(|&it| self.program[it].folded());
        values.is_some_and(|values| values.iter().any(|&bits| !(-32..32).contains(&(bits as i32))))
    }

    fn is_in_straight_main(&self) -> bool {
        self.context.function.is_some_and(|id| &*self.program[id].name == "main")
            && !self.context.in_control_flow
            && !self.state.has_returned
    }
}
