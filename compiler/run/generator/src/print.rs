//! Prints a generated program's declarations and functions as GLSL, a statement to a line.

use std::fmt::{self, Display, Formatter};

use crate::operators::OPERANDS;
use crate::program::{Element, Expr, Function, LoopForm, Place, Program, Shape, Stmt, Variable};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let table: Vec<String> = self.table.iter().map(|value| format!("{value}u")).collect();
        writeln!(
            out,
            "uniform uint u0, u1, u2, u3;\nconst uint table[] = uint[]({});\nuint lane;",
            table.join(", ")
        )?;
        for (index, function) in self.functions.iter().enumerate() {
            writeln!(out, "\nuint f{index}(uint given, inout uint state)\n{{")?;
            for (index, variable) in function.variables.iter().enumerate() {
                writeln!(out, "  {};", declaration(*variable, index))?;
            }
            (0..function.loops).try_for_each(|index| writeln!(out, "  uint i{index} = 0u;"))?;
            Printer { program: self, function }
                .block(&function.body)
                .iter()
                .try_for_each(|line| writeln!(out, "{line}"))?;
            writeln!(out, "}}")?;
        }
        Ok(())
    }
}

fn declaration(variable: Variable, index: usize) -> String {
    let (scalar, prefix) = match variable.element {
        Element::Uint => ("uint", "u"),
        Element::Int => ("int", "i"),
        Element::Float => ("float", ""),
        Element::Bool => ("bool", "b"),
    };
    match variable.shape {
        Shape::Scalar => format!("{scalar} v{index}"),
        Shape::Vector(length) => format!("{prefix}vec{length} v{index}"),
        Shape::Array(length) => format!("{scalar} v{index}[{length}]"),
    }
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Printer<'_> {
    fn index(&self, index: &Expr, length: u32) -> String {
        match index {
            Expr::Constant(value) => format!("[{}]", value % length),
            _ => format!("[{} % {length}u]", self.expr(index)),
        }
    }

    fn place(&self, place: &Place) -> (String, Element) {
        let Place::Variable(id, index) = place else { return ("state".to_owned(), Element::Uint) };
        let variable = self.function.variables[*id];
        let index = if variable.shape == Shape::Scalar {
            String::new()
        } else {
            self.index(index, variable.length())
        };
        (format!("v{id}{index}"), variable.element)
    }

    fn read(&self, place: &Place) -> String {
        match self.place(place) {
            (text, Element::Uint) => text,
            (text, _) => format!("uint({text})"),
        }
    }

    fn assign(&self, place: &Place, value: &str) -> String {
        match self.place(place) {
            (text, Element::Uint) => format!("{text} = {value};"),
            (text, Element::Int) => format!("{text} = int({value});"),
            (text, Element::Float) => {
                format!("{text} = float({value} & {}u);", Element::Float.mask())
            }
            (text, Element::Bool) => format!("{text} = bool({value} & 1u);"),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(value) => format!("{value}u"),
            Expr::Uniform(index) => format!("u{index}"),
            Expr::Lane => "lane".to_owned(),
            Expr::Given => "given".to_owned(),
            Expr::Counter(index) => format!("i{index}"),
            Expr::Read(place) => self.read(place),
            Expr::Table(index) => {
                format!("table{}", self.index(index, self.program.table.len() as u32))
            }
            Expr::Choose(parts) => {
                format!(
                    "({} ? {} : {})",
                    self.expr(&parts[0]),
                    self.expr(&parts[1]),
                    self.expr(&parts[2])
                )
            }
            Expr::Apply(operator, operands) => OPERANDS
                .iter()
                .zip(operands)
                .fold(operator.glsl.to_owned(), |text, (hole, operand)| {
                    text.replace(hole, &self.expr(operand))
                }),
        }
    }

    fn block(&self, body: &[Stmt]) -> Vec<String> {
        body.iter()
            .flat_map(|statement| self.statement(statement))
            .map(|line| format!("  {line}"))
            .collect()
    }

    fn around(&self, open: String, body: &[Stmt], close: &str) -> Vec<String> {
        [
            vec![open],
            self.block(body),
            Vec::from_iter((!close.is_empty()).then(|| close.to_owned())),
        ]
        .concat()
    }

    fn statement(&self, statement: &Stmt) -> Vec<String> {
        let line = match statement {
            Stmt::Assign(place, value) => self.assign(place, &self.expr(value)),
            Stmt::Rotate(places) => {
                let values =
                    places[1..].iter().map(|place| self.read(place)).chain(["first".to_owned()]);
                let moves: Vec<String> = places
                    .iter()
                    .zip(values)
                    .map(|(place, value)| self.assign(place, &value))
                    .collect();
                format!("{{ uint first = {}; {} }}", self.read(&places[0]), moves.join(" "))
            }
            Stmt::If(condition, then, otherwise) => {
                let otherwise = if otherwise.is_empty() {
                    vec!["}".to_owned()]
                } else {
                    self.around("} else {".to_owned(), otherwise, "}")
                };
                return [
                    self.around(format!("if ({}) {{", self.expr(condition)), then, ""),
                    otherwise,
                ]
                .concat();
            }
            Stmt::Loop { form, counter, bound, body } => {
                return self.repeat(*form, &format!("i{counter}"), &self.expr(bound), body);
            }
            Stmt::Switch(selector, cases) => {
                let label = |value: Option<u32>| {
                    value.map_or("default:".to_owned(), |value| format!("case {value}u:"))
                };
                let cases = cases
                    .iter()
                    .flat_map(|(value, body)| self.around(label(*value), body, ""))
                    .collect();
                return [
                    vec![format!("switch ({}) {{", self.expr(selector))],
                    cases,
                    vec!["}".to_owned()],
                ]
                .concat();
            }
            Stmt::Call(place, callee, given) => {
                self.assign(place, &format!("f{callee}({}, state)", self.expr(given)))
            }
            Stmt::Break => "break;".to_owned(),
            Stmt::Continue => "continue;".to_owned(),
            Stmt::Discard => "discard;".to_owned(),
            Stmt::Return(value) => format!("return {};", self.expr(value)),
        };
        vec![line]
    }

    fn repeat(&self, form: LoopForm, i: &str, bound: &str, body: &[Stmt]) -> Vec<String> {
        match form {
            LoopForm::For => {
                self.around(format!("for ({i} = 0u; {i} < {bound}; {i}++) {{"), body, "}")
            }
            LoopForm::Endless => self.around(
                format!("{i} = 0u; while (true) {{ if ({i} >= {bound}) break; {i}++;"),
                body,
                "}",
            ),
            LoopForm::DoWhile => self.around(
                format!("{i} = 0u; do {{ {i}++;"),
                body,
                &format!("}} while ({i} < {bound});"),
            ),
        }
    }
}
