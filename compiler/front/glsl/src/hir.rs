//! The checked program: typed expressions in an arena, with names resolved and conversions spelt out.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::ExecutionMode;
use rustc_hash::FxHashMap;

use crate::builtin::intrinsic::Intrinsic;
use crate::builtin::variables::BuiltinVariable;
use crate::language::Language;
use crate::qualifiers::{Key, Layout, Qualifiers};
use crate::syntax::ast::{BinaryOp, UnaryOp};
use crate::types::{Member, Struct, Type};

/// All units of one compilation. They share it so that the linker can compare their types.
#[derive(Default)]
pub struct Program {
    pub exprs: Vec<Expr>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The blocks that [`Type::Reference`] points to; `None` while only declared ahead.
    pub references: Vec<Option<Referent>>,
    pub folded_scalars: u64,
    structs_by_name: FxHashMap<Rc<str>, Vec<Rc<Struct>>>,
    struct_count: usize,
}

macro_rules! arena {
    ($id:ident, $item:ty, $field:ident, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }

        impl Program {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() as u32 - 1)
            }
        }
    };
}

arena!(ExprId, Expr, exprs, add_expr);
arena!(VariableId, Variable, variables, add_variable);
arena!(FunctionId, Function, functions, add_function);

impl Program {
    /// A structure that is like no other.
    pub fn new_struct(
        &mut self,
        name: Rc<str>,
        members: Vec<Member>,
        is_block: bool,
    ) -> Rc<Struct> {
        self.struct_count += 1;
        Rc::new(Struct::new(self.struct_count, name, members, is_block))
    }

    /// A global structure, which is the same type in every unit that declares it alike.
    pub fn shared_struct(&mut self, name: Rc<str>, members: Vec<Member>) -> Rc<Struct> {
        let is_alike = |other: &&Rc<Struct>| {
            other
                .members
                .iter()
                .map(|it| (&it.name, &it.ty))
                .eq(members.iter().map(|it| (&it.name, &it.ty)))
        };
        if let Some(known) =
            self.structs_by_name.get(&name).and_then(|all| all.iter().rev().take(64).find(is_alike))
        {
            return known.clone();
        }
        let structure = self.new_struct(name.clone(), members, false);
        self.structs_by_name.entry(name).or_default().push(structure.clone());
        structure
    }

    /// `expr`, then what it selects from, and so on down to the variable or value at the root.
    pub fn access_path(&self, expr: ExprId) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(&self[expr]), |expr| match expr.kind {
            ExprKind::Member(_) | ExprKind::Index | ExprKind::Swizzle(_) => {
                Some(&self[expr.operands[0]])
            }
            _ => None,
        })
    }

    /// The qualifiers of the variable and of the members that `expr` lies in.
    pub fn qualifiers_on_path(&self, expr: ExprId) -> impl Iterator<Item = &Qualifiers> {
        self.access_path(expr).filter_map(|step| match step.kind {
            ExprKind::Variable(id) => Some(&self.linked(id).qualifiers),
            ExprKind::Member(index) => {
                Some(&self[step.operands[0]].ty.as_struct()?.members[index as usize].qualifiers)
            }
            _ => None,
        })
    }

    /// The variable that stands for `id` once the units are linked.
    pub fn linked(&self, id: VariableId) -> &Variable {
        &self[self[id].merged_into.unwrap_or(id)]
    }

    pub fn root_variable(&self, expr: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.access_path(expr).last()?.kind {
            Some(variable)
        } else {
            None
        }
    }
}

pub struct Referent {
    pub block: Rc<Struct>,
    pub qualifiers: Qualifiers,
}

/// One unit, or after linking one whole stage.
pub struct Shader {
    pub stage: Stage,
    pub language: Language,
    /// Where to report what is wrong with the shader as a whole.
    pub span: Span,
    pub globals: Vec<VariableId>,
    pub functions: Vec<FunctionId>,
    /// Assignments to global variables, which run before `main`.
    pub initializers: Vec<Stmt>,
    /// What `layout(...) in;` and `layout(...) out;` said.
    pub input_layout: Layout,
    pub output_layout: Layout,
    /// The buffer and the stride of each `layout(xfb_stride = ...) out;`.
    pub default_strides: Vec<(u32, u32, Span)>,
    pub per_vertex: Vec<PerVertex>,
    /// Where it emits to a stream other than 0.
    pub other_stream: Option<Span>,
    /// It has `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
    pub is_toy: bool,
    /// What the attributes of its functions ask for.
    pub modes: Vec<ExecutionMode>,
}

/// A `gl_PerVertex` block that a unit redeclares or uses.
pub struct PerVertex {
    pub storage: Storage,
    /// Sorted.
    pub members: Vec<Rc<str>>,
    pub is_redeclared: bool,
    pub span: Span,
}

/// The scalars of a constant, flattened: columns, elements and members in order.
pub type Constant = Rc<[u64]>;

bitflags::bitflags! {
    /// Things that are true of an expression when they are true of any part of it.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Traits: u8 {
        /// Its constant holds only for the default values of specialisation constants.
        const SPECIALISED = 1;
        /// It has side effects, may fault or is costly, so it must not be evaluated unless the source says so.
        const GUARDED = 1 << 1;
        const HAS_COMMA = 1 << 2;
        const CALLS_BUILTIN = 1 << 3;
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<ExprId>,
    pub ty: Type,
    pub span: Span,
    pub constant: Option<Constant>,
    pub traits: Traits,
}

impl Expr {
    /// The value, if nothing can change it any more.
    pub fn folded(&self) -> Option<&Constant> {
        self.constant.as_ref().filter(|_| !self.traits.contains(Traits::SPECIALISED))
    }

    /// The value of a constant integer scalar.
    pub fn integer(&self) -> Option<i128> {
        Some(
            self.ty
                .as_scalar()
                .filter(|scalar| scalar.is_integer())?
                .integer(*self.constant.as_ref()?.first()?),
        )
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal,
    Variable(VariableId),
    Member(u32),
    /// Operands: what is indexed, and the index.
    Index,
    Swizzle(Vec<u8>),
    /// The block that a buffer reference points to.
    Dereference,
    Unary(UnaryOp),
    /// Both operands have one scalar type, except in shifts. One may be a scalar beside a vector or a matrix.
    Binary(BinaryOp),
    /// Changes the scalar type and keeps the shape, or turns a buffer reference into an address or back.
    Convert,
    /// Scalar and vector operands already have the result's scalar type.
    Construct,
    /// Operands: the target and the value.
    Assign,
    /// `target op= value`, `++` and `--`.
    Update {
        op: BinaryOp,
        yields_previous: bool,
    },
    Conditional,
    Sequence,
    /// The length of an array that only the linker or the run knows.
    Length,
    NonUniform,
    Call(FunctionId),
    Intrinsic(Intrinsic, Rc<Signature>),
}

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

    pub fn describe(&self, name: &str) -> String {
        describe_call(name, self.parameter_types())
    }
}

/// "mix(vec3, vec3, float)"
pub fn describe_call<'a>(name: &str, types: impl Iterator<Item = &'a Type>) -> String {
    format!("{name}({})", types.map(Type::to_string).collect::<Vec<_>>().join(", "))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Local,
    Parameter,
    Global,
    Input,
    Output,
    Uniform,
    Buffer,
    Shared,
}

impl Storage {
    pub fn is_io(self) -> bool {
        matches!(self, Storage::Input | Storage::Output)
    }

    pub fn noun(self) -> &'static str {
        [
            "local variable",
            "parameter",
            "global variable",
            "input",
            "output",
            "uniform",
            "buffer",
            "shared variable",
        ][self as usize]
    }
}

/// One of the arrays in a variable that may be left without a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// The outermost of a per-vertex array.
    Vertices,
    /// Otherwise the outermost.
    Own,
    /// That of a member of a block.
    Member(u32),
}

#[derive(Clone)]
pub struct Variable {
    /// Empty for a block without an instance name.
    pub name: Rc<str>,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub span: Span,
    pub builtin: Option<&'static BuiltinVariable>,
    /// The value of a constant, or the constant first value of a uniform or an array.
    pub initializer: Option<ExprId>,
    /// Its outermost array has an element for each vertex of a patch or a primitive.
    pub per_vertex: bool,
    pub is_used: bool,
    pub is_written: bool,
    /// It is a built-in that the source declares again.
    pub is_redeclared: bool,
    /// The length that constant indices call for in each of its unsized arrays.
    pub needed_lengths: FxHashMap<Dimension, u32>,
    /// The variable of another unit that the linker found to be this one.
    pub merged_into: Option<VariableId>,
}

impl Variable {
    pub fn new(
        name: Rc<str>,
        ty: Type,
        storage: Storage,
        qualifiers: Qualifiers,
        span: Span,
    ) -> Variable {
        Variable {
            name,
            ty,
            storage,
            qualifiers,
            span,
            builtin: None,
            initializer: None,
            per_vertex: false,
            is_used: false,
            is_written: false,
            is_redeclared: false,
            needed_lengths: FxHashMap::default(),
            merged_into: None,
        }
    }

    /// The name by which other units know it: a block's type name, or else its own.
    pub fn link_name(&self) -> &Rc<str> {
        self.ty.block().map_or(&self.name, |block| &block.name)
    }

    /// Whether it is an array that, though not declared `const`, keeps the constant that it starts with.
    pub fn is_table(&self) -> bool {
        self.initializer.is_some()
            && self.ty.is_array()
            && !self.is_written
            && !self.qualifiers.is_const
    }

    /// Where the source puts an input or output: its first location and component.
    pub fn given_place(&self) -> Option<(u32, u32)> {
        let first_member =
            self.ty.block().and_then(|block| block.members.first()).map(|it| &it.qualifiers.layout);
        let layout = first_member
            .filter(|layout| layout.has(Key::Location))
            .unwrap_or(&self.qualifiers.layout);
        Some((layout.number(Key::Location)?, layout.number(Key::Component).unwrap_or(0)))
    }

    /// Its type for one vertex.
    pub fn vertex_type(&self) -> Type {
        if self.per_vertex { self.ty.part(0) } else { self.ty.clone() }
    }

    pub fn set_vertex_type(&mut self, ty: Type) {
        self.ty = match self.ty {
            Type::Array(_, length) if self.per_vertex => ty.array(length),
            _ => ty,
        };
    }

    pub fn need_length(&mut self, dimension: Dimension, length: u32) {
        let needed = self.needed_lengths.entry(dimension).or_default();
        *needed = length.max(*needed);
    }
}

pub struct Function {
    pub name: Rc<str>,
    pub signature: Rc<Signature>,
    pub span: Span,
    pub parameter_qualifiers: Vec<Qualifiers>,
    pub is_precise: bool,
    /// Its result is `nonuniformEXT`.
    pub is_non_uniform: bool,
    pub body: Option<Body>,
    /// The functions that it calls, and where.
    pub calls: Vec<(FunctionId, Span)>,
    /// For a prototype, the definition that the linker found in another unit.
    pub defined_by: Option<FunctionId>,
}

pub struct Body {
    pub parameters: Vec<VariableId>,
    pub statements: Vec<Stmt>,
    /// The closing brace.
    pub end: Span,
}

/// What an attribute asks of a branch or a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    /// `[[flatten]]` and `[[unroll]]`
    Remove,
    /// `[[dont_flatten]]` and `[[dont_unroll]]`
    Keep,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    Expr(ExprId),
    If { arms: Vec<(ExprId, Vec<Stmt>)>, otherwise: Vec<Stmt>, hint: Hint },
    Switch { selector: ExprId, cases: Vec<Case>, hint: Hint },
    Loop(Loop),
    Break,
    Continue,
    Discard,
    Demote,
    Return(Option<ExprId>),
}

pub struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: Vec<Stmt>,
    pub tests_first: bool,
    pub hint: Hint,
}

#[derive(Default)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<u32>>,
    pub body: Vec<Stmt>,
}
