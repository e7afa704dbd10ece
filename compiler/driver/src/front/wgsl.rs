//! WGSL, which naga turns into SPIR-V.

use std::error::Error;

use base::pipeline::ScalarKind;
use base::report::SpecConstant;
use base::{Diagnostic, FileId, Options, Span, SpirvModule, Stage};
use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Literal};

use super::{Code, Front, StageInput};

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
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        let labels: Vec<_> = error.spans().map(|(span, label)| (*span, &label[..])).collect();
        labelled(describe(error.as_inner()), file, labels.into_iter().rev())
    })?;
    Ok((module, info))
}

/// The overrides that have an `@id`.
fn spec_constants(module: &naga::Module) -> impl Iterator<Item = SpecConstant> {
    module.overrides.iter().filter_map(|(_, constant)| {
        let kind = match module.types[constant.ty].inner.scalar_kind()? {
            naga::ScalarKind::Bool => ScalarKind::Bool,
            naga::ScalarKind::Sint => ScalarKind::Int,
            naga::ScalarKind::Uint => ScalarKind::Uint,
            _ => ScalarKind::Float,
        };
        let default = match constant.init.map(|init| &module.global_expressions[init]) {
            Some(Expression::Literal(Literal::Bool(value))) => value.to_string(),
            Some(Expression::Literal(Literal::I32(value))) => value.to_string(),
            Some(Expression::Literal(Literal::U32(value))) => value.to_string(),
            Some(Expression::Literal(Literal::F32(value))) => value.to_string(),
            _ => String::new(),
        };
        Some(SpecConstant { id: constant.id?.into(), name: constant.name.clone().unwrap_or_default(), kind, default })
    })
}

/// naga takes every value as a float, and would round one that the constant cannot hold.
fn parse_value(text: &str, kind: ScalarKind) -> Option<f64> {
    match (kind, text) {
        (ScalarKind::Bool, "false" | "0") => Some(0.0),
        (ScalarKind::Bool, "true" | "1") => Some(1.0),
        (ScalarKind::Bool, _) => None,
        (ScalarKind::Int, _) => text.parse::<i32>().ok().map(f64::from),
        (ScalarKind::Uint, _) => text.parse::<u32>().ok().map(f64::from),
        _ => text.parse::<f32>().ok().filter(|value| value.is_finite()).map(f64::from),
    }
}

fn override_values(constants: &[SpecConstant], options: &Options) -> Result<PipelineConstants, Diagnostic> {
    let given = constants.iter().filter_map(|constant| Some((constant, options.spec_constants.get(&constant.id)?)));
    given
        .map(|(SpecConstant { id, kind, .. }, text)| {
            let wrong = || Diagnostic::error(format!("`{text}` is no value for specialisation constant {id}"));
            Ok((id.to_string(), parse_value(text.trim(), *kind).ok_or_else(wrong)?))
        })
        .collect()
}

fn is_of_stage(point: &naga::EntryPoint, stage: Stage) -> bool {
    use naga::ShaderStage::{Compute, Fragment, Vertex};
    matches!((point.stage, stage), (Vertex, Stage::Vertex) | (Fragment, Stage::Fragment) | (Compute, Stage::Compute))
}

fn translate(
    text: &str,
    (module, info): &(naga::Module, ModuleInfo),
    point: &naga::EntryPoint,
    values: &PipelineConstants,
) -> Result<Vec<u32>, Diagnostic> {
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo { source_code: text, file_name: "wgsl", language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    };
    let refuse = |error: &dyn Error| Diagnostic::error(describe(error));
    let only = Some((point.stage, &point.name[..]));
    let (module, info) =
        pipeline_constants::process_overrides(module, info, only, values).map_err(|error| refuse(&error))?;
    let pipeline = spv::PipelineOptions { shader_stage: point.stage, entry_point: point.name.clone() };
    spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| refuse(&error))
}

impl Front {
    /// A file usually holds a whole pipeline, so all its entry points are taken unless a name or a stage is chosen.
    pub(super) fn add_wgsl(&mut self, file: FileId, only: Option<Stage>, options: &Options) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let info = &mut self.inputs[file.index()];
        let parsed = parse(text, file)?;
        info.spec_constants = spec_constants(&parsed.0).collect();
        let values = override_values(&info.spec_constants, options)?;
        let (points, is_named) = (&parsed.0.entry_points, |name: &String| Some(name) == options.entry.as_ref());
        let has_named = points.iter().any(|point| is_named(&point.name));
        let named = points.iter().filter(|point| !has_named || is_named(&point.name));
        for point in named.filter(|point| only.is_none_or(|stage| is_of_stage(point, stage))) {
            let mut module = SpirvModule { words: translate(text, &parsed, point, &values)?, ..SpirvModule::default() };
            // The source that naga embeds is this very file.
            module.spans = spirv::reflect(&module, file)?.spans;
            let stage = spirv::entry_stage(&module, None)?;
            info.entry_points.push((point.name.clone(), stage));
            info.stages.push(stage);
            self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry: None } });
        }
        if let Some(stage) = only.filter(|_| info.stages.is_empty()) {
            let name = options.entry.as_ref().map_or(String::new(), |name| format!(" named `{name}`"));
            return Err(Diagnostic::error(format!("the WGSL has no {} entry point{name}", stage.long_name())));
        }
        let stages = &info.stages;
        let clashes = |(index, stage): (usize, &Stage)| {
            stages[..index].contains(stage) || stages.len() > 1 && *stage == Stage::Compute
        };
        if stages.iter().enumerate().any(clashes) {
            let names: Vec<String> = info.entry_points.iter().map(|(name, _)| format!("`{name}`")).collect();
            let error = Diagnostic::error(format!("the entry points {} do not make one pipeline", names.join(", ")));
            return Err(error.with_help("pick one, on the command line with --entry"));
        }
        Ok(())
    }
}
