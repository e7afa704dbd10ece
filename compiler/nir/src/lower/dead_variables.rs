//! Removes the derefs and variables that nothing uses any more. A temporary that is stored to but
//! never loaded counts as unused, and its stores go with it.
//!
//! Inputs, colour outputs and resources stay, since they describe the pipeline's interface.
//!
//! ```example remove_dead_variables
//! decl_var function_temp float[4] unread
//! %4 = deref_var &unread
//! %5 = deref_array &(*%4)[%1]
//! @store_deref (%5, %3)  // unread[i] = a
//! %7 = deref_var &a
//! =>
//! %7 = deref_var &a
//! ```

use core_pipeline::Stage;
use core_session::pass;
use cranelift_entity::EntitySet;

use crate::pass::{Context, Outcome, Pass};
use crate::{Deref, Function, Intrinsic, Mode, Op, Shader, Value, ValueMap, VarId};

pub static PASS: Pass = Pass::new(
    pass!(
        "remove_dead_variables",
        "Removes variables that are never read, with their stores and derefs."
    ),
    run,
)
.leaving_gaps();

/// An instruction that reaches a variable through a deref.
struct VariableAccess {
    instr: Value,
    deref: Value,
    var: VarId,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    // After `lower_io` no output has a deref, whether or not it is written.
    let outputs_stay = shader.info.io_lowered || shader.stage() == Stage::Fragment;
    let (func, variables) = shader.main_and_variables();

    let accesses = find_accesses(func);
    let mut used = EntitySet::new();
    for access in &accesses {
        let is_store = func[access.instr].is(Intrinsic::StoreDeref);
        if !(is_store && variables[access.var].mode.is_temporary()) {
            used.insert(access.var);
        }
    }

    // Every deref is dead until an access that stays turns out to need it.
    let mut is_dead: ValueMap<bool> = func.value_map();
    func.for_each_instr(|value, instr| is_dead[value] = matches!(instr.op, Op::Deref(_)));
    for access in accesses {
        if used.contains(access.var) {
            keep_chain(func, access.deref, &mut is_dead);
        } else {
            is_dead[access.instr] = true;
        }
    }
    let removed_code = func.body.retain_instrs(&mut |value| !is_dead[value]);

    let removed_variables = variables.retain(|id, var| {
        let describes_interface = match var.mode {
            Mode::ShaderTemp | Mode::FunctionTemp | Mode::Shared | Mode::Global => false,
            Mode::ShaderOut => outputs_stay,
            _ => true,
        };
        describes_interface || used.contains(id)
    });
    func.locals.retain(|id| variables.get(*id).is_some());
    Ok(removed_code || removed_variables)
}

fn find_accesses(func: &Function) -> Vec<VariableAccess> {
    let mut accesses = Vec::new();
    func.for_each_instr(|value, instr| {
        if !matches!(instr.op, Op::Intrinsic(..) | Op::Tex(_)) {
            return;
        }
        // Derefs come first among the sources, and a texture instruction has two.
        for src in instr.srcs.iter().take(2) {
            if let Some(var) = func.deref_variable(src.value) {
                accesses.push(VariableAccess { instr: value, deref: src.value, var });
            }
        }
    });
    accesses
}

/// Keeps a deref and its parents, up to one that is kept already.
fn keep_chain(func: &Function, mut deref: Value, is_dead: &mut ValueMap<bool>) {
    while is_dead[deref] {
        is_dead[deref] = false;
        if let Op::Deref(Deref::Array | Deref::Struct(_)) = func[deref].op {
            deref = func[deref].srcs[0].value;
        }
    }
}
