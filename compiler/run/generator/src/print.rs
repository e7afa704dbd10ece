//! Prints a generated program's declarations and functions as GLSL, a statement to a line.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::operators::OPERANDS;
use crate::program::{Element, Expr, Function, LoopForm, Place, Program, Shape, Stmt, Variable};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let table = self.table.iter().map(|value| format!("{value}u")).join(", ");
        writeln!(out, "uniform uint u0, u1, u2, u3;")?;
        writeln!(out, "const uint table[] = uint[]({table});")?;
        writeln!(out, "uint lane;")?;
        for (index, function) in self.functions.iter().enumerate() {
            writeln!(out, "\nuint f{index}(uint given, inout uint state)\n{{")?;
            for (index, variable) in function.variables.iter().enumerate() {
                writeln!(out, "  {};", declaration(*variable, index))?;
            }
            for counter in 0..function.loops {
                writeln!(out, "  uint i{counter} = 0u;")?;
            }
            let mut printer = Printer { program: self, function, depth: 0, text: String::new() };
            printer.block(&function.body);
            writeln!(out, "{}}}", printer.text)?;
        }
        Ok(())
    }
}

fn declaration(variable: Variable, index: usize) -> String {
    let (scalar, prefix) = match variable.element {
        Element::Uint => ("uint", "u"),
        Element::Int => ("int", "i"),
        Element::Float => ("float", ""),
        Element::Double => ("double", "d"),
        Element::Bool => ("bool", "b"),
        Element::Half => ("float16_t", "f16"),
        Element::Short => ("uint16_t", "u16"),
        Element::Byte => ("uint8_t", "u8"),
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
    /// How many blocks are open.
    depth: usize,
    text: String,
}

impl Printer<'_> {
    /// A subscript that is always in range.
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
            (text, Element::Double) => format!("{text} = double({value});"),
            (text, Element::Half) => {
                format!("{text} = float16_t({value} & {}u);", Element::Half.mask())
            }
            (text, Element::Short) => format!("{text} = uint16_t({value});"),
            (text, Element::Byte) => format!("{text} = uint8_t({value});"),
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
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("({condition} ? {then} : {otherwise})")
            }
            Expr::Apply(operator, operands) => {
                let mut text = operator.glsl.to_owned();
                for (hole, operand) in OPERANDS.iter().zip(operands) {
                    text = text.replace(hole, &self.expr(operand));
                }
                text
            }
        }
    }

    fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn block(&mut self, body: &[Stmt]) {
        self.depth += 1;
        for statement in body {
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assign(place, value) => self.line(self.assign(place, &self.expr(value))),
            Stmt::Rotate(places) => self.line(self.rotation(places)),
            Stmt::Vector { target, operator, source, turn } => {
                let length = self.function.variables[*source].length();
                let letter = |index: u32| ['x', 'y', 'z', 'w'][((index + turn) % length) as usize];
                let swizzle: String = (0..length).map(letter).collect();
                let value = operator.glsl.replace("$a", &format!("v{target}"));
                let value = value.replace("$b", &format!("v{source}.{swizzle}"));
                self.line(format!("v{target} = {value};"));
            }
            Stmt::If(condition, then, otherwise) => {
                self.line(format!("if ({}) {{", self.expr(condition)));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                self.line("}");
            }
            Stmt::Loop { form, counter, bound, body } => {
                let (opening, closing) =
                    loop_lines(*form, &format!("i{counter}"), &self.expr(bound));
                self.line(opening);
                self.block(body);
                self.line(closing);
            }
            Stmt::Switch(selector, cases) => {
                self.line(format!("switch ({}) {{", self.expr(selector)));
                for case in cases {
                    match case.label {
                        Some(value) => self.line(format!("case {value}u:")),
                        None => self.line("default:"),
                    }
                    self.block(&case.body);
                }
                self.line("}");
            }
            Stmt::Call(place, callee, given) => {
                let call = format!("f{callee}({}, state)", self.expr(given));
                self.line(self.assign(place, &call));
            }
            Stmt::Break => self.line("break;"),
            Stmt::Continue => self.line("continue;"),
            Stmt::Discard => self.line("discard;"),
            Stmt::Return(value) => self.line(format!("return {};", self.expr(value))),
        }
    }

    /// `{ uint first = a; a = b; b = first; }`
    fn rotation(&self, places: &[Place]) -> String {
        let values = places[1..].iter().map(|place| self.read(place)).chain(["first".to_owned()]);
        let mut moves = places.iter().zip(values).map(|(place, value)| self.assign(place, &value));
        format!("{{ uint first = {}; {} }}", self.read(&places[0]), moves.join(" "))
    }
}

/// The lines before and after the body of a loop whose counter is `i`.
fn loop_lines(form: LoopForm, i: &str, bound: &str) -> (String, String) {
    match form {
        LoopForm::For => (format!("for ({i} = 0u; {i} < {bound}; {i}++) {{"), "}".to_owned()),
        LoopForm::Endless => {
            (format!("{i} = 0u; while (true) {{ if ({i} >= {bound}) break; {i}++;"), "}".to_owned())
        }
        LoopForm::DoWhile => {
            (format!("{i} = 0u; do {{ {i}++;"), format!("}} while ({i} < {bound});"))
        }
    }
}
