//! The preprocessor: directives here, macros in `expand`, `#if` arithmetic in `condition`.

mod condition;
mod expand;
mod include;
mod pragma;
mod version;

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::{FileId, SourceFile, Span};
use rustc_hash::FxHashSet;

use crate::extension::ExtensionSet;
use crate::language::{Language, Version};
use crate::limits::Spent;
use crate::report::Report;
use crate::token::{Token, TokenKind, tokenize};
use crate::{Dialect, Options, Unit, shadertoy};
use expand::Macros;

/// The tokens of a [`Unit`], as they were written.
pub struct Text {
    pub stage: Stage,
    pub tokens: Vec<Token>,
    /// An empty span after the last of them.
    pub end: Span,
    is_sound: bool,
}

impl Text {
    pub fn read(files: &[SourceFile], unit: &Unit, spent: &mut Spent, report: &mut Report) -> Text {
        let text = files.get(unit.file.index()).map_or("", |file| &file.text);
        let end = text.get(..unit.range.end).unwrap_or(text).trim_end().len().max(unit.range.start);
        let errors_before = report.error_count();
        let tokens = tokenize(text, unit.file, unit.range.clone(), spent, report);
        let is_sound = report.error_count() == errors_before;
        Text { stage: unit.stage, tokens, end: Span::new(unit.file, end..end), is_sound }
    }
}

#[derive(Clone)]
pub struct Preprocessed {
    pub stage: Stage,
    pub tokens: Rc<Vec<Token>>,
    /// With every extension that holds for any part of the unit.
    pub language: Language,
    /// The extensions that hold from each of these tokens on. The first entry is for token 0.
    pub extension_changes: Vec<(usize, ExtensionSet)>,
    /// An empty span at the end of the unit.
    pub end: Span,
    /// Whether the tokens came without errors.
    pub is_sound: bool,
    pub has_version: bool,
    /// Whether the text is GLSL ES, or has words that GLSL 1.10 lacks and GLSL ES 1.00 has.
    pub hints_at_es: bool,
    /// Where the entry point is named, if this is a Shadertoy.
    pub toy: Option<Span>,
    /// What `#pragma shader_stage` says.
    pub declared_stage: Option<Stage>,
    /// Where `#pragma STDGL invariant(all)` stands.
    pub all_invariant: Option<Span>,
    /// Whether the tokens might be different for the other API.
    pub depends_on_api: bool,
}

impl Preprocessed {
    pub fn prepend(&mut self, mut tokens: Vec<Token>) {
        for (start, _) in &mut self.extension_changes[1..] {
            *start += tokens.len();
        }
        tokens.extend_from_slice(&self.tokens);
        self.tokens = tokens.into();
    }
}

/// Preprocesses one unit, which is `texts` in a row. There is at least one.
pub fn preprocess(
    files: &[SourceFile],
    texts: &[Text],
    options: &Options,
    dialect: Dialect,
    spent: &mut Spent,
    report: &mut Report,
) -> Preprocessed {
    let &Text { stage, end, .. } = &texts[texts.len() - 1];
    let errors_before = report.error_count();
    let (version_lines, bodies): (Vec<_>, Vec<_>) =
        texts.iter().map(|text| version::split_off(&text.tokens)).unzip();
    let version_line = version_lines.into_iter().flatten().next();
    let written = || bodies.iter().copied().flatten();
    let names_entry = stage == Stage::Fragment && shadertoy::find_entry(written()).is_some();
    // A toy that was ported to WebGL 1 has its own `main`, which writes `gl_FragColor`.
    let is_ported = || {
        bodies.iter().any(|it| shadertoy::defines_main(it))
            && written().any(|it| it.is("gl_FragColor"))
    };
    let is_webgl_2 = names_entry && options.default_version.is_none() && !is_ported();
    let default_version = if is_webgl_2 { Version::WEBGL_2 } else { dialect.default_version };
    let language = version::read_language(
        version_line,
        Dialect { default_version, ..dialect },
        options,
        report,
    );
    let mut preprocessor = Preprocessor {
        files,
        macros: Macros::having_handled(spent.expanded_tokens),
        pending: Vec::with_capacity(bodies[0].len()),
        output: Vec::new(),
        included_once: FxHashSet::default(),
        unit: Preprocessed {
            stage,
            tokens: Rc::default(),
            language,
            extension_changes: vec![(0, language.extensions)],
            end,
            is_sound: texts.iter().all(|text| text.is_sound),
            has_version: version_line.is_some() || is_webgl_2,
            hints_at_es: language.is_es()
                || version_line.is_none() && bodies.iter().any(|it| version::hints_at_es(it)),
            toy: None,
            declared_stage: None,
            all_invariant: None,
            depends_on_api: language.compatibility || names_entry,
        },
        spent,
        report,
    };
    preprocessor.predefine(options, end);
    if names_entry {
        preprocessor.predefine_for_toy(&bodies, end);
    }
    for body in &bodies {
        preprocessor.run(body, 0);
    }
    preprocessor.flush();
    if names_entry {
        preprocessor.finish_toy(written(), version_line.is_some());
    }
    let Preprocessor { output, unit, macros, .. } = preprocessor;
    spent.expanded_tokens = macros.tokens_handled;
    Preprocessed {
        tokens: output.into(),
        is_sound: unit.is_sound && report.error_count() == errors_before,
        ..unit
    }
}

struct Preprocessor<'a> {
    files: &'a [SourceFile],
    macros: Macros,
    /// Text not yet expanded. It waits until a macro changes, since a macro call may span lines and `#if`s.
    pending: Vec<Token>,
    output: Vec<Token>,
    included_once: FxHashSet<FileId>,
    /// The result, but for its tokens.
    unit: Preprocessed,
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
    fn predefine(&mut self, options: &Options, span: Span) {
        for (name, value) in version::predefined_macros(&self.unit.language) {
            self.macros.predefine(&name, &value, span);
        }
        for (name, value) in &options.defines {
            let text = format!("{name} {value}");
            let mut tokens =
                tokenize(&text, span.file, 0..text.len(), self.spent, &mut Report::default());
            if tokens.is_empty() {
                return self
                    .report
                    .error(span, "a macro among the options is empty, or past the limits on GLSL");
            }
            tokens.iter_mut().for_each(|token| token.span = span);
            self.note_use_of_api(&tokens);
            self.macros.define(&tokens, span, self.report);
        }
    }

    /// Shadertoy defines `HW_PERFORMANCE`: 0 on phones, 1 elsewhere.
    fn predefine_for_toy(&mut self, bodies: &[&[Token]], span: Span) {
        let defines_it =
            |[directive, name]: &[Token; 2]| directive.is("define") && name.is("HW_PERFORMANCE");
        if !self.macros.is_defined("HW_PERFORMANCE")
            && !bodies.iter().any(|it| it.array_windows().any(defines_it))
        {
            self.macros.predefine("HW_PERFORMANCE", "1", span);
        }
    }

    /// Appends Shadertoy's `main`, unless the text has its own.
    fn finish_toy<'t>(&mut self, written: impl Iterator<Item = &'t Token>, has_version: bool) {
        let macros = written
            .filter(|token| token.text.starts_with("main") && self.macros.is_defined(&token.text));
        let macros: Vec<&Token> = macros.collect();
        let Some(entry) = shadertoy::find_entry(self.output.iter().chain(macros)).cloned() else {
            return;
        };
        let has_main = shadertoy::defines_main(&self.output);
        if has_main && has_version {
            // It is a whole shader, whatever its functions are called.
            return;
        }
        self.unit.toy = Some(entry.span);
        self.unit.language.webgl = true;
        if !has_main {
            self.pending = shadertoy::footer(&entry, &self.output, &self.unit.language);
            self.flush();
        }
    }

    /// Only the macro `VULKAN` tells the APIs apart, but pasting might spell it.
    fn note_use_of_api(&mut self, tokens: &[Token]) {
        self.unit.depends_on_api |= tokens.iter().any(|token| token.is("VULKAN") || token.is("##"));
    }

    fn flush(&mut self) {
        let mut expanded = self.macros.expand(std::mem::take(&mut self.pending), self.report);
        if self.output.is_empty() {
            self.output = expanded
        } else {
            self.output.append(&mut expanded)
        }
    }

    fn run(&mut self, tokens: &[Token], depth: usize) {
        self.note_use_of_api(tokens);
        let mut open = Vec::<Conditional>::new();
        let mut line_offset = 0u32;
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if self.report.is_full() {
                return;
            }
            let renumbered = line
                .iter()
                .map(|token| Token { line: token.line.wrapping_add(line_offset), ..token.clone() });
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
            return self
                .report
                .error(name.span, format!("`#{}` has no `#if` before it", name.text));
        };
        if let Some(extra) = rest.first().filter(|_| !name.is("elif")) {
            self.report
                .error(extra.span, format!("nothing may follow `#{}` on its line", name.text));
        }
        if name.is("endif") {
            open.pop();
            return;
        }
        if conditional.seen_else {
            self.report.error(name.span, format!("`#{}` cannot come after `#else`", name.text));
        }
        conditional.seen_else = name.is("else");
        conditional.active =
            !conditional.settled && (name.is("else") || self.condition(name, rest));
        conditional.settled |= conditional.active;
    }

    fn condition(&mut self, directive: &Token, rest: &[Token]) -> bool {
        if directive.is("if") || directive.is("elif") {
            let tokens = self.macros.expand_condition(rest, self.report);
            return condition::evaluate(
                &tokens,
                directive.span,
                self.unit.language.is_es(),
                self.report,
            ) != 0;
        }
        self.lone_name(directive, rest)
            .is_some_and(|name| self.macros.is_defined(&name.text) == directive.is("ifdef"))
    }

    fn lone_name<'t>(&mut self, directive: &Token, rest: &'t [Token]) -> Option<&'t Token> {
        match rest {
            [name] if name.kind == TokenKind::Word => Some(name),
            _ => {
                self.report.error(
                    directive.span,
                    format!("`#{}` takes exactly one macro name", directive.text),
                );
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
            // The source string's number, which `__FILE__` gives from here on, or its name.
            if last.kind == TokenKind::Number {
                self.flush();
                self.macros.predefine("__FILE__", &last.text, directive.span);
            }
            tokens.pop();
        }
        let number = condition::evaluate(&tokens, directive.span, true, self.report) as u32;
        number.wrapping_add(u32::from(!self.unit.language.since(330, 100)))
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
                if let Some(macro_name) =
                    self.lone_name(name, rest).filter(|macro_name| self.may_change(macro_name))
                {
                    self.macros.undefine(&macro_name.text);
                }
            }
            "extension" => self.extension(name, rest),
            "include" => self.include(name, rest, depth),
            "pragma" => self.pragma(name, rest),
            "error" => self.report.error(name.span, format!("#error {}", spell(rest))),
            "version" => self
                .report
                .error(name.span, "`#version` must come first, after nothing but comments"),
            unknown => {
                let known = [
                    "define",
                    "undef",
                    "ifdef",
                    "ifndef",
                    "elif",
                    "else",
                    "endif",
                    "extension",
                    "include",
                    "version",
                ];
                self.report.unknown(
                    name.span,
                    format!("`#{unknown}` is not a directive"),
                    unknown,
                    known,
                );
            }
        }
    }

    fn extension(&mut self, directive: &Token, rest: &[Token]) {
        self.flush();
        let Preprocessed { language, extension_changes, has_version, .. } = &mut self.unit;
        let is_late = !self.output.is_empty();
        // Browsers take it anywhere in WebGL 1, since libraries put their own lines before the user's.
        if is_late && language.is_es() && (*has_version || !language.webgl) {
            self.report.error(directive.span, "in GLSL ES, `#extension` must come before all code");
        }
        let last = extension_changes.len() - 1;
        let (start, mut extensions) = extension_changes[last];
        version::apply_extension(
            &mut extensions,
            language.is_es(),
            directive.span,
            rest,
            self.report,
        );
        if start == self.output.len() {
            extension_changes.pop();
        }
        extension_changes.push((self.output.len(), extensions));
        language.extensions =
            if is_late { language.extensions.union(extensions) } else { extensions };
    }

    fn may_change(&mut self, name: &Token) -> bool {
        let reserved = name.text.starts_with("GL_")
            || matches!(&*name.text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__");
        if reserved {
            self.report.error(name.span, format!("the macro name `{}` is reserved", name.text));
        }
        !reserved
    }
}

fn spell(tokens: &[Token]) -> String {
    let words =
        tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    words.collect::<String>().trim().to_owned()
}
