//! Matches each stage's inputs with the outputs of the stage before.

use core_pipeline::Stage;
use hir::{Program, Storage, Variable};
use preprocess::Report;

use super::locations::{Varying, is_used, place_varyings};
use super::matching::{are_in_same_place, check_match, warn_of_reinterpretation};
use super::reach::Reach;
use super::sizes::size_varying;
use super::stage::LinkedStage;
use crate::builtin::constants::{MAX_DRAW_BUFFERS, MAX_VERTEX_ATTRIBS};
use crate::builtin::variables::has_reserved_name;
use crate::language::Version;
use crate::limits::{MAX_INTERFACE_VARIABLES, MAX_LOCATIONS};
use crate::shader::Shader;

/// `version` is `None` if the stages are linked apart.
pub fn link_varyings(
    program: &mut Program,
    stages: &[LinkedStage],
    version: Option<Version>,
    report: &mut Report,
) {
    // Every input is compared with every output, so their number must be bounded.
    for LinkedStage { shader, .. } in stages {
        let mut interface = shader.variables(program).filter(|variable| variable.storage.is_io());
        if let Some(extra) = interface.nth(MAX_INTERFACE_VARIABLES) {
            let message = format!(
                "a stage has more inputs and outputs than the limit of {MAX_INTERFACE_VARIABLES}"
            );
            return report.error(extra.span, message);
        }
    }
    // There is a boundary before the first stage and one after the last, each with only one side.
    for boundary in 0..=stages.len() {
        let producer = stages[..boundary].last().map(|stage| &stage.shader);
        let consumer = stages.get(boundary);
        let mut varyings = pair_up(program, producer, consumer, version, report);
        for varying in &varyings {
            size_varying(program, varying, report);
        }
        let limit = if producer.is_some_and(|shader| shader.stage == Stage::Fragment) {
            MAX_DRAW_BUFFERS
        } else if consumer.is_some_and(|linked| linked.shader.stage == Stage::Vertex) {
            MAX_VERTEX_ATTRIBS
        } else {
            MAX_LOCATIONS
        };
        let is_users =
            |variable: &Variable| variable.builtin.is_none() && !has_reserved_name(variable);
        varyings.retain(|varying| is_users(&program[varying[0]]));
        // In OpenGL, what nothing uses comes last, so that it crowds nothing out. For Vulkan the
        // order stays that of the source, as it does in glslang.
        if !stages.iter().any(|stage| stage.shader.language.is_vulkan()) {
            varyings.sort_by_key(|varying| !is_used(program, varying));
        }
        place_varyings(program, varyings, limit, report);
    }
}

/// In OpenGL, an output feeds an input by location if both have one, and otherwise by name.
fn feeds(output: &Variable, input: &Variable) -> bool {
    if output.given_place().is_some() && input.given_place().is_some() {
        return are_in_same_place(output, input);
    }
    output.link_name() == input.link_name()
        && output.ty.block().is_some() == input.ty.block().is_some()
}

/// Every output and input at one boundary, with those that belong together joined.
fn pair_up(
    program: &Program,
    producer: Option<&Shader>,
    consumer: Option<&LinkedStage>,
    version: Option<Version>,
    report: &mut Report,
) -> Vec<Varying> {
    let output_ids = producer.map(|it| it.globals_in(Storage::Output, program)).unwrap_or_default();
    let mut varyings: Vec<Varying> = output_ids.iter().map(|&id| vec![id]).collect();
    let Some(consumer) = consumer else { return varyings };
    let outputs: Vec<&Variable> = output_ids.iter().map(|&id| &program[id]).collect();
    let is_vulkan = consumer.shader.language.is_vulkan();
    let is_all_invariant = producer.is_some_and(|shader| shader.all_invariant);
    let mut unfed = Vec::new();
    for id in consumer.shader.globals_in(Storage::Input, program) {
        let input = &program[id];
        // In Vulkan, only a variable that lacks its location goes by its name.
        let index = outputs.iter().position(|output| feeds(output, input));
        let is_placed = |variable: &Variable| variable.given_place().is_some();
        let goes_by_name = !is_placed(input) || index.is_some_and(|at| !is_placed(outputs[at]));
        if is_vulkan && input.builtin.is_none() && !goes_by_name {
            for output in &outputs {
                warn_of_reinterpretation(output, input, report);
            }
            varyings.push(vec![id]);
            continue;
        }
        if let Some(index) = index {
            // `#pragma STDGL invariant(all)` suits an input whether or not that is `invariant`.
            let mut output = outputs[index].clone();
            output.qualifiers.invariant |= is_all_invariant && input.qualifiers.invariant;
            check_match(&output, input, version, report);
            varyings[index].push(id);
        } else {
            varyings.push(vec![id]);
        }
        let output = index.map(|index| outputs[index]);
        let is_written = output.is_some_and(|output| output.is_written);
        if input.is_used && !is_written && !has_reserved_name(input) {
            unfed.push((id, output.is_some()));
        }
    }
    if let Some(producer) = producer
        && let Some(version) = version
        && !unfed.is_empty()
    {
        let needed = Reach::of(program, &consumer.shader, consumer.main).needed_variables();
        for (id, is_declared) in unfed {
            let input = Unfed { input: &program[id], is_declared, is_needed: needed.contains(&id) };
            input.report(producer.stage, &outputs, version, report);
        }
    }
    varyings
}

/// An input that is read, though the stage before never writes it.
struct Unfed<'p> {
    input: &'p Variable,
    /// Whether the stage before at least declares it.
    is_declared: bool,
    /// Whether its value has any effect.
    is_needed: bool,
}

impl Unfed<'_> {
    /// Up to GLSL 1.20 the stage before must write an input, and from 4.20 on and in GLSL ES it
    /// must declare it. Otherwise its value is merely undefined.
    fn report(
        &self,
        producer: Stage,
        outputs: &[&Variable],
        version: Version,
        report: &mut Report,
    ) {
        let Unfed { input, is_declared, is_needed } = *self;
        let producer = producer.long_name();
        let name = input.link_name();
        let message = if is_declared {
            format!("the {producer} shader never writes `{name}`")
        } else {
            format!("the input `{name}` is not an output of the {producer} shader")
        };
        let must_be_declared = version.since(420, 100)
            || input.ty.block().is_some()
            || outputs.iter().any(|output| straddles(output, input));
        let must_be_written = is_needed && !version.since(130, 100);
        if !is_declared && (must_be_declared || must_be_written) {
            let known = outputs.iter().map(|output| &**output.link_name());
            report.unknown(input.span, message, name, known);
        } else if must_be_written {
            report.error(input.span, message);
        } else if is_needed {
            report.warning(input.span, format!("{message}, so its value is undefined"));
        }
    }
}

/// Whether the two have a location in common, and yet start at different ones.
fn straddles(output: &Variable, input: &Variable) -> bool {
    let locations = |variable: &Variable| {
        let (start, _) = variable.given_place()?;
        Some(start..start.saturating_add(variable.vertex_type().summary().locations))
    };
    let Some((a, b)) = locations(output).zip(locations(input)) else { return false };
    a.start != b.start && a.start < b.end && b.start < a.end
}
