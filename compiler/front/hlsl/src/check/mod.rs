//! Checks a syntax tree against HLSL's rules, and turns it into the typed tree of [`hir`].
//!
//! First all declarations are read, in order. A function's body is checked only when something
//! calls it, because one function may need several instances: for a template's arguments, and for
//! the resources that it is given. The modules each add to [`Checker`] the methods for one kind of
//! construct.
//!
//! The walk goes on after an error, but does not report its consequences. A wrong expression gives
//! `Err(Reported)`, and so does every expression around it. A wrong declaration still declares its
//! name, with the type [`Ty::Error`].

mod access;
mod assignment;
mod atomic;
mod binding;
mod buffer;
mod builtin_call;
mod call;
mod conversion;
mod cooperative;
mod declaration;
mod descriptor;
mod expression;
mod flatten;
mod function;
mod global;
mod handle;
mod instance;
mod linear_algebra;
mod literal;
mod matrix_order;
mod operator;
mod overload;
mod ray_query;
mod reference;
mod sampling;
mod scope;
mod special_call;
mod statement;
mod structure;
mod template;
mod texture;
mod type_facts;
mod type_name;
mod value;
mod variable;

pub use special_call::special_names;
use std::rc::Rc;

use core_pipeline::{HlslOptions, Stage};
use core_source::Span;
use hir::{ExprId, FunctionId, Program};
use preprocess::{Report, Reported, Token};
use rustc_hash::FxHashMap;

use crate::builtin::type_names;
use crate::entry::Interface;
use crate::limits::{MAX_FOLDED_SCALARS, MAX_NESTING, MAX_NODES};
use crate::syntax::SyntaxTree;
use crate::types::Ty;
use crate::{Dialect, unsupported};
pub use descriptor::DescriptorId;
pub use function::{Overload, OverloadId, Parameter};
pub use handle::{Handle, Link};
use scope::{ScopeId, Scopes};
pub use structure::Field;
pub use value::{Place, Value};

pub type Checked<T> = Result<T, Reported>;

/// What holds for a whole file.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub dialect: Dialect,
    pub options: &'a HlslOptions,
    /// `half` and the minimum-precision types have 16 bits.
    pub has_16_bits: bool,
    /// It is written for Direct3D 9, where `POSITION` was a system value.
    pub is_legacy: bool,
}

impl<'a> Settings<'a> {
    pub fn new(dialect: Dialect, options: &'a HlslOptions, tokens: &[Token]) -> Self {
        // DXC takes `float16_t` and its like only with `-enable-16bit-types`, so they imply it.
        let is_16_bit_type = |token: &Token| {
            token.text.contains("16_t") && type_names::numeric(&token.text).is_some()
        };
        let is_system_value =
            |token: &Token| token.text.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("SV_"));
        let has_16_bits = options.enable_16bit_types
            || dialect == Dialect::Slang
            || tokens.iter().any(is_16_bit_type);
        let returns_colour = |[close, colon, semantic]: &[Token; 3]| {
            close.is(")") && colon.is(":") && semantic.text.to_uppercase().starts_with("COLOR")
        };
        let shows_age = options.shader_model.is_some_and(|(major, _)| major < 4)
            || tokens.iter().any(|token| token.is("technique") || token.text.starts_with("tex2D"))
            || tokens.array_windows().any(returns_colour);
        let is_legacy = shows_age && !tokens.iter().any(is_system_value);
        Settings { dialect, options, has_16_bits, is_legacy }
    }
}

pub struct Checker<'a> {
    pub program: Program,
    pub report: &'a mut Report,
    pub settings: Settings<'a>,
    /// `None` while functions that no entry point calls are checked.
    pub stage: Option<Stage>,
    pub tree: &'a SyntaxTree,
    pub interface: Interface,
    pub frame: Frame,
    scopes: Scopes,
    types: type_facts::Types,
    templates: template::Templates,
    functions: function::Functions,
    instances: instance::Instances,
    resources: descriptor::Resources,
    globals: global::Globals,
    top_level: declaration::TopLevel,
    library: builtin_call::Library,
    statics: variable::Statics,
    /// See `literal`.
    wide_literals: FxHashMap<ExprId, f64>,
    /// Levels of recursion, through statements, expressions, types and calls together.
    depth: usize,
    /// A feature that we lack has been reported.
    has_met_unsupported: bool,
}

/// What surrounds the code being checked.
pub struct Frame {
    scope: ScopeId,
    /// Of the names outside functions, only this many had been declared when the code was written.
    horizon: usize,
    pub function: Option<FunctionId>,
    /// What that function is an instance of, and how many `static` variables it has had so far.
    overload: Option<OverloadId>,
    static_count: usize,
    result: Option<instance::Outcome>,
    this: Option<Value>,
    in_loop: bool,
    in_switch: bool,
    /// How many branches and loops it is in.
    branches: usize,
    /// A constant condition keeps it from running.
    is_dead: bool,
    /// How many instances of templates led to it.
    generation: usize,
    /// What must be evaluated before the expression being checked. See `value`.
    pending: Vec<ExprId>,
}

impl Frame {
    fn new(scope: ScopeId) -> Frame {
        Frame {
            scope,
            horizon: usize::MAX,
            function: None,
            overload: None,
            static_count: 0,
            result: None,
            this: None,
            in_loop: false,
            in_switch: false,
            branches: 0,
            is_dead: false,
            generation: 0,
            pending: Vec::new(),
        }
    }
}

impl<'a> Checker<'a> {
    /// Reads all that is outside the bodies of functions.
    pub fn declare_all(
        tree: &'a SyntaxTree,
        settings: Settings<'a>,
        stage: Option<Stage>,
        report: &'a mut Report,
    ) -> Self {
        let scopes = Scopes::new();
        let mut checker = Checker {
            program: Program::default(),
            report,
            settings,
            stage,
            tree,
            interface: Interface::default(),
            frame: Frame::new(scopes.root),
            scopes,
            types: Default::default(),
            templates: Default::default(),
            functions: Default::default(),
            instances: Default::default(),
            resources: Default::default(),
            globals: Default::default(),
            top_level: Default::default(),
            library: builtin_call::Library::new(settings.dialect),
            statics: Default::default(),
            wide_literals: Default::default(),
            depth: 0,
            has_met_unsupported: false,
        };
        checker.top_level_declarations();
        checker
    }

    pub fn is_slang(&self) -> bool {
        self.settings.dialect == Dialect::Slang
    }

    /// An error after which this construct is given up.
    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.report.error(span, message);
        Err(Reported)
    }

    pub fn fail_with_help<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Checked<T> {
        self.report.error_with_help(span, message, help);
        Err(Reported)
    }

    /// An error about a limit, after which nothing more is checked.
    pub fn stop<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.report.fatal(span, message);
        Err(Reported)
    }

    /// An error about a feature that we lack.
    pub fn refuse<T>(&mut self, feature: &str, span: Span) -> Checked<T> {
        self.has_met_unsupported = true;
        self.report.push(unsupported(self.settings.dialect, feature, span));
        Err(Reported)
    }

    /// Fails for a type that no value can have.
    pub fn usable(&mut self, ty: &Ty, span: Span) -> Checked<()> {
        match ty.without_arrays() {
            Ty::Error => Err(Reported),
            Ty::Unsupported(feature) => self.refuse(feature, span),
            _ => Ok(()),
        }
    }

    /// Fails once the report is full, or the program has grown too large.
    pub fn may_go_on(&mut self, span: Span) -> Checked<()> {
        if self.program.exprs.len() > MAX_NODES {
            let message = format!("this shader grows past the limit of {MAX_NODES} operations");
            return self.stop(span, message);
        }
        if self.program.has_folded_too_much() {
            let limit = MAX_FOLDED_SCALARS;
            return self.stop(span, format!("the constants are past the limit of {limit} scalars"));
        }
        if self.report.is_full() { Err(Reported) } else { Ok(()) }
    }

    /// Checks something one level down. The parser bounds the depth of one function, and this
    /// bounds it across the templates and the calls that are checked on the way.
    pub fn nested<T>(
        &mut self,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.may_go_on(span)?;
        if self.depth > MAX_NESTING {
            return self.too_deep(span);
        }
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        checked
    }

    fn too_deep<T>(&mut self, span: Span) -> Checked<T> {
        self.stop(span, format!("this nests deeper than the limit of {MAX_NESTING} levels"))
    }

    /// Checks something that was written elsewhere.
    fn in_frame<T>(&mut self, frame: Frame, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = Box::new(std::mem::replace(&mut self.frame, frame));
        let checked = check(self);
        self.frame = *outer;
        checked
    }

    /// The frame for what is declared in `scope`, as part of the work in hand.
    fn frame_for(&self, scope: ScopeId) -> Frame {
        Frame { generation: self.frame.generation, ..Frame::new(scope) }
    }

    fn was_skipped(&self, name: &Rc<str>) -> bool {
        self.tree.skipped_names.contains(name)
    }
}
