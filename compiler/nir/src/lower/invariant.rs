//! Marks the arithmetic behind an `invariant` output as exact, so that every shader computes it in the same way.

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Intrinsic, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass {
    info: pass!(
        "propagate_invariant",
        "Keeps inexact rules away from everything that an invariant output depends on."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.iter().any(|(_, var)| var.invariant) {
        return Ok(false);
    }
    let func = &mut shader.functions[shader.entry.0 as usize];
    let (mut inputs, mut pending) = (vec![Vec::new(); func.instrs.len()], Vec::new());
    note_phi_inputs(&func.body, &mut inputs);
    // What is stored in a local array may come back through any load of it.
    let mut stored = vec![Vec::new(); shader.variables.id_bound()];
    func.for_each_instr(|value, instr| {
        inputs[value.index()].extend(instr.srcs.iter().map(|src| src.value));
        if let Op::Intrinsic(Intrinsic::StoreDeref, _) = instr.op
            && let Some(var) = func.deref_variable(instr.srcs[0].value)
        {
            if shader.variables[var].invariant {
                &mut pending
            } else {
                &mut stored[var.0 as usize]
            }
            .push(value);
        }
    });
    let mut changed = false;
    while let Some(value) = pending.pop() {
        pending.append(&mut inputs[value.index()]);
        match func[value].op {
            Op::Alu(_) => changed |= !std::mem::replace(&mut func[value].exact, true),
            Op::Deref(crate::Deref::Var(var)) => pending.append(&mut stored[var.0 as usize]),
            _ => {}
        }
    }
    Ok(changed)
}

fn note_phi_inputs(region: &Region, inputs: &mut [Vec<Value>]) {
    for node in &region.nodes {
        let mut note = |phis: &[Value], args: &[Src]| {
            phis.iter().zip(args).for_each(|(phi, arg)| inputs[phi.index()].push(arg.value))
        };
        match node {
            Node::Instr(_) => continue,
            Node::If(branch) => {
                branch
                    .sides()
                    .into_iter()
                    .filter(|side| side.falls_through())
                    .for_each(|side| note(&branch.phis, &side.exit.args));
                note(&branch.phis, &vec![branch.condition; branch.phis.len()]);
            }
            Node::Loop(repeat) => {
                note(&repeat.header_phis, &repeat.initial);
                repeat.for_each_back_edge(&mut |edge| note(&repeat.header_phis, &edge.args));
                repeat.for_each_break(&mut |edge| note(&repeat.exit_phis, &edge.args));
            }
        }
        node.regions().for_each(|inner| note_phi_inputs(inner, inputs));
    }
}
