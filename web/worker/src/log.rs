//! Turns a Mesa log into an outline, and one of its steps into a listing.

use std::cell::RefCell;

use core_pipeline::{Options, Stage};
use core_session::IrKind;
use core_source::{Diagnostic, Source, SourceFile};
use foreign::lint::{Checker, Verdict};
use link::Presentation;
use log_pair::Content;
use mesa_log::{Dialect, LogShader, LogStep, ShaderOutline};
use model::Shared;
use model::diff::{Preloads, Program, Relation};
use model::lazy_listing::{Comparison, LazyListing};
use model::protocol::{self, LogAnswer, LogQuestion, Reply};

use crate::compare::{diff_listing, uncompared};
use crate::lint;

/// Only a link can bring text that is no log.
const MOST_PLAIN_LINES: usize = 500_000;

thread_local! {
    /// The next question is likely about another step of the same log.
    static LAST: RefCell<Option<OpenLog>> = const { RefCell::new(None) };
}

/// Our own NIR and SPIR-V text look like parts of a log, but are better opened as what can be
/// compiled.
pub fn is_log(source: &Source) -> Result<bool, Diagnostic> {
    let content = Content::of(source.content.text());
    if matches!(content, Ok(Content::Nothing)) || source.is_copy() {
        return Ok(false);
    }
    if !shaderscope::check(std::slice::from_ref(source), &Options::default()).is_refused() {
        return Ok(false);
    }
    content.map(|_| true)
}

/// `None` if a file that is too large to be a source is no log either.
pub fn open_large(name: &str, bytes: &[u8]) -> Result<Option<SourceFile>, Diagnostic> {
    let Ok(text) = foreign::log_text(name, bytes) else { return Ok(None) };
    let is_log = !matches!(Content::of(&text)?, Content::Nothing);
    Ok(is_log.then(|| SourceFile::new(name, text)))
}

/// What takes a look at the whole log, and so is done only once.
struct OpenLog {
    text: String,
    shaders: Vec<ShaderOutline>,
    /// `None` for a log without GCN or RDNA code, which is no error here.
    checker: Option<Checker>,
    /// One for each shader.
    breaks_rules: Vec<bool>,
}

pub fn answer(LogQuestion { text, step, diff }: LogQuestion) -> Result<Reply, Diagnostic> {
    let log = match LAST.take().filter(|last| last.text == text) {
        Some(last) => last,
        None => match Content::of(&text)? {
            Content::Shaders(shaders) => OpenLog::new(text, shaders),
            Content::Nothing => OpenLog::new(text, Vec::new()),
            Content::Run(run) => {
                let answer = LogAnswer { run: Some(run.describe()), ..LogAnswer::default() };
                return Ok(Reply::ReadLog(Shared::new(answer)));
            }
        },
    };
    let answer = log.answer(step, diff);
    LAST.set(Some(log));
    Ok(Reply::ReadLog(Shared::new(answer)))
}

impl OpenLog {
    fn new(text: String, shaders: Vec<ShaderOutline>) -> Self {
        let checker = Checker::of(&shaders, &text);
        let is_broken = |shader| {
            let checked = checker.and_then(|checker| checker.check(shader, &text));
            checked.is_some_and(|(report, _)| report.verdict() == Verdict::Broken)
        };
        let breaks_rules = shaders.iter().map(is_broken).collect();
        Self { text, shaders, checker, breaks_rules }
    }

    fn answer(&self, asked: Option<(u32, u32)>, diff: bool) -> LogAnswer {
        let Self { text, shaders, .. } = self;
        let exists = |&(shader, step): &(u32, u32)| {
            shaders.get(shader as usize).is_some_and(|found| found.steps.len() > step as usize)
        };
        let first_of_interest = shaders.iter().position(|shader| !shader.internal).unwrap_or(0);
        let step = asked.filter(exists).unwrap_or((first_of_interest as u32, 0));
        let (shader_index, step_index) = step;
        let shown = shaders.get(shader_index as usize);
        let shader = match shown {
            Some(shown) => shown.read(text, &explore::explain_mesa),
            None => as_plain_text(text),
        };
        let presentations = presentations(&shader.steps[step_index as usize]);
        let checked = self.checker.zip(shown).and_then(|(checker, it)| checker.check(it, text));
        let lint = checked.map(|(report, code)| lint::result(&report, &code));

        let mut listing = listing(&shader, step_index as usize, diff);
        // The flags are by row, and a diff has other rows.
        if !diff {
            let findings = lint.iter().flat_map(|lint| &lint.findings);
            let of_step = findings.filter(|finding| finding.step == step_index);
            listing.flags = of_step.map(|finding| finding.flag.clone()).collect();
        }

        let mut outlines: Vec<_> = shaders.iter().zip(&self.breaks_rules).map(outline).collect();
        match outlines.get_mut(shader_index as usize) {
            Some(outline) => outline.spirv = shader.spirv_text,
            None => outlines.push(protocol::LogShader {
                title: shader.title,
                internal: false,
                steps: shader.steps.into_iter().map(|step| (step.title, step.range)).collect(),
                spirv: None,
                breaks_rules: false,
                can_run: false,
            }),
        }
        let listing = Shared::new(listing);
        LogAnswer { shaders: outlines, step, listing, presentations, lint, run: None }
    }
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
    for line in text.lines().take(MOST_PLAIN_LINES) {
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

fn outline((shader, &breaks_rules): (&ShaderOutline, &bool)) -> protocol::LogShader {
    protocol::LogShader {
        title: shader.title.clone(),
        internal: shader.internal,
        steps: shader.steps.iter().map(|step| (step.title.clone(), step.range.clone())).collect(),
        spirv: None,
        breaks_rules,
        can_run: shader.steps.iter().any(|step| step.dialect == Dialect::Gcn)
            && shader.stages.iter().any(|it| matches!(it, Stage::Compute | Stage::Fragment)),
    }
}
