//! Functions and their signatures.

use std::rc::Rc;

use core_source::Span;

use crate::ids::{FunctionId, VariableId};
use crate::qualifiers::Qualifiers;
use crate::statement::Stmt;
use crate::types::Type;

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    In,
    Out,
    InOut,
    /// A built-in's input that must be a constant expression.
    Constant,
    /// A built-in works on the argument where it is, as atomics do.
    InPlace,
}

impl Mode {
    /// Whether a value is copied back to the argument.
    pub fn writes(self) -> bool {
        matches!(self, Mode::Out | Mode::InOut)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<(Type, Mode)>,
}

impl Signature {
    pub fn parameter_types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|(ty, _)| ty)
    }

    pub fn has_same_parameter_types(&self, other: &Signature) -> bool {
        self.parameter_types().eq(other.parameter_types())
    }
}

pub struct Function {
    pub name: Rc<str>,
    pub signature: Rc<Signature>,
    pub span: Span,
    pub parameter_qualifiers: Vec<Qualifiers>,
    /// This and the next are the qualifiers of its result.
    pub is_precise: bool,
    pub is_non_uniform: bool,
    /// A prototype has none.
    pub body: Option<Body>,
    /// The functions that it calls, and where.
    pub calls: Vec<(FunctionId, Span)>,
    /// The function whose body a call runs: this one, or for a prototype one in another unit.
    /// It must be set before lowering.
    pub defined_by: Option<FunctionId>,
}

pub struct Body {
    pub parameters: Vec<VariableId>,
    pub statements: Vec<Stmt>,
    /// The closing brace.
    pub end: Span,
}
