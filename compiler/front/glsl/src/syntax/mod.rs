//! A recursive-descent parser. It needs no symbol table, and carries on after an error: it skips to
//! the end of the statement or declaration, so that one run shows several mistakes.
//!
//! The cursor over the tokens is [`Parse`]. The grammar is in [`declaration`], [`statement`] and
//! [`expression`], with a function for each rule, whose comment shows the text that it reads. A
//! function that returns `Err(Reported)` has already put its message in the report.

pub mod ast;
mod declaration;
mod expression;
mod inline_spirv;
pub mod keywords;
mod literal;
mod statement;
mod words;

use std::rc::Rc;

use preprocess::{Cursor, Parse, Parsed, Report, Reported, Token, TokenKind};
use rustc_hash::FxHashSet;

use crate::language::Language;
use crate::limits::MAX_NESTING;
use crate::source::Preprocessed;
use ast::{Declaration, Name};
use declaration::Scope;
use keywords::Word;
use words::Words;

pub struct SyntaxTree {
    pub declarations: Vec<Declaration>,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
}

pub fn parse(source: &Preprocessed, report: &mut Report) -> SyntaxTree {
    let mut end = Token::new(TokenKind::End, "the end of the shader", source.end);
    end.starts_line = true;
    let cursor = Cursor::new(&source.tokens, &end, MAX_NESTING, report);
    let mut parser = Parser { cursor, words: Words::classify(source), language: source.language };
    let mut declarations = Vec::new();
    while !parser.at_end() {
        let start = parser.cursor.at;
        if parser.eat(";") {
            continue;
        }
        match parser.declaration(Scope::Global) {
            Ok(declaration) => declarations.push(declaration),
            Err(Reported) => parser.recover(start),
        }
    }
    SyntaxTree { declarations, skipped_names: parser.cursor.skipped_names }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    words: Words,
    language: Language,
}

impl<'a> Parse<'a> for Parser<'a> {
    const LANGUAGE: &'static str = "GLSL";

    fn cursor(&self) -> &Cursor<'a> {
        &self.cursor
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    /// A word is a keyword only in the versions that have it.
    fn sees(&self, symbol: &str) -> bool {
        self.next_is(symbol) && self.symbol() == symbol
    }

    fn explain_word(&self) -> Option<String> {
        let text = &self.peek(0).text;
        let Word::Reserved(gate) = self.word(0)? else { return None };
        Some(match gate {
            Some(gate) => format!("`{text}` is reserved: it {}", self.language.explain(*gate)),
            None if &**text == "subroutine" => "subroutines are not supported".to_owned(),
            None if keywords::is_for_ray_pipelines(text) => {
                format!("`{text}` is for ray-tracing pipelines, which are not supported")
            }
            None => format!("`{text}` is a reserved word in GLSL, and cannot be used"),
        })
    }
}

impl<'a> Parser<'a> {
    fn next_is(&self, text: &str) -> bool {
        self.peek(0).is(text)
    }

    /// What a token means, if it is a word.
    fn word(&self, ahead: usize) -> Option<&Word> {
        self.words.meaning(self.cursor.at + ahead)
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

    /// An item that may be left out, in which case `follower` comes next.
    fn optional<T>(
        &mut self,
        follower: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if self.next_is(follower) { Ok(None) } else { item(self).map(Some) }
    }
}
