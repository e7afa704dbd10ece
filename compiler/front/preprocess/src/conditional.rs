//! `#if` and its family, which choose the lines that are read.

use core_source::Span;

use crate::arithmetic::{Names, evaluate};
use crate::preprocessor::{Language, Preprocessor};
use crate::token::Token;

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// The lines of its current branch are read.
    is_active: bool,
    /// No later branch may become active.
    is_settled: bool,
    has_else: bool,
}

/// The open conditionals of one file, the innermost last.
#[derive(Default)]
pub(crate) struct Conditionals(Vec<Conditional>);

impl Conditionals {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.is_active)
    }
}

impl Preprocessor<'_> {
    /// `#if`, `#ifdef` and `#ifndef`.
    pub(crate) fn open_conditional(
        &mut self,
        open: &mut Conditionals,
        directive: &Token,
        rest: &[Token],
        language: &dyn Language,
    ) {
        // In skipped text the condition is not even looked at, but the `#endif` must still match.
        let is_skipped = !open.is_active();
        let is_active = !is_skipped && self.condition(directive, rest, language);
        let is_settled = is_active || is_skipped;
        open.0.push(Conditional { span: directive.span, is_active, is_settled, has_else: false });
    }

    /// `#elif`, `#else` and `#endif`.
    pub(crate) fn continue_conditional(
        &mut self,
        open: &mut Conditionals,
        directive: &Token,
        rest: &[Token],
        language: &dyn Language,
    ) {
        let name = &*directive.text;
        let Some(conditional) = open.0.last_mut() else {
            return self.report.error(directive.span, format!("`#{name}` has no `#if` before it"));
        };
        if name != "elif"
            && !language.is_full_c()
            && let Some(extra) = rest.first()
        {
            self.report.error(extra.span, format!("nothing may follow `#{name}` on its line"));
        }
        if name == "endif" {
            open.0.pop();
            return;
        }
        if conditional.has_else {
            self.report.error(directive.span, format!("`#{name}` cannot come after `#else`"));
        }
        conditional.has_else = name == "else";
        conditional.is_active = !conditional.is_settled
            && (name == "else" || self.condition(directive, rest, language));
        conditional.is_settled |= conditional.is_active;
    }

    /// A conditional must end in the file that it began in.
    pub(crate) fn report_unclosed(&mut self, open: Conditionals) {
        for conditional in open.0 {
            self.report.error(conditional.span, "this conditional is never closed with `#endif`");
        }
    }

    fn condition(&mut self, directive: &Token, rest: &[Token], language: &dyn Language) -> bool {
        if directive.is("ifdef") || directive.is("ifndef") {
            let Some(name) = self.macro_name(directive, rest) else { return false };
            return self.is_defined(&name.text) == directive.is("ifdef");
        }
        let tokens = self.expander().expand_condition(rest.to_vec());
        let names = if language.refuses_undefined_names() {
            Names::AreErrors
        } else if language.is_full_c() {
            Names::AreAsInC
        } else {
            Names::AreZero
        };
        evaluate(&tokens, directive.span, names, self.report) != 0
    }
}
