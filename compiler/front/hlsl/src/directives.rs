//! What HLSL and Slang add to the shared preprocessor: their macros, `#pragma pack_matrix`, and
//! Slang's `import`.

use core_pipeline::{Options, Stage};
use core_source::{FileId, SourceFile, Span};
use preprocess::limits::MAX_PREPROCESSOR_NESTING;
use preprocess::{
    Budget, Language, Preprocessor, Report, Token, find_file, module_paths, spell, tokenize,
};
use rustc_hash::FxHashSet;

use crate::Dialect;
use crate::syntax::ast::Modifiers;

const DEFAULT_VERSION: u16 = 2021;
const DEFAULT_SHADER_MODEL: (u8, u8) = (6, 6);
const STAGE_MACRO: &str = "__SHADER_TARGET_STAGE";
/// Each with DXC's number. `None` is a library, which is what an unknown stage counts as.
const STAGE_MACROS: [(&str, usize, Option<Stage>); 9] = [
    ("PIXEL", 0, Some(Stage::Fragment)),
    ("VERTEX", 1, Some(Stage::Vertex)),
    ("GEOMETRY", 2, Some(Stage::Geometry)),
    ("HULL", 3, Some(Stage::TessControl)),
    ("DOMAIN", 4, Some(Stage::TessEval)),
    ("COMPUTE", 5, Some(Stage::Compute)),
    ("LIBRARY", 6, None),
    ("MESH", 13, Some(Stage::Mesh)),
    ("AMPLIFICATION", 14, Some(Stage::Task)),
];
/// Words that start a line of Slang's which is about modules.
const MODULE_WORDS: [&str; 4] = ["import", "__include", "module", "implementing"];

#[derive(Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    /// Each `#pragma pack_matrix`, with the index of the first token after it.
    pub matrix_packing: Vec<(usize, Modifiers)>,
    /// Where the file ends.
    pub end: Span,
    /// The text asks which stage it is compiled for.
    pub depends_on_stage: bool,
}

pub fn preprocess(
    files: &[SourceFile],
    file: FileId,
    dialect: Dialect,
    stage: Option<Stage>,
    options: &Options,
    report: &mut Report,
) -> Preprocessed {
    let length = files[file.index()].text.len();
    let mut reader = Reader {
        files,
        dialect,
        stage,
        options,
        budget: Budget::new(dialect.name()).with_loose_ends(dialect == Dialect::Hlsl),
        imported: FxHashSet::default(),
        output: Preprocessed { end: Span::new(file, length..length), ..Preprocessed::default() },
    };
    reader.read(file, 0, report);
    reader.output.declare_ray();
    reader.output
}

impl Preprocessed {
    /// Shaders that trace rays in software use this built-in structure too.
    fn declare_ray(&mut self) {
        let Some(first) = self.tokens.iter().position(|token| token.is("RayDesc")) else { return };
        if first > 0 && self.tokens[first - 1].is("struct") {
            return;
        }
        let text = "struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; };";
        let declaration = preprocess::tokenize_synthetic(text, self.tokens[first].span);
        for (from, _) in &mut self.matrix_packing {
            *from += declaration.len();
        }
        self.tokens.splice(..0, declaration);
    }
}

struct Reader<'a> {
    files: &'a [SourceFile],
    dialect: Dialect,
    stage: Option<Stage>,
    options: &'a Options,
    budget: Budget,
    imported: FxHashSet<FileId>,
    output: Preprocessed,
}

impl Reader<'_> {
    /// A module has macros of its own. Its declarations take the place of its first `import`.
    fn read(&mut self, file: FileId, depth: usize, report: &mut Report) {
        if !self.imported.insert(file) {
            return;
        }
        let text = &self.files[file.index()].text;
        let written = tokenize(text, file, 0..text.len(), &mut self.budget, report);
        let mut language = Directives { macros: self.macros(), ..Directives::default() };
        let mut preprocessor = Preprocessor::new(self.files, &mut self.budget, report);
        preprocessor.predefine(&self.options.defines, Span::whole_file(file), &mut language);
        preprocessor.run(&written, &mut language);
        let tokens = preprocessor.finish();
        self.output.depends_on_stage |= language.depends_on_stage;

        let mut pragmas = language.matrix_packing.into_iter().peekable();
        let mut at = 0;
        while at < tokens.len() {
            while let Some((_, packing)) = pragmas.next_if(|&(from, _)| from <= at) {
                self.output.matrix_packing.push((self.output.tokens.len(), packing));
            }
            match self.module_line(&tokens[at..]) {
                Some(line) => {
                    self.obey_module_line(line, depth, report);
                    at += line.len() + 1;
                }
                None => {
                    self.output.tokens.push(tokens[at].clone());
                    at += 1;
                }
            }
        }
    }

    /// A line such as `import a.b` without its `;`, if the tokens start with one.
    fn module_line<'t>(&self, tokens: &'t [Token]) -> Option<&'t [Token]> {
        let [keyword, name, ..] = tokens else { return None };
        let is_exported = keyword.is("__exported") && name.is("import");
        let is_name = name.kind != preprocess::TokenKind::Punctuation;
        let is_module_line = is_exported || (MODULE_WORDS.contains(&&*keyword.text) && is_name);
        if self.dialect != Dialect::Slang || !is_module_line {
            return None;
        }
        let mut line = tokens.iter().skip(1).take_while(|token| !token.starts_line);
        Some(&tokens[..=line.position(|token| token.is(";"))?])
    }

    fn obey_module_line(&mut self, mut line: &[Token], depth: usize, report: &mut Report) {
        if line[0].is("__exported") {
            line = &line[1..];
        }
        if line[0].is("module") || line[0].is("implementing") {
            return;
        }
        let span = line[0].span.to(line[line.len() - 1].span);
        let module = spell(&line[1..]);
        let paths = module_paths(&module);
        match paths.iter().find_map(|path| find_file(self.files, span.file, path)) {
            None => {
                let message = format!("cannot find the module `{module}`");
                report.error_with_help(span, message, format!("add {} to the inputs", paths[1]));
            }
            Some(_) if depth >= MAX_PREPROCESSOR_NESTING => {
                let limit = MAX_PREPROCESSOR_NESTING;
                report.fatal(span, format!("`import` nests deeper than the limit of {limit}"));
            }
            Some(file) => self.read(file, depth + 1, report),
        }
    }

    /// Those of `dxc -spirv`, or of `slangc`.
    fn macros(&self) -> Vec<(String, String)> {
        let mut macros = Vec::new();
        let mut define =
            |name: &str, value: usize| macros.push((name.to_owned(), value.to_string()));
        let options = &self.options.hlsl;
        if self.dialect == Dialect::Slang {
            define("__SLANG__", 1);
            define("__SLANG_COMPILER__", 1);
            return macros;
        }
        define("__HLSL_VERSION", options.version.unwrap_or(DEFAULT_VERSION).into());
        define("__hlsl_dx_compiler", 1);
        define("__spirv__", 1);
        if options.enable_16bit_types {
            define("__HLSL_ENABLE_16_BIT", 1);
        }
        let (major, minor) = options.shader_model.unwrap_or(DEFAULT_SHADER_MODEL);
        define("__SHADER_TARGET_MAJOR", major.into());
        define("__SHADER_TARGET_MINOR", minor.into());
        for (name, number, stage) in STAGE_MACROS {
            define(&format!("__SHADER_STAGE_{name}"), number);
            if stage == self.stage {
                define(STAGE_MACRO, number);
            }
        }
        macros
    }
}

#[derive(Default)]
struct Directives {
    macros: Vec<(String, String)>,
    matrix_packing: Vec<(usize, Modifiers)>,
    depends_on_stage: bool,
}

impl Language for Directives {
    fn predefined_macros(&self) -> Vec<(String, String)> {
        self.macros.clone()
    }

    fn directives(&self) -> &'static [&'static str] {
        &["warning", "language", "lang", "version"]
    }

    /// As in C, an unknown `#pragma` is passed over.
    fn obey(&mut self, directive: &Token, rest: &[Token], preprocessor: &mut Preprocessor) {
        if directive.is("warning") {
            preprocessor.report.warning(directive.span, format!("#warning {}", spell(rest)));
        } else if let [name, _open, order, ..] = rest
            && name.is("pack_matrix")
        {
            let is_row_major = order.is("row_major");
            let packing = if is_row_major { Modifiers::PACK_ROWS } else { Modifiers::PACK_COLUMNS };
            self.matrix_packing.push((preprocessor.flush().len(), packing));
        }
    }

    fn inspect(&mut self, tokens: &[Token]) {
        self.depends_on_stage |= tokens.iter().any(|token| token.is(STAGE_MACRO));
    }

    fn is_full_c(&self) -> bool {
        true
    }
}
