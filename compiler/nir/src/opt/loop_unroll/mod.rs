//! Replaces a loop whose trip count is known by copies of its body.
//!
//! That saves the branches. More important, the counter is a constant in each copy, so an array
//! that it indexes can live in registers. The optimisation loop then folds the tests that the
//! copies still have. `plan.rs` has the rules for which loops are unrolled, which are Mesa's.
//!
//! ```example opt_loop_unroll
//! loop {
//!     %4 = phi b0: %2, b4: %8
//!     %15 = ige %5, %6 (0x2)  // break if i >= 2
//!     ...
//!     %8 = fsqrt %4
//! }
//! =>
//! %18 = fsqrt %2
//! ...
//! %23 = fsqrt %18
//! ```

mod arrays;
mod body;
mod plan;

use core_listing::CopyOf;
use core_session::pass;

use self::arrays::Walk;
use self::plan::{Decision, Ending, Plan, Planner};
use super::dead_cf::unwrap_loop;
use crate::analysis::trip_count::leaving_side;
use crate::edit::{Cloner, edit_main, jumps, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{
    Builder, Hint, Intrinsic, Jump, Loop, Node, Op, Region, Shader, Shape, Src, Srcs, eval,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_loop_unroll",
        "Replaces a short loop with a known trip count by copies of its body."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !shader.main().body.has_control_flow() {
        return Ok(false);
    }
    let mut changed = false;
    edit_main(shader, |b, shader, body| {
        let mut planner = Planner::new(&b.func, body, &shader.variables, context.options);
        let mut cloner = Cloner::default();
        rewrite_constructs(b, body, &mut |b, node| {
            let Node::Loop(repeat) = node else { return b.nodes.push(node) };
            match planner.decide(b, &repeat) {
                Decision::Unroll(plan) => {
                    b.trace.remark(repeat.id, || plan.remark(&repeat));
                    unroll(b, &mut cloner, *repeat, &plan);
                    changed = true;
                }
                Decision::Keep(reason) => {
                    b.trace.remark(repeat.id, || format!("not unrolled: {reason}"));
                    b.nodes.push(Node::Loop(repeat));
                }
                Decision::Wait => b.nodes.push(Node::Loop(repeat)),
            }
        });
    });
    Ok(changed)
}

/// The copies go in a loop that runs once, so that any other `break` still has somewhere to go.
fn unroll(b: &mut Builder, cloner: &mut Cloner, mut repeat: Loop, plan: &Plan) {
    let mut incoming = std::mem::take(&mut repeat.initial);
    repeat.body = b.region(0, |b| {
        for number in 0..plan.full_iterations {
            let first_id = b.trace.next_id();
            enter(b, cloner, &repeat, &incoming);
            for (position, node) in repeat.body.nodes.iter().enumerate() {
                if !plan.idle_tests.contains(&position) {
                    cloner.nodes(b, std::slice::from_ref(node));
                }
            }
            incoming = cloner.srcs(&repeat.body.exit.args);
            b.trace.note_copy(first_id, CopyOf::Iteration { repeat: repeat.id, number });
        }
        match &plan.ending {
            Ending::Leave { terminator } => {
                let first_id = b.trace.next_id();
                enter(b, cloner, &repeat, &incoming);
                leave(b, cloner, &repeat.body, *terminator);
                let number = plan.full_iterations;
                b.trace.note_copy(first_id, CopyOf::Iteration { repeat: repeat.id, number });
            }
            Ending::Remainder { overruns } => remainder(b, cloner, &repeat, incoming, overruns),
        }
    });
    repeat.header_phis.clear();

    if jumps::can_remove(&repeat.body, Jump::Break) {
        unwrap_loop(b, repeat);
    } else {
        b.nodes.push(Node::Loop(Box::new(repeat)));
    }
}

/// In each copy, a header phi is simply what the iteration before has left.
fn enter(b: &Builder, cloner: &mut Cloner, repeat: &Loop, incoming: &[Src]) {
    for (&phi, &value) in repeat.header_phis.iter().zip(incoming) {
        cloner.values.set(&b.func, phi, value);
    }
}

/// Copies the last iteration, which runs as far as the terminator and takes its `break`.
fn leave(b: &mut Builder, cloner: &mut Cloner, body: &Region, terminator: usize) {
    let Node::If(test) = &body.nodes[terminator] else { unreachable!("a terminator is an if") };
    let (leaving, _) = leaving_side(test).expect("a terminator has a break");
    cloner.nodes(b, &body.nodes[..terminator]);
    cloner.nodes(b, &leaving.nodes);
    b.end_with(cloner.exit(b, &leaving.exit));
}

/// Copies the loop itself, for any iterations beyond those that were guessed.
fn remainder(
    b: &mut Builder,
    cloner: &mut Cloner,
    repeat: &Loop,
    incoming: Vec<Src>,
    overruns: &[Walk],
) {
    // It counts its iterations afresh, so it is a new loop rather than a copy of the old one.
    let id = b.trace.at(b.trace.span(repeat.id));
    let rest = Loop { id, initial: incoming, hint: Hint::DontUnroll, ..repeat.clone() };
    cloner.nodes(b, &[Node::Loop(Box::new(rest))]);
    // Past the end of a local array a load is undefined and a store may be dropped, and that
    // leaves the array without a dynamic index.
    for walk in overruns {
        let copy = cloner.src(Src::new(walk.access, 1)).value;
        let is_store = b.func[copy].is(Intrinsic::StoreDeref);
        b.func[copy].op = Op::Undef;
        b.func[copy].srcs = Srcs::new();
        if is_store {
            b.func[copy].shape = Shape::WORD;
        } else if walk.holds_floats {
            // Mesa takes a NaN. With a zero, a sum of products would fold and this loop would go,
            // and the loop round it could then be unrolled too.
            let shape = b.func[copy].shape;
            let mut values = [0; 4];
            values[..shape.components.into()].fill(eval::from_float(f32::NAN, shape.bits));
            b.func[copy].op = Op::Const(values);
        }
    }
    let results = repeat.exit_phis.iter().map(|&phi| cloner.src(b.func.src(phi)));
    let results: Vec<Src> = results.collect();
    b.jump(Jump::Break, &results);
    // The code after the loop goes on reading the old exit phis. A loop there that is unrolled next
    // must not be given their copies.
    *cloner = Cloner::default();
}
