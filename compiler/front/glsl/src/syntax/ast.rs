//! The syntax tree: what was written, with no meaning checked yet.

use std::rc::Rc;

use core_source::Span;
use strum::{Display, EnumString};

use crate::qualifiers::{Auxiliary, Interpolation, Memory, Precision};
use crate::scalar::Scalar;
use crate::types::Type;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum UnaryOp {
    #[strum(to_string = "+")]
    Plus,
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "!")]
    Not,
    #[strum(to_string = "~")]
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    Xor,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Shl,
    Shr,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

/// Spelling, operator and precedence, in the order of [`BinaryOp`].
const BINARY_OPS: [(&str, BinaryOp, u8); 19] = [
    ("||", BinaryOp::Or, 1),
    ("^^", BinaryOp::Xor, 2),
    ("&&", BinaryOp::And, 3),
    ("|", BinaryOp::BitOr, 4),
    ("^", BinaryOp::BitXor, 5),
    ("&", BinaryOp::BitAnd, 6),
    ("==", BinaryOp::Equal, 7),
    ("!=", BinaryOp::NotEqual, 7),
    ("<", BinaryOp::Less, 8),
    (">", BinaryOp::Greater, 8),
    ("<=", BinaryOp::LessEqual, 8),
    (">=", BinaryOp::GreaterEqual, 8),
    ("<<", BinaryOp::Shl, 9),
    (">>", BinaryOp::Shr, 9),
    ("+", BinaryOp::Add, 10),
    ("-", BinaryOp::Sub, 10),
    ("*", BinaryOp::Mul, 11),
    ("/", BinaryOp::Div, 11),
    ("%", BinaryOp::Rem, 11),
];

impl BinaryOp {
    /// The operator with this spelling, and its precedence.
    pub fn parse(text: &str) -> Option<(BinaryOp, u8)> {
        BINARY_OPS.iter().find(|row| row.0.bytes().eq(text.bytes())).map(|row| (row.1, row.2))
    }

    pub fn spelling(self) -> &'static str {
        BINARY_OPS[self as usize].0
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Scalar, u64),
    /// Only `debugPrintfEXT` takes one.
    String,
    Name(Name),
    Unary(UnaryOp, Box<Expr>),
    /// `a + b - c`, applied from the left. A flat list, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Assign(Box<Expr>, Option<BinaryOp>, Box<Expr>),
    /// `++` or `--`, with `Add` or `Sub`.
    Step {
        target: Box<Expr>,
        op: BinaryOp,
        postfix: bool,
    },
    /// `a ? b : c ? d : e`: the conditions with their results, and the last result. Flat, as a chain is.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    Sequence(Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Name),
    Method(Box<Expr>, Name, Vec<Expr>),
    /// A call or a constructor: only the scope tells a function's name from a structure's.
    Call(Box<TypeSpecifier>, Vec<Expr>),
    /// `{ a, b }` in an initialiser.
    List(Vec<Expr>),
}

/// One pair of brackets in a type, with the size if it has one.
#[derive(Debug)]
pub struct Dimension {
    pub size: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct TypeSpecifier {
    pub name: TypeName,
    pub dimensions: Vec<Dimension>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeName {
    Builtin(Type),
    Named(Name),
    Struct(Option<Name>, Vec<Variables>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum StorageWord {
    Const,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    #[strum(to_string = "varying out")]
    VaryingOut,
    Uniform,
    Buffer,
    Shared,
}

#[derive(Debug)]
pub enum QualifierKind {
    Storage(StorageWord),
    Interpolation(Interpolation),
    Auxiliary(Auxiliary),
    Precision(Precision),
    Memory(Memory),
    Invariant,
    Precise,
    NonUniform,
    Layout(Vec<(Name, Option<Expr>)>),
}

#[derive(Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    pub word: Name,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub initializer: Option<Expr>,
}

/// `qualifiers type a, b[2] = c`. A parameter has at most one declarator.
#[derive(Debug)]
pub struct Variables {
    pub qualifiers: Vec<Qualifier>,
    pub ty: TypeSpecifier,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Block {
    pub qualifiers: Vec<Qualifier>,
    pub name: Name,
    pub members: Vec<Variables>,
    pub instance: Option<Declarator>,
}

#[derive(Debug)]
pub struct Function {
    pub qualifiers: Vec<Qualifier>,
    pub result: TypeSpecifier,
    pub name: Name,
    pub parameters: Vec<Variables>,
    pub attributes: Vec<Name>,
    /// The statements and the closing brace; a prototype has none.
    pub body: Option<(Vec<Stmt>, Span)>,
}

#[derive(Debug)]
pub enum Declaration {
    Variables(Variables),
    Block(Block),
    Function(Function),
    /// `precision highp float;`
    Precision(Precision, TypeSpecifier),
    /// `layout(triangles) in;`, or with names `invariant gl_Position;`
    Qualifiers(Vec<Qualifier>, Vec<Name>),
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum Condition {
    Expr(Expr),
    /// `while (bool more = f())`
    Declaration(Variables),
}

#[derive(Debug)]
pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Condition>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do ... while`.
    pub tests_first: bool,
}

#[derive(Debug)]
pub enum StmtKind {
    Empty,
    Declaration(Box<Declaration>),
    Expr(Expr),
    Block(Vec<Stmt>),
    /// An `if` with all its `else if`s, and the last `else`.
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Switch(Expr, Vec<Stmt>),
    /// `case value:`, or `default:`.
    Label(Option<Expr>),
    Loop(Box<Loop>),
    /// `[[unroll]] statement`
    Attributed(Vec<Name>, Box<Stmt>),
    Break,
    Continue,
    Discard,
    Demote,
    Return(Option<Expr>),
}
