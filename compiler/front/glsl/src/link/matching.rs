//! What an output and the input that reads it must agree on in OpenGL.

use super::agreement::check_member_places;
use super::{is_same_type, report_types_differ};
use crate::hir::{Dimension, Variable};
use crate::language::{NEVER, Version};
use crate::qualifiers::{Auxiliary, Interpolation, Key, Qualifiers};
use crate::report::Report;
use crate::types::Contents;

/// `version` is `None` for stages that are linked apart, whose qualifiers nothing compares.
pub fn check_match(
    output: &Variable,
    input: &Variable,
    version: Option<Version>,
    report: &mut Report,
) {
    let is_placed_block = input.given_place().is_some()
        && output.link_name() != input.link_name()
        && input.ty.contains(Contents::STRUCT);
    if input.builtin.is_some() || is_placed_block {
        return;
    }
    if output.qualifiers.is_patch() != input.qualifiers.is_patch() {
        let message =
            format!("`{}` must be `patch` in both stages or in neither", input.link_name());
        report.conflict(input.span, message, output.span);
    } else if !is_same_type(&output.vertex_type(), &input.vertex_type())
        || implied_sizes_differ(output, input)
    {
        report_types_differ(output, input, report);
    } else if output.qualifiers.layout.number(Key::Stream).is_some_and(|stream| stream > 0) {
        report.conflict(
            input.span,
            "only the outputs of stream 0 reach the fragment shader",
            output.span,
        );
    } else {
        check_member_places(output, input, report);
        if let Some(version) = version {
            check_qualifiers(output, input, version, report);
        }
    }
}

/// Each stage sizes a block's arrays by its own indices.
fn implied_sizes_differ(output: &Variable, input: &Variable) -> bool {
    let Some((written, read)) = output.ty.block().zip(input.ty.block()) else { return false };
    let length = |variable: &Variable, index| {
        variable.needed_lengths.get(&Dimension::Member(index)).copied()
    };
    (0..).zip(written.members.iter().zip(&read.members)).any(|(index, (one, other))| {
        let lengths = length(output, index).zip(length(input, index));
        one.ty.is_unsized_array()
            && other.ty.is_unsized_array()
            && lengths.is_some_and(|(a, b)| a != b)
    })
}

fn check_qualifiers(output: &Variable, input: &Variable, version: Version, report: &mut Report) {
    let Some((written, read)) = output.ty.block().zip(input.ty.block()) else {
        let invariance_differs =
            output.qualifiers.invariant != input.qualifiers.invariant && !version.since(420, 300);
        let difference = difference(&output.qualifiers, &input.qualifiers, version);
        if let Some(what) = difference.or(invariance_differs.then_some("`invariant`")) {
            let message =
                format!("in {version}, both stages must agree on {what} for `{}`", input.name);
            report.conflict(input.span, message, output.span);
        }
        return;
    };
    for (one, other) in written.members.iter().zip(&read.members) {
        if let Some(what) = difference(&one.qualifiers, &other.qualifiers, version) {
            let message =
                format!("in {version}, both stages must agree on {what} for `{}`", other.name);
            report.conflict(other.span, message, one.span);
        }
    }
}

/// Like Mesa, this lets `centroid` differ, which the conformance tests need though early versions forbid it.
fn difference(output: &Qualifiers, input: &Qualifiers, version: Version) -> Option<&'static str> {
    let interpolation = |it: &Qualifiers| it.interpolation.unwrap_or(Interpolation::Smooth);
    let is_per_sample = |it: &Qualifiers| it.auxiliary == Some(Auxiliary::Sample);
    if interpolation(output) != interpolation(input) && !version.since(440, NEVER) {
        Some("the interpolation")
    } else if is_per_sample(output) != is_per_sample(input) && !version.since(430, 100) {
        Some("`sample`")
    } else {
        None
    }
}
