//! Every `.shader_test` under tests/shaders passes in the interpreter and on every chip, in every
//! mode that it has. What a chip skips is listed in tests/shaders/skipped.txt, with the reason.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{Options, Source, Target};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders")
}

/// Such as `isel/fewer-control-lanes.shader_test`.
fn test_names() -> Vec<String> {
    let mut names = Vec::new();
    for area in folder().read_dir().unwrap().map(Result::unwrap) {
        if area.path().is_file() {
            continue;
        }
        for file in area.path().read_dir().unwrap().map(Result::unwrap) {
            names.push(format!("{}/{}", area.file_name().display(), file.file_name().display()));
        }
    }
    names.retain(|name| name.ends_with(".shader_test"));
    assert!(!names.is_empty());
    names
}

fn all_pass(target: Target, interpret: bool, options: Options) {
    let options = Options { validate: true, ..options };
    let complaint = |name: String| {
        let sources = vec![Source::text(&name, fs::read_to_string(folder().join(&name)).unwrap())];
        let options = options.clone();
        let request = RunRequest { sources, options, target, interpret, ..RunRequest::default() };
        match run_test(&request) {
            Outcome::Pass => None,
            Outcome::Skip(reason) => Some(format!("{target} {name}: {reason}")),
            Outcome::Fail(reason) => panic!("{name} fails on {target}: {reason}"),
        }
    };
    let skipped: BTreeSet<String> = test_names().into_par_iter().filter_map(complaint).collect();

    let list = fs::read_to_string(folder().join("skipped.txt")).unwrap();
    let listed = list.lines().filter(|line| line.starts_with(&format!("{target} ")));
    assert_eq!(skipped, listed.map(String::from).collect());
}

#[test]
fn in_the_interpreter() {
    all_pass(Target::Gfx1030, true, Options::default());
}

#[test]
fn on_every_chip() {
    for &target in Target::all().iter().filter(|target| !target.is_variant()) {
        all_pass(target, false, Options::default());
    }
}

#[test]
fn in_wave32_with_epilogs_and_without_ngg() {
    let wave32 = Options { wave: Some(32), ..Options::default() };
    all_pass(Target::Gfx1030, false, Options { ngg: Some(false), ..wave32.clone() });
    for target in [Target::Gfx1100, Target::Gfx1201] {
        all_pass(target, false, Options { epilogs: true, ..wave32.clone() });
    }
    all_pass(Target::Gfx900, false, Options { epilogs: true, ..Options::default() });
}

#[test]
fn with_every_optional_pass_skipped() {
    let optional = shaderscope::passes().into_iter().filter(|pass| pass.optional);
    let skip: Vec<String> = optional.map(|pass| pass.name.into()).collect();
    for target in [Target::Gfx1030, Target::Cypress] {
        all_pass(target, false, Options { skip: skip.clone(), ..Options::default() });
    }
}
