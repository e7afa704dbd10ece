//! A recursive-descent parser. It needs no symbol table, and carries on after an error: it skips to
//! the end of the statement or declaration, so that one run shows several mistakes.

pub mod ast;
mod declaration;
mod expression;
pub mod keywords;
mod literal;
mod statement;

use std::rc::Rc;

use core_source::Span;
use preprocess::{Report, Reported, Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::Language;
use crate::limits::MAX_NESTING;
use crate::source::Preprocessed;
use ast::{Declaration, Name};
use keywords::Word;

pub struct SyntaxTree {
    pub declarations: Vec<Declaration>,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
}

pub fn parse(source: &Preprocessed, report: &mut Report) -> SyntaxTree {
    let mut end = Token::new(TokenKind::End, "the end of the shader", source.end);
    end.starts_line = true;
    let mut parser = Parser {
        tokens: &source.tokens,
        end: &end,
        at: 0,
        depth: 0,
        deepest: 0,
        words: Words::classify(source),
        language: source.language,
        skipped_names: FxHashSet::default(),
        report,
    };
    let mut declarations = Vec::new();
    while !parser.at_end() {
        let start = parser.at;
        if parser.eat(";") {
            continue;
        }
        match parser.declaration(true) {
            Ok(declaration) => declarations.push(declaration),
            Err(Reported) => parser.recover(start),
        }
    }
    SyntaxTree { declarations, skipped_names: parser.skipped_names }
}

/// What each word of a unit means. Each spelling is looked up only once.
struct Words {
    meanings: Vec<Word>,
    /// For each token that is a word, the index of its meaning.
    indices: Vec<Option<usize>>,
}

impl Words {
    fn classify(source: &Preprocessed) -> Words {
        let mut meanings = Vec::new();
        let mut indices = Vec::with_capacity(source.tokens.len());
        // A word is a keyword only after the `#extension` that makes it one.
        for (change, &(start, extensions)) in source.extension_changes.iter().enumerate() {
            let next_change = source.extension_changes.get(change + 1);
            let end = next_change.map_or(source.tokens.len(), |&(start, _)| start);
            let language = Language { extensions, ..source.language };
            let mut known = FxHashMap::default();
            for token in &source.tokens[start..end] {
                if token.kind != TokenKind::Word {
                    indices.push(None);
                    continue;
                }
                let index = *known.entry(&*token.text).or_insert(meanings.len());
                if index == meanings.len() {
                    meanings.push(keywords::classify(&token.text, &language));
                }
                indices.push(Some(index));
            }
        }
        Words { meanings, indices }
    }
}

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    tokens: &'a [Token],
    /// What is seen past the last token.
    end: &'a Token,
    /// The index of the next token.
    at: usize,
    depth: usize,
    /// The greatest depth in the operand being parsed, which each suffix after it pushes one level
    /// down.
    deepest: usize,
    words: Words,
    language: Language,
    skipped_names: FxHashSet<Rc<str>>,
    report: &'a mut Report,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a Token {
        self.tokens.get(self.at + ahead).unwrap_or(self.end)
    }

    fn at_end(&self) -> bool {
        self.at >= self.tokens.len() || self.report.is_full()
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.at = (self.at + 1).min(self.tokens.len());
        token
    }

    fn previous_span(&self) -> Span {
        self.tokens.get(self.at.wrapping_sub(1)).unwrap_or(self.end).span
    }

    fn span_since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    /// What a token means, if it is a word.
    fn word(&self, ahead: usize) -> Option<&Word> {
        let index = (*self.words.indices.get(self.at + ahead)?)?;
        Some(&self.words.meanings[index])
    }

    fn is_identifier(&self, ahead: usize) -> bool {
        matches!(self.word(ahead), Some(Word::Identifier))
    }

    /// The next token's text if it is a keyword or punctuation here, or else nothing.
    fn symbol(&self) -> &'a str {
        let token = self.peek(0);
        if token.kind == TokenKind::Punctuation || matches!(self.word(0), Some(Word::Keyword)) {
            &token.text
        } else {
            ""
        }
    }

    /// Passes over the next token if it is this keyword or punctuation, and says whether it was.
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek(0).is(symbol) && self.symbol() == symbol;
        if found {
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    /// A `;` that is missing at the end of a line is reported where it belongs, and parsing goes on
    /// as if it were there.
    fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if !self.peek(0).starts_line && !self.peek(0).is("}") {
            return self.unexpected("`;`");
        }
        self.report.error(self.previous_span(), "a `;` is missing after this");
        Ok(())
    }

    fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name::new(&token.text, token.span)
    }

    fn identifier(&mut self) -> Parsed<Name> {
        let Token { text, span, starts_line, .. } = self.peek(0);
        match self.word(0) {
            Some(Word::Identifier) => Ok(self.take_name()),
            // At the start of a line it more likely begins the next declaration.
            Some(Word::Keyword | Word::Type(_)) if !starts_line => {
                self.fail(*span, format!("`{text}` is a keyword, so it cannot be used as a name"))
            }
            _ => self.unexpected("a name"),
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report.error(span, message);
        Err(Reported)
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let Token { kind, text, span, .. } = self.peek(0);
        let message = match (kind, self.word(0)) {
            (TokenKind::End, _) => format!("expected {wanted}, but the shader ends here"),
            (TokenKind::Stray, _) if text.starts_with('"') => {
                "this string is never closed".to_owned()
            }
            (TokenKind::Stray, _) => {
                format!("the character `{}` has no meaning in GLSL", text.escape_debug())
            }
            (_, Some(Word::Reserved(Some(gate)))) => {
                format!("`{text}` is reserved: it {}", self.language.explain(*gate))
            }
            (_, Some(Word::Reserved(None))) if &**text == "subroutine" => {
                "subroutines are not supported".to_owned()
            }
            (_, Some(Word::Reserved(None))) => {
                format!("`{text}` is a reserved word in GLSL, and cannot be used")
            }
            _ => format!("expected {wanted}, but found `{text}`"),
        };
        self.fail(*span, message)
    }

    /// Notes that the tree gets this deep, unless that is past the limit.
    fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("this nests deeper than the limit of {MAX_NESTING} levels");
        self.report.fatal(self.peek(0).span, message);
        Err(Reported)
    }

    /// Parses something one level down. All recursion goes through here, which bounds the stack of
    /// the parser and of every later walk of the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while !self.eat(close) {
            if !self.eat(",") {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            // Only a list in braces may end with a comma.
            let is_trailing_comma = close == "}" && self.peek(0).is("}");
            if !is_trailing_comma {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        // It starts again from the beginning, so as to know which braces are open.
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut braces = 0usize;
        let mut header_semicolons = if self.peek(0).is("for") { 2 } else { 0 };
        while !self.at_end() {
            // This brace closes what the statement is in.
            if self.peek(0).is("}") && braces == 0 && self.at > start {
                return;
            }
            let token = self.advance();
            match &*token.text {
                "{" => braces += 1,
                "}" => braces = braces.saturating_sub(1),
                ";" if braces == 0 && header_semicolons > 0 => {
                    header_semicolons -= 1;
                    continue;
                }
                _ if token.kind == TokenKind::Word => {
                    self.skipped_names.insert(token.text.clone());
                }
                _ => {}
            }
            let next = self.peek(0);
            let ends = token.is(";") || (token.is("}") && next.starts_line);
            if ends && braces == 0 && self.at > failed_at && !next.is("else") {
                return;
            }
        }
    }
}
