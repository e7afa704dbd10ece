//! Makes sources read past `mov`s and `vec`s, which dead-code elimination can then remove.

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Function, Op, Shader, Src};

pub static PASS: Pass = Pass {
    info: pass!(optional "copy_prop", "Reads values where they are computed instead of from copies."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    shader.main_mut().update_srcs(&mut |func, src| {
        let is_copy = matches!(
            func[src.value].op,
            Op::Alu(AluOp::Mov | AluOp::Vec2 | AluOp::Vec3 | AluOp::Vec4)
        );
        is_copy.then(|| original(func, src))?.inspect(|_| changed = true)
    });
    Ok(changed)
}

/// Where a copy's components come from, if they all come from one value.
#[inline(never)]
fn original(func: &Function, src: Src) -> Option<Src> {
    let mut original = Src { components: src.components, ..func.chase(src) };
    for position in 1..src.components {
        let scalar = func.chase(src.channel(position));
        if scalar.value != original.value {
            return (func[src.value].alu() == Some(AluOp::Mov))
                .then(|| func[src.value].srcs[0].select(src.channels()));
        }
        original.swizzle[usize::from(position)] = scalar.swizzle[0];
    }
    Some(original)
}
