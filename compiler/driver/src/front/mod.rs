//! Runs the front ends: every input but NIR text becomes SPIR-V, one module for each stage. None of this depends on the chip.

mod dialects;
mod glsl_units;
#[cfg(feature = "wgsl")]
mod wgsl;

use core_pipeline::{Api, Options, Stage};
use core_source::{Content, Diagnostic, FileId, Language, Source, SourceFile, Span, SpirvModule};
use request::InputInfo;
use shader_test::ShaderTest;

use crate::input::{self, MAX_SOURCE_BYTES};

pub(crate) enum Code {
    Spirv {
        module: SpirvModule,
        entry: Option<String>,
    },
    /// The `index`th shader of a NIR dump. It is read again for each chip, whose trace must know its lines.
    Nir {
        text: std::rc::Rc<str>,
        index: usize,
    },
}

pub(crate) struct StageInput {
    pub stage: Stage,
    pub file: FileId,
    pub code: Code,
}

impl StageInput {
    pub fn whole_file(&self) -> Span {
        whole_file(self.file)
    }
}

/// Stands for a file when no place in it is known.
fn whole_file(file: FileId) -> Span {
    Span::new(file, 0..0)
}

#[derive(Default)]
pub(crate) struct Front {
    /// The request's sources (a binary has no text), and then those that were found in them or made for them.
    pub files: Vec<SourceFile>,
    pub inputs: Vec<InputInfo>,
    /// In pipeline order.
    pub stages: Vec<StageInput>,
    pub api: Api,
    pub diagnostics: Vec<Diagnostic>,
    /// The `.shader_test` among the inputs.
    pub test: Option<ShaderTest>,
    units: Vec<glsl::Unit>,
    /// Known once the units are compiled.
    glsl_dialect: Option<glsl::Dialect>,
    /// What valid inputs leave to the user. It keeps them from being compiled, but not from passing [`check`].
    open_choices: Vec<Diagnostic>,
}

impl Front {
    pub fn new(sources: &[Source], options: &Options) -> Self {
        let mut front = Self::read(sources, options);
        front.diagnostics.append(&mut front.open_choices);
        if !front.is_refused() {
            front.compile_glsl(options);
        }
        if !front.is_refused() {
            front.stages.sort_by_key(|input| input.stage);
            front.diagnostics.extend(front.check_stages(options).err());
            front.warn_of_unknown_constants(options);
        }
        front.name_dialects(options);
        front
    }

    fn name_dialects(&mut self, options: &Options) {
        dialects::explain(
            &self.files[..self.inputs.len()],
            !options.defines.is_empty(),
            &mut self.diagnostics,
        );
    }

    pub fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn into_report(mut self) -> request::Report {
        let embedded_files = self.files.split_off(self.inputs.len());
        let Self { inputs, api, diagnostics, .. } = self;
        request::Report { inputs, embedded_files, api, diagnostics, ..Default::default() }
    }

    /// Does everything but compile GLSL, whose units have to be compiled together.
    fn read(sources: &[Source], options: &Options) -> Self {
        let mut front = Self { api: options.api.unwrap_or_default(), ..Self::default() };
        for source in sources {
            front.files.push(SourceFile::new(&source.name, source.content.text()));
        }
        for (source, file) in sources.iter().zip((0..).map(FileId)) {
            let (stages, entry_points, spec_constants) = Default::default();
            front.inputs.push(InputInfo {
                file,
                language: Language::Glsl,
                stages,
                entry_points,
                spec_constants,
            });
            if let Err(error) = front.read_source(source, file, sources, options) {
                front.diagnostics.push(error.at(whole_file(file)));
            }
        }
        front
    }

    fn read_source(
        &mut self,
        source: &Source,
        file: FileId,
        all: &[Source],
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let bytes = match &source.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        };
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(input::too_large(&source.name));
        }
        let language = input::language_of(source, all)?;
        self.inputs[file.index()].language = language;
        let text = &self.files[file.index()].text;
        let module = match language {
            Language::GlslHeader => return Ok(()),
            Language::Glsl => return self.add_glsl(source, file, options),
            Language::ShaderTest => return self.add_shader_test(file),
            Language::Nir => return self.add_nir(file),
            #[cfg(feature = "wgsl")]
            Language::Wgsl => return self.add_wgsl(file, source.stage, options),
            Language::SpirvAssembly => spirv::assemble(text, file)?,
            Language::SpirvBinary if bytes.len() % 4 != 0 => {
                return Err(Diagnostic::error(
                    "the SPIR-V is damaged: it is not a whole number of words",
                ));
            }
            Language::SpirvBinary => SpirvModule {
                words: input::spirv_words(bytes).into_iter().flatten().collect(),
                ..Default::default()
            },
            absent => {
                return Err(Diagnostic::error(format!("this build has no front end for {absent}")));
            }
        };
        self.add_spirv(SpirvModule { stage: source.stage, ..module }, file, options)
    }

    fn add_nir(&mut self, file: FileId) -> Result<(), Diagnostic> {
        let text: std::rc::Rc<str> = self.files[file.index()].text[..].into();
        for (index, shader) in
            nir::parse(&text, file, &core_listing::Trace::default())?.iter().enumerate()
        {
            self.inputs[file.index()].stages.push(shader.stage());
            self.stages.push(StageInput {
                stage: shader.stage(),
                file,
                code: Code::Nir { text: text.clone(), index },
            });
        }
        Ok(())
    }

    fn add_spirv(
        &mut self,
        mut module: SpirvModule,
        file: FileId,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let reflection = spirv::reflect(&module, FileId(self.files.len() as u32))?;
        self.files.extend(reflection.files);
        module.spans.resize(module.spans.len().max(reflection.spans.len()), None);
        module
            .spans
            .iter_mut()
            .zip(reflection.spans)
            .for_each(|(span, embedded)| *span = embedded.or(*span));
        // One name serves the whole pipeline, so it applies only where there is a choice.
        let entry = options.entry.clone().filter(|_| reflection.entry_points.len() > 1);
        let info = &mut self.inputs[file.index()];
        (info.entry_points, info.spec_constants) =
            (reflection.entry_points, reflection.spec_constants);
        let stage = match reflection.stage {
            Some(only) if entry.is_none() => only,
            _ => spirv::entry_stage(&module, entry.as_deref())?,
        };
        info.stages.push(stage);
        self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry } });
        Ok(())
    }

    /// Only a warning, since a value stays set on the page while its constant is being edited away.
    fn warn_of_unknown_constants(&mut self, options: &Options) {
        for id in options.spec_constants.keys() {
            if self
                .inputs
                .iter()
                .flat_map(|input| &input.spec_constants)
                .all(|constant| constant.id != *id)
            {
                self.diagnostics.push(Diagnostic::warning(format!(
                    "no specialisation constant has the id {id}"
                )));
            }
        }
    }

    fn check_stages(&self, options: &Options) -> Result<(), Diagnostic> {
        let names =
            || self.inputs.iter().flat_map(|input| &input.entry_points).map(|entry| &entry.0);
        if let Some(entry) = options
            .entry
            .as_ref()
            .filter(|&entry| entry != "main" && names().all(|name| name != entry))
        {
            return Err(Diagnostic::error(format!("no input has an entry point named `{entry}`")));
        }
        if self.stages.is_empty() {
            return Err(Diagnostic::error("there is no shader to compile"));
        }
        for [first, second] in self.stages.array_windows() {
            let [one, other] = [first, second].map(|input| &self.files[input.file.index()].name);
            let message = if first.stage == second.stage {
                format!(
                    "{one} and {other} are both {} shaders, and a pipeline has one of each",
                    first.stage.long_name()
                )
            } else if second.stage == Stage::Compute {
                format!(
                    "a compute shader cannot share a pipeline with a {} shader",
                    first.stage.long_name()
                )
            } else {
                continue;
            };
            return Err(Diagnostic::error(message).at(second.whole_file()));
        }
        Ok(())
    }
}

/// Runs the front end alone on each compilation unit. GLSL needs no `main` here, and nothing is linked.
pub fn check(sources: &[Source], options: &Options) -> request::Report {
    let mut front = Front::read(sources, options);
    if front.inputs.iter().all(|input| input.language == Language::GlslHeader)
        && !front.is_refused()
    {
        let help =
            "to check a header by itself, give it a stage; on the command line, with --stage";
        front.diagnostics.push(Diagnostic::error("there is no shader to check").with_help(help));
    }
    front.check_glsl(options);
    for stage in &front.stages {
        let mut session = core_session::Session::new(core_pipeline::Target::default(), options);
        front.diagnostics.extend(crate::build::translate(stage, &mut session).err());
    }
    front.name_dialects(options);
    front.into_report()
}

/// The SPIR-V words of each stage that has any, in pipeline order.
pub fn to_spirv(
    sources: &[Source],
    options: &Options,
) -> Result<Vec<(Stage, Vec<u32>)>, Vec<Diagnostic>> {
    let front = Front::new(sources, options);
    if front.is_refused() {
        return Err(front.diagnostics);
    }
    let words = |input: StageInput| {
        let Code::Spirv { module, .. } = input.code else { return None };
        Some((input.stage, module.words))
    };
    Ok(front.stages.into_iter().filter_map(words).collect())
}
