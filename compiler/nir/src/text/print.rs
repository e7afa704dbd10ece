//! Prints a shader's info, declarations and control flow.

use core_listing::{Line, Listing, TokenKind};
use itertools::Itertools;

use super::blocks::{self, Block};
use super::fields;
use super::names::{self, Names};
use crate::{
    Function, FunctionId, Hint, If, Info, InstrId, Jump, Loop, Mode, Node, Param, Region, Shader,
    StructType, Value, VarId, Variable,
};

const INDENT: usize = 4;
const BYTES_PER_LINE: usize = 32;

pub fn print(shader: &Shader) -> Listing {
    let mut listing = Listing::default();
    let names = Names::new(shader);
    print_info(&mut listing, &shader.info);
    print_declarations(&mut listing, shader, &names);
    if shader.info.divergence_analysis_run {
        listing.explain("div", "Divergent: it may differ between the lanes of a wave.");
        listing.explain("con", "Convergent: it is the same in all the active lanes of a wave.");
    }
    for id in shader.function_ids() {
        let func = shader.function(id);
        let mut printer = Printer {
            first_block: listing.blocks.len() as u32,
            listing: &mut listing,
            shader,
            func,
            names: &names,
            blocks: &blocks::number(&func.body),
            depth: 0,
            loop_depth: 0,
        };
        printer.function(&names.functions[id]);
    }
    listing
}

/// Starts a line with its keyword and a space.
fn keyword_line<'a>(listing: &'a mut Listing, keyword: &str) -> &'a mut Line {
    listing.line().token(TokenKind::Keyword, keyword).plain(" ")
}

fn print_info(listing: &mut Listing, info: &Info) {
    let mut entries = vec![("shader", names::of_stage(info.stage).to_owned())];
    if !info.name.is_empty() {
        entries.push(("name", names::identifier(&info.name)));
    }
    entries.extend(fields::changed(fields::INFO, info, &Info::new(info.stage)));
    for (key, value) in entries {
        listing.line().token(TokenKind::Keyword, key).plain(": ").token(TokenKind::Constant, value);
    }
}

fn print_declarations(listing: &mut Listing, shader: &Shader, names: &Names) {
    for (structure, name) in &names.structs {
        print_struct(keyword_line(listing, "decl_struct"), structure, name, names);
    }
    for (id, var) in shader.variables.iter() {
        // A local variable is declared in its function.
        if var.mode != Mode::FunctionTemp {
            print_variable(listing.line(), id, var, names);
        }
    }
    for bytes in shader.constant_data.chunks(BYTES_PER_LINE) {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        keyword_line(listing, "constant_data").token(TokenKind::Constant, hex);
    }
    for id in shader.function_ids() {
        print_signature(keyword_line(listing, "decl_function"), shader, id, names);
    }
}

fn print_struct(line: &mut Line, structure: &StructType, name: &str, names: &Names) {
    line.token(TokenKind::Type, name).plain(" {");
    for field in &structure.fields {
        line.plain(" ").token(TokenKind::Type, names.of_type(&field.ty));
        line.plain(" ").token(TokenKind::Name, names::identifier(&field.name));
        if let Some(offset) = field.offset {
            line.plain(format_args!(" @{offset}"));
        }
        line.plain(";");
    }
    line.plain(" }");
}

fn print_signature(line: &mut Line, shader: &Shader, id: FunctionId, names: &Names) {
    line.token(TokenKind::Name, &names.functions[id]).plain(" (");
    for (position, param) in shader.function(id).params.iter().enumerate() {
        line.plain(if position == 0 { "" } else { ", " });
        match param {
            Param::Value(shape) => line.plain(shape),
            Param::Pointer(ty) => line.plain(names.of_type(ty)).plain(" *"),
        };
    }
    line.plain(if id == shader.entry { ") (entrypoint)" } else { ")" });
}

fn print_variable(line: &mut Line, id: VarId, var: &Variable, names: &Names) {
    line.id = var.id;
    line.token(TokenKind::Keyword, "decl_var");
    line.plain(" ").token(TokenKind::Modifier, <&str>::from(var.mode));
    line.plain(" ").token(TokenKind::Type, names.of_type(&var.ty));
    line.plain(" ").token(TokenKind::Name, &names.variables[id]);
    let default = Variable::new("", var.mode, var.ty.clone());
    print_fields(line, fields::changed(fields::VARIABLE, var, &default));
    if let Some(scalars) = &var.initializer {
        let scalars = scalars.iter().map(|bits| format!("{bits:#x}")).join(", ");
        line.plain(" = { ").token(TokenKind::Constant, scalars).plain(" }");
    }
}

/// ` (key=value, key=value)`, or nothing.
pub(super) fn print_fields(line: &mut Line, fields: Vec<(&'static str, String)>) {
    for (position, (key, value)) in fields.iter().enumerate() {
        line.plain(if position == 0 { " (" } else { ", " });
        line.token(TokenKind::Modifier, key).plain("=").plain(value);
    }
    line.plain(if fields.is_empty() { "" } else { ")" });
}

/// Prints one function. `print_instr.rs` has its methods for instructions.
pub(super) struct Printer<'a> {
    pub listing: &'a mut Listing,
    pub shader: &'a Shader,
    pub func: &'a Function,
    pub names: &'a Names,
    blocks: &'a [Block<'a>],
    /// Block numbers run on from one function to the next.
    first_block: u32,
    depth: usize,
    loop_depth: u32,
}

impl<'a> Printer<'a> {
    /// An indented line of the current block, not yet in the listing.
    pub fn start_line(&self, id: Option<InstrId>) -> Line {
        // The declarations of locals come before the function's first block.
        let block = (self.first_block..self.listing.blocks.len() as u32).next_back();
        let mut line = Line { id, block, ..Line::default() };
        line.pad_to(self.depth * INDENT);
        line
    }

    fn line(&mut self, id: Option<InstrId>) -> &mut Line {
        let line = self.start_line(id);
        self.listing.push(line)
    }

    fn function(&mut self, name: &str) {
        self.listing.line();
        keyword_line(self.listing, "impl").token(TokenKind::Name, name).plain(" {");
        self.depth = 1;
        let names = self.names;
        for &id in &self.func.locals {
            if let Some(var) = self.shader.variables.get(id) {
                print_variable(self.line(None), id, var, names);
            }
        }
        self.region(&self.func.body, &[]);
        // As in Mesa's dumps, an empty block ends the function.
        self.start_block(&[]);
        self.listing.line().plain("}");
    }

    /// Prints the next block's label and its phis.
    fn start_block(&mut self, phis: &[Value]) -> &'a Block<'a> {
        let id = self.listing.blocks.len() as u32;
        let block = &self.blocks[(id - self.first_block) as usize];
        let preds: Vec<_> =
            block.preds.iter().map(|(pred, args)| (pred + self.first_block, *args)).collect();
        let pred_ids = preds.iter().map(|(pred, _)| *pred);
        self.listing.blocks.push(core_listing::Block {
            id,
            label: format!("b{id}"),
            first_line: self.listing.lines.len() as u32,
            logical_preds: pred_ids.clone().collect(),
            loop_depth: self.loop_depth,
            ..Default::default()
        });

        let line = self.line(None).token(TokenKind::Keyword, "block").plain(" ");
        line.token(TokenKind::Block(id), format_args!("b{id}")).plain(":  ");
        print_blocks(line, "// preds:", pred_ids);
        for (position, &phi) in phis.iter().enumerate() {
            self.phi(phi, position, &preds);
        }
        block
    }

    fn end_block(&mut self, block: &Block) {
        let first_block = self.first_block;
        let succs = block.succs.iter().map(|succ| succ + first_block);
        print_blocks(self.line(None), "// succs:", succs);
    }

    fn region(&mut self, region: &Region, phis: &[Value]) {
        let mut block = self.start_block(phis);
        for node in &region.nodes {
            match node {
                Node::Instr(value) => self.instr(*value),
                Node::If(branch) => {
                    self.end_block(block);
                    self.branch(branch);
                    block = self.start_block(&branch.phis);
                }
                Node::Loop(repeat) => {
                    self.end_block(block);
                    self.repeat(repeat);
                    block = self.start_block(&repeat.exit_phis);
                }
            }
        }
        if region.exit.jump != Jump::Fallthrough {
            self.line(region.exit.id).token(TokenKind::Keyword, <&str>::from(region.exit.jump));
        }
        self.end_block(block);
    }

    fn branch(&mut self, branch: &If) {
        let id = Some(branch.id);
        let mut line = self.construct_line(branch.id, branch.divergent, "if");
        self.src(line.plain(" "), branch.condition, None);
        self.open_construct(line, branch.hint);
        self.nested(&branch.then, &[]);
        self.line(id).plain("} ").token(TokenKind::Keyword, "else").plain(" {");
        self.nested(&branch.otherwise, &[]);
        self.line(id).plain("}");
    }

    fn repeat(&mut self, repeat: &Loop) {
        let divergent = repeat.divergent_break || repeat.divergent_continue;
        let line = self.construct_line(repeat.id, divergent, "loop");
        self.open_construct(line, repeat.hint);
        self.loop_depth += 1;
        self.nested(&repeat.body, &repeat.header_phis);
        self.loop_depth -= 1;
        self.line(Some(repeat.id)).plain("}");
    }

    fn nested(&mut self, region: &Region, phis: &[Value]) {
        self.depth += 1;
        self.region(region, phis);
        self.depth -= 1;
    }

    fn construct_line(&mut self, id: InstrId, divergent: bool, keyword: &str) -> Line {
        let mut line = self.start_line(Some(id));
        self.divergence(&mut line, divergent);
        line.token(TokenKind::Keyword, keyword);
        line
    }

    fn open_construct(&mut self, mut line: Line, hint: Hint) {
        if hint != Hint::None {
            line.plain(" ").token(TokenKind::Modifier, <&str>::from(hint));
        }
        self.listing.push(line).plain(" {");
    }

    pub fn divergence(&self, line: &mut Line, divergent: bool) {
        if self.shader.info.divergence_analysis_run {
            line.divergent = Some(divergent);
            line.token(TokenKind::Modifier, if divergent { "div" } else { "con" }).plain(" ");
        }
    }
}

fn print_blocks(line: &mut Line, title: &str, blocks: impl Iterator<Item = u32>) {
    line.token(TokenKind::Comment, title);
    for block in blocks {
        line.plain(" ").token(TokenKind::Block(block), format_args!("b{block}"));
    }
}
