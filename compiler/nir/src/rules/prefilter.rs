//! Turns most rules away before they are matched, by a rough look at the two levels below an
//! operation.
//!
//! A common opcode has dozens of rules, and nearly all of them fail. A pattern's [`Outline`] is the
//! set of opcodes that it needs among the operation's sources and among theirs, so that one
//! comparison of bit masks rules it out. The filter never turns away a rule that would match.
//!
//! What it buys: without it, a whole compilation takes about a fifth more instructions (callgrind,
//! on 15 Vulkan sample pipelines and a large forward renderer).

use smallvec::SmallVec;

use super::{Expr, Term};
use crate::{AluOp, Function, Op, Src};

/// A set of opcodes, in which constants count as one more. Opcodes that share a bit only cost a
/// closer look.
type Kinds = u64;

const CONSTANT_BIT: u32 = Kinds::BITS - 1;
const CONSTANT: Kinds = 1 << CONSTANT_BIT;

fn kind_of(op: AluOp) -> Kinds {
    1 << (op as u32 % CONSTANT_BIT)
}

fn includes(set: Kinds, subset: Kinds) -> bool {
    subset & !set == 0
}

/// What a pattern needs.
pub struct Outline {
    /// Among the operation's sources.
    near: Kinds,
    /// Among the sources of those.
    far: Kinds,
    /// Some variable stands twice within the two levels.
    repeats: bool,
}

impl Outline {
    pub fn of_pattern(pattern: &Expr) -> Outline {
        let mut variables = Vec::new();
        let mut needed_by = |arg: &Expr| match arg.term {
            Term::Op(op, _) => kind_of(op),
            Term::Integer(_) | Term::Float(_) => CONSTANT,
            Term::Variable { index, constant } => {
                variables.push(index);
                if constant { CONSTANT } else { 0 }
            }
        };
        let mut near = 0;
        let mut far = 0;
        for arg in pattern.args() {
            near |= needed_by(arg);
            for inner in arg.args() {
                far |= needed_by(inner);
            }
        }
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
        includes(self.near, outline.near) && self.may_fit_below(func, outline)
    }

    fn may_fit_below(&mut self, func: &Function, outline: &Outline) -> bool {
        if outline.far != 0 {
            let far = *self.far.get_or_insert_with(|| kinds_below(func, self.srcs));
            if !includes(far, outline.far) {
                return false;
            }
        }
        !outline.repeats || *self.repeats.get_or_insert_with(|| may_repeat(func, self.srcs))
    }
}

fn kinds_of(func: &Function, srcs: &[Src]) -> Kinds {
    let mut kinds = 0;
    for src in srcs {
        match func[src.value].op {
            Op::Alu(op) => kinds |= kind_of(op),
            Op::Const(_) => kinds |= CONSTANT,
            _ => {}
        }
    }
    kinds
}

fn kinds_below(func: &Function, srcs: &[Src]) -> Kinds {
    srcs.iter().fold(0, |kinds, src| kinds | kinds_of(func, &func[src.value].srcs))
}

/// Whether some value may stand twice within the two levels.
fn may_repeat(func: &Function, srcs: &[Src]) -> bool {
    // Two constants may be equal, and a copy may be a constant, so all of those count as one value.
    let key = |src: &Src| match func[src.value].op {
        Op::Const(_) => u64::MAX,
        Op::Alu(op) if op.is_copy() => u64::MAX,
        _ => u64::from(src.value.0) << 8 | u64::from(src.swizzle[0]),
    };
    let mut keys = SmallVec::<[u64; 12]>::new();
    for src in srcs {
        keys.push(key(src));
        if func[src.value].alu().is_some() {
            for inner in &func[src.value].srcs {
                keys.push(key(inner));
            }
        }
    }
    has_repeat(&keys)
}
