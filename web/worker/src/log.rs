//! Turns a Mesa log into an outline, and one of its steps into a listing.

use core_pipeline::Options;
use core_session::IrKind;
use core_source::{Diagnostic, Source};
use link::Presentation;
use mesa_log::{LogShader, LogStep};
use model::Shared;
use model::diff::{Preloads, Program, Relation};
use model::lazy_listing::{Comparison, LazyListing};
use model::protocol::{self, LogAnswer, LogQuestion, Reply};
use shaderscope::lint::Verdict;

use crate::compare::{diff_listing, uncompared};
use crate::lint;

/// Our own NIR and SPIR-V text look like parts of a log, but are better opened as what can be
/// compiled.
pub fn is_log(source: &Source) -> Result<bool, Diagnostic> {
    let log = shaderscope::read_log(source.content.text());
    if log.as_ref().is_ok_and(|log| log.shaders.is_empty()) {
        return Ok(false);
    }
    if !shaderscope::check(std::slice::from_ref(source), &Options::default()).is_refused() {
        return Ok(false);
    }
    log.map(|_| true)
}

pub fn answer(question: &LogQuestion) -> Result<Reply, Diagnostic> {
    let log = shaderscope::read_log(&question.text)?;
    // A log without GCN or RDNA code has nothing to check, which is no error here.
    let reports = shaderscope::lint::log(&log, &question.text, None, None).unwrap_or_default();
    let report_of = |shader: usize| {
        let index = reports.binary_search_by_key(&shader, |report| report.shader).ok()?;
        Some(&reports[index])
    };
    let mut shaders = log.shaders;
    if shaders.is_empty() {
        shaders.push(as_plain_text(&question.text));
    }
    let exists = |&(shader, step): &(u32, u32)| {
        shaders.get(shader as usize).is_some_and(|found| found.steps.len() > step as usize)
    };
    let first_of_interest = shaders.iter().position(|shader| !shader.internal).unwrap_or(0);
    let step = question.step.filter(exists).unwrap_or((first_of_interest as u32, 0));
    let (shader_index, step_index) = step;
    let shader = &shaders[shader_index as usize];
    let presentations = presentations(&shader.steps[step_index as usize]);
    let lint = report_of(shader_index as usize).map(|report| lint::result(report, shader));

    let mut listing = listing(shader, step_index as usize, question.diff);
    // The flags are by row, and a diff has other rows.
    if !question.diff {
        let findings = lint.iter().flat_map(|lint| &lint.findings);
        let of_step = findings.filter(|finding| finding.step == step_index);
        listing.flags = of_step.map(|finding| finding.flag.clone()).collect();
    }

    let mut outlines = Vec::new();
    for (index, shader) in shaders.into_iter().enumerate() {
        let breaks_rules =
            report_of(index).is_some_and(|report| report.verdict() == Verdict::Broken);
        outlines.push(outline(shader, breaks_rules));
    }
    let listing = Shared::new(listing);
    let answer = LogAnswer { shaders: outlines, step, listing, presentations, lint };
    Ok(Reply::ReadLog(Shared::new(answer)))
}

fn presentations(LogStep { kind, listing, .. }: &LogStep) -> Vec<Presentation> {
    let mut presentations = vec![Presentation::Text];
    if matches!(kind, IrKind::Nir | IrKind::Aco) && !listing.blocks.is_empty() {
        presentations.push(Presentation::Graph);
    }
    if listing.lines.iter().any(|line| line.vliw.is_some()) {
        presentations.push(Presentation::Grid);
    }
    presentations.push(Presentation::Diff);
    presentations
}

/// A few shared lines may be too little to recognise, and are still worth showing.
fn as_plain_text(text: &str) -> LogShader {
    let mut listing = core_listing::Listing::default();
    for line in text.lines() {
        listing.line().plain(line);
    }
    let step = LogStep {
        title: "Text".to_owned(),
        kind: IrKind::Isa,
        stages: Vec::new(),
        range: 0..text.len(),
        listing,
    };
    LogShader { title: "Excerpt".to_owned(), steps: vec![step], ..LogShader::default() }
}

fn listing(shader: &LogShader, index: usize, diff: bool) -> LazyListing {
    let new = &shader.steps[index];
    if !diff {
        return LazyListing::new(&new.listing);
    }
    let is_same_form = |step: &&LogStep| step.kind == new.kind && step.stages == new.stages;
    let old = shader.steps[..index].iter().rfind(is_same_form);
    let Some(old) = old else { return uncompared(&new.listing, "no earlier step has this form") };
    let comparison = Comparison {
        old_label: old.title.clone(),
        new_label: new.title.clone(),
        ..Comparison::default()
    };
    let preloads = &Preloads::default();
    let [old, new] = [old, new].map(|step| Program { listing: &step.listing, preloads });
    diff_listing(old, new, Relation::Unrelated, comparison)
}

fn outline(
    LogShader { title, internal, steps, spirv_text, .. }: LogShader,
    breaks_rules: bool,
) -> protocol::LogShader {
    let steps = steps.into_iter().map(|step| (step.title, step.range)).collect();
    protocol::LogShader { title, internal, steps, spirv: spirv_text, breaks_rules }
}
