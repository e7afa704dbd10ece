//! What the parser must know of names: which are keywords, types and templates.

use std::rc::Rc;

use preprocess::{Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::type_names;

/// Words that can never be names. Others, such as `sample` and `point`, are keywords only where
/// a type follows them.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "break", "case", "cbuffer", "class", "column_major", "const", "continue", "default", "discard",
    "do", "else", "enum", "extern", "false", "for", "groupshared", "if", "in", "inline", "inout",
    "namespace", "nointerpolation", "operator", "out", "return", "row_major", "sizeof", "static",
    "struct", "switch", "tbuffer", "template", "this", "true", "typedef", "typename", "uniform",
    "using", "while",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

/// Built-in functions and methods that take a type in `< >`.
const FUNCTION_TEMPLATES: [&str; 9] = [
    "Load",
    "Store",
    "RawBufferLoad",
    "RawBufferStore",
    "bit_cast",
    "reinterpret",
    "static_cast",
    "coopMatLoad",
    "coopMatMulAdd",
];

/// A type's or a template's name counts from its declaration to the end of the text, whatever
/// namespace it is in. Only variables, which may hide a type, have scopes here.
#[derive(Default)]
pub struct Names {
    types: FxHashSet<Rc<str>>,
    templates: FxHashSet<Rc<str>>,
    /// How many variables in scope have each name.
    hidden: FxHashMap<Rc<str>, usize>,
    variables: Vec<Rc<str>>,
}

impl Names {
    pub fn is_type(&self, name: &str) -> bool {
        !self.is_variable(name) && (self.types.contains(name) || type_names::is_type(name))
    }

    /// Even if a variable hides it.
    pub fn was_declared_as_type(&self, name: &str) -> bool {
        self.types.contains(name)
    }

    pub fn is_template(&self, name: &str) -> bool {
        !self.is_variable(name) && (self.is_member_template(name) || type_names::is_template(name))
    }

    /// Whether it may be a template after a `.` or a `::`, where no variable can hide it.
    pub fn is_member_template(&self, name: &str) -> bool {
        self.templates.contains(name) || FUNCTION_TEMPLATES.contains(&name)
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.hidden.get(name).is_some_and(|&count| count > 0)
    }

    pub fn declare_type(&mut self, name: &Rc<str>) {
        self.types.insert(name.clone());
    }

    pub fn declare_template(&mut self, name: &Rc<str>) {
        self.templates.insert(name.clone());
    }

    pub fn declare_variable(&mut self, name: &Rc<str>) {
        *self.hidden.entry(name.clone()).or_default() += 1;
        self.variables.push(name.clone());
    }

    pub fn mark(&self) -> usize {
        self.variables.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for name in self.variables.drain(mark..) {
            *self.hidden.entry(name).or_insert(1) -= 1;
        }
    }

    /// In Slang a type may be used before its declaration.
    pub fn declare_ahead(&mut self, tokens: &[Token]) {
        self.declare_type(&"This".into());
        for [keyword, name] in tokens.array_windows() {
            let declares = matches!(&*keyword.text, "struct" | "class" | "enum" | "typealias");
            if declares && name.kind == TokenKind::Word {
                self.declare_type(&name.text);
            }
        }
    }
}
