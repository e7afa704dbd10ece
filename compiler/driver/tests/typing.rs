//! The page compiles on every keystroke, so every prefix of every example must give code or a diagnostic.

use std::path::Path;

use rayon::prelude::*;
use shaderscope::{Content, Diagnostic, Request, Source, Target, explore};

/// Each example's name and text.
fn examples() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/examples");
    let read = |file: std::fs::DirEntry| {
        (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap())
    };
    folder.read_dir().unwrap().map(|file| read(file.unwrap())).collect()
}

/// The files that are open beside an example: its other stages, what it includes and what includes it.
fn companions(name: &str, text: &str, all: &[(String, String)]) -> Vec<Source> {
    let includes = |text: &str, name: &str| text.contains(&format!("#include \"{name}\""));
    let belongs = |(other, other_text): &&(String, String)| {
        let is_stage = Path::new(other).file_stem() == Path::new(name).file_stem();
        other != name && (is_stage || includes(text, other) || includes(other_text, name))
    };
    all.iter().filter(belongs).map(|(name, text)| Source::text(name, text)).collect()
}

fn assert_code_or_diagnostic(sources: Vec<Source>) {
    let request =
        Request { sources, targets: vec![Target::Gfx1030, Target::Cypress], ..Request::default() };
    let (report, typed) = (explore(&request), &request.sources[0]);
    assert!(report.is_refused() || report.targets.len() == 2, "{typed:?}");
    for chip in &report.targets {
        assert!(
            !chip.executables.is_empty() || chip.diagnostics.iter().any(Diagnostic::is_error),
            "{typed:?}"
        );
    }
    for span in report.diagnostics.iter().filter_map(|diagnostic| diagnostic.span) {
        if let Some(Content::Text(text)) =
            request.sources.get(span.file.index()).map(|source| &source.content)
        {
            assert!(text.get(span.range()).is_some(), "{span:?} is not in {typed:?}");
        }
    }
}

fn type_examples(characters_at_a_time: usize) {
    let all = examples();
    all.par_iter().for_each(|(name, text)| {
        let companions = companions(name, text, &all);
        for (end, _) in text.char_indices().rev().step_by(characters_at_a_time) {
            assert_code_or_diagnostic(
                [&[Source::text(name, &text[..end])], &companions[..]].concat(),
            );
        }
    });
}

#[test]
fn a_sample_of_prefixes() {
    type_examples(23);
}

#[test]
#[ignore = "takes a minute or more"]
fn every_prefix() {
    type_examples(1);
}
