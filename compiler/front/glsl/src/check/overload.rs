//! Chooses among a function's overloads, or says why none fits.

use std::rc::Rc;

use core_source::{Diagnostic, Span};
use hir::{FunctionId, Intrinsic, Mode, Signature, Type};

use super::Checker;
use super::conversion::is_better;
use super::type_specifier::from_hlsl;
use crate::builtin::{self, Overload};
use crate::gate::INT_TO_UINT;
use crate::syntax::ast::Name;
use crate::syntax::keywords::gate_of;
use crate::type_names::spell_call;

/// How many signatures an error offers in place of the one that was called.
const SIGNATURES_OFFERED: usize = 3;

/// HLSL's name, and what to write in GLSL.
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

pub struct Candidate {
    pub signature: Rc<Signature>,
    pub callee: Callee,
}

/// Whether some argument converts better to its parameter in `a` than in `b`.
fn wins_somewhere(a: &Signature, b: &Signature, types: &[Type]) -> bool {
    let pairs = a.parameter_types().zip(b.parameter_types());
    types.iter().zip(pairs).any(|(from, (a, b))| is_better(from, a, b))
}

/// How far a signature is from the arguments. One too many or too few is worse than a wrong type.
fn distance(signature: &Signature, types: &[Type]) -> usize {
    let wrong = signature.parameter_types().zip(types).filter(|(a, b)| a != b).count();
    wrong + 2 * signature.parameters.len().abs_diff(types.len())
}

impl Checker<'_> {
    /// Whether a call with arguments of these types could go to this signature.
    pub(super) fn accepts(&self, signature: &Signature, types: &[Type]) -> bool {
        let fits = |((parameter, mode), argument): (&(Type, Mode), &Type)| match mode {
            Mode::In | Mode::Constant => self.converts(argument, parameter),
            Mode::Out => self.converts(parameter, argument),
            Mode::InOut | Mode::InPlace => argument == parameter,
        };
        signature.parameters.len() == types.len()
            && signature.parameters.iter().zip(types).all(fits)
    }

    /// The first exact match, or else the candidate that beats every other.
    pub(super) fn best<'c>(
        &self,
        viable: &[&'c Candidate],
        types: &[Type],
    ) -> Option<&'c Candidate> {
        let candidates = || viable.iter().copied();
        let is_exact = |candidate: &&Candidate| candidate.signature.parameter_types().eq(types);
        let beats_all =
            |a: &&Candidate| candidates().all(|b| std::ptr::eq(*a, b) || self.beats(a, b, types));
        candidates().find(is_exact).or_else(|| candidates().find(beats_all))
    }

    fn beats(&self, a: &Candidate, b: &Candidate, types: &[Type]) -> bool {
        match (a.callee, b.callee) {
            (Callee::User(_), Callee::Builtin(_))
                if a.signature.has_same_parameter_types(&b.signature) =>
            {
                true
            }
            // The ranking came with the conversion from `int` to `uint`. Before it, two inexact
            // matches are ambiguous.
            (Callee::User(_), Callee::User(_)) if !self.language.converts(INT_TO_UINT) => false,
            _ => {
                wins_somewhere(&a.signature, &b.signature, types)
                    && !wins_somewhere(&b.signature, &a.signature, types)
            }
        }
    }

    /// `candidates` are what this shader could call, and `builtins` what any shader could.
    pub(super) fn report_no_match(
        &mut self,
        name: &Name,
        types: &[Type],
        candidates: &[Candidate],
        builtins: &[Overload],
        span: Span,
    ) {
        let text = &*name.text;
        if self.skipped.contains(text) && builtins.is_empty() {
            return;
        }
        let call = spell_call(text, types);
        if let Some(fitting) = builtins.iter().find(|it| self.accepts(&it.signature, types)) {
            self.report_unavailable(text, &call, fitting, span);
        } else if !candidates.is_empty() {
            let mut nearest: Vec<&Signature> = candidates.iter().map(|it| &*it.signature).collect();
            nearest.sort_by_key(|signature| distance(signature, types));
            nearest.truncate(SIGNATURES_OFFERED);
            let quote = |it: &Signature| format!("`{}`", spell_call(text, it.parameter_types()));
            let offered: Vec<String> = nearest.into_iter().map(quote).collect();
            let help = format!("there is {}", offered.join(", "));
            self.report.error_with_help(span, format!("there is no `{call}`"), help);
        } else if let Some(any) = builtins.first() {
            self.report_unavailable(text, &call, any, span);
        } else if builtin::image_function_names().any(|known| known == text) {
            self.error(span, format!("there is no `{call}`"));
        } else if let Some(gate) = gate_of(text)
            && !self.language.has(gate)
        {
            // It is taken for the constructor of a type that this version lacks.
            self.require(gate, name.span, &format!("`{text}`"));
        } else {
            self.report_unknown_function(name);
        }
    }

    /// A built-in that another stage or version has.
    fn report_unavailable(&mut self, name: &str, call: &str, overload: &Overload, span: Span) {
        let reason = if overload.stages.includes(self.stage) {
            self.language.explain(overload.gate)
        } else {
            format!("exists only in {}", overload.stages.describe())
        };
        let mut error = Diagnostic::error(format!("`{call}` {reason}")).at(span);
        let is_old_lookup = matches!(name, "texture1D" | "texture2D" | "texture3D" | "textureCube");
        if is_old_lookup && self.language.since(130, 300) {
            error = error.with_help("use `texture`");
        }
        self.report.push(error);
    }

    fn report_unknown_function(&mut self, Name { text, span }: &Name) {
        let hlsl_function = HLSL_FUNCTIONS.iter().find(|(hlsl, _)| *hlsl == &**text);
        let translation = hlsl_function.map(|(_, glsl)| glsl.to_string()).or(from_hlsl(text));
        if let Some(glsl) = translation {
            let help = format!("in GLSL, write `{glsl}`");
            return self.report.error_with_help(*span, format!("`{text}` is HLSL"), help);
        }
        let mut known: Vec<&str> =
            builtin::functions::names().chain(builtin::image_function_names()).collect();
        known.extend(self.state.functions.keys().map(|name| &**name));
        let message = format!("no function `{text}` is declared before this call");
        self.report.unknown(*span, message, text, known);
    }
}
