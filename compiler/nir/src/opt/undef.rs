//! Makes the most of undefined values: they may be whatever is cheapest.
//!
//! A select takes its other choice, and a store leaves what was there. Anywhere else an undefined
//! source becomes zero, which the algebraic rules can often fold away.
//!
//! ```example opt_undef
//! %10 = undefined
//! %11 = bcsel %6, %2, %10
//! @store_output (%11,
//! =>
//! @store_output (%2,
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{AluOp, Intrinsic, Op, Shader, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_undef",
        "Drops selects and stores of undefined values, and takes the others as zero."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    use Intrinsic::*;
    if !shader.main().may_have(|instr| matches!(instr.op, Op::Undef)) {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        let instr = &b.func[value];
        let is_undef = |src: &Src| src.scalars().all(|scalar| b.func.is_undef(scalar));
        let Some(position) = instr.srcs.iter().position(is_undef) else { return Change::Keep };
        match (instr.op, position) {
            (Op::Alu(AluOp::Bcsel), 1) => Change::Replace(instr.srcs[2]),
            (Op::Alu(AluOp::Bcsel), 2) => Change::Replace(instr.srcs[1]),
            (Op::Alu(_), _) if instr.srcs.iter().all(is_undef) => {
                Change::Replace(b.undef(instr.shape))
            }
            // These are the positions of the value that is stored.
            (Op::Intrinsic(StoreOutput | StorePerVertexOutput | StorePerPrimitiveOutput, _), 0)
            | (Op::Intrinsic(StoreDeref, _), 1) => Change::Remove,
            _ => {
                let shape = b.shape(instr.srcs[position]);
                let zero = b.int(0, shape.bits);
                b.func[value].srcs[position] = zero.splat(shape.components);
                Change::Edited
            }
        }
    })
}
