//! WGSL's `override`s, as specialisation constants.
//!
//! naga's SPIR-V has no specialisation constants: it puts their values in before it writes. This
//! file gives it those values, and explains what it then objects to.

use core_pipeline::{Options, ScalarKind};
use core_source::{Diagnostic, FileId, Span};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::PipelineConstantError;
use naga::compact::{KeepUnused, compact};
use naga::{EntryPoint, Expression, Literal, Module, Override};
use request::SpecConstant;

use crate::errors::{self, Reporter};

/// How many overrides an error points at.
const MAX_SUSPECTS: usize = 8;

/// The overrides that have an `@id`.
pub fn spec_constants(module: &Module) -> Vec<SpecConstant> {
    module.overrides.iter().filter_map(|(_, constant)| spec_constant(module, constant)).collect()
}

fn spec_constant(module: &Module, constant: &Override) -> Option<SpecConstant> {
    let id = constant.id?.into();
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
    Some(SpecConstant { id, name: constant.name.clone().unwrap_or_default(), kind, default })
}

/// The values that the user has set, as naga takes them.
pub fn values(
    constants: &[SpecConstant],
    options: &Options,
) -> Result<PipelineConstants, Diagnostic> {
    let mut values = PipelineConstants::default();
    for SpecConstant { id, kind, .. } in constants {
        let Some(text) = options.spec_constants.get(id) else { continue };
        let Some(value) = parse_value(text.trim(), *kind) else {
            let message = format!("`{text}` is no value for specialisation constant {id}");
            return Err(Diagnostic::error(message));
        };
        values.insert(id.to_string(), value);
    }
    Ok(values)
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

/// What naga calls an override: its id, or its name if it has none.
fn key_of(constant: &Override) -> Option<String> {
    match constant.id {
        Some(id) => Some(id.to_string()),
        None => constant.name.clone(),
    }
}

/// For an override that has neither a default nor a value.
pub fn missing_value(module: &Module, key: &str, file: FileId) -> Diagnostic {
    let found = module.overrides.iter().find(|(_, it)| key_of(it).as_deref() == Some(key));
    let name = found.and_then(|(_, constant)| constant.name.as_deref()).unwrap_or(key);
    let help = match found.and_then(|(_, constant)| constant.id) {
        Some(id) => {
            format!("give it a default, or set it; on the command line, with --spec {id}=VALUE")
        }
        None => "give it a default, or an `@id` by which to set it".to_owned(),
    };
    let place = found.and_then(|(handle, _)| module.overrides.get_span(handle).to_range());
    let error = Diagnostic::error(format!("the override `{name}` has no value")).with_help(help);
    error.at(place.map(|range| Span::new(file, range)))
}

/// For values that make the entry point invalid, as a workgroup size of 0 does.
pub fn bad_value(
    error: &PipelineConstantError,
    module: &Module,
    point: &EntryPoint,
    reporter: &Reporter,
) -> Diagnostic {
    let places = match error {
        PipelineConstantError::ValidationError(error) if error.spans().len() > 0 => {
            return reporter.invalid(error, None);
        }
        PipelineConstantError::NegativeWorkgroupSize => overridden_sizes(module, point),
        _ => suspects(module, point),
    };
    let reason = errors::describe(error);
    let message = format!("the overrides have values that `{}` cannot take: {reason}", point.name);
    reporter.labelled(message, places.into_iter().map(|span| (span, "it may be this one")))
}

fn overridden_sizes(module: &Module, point: &EntryPoint) -> Vec<naga::Span> {
    let axes = point.workgroup_size_overrides.unwrap_or_default();
    axes.into_iter().flatten().map(|size| module.global_expressions.get_span(size)).collect()
}

/// The overrides that `point` uses, the likeliest first: naga does not say which one's value is to
/// blame.
fn suspects(module: &Module, point: &EntryPoint) -> Vec<naga::Span> {
    // Compacting drops all that the one remaining entry point does not use.
    let mut used = module.clone();
    used.entry_points.retain(|other| other.name == point.name);
    compact(&mut used, KeepUnused::No);

    // Computed overrides come first, and then those that the user can set.
    let is_literal = |init| matches!(used.global_expressions[init], Expression::Literal(_));
    let mut named: Vec<_> = used.overrides.iter().filter(|(_, it)| it.name.is_some()).collect();
    named.sort_by_key(|(_, it)| (it.init.is_none_or(is_literal), it.id.is_none()));
    named.truncate(MAX_SUSPECTS);
    named.into_iter().map(|(handle, _)| used.overrides.get_span(handle)).collect()
}
