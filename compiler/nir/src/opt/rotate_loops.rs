//! Loop rotation: turns `while (c) { .. }` into `do { .. } while (c)` where `c` is sure to hold the
//! first time.
//!
//! An iteration then takes one branch, at the bottom, in place of one at the top and a jump back.
//!
//! ```example opt_loop_rotate
//! %15 = ige %5, %6 (0x64)  // i >= 100
//! if %15 {
//!     break
//! }
//! %8 = fsqrt %4
//! %10 = iadd %5, %9 (0x1)
//! =>
//! %8 = fsqrt %4
//! %10 = iadd %5, %9 (0x1)
//! %17 = ige %10, %16 (0x64)  // the next iteration's test
//! if %17 {
//!     break
//! }
//! ```

use core_listing::CopyOf;
use core_session::pass;
use rustc_hash::FxHashMap;

use crate::analysis::trip_count::leaving_side;
use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{Builder, Function, Loop, Node, Op, Shader, Src, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_loop_rotate",
        "Moves a loop's test from its top to its bottom if the first one must pass."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

/// How many levels of arithmetic are followed to find the outcome of the first test.
const CONDITION_DEPTH: u32 = 3;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    Ok(simplify_constructs(shader, |b, mut node| {
        let mut changed = false;
        if let Node::Loop(repeat) = &mut node
            && let Some(test) = passing_test(&b.func, repeat)
        {
            let remark = "rotated: it runs at least once, so its test moves to the end";
            b.trace.remark(repeat.id, || remark.to_owned());
            rotate(b, repeat, test);
            changed = true;
        }
        b.nodes.push(node);
        changed
    }))
}

/// The position of an `if (c) break` that only arithmetic precedes, and that the first iteration
/// gets past.
fn passing_test(func: &Function, repeat: &Loop) -> Option<usize> {
    let is_arithmetic = |node: &Node| match *node {
        Node::Instr(value) => matches!(func[value].op, Op::Alu(_) | Op::Const(_)),
        _ => false,
    };
    let test = repeat.body.nodes.iter().position(|node| !is_arithmetic(node))?;
    let Node::If(branch) = &repeat.body.nodes[test] else { return None };
    let (leaving, leaves_on) = leaving_side(branch)?;
    // A `continue` would pass by a test at the bottom.
    if !leaving.nodes.is_empty() || !repeat.has_single_back_edge() {
        return None;
    }
    // A loop that ends in a test of its counter has been rotated already, or was written so.
    if let Some(Node::If(last)) = repeat.body.nodes.iter().rfind(|node| !is_arithmetic(node))
        && leaving_side(last).is_some()
        && first_value(func, repeat, last.condition, CONDITION_DEPTH + 1).is_some()
        && (test + 1 == repeat.body.nodes.len() || !std::ptr::eq(last, branch))
    {
        return None;
    }
    let first_outcome = first_value(func, repeat, branch.condition, CONDITION_DEPTH)? != 0;
    (first_outcome != leaves_on).then_some(test)
}

/// What `src` is in the first iteration, if `depth` levels of arithmetic on constants tell.
fn first_value(func: &Function, repeat: &Loop, src: Src, depth: u32) -> Option<u64> {
    let instr = &func[src.value];
    match instr.op {
        Op::Const(_) => func.constant(src),
        _ if instr.shape.components != 1 => None,
        Op::Phi => {
            let position = repeat.header_phis.iter().position(|phi| *phi == src.value)?;
            func.constant(repeat.initial[position])
        }
        Op::Alu(op) if depth > 0 && op.dot_length().is_none() => {
            let mut values = [0; 4];
            for (value, src) in values.iter_mut().zip(&instr.srcs) {
                *value = first_value(func, repeat, *src, depth - 1)?;
            }
            Some(func.evaluate(op, func.operation_bits(op, &instr.srcs), values))
        }
        _ => None,
    }
}

/// The arithmetic before the test stays too, for the body to use; what only the test needed is
/// dead.
fn rotate(b: &mut Builder, repeat: &mut Loop, test: usize) {
    // What each value will be in the next iteration. A map of its own keeps this linear: a `Remap`
    // is as long as the function.
    let mut next: FxHashMap<Value, Src> =
        repeat.header_phis.iter().copied().zip(repeat.body.exit.args.iter().copied()).collect();
    let Node::If(mut branch) = repeat.body.nodes.remove(test) else {
        unreachable!("the test is an if")
    };
    let first_id = b.trace.next_id();
    for position in 0..test {
        let Node::Instr(value) = repeat.body.nodes[position] else {
            unreachable!("only arithmetic precedes the test")
        };
        let mut copy = b.func[value].clone();
        copy.id = b.trace.derive(copy.id);
        for src in &mut copy.srcs {
            advance(&next, src);
        }
        let copy = b.func.add(copy);
        next.insert(value, Src::new(copy, 4));
        repeat.body.nodes.push(Node::Instr(copy));
    }
    b.trace.note_copy(first_id, CopyOf::LaterIterations(repeat.id));
    advance(&next, &mut branch.condition);
    for side in branch.sides_mut() {
        for arg in &mut side.exit.args {
            advance(&next, arg);
        }
    }
    repeat.body.nodes.push(Node::If(branch));
}

/// Makes `src` read what it would in the next iteration.
fn advance(next: &FxHashMap<Value, Src>, src: &mut Src) {
    if let Some(new) = next.get(&src.value) {
        *src = new.select(src.channels());
    }
}
