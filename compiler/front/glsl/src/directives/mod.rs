//! Runs the shared preprocessor on one unit, and adds what is GLSL's own: `#version`,
//! `#extension`, the pragmas and the predefined macros.

mod extension;
mod pragma;
mod version;

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::SourceFile;
use preprocess::{Budget, Preprocessor, Report, Token};

use crate::api::{Dialect, Options};
use crate::gate::SPIRV_INTRINSICS;
use crate::language::Version;
use crate::shadertoy;
use crate::source::{Preprocessed, Text};

/// Preprocesses one unit, which is `texts` in a row. There is at least one.
pub fn preprocess_unit(
    files: &[SourceFile],
    texts: &[Text],
    options: &Options,
    mut dialect: Dialect,
    budget: &mut Budget,
    report: &mut Report,
) -> Preprocessed {
    let &Text { stage, end, .. } = &texts[texts.len() - 1];
    let errors_before = report.error_count();
    // The version decides which macros are predefined, so it is read before anything else.
    let mut version_line = None;
    let mut bodies = Vec::new();
    for text in texts {
        let (line, body) = version::split_off(&text.tokens);
        version_line = version_line.or(line);
        bodies.push(body);
    }
    let written = || bodies.iter().copied().flatten();
    let may_be_toy = stage == Stage::Fragment && shadertoy::find_entry(written()).is_some();
    let is_webgl_2 =
        may_be_toy && options.default_version.is_none() && !shadertoy::is_ported(&bodies);
    if is_webgl_2 {
        dialect.default_version = Version::WEBGL_2;
    }
    let language = version::read_language(version_line, dialect, options, report);
    let looks_like_es =
        version_line.is_none() && bodies.iter().any(|body| version::hints_at_es(body));
    let mut unit = Preprocessed {
        stage,
        tokens: Rc::default(),
        language,
        extension_changes: vec![(0, language.extensions)],
        end,
        is_sound: texts.iter().all(|text| text.is_sound),
        has_version: version_line.is_some() || is_webgl_2,
        hints_at_es: language.is_es() || looks_like_es,
        toy: None,
        channel_types: [None; 4],
        declared_stage: None,
        all_invariant: None,
        late_extension: None,
        memory_model: None,
        depends_on_api: language.compatibility || may_be_toy,
    };

    let mut preprocessor = Preprocessor::new(files, budget, report);
    preprocessor.predefine(&options.defines, end, &mut unit);
    if may_be_toy {
        shadertoy::predefine(&mut preprocessor, &bodies, end);
    }
    for body in &bodies {
        preprocessor.run(body, &mut unit);
    }
    if may_be_toy {
        shadertoy::add_footer(&mut preprocessor, &mut unit, &bodies, version_line.is_some());
    }
    unit.tokens = preprocessor.finish().into();
    unit.is_sound &= report.error_count() == errors_before;
    unit
}

/// While a unit is preprocessed, it gathers what its directives say.
impl preprocess::Language for Preprocessed {
    fn predefined_macros(&self) -> Vec<(String, String)> {
        version::predefined_macros(&self.language)
    }

    fn directives(&self) -> &'static [&'static str] {
        &["extension", "version"]
    }

    fn obey(&mut self, directive: &Token, rest: &[Token], preprocessor: &mut Preprocessor) {
        match &*directive.text {
            "extension" => extension::obey(self, directive, rest, preprocessor),
            "pragma" => pragma::obey(self, directive, rest, preprocessor.report),
            // A `#version` in its proper place was split off before.
            _ => {
                let message = "`#version` must come first, after nothing but comments";
                preprocessor.report.error(directive.span, message);
            }
        }
    }

    /// Only the macro `VULKAN` tells the APIs apart, but pasting might spell it.
    fn inspect(&mut self, tokens: &[Token]) {
        self.depends_on_api |= tokens.iter().any(|token| token.is("VULKAN") || token.is("##"));
    }

    fn reserves_macro(&self, name: &str) -> bool {
        // A header that spells out an extension in SPIR-V defines that extension's macro.
        let may_define_extensions = self.language.has(SPIRV_INTRINSICS);
        (name.starts_with("GL_") && !may_define_extensions) || name == "__VERSION__"
    }

    fn refuses_undefined_names(&self) -> bool {
        self.language.is_es()
    }

    fn line_numbers_itself(&self) -> bool {
        !self.language.since(330, 100)
    }
}
