//! The repository's shaders, copied at passes that a seed picks.
//!
//! Each test takes a share of the shaders. `SHADERSCOPE_MUTATIONS=8` makes that eight times as much.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use itertools::Itertools;
use shaderscope::{IrKind, Part, Request, Step, TargetReport, compile, explore};

use super::*;

fn machines() -> [(Target, Options); 8] {
    let wave32 = Options { wave: Some(32), epilogs: true, ..Options::default() };
    [
        (Target::Gfx803, Options::default()),
        (Target::Cypress, Options::default()),
        (Target::Gfx1030, Options::default()),
        (Target::Gfx1100, wave32.clone()),
        (Target::Rv770, Options::default()),
        (Target::Gfx900, Options::default()),
        (Target::Gfx1201, wave32),
        (Target::Cayman, Options::default()),
    ]
}

struct Case {
    sources: Vec<Source>,
    options: Options,
    original: TargetReport,
}

/// So many pairs of a pipeline and a chip, less those that do not compile.
fn cases(count: usize, random: &mut Rng) -> impl Iterator<Item = Case> + use<> {
    let mut pairs = corpus::pipelines().into_iter().cartesian_product(machines()).collect_vec();
    random.shuffle(&mut pairs);
    pairs.into_iter().take(corpus::rounds(count)).filter_map(|(sources, (target, options))| {
        let request = Request {
            sources,
            options,
            targets: vec![target],
            timeline: true,
            ..Request::default()
        };
        let original = explore(&request).targets.pop().filter(|it| !it.executables.is_empty())?;
        Some(Case { sources: request.sources, options: request.options, original })
    })
}

impl Case {
    /// A copy of each form that the chip has: of any program, after any pass that changed it, or
    /// after its last.
    fn copies(&self, random: &mut Rng) -> Vec<Source> {
        let mut copies = Vec::new();
        for kind in [IrKind::Nir, IrKind::Aco, IrKind::Isa] {
            let steps = self.original.timeline.iter().filter(|it| it.kind == kind && it.changed);
            let Some(Step { parts, pass, .. }) = random.choice(steps.collect_vec()) else {
                continue;
            };
            let Some(&Part::Stage(stage)) = parts.last() else { panic!("{parts:?}") };
            let extra = Some(parts[0]).filter(|part| !matches!(part, Part::Stage(_)));
            let after = Some(pass.clone()).filter(|_| random.u8(..4) > 0);
            let wanted = DumpRequest {
                stage: Some(stage),
                after,
                ..DumpRequest::new(self.original.target, kind)
            };
            copies.push(
                shaderscope::copy::make(&self.sources, &self.options, &wanted, extra).unwrap(),
            );
        }
        copies
    }

    fn describe(&self, copy: &Source) -> String {
        format!("{} {}", self.sources[0].name, copy.copy_header().unwrap_or("no header"))
    }
}

#[test]
fn an_unedited_copy_gives_the_same_code_and_launch() {
    let mut random = Rng::with_seed(1);
    let mut count = 0;
    let mut faults = Vec::new();
    for case in cases(60, &mut random) {
        for copy in case.copies(&mut random) {
            count += 1;
            let fault =
                match compile(&with(&case.sources, &copy), case.original.target, &case.options) {
                    Err(errors) => Some(errors[0].message.clone()),
                    Ok(made) => {
                        made.iter().zip_eq(&case.original.executables).find_map(|(new, old)| {
                            let other_code = (new.code != old.code).then_some("other code");
                            other_code
                                .or((new.hardware != old.hardware).then_some("another launch"))
                                .map(String::from)
                        })
                    }
                };
            faults.extend(fault.map(|fault| format!("{}: {fault}", case.describe(&copy))));
        }
    }
    println!("{count} copies");
    assert!(count > 80 && faults.is_empty(), "of {count}:\n{}", faults.join("\n"));
}

#[test]
fn same_finds_an_unedited_copy_as_like_the_original_as_that_is_itself() {
    let mut random = Rng::with_seed(2);
    let mut verdicts = Vec::new();
    let mut faults = Vec::new();
    for case in cases(8, &mut random).filter(|case| case.options == Options::default()) {
        let target = case.original.target;
        let copy = random.choice(case.copies(&mut random.clone())).unwrap();
        let verdict = judge([&case.sources, &with(&case.sources, &copy)], target);
        if verdict != Some(Likeness::Same)
            && judge([&case.sources, &case.sources], target) == Some(Likeness::Same)
        {
            faults.push(format!("{}: {verdict:?}", case.describe(&copy)));
        }
        verdicts.push(verdict);
    }
    let same = verdicts.iter().filter(|it| **it == Some(Likeness::Same)).count();
    println!("{same} of {} are the same", verdicts.len());
    assert!(same > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_spoilt_copy_compiles_or_is_refused() {
    let mut random = Rng::with_seed(3);
    let mut outcomes = [0; 2];
    let mut faults = Vec::new();
    for case in cases(12, &mut random) {
        for copy in case.copies(&mut random) {
            let text = copy.content.text();
            for _ in 0..6 {
                let spoilt = Source::text(&copy.name, corpus::mutate(text, text, random.u64(..)));
                let sources = with(&case.sources, &spoilt);
                let attempt = || compile(&sources, case.original.target, &case.options).is_ok();
                match catch_unwind(AssertUnwindSafe(attempt)) {
                    Ok(compiles) => outcomes[usize::from(compiles)] += 1,
                    Err(_) => {
                        let lines = spoilt.content.text().lines();
                        let new = lines.filter(|line| !text.contains(line)).join(" | ");
                        faults.push(format!("{}: {new}", case.describe(&copy)));
                    }
                }
            }
        }
    }
    println!("{outcomes:?} refused and compiled");
    assert!(!outcomes.contains(&0) && faults.is_empty(), "{}", faults.join("\n"));
}
