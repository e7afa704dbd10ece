//! Reads a function's body.
//!
//! The text lists a phi's arguments with the phi, and the IR with the exits that lead there. So two
//! scans come before the real walk: one gives every number its value, and one collects what each
//! block hands on.

use rustc_hash::FxHashMap;

use super::Lines;
use super::cursor::{Cursor, Parsed};
use super::declarations::Declarations;
use super::instr::{self, InstrParser, Values};
use crate::{
    Function, Hint, If, Instr, Jump, Loop, Mode, Node, Op, Preserve, Region, Shader, Shape, Src,
    Srcs, Value, limits,
};

pub struct BodyParser<'p, 'a> {
    lines: &'p mut Lines<'a>,
    declarations: &'p mut Declarations<'a>,
    shader: &'p mut Shader,
    func: Function,
    values: Values,
    /// What each block hands to the phis after it.
    edges: FxHashMap<&'a str, Vec<Src>>,
    /// The label of the block that the walk is in.
    block: &'a str,
}

/// Reads from after `impl name {` to its `}`.
pub fn parse<'a>(
    lines: &mut Lines<'a>,
    declarations: &mut Declarations<'a>,
    shader: &mut Shader,
    func: Function,
) -> Parsed<Function> {
    let mut parser = BodyParser {
        lines,
        declarations,
        shader,
        func,
        values: Values::default(),
        edges: FxHashMap::default(),
        block: "",
    };
    parser.scan(BodyParser::declare_value)?;
    parser.scan(BodyParser::note_phi)?;
    parser.func.body = parser.region(&mut Vec::new(), 0)?;
    parser.lines.next_in("a function")?.expect("}")?;
    Ok(parser.func)
}

impl<'a> BodyParser<'_, 'a> {
    /// Shows `visit` each line up to the next function or shader, and then goes back.
    fn scan(&mut self, visit: fn(&mut Self, Cursor<'a>) -> Parsed<()>) -> Parsed<()> {
        let start = self.lines.position;
        while let Some(line) = self.lines.next_line()
            && !line.is_at("impl ")
            && !line.is_at("shader:")
        {
            visit(self, line)?;
        }
        self.lines.position = start;
        Ok(())
    }

    /// A value is a phi until its line says otherwise.
    fn new_value(&mut self, shape: Shape) -> Value {
        self.func.add(Instr::new(Op::Phi, &[], shape, self.lines.id()))
    }

    fn declare_value(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        let Some((number, shape)) = instr::definition(&mut line)? else { return Ok(()) };
        let value = self.new_value(shape);
        if self.values.insert(number, (value, shape)).is_some() {
            return Err(format!("%{number} is defined twice"));
        }
        Ok(())
    }

    fn note_phi(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        if instr::definition(&mut line)?.is_some() && line.eat_name("phi") {
            line.list("", |cursor| {
                let block = cursor.name();
                cursor.expect(":")?;
                let arg = instr::src(cursor, &self.values)?;
                self.edges.entry(block).or_default().push(arg);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The arguments that the current block hands to the phis after it.
    fn leave_block(&mut self) -> Vec<Src> {
        self.edges.remove(self.block).unwrap_or_default()
    }

    /// Stops before the line with the region's `}`. Phis at its start go to `header`.
    fn region(&mut self, header: &mut Vec<Value>, depth: usize) -> Parsed<Region> {
        let limit = limits::NESTING;
        if depth > limit {
            return Err(format!("control flow is nested deeper than the limit of {limit}"));
        }
        let mut region = Region::default();
        while !self.lines.peek().is_some_and(|line| line.is_at("}")) {
            let mut line = self.lines.next_in("a function")?;
            let definition = instr::definition(&mut line)?;
            let mut after_keyword = line;
            match (after_keyword.name(), definition) {
                ("block", None) => self.block = after_keyword.name(),
                _ if !region.falls_through() => return Err("nothing can follow a jump".to_owned()),
                ("phi", Some((number, _))) => {
                    let (phi, _) = self.values[&number];
                    phi_list(&mut region, header)?.push(phi);
                }
                ("break" | "continue" | "return", None) => {
                    region.exit.jump = line.value::<Jump>("a jump")?;
                    region.exit.id = Some(self.lines.id());
                }
                ("decl_var", None) => self.local(after_keyword)?,
                ("if", None) => region.nodes.push(Node::If(self.branch(after_keyword, depth)?)),
                ("loop", None) => region.nodes.push(Node::Loop(self.repeat(after_keyword, depth)?)),
                _ => region.nodes.push(Node::Instr(self.instr(line, definition)?)),
            }
        }
        region.exit.args = self.leave_block();
        Ok(region)
    }

    fn local(&mut self, mut line: Cursor<'a>) -> Parsed<()> {
        let var = self.declarations.variable(&mut line, self.shader, self.lines.id())?;
        if self.shader.variables[var].mode == Mode::FunctionTemp {
            self.func.locals.push(var);
        }
        line.end()
    }

    fn instr(&mut self, mut line: Cursor<'a>, definition: Option<(u32, Shape)>) -> Parsed<Value> {
        let value = match definition {
            Some((number, _)) => self.values[&number].0,
            None => self.new_value(Shape::NONE),
        };
        let mut parser = InstrParser {
            cursor: &mut line,
            values: &self.values,
            declarations: self.declarations,
            srcs: Srcs::new(),
            exact: false,
            preserve: Preserve::empty(),
        };
        let instr = &mut self.func[value];
        instr.op = parser.operation(instr.shape)?;
        instr.srcs = parser.srcs;
        instr.exact = parser.exact;
        instr.preserve = parser.preserve;
        line.end()?;
        Ok(value)
    }

    fn branch(&mut self, mut line: Cursor<'a>, depth: usize) -> Parsed<Box<If>> {
        let condition = instr::src(&mut line, &self.values)?;
        let hint = hint(&mut line)?;
        let mut branch = Box::new(If::new(condition, hint, self.lines.id()));
        let mut misplaced_phis = Vec::new();
        branch.then = self.region(&mut misplaced_phis, depth + 1)?;
        let mut closing = self.lines.next_in("an if")?;
        if closing.eat("}") && closing.eat_name("else") {
            branch.otherwise = self.region(&mut misplaced_phis, depth + 1)?;
            self.lines.next_in("an if")?;
        }
        if !misplaced_phis.is_empty() {
            return Err("a side of this if starts with a phi".to_owned());
        }
        Ok(branch)
    }

    fn repeat(&mut self, mut line: Cursor<'a>, depth: usize) -> Parsed<Box<Loop>> {
        let hint = hint(&mut line)?;
        let mut repeat = Box::new(Loop::new(hint, self.lines.id()));
        repeat.initial = self.leave_block();
        repeat.body = self.region(&mut repeat.header_phis, depth + 1)?;
        self.lines.next_in("a loop")?;
        repeat.drop_final_continue();
        Ok(repeat)
    }
}

/// The rest of the line that opens an `if` or a loop.
fn hint(line: &mut Cursor) -> Parsed<Hint> {
    let hint = if line.is_at("{") { Hint::None } else { line.value("a hint or `{`")? };
    line.expect("{")?;
    line.end()?;
    Ok(hint)
}

/// The list that a phi belongs to: that of the construct before it, or at a region's start
/// `header`.
fn phi_list<'r>(region: &'r mut Region, header: &'r mut Vec<Value>) -> Parsed<&'r mut Vec<Value>> {
    match region.nodes.last_mut() {
        None => Ok(header),
        Some(Node::If(branch)) => Ok(&mut branch.phis),
        Some(Node::Loop(repeat)) => Ok(&mut repeat.exit_phis),
        Some(Node::Instr(_)) => Err("phis must come first in their block".to_owned()),
    }
}
