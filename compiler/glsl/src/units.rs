//! The preprocessed units of a pipeline. Choosing the API takes their tokens, and compiling can mostly use the same.

use base::{Api, Diagnostic, SourceFile};

use crate::limits::{MAX_UNITS, Spent};
use crate::preprocess::{Preprocessed, preprocess};
use crate::report::Report;
use crate::{Options, Unit};

#[derive(Clone)]
pub struct Units<'a> {
    files: &'a [SourceFile],
    options: &'a Options,
    pub api: Api,
    pub units: &'a [Unit],
    /// For each unit its tokens, and whether they came without errors. It ends early if a limit was passed.
    pub sources: Vec<(Preprocessed, bool)>,
    pub report: Report,
}

impl<'a> Units<'a> {
    pub fn preprocess(files: &'a [SourceFile], units: &'a [Unit], options: &'a Options, api: Api) -> Self {
        let (mut sources, mut spent, mut report) = (Vec::new(), Spent::default(), Report::default());
        for unit in units {
            let errors_before = report.error_count();
            if sources.len() == MAX_UNITS {
                report.push(Diagnostic::error(format!("there are more than the limit of {MAX_UNITS} GLSL units")));
            }
            if sources.len() == MAX_UNITS || report.is_full() {
                break;
            }
            let source = preprocess(files, unit, options, api, &mut spent, &mut report);
            sources.push((source, report.error_count() == errors_before));
        }
        Self { files, options, api, units, sources, report }
    }

    pub fn for_api(&self, api: Api) -> Self {
        if api != self.api && self.sources.iter().any(|(source, _)| source.depends_on_api) {
            return Self::preprocess(self.files, self.units, self.options, api);
        }
        let mut units = Self { api, ..self.clone() };
        units.sources.iter_mut().for_each(|(source, _)| source.language.api = api);
        units
    }
}
