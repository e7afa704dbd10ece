//! Finds the values that may differ between the lanes of a wave. The rest can live in scalar registers.
//!
//! Everything starts out uniform. A loop's body is walked again until no header phi changes.

use core_session::pass;

use super::divergence_remarks::explain;
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Function, If, Instr, Intrinsic, IntrinsicFlags, Jump, Loop, Node, Region, Shader, Src, Value,
    limits,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "divergence_analysis",
        "Marks each value and branch as the same in all lanes (con) or not (div)."
    ),
    run,
};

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

pub fn analyze(func: &mut Function) {
    func.instrs.iter_mut().for_each(|instr| instr.divergent = false);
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
    state.divergent_break |= state.lanes_are_split && region.exit.jump == Jump::Break;
    state.divergent_continue |= state.lanes_are_split && region.exit.jump == Jump::Continue;
}

/// Makes the phis divergent whose argument is, or all of them; says whether that is news.
fn spread(func: &mut Function, phis: &[Value], args: &[Src], all: bool) -> bool {
    phis.iter().zip(args).fold(false, |changed, (phi, arg)| {
        let is_news = (all || func[arg.value].divergent) && !func[*phi].divergent;
        func[*phi].divergent |= is_news;
        changed || is_news
    })
}

fn walk_if(func: &mut Function, branch: &mut If, state: &mut LoopState) {
    branch.divergent = func[branch.condition.value].divergent;
    let (was_split, divergent) = (state.lanes_are_split, branch.divergent);
    for side in branch.sides_mut() {
        state.lanes_are_split = was_split || divergent;
        walk_region(func, side, state);
    }
    state.lanes_are_split = was_split || state.divergent_continue;
    let paths_meet = divergent && branch.then.falls_through() && branch.otherwise.falls_through();
    for side in branch.sides().into_iter().filter(|side| side.falls_through()) {
        spread(func, &branch.phis, &side.exit.args, paths_meet);
    }
}

fn walk_loop(func: &mut Function, repeat: &mut Loop) {
    spread(func, &repeat.header_phis, &repeat.initial, false);
    for walks in 1.. {
        let (mut state, mut changed) = (LoopState::default(), false);
        walk_region(func, &mut repeat.body, &mut state);
        (repeat.divergent_break, repeat.divergent_continue) =
            (state.divergent_break, state.divergent_continue);
        let all = state.divergent_continue || walks > limits::LOOP_WALKS;
        repeat.for_each_back_edge(&mut |exit| {
            changed |= spread(func, &repeat.header_phis, &exit.args, all)
        });
        if !changed {
            break;
        }
    }
    repeat.for_each_break(&mut |exit| {
        _ = spread(func, &repeat.exit_phis, &exit.args, repeat.divergent_break)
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
