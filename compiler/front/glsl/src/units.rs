//! The preprocessed units of a pipeline. Choosing the dialect takes their tokens, and compiling
//! can mostly use the same ones.

use core_pipeline::Api;
use core_source::{Diagnostic, SourceFile};
use preprocess::Report;

use crate::api::{Dialect, Options, Unit};
use crate::directives::preprocess_unit;
use crate::limits::MAX_UNITS;
use crate::shadertoy;
use crate::source::{Preprocessed, Text, new_budget};

#[derive(Clone)]
pub struct Units<'a> {
    files: &'a [SourceFile],
    options: &'a Options,
    units: &'a [Unit],
    pub dialect: Dialect,
    /// One for each unit, except that the tabs of a toy make one. It ends early if a limit was
    /// passed.
    pub sources: Vec<Preprocessed>,
    pub report: Report,
}

impl<'a> Units<'a> {
    pub fn preprocess(
        files: &'a [SourceFile],
        units: &'a [Unit],
        options: &'a Options,
        dialect: Dialect,
    ) -> Self {
        let mut budget = new_budget();
        let mut report = Report::default();
        if units.len() > MAX_UNITS {
            let message = format!("there are more than the limit of {MAX_UNITS} GLSL units");
            report.push(Diagnostic::error(message));
        }
        let mut texts = Vec::new();
        for unit in units.iter().take(MAX_UNITS) {
            texts.push(Text::read(files, unit, &mut budget, &mut report));
        }
        let mut sources = Vec::new();
        for texts in shadertoy::join_tabs(texts, files, &mut report).unwrap_or_default() {
            if report.is_full() {
                break;
            }
            sources.push(preprocess_unit(
                files,
                &texts,
                options,
                dialect,
                &mut budget,
                &mut report,
            ));
        }
        Self { files, options, units, dialect, sources, report }
    }

    /// The same units in another dialect. They are preprocessed again only if that could matter.
    pub fn in_dialect(&self, dialect: Dialect) -> Self {
        let changes_version = dialect.default_version != self.dialect.default_version;
        let changes_api = dialect.api != self.dialect.api;
        let depends_on_api = self.sources.iter().any(|source| source.depends_on_api);
        if changes_version || (changes_api && depends_on_api) {
            return Self::preprocess(self.files, self.units, self.options, dialect);
        }
        let mut units = Self { dialect, ..self.clone() };
        for source in &mut units.sources {
            source.language.api = dialect.api;
        }
        units
    }

    pub fn for_api(&self, api: Api) -> Self {
        self.in_dialect(Dialect { api, ..self.dialect })
    }

    pub fn hints_at_es(&self) -> bool {
        self.sources.iter().any(|source| source.hints_at_es)
    }
}
