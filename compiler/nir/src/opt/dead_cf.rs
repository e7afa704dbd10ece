//! Removes control flow that decides nothing: an `if` whose condition is known, a loop that has no
//! effect, and a loop that never goes back to its top.
//!
//! ```example opt_dead_cf
//! if %0 (true) {
//!     %7 = fmul %3, %6
//! } else {
//!     %11 = fsqrt %10
//! }
//! %12 = phi b1: %7, b2: %11
//! =>
//! %7 = fmul %3, %6
//! %12 = mov %7
//! ```

use core_session::pass;

use crate::edit::{jumps, simplify_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{Builder, Function, Instr, Intrinsic, Jump, Loop, Node, Shader};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_dead_cf",
        "Removes ifs with a constant condition, and loops that run once or do nothing."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    Ok(simplify_constructs(shader, simplify))
}

fn simplify(b: &mut Builder, node: Node) -> bool {
    match node {
        Node::If(branch) if b.func.constant(branch.condition) == Some(1) => {
            b.splice(branch.then, &branch.phis);
        }
        // An undefined condition may be taken as false.
        Node::If(branch)
            if b.func.constant(branch.condition).is_some() || b.func.is_undef(branch.condition) =>
        {
            b.splice(branch.otherwise, &branch.phis);
        }
        Node::Loop(repeat) if does_nothing(&b.func, &repeat) => {}
        Node::Loop(repeat) if runs_once(&repeat) => unwrap_loop(b, *repeat),
        other => {
            b.nodes.push(other);
            return false;
        }
    }
    true
}

fn does_nothing(func: &Function, repeat: &Loop) -> bool {
    // A loop that cannot end is kept, since the code after it must not run.
    if !repeat.exit_phis.is_empty() || !repeat.body.has_jump(Jump::Break) {
        return false;
    }
    let mut has_effect = false;
    repeat.body.for_each_value(&mut |value| {
        has_effect |= !func[value].can_eliminate() || may_wait(&func[value]);
    });
    !has_effect
}

/// Whether the instruction reads what another invocation can change, so that a loop round it may be
/// waiting for that.
fn may_wait(instr: &Instr) -> bool {
    use Intrinsic::*;
    let Some((load, _)) = instr.intrinsic() else { return false };
    let reads_memory =
        matches!(load, LoadShared | LoadSsbo | LoadGlobal | ImageLoad | ImageSparseLoad);
    let reads_output =
        matches!(load, LoadOutput | LoadPerVertexOutput | LoadPerPrimitiveOutput | LoadTaskPayload);
    (reads_memory || reads_output) && !instr.can_reorder()
}

fn runs_once(repeat: &Loop) -> bool {
    repeat.body.exit.jump == Jump::Break
        && !repeat.body.has_jump(Jump::Continue)
        && jumps::can_remove(&repeat.body, Jump::Break)
}

/// Appends the body of a loop that never goes back to its top.
pub fn unwrap_loop(b: &mut Builder, repeat: Loop) {
    b.copy_into_phis(&repeat.header_phis, &repeat.initial);
    let body = jumps::remove(b, repeat.body, Jump::Break);
    b.splice(body, &repeat.exit_phis);
}
