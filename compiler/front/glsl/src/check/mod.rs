//! Checks one unit's syntax tree against the rules of its GLSL version, and turns it into [`crate::hir`].

mod access;
mod block;
mod builtin_call;
mod builtin_variable;
mod call;
mod constructor;
mod conversion;
mod expression;
mod function;
mod interface;
mod layout;
mod operator;
mod overload;
mod qualifier;
mod redeclaration;
mod scope;
mod stage_layout;
mod statement;
mod type_specifier;
mod uniform;
mod variable;
mod zero;

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Overload;
use crate::extension::Extension::EXT_shader_non_constant_global_initializers;
use crate::hir::{ExprId, FunctionId, Program, Shader, Stmt, Storage, VariableId};
use crate::language::{ALWAYS, COMPUTE, GEOMETRY, Gate, Language, TESSELLATION, with};
use crate::preprocess::Preprocessed;
use crate::qualifiers::Layout;
use crate::report::{Report, Reported};
use crate::syntax::SyntaxTree;
use crate::syntax::ast::Declaration;
use crate::types::Type;
use scope::Scopes;

type Checked<T> = Result<T, Reported>;
/// A built-in function's name, and the image that it takes first, if any.
type OverloadKey = (Rc<str>, Option<Type>);

pub fn check(
    tree: &SyntaxTree,
    source: &Preprocessed,
    program: &mut Program,
    report: &mut Report,
) -> Shader {
    let &Preprocessed { language, stage, .. } = source;
    let span = source.tokens.first().map_or(source.end, |first| first.span);
    let shader = Shader {
        stage,
        language,
        span,
        globals: Vec::new(),
        functions: Vec::new(),
        initializers: Vec::new(),
        input_layout: Layout::default(),
        output_layout: Layout::default(),
        default_strides: Vec::new(),
        per_vertex: Vec::new(),
        other_stream: None,
        all_invariant: source.all_invariant.is_some(),
        is_toy: source.toy.is_some(),
        modes: Vec::new(),
    };
    let scopes = Scopes::new(&language, stage);
    let context = Context::default();
    let allows_computed_globals = language.webgl && (source.toy.is_some() || !source.has_version)
        || language.has(with(&[EXT_shader_non_constant_global_initializers]));
    let state = UnitState { allows_computed_globals, ..UnitState::default() };
    let mut checker = Checker {
        program,
        report,
        language,
        stage,
        shader,
        scopes,
        context,
        state,
        skipped: &tree.skipped_names,
    };
    let gate = match stage {
        Stage::Vertex | Stage::Fragment => ALWAYS,
        Stage::TessControl | Stage::TessEval => TESSELLATION,
        Stage::Geometry => GEOMETRY,
        Stage::Compute => COMPUTE,
        _ => unreachable!("GLSL has no {stage} stage"),
    };
    checker.require(gate, span, &format!("a {} shader", stage.long_name()));
    let mut initializers = Vec::new();
    for declaration in &tree.declarations {
        if !checker.report.is_full() {
            checker.declaration(declaration, &mut initializers);
        }
    }
    checker.check_builtin_use();
    checker.note_implicit_per_vertex();
    if let Some(pragma) =
        source.all_invariant.filter(|_| stage == Stage::Fragment && language.since(120, 300))
    {
        checker.report.error(pragma, "`invariant(all)` cannot be used in a fragment shader");
    }
    Shader { initializers, ..checker.shader }
}

struct Checker<'a> {
    program: &'a mut Program,
    report: &'a mut Report,
    language: Language,
    stage: Stage,
    shader: Shader,
    scopes: Scopes,
    context: Context,
    state: UnitState,
    skipped: &'a FxHashSet<Rc<str>>,
}

/// What surrounds the statement being checked.
#[derive(Clone, Copy, Default)]
struct Context {
    function: Option<FunctionId>,
    in_loop: bool,
    in_switch: bool,
    in_control_flow: bool,
}

/// What the declarations so far have settled for the rest of the unit.
#[derive(Default)]
struct UnitState {
    functions: FxHashMap<Rc<str>, Vec<FunctionId>>,
    overloads: FxHashMap<OverloadKey, Rc<[Overload]>>,
    /// Built-in variables, which are made when first named. Members of `gl_in` and `gl_out` have their array's storage.
    builtins: FxHashMap<(&'static str, Option<Storage>), VariableId>,
    /// The members that a redeclaration of `gl_PerVertex` kept.
    vertex_members: FxHashMap<Storage, Vec<Rc<str>>>,
    /// The first per-vertex array with a size, for inputs and for outputs.
    sized_vertex_arrays: FxHashMap<Storage, VariableId>,
    blocks: FxHashMap<(Rc<str>, Storage), Span>,
    /// What `layout(...) uniform;` and its like made the default.
    default_layouts: FxHashMap<Storage, Layout>,
    /// The next atomic counter's offset, by binding.
    counter_offsets: FxHashMap<u32, u32>,
    /// The first expression that read each specialisation constant as the size of an array.
    first_reads: FxHashMap<VariableId, ExprId>,
    has_returned: bool,
    /// Browsers let WebGL 1 start a global from a uniform, and toys from that time still do so.
    allows_computed_globals: bool,
}

impl Checker<'_> {
    /// Appends to `code` whatever must run to initialise the declared variables.
    fn declaration(&mut self, declaration: &Declaration, code: &mut Vec<Stmt>) {
        match declaration {
            Declaration::Variables(variables) => self.variables(variables, code),
            Declaration::Block(block) => self.block(block),
            Declaration::Function(function) => self.function(function),
            Declaration::Precision(precision, ty) => self.default_precision(*precision, ty),
            Declaration::Qualifiers(qualifiers, names) if names.is_empty() => {
                self.default_layout(qualifiers)
            }
            Declaration::Qualifiers(qualifiers, names) => self.requalify(qualifiers, names),
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.report.error(span, message);
        Err(Reported)
    }

    /// Reports `what` unless this version has it. Checking goes on as if it had.
    fn require(&mut self, gate: Gate, span: Span, what: &str) {
        if !self.language.has(gate) {
            self.report.error(span, format!("{what} {}", self.language.explain(gate)));
        }
    }

    /// Reports the first rule that is broken: each is a condition and its message.
    fn forbid(&mut self, span: Span, rules: &[(bool, &str)]) {
        if let Some((_, message)) = rules.iter().find(|rule| rule.0) {
            self.report.error(span, *message);
        }
    }
}
