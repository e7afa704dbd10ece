//! Runs a generated program for one lane, to learn what the test must expect.

use crate::program::{Expr, Function, LoopForm, Place, Program, Stmt};

/// The lane's result, or `None` if it is discarded.
pub fn run(program: &Program, lane: u32) -> Option<u32> {
    let (result, state) =
        call(program, program.functions.len() - 1, lane, lane, program.uniforms[0])?;
    // Every uniform has a part in the result, since piglit refuses to set one that is unused.
    Some(program.uniforms.into_iter().fold(result, u32::wrapping_add) ^ state)
}

/// The function's result and its `state` afterwards.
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

enum Jump {
    Break,
    Continue,
    Discard,
    Return(u32),
}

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
        let wrapped = |values: &[u32], index| values[self.value(index) as usize % values.len()];
        match expr {
            Expr::Constant(value) => *value,
            Expr::Uniform(index) => self.program.uniforms[*index],
            Expr::Lane => self.lane,
            Expr::Given => self.given,
            Expr::Counter(index) => self.counters[*index],
            Expr::Read(Place::State) => self.state,
            Expr::Read(Place::Variable(variable, index)) => wrapped(&self.values[*variable], index),
            Expr::Table(index) => wrapped(&self.program.table, index),
            Expr::Choose(parts) => {
                self.value(&parts[if self.value(&parts[0]) != 0 { 1 } else { 2 }])
            }
            Expr::Apply(operator, operands) => {
                let [a, b, c] = [0, 1, 2]
                    .map(|index| operands.get(index).map_or(0, |operand| self.value(operand)));
                (operator.apply)(a, b, c)
            }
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
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Jump> {
        match statement {
            Stmt::Assign(place, value) => self.store(place, self.value(value)),
            Stmt::Rotate(places) => {
                let first = self.value(&Expr::Read(places[0].clone()));
                places.windows(2).for_each(|pair| {
                    self.store(&pair[0], self.value(&Expr::Read(pair[1].clone())))
                });
                self.store(&places[places.len() - 1], first);
            }
            Stmt::If(condition, then, otherwise) => {
                self.block(if self.value(condition) != 0 { then } else { otherwise })?
            }
            Stmt::Loop { form, counter, bound, body } => {
                self.repeat(*form, *counter, bound, body)?
            }
            Stmt::Switch(selector, cases) => {
                let find = |label| cases.iter().position(|case| case.0 == label);
                let first = find(Some(self.value(selector))).or(find(None)).unwrap_or(cases.len());
                match cases[first..].iter().try_for_each(|case| self.block(&case.1)) {
                    Err(Jump::Break) => {}
                    other => other?,
                }
            }
            Stmt::Call(place, callee, given) => {
                let (result, state) =
                    call(self.program, *callee, self.lane, self.value(given), self.state)
                        .ok_or(Jump::Discard)?;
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

    fn repeat(
        &mut self,
        form: LoopForm,
        counter: usize,
        bound: &Expr,
        body: &[Stmt],
    ) -> Result<(), Jump> {
        self.counters[counter] = 0;
        let counts_first = !matches!(form, LoopForm::For);
        let mut must_enter = matches!(form, LoopForm::DoWhile);
        while std::mem::take(&mut must_enter) || self.counters[counter] < self.value(bound) {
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
