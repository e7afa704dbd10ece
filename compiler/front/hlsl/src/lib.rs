//! HLSL and Slang to SPIR-V, with the layouts, locations and bindings that DXC and slangc give.
//!
//! | Step | Where | What it gives |
//! |---|---|---|
//! | Preprocess | `directives`, on the crate `preprocess` | tokens |
//! | Parse | `syntax` | a syntax tree |
//! | Declare | `check`, with the tables of `builtin` | types, resources and signatures |
//! | Choose the entry points | `entry::choose` | a function for each stage |
//! | Check each, and all that it calls | `entry`, `check` | the typed tree of the crate `hir` |
//! | Lower | the crate `hir` | a SPIR-V module for each stage |
//!
//! Slang began as HLSL, and one parser and one checker serve both.

mod builtin;
mod check;
mod directives;
mod entry;
pub mod limits;
mod syntax;
mod types;
mod vocabulary;

use core_pipeline::{Options, Stage};
use core_source::{Diagnostic, FileId, SourceFile, Span, SpirvModule};
use preprocess::Report;
use rustc_hash::FxHashSet;

use check::{Checker, Settings};
use entry::Choice;
use syntax::SyntaxTree;
pub use vocabulary::predeclared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Hlsl,
    Slang,
}

impl Dialect {
    fn name(self) -> &'static str {
        match self {
            Dialect::Hlsl => "HLSL",
            Dialect::Slang => "Slang",
        }
    }
}

/// One file to compile.
#[derive(Clone, Copy)]
pub struct Unit {
    pub file: FileId,
    pub dialect: Dialect,
    /// The stage that the user asks for.
    pub stage: Option<Stage>,
    /// The stage that the file's name suggests.
    pub named_stage: Option<Stage>,
}

#[derive(Default)]
pub struct Output {
    /// All that could be compiled, whether chosen or not. It is filled in even after an error.
    pub entry_points: Vec<(String, Stage)>,
    /// One for each entry point that was chosen; none after an error.
    pub modules: Vec<SpirvModule>,
    /// What the user must settle before the file can be compiled, such as which entry point is
    /// meant. The file may be right all the same.
    pub open_choice: Option<Diagnostic>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `files` are those that `#include` and `import` can find.
pub fn compile(files: &[SourceFile], unit: Unit, options: &Options) -> Output {
    let mut output = Output::default();
    let mut report = Report::default();
    let expected_stage = unit.stage.or(unit.named_stage);
    if let Some(parsed) = Parsed::new(files, unit, expected_stage, options, &mut report) {
        compile_parsed(files, unit, options, &parsed, &mut output, &mut report);
    }
    if report.has_errors() {
        output.modules.clear();
        output.open_choice = None;
    }
    output.diagnostics = report.finish();
    output
}

/// A file's syntax tree, and how it is to be checked.
struct Parsed<'a> {
    tree: SyntaxTree,
    settings: Settings<'a>,
    depends_on_stage: bool,
}

impl<'a> Parsed<'a> {
    fn new(
        files: &[SourceFile],
        Unit { file, dialect, .. }: Unit,
        stage: Option<Stage>,
        options: &'a Options,
        report: &mut Report,
    ) -> Option<Self> {
        let source = directives::preprocess(files, file, dialect, stage, options, report);
        // After an error in the preprocessor, the parser would only report its consequences.
        if report.has_errors() {
            return None;
        }
        Some(Parsed {
            tree: syntax::parse(&source, dialect, report),
            settings: Settings::new(dialect, &options.hlsl, &source.tokens),
            depends_on_stage: source.depends_on_stage,
        })
    }
}

fn compile_parsed(
    files: &[SourceFile],
    unit: Unit,
    options: &Options,
    parsed: &Parsed,
    output: &mut Output,
    report: &mut Report,
) {
    let mut survey = Checker::declare_all(&parsed.tree, parsed.settings, None, report);
    let Choice { all, chosen, open } = survey.choose_entry_points(unit, options.entry.as_deref());
    output.entry_points = all;
    output.open_choice = open;

    // What a function means depends on the stage, so each entry point starts afresh.
    let mut checked = FxHashSet::default();
    for (name, stage) in chosen {
        let report = &mut *survey.report;
        let mut for_stage = None;
        if parsed.depends_on_stage {
            for_stage = Parsed::new(files, unit, Some(stage), options, report);
        }
        let Parsed { tree, settings, .. } = for_stage.as_ref().unwrap_or(parsed);
        let mut checker = Checker::declare_all(tree, *settings, Some(stage), report);
        output.modules.extend(checker.compile_entry_point(&name, stage));
        checked.extend(checker.checked_functions());
    }
    survey.check_remaining_functions(unit.file, &checked);
}

/// The error for a feature that this compiler lacks. The other compilers' SPIR-V may still do.
fn unsupported(dialect: Dialect, feature: &str, span: Span) -> Diagnostic {
    let help = match dialect {
        Dialect::Hlsl => {
            "if DXC can do without it, compile with `dxc -spirv -Zi` and open the .spv file"
        }
        Dialect::Slang => {
            "compile it with `slangc FILE -target spirv -g -o a.spv`, and open that file"
        }
    };
    Diagnostic::error(format!("{feature} cannot be compiled here")).at(span).with_help(help)
}
