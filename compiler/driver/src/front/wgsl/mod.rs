//! WGSL, which naga turns into SPIR-V.

mod depth;
mod discard;
mod errors;
mod gaps;
mod lines;
mod overrides;
mod pointers;
mod tokens;
mod walk;

use core_pipeline::{Options, Stage};
use core_source::{Diagnostic, FileId, Span, SpirvModule};
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ArraySize, TypeInner};

use super::{Code, Front, StageInput, whole_file};
use errors::{Reporter, describe};
use gaps::Completed;
use lines::BlankLine;
use overrides::{missing_value, overridden_sizes, override_values, spec_constants, suspects};

/// Each entry point's overrides cost a copy of the whole module.
const MAX_POINTS_WITH_OVERRIDES: usize = 64;
const MAX_CAPABILITY: u32 = 8191;
const MAX_NAMED_POINTS: usize = 8;
const PICK_ONE: &str = "pick one, on the command line with --entry";

fn parse(reporter: &Reporter) -> Result<(naga::Module, ModuleInfo), Diagnostic> {
    let mut module = naga::front::wgsl::parse_str(&reporter.source.text)
        .map_err(|error| reporter.unparsed(&error))?;
    let validate = |module: &naga::Module| {
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module);
        info.map_err(|error| reporter.invalid(&error, Some(module)))
    };
    gaps::unsign_lane_numbers(&mut module);
    let mut info = validate(&module)?;
    if pointers::pass_parts_by_copy(&mut module) {
        info = validate(&module)?;
    }
    reporter.source.move_added_statements(&mut module);
    gaps::lower_external_textures(&mut module, &info, reporter.file)?;
    Ok((module, info))
}

fn bad_override(
    error: &PipelineConstantError,
    module: &naga::Module,
    point: &naga::EntryPoint,
    reporter: &Reporter,
) -> Diagnostic {
    let places = match error {
        PipelineConstantError::ValidationError(error) if error.spans().len() > 0 => {
            return reporter.invalid(error, None);
        }
        PipelineConstantError::NegativeWorkgroupSize => overridden_sizes(module, point),
        _ => suspects(module, point),
    };
    let message =
        format!("the overrides have values that `{}` cannot take: {}", point.name, describe(error));
    reporter.labelled(message, places.into_iter().map(|span| (span, "it may be this one")))
}

fn stage_of(point: &naga::EntryPoint) -> Option<Stage> {
    match point.stage {
        naga::ShaderStage::Vertex => Some(Stage::Vertex),
        naga::ShaderStage::Fragment => Some(Stage::Fragment),
        naga::ShaderStage::Compute => Some(Stage::Compute),
        _ => None,
    }
}

/// WGSL lets no access reach outside what it names.
fn bounds_checks(module: &naga::Module) -> BoundsCheckPolicies {
    use BoundsCheckPolicy::*;
    // An array of bindings, which is wgpu's own, need not have a length to check against.
    let lacks_length = |ty: &naga::Type| {
        matches!(ty.inner, TypeInner::BindingArray { size: ArraySize::Dynamic, .. })
    };
    let binding_array =
        if module.types.iter().any(|(_, ty)| lacks_length(ty)) { Unchecked } else { Restrict };
    // For clamped coordinates that are unsigned, naga writes invalid SPIR-V.
    BoundsCheckPolicies {
        index: Restrict,
        buffer: Restrict,
        image_load: ReadZeroSkipWrite,
        binding_array,
    }
}

/// All but the one for packed dot products, which `spirv_to_nir` lacks. naga then spells those out.
fn capabilities() -> impl Iterator<Item = spv::Capability> {
    let all = (0..=MAX_CAPABILITY).filter_map(spv::Capability::from_u32);
    all.filter(|&capability| capability != spv::Capability::DotProduct)
}

/// `module` has had its overrides replaced.
fn translate(
    text: &str,
    mut module: naga::Module,
    info: &ModuleInfo,
    point: &naga::EntryPoint,
) -> Result<Vec<u32>, Diagnostic> {
    discard::mark(&mut module);
    let blank = BlankLine::new(&mut module, text);
    let source_code = &blank.source();
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: bounds_checks(&module),
        capabilities: Some(capabilities().collect()),
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo {
            source_code,
            file_name: "wgsl",
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    let pipeline =
        spv::PipelineOptions { shader_stage: point.stage, entry_point: point.name.clone() };
    let words = spv::write_vec(&module, info, &options, Some(&pipeline));
    let words = words.map_err(|error| Diagnostic::error(describe(&error)))?;
    Ok(discard::demote_at_marks(blank.restore(&words)))
}

/// A file usually holds a whole pipeline, so all its entry points are taken unless a name or a stage is chosen.
fn choose<'a>(
    points: &'a [naga::EntryPoint],
    only: Option<Stage>,
    options: &Options,
) -> Result<Vec<&'a naga::EntryPoint>, Diagnostic> {
    let is_named = |point: &naga::EntryPoint| Some(&point.name) == options.entry.as_ref();
    let has_named = points.iter().any(is_named);
    let named = points.iter().filter(|point| !has_named || is_named(point));
    let chosen: Vec<_> = named.filter(|point| only.is_none() || stage_of(point) == only).collect();
    let Some(stage) = only.filter(|_| chosen.is_empty()) else { return Ok(chosen) };
    let name = options.entry.as_ref().map_or(String::new(), |name| format!(" named `{name}`"));
    Err(Diagnostic::error(format!("the WGSL has no {} entry point{name}", stage.long_name())))
}

fn clash(points: &[&naga::EntryPoint]) -> Option<Diagnostic> {
    let clashes = |(index, point): (usize, &&naga::EntryPoint)| {
        points[..index].iter().any(|earlier| earlier.stage == point.stage)
            || points.len() > 1 && stage_of(point) == Some(Stage::Compute)
    };
    points.iter().enumerate().any(clashes).then(|| {
        let names: Vec<_> =
            points.iter().take(MAX_NAMED_POINTS).map(|point| format!("`{}`", point.name)).collect();
        let (names, rest) =
            (names.join(", "), if points.len() > names.len() { " and more" } else { "" });
        Diagnostic::error(format!("the entry points {names}{rest} do not make one pipeline"))
            .with_help(PICK_ONE)
    })
}

impl Front {
    pub(super) fn add_wgsl(
        &mut self,
        file: FileId,
        only: Option<Stage>,
        options: &Options,
    ) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let info = &mut self.inputs[file.index()];
        if let Some((message, range)) = depth::excess(text) {
            return Err(Diagnostic::error(message).at(Span::new(file, range)));
        }
        let reporter = Reporter { source: &Completed::new(text), file };
        let (parsed, analysis) = parse(&reporter)?;
        let describe_point =
            |point: &naga::EntryPoint| Some((point.name.clone(), stage_of(point)?));
        info.entry_points = parsed.entry_points.iter().filter_map(describe_point).collect();
        info.spec_constants = spec_constants(&parsed).collect();
        let values = override_values(&info.spec_constants, options)?;
        let points = choose(&parsed.entry_points, only, options)?;
        let mut open_choice = clash(&points).map(|error| error.at(whole_file(file)));
        // Each entry point costs a walk of the whole module, and only overrides can still make one invalid.
        if open_choice.is_some() && parsed.overrides.is_empty() {
            info.stages.extend(points.into_iter().filter_map(stage_of));
            self.open_choices.extend(open_choice);
            return Ok(());
        }
        if points.len() > MAX_POINTS_WITH_OVERRIDES {
            let excess = format!(
                "overrides are checked for a limit of {MAX_POINTS_WITH_OVERRIDES} entry points at once"
            );
            return Err(Diagnostic::error(excess).with_help(PICK_ONE));
        }
        for point in points {
            let words = match process_overrides(
                &parsed,
                &analysis,
                Some((point.stage, &point.name)),
                &values,
            ) {
                Ok((module, analysis)) => translate(text, module.into_owned(), &analysis, point)?,
                Err(PipelineConstantError::MissingValue(key)) => {
                    open_choice.get_or_insert_with(|| missing_value(&parsed, &key, file));
                    continue;
                }
                Err(error) => return Err(bad_override(&error, &parsed, point, &reporter)),
            };
            let mut module = SpirvModule { words, ..SpirvModule::default() };
            // The source that naga embeds is this very file.
            module.spans = spirv::reflect(&module, file)?.spans;
            let stage = spirv::entry_stage(&module, None)?;
            info.stages.push(stage);
            self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry: None } });
        }
        self.open_choices.extend(open_choice);
        Ok(())
    }
}
