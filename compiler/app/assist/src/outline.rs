//! Finds the declarations in a file by their shape, without parsing it.
//!
//! In GLSL, HLSL and Slang a name is declared where it follows a type, and no expression has two
//! words in a row. In WGSL it follows a keyword such as `let`, or stands before a colon.

use std::ops::Range;
use std::rc::Rc;

use core_source::{FileId, Span};
use hir::NameKind;
use preprocess::{Budget, Report, Token, TokenKind};

use crate::brackets::Brackets;

/// No search for the rest of a declaration looks further, so that the work stays linear.
const MAX_DECLARATION_TOKENS: usize = 32;
/// A word after one of these is used, and not declared.
const BEFORE_EXPRESSIONS: [&str; 4] = ["return", "else", "case", "do"];
const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];
const STRUCTURES: [&str; 3] = ["struct", "class", "interface"];
const WGSL_DECLARERS: [&str; 7] = ["let", "var", "const", "override", "fn", "struct", "alias"];

pub struct Declaration {
    pub name: Rc<str>,
    pub kind: NameKind,
    pub span: Span,
    /// The bytes of its file in which it is visible. A global name has none, since other files see
    /// it too.
    pub scope: Option<Range<u32>>,
    /// The words of its type, or of its result's: `StructuredBuffer` and `Light`.
    pub type_words: Vec<Rc<str>>,
    /// The structure or block that it is a member of.
    pub owner: Option<Rc<str>>,
}

pub struct Outline {
    /// Without the directives.
    pub tokens: Vec<Token>,
    pub brackets: Brackets,
    pub declarations: Vec<Declaration>,
    is_wgsl: bool,
}

impl Outline {
    pub fn of(text: &str, file: FileId, is_wgsl: bool) -> Self {
        let mut budget = Budget::new("text");
        let all =
            preprocess::tokenize(text, file, 0..text.len(), &mut budget, &mut Report::default());
        let mut tokens = Vec::new();
        let mut declarations = Vec::new();
        for line in preprocess::lines(&all) {
            match line {
                [hash, define, name, ..] if hash.is("#") && define.is("define") => {
                    declarations.push(Declaration::global(name, NameKind::Variable));
                }
                [hash, ..] if hash.is("#") => {}
                code => tokens.extend_from_slice(code),
            }
        }
        let brackets = Brackets::of(&tokens);
        let mut outline = Self { tokens, brackets, declarations, is_wgsl };
        outline.find_declarations();
        outline
    }

    /// The text of a token; none outside the file.
    pub fn text(&self, index: Option<usize>) -> &str {
        index.and_then(|index| self.tokens.get(index)).map_or("", |token| &token.text)
    }

    fn before(&self, index: usize) -> &str {
        self.text(index.checked_sub(1))
    }

    fn after(&self, index: usize) -> &str {
        self.text(Some(index + 1))
    }

    fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Word)
    }

    fn find_declarations(&mut self) {
        // In `float a = 1.0, b;` the first name has the type for the second. This is that type, and
        // the bracket around the statement.
        let mut statement: Option<(Vec<Rc<str>>, Option<usize>)> = None;
        for index in 1..self.tokens.len() {
            if matches!(self.before(index), ";" | "{") {
                statement = None;
            }
            if !self.is_word(index) {
                continue;
            }
            let enclosing = self.brackets.enclosing(index);
            let type_words = if self.is_wgsl {
                self.wgsl_type(index)
            } else if !matches!(self.after(index), "=" | ";" | "," | "(" | ")" | "[" | ":" | "{") {
                None
            } else if self.before(index) == "," {
                statement.clone().filter(|(_, of)| *of == enclosing).map(|(words, _)| words)
            } else {
                self.type_before(index)
            };
            if let Some(type_words) = type_words {
                self.declarations.push(self.declaration(index, type_words.clone()));
                statement = Some((type_words, enclosing));
            }
        }
    }

    /// The words of the type that ends before this token, if one does.
    fn type_before(&self, name: usize) -> Option<Vec<Rc<str>>> {
        let mut last = name - 1;
        if self.tokens[last].is("]") {
            last = self.brackets.partner(last)?.checked_sub(1)?;
        }
        let words = match &*self.tokens[last].text {
            // The instance of a block or a structure. `} while (` and `} else {` are not.
            "}" if !matches!(self.after(name), "(" | "{") => {
                let named = self.type_with_body(self.brackets.partner(last)?)?;
                named..named + 1
            }
            ">" => self.template_start(last)?..last,
            word if BEFORE_EXPRESSIONS.contains(&word) || PRECISIONS.contains(&word) => {
                return None;
            }
            _ if self.is_word(last) => last..last + 1,
            _ => return None,
        };
        Some(self.words_in(words))
    }

    /// Where a type such as `Texture2D<float4>` starts. `a < b && c > d` is none.
    fn template_start(&self, closing: usize) -> Option<usize> {
        let is_argument = |&index: &usize| {
            let token = &self.tokens[index];
            matches!(token.kind, TokenKind::Word | TokenKind::Number) || token.is(",")
        };
        let opening =
            (0..closing).rev().take(MAX_DECLARATION_TOKENS).find(|it| !is_argument(it))?;
        opening.checked_sub(1).filter(|&start| self.tokens[opening].is("<") && self.is_word(start))
    }

    /// The words of the type of the name that this token declares, if it declares one.
    fn wgsl_type(&self, name: usize) -> Option<Vec<Rc<str>>> {
        let has_type = self.after(name) == ":";
        let is_selector = matches!(self.before(name), "case") || self.tokens[name].is("default");
        let is_declared = WGSL_DECLARERS.contains(&self.before(name)) || (has_type && !is_selector);
        if !is_declared {
            return None;
        }
        // Without a type, `let light = Light(..)` has its constructor in the same place.
        let rest = (name + 2..self.tokens.len()).take(MAX_DECLARATION_TOKENS);
        let is_of_type = |&index: &usize| self.is_word(index) || self.tokens[index].is("<");
        let length = rest.take_while(is_of_type).count();
        Some(self.words_in(name + 2..name + 2 + length))
    }

    fn words_in(&self, range: Range<usize>) -> Vec<Rc<str>> {
        let words = range.filter(|&index| self.is_word(index));
        words.map(|index| self.tokens[index].text.clone()).collect()
    }

    /// The name of the structure or block whose body opens at this token, if one does.
    fn type_with_body(&self, brace: usize) -> Option<usize> {
        let is_of_head = |&index: &usize| !matches!(&*self.tokens[index].text, ";" | "{" | "}");
        let mut head = (0..brace).rev().take(MAX_DECLARATION_TOKENS).take_while(is_of_head);
        let is_name = |&index: &usize| {
            let keyword = self.before(index);
            let is_block = matches!(keyword, "uniform" | "buffer" | "in" | "out");
            STRUCTURES.contains(&keyword)
                || keyword == "cbuffer"
                || (is_block && index + 1 == brace)
        };
        head.find(is_name).filter(|_| self.tokens[brace].is("{"))
    }

    fn declaration(&self, name: usize, type_words: Vec<Rc<str>>) -> Declaration {
        let is_type = matches!(self.before(name), "cbuffer" | "alias")
            || STRUCTURES.contains(&self.before(name))
            || self.after(name) == "{" && self.before(name) != ":";
        let kind = match self.after(name) {
            "(" => NameKind::Function,
            _ if is_type => NameKind::Type,
            _ => NameKind::Variable,
        };
        let mut declaration = Declaration::global(&self.tokens[name], kind);
        declaration.type_words = type_words;
        let Some(opening) = self.brackets.enclosing(name) else { return declaration };

        let owner = self.type_with_body(opening);
        declaration.owner = owner.map(|owner| self.tokens[owner].text.clone());
        let closing = self.brackets.partner(opening);
        // The members of a block without an instance name are global.
        let is_in_block = owner.is_some_and(|owner| !STRUCTURES.contains(&self.before(owner)));
        let has_instance = closing.is_some_and(|it| self.is_word(it + 1) && !self.is_word(it + 2));
        if is_in_block && !has_instance {
            return declaration;
        }
        let last = match closing {
            Some(closing) if self.tokens[closing].is(")") => self.end_of_body(closing),
            other => other,
        };
        let end = last.map_or(u32::MAX, |last| self.tokens[last].span.end);
        declaration.scope = Some(declaration.span.start..end);
        declaration
    }

    /// The last token of what follows a list of parameters or the head of a loop.
    fn end_of_body(&self, parenthesis: usize) -> Option<usize> {
        let mut following = (parenthesis..self.tokens.len()).take(MAX_DECLARATION_TOKENS);
        let first = following.find(|&index| matches!(self.text(Some(index)), "{" | ";"))?;
        if self.tokens[first].is("{") { self.brackets.partner(first) } else { Some(first) }
    }
}

impl Declaration {
    fn global(token: &Token, kind: NameKind) -> Self {
        let Token { text, span, .. } = token;
        Self {
            name: text.clone(),
            kind,
            span: *span,
            scope: None,
            type_words: Vec::new(),
            owner: None,
        }
    }
}
