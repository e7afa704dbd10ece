//! Turns `while (c) { .. }` into `do { .. } while (c)` where `c` is sure to hold the first time.
//!
//! An iteration then takes one branch, at the bottom, in place of one at the top and a jump back.

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::analysis::trip_count::leaving_side;
use crate::edit::{edit_main, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, Function, Jump, Loop, Node, Op, Shader, Src, Value, eval};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_loop_rotate", "Moves a loop's test from its top to its bottom if the first one must pass."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().body.has_control_flow() {
        return Ok(false);
    }
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, mut node| {
            if let Node::Loop(repeat) = &mut node
                && let Some(test) = passing_test(&b.func, repeat)
            {
                b.trace.remark(repeat.id, || {
                    "rotated: it runs at least once, so its test moves to the end".to_owned()
                });
                rotate(b, repeat, test);
                changed = true;
            }
            b.nodes.push(node);
        });
    });
    Ok(changed)
}

/// The position of an `if (c) break` that only arithmetic precedes, and that the first iteration gets past.
fn passing_test(func: &Function, repeat: &Loop) -> Option<usize> {
    let is_arithmetic = |node: &Node| matches!(node, Node::Instr(value) if matches!(func[*value].op, Op::Alu(_) | Op::Const(_)));
    let test = repeat.body.nodes.iter().position(|node| !is_arithmetic(node))?;
    let Node::If(branch) = &repeat.body.nodes[test] else { return None };
    let (leaving, leaves_on) = leaving_side(branch)?;
    let has_one_way_round = repeat.body.falls_through() && !repeat.body.has_jump(Jump::Continue);
    let stays = (first_value(func, repeat, branch.condition, 3)? != 0) != leaves_on;
    (stays && has_one_way_round && leaving.nodes.is_empty()).then_some(test)
}

/// What `src` is in the first iteration, if `depth` levels of arithmetic on constants tell.
fn first_value(func: &Function, repeat: &Loop, src: Src, depth: u32) -> Option<u64> {
    let instr = &func[src.value];
    match instr.op {
        Op::Const(_) => func.constant(src),
        _ if instr.shape.components != 1 => None,
        Op::Phi => func
            .constant(repeat.initial[repeat.header_phis.iter().position(|phi| *phi == src.value)?]),
        Op::Alu(op) if depth > 0 && op.dot_length().is_none() => {
            let mut values = [0; 4];
            for (value, src) in values.iter_mut().zip(&instr.srcs) {
                *value = first_value(func, repeat, *src, depth - 1)?;
            }
            Some(eval::alu(op, func.bits(instr.srcs[op.sizing_input()]), values))
        }
        _ => None,
    }
}

/// The arithmetic before the test stays too, for the body to use; what only the test needed is dead.
fn rotate(b: &mut Builder, repeat: &mut Loop, test: usize) {
    // A map of its own keeps this linear: a `Remap` is as long as the function.
    let mut next: FxHashMap<Value, Src> =
        repeat.header_phis.iter().copied().zip(repeat.body.exit.args.iter().copied()).collect();
    let Node::If(mut branch) = repeat.body.nodes.remove(test) else {
        unreachable!("the test is an if")
    };
    for position in 0..test {
        let Node::Instr(value) = repeat.body.nodes[position] else {
            unreachable!("only arithmetic precedes the test")
        };
        let mut copy = b.func[value].clone();
        copy.id = b.trace.derive(copy.id);
        copy.srcs.iter_mut().for_each(|src| advance(&next, src));
        let copy = b.func.add(copy);
        next.insert(value, Src::new(copy, 4));
        repeat.body.nodes.push(Node::Instr(copy));
    }
    advance(&next, &mut branch.condition);
    branch
        .sides_mut()
        .into_iter()
        .flat_map(|side| &mut side.exit.args)
        .for_each(|arg| advance(&next, arg));
    repeat.body.nodes.push(Node::If(branch));
}

/// Makes `src` read what it would in the next iteration.
fn advance(next: &FxHashMap<Value, Src>, src: &mut Src) {
    if let Some(new) = next.get(&src.value) {
        *src = new.select(src.channels());
    }
}
