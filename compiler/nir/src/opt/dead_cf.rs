//! Removes control flow that decides nothing.

use core_session::pass;

use crate::edit::{edit_main, jumps, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, Function, Instr, Intrinsic, Jump, Loop, Node, Op, Shader};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_dead_cf", "Removes ifs with a constant condition, and loops that run once or do nothing."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, node| changed |= simplify(b, node))
    });
    Ok(changed)
}

fn simplify(b: &mut Builder, node: Node) -> bool {
    match node {
        Node::If(branch)
            if b.func.constant(branch.condition).is_some() || b.func.is_undef(branch.condition) =>
        {
            let taken = if b.func.constant(branch.condition) == Some(1) {
                branch.then
            } else {
                branch.otherwise
            };
            b.splice(taken, &branch.phis);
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

/// A loop that cannot end is kept, since the code after it must not run.
fn does_nothing(func: &Function, repeat: &Loop) -> bool {
    let mut is_idle = repeat.exit_phis.is_empty() && repeat.body.has_jump(Jump::Break);
    if is_idle {
        repeat.body.for_each_value(&mut |value| {
            is_idle &= func[value].can_eliminate() && !may_wait(&func[value])
        });
    }
    is_idle
}

/// Whether the instruction reads what another invocation can change, so that a loop round it may be waiting for that.
fn may_wait(instr: &Instr) -> bool {
    use Intrinsic::*;
    let reads_common_memory = matches!(
        instr.op,
        Op::Intrinsic(
            LoadShared
                | LoadSsbo
                | LoadGlobal
                | ImageLoad
                | ImageSparseLoad
                | LoadOutput
                | LoadPerVertexOutput,
            _
        )
    );
    reads_common_memory && !instr.can_reorder()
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
