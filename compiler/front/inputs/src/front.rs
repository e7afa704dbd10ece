//! Hands each source to its front end, and checks that the stages that come back make a pipeline.

use std::rc::Rc;

use core_listing::Trace;
use core_pipeline::{Api, Options, Stage, Target};
use core_session::Session;
use core_source::{Diagnostic, FileId, Language, Source, SourceFile, Span, SpirvModule};
use request::{InputInfo, Report};
use shader_test::ShaderTest;
use shadertoy::Project;

use crate::copies::CopyInput;
use crate::stage::{Code, StageInput};
use crate::{dialects, open, recognise};

/// How many entry points a message names.
const MAX_NAMED: usize = 12;

/// All that the front ends make of the sources of one pipeline.
#[derive(Default)]
pub struct Front {
    /// The sources (a binary has no text), and then the files that were found in them or made for
    /// them.
    pub files: Vec<SourceFile>,
    /// What each source was taken for.
    pub inputs: Vec<InputInfo>,
    /// In pipeline order.
    pub stages: Vec<StageInput>,
    /// In the order of their files.
    pub copies: Vec<CopyInput>,
    pub api: Api,
    pub diagnostics: Vec<Diagnostic>,
    /// The `.shader_test` among the inputs.
    pub test: Option<ShaderTest>,
    /// The Shadertoy project that the inputs make. `stages` has one of its tabs.
    pub project: Option<Project>,
    /// They wait until the chosen tab is compiled, so that its own errors are not left out.
    pub(crate) other_tabs_diagnostics: Vec<Diagnostic>,
    pub(crate) glsl_units: Vec<glsl::Unit>,
    /// Known once the units are compiled.
    pub(crate) glsl_dialect: Option<glsl::Dialect>,
    /// What valid inputs leave to the user, such as which entry point is meant. It keeps them from
    /// being compiled, but not from passing [`check`].
    pub(crate) open_choices: Vec<Diagnostic>,
}

/// Runs the front end alone on each compilation unit. GLSL needs no `main` here, and nothing is
/// linked.
pub fn check(sources: &[Source], options: &Options) -> Report {
    let mut front = Front::read(sources, options);
    let has_only_headers = front.inputs.iter().all(|input| input.language.is_header());
    if has_only_headers && !front.is_refused() {
        let help =
            "to check a header by itself, give it a stage; on the command line, with --stage";
        front.diagnostics.push(Diagnostic::error("there is no shader to check").with_help(help));
    }
    front.check_glsl(options);
    front.diagnostics.append(&mut front.other_tabs_diagnostics);
    // The other languages are in `stages` by now, and are checked by translating them.
    for stage in &front.stages {
        let mut session = Session::new(Target::default(), options);
        if let Err(error) = stage.to_nir(&mut session) {
            front.diagnostics.push(error);
        }
    }
    front.name_dialects(options);
    front.report()
}

/// The language of the first source that this build cannot read for want of a cargo feature.
pub fn language_without_front_end(sources: &[Source]) -> Option<Language> {
    let is_absent = |language: &Language| match language {
        Language::Hlsl | Language::Slang => !cfg!(feature = "hlsl"),
        Language::Wgsl => !cfg!(feature = "wgsl"),
        Language::Assembly | Language::Copy => !cfg!(feature = "workbench"),
        _ => false,
    };
    sources.iter().filter_map(|source| recognise::language_of(source, sources).ok()).find(is_absent)
}

/// The SPIR-V words of each stage that has any, in pipeline order.
pub fn to_spirv(
    sources: &[Source],
    options: &Options,
) -> Result<Vec<(Stage, Vec<u32>)>, Vec<Diagnostic>> {
    let front = Front::new(sources, options);
    if front.is_refused() { Err(front.diagnostics) } else { Ok(front.spirv_words()) }
}

impl Front {
    /// Errors are in `diagnostics`. A step is left out once an earlier one has failed, since its
    /// own errors would only follow from those.
    pub fn new(sources: &[Source], options: &Options) -> Self {
        let mut front = Self::read(sources, options);
        // A misspelt name is the likely reason why a choice is still open.
        match front.check_entry(options) {
            Err(error) if !front.open_choices.is_empty() => front.diagnostics.push(error),
            _ => front.diagnostics.append(&mut front.open_choices),
        }
        if !front.is_refused() {
            front.compile_glsl(options);
            front.diagnostics.append(&mut front.other_tabs_diagnostics);
        }
        if !front.is_refused() {
            front.stages.sort_by_key(|input| input.stage);
            if let Err(error) = front.check_entry(options).and_then(|()| front.check_stages()) {
                front.diagnostics.push(error);
            }
            front.choose_copies();
            front.warn_of_unknown_constants(options);
        }
        front.name_dialects(options);
        front
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    pub fn is_refused(&self) -> bool {
        self.first_error().is_some()
    }

    pub fn has_stage(&self, stage: Stage) -> bool {
        self.stages.iter().any(|input| input.stage == stage)
    }

    /// Whether it is a shader for Shadertoy, which has `mainImage` in place of `main`.
    pub fn is_shadertoy(&self) -> bool {
        self.files.iter().any(|file| glsl::is_shadertoy(&file.text))
    }

    pub fn spirv_words(&self) -> Vec<(Stage, Vec<u32>)> {
        let words_of = |input: &StageInput| Some((input.stage, input.spirv()?.words.clone()));
        self.stages.iter().filter_map(words_of).collect()
    }

    /// The part of a report that does not depend on a chip.
    pub fn report(&self) -> Report {
        Report {
            inputs: self.inputs.clone(),
            embedded_files: self.files[self.inputs.len()..].to_vec(),
            api: self.api,
            diagnostics: self.diagnostics.clone(),
            ..Report::default()
        }
    }

    /// Does everything but compile GLSL, whose units have to be compiled together.
    fn read(sources: &[Source], options: &Options) -> Self {
        let mut front = Self { api: options.api.unwrap_or_default(), ..Self::default() };
        // All sources get their file ids first: reading one may add files, or include a later one.
        for source in sources {
            front.files.push(SourceFile::new(&source.name, source.content.text()));
        }
        for (index, source) in sources.iter().enumerate() {
            let file = FileId(index as u32);
            front.inputs.push(InputInfo {
                file,
                language: Language::Glsl,
                stages: Vec::new(),
                entry_points: Vec::new(),
                spec_constants: Vec::new(),
                copy: None,
            });
            if let Err(error) = front.read_source(source, file, sources, options) {
                front.diagnostics.push(error.at(Span::whole_file(file)));
            }
        }
        front.choose_tab(options);
        front
    }

    fn read_source(
        &mut self,
        source: &Source,
        file: FileId,
        all: &[Source],
        options: &Options,
    ) -> Result<(), Diagnostic> {
        open::check_size(&source.name, source.content.bytes())?;
        let language = recognise::language_of(source, all)?;
        self.inputs[file.index()].language = language;
        match language {
            Language::GlslHeader | Language::HlslHeader => Ok(()),
            #[cfg(feature = "hlsl")]
            Language::Hlsl | Language::Slang => {
                self.add_hlsl(source, file, options);
                Ok(())
            }
            Language::Glsl => self.add_glsl(source, file, options),
            Language::ShaderTest => self.add_shader_test(file),
            Language::Nir => self.add_nir(source, file),
            #[cfg(feature = "wgsl")]
            Language::Wgsl => self.add_wgsl(source, file, options),
            #[cfg(feature = "workbench")]
            Language::Copy => self.add_copy(source, file),
            #[cfg(feature = "workbench")]
            Language::Assembly if all.len() == 1 => Ok(()),
            #[cfg(feature = "workbench")]
            Language::Assembly => {
                let error = Diagnostic::error("assembly is a whole program, so give it alone");
                Err(error.with_help("if it is a copy, put back its first line, `// copy form=…`"))
            }
            Language::SpirvAssembly => {
                let module = spirv::assemble(source.content.text(), file)?;
                self.add_spirv(SpirvModule { stage: source.stage, ..module }, file, options)
            }
            Language::SpirvBinary => {
                let module = open::spirv_module(source.content.bytes())?;
                self.add_spirv(SpirvModule { stage: source.stage, ..module }, file, options)
            }
            absent => Err(Diagnostic::error(format!("this build has no front end for {absent}"))),
        }
    }

    /// The id that the next file to be added will have.
    pub(crate) fn next_file(&self) -> FileId {
        FileId(self.files.len() as u32)
    }

    pub(crate) fn add_stage(&mut self, stage: Stage, file: FileId, code: Code) {
        self.inputs[file.index()].stages.push(stage);
        self.stages.push(StageInput { stage, file, code });
    }

    fn add_nir(&mut self, source: &Source, file: FileId) -> Result<(), Diagnostic> {
        let text: Rc<str> = source.content.text().into();
        let shaders = nir::parse(&text, file, &Trace::default())?;
        for (index, shader) in shaders.iter().enumerate() {
            self.add_stage(shader.stage(), file, Code::Nir { text: Rc::clone(&text), index });
        }
        Ok(())
    }

    #[cfg(feature = "wgsl")]
    fn add_wgsl(
        &mut self,
        source: &Source,
        file: FileId,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let info = &mut self.inputs[file.index()];
        let output = wgsl::compile(source, info, options)?;
        for (stage, module) in output.modules {
            self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry: None } });
        }
        self.open_choices.extend(output.open_choice);
        Ok(())
    }

    fn add_spirv(
        &mut self,
        mut module: SpirvModule,
        file: FileId,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let reflection = spirv::reflect(&module, self.next_file())?;
        self.files.extend(reflection.files);

        // A place in source that the module embeds means more to the user than one in its assembly.
        module.spans.resize(module.spans.len().max(reflection.spans.len()), None);
        for (span, embedded) in module.spans.iter_mut().zip(reflection.spans) {
            *span = embedded.or(*span);
        }

        // One name serves the whole pipeline, so it applies only where there is a choice.
        let has_choice = reflection.entry_points.len() > 1;
        let entry = if has_choice { options.entry.clone() } else { None };
        let info = &mut self.inputs[file.index()];
        info.entry_points = reflection.entry_points;
        info.spec_constants = reflection.spec_constants;

        let stage = match reflection.stage {
            Some(only) if entry.is_none() => only,
            _ => spirv::entry_stage(&module, entry.as_deref())?,
        };
        self.add_stage(stage, file, Code::Spirv { module, entry });
        Ok(())
    }

    fn check_entry(&self, options: &Options) -> Result<(), Diagnostic> {
        let Some(entry) = &options.entry else { return Ok(()) };
        // GLSL lists no entry points, since its own is always `main`.
        let declared = || self.inputs.iter().flat_map(|input| &input.entry_points);
        let is_known = |entry: &str| entry == "main" || declared().any(|(name, _)| name == entry);
        if self.project.is_some() || is_known(entry) {
            return Ok(());
        }
        let Some(unknown) = entry.split(',').map(str::trim).find(|entry| !is_known(entry)) else {
            return Ok(());
        };
        let mut error = Diagnostic::error(format!("no input has an entry point named `{unknown}`"));
        let names: Vec<_> =
            declared().take(MAX_NAMED).map(|(name, _)| format!("`{name}`")).collect();
        if !names.is_empty() {
            error = error.with_help(format!("there is {}", names.join(", ")));
        }
        Err(error)
    }

    /// The stages are sorted, so any two that clash are neighbours, and a compute shader is last.
    fn check_stages(&self) -> Result<(), Diagnostic> {
        if let ([], [copy, ..]) = (&self.stages[..], &self.copies[..]) {
            let error = Diagnostic::error("this copy has come without its original").at(copy.span);
            return Err(error.with_help("add the shaders that it was made from"));
        }
        if self.stages.is_empty() && self.assembly().is_none() {
            return Err(Diagnostic::error("there is no shader to compile"));
        }
        for [first, second] in self.stages.array_windows() {
            let stage = first.stage.long_name();
            let message = if first.stage == second.stage {
                let one = &self.files[first.file.index()].name;
                let other = &self.files[second.file.index()].name;
                format!(
                    "{one} and {other} are both {stage} shaders, and a pipeline has one of each"
                )
            } else if second.stage == Stage::Compute {
                format!("a compute shader cannot share a pipeline with a {stage} shader")
            } else if second.stage.is_mesh_shading() && !first.stage.is_mesh_shading() {
                let other = second.stage.long_name();
                format!("a {other} shader cannot share a pipeline with a {stage} shader")
            } else if (first.stage, second.stage) == (Stage::Task, Stage::Fragment) {
                "a task shader needs a mesh shader between it and the fragment shader".to_owned()
            } else {
                continue;
            };
            return Err(Diagnostic::error(message).at(Span::whole_file(second.file)));
        }
        Ok(())
    }

    /// Only a warning, since a value stays set on the page while its constant is being edited away.
    fn warn_of_unknown_constants(&mut self, options: &Options) {
        for &id in options.spec_constants.keys() {
            let mut declared = self.inputs.iter().flat_map(|input| &input.spec_constants);
            if !declared.any(|constant| constant.id == id) {
                let message = format!("no specialisation constant has the id {id}");
                self.diagnostics.push(Diagnostic::warning(message));
            }
        }
    }

    fn name_dialects(&mut self, options: &Options) {
        // A copy's header says what it is, however much its text looks like a log of Mesa's.
        let is_in_copy = |diagnostic: &Diagnostic| {
            let input = diagnostic.span.and_then(|span| self.inputs.get(span.file.index()));
            input.is_some_and(|input| input.language == Language::Copy)
        };
        if self.diagnostics.iter().any(is_in_copy) {
            return;
        }
        let sources = &self.files[..self.inputs.len()];
        dialects::explain(sources, !options.defines.is_empty(), &mut self.diagnostics);
    }
}
