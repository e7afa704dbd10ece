//! What a ray query remembers, as a struct that takes the place of its type.
//!
//! The struct is then split, and its parts become SSA values like any others. Those that the shader
//! never asks for cost nothing.

use strum::{IntoStaticStr, VariantArray};

use super::stack::PRIVATE_ENTRIES;
use crate::{Access, AluOp, BaseType, Builder, Field, ScalarType, Shape, Src, Type};

const WORD: Type = Type::Vector(ScalarType::UINT, 1);
const BOOL: Type = Type::Vector(ScalarType::BOOL, 1);
const FLOAT: Type = Type::Vector(ScalarType::FLOAT, 1);
const VEC3: Type = Type::Vector(ScalarType::FLOAT, 3);
const POINTER: Type = Type::Vector(ScalarType::new(BaseType::Uint, 64), 1);

#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    // The ray, as the shader gave it.
    Flags,
    CullMask,
    Origin,
    Direction,
    TMin,
    TopTree,
    /// The hit that waits for the shader's verdict.
    Candidate,
    /// The nearest hit that has been accepted.
    Committed,
    IsSearching,
    // The tree that is being walked, and the ray in that tree's coordinates.
    Tree,
    TreeOrigin,
    TreeDirection,
    TreeInverseDirection,
    /// The node to visit next, if one is known.
    Next,
    /// The node that was visited last.
    Last,
    /// The leaf of the top tree through which the walk has entered a bottom tree.
    InstanceNode,
    /// The stack's height at that moment, or -1 in the top tree.
    InstanceHeight,
    // See `stack`.
    Height,
    Floor,
    Stack,
}

#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum HitPart {
    /// A [`HitKind`].
    Kind,
    T,
    Barycentrics,
    IsFrontFace,
    IsOpaque,
    /// The id of its node.
    Leaf,
    Primitive,
    /// The geometry's index and flag.
    Geometry,
    /// The address of the instance's node.
    Instance,
    /// The instance's flags, and its offset in the shader binding table.
    InstanceFlags,
}

/// With the numbers that the API gives to committed hits, where 0 is none.
#[derive(Clone, Copy)]
pub enum HitKind {
    Triangle = 1,
    Procedural = 2,
}

/// The bits of [`Part::Flags`] that matter to a query.
#[derive(Clone, Copy)]
pub enum RayFlag {
    Opaque = 0x1,
    NoOpaque = 0x2,
    TerminateOnFirstHit = 0x4,
    CullBackFaces = 0x10,
    CullFrontFaces = 0x20,
    CullOpaque = 0x40,
    CullNoOpaque = 0x80,
    SkipTriangles = 0x100,
    SkipProcedurals = 0x200,
}

impl Part {
    fn ty(self) -> Type {
        use Part::*;
        match self {
            Origin | Direction | TreeOrigin | TreeDirection | TreeInverseDirection => VEC3,
            TMin => FLOAT,
            TopTree | Tree => POINTER,
            Candidate | Committed => structure("ray_hit", HitPart::VARIANTS, HitPart::ty),
            IsSearching => BOOL,
            Flags | CullMask | Next | Last | InstanceNode | InstanceHeight | Height | Floor => WORD,
            Stack => Type::array(WORD, PRIVATE_ENTRIES, None),
        }
    }
}

impl HitPart {
    fn ty(self) -> Type {
        use HitPart::*;
        match self {
            T => FLOAT,
            Barycentrics => Type::Vector(ScalarType::FLOAT, 2),
            IsFrontFace | IsOpaque => BOOL,
            Instance => POINTER,
            Kind | Leaf | Primitive | Geometry | InstanceFlags => WORD,
        }
    }
}

fn structure<P: Copy + Into<&'static str>>(name: &str, parts: &[P], ty: fn(P) -> Type) -> Type {
    let field = |&part: &P| Field { name: part.into().to_owned(), ty: ty(part), offset: None };
    Type::structure(name, parts.iter().map(field).collect())
}

fn shape_of(ty: Type) -> Shape {
    ty.shape().expect("only scalars and vectors are loaded whole")
}

/// The same type, with a query's state wherever it has a query.
pub fn in_place_of_queries(ty: &Type) -> Type {
    match ty {
        _ if !ty.holds_ray_queries() => ty.clone(),
        Type::Array(array) => {
            Type::array(in_place_of_queries(&array.element), array.length, array.stride)
        }
        Type::Struct(outer) => {
            let field = |it: &Field| Field { ty: in_place_of_queries(&it.ty), ..it.clone() };
            Type::structure(&outer.name, outer.fields.iter().map(field).collect())
        }
        _ => structure("ray_query_state", Part::VARIANTS, Part::ty),
    }
}

/// The deref of one query's state. Its methods emit loads and stores.
#[derive(Clone, Copy)]
pub struct Query(pub Src);

impl Query {
    pub fn deref(self, b: &mut Builder, part: Part) -> Src {
        b.deref_struct(self.0, part as u32)
    }

    pub fn get(self, b: &mut Builder, part: Part) -> Src {
        let deref = self.deref(b, part);
        b.load_deref(deref, shape_of(part.ty()), Access::empty())
    }

    pub fn set(self, b: &mut Builder, part: Part, value: Src) {
        let deref = self.deref(b, part);
        b.store_deref(deref, value, Access::empty());
    }

    pub fn set_number(self, b: &mut Builder, part: Part, number: u32) {
        let value = b.int(number.into(), shape_of(part.ty()).bits);
        self.set(b, part, value);
    }

    /// Ends the search, so that `rq_proceed` gives false from now on.
    pub fn stop(self, b: &mut Builder) {
        self.set_number(b, Part::IsSearching, false.into());
    }

    /// Flags are nearly always constants, so this and what depends on it fold away.
    pub fn has_flag(self, b: &mut Builder, flag: RayFlag) -> Src {
        let flags = self.get(b, Part::Flags);
        has_bits(b, flags, flag as u32)
    }

    pub fn candidate(self) -> Hit {
        Hit { query: self, which: Part::Candidate }
    }

    pub fn committed(self) -> Hit {
        Hit { query: self, which: Part::Committed }
    }
}

/// Whether any of `bits` is set in a word.
pub fn has_bits(b: &mut Builder, word: Src, bits: u32) -> Src {
    let masked = b.alu_imm(AluOp::Iand, word, bits.into());
    b.alu_imm(AluOp::Ine, masked, 0)
}

/// One of a query's two hits.
#[derive(Clone, Copy)]
pub struct Hit {
    query: Query,
    which: Part,
}

impl Hit {
    fn deref(self, b: &mut Builder, part: HitPart) -> Src {
        let hit = self.query.deref(b, self.which);
        b.deref_struct(hit, part as u32)
    }

    pub fn get(self, b: &mut Builder, part: HitPart) -> Src {
        let deref = self.deref(b, part);
        b.load_deref(deref, shape_of(part.ty()), Access::empty())
    }

    pub fn set(self, b: &mut Builder, part: HitPart, value: Src) {
        let deref = self.deref(b, part);
        b.store_deref(deref, value, Access::empty());
    }

    pub fn clear(self, b: &mut Builder) {
        for &part in HitPart::VARIANTS {
            let Shape { components, bits } = shape_of(part.ty());
            let zero = b.int(0, bits);
            self.set(b, part, zero.splat(components));
        }
    }

    pub fn copy_from(self, b: &mut Builder, other: Hit) {
        for &part in HitPart::VARIANTS {
            let value = other.get(b, part);
            self.set(b, part, value);
        }
    }
}
