//! The options that the commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use link::Workspace;
use shaderscope::{Api, Diagnostic, Fault, Language, Options, PipelineState, Stage, Target};

use crate::assembly::{AssemblyInput, is_assembly};
use crate::copy::is_copy;
use crate::dxc::DxcFlags;
use crate::failure::{Failure, Outcome, show_message};
use crate::rules::ChangeFlags;
use crate::{files, values};

const LANGUAGES: [(Language, &str); 4] =
    [(Language::Glsl, ""), (Language::Hlsl, ""), (Language::Slang, ""), (Language::Wgsl, "")];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Compiler options")]
pub struct CompilerFlags {
    /// Leave out an optional pass; `shaderscope passes` lists them
    #[arg(long, value_name = "PASS")]
    skip: Vec<String>,
    #[command(flatten)]
    changes: ChangeFlags,
    /// Lanes in a wave [default: 64]
    #[arg(long, value_name = "LANES", value_parser = values::wave_sizes_with_chips())]
    wave: Option<u8>,
    /// Use the NGG geometry path, on chips that have it [default: on]
    #[arg(long)]
    ngg: Option<Switch>,
    /// Compile tessellation control and fragment shaders with separate epilogs
    #[arg(long)]
    epilogs: bool,
    /// Use at most so many VGPRs, and spill what does not fit
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u16>,
    /// The same for SGPRs
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u16>,
    /// The same for R600's GPRs
    #[arg(long, value_name = "N")]
    max_gprs: Option<u16>,
    /// Break the compiler on purpose
    #[arg(long, value_name = "NAME", value_parser = values::faults(&Fault::ALL))]
    fault: Vec<Fault>,
    /// The entry point, in a module that has several; or a Shadertoy project's tab
    #[arg(long, visible_short_alias = 'E', value_name = "NAME")]
    entry: Option<String>,
    /// Run the validator after every pass
    #[arg(long)]
    validate: bool,
    /// The dialect of GLSL [default: inferred]
    #[arg(long, value_parser = values::apis())]
    api: Option<Api>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Set a specialisation constant
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_spec_constant)]
    spec: Vec<(u32, String)>,
    /// Override pipeline state, as in '{"patch_control_points": 4}'
    #[arg(long, value_name = "JSON", value_parser = parse_state)]
    state: Option<StateFields>,
    #[command(flatten)]
    dxc: DxcFlags,
}

/// Some fields of a [`PipelineState`], in its JSON form.
type StateFields = serde_json::Map<String, serde_json::Value>;

/// The state with these fields changed, and the rest kept.
fn overridden(state: &PipelineState, fields: &StateFields) -> serde_json::Result<PipelineState> {
    let mut all = serde_json::json!(state);
    for (key, value) in fields {
        all[key] = value.clone();
    }
    serde_json::from_value(all)
}

/// Links ignore fields that they do not know, but on the command line one is a typing mistake.
fn parse_state(text: &str) -> Result<StateFields, String> {
    let given: StateFields = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let known = serde_json::json!(PipelineState::default());
    if let Some(key) = given.keys().find(|key| known.get(key).is_none()) {
        return Err(format!("there is no state `{key}`; the defaults are {known}"));
    }
    // Only using the values shows whether they have the right types.
    overridden(&PipelineState::default(), &given).map_err(|error| error.to_string())?;
    Ok(given)
}

pub(crate) fn parse_spec_constant(text: &str) -> Result<(u32, String), &'static str> {
    if let Some((id, value)) = text.split_once('=')
        && let Ok(id) = id.parse()
    {
        return Ok((id, value.to_owned()));
    }
    Err("write it as ID=VALUE, such as 0=1.5")
}

impl CompilerFlags {
    /// Adds the flags to the options that a link brought, or to the defaults.
    pub fn add_to(&self, mut options: Options) -> Options {
        options.skip.extend(self.skip.iter().cloned());
        self.changes.add_to(&mut options);
        options.wave = self.wave.or(options.wave);
        options.ngg = self.ngg.map(|switch| switch == Switch::On).or(options.ngg);
        options.epilogs |= self.epilogs;
        options.budget.vgprs = self.max_vgprs.or(options.budget.vgprs);
        options.budget.sgprs = self.max_sgprs.or(options.budget.sgprs);
        options.budget.gprs = self.max_gprs.or(options.budget.gprs);
        options.faults.extend(&self.fault);
        options.entry = self.entry.clone().or(options.entry);
        self.dxc.add_to(&mut options.hlsl);
        options.validate |= self.validate;
        options.api = self.api.or(options.api);
        for define in &self.define {
            // As with a C compiler, a macro without a value is 1.
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            options.defines.push((name.to_owned(), value.to_owned()));
        }
        options.spec_constants.extend(self.spec.iter().cloned());
        if let Some(fields) = &self.state {
            options.state =
                overridden(&options.state, fields).expect("parsing has tried these fields");
        }
        options
    }

    /// Also checks the flags against the chip, and warns of faults.
    pub fn apply(&self, options: Options, target: Target) -> Outcome<Options> {
        self.check(target).map_err(Failure::Usage)?;
        let options = self.add_to(options);
        self.changes.check(&options)?;
        for fault in &options.faults {
            let message = format!("deliberate fault {fault} is on: {}", fault.about());
            show_message(Diagnostic::warning(message));
        }
        Ok(options)
    }

    fn check(&self, target: Target) -> Result<(), String> {
        for name in &self.skip {
            shaderscope::check_optional(name)?;
        }
        self.dxc.shifts()?;
        for define in &self.define {
            if !define.starts_with(|first: char| first.is_alphabetic() || first == '_') {
                return Err(format!("-D {define} does not start with a macro's name"));
            }
        }
        match (self.wave, self.ngg) {
            (Some(32), _) if !target.has_wave32() => Err(format!("{target} has no wave32")),
            (_, Some(Switch::On)) if !target.has_ngg() => Err(format!("{target} has no NGG")),
            (_, Some(Switch::Off)) if !target.has_legacy_geometry() => {
                Err(format!("{target} has only NGG"))
            }
            _ => Ok(()),
        }
    }
}

/// One pipeline, a chip and the options to compile it with.
#[derive(Args)]
pub struct PipelineArguments {
    /// The stages of one pipeline: GLSL, HLSL, Slang, WGSL, SPIR-V, .spvasm or .nir files; or one
    /// .shader_test, permalink, copy or Shadertoy export; or for compile, one file of assembly (.s)
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    /// The chip [default: gfx1030, or a link's own]
    #[arg(long, value_parser = values::targets())]
    target: Option<Target>,
    /// The stage of the first input, whatever its name says; it also picks among entry points
    #[arg(long, value_parser = values::stages())]
    stage: Option<Stage>,
    /// The name or number of one shader, in an export of Shadertoy's that has several
    #[arg(long, value_name = "NAME")]
    shader: Option<String>,
    /// The language of every input [default: inferred]
    #[arg(long, value_parser = values::one_of::<Language>(LANGUAGES))]
    language: Option<Language>,
    /// Also look here for included files
    #[arg(short = 'I', value_name = "FOLDER")]
    pub(crate) include_folders: Vec<PathBuf>,
    #[command(flatten)]
    flags: CompilerFlags,
}

impl PipelineArguments {
    /// All that the workspace was read from: the inputs, and what they include.
    pub fn files(&self, workspace: &Workspace) -> Vec<PathBuf> {
        let sources = workspace.sources.iter().map(|source| PathBuf::from(&source.name));
        self.inputs.iter().cloned().chain(sources).chain(self.flags.changes.files()).collect()
    }

    fn has_assembly(&self) -> bool {
        self.language.is_none()
            && self.inputs.iter().any(|path| is_assembly(path) && !is_copy(path))
    }

    /// Reads the input if it is assembly.
    pub(crate) fn assembly(&self) -> Outcome<Option<AssemblyInput>> {
        if !self.has_assembly() {
            return Ok(None);
        }
        let [path] = &self.inputs[..] else {
            return Err(Failure::Usage("assembly is a whole program, so give it alone".to_owned()));
        };
        let target = self.target.unwrap_or_default();
        self.flags.check(target).map_err(Failure::Usage)?;
        let wave_size = self.flags.wave.unwrap_or(64);
        Ok(Some(AssemblyInput { source: files::read_source(path)?, target, wave_size }))
    }

    /// Reads the inputs, and applies the options on top of what a link brings.
    pub fn workspace(&self) -> Outcome<Workspace> {
        self.workspace_on(Target::default())
    }

    /// `usual` is the chip if neither an option nor a link names one.
    pub fn workspace_on(&self, usual: Target) -> Outcome<Workspace> {
        if self.has_assembly() {
            let error = Diagnostic::error("this command takes no assembly");
            return Err(error
                .with_help("`compile` and `lint` do; `copy` writes assembly that can be run")
                .into());
        }
        let mut workspace = files::open_with(
            &self.inputs,
            &files::Opening {
                shader: self.shader.as_deref(),
                language: self.language,
                include_folders: &self.include_folders,
            },
        )?;
        let has_own_chip = workspace.provenance.is_some()
            || workspace.has_copy()
            || workspace.chips != Workspace::default().chips;
        if let Some(target) = self.target.or((!has_own_chip).then_some(usual)) {
            workspace.chips.choose(target);
        }
        if let Some(first) = workspace.sources.first_mut() {
            let by_profile = self.flags.dxc.profile.and_then(|profile| profile.stage);
            first.stage = self.stage.or(by_profile).or(first.stage);
        }
        workspace.options = self.flags.apply(workspace.options, workspace.chips.main_target())?;
        Ok(workspace)
    }
}
