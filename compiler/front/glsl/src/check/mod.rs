//! Checks one unit's syntax tree against the rules of its GLSL version, and turns it into the typed
//! tree of [`hir`].
//!
//! It is one walk, in the order of the source, since GLSL declares everything before its use. The
//! modules each add to [`Checker`] the methods for one kind of construct.
//!
//! The walk goes on after an error, but does not report its consequences. A wrong expression gives
//! `Err(Reported)`, and so does every expression around it. A wrong declaration still declares its
//! name, with the type [`Type::Error`], which no later rule objects to.

mod access;
mod assignment;
mod block;
mod block_member;
mod builtin_call;
mod builtin_variable;
mod call;
mod constructor;
mod conversion;
mod cooperative;
mod expression;
mod function;
mod hardware_layout;
mod inline_spirv;
mod interface;
mod layout;
mod mesh;
mod operator;
mod ordering;
mod overload;
mod precision;
mod qualifier;
mod redeclaration;
mod reference;
mod scope;
mod shared_block;
mod stage_layout;
mod statement;
mod type_specifier;
mod uniform;
mod variable;
mod zero;

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use hir::{ExprId, FunctionId, Layout, Program, Stmt, Storage, Type, VariableId};
use preprocess::{Report, Reported, check_all};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Overload;
use crate::extension::Extension::EXT_shader_non_constant_global_initializers;
use crate::gate::{ALWAYS, COMPUTE, GEOMETRY, Gate, TESSELLATION, with};
use crate::language::Language;
use crate::shader::Shader;
use crate::source::Preprocessed;
use crate::syntax::SyntaxTree;
use crate::syntax::ast::{Declaration, Name};
use crate::type_names::spell;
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
    // Browsers let WebGL 1 start a global from a uniform, and toys from that time still do so.
    let is_from_browser = language.webgl && (source.toy.is_some() || !source.has_version);
    let allows_computed_globals =
        is_from_browser || language.has(with(&[EXT_shader_non_constant_global_initializers]));
    let mut checker = Checker {
        program,
        report,
        language,
        stage,
        shader: Shader::new(source),
        scopes: Scopes::new(&language, stage),
        context: Context::default(),
        state: UnitState::default(),
        allows_computed_globals,
        skipped: &tree.skipped_names,
    };
    let what = format!("a {} shader", stage.long_name());
    checker.require(stage_gate(stage), checker.shader.span, &what);
    if let Some(pragma) = source.memory_model {
        checker.require(crate::gate::VULKAN, pragma, "`use_vulkan_memory_model`");
        checker.program.uses_memory_model = true;
    }
    let mut initializers = Vec::new();
    for declaration in &tree.declarations {
        if checker.report.is_full() {
            break;
        }
        checker.declaration(declaration, &mut initializers);
    }
    checker.check_color_outputs();
    checker.check_distance_count();
    checker.check_shared_blocks();
    if let Some(directive) = source.late_extension {
        checker.forbid(directive, "in GLSL ES, `#extension` must come before all code");
    }
    checker.check_mesh_interface();
    checker.note_implicit_per_vertex();
    if let Some(pragma) = source.all_invariant
        && stage == Stage::Fragment
        && language.since(120, 300)
    {
        checker.error(pragma, "`invariant(all)` cannot be used in a fragment shader");
    }
    Shader { initializers, ..checker.shader }
}

fn stage_gate(stage: Stage) -> Gate {
    match stage {
        Stage::Vertex | Stage::Fragment => ALWAYS,
        Stage::TessControl | Stage::TessEval => TESSELLATION,
        Stage::Geometry => GEOMETRY,
        Stage::Compute => COMPUTE,
        Stage::Task | Stage::Mesh => crate::gate::MESH_SHADING.only(crate::gate::Scope::Vulkan),
        _ => unreachable!("GLSL has no {stage} stage"),
    }
}

struct Checker<'a> {
    program: &'a mut Program,
    report: &'a mut Report,
    language: Language,
    stage: Stage,
    /// The result so far.
    shader: Shader,
    scopes: Scopes,
    context: Context,
    state: UnitState,
    /// Whether GLSL ES lets a global variable start with a value that is not constant.
    allows_computed_globals: bool,
    /// The names in text that the parser skipped. It is no error if they are unknown.
    skipped: &'a FxHashSet<Rc<str>>,
}

/// What surrounds the statement being checked.
#[derive(Clone, Copy, Default)]
struct Context {
    function: Option<FunctionId>,
    in_loop: bool,
    in_switch: bool,
    in_control_flow: bool,
    /// The arguments of a built-in function are being converted, where glslang checks less.
    passes_to_builtin: bool,
}

/// What the declarations so far have settled for the rest of the unit.
#[derive(Default)]
struct UnitState {
    /// The user's functions, with all overloads of each name.
    functions: FxHashMap<Rc<str>, Vec<FunctionId>>,
    /// The signatures of the built-in functions that have been called.
    overloads: FxHashMap<OverloadKey, Rc<[Overload]>>,
    /// Built-in variables, which are made when first named. The key of a member of `gl_in` or
    /// `gl_out` has that array's storage.
    builtins: FxHashMap<(&'static str, Option<Storage>), VariableId>,
    /// The members that a redeclaration of `gl_PerVertex` kept.
    vertex_members: FxHashMap<Storage, Vec<Rc<str>>>,
    /// The first per-vertex array with a size, for inputs and for outputs.
    sized_vertex_arrays: FxHashMap<Storage, VariableId>,
    /// Where each block is declared.
    blocks: FxHashMap<(Rc<str>, Storage), Span>,
    /// What `layout(...) uniform;` and its like made the default.
    default_layouts: FxHashMap<Storage, Layout>,
    /// The next atomic counter's offset, by binding.
    counter_offsets: FxHashMap<u32, u32>,
    /// The first expression that read each specialisation constant as the size of an array.
    first_reads: FxHashMap<VariableId, ExprId>,
    /// Whether the current function has had a `return` so far.
    has_returned: bool,
    /// How many calls have begun or ended an interlock.
    interlock_calls: usize,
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
                self.default_layout(qualifiers);
            }
            Declaration::Qualifiers(qualifiers, names) => self.requalify(qualifiers, names),
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report.error(span, message);
    }

    /// An error after which this construct is given up.
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.error(span, message);
        Err(Reported)
    }

    /// Reports `what` unless this version has it. Checking goes on as if it had.
    fn require(&mut self, gate: Gate, span: Span, what: &str) {
        if !self.language.has(gate) {
            self.error(span, format!("{what} {}", self.language.explain(gate)));
        }
    }

    /// Reports what the specification forbids and glslang takes. For Vulkan, whose shaders nearly
    /// all go through glslang, that is only a warning.
    fn forbid(&mut self, span: Span, message: impl Into<String>) {
        if self.language.is_vulkan() {
            self.report.tolerate(span, message, "it is accepted here because glslang accepts it");
        } else {
            self.error(span, message);
        }
    }

    /// As `require`, for a feature whose gate glslang does not check.
    fn expect(&mut self, gate: Gate, span: Span, what: &str) {
        if !self.language.has(gate) {
            self.forbid(span, format!("{what} {}", self.language.explain(gate)));
        }
    }

    fn ignore_attribute(&mut self, Name { text, span }: &Name) {
        let message = format!("the attribute `{text}` means nothing here, and is ignored");
        self.report.warning(*span, message);
    }

    fn type_of(&self, expr: ExprId) -> Type {
        self.program[expr].ty.clone()
    }

    /// An expression's type, for a message.
    fn spell_type_of(&self, expr: ExprId) -> String {
        spell(&self.program[expr].ty)
    }
}
