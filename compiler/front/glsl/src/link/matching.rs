//! What an output and the input that reads it must agree on.

use core_pipeline::Stage;
use hir::{
    Auxiliary, Contents, Dimension, Interpolation, Key, Program, Qualifiers, Storage, Variable,
};
use preprocess::Report;

use super::agreement::{check_member_places, is_same_type, report_types_differ};
use crate::gate::NEVER;
use crate::language::Version;
use crate::shader::Shader;
use crate::type_names::spell;

/// The fragment shader's colours, each with the outputs that feed it.
const COLORS: [(&str, [&str; 2]); 2] = [
    ("gl_Color", ["gl_FrontColor", "gl_BackColor"]),
    ("gl_SecondaryColor", ["gl_FrontSecondaryColor", "gl_BackSecondaryColor"]),
];

/// OpenGL's rules. `version` is `None` for stages that are linked apart, whose qualifiers nothing
/// compares.
pub fn check_match(
    output: &Variable,
    input: &Variable,
    version: Option<Version>,
    report: &mut Report,
) {
    // Blocks and structures that meet by location alone are not compared.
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
        let message = "only the outputs of stream 0 reach the fragment shader";
        report.conflict(input.span, message, output.span);
    } else {
        check_member_places(output, input, report);
        if let Some(version) = version {
            check_qualifiers(output, input, version, report);
        }
    }
}

/// Each stage sizes a block's arrays by its own indices, and must come to the same size.
fn implied_sizes_differ(output: &Variable, input: &Variable) -> bool {
    let Some((written, read)) = output.ty.block().zip(input.ty.block()) else { return false };
    for (index, (one, other)) in (0..).zip(written.members.iter().zip(&read.members)) {
        let member = Dimension::Member(index);
        let lengths = output.needed_length(member).zip(input.needed_length(member));
        let are_unsized = one.ty.is_unsized_array() && other.ty.is_unsized_array();
        if are_unsized && lengths.is_some_and(|(a, b)| a != b) {
            return true;
        }
    }
    false
}

fn check_qualifiers(output: &Variable, input: &Variable, version: Version, report: &mut Report) {
    let message = |what: &str, name: &str| {
        format!("in {version}, both stages must agree on {what} for `{name}`")
    };
    if let Some((written, read)) = output.ty.block().zip(input.ty.block()) {
        for (one, other) in written.members.iter().zip(&read.members) {
            if let Some(what) = difference(&one.qualifiers, &other.qualifiers, version) {
                report.conflict(other.span, message(what, &other.name), one.span);
            }
        }
    } else if let Some(what) = difference(&output.qualifiers, &input.qualifiers, version) {
        report.conflict(input.span, message(what, &input.name), output.span);
    } else if output.qualifiers.invariant != input.qualifiers.invariant && !version.since(420, 300)
    {
        report.conflict(input.span, message("`invariant`", &input.name), output.span);
    }
}

/// Like Mesa, this lets `centroid` differ, which the conformance tests need though early versions
/// forbid it.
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

/// Before GLSL 4.40, the colours that the fragment shader reads must be written with the same
/// interpolation.
pub fn check_colors(program: &Program, shaders: &[&Shader], report: &mut Report) {
    let [.., producer, consumer] = shaders else { return };
    if consumer.stage != Stage::Fragment || consumer.language.since(440, NEVER) {
        return;
    }
    let used = |shader: &Shader, storage, name| {
        shader.find(storage, name, program).filter(|it| it.is_used)
    };
    for (input, outputs) in COLORS {
        let Some(input) = used(consumer, Storage::Input, input) else { continue };
        for output in outputs {
            let Some(output) = used(producer, Storage::Output, output) else { continue };
            if output.qualifiers.interpolation != input.qualifiers.interpolation {
                let message = format!(
                    "`{}` must have the same interpolation as `{}`",
                    input.name, output.name
                );
                report.conflict(input.span, message, output.span);
            }
        }
    }
}

/// Whether the source gives both the same location and component.
pub fn are_in_same_place(output: &Variable, input: &Variable) -> bool {
    input.given_place().is_some()
        && input.given_place() == output.given_place()
        && input.qualifiers.is_patch() == output.qualifiers.is_patch()
}

/// Vulkan matches by location alone, and drivers take a mismatch, so it is not an error.
pub fn warn_of_reinterpretation(output: &Variable, input: &Variable, report: &mut Report) {
    let scalar = |variable: &Variable| Some(variable.ty.without_arrays().numeric()?.scalar);
    let scalars = scalar(output).zip(scalar(input));
    if are_in_same_place(output, input) && scalars.is_some_and(|(a, b)| a != b) {
        let name = &input.name;
        let read = spell(&input.vertex_type());
        let written = spell(&output.vertex_type());
        let message =
            format!("`{name}` is a `{read}`, but the stage before writes a `{written}` there");
        report.warning(input.span, message);
    }
}
