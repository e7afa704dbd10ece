//! A register budget changes no result, holds, and is refused only with the least that works.
//!
//! Every run has the validators on, which include both allocators' checkers.

use std::fs;
use std::ops::Range;
use std::path::Path;

use core_listing::RegisterFile;
use core_pipeline::BudgetFile::{self, Gprs, Sgprs, Vgprs};
use rayon::prelude::*;
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{DumpRequest, IrKind, Options, RegisterBudget, Request, Source, Target};

const GCN: [Target; 6] = [
    Target::Gfx1030,
    Target::Gfx803,
    Target::Gfx1100,
    Target::Gfx900,
    Target::Gfx1201,
    Target::Gfx1150,
];
const R600: [Target; 3] = [Target::Cypress, Target::Cayman, Target::Rv770];

fn read(path: &str) -> Vec<Source> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path));
    vec![Source::text(path, text.unwrap())]
}

fn with(file: BudgetFile, limit: u16) -> Options {
    Options { budget: RegisterBudget::default().with(file, Some(limit)), ..Options::default() }
}

/// The budget with the limits that a refusal names. `None` if it is about something else.
fn raised(mut budget: RegisterBudget, refusal: &str) -> Option<RegisterBudget> {
    let (_, least) = refusal.split_once("the least that works is ")?;
    let words: Vec<&str> = least.split(|letter: char| !letter.is_alphanumeric()).collect();
    for pair in words.windows(2).take(4) {
        for file in [Vgprs, Sgprs, Gprs] {
            if pair[1].starts_with(file.register()) {
                budget = budget.with(file, pair[0].parse().ok());
            }
        }
    }
    Some(budget)
}

/// Runs a test at the least budget in `files`, and at so many registers more. Gives what failed.
fn run_near_least(mut request: RunRequest, files: &[BudgetFile], extras: &[u16]) -> Vec<String> {
    request.options.validate = true;
    let mut failures = Vec::new();
    let mut least = files.iter().fold(RegisterBudget::default(), |all, &it| all.with(it, Some(0)));
    for &extra in extras {
        let add = |all: RegisterBudget, (file, limit)| all.with(file, Some(limit + extra));
        request.options.budget = least.limits().fold(least, add);
        // A test may compile several pipelines, and each names its own least.
        while let Outcome::Fail(why) | Outcome::Skip(why) = run_test(&request) {
            let budget = request.options.budget;
            if let Some(higher) = raised(budget, &why).filter(|&it| extra == 0 && it != budget) {
                least = higher;
                request.options.budget = least;
                continue;
            }
            // The chip may lack something that the test needs, whatever the budget.
            request.options.budget = RegisterBudget::default();
            if run_test(&request) == Outcome::Pass {
                let name = &request.sources[0].name;
                failures.push(format!("{name} on {}, {budget:?}: {why}", request.target));
            }
            return failures;
        }
    }
    failures
}

/// Turns take the chips, the wave sizes and the files that have a budget.
fn try_in_turn(sources: Vec<Source>, turn: usize, extras: &[u16]) -> Vec<String> {
    let files = [&[Vgprs][..], &[Vgprs, Sgprs], &[Vgprs], &[Sgprs], &[Vgprs, Sgprs]][turn % 5];
    let wave = Some(if (turn / GCN.len()).is_multiple_of(2) { 64 } else { 32 });
    let options = Options { wave, epilogs: turn % 7 == 3, ..Options::default() };
    let on = |target| RunRequest {
        sources: sources.clone(),
        options: options.clone(),
        target,
        ..RunRequest::default()
    };
    let mut failures = run_near_least(on(GCN[turn % GCN.len()]), files, extras);
    failures.extend(run_near_least(on(R600[turn % R600.len()]), &[Gprs], extras));
    failures
}

fn try_seeds(seeds: Range<u64>, extras: &[u16]) {
    let try_seed = |seed: u64| {
        let generate =
            if seed % 11 == 5 { generator::generate_narrow } else { generator::generate };
        let sources = vec![Source::text(format!("{seed}.shader_test"), generate(seed))];
        try_in_turn(sources, seed as usize, extras)
    };
    let failures: Vec<String> = seeds.into_par_iter().flat_map(try_seed).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Takes every `step`th of the tests under tests/shaders.
fn try_shaders(step: usize, extras: &[u16]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders");
    let areas = folder.read_dir().unwrap().filter_map(|area| area.unwrap().path().read_dir().ok());
    let mut paths: Vec<_> = areas.flatten().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "shader_test"));
    paths.sort();
    let turns = paths.par_iter().enumerate().step_by(step);
    let failures: Vec<String> = turns
        .flat_map(|(turn, path)| try_in_turn(read(path.to_str().unwrap()), turn, extras))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn generated_programs_give_their_results_in_the_least_budget() {
    try_seeds(0..3, &[0]);
}

#[test]
fn our_shaders_give_their_results_in_the_least_budget() {
    try_shaders(19, &[0]);
}

#[test]
#[ignore = "takes minutes"]
fn long_run_of_generated_programs() {
    try_seeds(3..18, &[0, 1, 4]);
}

#[test]
#[ignore = "takes minutes"]
fn long_run_of_our_shaders() {
    try_shaders(1, &[0, 2]);
}

/// The registers up to the highest that the machine code's listing names, and the spills.
fn named_and_spilled(sources: &[Source], target: Target, file: BudgetFile, limit: u16) -> [u32; 2] {
    let report = shaderscope::explore(&Request {
        sources: sources.to_vec(),
        targets: vec![target],
        options: Options { validate: true, ..with(file, limit) },
        dumps: vec![DumpRequest::new(target, IrKind::Isa)],
        ..Request::default()
    });
    let chip = &report.targets[0];
    assert_eq!(chip.diagnostics, [], "{target} with {}", file.count(limit.into()));
    let wanted = match file {
        Vgprs => RegisterFile::Vgpr,
        Sgprs => RegisterFile::Sgpr,
        Gprs => RegisterFile::Gpr,
    };
    let lines = report.dumps[0].iter().flat_map(|dump| &dump.listing.lines);
    let named = lines.flat_map(|line| &line.registers).map(|access| access.registers);
    let end = named.filter(|it| it.file == wanted).map(|it| it.first + it.count).max();
    [end.unwrap(), chip.executables.iter().filter_map(|it| it.stats.get("spills")).sum()]
}

#[test]
fn a_budget_holds_from_the_least_on_and_is_refused_below_it() {
    let cases = [
        ("pressure.frag", Target::Gfx1030, Vgprs),
        ("mandelbrot.frag", Target::Gfx803, Vgprs),
        ("lit.frag", Target::Gfx900, Sgprs),
        ("pressure.frag", Target::Cypress, Gprs),
    ];
    cases.into_par_iter().for_each(|(name, target, file)| {
        let sources = read(&format!("assets/examples/{name}"));
        let least_named_at = |limit| {
            let options = with(file, limit);
            let errors = shaderscope::compile(&sources, target, &options).unwrap_err();
            assert!(errors[0].help.is_some(), "{errors:?}");
            raised(options.budget, &errors[0].message).unwrap().of(file).unwrap()
        };
        let least = least_named_at(0);
        assert_eq!(least_named_at(least - 1), least, "{name} on {target}");
        for limit in least..least + 5 {
            let [named, spills] = named_and_spilled(&sources, target, file, limit);
            assert!(named <= limit.into(), "{name} on {target} names {named} of {limit}");
            assert!(spills > 0 || limit > least, "{name} on {target} spills nothing");
        }
    });
}

#[test]
fn a_budget_above_the_chips_changes_nothing() {
    let sources = read("assets/examples/pressure.frag");
    for (target, file) in [(Target::Gfx900, Vgprs), (Target::Gfx803, Sgprs), (Target::Cayman, Gprs)]
    {
        let code =
            |options| shaderscope::compile(&sources, target, &options).unwrap().remove(0).code;
        assert_eq!(code(with(file, u16::MAX)), code(Options::default()), "{target}");
    }
}
