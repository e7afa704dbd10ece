//! Turns a Mesa log into an outline, and one of its steps into a sheet.

use core_pipeline::Options;
use core_session::IrKind;
use core_source::{Diagnostic, Source};
use link::Presentation;
use mesa_log::{LogShader, LogStep};
use model::Shared;
use model::diff::{Kinship, Launch, Program};
use model::protocol::{self, LogAnswer, LogQuestion, Reply};
use model::sheet::{Comparison, Sheet};
use shaderscope::lint::Verdict;

use crate::explore::{diff_sheet, uncompared};
use crate::lint;

/// Our own NIR and SPIR-V text look like parts of a log, but are better opened as what can be compiled.
pub fn is_log(source: &Source) -> Result<bool, Diagnostic> {
    let has_shaders =
        shaderscope::read_log(source.content.text()).map(|log| !log.shaders.is_empty());
    let compiles =
        || !shaderscope::check(std::slice::from_ref(source), &Options::default()).is_refused();
    if matches!(has_shaders, Ok(false)) || compiles() { Ok(false) } else { has_shaders }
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
    let shader = &shaders[step.0 as usize];
    let presentations = presentations(&shader.steps[step.1 as usize]);
    let lint = report_of(step.0 as usize).map(|report| lint::result(report, shader));
    let mut sheet = sheet(shader, step.1 as usize, question.diff);
    // A diff has other rows.
    if !question.diff {
        let findings = lint.iter().flat_map(|lint| &lint.findings);
        sheet.flags = findings
            .filter(|finding| finding.step == step.1)
            .map(|finding| finding.flag.clone())
            .collect();
    }
    let breaks_rules =
        |shader| report_of(shader).is_some_and(|report| report.verdict() == Verdict::Broken);
    let shaders = shaders
        .into_iter()
        .enumerate()
        .map(|(index, shader)| outline(shader, breaks_rules(index)))
        .collect();
    Ok(Reply::ReadLog(Shared::new(LogAnswer {
        shaders,
        step,
        sheet: Shared::new(sheet),
        presentations,
        lint,
    })))
}

fn presentations(LogStep { kind, listing, .. }: &LogStep) -> Vec<Presentation> {
    let has_graph = matches!(kind, IrKind::Nir | IrKind::Aco) && !listing.blocks.is_empty();
    let has_slots = listing.lines.iter().any(|line| line.vliw.is_some());
    let rows = [
        (true, Presentation::Text),
        (has_graph, Presentation::Graph),
        (has_slots, Presentation::Grid),
        (true, Presentation::Diff),
    ];
    rows.into_iter()
        .filter_map(|(is_offered, presentation)| is_offered.then_some(presentation))
        .collect()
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

fn sheet(shader: &LogShader, index: usize, diff: bool) -> Sheet {
    let new = &shader.steps[index];
    if !diff {
        return Sheet::new(&new.listing);
    }
    let old = shader.steps[..index]
        .iter()
        .rfind(|step| step.kind == new.kind && step.stages == new.stages);
    let Some(old) = old else { return uncompared(&new.listing, "no earlier step has this form") };
    let comparison = Comparison {
        old_label: old.title.clone(),
        new_label: new.title.clone(),
        ..Comparison::default()
    };
    let launch = &Launch::default();
    let [old, new] = [old, new].map(|step| Program { listing: &step.listing, launch });
    diff_sheet(old, new, Kinship::Unrelated, comparison)
}

fn outline(
    LogShader { title, internal, steps, spirv_text, .. }: LogShader,
    breaks_rules: bool,
) -> protocol::LogShader {
    let steps = steps.into_iter().map(|step| (step.title, step.range)).collect();
    protocol::LogShader { title, internal, steps, spirv: spirv_text, breaks_rules }
}
