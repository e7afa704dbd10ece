//! Chooses among a function's overloads, or says why none fits.

use std::rc::Rc;

use core_source::{Diagnostic, Span};

use super::Checker;
use super::conversion::is_better;
use super::type_specifier::from_hlsl;
use crate::builtin::intrinsic::Intrinsic;
use crate::builtin::{self, Overload};
use crate::hir::{FunctionId, Mode, Signature, describe_call};
use crate::language::INT_TO_UINT;
use crate::report::Reported;
use crate::syntax::ast::Name;
use crate::syntax::keywords::gate_of;
use crate::types::Type;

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
pub enum Callee {
    User(FunctionId),
    Builtin(Intrinsic),
}

pub type Candidate = (Rc<Signature>, Callee);

impl Checker<'_> {
    pub(super) fn accepts(&self, signature: &Signature, types: &[Type]) -> bool {
        signature.parameters.len() == types.len()
            && signature.parameters.iter().zip(types).all(
                |((parameter, mode), argument)| match mode {
                    Mode::In | Mode::Constant => self.converts(argument, parameter),
                    Mode::Out => self.converts(parameter, argument),
                    Mode::InOut | Mode::InPlace => argument == parameter,
                },
            )
    }

    pub(super) fn best<'c>(
        &self,
        viable: &[&'c Candidate],
        types: &[Type],
    ) -> Option<&'c Candidate> {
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
            (Callee::User(_), Callee::Builtin(_))
                if a.0.parameter_types().eq(b.0.parameter_types()) =>
            {
                true
            }
            (Callee::User(_), Callee::User(_)) if !self.language.converts(INT_TO_UINT) => false,
            _ => wins_somewhere(a, b) && !wins_somewhere(b, a),
        };
        viable.iter().copied().find(|a| viable.iter().all(|b| beats(a, b)))
    }

    pub(super) fn report_no_match(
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
            let is_old = ["texture1D", "texture2D", "texture3D", "textureCube"].contains(&text)
                && self.language.since(130, 300);
            self.report.push(if is_old { error.with_help("use `texture`") } else { error });
        } else if !candidates.is_empty() {
            let misses = |signature: &Signature| {
                signature.parameter_types().zip(types).filter(|(a, b)| a != b).count()
                    + 2 * signature.parameters.len().abs_diff(types.len())
            };
            let mut nearest: Vec<_> = candidates.iter().map(|(signature, _)| signature).collect();
            nearest.sort_by_key(|signature| misses(signature));
            let nearest: Vec<_> = nearest
                .iter()
                .take(3)
                .map(|signature| format!("`{}`", signature.describe(text)))
                .collect();
            self.report.error_with_help(
                span,
                format!("there is no `{call}`"),
                format!("there is {}", nearest.join(", ")),
            );
        } else if let Some(gate) = gate_of(text).filter(|&gate| !self.language.has(gate)) {
            self.require(gate, name.span, &format!("`{text}`"));
        } else if builtin::image_function_names().any(|known| known == text) {
            self.report.error(span, format!("there is no `{call}`"));
        } else if let Some(glsl) = HLSL_FUNCTIONS
            .iter()
            .find(|row| row.0 == text)
            .map(|row| row.1.to_owned())
            .or(from_hlsl(text))
        {
            self.report.error_with_help(
                name.span,
                format!("`{text}` is HLSL"),
                format!("in GLSL, write `{glsl}`"),
            );
        } else {
            let builtins = builtin::functions::names()
                .chain(builtin::image_function_names())
                .map(|name| -> &str { name });
            let known = self.state.functions.keys().map(|name| &**name).chain(builtins);
            self.report.unknown(
                name.span,
                format!("no function `{text}` is declared before this call"),
                text,
                known,
            );
        }
        Reported
    }
}
