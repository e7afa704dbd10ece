//! Gathers GLSL's compilation units, from whole files and from the sections of a `.shader_test`, and compiles them.

use core_pipeline::{Options, Stage};
use core_source::{Diagnostic, FileId, Source, SourceFile, Span};

use super::{Code, Front, StageInput};
use crate::input::stage_in_name;

impl Front {
    pub(super) fn add_glsl(
        &mut self,
        source: &Source,
        file: FileId,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let declared = match source.stage {
            None => glsl::declared_stage(&self.files, file, &self.glsl_options(options))?,
            chosen => chosen,
        };
        // Nothing in a toy's Common tab need say that it belongs to a fragment shader.
        let beside_toy = || {
            self.files.iter().any(|file| glsl::is_shadertoy(&file.text)).then_some(Stage::Fragment)
        };
        let by_name = || stage_in_name(&source.name);
        let by_text = || glsl::guess_stage(text);
        let stage = declared.or_else(|| {
            if source.pasted { by_text().or_else(by_name) } else { by_name().or_else(by_text) }
        });
        let Some(stage) = stage.or_else(beside_toy) else {
            let help = "choose the stage (--stage on the command line), or end the name in .vert, .tesc, .tese, .geom, .frag or .comp";
            return Err(Diagnostic::error(
                "neither the name nor the text says which stage this is",
            )
            .with_help(help));
        };
        self.units.push(glsl::Unit { file, range: 0..text.len(), stage });
        self.inputs[file.index()].stages.push(stage);
        Ok(())
    }

    pub(super) fn add_shader_test(&mut self, file: FileId) -> Result<(), Diagnostic> {
        if self.test.is_some() {
            return Err(Diagnostic::error("a .shader_test is a whole pipeline, so give only one"));
        }
        let test = shader_test::parse(&self.files[file.index()].text)
            .map_err(|error| Diagnostic::error(error.message).at(Span::new(file, error.range)))?;
        for shader in &test.shaders {
            let mut unit = glsl::Unit { file, range: shader.range.clone(), stage: shader.stage };
            if shader.passthrough {
                let text = test.requirements.passthrough_vertex_shader();
                (unit.file, unit.range) = (FileId(self.files.len() as u32), 0..text.len());
                self.files.push(SourceFile::new("passthrough.vert", text));
            }
            self.units.push(unit);
            self.inputs[file.index()].stages.push(shader.stage);
        }
        self.inputs[file.index()].stages.sort();
        self.inputs[file.index()].stages.dedup();
        self.test = Some(test);
        Ok(())
    }

    pub(super) fn glsl_options(&self, options: &Options) -> glsl::Options {
        let required = self.test.as_ref().and_then(|test| test.requirements.glsl);
        glsl::Options {
            api: options.api,
            default_version: required
                .map(|version| glsl::Version { number: version.number as u16, es: version.es }),
            defines: options.defines.clone(),
            shader_test: self.test.is_some(),
            separation: match self.test.as_ref().map(|test| &test.requirements) {
                Some(requirements) if requirements.separate_shaders => glsl::Separation::Stages,
                Some(requirements) if requirements.separable_program => glsl::Separation::Program,
                _ => glsl::Separation::None,
            },
        }
    }

    /// Each unit as one self-contained text for an OpenGL driver.
    pub fn opengl_texts(&self, options: &Options) -> Vec<(Stage, glsl::OpenGlText)> {
        let Some(dialect) = self.glsl_dialect else { return Vec::new() };
        glsl::opengl_texts(
            &self.files,
            &self.units,
            &self.glsl_options(options),
            dialect,
            &options.spec_constants,
        )
    }

    /// Checks each unit by itself, except that the tabs of a toy are one.
    pub(super) fn check_glsl(&mut self, options: &Options) {
        let options = self.glsl_options(options);
        let is_toy =
            self.units.iter().any(|unit| glsl::is_shadertoy(&self.files[unit.file.index()].text));
        for units in self.units.chunks(if is_toy { self.units.len() } else { 1 }) {
            self.diagnostics.extend(glsl::check(&self.files, units, &options));
        }
    }

    pub(super) fn compile_glsl(&mut self, options: &Options) {
        if self.units.is_empty() {
            return;
        }
        let output = glsl::compile(&self.files, &self.units, &self.glsl_options(options));
        self.api = output.dialect.api;
        self.glsl_dialect = Some(output.dialect);
        self.diagnostics.extend(output.diagnostics);
        for module in output.modules {
            let Some(unit) = self.units.iter().find(|unit| Some(unit.stage) == module.stage) else {
                continue;
            };
            if let (Some(info), Ok(reflection)) =
                (self.inputs.get_mut(unit.file.index()), spirv::reflect(&module, unit.file))
            {
                info.spec_constants.extend(reflection.spec_constants);
            }
            self.stages.push(StageInput {
                stage: unit.stage,
                file: unit.file,
                code: Code::Spirv { module, entry: None },
            });
        }
    }
}
