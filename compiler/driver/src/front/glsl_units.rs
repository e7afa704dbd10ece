//! Gathers GLSL's compilation units, from whole files and from the sections of a `.shader_test`, and compiles them.

use base::{Diagnostic, FileId, Options, Source, SourceFile, Span};

use super::{Code, Front, StageInput};
use crate::input::stage_in_name;

impl Front {
    pub(super) fn add_glsl(&mut self, source: &Source, file: FileId) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let Some(stage) = source.stage.or_else(|| stage_in_name(&source.name)).or_else(|| glsl::guess_stage(text))
        else {
            let help = "choose the stage (--stage on the command line), or end the name in .vert, .tesc, .tese, .geom, .frag or .comp";
            return Err(Diagnostic::error("neither the name nor the text says which stage this is").with_help(help));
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
            default_version: required.map(|version| glsl::Version { number: version.number as u16, es: version.es }),
            defines: options.defines.clone(),
            shader_test: self.test.is_some(),
        }
    }

    /// Each unit as one self-contained text for an OpenGL driver.
    pub fn opengl_texts(&self, options: &Options) -> Vec<(base::Stage, glsl::OpenGlText)> {
        let (glsl_options, constants) = (self.glsl_options(options), &options.spec_constants);
        let text = |unit: &glsl::Unit| {
            let suffix = if self.stages.len() > 1 { format!("_{}", unit.stage) } else { String::new() };
            glsl::opengl_text(&self.files, unit, &glsl_options, self.api, constants, &suffix)
        };
        self.units.iter().map(|unit| (unit.stage, text(unit))).collect()
    }

    pub(super) fn compile_glsl(&mut self, options: &Options) {
        if self.units.is_empty() {
            return;
        }
        let output = glsl::compile(&self.files, &self.units, &self.glsl_options(options));
        self.api = output.api;
        self.diagnostics.extend(output.diagnostics);
        for module in output.modules {
            let Some(unit) = self.units.iter().find(|unit| Some(unit.stage) == module.stage) else { continue };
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
