//! WGSL's `override`s, as specialisation constants.

use core_pipeline::{Options, ScalarKind};
use core_source::{Diagnostic, FileId, Span};
use naga::back::PipelineConstants;
use naga::compact::{KeepUnused, compact};
use naga::{Expression, Literal};
use request::SpecConstant;

const MAX_SUSPECTS: usize = 8;

/// The overrides that have an `@id`.
pub fn spec_constants(module: &naga::Module) -> impl Iterator<Item = SpecConstant> {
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
        Some(SpecConstant {
            id: constant.id?.into(),
            name: constant.name.clone().unwrap_or_default(),
            kind,
            default,
        })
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

pub fn override_values(
    constants: &[SpecConstant],
    options: &Options,
) -> Result<PipelineConstants, Diagnostic> {
    let given = constants
        .iter()
        .filter_map(|constant| Some((constant, options.spec_constants.get(&constant.id)?)));
    given
        .map(|(SpecConstant { id, kind, .. }, text)| {
            let wrong = || {
                Diagnostic::error(format!("`{text}` is no value for specialisation constant {id}"))
            };
            Ok((id.to_string(), parse_value(text.trim(), *kind).ok_or_else(wrong)?))
        })
        .collect()
}

/// naga's `key` is the override's id, or its name if it has none.
pub fn missing_value(module: &naga::Module, key: &str, file: FileId) -> Diagnostic {
    let has_key = |constant: &naga::Override| {
        constant
            .id
            .map(|id| id.to_string())
            .or_else(|| constant.name.clone())
            .is_some_and(|own| own == key)
    };
    let found = module.overrides.iter().find(|(_, constant)| has_key(constant));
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

pub fn overridden_sizes(module: &naga::Module, point: &naga::EntryPoint) -> Vec<naga::Span> {
    let sizes = point.workgroup_size_overrides.into_iter().flatten().flatten();
    sizes.map(|size| module.global_expressions.get_span(size)).collect()
}

/// The overrides that `point` uses, the likeliest first: naga does not say which one's value is to blame.
pub fn suspects(module: &naga::Module, point: &naga::EntryPoint) -> Vec<naga::Span> {
    let mut used = module.clone();
    used.entry_points.retain(|other| other.name == point.name);
    compact(&mut used, KeepUnused::No);
    let is_literal = |init| matches!(used.global_expressions[init], Expression::Literal(_));
    let mut named: Vec<_> =
        used.overrides.iter().filter(|(_, constant)| constant.name.is_some()).collect();
    named
        .sort_by_key(|(_, constant)| (constant.init.is_none_or(is_literal), constant.id.is_none()));
    named
        .into_iter()
        .take(MAX_SUSPECTS)
        .map(|(handle, _)| used.overrides.get_span(handle))
        .collect()
}
