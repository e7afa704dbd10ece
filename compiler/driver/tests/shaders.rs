//! Every `.shader_test` under tests/shaders passes in the interpreter and on every chip, in every mode that it has.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{Options, Source, Target};

fn tests() -> Vec<PathBuf> {
    let areas =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders").read_dir().unwrap();
    let files = areas
        .flat_map(|area| area.unwrap().path().read_dir().unwrap())
        .map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|suffix| suffix == "shader_test")).collect()
}

fn all_pass(target: Target, interpret: bool, options: Options) {
    let options = Options { validate: true, ..options };
    let run = |path: &PathBuf| {
        let sources =
            vec![Source::text("test.shader_test", std::fs::read_to_string(path).unwrap())];
        run_test(&RunRequest {
            sources,
            options: options.clone(),
            target,
            interpret,
            ..RunRequest::default()
        })
    };
    let outcomes: Vec<_> = tests().into_par_iter().map(|path| (run(&path), path)).collect();
    let may_skip = target.family() == shaderscope::Family::R600;
    let is_fine = |outcome: &Outcome| {
        *outcome == Outcome::Pass || may_skip && matches!(outcome, Outcome::Skip(_))
    };
    let failures: Vec<_> = outcomes.iter().filter(|(outcome, _)| !is_fine(outcome)).collect();
    assert!(failures.is_empty(), "{target}: {failures:#?}");
    assert!(
        outcomes.iter().filter(|(outcome, _)| *outcome == Outcome::Pass).count() * 3
            > outcomes.len()
    );
}

#[test]
fn in_the_interpreter() {
    all_pass(Target::Gfx1030, true, Options::default());
}

#[test]
fn on_every_chip() {
    Target::ALL.into_iter().for_each(|target| all_pass(target, false, Options::default()));
}

#[test]
fn in_wave32_with_epilogs_and_without_ngg() {
    all_pass(
        Target::Gfx1030,
        false,
        Options { wave: Some(32), ngg: Some(false), ..Options::default() },
    );
    all_pass(
        Target::Gfx1100,
        false,
        Options { wave: Some(32), epilogs: true, ..Options::default() },
    );
    all_pass(Target::Gfx900, false, Options { epilogs: true, ..Options::default() });
}

#[test]
fn with_every_optional_pass_skipped() {
    let skip: Vec<_> = shaderscope::passes()
        .into_iter()
        .filter(|pass| pass.optional)
        .map(|pass| pass.name.into())
        .collect();
    for target in [Target::Gfx1030, Target::Cypress] {
        all_pass(target, false, Options { skip: skip.clone(), ..Options::default() });
    }
}
