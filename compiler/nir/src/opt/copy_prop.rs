//! Copy propagation: makes sources read past `mov`s and `vec`s, which dead-code elimination can
//! then remove.
//!
//! Other passes count on it. They replace a value with a copy of another, and leave the uses to
//! this pass.
//!
//! ```example copy_prop
//! %4 = vec2 %13, %16
//! @store_output (%4.y,
//! @store_output (%4.x,
//! =>
//! %4 = vec2 %13, %16  // now dead
//! @store_output (%16,
//! @store_output (%13,
//! ```

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{AluOp, Function, Shader, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "copy_prop",
        "Reads values where they are computed instead of from copies."
    )
    .needs(&[LOWERED]),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    shader.main_mut().update_srcs(&mut |func, src| {
        if !func[src.value].alu().is_some_and(AluOp::is_copy) {
            return None;
        }
        let original = original(func, src)?;
        changed = true;
        Some(original)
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
            // A source names one value, so the `vec` that joins these has to stay. A `mov` in front
            // of it can still be passed by.
            let copy = &func[src.value];
            return (copy.alu() == Some(AluOp::Mov)).then(|| copy.srcs[0].select(src.channels()));
        }
        original.swizzle[usize::from(position)] = scalar.swizzle[0];
    }
    Some(original)
}
