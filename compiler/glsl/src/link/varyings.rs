//! Matches each stage's inputs with the outputs of the stage before, and gives them all locations.

use base::Stage;

use super::agreement::check_member_places;
use super::sizes::settle;
use super::{is_same_type, report_types_differ};
use crate::builtin::constants::{MAX_DRAW_BUFFERS, MAX_VERTEX_ATTRIBS};
use crate::hir::{Dimension, Program, Shader, Storage, Variable, VariableId};
use crate::limits::{MAX_INTERFACE_VARIABLES, MAX_LOCATIONS};
use crate::qualifiers::{Key, Value};
use crate::report::Report;
use crate::types::{Contents, Type};

/// An output with the input that reads it, or either alone.
type Channel = Vec<VariableId>;

pub fn link_varyings(program: &mut Program, shaders: &[&Shader], report: &mut Report) {
    for shader in shaders {
        let mut interface = shader.globals.iter().map(|&id| &program[id]).filter(|variable| variable.storage.is_io());
        if let Some(extra) = interface.nth(MAX_INTERFACE_VARIABLES) {
            return report.error(
                extra.span,
                format!("a stage has more inputs and outputs than the limit of {MAX_INTERFACE_VARIABLES}"),
            );
        }
    }
    for boundary in 0..=shaders.len() {
        let (producer, consumer) = (shaders.get(boundary.wrapping_sub(1)).copied(), shaders.get(boundary).copied());
        let channels = pair_up(program, producer, consumer, report);
        for channel in &channels {
            share_sizes(program, channel, report);
        }
        let limit = match (producer.map(|it| it.stage), consumer.map(|it| it.stage)) {
            (Some(Stage::Fragment), _) => MAX_DRAW_BUFFERS,
            (_, Some(Stage::Vertex)) => MAX_VERTEX_ATTRIBS,
            _ => MAX_LOCATIONS,
        };
        let own: Vec<&Channel> =
            channels.iter().filter(|channel| !program[channel[0]].link_name().starts_with("gl_")).collect();
        assign_locations(program, &own, limit, report);
    }
}

/// Where the source puts it: its first location and component.
fn given_place(variable: &Variable) -> Option<(u32, u32)> {
    let first_member =
        variable.ty.block().and_then(|block| block.members.first()).map(|member| &member.qualifiers.layout);
    let layout = first_member.filter(|layout| layout.has(Key::Location)).unwrap_or(&variable.qualifiers.layout);
    Some((layout.number(Key::Location)?, layout.number(Key::Component).unwrap_or(0)))
}

fn pair_up(
    program: &Program,
    producer: Option<&Shader>,
    consumer: Option<&Shader>,
    report: &mut Report,
) -> Vec<Channel> {
    let of = |shader: Option<&Shader>, storage| {
        let all = shader.into_iter().flat_map(|shader| &shader.globals).copied();
        all.filter(|&id| program[id].storage == storage).collect::<Vec<_>>()
    };
    let outputs = of(producer, Storage::Output);
    let mut channels: Vec<Channel> = outputs.iter().map(|&id| vec![id]).collect();
    let is_vulkan = consumer.is_some_and(|shader| shader.language.is_vulkan());
    for id in of(consumer, Storage::Input) {
        let input = &program[id];
        if is_vulkan {
            outputs.iter().for_each(|&output| warn_of_reinterpretation(&program[output], input, report));
        }
        let feeds = |output: &Variable| match (given_place(output), given_place(input)) {
            _ if is_vulkan && input.builtin.is_none() => false,
            (Some(a), Some(b)) => a == b && output.qualifiers.is_patch() == input.qualifiers.is_patch(),
            _ => output.link_name() == input.link_name() && output.ty.block().is_some() == input.ty.block().is_some(),
        };
        match outputs.iter().position(|&output| feeds(&program[output])) {
            Some(index) => {
                check_match(&program[outputs[index]], input, report);
                channels[index].push(id);
            }
            None => {
                let is_own = !input.link_name().starts_with("gl_") && given_place(input).is_none();
                if let Some(producer) = producer.filter(|_| input.is_used && is_own) {
                    let message = format!(
                        "the input `{}` is not an output of the {} shader",
                        input.link_name(),
                        producer.stage.long_name()
                    );
                    report.unknown(
                        input.span,
                        message,
                        input.link_name(),
                        outputs.iter().map(|&id| &**program[id].link_name()),
                    );
                }
                channels.push(vec![id]);
            }
        }
    }
    channels
}

/// Vulkan matches by location alone, and drivers take a mismatch, so it is not an error.
fn warn_of_reinterpretation(output: &Variable, input: &Variable, report: &mut Report) {
    let scalar = |variable: &Variable| variable.ty.without_arrays().numeric().map(|numeric| numeric.scalar);
    let is_fed = given_place(input).is_some()
        && given_place(input) == given_place(output)
        && output.qualifiers.is_patch() == input.qualifiers.is_patch();
    if is_fed && scalar(output).zip(scalar(input)).is_some_and(|(a, b)| a != b) {
        let (read, written) = (input.vertex_type(), output.vertex_type());
        report.warning(
            input.span,
            format!("`{}` is a `{read}`, but the stage before writes a `{written}` there", input.name),
        );
    }
}

fn check_match(output: &Variable, input: &Variable, report: &mut Report) {
    let is_placed_block =
        given_place(input).is_some() && output.link_name() != input.link_name() && input.ty.contains(Contents::STRUCT);
    if input.builtin.is_some() || is_placed_block {
    } else if output.qualifiers.is_patch() != input.qualifiers.is_patch() {
        report.conflict(
            input.span,
            format!("`{}` must be `patch` in both stages or in neither", input.link_name()),
            output.span,
        );
    } else if !is_same_type(&output.vertex_type(), &input.vertex_type()) {
        report_types_differ(output, input, report);
    } else if output.qualifiers.layout.number(Key::Stream).is_some_and(|stream| stream > 0) {
        report.conflict(input.span, "only the outputs of stream 0 reach the fragment shader", output.span);
    } else {
        check_member_places(output, input, report);
    }
}

/// An array without a size takes the other side's, or else the length that either side needs.
fn share_sizes(program: &mut Program, channel: &Channel, report: &mut Report) {
    let is_builtin = program[channel[0]].builtin.is_some();
    for (&id, &other) in channel.iter().zip(channel.iter().rev()).filter(|(id, other)| id != other) {
        let other = program[other].clone();
        let variable = &mut program[id];
        // A built-in array keeps the length that its own stage needs, but an input covers all that was written.
        if !variable.vertex_type().contains(Contents::UNSIZED) || (is_builtin && variable.storage == Storage::Output) {
            continue;
        }
        for (&dimension, &length) in other.needed_lengths.iter().filter(|(it, _)| **it != Dimension::Vertices) {
            variable.need_length(dimension, length);
        }
        if let (Type::Array(..), Some(length), true) =
            (other.vertex_type(), other.vertex_type().part_count(), variable.vertex_type().is_unsized_array())
        {
            variable.need_length(Dimension::Own, length);
        }
    }
    channel.iter().for_each(|&id| settle(program, id, false, report));
    if let &[output, input] = &channel[..] {
        let [written, read] = [output, input].map(|id| program[id].vertex_type());
        if !is_builtin
            && !report.has_errors()
            && written.is_array()
            && written.part_count() != read.part_count()
            && read.block().is_none()
        {
            report_types_differ(&program[output], &program[input], report);
        }
    }
}

fn assign_locations(program: &mut Program, channels: &[&Channel], limit: u32, report: &mut Report) {
    let mut channels = channels.to_vec();
    let place = |program: &Program, channel: &Channel| channel.iter().find_map(|&id| given_place(&program[id]));
    // Given locations come first. Variables that nothing uses come last, so that they crowd nothing out.
    channels.sort_by_key(|channel| (place(program, channel).is_none(), !channel.iter().any(|&id| program[id].is_used)));
    let mut taken = vec![false; limit as usize];
    for channel in channels {
        let first = &program[channel[0]];
        let count = first.vertex_type().summary().locations as usize;
        let given = place(program, channel).map(|(location, _)| location as usize);
        let location = given.or_else(|| taken.windows(count.max(1)).position(|slots| !slots.contains(&true)));
        let Some(range) = location.map(|at| at..at.saturating_add(count)).filter(|range| range.end <= taken.len())
        else {
            if channel.iter().any(|&id| program[id].is_used) || given.is_some() {
                report.error(
                    first.span,
                    format!("`{}` does not fit: there are only {limit} locations here", first.link_name()),
                );
            }
            continue;
        };
        taken[range.clone()].fill(true);
        for member in first.ty.block().into_iter().flat_map(|block| &block.members) {
            let start = member.qualifiers.layout.number(Key::Location).unwrap_or(limit) as usize;
            taken.iter_mut().skip(start).take(member.ty.summary().locations as usize).for_each(|slot| *slot = true);
        }
        for &id in channel {
            let variable = &mut program[id];
            if given_place(variable).is_none() {
                variable.qualifiers.layout.assign(Key::Location, Value::Number(range.start as u32), variable.span);
            }
        }
    }
}
