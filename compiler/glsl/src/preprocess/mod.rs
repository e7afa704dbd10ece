//! The preprocessor: directives here, macros in `expand`, `#if` arithmetic in `condition`.

mod condition;
mod expand;
mod include;
mod version;

use std::rc::Rc;

use base::{Api, FileId, SourceFile, Span};
use rustc_hash::FxHashSet;

use crate::language::Language;
use crate::limits::Spent;
use crate::report::Report;
use crate::token::{Token, TokenKind, tokenize};
use crate::{Options, Unit};
use expand::Macros;

#[derive(Clone)]
pub struct Preprocessed {
    pub tokens: Rc<Vec<Token>>,
    pub language: Language,
    /// An empty span at the end of the unit.
    pub end: Span,
    /// Where `#pragma STDGL invariant(all)` stands.
    pub all_invariant: Option<Span>,
    /// Whether the tokens might be different for the other API.
    pub depends_on_api: bool,
}

pub fn preprocess(
    files: &[SourceFile],
    unit: &Unit,
    options: &Options,
    api: Api,
    spent: &mut Spent,
    report: &mut Report,
) -> Preprocessed {
    let text = files.get(unit.file.index()).map_or("", |file| &file.text);
    let end = text.get(..unit.range.end).unwrap_or(text).trim_end().len().max(unit.range.start) as u32;
    let end = Span { file: unit.file, start: end, end };
    let tokens = tokenize(text, unit.file, unit.range.clone(), spent, report);
    let (language, body) = version::read_version(&tokens, options, api, report);
    let mut preprocessor = Preprocessor {
        files,
        language,
        macros: Macros::having_handled(spent.expanded_tokens),
        pending: Vec::with_capacity(body.len()),
        output: Vec::new(),
        included_once: FxHashSet::default(),
        all_invariant: None,
        depends_on_api: language.compatibility,
        spent,
        report,
    };
    preprocessor.predefine(options, body, end);
    preprocessor.run(body, 0);
    preprocessor.flush();
    let Preprocessor { output, language, all_invariant, depends_on_api, macros, .. } = preprocessor;
    spent.expanded_tokens = macros.tokens_handled;
    Preprocessed { tokens: output.into(), language, end, all_invariant, depends_on_api }
}

struct Preprocessor<'a> {
    files: &'a [SourceFile],
    language: Language,
    macros: Macros,
    /// Text not yet expanded. It waits until a macro changes, since a macro call may span lines and `#if`s.
    pending: Vec<Token>,
    output: Vec<Token>,
    included_once: FxHashSet<FileId>,
    all_invariant: Option<Span>,
    depends_on_api: bool,
    spent: &'a mut Spent,
    report: &'a mut Report,
}

/// An open `#if`.
struct Conditional {
    span: Span,
    active: bool,
    /// No later branch may become active.
    settled: bool,
    seen_else: bool,
}

impl Preprocessor<'_> {
    fn predefine(&mut self, options: &Options, body: &[Token], span: Span) {
        let mut predefined = version::predefined_macros(&self.language);
        if body.iter().any(|token| token.is("mainImage"))
            && !body.array_windows().any(|[a, b]| a.is("define") && b.is("HW_PERFORMANCE"))
        {
            // Shadertoy defines this: 0 on phones, 1 elsewhere.
            predefined.push(("HW_PERFORMANCE".into(), "1".into()));
        }
        for (name, value) in predefined {
            self.macros.predefine(&name, &value, span);
        }
        for (name, value) in &options.defines {
            let text = format!("{name} {value}");
            let mut tokens = tokenize(&text, span.file, 0..text.len(), self.spent, &mut Report::default());
            if tokens.is_empty() {
                return self.report.error(span, "a macro among the options is empty, or past the limits on GLSL");
            }
            tokens.iter_mut().for_each(|token| token.span = span);
            self.note_use_of_api(&tokens);
            self.macros.define(&tokens, span, self.report);
        }
    }

    /// Only the macro `VULKAN` tells the APIs apart, but pasting might spell it.
    fn note_use_of_api(&mut self, tokens: &[Token]) {
        self.depends_on_api |= tokens.iter().any(|token| token.is("VULKAN") || token.is("##"));
    }

    fn flush(&mut self) {
        let mut expanded = self.macros.expand(std::mem::take(&mut self.pending), self.report);
        if self.output.is_empty() { self.output = expanded } else { self.output.append(&mut expanded) }
    }

    fn run(&mut self, tokens: &[Token], depth: usize) {
        self.note_use_of_api(tokens);
        let mut open = Vec::<Conditional>::new();
        let mut line_offset = 0u32;
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if self.report.is_full() {
                return;
            }
            let renumbered =
                line.iter().map(|token| Token { line: token.line.wrapping_add(line_offset), ..token.clone() });
            let active = open.last().is_none_or(|conditional| conditional.active);
            if !line[0].is("#") {
                self.pending.extend(renumbered.filter(|_| active));
                continue;
            }
            let directive: Vec<Token> = renumbered.skip(1).collect();
            let Some((name, rest)) = directive.split_first() else { continue };
            match &*name.text {
                "if" | "ifdef" | "ifndef" => {
                    let taken = active && self.condition(name, rest);
                    open.push(Conditional {
                        span: name.span,
                        active: taken,
                        settled: taken || !active,
                        seen_else: false,
                    });
                }
                "elif" | "else" | "endif" => self.continue_conditional(&mut open, name, rest),
                _ if !active => {}
                "line" => line_offset = self.line_number(name, rest).wrapping_sub(line[0].line + 1),
                _ => self.directive(name, rest, depth),
            }
        }
        for conditional in open {
            self.report.error(conditional.span, "this conditional is never closed with `#endif`");
        }
    }

    fn continue_conditional(&mut self, open: &mut Vec<Conditional>, name: &Token, rest: &[Token]) {
        let Some(conditional) = open.last_mut() else {
            return self.report.error(name.span, format!("`#{}` has no `#if` before it", name.text));
        };
        if let Some(extra) = rest.first().filter(|_| !name.is("elif")) {
            self.report.error(extra.span, format!("nothing may follow `#{}` on its line", name.text));
        }
        if name.is("endif") {
            open.pop();
            return;
        }
        if conditional.seen_else {
            self.report.error(name.span, format!("`#{}` cannot come after `#else`", name.text));
        }
        conditional.seen_else = name.is("else");
        conditional.active = !conditional.settled && (name.is("else") || self.condition(name, rest));
        conditional.settled |= conditional.active;
    }

    fn condition(&mut self, directive: &Token, rest: &[Token]) -> bool {
        if directive.is("if") || directive.is("elif") {
            let tokens = self.macros.expand_condition(rest, self.report);
            return condition::evaluate(&tokens, directive.span, self.language.is_es(), self.report) != 0;
        }
        self.lone_name(directive, rest).is_some_and(|name| self.macros.is_defined(&name.text) == directive.is("ifdef"))
    }

    fn lone_name<'t>(&mut self, directive: &Token, rest: &'t [Token]) -> Option<&'t Token> {
        match rest {
            [name] if name.kind == TokenKind::Word => Some(name),
            _ => {
                self.report.error(directive.span, format!("`#{}` takes exactly one macro name", directive.text));
                None
            }
        }
    }

    /// The number that `#line` gives to the next line. Diagnostics ignore it: they point into the text as it is.
    fn line_number(&mut self, directive: &Token, rest: &[Token]) -> u32 {
        let mut tokens = self.macros.expand(rest.to_vec(), self.report);
        if let [.., before, last] = &tokens[..]
            && last.kind != TokenKind::Punctuation
            && (before.kind == TokenKind::Number || before.is(")"))
        {
            tokens.pop(); // The source string's number or name.
        }
        let number = condition::evaluate(&tokens, directive.span, true, self.report) as u32;
        number.wrapping_add(u32::from(!self.language.since(330, 100)))
    }

    fn directive(&mut self, name: &Token, rest: &[Token], depth: usize) {
        match &*name.text {
            "define" => {
                self.flush();
                if rest.first().is_none_or(|macro_name| self.may_change(macro_name)) {
                    self.macros.define(rest, name.span, self.report);
                }
            }
            "undef" => {
                self.flush();
                if let Some(macro_name) = self.lone_name(name, rest).filter(|macro_name| self.may_change(macro_name)) {
                    self.macros.undefine(&macro_name.text);
                }
            }
            "extension" => {
                let is_late = !(self.output.is_empty() && self.pending.is_empty());
                version::apply_extension(&mut self.language, name.span, rest, is_late, self.report);
            }
            "include" => self.include(name, rest, depth),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                self.included_once.insert(name.span.file);
            }
            "pragma" if rest.iter().map(|token| &*token.text).eq(["STDGL", "invariant", "(", "all", ")"]) => {
                self.all_invariant = self.language.since(120, 100).then_some(name.span);
            }
            "pragma" => {}
            "error" => self.report.error(name.span, format!("#error {}", spell(rest))),
            "version" => self.report.error(name.span, "`#version` must come first, after nothing but comments"),
            unknown => {
                let known =
                    ["define", "undef", "ifdef", "ifndef", "elif", "else", "endif", "extension", "include", "version"];
                self.report.unknown(name.span, format!("`#{unknown}` is not a directive"), unknown, known);
            }
        }
    }

    fn may_change(&mut self, name: &Token) -> bool {
        let reserved =
            name.text.starts_with("GL_") || matches!(&*name.text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__");
        if reserved {
            self.report.error(name.span, format!("the macro name `{}` is reserved", name.text));
        }
        !reserved
    }
}

fn spell(tokens: &[Token]) -> String {
    let words = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    words.collect::<String>().trim().to_owned()
}
