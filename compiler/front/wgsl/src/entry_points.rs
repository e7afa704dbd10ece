//! Chooses which of a file's entry points make the pipeline.

use core_pipeline::{Options, Stage};
use core_source::Diagnostic;
use naga::{EntryPoint, Module, ShaderStage};

pub const PICK_ONE: &str = "pick one, on the command line with --entry";
/// How many entry points a message names.
const MAX_NAMED: usize = 8;

/// `None` for a stage that this compiler lacks.
pub fn stage_of(point: &EntryPoint) -> Option<Stage> {
    match point.stage {
        ShaderStage::Vertex => Some(Stage::Vertex),
        ShaderStage::Fragment => Some(Stage::Fragment),
        ShaderStage::Compute => Some(Stage::Compute),
        _ => None,
    }
}

pub fn declared(module: &Module) -> Vec<(String, Stage)> {
    let describe = |point: &EntryPoint| Some((point.name.clone(), stage_of(point)?));
    module.entry_points.iter().filter_map(describe).collect()
}

/// A file usually holds a whole pipeline, so all its entry points are taken unless a name or a
/// stage is chosen.
pub fn choose<'a>(
    module: &'a Module,
    stage: Option<Stage>,
    options: &Options,
) -> Result<Vec<&'a EntryPoint>, Diagnostic> {
    let mut chosen: Vec<&EntryPoint> = module.entry_points.iter().collect();
    // A name that this file lacks may be meant for another input.
    if let Some(name) = &options.entry
        && chosen.iter().any(|point| point.name == *name)
    {
        chosen.retain(|point| point.name == *name);
    }
    let Some(stage) = stage else { return Ok(chosen) };
    chosen.retain(|point| stage_of(point) == Some(stage));
    if chosen.is_empty() {
        let mut message = format!("the WGSL has no {} entry point", stage.long_name());
        if let Some(name) = &options.entry {
            message += &format!(" named `{name}`");
        }
        return Err(Diagnostic::error(message));
    }
    Ok(chosen)
}

/// A pipeline has one entry point for each stage, and a compute shader is a pipeline by itself.
pub fn check_pipeline(points: &[&EntryPoint]) -> Result<(), Diagnostic> {
    let repeats_a_stage = |index: usize| {
        let stage = points[index].stage;
        points[..index].iter().any(|earlier| earlier.stage == stage)
    };
    let has_repeat = (0..points.len()).any(repeats_a_stage);
    let has_compute = points.iter().any(|point| point.stage == ShaderStage::Compute);
    let is_pipeline = points.len() == 1 || !(has_repeat || has_compute);
    if is_pipeline {
        return Ok(());
    }

    let names: Vec<_> = points.iter().take(MAX_NAMED).map(|it| format!("`{}`", it.name)).collect();
    let mut names = names.join(", ");
    if points.len() > MAX_NAMED {
        names += " and more";
    }
    let message = format!("the entry points {names} do not make one pipeline");
    Err(Diagnostic::error(message).with_help(PICK_ONE))
}
