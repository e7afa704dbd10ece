//! Brings the constant terms in the offset of a byte or a short to the outside, where they show
//! which accesses are neighbours.
//!
//! The algebraic rules do so only if nothing else reads the inner sum. But code that unpacks
//! quantised data often uses one number both as an index and as a shift.
//!
//! ```example opt_expose_offsets
//! %10 = iadd %0.x, %9 (0x1)
//! %13 = iadd %12, %10
//! %17 = @load_ssbo (%25 (0x0), %13)
//! =>
//! %26 = iadd %12, %0.x
//! %28 = iadd %26, %27 (0x1)
//! %17 = @load_ssbo (%25 (0x0), %28)
//! ```

use core_session::pass;

use crate::analysis::address::Address;
use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{AluOp, Builder, Function, Instr, Shader, Shape, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_expose_offsets",
        "Moves constants out of the offsets of 8- and 16-bit accesses, so that neighbours can be \
         merged."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

/// How many levels of additions are searched.
const DEPTH: u32 = 3;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().may_have(|instr| matches!(instr.shape.bits, 8 | 16)) {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        if !hides_constant(&b.func, &b.func[value]) {
            return Change::Keep;
        }
        let last = b.func[value].srcs.len() - 1;
        let offset = b.func[value].srcs[last];
        let (rest, constant) = take_constants(b, offset, DEPTH);
        b.func[value].srcs[last] = b.alu_imm(AluOp::Iadd, rest, constant);
        Change::Edited
    })
}

/// Whether it is a small access, with a constant term in what is taken for the root of its offset.
fn hides_constant(func: &Function, instr: &Instr) -> bool {
    let address = Address::of_any_size(func, instr).filter(Address::is_small);
    let root = address.filter(|it| it.stem.slot.is_none()).and_then(|it| it.stem.root);
    root.is_some_and(|root| has_constant_term(func, root, DEPTH - 1))
}

/// The two terms of a 32-bit sum.
fn terms(func: &Function, sum: Src) -> Option<[Src; 2]> {
    let instr = &func[sum.value];
    let is_sum = instr.alu() == Some(AluOp::Iadd) && instr.shape == Shape::WORD;
    is_sum.then(|| [instr.srcs[0], instr.srcs[1]])
}

fn has_constant_term(func: &Function, sum: Src, depth: u32) -> bool {
    let holds_one =
        |&term: &Src| func.constant(term).is_some() || has_constant_term(func, term, depth - 1);
    depth > 0 && terms(func, sum).is_some_and(|terms| terms.iter().any(holds_one))
}

/// Builds the sum without its constant terms, and gives their total beside it.
fn take_constants(b: &mut Builder, sum: Src, depth: u32) -> (Src, i64) {
    let Some(terms) = terms(&b.func, sum).filter(|_| has_constant_term(&b.func, sum, depth)) else {
        return (sum, 0);
    };
    for [term, other] in [terms, [terms[1], terms[0]]] {
        if let Some(constant) = b.func.constant(term) {
            let (rest, inner) = take_constants(b, other, depth - 1);
            return (rest, inner + i64::from(constant as i32));
        }
    }
    let (first, first_constant) = take_constants(b, terms[0], depth - 1);
    let (second, second_constant) = take_constants(b, terms[1], depth - 1);
    (b.iadd(first, second), first_constant + second_constant)
}
