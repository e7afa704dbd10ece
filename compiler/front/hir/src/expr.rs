//! Expressions. Every kind keeps its operands in one list, so a walk needs no case for each.

use std::rc::Rc;

use core_source::Span;

use crate::function::Signature;
use crate::ids::{ExprId, FunctionId, VariableId};
use crate::intrinsic::Intrinsic;
use crate::operator::{BinaryOp, UnaryOp};
use crate::types::{Contents, Type};

/// The scalars of a constant, flattened: columns, elements and members in order.
pub type Constant = Rc<[u64]>;

bitflags::bitflags! {
    /// Things that are true of an expression when they are true of any part of it.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Traits: u8 {
        /// Its constant holds only for the default values of specialisation constants.
        const SPECIALISED = 1;
        /// It has side effects, may fault or is costly, so it must not be evaluated unless the
        /// source says so.
        const GUARDED = 1 << 1;
        /// This and the next are for a language's rules on what is a constant expression.
        const HAS_COMMA = 1 << 2;
        const CALLS_BUILTIN = 1 << 3;
        /// The source says that it may differ between the invocations of a subgroup.
        const NON_UNIFORM = 1 << 4;
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<ExprId>,
    pub ty: Type,
    pub span: Span,
    /// Its value, with every specialisation constant at its default.
    pub constant: Option<Constant>,
    pub traits: Traits,
}

impl Expr {
    /// The value, if nothing can change it any more.
    pub fn folded(&self) -> Option<&Constant> {
        let constant = self.constant.as_ref()?;
        // SPIR-V has no constant of a reference's type, so code makes one from its address.
        let needs_code =
            self.traits.contains(Traits::SPECIALISED) || self.ty.contains(Contents::REFERENCE);
        (!needs_code).then_some(constant)
    }

    /// The value of a constant integer scalar, which may be specialised.
    pub fn integer(&self) -> Option<i128> {
        let scalar = self.ty.as_scalar().filter(|scalar| scalar.is_integer())?;
        let bits = self.constant.as_ref()?.first()?;
        Some(scalar.integer(*bits))
    }

    /// The value of an integer scalar, if nothing can change it any more.
    pub fn folded_integer(&self) -> Option<i128> {
        self.folded()?;
        self.integer()
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal,
    Variable(VariableId),
    /// The member with this index, of the operand.
    Member(u32),
    /// Operands: what is indexed, and the index.
    Index,
    /// These components of the operand.
    Swizzle(Vec<u8>),
    /// The block that a buffer reference points to.
    Dereference,
    Unary(UnaryOp),
    /// Both operands have one scalar type, except in shifts. One may be a scalar beside a vector or
    /// a matrix. `*` on matrices is the product of linear algebra, and `==` and `!=` compare whole
    /// values.
    Binary(BinaryOp),
    /// Changes the scalar type and keeps the shape, or turns a buffer reference into an address or
    /// back, or an address into an acceleration structure.
    Convert,
    /// Makes a value of its parts. Scalar and vector operands already have the result's scalar
    /// type. One scalar fills a vector or a matrix's diagonal; one matrix is laid over the
    /// identity.
    Construct,
    /// Operands: the target and the value.
    Assign,
    /// `target op= value`, `++` and `--`.
    Update {
        op: BinaryOp,
        yields_previous: bool,
    },
    /// Operands: the condition, the value if it holds, and the value if not.
    Conditional,
    /// Evaluates the operands in order. Unless its type is void, it gives the value of the last.
    Sequence,
    /// The length of an array that only the linker or the run knows.
    Length,
    /// The operand, marked as differing between the invocations of a subgroup.
    NonUniform,
    Call(FunctionId),
    Intrinsic(Intrinsic, Rc<Signature>),
}
