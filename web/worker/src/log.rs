//! Turns a Mesa log into an outline, and one of its steps into a sheet.

use base::log::LogShader;
use base::{Diagnostic, Options, Source};
use model::Shared;
use model::diff::Kinship;
use model::protocol::{self, LogAnswer, LogQuestion, Reply};
use model::sheet::{Comparison, Sheet};

use crate::explore::diff_sheet;

/// Our own NIR and SPIR-V text look like parts of a log, but are better opened as what can be compiled.
pub fn is_log(source: &Source) -> bool {
    shaderscope::read_log(model::text::text_of(source)).is_some()
        && shaderscope::check(std::slice::from_ref(source), &Options::default()).is_refused()
}

pub fn answer(question: &LogQuestion) -> Result<Reply, Diagnostic> {
    let shaders =
        shaderscope::read_log(&question.text).map_or_else(|| as_plain_text(&question.text), |log| log.shaders);
    let exists = |&(shader, step): &(u32, u32)| {
        shaders.get(shader as usize).is_some_and(|found| found.steps.len() > step as usize)
    };
    let first_of_interest = shaders.iter().position(|shader| !shader.internal).unwrap_or(0);
    let step = question.step.filter(exists).unwrap_or((first_of_interest as u32, 0));
    let sheet = shaders.get(step.0 as usize).and_then(|shader| sheet(shader, step.1 as usize, question.diff));
    let sheet = Shared::new(sheet.ok_or(Diagnostic::error("the log holds no shader"))?);
    Ok(Reply::ReadLog(Shared::new(LogAnswer { shaders: shaders.into_iter().map(outline).collect(), step, sheet })))
}

/// A few shared lines may be too little to recognise, and are still worth showing.
fn as_plain_text(text: &str) -> Vec<LogShader> {
    let mut listing = base::Listing::default();
    for line in text.lines() {
        listing.line().plain(line);
    }
    let step = base::log::LogStep { title: "Text".to_owned(), kind: base::IrKind::Isa, range: 0..text.len(), listing };
    vec![LogShader { title: "Excerpt".to_owned(), steps: vec![step], ..LogShader::default() }]
}

fn sheet(shader: &LogShader, index: usize, diff: bool) -> Option<Sheet> {
    let new = shader.steps.get(index)?;
    if !diff {
        return Some(Sheet::new(&new.listing));
    }
    let old = shader.steps[..index].iter().rfind(|step| step.kind == new.kind);
    let old_label = old.map_or("nothing: no earlier step has this form".to_owned(), |old| old.title.clone());
    let comparison = Comparison { old_label, new_label: new.title.clone(), ..Comparison::default() };
    Some(diff_sheet(old.map(|old| &old.listing), &new.listing, Kinship::Unrelated, comparison))
}

fn outline(LogShader { title, internal, steps, spirv_text }: LogShader) -> protocol::LogShader {
    let steps = steps.into_iter().map(|step| (step.title, step.range)).collect();
    protocol::LogShader { title, internal, steps, spirv: spirv_text }
}
