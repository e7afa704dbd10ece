//! The preprocessor: directives here, macros in `expand`, `#if` arithmetic in `condition`.

mod condition;
mod expand;
mod version;

use base::{Api, FileId, SourceFile, Span};
use rustc_hash::FxHashSet;

use crate::language::Language;
use crate::limits::{MAX_PREPROCESSOR_NESTING, MAX_SOURCE_BYTES};
use crate::report::Report;
use crate::token::{Token, TokenKind, tokenize, tokenize_synthetic};
use crate::{Options, Unit};
use expand::Macros;

#[derive(Clone)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub language: Language,
    /// An empty span at the end of the unit.
    pub end: Span,
    /// Where `#pragma STDGL invariant(all)` stands.
    pub all_invariant: Option<Span>,
}

pub fn preprocess(files: &[SourceFile], unit: &Unit, options: &Options, api: Api, report: &mut Report) -> Preprocessed {
    let text = files.get(unit.file.index()).map_or("", |file| &file.text);
    let end = text.get(..unit.range.end).unwrap_or(text).trim_end().len().max(unit.range.start) as u32;
    let end = Span { file: unit.file, start: end, end };
    let tokens = if unit.range.len() > MAX_SOURCE_BYTES {
        report.error(end, format!("this shader is longer than the limit of {MAX_SOURCE_BYTES} bytes"));
        Vec::new()
    } else {
        tokenize(text, unit.file, unit.range.clone(), report)
    };
    let (language, body) = version::read_version(&tokens, options, api, report);
    let mut preprocessor = Preprocessor {
        files,
        language,
        macros: Macros::default(),
        pending: Vec::new(),
        output: Vec::new(),
        included_once: FxHashSet::default(),
        source_bytes: unit.range.len(),
        all_invariant: None,
        report,
    };
    preprocessor.predefine(options, end);
    if body.iter().any(|token| token.is("mainImage"))
        && !body.array_windows().any(|[a, b]| a.is("define") && b.is("HW_PERFORMANCE"))
    {
        // Shadertoy defines this: 0 on phones, 1 elsewhere.
        preprocessor.macros.define(&tokenize_synthetic("HW_PERFORMANCE 1", end), end, preprocessor.report);
    }
    preprocessor.run(body, 0);
    preprocessor.flush();
    let Preprocessor { output, language, all_invariant, .. } = preprocessor;
    Preprocessed { tokens: output, language, end, all_invariant }
}

struct Preprocessor<'a> {
    files: &'a [SourceFile],
    language: Language,
    macros: Macros,
    /// Text not yet expanded. It waits until a macro changes, since a macro call may span lines and `#if`s.
    pending: Vec<Token>,
    output: Vec<Token>,
    included_once: FxHashSet<FileId>,
    source_bytes: usize,
    all_invariant: Option<Span>,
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
    fn predefine(&mut self, options: &Options, span: Span) {
        for (name, value) in version::predefined_macros(&self.language).iter().chain(&options.defines) {
            self.macros.define(&tokenize_synthetic(&format!("{name} {value}"), span), span, self.report);
        }
    }

    fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        self.output.extend(self.macros.expand(pending, self.report));
    }

    fn run(&mut self, tokens: &[Token], depth: usize) {
        let mut open = Vec::<Conditional>::new();
        let mut line_offset = 0u32;
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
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

    fn include(&mut self, directive: &Token, rest: &[Token], depth: usize) {
        let spelling = spell(rest);
        let quoted = |open, close| spelling.strip_prefix(open)?.strip_suffix(close);
        let Some(path) = quoted('"', '"').or(quoted('<', '>')) else {
            return self.report.error(directive.span, "`#include` takes a file name in quotes");
        };
        let span = rest[0].span;
        let Some(index) = find_include(self.files, directive.span.file, path) else {
            let names = self.files.iter().map(|file| file.name.as_str());
            return self.report.unknown(span, format!("cannot find the file `{path}` to include"), path, names);
        };
        let (file, text) = (FileId(index as u32), &self.files[index].text);
        if self.included_once.contains(&file) || self.source_bytes > MAX_SOURCE_BYTES {
            return;
        }
        self.source_bytes += text.len();
        if depth >= MAX_PREPROCESSOR_NESTING {
            self.source_bytes = usize::MAX;
            let limit = MAX_PREPROCESSOR_NESTING;
            self.report
                .error(span, format!("`#include` nests deeper than the limit of {limit}; does a file include itself?"));
        } else if self.source_bytes > MAX_SOURCE_BYTES {
            self.report
                .error(span, format!("with this file the shader is longer than the limit of {MAX_SOURCE_BYTES} bytes"));
        } else {
            let tokens = tokenize(text, file, 0..text.len(), self.report);
            self.run(&tokens, depth + 1);
        }
    }
}

/// The file beside the including one, or else one with that very name, or else any with that last component.
fn find_include(files: &[SourceFile], from: FileId, path: &str) -> Option<usize> {
    let mut beside = components(&files.get(from.index())?.name);
    beside.pop();
    let beside = beside.into_iter().chain([path]).collect::<Vec<_>>().join("/");
    let find = |matches: &dyn Fn(Vec<&str>) -> bool| files.iter().position(|file| matches(components(&file.name)));
    find(&|name| name == components(&beside))
        .or_else(|| find(&|name| name == components(path)))
        .or_else(|| find(&|name| name.last() == components(path).last()))
}

fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|&last| last != "..") => drop(components.pop()),
            _ => components.push(component),
        }
    }
    components
}

fn spell(tokens: &[Token]) -> String {
    let words = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    words.collect::<String>().trim().to_owned()
}
