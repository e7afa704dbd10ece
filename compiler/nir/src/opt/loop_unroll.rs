//! Replaces a loop whose trip count is known by copies of its body.
//!
//! That saves the branches. More important, the counter is a constant in each copy, so an array
//! that it indexes can live in registers. A loop is unrolled fully or not at all, and the
//! optimisation loop then folds the tests that the copies still have.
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

use core_listing::CopyOf;
use core_session::pass;

use super::dead_cf::unwrap_loop;
use crate::analysis::trip_count::{self, TripCount, Unknown};
use crate::edit::{Cloner, jumps, simplify_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Builder, CompilerOptions, Deref, Function, Hint, Instr, Jump, Loop, Node, Op, Shader, Src,
    limits,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_loop_unroll",
        "Replaces a short loop with a known trip count by copies of its body."
    ),
    run,
);

/// The instructions that unrolling may produce, for each iteration that the options allow.
const INSTRUCTIONS_PER_ITERATION: u32 = 26;
/// How many instructions may lie between the counter and an index that is computed from it.
const INDEX_DEPTH: u32 = 3;

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let func = shader.main();
    if !func.body.has_control_flow() {
        return Ok(false);
    }
    let mut unroller = Unroller {
        options: context.options,
        cloner: Cloner::default(),
        old_values: func.instrs.len(),
        shader_size: func.body.instruction_count(),
    };
    Ok(simplify_constructs(shader, |b, node| {
        let Node::Loop(repeat) = node else {
            b.nodes.push(node);
            return false;
        };
        match unroller.decide(&b.func, &repeat) {
            Decision::Unroll(count) => {
                let times = count.full_iterations;
                b.trace.remark(repeat.id, || format!("unrolled: it runs {times} times"));
                unroller.unroll(b, *repeat, &count);
                return true;
            }
            Decision::Keep(reason) => {
                b.trace.remark(repeat.id, || format!("not unrolled: {reason}"))
            }
            Decision::Wait => {}
        }
        b.nodes.push(Node::Loop(repeat));
        false
    }))
}

enum Decision {
    Unroll(TripCount),
    /// The loop stays, for a reason that the user is told.
    Keep(&'static str),
    /// A later round may decide otherwise.
    Wait,
}

struct Unroller<'a> {
    options: &'a CompilerOptions,
    cloner: Cloner<'static>,
    /// How many values there were when the pass began. Those after them are its own copies.
    old_values: usize,
    /// The shader's instructions, with the copies so far.
    shader_size: usize,
}

/// What the decision needs to know about a loop's body.
#[derive(Default)]
struct Body {
    instructions: usize,
    /// Those among them that will become machine code.
    cost: u64,
    has_new_copies: bool,
    counter_indexes_array: bool,
    counter_picks_texel: bool,
}

impl Unroller<'_> {
    fn decide(&mut self, func: &Function, repeat: &Loop) -> Decision {
        if repeat.hint == Hint::DontUnroll {
            return Decision::Keep("[[dont_unroll]] says so");
        }
        // `opt_if` removes each `continue`, and `opt_dead_cf` a loop that ends in a `break`.
        if !repeat.has_single_back_edge() {
            return Decision::Wait;
        }
        let is_asked = repeat.hint == Hint::Unroll;
        let max_iterations =
            if is_asked { limits::HINTED_ITERATIONS } else { self.options.max_unroll_iterations };
        let count = match trip_count::find(func, repeat, max_iterations) {
            Ok(count) => count,
            Err(Unknown::NotConstant) => return Decision::Keep("the trip count is unknown"),
            Err(Unknown::TooMany) => return Decision::Keep("it runs too many times"),
        };

        let body = self.measure(func, repeat, &count);
        if body.has_new_copies {
            // An inner loop has just been unrolled, and its real size shows only once it is
            // optimised.
            return Decision::Wait;
        }
        // The last, partial iteration is a copy too, and each copy has all the other exits.
        let copies = count.full_iterations as usize + 1;
        let other_exits = jumps::count(&repeat.body, Jump::Break) - 1;
        if !is_asked && other_exits * copies >= jumps::MAX_JUMPS {
            return Decision::Keep("it has too many other exits");
        }

        let mut budget = self.options.max_unroll_iterations * INSTRUCTIONS_PER_ITERATION;
        if body.counter_picks_texel {
            budget *= self.options.fetch_unroll_factor;
        }
        let is_small = body.cost * u64::from(count.full_iterations) <= u64::from(budget);
        let pays = is_asked || body.counter_indexes_array || is_small;
        let largest_size = self.shader_size.saturating_add(body.instructions * copies);
        if !pays || largest_size > limits::UNROLLED_INSTRUCTIONS {
            return Decision::Keep("the copies would be too much code");
        }
        // The copies take the place of the body.
        self.shader_size = largest_size - body.instructions;
        Decision::Unroll(count)
    }

    fn measure(&self, func: &Function, repeat: &Loop, count: &TripCount) -> Body {
        let follows = |src: &Src| follows_counter(func, *src, count, INDEX_DEPTH);
        let mut body = Body::default();
        repeat.body.for_each_value(&mut |value| {
            let instr = &func[value];
            body.instructions += 1;
            body.cost += u64::from(!is_free(instr));
            body.has_new_copies |= value.index() >= self.old_values;
            body.counter_indexes_array |= array_index(instr).is_some_and(follows);
            if let Op::Tex(_) = instr.op {
                body.counter_picks_texel |= instr.srcs.iter().any(follows);
            }
        });
        body
    }

    /// The copies go in a loop that runs once, so that any other `break` still has somewhere to go.
    fn unroll(&mut self, b: &mut Builder, mut repeat: Loop, count: &TripCount) {
        let (before_test, rest) = repeat.body.nodes.split_at(count.terminator);
        let [Node::If(test), after_test @ ..] = rest else { unreachable!("a terminator is an if") };
        let (leaving, _) = trip_count::leaving_side(test).expect("a terminator has a break");

        let cloner = &mut self.cloner;
        let mut incoming = std::mem::take(&mut repeat.initial);
        repeat.body = b.region(0, |b| {
            for iteration in 0..=count.full_iterations {
                // In each copy, a header phi is simply what the iteration before has left.
                for (&phi, &value) in repeat.header_phis.iter().zip(&incoming) {
                    cloner.values.set(&b.func, phi, value);
                }
                let first_id = b.trace.next_id();
                cloner.nodes(b, before_test);
                if iteration < count.full_iterations {
                    cloner.nodes(b, after_test);
                    incoming = cloner.srcs(&repeat.body.exit.args);
                }
                let copy = CopyOf::Iteration { repeat: repeat.id, number: iteration };
                b.trace.note_copy(first_id, copy);
            }
            cloner.nodes(b, &leaving.nodes);
            b.end_with(cloner.exit(b, &leaving.exit));
        });
        repeat.header_phis.clear();

        if jumps::can_remove(&repeat.body, Jump::Break) {
            unwrap_loop(b, repeat);
        } else {
            b.nodes.push(Node::Loop(Box::new(repeat)));
        }
    }
}

fn is_free(instr: &Instr) -> bool {
    match instr.op {
        Op::Const(_) | Op::Undef | Op::Phi | Op::Deref(_) => true,
        Op::Alu(op) => op.is_copy(),
        _ => false,
    }
}

/// The index into a local array, or the slot offset of an input or output.
fn array_index(instr: &Instr) -> Option<&Src> {
    match instr.op {
        Op::Deref(Deref::Array) => instr.srcs.last(),
        Op::Intrinsic(intrinsic, _) if intrinsic.io_mode().is_some() => instr.srcs.last(),
        _ => None,
    }
}

/// Whether unrolling makes a constant of something that is not one yet.
fn follows_counter(func: &Function, src: Src, count: &TripCount, depth: u32) -> bool {
    if count.induction.contains(&src.value) {
        return true;
    }
    let instr = &func[src.value];
    let will_be_constant =
        |src: &Src| func.constant(*src).is_some() || follows_counter(func, *src, count, depth - 1);
    depth > 0 && instr.alu().is_some() && instr.srcs.iter().all(will_be_constant)
}
