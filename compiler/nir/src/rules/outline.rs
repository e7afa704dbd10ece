//! A rough picture of the two levels below an operation, so that one comparison turns most rules away.

use super::{Expr, Term};
use crate::{AluOp, Function, Op, Src};

/// A set of opcodes and of the two facts below. Those that share a bit only cost a closer look.
type Kinds = u64;

const CONSTANT: Kinds = 1 << 63;
/// In the second level: some value stands twice within the two levels.
const REPEAT: Kinds = 1 << 62;

fn kind_of(op: AluOp) -> Kinds {
    1 << (op as u32 % 64)
}

/// What the sources of an operation are, and what theirs are.
#[derive(Clone, Copy, Default)]
pub struct Outline([Kinds; 2]);

impl Outline {
    pub fn of_pattern(pattern: &Expr) -> Outline {
        let (mut outline, mut variables) = (Outline::default(), 0u64);
        let second_level = pattern.args().iter().flat_map(Expr::args).map(|arg| (1, arg));
        for (level, arg) in pattern.args().iter().map(|arg| (0, arg)).chain(second_level) {
            match arg.term {
                Term::Op(op, _) => outline.0[level] |= kind_of(op),
                Term::Integer(_) | Term::Float(_) => outline.0[level] |= CONSTANT,
                Term::Variable { index, constant } => {
                    outline.0[level] |= if constant { CONSTANT } else { 0 };
                    outline.note(&mut variables, 1 << index);
                }
            }
        }
        outline
    }

    pub fn of_srcs(func: &Function, srcs: &[Src]) -> Outline {
        let (mut outline, mut values) = (Outline::default(), 0);
        for src in srcs {
            outline.add(func, 0, *src, &mut values);
            let instr = &func[src.value];
            if instr.alu().is_some() {
                instr.srcs.iter().for_each(|inner| outline.add(func, 1, *inner, &mut values));
            }
        }
        outline
    }

    #[inline]
    fn add(&mut self, func: &Function, level: usize, src: Src, values: &mut u64) {
        // Two constants may be equal, and a copy may be a constant, so all of those share a bit.
        let (kind, may_be_constant) = match func[src.value].op {
            Op::Alu(op) => (kind_of(op), op == AluOp::Mov || op.is_vec()),
            Op::Const(_) => (CONSTANT, true),
            _ => (0, false),
        };
        self.0[level] |= kind;
        self.note(values, if may_be_constant { 1 } else { 1 << ((src.value.0 + 13 * u32::from(src.swizzle[0])) % 64) });
    }

    fn note(&mut self, seen: &mut u64, bit: u64) {
        self.0[1] |= if *seen & bit != 0 { REPEAT } else { 0 };
        *seen |= bit;
    }

    pub fn includes(self, needed: Outline) -> bool {
        (needed.0[0] & !self.0[0]) | (needed.0[1] & !self.0[1]) == 0
    }
}
