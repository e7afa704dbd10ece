//! Replaces a loop whose trip count is known by copies of its body.

use core_session::pass;

use super::dead_cf::unwrap_loop;
use crate::analysis::trip_count::{self, TripCount, Unknown};
use crate::edit::{Cloner, edit_main, jumps, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, Builder, Deref, Function, Hint, Jump, Loop, Node, Op, Region, Shader, Src, limits,
};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_loop_unroll", "Replaces a short loop with a known trip count by copies of its body."),
    run,
};

/// The instructions that unrolling may produce, for each iteration that the options allow.
const INSTRUCTIONS_PER_ITERATION: u32 = 26;

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !shader.main().body.has_control_flow() {
        return Ok(false);
    }
    let (mut cloner, mut changed) = (Cloner::default(), false);
    edit_main(shader, |b, _, body| {
        let (first_new, size) = (b.func.instrs.len(), &mut body.instruction_count());
        rewrite_constructs(b, body, &mut |b, node| {
            let Node::Loop(repeat) = node else { return b.nodes.push(node) };
            match decide(&b.func, &repeat, context.options, first_new, size) {
                Ok(count) => {
                    b.trace.remark(repeat.id, || {
                        format!("unrolled: it runs {} times", count.full_iterations)
                    });
                    unroll(b, &mut cloner, *repeat, &count);
                    changed = true;
                }
                Err(reason) => {
                    if !reason.is_empty() {
                        b.trace.remark(repeat.id, || format!("not unrolled: {reason}"));
                    }
                    b.nodes.push(Node::Loop(repeat));
                }
            }
        });
    });
    Ok(changed)
}

/// The reason is empty where a later round may decide otherwise. `size` keeps count of the shader's instructions.
fn decide(
    func: &Function,
    repeat: &Loop,
    options: &crate::CompilerOptions,
    first_new: usize,
    size: &mut usize,
) -> Result<TripCount, &'static str> {
    if repeat.hint == Hint::DontUnroll {
        return Err("[[dont_unroll]] says so");
    }
    if !repeat.body.falls_through() || repeat.body.has_jump(Jump::Continue) {
        return Err("");
    }
    let most = options.max_unroll_iterations;
    let is_asked = repeat.hint == Hint::Unroll;
    let count =
        trip_count::find(func, repeat, if is_asked { limits::HINTED_ITERATIONS } else { most })
            .map_err(|why| match why {
                Unknown::NotConstant => "the trip count is unknown",
                Unknown::TooMany => "it runs too many times",
            })?;
    let (mut cost, mut all, mut is_fresh, mut indexes_array) = (0, 0, false, false);
    let mut budget = most * INSTRUCTIONS_PER_ITERATION;
    repeat.body.for_each_value(&mut |value| {
        let instr = &func[value];
        let is_free = matches!(
            instr.op,
            Op::Const(_)
                | Op::Undef
                | Op::Phi
                | Op::Deref(_)
                | Op::Alu(AluOp::Mov | AluOp::Vec2 | AluOp::Vec3 | AluOp::Vec4)
        );
        (cost, all) = (cost + u64::from(!is_free), all + 1);
        if matches!(instr.op, Op::Tex(_))
            && instr.srcs.iter().any(|src| follows_counter(func, *src, &count, 3))
        {
            budget = most * INSTRUCTIONS_PER_ITERATION * options.fetch_unroll_factor;
        }
        is_fresh |= value.index() >= first_new;
        let is_indexing = instr.op == Op::Deref(Deref::Array)
            || instr.intrinsic().is_some_and(|(own, _)| own.io_mode().is_some());
        indexes_array |= is_indexing
            && instr.srcs.last().is_some_and(|index| follows_counter(func, *index, &count, 3));
    });
    let copies = count.full_iterations as usize + 1;
    if is_fresh {
        // An inner loop has just been unrolled, and its real size shows only once it is optimised.
        return Err("");
    }
    if (jumps::count(&repeat.body, Jump::Break) - 1) * copies >= jumps::MAX_JUMPS && !is_asked {
        return Err("it has too many other exits");
    }
    let is_small = cost * u64::from(count.full_iterations) <= u64::from(budget);
    if !(is_asked || indexes_array || is_small)
        || size.saturating_add(all * copies) > limits::UNROLLED_INSTRUCTIONS
    {
        return Err("the copies would be too much code");
    }
    // The copies take the place of the body.
    *size += all * (copies - 1);
    Ok(count)
}

/// Whether unrolling makes a constant of something that is not one yet.
fn follows_counter(func: &Function, src: Src, count: &TripCount, depth: u32) -> bool {
    let instr = &func[src.value];
    let follows =
        |src: &Src| func.constant(*src).is_some() || follows_counter(func, *src, count, depth - 1);
    count.induction.contains(&src.value)
        || (depth > 0 && instr.alu().is_some() && instr.srcs.iter().all(follows))
}

/// The copies go in a loop that runs once, so that any other `break` still has somewhere to go.
fn unroll(b: &mut Builder, cloner: &mut Cloner, mut repeat: Loop, count: &TripCount) {
    let (before, [Node::If(terminator), after @ ..]) = repeat.body.nodes.split_at(count.terminator)
    else {
        unreachable!("a terminator is an if")
    };
    let leaving: &Region =
        trip_count::leaving_side(terminator).map_or(&terminator.then, |(side, _)| side);
    let mut incoming = std::mem::take(&mut repeat.initial);
    repeat.body = b.region(0, |b| {
        for iteration in 0..=count.full_iterations {
            repeat
                .header_phis
                .iter()
                .zip(&incoming)
                .for_each(|(phi, value)| cloner.values.set(*phi, *value));
            cloner.nodes(b, before);
            if iteration < count.full_iterations {
                cloner.nodes(b, after);
                incoming = cloner.srcs(&repeat.body.exit.args);
            }
        }
        cloner.nodes(b, &leaving.nodes);
        b.end_with(cloner.exit(b, &leaving.exit));
    });
    repeat.header_phis.clear();
    if jumps::can_remove(&repeat.body, Jump::Break) {
        unwrap_loop(b, repeat)
    } else {
        b.nodes.push(Node::Loop(Box::new(repeat)))
    }
}
