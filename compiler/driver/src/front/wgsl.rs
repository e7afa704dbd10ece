//! WGSL, which naga turns into SPIR-V.

use std::error::Error;

use base::{Diagnostic, FileId, Options, Span, SpirvModule, Stage};
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};

use super::wgsl_lines::BlankLine;
use super::wgsl_overrides::{missing_value, overridden_sizes, override_values, spec_constants, suspects};
use super::{Code, Front, StageInput, whole_file};

/// Each entry point's overrides cost a copy of the whole module.
const MAX_POINTS_WITH_OVERRIDES: usize = 64;
const MAX_NAMED_POINTS: usize = 8;
const PICK_ONE: &str = "pick one, on the command line with --entry";

/// naga's errors say what is wrong in their innermost cause.
fn describe(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn labelled<'a>(message: String, file: FileId, labels: impl Iterator<Item = (naga::Span, &'a str)>) -> Diagnostic {
    let mut labels = labels.filter_map(|(span, label)| Some((Span::new(file, span.to_range()?), label)));
    let Some((span, label)) = labels.next() else { return Diagnostic::error(message) };
    let error = Diagnostic {
        help: (!label.is_empty() && !message.contains(label)).then(|| label.into()),
        ..Diagnostic::error(message)
    };
    labels.fold(error.at(span), |error, (span, label)| error.with_related(span, label))
}

fn parse(text: &str, file: FileId) -> Result<(naga::Module, ModuleInfo), Diagnostic> {
    if let Some((message, range)) = super::wgsl_depth::excess(text) {
        return Err(Diagnostic::error(message).at(Span::new(file, range)));
    }
    let module =
        naga::front::wgsl::parse_str(text).map_err(|error| labelled(error.message().into(), file, error.labels()))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|error| invalid(&error, file))?))
}

fn invalid(error: &naga::WithSpan<ValidationError>, file: FileId) -> Diagnostic {
    let labels: Vec<_> = error.spans().map(|(span, label)| (*span, &label[..])).collect();
    labelled(describe(error.as_inner()), file, labels.into_iter().rev())
}

fn bad_override(
    error: &PipelineConstantError,
    module: &naga::Module,
    point: &naga::EntryPoint,
    file: FileId,
) -> Diagnostic {
    let places = match error {
        PipelineConstantError::ValidationError(error) if error.spans().len() > 0 => return invalid(error, file),
        PipelineConstantError::NegativeWorkgroupSize => overridden_sizes(module, point),
        _ => suspects(module, point),
    };
    let message = format!("the overrides have values that `{}` cannot take: {}", point.name, describe(error));
    labelled(message, file, places.into_iter().map(|span| (span, "it may be this one")))
}

fn stage_of(point: &naga::EntryPoint) -> Option<Stage> {
    match point.stage {
        naga::ShaderStage::Vertex => Some(Stage::Vertex),
        naga::ShaderStage::Fragment => Some(Stage::Fragment),
        naga::ShaderStage::Compute => Some(Stage::Compute),
        _ => None,
    }
}

/// `module` has had its overrides replaced.
fn translate(
    text: &str,
    mut module: naga::Module,
    info: &ModuleInfo,
    point: &naga::EntryPoint,
) -> Result<Vec<u32>, Diagnostic> {
    let blank = BlankLine::new(&mut module, text);
    let source_code = &blank.source();
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo { source_code, file_name: "wgsl", language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage: point.stage, entry_point: point.name.clone() };
    let words = spv::write_vec(&module, info, &options, Some(&pipeline));
    words.map(|words| blank.restore(&words)).map_err(|error| Diagnostic::error(describe(&error)))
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
        let names: Vec<_> = points.iter().take(MAX_NAMED_POINTS).map(|point| format!("`{}`", point.name)).collect();
        let (names, rest) = (names.join(", "), if points.len() > names.len() { " and more" } else { "" });
        Diagnostic::error(format!("the entry points {names}{rest} do not make one pipeline")).with_help(PICK_ONE)
    })
}

impl Front {
    pub(super) fn add_wgsl(&mut self, file: FileId, only: Option<Stage>, options: &Options) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let info = &mut self.inputs[file.index()];
        let (parsed, analysis) = parse(text, file)?;
        let describe_point = |point: &naga::EntryPoint| Some((point.name.clone(), stage_of(point)?));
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
            let excess =
                format!("overrides are checked for a limit of {MAX_POINTS_WITH_OVERRIDES} entry points at once");
            return Err(Diagnostic::error(excess).with_help(PICK_ONE));
        }
        for point in points {
            let words = match process_overrides(&parsed, &analysis, Some((point.stage, &point.name)), &values) {
                Ok((module, analysis)) => translate(text, module.into_owned(), &analysis, point)?,
                Err(PipelineConstantError::MissingValue(key)) => {
                    open_choice.get_or_insert_with(|| missing_value(&parsed, &key, file));
                    continue;
                }
                Err(error) => return Err(bad_override(&error, &parsed, point, file)),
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
