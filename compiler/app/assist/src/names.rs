//! Which declarations a place in the text can see.

use std::cmp::Reverse;

use core_source::{FileId, Language};
use preprocess::{Token, TokenKind};

use crate::Cursor;
use crate::outline::{Declaration, Outline};

/// The members of `a.b.c` are found through those of `a.b`, for up to this many dots.
const MAX_DOTS: usize = 16;

pub struct Names {
    /// Of each file.
    outlines: Vec<Outline>,
    file: FileId,
    offset: u32,
    /// The token that the cursor is in or just after; a word if it touches two.
    token: usize,
}

impl Names {
    /// `None` in a comment, in blank space, and in a language without declarations.
    pub fn at(Cursor { files, file, offset, language, .. }: Cursor) -> Option<Self> {
        use Language::*;
        if !matches!(language, Glsl | GlslHeader | ShaderTest | Hlsl | HlslHeader | Slang | Wgsl) {
            return None;
        }
        let outline = |(source, index): (&core_source::SourceFile, u32)| {
            Outline::of(&source.text, FileId(index), language == Wgsl)
        };
        let outlines: Vec<Outline> = files.iter().zip(0..).map(outline).collect();
        let tokens = &outlines.get(file.index())?.tokens;
        let first = tokens.partition_point(|token| token.span.end < offset);
        let touched = || (first..tokens.len()).take_while(|&it| tokens[it].span.start <= offset);
        let word = touched().find(|&index| tokens[index].kind == TokenKind::Word);
        let token = word.or_else(|| touched().next())?;
        Some(Self { outlines, file, offset, token })
    }

    fn outline(&self) -> &Outline {
        &self.outlines[self.file.index()]
    }

    fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.outlines.iter().flat_map(|outline| &outline.declarations)
    }

    pub fn word(&self) -> Option<&Token> {
        Some(&self.outline().tokens[self.token]).filter(|token| token.kind == TokenKind::Word)
    }

    /// The innermost first, and those of this file before those of others.
    pub fn visible(&self) -> Vec<&Declaration> {
        let is_visible = |declaration: &&Declaration| match &declaration.scope {
            Some(scope) => declaration.span.file == self.file && scope.contains(&self.offset),
            None => true,
        };
        let mut visible: Vec<&Declaration> = self.all().filter(is_visible).collect();
        visible.sort_by_key(|declaration| {
            let scope_start = declaration.scope.as_ref().map(|scope| scope.start);
            (Reverse(scope_start), declaration.span.file != self.file)
        });
        visible
    }

    /// `None` unless the cursor follows a dot. A vector has no members to list.
    pub fn members_after_dot(&self) -> Option<Vec<&Declaration>> {
        let dot = if self.word().is_some() { self.token.checked_sub(1)? } else { self.token };
        self.outline().tokens[dot].is(".").then(|| self.members_at(dot, 0).unwrap_or_default())
    }

    /// The members of what stands before a dot.
    fn members_at(&self, dot: usize, dots_passed: usize) -> Option<Vec<&Declaration>> {
        let outline = self.outline();
        // An element has the type words of its array, and a call those of its function.
        let mut name = dot.checked_sub(1).filter(|_| dots_passed < MAX_DOTS)?;
        while matches!(outline.text(Some(name)), "]" | ")") {
            name = outline.brackets.partner(name)?.checked_sub(1)?;
        }
        let candidates = match outline.text(name.checked_sub(1)) {
            "." => self.members_at(name - 1, dots_passed + 1)?,
            _ => self.visible(),
        };
        let holder = candidates.into_iter().find(|it| it.name == outline.tokens[name].text)?;
        let is_member =
            |it: &&Declaration| it.owner.as_ref().is_some_and(|it| holder.type_words.contains(it));
        let mut members: Vec<&Declaration> = self.all().filter(is_member).collect();
        members.sort_by_key(|member| member.span.file != holder.span.file);
        Some(members)
    }
}
