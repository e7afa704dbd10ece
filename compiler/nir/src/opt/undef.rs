//! Makes the most of undefined values: they may be whatever is cheapest.

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Intrinsic, Op, Shader, Src};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_undef", "Drops selects and stores of undefined values, and takes the others as zero."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().may_have(|instr| matches!(instr.op, Op::Undef)) {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        let (func, instr) = (&b.func, &b.func[value]);
        let is_undef = |src: &Src| src.scalars().all(|scalar| func.is_undef(scalar));
        let Some(position) = instr.srcs.iter().position(is_undef) else { return Change::Keep };
        match (instr.op, position) {
            (Op::Alu(AluOp::Bcsel), 1 | 2) => Change::Replace(instr.srcs[3 - position]),
            (Op::Alu(_), _) if instr.srcs.iter().all(is_undef) => {
                Change::Replace(b.undef(instr.shape))
            }
            (Op::Intrinsic(Intrinsic::StoreOutput | Intrinsic::StorePerVertexOutput, _), 0) => {
                Change::Remove
            }
            (Op::Intrinsic(Intrinsic::StoreDeref, _), 1) => Change::Remove,
            _ => {
                let shape = func.shape(instr.srcs[position]);
                b.func[value].srcs[position] = b.int(0, shape.bits).splat(shape.components);
                Change::Edited
            }
        }
    })
}
