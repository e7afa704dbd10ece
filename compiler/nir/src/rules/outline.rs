//! A rough picture of the two levels below an operation, which turns most rules away at little cost.

use smallvec::SmallVec;

use super::{Expr, Term};
use crate::{AluOp, Function, Op, Src};

/// A set of opcodes, in which constants count as one more. Opcodes that share a bit only cost a closer look.
type Kinds = u64;

const CONSTANT: Kinds = 1 << 63;

fn kind_of(op: AluOp) -> Kinds {
    1 << (op as u32 % 63)
}

/// What a pattern needs.
pub struct Outline {
    /// Among the operation's sources, and among theirs.
    near: Kinds,
    far: Kinds,
    /// Some variable stands twice within the two levels.
    repeats: bool,
}

impl Outline {
    pub fn of_pattern(pattern: &Expr) -> Outline {
        let kind = |arg: &Expr| match arg.term {
            Term::Op(op, _) => kind_of(op),
            Term::Variable { constant: false, .. } => 0,
            _ => CONSTANT,
        };
        let (near, far) = (pattern.args().iter(), pattern.args().iter().flat_map(Expr::args));
        let variable = |arg: &Expr| {
            if let Term::Variable { index, .. } = arg.term { Some(index) } else { None }
        };
        let variables: Vec<usize> = near.clone().chain(far.clone()).filter_map(variable).collect();
        let [near, far] =
            [near.fold(0, |all, arg| all | kind(arg)), far.fold(0, |all, arg| all | kind(arg))];
        Outline { near, far, repeats: has_repeat(&variables) }
    }
}

fn has_repeat<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).any(|index| items[..index].iter().any(|earlier| *earlier == items[index]))
}

/// What an operation has. The second level is looked at only once some pattern fits the first.
pub struct Sources<'a> {
    srcs: &'a [Src],
    near: Kinds,
    far: Option<Kinds>,
    repeats: Option<bool>,
}

impl<'a> Sources<'a> {
    pub fn new(func: &Function, srcs: &'a [Src]) -> Self {
        Sources { srcs, near: kinds_of(func, srcs), far: None, repeats: None }
    }

    #[inline]
    pub fn may_fit(&mut self, func: &Function, outline: &Outline) -> bool {
        outline.near & !self.near == 0 && self.may_fit_below(func, outline)
    }

    fn may_fit_below(&mut self, func: &Function, outline: &Outline) -> bool {
        let srcs = self.srcs;
        let far = || srcs.iter().fold(0, |all, src| all | kinds_of(func, &func[src.value].srcs));
        (outline.far == 0 || outline.far & !*self.far.get_or_insert_with(far) == 0)
            && (!outline.repeats || *self.repeats.get_or_insert_with(|| may_repeat(func, srcs)))
    }
}

fn kinds_of(func: &Function, srcs: &[Src]) -> Kinds {
    srcs.iter().fold(0, |kinds, src| match func[src.value].op {
        Op::Alu(op) => kinds | kind_of(op),
        Op::Const(_) => kinds | CONSTANT,
        _ => kinds,
    })
}

fn may_repeat(func: &Function, srcs: &[Src]) -> bool {
    // Two constants may be equal, and a copy may be a constant, so all of those count as one value.
    let key = |src: &Src| match func[src.value].op {
        Op::Const(_) | Op::Alu(AluOp::Mov | AluOp::Vec2 | AluOp::Vec3 | AluOp::Vec4) => u64::MAX,
        _ => u64::from(src.value.0) << 8 | u64::from(src.swizzle[0]),
    };
    let mut keys = SmallVec::<[u64; 12]>::new();
    for src in srcs {
        keys.push(key(src));
        if func[src.value].alu().is_some() {
            func[src.value].srcs.iter().for_each(|inner| keys.push(key(inner)));
        }
    }
    has_repeat(&keys)
}
