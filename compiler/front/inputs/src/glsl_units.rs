//! Gathers GLSL's compilation units, from whole files and from the sections of a `.shader_test`,
//! and compiles them.
//!
//! A stage may be made of several units, and the stages are linked by name. So no unit is compiled
//! until all are known.

use core_pipeline::{Options, Stage};
use core_source::{Diagnostic, FileId, Source, SourceFile, Span};

use crate::front::Front;
use crate::recognise::{has_ambiguous_stage, stage_in_name};
use crate::stage::{Code, StageInput};

impl Front {
    pub(crate) fn add_glsl(
        &mut self,
        source: &Source,
        file: FileId,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let Some(stage) = self.glsl_stage(source, file, options)? else {
            let message = "neither the name nor the text says which stage this is";
            let help = "choose the stage (--stage on the command line), or end the name in \
                        .vert, .tesc, .tese, .geom, .task, .mesh, .frag or .comp";
            return Err(Diagnostic::error(message).with_help(help));
        };
        self.glsl_units.push(glsl::Unit { file, range: 0..source.content.text().len(), stage });
        self.inputs[file.index()].stages.push(stage);
        Ok(())
    }

    /// What the user or the text states comes before any guess.
    fn glsl_stage(
        &self,
        source: &Source,
        file: FileId,
        options: &Options,
    ) -> Result<Option<Stage>, Diagnostic> {
        if source.stage.is_some() {
            return Ok(source.stage);
        }
        let declared = glsl::declared_stage(&self.files, file, &self.glsl_options(options))?;
        if declared.is_some() {
            return Ok(declared);
        }
        let by_name = || stage_in_name(&source.name);
        let by_text = || glsl::guess_stage(source.content.text());
        let is_text_first = source.pasted || has_ambiguous_stage(&source.name);
        let guessed =
            if is_text_first { by_text().or_else(by_name) } else { by_name().or_else(by_text) };
        // Nothing in a Shadertoy's Common tab need say that it belongs to a fragment shader.
        if guessed.is_none() && self.is_shadertoy() {
            return Ok(Some(Stage::Fragment));
        }
        Ok(guessed)
    }

    pub(crate) fn add_shader_test(&mut self, file: FileId) -> Result<(), Diagnostic> {
        if self.test.is_some() {
            return Err(Diagnostic::error("a .shader_test is a whole pipeline, so give only one"));
        }
        let test = shader_test::parse(&self.files[file.index()].text)
            .map_err(|error| Diagnostic::error(error.message).at(Span::new(file, error.range)))?;

        for shader in &test.shaders {
            let stage = shader.stage;
            if shader.passthrough {
                // `[vertex shader passthrough]` has no text of its own, so it gets a file.
                let text = test.requirements.passthrough_vertex_shader();
                let unit = glsl::Unit { file: self.next_file(), range: 0..text.len(), stage };
                self.glsl_units.push(unit);
                self.files.push(SourceFile::new("passthrough.vert", text));
            } else {
                self.glsl_units.push(glsl::Unit { file, range: shader.range.clone(), stage });
            }
        }

        let stages = &mut self.inputs[file.index()].stages;
        stages.extend(test.shaders.iter().map(|shader| shader.stage));
        stages.sort();
        stages.dedup();
        self.test = Some(test);
        Ok(())
    }

    /// A test's `[require]` section stands for what an application would tell the driver.
    fn glsl_options(&self, options: &Options) -> glsl::Options {
        let requirements = self.test.as_ref().map(|test| &test.requirements);
        let default_version = requirements
            .and_then(|requirements| requirements.glsl)
            .map(|version| glsl::Version { number: version.number as u16, es: version.es });
        let separation = match requirements {
            Some(requirements) if requirements.separate_shaders => glsl::Separation::Stages,
            Some(requirements) if requirements.separable_program => glsl::Separation::Program,
            _ => glsl::Separation::None,
        };
        glsl::Options {
            api: options.api,
            default_version,
            defines: options.defines.clone(),
            shader_test: self.test.is_some(),
            separation,
        }
    }

    /// Each unit as one self-contained text for an OpenGL driver.
    pub fn opengl_texts(&self, options: &Options) -> Vec<(Stage, glsl::OpenGlText)> {
        let Some(dialect) = self.glsl_dialect else { return Vec::new() };
        glsl::opengl_texts(
            &self.files,
            &self.glsl_units,
            &self.glsl_options(options),
            dialect,
            &options.spec_constants,
        )
    }

    /// Checks each unit by itself, except that the tabs of a Shadertoy are one.
    pub(crate) fn check_glsl(&mut self, options: &Options) {
        let options = self.glsl_options(options);
        let is_toy = |unit: &glsl::Unit| glsl::is_shadertoy(&self.files[unit.file.index()].text);
        let together = if self.glsl_units.iter().any(is_toy) { self.glsl_units.len() } else { 1 };
        for units in self.glsl_units.chunks(together) {
            self.diagnostics.extend(glsl::check(&self.files, units, &options));
        }
    }

    pub(crate) fn compile_glsl(&mut self, options: &Options) {
        if self.glsl_units.is_empty() {
            return;
        }
        let output = glsl::compile(&self.files, &self.glsl_units, &self.glsl_options(options));
        self.api = output.dialect.api;
        self.glsl_dialect = Some(output.dialect);
        self.diagnostics.extend(output.diagnostics);

        for module in output.modules {
            // A stage counts as coming from the file of its first unit.
            let first_unit = self.glsl_units.iter().find(|unit| Some(unit.stage) == module.stage);
            let Some(&glsl::Unit { file, stage, .. }) = first_unit else { continue };
            // A passthrough shader's file is no input.
            if let Some(info) = self.inputs.get_mut(file.index())
                && let Ok(reflection) = spirv::reflect(&module, file)
            {
                info.spec_constants.extend(reflection.spec_constants);
            }
            self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry: None } });
        }
    }
}
