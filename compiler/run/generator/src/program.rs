//! A generated program. Every expression is a `uint`; other types appear inside operators and in
//! variables.

use crate::operators::Operator;

pub struct Program {
    /// Each is `uint fN(uint given, inout uint state)` and calls only earlier ones. `main` calls
    /// the last.
    pub functions: Vec<Function>,
    pub uniforms: [u32; 4],
    /// A constant array.
    pub table: Vec<u32>,
    /// `None` for a fragment shader.
    pub workgroup_size: Option<u32>,
    pub has_narrow_types: bool,
}

pub struct Function {
    pub variables: Vec<Variable>,
    /// How many loops it has. Each has a counter of its own.
    pub loops: usize,
    /// It starts by giving every variable a value, and ends in a `return`.
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Uint,
    Int,
    /// Holds ten bits, so that it is exact.
    Float,
    /// Holds any `uint` exactly.
    Double,
    Bool,
    /// A 16-bit float that holds ten bits.
    Half,
    /// Unsigned, of 16 and of 8 bits.
    Short,
    Byte,
}

impl Element {
    /// The bits that a variable of this type keeps.
    pub fn mask(self) -> u32 {
        match self {
            Element::Uint | Element::Int | Element::Double => u32::MAX,
            Element::Float | Element::Half => 1023,
            Element::Short => 0xffff,
            Element::Byte => 0xff,
            Element::Bool => 1,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Scalar,
    Vector(u32),
    Array(u32),
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub element: Element,
    pub shape: Shape,
}

impl Variable {
    pub fn length(self) -> u32 {
        match self.shape {
            Shape::Scalar => 1,
            Shape::Vector(length) | Shape::Array(length) => length,
        }
    }
}

#[derive(Clone)]
pub enum Place {
    /// The function's `inout` parameter.
    State,
    /// A variable, and an index that is taken modulo its length.
    Variable(usize, Box<Expr>),
}

#[derive(Clone)]
pub enum Expr {
    Constant(u32),
    Uniform(usize),
    /// The number of the pixel or the invocation.
    Lane,
    /// The function's first parameter.
    Given,
    /// A loop's counter, which can be read after the loop too.
    Counter(usize),
    Read(Place),
    Table(Box<Expr>),
    Apply(&'static Operator, Vec<Expr>),
    /// `condition ? a : b`
    Choose(Box<[Expr; 3]>),
}

#[derive(Clone, Copy)]
pub enum LoopForm {
    For,
    /// `while (true)`, with the test as a `break`.
    Endless,
    DoWhile,
}

/// It falls through, unless its body jumps.
pub struct Case {
    /// `None` for `default`.
    pub label: Option<u32>,
    pub body: Vec<Stmt>,
}

pub enum Stmt {
    Assign(Place, Expr),
    /// Each place takes the value of the next, which makes phis that must be copied in parallel.
    Rotate(Vec<Place>),
    /// Gives the vector `target` the result of an operator on it and on `source`, which has its
    /// type. Component `n` of the one meets component `n + turn` of the other, wrapping round.
    Vector {
        target: usize,
        operator: &'static Operator,
        source: usize,
        turn: u32,
    },
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// The bound is evaluated on every trip, and is always small.
    Loop {
        form: LoopForm,
        counter: usize,
        bound: Expr,
        body: Vec<Stmt>,
    },
    Switch(Expr, Vec<Case>),
    /// `place = fN(given, state)`
    Call(Place, usize, Expr),
    Break,
    Continue,
    Discard,
    Return(Expr),
}
