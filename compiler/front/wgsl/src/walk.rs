//! Visits the functions, blocks and statements of naga's modules.

use naga::{Block, Function, Module, Span, Statement};

/// naga keeps the entry points apart from the functions that they call.
pub fn functions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter_mut().map(|point| &mut point.function))
}

/// In all functions and entry points.
pub fn each_statement(
    module: &mut Module,
    visit: &mut dyn FnMut(&mut Statement, Option<&mut Span>),
) {
    for function in functions(module) {
        each_block(&mut function.body, &mut |block| {
            for (statement, span) in block.span_iter_mut() {
                visit(statement, span);
            }
        });
    }
}

/// The block, and then those inside it.
pub fn each_block(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    visit(block);
    for statement in block.iter_mut() {
        let inner_blocks = match statement {
            Statement::Block(body) => vec![body],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => {
                cases.iter_mut().map(|case| &mut case.body).collect()
            }
            _ => continue,
        };
        for inner in inner_blocks {
            each_block(inner, visit);
        }
    }
}
