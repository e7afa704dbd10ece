//! Makes every loop end.
//!
//! A browser cannot stop a shader. An endless one freezes the screen until the system resets the
//! GPU. So all the loops of an invocation count one variable down, and each is left once that is
//! negative. The entry point then reports it in place of a colour.
//!
//! ```text
//! loop {                  loop {
//!                             iterations_left -= 1;
//!                             if iterations_left < 0 { break; }
//!     step();         =>      step();
//! }                       }
//! discard;                if iterations_left >= 0 { discard; }
//! ```

use naga::{
    Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, Module, Range, Span,
    Statement,
};

/// The name of the variable, which the entry point declares.
pub const COUNTER: &str = "iterations_left";

pub fn count_iterations(module: &mut Module) {
    let is_counter = |variable: &GlobalVariable| variable.name.as_deref() == Some(COUNTER);
    let counter = module.global_variables.fetch_if(is_counter).expect("the entry point has one");
    for (_, function) in module.functions.iter_mut() {
        Guard { counter, expressions: &mut function.expressions }.visit(&mut function.body);
    }
}

struct Guard<'a> {
    counter: Handle<GlobalVariable>,
    expressions: &'a mut Arena<Expression>,
}

impl Guard<'_> {
    fn visit(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => self.visit(inner),
                Statement::If { accept, reject, .. } => {
                    self.visit(accept);
                    self.visit(reject);
                }
                Statement::Switch { cases, .. } => {
                    for case in cases {
                        self.visit(&mut case.body);
                    }
                }
                Statement::Loop { body, continuing, .. } => {
                    self.visit(body);
                    self.visit(continuing);
                    let mut start = self.count_down();
                    start.extend_block(self.if_counter(BinaryOperator::Less, Statement::Break));
                    body.splice(0..0, start);
                }
                // A discarded pixel could not report.
                Statement::Kill => {
                    let unless_overrun =
                        self.if_counter(BinaryOperator::GreaterEqual, Statement::Kill);
                    *statement = Statement::Block(unless_overrun);
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, expression: Expression) -> Handle<Expression> {
        self.expressions.append(expression, Span::UNDEFINED)
    }

    /// `counter <op> number`, and the statement that evaluates that.
    fn with_counter(&mut self, op: BinaryOperator, number: i32) -> (Handle<Expression>, Statement) {
        let pointer = self.add(Expression::GlobalVariable(self.counter));
        let right = self.add(Expression::Literal(Literal::I32(number)));
        let left = self.add(Expression::Load { pointer });
        let outcome = self.add(Expression::Binary { op, left, right });
        (outcome, Statement::Emit(Range::new_from_bounds(left, outcome)))
    }

    fn count_down(&mut self) -> Block {
        let (value, evaluation) = self.with_counter(BinaryOperator::Subtract, 1);
        let pointer = self.add(Expression::GlobalVariable(self.counter));
        Block::from_vec(vec![evaluation, Statement::Store { pointer, value }])
    }

    /// `if counter <comparison> 0 { action }`
    fn if_counter(&mut self, comparison: BinaryOperator, action: Statement) -> Block {
        let (condition, evaluation) = self.with_counter(comparison, 0);
        let accept = Block::from_vec(vec![action]);
        Block::from_vec(vec![evaluation, Statement::If { condition, accept, reject: Block::new() }])
    }
}
