//! Grows a random program.
//!
//! Each choice is a `match` on a random number, where the width of an arm's range is its weight.
//! The program for a seed depends on the order in which those numbers are drawn.

use oorandom::Rand32;

use crate::doubles::DOUBLES;
use crate::narrow;
use crate::operators::{ADD, AND, ARITHMETIC, BOTH, COMPARISONS, HASH, LOGIC, Operator};
use crate::program::{
    Case, Element, Expr, Function, LoopForm, Place, Program, Shape, Stmt, Variable,
};

const EDGE_VALUES: [u32; 12] = [0, 1, 2, 3, 8, 31, 64, 65, 255, 0x7fff_ffff, 0x8000_0000, u32::MAX];
/// One lane, part of a wave, a whole one, and a wave and a part.
const WORKGROUP_SIZES: [u32; 4] = [1, 20, 64, 80];
const MAX_DEPTH: u32 = 5;
const MAX_NESTED_LOOPS: u32 = 3;
/// One variable in so many is meant for values that are the same in all lanes, so that the
/// compiler's scalar paths are tested too.
const UNIFORM_EVERY: usize = 3;

pub fn grow(seed: u64, has_narrow_types: bool) -> Program {
    let is_compute = seed % 4 == 3 || has_narrow_types;
    let mut grower = Grower {
        random: Rand32::new(seed),
        is_compute,
        has_doubles: seed % 8 == 3,
        has_narrow_types,
        variables: Vec::new(),
        loops: 0,
        callable: 0,
        budget: 0,
    };
    let helpers = grower.below(3) as usize;
    let functions = (0..=helpers).map(|index| grower.function(index, index == helpers)).collect();
    Program {
        functions,
        uniforms: [(); 4].map(|()| grower.number()),
        table: (0..3 + grower.below(20)).map(|_| grower.number()).collect(),
        workgroup_size: is_compute.then(|| *grower.pick(&WORKGROUP_SIZES)),
        has_narrow_types,
    }
}

struct Grower {
    random: Rand32,
    is_compute: bool,
    has_doubles: bool,
    has_narrow_types: bool,
    /// Those of the current function.
    variables: Vec<Variable>,
    /// How many loops the current function has so far.
    loops: usize,
    /// How many functions it may call: those before it.
    callable: usize,
    /// Statements that the current function may still get.
    budget: u32,
}

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    loops: u32,
    can_break: bool,
}

fn apply(operator: &'static Operator, a: Expr, b: Expr) -> Expr {
    Expr::Apply(operator, vec![a, b])
}

fn element_of(variable: usize, index: u32) -> Place {
    Place::Variable(variable, Box::new(Expr::Constant(index)))
}

fn is_uniform(variable: usize) -> bool {
    variable.is_multiple_of(UNIFORM_EVERY)
}

/// Folds every variable into `state` and every counter into the result, so that none is dead.
fn epilogue(variables: &[Variable], loops: usize) -> Vec<Stmt> {
    let mut body = Vec::new();
    for (index, variable) in variables.iter().enumerate() {
        for element in 0..variable.length() {
            let value = Expr::Read(element_of(index, element));
            body.push(Stmt::Assign(Place::State, apply(&HASH, Expr::Read(Place::State), value)));
        }
    }
    let mut result = Expr::Given;
    for counter in 0..loops {
        result = apply(&HASH, result, Expr::Counter(counter));
    }
    body.push(Stmt::Return(result));
    body
}

impl Grower {
    fn below(&mut self, end: u32) -> u32 {
        self.random.rand_range(0..end)
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u32) as usize]
    }

    fn number(&mut self) -> u32 {
        match self.below(3) {
            0 => *self.pick(&EDGE_VALUES),
            1 => self.below(100),
            _ => self.random.rand_u32(),
        }
    }

    fn function(&mut self, index: usize, is_last: bool) -> Function {
        // Now and then, more values are live at once than any chip has registers.
        let count = if is_last && self.one_in(12) {
            60 + self.below(240)
        } else {
            2 + self.below(if is_last { 12 } else { 4 })
        };
        self.loops = 0;
        self.callable = index;
        self.budget = if is_last { 6 + self.below(30) } else { 2 + self.below(8) };

        let mut body = Vec::new();
        for index in 0..count as usize {
            let variable = self.variable(count);
            for element in 0..variable.length() {
                // Only the first few elements of an array are worth an operation.
                let depth = u32::from(element < 4);
                let start = self.expression(depth, is_uniform(index));
                let value = apply(&ADD, start, Expr::Constant(self.number()));
                body.push(Stmt::Assign(element_of(index, element), value));
            }
            // Only now may it be read.
            self.variables.push(variable);
        }
        while self.budget > 0 {
            body.push(self.statement(Nesting::default()));
        }
        let variables = std::mem::take(&mut self.variables);
        body.extend(epilogue(&variables, self.loops));
        Function { variables, loops: self.loops, body }
    }

    /// The more variables a function has (`count`), the fewer of them are vectors or arrays.
    fn variable(&mut self, count: u32) -> Variable {
        use Element::*;
        if self.has_narrow_types && !self.one_in(4) {
            let element = *self.pick(&[Half, Half, Short, Short, Byte]);
            let shape = *self.pick(&narrow::SHAPES);
            return Variable { element, shape };
        }
        let element = if self.has_doubles && self.one_in(3) {
            Double
        } else {
            *self.pick(&[Uint, Uint, Uint, Int, Float, Bool])
        };
        let shape = match self.below(8 + count / 4) {
            0 => Shape::Vector(2 + self.below(3)),
            1 if self.one_in(10) => Shape::Array(20 + self.below(120)),
            1 => Shape::Array(2 + self.below(7)),
            _ => Shape::Scalar,
        };
        Variable { element, shape }
    }

    /// With `uniform`, it reads nothing that is meant to differ between lanes.
    fn expression(&mut self, depth: u32, uniform: bool) -> Expr {
        match self.below(12) {
            _ if depth == 0 => self.leaf(uniform),
            0 => Expr::Table(Box::new(self.expression(depth - 1, uniform))),
            1 => {
                let condition = self.condition(depth - 1, uniform);
                let then = self.expression(depth - 1, uniform);
                let otherwise = self.leaf(uniform);
                Expr::Choose(Box::new([condition, then, otherwise]))
            }
            2 | 3 => self.leaf(uniform),
            7.. if self.has_narrow_types => {
                self.operation(&narrow::SCALAR, |grower| grower.expression(depth - 1, uniform))
            }
            4..=6 if self.has_doubles => {
                self.operation(&DOUBLES, |grower| grower.expression(depth - 1, uniform))
            }
            _ => self.operation(&ARITHMETIC, |grower| grower.expression(depth - 1, uniform)),
        }
    }

    fn operation(
        &mut self,
        operators: &'static [Operator],
        mut operand: impl FnMut(&mut Self) -> Expr,
    ) -> Expr {
        let operator = self.pick(operators);
        Expr::Apply(operator, (0..operator.arity()).map(|_| operand(self)).collect())
    }

    fn leaf(&mut self, uniform: bool) -> Expr {
        match self.below(12) {
            0 | 1 => Expr::Constant(self.number()),
            2 | 3 if !uniform => Expr::Lane,
            4 if !uniform => Expr::Given,
            5 if self.loops > 0 => Expr::Counter(self.below(self.loops as u32) as usize),
            6.. if !self.variables.is_empty() => Expr::Read(self.place(uniform)),
            _ => Expr::Uniform(self.below(4) as usize),
        }
    }

    fn place(&mut self, uniform: bool) -> Place {
        let variable = self.below(self.variables.len() as u32) as usize;
        let variable = if uniform { variable - variable % UNIFORM_EVERY } else { variable };
        let length = self.variables[variable].length();
        match self.below(8) {
            0 if !uniform => Place::State,
            1..4 if length > 1 => Place::Variable(variable, Box::new(self.leaf(uniform))),
            _ => element_of(variable, self.below(length)),
        }
    }

    fn condition(&mut self, depth: u32, uniform: bool) -> Expr {
        if depth > 0 && self.one_in(3) {
            return self.operation(&LOGIC, |grower| grower.condition(depth - 1, uniform));
        }
        self.operation(&COMPARISONS, |grower| grower.expression(depth.min(1), uniform))
    }

    fn block(&mut self, outer: Nesting) -> Vec<Stmt> {
        let nesting = Nesting { depth: outer.depth + 1, ..outer };
        (0..self.below(4).max(1)).map(|_| self.statement(nesting)).collect()
    }

    /// A block that may end in a jump.
    fn arm(&mut self, nesting: Nesting) -> Vec<Stmt> {
        let mut body = if self.one_in(5) { Vec::new() } else { self.block(nesting) };
        match self.below(20) {
            0..5 if nesting.can_break => body.push(Stmt::Break),
            5..9 if nesting.loops > 0 => body.push(Stmt::Continue),
            9 => body.push(Stmt::Return(self.expression(2, false))),
            // A rare condition, so that most pixels live to show their results.
            10 if !self.is_compute => {
                let rare = apply(&BOTH, self.condition(0, false), self.condition(0, false));
                body.push(Stmt::If(rare, vec![Stmt::Discard], Vec::new()));
            }
            _ => {}
        }
        body
    }

    fn statement(&mut self, nesting: Nesting) -> Stmt {
        self.budget = self.budget.saturating_sub(1);
        let uniform = self.one_in(3);
        match self.below(20) {
            0 => Stmt::Rotate((0..2 + self.below(3)).map(|_| self.place(uniform)).collect()),
            // A call's own loops multiply with those around it.
            1 if self.callable > 0 && nesting.loops < 2 => {
                let callee = self.below(self.callable as u32) as usize;
                Stmt::Call(element_of(1, 0), callee, self.expression(1, uniform))
            }
            _ if self.budget == 0 || nesting.depth >= MAX_DEPTH => self.assignment(),
            2..8 => {
                let condition = self.condition(2, uniform);
                let then = self.arm(nesting);
                let otherwise = if self.one_in(2) { self.arm(nesting) } else { Vec::new() };
                Stmt::If(condition, then, otherwise)
            }
            8..11 if nesting.loops < MAX_NESTED_LOOPS => self.loop_statement(nesting, uniform),
            11 => self.switch(nesting, uniform),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> Stmt {
        let place = self.place(false);
        if let Place::Variable(target, _) = place
            && let Some(statement) = self.vector_assignment(target)
        {
            return statement;
        }
        let uniform = matches!(place, Place::Variable(variable, _) if is_uniform(variable));
        let mut value = self.expression(2, uniform);
        if self.one_in(2) {
            value = apply(&ADD, Expr::Read(place.clone()), value);
        }
        Stmt::Assign(place, value)
    }

    /// Mostly, a vector of a narrow type changes as a whole.
    fn vector_assignment(&mut self, target: usize) -> Option<Stmt> {
        let Variable { element, shape } = self.variables[target];
        let operators = narrow::vector_operators(element)?;
        let Shape::Vector(length) = shape else { return None };
        if self.one_in(4) {
            return None;
        }
        let has_same_type = |&other: &usize| {
            self.variables[other].element == element && self.variables[other].shape == shape
        };
        let sources: Vec<usize> = (0..self.variables.len()).filter(has_same_type).collect();
        let source = *self.pick(&sources);
        Some(Stmt::Vector {
            target,
            operator: self.pick(operators),
            source,
            turn: self.below(length),
        })
    }

    fn loop_statement(&mut self, nesting: Nesting, uniform: bool) -> Stmt {
        let form =
            *self.pick(&[LoopForm::For, LoopForm::For, LoopForm::Endless, LoopForm::DoWhile]);
        // Either way, it is at most 4.
        let bound = if self.one_in(3) {
            Expr::Constant(self.below(5))
        } else {
            let varying = apply(&AND, self.expression(1, uniform), Expr::Constant(3));
            apply(&ADD, varying, Expr::Constant(self.below(2)))
        };
        let counter = self.loops;
        self.loops += 1;
        let inner = Nesting { loops: nesting.loops + 1, can_break: true, ..nesting };
        let body = if self.one_in(6) { self.arm(inner) } else { self.block(inner) };
        Stmt::Loop { form, counter, bound, body }
    }

    fn switch(&mut self, nesting: Nesting, uniform: bool) -> Stmt {
        let selector = apply(&AND, self.expression(1, uniform), Expr::Constant(7));
        let mut labels: Vec<Option<u32>> = (0..8).filter(|_| self.one_in(3)).map(Some).collect();
        // `default` may stand anywhere among them.
        if labels.is_empty() || self.one_in(2) {
            labels.insert(self.below(labels.len() as u32 + 1) as usize, None);
        }
        let last = labels[labels.len() - 1];
        let mut cases = Vec::new();
        for label in labels {
            let mut body = self.arm(Nesting { can_break: true, ..nesting });
            // GLSL wants a statement after the last label.
            if label == last || self.one_in(2) {
                body.push(Stmt::Break);
            }
            cases.push(Case { label, body });
        }
        Stmt::Switch(selector, cases)
    }
}
