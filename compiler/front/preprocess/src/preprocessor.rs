//! Reads a text line by line, obeys its directives, and gathers the rest for macro expansion.

use core_source::{FileId, SourceFile, Span};
use rustc_hash::FxHashSet;

use crate::arithmetic::{Names, evaluate};
use crate::conditional::Conditionals;
use crate::expand::Expander;
use crate::lexer::tokenize_at;
use crate::limits::Budget;
use crate::macros::Macros;
use crate::report::Report;
use crate::token::{Token, TokenKind, lines, spell};

/// The shared directives that are suggested for a misspelt one.
const SUGGESTED_DIRECTIVES: [&str; 8] =
    ["define", "undef", "ifdef", "ifndef", "elif", "else", "endif", "include"];

/// What is particular to one language. The defaults are what GLSL and C have in common.
pub trait Language {
    /// The macros that are there from the start, each with the number that it stands for.
    fn predefined_macros(&self) -> Vec<(String, String)>;

    /// The names of its own directives, without the `#`.
    fn directives(&self) -> &'static [&'static str];

    /// Obeys one of its own directives, or a `#pragma` other than `once`. `rest` is the remainder
    /// of the line, with no macros expanded.
    fn obey(&mut self, directive: &Token, rest: &[Token], preprocessor: &mut Preprocessor);

    /// Is shown all tokens as they were written: each text, included file and macro of the options.
    fn inspect(&mut self, _tokens: &[Token]) {}

    /// Whether the user may neither define nor undefine a macro of this name.
    fn reserves_macro(&self, _name: &str) -> bool {
        false
    }

    /// Whether a name in an `#if` that is not a macro is an error, rather than 0.
    fn refuses_undefined_names(&self) -> bool {
        false
    }

    /// Whether it has all of C's preprocessor, as C compilers take it: `#` and `...` in macros, `?:`
    /// in conditions, and no more than a warning for a macro that is defined twice.
    fn is_full_c(&self) -> bool {
        false
    }

    /// Whether `#line` gives the number of its own line, rather than of the next.
    fn line_numbers_itself(&self) -> bool {
        false
    }
}

/// Preprocesses one compilation unit: [`predefine`](Self::predefine), [`run`](Self::run) for each
/// of its texts, and [`finish`](Self::finish).
pub struct Preprocessor<'a> {
    pub report: &'a mut Report,
    pub(crate) files: &'a [SourceFile],
    pub(crate) budget: &'a mut Budget,
    /// The files that have `#pragma once`.
    pub(crate) included_once: FxHashSet<FileId>,
    pub(crate) include_depth: usize,
    pub(crate) macros: Macros,
    /// Text not yet expanded. It waits until a macro changes, since the arguments of a macro may
    /// span lines and even `#if`s.
    pending: Vec<Token>,
    output: Vec<Token>,
}

impl<'a> Preprocessor<'a> {
    /// `files` are those that `#include` can find.
    pub fn new(files: &'a [SourceFile], budget: &'a mut Budget, report: &'a mut Report) -> Self {
        Preprocessor {
            report,
            files,
            budget,
            included_once: FxHashSet::default(),
            include_depth: 0,
            macros: Macros::default(),
            pending: Vec::new(),
            output: Vec::new(),
        }
    }

    /// Defines the language's macros, and then the user's `defines`, which are names with their
    /// replacements. They are in no file, so mistakes in them are blamed on `span`.
    pub fn predefine(
        &mut self,
        defines: &[(String, String)],
        span: Span,
        language: &mut dyn Language,
    ) {
        self.macros.is_full_c = language.is_full_c();
        self.define_number("__FILE__", "0", span);
        for (name, number) in language.predefined_macros() {
            self.define_number(&name, &number, span);
        }
        for (name, replacement) in defines {
            let tokens = tokenize_at(&format!("{name} {replacement}"), span, self.budget);
            if tokens.is_empty() {
                let message = format!(
                    "a macro among the options is empty, or past the limits on {}",
                    self.budget.language_name
                );
                return self.report.error(span, message);
            }
            language.inspect(&tokens);
            self.macros.define(&tokens, span, self.report);
        }
    }

    pub fn define_number(&mut self, name: &str, number: &str, span: Span) {
        self.macros.define_number(name, number, span);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.macros.is_defined(name)
    }

    /// Reads one text, with the macros that the texts before it have left.
    pub fn run(&mut self, tokens: &[Token], language: &mut dyn Language) {
        language.inspect(tokens);
        self.pending.reserve(tokens.len());
        let mut conditionals = Conditionals::default();
        // What `#line` adds to the real number of a line.
        let mut line_offset = 0u32;
        for line in lines(tokens) {
            if self.report.is_full() {
                return;
            }
            let renumbered = line
                .iter()
                .map(|token| Token { line: token.line.wrapping_add(line_offset), ..token.clone() });
            if !line[0].is("#") {
                if conditionals.is_active() {
                    self.pending.extend(renumbered);
                }
                continue;
            }
            let after_hash: Vec<Token> = renumbered.skip(1).collect();
            // A `#` alone on its line does nothing.
            let Some((directive, rest)) = after_hash.split_first() else { continue };
            match &*directive.text {
                "if" | "ifdef" | "ifndef" => {
                    self.open_conditional(&mut conditionals, directive, rest, language);
                }
                "elif" | "else" | "endif" => {
                    self.continue_conditional(&mut conditionals, directive, rest, language);
                }
                _ if !conditionals.is_active() => {}
                "line" => {
                    let next_number = self.line_directive(directive, rest, language);
                    line_offset = next_number.wrapping_sub(line[0].line + 1);
                }
                _ => self.directive(directive, rest, language),
            }
        }
        self.report_unclosed(conditionals);
    }

    /// Expands the text that has been read, and gives all the output so far.
    pub fn flush(&mut self) -> &[Token] {
        if self.pending.is_empty() {
            return &self.output;
        }
        let pending = std::mem::take(&mut self.pending);
        let mut expanded = self.expander().expand(pending);
        if self.output.is_empty() {
            // Most units are expanded all at once, and this spares them a copy.
            self.output = expanded;
        } else {
            self.output.append(&mut expanded);
        }
        &self.output
    }

    /// The tokens for the parser.
    pub fn finish(mut self) -> Vec<Token> {
        self.flush();
        self.output
    }

    pub(crate) fn expander(&mut self) -> Expander<'_> {
        Expander::new(&self.macros, self.budget, self.report)
    }

    fn directive(&mut self, directive: &Token, rest: &[Token], language: &mut dyn Language) {
        match &*directive.text {
            "define" => {
                self.flush();
                if rest.first().is_none_or(|name| self.may_change(name, language)) {
                    self.macros.define(rest, directive.span, self.report);
                }
            }
            "undef" => {
                self.flush();
                if let Some(name) = self.macro_name(directive, rest)
                    && self.may_change(name, language)
                {
                    self.macros.undefine(&name.text);
                }
            }
            "include" => self.include(directive, rest, language),
            "error" => self.report.error(directive.span, format!("#error {}", spell(rest))),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                self.included_once.insert(directive.span.file);
            }
            name if name == "pragma" || language.directives().contains(&name) => {
                language.obey(directive, rest, self);
            }
            name => {
                let message = format!("`#{name}` is not a directive");
                let known = SUGGESTED_DIRECTIVES.iter().chain(language.directives()).copied();
                self.report.unknown(directive.span, message, name, known);
            }
        }
    }

    /// The operand of a directive that takes one macro's name.
    pub(crate) fn macro_name<'t>(
        &mut self,
        directive: &Token,
        rest: &'t [Token],
    ) -> Option<&'t Token> {
        if let [name, extra @ ..] = rest
            && name.kind == TokenKind::Word
            && (extra.is_empty() || self.macros.is_full_c)
        {
            return Some(name);
        }
        let message = format!("`#{}` takes exactly one macro name", directive.text);
        self.report.error(directive.span, message);
        None
    }

    /// Whether the user may define or undefine this macro. If not, that is reported.
    fn may_change(&mut self, name: &Token, language: &dyn Language) -> bool {
        let is_reserved = matches!(&*name.text, "defined" | "__LINE__" | "__FILE__")
            || language.reserves_macro(&name.text);
        if is_reserved {
            self.report.error(name.span, format!("the macro name `{}` is reserved", name.text));
        }
        !is_reserved
    }

    /// Obeys `#line NUMBER [FILE]`, and gives the number of the next line. Only `__LINE__` and
    /// `__FILE__` see it: diagnostics point into the text as it is.
    fn line_directive(
        &mut self,
        directive: &Token,
        rest: &[Token],
        language: &dyn Language,
    ) -> u32 {
        let mut tokens = self.expander().expand(rest.to_vec());
        // The line's number is an expression, so an operand straight after its end is the file.
        if let [.., before, file] = &tokens[..]
            && file.kind != TokenKind::Punctuation
            && (before.kind == TokenKind::Number || before.is(")"))
        {
            if file.kind == TokenKind::Number {
                self.flush();
                self.define_number("__FILE__", &file.text, directive.span);
            }
            tokens.pop();
        }
        let number = evaluate(&tokens, directive.span, Names::AreErrors, self.report) as u32;
        if language.line_numbers_itself() { number.wrapping_add(1) } else { number }
    }
}
