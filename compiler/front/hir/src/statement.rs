//! Statements. There are no blocks or declarations among them: names are resolved, so scopes are
//! gone, and an initialiser has become an assignment.

use core_source::Span;

use crate::ids::ExprId;

/// What an attribute asks of a branch or a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    /// Flatten the branch, or unroll the loop.
    Remove,
    /// Leave it as control flow.
    Keep,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Expr(ExprId),
    /// An `if` with all its `else if`s. They are a list, so that a long ladder is not a deep tree.
    If {
        arms: Vec<Arm>,
        otherwise: Vec<Stmt>,
        hint: Hint,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
        hint: Hint,
    },
    Loop(Loop),
    Break,
    Continue,
    /// Ends the fragment's invocation.
    Discard,
    /// Drops the fragment, but lets its invocation go on for the sake of derivatives.
    Demote,
    Return(Option<ExprId>),
}

pub struct Arm {
    pub condition: ExprId,
    pub body: Vec<Stmt>,
}

pub struct Loop {
    pub condition: Option<ExprId>,
    /// What is evaluated after each round, even one that ends in `continue`.
    pub step: Option<ExprId>,
    pub body: Vec<Stmt>,
    /// False for `do ... while`.
    pub tests_first: bool,
    pub hint: Hint,
}

/// Unless it jumps, its body falls through into the next case.
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<u32>>,
    pub body: Vec<Stmt>,
}
