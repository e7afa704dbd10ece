//! Runs a generated program for one lane, to learn what the test must expect.

use crate::program::{Case, Expr, Function, LoopForm, Place, Program, Stmt};

/// The lane's result, or `None` if it is discarded.
pub fn run(program: &Program, lane: u32) -> Option<u32> {
    let last = program.functions.len() - 1;
    let (result, state) = call(program, last, lane, lane, program.uniforms[0])?;
    // Every uniform has a part in the result, since piglit refuses to set one that is unused.
    Some(program.uniforms.into_iter().fold(result, u32::wrapping_add) ^ state)
}

/// The function's result and its `state` afterwards, or `None` if it discards.
fn call(program: &Program, index: usize, lane: u32, given: u32, state: u32) -> Option<(u32, u32)> {
    let function = &program.functions[index];
    let values =
        function.variables.iter().map(|variable| vec![0; variable.length() as usize]).collect();
    let mut frame =
        Frame { program, function, lane, given, state, values, counters: vec![0; function.loops] };
    match frame.block(&function.body) {
        Err(Jump::Return(result)) => Some((result, frame.state)),
        _ => None,
    }
}

/// Why a statement did not run to its end. It travels as an error, up to what it leaves.
enum Jump {
    Break,
    Continue,
    Discard,
    Return(u32),
}

/// One call of a function.
struct Frame<'a> {
    program: &'a Program,
    function: &'a Function,
    lane: u32,
    given: u32,
    state: u32,
    values: Vec<Vec<u32>>,
    counters: Vec<u32>,
}

impl Frame<'_> {
    fn value(&self, expr: &Expr) -> u32 {
        match expr {
            Expr::Constant(value) => *value,
            Expr::Uniform(index) => self.program.uniforms[*index],
            Expr::Lane => self.lane,
            Expr::Given => self.given,
            Expr::Counter(index) => self.counters[*index],
            Expr::Read(place) => self.read(place),
            Expr::Table(index) => self.element(&self.program.table, index),
            Expr::Choose(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.value(if self.value(condition) != 0 { then } else { otherwise })
            }
            Expr::Apply(operator, operands) => {
                let [a, b, c] = [0, 1, 2]
                    .map(|index| operands.get(index).map_or(0, |operand| self.value(operand)));
                (operator.apply)(a, b, c)
            }
        }
    }

    fn element(&self, values: &[u32], index: &Expr) -> u32 {
        values[self.value(index) as usize % values.len()]
    }

    fn read(&self, place: &Place) -> u32 {
        match place {
            Place::State => self.state,
            Place::Variable(variable, index) => self.element(&self.values[*variable], index),
        }
    }

    fn store(&mut self, place: &Place, value: u32) {
        match place {
            Place::State => self.state = value,
            Place::Variable(id, index) => {
                let variable = self.function.variables[*id];
                let index = self.value(index) % variable.length();
                self.values[*id][index as usize] = value & variable.element.mask();
            }
        }
    }

    fn block(&mut self, body: &[Stmt]) -> Result<(), Jump> {
        for statement in body {
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Jump> {
        match statement {
            Stmt::Assign(place, value) => self.store(place, self.value(value)),
            Stmt::Rotate(places) => {
                let first = self.read(&places[0]);
                for pair in places.windows(2) {
                    self.store(&pair[0], self.read(&pair[1]));
                }
                self.store(&places[places.len() - 1], first);
            }
            Stmt::Vector { target, operator, source, turn } => {
                let mask = self.function.variables[*target].element.mask();
                let mut others = self.values[*source].clone();
                others.rotate_left(*turn as usize);
                for (value, other) in self.values[*target].iter_mut().zip(others) {
                    *value = (operator.apply)(*value, other, 0) & mask;
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.block(if self.value(condition) != 0 { then } else { otherwise })?
            }
            Stmt::Loop { form, counter, bound, body } => {
                self.repeat(*form, *counter, bound, body)?
            }
            Stmt::Switch(selector, cases) => self.switch(self.value(selector), cases)?,
            Stmt::Call(place, callee, given) => {
                let returned =
                    call(self.program, *callee, self.lane, self.value(given), self.state);
                let (result, state) = returned.ok_or(Jump::Discard)?;
                self.state = state;
                self.store(place, result);
            }
            Stmt::Break => return Err(Jump::Break),
            Stmt::Continue => return Err(Jump::Continue),
            Stmt::Discard => return Err(Jump::Discard),
            Stmt::Return(value) => return Err(Jump::Return(self.value(value))),
        }
        Ok(())
    }

    fn switch(&mut self, selector: u32, cases: &[Case]) -> Result<(), Jump> {
        let find = |label| cases.iter().position(|case| case.label == label);
        let Some(first) = find(Some(selector)).or(find(None)) else { return Ok(()) };
        for case in &cases[first..] {
            match self.block(&case.body) {
                Err(Jump::Break) => break,
                other => other?,
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        form: LoopForm,
        counter: usize,
        bound: &Expr,
        body: &[Stmt],
    ) -> Result<(), Jump> {
        self.counters[counter] = 0;
        // The other forms count at the top, where a `continue` cannot skip it.
        let counts_first = !matches!(form, LoopForm::For);
        let mut must_enter = matches!(form, LoopForm::DoWhile);
        while must_enter || self.counters[counter] < self.value(bound) {
            must_enter = false;
            self.counters[counter] += u32::from(counts_first);
            match self.block(body) {
                Err(Jump::Break) => break,
                Err(Jump::Continue) => {}
                other => other?,
            }
            self.counters[counter] += u32::from(!counts_first);
        }
        Ok(())
    }
}
