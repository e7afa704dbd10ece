//! Turns initialisers into stores. A temporary that is never written keeps its own and counts as a constant.

use core_session::pass;

use crate::edit::{edit_function, for_each_vector};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, Builder, FunctionId, Indices, Intrinsic, MemoryModes, Mode, Op, Scope, Semantics,
    Shader, Shape, VarId, Variable,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_variable_initializers",
        "Turns the initialisers of variables into stores at the start."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let is_ours = |var: &Variable| {
        var.mode.is_temporary() || matches!(var.mode, Mode::ShaderOut | Mode::Shared)
    };
    let has_initializer = |var: &Variable| var.initializer.is_some() && is_ours(var);
    if !shader.variables.iter().any(|(_, var)| has_initializer(var)) {
        return Ok(false);
    }
    let written = written_variables(shader);
    let mut globals = Vec::new();
    for (id, var) in shader.variables.iter_mut().filter(|(_, var)| has_initializer(var)) {
        if var.mode.is_temporary() && !written[id.0 as usize] {
            var.mode = Mode::ShaderTemp;
        } else if var.mode != Mode::FunctionTemp {
            globals.push(id);
        }
    }
    for function in (0..shader.functions.len() as u32).map(FunctionId) {
        edit_function(shader, function, |b, shader, body| {
            b.func.locals.retain(|id| shader.variables[*id].mode == Mode::FunctionTemp);
            let globals = if function == shader.entry { &globals[..] } else { &[] };
            for id in [globals, &b.func.locals].concat() {
                store_initializer(b, id, &mut shader.variables[id]);
            }
            if globals.iter().any(|id| shader.variables[*id].mode == Mode::Shared) {
                wait_for_shared_stores(b);
            }
            body.nodes.splice(0..0, b.nodes.drain(..));
        });
    }
    Ok(true)
}

/// A variable whose address goes to a function counts as written.
fn written_variables(shader: &Shader) -> Vec<bool> {
    let mut written = vec![false; shader.variables.id_bound()];
    for func in &shader.functions {
        func.for_each_instr(|_, instr| {
            if !matches!(instr.op, Op::Deref(_) | Op::Intrinsic(Intrinsic::LoadDeref, _)) {
                let variables = instr.srcs.iter().filter_map(|src| func.deref_variable(src.value));
                variables.for_each(|var| written[var.0 as usize] = true);
            }
        });
    }
    written
}

/// Takes the variable's initialiser, if it has one, and stores it.
pub fn store_initializer(b: &mut Builder, id: VarId, var: &mut Variable) {
    let Some(scalars) = var.initializer.take() else { return };
    b.set_origin(var.id.unwrap_or_default());
    let (root, mut rest) = (b.deref_var(id), &scalars[..]);
    for_each_vector(b, &var.ty, [root], &mut |b, [deref], shape| {
        if let Some(components) = rest.split_off(..usize::from(shape.components)) {
            let value = b.constant(components, shape.bits);
            b.store_deref(deref, value, Access::empty());
        }
    });
}

fn wait_for_shared_stores(b: &mut Builder) {
    let (execution_scope, memory_scope) = (Scope::Workgroup, Scope::Workgroup);
    let (semantics, modes) = (Semantics::ACQUIRE_RELEASE, MemoryModes::SHARED);
    let indices = Indices { execution_scope, memory_scope, semantics, modes, ..Indices::default() };
    b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
}
