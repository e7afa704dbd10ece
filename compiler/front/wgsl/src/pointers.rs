//! Lets a call take a pointer to a part of a variable, such as `&ray.origin`, on which naga's back
//! end panics.
//!
//! The part is copied to a variable of its own, which is passed instead and copied back afterwards.
//! WGSL forbids a function to reach memory that it writes by two ways, so nothing can tell the
//! difference.

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable,
    Module, Range, Span, Statement, Type, TypeInner,
};

use crate::walk::each_block;

/// What a parameter points to, if it is a pointer.
type Pointee = Option<(Handle<Type>, AddressSpace)>;

/// For a valid module. Tells whether it changed anything.
pub fn pass_parts_by_copy(module: &mut Module) -> bool {
    let mut signatures = Vec::new();
    for (_, function) in module.functions.iter() {
        let pointees = function.arguments.iter().map(|parameter| pointee(module, parameter.ty));
        signatures.push(pointees.collect());
    }

    let mut has_changed = false;
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    let entry_points = module.entry_points.iter_mut().map(|point| &mut point.function);
    for caller in helpers.chain(entry_points) {
        let old_count = caller.expressions.len();
        // The body is taken out, so that the rest of the function can change while it is walked.
        let mut body = std::mem::take(&mut caller.body);
        each_block(&mut body, &mut |block| {
            rewrite_calls(block, caller, &mut module.global_variables, &signatures)
        });
        caller.body = body;
        has_changed |= caller.expressions.len() != old_count;
    }
    has_changed
}

fn pointee(module: &Module, parameter: Handle<Type>) -> Pointee {
    match module.types[parameter].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    }
}

/// Builds the block anew, with copies around its calls. `signatures` has a list for each function.
fn rewrite_calls(
    block: &mut Block,
    caller: &mut Function,
    globals: &mut Arena<GlobalVariable>,
    signatures: &[Vec<Pointee>],
) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        let mut copies = Vec::new();
        if let Statement::Call { function, arguments, .. } = &mut statement {
            for (argument, &pointee) in arguments.iter_mut().zip(&signatures[function.index()]) {
                let is_part = matches!(
                    caller.expressions[*argument],
                    Expression::Access { .. } | Expression::AccessIndex { .. }
                );
                if is_part && let Some((ty, space)) = pointee {
                    let part = *argument;
                    let whole = new_variable(caller, globals, ty, space, span);
                    copy(block, caller, part, whole, span);
                    *argument = whole;
                    copies.push((whole, part));
                }
            }
        }
        block.push(statement, span);
        for (whole, part) in copies {
            copy(block, caller, whole, part, span);
        }
    }
}

/// Gives the pointer to it. A global serves for `private`, since WGSL has no recursion.
fn new_variable(
    caller: &mut Function,
    globals: &mut Arena<GlobalVariable>,
    ty: Handle<Type>,
    space: AddressSpace,
    span: Span,
) -> Handle<Expression> {
    let pointer = if space == AddressSpace::Function {
        let local = LocalVariable { name: None, ty, init: None };
        Expression::LocalVariable(caller.local_variables.append(local, span))
    } else {
        let memory_decorations = naga::MemoryDecorations::empty();
        let global =
            GlobalVariable { name: None, space, binding: None, ty, init: None, memory_decorations };
        Expression::GlobalVariable(globals.append(global, span))
    };
    caller.expressions.append(pointer, span)
}

fn copy(
    block: &mut Block,
    caller: &mut Function,
    from: Handle<Expression>,
    to: Handle<Expression>,
    span: Span,
) {
    let value = caller.expressions.append(Expression::Load { pointer: from }, span);
    // In naga an `Emit` statement says at which point an expression is evaluated.
    block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
    block.push(Statement::Store { pointer: to, value }, span);
}
