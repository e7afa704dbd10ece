//! Passes that the user has moved or added.

use std::path::Path;

use rayon::prelude::*;
use rulebook::Mover;
use shaderscope::run::{Outcome, RunRequest, run_test};
use shaderscope::{IrKind, Options, Placement, Source, Target};

use crate::{compile, nir, refusal};

fn ordered(placements: &[&str]) -> Options {
    let order = placements.iter().map(|text| text.parse().unwrap()).collect();
    Options { order, ..Options::default() }
}

fn passes(kind: IrKind, target: Target, placements: &[&str]) -> String {
    let mut report = compile("f = x * y + x;", target, &ordered(placements));
    let steps = report.targets.remove(0).timeline.into_iter().filter(|step| step.kind == kind);
    steps.map(|step| step.pass.name + " ").collect()
}

#[test]
fn a_pass_runs_where_it_is_put_and_nowhere_else() {
    let names = passes(IrKind::Nir, Target::Gfx1030, &["opt_sink after opt_licm"]);
    assert!(names.contains("opt_licm opt_sink ") && names.matches("opt_sink").count() == 1);
    let names =
        passes(IrKind::Aco, Target::Gfx1030, &["value_numbering+1 after propagate_operands"]);
    assert!(names.contains("value_numbering propagate_operands value_numbering "), "{names}");
    let names =
        passes(IrKind::Clauses, Target::Cypress, &["copy_propagation_fwd after fold_conditions"]);
    assert!(names.contains(" fold_conditions copy_propagation_fwd dead_code"), "{names}");
}

#[test]
fn the_order_shows_in_the_code() {
    // Fused too early, the two products no longer show their common factor.
    let body = "f = x * y + x * float(i);";
    assert!(!nir(body, &Options::default()).contains("ffma"));
    assert!(nir(body, &ordered(&["opt_fuse_ffma after lower_float_ops"])).contains("ffma"));
}

#[test]
fn an_order_that_is_not_sound_is_refused_with_its_reason() {
    for (placement, reason) in [
        ("opt_algebraic after lower_io", "not before lower_memory_model"),
        ("opt_dce+1 after gather_info", "not after normalize_jumps"),
        (
            "opt_vectorize after opt_licm",
            "needs the code to be scalar, which it is not after opt_vec",
        ),
        ("opt_idiv_const after opt_licm", "limited to the chip's own operations"),
        ("value_numbering after register_allocation", "not after insert_exec_mask"),
        ("lower_io after opt_dce", "not optional"),
        ("opt_cse after scheduler", "different forms"),
        ("opt_cse@99 after opt_dce", "opt_cse@99 is no place"),
    ] {
        let message = refusal("", &ordered(&[placement]));
        assert!(message.contains(reason), "{placement}: {message}");
    }
}

#[test]
fn the_usual_order_gives_each_pass_what_it_needs() {
    for (kind, order) in rulebook::orders() {
        let movable = order
            .places()
            .zip(order.passes())
            .find(|(_, pass)| pass.optional && !pass.needs.is_empty());
        let place = movable.unwrap().0.clone();
        let unmoved = Placement { after: place.clone(), place };
        assert_eq!(rulebook::check_order(&[unmoved]), Ok(()), "{kind}");
    }
}

/// Up to eight changes to each IR's order, made as the page makes them.
fn random_order(random: &mut fastrand::Rng) -> Vec<Placement> {
    let mut placements = Vec::new();
    for (_, order) in rulebook::orders() {
        let places: Vec<_> = order.places().collect();
        let wanted = placements.len() + random.usize(1..=8);
        for attempt in 1..300 {
            let mut place = (*random.choice(&places).unwrap()).clone();
            if random.bool() {
                place.is_added = true;
                place.number = attempt;
            }
            let mover = Mover { placements: &placements, place: &place };
            if let Ok(changed) = mover.move_after(random.choice(&places).unwrap()) {
                placements = changed;
            }
            if placements.len() >= wanted {
                break;
            }
        }
    }
    placements
}

/// Runs a test in a random order, with the validators: in the interpreter, and on a chip.
fn failures(seed: u64, source: &Source) -> Vec<String> {
    use Target::*;
    let mut random = fastrand::Rng::with_seed(seed);
    let order = random_order(&mut random);
    let flags: String = order.iter().map(|it| format!(" --order '{it}'")).collect();
    let target =
        random.choice([Gfx803, Gfx900, Gfx1030, Gfx1100, Gfx1201, Cypress, Cayman]).unwrap();
    let wave = random.choice([32, 64]);
    let options = Options { order, wave, validate: true, ..Options::default() };
    let mut failures = Vec::new();
    for interpret in [true, false] {
        let sources = vec![source.clone()];
        let options = options.clone();
        let request = RunRequest { sources, options, target, interpret, ..RunRequest::default() };
        if let Outcome::Fail(why) = run_test(&request) {
            failures.push(format!("{} on {target}, wave {wave:?}{flags}: {why}", source.name));
        }
    }
    failures
}

/// The hand-written tests have the textures, stages and rare sizes that generated programs lack.
fn programs(generated: u64) -> Vec<Source> {
    let mut programs = Vec::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders");
    for area in folder.read_dir().unwrap().flatten().filter_map(|it| it.path().read_dir().ok()) {
        for path in area.flatten().map(|file| file.path()) {
            if path.extension().is_some_and(|extension| extension == "shader_test") {
                let name = path.strip_prefix(&folder).unwrap().to_string_lossy();
                programs.push(Source::text(name, std::fs::read_to_string(&path).unwrap()));
            }
        }
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    for seed in 0..generated {
        let generate = if seed % 3 == 2 { generator::generate_narrow } else { generator::generate };
        programs.push(Source::text(format!("{seed}.shader_test"), generate(seed)));
    }
    programs
}

fn try_orders(programs: &[Source], seeds: std::ops::Range<u64>) {
    let failures: Vec<String> = seeds
        .into_par_iter()
        .flat_map(|seed| failures(seed, &programs[seed as usize % programs.len()]))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn random_orders_give_the_same_results() {
    let sample: Vec<Source> = programs(96).into_iter().step_by(4).collect();
    try_orders(&sample, 0..sample.len() as u64);
}

#[test]
#[ignore = "takes a minute; run it after changing what a pass needs"]
fn many_random_orders_give_the_same_results() {
    try_orders(&programs(120), 1000..1600);
}
