//! Matches each stage's inputs with the outputs of the stage before, and gives them all locations.

use core_pipeline::Stage;

use super::matching::check_match;
use super::reach::Reach;
use super::sizes::settle;
use super::{LinkedStage, report_types_differ};
use crate::builtin::constants::{MAX_DRAW_BUFFERS, MAX_VERTEX_ATTRIBS};
use crate::hir::{Dimension, Program, Shader, Storage, Variable, VariableId};
use crate::language::Version;
use crate::limits::{MAX_INTERFACE_VARIABLES, MAX_LOCATIONS};
use crate::qualifiers::{Key, Value};
use crate::report::Report;
use crate::types::{Contents, Type};

/// An output with the input that reads it, or either alone.
type Channel = Vec<VariableId>;

pub fn link_varyings(
    program: &mut Program,
    stages: &[LinkedStage],
    version: Option<Version>,
    report: &mut Report,
) {
    for LinkedStage { shader, .. } in stages {
        let mut interface = shader
            .globals
            .iter()
            .map(|&id| &program[id])
            .filter(|variable| variable.storage.is_io());
        if let Some(extra) = interface.nth(MAX_INTERFACE_VARIABLES) {
            return report.error(
                extra.span,
                format!("a stage has more inputs and outputs than the limit of {MAX_INTERFACE_VARIABLES}"),
            );
        }
    }
    for boundary in 0..=stages.len() {
        let producer = stages.get(boundary.wrapping_sub(1)).map(|stage| &stage.shader);
        let consumer = stages.get(boundary);
        let channels = pair_up(program, producer, consumer, version, report);
        for channel in &channels {
            share_sizes(program, channel, report);
        }
        let limit = match (producer.map(|it| it.stage), consumer.map(|it| it.shader.stage)) {
            (Some(Stage::Fragment), _) => MAX_DRAW_BUFFERS,
            (_, Some(Stage::Vertex)) => MAX_VERTEX_ATTRIBS,
            _ => MAX_LOCATIONS,
        };
        let own: Vec<&Channel> = channels
            .iter()
            .filter(|channel| !program[channel[0]].link_name().starts_with("gl_"))
            .collect();
        assign_locations(program, &own, limit, report);
    }
}

/// `version` is `None` if the stages are linked apart.
fn pair_up(
    program: &Program,
    producer: Option<&Shader>,
    consumer: Option<&LinkedStage>,
    version: Option<Version>,
    report: &mut Report,
) -> Vec<Channel> {
    let of = |shader: Option<&Shader>, storage| {
        let all = shader.into_iter().flat_map(|shader| &shader.globals).copied();
        all.filter(|&id| program[id].storage == storage).collect::<Vec<_>>()
    };
    let outputs = of(producer, Storage::Output);
    let mut channels: Vec<Channel> = outputs.iter().map(|&id| vec![id]).collect();
    let Some(consumer) = consumer else { return channels };
    let is_vulkan = consumer.shader.language.is_vulkan();
    // The inputs that are read and that no code of the stage before gives a value, each with its output if it has one.
    let mut unfed = Vec::new();
    for id in of(Some(&consumer.shader), Storage::Input) {
        let input = &program[id];
        if is_vulkan {
            outputs
                .iter()
                .for_each(|&output| warn_of_reinterpretation(&program[output], input, report));
        }
        let feeds = |output: &Variable| match (output.given_place(), input.given_place()) {
            _ if is_vulkan && input.builtin.is_none() => false,
            (Some(a), Some(b)) => {
                a == b && output.qualifiers.is_patch() == input.qualifiers.is_patch()
            }
            _ => {
                output.link_name() == input.link_name()
                    && output.ty.block().is_some() == input.ty.block().is_some()
            }
        };
        let index = outputs.iter().position(|&output| feeds(&program[output]));
        let output = index.map(|index| &program[outputs[index]]);
        match index {
            Some(index) => {
                // `#pragma STDGL invariant(all)` suits an input whether or not that is declared `invariant`.
                let mut output = program[outputs[index]].clone();
                output.qualifiers.invariant |=
                    input.qualifiers.invariant && producer.is_some_and(|it| it.all_invariant);
                check_match(&output, input, version, report);
                channels[index].push(id);
            }
            None => channels.push(vec![id]),
        }
        if input.is_used
            && !input.link_name().starts_with("gl_")
            && output.is_none_or(|it| !it.is_written)
        {
            unfed.push((id, output));
        }
    }
    if let Some(producer) = producer.filter(|_| !is_vulkan && !unfed.is_empty()) {
        let needed = Reach::of(program, &consumer.shader, consumer.main).needed_variables();
        let outputs: Vec<&Variable> = outputs.iter().map(|&id| &program[id]).collect();
        for (id, output) in unfed {
            let input = Unfed { input: &program[id], output, is_needed: needed.contains(&id) };
            input.report(producer.stage, &outputs, version, report);
        }
    }
    channels
}

/// An input that is read, though the stage before never writes it.
struct Unfed<'p> {
    input: &'p Variable,
    /// Its declaration in the stage before.
    output: Option<&'p Variable>,
    /// Whether its value has any effect.
    is_needed: bool,
}

impl Unfed<'_> {
    /// Up to GLSL 1.20 the stage before must write it, and from 4.20 and in ES declare it. Otherwise it is undefined.
    fn report(
        &self,
        producer: Stage,
        outputs: &[&Variable],
        version: Option<Version>,
        report: &mut Report,
    ) {
        let Self { input, output, is_needed } = *self;
        let Some(version) = version else { return };
        let name = input.link_name();
        let (is_error, message) = match output {
            Some(_) => {
                (false, format!("the {} shader never writes `{name}`", producer.long_name()))
            }
            None => (
                version.since(420, 100)
                    || input.ty.block().is_some()
                    || outputs.iter().any(|it| straddles(it, input)),
                format!(
                    "the input `{name}` is not an output of the {} shader",
                    producer.long_name()
                ),
            ),
        };
        if is_error || is_needed && !version.since(130, 100) {
            let others = outputs.iter().map(|it| &**it.link_name()).filter(|_| output.is_none());
            report.unknown(input.span, message, name, others);
        } else if is_needed {
            report.warning(input.span, format!("{message}, so its value is undefined"));
        }
    }
}

/// Whether the two have a location in common, and yet start at different ones.
fn straddles(output: &Variable, input: &Variable) -> bool {
    let range = |variable: &Variable| {
        let (start, _) = variable.given_place()?;
        Some(start..start.saturating_add(variable.vertex_type().summary().locations))
    };
    range(output)
        .zip(range(input))
        .is_some_and(|(a, b)| a.start != b.start && a.start < b.end && b.start < a.end)
}

/// Vulkan matches by location alone, and drivers take a mismatch, so it is not an error.
fn warn_of_reinterpretation(output: &Variable, input: &Variable, report: &mut Report) {
    let scalar =
        |variable: &Variable| variable.ty.without_arrays().numeric().map(|numeric| numeric.scalar);
    let is_fed = input.given_place().is_some()
        && input.given_place() == output.given_place()
        && output.qualifiers.is_patch() == input.qualifiers.is_patch();
    if is_fed && scalar(output).zip(scalar(input)).is_some_and(|(a, b)| a != b) {
        let (read, written) = (input.vertex_type(), output.vertex_type());
        report.warning(
            input.span,
            format!(
                "`{}` is a `{read}`, but the stage before writes a `{written}` there",
                input.name
            ),
        );
    }
}

/// An array without a size takes the other side's, or else the length that either side needs.
fn share_sizes(program: &mut Program, channel: &Channel, report: &mut Report) {
    let is_builtin = program[channel[0]].builtin.is_some();
    for (&id, &other) in channel.iter().zip(channel.iter().rev()).filter(|(id, other)| id != other)
    {
        let other = program[other].clone();
        let variable = &mut program[id];
        // A built-in array keeps the length that its own stage needs, but an input covers all that was written.
        if !variable.vertex_type().contains(Contents::UNSIZED)
            || (is_builtin && variable.storage == Storage::Output)
        {
            continue;
        }
        for (&dimension, &length) in
            other.needed_lengths.iter().filter(|(it, _)| **it != Dimension::Vertices)
        {
            variable.need_length(dimension, length);
        }
        if let (Type::Array(..), Some(length), true) = (
            other.vertex_type(),
            other.vertex_type().part_count(),
            variable.vertex_type().is_unsized_array(),
        ) {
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
    let place = |program: &Program, channel: &Channel| {
        channel.iter().find_map(|&id| program[id].given_place())
    };
    // Given locations come first. Variables that nothing uses come last, so that they crowd nothing out.
    channels.sort_by_key(|channel| {
        (place(program, channel).is_none(), !channel.iter().any(|&id| program[id].is_used))
    });
    let mut taken = vec![false; limit as usize];
    for channel in channels {
        let first = &program[channel[0]];
        let count = first.vertex_type().summary().locations as usize;
        let given = place(program, channel).map(|(location, _)| location as usize);
        let location =
            given.or_else(|| taken.windows(count.max(1)).position(|slots| !slots.contains(&true)));
        let Some(range) = location
            .map(|at| at..at.saturating_add(count))
            .filter(|range| range.end <= taken.len())
        else {
            if channel.iter().any(|&id| program[id].is_used) || given.is_some() {
                report.error(
                    first.span,
                    format!(
                        "`{}` does not fit within the limit of {limit} locations",
                        first.link_name()
                    ),
                );
            }
            continue;
        };
        taken[range.clone()].fill(true);
        for member in first.ty.block().into_iter().flat_map(|block| &block.members) {
            let start = member.qualifiers.layout.number(Key::Location).unwrap_or(limit) as usize;
            taken
                .iter_mut()
                .skip(start)
                .take(member.ty.summary().locations as usize)
                .for_each(|slot| *slot = true);
        }
        for &id in channel {
            let variable = &mut program[id];
            if variable.given_place().is_none() {
                variable.qualifiers.layout.assign(
                    Key::Location,
                    Value::Number(range.start as u32),
                    variable.span,
                );
            }
        }
    }
}
