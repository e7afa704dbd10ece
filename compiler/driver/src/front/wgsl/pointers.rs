//! Lets a call take a pointer to a part of a variable, such as `&ray.origin`, on which naga's back end panics.
//!
//! The part is copied to a variable of its own, which is passed instead and copied back afterwards. WGSL forbids a
//! function to reach memory that it writes by two ways, so nothing can tell the difference.

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable,
    Module, Range, Span, Statement, Type, TypeInner,
};

use super::walk::each_block;

/// What a parameter points to, if it is a pointer.
type Pointee = Option<(Handle<Type>, AddressSpace)>;

/// For a valid module. Tells whether it changed anything.
pub fn pass_parts_by_copy(module: &mut Module) -> bool {
    let pointee = |parameter: &naga::FunctionArgument| match module.types[parameter.ty].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    };
    let signatures: Vec<Vec<Pointee>> = module
        .functions
        .iter()
        .map(|(_, function)| function.arguments.iter().map(pointee).collect())
        .collect();
    let mut has_changed = false;
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for caller in helpers.chain(module.entry_points.iter_mut().map(|point| &mut point.function)) {
        let expressions = caller.expressions.len();
        let mut body = std::mem::take(&mut caller.body);
        each_block(&mut body, &mut |block| {
            rewrite_calls(block, caller, &mut module.global_variables, &signatures)
        });
        caller.body = body;
        has_changed |= caller.expressions.len() != expressions;
    }
    has_changed
}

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
                let Some((ty, space)) = pointee.filter(|_| is_part) else { continue };
                let whole = new_variable(caller, globals, ty, space, span);
                let part = std::mem::replace(argument, whole);
                copy(block, caller, part, whole, span);
                copies.push((whole, part));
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
        Expression::LocalVariable(
            caller.local_variables.append(LocalVariable { name: None, ty, init: None }, span),
        )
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
    block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
    block.push(Statement::Store { pointer: to, value }, span);
}
