//! Calls of the built-in functions in the table, and the formulas that define many of them.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use hir::{ExprKind, Intrinsic, Mode};
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::call::CopiesBack;
use super::instance::Outcome;
use super::scope::{Data, Named, Symbol};
use super::special_call::special_names;
use super::{Checked, Checker, Frame, Place, Value};
use crate::Dialect;
use crate::builtin::functions::{Body, FUNCTIONS, SLANG_FUNCTIONS};
use crate::builtin::signature::{Declaration, Fitted};
use crate::syntax::ast::{Modifiers, Name, Segment};
use crate::syntax::{Formula, parse_formula};
use crate::types::{Numeric, Shape, Ty};

const ARGUMENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];
/// GLSL's name, and what to write in HLSL.
const GLSL_FUNCTIONS: [(&str, &str); 7] = [
    ("mix", "lerp"),
    ("fract", "frac"),
    ("mod", "fmod"),
    ("inversesqrt", "rsqrt"),
    ("dFdx", "ddx"),
    ("dFdy", "ddy"),
    ("barrier", "GroupMemoryBarrierWithGroupSync"),
];

/// The rows of the table, by name.
pub struct Library(FxHashMap<&'static str, Vec<(Declaration, Body)>>);

impl Library {
    pub fn new(dialect: Dialect) -> Library {
        let extra = if dialect == Dialect::Slang { SLANG_FUNCTIONS } else { &[] };
        let mut rows = FxHashMap::<_, Vec<_>>::default();
        for &(text, body) in FUNCTIONS.iter().chain(extra) {
            let declaration = Declaration::parse(text);
            rows.entry(declaration.name).or_default().push((declaration, body));
        }
        Library(rows)
    }
}

impl Checker<'_> {
    fn fitting_row(&self, name: &str, arguments: &[Value]) -> Option<(Fitted, Body)> {
        let numerics: Vec<Numeric> =
            arguments.iter().map(|it| it.ty.numeric()).collect::<Option<_>>()?;
        self.library.0.get(name)?.iter().find_map(|(declaration, body)| {
            let fitted = declaration.fit(&numerics, self.is_slang())?;
            let lacks_constant = |((_, mode), argument): (&(Numeric, Mode), &Value)| {
                *mode == Mode::Constant && !self.is_constant(argument)
            };
            (!fitted.parameters.iter().zip(arguments).any(lacks_constant))
                .then_some((fitted, *body))
        })
    }

    pub(super) fn builtin_fits(&self, name: &str, arguments: &[Value]) -> bool {
        let are_numbers = arguments.iter().all(|argument| argument.ty.numeric().is_some());
        let is_special =
            special_names().any(|(known, count)| known == name && count == arguments.len());
        self.fitting_row(name, arguments).is_some() || (are_numbers && is_special)
    }

    pub(super) fn call_builtin(
        &mut self,
        callee: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let name = &callee.name;
        if let Some(value) = self.matrix_call(callee, arguments, span)? {
            return Ok(value);
        }
        if let Some(value) = self.special_call(callee, arguments, span)? {
            return Ok(Value { place: Place::None, ..value });
        }
        let Some((fitted, body)) = self.fitting_row(&name.text, arguments) else {
            return self.no_builtin(name, arguments);
        };
        let mut copies = CopiesBack::new();
        let mut passed = Vec::new();
        for (argument, &(ty, mode)) in arguments.iter().zip(&fitted.parameters) {
            passed.push(self.pass(argument, &self.native(ty).into(), mode, &mut copies)?);
        }
        let output = fitted.parameters.iter().position(|(_, mode)| mode.writes());
        let name = Name { span, ..name.clone() };
        let result = match fitted.shape {
            Shape::Matrix(2.., 2..) => self.apply_by_rows(body, &name, &passed, output, &fitted)?,
            _ => self.apply(body, &name, &passed, output, fitted.result)?,
        };
        self.copy_back(Value { place: Place::None, ..result }, copies, span)
    }

    fn apply_by_rows(
        &mut self,
        body: Body,
        name: &Name,
        arguments: &[Value],
        output: Option<usize>,
        fitted: &Fitted,
    ) -> Checked<Value> {
        let span = name.span;
        if let (Some(matrix), None) = (fitted.result.numeric(), output) {
            return self.by_rows(arguments, matrix, span, |checker, rows, ty| {
                checker.apply(body, name, rows, None, ty.into())
            });
        }
        // It has effects, so the inputs are read first, and then the rows run one after another.
        let mut matrices = Vec::new();
        for (argument, (_, mode)) in arguments.iter().zip(&fitted.parameters) {
            let matrix = if mode.writes() {
                self.settled(argument.clone())
            } else {
                self.snapshot(argument)
            };
            matrices.push(matrix);
        }
        let mut results = Vec::new();
        for (index, first) in (0..).zip(self.parts(&matrices[0], span)?) {
            let ty = if fitted.result == Ty::Void { Ty::Void } else { first.ty.clone() };
            let mut rows = vec![first];
            for matrix in &matrices[1..] {
                rows.push(self.part(matrix, index, span)?);
            }
            let result = self.apply(body, name, &rows, output, ty)?;
            results.push(self.snapshot(&result));
        }
        Ok(match fitted.result.numeric() {
            Some(matrix) => self.matrix_of_rows(&results, matrix, span),
            None => self.void(span),
        })
    }

    fn apply(
        &mut self,
        body: Body,
        name: &Name,
        arguments: &[Value],
        output: Option<usize>,
        result: Ty,
    ) -> Checked<Value> {
        let span = name.span;
        let intrinsic = match body {
            Body::Is(intrinsic) => intrinsic,
            Body::Reads(builtin) => return Ok(self.builtin_input(builtin, span)),
            Body::Formula(text) => return self.evaluate(text, name, arguments, Some(result)),
            Body::Derivative(_, text) if self.stage == Some(Stage::Compute) => {
                self.interface.needs_quads = true;
                return self.evaluate(text, name, arguments, Some(result));
            }
            Body::Derivative(op, _) if self.has_derivatives(span) => Intrinsic::Core(op),
            Body::Derivative(..) => Intrinsic::Zero,
        };
        if let Some(output) = output {
            self.note_written(arguments[output].id);
        }
        Ok(self.intrinsic_with_output(
            intrinsic,
            arguments.iter().map(|it| it.id).collect(),
            output,
            result,
            span,
        ))
    }

    /// Warns if the stage has none.
    pub(super) fn has_derivatives(&mut self, span: Span) -> bool {
        let Some(stage) = self.stage.filter(|stage| stage.is_before_raster()) else { return true };
        self.report.warning(
            span,
            format!("this needs derivatives, which count as 0 in a {} shader", stage.long_name()),
        );
        false
    }

    /// The value of an expression in HLSL whose `x`, `y`, `z` and `w` are the arguments.
    pub fn formula(&mut self, text: &str, arguments: &[Value], span: Span) -> Checked<Value> {
        self.evaluate(text, &Name { text: "".into(), span }, arguments, None)
    }

    /// A formula sees none of the user's names.
    fn evaluate(
        &mut self,
        text: &str,
        name: &Name,
        arguments: &[Value],
        result: Option<Ty>,
    ) -> Checked<Value> {
        let span = name.span;
        let formula = parse_formula(text, span, self.report)?;
        let scope = self.scopes.add(None);
        let named = |text: &str| Name { text: text.into(), span };
        if let Some(result) = &result {
            self.scopes.insert(
                scope,
                &named("T"),
                Symbol::Type(result.concrete(), Modifiers::empty()),
            );
        }
        let expr = match formula {
            Formula::Expr(expr) => expr,
            Formula::Block(block) => {
                return self.call_formula(
                    &block,
                    name,
                    scope,
                    arguments,
                    result.unwrap_or(Ty::Void),
                );
            }
        };
        let words = || {
            text.split(|it: char| !it.is_alphanumeric() && it != '.')
                .filter_map(|it| it.split('.').next())
        };
        let is_repeated =
            ARGUMENT_NAMES.iter().any(|name| words().filter(|word| word == name).count() > 1);
        for (argument, text) in arguments.iter().zip(ARGUMENT_NAMES) {
            let is_assigned = result == Some(Ty::Void) && matches!(argument.place, Place::Direct);
            let Value { id, ty, links, place } = if result == Some(Ty::Void) && text == "x" {
                // An output may be this very variable, as in `sincos(a, a, b)`.
                self.snapshot(argument)
            } else if is_repeated && !is_assigned {
                self.reusable(argument)
            } else {
                argument.clone()
            };
            self.scopes.insert(
                scope,
                &named(text),
                Symbol::Variable(Rc::new(Named { data: Data::Expr(id), ty, links, place })),
            );
        }
        let outer = std::mem::replace(&mut self.frame.scope, scope);
        let value = self.expression(&expr);
        self.frame.scope = outer;
        match result {
            Some(result) => self.cast(&value?, &result, span),
            None => value,
        }
    }

    /// A formula with statements becomes a function.
    fn call_formula(
        &mut self,
        block: &crate::syntax::ast::Block,
        name: &Name,
        scope: super::ScopeId,
        arguments: &[Value],
        result: Ty,
    ) -> Checked<Value> {
        let types: Vec<(&Ty, Mode)> =
            arguments.iter().map(|argument| (&argument.ty, Mode::In)).collect();
        let function = self.new_function(name, &result, &types);
        let outcome = Outcome {
            name: name.text.clone(),
            ty: result.clone(),
            links: Vec::new(),
            is_constructor: false,
        };
        let frame = Frame {
            function: Some(function),
            result: Some(outcome),
            is_dead: self.frame.is_dead,
            ..self.frame_for(scope)
        };
        self.in_frame(frame, |checker| {
            let mut parameters = Vec::new();
            for (argument, text) in arguments.iter().zip(ARGUMENT_NAMES) {
                let name = Name { text: text.into(), ..*name };
                parameters.push(checker.new_parameter(&name, &argument.ty));
                checker.declare_value(&name, &parameters[parameters.len() - 1], Place::Direct)?;
            }
            checker.fill_function(&parameters, block)
        })?;
        Ok(self.operation(
            ExprKind::Call(function),
            arguments.iter().map(|it| it.id).collect(),
            result,
            name.span,
        ))
    }

    fn no_builtin<T>(&mut self, name: &Name, arguments: &[Value]) -> Checked<T> {
        let rows = self.library.0.get(&*name.text);
        if rows.is_some() || special_names().any(|(known, _)| known == &*name.text) {
            let forms =
                rows.into_iter().flatten().map(|(declaration, _)| declaration.spell()).collect();
            return self.no_overload(forms, name, arguments);
        }
        if let Some((_, hlsl)) = GLSL_FUNCTIONS.iter().find(|(glsl, _)| *glsl == &*name.text) {
            return self.fail_with_help(
                name.span,
                format!("`{}` is GLSL", name.text),
                format!("in HLSL, write `{hlsl}`"),
            );
        }
        if self.find(name, Symbol::is_any).is_some() {
            return self.fail(name.span, format!("`{}` is not a function", name.text));
        }
        if name.text.contains("vec") || name.text.starts_with("mat") {
            return self.unknown_type(name);
        }
        let known: Vec<&str> =
            self.library.0.keys().copied().filter(|known| !known.starts_with('_')).collect();
        let others =
            special_names().map(|(name, _)| name).chain(crate::builtin::type_names::common_names());
        self.not_declared::<T>(name, known.into_iter().chain(others)).map_err(|_| Reported)
    }
}
