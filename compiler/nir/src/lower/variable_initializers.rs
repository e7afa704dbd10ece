//! Turns initialisers into stores, so that later passes know only one way for a variable to get a
//! value. A temporary that is never written keeps its own and counts as a constant.
//!
//! ```example lower_variable_initializers
//! decl_var shader_out float color (location=FRAG_RESULT_DATA0) = { 0x3f800000 }
//! =>
//! decl_var shader_out float color (location=FRAG_RESULT_DATA0)
//! %0 = deref_var &color
//! @store_deref (%0, %1 (0x3f800000))
//! ```

use core_session::pass;
use cranelift_entity::EntitySet;

use crate::edit::{edit_function, for_each_vector};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, Builder, Indices, Intrinsic, MemoryModes, Mode, Op, Scope, Semantics, Shader, Shape,
    VarId, Variable,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_variable_initializers",
        "Turns the initialisers of variables into stores at the start."
    ),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.values().any(needs_lowering) {
        return Ok(false);
    }
    let written = written_variables(shader);
    let mut globals = Vec::new();
    for (id, var) in shader.variables.iter_mut().filter(|(_, var)| needs_lowering(var)) {
        if var.mode.is_temporary() && !written.contains(id) {
            // As a global, a constant is not copied each time that its function is inlined.
            var.mode = Mode::ShaderTemp;
        } else if var.mode != Mode::FunctionTemp {
            globals.push(id);
        }
    }

    for function in shader.function_ids() {
        edit_function(shader, function, |b, shader, body| {
            b.func.locals.retain(|id| shader.variables[*id].mode == Mode::FunctionTemp);
            let globals = if function == shader.entry { &globals[..] } else { &[] };
            for id in [globals, &b.func.locals].concat() {
                store_initializer(b, id, &mut shader.variables[id]);
            }
            if globals.iter().any(|id| shader.variables[*id].mode == Mode::Shared) {
                wait_for_shared_stores(b);
            }
            b.prepend_to(body);
        });
    }
    Ok(true)
}

/// A uniform's initialiser is for whoever fills its buffer.
fn needs_lowering(var: &Variable) -> bool {
    let is_writable = var.mode.is_temporary() || matches!(var.mode, Mode::ShaderOut | Mode::Shared);
    is_writable && var.initializer.is_some()
}

/// A variable whose address goes to a function counts as written.
fn written_variables(shader: &Shader) -> EntitySet<VarId> {
    let mut written = EntitySet::new();
    for func in &shader.functions {
        func.for_each_instr(|_, instr| {
            if !matches!(instr.op, Op::Deref(_) | Op::Intrinsic(Intrinsic::LoadDeref, _)) {
                written.extend(instr.srcs.iter().filter_map(|src| func.deref_variable(src.value)));
            }
        });
    }
    written
}

/// Takes the variable's initialiser, if it has one, and stores it.
pub fn store_initializer(b: &mut Builder, id: VarId, var: &mut Variable) {
    let Some(scalars) = var.initializer.take() else { return };
    b.set_origin(var.origin());
    let root = b.deref_var(id);
    let mut rest = &scalars[..];
    for_each_vector(b, &var.ty, [root], &mut |b, [deref], shape| {
        if let Some(components) = rest.split_off(..usize::from(shape.components)) {
            let value = b.constant(components, shape.bits);
            b.store_deref(deref, value, Access::empty());
        }
    });
}

/// Every invocation stores the initial values, so none may go on and write before all have.
fn wait_for_shared_stores(b: &mut Builder) {
    let indices = Indices {
        execution_scope: Scope::Workgroup,
        memory_scope: Scope::Workgroup,
        semantics: Semantics::ACQUIRE_RELEASE,
        modes: MemoryModes::SHARED,
        ..Indices::default()
    };
    b.intrinsic(Intrinsic::Barrier, &[], indices, Shape::NONE);
}
