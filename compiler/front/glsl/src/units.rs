//! The preprocessed units of a pipeline. Choosing the dialect takes their tokens, and compiling can mostly use the same.

use core_pipeline::Api;
use core_source::{Diagnostic, SourceFile};

use crate::limits::{MAX_UNITS, Spent};
use crate::preprocess::{Preprocessed, Text, preprocess};
use crate::report::Report;
use crate::{Dialect, Options, Unit, shadertoy};

#[derive(Clone)]
pub struct Units<'a> {
    files: &'a [SourceFile],
    options: &'a Options,
    units: &'a [Unit],
    pub dialect: Dialect,
    /// One for each unit, except that the tabs of a toy make one. It ends early if a limit was passed.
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
        let mut spent = Spent::default();
        let mut report = Report::default();
        if units.len() > MAX_UNITS {
            report.push(Diagnostic::error(format!(
                "there are more than the limit of {MAX_UNITS} GLSL units"
            )));
        }
        let texts = units
            .iter()
            .take(MAX_UNITS)
            .map(|unit| Text::read(files, unit, &mut spent, &mut report))
            .collect();
        let mut sources = Vec::new();
        let errors_before = report.error_count();
        let joined = shadertoy::join_tabs(texts, files, &mut report);
        let are_joined = report.error_count() == errors_before;
        for texts in joined {
            if are_joined && !report.is_full() {
                sources.push(preprocess(files, &texts, options, dialect, &mut spent, &mut report));
            }
        }
        Self { files, options, units, dialect, sources, report }
    }

    pub fn in_dialect(&self, dialect: Dialect) -> Self {
        let changes_api = dialect.api != self.dialect.api;
        if dialect.default_version != self.dialect.default_version
            || changes_api && self.sources.iter().any(|source| source.depends_on_api)
        {
            return Self::preprocess(self.files, self.units, self.options, dialect);
        }
        let mut units = Self { dialect, ..self.clone() };
        for source in &mut units.sources {
            source.language.api = dialect.api;
        }
        units
    }

    pub fn hints_at_es(&self) -> bool {
        self.sources.iter().any(|source| source.hints_at_es)
    }

    pub fn for_api(&self, api: Api) -> Self {
        self.in_dialect(Dialect { api, ..self.dialect })
    }
}
