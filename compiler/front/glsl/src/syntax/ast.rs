//! The syntax tree: what was written, with no meaning checked yet.

use std::rc::Rc;

use core_source::Span;
use hir::{Auxiliary, BinaryOp, Interpolation, Memory, Precision, Scalar, Type, UnaryOp};
use strum::{Display, EnumString};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

impl Name {
    pub fn new(text: &Rc<str>, span: Span) -> Name {
        Name { text: text.clone(), span }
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
    /// `target = value`, or with an operator `target += value`.
    Assign(Box<Expr>, Option<BinaryOp>, Box<Expr>),
    /// `++` or `--`, with `Add` or `Sub`.
    Step {
        target: Box<Expr>,
        op: BinaryOp,
        postfix: bool,
    },
    /// `a ? b : c ? d : e`: the conditions with their results, and the last result. Flat, as a
    /// chain is.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    Sequence(Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// A member or a swizzle: only the type tells which.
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
    /// `vector<float, 3>`
    Vector(Box<TypeSpecifier>, Box<Expr>),
    /// `spirv_type(...)`
    Spirv(Box<SpirvArguments>),
    Struct(Option<Name>, Vec<Variables>),
    CooperativeMatrix(Box<MatrixParameters>),
}

/// What stands between the brackets of `coopmat<...>`.
#[derive(Debug)]
pub struct MatrixParameters {
    pub element: TypeSpecifier,
    /// The scope, the rows, the columns and the use.
    pub numbers: [Expr; 4],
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
    #[strum(serialize = "taskPayloadSharedEXT")]
    TaskPayload,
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
    Spirv(SpirvWord, Box<SpirvArguments>),
}

/// The qualifiers of `GL_EXT_spirv_intrinsics`, without their leading `spirv_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SpirvWord {
    Instruction,
    ExecutionMode,
    ExecutionModeId,
    Decorate,
    DecorateId,
    DecorateString,
    StorageClass,
    ByReference,
    Literal,
}

/// What stands in the parentheses after such a word, or after `spirv_type`.
#[derive(Debug, Default)]
pub struct SpirvArguments {
    pub extensions: Vec<Rc<str>>,
    pub capabilities: Vec<Expr>,
    /// The name of an extended instruction set.
    pub set: Option<Rc<str>>,
    /// The opcode.
    pub id: Option<Expr>,
    pub operands: Vec<SpirvOperand>,
}

#[derive(Debug)]
pub enum SpirvOperand {
    Value(Expr),
    String(Rc<str>),
    Type(TypeSpecifier),
}

#[derive(Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    /// Its keyword, as it was written.
    pub word: Name,
}

/// One name in a declaration, with what follows it.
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

/// An interface block: `uniform Name { members } instance;`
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
