//! Visits the statements of naga's modules, and the instructions of its SPIR-V.

use naga::{Block, Function, Module, Span, Statement};

pub const HEADER_WORDS: usize = 5;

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

/// Each instruction after the header: its opcode, and all its words.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((first & 0xffff, rest.split_off(..first as usize >> 16)?))
    })
}

/// An instruction whose last operand is a string.
pub fn with_string(opcode: u32, operands: &[u32], string: &str) -> Vec<u32> {
    let terminated = [string.as_bytes(), &[0; 4]].concat();
    let string = terminated.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let mut words: Vec<u32> =
        [opcode].into_iter().chain(operands.iter().copied()).chain(string).collect();
    words[0] |= (words.len() as u32) << 16;
    words
}
