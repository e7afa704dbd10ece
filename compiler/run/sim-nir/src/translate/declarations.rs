//! Finds the variables that a shader's source declares, and the scope of each.
//!
//! SPIR-V has neither scopes nor syntax, only names and spans. A variable is taken to be the user's
//! if its name is written on a line that uses it. Its scope is the innermost region that holds all
//! its uses and that starts before its declaration.

use core_listing::{InstrId, Trace};
use core_source::{SourceFile, Span};
use nir::{Deref, Function, Intrinsic, Mode, Named, Node, Op, Region, Shader, Src, Type, VarId};
use run_data::{Declaration, FileLine};
use rustc_hash::{FxHashMap, FxHashSet};

/// The source files, with where each of their lines starts.
pub struct Lines<'a>(Vec<(&'a str, Vec<u32>)>);

impl<'a> Lines<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        let index = |file: &'a SourceFile| {
            let after_breaks = file.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            (file.text.as_str(), std::iter::once(0).chain(after_breaks).collect())
        };
        Self(files.iter().map(index).collect())
    }

    pub fn line_of(&self, span: Span) -> Option<FileLine> {
        let (_, starts) = self.0.get(span.file.index()).filter(|_| !span.is_whole_file())?;
        let line = starts.partition_point(|&start| start <= span.start) as u32;
        Some(FileLine { file: span.file, line })
    }

    /// The span, widened to whole lines.
    fn widened(&self, span: Span) -> Option<Span> {
        let (text, starts) = self.0.get(span.file.index())?;
        let start = starts[self.line_of(span)?.line as usize - 1];
        let next_line = starts.partition_point(|&start| start < span.end);
        let end = starts.get(next_line).map_or(text.len() as u32, |&end| end);
        Some(Span { start, end, ..span })
    }

    /// Whether the lines of a span have the name as a word of its own.
    fn mention(&self, span: Span, name: &str) -> bool {
        let Some(lines) = self.widened(span) else { return false };
        let text = self.0[span.file.index()].0.get(lines.range()).unwrap_or_default();
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
        })
    }
}

/// Something that a scope holds. A `u32` is an index into [`Declarations::all`].
#[derive(Clone)]
pub enum Member {
    /// It has no declaration if the compiler made it.
    Local(VarId, Option<u32>),
    /// A global, or one field of a block that has no name of its own.
    Global { var: VarId, field: Option<u32>, declaration: u32 },
    /// The parameter with this index, which points at its value.
    Reference { index: u32, declaration: u32 },
    /// A parameter or a constant that is only an SSA value.
    Value(Type, u32),
}

#[derive(Default)]
pub struct Declarations {
    pub all: Vec<Declaration>,
    pub globals: Vec<Member>,
    pub members: FxHashMap<*const Region, Vec<Member>>,
    /// The [`Member::Value`]s that each instruction defines.
    pub values: FxHashMap<InstrId, Vec<(Src, u32)>>,
    /// The variables that something reads, or may read.
    pub read: FxHashSet<VarId>,
}

/// A region, with the span of the `if` or loop that it belongs to.
type Nesting<'a> = Vec<(&'a Region, Option<Span>)>;

/// The uses of one variable.
struct Uses<'a> {
    spans: Vec<Span>,
    /// The regions that hold them all, from the outermost.
    nesting: Nesting<'a>,
}

struct Survey<'a> {
    shader: &'a Shader,
    lines: &'a Lines<'a>,
    uses: FxHashMap<VarId, Uses<'a>>,
    /// The region of each instruction that defines a named value.
    homes: FxHashMap<InstrId, Option<&'a Region>>,
    /// The span that ends last in each region.
    last_spans: FxHashMap<*const Region, Span>,
    found: Declarations,
}

impl Declarations {
    pub fn of(shader: &Shader, lines: &Lines) -> Self {
        let mut survey = Survey {
            shader,
            lines,
            uses: FxHashMap::default(),
            homes: FxHashMap::default(),
            last_spans: FxHashMap::default(),
            found: Self::default(),
        };
        for function in &shader.functions {
            for name in &function.names {
                if let Named::Value(src, _) = name.of {
                    survey.homes.insert(function[src.value].id, None);
                }
            }
            survey.walk(function, &mut vec![(&function.body, None)]);
            survey.declare_names(function);
            for &local in &function.locals {
                survey.declare_local(function, local);
            }
        }
        for (id, _) in shader.variables.iter() {
            survey.declare_global(id);
        }
        survey.found
    }
}

fn span_of(trace: &Trace, id: InstrId) -> Option<Span> {
    trace.span(id).filter(|span| !span.is_whole_file())
}

impl<'a> Survey<'a> {
    /// Walks the last region of `nesting`, and gives the span that ends last in it.
    fn walk(&mut self, function: &Function, nesting: &mut Nesting<'a>) -> Option<Span> {
        let &(region, _) = nesting.last()?;
        let mut spans = Vec::new();
        for node in &region.nodes {
            let id = match node {
                Node::Instr(value) => function[*value].id,
                Node::If(branch) => branch.id,
                Node::Loop(repeat) => repeat.id,
            };
            let span = span_of(&self.shader.trace, id);
            spans.extend(span);
            if let Node::Instr(value) = node {
                self.note_instruction(function, &function[*value], span, nesting);
            }
            for inner in node.regions() {
                nesting.push((inner, span));
                spans.extend(self.walk(function, nesting));
                nesting.pop();
            }
        }
        let last = spans.into_iter().max_by_key(|span| span.end)?;
        self.last_spans.insert(region, last);
        Some(last)
    }

    fn note_instruction(
        &mut self,
        function: &Function,
        instr: &nir::Instr,
        span: Option<Span>,
        nesting: &Nesting<'a>,
    ) {
        if let Some(home) = self.homes.get_mut(&instr.id) {
            *home = nesting.last().map(|&(region, _)| region);
        }
        match instr.op {
            Op::Deref(Deref::Var(var)) => {
                let first_use = || Uses { spans: Vec::new(), nesting: nesting.clone() };
                let uses = self.uses.entry(var).or_insert_with(first_use);
                uses.spans.extend(span);
                let pairs = uses.nesting.iter().zip(nesting);
                let shared = pairs.take_while(|(a, b)| std::ptr::eq(a.0, b.0)).count();
                uses.nesting.truncate(shared);
            }
            Op::Deref(_) | Op::Intrinsic(Intrinsic::StoreDeref, _) => {}
            _ => {
                let read = instr.srcs.iter().filter_map(|src| function.deref_variable(src.value));
                self.found.read.extend(read);
            }
        }
    }

    fn declare(&mut self, name: &str, function: &str, at: Option<Span>, extents: Vec<Span>) -> u32 {
        let all = &mut self.found.all;
        let namesakes = all.iter().filter(|it| it.name == name && it.function == function).count();
        all.push(Declaration {
            name: name.to_owned(),
            function: function.to_owned(),
            namesakes: namesakes as u32,
            line: at.and_then(|span| self.lines.line_of(span)).map(|line| line.line),
            extents,
        });
        all.len() as u32 - 1
    }

    /// Where a variable is declared, and where it is used.
    fn spans_of(&self, var: VarId) -> (Option<Span>, Vec<Span>) {
        let declared = self.shader.variables[var].id.and_then(|id| span_of(&self.shader.trace, id));
        let used = self.uses.get(&var).into_iter().flat_map(|uses| &uses.spans);
        (declared, declared.into_iter().chain(used.copied()).collect())
    }

    fn is_written(&self, name: &str, spans: &[Span]) -> bool {
        !name.is_empty() && spans.iter().any(|&span| self.lines.mention(span, name))
    }

    fn declare_local(&mut self, function: &'a Function, var: VarId) {
        let Some(variable) = self.shader.variables.get(var) else { return };
        let (declared, spans) = self.spans_of(var);
        let starts_earlier = |construct: Option<Span>| {
            construct.zip(declared).is_some_and(|(a, b)| a.file == b.file && a.start < b.start)
        };
        // An initialiser takes effect as the function starts.
        let uses = self.uses.get(&var).filter(|_| variable.initializer.is_none());
        let inner = uses.and_then(|uses| uses.nesting.iter().rfind(|it| starts_earlier(it.1)));
        let scope = inner.map_or(&function.body, |&(region, _)| region);

        let declaration = self.is_written(&variable.name, &spans).then(|| {
            let extent = spans.iter().copied().reduce(Span::to);
            self.declare(&variable.name, &function.name, declared, Vec::from_iter(extent))
        });
        self.found.members.entry(scope).or_default().push(Member::Local(var, declaration));
    }

    fn declare_names(&mut self, function: &'a Function) {
        // A parameter need not have a line of its own.
        let first_span = function.instrs.iter().find_map(|it| span_of(&self.shader.trace, it.id));
        for name in &function.names {
            let Some(span) = name.span.or(first_span) else { continue };
            // A front end copies a parameter that is assigned to into a variable of the same name.
            let is_copy = |&local: &VarId| {
                self.shader.variables.get(local).is_some_and(|it| it.name == name.name)
                    && self.spans_of(local).1.contains(&span)
            };
            let home = match name.of {
                _ if function.locals.iter().any(is_copy) => None,
                Named::Reference(_) => Some(&function.body),
                Named::Value(src, _) => self.homes[&function[src.value].id],
            };
            let (Some(home), Some(line)) = (home, self.lines.widened(span)) else { continue };

            // No instruction marks the uses of a value, so its name holds to the end of its region.
            let last = self.last_spans.get(&std::ptr::from_ref(home));
            let end = last.map_or(span, |&last| span.to(last)).end;
            let extents = vec![Span { end, ..line }];
            let declaration = self.declare(&name.name, &function.name, Some(span), extents);
            let member = match &name.of {
                Named::Reference(index) => Member::Reference { index: *index, declaration },
                Named::Value(src, ty) => {
                    let defined = self.found.values.entry(function[src.value].id).or_default();
                    defined.push((*src, declaration));
                    Member::Value(ty.clone(), declaration)
                }
            };
            self.found.members.entry(home).or_default().push(member);
        }
    }

    fn declare_global(&mut self, var: VarId) {
        let variable = &self.shader.variables[var];
        // Other invocations change these, so they have no one value at a moment of this wave.
        let is_shared = match variable.mode {
            Mode::Ssbo | Mode::Shared | Mode::Global => true,
            Mode::TaskPayload => self.shader.stage() == core_pipeline::Stage::Task,
            Mode::ShaderOut => self.shader.stage() == core_pipeline::Stage::Mesh,
            _ => false,
        };
        if is_shared || variable.mode == Mode::FunctionTemp || !self.uses.contains_key(&var) {
            return;
        }
        let names: Vec<(Option<u32>, &str)> = match &variable.ty {
            Type::Struct(block) if variable.name.is_empty() => {
                (0..).map(Some).zip(block.fields.iter().map(|field| field.name.as_str())).collect()
            }
            _ => vec![(None, &variable.name)],
        };
        let (declared, spans) = self.spans_of(var);
        for (field, name) in names {
            if self.is_written(name, &spans) {
                let declaration = self.declare(name, "", declared, spans.clone());
                self.found.globals.push(Member::Global { var, field, declaration });
            }
        }
    }
}
