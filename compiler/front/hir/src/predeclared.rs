//! The names that a language gives every shader, as an editor offers them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Keyword,
    Type,
    Function,
    Variable,
}

#[derive(Clone, Debug)]
pub struct Predeclared {
    pub name: String,
    pub kind: NameKind,
    /// How it would be declared, once for each overload. Keywords and types have none.
    pub forms: Vec<String>,
}

impl Predeclared {
    pub fn new(name: &str, kind: NameKind, forms: Vec<String>) -> Self {
        Self { name: name.to_owned(), kind, forms }
    }
}
