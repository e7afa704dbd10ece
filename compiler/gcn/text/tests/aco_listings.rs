//! The listing after each pass reads back to a program that gives the same code, and no damage to
//! a listing makes a later pass panic.

mod common;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use aco::Program;
use common::{compile_with, select};
use core_pipeline::{Options, Target};
use core_session::Ir;

/// Each chip of its own kind, in the modes that change its code most.
fn machines() -> Vec<(Target, Options)> {
    let plain = Options { validate: true, ..Options::default() };
    let wave32 = Options { wave: Some(32), ..plain.clone() };
    let optional = aco::PASSES.iter().filter(|pass| pass.optional);
    vec![
        (Target::Gfx803, plain.clone()),
        (Target::Gfx900, Options { epilogs: true, ..plain.clone() }),
        (Target::Gfx1030, Options { ngg: Some(false), ..wave32.clone() }),
        (Target::Gfx1100, plain.clone()),
        (Target::Gfx1150, Options { epilogs: true, ..wave32.clone() }),
        (Target::Gfx1201, wave32),
        (Target::Gfx1030, Options { skip: optional.map(|it| it.name.into()).collect(), ..plain }),
    ]
}

/// The selected programs of one pipeline in `step`, for `turns` machines each.
fn programs(step: usize, turns: usize) -> impl Iterator<Item = (String, Program, Options)> {
    let machines = machines();
    let pipelines = corpus::pipelines().into_iter().step_by(step).enumerate();
    pipelines.flat_map(move |(index, sources)| {
        let mut programs = Vec::new();
        for turn in 0..turns.min(machines.len()) {
            let (target, options) = &machines[(index + turn) % machines.len()];
            let name = format!("{} on {target}", sources[0].name);
            let selected = select(&sources, *target, options).into_iter();
            programs.extend(selected.map(|program| (name.clone(), program, options.clone())));
        }
        programs
    })
}

/// Every sixth pipeline will do, unless more work than usual is asked for.
fn sample() -> usize {
    if corpus::rounds(1) > 1 { 1 } else { 6 }
}

/// Counts each complaint, and shows one case of it.
#[derive(Default)]
struct Complaints(BTreeMap<String, (usize, String)>);

impl Complaints {
    fn add(&mut self, complaint: &str, case: String) {
        let kind = complaint.replace(|letter: char| letter.is_ascii_digit(), "");
        self.0.entry(kind).or_insert((0, format!("{complaint}: {case}"))).0 += 1;
    }

    fn assert_none(&self) {
        let all: Vec<String> =
            self.0.values().map(|(count, case)| format!("{count} times {case}")).collect();
        assert!(all.is_empty(), "\n{}", all.join("\n"));
    }
}

#[test]
fn reading_back_after_every_pass_changes_no_byte() {
    let mut complaints = Complaints::default();
    let mut count = 0;
    // The machines take turns, since compiling all shaders for each would be slow.
    for (name, program, options) in programs(sample(), corpus::rounds(1).div_ceil(2)) {
        let options = Options { validate: false, ..options };
        let Ok(expected) = compile_with(program.clone(), &options, |_, _| None) else { continue };
        let last_text = Rc::new(RefCell::new((String::new(), "")));
        let noted = last_text.clone();
        let outcome = compile_with(program, &options, move |pass, program| {
            let text = common::text_of(program);
            noted.replace((text.clone(), pass.name));
            Some(text)
        });
        let (text, pass) = last_text.take();
        match outcome {
            Err(error) => {
                let line = corpus::line_of(&text, &error);
                complaints.add(&error.message, format!("{name} after {pass}: {line}"));
            }
            Ok(executable) if executable != expected => {
                let [before, after] = [&expected, &executable].map(aco::assembly_text);
                let lines =
                    before.lines().zip(after.lines()).find(|(before, after)| before != after);
                complaints.add(&format!("{name} differs"), format!("{lines:?}"));
            }
            Ok(_) => count += 1,
        }
    }
    println!("{count} programs");
    complaints.assert_none();
    assert!(count >= 30, "only {count} programs");
}

#[test]
fn a_damaged_listing_gives_an_error_or_code() {
    /// Longer programs only take longer.
    const MAX_INSTRUCTIONS: usize = 250;
    let mut complaints = Complaints::default();
    let mut tried = 0;
    let mut compiled = 0;
    let mut lender = String::new();
    let is_short =
        |(_, program, _): &(_, Program, _)| program.instruction_count() <= MAX_INSTRUCTIONS;
    for (name, program, options) in programs(sample(), 1).filter(is_short) {
        let mut steps = Vec::new();
        common::each_step(program.clone(), &options, |pass, program| {
            steps.push((pass, program.clone()))
        });
        for _ in 0..corpus::rounds(20) {
            tried += 1;
            let (pass, original) = &steps[tried * 7 % steps.len()];
            let listing = common::text_of(original);
            let text = corpus::mutate(
                &listing,
                if lender.is_empty() { &listing } else { &lender },
                tried as u64,
            );
            if tried % 10 == 0 {
                lender = listing.clone();
            }
            let attempt = catch_unwind(AssertUnwindSafe(|| {
                let read = shaderscope_aco_text::read(&text, Default::default(), original, pass);
                let errors = read.as_ref().err().into_iter().flatten();
                assert!(errors.clone().all(|error| error.span.is_some()), "{:?}", errors.last());
                // The page lists the program, whatever comes of it.
                read.ok()?.listing();
                common::compile_copy(program.clone(), &options, pass, &text).ok()
            }));
            match attempt {
                Ok(executable) => compiled += usize::from(executable.is_some()),
                Err(panic) => {
                    let message = panic.downcast_ref::<String>().map_or("a panic", String::as_str);
                    let changed: Vec<&str> =
                        text.lines().filter(|it| !listing.lines().any(|old| old == *it)).collect();
                    complaints.add(
                        message,
                        format!("seed {tried}, {name} after {}: {changed:?}", pass.name),
                    );
                }
            }
        }
    }
    println!("{compiled} of {tried} reach machine code");
    complaints.assert_none();
    assert!(compiled > tried / 20 && compiled < tried * 9 / 10, "{compiled} of {tried}");
}
