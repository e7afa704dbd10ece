//! Reads a function's body. Phis name values and blocks further down, so two scans come before the real walk.

use rustc_hash::FxHashMap;

use super::Lines;
use super::cursor::{Cursor, Parsed};
use super::declarations::Declarations;
use super::instr::{self, InstrParser, Values};
use crate::{
    Function, Hint, If, Instr, Jump, Loop, Mode, Node, Op, Region, Shader, Shape, Src, Value,
    limits,
};

pub struct BodyParser<'p, 'a> {
    lines: &'p mut Lines<'a>,
    declarations: &'p mut Declarations<'a>,
    shader: &'p mut Shader,
    func: Function,
    values: Values,
    /// What each block hands to the phis after it.
    edges: FxHashMap<&'a str, Vec<Src>>,
    block: &'a str,
}

/// Reads from after `impl name {` to its `}`.
pub fn parse<'a>(
    lines: &mut Lines<'a>,
    declarations: &mut Declarations<'a>,
    shader: &mut Shader,
    func: Function,
) -> Parsed<Function> {
    let (values, edges) = Default::default();
    let mut parser = BodyParser { lines, declarations, shader, func, values, edges, block: "" };
    parser.scan(BodyParser::declare_value)?;
    parser.scan(BodyParser::note_phi)?;
    parser.func.body = parser.region(&mut Vec::new(), 0)?;
    parser.lines.next_in("a function")?.expect("}")?;
    Ok(parser.func)
}

impl<'a> BodyParser<'_, 'a> {
    fn scan(&mut self, visit: fn(&mut Self, Cursor<'a>) -> Parsed<()>) -> Parsed<()> {
        let start = self.lines.position;
        while let Some(line) =
            self.lines.next_line().filter(|line| !line.is_at("impl ") && !line.is_at("shader:"))
        {
            visit(self, line)?;
        }
        self.lines.position = start;
        Ok(())
    }

    fn new_value(&mut self, shape: Shape) -> Value {
        self.func.add(Instr {
            op: Op::Phi,
            srcs: Default::default(),
            shape,
            id: self.lines.id(),
            exact: false,
            divergent: false,
        })
    }

    fn declare_value(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        let Some((number, shape)) = instr::definition(&mut line)? else { return Ok(()) };
        let value = self.new_value(shape);
        self.values
            .insert(number, (value, shape))
            .map_or(Ok(()), |_| Err(format!("%{number} is defined twice")))
    }

    fn note_phi(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        if instr::definition(&mut line)?.is_some() && line.eat_name("phi") {
            line.list("", |cursor| {
                let edge = self.edges.entry(cursor.name()).or_default();
                cursor.expect(":")?;
                instr::src(cursor, &self.values).map(|src| edge.push(src))
            })?;
        }
        Ok(())
    }

    fn leave_block(&mut self) -> Vec<Src> {
        self.edges.remove(self.block).unwrap_or_default()
    }

    /// Stops before the line with the region's `}`. Phis at its start go to `header`.
    fn region(&mut self, header: &mut Vec<Value>, depth: usize) -> Parsed<Region> {
        if depth > limits::NESTING {
            return Err(format!(
                "control flow is nested deeper than the limit of {}",
                limits::NESTING
            ));
        }
        let mut region = Region::default();
        loop {
            let mut line = self.lines.next_in("a function")?;
            if line.is_at("}") {
                self.lines.position -= 1;
                region.exit.args = self.leave_block();
                return Ok(region);
            }
            let definition = instr::definition(&mut line)?;
            let keyword = { line }.name();
            match (keyword, definition) {
                ("block", None) => self.block = (line.name(), line.name()).1,
                _ if !region.falls_through() => return Err("nothing can follow a jump".to_owned()),
                ("phi", Some((number, _))) => {
                    phi_list(&mut region, header)?.push(self.values[&number].0)
                }
                ("break" | "continue" | "return", None) => {
                    (region.exit.jump, region.exit.id) =
                        (line.value::<Jump>("a jump")?, Some(self.lines.id()));
                }
                ("decl_var", None) => self.local(line)?,
                ("if", None) => region.nodes.push(Node::If(self.branch(line, depth)?)),
                ("loop", None) => region.nodes.push(Node::Loop(self.repeat(line, depth)?)),
                _ => region.nodes.push(Node::Instr(self.instr(line, definition)?)),
            }
        }
    }

    fn local(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        line.name();
        let var = self.declarations.variable(&mut line, self.shader, self.lines.id())?;
        self.func
            .locals
            .extend((self.shader.variables[var].mode == Mode::FunctionTemp).then_some(var));
        line.end()
    }

    fn instr(&mut self, mut line: Cursor<'a>, definition: Option<(u32, Shape)>) -> Parsed<Value> {
        let value = definition
            .map(|(number, _)| self.values[&number].0)
            .unwrap_or_else(|| self.new_value(Shape::NONE));
        let mut parser = InstrParser {
            cursor: &mut line,
            values: &self.values,
            declarations: self.declarations,
            srcs: Vec::new(),
            exact: false,
        };
        let (op, instr) = (parser.operation(self.func[value].shape)?, &mut self.func[value]);
        (instr.op, instr.srcs, instr.exact) = (op, parser.srcs.into(), parser.exact);
        line.end().map(|()| value)
    }

    fn branch(&mut self, mut line: Cursor<'a>, depth: usize) -> Parsed<Box<If>> {
        line.name();
        let (condition, hint, id) =
            (instr::src(&mut line, &self.values)?, hint(&mut line)?, self.lines.id());
        let mut misplaced = Vec::new();
        let (then, mut closing) =
            (self.region(&mut misplaced, depth + 1)?, self.lines.next_in("an if")?);
        let mut otherwise = Region::default();
        if closing.eat("}") && closing.eat_name("else") {
            otherwise = self.region(&mut misplaced, depth + 1)?;
            self.lines.next_in("an if")?;
        }
        let branch =
            If { condition, then, otherwise, phis: Vec::new(), hint, id, divergent: false };
        if misplaced.is_empty() {
            Ok(Box::new(branch))
        } else {
            Err("a side of this if starts with a phi".to_owned())
        }
    }

    fn repeat(&mut self, mut line: Cursor<'a>, depth: usize) -> Parsed<Box<Loop>> {
        line.name();
        let (hint, id, initial, mut header_phis) =
            (hint(&mut line)?, self.lines.id(), self.leave_block(), Vec::new());
        let body = self.region(&mut header_phis, depth + 1)?;
        self.lines.next_in("a loop")?;
        let (exit_phis, divergent_break, divergent_continue) = Default::default();
        let mut repeat = Loop {
            header_phis,
            initial,
            body,
            exit_phis,
            hint,
            id,
            divergent_break,
            divergent_continue,
        };
        repeat.drop_final_continue();
        Ok(Box::new(repeat))
    }
}

/// The rest of the line that opens an `if` or a loop.
fn hint(line: &mut Cursor) -> Parsed<Hint> {
    let hint = if line.is_at("{") { Hint::None } else { line.value("a hint or `{`")? };
    line.expect("{").and_then(|()| line.end()).map(|()| hint)
}

fn phi_list<'r>(region: &'r mut Region, header: &'r mut Vec<Value>) -> Parsed<&'r mut Vec<Value>> {
    match region.nodes.last_mut() {
        None => Ok(header),
        Some(Node::If(branch)) => Ok(&mut branch.phis),
        Some(Node::Loop(repeat)) => Ok(&mut repeat.exit_phis),
        Some(Node::Instr(_)) => Err("phis must come first in their block".to_owned()),
    }
}
