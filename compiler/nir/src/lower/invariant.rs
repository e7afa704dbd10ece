//! Marks the arithmetic behind an `invariant` output as exact, so that every shader computes it in
//! the same way.
//!
//! The pass follows sources backwards from each store to such an output. A dump shows the mark as
//! `!`.
//!
//! ```example propagate_invariant
//! %4 = fmul %1, %3
//! %7 = fadd %4, %6
//! =>
//! %4 = fmul! %1, %3
//! %7 = fadd! %4, %6  // these two will not be fused
//! ```

use core_session::pass;
use cranelift_entity::SecondaryMap;

use crate::pass::{Context, Outcome, Pass};
use crate::{Deref, Intrinsic, Node, Op, Region, Shader, Src, Value, ValueMap, VarId};

pub static PASS: Pass = Pass::new(
    pass!(
        "propagate_invariant",
        "Keeps inexact rules away from everything that an invariant output depends on."
    ),
    run,
);

/// The values that each value is computed from.
type Inputs = ValueMap<Vec<Value>>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.values().any(|var| var.invariant) {
        return Ok(false);
    }
    let (func, variables) = shader.main_and_variables();
    let mut inputs: Inputs = func.value_map();
    note_phi_inputs(&func.body, &mut inputs);
    let mut stores = SecondaryMap::<VarId, Vec<Value>>::new();
    let mut worklist = Vec::new();
    func.for_each_instr(|value, instr| {
        inputs[value].extend(instr.srcs.iter().map(|src| src.value));
        if instr.is(Intrinsic::StoreDeref)
            && let Some(var) = func.deref_variable(instr.srcs[0].value)
        {
            if variables[var].invariant {
                worklist.push(value);
            } else {
                stores[var].push(value);
            }
        }
    });

    // `append` empties the list that it takes from, so each is followed only once.
    let mut changed = false;
    while let Some(value) = worklist.pop() {
        worklist.append(&mut inputs[value]);
        match func[value].op {
            Op::Alu(_) => {
                changed |= !func[value].exact;
                func[value].exact = true;
            }
            // What is stored in a local array may come back through any load of it.
            Op::Deref(Deref::Var(var)) => worklist.append(&mut stores[var]),
            _ => {}
        }
    }
    Ok(changed)
}

fn note_phi_inputs(region: &Region, inputs: &mut Inputs) {
    for node in &region.nodes {
        match node {
            Node::Instr(_) => {}
            Node::If(branch) => {
                for edge in branch.merge_edges() {
                    note_edge(&branch.phis, &edge.args, inputs);
                }
                // The condition decides which of them a phi takes.
                for &phi in &branch.phis {
                    inputs[phi].push(branch.condition.value);
                }
            }
            Node::Loop(repeat) => {
                note_edge(&repeat.header_phis, &repeat.initial, inputs);
                repeat.for_each_back_edge(&mut |edge| {
                    note_edge(&repeat.header_phis, &edge.args, inputs)
                });
                repeat.for_each_break(&mut |edge| note_edge(&repeat.exit_phis, &edge.args, inputs));
            }
        }
        for inner in node.regions() {
            note_phi_inputs(inner, inputs);
        }
    }
}

fn note_edge(phis: &[Value], args: &[Src], inputs: &mut Inputs) {
    for (&phi, arg) in phis.iter().zip(args) {
        inputs[phi].push(arg.value);
    }
}
