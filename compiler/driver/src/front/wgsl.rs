//! WGSL, which naga turns into SPIR-V.

use std::error::Error;

use base::{Diagnostic, FileId, Options, Span, SpirvModule};
use naga::back::{pipeline_constants, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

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

/// One module for each entry point that `entry` names, or else for every one.
fn translate(text: &str, file: FileId, entry: Option<&str>) -> Result<Vec<(String, Vec<u32>)>, Diagnostic> {
    if let Some((message, range)) = super::wgsl_depth::excess(text) {
        return Err(Diagnostic::error(message).at(Span::new(file, range)));
    }
    let module =
        naga::front::wgsl::parse_str(text).map_err(|error| labelled(error.message().into(), file, error.labels()))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        let labels: Vec<_> = error.spans().map(|(span, label)| (*span, &label[..])).collect();
        labelled(describe(error.as_inner()), file, labels.into_iter().rev())
    })?;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo { source_code: text, file_name: "wgsl", language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    };
    let is_named = module.entry_points.iter().any(|point| Some(&point.name[..]) == entry);
    let chosen = module.entry_points.iter().filter(|point| !is_named || Some(&point.name[..]) == entry);
    chosen
        .map(|point| {
            let refuse = |error: &dyn Error| Diagnostic::error(describe(error));
            let only = Some((point.stage, &point.name[..]));
            let (module, info) = pipeline_constants::process_overrides(&module, &info, only, &Default::default())
                .map_err(|error| refuse(&error))?;
            let pipeline = spv::PipelineOptions { shader_stage: point.stage, entry_point: point.name.clone() };
            let words = spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| refuse(&error))?;
            Ok((point.name.clone(), words))
        })
        .collect()
}

impl Front {
    /// A file usually holds a whole pipeline, so all its entry points are taken unless two have one stage.
    pub(super) fn add_wgsl(&mut self, file: FileId, options: &Options) -> Result<(), Diagnostic> {
        let text = &self.files[file.index()].text;
        let info = &mut self.inputs[file.index()];
        for (name, words) in translate(text, file, options.entry.as_deref())? {
            let mut module = SpirvModule { words, ..SpirvModule::default() };
            // The source that naga embeds is this very file.
            module.spans = spirv::reflect(&module, file)?.spans;
            let stage = spirv::entry_stage(&module, None)?;
            info.entry_points.push((name, stage));
            info.stages.push(stage);
            self.stages.push(StageInput { stage, file, code: Code::Spirv { module, entry: None } });
        }
        let stages = &info.stages;
        let clashes = |(index, stage): (usize, &base::Stage)| {
            stages[..index].contains(stage) || stages.len() > 1 && *stage == base::Stage::Compute
        };
        if stages.iter().enumerate().any(clashes) {
            let names: Vec<String> = info.entry_points.iter().map(|(name, _)| format!("`{name}`")).collect();
            let error = Diagnostic::error(format!("the entry points {} do not make one pipeline", names.join(", ")));
            return Err(error.with_help("pick one, on the command line with --entry"));
        }
        Ok(())
    }
}
