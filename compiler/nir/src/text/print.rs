//! Prints a shader's info, declarations and control flow.

use core_listing::{Line, Listing, TokenKind};

use super::blocks::{self, Block};
use super::fields;
use super::names::{self, Names};
use crate::{
    Function, Hint, Info, InstrId, Jump, Node, Param, Region, Shader, Value, VarId, Variable,
};

const INDENT: usize = 4;
const BYTES_PER_LINE: usize = 32;

pub fn print(shader: &Shader) -> Listing {
    let (mut listing, names) = (Listing::default(), Names::new(shader));
    print_info(&mut listing, &shader.info);
    print_declarations(&mut listing, shader, &names);
    if shader.info.divergence_analysis_run {
        listing.explain("div", "Divergent: it may differ between the lanes of a wave.");
        listing.explain("con", "Convergent: it is the same in all the active lanes of a wave.");
    }
    for (func, name) in shader.functions.iter().zip(&names.functions) {
        let (blocks, first_block) = (blocks::number(&func.body), listing.blocks.len() as u32);
        let (listing, names) = (&mut listing, &names);
        Printer {
            listing,
            shader,
            func,
            names,
            blocks: &blocks,
            first_block,
            depth: 0,
            loop_depth: 0,
        }
        .function(name);
    }
    listing
}

fn print_info(listing: &mut Listing, info: &Info) {
    let mut entries = vec![("shader", names::STAGES[info.stage as usize].to_owned())];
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
        let line = listing
            .line()
            .token(TokenKind::Keyword, "decl_struct")
            .plain(" ")
            .token(TokenKind::Type, name);
        line.plain(" {");
        for field in &structure.fields {
            line.plain(" ").token(TokenKind::Type, names.of_type(&field.ty));
            line.plain(" ").token(TokenKind::Name, names::identifier(&field.name));
            line.plain(field.offset.map(|offset| format!(" @{offset}")).unwrap_or_default())
                .plain(";");
        }
        line.plain(" }");
    }
    for (id, var) in
        shader.variables.iter().filter(|(_, var)| var.mode != crate::Mode::FunctionTemp)
    {
        print_variable(listing.line(), id, var, names);
    }
    for bytes in shader.constant_data.chunks(BYTES_PER_LINE) {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        listing
            .line()
            .token(TokenKind::Keyword, "constant_data")
            .plain(" ")
            .token(TokenKind::Constant, hex);
    }
    for (index, (function, name)) in shader.functions.iter().zip(&names.functions).enumerate() {
        let line = listing
            .line()
            .token(TokenKind::Keyword, "decl_function")
            .plain(" ")
            .token(TokenKind::Name, name);
        line.plain(" (");
        for (position, param) in function.params.iter().enumerate() {
            line.plain(if position == 0 { "" } else { ", " });
            match param {
                Param::Value(shape) => line.plain(shape),
                Param::Pointer(ty) => line.plain((names.of_type(ty), " *")),
            };
        }
        line.plain(if index == shader.entry.0 as usize { ") (entrypoint)" } else { ")" });
    }
}

fn print_variable(line: &mut Line, id: VarId, var: &Variable, names: &Names) {
    line.id = var.id;
    line.token(TokenKind::Keyword, "decl_var")
        .plain(" ")
        .token(TokenKind::Modifier, <&str>::from(var.mode));
    line.plain(" ").token(TokenKind::Type, names.of_type(&var.ty));
    line.plain(" ").token(TokenKind::Name, &names.variables[id.0 as usize]);
    print_fields(
        line,
        fields::changed(fields::VARIABLE, var, &Variable::new("", var.mode, var.ty.clone())),
    );
    if let Some(scalars) = &var.initializer {
        let scalars: Vec<_> = scalars.iter().map(|bits| format!("{bits:#x}")).collect();
        line.plain(" = { ").token(TokenKind::Constant, scalars.join(", ")).plain(" }");
    }
}

/// ` (key=value, key=value)`, or nothing.
pub(super) fn print_fields(line: &mut Line, fields: Vec<(&'static str, String)>) {
    for (position, (key, value)) in fields.iter().enumerate() {
        line.plain(if position == 0 { " (" } else { ", " })
            .token(TokenKind::Modifier, key)
            .plain("=")
            .plain(value);
    }
    line.plain(if fields.is_empty() { "" } else { ")" });
}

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
        let block = Some(self.listing.blocks.len() as u32)
            .filter(|&count| count > self.first_block)
            .map(|n| n - 1);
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
        self.listing
            .line()
            .token(TokenKind::Keyword, "impl")
            .plain(" ")
            .token(TokenKind::Name, name)
            .plain(" {");
        self.depth = 1;
        let (shader, names) = (self.shader, self.names);
        for (id, var) in
            self.func.locals.iter().filter_map(|id| Some((*id, shader.variables.get(*id)?)))
        {
            print_variable(self.line(None), id, var, names);
        }
        self.region(&self.func.body, &[]);
        self.start_block(&[]);
        self.listing.line().plain("}");
    }

    fn start_block(&mut self, phis: &[Value]) -> &'a Block<'a> {
        let (id, first_line) = (self.listing.blocks.len() as u32, self.listing.lines.len() as u32);
        let block = &self.blocks[(id - self.first_block) as usize];
        let preds: Vec<_> =
            block.preds.iter().map(|(pred, args)| (pred + self.first_block, *args)).collect();
        let logical_preds: Vec<u32> = preds.iter().map(|(pred, _)| *pred).collect();
        let (label, loop_depth) = (format!("b{id}"), self.loop_depth);
        self.listing.blocks.push(core_listing::Block {
            id,
            label,
            first_line,
            logical_preds,
            loop_depth,
            ..Default::default()
        });
        let line = self.line(None).token(TokenKind::Keyword, "block").plain(" ");
        line.token(TokenKind::Block(id), ('b', id)).plain(":  ");
        print_blocks(line, "// preds:", preds.iter().map(|(pred, _)| *pred));
        phis.iter().enumerate().for_each(|(position, phi)| self.phi(*phi, position, &preds));
        block
    }

    fn end_block(&mut self, block: &Block) {
        let first_block = self.first_block;
        print_blocks(
            self.line(None),
            "// succs:",
            block.succs.iter().map(|succ| succ + first_block),
        );
    }

    fn region(&mut self, region: &Region, phis: &[Value]) {
        let mut block = self.start_block(phis);
        for node in &region.nodes {
            match node {
                Node::Instr(value) => self.instr(*value),
                Node::If(branch) => {
                    self.end_block(block);
                    let mut line = self.construct_line(branch.id, branch.divergent, "if");
                    self.src(line.plain(" "), branch.condition, None);
                    self.open_construct(line, branch.hint);
                    self.nested(&branch.then, &[]);
                    self.line(Some(branch.id))
                        .plain("} ")
                        .token(TokenKind::Keyword, "else")
                        .plain(" {");
                    self.nested(&branch.otherwise, &[]);
                    self.line(Some(branch.id)).plain("}");
                    block = self.start_block(&branch.phis);
                }
                Node::Loop(repeat) => {
                    self.end_block(block);
                    let line = self.construct_line(
                        repeat.id,
                        repeat.divergent_break || repeat.divergent_continue,
                        "loop",
                    );
                    self.open_construct(line, repeat.hint);
                    self.loop_depth += 1;
                    self.nested(&repeat.body, &repeat.header_phis);
                    self.loop_depth -= 1;
                    self.line(Some(repeat.id)).plain("}");
                    block = self.start_block(&repeat.exit_phis);
                }
            }
        }
        if region.exit.jump != Jump::Fallthrough {
            self.line(region.exit.id).token(TokenKind::Keyword, <&str>::from(region.exit.jump));
        }
        self.end_block(block);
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
        line.plain(" ").token(TokenKind::Block(block), ('b', block));
    }
}
