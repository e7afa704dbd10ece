//! Finds the values that may differ between the lanes of a wave. The rest can live in scalar
//! registers.
//!
//! Divergence starts at what each lane has for itself, such as an input, and spreads to whatever
//! reads a divergent value. It also spreads through control flow: a phi is divergent if lanes may
//! reach it by different edges. Everything starts out uniform, and a loop's body is walked again
//! until no header phi changes. See Sampaio, de Souza, Collange and Pereira, "Divergence Analysis",
//! 2013.
//!
//! ```example divergence_analysis
//! %4 = fmul %3, %3
//! %5 = fmul %2, %4
//! =>
//! div 32 %2 = @load_interpolated_input
//! con 32 %3 = @load_ubo
//! con 32 %4 = fmul %3, %3  // once for the whole wave
//! div 32 %5 = fmul %2, %4
//! ```

use core_session::pass;

use super::divergence_remarks::explain;
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Function, If, Instr, Intrinsic, IntrinsicFlags, Jump, Loop, Node, Region, Shader, Src, Value,
    limits,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "divergence_analysis",
        "Marks each value and branch as the same in all lanes (con) or not (div)."
    ),
    run,
);

/// What the walk knows about the innermost loop.
#[derive(Clone, Copy, Default)]
struct LoopState {
    /// Some of the lanes that began this iteration, and have not left, may not be here.
    lanes_are_split: bool,
    divergent_break: bool,
    divergent_continue: bool,
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    analyze(shader.main_mut());
    if shader.trace.wants_remarks() {
        explain(shader, context.target.family());
    }
    shader.info.divergence_analysis_run = true;
    Ok(true)
}

/// Sets the `divergent` flags of every instruction, `if` and loop.
pub fn analyze(func: &mut Function) {
    for instr in &mut func.instrs {
        instr.divergent = false;
    }
    let mut body = std::mem::take(&mut func.body);
    walk_region(func, &mut body, &mut LoopState::default());
    func.body = body;
}

fn walk_region(func: &mut Function, region: &mut Region, state: &mut LoopState) {
    for node in &mut region.nodes {
        match node {
            Node::Instr(value) => func[*value].divergent = is_divergent(func, &func[*value]),
            Node::If(branch) => walk_if(func, branch, state),
            Node::Loop(repeat) => walk_loop(func, repeat),
        }
    }
    // A jump is divergent if only some of the loop's lanes get to it.
    state.divergent_break |= state.lanes_are_split && region.exit.jump == Jump::Break;
    state.divergent_continue |= state.lanes_are_split && region.exit.jump == Jump::Continue;
}

/// Makes the phis divergent whose argument is, or all of them if lanes may come by different edges.
/// Says whether any was uniform before.
fn spread(func: &mut Function, phis: &[Value], args: &[Src], edges_differ: bool) -> bool {
    let mut changed = false;
    for (&phi, arg) in phis.iter().zip(args) {
        if !func[phi].divergent && (edges_differ || func[arg.value].divergent) {
            func[phi].divergent = true;
            changed = true;
        }
    }
    changed
}

fn walk_if(func: &mut Function, branch: &mut If, state: &mut LoopState) {
    let divergent = func[branch.condition.value].divergent;
    branch.divergent = divergent;
    let was_split = state.lanes_are_split;
    for side in branch.sides_mut() {
        state.lanes_are_split = was_split || divergent;
        walk_region(func, side, state);
    }
    // The lanes come together again here, but for those that wait at a `continue`.
    state.lanes_are_split = was_split || state.divergent_continue;

    // If one side jumps, all the lanes that get to the phis have come by the other.
    let edges_differ = divergent && branch.then.falls_through() && branch.otherwise.falls_through();
    for edge in branch.merge_edges() {
        spread(func, &branch.phis, &edge.args, edges_differ);
    }
}

fn walk_loop(func: &mut Function, repeat: &mut Loop) {
    spread(func, &repeat.header_phis, &repeat.initial, false);
    for walks in 1.. {
        let mut state = LoopState::default();
        walk_region(func, &mut repeat.body, &mut state);
        repeat.divergent_break = state.divergent_break;
        repeat.divergent_continue = state.divergent_continue;

        // After too many walks, assuming the worst makes the next one the last.
        let all_diverge = state.divergent_continue || walks > limits::LOOP_WALKS;
        let mut changed = false;
        repeat.for_each_back_edge(&mut |edge| {
            changed |= spread(func, &repeat.header_phis, &edge.args, all_diverge);
        });
        if !changed {
            break;
        }
    }
    // Lanes that leave in different iterations take different values with them, even of something
    // that is uniform in each iteration.
    repeat.for_each_break(&mut |edge| {
        spread(func, &repeat.exit_phis, &edge.args, repeat.divergent_break);
    });
}

fn is_divergent(func: &Function, instr: &Instr) -> bool {
    let src_diverges = |src: &Src| func[src.value].divergent;
    match instr.intrinsic() {
        Some((intrinsic, _)) if intrinsic.has(IntrinsicFlags::UNIFORM) => false,
        Some((intrinsic, _)) if intrinsic.has(IntrinsicFlags::DIVERGENT) => true,
        // The result depends on how many lanes of each cluster are active.
        Some((Intrinsic::Reduce, indices)) => indices.cluster_size != 0,
        _ => instr.srcs.iter().any(src_diverges),
    }
}
