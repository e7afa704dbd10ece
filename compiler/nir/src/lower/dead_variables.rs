//! Removes the derefs and variables that nothing uses any more.
//!
//! Inputs, colour outputs and resources stay, since they describe the pipeline's interface.

use core_pipeline::Stage;
use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Deref, Intrinsic, Mode, Op, Shader};

pub static PASS: Pass = Pass {
    info: pass!(
        "remove_dead_variables",
        "Removes variables that are never read, with their stores and derefs."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let (func, variables) = (&mut shader.functions[shader.entry.0 as usize], &mut shader.variables);
    let (mut is_used, mut accesses) = (vec![false; variables.id_bound()], Vec::new());
    func.for_each_instr(|value, instr| {
        for src in
            instr.srcs.iter().take(2).filter(|_| matches!(instr.op, Op::Intrinsic(..) | Op::Tex(_)))
        {
            let Some(var) = func.deref_variable(src.value) else { continue };
            let is_store = matches!(instr.op, Op::Intrinsic(Intrinsic::StoreDeref, _));
            is_used[var.0 as usize] |= !(is_store && variables[var].mode.is_temporary());
            accesses.push((value, src.value, var));
        }
    });
    let mut keep: Vec<bool> =
        func.instrs.iter().map(|instr| !matches!(instr.op, Op::Deref(_))).collect();
    for (access, mut deref, var) in accesses {
        keep[access.index()] = is_used[var.0 as usize];
        while keep[access.index()] && !std::mem::replace(&mut keep[deref.index()], true) {
            if matches!(func[deref].op, Op::Deref(Deref::Array | Deref::Struct(_))) {
                deref = func[deref].srcs[0].value;
            }
        }
    }
    let removed_code = func.body.retain_instrs(&mut |value| keep[value.index()]);
    let outputs_stay = shader.info.io_lowered || shader.info.stage == Stage::Fragment;
    let removed_variables = variables.retain(|id, var| {
        is_used[id.0 as usize]
            || match var.mode {
                Mode::ShaderTemp | Mode::FunctionTemp | Mode::Shared | Mode::Global => false,
                Mode::ShaderOut => outputs_stay,
                _ => true,
            }
    });
    func.locals.retain(|id| variables.get(*id).is_some());
    Ok(removed_code || removed_variables)
}
