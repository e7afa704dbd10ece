//! The syntax tree: what was written, with no name looked up yet.
//!
//! Functions and structures are shared, since the checker keeps them and walks a template once for
//! each of its instances.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, UnaryOp};

use crate::types::Element;

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// `a::b<c>::d`
pub struct Path {
    /// It starts with `::`.
    pub is_absolute: bool,
    /// Never empty.
    pub segments: Vec<Segment>,
}

pub struct Segment {
    pub name: Name,
    pub arguments: Option<Vec<TemplateArgument>>,
}

/// A bare name is parsed as a type, though it may turn out to be a constant.
pub enum TemplateArgument {
    Type(TypeName),
    Value(Expr),
}

impl Path {
    pub fn of(name: Name) -> Path {
        Path { is_absolute: false, segments: vec![Segment { name, arguments: None }] }
    }

    pub fn last(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    /// The name, if that is all there is.
    pub fn bare(&self) -> Option<&Name> {
        match &self.segments[..] {
            [Segment { name, arguments: None }] => Some(name),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// The keywords that may stand before a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u32 {
        const CONST = 1;
        const STATIC = 1 << 1;
        const UNIFORM = 1 << 2;
        const GROUPSHARED = 1 << 3;
        const IN = 1 << 4;
        const OUT = 1 << 5;
        const PRECISE = 1 << 6;
        const ROW_MAJOR = 1 << 7;
        const COLUMN_MAJOR = 1 << 8;
        const COHERENT = 1 << 9;
        const FLAT = 1 << 10;
        const NO_PERSPECTIVE = 1 << 11;
        const CENTROID = 1 << 12;
        const SAMPLE = 1 << 13;
        const UNSIGNED = 1 << 14;
        // The primitives that a geometry shader takes.
        const POINT = 1 << 15;
        const LINE = 1 << 16;
        const TRIANGLE = 1 << 17;
        const LINE_ADJACENCY = 1 << 18;
        const TRIANGLE_ADJACENCY = 1 << 19;
        /// `#pragma pack_matrix` holds here, which a keyword overrides.
        const PACK_ROWS = 1 << 20;
        const PACK_COLUMNS = 1 << 21;
        // The parameters of a mesh shader.
        const VERTICES = 1 << 22;
        const INDICES = 1 << 23;
        const PRIMITIVES = 1 << 24;
        const PAYLOAD = 1 << 25;
        const ORDER = Self::ROW_MAJOR.bits()
            | Self::COLUMN_MAJOR.bits()
            | Self::PACK_ROWS.bits()
            | Self::PACK_COLUMNS.bits();
    }
}

pub struct TypeName {
    pub modifiers: Modifiers,
    pub base: TypeBase,
    /// The number of `*` after it.
    pub pointers: usize,
    /// As in `(float[2])x`.
    pub dimensions: Vec<Dimension>,
    pub span: Span,
}

pub enum TypeBase {
    Named(Path),
    Struct(Rc<Struct>),
    Enum(Box<Enum>),
    /// That of the initialiser, after `let`, `var` or `auto`.
    Inferred,
}

/// `None` for `[]`.
pub type Dimension = Option<Expr>;

/// `[name(arguments)]` or `[[vk::name(arguments)]]`.
pub struct Attribute {
    /// In lower case, with `_` for `::`.
    pub name: Name,
    pub arguments: Vec<Expr>,
}

pub fn find_attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| &*attribute.name.text == name)
}

impl Attribute {
    /// Its first argument, if that is a string.
    pub fn text(&self) -> Option<&str> {
        let ExprKind::String(text) = &self.arguments.first()?.kind else { return None };
        Some(text)
    }
}

/// `packoffset` counts in registers of four floats.
pub const REGISTER_BYTES: u32 = 16;

/// `register(t3, space1)`
#[derive(Clone, Copy, Default)]
pub struct Register {
    /// The letter, and the number.
    pub slot: Option<(char, u32)>,
    pub space: u32,
}

/// What may follow a name after colons.
#[derive(Default)]
pub struct Annotations {
    pub semantic: Option<Name>,
    pub register: Option<Register>,
    /// From `packoffset`, in bytes.
    pub offset: Option<u32>,
    /// Of a bit field.
    pub width: Option<Box<Expr>>,
}

pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub annotations: Annotations,
    pub initializer: Option<Expr>,
}

/// Also a parameter, which has exactly one declarator.
pub struct Variables {
    pub attributes: Vec<Attribute>,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
}

pub struct TemplateParameter {
    pub name: Name,
    /// `None` if the parameter is a type.
    pub value_type: Option<TypeName>,
    pub default: Option<TemplateArgument>,
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub template: Option<Vec<TemplateParameter>>,
    pub result: TypeName,
    /// An operator's is spelt as in `operator+`.
    pub name: Path,
    pub parameters: Vec<Rc<Variables>>,
    pub semantic: Option<Name>,
    pub body: Option<Block>,
}

/// The name of a constructor in Slang.
pub const CONSTRUCTOR: &str = "__init";

pub struct Block {
    pub statements: Vec<Stmt>,
    /// The closing brace.
    pub end: Span,
}

pub struct Struct {
    pub template: Option<Vec<TemplateParameter>>,
    /// It has arguments if this specialises a template.
    pub name: Segment,
    pub base: Option<TypeName>,
    /// `None` if it is only declared ahead.
    pub members: Option<Vec<Declaration>>,
}

pub struct Enum {
    pub name: Name,
    pub is_scoped: bool,
    pub underlying: Option<TypeName>,
    pub values: Vec<(Name, Option<Expr>)>,
}

/// A `cbuffer` or a `tbuffer`.
pub struct Buffer {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub is_texture_buffer: bool,
    pub register: Option<Register>,
    pub members: Vec<Declaration>,
}

/// `using A = B`, perhaps as a template.
pub struct Alias {
    pub template: Option<Vec<TemplateParameter>>,
    pub name: Name,
    pub ty: TypeName,
}

#[derive(Clone)]
pub enum Declaration {
    /// `float Light::limit = 1;`, which gives its value to a `static` member.
    StaticMember(Rc<Path>, Rc<Variables>),
    Variables(Rc<Variables>),
    Typedef(Rc<Variables>),
    Alias(Rc<Alias>),
    Function(Rc<Function>),
    Buffer(Rc<Buffer>),
    Namespace(Name, Rc<[Declaration]>),
    UsingNamespace(Rc<Path>),
    /// `using a::b`
    Using(Rc<Path>),
    StaticAssert(Rc<Expr>),
}

pub struct Stmt {
    pub kind: StmtKind,
    pub attributes: Vec<Attribute>,
    /// Of a compound statement, only its keyword.
    pub span: Span,
}

pub enum StmtKind {
    Empty,
    Declaration(Declaration),
    Block(Vec<Stmt>),
    Expr(Expr),
    /// An `if` with all its `else if`s.
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Switch(Expr, Vec<Stmt>),
    /// `None` is `default`.
    Label(Option<Expr>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    pub tests_first: bool,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    /// A float without a suffix has the bits of a double.
    Literal(Element, u64),
    /// Without its quotes.
    String(Rc<str>),
    Path(Path),
    This,
    Null,
    Unary(UnaryOp, Box<Expr>),
    Dereference(Box<Expr>),
    /// `++` and `--`.
    Step {
        target: Box<Expr>,
        op: BinaryOp,
        postfix: bool,
    },
    /// Operators that apply from left to right. They are a list, so that a long sum is not deep.
    Chain(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Assign(Box<Expr>, Option<BinaryOp>, Box<Expr>),
    /// Each condition with its value, and the value if none holds.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    Sequence(Vec<Expr>),
    /// `{ ... }`
    List(Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Box<Segment>),
    /// The `object.Base` of `object.Base::member`.
    AsBase(Box<Expr>, Box<TypeName>),
    Call(Box<Expr>, Vec<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    SizeOf(Box<TemplateArgument>),
}
